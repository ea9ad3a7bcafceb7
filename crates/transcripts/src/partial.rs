//! Saves the start of a session that is one JSON document, when the document is damaged or cut short.

use std::{collections::VecDeque, fmt};

use serde::{
    Deserializer,
    de::{DeserializeSeed, MapAccess, SeqAccess, Visitor},
};
use serde_json::{Map, Value};

use crate::Format;

/// The members and the whole messages that stand before the damage.
pub(crate) fn session(text: &str) -> Option<Value> {
    let mut members = Map::new();
    let _damaged = serde_json::Deserializer::from_str(text).deserialize_map(Members(&mut members));
    Some(Value::Object(members)).filter(|start| matches!(Format::of(start), Some(Format::GeminiCli | Format::Opencode)))
}

/// Keeps the elements that stand before any damage.
pub(crate) struct Elements<'a>(pub &'a mut VecDeque<Value>);

impl<'de> Visitor<'de> for Elements<'_> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("an array")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut array: A) -> Result<(), A::Error> {
        while let Some(element) = array.next_element()? {
            self.0.push_back(element);
        }
        Ok(())
    }
}

impl<'de> DeserializeSeed<'de> for Elements<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, array: D) -> Result<(), D::Error> {
        array.deserialize_seq(self)
    }
}

struct Members<'a>(&'a mut Map<String, Value>);

impl<'de> Visitor<'de> for Members<'_> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut object: A) -> Result<(), A::Error> {
        while let Some(name) = object.next_key::<String>()? {
            if name == "messages" {
                let mut messages = VecDeque::new();
                let read = object.next_value_seed(Elements(&mut messages));
                self.0.insert(name, Value::Array(messages.into()));
                read?;
            } else {
                self.0.insert(name, object.next_value()?);
            }
        }
        Ok(())
    }
}
