//! A JSON object from an upstream, read no further than the gateway needs.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{
    Value,
    value::{RawValue, to_raw_value},
};

use crate::events::without_mark;

pub const RELATED_TASK: &str = "io.modelcontextprotocol/related-task";

/// A message's members stay as they were written, so that no number is rounded and half an emoji does no harm. Of a
/// repeated member the last counts, as in the clients' own readers.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Message(BTreeMap<String, Box<RawValue>>);

impl Message {
    pub fn read(json: &[u8]) -> Option<Self> {
        serde_json::from_str(&String::from_utf8_lossy(without_mark(json))).ok()
    }

    /// As [`Self::read`], unless clients could take it for a request as well as for an answer.
    pub fn read_rpc(json: &[u8]) -> Option<Self> {
        Self::read(json).filter(|one| ["method", "result", "error"].iter().filter(|name| one.has(name)).count() <= 1)
    }

    /// `None` if it is absent, `null`, or not of that type.
    pub fn get<T: DeserializeOwned>(&self, name: &str) -> Option<T> {
        serde_json::from_str::<Option<T>>(self.0.get(name)?.get()).ok()?
    }

    /// Empty unless that member is an object.
    pub fn inner(&self, name: &str) -> Self {
        self.get(name).unwrap_or_default()
    }

    pub fn has(&self, name: &str) -> bool {
        self.0.get(name).is_some_and(|member| member.get() != "null")
    }

    pub fn is(&self, name: &str, word: &str) -> bool {
        self.get::<String>(name).is_some_and(|text| text == word)
    }

    pub fn set(&mut self, name: &str, value: &impl Serialize) {
        self.0.extend(to_raw_value(value).ok().map(|value| (name.into(), value)));
    }

    pub fn id(&self) -> Option<Value> {
        self.get("id")
    }

    pub fn answers(&self, id: &Value) -> bool {
        !self.has("method") && self.id().is_some_and(|own| comparable(&own) == comparable(id))
    }

    /// For a result, or a request's parameters.
    pub fn related_task(&self) -> Option<String> {
        self.inner("_meta").inner(RELATED_TASK).get("taskId")
    }

    /// A member that holds what is not Unicode becomes its text.
    pub fn to_value(&self) -> Value {
        let value = |raw: &RawValue| serde_json::from_str(raw.get()).unwrap_or_else(|_| raw.get().into());
        Value::Object(self.0.iter().map(|(name, raw)| (name.clone(), value(raw))).collect())
    }

    /// In JSON, a line break can only be white space.
    pub fn to_line(&self) -> String {
        serde_json::to_string(self).unwrap_or_default().replace(['\n', '\r'], " ")
    }
}

/// JavaScript answers the id `1.0` with `1`.
pub fn comparable(id: &Value) -> Value {
    id.as_f64().map_or_else(|| id.clone(), Value::from)
}
