use serde_json::{Value, json};
use whosent_analysis::{Absence, PartState};
use whosent_evidence::PartName;
use whosent_governance::{
    AccessRequest, BundleOptions, Erased, Erasing, ErasurePreview, ExportFormat, Extent, Postponed, aliases, erasure,
    grants, holds, retention,
};
use whosent_identity::{Role, Viewer, sources};
use whosent_log::{Error, OtherDuty, Term};

use crate::{contents::*, support::*};

const SUBJECT: &str = "quilla@leaver.example";
const ALIAS: &str = "qvantongeren";

async fn erase(world: &World, subject: &str) -> Result<Erased, Error> {
    let erasing = Erasing::Person { subject: subject.into(), issuer: None };
    erasure::erase(&world.ledger, &Viewer::operator(), SYSTEM, erasing, &format!("{subject} asked")).await
}

async fn preview(world: &World, by: &Viewer, subject: &str) -> Result<ErasurePreview, Error> {
    erasure::preview(&world.ledger, by, SYSTEM, Erasing::Person { subject: subject.into(), issuer: None }).await
}

/// Enough of them, between others' records, that SQLite's pages split.
fn history() -> Value {
    let event = |number: u32| match number % 3 {
        0 => {
            json!({"kind": "tool_call", "id": number, "person": {"subject": SUBJECT, "name": "Quilla Vantongeren"}, "text": "Hers"})
        }
        1 => {
            json!({"kind": "tool_call", "id": number, "person": {"subject": ALIAS}, "resource": "/home/qvantongeren/x"})
        }
        _ => json!({"kind": "tool_call", "id": number, "person": {"subject": "bob"}, "text": "Ask Quilla Vantongeren"}),
    };
    (0..600).map(event).collect()
}

async fn an_erased_person_is_nowhere_and_proofs_still_pass(database: Database) {
    let world = World::new(database).await;
    let operator = Viewer::operator();
    let ledger = &world.ledger;
    let early =
        json!({"kind": "reply", "text": "Before anyone knew Quilla Vantongeren", "session": "for-qvantongeren"});
    world.send(early).await;
    let import = sources::for_import(ledger, &operator, SYSTEM, None).await.unwrap();
    world.send_from(&import, history()).await.unwrap();
    aliases::link(ledger, &operator, &(SUBJECT.into(), None), &(ALIAS.into(), None)).await.unwrap();
    let key = sources::add(ledger, &operator, SYSTEM, "laptop", Some(SUBJECT)).await.unwrap();
    world.reader().await.export(ExportFormat::Csv, filter(&[("person", SUBJECT)])).await.unwrap();
    let responder = world.viewer("responder", &[role(Role::Responder)]).await;
    let extent = Extent::Person(SUBJECT.into());
    let request = AccessRequest {
        extent: extent.clone(),
        reason: "r".into(),
        ticket: "t".into(),
        seconds: 1,
        breaks_glass: true,
    };
    grants::request(ledger, &responder, SYSTEM, request).await.unwrap();
    let hold = holds::place(ledger, &responder, SYSTEM, extent, "A claim", time("2027-01-01")).await.unwrap();
    holds::review(ledger, &operator, SYSTEM, hold, None).await.unwrap();
    let before = world.reader().await;

    let stored = stored_parts(&world).await;
    let foreseen = preview(&world, &operator, ALIAS).await.unwrap();
    let left = stored_parts(&world).await;
    assert!(stored.iter().all(|(key, bytes)| left.get(key) == Some(bytes)), "a preview changes nothing");
    assert_eq!((foreseen.targeted, foreseen.mentioning, foreseen.candidates, foreseen.kept), (400, 0, 201, 0));
    assert_refused!(preview(&world, &responder, ALIAS).await, Error::Forbidden(_));

    let erased = erase(&world, ALIAS).await.unwrap();
    assert_eq!((erased.records, erased.candidates), (400 + foreseen.of_staff, 201));
    world.erase_candidates(&erased).await;
    assert!(erased.postponed.is_empty() && erased.remains.is_empty(), "{erased:?}");
    assert!(world.send_from(&import, history()).await.unwrap().iter().all(|receipt| receipt.duplicate));
    let everything = everything(&world).await;
    assert!(everything.contains("bob") && !everything.contains("quilla") && !everything.contains("vantongeren"));
    assert_refused!(sources::for_key(ledger, key.expose()).await, Error::Unauthenticated);
    assert_refused!(erase(&world, SUBJECT).await, Error::NotFound(_));

    let hers = world.record(2).await;
    let bobs = world.record(4).await;
    assert!(hers.part(PartName::Person) == Some(PartState::Absent(Absence::Erased)) && hers.facts.is_some());
    assert_eq!(
        (bobs.person.as_ref().unwrap().label(), bobs.summary.as_ref().unwrap().text.as_str()),
        ("bob", "Ask [name]")
    );
    assert_eq!(grants::list(ledger, &responder, SYSTEM).await.unwrap()[0].1.holder, "responder");
    let reader = world.reader().await;
    let mut expected = pinned(reader.head());
    expected.kept = vec![before.head().note.parse().unwrap()];
    assert_passes(&bundle(&reader, filter(&[]), BundleOptions::default()).await, expected);
    assert_eq!(
        assert_passes(&reader.proof(&reader.trail(2).await.unwrap()).await.unwrap(), pinned(reader.head())).records,
        2
    );
    assert_eq!(world.faults().await, []);
}

async fn a_hold_and_a_recorded_duty_postpone_an_erasure(database: Database) {
    let world = World::new(database).await;
    let operator = Viewer::operator();
    let other_duty = OtherDuty { ground: "The Banking Act".into(), term: Term::DUTY };
    world.change_policy(|policy| policy.other_duty = Some(other_duty)).await;
    let mut indexes = Vec::new();
    for (day, session) in [("2026-01-15", "old"), ("2026-01-15", "held"), ("2026-08-31", "young")] {
        world.set_clock(day);
        indexes.push(
            world.send(json!({"kind": "prompt", "session": session, "person": {"subject": SUBJECT}})).await[0].index,
        );
    }
    let hold =
        holds::place(&world.ledger, &operator, SYSTEM, Extent::Session("held".into()), "A claim", time("2026-12-01"))
            .await
            .unwrap();
    let named = async || {
        retention::run(&world.ledger, false).await.unwrap().pop().unwrap().unwrap();
        futures::future::join_all(indexes.iter().map(async |&index| world.record(index).await.person.is_some())).await
    };
    let chosen = erasure::preview(&world.ledger, &operator, SYSTEM, Erasing::Records(indexes.clone())).await.unwrap();
    let foreseen = preview(&world, &operator, SUBJECT).await.unwrap();
    assert_eq!((chosen.targeted, chosen.kept), (3, 2));
    assert_eq!(foreseen, ErasurePreview { of_staff: 1, kept: 3, ..chosen }, "the preview's own record names her");
    let erased = erase(&world, SUBJECT).await.unwrap();
    assert_eq!(erased.postponed, foreseen.postponed);
    assert_eq!(
        (erased.records, erased.postponed),
        (1, vec![Postponed::Hold(hold), Postponed::OtherDuty("The Banking Act".into(), time("2027-03-01"))])
    );
    world.set_clock("2027-02-28T23:59:59Z");
    assert_eq!(named().await, [false, true, true]);
    world.set_clock("2027-03-01");
    assert_eq!(named().await, [false, true, false]);
    assert_eq!(
        erasure::queued(&world.ledger, &operator, SYSTEM).await.unwrap()[0].1.postponed,
        [Postponed::Hold(hold)]
    );
    holds::review(&world.ledger, &operator, SYSTEM, hold, None).await.unwrap();
    assert_eq!(named().await, [false; 3]);
    assert!(![files(&world), dump(&world).await, decrypted(&world).await].concat().contains("quilla"));
    assert_eq!(world.faults().await, []);
}

#[tokio::test]
async fn an_erasure_reaches_no_further_than_it_was_asked_to() {
    let world = World::new(None).await;
    let operator = Viewer::operator();
    let ledger = &world.ledger;
    let by = |subject: &str, issuer: &str| json!({"kind": "prompt", "text": "t", "person": {"subject": subject, "issuer": issuer}});
    world.send(json!([by("ada", "one"), by("ada", "other"), by("dpo", ledger.installation())])).await;
    world.send_from(&world.add_system("second").await, by("ada", "one")).await.unwrap();
    assert!(erase(&world, "ada").await.unwrap_err().to_string().contains("at one and other"));
    let person = |subject: &str, issuer: Option<&str>| Erasing::Person {
        subject: subject.into(),
        issuer: issuer.map(Into::into),
    };
    let erased = erasure::erase(ledger, &operator, SYSTEM, person("ada", Some("one")), "Asked").await.unwrap();
    assert!(erased.remains[0].contains("another system") && world.record(2).await.person.is_some());

    let compliance = world.viewer("dpo", &[role(Role::Compliance)]).await;
    let limited = world
        .viewer("guest", &[role_for(Role::Compliance, period("2026-01-01", "2027-01-01")), role(Role::Responder)])
        .await;
    assert_refused!(
        erasure::erase(ledger, &compliance, SYSTEM, person("dpo", None), "Mine").await,
        Error::Forbidden(_)
    );
    assert_refused!(erasure::erase(ledger, &limited, SYSTEM, person("ada", None), "Asked").await, Error::Forbidden(_));
    assert_refused!(
        erasure::erase(ledger, &compliance, SYSTEM, Erasing::Records(vec![2]), " ").await,
        Error::Invalid(_)
    );
    assert_refused!(
        erasure::erase(ledger, &compliance, SYSTEM, Erasing::Records(vec![2, erased.request]), "Asked").await,
        Error::NotFound(_)
    );
    erasure::erase(ledger, &compliance, SYSTEM, Erasing::Records(vec![2]), "A customer is mentioned").await.unwrap();
    assert_eq!(given_parts(&world.record(2).await), ["person"]);
    assert!(erase(&world, "dpo").await.unwrap().remains[0].contains("member of staff"));
    assert_eq!(world.faults().await, []);
}

whosent_testkit::on_both_engines!(
    an_erased_person_is_nowhere_and_proofs_still_pass,
    a_hold_and_a_recorded_duty_postpone_an_erasure
);
