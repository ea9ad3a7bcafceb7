//! What every format's reader yields, before anything is linked.

use serde_json::Value;
use whosent_analysis::{event::Event, gaps::is_ciphertext};
use whosent_evidence::{Author, Gap, Holder, Hole, Kind, Outcome, Timestamp};

use crate::{describe, json::strip_blobs};

pub(crate) struct Item {
    /// The thread of the agent that this is about. A main agent's thread is its session.
    pub thread: String,
    pub time: Option<Timestamp>,
    /// Unique across all transcripts. A result, and what a call reached, have their call's.
    pub id: String,
    pub body: Body,
}

pub(crate) enum Body {
    /// What the transcript says about the thread itself.
    Agent(Agent),
    /// A provider's id for this point of the thread, by which a later request may continue it.
    Reference(String),
    /// What the agent was told: a person's prompt, or a sub-agent's copy of its task.
    Told(Message),
    /// What the person wrote, even to a sub-agent.
    Typed(String),
    /// The thread's copy of another agent's message that does not replace its task.
    Heard(Message),
    Note(Note),
    Call(Call),
    Result(Output),
    /// How that call ended after all, or the arguments that it really had. Null arguments were replaced by unknown ones.
    Ran {
        call_id: String,
        outcome: Option<Outcome>,
        arguments: Option<Value>,
    },
    /// The person allowed or refused that call.
    Decision {
        call_id: String,
        kind: Kind,
        text: &'static str,
    },
    /// The person's words in that call's result.
    Answer {
        call_id: String,
        text: String,
    },
    /// That call started or addressed this other agent.
    Reached {
        call_id: String,
        agent: Address,
        name: Option<String>,
    },
    /// From a format that says all about an event in one place.
    Whole(Box<Event>),
}

#[derive(Clone, Default)]
pub(crate) struct Agent {
    /// The main agent's name, which is the product's.
    pub product: &'static str,
    /// `None` for a main agent.
    pub parent: Option<String>,
    pub session: Option<String>,
    pub name: Option<String>,
    /// The agent's place in a team, such as `/root/tester`.
    pub path: Option<String>,
    /// The id of the call that started it.
    pub started_by: Option<String>,
    /// The [`Body::Reference`] that it goes on from.
    pub continues: Option<String>,
    /// The provider's or the caller's id for the user. A person who is named at import comes before it.
    pub account: Option<String>,
    /// Whether its `parent` is known, and not only assumed.
    pub is_placed: bool,
    /// Whether its history may be a copy of another session's.
    pub may_be_copy: bool,
}

/// Anything but an instruction, a call or a result.
#[derive(Clone, Default)]
pub(crate) struct Note {
    /// A [`Kind`], or the format's own word for what it is.
    pub kind: String,
    pub text: Option<String>,
    pub author: Option<Author>,
    pub model: Option<String>,
    pub content: Option<Value>,
    pub hole: Option<Hole>,
    /// The note is left out if this thread or [`Body::Reference`] is among the files.
    pub unless_found: Option<String>,
}

pub(crate) struct Call {
    /// As the model gave it.
    pub call_id: Option<String>,
    pub kind: Kind,
    pub tool: String,
    pub arguments: Value,
    pub model: Option<String>,
    pub message: Option<Message>,
    /// Whom the arguments address, or the type of agent that they ask for.
    pub addressee: Option<String>,
}

#[derive(Default)]
pub(crate) struct Output {
    /// With none, it answers the oldest open call of `tool`, or else the newest call.
    pub call_id: Option<String>,
    pub tool: Option<String>,
    pub content: Option<Value>,
    pub outcome: Option<Outcome>,
    pub hole: Option<Hole>,
    /// Whether the provider ran the tool, so that this is part of the model's answer.
    pub is_hosted: bool,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Address {
    Thread(String),
    Path(String),
}

pub(crate) enum Message {
    Readable(String),
    Sealed(String, Holder),
}

impl Body {
    pub fn note(kind: Kind, text: Option<String>, hole: Option<Hole>) -> Option<Self> {
        let author = (kind == Kind::Context).then_some(Author::Harness);
        (text.is_some() || hole.is_some())
            .then(|| Self::Note(Note { kind: kind.to_string(), text, author, hole, ..Note::default() }))
    }

    pub fn approval(call_id: &str) -> Self {
        Self::Decision { call_id: call_id.into(), kind: Kind::Approval, text: "Allowed this call." }
    }

    pub fn refusal(call_id: &str) -> Self {
        Self::Decision { call_id: call_id.into(), kind: Kind::Override, text: "Refused this call." }
    }

    /// The call that this tells more about.
    pub fn call_id(&self) -> Option<&str> {
        match self {
            Self::Result(output) => output.call_id.as_deref(),
            Self::Ran { call_id, .. }
            | Self::Decision { call_id, .. }
            | Self::Answer { call_id, .. }
            | Self::Reached { call_id, .. } => Some(call_id),
            _ => None,
        }
    }

    /// The event for something that was said. What a sub-agent is told comes from another agent, not from the person.
    pub fn into_message(self, base: Event) -> Option<Event> {
        let as_kind = |kind: Kind, author| Event { kind: kind.to_string(), author, ..base.clone() };
        let prompt = || Event { call_id: None, tool: None, ..as_kind(Kind::Prompt, None) };
        Some(match self {
            Self::Told(message) if base.agents.len() <= 1 => message.put_into(prompt()),
            Self::Told(message) | Self::Heard(message) => message.put_into(as_kind(Kind::Context, Some(Author::Agent))),
            Self::Typed(text) | Self::Answer { text, .. } => Event { text: Some(text), ..prompt() },
            Self::Decision { call_id, kind, text } => {
                Event { call_id: Some(call_id), text: Some(text.into()), ..as_kind(kind, None) }
            }
            Self::Note(Note { kind, text, author, model, content, hole, .. }) => {
                Event { kind, text, author, model: model.or(base.model.clone()), result: content, hole, ..base }
            }
            _ => return None,
        })
    }

    pub fn reply(text: Option<String>, model: Option<&str>) -> Option<Self> {
        let reply = Note { kind: Kind::Reply.to_string(), model: model.map(Into::into), ..Note::default() };
        text.map(|text| Self::Note(Note { text: Some(text), ..reply }))
    }

    pub fn prompt(text: Option<String>) -> Option<Self> {
        text.map(|text| Self::Told(Message::Readable(text)))
    }

    /// Reasoning or a compaction, with the field that may seal it. Words in that field are read as words.
    pub fn maybe_sealed(kind: Kind, text: Option<String>, blob: Option<&str>, holder: Holder) -> Option<Self> {
        let (words, is_sealed) = match blob {
            Some(blob) if blob.trim().contains(' ') || !blob.is_ascii() => (Some(blob), false),
            _ => (None, blob.is_some()),
        };
        let text = crate::json::join(text.as_deref().into_iter().chain(words));
        let gap = match kind {
            Kind::Compaction => text.is_none().then_some(Gap::OpaqueCompaction),
            _ => is_sealed.then_some(Gap::SealedReasoning),
        };
        Self::note(kind, text, gap.map(|gap| Hole::new(gap, holder)))
    }

    /// Context that the provider keeps under `id`.
    pub fn held(id: &str, holder: Holder, until: Option<Timestamp>) -> Self {
        let hole = Some(Hole { until, ..Hole::new(Gap::ProviderState, holder) });
        Self::Note(Note { kind: Kind::Gap.to_string(), hole, unless_found: Some(id.into()), ..Note::default() })
    }

    /// Of a type that this release does not know.
    pub fn unknown(format: &str, word: &str, content: &Value) -> Self {
        let mut content = content.clone();
        let hole = strip_blobs(&mut content).then_some(Hole::new(Gap::Other, Holder::Provider));
        Self::Note(Note { kind: format!("{format}.{word:.100}"), content: Some(content), hole, ..Note::default() })
    }
}

impl Call {
    pub fn of_tool(call_id: Option<String>, tool: &str, arguments: Value, model: Option<&str>) -> Self {
        let tool = tool.into();
        let model = model.map(Into::into);
        Self { call_id, kind: Kind::ToolCall, tool, arguments, model, message: None, addressee: None }
    }

    /// Codex tells only the command that ran, so other members stay.
    pub fn replace_arguments(&mut self, ran: &Value) {
        match (&mut self.arguments, ran) {
            (Value::Object(own), Value::Object(ran)) if ran.keys().eq(["cmd"]) => own.extend(ran.clone()),
            (_, Value::Null) => {}
            (own, ran) => *own = ran.clone(),
        }
    }

    pub fn into_event(mut self, base: Event) -> Event {
        strip_blobs(&mut self.arguments);
        let event = Event {
            kind: self.kind.to_string(),
            call_id: self.call_id,
            tool: Some(self.tool),
            resource: describe::resource(&self.arguments),
            text: describe::text(&self.arguments),
            arguments: Some(self.arguments).filter(|arguments| !arguments.is_null()),
            model: self.model.or(base.model),
            ..base
        };
        self.message.into_iter().fold(event, |event, message| message.put_into(event))
    }
}

impl Output {
    pub fn into_event(mut self, base: Event) -> Event {
        let is_sealed = self.content.as_mut().is_some_and(strip_blobs);
        let hole = self.hole.or(is_sealed.then_some(Hole::new(Gap::ResultNotRecorded, Holder::Provider)));
        Event { kind: Kind::ToolResult.to_string(), result: self.content, outcome: self.outcome, hole, ..base }
    }
}

impl Message {
    pub fn judge(text: String, holder: Holder) -> Self {
        if is_ciphertext(&text) { Self::Sealed(text, holder) } else { Self::Readable(text) }
    }

    /// Equal at the sender's and the recipient's end.
    pub fn fingerprint(&self) -> Fingerprint {
        let (Self::Readable(text) | Self::Sealed(text, _)) = self;
        fingerprint(&[text.trim()])
    }

    pub fn put_into(self, event: Event) -> Event {
        match self {
            Self::Readable(text) => Event { text: Some(text), ..event },
            Self::Sealed(ciphertext, holder) => Event {
                text: None,
                hole: Some(Hole::sealed(&ciphertext, holder)),
                transport: Some(ciphertext),
                ..event
            },
        }
    }
}

pub(crate) fn graver(one: Option<Outcome>, other: Option<Outcome>) -> Option<Outcome> {
    Outcome::GRAVEST_FIRST.into_iter().find(|&outcome| [one, other].contains(&Some(outcome)))
}

pub(crate) type Fingerprint = whosent_evidence::Hash;

pub(crate) fn fingerprint(pieces: &[&str]) -> Fingerprint {
    Fingerprint::of(&pieces.iter().flat_map(|piece| [piece.as_bytes(), b"\0"]).collect::<Vec<_>>())
}

/// A name for something that has none, or only a provider's.
pub(crate) fn short_name(prefix: &str, pieces: &[&str]) -> String {
    format!("{prefix}-{:.16}", fingerprint(pieces).to_string())
}
