//! Nothing that was acknowledged is lost or doubled. The judges are the client's receipts and `whosent check`.

mod backups;
mod clients;
mod growth;
mod postgres;
mod soak;
mod storage;

use std::{
    collections::BTreeMap,
    sync::atomic::{AtomicU64, Ordering},
    time::Duration,
};

use futures::future::join_all;
use serde_json::{Value, json};
use whosent_log::{Ledger, Options, jobs};
use whosent_testkit::on_both_engines;

use crate::support::*;

on_both_engines!(two_servers_and_an_import_share_one_log, a_scheduled_job_runs_once_and_again_soon_if_it_failed);

const EVENTS_PER_BATCH: u64 = 5;

/// Sends numbered batches, and keeps its receipts.
#[derive(Default)]
struct Sender {
    /// The last batch, if no receipt came for it.
    unanswered: Option<Value>,
    receipts: BTreeMap<String, u64>,
}

impl Sender {
    /// Returns the answer's status, or `None` if there was none.
    async fn send(&mut self, server: &Server, key: &str) -> Option<u16> {
        static SENT: AtomicU64 = AtomicU64::new(0);
        let event =
            |_| json!({"kind": "tool_call", "tool": "pay", "id": SENT.fetch_add(1, Ordering::Relaxed).to_string()});
        let batch = self.unanswered.get_or_insert_with(|| (0..EVENTS_PER_BATCH).map(event).collect());
        let response = server.post("/v1/events").bearer_auth(key).body(batch.to_string()).send().await.ok()?;
        let status = response.status().as_u16();
        if status == 200 {
            for receipt in response.json::<Value>().await.ok()?["receipts"].as_array().unwrap() {
                self.receipts.insert(receipt["id"].as_str().unwrap().into(), receipt["index"].as_u64().unwrap());
            }
            self.unanswered = None;
        }
        Some(status)
    }

    async fn send_until_refused(&mut self, server: &Server, key: &str) -> Option<u16> {
        for _ in 0..10_000 {
            match self.send(server, key).await {
                Some(200) => {}
                refusal => return refusal,
            }
        }
        Some(200)
    }
}

/// Each acknowledged event is at its receipt's index, and there is no other.
fn assert_stored_once(installation: &Installation, senders: &[Sender]) {
    installation.ok("check");
    let bundle = installation.ok("export --system shop --format bundle --where tool=pay -o -");
    let read = |text: &Value| serde_json::from_str::<Value>(text.as_str()?).ok();
    let call = |line: &str| {
        let line: Value = serde_json::from_str(line).unwrap();
        Some((
            read(&line["parts"]["facts"]["data"])?["id"].as_str()?.to_owned(),
            read(&line["header"])?["index"].as_u64()?,
        ))
    };
    let mut stored: Vec<(String, u64)> = bundle.lines().filter_map(call).collect();
    stored.sort();
    let acknowledged: BTreeMap<String, u64> = senders.iter().flat_map(|sender| sender.receipts.clone()).collect();
    assert!(!stored.is_empty() && senders.iter().all(|sender| sender.unanswered.is_none()));
    assert_eq!(stored, Vec::from_iter(acknowledged));
}

fn signal(server: &Server, signal: rustix::process::Signal) {
    rustix::process::kill_process(pid(server), signal).unwrap();
}

fn pid(server: &Server) -> rustix::process::Pid {
    rustix::process::Pid::from_raw(server.id().cast_signed()).unwrap()
}

async fn two_servers_and_an_import_share_one_log(database: Option<String>) {
    let installation = Installation::new(database);
    let key = installation.ok("source add app --system shop");
    let servers = [installation.serve(), installation.serve()];
    let prompt = |n| {
        json!({"type": "user", "sessionId": "s", "uuid": format!("u{n}"), "message": {"role": "user", "content": "Go on"}}).to_string() + "\n"
    };
    installation.write("session.jsonl", (0..1500).map(prompt).collect::<String>());
    let mut import =
        installation.command("import session.jsonl --system shop").stdout(std::process::Stdio::null()).spawn().unwrap();
    let mut senders = <[Sender; 4]>::default();
    while import.try_wait().unwrap().is_none() || senders[0].receipts.len() < 50 {
        let sending = senders.iter_mut().zip(servers.iter().cycle()).map(|(sender, server)| sender.send(server, &key));
        assert_eq!(join_all(sending).await, [Some(200); 4]);
    }
    assert!(import.wait().unwrap().success());
    assert_stored_once(&installation, &senders);
    assert_eq!(csv_rows(&installation.ok("export --system shop --format csv --where kind=prompt -o -")).len(), 1500);

    let cookie = servers[0].accept(&installation.ok("user add ines --role auditor")).await;
    let read = async || status(servers[1].get("/v1/systems").header("cookie", &cookie)).await;
    assert_eq!(read().await, 200);
    text(servers[0].form("sign-out", &[]).header("cookie", &cookie)).await;
    assert_eq!(read().await, 401);
}

async fn a_scheduled_job_runs_once_and_again_soon_if_it_failed(database: Option<String>) {
    let installation = Installation::new(database.clone());
    let start = chrono::Utc::now();
    let runs_after = async |minutes: i64, outcome: Result<(), whosent_log::Error>| {
        let runs = AtomicU64::new(0);
        let now = start + chrono::TimeDelta::minutes(minutes);
        let server = async |_| {
            let options = Options::new(installation.path("data"), database.clone());
            let ledger =
                Ledger::open(Options { clock: std::sync::Arc::new(move || now.into()), ..options }).await.unwrap();
            let job = async {
                runs.fetch_add(1, Ordering::Relaxed);
                outcome.clone()
            };
            let _ = jobs::run(&ledger, "test", chrono::TimeDelta::hours(1), job).await;
            ledger.close().await;
        };
        join_all((0..3).map(server)).await;
        runs.into_inner()
    };
    assert_eq!(runs_after(0, Err(whosent_log::Error::Busy)).await, 1);
    for (minutes, runs) in [(5, 0), (11, 1), (60, 0), (72, 1)] {
        assert_eq!(runs_after(minutes, Ok(())).await, runs, "after {minutes} minutes");
    }
}

#[tokio::test]
async fn a_clock_that_is_years_ahead_at_the_start_writes_and_deletes_nothing() {
    let installation = Installation::empty(None);
    let long_ago = whosent_evidence::Timestamp::from(chrono::Utc::now() - chrono::TimeDelta::days(1000));
    let options =
        Options { clock: std::sync::Arc::new(move || long_ago), ..Options::new(installation.path("data"), None) };
    Ledger::open(options).await.unwrap().close().await;
    for command in ["serve --listen 127.0.0.1:0", "retention run", "system add shop"] {
        let ran = installation.run(command);
        assert!(ran.code == 1 && ran.err.contains("--accept-clock"), "{command}: {}", ran.err);
    }
    assert_eq!(installation.ok("check"), "_admin: sound, 1 record");
    installation.ok("system add shop --accept-clock");
    installation.ok("retention run");
}
