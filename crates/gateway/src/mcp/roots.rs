//! A command may take a client's roots in place of the folders that it was started with. They must only narrow those.

use std::path::PathBuf;

use serde_json::{Value, json};
use url::Url;
use whosent_identity::{Target, Upstream};

use super::{Message, request::is_spelled};

/// The folders within which roots may lie: those that the operator named for it, or else those among the arguments.
pub fn folders_of(upstream: &Upstream) -> Vec<PathBuf> {
    if !upstream.roots_within.is_empty() {
        return upstream.roots_within.iter().map(PathBuf::from).collect();
    }
    let Target::Command(words) = &upstream.target else { return Vec::new() };
    let values = words.iter().skip(1).map(|word| word.split_once('=').map_or(word.as_str(), |(_, value)| value));
    let path = |text: &str| match text.strip_prefix("~/").zip(std::env::home_dir()) {
        Some((rest, home)) => home.join(rest),
        None => text.into(),
    };
    values.filter_map(|value| path(value).canonicalize().ok()).filter(|path| path.is_dir()).collect()
}

/// Cuts the roots in an answer, or in the input of a repeated call, to what lies within `folders`. With no folders,
/// no root is left.
pub fn confine(message: &mut Message, folders: &[PathBuf]) {
    if let Some(result) = message.get("result").and_then(|result| confined(&result, folders)) {
        message.set("result", &result);
    }
    let mut params = message.inner("params");
    if let Some(mut responses) = params.get::<serde_json::Map<String, Value>>("inputResponses") {
        for answer in responses.values_mut() {
            *answer = confined(answer, folders).unwrap_or_else(|| answer.take());
        }
        params.set("inputResponses", &responses);
        message.set("params", &params);
    }
}

/// `None` if it names no roots.
fn confined(answer: &Value, folders: &[PathBuf]) -> Option<Value> {
    let (_, roots) = answer.as_object()?.iter().find(|(name, _)| is_spelled(name, "roots"))?;
    let mut kept = Vec::new();
    for root in roots.as_array().into_iter().flatten() {
        let path = root["uri"].as_str().and_then(|uri| Url::parse(uri).ok()?.to_file_path().ok()?.canonicalize().ok());
        let shared = folders.iter().filter_map(|folder| match path.as_ref()? {
            path if path.starts_with(folder) => Some(path),
            path => folder.starts_with(path).then_some(folder),
        });
        let name = root["name"].as_str().unwrap_or_default();
        kept.extend(shared.filter_map(|path| Some(json!({"uri": Url::from_file_path(path).ok()?, "name": name}))));
    }
    Some(json!({"roots": kept}))
}
