//! Declarations, figures, samples, reviews and incident files.

use futures::TryStreamExt;
use serde_json::{Value, json};
use whosent_analysis::{
    figures::{Figures, Topic},
    law::{Assessment, Description, Severity},
};
use whosent_evidence::{Declaration, Hash, Period};
use whosent_governance::{
    BundleOptions, Erasing, Filter, IncidentStep, Reader, aliases, declarations, erasure, holds, incidents, policies,
    read::access, reviews,
};
use whosent_identity::{Role, Viewer};
use whosent_log::Error;
use whosent_testkit::on_both_engines;

use crate::support::*;

on_both_engines!(
    a_report_of_one_quarter_has_what_bears_on_it_from_outside,
    a_match_needs_two_different_people_before_the_action,
    a_sample_is_the_same_however_the_log_grows,
    an_incident_file_holds_exports_and_forgets,
);

fn high_risk() -> Declaration {
    Declaration { high_risk: true, annex: Some("Annex III point 5(b)".into()), ..Declaration::default() }
}

async fn figures(world: &World, reader: &Reader) -> Figures {
    reader.reporting(Filter::default()).unwrap().figures(world.ledger.now(), Default::default(), drop).await.unwrap()
}

async fn a_report_of_one_quarter_has_what_bears_on_it_from_outside(database: Database) {
    let world = World::new(database).await;
    let ledger = &world.ledger;
    let operator = Viewer::operator();
    let guest = world.viewer("guest", &[role_for(Role::Auditor, period("2026-04-01", "2026-07-01"))]).await;
    assert_refused!(
        declarations::declare(ledger, &guest, SYSTEM, high_risk(), Description::new("Bills", "Board")).await,
        Error::Forbidden(_)
    );
    assert_refused!(
        declarations::declare(
            ledger,
            &operator,
            SYSTEM,
            Declaration { annex: None, ..high_risk() },
            Description::new("Bills", "Board")
        )
        .await,
        Error::Invalid(_)
    );
    declarations::declare(ledger, &operator, SYSTEM, high_risk(), Description::new("Bills\n customers", "Board"))
        .await
        .unwrap();
    assert!(policies::list(ledger, &operator, SYSTEM).await.unwrap()[0].1.policy.is_high_risk);
    let early = world.send(json!({"kind": "tool_call", "tool": "hidden", "text": "hidden"})).await[0].index;
    world.set_clock("2026-04-02");
    world.send(json!({"kind": "reply", "agents": ["a"], "model": "one"})).await;
    world.set_clock("2026-06-30T23:59:59Z");
    let call = world.send(json!({"kind": "tool_call", "call_id": "c", "agents": ["a"], "model": "two"})).await[0].index;
    world.set_clock("2026-08-01");
    world.send(json!({"kind": "tool_result", "call_id": "c", "outcome": "timeout", "text": "hidden"})).await;
    reviews::add(ledger, &guest, SYSTEM, call, "The bureau was down").await.unwrap();
    assert_refused!(reviews::add(ledger, &guest, SYSTEM, early, "Fine").await, Error::Forbidden(_));
    let responder = world.viewer("rae", &[role(Role::Responder)]).await;
    assert_refused!(reviews::add(ledger, &responder, SYSTEM, call, "Fine").await, Error::Forbidden(_));

    let found = figures(&world, &access::reader(ledger, &guest, SYSTEM).await.unwrap()).await;
    let declared = found.governance.declared.as_ref().unwrap();
    assert_eq!(
        (declared.description.purpose.as_deref(), declared.declaration.annex.as_deref()),
        (Some("Bills customers"), Some("III 5(b)"))
    );
    assert_eq!(
        (found.counts.records, found.governance.policies.len(), found.coverage.sources["app"].breaks.len()),
        (2, 1, 1)
    );
    let findings =
        [Topic::Unsuccessful, Topic::ModelChange].map(|topic| found.listed(topic)[0].finding.as_deref().unwrap());
    assert_eq!(findings, ["timeout", "one › two"]);
    assert_eq!(found.audit.reviews_of(call).next().unwrap().text.as_deref(), Some("The bureau was down."));
    assert!(!json!(found).to_string().contains("hidden"));

    reviews::add(ledger, &operator, SYSTEM, early, "Fine").await.unwrap();
    let later = world.reader_with("later", &[role_for(Role::Auditor, period("2026-08-01", "2026-09-01"))]).await;
    let proof = later.proof(&later.trail(world.size().await - 1).await.unwrap()).await.unwrap();
    let shown =
        String::from_utf8([proof, bundle(&later, Filter::default(), BundleOptions::default()).await].concat()).unwrap();
    assert!(shown.contains("Fine") && !shown.contains(r#"tool\":\"hidden"#), "{shown}");
    assert_eq!(world.faults().await, []);
}

async fn a_match_needs_two_different_people_before_the_action(database: Database) {
    let world = World::new(database).await;
    let steps: [&[&str]; 7] = [
        &["ada", "bo", "act"],
        &["ada", "act"],
        &["ada", "ADA", "act"],
        &["ada", "act", "bo"],
        &["ada", "ada2"],
        &["reject"],
        &[],
    ];
    let mut matches = Vec::new();
    for (number, steps) in steps.into_iter().enumerate() {
        let id = number.to_string();
        matches
            .push(world.send(json!({"kind": "match", "id": id, "session": "s", "resource": "frame"})).await[0].index);
        for (second, &step) in steps.iter().enumerate() {
            world.set_clock(&format!("2026-02-01T00:0{number}:0{second}Z"));
            let mut event: Value = match step {
                "act" => json!({"kind": "tool_call"}),
                "reject" => json!({"kind": "verification", "outcome": "rejected", "person": {"subject": "ada"}}),
                subject => json!({"kind": "verification", "outcome": "success", "person": {"subject": subject}}),
            };
            event["caused_by"] = json!(id);
            world.send(event).await;
        }
    }
    world.send(json!([{"kind": "use_start", "session": "s"}, {"kind": "use_start", "session": "t"}, {"kind": "use_end", "session": "t"}])).await;
    aliases::link(&world.ledger, &Viewer::operator(), &("ada".into(), None), &("ada2".into(), None)).await.unwrap();

    let found = figures(&world, &world.reader().await).await;
    let listed = |topic| found.listed(topic).iter().map(|cited| cited.index).collect::<Vec<_>>();
    assert_eq!((found.biometric.matches, found.biometric.confirmed_twice, found.biometric.rejected), (7, 1, 1));
    assert_eq!(listed(Topic::MatchNotConfirmedTwice), matches[1..5]);
    assert_eq!(listed(Topic::MatchWithoutVerifier), matches[6..]);
    assert_eq!(
        [Topic::UseNotEnded, Topic::MatchWithoutDatabase, Topic::MatchWithoutInput].map(|topic| found.count(topic)),
        [1, 7, 0]
    );

    let erasing = Erasing::Person { subject: "bo".into(), issuer: None };
    erasure::erase(&world.ledger, &Viewer::operator(), SYSTEM, erasing, "They asked").await.unwrap();
    let after = figures(&world, &world.reader().await).await;
    assert_eq!((after.biometric.no_longer_checkable, after.count(Topic::MatchNotConfirmedTwice)), (1, 4));

    world.send(json!([{"kind": "use_start", "session": "night"}, {"kind": "reference_database", "session": "night", "resource": "v1"}])).await;
    world.set_clock("2026-03-01");
    world.send(json!({"kind": "match", "session": "night"})).await;
    let march = figures(
        &world,
        &world.reader_with("ines", &[role_for(Role::Auditor, period("2026-03-01", "2026-04-01"))]).await,
    )
    .await;
    assert_eq!(
        (march.biometric.matches, march.count(Topic::MatchOutsideUse), march.count(Topic::MatchWithoutDatabase)),
        (1, 0, 0)
    );
}

async fn a_sample_is_the_same_however_the_log_grows(database: Database) {
    let world = World::new(database).await;
    let events =
        || json!(Vec::from_iter((0..60).map(|n| json!({"kind": if n % 2 == 0 { "tool_call" } else { "reply" }}))));
    world.send(events()).await;
    let reader = world.reader().await;
    let mut expected = Vec::from_iter((1..61_u64).step_by(2));
    let checkpoint = reader.head().checkpoint.clone();
    expected.sort_by_key(|index| Hash::of(&[&checkpoint.root.0, &index.to_be_bytes()]).0);
    expected.truncate(5);
    expected.sort_unstable();
    world.send(events()).await;
    let later = world.reader().await;
    let draw = async |size, word| indexes(&later.sample(Period::ALL, 5, size, word).await.unwrap().actions);
    assert_eq!(draw(Some(checkpoint.size), "").await, expected);
    assert_ne!(draw(Some(checkpoint.size), "mine").await, expected);
    assert_ne!(draw(None, "").await, expected);
    assert_refused!(later.sample(Period::ALL, 5, Some(999), "").await, Error::Invalid(_));
}

async fn an_incident_file_holds_exports_and_forgets(database: Database) {
    let world = World::new(database).await;
    let ledger = &world.ledger;
    let event = |session: &str| json!({"kind": "tool_call", "session": session, "text": "Pay", "person": {"subject": "u-1", "name": "Ada"}});
    let early = world.send(event("early")).await[0].index;
    world.set_clock("2026-02-01");
    let sent = world.send(json!([event("a"), event("a"), event("b"), event("c")])).await;
    let responder = world.viewer("rae", &[role_for(Role::Responder, period("2026-02-01", "2027-01-01"))]).await;
    let auditor = world.viewer("ines", &[role(Role::Auditor)]).await;
    assert_refused!(incidents::open(ledger, &auditor, SYSTEM, "Leak").await, Error::Forbidden(_));
    let file = incidents::open(ledger, &responder, SYSTEM, "Leak").await.unwrap();
    let step = async |step| incidents::change(ledger, &responder, SYSTEM, file, step).await;
    assert_refused!(step(IncidentStep::PinRecord(early)).await, Error::Forbidden(_));
    assert_refused!(step(IncidentStep::PinSession("early".into())).await, Error::NotFound(_));
    let assess = |aware| IncidentStep::Assess(Assessment::new(time(aware), Severity::Death, false));
    assert_refused!(step(assess("2026-02-02")).await, Error::Invalid(_));
    for one in [IncidentStep::PinSession("a".into()), IncidentStep::PinRecord(sent[2].index), assess("2026-01-31")] {
        step(one).await.unwrap();
    }
    incidents::hold(ledger, &responder, SYSTEM, file).await.unwrap();
    assert_refused!(incidents::hold(ledger, &responder, SYSTEM, file).await, Error::Conflict(_));
    let held: Vec<String> = holds::list(ledger, &responder, SYSTEM)
        .await
        .unwrap()
        .iter()
        .map(|(_, hold)| hold.extent.to_string())
        .collect();
    assert_eq!(held, ["the records of the session b", "the records of the session a"]);

    let (export, _) = incidents::export(ledger, &responder, SYSTEM, file, false).await.unwrap();
    let bundle = export.bundle(BundleOptions::default()).await.unwrap().try_concat().await.unwrap();
    assert_passes(&bundle, pinned(export.head()));
    // With its quotes, since random base64 can spell the word.
    assert_eq!(str::from_utf8(&bundle).unwrap().matches(r#"\"Pay\""#).count(), 3);

    let guest = world.viewer("guest", &[role_for(Role::Auditor, period("2026-02-01", "2026-03-01"))]).await;
    incidents::find(ledger, &guest, SYSTEM, file).await.unwrap();
    world.set_clock("2026-03-01");
    step(IncidentStep::Close).await.unwrap();
    assert_refused!(incidents::find(ledger, &guest, SYSTEM, file).await, Error::NotFound(_));
    assert_refused!(step(IncidentStep::Note("Late".into(), None)).await, Error::Conflict(_));
    step(IncidentStep::Reopen).await.unwrap();
    step(IncidentStep::Note("Ask joiner-9".into(), None)).await.unwrap();
    world.send(json!({"kind": "tool_call", "person": {"subject": "joiner-9"}})).await;
    world.erase_candidates(&world.erase_person("joiner-9").await.unwrap()).await;
    let incident = incidents::find(ledger, &auditor, SYSTEM, file).await.unwrap();
    let reader = world.reader().await;
    let history = incidents::timeline(&reader, file, &incident).await.unwrap().history;
    assert!(
        history.len() == 9 && !format!("{incident:?} {history:?}").contains("joiner-9"),
        "{incident:?} {history:?}"
    );
}
