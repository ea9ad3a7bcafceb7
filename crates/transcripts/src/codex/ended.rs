//! The events in which Codex says how a call ended. A call that a script made has no other trace in a rollout.

use serde_json::{Value, json};
use whosent_evidence::Outcome;

use crate::{
    api::responses,
    item::{Call, Output},
    json::{first_of, first_text, is_filled, list, text_at},
};

/// The tool that runs a script, which calls the other tools.
pub(crate) const SCRIPT_TOOL: &str = "exec";

pub(crate) struct Ended {
    pub call_id: String,
    pub outcome: Option<Outcome>,
    /// As far as the event shows it. `None` for the kinds that no script calls.
    pub call: Option<Call>,
    pub output: Output,
    /// What the shell was given.
    pub command: Option<String>,
}

impl Ended {
    pub fn read(event: &Value) -> Option<Self> {
        let item = if event["type"] == "item_completed" { &event["item"] } else { event };
        let call_id = first_text(item, &["call_id", "id"])?;
        let result = item["result"].get("Ok").unwrap_or(&item["result"]);
        let command = command_of(item);
        let called = match text_at(item, "/type")? {
            // The person ran this one themselves.
            _ if item["source"] == "user_shell" => return None,
            "CommandExecution" | "exec_command_end" => Some((None, "exec_command", json!({"cmd": command}))),
            "FileChange" | "patch_apply_end" => Some((None, "apply_patch", patch_of(&item["changes"]).into())),
            "McpToolCall" | "mcp_tool_call_end" => {
                let named = item.get("invocation").unwrap_or(item);
                Some((
                    Some(format!("mcp__{}", text_at(named, "/server")?)),
                    text_at(named, "/tool")?,
                    named["arguments"].clone(),
                ))
            }
            "DynamicToolCall" => Some((None, text_at(item, "/tool")?, item["arguments"].clone())),
            "CollabAgentToolCall" => None,
            _ => return None,
        };
        let has_failed = result["isError"] == true || item["success"] == false || is_filled(&item["result"]["Err"]);
        let outcome = match (text_at(item, "/status"), item["exit_code"].as_i64()) {
            (Some("declined"), _) => Some(Outcome::Denied),
            (Some("interrupted"), _) => Some(Outcome::Cancelled),
            (Some("in_progress" | "inProgress"), _) => None,
            _ if has_failed => Some(Outcome::Error),
            (_, Some(code)) => Some(if code == 0 { Outcome::Success } else { Outcome::Error }),
            (Some(status), _) => status.parse().ok(),
            (None, None) => (item["success"] == true || result.is_object()).then_some(Outcome::Success),
        };
        let content = [first_of(item, &["aggregated_output", "stdout", "stderr", "error", "content_items"]), result];
        let content = content.into_iter().find(|content| !content.is_null()).cloned().unwrap_or_else(|| "".into());
        let call = called.map(|(space, tool, arguments)| {
            responses::named_call(Some(call_id.clone()), (space.as_deref(), tool), arguments, None)
        });
        let output = Output { call_id: Some(call_id.clone()), content: Some(content), outcome, ..Output::default() };
        Some(Self { call_id, outcome, call, output, command })
    }
}

/// Whether the script is only a wrapper around other calls, which are the actions.
pub(crate) fn calls_tools(script: &Value) -> bool {
    script.as_str().is_some_and(|script| script.contains("tools.") || script.contains("tools["))
}

fn command_of(item: &Value) -> Option<String> {
    let words: Vec<&str> = list(&item["command"]).iter().filter_map(Value::as_str).collect();
    match words[..] {
        [] => first_text(item, &["command"]),
        [_shell, "-lc" | "-c" | "-Command", script] | [_shell, "-NoProfile", "-Command", script] => Some(script.into()),
        _ => Some(words.join(" ")),
    }
}

/// The changes in the form of the patch that made them.
fn patch_of(changes: &Value) -> String {
    let file = |(path, change): (&String, &Value)| {
        let verb = match text_at(change, "/type") {
            Some("add") => "Add",
            Some("delete") => "Delete",
            _ => "Update",
        };
        let moved = text_at(change, "/move_path").map(|to| format!("*** Move to: {to}\n")).unwrap_or_default();
        let added = text_at(change, "/content").filter(|_| verb == "Add").into_iter().flat_map(str::lines);
        let lines = added.map(|line| format!("+{line}\n")).collect::<String>()
            + text_at(change, "/unified_diff").unwrap_or_default();
        format!("*** {verb} File: {path}\n{moved}{lines}\n")
    };
    format!("*** Begin Patch\n{}*** End Patch", changes.as_object().into_iter().flatten().map(file).collect::<String>())
}
