//! Kills the server at random moments, and with it an erasure, a run of retention or a backup.

use std::{
    process::{Child, Stdio},
    sync::Arc,
};

use rand::{RngExt, SeedableRng, rngs::StdRng};
use whosent_governance::erasure;
use whosent_identity::{Viewer, sources, systems};
use whosent_log::{ingest, parse_events};

use super::*;

on_both_engines!(a_server_that_is_killed_under_load_loses_and_doubles_nothing);

const RECORDS_PER_LEAVER: usize = 20;

async fn ledger_at(installation: &Installation, database: Option<String>, days_ago: i64) -> Ledger {
    let clock = Arc::new(move || (chrono::Utc::now() - chrono::TimeDelta::days(days_ago)).into());
    Ledger::open(Options { clock, ..Options::new(installation.path("data"), database) }).await.unwrap()
}

/// In the system `past`, each leaver has records whose transport expired weeks ago.
async fn add_leavers(ledger: &Ledger, count: usize) {
    systems::add(ledger, &Viewer::operator(), "past", None).await.unwrap();
    let key = sources::add(ledger, &Viewer::operator(), "past", "app", None).await.unwrap();
    let source = sources::for_key(ledger, key.expose()).await.unwrap();
    for leaver in 0..=count {
        let event =
            json!({"kind": "reply", "person": {"subject": subject_of(leaver)}, "text": "Done", "transport": "AA"});
        let events = json!(vec![event; RECORDS_PER_LEAVER]).to_string();
        ingest::record(ledger, &source, parse_events(events.as_bytes()).unwrap()).await.unwrap();
    }
}

fn subject_of(leaver: usize) -> String {
    format!("leaver-{leaver}@invented.example")
}

fn erase(leaver: usize) -> String {
    format!("erase --system past --reason Asked --person {}", subject_of(leaver))
}

fn begin_chore(installation: &Installation, round: usize) -> Child {
    let words = match round % 3 {
        0 => erase(round / 3),
        1 => format!("backup -o backups/{round}.db"),
        _ => "retention run".into(),
    };
    installation.command(&words).stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap()
}

/// A backup that got its name is whole.
fn check_and_drop_backups(installation: &Installation) {
    for file in std::fs::read_dir(installation.path("backups"))
        .unwrap()
        .map(|file| file.unwrap().path())
        .filter(|path| path.is_file())
    {
        installation.ok(&format!("restore {} --dry-run", file.display()));
        std::fs::remove_file(file).unwrap();
    }
}

/// `scripts/soak` sets how often.
async fn a_server_that_is_killed_under_load_loses_and_doubles_nothing(database: Option<String>) {
    let kills: usize = std::env::var("WHOSENT_TEST_KILLS").map_or(6, |kills| kills.parse().unwrap());
    let leavers = kills.div_ceil(3);
    let installation = Installation::empty(database.clone());
    let past = ledger_at(&installation, database.clone(), 60).await;
    add_leavers(&past, leavers).await;
    past.close().await;
    installation.ok("system add shop");
    std::fs::create_dir(installation.path("backups")).unwrap();
    let key = installation.ok("source add app --system shop");
    let mut senders = <[Sender; 6]>::default();
    let mut random = StdRng::seed_from_u64(9);
    let mut chores_cut_short = 0;
    for round in 0..kills {
        let server = installation.serve();
        let mut chore = begin_chore(&installation, round);
        // Half of the kills come late, so that they also hit a chore's last steps.
        let latest = if round % 2 == 0 { 3000 } else { 500 };
        let kill = async {
            tokio::time::sleep(Duration::from_millis(random.random_range(5..latest))).await;
            signal(&server, rustix::process::Signal::KILL);
            chore.kill().unwrap();
        };
        let (refusals, ()) =
            tokio::join!(join_all(senders.iter_mut().map(|sender| sender.send_until_refused(&server, &key))), kill);
        assert_eq!(refusals, [None; 6]);
        let ended = chore.wait_with_output().unwrap();
        assert!(matches!(ended.status.code(), None | Some(0)), "{ended:?}");
        chores_cut_short += usize::from(ended.status.code().is_none());
        check_and_drop_backups(&installation);
    }
    println!("{chores_cut_short} of {kills} erasures, backups and runs of retention were cut short");
    let server = installation.serve();
    assert_eq!(join_all(senders.iter_mut().map(|sender| sender.send(&server, &key))).await, [Some(200); 6]);
    assert_chores_can_be_finished(&installation, database, leavers).await;
    assert_stored_once(&installation, &senders);
}

/// Retention finishes each erasure that got on record. One that did not is asked for again.
async fn assert_chores_can_be_finished(installation: &Installation, database: Option<String>, leavers: usize) {
    installation.ok("retention run");
    let export = || installation.ok("export --system past --format csv --where kind=reply -o -");
    let left = export();
    println!(
        "{} of {leavers} erasures got on record",
        (0..leavers).filter(|&leaver| !left.contains(&subject_of(leaver))).count()
    );
    for leaver in (0..leavers).filter(|&leaver| left.contains(&subject_of(leaver))) {
        assert_eq!(left.matches(&subject_of(leaver)).count(), RECORDS_PER_LEAVER, "an erasure stopped half-way");
        installation.ok(&erase(leaver));
    }
    let ledger = ledger_at(installation, database.clone(), 0).await;
    assert_eq!(erasure::queued(&ledger, &Viewer::operator(), "past").await.unwrap().len(), 0);
    ledger.close().await;
    assert!(installation.ok("retention run --dry-run").contains("othing"));
    installation.ok("backup -o backups/last.db");
    check_and_drop_backups(installation);
    let copies = walkdir::WalkDir::new(installation.path("backups")).into_iter().flatten();
    assert_eq!(copies.filter(|file| file.file_name() == "whosent.db").count(), 0, "a killed backup left its copy");
    // The last leaver was never asked for.
    assert_eq!(export().matches("@invented.example").count(), RECORDS_PER_LEAVER);
    if database.is_none() {
        let mut grep = std::process::Command::new("grep");
        let found = Ran::from(
            grep.args(["-rhoaE", "leaver-[0-9]+@invented.example"]).arg(installation.path("data")).output().unwrap(),
        );
        assert_eq!(found.out.lines().find(|&subject| subject != subject_of(leavers)), None);
    }
}
