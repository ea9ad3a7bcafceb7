//! A PostgreSQL server that crashes, fails over, or stands behind PgBouncer.

use std::sync::{Arc, atomic::AtomicBool};

use sqlx::{Connection, PgConnection};
use whosent_testkit::postgres::OwnServer;

use super::*;

async fn assert_nothing_is_lost_under_load(postgres: OwnServer, fault: &'static str) {
    let installation = Installation::new(Some(postgres.url.clone()));
    let key = installation.ok("source add app --system shop");
    let server = installation.serve();
    let mut senders = <[Sender; 4]>::default();
    assert_eq!(senders[0].send(&server, &key).await, Some(200));
    let mut bystander = PgConnection::connect(&postgres.url).await.unwrap();
    let postgres = Arc::new(postgres);
    let is_over = AtomicBool::new(false);
    let strike = async {
        tokio::time::sleep(Duration::from_millis(300)).await;
        let postgres = Arc::clone(&postgres);
        tokio::task::spawn_blocking(move || postgres.run(fault)).await.unwrap();
        is_over.store(true, Ordering::Relaxed);
    };
    let send_throughout = async |sender: &mut Sender| {
        let mut refusals = 0;
        while !is_over.load(Ordering::Relaxed) || sender.unanswered.is_some() {
            let status = sender.send(&server, &key).await;
            assert!(matches!(status, Some(200 | 503)) && refusals < 1000, "{status:?}");
            refusals += u32::from(status == Some(503));
        }
    };
    tokio::join!(join_all(senders.iter_mut().map(send_throughout)), strike);
    // No request need be refused: one that has no connection at that moment waits for the next.
    assert!(bystander.ping().await.is_err(), "the fault ended no connection");
    assert_stored_once(&installation, &senders);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_crash_under_load_loses_and_doubles_nothing() {
    let Some(postgres) = OwnServer::start() else { return };
    assert_nothing_is_lost_under_load(postgres, "crash_and_restart_postgres").await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_failover_to_a_synchronous_standby_loses_and_doubles_nothing() {
    let Some(postgres) = OwnServer::start() else { return };
    postgres.run("start_standby");
    postgres.run("make_standby_synchronous");
    assert_nothing_is_lost_under_load(postgres, "fail_over").await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_failover_to_a_standby_that_is_behind_stops_the_log_until_the_loss_is_on_record() {
    let Some(postgres) = OwnServer::start() else { return };
    let installation = Installation::new(Some(postgres.url.clone()));
    let key = installation.ok("source add app --system shop");
    let server = installation.serve();
    let mut sender = Sender::default();
    postgres.run("start_standby");
    postgres.run("cut_off_standby");
    assert_eq!(sender.send(&server, &key).await, Some(200));
    postgres.run("fail_over");

    for _ in 0..20 {
        assert_ne!(sender.send(&server, &key).await, Some(200));
    }
    assert!(installation.read("server.log").contains("run `whosent recover`"), "{}", installation.read("server.log"));
    assert!(installation.ok("recover --dry-run").contains("Records lost: at least 5."));
    installation.ok("recover");
    assert_eq!(sender.send(&server, &key).await, Some(200));
}

/// `WHOSENT_TEST_PGBOUNCER` names another build than the system's.
#[tokio::test(flavor = "multi_thread")]
async fn pgbouncer_works_where_it_tracks_prepared_statements_and_is_refused_elsewhere() {
    let Some(postgres) = OwnServer::start() else { return };
    let minor: u32 = postgres.run("pgbouncer_version").split('.').nth(1).unwrap().parse().unwrap();
    let can_track = minor >= 21;
    let untracked =
        postgres.run(if can_track { "start_pgbouncer max_prepared_statements = 0" } else { "start_pgbouncer" });
    let refused = Installation::empty(Some(untracked)).run("system add shop");
    assert!(refused.code == 1 && refused.err.contains("max_prepared_statements"), "{}", refused.err);

    let setting = if can_track { "max_prepared_statements = 200" } else { "pool_mode = session" };
    let installation = Installation::new(Some(postgres.run(&format!("start_pgbouncer {setting}"))));
    let key = installation.ok("source add app --system shop");
    let server = installation.serve();
    let mut senders = <[Sender; 6]>::default();
    for _ in 0..20 {
        assert_eq!(join_all(senders.iter_mut().map(|sender| sender.send(&server, &key))).await, [Some(200); 6]);
    }
    installation.ok("backup -o copy.db");
    assert_stored_once(&installation, &senders);
}
