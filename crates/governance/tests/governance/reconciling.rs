//! A source's own ids and counts, against the log.

use chrono_tz::{Europe::Berlin, UTC};
use serde_json::json;
use whosent_evidence::Period;
use whosent_governance::{Claim, DayDifference, Reconciled};
use whosent_identity::Role;
use whosent_log::Error;
use whosent_testkit::on_both_engines;

use crate::support::*;

on_both_engines!(ids_show_what_is_missing_on_either_side, daily_counts_go_by_the_zones_days);

async fn ids_show_what_is_missing_on_either_side(database: Database) {
    let world = World::new(database).await;
    let event = |id: &str| json!({"kind": "prompt", "id": id});
    world.send(event("january")).await;
    world.set_clock("2026-02-10");
    let call = json!({"kind": "tool_call", "id": "e-7", "call_id": "call-7"});
    world.send(json!([event("both"), event("ada@corp.example/1"), call, {"kind": "reply"}])).await;
    let extra = world.add(event("only-here")).await;
    world.send_from(&source(&world.ledger, SYSTEM, "other", None).await, event("lost")).await.unwrap();

    let reader = world.reader_with("ines", &[role(Role::Auditor)]).await;
    let claim = Claim::ids("both\nlost\njanuary\ncall-7\nada@corp.example/1\n").unwrap();
    let found = reader.reconcile("app", period("2026-02-01", "2026-03-01"), UTC, &claim).await.unwrap();
    let not_recorded = vec!["lost".into()];
    let not_at_source = vec![(extra, "only-here".into())];
    assert_eq!(
        found,
        Reconciled { records: 5, not_recorded, not_at_source, without_id: 1, elsewhere: 1, days: Vec::new() }
    );
    assert_refused!(reader.reconcile("ap", Period::ALL, UTC, &claim).await, Error::NotFound(_));

    let guest = world.reader_with("guest", &[role_for(Role::Auditor, period("2026-01-01", "2026-02-01"))]).await;
    let found = guest.reconcile("app", Period::ALL, UTC, &claim).await.unwrap();
    assert_eq!((found.records, found.elsewhere, found.not_at_source), (1, 0, vec![]));
}

async fn daily_counts_go_by_the_zones_days(database: Database) {
    let world = World::new(database).await;
    for moment in ["2026-03-01T10:00:00Z", "2026-03-01T23:30:00Z", "2026-03-03T10:00:00Z", "2026-03-09T10:00:00Z"] {
        world.set_clock(moment);
        world.send(json!({"kind": "prompt"})).await;
    }
    let claim = Claim::daily_counts("2026-03-01,1\n2026-03-02,1\n2026-03-04,7").unwrap();
    let found = world.reader().await.reconcile("app", Period::ALL, Berlin, &claim).await.unwrap();
    let differs = |day: &str, at_source, recorded| DayDifference { day: day.parse().unwrap(), at_source, recorded };
    assert_eq!(found.days, [differs("2026-03-03", 0, 1), differs("2026-03-04", 7, 0)]);
}

#[test]
fn a_list_is_read_as_spreadsheets_save_it() {
    for text in
        ["a\nb", "\u{feff}a\r\n\r\n b \r\n", "Time;Event ID\r\n1;\"a\"\r\n2;b\r\n;\r\n", "id\tnote\na\tx,y\nb\t"]
    {
        assert!(matches!(Claim::ids(text), Ok(Claim::Ids(ids)) if ids.iter().eq(["a", "b"])), "{text:?}");
    }
    for text in ["2026-03-01 1200", "Tag;Anzahl\r\n01.03.2026;1.200\r\n", "day,count\n2026-03-01,\"1,200\""] {
        let expected = [("2026-03-01".parse().unwrap(), 1200)].into();
        assert!(matches!(Claim::daily_counts(text), Ok(Claim::DailyCounts(counts)) if counts == expected), "{text:?}");
    }
    for (read, problem) in [
        (Claim::ids(" \n"), "no ids"),
        (Claim::ids("a\nb,c"), "line 2: it has several cells"),
        (Claim::daily_counts("2026-03-01,1\n2026-03-01,2"), "line 2: that day is given twice"),
        (Claim::daily_counts("2026-03-01;1.5"), "line 1: give a date and a count"),
        (Claim::daily_counts("03/01/2026,1"), "line 1: give a date and a count"),
    ] {
        assert!(read.err().unwrap().to_string().contains(problem), "{problem}");
    }
}
