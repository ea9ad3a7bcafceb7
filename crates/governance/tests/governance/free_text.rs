//! Where a system is high-risk or has affected persons, its free text is read only on record.

use serde_json::json;
use whosent_analysis::{Absence, PartState};
use whosent_evidence::PartName;
use whosent_governance::{
    BundleOptions, Extent, GrantStep, TextOf, grants, handover, policies,
    read::{access, texts},
};
use whosent_identity::{Role, Viewer};
use whosent_log::{Error, Policy, TextAccess};

use crate::support::*;

const DIAGNOSIS: &str = "She has lupus";

/// Returns a record of the session `s`, and one of `t`.
async fn two_sessions(world: &World) -> [u64; 2] {
    let event =
        |session: &str| json!({"kind": "prompt", "session": session, "person": {"subject": "u-1"}, "text": DIAGNOSIS});
    [world.add(event("s")).await, world.add(event("t")).await]
}

async fn readable(world: &World, by: &Viewer, records: [u64; 2]) -> [bool; 2] {
    let reader = access::reader(&world.ledger, by, SYSTEM).await.unwrap();
    [
        reader.record(records[0]).await.unwrap().summary.is_some(),
        reader.record(records[1]).await.unwrap().summary.is_some(),
    ]
}

async fn text_opens_with_one_recorded_click(database: Database) {
    let world = World::new(database).await;
    let ledger = &world.ledger;
    let records = two_sessions(&world).await;
    let auditor = world.viewer("one", &[role(Role::Auditor)]).await;
    let other = world.viewer("other", &[role(Role::Auditor)]).await;
    assert_eq!(readable(&world, &auditor, records).await, [true, true]);
    world.add(json!({"kind": "tool_call", "about": [{"subject": "customer-77"}]})).await;
    let reader = access::reader(ledger, &auditor, SYSTEM).await.unwrap();
    assert_eq!(
        reader.record(records[0]).await.unwrap().part(PartName::Summary),
        Some(PartState::Absent(Absence::Unopened))
    );
    let proof = reader.proof(&reader.trail(records[0]).await.unwrap()).await.unwrap();
    assert_passes(&proof, pinned(reader.head()));
    assert!(
        !format!(
            "{:?} {}",
            reader.session("s", whosent_governance::Stretch::First).await.unwrap().0,
            String::from_utf8_lossy(&proof)
        )
        .contains(DIAGNOSIS)
    );

    texts::open_text(ledger, &auditor, SYSTEM, TextOf::Record(records[0])).await.unwrap();
    assert_eq!(world.sentences("access").await, ["The account holder opened the text of the session s."]);
    assert_eq!(
        [readable(&world, &auditor, records).await, readable(&world, &other, records).await],
        [[true, false], [false, false]]
    );
    assert_eq!(readable(&world, &auditor, two_sessions(&world).await).await, [false, false], "these came later");
    world.set_clock("2026-01-01T01:00:00Z");
    assert_eq!(readable(&world, &auditor, records).await, [false, false]);
}

async fn an_export_has_the_text_only_if_it_is_asked_for(database: Database) {
    let world = World::new(database).await;
    world.change_policy(|policy| policy.is_high_risk = true).await;
    two_sessions(&world).await;
    let auditor = world.viewer("auditor", &[role(Role::Auditor)]).await;
    texts::open_text(&world.ledger, &auditor, SYSTEM, TextOf::Session("s".into())).await.unwrap();
    let reader = access::reader(&world.ledger, &auditor, SYSTEM).await.unwrap();
    let prompts = || filter(&[("kind", "prompt")]);
    for (wants_text, remark) in [(false, "without the free text."), (true, "with the free text.")] {
        assert!(
            exported(&reader, prompts(), wants_text)
                .await
                .unwrap()
                .iter()
                .all(|record| record.summary.is_some() == wants_text)
        );
        assert!(world.sentences("export").await.pop().unwrap().ends_with(remark));
    }
    let all = bundle(&reader, filter(&[]), BundleOptions::default()).await;
    assert_passes(&all, pinned(reader.head()));
    assert!(!String::from_utf8_lossy(&all).contains(DIAGNOSIS));
    assert!(
        reader
            .list_with_text(&prompts(), None, 10)
            .await
            .unwrap()
            .records
            .iter()
            .all(|record| record.summary.is_some())
    );
    assert!(world.sentences("access").await.pop().unwrap().contains("opened the text of 2 records"));
}

async fn a_policy_can_demand_a_grant(database: Database) {
    let world = World::new(database).await;
    let ledger = &world.ledger;
    let records = two_sessions(&world).await;
    world.change_policy(|policy| policy.text_access = Some(TextAccess::Grant)).await;
    let reader = world.viewer("both", &[role(Role::Auditor), role(Role::Responder)]).await;
    let open = async |session: &str| texts::open_text(ledger, &reader, SYSTEM, TextOf::Session(session.into())).await;
    assert_refused!(open("s").await, Error::Forbidden(_));
    let plain = access::reader(ledger, &reader, SYSTEM).await.unwrap();
    assert_refused!(exported(&plain, filter(&[]), true).await, Error::Forbidden(_));
    assert_refused!(plain.list_with_text(&filter(&[]), None, 10).await, Error::Forbidden(_));
    assert!(!format!("{:?}", handover::hand_over(ledger, &reader, SYSTEM, "s").await.unwrap()).contains(DIAGNOSIS));

    let grant = world.break_glass(&reader, Extent::Session("s".into())).await.unwrap();
    open("s").await.unwrap();
    assert_refused!(open("t").await, Error::Forbidden(_));
    assert_eq!(readable(&world, &reader, records).await, [true, false]);
    let fresh = async || access::reader(ledger, &reader, SYSTEM).await.unwrap();
    let while_open = fresh().await.mark().await.unwrap();
    assert!(!fresh().await.has_withheld_since(&while_open).await.unwrap());
    grants::take_step(ledger, &reader, SYSTEM, grant, GrantStep::Released, None).await.unwrap();
    assert!(fresh().await.has_withheld_since(&while_open).await.unwrap(), "kept figures quote that text");
    assert_eq!(readable(&world, &reader, records).await, [false, false]);
}

#[tokio::test]
async fn opening_all_text_needs_a_reason() {
    let world = World::new(None).await;
    let mut policy = Policy::default();
    policy.text_access = Some(TextAccess::Open);
    assert_refused!(policies::set(&world.ledger, &Viewer::operator(), SYSTEM, policy, None).await, Error::Invalid(_));
}

whosent_testkit::on_both_engines!(
    text_opens_with_one_recorded_click,
    an_export_has_the_text_only_if_it_is_asked_for,
    a_policy_can_demand_a_grant
);
