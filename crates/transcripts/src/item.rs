//! What every format's reader yields, before anything is linked.

use serde_json::Value;
use whosent_evidence::{Kind, Outcome, Timestamp};

pub(crate) struct Item {
    /// The thread of the agent that this is about. A main agent's thread is its session.
    pub thread: String,
    pub time: Option<Timestamp>,
    pub body: Body,
}

pub(crate) enum Body {
    /// What the transcript says about the thread itself.
    Agent(Agent),
    /// What the agent was told: a person's prompt, or a sub-agent's copy of its task.
    Told {
        id: String,
        message: Message,
    },
    Reply {
        id: String,
        text: String,
        model: Option<String>,
    },
    Call(Call),
    Result {
        call: String,
        output: Value,
        outcome: Option<Outcome>,
    },
    /// That call started or addressed this other agent.
    Reached {
        call: String,
        agent: Address,
        name: Option<String>,
    },
}

#[derive(Clone, Default)]
pub(crate) struct Agent {
    /// The main agent's name, which is the product's.
    pub product: &'static str,
    /// `None` for a main agent.
    pub parent: Option<String>,
    pub session: Option<String>,
    pub name: Option<String>,
    /// Its place in a Codex team, such as `/root/tester`.
    pub path: Option<String>,
    /// The id of the call that started it.
    pub started_by: Option<String>,
}

pub(crate) struct Call {
    /// Unique across all transcripts.
    pub id: String,
    /// As the model gave it.
    pub call_id: String,
    pub kind: Kind,
    pub tool: String,
    pub arguments: Value,
    pub model: Option<String>,
    /// For a call that has no separate result.
    pub outcome: Option<Outcome>,
    pub message: Option<Message>,
    /// Whom the arguments address, or the type of agent that they ask for.
    pub addressee: Option<String>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Address {
    Thread(String),
    Path(String),
}

pub(crate) enum Message {
    Readable(String),
    Sealed(String),
}

impl Message {
    /// Goes by the value: some providers put plain text in a field that is named as encrypted.
    pub fn judge(text: String) -> Self {
        let is_base64url = |byte: u8| byte.is_ascii_alphanumeric() || b"-_=".contains(&byte);
        if text.starts_with("gAAAAA") && text.bytes().all(is_base64url) {
            Self::Sealed(text)
        } else {
            Self::Readable(text)
        }
    }

    /// Equal at the sender's and the recipient's end.
    pub fn fingerprint(&self) -> Fingerprint {
        let (Self::Readable(text) | Self::Sealed(text)) = self;
        fingerprint(&[text.trim()])
    }
}

pub(crate) type Fingerprint = whosent_evidence::Hash;

pub(crate) fn fingerprint(pieces: &[&str]) -> Fingerprint {
    Fingerprint::of(&pieces.iter().flat_map(|piece| [piece.as_bytes(), b"\0"]).collect::<Vec<_>>())
}

/// The non-empty string at a JSON pointer.
pub(crate) fn text_at<'a>(value: &'a Value, pointer: &str) -> Option<&'a str> {
    value.pointer(pointer)?.as_str().filter(|text| !text.is_empty())
}

pub(crate) fn owned_at(value: &Value, pointer: &str) -> Option<String> {
    text_at(value, pointer).map(str::to_owned)
}

pub(crate) fn time_at(value: &Value, pointer: &str) -> Option<Timestamp> {
    Timestamp::from_rfc3339(text_at(value, pointer)?).ok()
}

/// The pieces of a message's content, which is a string or a list of parts. An image stands as a marker.
pub(crate) fn texts(content: &Value) -> impl Iterator<Item = &str> {
    let parts = content.as_array().into_iter().flatten().filter_map(|part| match text_at(part, "/type") {
        Some("image" | "input_image") => Some("[image]"),
        _ => text_at(part, "/text"),
    });
    content.as_str().into_iter().chain(parts).filter(|text| !text.trim().is_empty())
}

pub(crate) fn join<'a>(texts: impl Iterator<Item = &'a str>) -> Option<String> {
    Some(texts.collect::<Vec<_>>().join("\n")).filter(|text| !text.is_empty())
}
