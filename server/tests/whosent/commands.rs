//! What the commands print, and their exit status.

use serde_json::{Value, json};

use crate::support::*;

/// With `shop.jsonl` and `shop.key`.
fn exported() -> Installation {
    let installation = Installation::new(None);
    installation.ok("export --system shop --format bundle -o shop.jsonl");
    installation.write("shop.key", installation.ok("key show --system shop"));
    installation
}

#[test]
fn verify_passes_only_under_the_readers_key() {
    let installation = exported();
    installation.write("other.key", Installation::new(None).ok("key show --system shop"));
    let cases = [
        ("shop.jsonl --key shop.key", 0, "PASSED"),
        ("shop.jsonl --key other.key", 1, "FAILED"),
        ("shop.jsonl", 3, "INCOMPLETE"),
        ("absent.jsonl --key shop.key", 2, "error: cannot read absent.jsonl"),
        ("shop.jsonl --key nonsense", 2, "error: --key is neither"),
    ];
    for (arguments, code, start) in cases {
        let ran = installation.run(&format!("verify {arguments}"));
        let said = ran.out + &ran.err;
        assert!(ran.code == code && said.starts_with(start), "{arguments}: {} {said}", ran.code);
    }
    let verdict: Value = serde_json::from_str(&installation.ok("verify shop.jsonl --key shop.key --json")).unwrap();
    assert_eq!((&verdict["ok"], &verdict["failures"]), (&json!(true), &json!([])));
}

#[test]
fn files_that_an_editor_saved_verify_the_same() {
    let installation = exported();
    installation.write("kept", installation.ok("key checkpoint --system shop"));
    installation.ok("export --system shop --format bundle --since kept -o shop.jsonl");
    let verify = || installation.ok("verify shop.jsonl --key shop.key --since kept");
    let clean = verify();
    assert!(clean.lines().any(|line| line.starts_with("passed:") && line.contains("history")), "{clean}");
    for name in ["shop.jsonl", "shop.key", "kept"] {
        installation.write(name, format!("\u{feff}{}\r\n", installation.read(name).replace('\n', "\r\n")));
    }
    assert_eq!(verify(), clean);
}

#[test]
fn a_kept_checkpoint_shows_a_log_restored_from_a_backup_and_continued() {
    let installation = exported();
    let store = installation.path("data/whosent.db");
    let backup = std::fs::read(&store).unwrap();
    installation.ok("export --system shop --format csv -o -");
    installation.write("kept", installation.ok("key checkpoint --system shop"));
    std::fs::write(&store, backup).unwrap();
    // An operator who hides the restore deletes what would refuse it.
    std::fs::remove_dir_all(installation.path("data/journal")).unwrap();
    installation.ok("export --system shop --format bundle --since kept -o shop.jsonl");

    installation.ok("verify shop.jsonl --key shop.key");
    let ran = installation.run("verify shop.jsonl --key shop.key --since kept");
    assert!(ran.code == 1 && ran.out.contains("failed: history"), "{}", ran.out);
}

#[test]
fn the_commands_that_a_report_prints_verify_its_period() {
    let installation = exported();
    installation.ok("export --system shop --format pdf --from 2026-01-01 --to 2126-01-01 -o report.pdf");
    let text = installation
        .pdf_text(&std::fs::read(installation.path("report.pdf")).unwrap())
        .replace("\\\n", "")
        .replace("KEY", "shop.key");
    let commands = text.lines().filter_map(|line| line.trim().strip_prefix("whosent "));
    let said: Vec<_> =
        commands.map(|line| installation.ok(&line.split_whitespace().collect::<Vec<_>>().join(" "))).collect();
    assert!(said.len() == 2 && said[1].starts_with("PASSED") && said[1].contains("from 2026-01-01"), "{said:?}");
}

#[test]
fn a_mistyped_folder_is_not_set_up_by_a_command_that_adds_nothing() {
    let installation = Installation::empty(None);
    assert_eq!(installation.run("check").code, 2);
    installation.write(
        "session.jsonl",
        json!({"type": "user", "sessionId": "s", "uuid": "1", "message": {"content": "Hi"}}).to_string(),
    );
    for command in [
        "check",
        "import session.jsonl --system shop",
        "system list",
        "user list",
        "user reset ida",
        "issuer list",
        "upstream list",
    ] {
        let ran = installation.run(command);
        assert!(ran.code != 0 && ran.err.contains("not a Whosent data folder"), "{command}: {}", ran.err);
        assert!(!installation.path("data").exists(), "{command}");
    }
}

#[test]
fn a_mistyped_database_is_not_created() {
    let installation = Installation::new(None);
    let ran = installation.run("system list --database sqlite://mistyped.db");
    assert!(ran.code == 1 && ran.err.contains("the database is empty"), "{}", ran.err);
    assert!(!installation.path("mistyped.db").exists());
}

#[test]
fn a_hand_over_from_files_has_no_secrets_unless_they_are_asked_for() {
    let installation = Installation::empty(None);
    let line = |uuid: &str, role: &str, content: Value| {
        format!("{}\n", json!({"type": role, "sessionId": "s", "uuid": uuid, "message": {"content": content}}))
    };
    let call =
        json!([{"type": "tool_use", "id": "t", "name": "Bash", "input": {"command": "DB_PASSWORD=hunter2 run"}}]);
    let result = json!([{"type": "tool_result", "tool_use_id": "t", "content": "api_key: hunter3"}]);
    let lines =
        [line("1", "user", "Use password=hunter1".into()), line("2", "assistant", call), line("3", "user", result)];
    installation.write("s.jsonl", lines.concat());
    for format in ["json", "markdown", "chat", "anthropic"] {
        let cleaned = installation.ok(&format!("handover s.jsonl --format {format} -o -"));
        assert!(!cleaned.contains("hunter") && cleaned.contains("DB_PASSWORD=[secret removed] run"), "{cleaned}");
        let whole = installation.ok(&format!("handover s.jsonl --format {format} --keep-secrets -o -"));
        assert!(["hunter1", "hunter2", "hunter3"].iter().all(|secret| whole.contains(secret)), "{whole}");
    }
}

#[test]
fn check_does_not_pass_a_lost_database() {
    let installation = Installation::new(None);
    installation.write("data/whosent.db", "");
    let ran = installation.run("check");
    assert!(ran.code == 2 && ran.err.contains("the database is empty"), "{}", ran.err);
}

#[test]
fn a_refused_export_leaves_the_old_file_as_it_was() {
    let installation = Installation::new(None);
    installation.write("report.csv", "last year's");
    for (arguments, cause) in [
        ("--system shpo", "shpo"),
        ("--system shop --from 2026-02-02 --to 2026-02-01", "the period is reversed"),
        ("--system shop --to 31/12/2026", "--to: \"31/12/2026\" is not a time"),
        ("--system shop --where colour=red", "colour"),
        ("--system shop --where person=", "NAME=VALUE"),
        ("--system shop --where tool=a --where tool=b", "one value"),
    ] {
        let ran = installation.run(&format!("export {arguments} --format csv -o report.csv"));
        assert!(ran.code == 1 && ran.err.contains(cause), "{}", ran.err);
    }
    assert_eq!(installation.read("report.csv"), "last year's");
}

#[test]
fn setting_one_rule_of_the_gateway_lifts_no_other() {
    let installation = Installation::new(None);
    installation.ok("upstream rules --system shop --registered-agents-only --requests-per-minute 10");
    installation.ok("upstream rules --system shop --allow-undirected");
    installation.ok("upstream rules --system shop --any-agent");
    let log = installation.ok("export --system _admin --format csv -o -");
    for agents in ["only registered agents", "any agent"] {
        assert!(
            log.contains(&format!("runs and is flagged, people may direct {agents}, and each may send 10 ")),
            "{log}"
        );
    }
}
