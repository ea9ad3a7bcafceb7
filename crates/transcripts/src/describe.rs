//! What a tool call touches and does, from the argument names that these agents' tools use.

use serde_json::Value;

use crate::json::{join, owned_at, text_at};

pub(crate) fn resource(arguments: &Value) -> Option<String> {
    let named =
        ["/file_path", "/notebook_path", "/url", "/uri", "/path"].iter().find_map(|key| owned_at(arguments, key));
    named.or_else(|| {
        let patch = arguments.as_str().or_else(|| text_at(arguments, "/input"))?;
        let file = |line| {
            ["*** Add File: ", "*** Update File: ", "*** Delete File: "].iter().find_map(|p| str::strip_prefix(line, p))
        };
        patch.lines().find_map(file).map(str::to_owned)
    })
}

/// The call's own description, then its command, query or pattern. File contents stay out of it.
pub(crate) fn text(arguments: &Value) -> Option<String> {
    let words = arguments["command"].as_array().map(|words| words.iter().filter_map(Value::as_str).collect::<Vec<_>>());
    let command = words.map(|words| words.join(" "));
    let script = arguments.as_str().filter(|script| !script.trim_start().starts_with("*** Begin Patch"));
    let named = ["/command", "/cmd", "/query", "/pattern"].iter().find_map(|key| text_at(arguments, key));
    join(text_at(arguments, "/description").into_iter().chain(command.as_deref().or(named).or(script)))
}
