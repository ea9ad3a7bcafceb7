//! What a tool call touches and does, from the argument names that these agents' tools use.

use serde_json::Value;

use crate::json::{join, list, owned_at, text_at};

const PATCH_START: &str = "*** Begin Patch";
const CHANGES: [(&str, &str); 4] = [
    ("*** Add File: ", "Add"),
    ("*** Update File: ", "Update"),
    ("*** Delete File: ", "Delete"),
    ("*** Move to: ", "and move it to"),
];

/// For a patch, all its files.
pub(crate) fn resource(arguments: &Value) -> Option<String> {
    let named = ["/file_path", "/filePath", "/notebook_path", "/url", "/uri", "/path"]
        .iter()
        .find_map(|key| owned_at(arguments, key));
    let files = || changes(arguments).map(|(_, file)| file).collect::<Vec<_>>().join(", ");
    named.or_else(|| Some(files()).filter(|files| !files.is_empty()))
}

/// The call's own description, then its command, query or pattern, or what a patch does. File contents stay out of it.
pub(crate) fn text(arguments: &Value) -> Option<String> {
    let words = arguments["command"].as_array().map(|words| words.iter().filter_map(Value::as_str).collect::<Vec<_>>());
    let command = words.map(|words| words.join(" "));
    let named = ["/command", "/cmd", "/query", "/pattern"].iter().find_map(|key| text_at(arguments, key));
    let command = command.as_deref().or(named).or(arguments.as_str());
    let command = command.filter(|command| !command.trim_start().starts_with(PATCH_START));
    let changes: Vec<String> =
        changes(arguments).filter(|_| command.is_none()).map(|(verb, file)| format!("{verb} {file}")).collect();
    join(text_at(arguments, "/description").into_iter().chain(command).chain(changes.iter().map(String::as_str)))
}

/// Each with its verb. A patch may also stand inside a shell command.
fn changes(arguments: &Value) -> impl Iterator<Item = (&'static str, &str)> {
    let members = ["input", "patch", "patchText", "command", "cmd"].into_iter().map(|key| &arguments[key]);
    let texts = [arguments].into_iter().chain(members).chain(list(&arguments["command"])).filter_map(Value::as_str);
    let lines = texts.filter_map(|text| Some(text.split_once(PATCH_START)?.1)).flat_map(str::lines);
    lines.filter_map(|line| CHANGES.iter().find_map(|&(mark, verb)| Some((verb, line.strip_prefix(mark)?.trim_end()))))
}
