//! The one way in: every source describes what happened as an [`Event`].

use serde::Serialize;
use serde_json::{Map, Value};

use crate::{Outcome, Person, Timestamp};

/// What a source says happened, before secrets are removed and grades given. Only `kind` is required.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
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
    /// From the person outward; the last one acted.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub agents: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub recipient: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tool: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub resource: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub outcome: Option<Outcome>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
    /// Readable text: the prompt, the reply, the task or a line on what a call does.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub arguments: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub result: Option<Value>,
    /// The ciphertext of an agent-to-agent message.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub transport: Option<String>,
    /// Members that this release does not know.
    #[serde(flatten)]
    pub extra: Map<String, Value>,
}
