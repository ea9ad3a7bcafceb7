//! The register of data subject requests, and what answers each kind.

use futures::TryStreamExt;
use serde_json::json;
use whosent_analysis::{Absence, PartState};
use whosent_evidence::PartName;
use whosent_governance::{
    BundleOptions, Erasing, Extent, NewRequest, RequestKind, RequestStep::*, erasure, handover, holds, opening,
    read::access, requests, retention,
};
use whosent_identity::{HeldRole, Role, Viewer};
use whosent_log::Error;

use crate::{affected::*, contents::*, support::*};

async fn register(world: &World, by: &Viewer, kind: RequestKind, subject: &str, received: &str) -> Result<u64, Error> {
    requests::register(
        &world.ledger,
        by,
        NewRequest { kind, person: subject.into(), system: None, received: time(received), owner: None },
    )
    .await
}

async fn officer(world: &World, name: &str) -> Viewer {
    world.viewer(name, &[role(Role::Compliance)]).await
}

async fn a_request_has_a_months_clock_and_an_owner(database: Database) {
    let world = World::new(database).await;
    let ledger = &world.ledger;
    let dpo = officer(&world, "dpo").await;
    world.set_clock("2026-02-02");
    assert_refused!(register(&world, &dpo, RequestKind::Access, "customer-77", "2026-02-04").await, Error::Invalid(_));
    let number = register(&world, &dpo, RequestKind::Access, "customer-77", "2026-01-31").await.unwrap();
    let request = async || requests::find(ledger, &dpo, number).await.unwrap();
    assert_eq!((request().await.due(), request().await.owner), (time("2026-02-28T23:59:59Z"), "dpo".into()));
    let step = async |step| requests::take_step(ledger, &dpo, number, step).await;
    step(Extend("Many systems".into())).await.unwrap();
    assert_refused!(step(Extend("More".into())).await, Error::Conflict(_));
    assert!(
        !request().await.is_overdue(time("2026-04-30T23:00:00Z")) && request().await.is_overdue(time("2026-05-01"))
    );

    let auditor = world.viewer("auditor", &[role(Role::Auditor)]).await;
    assert_refused!(step(Assign("auditor".into())).await, Error::Invalid(_));
    assert_refused!(requests::list(ledger, &auditor).await, Error::Forbidden(_));
    world.add_system("other").await;
    let outsider =
        world.viewer("outsider", &[HeldRole { system: Some("other".into()), ..role(Role::Compliance) }]).await;
    assert_refused!(requests::find(ledger, &outsider, number).await, Error::NotFound(_));
    officer(&world, "colleague").await;
    step(Assign("colleague".into())).await.unwrap();
    step(Note("customer-77 rang".into())).await.unwrap();
    step(Refuse("It repeats last week's".into())).await.unwrap();
    assert_refused!(step(Note("Late".into())).await, Error::Conflict(_));
    assert!(!dump(&world).await.contains("customer-77"));
}

async fn an_access_copy_has_the_persons_detail_and_masks_the_others(database: Database) {
    let world = World::new(database).await;
    let ledger = &world.ledger;
    let dpo = officer(&world, "dpo").await;
    let colleague = officer(&world, "colleague").await;
    let max = json!({"subject": "customer-78", "name": "Max Mustermann"});
    world.add(assessment(std::slice::from_ref(&max), "Max is fine")).await;
    let text = "Erika Musterfrau (erika@home.example) owes Max Mustermann (max@home.example), says Olaf Beamter";
    let hers = world.add(assessment(&[erika()], text)).await;
    let shared = world.add(assessment(&[erika(), max], "Max Mustermann is the better risk")).await;
    let number = register(&world, &dpo, RequestKind::Access, "customer-77", "2026-01-01").await.unwrap();
    assert_refused!(requests::copy(ledger, &dpo, number).await, Error::Conflict(_));
    assert_refused!(
        requests::take_step(ledger, &dpo, number, ConfirmIdentity("Passport".into())).await,
        Error::Forbidden(_)
    );
    requests::take_step(ledger, &colleague, number, ConfirmIdentity("Passport".into())).await.unwrap();

    let copy = requests::copy(ledger, &dpo, number).await.unwrap().pop().unwrap().records().try_concat().await.unwrap();
    assert_eq!(
        Vec::from_iter(copy.iter().map(|one| (one.record.header.index, one.is_about_others))),
        [(hers, false), (shared, true)]
    );
    assert_eq!(
        copy[0].detail.as_deref(),
        Some(r#"{"text":"Erika Musterfrau (erika@home.example) owes [name] ([email]), says [name]"}"#)
    );
    assert!(
        copy.iter().all(|one| one.record.person.is_none())
            && copy[1].detail.is_none()
            && copy[1].record.summary.is_none()
    );
    assert!(world.sentences("export").await[0].contains("with their detail"));
    let reply = requests::reply(ledger, &dpo, number).await.unwrap();
    assert!(reply.unsettled.is_empty() && reply.systems[0].0.records == 2 && !reply.systems[0].0.lookups.is_empty());
}

async fn an_erasure_answers_its_request_and_the_register_then_forgets(database: Database) {
    let world = World::new(database).await;
    let ledger = &world.ledger;
    let dpo = officer(&world, "dpo").await;
    world.send(json!([assessment(&[erika()], "t"), assessment(&[], "Ring Erika Musterfrau")])).await;
    let number = register(&world, &dpo, RequestKind::Erasure, "erika@home.example", "2026-01-01").await.unwrap();
    let step = async |step| requests::take_step(ledger, &dpo, number, step).await;
    step(Note("Erika wrote by post".into())).await.unwrap();
    assert!(step(Close).await.unwrap_err().to_string().contains("yet to be erased in billing"));
    let erased = world.erase_person("customer-77").await.unwrap();
    assert!(erased.in_words().contains(&format!("It answers data subject request {number}.")));
    assert!(step(Close).await.unwrap_err().to_string().contains("candidates"));
    world.erase_candidates(&erased).await;
    step(Close).await.unwrap();
    assert!(requests::find(ledger, &dpo, number).await.unwrap().events[0].text.contains("erased from 1 record"));
    assert!(!everything(&world).await.contains("erika"));
}

async fn a_restriction_keeps_the_data_and_blocks_its_use(database: Database) {
    let world = World::new(database).await;
    let ledger = &world.ledger;
    let dpo = officer(&world, "dpo").await;
    let event = |subject: &str| json!({"kind": "tool_call", "session": "s", "person": {"subject": subject}, "text": format!("By {subject}@x.example")});
    let hers = world.add(event("quilla")).await;
    let his = world.add(event("bob")).await;
    let responder = world.viewer("rae", &[role(Role::Responder), role(Role::Auditor)]).await;
    world.break_glass(&responder, Extent::Session("s".into())).await.unwrap();
    assert_refused!(
        holds::restrict(ledger, &responder, SYSTEM, "quilla".into(), "r", time("2030-01-01")).await,
        Error::Forbidden(_)
    );
    let restriction =
        holds::restrict(ledger, &dpo, SYSTEM, "quilla".into(), "She contests it", time("2030-01-01")).await.unwrap();

    let reader = access::reader(ledger, &responder, SYSTEM).await.unwrap();
    let record = reader.record(hers).await.unwrap();
    assert!(
        record.facts.is_some()
            && record.person.is_none()
            && record.part(PartName::Summary) == Some(PartState::Absent(Absence::Restricted))
    );
    assert_refused!(opening::open_record(ledger, &responder, SYSTEM, hers).await, Error::Forbidden(_));
    opening::open_record(ledger, &responder, SYSTEM, his).await.unwrap();
    assert_refused!(reader.list(&filter(&[("person", "quilla")]), None, 10).await, Error::Forbidden(_));
    let calls = exported(&reader, filter(&[("kind", "tool_call")]), true).await.unwrap();
    assert!(
        !format!("{calls:?} {:?}", handover::hand_over(ledger, &responder, SYSTEM, "s").await.unwrap())
            .contains("quilla")
    );
    assert_passes(&bundle(&reader, filter(&[]), BundleOptions::default()).await, pinned(reader.head()));

    world.set_clock("2026-06-01");
    retention::run(ledger, false).await.unwrap().pop().unwrap().unwrap();
    assert_eq!(
        [world.parts_of(hers).await, world.parts_of(his).await],
        ["detail facts person summary", "facts person summary"]
    );
    holds::review(ledger, &dpo, SYSTEM, restriction, None).await.unwrap();
    assert!(world.record(hers).await.summary.is_some());
}

async fn a_correction_shows_wherever_its_record_does(database: Database) {
    let world = World::new(database).await;
    let ledger = &world.ledger;
    let dpo = officer(&world, "dpo").await;
    let event = json!({"kind": "tool_call", "session": "s", "tool": "score", "person": {"subject": "u-1"}, "text": "Income 25,000"});
    let wrong = world.add(event).await;
    let auditor = world.viewer("guest", &[role_for(Role::Auditor, period("2026-01-01", "2026-02-01"))]).await;
    world.set_clock("2026-03-01");
    let number = register(&world, &dpo, RequestKind::Correction, "u-1", "2026-03-01").await.unwrap();
    assert_refused!(requests::correct(ledger, &auditor, SYSTEM, wrong, "No").await, Error::Forbidden(_));
    assert_refused!(requests::correct(ledger, &dpo, SYSTEM, 0, "No").await, Error::Invalid(_));
    requests::correct(ledger, &dpo, SYSTEM, wrong, "The income is 52,000").await.unwrap();
    assert!(requests::find(ledger, &dpo, number).await.unwrap().events[0].text.contains("52,000"));

    let reader = access::reader(ledger, &auditor, SYSTEM).await.unwrap();
    let by_tool = || filter(&[("tool", "score")]);
    let selection = bundle(&reader, by_tool(), BundleOptions::default()).await;
    assert_passes(&selection, pinned(reader.head()));
    let ways = [
        format!("{:?}", reader.record(wrong).await.unwrap().corrections),
        format!("{:?}", reader.list(&by_tool(), None, 10).await.unwrap().records[0].corrections),
        format!("{:?}", exported(&reader, by_tool(), false).await.unwrap()[0].corrections),
        format!("{:?}", reader.session("s", whosent_governance::Stretch::First).await.unwrap().0),
        format!("{:?}", handover::hand_over(ledger, &auditor, SYSTEM, "s").await.unwrap()),
        String::from_utf8(reader.proof(&reader.trail(wrong).await.unwrap()).await.unwrap()).unwrap(),
        String::from_utf8(selection).unwrap(),
    ];
    ways.iter().for_each(|shown| assert!(shown.contains("The income is 52,000"), "{shown}"));
    assert_eq!(reader.count(&filter(&[("kind", "action")])).await.unwrap(), 1);
    assert_eq!(world.faults().await, []);

    erasure::erase(ledger, &dpo, SYSTEM, Erasing::Records(vec![wrong]), "Asked").await.unwrap();
    assert!(!dump(&world).await.contains("52,000"));
    assert_eq!(world.faults().await, []);
}

#[tokio::test]
async fn a_number_in_two_systems_gives_no_joint_copy_and_an_erasure_names_the_request_that_stays() {
    let world = World::new(None).await;
    let operator = Viewer::operator();
    let ledger = &world.ledger;
    let event = json!({"kind": "tool_call", "about": [{"subject": "4711"}]});
    world.send_from(&world.add_system("shop").await, event.clone()).await.unwrap();
    world.send(event).await;
    for (system, copies) in [(None, None), (Some(SYSTEM.into()), Some(1))] {
        let new = NewRequest {
            kind: RequestKind::Access,
            person: "4711".into(),
            system,
            received: ledger.now(),
            owner: None,
        };
        let number = requests::register(ledger, &operator, new).await.unwrap();
        requests::take_step(ledger, &operator, number, ConfirmIdentity("Passport".into())).await.unwrap();
        assert_eq!(requests::copy(ledger, &operator, number).await.ok().map(|all| all.len()), copies);
    }
    assert!(
        world.erase_person("4711").await.unwrap().remains.iter().any(|what| what.starts_with("data subject request"))
    );
}

whosent_testkit::on_both_engines!(
    a_request_has_a_months_clock_and_an_owner,
    an_access_copy_has_the_persons_detail_and_masks_the_others,
    an_erasure_answers_its_request_and_the_register_then_forgets,
    a_restriction_keeps_the_data_and_blocks_its_use,
    a_correction_shows_wherever_its_record_does
);
