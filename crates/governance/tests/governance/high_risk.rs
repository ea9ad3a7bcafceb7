//! What follows from declaring a system high-risk: what it keeps, and when an erasure must wait.

use serde_json::json;
use whosent_analysis::{
    figures::{Contents, Share},
    law::Description,
};
use whosent_evidence::{Circumstance, Declaration, Operator, PartName};
use whosent_governance::{Filter, Postponed, declarations, policies, retention};
use whosent_identity::{Role, Viewer};
use whosent_log::{Error, Policy, Term};
use whosent_testkit::on_both_engines;

use crate::support::*;

on_both_engines!(
    it_keeps_arguments_and_results_for_six_months_and_says_how_many_are_there,
    a_policy_can_keep_the_arguments_of_no_source,
);

fn high_risk(annex: &str, placed: Option<&str>) -> Declaration {
    Declaration { high_risk: true, annex: Some(annex.into()), placed: placed.map(time), ..Declaration::default() }
}

async fn declare(world: &World, declaration: Declaration) {
    declarations::declare(&world.ledger, &Viewer::operator(), SYSTEM, declaration, Description::new("Bills", "Board"))
        .await
        .unwrap();
}

async fn policy(world: &World) -> Policy {
    policies::list(&world.ledger, &Viewer::operator(), SYSTEM).await.unwrap().remove(0).1.policy
}

async fn contents(world: &World) -> Contents {
    let reporting = world.reader().await.reporting(Filter::default()).unwrap();
    reporting.figures(world.ledger.now(), Default::default(), drop).await.unwrap().contents
}

async fn it_keeps_arguments_and_results_for_six_months_and_says_how_many_are_there(database: Database) {
    let world = World::new(database).await;
    let call =
        |id: &str| json!({"kind": "tool_call", "session": "s", "call_id": id, "arguments": {"limit": 5}, "other": 1});
    let result =
        |id: &str| json!({"kind": "tool_result", "session": "s", "call_id": id, "result": "ok", "outcome": "success"});
    world.send(json!([call("before"), result("before")])).await;
    declare(&world, high_risk("III 5(b)", None)).await;
    let denied = json!({"kind": "tool_call", "arguments": {}, "outcome": "denied"});
    world.send(json!([call("whole"), result("whole"), call("unanswered"), denied])).await;

    for (day, arguments, results) in [("2026-06-30", (3, 0), (1, 0)), ("2026-07-02", (0, 3), (0, 1))] {
        world.set_clock(day);
        retention::run(&world.ledger, false).await.unwrap().pop().unwrap().unwrap();
        let found = contents(&world).await;
        assert_eq!(found.arguments, Share { calls: 4, kept: arguments.0, removed: arguments.1, unknown: 0 }, "{day}");
        assert_eq!(found.results, Share { calls: 3, kept: results.0, removed: results.1, unknown: 0 }, "{day}");
    }
}

#[tokio::test]
async fn keeping_less_needs_a_reason_which_a_later_declaration_respects() {
    let world = World::new(None).await;
    let operator = Viewer::operator();
    declare(&world, high_risk("III 4", None)).await;
    let mut without = policy(&world).await;
    without.keeps_arguments = false;
    let brief = policy(&world).await.with_term(PartName::Detail, Term::Days(183));
    for less in [&without, &brief] {
        assert_refused!(policies::set(&world.ledger, &operator, SYSTEM, less.clone(), None).await, Error::Invalid(_));
    }
    policies::set(&world.ledger, &operator, SYSTEM, without, Some("The core system keeps them")).await.unwrap();
    declare(&world, high_risk("III 4", Some("2026-01-01"))).await;
    assert!(!policy(&world).await.keeps_arguments);

    world.set_clock("2026-05-01");
    let guest = world.reader_with("guest", &[role_for(Role::Auditor, period("2026-04-01", "2026-05-01"))]).await;
    let figures = guest
        .reporting(Filter::default())
        .unwrap()
        .figures(world.ledger.now(), Default::default(), drop)
        .await
        .unwrap();
    assert_eq!(figures.governance.policies[0].reason.as_deref(), Some("The core system keeps them."));
}

#[tokio::test]
async fn an_erasure_waits_only_where_the_duty_binds_on_that_day() {
    let old = || high_risk("III 5(b)", Some("2026-01-01"));
    for (declaration, day, waits) in [
        (high_risk("III 5(b)", None), "2027-12-01", false),
        (high_risk("III 5(b)", None), "2027-12-02", true),
        (Declaration { operator: Operator::Deployer, ..high_risk("III 4", None) }, "2027-12-02", true),
        (high_risk("I A", None), "2028-08-01", false),
        (high_risk("I B", None), "2029-01-01", false),
        (old(), "2029-01-01", false),
        (Declaration { changed: Some(time("2028-06-01")), ..old() }, "2028-06-01", true),
        (Declaration { circumstances: [Circumstance::PublicAuthority].into(), ..old() }, "2030-08-02", true),
    ] {
        let world = World::new(None).await;
        let case = format!("{declaration:?} on {day}");
        declare(&world, declaration).await;
        world.set_clock(day);
        let index = world.add(json!({"kind": "prompt", "person": {"subject": "ada"}})).await;
        let postponed = world.erase_person("ada").await.unwrap().postponed;
        assert_eq!(postponed, Vec::from_iter(waits.then(|| Postponed::Duty(Term::DUTY.end(time(day))))), "{case}");
        assert_eq!(world.record(index).await.person.is_some(), waits, "{case}");
    }
}

#[tokio::test]
async fn a_queued_erasure_keeps_the_date_that_was_told_when_the_rules_change() {
    let world = World::new(None).await;
    declare(&world, high_risk("III 5(b)", None)).await;
    world.set_clock("2028-01-01");
    let index = world.add(json!({"kind": "prompt", "person": {"subject": "ada"}})).await;
    assert_eq!(world.erase_person("ada").await.unwrap().postponed, [Postponed::Duty(time("2028-07-01"))]);
    declare(&world, high_risk("I B", None)).await;
    for (day, is_kept) in [("2028-06-30", true), ("2028-07-02", false)] {
        world.set_clock(day);
        whosent_governance::retention::run(&world.ledger, false).await.unwrap();
        assert_eq!(world.record(index).await.person.is_some(), is_kept, "{day}");
    }
}

async fn a_policy_can_keep_the_arguments_of_no_source(database: Database) {
    let world = World::new(database).await;
    let call = json!({"kind": "tool_call", "arguments": {"limit": 5}});
    for (drops, parts) in [(false, "detail digest facts"), (true, "digest facts")] {
        world.change_policy(|policy| policy.drops_captured_arguments = drops).await;
        let receipts = world.send_from(&whosent_log::Source::import(SYSTEM), call.clone()).await.unwrap();
        assert_eq!(world.parts_of(receipts[0].index).await, parts);
    }
}
