use serde_json::json;
use whosent_analysis::{Absence, PartState};
use whosent_evidence::PartName;
use whosent_governance::{BundleOptions, ExportFormat, Extent, holds, policies, retention};
use whosent_identity::Viewer;
use whosent_log::{Error, Policy, Term};

use crate::support::*;

async fn run(world: &World, is_dry: bool) -> Vec<(PartName, u64)> {
    retention::run(&world.ledger, is_dry).await.unwrap().pop().unwrap().unwrap().removed
}

async fn set(world: &World, policy: Policy, reason: Option<&str>) -> Result<u64, Error> {
    policies::set(&world.ledger, &Viewer::operator(), SYSTEM, policy, reason).await
}

async fn a_part_goes_at_its_second_unless_it_is_held(database: Database) {
    let world = World::new(database).await;
    let operator = Viewer::operator();
    set(&world, Policy::default().with_term(PartName::Summary, Term::Months(1)), None).await.unwrap();
    let mut held = Vec::new();
    for (recorded, before, end, after) in [
        ("2026-01-31T10:00:00Z", "2026-02-28T23:59:59Z", "2026-03-01T00:00:00Z", "2026-03-01T00:00:01Z"),
        ("2026-03-31T23:59:59Z", "2026-04-30T23:59:59Z", "2026-05-01T00:00:00Z", "2026-05-01T00:00:01Z"),
        ("2026-06-30T12:00:00Z", "2026-07-30T11:59:59Z", "2026-07-30T12:00:00Z", "2026-07-30T12:00:01Z"),
        ("2027-12-31T23:59:59Z", "2028-01-31T23:59:58Z", "2028-01-31T23:59:59Z", "2028-02-01T00:00:00Z"),
    ] {
        world.set_clock(recorded);
        let receipts = world
            .send(json!([{"kind": "reply", "text": "free"}, {"kind": "reply", "text": "held", "session": recorded}]))
            .await;
        let extent = Extent::Session(recorded.into());
        held.push(holds::place(&world.ledger, &operator, SYSTEM, extent, "A claim", time(before)).await.unwrap());
        for (now, is_kept) in [(before, true), (end, false), (after, false)] {
            world.set_clock(now);
            let foreseen = run(&world, true).await;
            assert_eq!(run(&world, false).await, foreseen, "{now}");
            let kept = [
                world.record(receipts[0].index).await.summary.is_some(),
                world.record(receipts[1].index).await.summary.is_some(),
            ];
            assert_eq!(kept, [is_kept, true], "{now}");
        }
    }
    holds::review(&world.ledger, &operator, SYSTEM, held[3], None).await.unwrap();
    assert_eq!(run(&world, false).await, [(PartName::Summary, 1)]);
    assert_eq!(world.faults().await, []);
}

async fn proofs_hold_when_all_has_expired(database: Database) {
    let world = World::new(database).await;
    let call = json!({"kind": "tool_call", "person": {"subject": "ada@example.com"}, "session": "s", "text": "t", "arguments": 1, "note": 1, "transport": "AA"});
    world.send(json!(vec![call; 501])).await;
    let before = world.reader().await;
    let late = before.export(ExportFormat::Bundle, filter(&[])).await.unwrap();
    world.set_clock("2028-01-01");
    assert_eq!(run(&world, false).await.iter().map(|(_, count)| *count).collect::<Vec<_>>(), [501; 6]);
    assert_refused!(
        futures::TryStreamExt::try_concat(late.bundle(BundleOptions::default()).await.unwrap()).await,
        Error::Conflict(_)
    );

    let reader = world.reader().await;
    let record = world.record(1).await;
    assert!(record.parts.values().all(|state| *state == PartState::Absent(Absence::Expired)) && !record.is_damaged());
    assert_eq!(reader.count(&filter(&[("person", "ada@example.com")])).await.unwrap(), 0);
    let since = BundleOptions { since: vec![before.head().checkpoint.size], ..BundleOptions::default() };
    let mut expected = pinned(reader.head());
    expected.kept = vec![before.head().note.parse().unwrap()];
    let verdict = assert_passes(&bundle(&reader, filter(&[("to", "2026-01-31")]), since).await, expected);
    assert_eq!((verdict.removals[0].removals, verdict.earlier_checkpoints), (12, 1));
    assert_eq!(world.faults().await, []);
    assert!(!crate::contents::dump(&world).await.contains("ada@"));
}

async fn a_part_that_no_removal_accounts_for_fails_the_check(database: Database) {
    let world = World::new(database).await;
    world.send(json!({"kind": "reply", "text": "old", "note": 1})).await;
    world.set_clock("2026-03-01");
    world.send(json!({"kind": "reply", "text": "new", "note": 1})).await;
    run(&world, false).await;
    for claim in ["NULL", "'detail:retention:3 '", "'detail:retention:2 '", "'detail:erasure:99 '"] {
        world.sql(&format!("UPDATE records SET detail = NULL, removed = {claim} WHERE {}", row(2))).await;
        let faults = world.faults().await;
        assert!(
            faults.len() == 1 && faults[0].index == Some(2) && faults[0].message.contains("no removal"),
            "{claim}: {faults:?}"
        );
    }
}

#[tokio::test]
async fn a_policy_is_previewed_and_a_short_one_needs_a_reason() {
    let world = World::new(None).await;
    for day in ["2026-01-10", "2026-02-10", "2026-02-20"] {
        world.set_clock(day);
        world.send(json!({"kind": "reply", "text": "t"})).await;
    }
    let mut short = Policy::default().with_term(PartName::Summary, "1 Month".parse().unwrap());
    let forecasts = retention::forecast(&world.ledger, &Viewer::operator(), SYSTEM, &short).await.unwrap();
    let summary = forecasts.iter().find(|one| one.part == PartName::Summary).unwrap();
    assert_eq!((summary.due, summary.later, summary.span), (1, 2, Some((time("2026-03-10"), time("2026-03-20")))));
    assert_eq!(run(&world, false).await, []);

    short.is_high_risk = true;
    assert!(set(&world, short.clone(), None).await.unwrap_err().to_string().contains("less than six months"));
    let index = set(&world, short, Some("The works council's agreement")).await.unwrap();
    assert!(world.record(index).await.summary.as_ref().unwrap().text.contains("works council"));
    assert!(
        set(&world, Policy::default(), None).await.unwrap_err().to_string().contains("no longer count as high-risk")
    );
    assert_refused!(
        set(&world, Policy::default().with_term(PartName::Detail, Term::Days(731)), Some("x")).await,
        Error::Invalid(_)
    );
    for text in ["0 days", "-1 days", "1.5 months", "30", "forever", "101 years"] {
        assert!(text.parse::<Term>().is_err(), "{text}");
    }
}

async fn the_timeline_says_when_each_part_goes_and_what_a_hold_keeps(database: Database) {
    let world = World::new(database).await;
    world
        .change_policy(|policy| *policy = policy.clone().with_term(PartName::Summary, "200 days".parse().unwrap()))
        .await;
    let reply = |session: &str| json!({"kind": "reply", "session": session, "text": "Done"});
    world.send(json!([reply("s"), reply("s"), reply("held"), {"kind": "reply"}])).await;
    world.set_clock("2026-03-01");
    world.send(reply("s")).await;
    let operator = Viewer::operator();
    let held = whosent_governance::Extent::Session("held".into());
    holds::place(&world.ledger, &operator, SYSTEM, held, "A case", time("2027-01-01")).await.unwrap();
    let timeline = whosent_governance::expiry_timeline::timeline(&world.ledger, &operator, SYSTEM).await.unwrap();
    let summary = timeline.iter().find(|one| one.part == PartName::Summary).unwrap();
    let days = Vec::from_iter(summary.by_day.iter().map(|(day, count)| format!("{day}: {count}")));
    assert_eq!((days, summary.held), (vec!["2026-07-20: 2".to_owned(), "2026-09-17: 1".to_owned()], 1));
}

whosent_testkit::on_both_engines!(
    the_timeline_says_when_each_part_goes_and_what_a_hold_keeps,
    a_part_goes_at_its_second_unless_it_is_held,
    proofs_hold_when_all_has_expired,
    a_part_that_no_removal_accounts_for_fails_the_check,
);
