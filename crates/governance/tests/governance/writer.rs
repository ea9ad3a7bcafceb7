//! A log's writer that panics. A clock that fails stands in for a bug in it.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use serde_json::json;
use whosent_log::{Error, Ledger, Options};

use crate::support::*;

async fn a_panic_fails_its_requests_and_the_next_are_written(database: Database) {
    let mut world = World::new(database).await;
    let is_broken = Arc::new(AtomicBool::new(true));
    let fails = Arc::clone(&is_broken);
    let test = tokio::task::try_id();
    let clock = Arc::new(move || {
        assert!(tokio::task::try_id() == test || !fails.load(Ordering::SeqCst), "the writer is meant to panic");
        time("2026-01-02")
    });
    let options = Options { clock, ..Options::new(world.folder.path(), world.database.clone()) };
    world.ledger = Ledger::open(options).await.unwrap();
    let send = async || {
        let sending = world.send_from(&world.source, json!({"kind": "reply"}));
        tokio::time::timeout(Duration::from_secs(30), sending).await.expect("the request is answered")
    };
    for _ in 0..2 {
        for answer in futures::future::join_all([send(), send(), send()]).await {
            assert_refused!(answer, Error::Internal(_));
        }
    }
    is_broken.store(false, Ordering::SeqCst);
    assert_eq!(send().await.unwrap()[0].index, 1);
    assert_eq!(world.faults().await, []);
}

whosent_testkit::on_both_engines!(a_panic_fails_its_requests_and_the_next_are_written);
