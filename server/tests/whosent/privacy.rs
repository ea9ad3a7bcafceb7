//! Erasure beside a running server, and what a data subject is sent.

use std::{
    process::{Command, Stdio},
    sync::atomic::{AtomicBool, Ordering},
    time::Duration,
};

use serde_json::{Value, json};

use crate::support::*;

const RECORDS: usize = 40_000;
const LEAVERS: usize = 5;

fn has_in_files(installation: &Installation, word: &str) -> bool {
    Command::new("grep").args(["-rqia", word]).arg(installation.path("data")).status().unwrap().success()
}

/// One event in a hundred is a leaver's.
async fn fill(server: &Server, key: &str, records: usize) {
    let event = |number: usize| {
        let subject = if number.is_multiple_of(100) {
            format!("quilla{}@leaver.example", number / 100 % LEAVERS)
        } else {
            "bob".into()
        };
        json!({"kind": "tool_call", "person": {"subject": subject}})
    };
    for batch in Vec::from_iter(0..records).chunks(1000) {
        assert_eq!(server.send(key, batch.iter().copied().map(event).collect::<Value>()).await.0, 200);
    }
}

#[tokio::test]
async fn an_erasure_beside_ingest_gives_a_receipt_and_leaves_the_name_in_no_file() {
    let installation = Installation::new(None);
    let key = installation.ok("source add app --system shop");
    let server = installation.serve();
    fill(&server, &key, RECORDS).await;
    let is_done = AtomicBool::new(false);
    let ingest = async {
        while !is_done.load(Ordering::Relaxed) {
            assert_eq!(server.send(&key, json!({"kind": "tool_call", "person": {"subject": "bob"}})).await.0, 200);
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
    };
    let erasures = async {
        for leaver in (0..LEAVERS).map(|number| format!("quilla{number}@leaver.example")) {
            assert!(has_in_files(&installation, &leaver));
            let mut erase = installation.command(&format!("erase --person {leaver} --system shop --reason Asked"));
            let ran = Ran::from(tokio::task::spawn_blocking(move || erase.output().unwrap()).await.unwrap());
            assert!(ran.code == 0 && ran.out.contains("Parts of 80 records are erased"), "{}{}", ran.out, ran.err);
            assert!(!has_in_files(&installation, &leaver));
        }
        is_done.store(true, Ordering::Relaxed);
    };
    tokio::join!(ingest, erasures);
}

#[tokio::test]
async fn an_erasure_that_was_killed_is_finished_by_the_next_try_or_by_retention() {
    let installation = Installation::new(None);
    fill(&installation.serve(), &installation.ok("source add app --system shop"), 5000).await;
    let journal = |name: &str| std::fs::read_to_string(installation.path(name)).unwrap_or_default().len();
    // The command is killed once its request is on record, and once its first deletion is under way.
    for (number, file) in ["protections", "erasures", "protections", "erasures"].into_iter().enumerate() {
        let leaver = format!("quilla{number}@leaver.example");
        let file = format!("data/journal/{file}.jsonl");
        let erase = format!("erase --person {leaver} --system shop --reason Asked");
        let before = journal(&file);
        let mut process = installation.command(&erase).stdout(Stdio::null()).spawn().unwrap();
        while journal(&file) == before {
            assert!(process.try_wait().unwrap().is_none() || journal(&file) != before);
        }
        process.kill().unwrap();
        process.wait().unwrap();
        installation.run(if number < 2 { &erase } else { "retention run" });
        assert!(!has_in_files(&installation, &leaver), "{leaver}");
    }
    installation.ok("retention run");
    let steps = installation.ok("export --system shop --format csv --where kind=erasure -o -");
    assert_eq!(steps.matches("asked to erase").count(), steps.matches("is complete").count(), "{steps}");
    installation.ok("check");
}

#[tokio::test]
async fn candidates_are_read_and_decided_at_the_command_line() {
    let installation = Installation::new(None);
    let events = json!([
        {"kind": "prompt", "person": {"subject": "u-1", "name": "Quilla Vantongeren"}},
        {"kind": "prompt", "text": "Quilla Vantongeren is ill\u{1b}[2J"},
        {"kind": "prompt", "text": "A painting by Quilla Vantongeren"},
    ]);
    installation.serve().send(&installation.ok("source add app --system shop"), events).await;
    let receipt = installation.ok("erase --person u-1 --system shop --reason Asked");
    assert!(receipt.ends_with("whosent erase --candidates 4 --system shop"), "{receipt}");
    assert_eq!(installation.run("erase --candidates 4 --system shop --confirm 2").code, 1);
    let read = installation.ok("erase --candidates 4 --system shop");
    assert!(read.contains("Quilla Vantongeren is ill") && !read.contains('\u{1b}'), "{read}");
    assert!(
        installation
            .ok("erase --candidates 4 --system shop --confirm 2 --keep 3")
            .contains("Parts of 1 record are erased")
    );
    assert!(installation.run("erase --candidates 4 --system shop").err.contains("no candidates"));
}

#[tokio::test]
async fn an_access_request_gives_a_letter_and_the_persons_own_data() {
    let installation = Installation::new(None);
    let key = installation.ok("source add app --system shop");
    let server = installation.serve();
    let event = json!({"kind": "tool_call", "tool": "score", "person": {"subject": "officer", "name": "Olaf Beamter"},
        "about": [{"subject": "customer-77", "name": "Erika Musterfrau"}], "text": "=Olaf Beamter declines Erika Musterfrau"});
    server.send(&key, event).await;
    let dpo = server.accept(&installation.ok("user add dpo --role compliance")).await;
    let fields = [("kind", "access"), ("subject", "customer-77"), ("received", "2026-12-01")];
    let page = text(server.form("register-request", &fields).header("cookie", &dpo)).await;
    let number = page.trim_matches('"').rsplit('/').next().unwrap();
    let fetch = async |path: &str| server.get(path).header("cookie", &dpo).send().await.unwrap();
    let letter = format!("/v1/requests/{number}/letter");
    let export = format!("/v1/requests/{number}/export");
    assert!(installation.pdf_text(&fetch(&letter).await.bytes().await.unwrap()).contains("This is a draft"));
    assert_eq!(fetch(&export).await.status(), 409);
    let auditor = installation.token("auditor", "auditor");
    assert_eq!(
        [
            status(server.get(&letter).bearer_auth(&auditor)).await,
            status(server.get(&export).bearer_auth(&auditor)).await
        ],
        [403, 403]
    );

    let confirm = [("index", number), ("step", "confirm"), ("text", "Passport")];
    text(server.form("take-request-step", &confirm).header("cookie", &dpo)).await;
    let files = unzipped(&fetch(&export).await.bytes().await.unwrap());
    let rows = csv_rows(str::from_utf8(&files["records.csv"]).unwrap());
    let letter = installation.pdf_text(&files["letter.pdf"]);
    assert_eq!(
        (rows[0]["text"].as_str(), rows[0]["detail"].as_str()),
        ("'=[name] declines [name]", r#"{"text":"=[name] declines Erika Musterfrau"}"#)
    );
    for expected in ["Article 15", "30 days", "Backups", "Your records were exported", "supervisory authority"] {
        assert!(letter.split_whitespace().collect::<Vec<_>>().join(" ").contains(expected), "{expected}: {letter}");
    }
    assert!(!letter.contains("draft") && !letter.contains("Olaf"));
    let inventory = installation.pdf_text(&fetch("/v1/systems/shop/data-inventory").await.bytes().await.unwrap());
    assert!(inventory.contains("Affected persons") && inventory.contains("24 months"), "{inventory}");
}

#[tokio::test]
async fn the_api_gives_free_text_only_when_it_is_asked_for() {
    let installation = Installation::new(None);
    let key = installation.ok("source add app --system shop");
    let server = installation.serve();
    server.send(&key, json!({"kind": "prompt", "about": [{"subject": "patient-1"}], "text": "She has lupus"})).await;
    let token = installation.token("auditor", "auditor");
    for path in ["records?", "export?format=csv&", "export?format=ocsf&", "export?format=bundle&", "records/1?"] {
        for (asked, has_text) in [("", false), ("text=include", true)] {
            let answer = text(server.get(&format!("/v1/systems/shop/{path}{asked}")).bearer_auth(&token)).await;
            assert_eq!(answer.contains("lupus"), has_text, "{path}{asked}");
        }
    }
    assert!(!installation.ok("export --system shop --format csv -o -").contains("lupus"));
    assert!(installation.ok("export --system shop --format csv --with-text -o -").contains("lupus"));
}

#[test]
fn redaction_is_right_on_the_shared_cases() {
    let (Some(checker), Some(cases)) =
        (whosent_testkit::shared("tools/check_cases.py"), whosent_testkit::shared("data/redaction"))
    else {
        return;
    };
    let ran =
        Ran::from(Command::new("python3").arg(checker).arg(env!("CARGO_BIN_EXE_whosent")).arg(cases).output().unwrap());
    assert_eq!(ran.code, 0, "{}{}", ran.out, ran.err);
}
