//! Real Claude Code and Codex transcripts, from import to a stranger's check of the bundle.

use std::process::Command;

use sqlx::{AnyConnection, Connection};
use whosent_testkit::{on_both_engines, shared};

use crate::support::*;

fn import_samples(installation: &Installation) -> Option<String> {
    let ran = installation.import(&[&shared("data/transcripts/claude-code")?, &shared("data/transcripts/codex")?]);
    assert_eq!((ran.code, ran.err.as_str()), (0, ""));
    Some(ran.out)
}

/// Exports a bundle, and runs `whosent verify` and the independent checker on it.
fn verdicts(installation: &Installation) -> [Ran; 2] {
    installation.ok("export --system shop --format bundle -o shop.jsonl");
    let key = installation.ok("key show --system shop");
    let mut checker = Command::new(std::env::var("WHOSENT_TEST_PYTHON").unwrap_or("python3".into()));
    checker.arg(shared("tools/check_bundle.py").unwrap()).arg(installation.path("shop.jsonl")).arg(&key);
    [installation.run(&format!("verify shop.jsonl --key {key}")), checker.output().unwrap().into()]
}

async fn each_call_is_recorded_once(database: Option<String>) {
    let installation = Installation::new(database);
    let Some(first) = import_samples(&installation) else { return };
    let rows = csv_rows(&installation.ok("export --system shop --format csv --where kind=action -o -"));
    for (kind, count) in [("tool_call", 40), ("spawn_agent", 12), ("send_message", 1), ("followup_task", 1)] {
        assert_eq!(rows.iter().filter(|row| row["kind"] == kind).count(), count, "{kind}");
        assert!(first.contains(&format!(" {count} {kind}\n")), "{first}");
    }
    assert_eq!(rows.len(), 54);
    assert!(rows.iter().all(|row| row["person"] == "ada@example.com" && row["attribution"] == "imported"));

    let before = installation.ok("key checkpoint --system shop");
    let second = import_samples(&installation).unwrap();
    assert!(second.contains(": 0 records added"), "{second}");
    assert_eq!(installation.ok("key checkpoint --system shop"), before);
}

async fn one_changed_byte_fails_every_checker_at_its_record(database: Option<String>) {
    let installation = Installation::new(database);
    let Some(_) = import_samples(&installation) else { return };
    for sound in verdicts(&installation) {
        assert_eq!(sound.code, 0, "{}{}", sound.out, sound.err);
    }
    installation.ok("check");

    sqlx::any::install_default_drivers();
    let mut store = AnyConnection::connect(&installation.database_url()).await.unwrap();
    let find = "SELECT idx, summary FROM records WHERE kind = 'spawn_agent' AND summary IS NOT NULL ORDER BY idx";
    let (index, mut part): (i64, Vec<u8>) = sqlx::query_as(find).fetch_one(&mut store).await.unwrap();
    *part.last_mut().unwrap() ^= 1;
    let change = sqlx::query("UPDATE records SET summary = $1 WHERE kind = 'spawn_agent' AND idx = $2");
    change.bind(part).bind(index).execute(&mut store).await.unwrap();

    let [ours, independent] = verdicts(&installation);
    for ran in [ours, independent, installation.run("check")] {
        let said = ran.out + &ran.err;
        assert_eq!(ran.code, 1, "{said}");
        assert!(said.contains("commitment") && said.contains(&format!("record {index}")), "{said}");
    }
}

on_both_engines!(each_call_is_recorded_once, one_changed_byte_fails_every_checker_at_its_record);

#[test]
fn inspect_needs_no_data_folder_and_fails_on_what_it_is_told_to() {
    let (installation, Some(samples)) = (Installation::empty(None), shared("data/transcripts/codex")) else { return };
    for (folder, alarm, code) in [
        ("GENERATED-v2-encrypted-0.177", "sealed-delegation,damaged_line", 1),
        ("v1-subagents-0.123", "sealed-delegation,damaged_line", 0),
        ("v1-subagents-0.123", "export", 1),
        ("v1-subagents-0.123", "mistyped", 2),
        ("absent", "any", 2),
    ] {
        let ran =
            installation.command(&format!("inspect --fail-on {alarm}")).arg(samples.join(folder)).output().unwrap();
        assert_eq!(ran.status.code(), Some(code), "{folder} {alarm}");
    }
    assert!(!installation.path("data").exists());
}

#[test]
fn importing_files_that_have_grown_gives_what_one_import_would() {
    let Some(samples) = shared("data/transcripts") else { return };
    let at_once = Installation::new(None);
    let by_steps = Installation::new(None);
    for sample in [
        "claude-code/thinking.jsonl",
        "codex/custom-tools-0.147.jsonl",
        "gemini/generate-tools-signatures.jsonl",
        "otlp/copilot-genai-1.jsonl",
    ] {
        let whole = std::fs::read(samples.join(sample)).unwrap();
        for part in [&whole[..whole.len() * 3 / 4], &whole] {
            by_steps.write("growing", part);
            assert_eq!(by_steps.import(&[&by_steps.path("growing")]).code, 0, "{sample}");
        }
        at_once.import(&[&samples.join(sample)]);
    }
    // A call that was cut off from its result is reported again, which adds a sighting and nothing else.
    let shown = |installation: &Installation| {
        let rows = csv_rows(&installation.ok("export --system shop --format csv -o -"));
        let rows = rows.iter().filter(|row| row["kind"] != "sighting");
        let mut shown =
            Vec::from_iter(rows.map(|row| ["kind", "agent_chain", "tool", "outcome"].map(|name| row[name].clone())));
        shown.sort();
        shown
    };
    assert_eq!(shown(&by_steps), shown(&at_once));
}

#[test]
fn a_file_that_is_no_transcript_is_an_error() {
    let installation = Installation::new(None);
    installation.write("notes.jsonl", "{\"shopping\": []}\n");
    let ran = installation.import(&[&installation.path("notes.jsonl")]);
    assert_eq!(ran.code, 1);
    assert!(
        ran.err.contains("notes.jsonl") && ran.err.contains("in no known format; those are Claude Code"),
        "{}",
        ran.err
    );
}

/// Each sample is of a kind that was once read wrongly.
#[test]
fn the_samples_of_misreadings_are_read_rightly() {
    let Some(checker) = whosent_testkit::shared("tools/check_cases.py") else { return };
    let cases = whosent_testkit::shared("data/misreads").unwrap();
    let program = env!("CARGO_BIN_EXE_whosent");
    let ran = Ran::from(std::process::Command::new("python3").arg(checker).arg(program).arg(cases).output().unwrap());
    assert_eq!(ran.code, 0, "{}{}", ran.out, ran.err);
}
