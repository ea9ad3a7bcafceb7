use futures::TryStreamExt;
use serde_json::{Value, json};
use whosent_evidence::{
    Period,
    verify::{Coverage, Expected, Status, verify},
};
use whosent_governance::{BundleOptions, ExportFormat, Headers, read::access};
use whosent_identity::Viewer;
use whosent_log::{ADMIN_LOG, Error};

use crate::support::*;

fn calls(tool: &str, count: usize) -> Value {
    vec![json!({"kind": "tool_call", "tool": tool, "person": {"subject": "ada"}, "text": "t", "arguments": 1}); count]
        .into()
}

async fn a_whole_log_is_one_run_that_ends_with_its_own_export(database: Database) {
    let world = World::new(database).await;
    world.send(calls("pay", 600)).await;
    world.set_clock("2026-02-01");
    let reader = world.reader().await;
    let verdict = assert_passes(&bundle(&reader, filter(&[]), BundleOptions::default()).await, pinned(reader.head()));
    assert_eq!((verdict.records, verdict.skips), (602, 0));
    assert_eq!(verdict.withheld, [("digest".to_owned(), 600)].into());
    let Some(Coverage::Run { complete_until, .. }) = verdict.coverage else { panic!("{verdict:?}") };
    assert_eq!(complete_until, time("2026-02-01"));

    let admin = access::reader(&world.ledger, &Viewer::operator(), ADMIN_LOG).await.unwrap();
    assert_passes(&bundle(&admin, filter(&[]), BundleOptions::default()).await, pinned(admin.head()));
}

async fn a_run_over_any_period_is_complete(database: Database) {
    let world = World::new(database).await;
    for day in ["2026-02-01", "2026-03-01", "2026-04-01"] {
        world.set_clock(day);
        world.send(calls("pay", 3)).await;
    }
    world.set_clock("2026-05-01");
    let reader = world.reader().await;
    // Before the log began, on a record's own time, between records, and at the moment of the export.
    let ends = ["", "2025-01-01", "2026-01-01", "2026-02-01", "2026-02-10", "2026-02-20", "2026-04-01", "2026-05-01"];
    for (at, from) in ends.iter().enumerate() {
        for to in ends[at + 1..].iter().chain([&""]) {
            let asked =
                filter(&[("from", from), ("to", &if to.is_empty() { String::new() } else { format!("{to}T00:00") })]);
            let expected = Expected { period: asked.period, accept_selection: false, ..pinned(reader.head()) };
            assert_passes(&bundle(&reader, asked, BundleOptions::default()).await, expected);
        }
    }
}

async fn a_period_that_has_not_ended_is_complete_only_up_to_the_export(database: Database) {
    let world = World::new(database).await;
    let reader = world.reader().await;
    let asked = filter(&[("to", "2026-12-31")]);
    let bundle = bundle(&reader, asked.clone(), BundleOptions::default()).await;
    assert_passes(&bundle, Expected { period: Period::ALL, ..pinned(reader.head()) });
    assert_eq!(verify(&bundle, Expected { period: asked.period, ..pinned(reader.head()) }).status, Status::Failed);

    assert_refused!(reader.export(ExportFormat::Bundle, filter(&[("from", "2027-01-01")])).await, Error::Invalid(_));
    assert_eq!((world.size().await, world.faults().await), (2, vec![]));
}

async fn a_filtered_bundle_is_a_selection_of_the_matches_and_their_causes(database: Database) {
    let world = World::new(database).await;
    world.send(json!([{"kind": "prompt", "id": "p"}, {"kind": "spawn_agent", "id": "s", "caused_by": "p"}])).await;
    world.send(calls("other", 5)).await;
    world.send(json!({"kind": "tool_call", "tool": "pay", "caused_by": "s"})).await;
    let reader = world.reader().await;
    let bundle = bundle(&reader, filter(&[("tool", "pay")]), BundleOptions::default()).await;
    assert_eq!(assert_passes(&bundle, pinned(reader.head())).coverage, Some(Coverage::Selection));
    assert_discloses(&bundle, &[(1, "facts"), (2, "facts"), (8, "facts")]);
}

async fn a_bundle_extends_each_kept_checkpoint_that_the_caller_names(database: Database) {
    let world = World::new(database).await;
    let mut heads = Vec::new();
    for count in [2, 2, 3, 6, 9] {
        world.send(calls("other", count)).await;
        heads.push(world.reader().await.head().clone());
    }
    let reader = world.reader().await;
    let kept = heads.iter().map(|head| head.note.parse().unwrap()).collect();
    let expected = Expected { kept, ..pinned(reader.head()) };
    let since = heads.iter().rev().map(|head| head.checkpoint.size).chain([0, 3, u64::MAX]).collect();

    let cut = bundle(&reader, filter(&[("tool", "pay")]), BundleOptions { since, headers: Headers::Needed }).await;
    assert_eq!(assert_passes(&cut, expected.clone()).earlier_checkpoints, 5);
    let uncut = bundle(&reader, filter(&[("tool", "pay")]), BundleOptions::default()).await;
    assert_eq!(verify(&uncut, expected).status, Status::Incomplete);
}

async fn the_headers_are_the_whole_chain_with_no_part_and_are_no_export(database: Database) {
    let world = World::new(database).await;
    world.send(calls("pay", 9)).await;
    let reader = world.reader().await;
    let verdict = assert_passes(&reader.clone().headers().try_concat().await.unwrap(), pinned(reader.head()));
    assert_eq!((verdict.records, verdict.skips, verdict.disclosed_parts), (10, 0, 0));
    assert_eq!(world.size().await, 10);
}

async fn an_export_leaves_out_what_is_recorded_while_it_is_written(database: Database) {
    let world = World::new(database).await;
    world.send(calls("pay", 2)).await;
    let reader = world.reader().await;
    let export = reader.export(ExportFormat::Bundle, filter(&[("to", "2026-01-31")])).await.unwrap();
    for day in ["2026-01-15", "2026-03-01"] {
        world.set_clock(day);
        world.send(calls("pay", 2)).await;
    }
    let bundle = export.bundle(BundleOptions::default()).await.unwrap().try_concat().await.unwrap();
    assert_eq!(assert_passes(&bundle, pinned(reader.head())).records, 4);
    assert_eq!(listed(&reader, &filter(&[])).await, [2, 1, 0]);
    assert_refused!(reader.record(3).await, Error::NotFound(_));
}

async fn the_proof_of_a_record_grows_with_the_logarithm_of_the_log(database: Database) {
    let world = World::new(database).await;
    for added in [0, 6, 93, 1400] {
        world.send(calls("pay", added)).await;
        let reader = world.reader().await;
        let size = reader.head().checkpoint.size;
        for index in [0, size / 3, size / 2, size - 1] {
            let proof = reader.proof(&reader.trail(index).await.unwrap()).await.unwrap();
            let verdict = assert_passes(&proof, pinned(reader.head()));
            assert!(verdict.records == 1 && verdict.skips <= 2 * u64::from(size.ilog2()), "{verdict:?}");
        }
    }
}

whosent_testkit::on_both_engines!(
    a_whole_log_is_one_run_that_ends_with_its_own_export,
    a_run_over_any_period_is_complete,
    a_period_that_has_not_ended_is_complete_only_up_to_the_export,
    a_filtered_bundle_is_a_selection_of_the_matches_and_their_causes,
    a_bundle_extends_each_kept_checkpoint_that_the_caller_names,
    the_headers_are_the_whole_chain_with_no_part_and_are_no_export,
    an_export_leaves_out_what_is_recorded_while_it_is_written,
    the_proof_of_a_record_grows_with_the_logarithm_of_the_log,
);
