//! The small program, with no server. The tests of `server` and of the real agents cover what it sends.
#![cfg(test)]

use std::{
    io::Write,
    process::{Command, Output, Stdio},
};

use serde_json::{Value, json};
use tempfile::TempDir;

const SERVER: &str = "https://whosent.invalid";

fn run(words: &[&str], input: &str) -> Output {
    let home = TempDir::new().unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_whosent-machine"));
    command.args(words).env_clear().env("HOME", home.path());
    let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    process.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    process.wait_with_output().unwrap()
}

#[test]
fn only_a_required_hook_stops_a_prompt_on_a_machine_that_is_not_connected() {
    let event = |name: &str| json!({"hook_event_name": name, "session_id": "s", "prompt": "Go"}).to_string();
    let stopped = run(&["hook", "--required", SERVER], &event("UserPromptSubmit"));
    assert_eq!(stopped.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&stopped.stderr).contains(&format!("whosent-machine connect {SERVER}")));
    // With that status, `Stop` would make the agent go on without end.
    assert_eq!(run(&["hook", "--required", SERVER], &event("Stop")).status.code(), Some(0));
    assert_eq!(run(&["hook"], &event("UserPromptSubmit")).status.code(), Some(0));
}

#[test]
fn the_managed_command_is_quoted_for_a_path_with_a_space() {
    let printed = run(&["managed", "claude-code", SERVER, "--program", "/opt/our tools/hooks"], "").stdout;
    let settings: Value = serde_json::from_slice(&printed).unwrap();
    let command = settings["hooks"]["UserPromptSubmit"][0]["hooks"][0]["command"].as_str().unwrap();
    assert_eq!(shlex::split(command).unwrap(), ["/opt/our tools/hooks", "hook", "--required", SERVER]);
}
