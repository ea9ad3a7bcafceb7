//! The sizes that content is cut to. What was cut says so.

use serde_json::{Map, Value};
use whosent_evidence::{Summary, json};
use whosent_redact::without_secrets;

use crate::Error;

const MAX_SUMMARY_BYTES: usize = 2 << 10;
const MAX_DETAIL_BYTES: usize = 256 << 10;
/// For ids, names and resources. PostgreSQL cannot index much more than twice this.
pub(crate) const MAX_NAME_BYTES: usize = 1 << 10;
pub(crate) const MAX_AFFECTED: usize = 1000;
pub(crate) const MAX_AGENTS: usize = 64;
pub(crate) const MAX_TRANSPORT_BYTES: usize = 1 << 20;

pub fn summarise(text: &str) -> Summary {
    Summary { text: start_of(text, MAX_SUMMARY_BYTES).to_owned(), cut: text.len() > MAX_SUMMARY_BYTES }
}

pub(crate) fn cut_name(text: &str) -> String {
    if text.len() <= MAX_NAME_BYTES { text.to_owned() } else { format!("{}…", start_of(text, MAX_NAME_BYTES - 3)) }
}

fn start_of(text: &str, bytes: usize) -> &str {
    &text[..text.floor_char_boundary(bytes)]
}

/// The `detail` part. A member that is too large or too deep becomes the start of its text, and is listed in `cut`.
pub fn detail(members: Vec<(&'static str, Value)>) -> Option<Map<String, Value>> {
    const ROOM_FOR_NAMES: usize = 256;
    let mut sized: Vec<_> = members.into_iter().map(|(name, value)| (name, value.to_string(), value)).collect();
    // The small members go first and stay whole, and the large ones share what is left.
    sized.sort_by_key(|(_, text, _)| text.len());
    let mut detail = Map::new();
    let mut cut = Vec::new();
    let mut room = MAX_DETAIL_BYTES - ROOM_FOR_NAMES;
    let count = sized.len();
    for (done, (name, text, value)) in sized.into_iter().enumerate() {
        let share = room / (count - done);
        if text.len() <= share && json::check_input(&text).is_ok() {
            room -= text.len();
            detail.insert(name.into(), value);
        } else {
            room -= share;
            detail.insert(name.into(), fit_as_json_string(value.as_str().unwrap_or(&text), share).into());
            cut.push(name);
        }
    }
    if !cut.is_empty() {
        detail.insert("cut".into(), cut.into());
    }
    (!detail.is_empty()).then_some(detail)
}

pub(crate) fn fit_as_json_string(text: &str, bytes: usize) -> &str {
    let mut used = "\"\"".len();
    let overflows = |&(_, character): &(usize, char)| {
        used += match character {
            '"' | '\\' | '\n' | '\r' | '\t' => 2,
            '\0'..='\u{1f}' => 6,
            _ => character.len_utf8(),
        };
        used > bytes
    };
    text.char_indices().find(overflows).map_or(text, |(end, _)| &text[..end])
}

/// For names from a token. A verifier compares them with it, so they must be stored unchanged.
pub(crate) fn require_storable<'a>(names: impl IntoIterator<Item = &'a str>) -> Result<(), Error> {
    let is_storable = |(at, name): (usize, &str)| {
        at < MAX_AGENTS && !name.trim().is_empty() && !name.contains(char::is_control) && clean(name) == name
    };
    let problem = "a token names over 64 agents, or a name in it is blank, is over 1 KiB or looks like a secret";
    names.into_iter().enumerate().all(is_storable).then_some(()).ok_or_else(|| Error::Invalid(problem.into()))
}

pub(crate) fn clean(name: &str) -> String {
    cut_name(&without_secrets(name))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_summary_is_cut_between_characters() {
        let summary = summarise(&"한".repeat(1000));
        assert_eq!((summary.text.len(), summary.cut), (2046, true));
        assert!(!summarise(&"a".repeat(2048)).cut);
    }

    #[test]
    fn a_detail_fits_however_its_text_is_escaped() {
        for filler in ["a", "\"", "\u{1}", "😀"] {
            let members = vec![("result", filler.repeat(300_000).into()), ("arguments", json!({"id": 42}))];
            let detail = Value::from(detail(members).unwrap());
            assert!((MAX_DETAIL_BYTES - 512..=MAX_DETAIL_BYTES).contains(&detail.to_string().len()));
            assert_eq!((&detail["arguments"], &detail["cut"]), (&json!({"id": 42}), &json!(["result"])));
        }
    }
}
