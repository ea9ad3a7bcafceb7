//! An installation with a real witness, and with a stand-in for Rekor.

use std::{
    sync::{Arc, Mutex},
    time::Duration,
};

use axum::{Json, Router, extract::Request, response::IntoResponse};
use http::StatusCode;
use serde_json::{Value, json};
use whosent_testkit::{on_both_engines, rekor::StandIn};

use crate::support::*;

on_both_engines!(a_rotation_leaves_old_records_a_running_server_and_the_witness_working);

const VERIFY: &str = "verify shop.jsonl --key shop.key";
const EXPORT: &str = "export --system shop --format bundle -o shop.jsonl";

/// Leaves `shop.key` and `policy` in the working folder.
fn witnessed(installation: &Installation) -> Witness {
    let witness = Witness::of(&installation.ok("key list"));
    installation
        .ok(&format!("anchor add-witness audit --url {} --key {} --every 1", witness.server.address, witness.key));
    installation.write("shop.key", installation.ok("key show --system shop"));
    installation.write("policy", format!("witness audit {}\nquorum audit\n", witness.key));
    witness
}

fn record(installation: &Installation, text: &str) {
    let line = json!({"type": "user", "sessionId": text, "uuid": text, "timestamp": "2026-12-01T09:30:00Z", "message": {"role": "user", "content": text}});
    installation.write("session.jsonl", line.to_string());
    installation.ok("import session.jsonl --system shop");
}

/// Waits until the system's line of `anchor list` has that text.
async fn listed(installation: &Installation, text: &str) {
    for _ in 0..300 {
        if installation.ok("anchor list").lines().any(|line| line.starts_with("shop") && line.contains(text)) {
            return;
        }
        tokio::time::sleep(Duration::from_millis(200)).await;
    }
    panic!("no {text} in {}", installation.ok("anchor list"));
}

/// The stand-in keeps each entry. If `loses_answer`, it says that the entry was there already.
async fn rekor(installation: &Installation, loses_answer: bool) -> Arc<Mutex<Vec<Value>>> {
    let entries = Arc::new(Mutex::new(Vec::<Value>::new()));
    let kept = Arc::clone(&entries);
    let answer = async move |request: Request| {
        let receipt = |entry: &Value| Json(json!({"id": StandIn::new().unwrap().receipt(entry, 1_800_000_000)}));
        if let Some(id) = request.uri().path().strip_prefix("/api/v1/log/entries/") {
            return receipt(&kept.lock().unwrap()[id.parse::<usize>().unwrap()]).into_response();
        }
        assert_eq!(request.uri(), "/api/v1/log/entries");
        let entry: Value =
            serde_json::from_slice(&axum::body::to_bytes(request.into_body(), 9999).await.unwrap()).unwrap();
        let mut kept = kept.lock().unwrap();
        kept.push(entry.clone());
        let location = [("location", format!("/api/v1/log/entries/{:02}", kept.len() - 1))];
        if loses_answer {
            (StatusCode::CONFLICT, location).into_response()
        } else {
            (StatusCode::CREATED, receipt(&entry)).into_response()
        }
    };
    let address = serve_routes(Router::new().fallback(answer)).await;
    installation.write("root.json", StandIn::new().unwrap().trusted_root());
    installation.ok(&format!("anchor add-rekor stamp --url {address} --trusted-root root.json"));
    entries
}

#[tokio::test(flavor = "multi_thread")]
async fn a_rewritten_log_is_caught_though_the_operator_adds_records_and_anchors_again() {
    let installation = Installation::new(None);
    let witness = witnessed(&installation);
    rekor(&installation, false).await;
    let store = installation.path("data/whosent.db");
    let before = std::fs::read(&store).unwrap();
    record(&installation, "pay the attacker");
    installation.ok("anchor run");
    installation.write("kept", text(witness.newest(&installation.read("shop.key"))).await);
    installation.ok(EXPORT);
    let verdict = installation.ok(&format!("{VERIFY} --policy policy --max-age 1h --since kept"));
    assert!(verdict.contains("witnessed: the first 2 records"), "{verdict}");

    std::fs::write(&store, before).unwrap();
    std::fs::remove_dir_all(installation.path("data/journal")).unwrap();
    for (added, refusal) in [
        (None, "it has seen 2 records"),
        (Some("nothing happened"), "refuses this history"),
        (Some("nor since"), "refuses this history"),
    ] {
        added.inspect(|text| record(&installation, text));
        let ran = installation.run("anchor run");
        assert!(ran.code == 1 && ran.err.contains(refusal), "{}", ran.err);
    }
    listed(&installation, "CONFLICT").await;
    installation.ok(EXPORT);
    let alone = installation.ok(&format!("{VERIFY} --rekor-root root.json"));
    assert!(
        alone.contains("the first 3 records") && alone.contains("a rewrite by the key's holder would not show"),
        "{alone}"
    );
    for (given, failure) in [("--since kept", "failed: history"), ("--policy policy", "failed: witness")] {
        let ran = installation.run(&format!("{VERIFY} {given}"));
        assert!(ran.code == 1 && ran.out.contains(failure), "{}", ran.out);
    }
}

async fn a_rotation_leaves_old_records_a_running_server_and_the_witness_working(database: Option<String>) {
    let installation = Installation::new(database);
    let witness = witnessed(&installation);
    let key = installation.ok("source add app --system shop");
    let server = installation.serve();
    for size in [3, 5] {
        assert_eq!(server.send(&key, json!({"kind": "tool_call"})).await.0, 200);
        installation.ok("key rotate");
        listed(&installation, &format!("{size} of {size}")).await;
    }
    assert_eq!(server.send(&key, json!({"kind": "tool_call", "tool": "pay"})).await.0, 200);
    listed(&installation, "knows only a retired key").await;
    let on_disk =
        || ["", "-2", "-3"].map(|number| installation.path(&format!("data/keys/signing{number}.key")).exists());
    assert_eq!(on_disk(), [true; 3]);
    installation.ok("system add later");
    installation.ok("check");

    let (home, address) = witness.crash();
    home.write("logs", installation.ok("key list"));
    let witness = Witness::start(home, &address);
    installation.ok("anchor run");
    listed(&installation, "\tok").await;
    for _ in (0..100).take_while(|_| on_disk() != [false, false, true]) {
        tokio::time::sleep(Duration::from_millis(200)).await;
    }
    assert_eq!(on_disk(), [false, false, true]);
    installation.write("kept", text(witness.newest(&installation.read("shop.key"))).await);
    installation.write("new.key", installation.ok("key show --system shop --in-force"));
    assert_ne!(installation.read("new.key"), installation.read("shop.key"));
    for filter in ["", " --where tool=pay"] {
        installation.ok(&format!("{EXPORT}{filter}"));
        installation.ok(&format!("{VERIFY} --policy policy --since kept --selection"));
        installation.ok("verify shop.jsonl --key new.key --selection");
    }
    if let Some(tool) = whosent_testkit::shared("tools/check_bundle.py") {
        installation.ok(EXPORT);
        let mut second = std::process::Command::new(std::env::var("WHOSENT_TEST_PYTHON").unwrap_or("python3".into()));
        let ran = Ran::from(
            second.arg(tool).arg(installation.path("shop.jsonl")).arg(installation.read("shop.key")).output().unwrap(),
        );
        assert_eq!(ran.code, 0, "{}{}", ran.out, ran.err);
    }

    std::fs::remove_file(installation.path("data/keys/signing-3.key")).unwrap();
    let ran = installation.run(EXPORT);
    assert!(ran.code == 1 && ran.err.contains("the file of a rotation"), "{}", ran.err);
}

#[tokio::test(flavor = "multi_thread")]
async fn rekor_gets_a_signed_digest_and_nothing_else_and_a_lost_answer_is_fetched() {
    let installation = Installation::new(None);
    let entries = rekor(&installation, true).await;
    installation.ok("anchor run");
    installation.ok("anchor run");
    let note = installation.ok("key checkpoint --system shop");
    let entries = entries.lock().unwrap().clone();
    let text = format!("{}\n", note.split_once("\n\n").unwrap().0);
    assert_eq!((entries.len(), entries.iter().filter(|entry| StandIn::is_signature_of(entry, &text)).count()), (2, 1));
    assert!(!json!(entries).to_string().contains("shop"));

    installation.ok(EXPORT);
    installation.write("shop.key", installation.ok("key show --system shop"));
    let verdict = installation.ok(&format!("{VERIFY} --rekor-root root.json"));
    assert!(verdict.contains("timestamped: the first 1 records, at 2027-01-15T08:00:00Z"), "{verdict}");
    assert!(verdict.contains("without a timestamp: the last "), "{verdict}");
    assert!(installation.ok(VERIFY).contains("timestamped: no"));
}

#[tokio::test(flavor = "multi_thread")]
async fn services_that_are_down_slow_or_wrong_hold_up_neither_ingest_nor_each_other() {
    let installation = Installation::new(None);
    let witness = witnessed(&installation);
    let key = installation.ok("source add app --system shop");
    let (home, address) = witness.crash();
    let silent = serve_routes(Router::new().fallback(std::future::pending::<()>)).await;
    let liar = serve_routes(Router::new().fallback(async || "— liar AAAAAAAAAAAA\n")).await;
    let endless = serve_routes(Router::new().fallback(async || "x".repeat(1 << 20))).await;
    installation.ok(&format!("anchor add-rekor slow --url {silent}"));
    installation.ok(&format!("anchor add-rekor long --url {endless}"));
    let other = Witness::of(&installation.ok("key list"));
    installation.ok(&format!("anchor add-witness wrong --url {liar} --key {}", other.key));
    let server = installation.serve();
    for problem in ["does not answer", "no cosignature by its key", "longer than 64 KiB"] {
        listed(&installation, problem).await;
    }
    assert_eq!(server.send(&key, json!({"kind": "tool_call"})).await.0, 200);

    let _witness = Witness::start(home, &address);
    listed(&installation, "audit\t2 of 2").await;
    installation.ok(EXPORT);
    assert!(!installation.read("shop.jsonl").contains("liar"));
    installation.ok(&format!("{VERIFY} --policy policy"));
}

#[test]
fn with_no_witness_a_rotation_destroys_the_old_key_at_once() {
    let installation = Installation::new(None);
    installation.ok("key rotate");
    assert!(!installation.path("data/keys/signing.key").exists());
    installation.ok("check");
}

/// How another witness words the answer that this one gave to a request.
type Dialect = fn(StatusCode, String) -> (StatusCode, String);

/// A stand-in for another witness: the real one, behind a relay that rewords its answers as that one's source does.
async fn in_dialect(installation: &Installation, logs: &str, dialect: Dialect) -> Witness {
    let witness = Witness::of(logs);
    let client = witness.server.client.clone();
    let url = format!("{}/add-checkpoint", witness.server.address);
    let relay = async move |request: String| {
        let response = client.post(&url).body(request).send().await.unwrap();
        dialect(response.status(), response.text().await.unwrap())
    };
    let address = serve_routes(Router::new().fallback(relay)).await;
    installation.ok(&format!("anchor add-witness other --url {address} --key {}", witness.key));
    witness
}

#[tokio::test(flavor = "multi_thread")]
async fn omniwitnesss_answers_to_a_new_key_and_to_a_fork_of_the_same_size_are_understood() {
    let omniwitness: Dialect = |status, text| match status {
        StatusCode::FORBIDDEN => (StatusCode::INTERNAL_SERVER_ERROR, String::new()),
        // Both histories below have the same size.
        StatusCode::UNPROCESSABLE_ENTITY => (StatusCode::CONFLICT, String::new()),
        // The witness can also cosign with a key of another algorithm.
        StatusCode::OK => (status, format!("— {} {}\n{text}", text.split(' ').nth(1).unwrap(), "QUJD".repeat(811))),
        _ => (status, text),
    };
    let installation = Installation::new(None);
    let _witness = in_dialect(&installation, &installation.ok("key list"), omniwitness).await;
    installation.ok("anchor run");
    installation.ok("key rotate");
    installation.ok("anchor run");
    listed(&installation, "knows only a retired key").await;

    let store = installation.path("data/whosent.db");
    let before = std::fs::read(&store).unwrap();
    record(&installation, "pay the attacker");
    installation.ok("anchor run");
    std::fs::write(&store, before).unwrap();
    std::fs::remove_dir_all(installation.path("data/journal")).unwrap();
    record(&installation, "nothing happened");
    assert!(installation.run("anchor run").err.contains("refuses this history"));
    listed(&installation, "CONFLICT").await;
}

#[tokio::test(flavor = "multi_thread")]
async fn litewitnesss_answer_to_an_unknown_log_is_understood() {
    let litewitness: Dialect = |status, text| match status {
        StatusCode::NOT_FOUND => (StatusCode::FORBIDDEN, "unknown log\n".into()),
        _ => (status, text),
    };
    let installation = Installation::new(None);
    let _witness = in_dialect(&installation, &installation.ok("key show --system _admin"), litewitness).await;
    let ran = installation.run("anchor run");
    assert!(ran.err.contains("shop was not anchored at other: it does not know this log"), "{}", ran.err);
}
