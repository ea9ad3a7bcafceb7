//! Finds the lines that `--fork-session` copied. All get the new session's id, and only the model's lines still name
//! the old session.

use std::collections::HashMap;

use serde_json::Value;

use crate::json::{owned_at, text_at};

/// The session that each copied line came from, by its `uuid`. It reads only to the end of the copy.
pub(crate) fn origins(lines: impl Iterator<Item = Value>) -> HashMap<String, String> {
    let mut origins = HashMap::new();
    let mut origin = None::<String>;
    // The lines of a turn that the model has not answered yet.
    let mut unanswered = Vec::new();
    for line in lines {
        let Some(uuid) = owned_at(&line, "/uuid") else { continue };
        if line["type"] == "assistant" && text_at(&line, "/message/model") != Some("<synthetic>") {
            origin = owned_at(&line, "/requestSessionId").filter(|session| line["sessionId"] != session.as_str());
            let Some(origin) = &origin else { break };
            origins.extend(unanswered.drain(..).chain([uuid]).map(|uuid| (uuid, origin.clone())));
        } else if let Some(origin) = origin.as_ref().filter(|_| unanswered.is_empty() && !starts_a_turn(&line)) {
            origins.insert(uuid, origin.clone());
        } else {
            unanswered.push(uuid);
        }
    }
    origins
}

fn starts_a_turn(line: &Value) -> bool {
    line["type"] == "user" && line.get("turnPromptId").is_some()
}
