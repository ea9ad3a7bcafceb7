use serde_json::json;
use whosent_governance::{AccessRequest, Extent, GrantState, GrantStep::*, grants, opening, retention};
use whosent_identity::{HeldRole, Role, Viewer};
use whosent_log::Error;

use crate::support::*;

/// Records 1 and 2 are Ada's in the session `s`, a month apart. Record 3 is Bob's in another.
async fn with_details(database: Database) -> (World, Viewer, Viewer) {
    let world = World::new(database).await;
    world.set_clock("2026-03-01");
    let event = |subject: &str, session: &str, day: &str| {
        let person = json!({"subject": subject, "issuer": world.ledger.installation()});
        json!({"kind": "tool_call", "person": person, "session": session, "time": format!("{day}T00:00:00Z"), "text": "x@y.example", "arguments": 1})
    };
    world
        .send(json!([
            event("ada", "s", "2026-01-10"),
            event("ada", "s", "2026-02-10"),
            event("bob", "t", "2026-02-10")
        ]))
        .await;
    let responder = world.viewer("both", &[role(Role::Responder), role(Role::Compliance)]).await;
    let approver = world.viewer("dpo", &[role(Role::Compliance)]).await;
    (world, responder, approver)
}

async fn ask(world: &World, by: &Viewer, extent: Extent, breaks_glass: bool) -> Result<u64, Error> {
    let request =
        AccessRequest { extent, reason: "A wrong refund".into(), ticket: "INC-1".into(), seconds: 600, breaks_glass };
    grants::request(&world.ledger, by, SYSTEM, request).await
}

async fn openable(world: &World, by: &Viewer) -> Vec<u64> {
    let mut open = Vec::new();
    for index in 1..=3 {
        match opening::open_record(&world.ledger, by, SYSTEM, index).await {
            Ok(opened) => open.extend(opened.into_parts()["detail"].data.contains("x@y.example").then_some(index)),
            Err(error) => assert!(matches!(error, Error::Forbidden(_)), "{error}"),
        }
    }
    open
}

async fn access_needs_someone_elses_approval_and_ends_on_time(database: Database) {
    let (world, responder, approver) = with_details(database).await;
    let ledger = &world.ledger;
    let session = Extent::Session("s".into());
    let remaining = opening::remaining(ledger, &responder, SYSTEM, &session).await.unwrap();
    assert_eq!((remaining.details, remaining.first_expiry), (2, Some(time("2026-03-31"))));
    assert_refused!(ask(&world, &approver, session.clone(), false).await, Error::Forbidden(_));
    assert_refused!(ask(&world, &responder, Extent::SYSTEM, false).await, Error::Invalid(_));
    let request = ask(&world, &responder, session, false).await.unwrap();
    assert_refused!(grants::take_step(ledger, &responder, SYSTEM, request, Approved, None).await, Error::Forbidden(_));
    assert!(openable(&world, &responder).await.is_empty());

    world.set_clock("2026-03-01T01:00:00Z");
    grants::take_step(ledger, &approver, SYSTEM, request, Approved, None).await.unwrap();
    assert_refused!(grants::take_step(ledger, &approver, SYSTEM, request, Approved, None).await, Error::Conflict(_));
    world.set_clock("2026-03-01T01:09:59Z");
    assert_eq!(openable(&world, &responder).await, [1, 2]);
    assert!(openable(&world, &world.viewer("other", &[role(Role::Responder)]).await).await.is_empty());
    world.set_clock("2026-03-01T01:10:00Z");
    assert!(openable(&world, &responder).await.is_empty());

    let reads = world.reader().await.list(&filter(&[("kind", "access")]), None, 9).await.unwrap().records;
    assert_eq!(reads.iter().map(|read| read.facts.as_ref().unwrap().opened).collect::<Vec<_>>(), [Some(2), Some(1)]);
    let told = opening::own_openings(ledger, &world.viewer("ada", &[role(Role::Admin)]).await).await.unwrap();
    assert_eq!((told[0].records, told[0].reason.as_str(), told.len()), (2, "A wrong refund", 1));
    assert!(opening::own_openings(ledger, &world.viewer("bob", &[role(Role::Admin)]).await).await.unwrap().is_empty());
}

async fn access_ends_at_once_and_its_history_stays(database: Database) {
    let (world, responder, approver) = with_details(database).await;
    let ledger = &world.ledger;
    for (by, end) in [(&responder, Released), (&approver, Revoked)] {
        let request = ask(&world, &responder, Extent::Person("bob".into()), true).await.unwrap();
        assert_eq!(openable(&world, &responder).await, [3]);
        grants::take_step(ledger, by, SYSTEM, request, end, None).await.unwrap();
        assert!(openable(&world, &responder).await.is_empty());
        assert_refused!(
            grants::take_step(ledger, &responder, SYSTEM, request, Reviewed, Some("Fine")).await,
            Error::Forbidden(_)
        );
        assert_refused!(grants::take_step(ledger, &approver, SYSTEM, request, Reviewed, None).await, Error::Invalid(_));
    }
    let february = HeldRole { period: period("2026-02-01", "2026-03-01"), ..role(Role::Responder) };
    let limited = world.viewer("limited", &[february, role(Role::Auditor)]).await;
    let request = ask(&world, &limited, Extent::Period(period("2026-01-01", "2026-03-01")), true).await.unwrap();
    assert_eq!(openable(&world, &limited).await, [2, 3]);
    grants::take_step(ledger, &approver, SYSTEM, request, Reviewed, Some("It was needed")).await.unwrap();
    ask(&world, &responder, Extent::Person("bob".into()), false).await.unwrap();

    world.set_clock("2036-01-01");
    retention::run(ledger, false).await.unwrap().pop().unwrap().unwrap();
    let history = grants::list(ledger, &approver, SYSTEM).await.unwrap();
    let states: Vec<_> = history.iter().map(|(_, grant)| (grant.state(ledger.now()), grant.awaits_review())).collect();
    assert_eq!(
        states,
        [
            (GrantState::Lapsed, false),
            (GrantState::Expired, false),
            (GrantState::Revoked, true),
            (GrantState::Released, true)
        ]
    );
    assert!(world.record(request).await.summary.is_some());
    assert_eq!(world.faults().await, []);
}

whosent_testkit::on_both_engines!(
    access_needs_someone_elses_approval_and_ends_on_time,
    access_ends_at_once_and_its_history_stays,
);
