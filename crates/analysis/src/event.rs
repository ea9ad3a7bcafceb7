//! The one way in: every source describes what happened as an [`Event`].

use std::{collections::BTreeMap, sync::Arc};

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use whosent_evidence::{Author, Gap, Holder, Hole, Kind, Outcome, Person, Route, Timestamp};

use crate::gaps::is_ciphertext;

/// What a source says happened, before secrets are removed and grades given. Only `kind` is required.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Event {
    pub kind: String,
    /// Chosen by the source, which can then send the event again without it being stored twice.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    /// Within a session, joins an action to its result and to other sources' reports of it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub call_id: Option<String>,
    /// The `id` of the same source's earlier event that led to this one, such as the task that the agent was given.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub caused_by: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub time: Option<Timestamp>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub session: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub person: Option<Person>,
    /// The people whom it affects, as opposed to the `person` who sent it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub about: Vec<AffectedPerson>,
    /// The application's own attributes of its span, and of the spans above. A policy can take affected persons from
    /// them, and they are not stored.
    #[serde(skip)]
    pub attributes: Arc<BTreeMap<String, Value>>,
    /// From the person outward; the last one acted.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub agents: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub recipient: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tool: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub resource: Option<String>,
    /// Set by the gateway, for a call that acts on several.
    #[serde(skip)]
    pub resources: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub outcome: Option<Outcome>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
    /// Readable text: the prompt, the reply, the task or a line on what a call does.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    /// Who wrote the text of a `context`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub author: Option<Author>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub arguments: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub result: Option<Value>,
    /// The ciphertext of an agent-to-agent message.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub transport: Option<String>,
    /// What the source knows to be missing here.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hole: Option<Hole>,
    /// The members that the source may word otherwise than another. A difference in them is no contradiction.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub approximate: Vec<String>,
    /// Set by Whosent's own readers.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub route: Option<Route>,
    /// Members that this release does not know.
    #[serde(flatten)]
    #[cfg_attr(feature = "openapi", schema(ignore, value_type = Object))]
    pub extra: Map<String, Value>,
}

/// A customer, an applicant or a patient, as a source names them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct AffectedPerson {
    pub subject: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub issuer: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub email: Option<String>,
}

impl Event {
    /// For all the events of one request.
    pub const MAX_REQUEST_BYTES: usize = 16 << 20;

    pub const APPROXIMATE: [&str; 6] = ["agents", "recipient", "tool", "resource", "arguments", "session"];

    /// Ciphertext never stays as the text of a task, and a message that nobody can read gets its hole.
    pub fn judged(mut self) -> Self {
        let kind = self.kind.trim().to_ascii_lowercase().parse().unwrap_or(Kind::Other);
        if !kind.is_agent_message() && kind != Kind::Prompt && self.author != Some(Author::Agent) {
            return self;
        }
        let is_transport = |text: &str| self.transport.as_deref() == Some(text) && !text.contains(char::is_whitespace);
        let ciphertext = self.text.take_if(|text| is_ciphertext(text) || is_transport(text));
        self.transport = self.transport.or(ciphertext);
        self.text = self.text.filter(|text| !text.trim().is_empty());
        let was_sent = kind.is_agent_message() && self.outcome.is_none_or(|outcome| outcome == Outcome::Success);
        let hole = match &self.transport {
            Some(ciphertext) => Some(Hole::sealed(ciphertext, Holder::Recipient)),
            None => was_sent.then_some(Hole::new(Gap::TextNotRecorded, Holder::Nobody)),
        };
        Self { hole: self.hole.or(hole.filter(|_| self.text.is_none())), ..self }
    }
}
