//! A team member's machine: `connect`, the hooks, and an import into the server. The payloads stand in for the agents'.

use std::{
    io::{BufRead, BufReader, Write},
    process::{Command, Stdio},
    time::Duration,
};

use serde_json::{Value, json};

use crate::support::*;

const SETTINGS: &str = "{\n  \"model\": \"opus\",\n  \"hooks\": {\"Stop\": [{\"hooks\": [{\"type\": \"command\", \"command\": \"say done\"}]}]},\n  \"env\": {\"B\": 1.50, \"A\": 2}\n}\n";

fn at_home(laptop: &Installation, words: &str) -> Command {
    let mut command = laptop.command(words);
    command.env("HOME", laptop.path("")).env_remove("CLAUDE_CONFIG_DIR").env_remove("CODEX_HOME");
    command
}

async fn connected(installation: &Installation, server: &Server) -> Installation {
    let laptop = Installation::empty(None);
    std::fs::create_dir(laptop.path(".claude")).unwrap();
    laptop.write(".claude/settings.json", SETTINGS);
    let mut connect = at_home(&laptop, &format!("connect {}", server.address)).stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(connect.stdout.take().unwrap()).lines();
    let hash = lines.find_map(|line| Some(line.ok()?.split_once("/connect?key=")?.1.to_owned())).unwrap();
    for (name, role, expected) in [("ines", "auditor", 403), ("bo", "member --system shop", 200)] {
        let cookie = server.accept(&installation.ok(&format!("user add {name} --role {role}"))).await;
        let confirm = server.form("connect-machine", &[("system", "shop"), ("key", &hash)]).header("cookie", cookie);
        assert_eq!(status(confirm).await, expected);
    }
    assert!(connect.wait().unwrap().success());
    laptop
}

/// Runs the command that `connect` installed, as an agent would.
fn hook(laptop: &Installation, event: &str, mut payload: Value) {
    let settings: Value = serde_json::from_str(&laptop.read(".claude/settings.json")).unwrap();
    let command = settings["hooks"][event].as_array().unwrap().last().unwrap()["hooks"][0]["command"].as_str().unwrap();
    let mut process =
        Command::new("sh").args(["-c", command]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    payload["hook_event_name"] = json!(event);
    payload["session_id"] = json!("s-1");
    process.stdin.take().unwrap().write_all(payload.to_string().as_bytes()).unwrap();
    let output = process.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stdout), (Some(0), vec![]));
}

#[tokio::test]
async fn a_session_arrives_whole_after_an_outage_and_an_import_counts_nothing_twice() {
    let installation = Installation::new(None);
    let server = installation.serve();
    let laptop = connected(&installation, &server).await;
    let address = server.address.clone();
    drop(server);
    let task = json!({"tool_name": "Agent", "tool_use_id": "t1", "tool_input": {"prompt": "Find the keys", "subagent_type": "Explore"}});
    let read = json!({"tool_name": "Read", "tool_use_id": "t2", "tool_input": {"file_path": "/etc/hosts"}, "agent_id": "a1b2c3d4e5", "agent_type": "Explore"});
    let with = |call: &Value, response: Value| {
        let mut payload = call.clone();
        payload["tool_response"] = response;
        payload
    };
    hook(&laptop, "UserPromptSubmit", json!({"prompt": "Audit the repo"}));
    hook(&laptop, "PreToolUse", json!({"tool_name": "x".repeat(2000), "tool_use_id": "refused"}));
    hook(&laptop, "PreToolUse", task.clone());
    hook(&laptop, "PreToolUse", read.clone());
    hook(&laptop, "PostToolUse", with(&read, json!("localhost")));
    hook(&laptop, "PostToolUse", with(&task, json!({"agentId": "a1b2c3d4e5"})));
    hook(&laptop, "Stop", json!({"last_assistant_message": "No keys"}));

    let _server = installation.start_at("serve", address.trim_start_matches("http://"));
    hook(&laptop, "SessionEnd", json!({}));
    let spool = std::fs::read_dir(laptop.path("data/spool")).unwrap().next().unwrap().unwrap().path();
    let is_waiting = || {
        std::fs::read_dir(&spool)
            .unwrap()
            .any(|file| file.unwrap().path().extension().is_some_and(|end| end == "jsonl"))
    };
    for _ in (0..600).take_while(|_| is_waiting()) {
        tokio::time::sleep(Duration::from_millis(100)).await;
    }
    let story = || {
        let document: Value =
            serde_json::from_str(&installation.ok("handover --system shop --session s-1 -o -")).unwrap();
        let steps = document["sessions"][0]["steps"].as_array().unwrap();
        let told =
            |step: &Value| steps.iter().find(|one| one["step"] == step["instruction"]).map(|one| one["text"].clone());
        Value::from_iter(
            steps.iter().map(|step| json!([step["type"], step["agent"], told(step), step["result"].is_object()])),
        )
    };
    let whole = json!([
        ["prompt", 0, null, false],
        ["spawn_agent", 0, "Audit the repo", true],
        ["tool_call", 1, "Find the keys", true],
        ["reply", 0, "Audit the repo", false]
    ]);
    assert_eq!(story(), whole);
    assert!(laptop.run("hook --flush").err.contains("refused 1"));

    let line = |uuid: &str, role: &str, content: Value| {
        format!("{}\n", json!({"type": role, "sessionId": "s-1", "uuid": uuid, "message": {"content": content}}))
    };
    let spawn = json!([{"type": "tool_use", "id": "t1", "name": "Agent", "input": task["tool_input"]}]);
    laptop.write("s.jsonl", line("1", "user", json!("Audit the repo")) + &line("2", "assistant", spawn));
    let import = Ran::from(at_home(&laptop, &format!("import s.jsonl --url {address}")).output().unwrap());
    assert!(import.out.contains("2 sighting"), "{}{}", import.out, import.err);
    let rows = csv_rows(&installation.ok("export --system shop --format csv --where kind=action -o -"));
    assert_eq!(Vec::from_iter(rows.iter().map(|row| [&row["person"], &row["attribution"]])), [["bo", "asserted"]; 2]);
    assert_eq!(story(), whole);

    installation.ok("user remove bo --role member --system shop");
    assert_eq!(at_home(&laptop, &format!("import s.jsonl --url {address}")).output().unwrap().status.code(), Some(1));
}

#[tokio::test]
async fn other_settings_stay_as_they_were() {
    let installation = Installation::new(None);
    let server = installation.serve();
    let laptop = connected(&installation, &server).await;
    let first = laptop.read(".claude/settings.json");
    assert!(first.starts_with("{\n  \"model\": \"opus\",\n  \"hooks\"") && first.contains("say done"), "{first}");
    assert!(first.ends_with("  \"env\": {\"B\": 1.50, \"A\": 2}\n}\n") && !laptop.path(".codex").exists());
    for (words, expected) in
        [(format!("connect {}", server.address), &first[..]), ("connect --remove".into(), SETTINGS)]
    {
        assert!(at_home(&laptop, &words).output().unwrap().status.success());
        assert_eq!(
            laptop.read(".claude/settings.json").split_whitespace().collect::<String>(),
            expected.split_whitespace().collect::<String>()
        );
    }
    laptop.write(".claude/settings.json", "{ // mine");
    let refused = Ran::from(at_home(&laptop, &format!("connect {}", server.address)).output().unwrap());
    assert!(refused.err.contains("left as it is") && laptop.read(".claude/settings.json") == "{ // mine");
}

#[test]
fn the_hook_never_fails_its_agent() {
    let laptop = Installation::empty(None);
    for words in ["hook", "hook --no-such-flag", "hook --data /dev/null/nowhere"] {
        let ran = laptop.run(words);
        assert_eq!((ran.code, ran.out.as_str(), ran.err.is_empty()), (0, "", false), "{words}");
    }
}

#[tokio::test]
async fn waiting_events_are_not_sent_in_the_name_of_whoever_connects_next() {
    let installation = Installation::new(None);
    let server = installation.serve();
    let laptop = connected(&installation, &server).await;
    installation.ok("user remove bo --role member --system shop");
    hook(&laptop, "UserPromptSubmit", json!({"prompt": "Bo's own words"}));

    let key = installation.ok("source add another --system shop");
    let key = key.split_whitespace().find(|word| word.len() > 40).unwrap();
    let again = at_home(&laptop, &format!("connect {}", server.address)).env("WHOSENT_TOKEN", key).output().unwrap();
    assert!(Ran::from(again).out.contains("Unsent events wait in"));
    assert_eq!(laptop.ok("hook --flush").trim(), "Sent 0 events.");
}

fn doctor(laptop: &Installation) -> Ran {
    at_home(laptop, "doctor").output().unwrap().into()
}

#[tokio::test]
async fn doctor_names_what_keeps_a_machine_from_being_recorded() {
    let installation = Installation::new(None);
    let server = installation.serve();
    assert!(doctor(&Installation::empty(None)).out.contains("This machine is not connected."));
    let laptop = connected(&installation, &server).await;
    let well = doctor(&laptop);
    assert_eq!((well.code, well.out.contains("in the name of bo")), (0, true), "{}", well.out);

    installation.ok("user remove bo --role member --system shop");
    hook(&laptop, "UserPromptSubmit", json!({"prompt": "Audit the repo"}));
    let unwell = doctor(&laptop);
    assert_eq!(unwell.code, 1);
    for problem in ["no longer accepts this machine's key", "The spool holds 1 event"] {
        assert!(unwell.out.contains(problem), "{}", unwell.out);
    }
}

#[tokio::test]
async fn connecting_again_updates_older_hooks() {
    let installation = Installation::new(None);
    let server = installation.serve();
    let laptop = connected(&installation, &server).await;
    let settings = || serde_json::from_str::<Value>(&laptop.read(".claude/settings.json")).unwrap();
    let current = settings();
    let mut older = settings();
    older["hooks"].as_object_mut().unwrap().remove("PostToolBatch").unwrap();
    older["hooks"]["SessionEnd"][0]["hooks"][0]["timeout"] = json!(10);
    laptop.write(".claude/settings.json", older.to_string());
    let outdated = doctor(&laptop);
    assert_eq!((outdated.code, outdated.out.contains("whosent connect")), (1, true), "{}", outdated.out);

    assert!(at_home(&laptop, &format!("connect {}", server.address)).output().unwrap().status.success());
    assert_eq!((settings(), doctor(&laptop).code), (current, 0));
}

/// The spool's folder, and a lock that keeps anything in it from being sent.
fn stalled_spool(laptop: &Installation) -> (std::path::PathBuf, std::fs::File) {
    laptop.ok("hook --flush");
    let spool = std::fs::read_dir(laptop.path("data/spool")).unwrap().next().unwrap().unwrap().path();
    let lock = std::fs::File::create(spool.join("sending.lock")).unwrap();
    lock.lock().unwrap();
    (spool, lock)
}

#[tokio::test]
async fn the_spool_holds_no_secret_and_its_reports_still_agree_with_the_transcripts() {
    let installation = Installation::new(None);
    let server = installation.serve();
    let laptop = connected(&installation, &server).await;
    let (spool, lock) = stalled_spool(&laptop);
    let prompt = "Log in with password=hunter1";
    let input = json!({"command": "DB_PASSWORD=hunter2 run"});
    let mut call = json!({"tool_name": "Bash", "tool_use_id": "t1", "tool_input": input});
    hook(&laptop, "UserPromptSubmit", json!({"prompt": prompt}));
    hook(&laptop, "PreToolUse", call.clone());
    call["tool_response"] = json!({"stdout": "done", "session_token": "hunter3"});
    hook(&laptop, "PostToolUse", call);
    let files = std::fs::read_dir(spool).unwrap().map(|file| std::fs::read_to_string(file.unwrap().path()).unwrap());
    let waiting: String = files.collect();
    assert!(!waiting.contains("hunter") && waiting.contains("DB_PASSWORD=[secret removed] run"), "{waiting}");
    drop(lock);
    laptop.ok("hook --flush");

    let line = |uuid: &str, role: &str, content: Value| {
        format!("{}\n", json!({"type": role, "sessionId": "s-1", "uuid": uuid, "message": {"content": content}}))
    };
    let used = json!([{"type": "tool_use", "id": "t1", "name": "Bash", "input": input}]);
    laptop.write("s.jsonl", line("1", "user", prompt.into()) + &line("2", "assistant", used));
    let import = Ran::from(at_home(&laptop, &format!("import s.jsonl --url {}", server.address)).output().unwrap());
    assert!(import.out.contains("2 sighting"), "{}{}", import.out, import.err);
    let records = server.read(&installation.token("ada", "auditor"), "/v1/systems/shop/records").await.1.to_string();
    assert!(records.contains("Log in with") && !records.contains("contradicts"), "{records}");
}

#[tokio::test]
async fn a_full_spool_records_one_gap_for_what_it_drops() {
    let installation = Installation::new(None);
    let server = installation.serve();
    let laptop = connected(&installation, &server).await;
    let (spool, lock) = stalled_spool(&laptop);
    let say = |prompt: &str| hook(&laptop, "UserPromptSubmit", json!({"prompt": prompt}));
    // A sparse file stands in for the events of a long outage.
    let filler = spool.join("0.jsonl");
    for _ in 0..2 {
        std::fs::File::create(&filler).unwrap().set_len(256 << 20).unwrap();
        say("Dropped");
        say("Dropped too");
        std::fs::remove_file(&filler).unwrap();
        say("Kept");
    }
    assert!(doctor(&laptop).out.contains("events were dropped"));
    drop(lock);
    laptop.ok("hook --flush");
    let session: Value = serde_json::from_str(&installation.ok("handover --system shop --session s-1 -o -")).unwrap();
    let steps = session["sessions"][0]["steps"].as_array().unwrap();
    let told = steps.iter().map(|step| step["hole"]["gap"].as_str().or(step["text"].as_str()).unwrap());
    assert_eq!(Vec::from_iter(told), ["events_dropped", "Kept", "events_dropped", "Kept"]);
}
