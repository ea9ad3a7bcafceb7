//! Asks Codex whether it will run Whosent's hooks. Only Codex knows what it has been told to trust.

use std::{process::Stdio, time::Duration};

use anyhow::{Context, Result};
use serde_json::{Value, json};
use tokio::{
    io::{AsyncBufReadExt, AsyncWriteExt, BufReader},
    process::Command,
    time::timeout,
};

use super::settings::is_our_command;

const TIMEOUT: Duration = Duration::from_secs(20);

/// How many of Whosent's hooks Codex would run, and how many it would not.
pub async fn hooks_that_run() -> Result<(usize, usize)> {
    let listed = timeout(TIMEOUT, list_hooks()).await.context("it did not answer")??;
    let hooks = listed["data"][0]["hooks"].as_array().context("it does not list its hooks")?;
    let ours = hooks.iter().filter(|hook| hook["command"].as_str().is_some_and(is_our_command));
    let (running, others): (Vec<&Value>, Vec<&Value>) = ours.partition(|hook| {
        hook["enabled"] == true && ["trusted", "managed"].iter().any(|status| hook["trustStatus"] == *status)
    });
    Ok((running.len(), others.len()))
}

async fn list_hooks() -> Result<Value> {
    let mut command = Command::new("codex");
    command.arg("app-server").stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).kill_on_drop(true);
    let mut codex = command.spawn().context("`codex` cannot be started")?;
    let (mut input, output) = codex.stdin.take().zip(codex.stdout.take()).context("it has no pipes")?;
    let client = json!({"clientInfo": {"name": "whosent", "version": env!("CARGO_PKG_VERSION")}});
    let requests = [
        json!({"id": 1, "method": "initialize", "params": client}),
        json!({"method": "initialized"}),
        json!({"id": 2, "method": "hooks/list", "params": {}}),
    ];
    input.write_all(requests.map(|request| format!("{request}\n")).concat().as_bytes()).await?;
    let mut lines = BufReader::new(output).lines();
    loop {
        let line = lines.next_line().await?.context("it ended without an answer")?;
        let mut answer: Value = serde_json::from_str(&line).unwrap_or_default();
        if answer["id"] == 2 {
            return Ok(answer["result"].take());
        }
    }
}
