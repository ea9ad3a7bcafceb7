use futures::TryStreamExt;
use serde_json::{Value, json};
use whosent_evidence::{Period, Timestamp};
use whosent_governance::{Cursor, ExportFormat, Filter, Step};
use whosent_log::Error;

use crate::support::*;

async fn each_filter_finds_exactly_its_records(database: Database) {
    let world = World::new(database).await;
    world.set_clock("2026-03-01");
    let events = json!([
        {"kind": "prompt", "time": "2026-02-01T00:00:00Z", "person": {"subject": "ada"}, "session": "s"},
        {"kind": "spawn_agent", "time": "2026-02-02T00:00:00Z", "person": {"subject": "ada"}, "agents": ["main"]},
        {"kind": "tool_call", "time": "2026-02-03T00:00:00Z", "person": {"subject": "bob"}, "session": "s",
            "agents": ["main", "helper"], "tool": "pay", "outcome": "failed"},
        {"kind": "tool_call", "time": "2026-02-04T00:00:00Z", "agents": ["main-2"], "tool": "Pay", "outcome": "ok"},
    ]);
    world.send(events).await;
    let reader = world.reader().await;
    type Terms = &'static [(&'static str, &'static str)];
    let cases: [(Terms, &[u64]); _] = [
        (&[("tool", "")], &[4, 3, 2, 1, 0]),
        (&[("from", "2026-02-03")], &[4, 3]),
        (&[("from", "2026-02-01"), ("to", "2026-02-02")], &[2, 1]),
        (&[("person", "ada")], &[2, 1]),
        (&[("agent", "main")], &[3, 2]),
        (&[("agent", "helper")], &[3]),
        (&[("agent", "%")], &[]),
        (&[("agent", "main\u{1f}helper")], &[]),
        (&[("tool", "pay")], &[3]),
        (&[("tool", "' OR 1 = 1 --")], &[]),
        (&[("session", "s")], &[3, 1]),
        (&[("kind", "prompt")], &[1]),
        (&[("kind", "action")], &[4, 3, 2]),
        (&[("outcome", "error")], &[3]),
        (&[("outcome", "unsuccessful")], &[3]),
        (&[("outcome", "denied")], &[]),
        (&[("attribution", "none")], &[4]),
        (&[("authorisation", "unknown")], &[4, 3, 2]),
        (&[("authorisation", "unauthorised")], &[]),
        (&[("session", "s"), ("person", "bob"), ("agent", "main"), ("kind", "tool_call")], &[3]),
    ];
    for (terms, expected) in cases {
        assert_eq!(listed(&reader, &filter(terms)).await, expected, "{terms:?}");
        assert_eq!(reader.count(&filter(terms)).await.unwrap(), expected.len() as u64, "{terms:?}");
    }
}

#[test]
fn a_mistyped_filter_or_cursor_is_refused() {
    for (name, value) in
        [("tools", "pay"), ("kind", "call"), ("outcome", "fine"), ("from", "soon"), ("to", "2025-01-01")]
    {
        assert_refused!(filter(&[("from", "2026-01-01")]).set(name, value, chrono_tz::UTC), Error::Invalid(_));
    }
    assert_refused!("12".parse::<Cursor>(), Error::Invalid(_));
}

async fn paging_through_equal_times_gives_each_record_once(database: Database) {
    let world = World::new(database).await;
    let event = |n: u64| json!({"kind": "reply", "time": format!("2025-01-0{}T00:00:00Z", 1 + n % 3)});
    world.send((1..=24).map(event).collect()).await;
    let mut expected = Vec::from_iter(1..=24);
    expected.sort_by_key(|&index| std::cmp::Reverse((index % 3, index)));
    let replies = filter(&[("kind", "reply")]);
    for limit in [1, 5, 8, 24] {
        let mut seen = Vec::new();
        let mut after = None;
        loop {
            let page = world.reader().await.list(&replies, after, limit).await.unwrap();
            assert!(!page.records.is_empty());
            seen.extend(indexes(&page.records));
            let Some(next) = page.next else { break };
            after = Some(next.to_string().parse().unwrap());
        }
        assert_eq!(seen, expected, "{limit}");
    }
    for limit in [0, 1001] {
        assert_refused!(world.reader().await.list(&replies, None, limit).await, Error::Invalid(_));
    }
}

async fn an_export_of_several_batches_gives_each_record_once_oldest_first(database: Database) {
    let world = World::new(database).await;
    world.send(vec![json!({"kind": "reply"}); 1100].into()).await;
    let export = world.reader().await.export(ExportFormat::Csv, filter(&[("kind", "reply")])).await.unwrap();
    assert_eq!(indexes(&export.records_as(Ok).try_concat().await.unwrap()), Vec::from_iter(1..=1100));
}

async fn the_effects_of_a_record_are_cut_short_and_say_so(database: Database) {
    let world = World::new(database).await;
    world.send(json!({"kind": "prompt", "id": "p"})).await;
    world.send(vec![json!({"kind": "reply", "caused_by": "p"}); 51].into()).await;
    let (effects, more) = world.reader().await.effects(1).await.unwrap();
    assert_eq!((indexes(&effects), more), (Vec::from_iter(2..52), true));
}

fn varied_event(n: usize) -> Value {
    let time = Timestamp::from_micros(time("2025-10-20").micros() + n as i64 * 10_007_000_000);
    let kind = ["tool_call", "tool_result", "spawn_agent"][n % 3];
    let outcome = ["ok", "error", "denied", "", ""][n % 5];
    json!({"kind": kind, "time": time, "outcome": outcome, "tool": format!("tool-{}", n % 7),
        "person": n.is_multiple_of(2).then(|| json!({"subject": "ada"}))})
}

async fn every_figure_of_the_overview_is_the_length_of_its_list(database: Database) {
    let world = World::new(database).await;
    world.send((0..120).map(varied_event).collect()).await;
    let reader = world.reader().await;
    for (period, zone, step) in [
        (Period::ALL, chrono_tz::Europe::Berlin, Step::Day),
        (period("2025-10-22T03:07", "2025-10-30T11:11"), chrono_tz::America::New_York, Step::Day),
        (period("2025-10-25T12:01", "2025-10-26T20:00"), chrono_tz::Asia::Kathmandu, Step::Hour),
        (period("2025-10-25T12:01", "2025-10-26T20:00"), chrono_tz::Europe::Berlin, Step::Hour),
    ] {
        let length = async |period: Period, name: &str, value: &str| {
            listed(&reader, &Filter { period, ..filter(&[("kind", "action"), (name, value)]) }).await.len() as u64
        };
        let overview = reader.overview(period, zone).await.unwrap();
        assert_eq!((overview.actions, overview.step), (length(period, "tool", "").await, step));
        assert_eq!((overview.by_attribution.len(), overview.unsuccessful.len()), (2, 2));
        let figures = (overview.by_attribution.iter().map(|(grade, &count)| ("attribution", grade.to_string(), count)))
            .chain(overview.by_authorisation.iter().map(|(grade, &count)| ("authorisation", grade.to_string(), count)))
            .chain(overview.unsuccessful.into_iter().map(|(outcome, count)| ("outcome", outcome, count)))
            .chain(overview.tools.into_iter().map(|(tool, count)| ("tool", tool, count)));
        for (name, value, count) in figures {
            assert_eq!(count, length(period, name, &value).await, "{name} = {value}");
        }
        let mut charted = 0;
        for bucket in overview.series {
            let count = bucket.by_attribution.values().sum::<u64>();
            assert_eq!(count, length(Period { from: Some(bucket.from), to: Some(bucket.to) }, "tool", "").await);
            charted += count;
        }
        assert_eq!(charted, overview.actions);
    }
}

async fn an_action_dated_before_1970_is_charted_in_its_own_year(database: Database) {
    let world = World::new(database).await;
    let times = ["0001-01-01T00:00:00Z", "1969-12-31T23:59:59Z", "2025-01-01T00:00:00Z"];
    world.send(times.iter().map(|time| json!({"kind": "tool_call", "time": time})).collect()).await;
    let series = world.reader().await.overview(Period::ALL, chrono_tz::UTC).await.unwrap().series;
    let years = series.iter().filter(|bucket| !bucket.by_attribution.is_empty()).map(|bucket| bucket.from);
    assert_eq!(Vec::from_iter(years), ["0001-01-01", "1969-01-01", "2025-01-01"].map(time));
}

async fn records_are_found_by_resource_trace_and_a_subject_sent_with_spaces(database: Database) {
    let world = World::new(database).await;
    let trace = "0af7651916cd43dd8448eb211c80319c";
    let events = json!([
        {"kind": "tool_call", "id": format!("{trace}/1"), "resource": "crm/88", "person": {"subject": " ada "}},
        {"kind": "tool_call", "id": format!("{trace}/2"), "resource": "crm/8"},
        {"kind": "tool_call", "id": trace, "resource": "crm/88"},
    ]);
    world.send(events).await;
    let reader = world.reader().await;
    let in_capitals = trace.to_uppercase();
    for (term, expected) in
        [(("resource", "crm/88"), &[3, 1][..]), (("trace", &in_capitals), &[2, 1]), (("person", "ada"), &[1])]
    {
        assert_eq!(listed(&reader, &filter(&[term])).await, expected, "{term:?}");
        assert_eq!(reader.count(&filter(&[term])).await.unwrap(), expected.len() as u64, "{term:?}");
    }
    for (name, words) in whosent_governance::Filter::parameters() {
        words.iter().for_each(|word| assert_eq!(filter(&[(name, word)]).terms().len(), 1, "{name} = {word}"));
    }
}

async fn a_name_too_long_for_an_index_does_not_fail_its_event(database: Database) {
    let world = World::new(database).await;
    // Text that does not compress, with letters that grow when they are stored.
    let noise = |seed: u8| {
        (0..15).map(|n| format!("{}\0\0\0\0", whosent_evidence::Hash::of(&[&[seed, n]]))).collect::<String>()
    };
    let noise = |seed| noise(seed).replace(['0', '1', '2', '3'], "\0");
    world.send(json!({"kind": "prompt", "person": {"subject": noise(1), "name": noise(2)}})).await;
    world.send(json!({"kind": "tool_call", "session": noise(3), "tool": noise(4), "resource": noise(5)})).await;
    assert_eq!(world.faults().await, []);
}

whosent_testkit::on_both_engines!(
    records_are_found_by_resource_trace_and_a_subject_sent_with_spaces,
    a_name_too_long_for_an_index_does_not_fail_its_event,
    each_filter_finds_exactly_its_records,
    paging_through_equal_times_gives_each_record_once,
    an_export_of_several_batches_gives_each_record_once_oldest_first,
    the_effects_of_a_record_are_cut_short_and_say_so,
    every_figure_of_the_overview_is_the_length_of_its_list,
    an_action_dated_before_1970_is_charted_in_its_own_year,
);
