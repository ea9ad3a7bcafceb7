//! Picks values out of JSON whose shape cannot be relied on.

use serde_json::Value;
use whosent_analysis::gaps::is_ciphertext;
use whosent_evidence::Timestamp;

const SEALED: &str = "[sealed]";
/// What holds it adds a few levels, and the whole must still be read back.
const MAX_INNER_DEPTH: usize = 48;

/// The non-empty string at a JSON pointer with no escapes. `Value::pointer` would copy each of its steps.
pub(crate) fn text_at<'a>(value: &'a Value, pointer: &str) -> Option<&'a str> {
    let step = |value: &'a Value, name: &str| value.get(name).or_else(|| value.get(name.parse::<usize>().ok()?));
    pointer.split('/').skip(1).try_fold(value, step)?.as_str().filter(|text| !text.is_empty())
}

pub(crate) fn owned_at(value: &Value, pointer: &str) -> Option<String> {
    text_at(value, pointer).map(str::to_owned)
}

/// The first of these members that has a value.
pub(crate) fn first_of<'a>(value: &'a Value, names: &[&str]) -> &'a Value {
    names.iter().map(|name| &value[name]).find(|member| is_filled(member)).unwrap_or(&Value::Null)
}

pub(crate) fn first_text(value: &Value, names: &[&str]) -> Option<String> {
    first_of(value, names).as_str().map(str::to_owned)
}

pub(crate) fn is_filled(value: &Value) -> bool {
    match value {
        Value::Null => false,
        Value::String(text) => !text.is_empty(),
        Value::Array(items) => !items.is_empty(),
        Value::Object(members) => !members.is_empty(),
        Value::Bool(_) | Value::Number(_) => true,
    }
}

pub(crate) fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// A list's elements, or else the value alone.
pub(crate) fn one_or_many(value: &Value) -> &[Value] {
    match value {
        Value::Null | Value::Array(_) => list(value),
        _ => std::slice::from_ref(value),
    }
}

/// RFC 3339, or Unix seconds.
pub(crate) fn time_of(value: &Value) -> Option<Timestamp> {
    let from_seconds =
        || Some(Timestamp::from_micros((value.as_f64().filter(|&seconds| seconds < 1e11)? * 1e6) as i64));
    value.as_str().map_or_else(from_seconds, |text| Timestamp::from_rfc3339(text).ok())
}

/// JSON that was put into a string, or else the value itself. JSON that is nested too deeply stays a string.
pub(crate) fn unpacked(value: &Value) -> Value {
    let shallow = |text: &&str| text.len() <= MAX_INNER_DEPTH || cut_to_depth(text, MAX_INNER_DEPTH).is_none();
    value.as_str().filter(shallow).and_then(|text| serde_json::from_str(text).ok()).unwrap_or_else(|| value.clone())
}

/// The pieces of a message's content, which is a string or a list of parts. Any other medium stands as a marker.
pub(crate) fn texts(content: &Value) -> impl Iterator<Item = &str> {
    content
        .as_str()
        .filter(|text| !text.trim().is_empty())
        .into_iter()
        .chain(list(content).iter().filter_map(text_of_part))
}

pub(crate) fn text_of_part(part: &Value) -> Option<&str> {
    let text = match text_at(part, "/type") {
        Some("image" | "input_image" | "image_url") => Some("[image]"),
        Some("audio" | "input_audio") => Some("[audio]"),
        Some("document" | "file" | "input_file" | "video") => Some("[file]"),
        _ => first_of(part, &["text", "refusal"]).as_str().or(part.as_str()),
    };
    text.filter(|text| !text.trim().is_empty())
}

pub(crate) fn join<'a>(texts: impl Iterator<Item = &'a str>) -> Option<String> {
    Some(texts.collect::<Vec<_>>().join("\n")).filter(|text| !text.is_empty())
}

/// Every value of a member of that name, at any depth.
pub(crate) fn members_named<'a>(value: &'a Value, name: &str) -> Vec<&'a Value> {
    match value {
        Value::Array(items) => items.iter().flat_map(|item| members_named(item, name)).collect(),
        Value::Object(members) => {
            members.get(name).into_iter().chain(members.values().flat_map(|one| members_named(one, name))).collect()
        }
        _ => Vec::new(),
    }
}

/// Puts a marker in the place of each of a provider's blobs and inline files. Returns whether a blob was there.
pub(crate) fn strip_blobs(value: &mut Value) -> bool {
    const LONGEST_KEPT_FILE: usize = 1024;
    let inline = regex::regex!(r"(?-u:(gAAAAA[\w=-]{20,})|data:[\w/+.-]+;base64,[\w+/=]{64,})");
    let mut was_sealed = false;
    match value {
        Value::String(text) => {
            let marker = |found: &regex::Captures<'_>| {
                was_sealed |= found.get(1).is_some();
                if found.get(1).is_some() { SEALED } else { "[file]" }
            };
            if inline.is_match(text) {
                *text = inline.replace_all(text, marker).into_owned();
            }
        }
        Value::Array(items) => items.iter_mut().for_each(|item| was_sealed |= strip_blobs(item)),
        Value::Object(members) => {
            for (name, member) in members {
                let text = member.as_str().unwrap_or_default();
                let is_for_blobs =
                    name.starts_with("encrypted_") || name.ends_with("_signature") || name == "thoughtSignature";
                if is_for_blobs && is_ciphertext(text) {
                    *member = SEALED.into();
                    was_sealed = true;
                } else if ["data", "base64"].contains(&name.as_str())
                    && text.len() > LONGEST_KEPT_FILE
                    && !text.contains(' ')
                {
                    *member = "[file]".into();
                } else {
                    was_sealed |= strip_blobs(member);
                }
            }
        }
        _ => {}
    }
    was_sealed
}

/// The JSON text with a marker for each array or object that lies deeper than `depth`. `None` if there is none.
pub(crate) fn cut_to_depth(json: &str, depth: usize) -> Option<String> {
    let mut cut = String::new();
    let mut copied_to = 0;
    let mut level = 0_usize;
    let mut is_in_string = false;
    let mut is_escaped = false;
    for (at, byte) in json.bytes().enumerate() {
        match byte {
            _ if std::mem::take(&mut is_escaped) => {}
            b'\\' => is_escaped = is_in_string,
            b'"' => is_in_string = !is_in_string,
            _ if is_in_string => {}
            b'[' | b'{' => {
                level += 1;
                if level == depth + 1 {
                    cut.extend([&json[copied_to..at], "\"[nested too deeply]\""]);
                    copied_to = json.len();
                }
            }
            b']' | b'}' => {
                copied_to = if level == depth + 1 { at + 1 } else { copied_to };
                level = level.saturating_sub(1);
            }
            _ => {}
        }
    }
    (!cut.is_empty()).then(|| cut + &json[copied_to..])
}
