//! Counts of a log that is long enough to be tallied. Every record is Ada's, and a filter by person beside another is
//! answered from the records themselves, so the same question can be put both ways.

use serde_json::{Value, json};
use whosent_evidence::{Period, Timestamp};
use whosent_governance::{Erasing, Filter, Reader, erasure};
use whosent_identity::Viewer;

use crate::{contents::dump, support::*};

const ROUNDS: usize = 7;
const PER_ROUND: usize = 110;

/// Times are out of order, and spread over twelve days.
fn call(n: usize) -> Value {
    let time = Timestamp::from_micros(time("2025-10-20").micros() + (n * 7919 % 1009) as i64 * 1_013_000_000);
    let tool = if n == 5 { "zeppelin".into() } else { format!("tool-{}", n % 7) };
    json!({"kind": "tool_call", "time": time, "session": format!("s{}", n % 40), "call_id": n, "tool": tool,
        "agents": ["main", format!("helper-{}", n % 97)], "person": {"subject": "ada"}})
}

fn result(n: usize) -> Value {
    json!({"kind": "tool_result", "time": "2025-11-02T00:00:00Z", "session": format!("s{}", n % 40), "call_id": n,
        "outcome": if n.is_multiple_of(11) { "error" } else { "success" }, "person": {"subject": "ada"}})
}

async fn assert_counts_agree(reader: &Reader) {
    let both = |period: Period, terms: &[(&str, &str)]| {
        let tallied = Filter { period, ..filter(terms) };
        [Filter { person: Some("ada".into()), ..tallied.clone() }, tallied]
    };
    for period in [period("2025-01-01", "2026-01-01"), period("2025-10-22T03:07", "2025-10-30T11:11:11")] {
        let [scanned, tallied] = both(period, &[]);
        let expected = reader.overview_of(&scanned, chrono_tz::Asia::Kathmandu).await.unwrap();
        assert!(expected.actions > 0 && !(expected.gaps.is_empty() && expected.unsuccessful.is_empty()));
        let found = reader.overview_of(&tallied, chrono_tz::Asia::Kathmandu).await.unwrap();
        assert_eq!(format!("{found:#?}"), format!("{expected:#?}"));
        let ada = Filter { period, ..filter(&[("person", "ada")]) };
        assert_eq!(reader.count(&ada).await.unwrap(), expected.records);
        for term in [("outcome", "unsuccessful"), ("gap", "any"), ("agent", "helper-3"), ("kind", "action")] {
            let [scanned, tallied] = both(period, &[term]);
            assert_eq!(reader.count(&tallied).await.unwrap(), listed(reader, &scanned).await.len() as u64, "{term:?}");
            let page = async |filter| {
                let first = reader.list(filter, None, 4).await.unwrap();
                [indexes(&first.records), indexes(&reader.list(filter, first.next, 4).await.unwrap().records)]
            };
            assert_eq!(page(&tallied).await, page(&scanned).await, "{term:?}");
        }
    }
}

async fn tallies_follow_late_results_and_removals(database: Database) {
    let world = World::new(database).await;
    let mut readers = Vec::new();
    for round in 0..ROUNDS {
        let answered = (round.saturating_sub(3) * PER_ROUND..round.saturating_sub(2) * PER_ROUND).map(result);
        world.send((round * PER_ROUND..(round + 1) * PER_ROUND).map(call).chain(answered).collect()).await;
        readers.push(world.reader().await);
    }
    assert!(!world.sql("SELECT count FROM tallies").await.is_empty());
    // An early reader counts only the records that the log then had, though the tallies have gone on.
    for reader in readers.iter().step_by(3) {
        assert_counts_agree(reader).await;
    }
    assert_eq!(world.reader().await.count(&filter(&[("outcome", "error"), ("kind", "action")])).await.unwrap(), 40);
    let reader = world.reader().await;
    let size = world.size().await;
    let tallied = filter(&[("outcome", "error")]);
    let scanned = filter(&[("outcome", "error"), ("kind", "tool_call")]);
    for (filter, most, is_counted) in [(&tallied, 1, true), (&scanned, size, true), (&scanned, size - 1, false)] {
        let expected = is_counted.then_some(listed(&reader, filter).await.len() as u64);
        assert_eq!(reader.count_within(filter, most).await.unwrap(), expected);
    }

    let failed = listed(&world.reader().await, &filter(&[("outcome", "error"), ("kind", "tool_result")])).await;
    let doomed = (1..30).chain(failed.into_iter().step_by(2)).collect();
    erasure::erase(&world.ledger, &Viewer::operator(), SYSTEM, Erasing::Records(doomed), "Asked").await.unwrap();
    assert_counts_agree(&world.reader().await).await;
    assert!(!dump(&world).await.contains("zeppelin"));
    assert_eq!(world.faults().await, []);

    world
        .sql("UPDATE tallies SET count = count - 1 WHERE facet = 'outcome' AND value = 'error' AND quarters = 96")
        .await;
    let faults = world.faults().await;
    assert!(faults.len() == 1 && faults[0].message.contains("counts that pages show"), "{faults:?}");
}

async fn sessions_are_paged_by_their_newest_record(database: Database) {
    let world = World::new(database).await;
    let reply = |(second, session): (i64, String)| {
        let time = Timestamp::from_micros(time("2025-01-01").micros() + second * 1_000_000);
        json!({"kind": "reply", "session": session, "time": time})
    };
    let sessions = (0..12).map(|n| format!("s{n}")).chain(vec!["long".to_owned(); 1100]).chain(["s3".into()]);
    world.send((0..).zip(sessions).map(reply).collect()).await;
    let reader = world.reader().await;
    let mut seen = Vec::new();
    for skip in [0, 5, 10, 15] {
        seen.extend(reader.sessions(&filter(&[]), skip, 5).await.unwrap().into_iter().map(|session| session.id));
    }
    assert_eq!(seen.join(" "), "s3 long s11 s10 s9 s8 s7 s6 s5 s4 s2 s1 s0");
}

whosent_testkit::on_both_engines!(tallies_follow_late_results_and_removals, sessions_are_paged_by_their_newest_record);
