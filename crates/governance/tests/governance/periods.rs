//! What a role that is limited to a period shows of the rest of its system.

use futures::TryStreamExt;
use serde_json::json;
use whosent_analysis::{Absence, PartState};
use whosent_evidence::{
    PartName, Period,
    verify::{Coverage, Expected},
};
use whosent_governance::{BundleOptions, ExportFormat, Headers, Reader};
use whosent_identity::Role;
use whosent_log::Error;

use crate::support::*;

fn second_quarter() -> Period {
    period("2026-04-01", "2026-07-01")
}

/// Records 1 to 9, and the reader of an auditor of the second quarter. Each is named after what it is to that auditor.
async fn three_quarters(database: Database) -> (World, Reader) {
    let world = World::new(database).await;
    for (name, recorded, occurred, cause) in [
        ("hidden-first", "2026-02-01", None, None),
        ("relied-on", "2026-02-02", None, None),
        ("hidden-before", "2026-03-31T23:59:59.999999", None, Some("hidden-first")),
        ("inside", "2026-04-01", None, Some("relied-on")),
        ("written-inside", "2026-05-01", Some("2026-03-01"), Some("hidden-first")),
        ("hidden-after", "2026-07-01", None, Some("hidden-before")),
        ("hidden-effect", "2026-07-02", None, Some("inside")),
        ("late", "2026-08-01", Some("2026-06-30"), None),
        ("hidden-last", "2026-08-02", None, None),
    ] {
        world.set_clock(recorded);
        let event = json!({"kind": "tool_call", "id": name, "tool": name, "agents": [name], "session": name,
            "person": {"subject": format!("{name}-person")}, "text": name, "time": occurred.map(time), "caused_by": cause});
        world.send(event).await;
    }
    let reader = world.reader_with("ada", &[role_for(Role::Auditor, second_quarter())]).await;
    (world, reader)
}

async fn lists_counts_and_suggestions_hold_the_period_alone(database: Database) {
    let (_world, reader) = three_quarters(database).await;
    for wide in [filter(&[]), filter(&[("from", "2020-01-01"), ("to", "2030-01-01")])] {
        assert_eq!((listed(&reader, &wide).await, reader.count(&wide).await.unwrap()), (vec![8, 4], 2));
        let overview = reader.overview(wide.period, chrono_tz::UTC).await.unwrap();
        assert_eq!((overview.actions, overview.tools), (2, vec![("inside".into(), 1), ("late".into(), 1)]));
    }
    let by_name = ["tool", "agent", "session"].map(|name| (name, "hidden-after"));
    let others =
        [("person", "hidden-after-person"), ("from", "2026-07-01"), ("to", "2026-03-31"), ("tool", "relied-on")];
    for outside in by_name.into_iter().chain(others) {
        let outside = filter(&[outside]);
        assert_eq!((listed(&reader, &outside).await, reader.count(&outside).await.unwrap()), (vec![], 0));
    }
    let cursor = format!("{}.0", time("2026-03-15").micros()).parse().unwrap();
    assert!(reader.list(&filter(&[]), Some(cursor), 10).await.unwrap().records.is_empty());
    let offered = reader.suggestions().await.unwrap();
    assert_eq!(Vec::from_iter(offered.persons.into_keys()), ["inside-person", "late-person"]);
    for names in [offered.tools, offered.agents] {
        assert_eq!(Vec::from_iter(names), ["inside", "late"]);
    }
}

async fn a_record_outside_the_period_is_its_header_alone(database: Database) {
    let (_world, reader) = three_quarters(database).await;
    for index in [1, 2, 3, 5, 6, 7, 9] {
        let trail = reader.trail(index).await.unwrap();
        assert!(given_parts(&trail.record).is_empty() && trail.causes.is_empty());
        assert_eq!(trail.record.part(PartName::Facts), Some(PartState::Absent(Absence::OutsidePeriod)));
        assert_discloses(&reader.proof(&trail).await.unwrap(), &[(index, "")]);
    }
    assert!(reader.effects(4).await.unwrap().0.is_empty());
}

async fn a_cause_outside_the_period_shows_who_and_what_but_no_text(database: Database) {
    let (_world, reader) = three_quarters(database).await;
    let trail = reader.trail(4).await.unwrap();
    assert!(trail.causes[0].person.is_some() && trail.causes[0].summary.is_none());
    let proof = reader.proof(&trail).await.unwrap();
    assert_passes(&proof, pinned(reader.head()));
    assert_discloses(&proof, &[(2, FACTS_AND_PERSON), (4, OPEN_PARTS)]);
}

async fn a_made_up_trail_opens_no_record(database: Database) {
    let (_world, reader) = three_quarters(database).await;
    let mut trail = reader.trail(8).await.unwrap();
    trail.causes = vec![reader.record(1).await.unwrap()];
    assert_discloses(&reader.proof(&trail).await.unwrap(), &[(8, OPEN_PARTS)]);
}

async fn the_bundle_of_a_quarter_is_complete_and_shows_no_more_than_its_proof_needs(database: Database) {
    let (world, limited) = three_quarters(database).await;
    let quarter = filter(&[("from", "2026-04-01"), ("to", "2026-06-30")]);
    // Whoever exports it, a bundle may be handed to someone who has a right to that quarter alone.
    for (reader, asked) in [(limited, filter(&[])), (world.reader().await, quarter)] {
        let bundle = bundle(&reader, asked, BundleOptions::default()).await;
        let verdict = assert_passes(&bundle, Expected { period: second_quarter(), ..pinned(reader.head()) });
        assert!(matches!(verdict.coverage, Some(Coverage::Run { late: 1, .. })), "{verdict:?}");
        assert_discloses(
            &bundle,
            &[(2, FACTS_AND_PERSON), (3, ""), (4, OPEN_PARTS), (5, ""), (6, ""), (8, OPEN_PARTS)],
        );
    }
}

async fn no_way_out_holds_a_word_of_another_quarter(database: Database) {
    let (_world, reader) = three_quarters(database).await;
    let all_headers = BundleOptions { headers: Headers::All, since: vec![2, 7] };
    for bundle in [
        bundle(&reader, filter(&[]), all_headers.clone()).await,
        bundle(&reader, filter(&[("kind", "tool_call")]), all_headers).await,
        bundle(&reader, filter(&[("tool", "hidden-last")]), BundleOptions::default()).await,
        reader.clone().headers().try_concat().await.unwrap(),
    ] {
        assert_passes(&bundle, pinned(reader.head()));
        assert!(!String::from_utf8(bundle).unwrap().contains("hidden"));
    }
    let export = reader.export(ExportFormat::Csv, filter(&[])).await.unwrap();
    assert_eq!(export.filter().period, second_quarter());
    assert_eq!(indexes(&export.records_as(Ok).try_concat().await.unwrap()), [4, 8]);
    assert_refused!(reader.export(ExportFormat::Csv, filter(&[("to", "2026-03-31")])).await, Error::Forbidden(_));
}

async fn a_wider_role_that_only_reads_does_not_widen_an_export(database: Database) {
    let (world, _) = three_quarters(database).await;
    let reader = world.reader_with("bob", &[role(Role::Responder), role_for(Role::Auditor, second_quarter())]).await;
    assert_eq!(reader.count(&filter(&[])).await.unwrap(), 10);
    let bundle = bundle(&reader, filter(&[]), BundleOptions { headers: Headers::All, since: vec![] }).await;
    assert_passes(&bundle, pinned(reader.head()));
    assert!(!String::from_utf8(bundle).unwrap().contains("hidden"));
}

async fn the_gap_between_two_periods_stays_closed(database: Database) {
    let (world, _) = three_quarters(database).await;
    let periods = [period("2026-02-01", "2026-03-01"), period("2026-08-02", "2026-09-01")];
    let reader = world.reader_with("bob", &periods.map(|period| role_for(Role::Auditor, period))).await;
    assert_eq!(listed(&reader, &filter(&[])).await, [9, 2, 1]);
    assert!(listed(&reader, &filter(&[("tool", "inside")])).await.is_empty());
    assert_refused!(reader.export(ExportFormat::Csv, filter(&[])).await, Error::Invalid(_));
}

async fn an_altered_search_column_does_not_open_a_record(database: Database) {
    let (world, reader) = three_quarters(database).await;
    let inside = time("2026-05-01").micros();
    world.sql(&format!("UPDATE records SET occurred = {inside} WHERE {}", row(1))).await;
    let moved = reader.list(&filter(&[("tool", "hidden-first")]), None, 10).await.unwrap().records;
    assert!(given_parts(&moved[0]).is_empty());
}

whosent_testkit::on_both_engines!(
    lists_counts_and_suggestions_hold_the_period_alone,
    a_record_outside_the_period_is_its_header_alone,
    a_cause_outside_the_period_shows_who_and_what_but_no_text,
    a_made_up_trail_opens_no_record,
    the_bundle_of_a_quarter_is_complete_and_shows_no_more_than_its_proof_needs,
    no_way_out_holds_a_word_of_another_quarter,
    a_wider_role_that_only_reads_does_not_widen_an_export,
    the_gap_between_two_periods_stays_closed,
    an_altered_search_column_does_not_open_a_record,
);
