//! What the readable parts hold.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, IntoStaticStr, VariantArray};

/// How well a record ties its action to a person, strongest first.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    Display,
    EnumString,
    IntoStaticStr,
    VariantArray,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Attribution {
    Verified,
    Asserted,
    Imported,
    None,
}

/// Whether an action lay within what its person directed.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    Display,
    EnumString,
    IntoStaticStr,
    VariantArray,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Authorisation {
    Authorised,
    Unauthorised,
    Unknown,
}

/// How a call ended. Sources may use the common synonyms.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Display, EnumString, IntoStaticStr, VariantArray)]
#[serde(rename_all = "snake_case")]
#[strum(ascii_case_insensitive)]
pub enum Outcome {
    #[strum(to_string = "success", serialize = "ok", serialize = "succeeded", serialize = "completed")]
    Success,
    #[strum(to_string = "error", serialize = "failure", serialize = "failed")]
    Error,
    #[strum(to_string = "denied", serialize = "refused", serialize = "rejected", serialize = "blocked")]
    Denied,
    #[strum(to_string = "timeout")]
    Timeout,
    #[strum(to_string = "cancelled", serialize = "canceled")]
    Cancelled,
}

impl Outcome {
    pub const UNSUCCESSFUL: [Self; 4] = [Self::Error, Self::Denied, Self::Timeout, Self::Cancelled];
}

/// The `facts` part.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Facts {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub attribution: Option<Attribution>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub authorisation: Option<Authorisation>,
    /// The name of the ingest key, or `import`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub call_id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub session: Option<String>,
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
    pub outcome: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
    /// The earlier records that this one relies on.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub refs: Vec<u64>,
    /// The source's own word, where the kind is `other`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source_kind: Option<String>,
    /// The source's time, where it lay in the future and `occurred` was clamped.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub claimed_time: Option<crate::Timestamp>,
    /// On a `sighting`: the members in which it differs from the first report of the call.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub contradicts: Vec<String>,
    /// On what Whosent writes about itself: what happened, as one word.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub change: Option<String>,
}

/// The `person` part. A person is an issuer and a subject; the name is a label.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Person {
    pub subject: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub issuer: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
}

impl Person {
    pub fn from_subject(subject: impl Into<String>) -> Self {
        Self { subject: subject.into(), issuer: None, name: None }
    }

    pub fn label(&self) -> &str {
        self.name.as_deref().unwrap_or(&self.subject)
    }
}

/// The `summary` part.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    pub text: String,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub cut: bool,
}

/// The `facts` of a `removal` record.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Removal {
    pub reason: RemovalReason,
    pub parts: Vec<String>,
    /// Inclusive pairs of indexes.
    pub ranges: Vec<(u64, u64)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum RemovalReason {
    Retention,
    Erasure,
}

impl Attribution {
    /// What the grade rests on, in words for a reader.
    pub fn meaning(self) -> &'static str {
        match self {
            Self::Verified => "A token chain leads to the person's sign-in at a trusted issuer.",
            Self::Asserted => "The source named the person, or its key belongs to them. Nothing proves it.",
            Self::Imported => "The person was named afterwards, when a transcript was imported.",
            Self::None => "A service account acted, or nobody was named.",
        }
    }
}

impl Authorisation {
    pub fn meaning(self) -> &'static str {
        match self {
            Self::Authorised => "The action lay within the person's directive.",
            Self::Unauthorised => "The action lay outside the person's directive.",
            Self::Unknown => "No directive is on record to judge the action by.",
        }
    }
}
