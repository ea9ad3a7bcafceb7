//! What a hook says of an event whose secrets it has removed.

use serde::{Deserialize, Serialize};
use whosent_evidence::Hash;

use crate::event::Event;

/// The member of an event that holds its [`Original`].
const MEMBER: &str = "original";

/// What an event was like before its secrets were removed. Without it, a hook's report would seem to contradict the
/// transcript's and the gateway's, or would not be joined to them.
#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Original {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub arguments: Option<Hash>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub result: Option<Hash>,
    /// Of the text's [`words`], in characters.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub length: Option<usize>,
}

impl Original {
    pub fn add_to(self, event: &mut Event) {
        if self != Self::default() {
            event.extra.extend(serde_json::to_value(self).map(|original| (MEMBER.into(), original)));
        }
    }

    /// Only a hook may state one. From any other source the member stays, as an unknown one.
    pub fn take_from(event: &mut Event, is_from_hook: bool) -> Self {
        let stated = event.extra.get(MEMBER).filter(|_| is_from_hook);
        let Some(original) = stated.and_then(|stated| Self::deserialize(stated).ok()) else { return Self::default() };
        event.extra.remove(MEMBER);
        original
    }
}

/// A message's text as every route has it. Only a transcript marks where an image or a file stood among the words.
pub fn words(text: &str) -> String {
    let is_words =
        |line: &&str| !["[image]", "[file]", "[audio]", "</image>"].contains(line) && !line.starts_with("<image");
    text.lines().filter(is_words).collect::<Vec<_>>().join("\n").trim().into()
}
