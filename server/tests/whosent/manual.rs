//! Runs the commands of the README and of docs/, as they are written, on the demo's records.

use std::{fs, path::Path};

use serde_json::json;
use walkdir::WalkDir;

use crate::support::*;

/// Those that build, install or need a real peer. Other tests, or the scripts themselves, cover them.
const NOT_RUN: [&str; 11] = [
    "cargo ",
    "cd ",
    "docker ",
    "helm ",
    "node ",
    "rustup ",
    "scripts/",
    "sudo ",
    "tar ",
    "curl https://whosent.example.com/oauth",
    "export ",
];

/// A command that never ends, names another host or needs a file from elsewhere has only its flags checked.
const PRELUDE: &str = r#"
set -eu -o pipefail
whosent() {
    case "$*" in
        serve* | demo* | bench* | witness* | anchor\ add* | mail* | siem\ add* | *https://* | *--policy* | *--providers-only* | *--tsa-roots* | token* | *ledger.jsonl*) "$BINARY" "$@" --help ;;
        restore\ monday.db) "$BINARY" "$@" --database sqlite://restored.db ;;
        *) "$BINARY" "$@" ;;
    esac
}
curl() { command curl --noproxy '*' --fail-with-body --silent "$@"; }
"#;

fn commands_of(page: &str) -> String {
    let blocks = page.split("```sh\n").skip(1).filter_map(|rest| rest.split("```").next());
    let joined = blocks.collect::<String>().replace("\\\n", " ");
    joined
        .lines()
        .filter(|line| !NOT_RUN.iter().any(|start| line.starts_with(start)))
        .flat_map(|line| [line, "\n"])
        .collect()
}

#[test]
fn the_manuals_commands_work() {
    let installation = Installation::empty(None);
    let server = installation.start("demo --records 300");
    let prompt =
        json!({"type": "user", "sessionId": "ID", "uuid": "u1", "message": {"role": "user", "content": "Go on"}});
    let message = json!({"type": "message", "role": "user", "content": [{"type": "input_text", "text": "Go on"}]});
    let rollout = [
        json!({"type": "session_meta", "payload": {"id": "ID"}}),
        json!({"type": "response_item", "payload": message}),
    ];
    let claude = &[prompt][..];
    let codex = &rollout[..];
    for (folder, lines) in
        [(".claude/projects", claude), (".codex/sessions", codex), ("rollouts", codex), ("logs", claude)]
    {
        fs::create_dir_all(installation.path(folder)).unwrap();
        installation
            .write(&format!("{folder}/ID.jsonl"), lines.iter().map(|line| format!("{line}\n")).collect::<String>());
    }
    installation.write("lending.key", installation.ok("key show --system lending"));
    installation.write("june.checkpoint", installation.ok("key checkpoint --system lending"));
    let token = installation.ok("user token auditor");
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");

    let mut pages: Vec<_> =
        WalkDir::new(root.join("docs")).into_iter().map(|entry| entry.unwrap().into_path()).collect();
    pages.retain(|page| page.extension().is_some_and(|end| end == "md"));
    // The README and the first page make the records that the others use. The last pages erase and restore.
    let is_first = |page: &Path| page.ends_with("connect-agents.md");
    let is_last = |page: &Path| page.ends_with("answer-a-request.md") || page.ends_with("back-up-and-restore.md");
    pages.sort_by_key(|page| (!is_first(page), is_last(page), page.clone()));
    pages.insert(0, root.join("README.md"));
    let mut run = 0;
    for page in pages {
        let text = fs::read_to_string(&page).unwrap();
        if let Some((_, rest)) = text.split_once("Save this as `company.toml`:\n\n```toml\n") {
            installation.write("company.toml", rest.split("```").next().unwrap());
        }
        let commands = commands_of(&text);
        run += commands.matches("whosent ").count();
        let commands =
            commands.replace("http://127.0.0.1:7380", &server.address).replace("--until 2027", "--until 9027");
        let mut shell = std::process::Command::new("bash");
        shell.args(["-c", &format!("{PRELUDE}set -x\n{commands}")]).current_dir(installation.path("")).env_clear();
        shell.env("PATH", std::env::var_os("PATH").unwrap()).env("HOME", installation.path("")).env("TOKEN", &token);
        shell.env("BINARY", env!("CARGO_BIN_EXE_whosent")).env("WHOSENT_DATA", installation.path("data"));
        let ran = Ran::from(shell.output().unwrap());
        assert_eq!(ran.code, 0, "{}:\n{}", page.display(), ran.err);
    }
    assert!(run > 50, "{run}");
}
