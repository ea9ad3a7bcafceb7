//! What the readable parts hold.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, IntoStaticStr, VariantArray};
use whosent_tokens::{
    directive::{Breach, Call},
    proof::IssuerKey,
};

use crate::{Declaration, Hash, Hole, Period, Timestamp};

/// The `source` of records that were read from transcripts. No ingest key can have this name.
pub const IMPORT_SOURCE: &str = "import";
/// The `source` of the gateway's records. No ingest key can have this name.
pub const GATEWAY_SOURCE: &str = "gateway";
/// How the `source` starts if an agent sent the record with its own token.
pub const TOKEN_SOURCE: &str = "agent:";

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
    /// A token chain leads to the person's sign-in at a trusted issuer.
    Verified,
    /// A source, its key or a local account names the person.
    Asserted,
    /// The person was named when a transcript was imported.
    Imported,
    /// A service account acted, or nobody was named.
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
    /// The action lay within the directive.
    Authorised,
    /// The action lay outside it.
    Unauthorised,
    /// No directive is on record.
    Unknown,
}

/// How a call ended. Sources may use the common synonyms.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display, EnumString, IntoStaticStr, VariantArray,
)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
#[strum(ascii_case_insensitive)]
pub enum Outcome {
    /// The call did what it was asked.
    #[strum(to_string = "success", serialize = "ok", serialize = "succeeded", serialize = "completed")]
    Success,
    /// The call ran, and failed.
    #[strum(to_string = "error", serialize = "failure", serialize = "failed")]
    Error,
    /// The call was not allowed to run.
    #[strum(to_string = "denied", serialize = "refused", serialize = "rejected", serialize = "blocked")]
    Denied,
    /// No answer came in time.
    #[strum(to_string = "timeout")]
    Timeout,
    /// The caller gave the call up.
    #[strum(to_string = "cancelled", serialize = "canceled")]
    Cancelled,
}

impl Outcome {
    /// Every outcome but success.
    pub const UNSUCCESSFUL: [Self; 4] = [Self::Error, Self::Denied, Self::Timeout, Self::Cancelled];

    /// Where one source reports several, the first of these holds. A call can fail after it was started well.
    pub const GRAVEST_FIRST: [Self; 5] = [Self::Denied, Self::Timeout, Self::Cancelled, Self::Error, Self::Success];

    /// Whether the word is one of those. An unknown word is not.
    pub fn is_unsuccessful(word: &str) -> bool {
        word.parse().is_ok_and(|outcome| Self::UNSUCCESSFUL.contains(&outcome))
    }
}

/// How a source came by a report. Plain events and the gateway's records have none.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Route {
    /// The agent's program called a hook.
    Hook,
    /// The report was read from the agent's own files.
    Transcript,
    /// The report came in OpenTelemetry's logs.
    Logs,
    /// The report came in OpenTelemetry's traces.
    Traces,
}

/// Who wrote a text that an agent was given, if not the person. What the person wrote is a prompt.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, Display)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Author {
    /// Another agent.
    Agent,
    /// The program that runs the agent.
    Harness,
    /// The source cannot tell.
    Unknown,
}

/// The `facts` part.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Facts {
    /// How well the record is tied to its person.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub attribution: Option<Attribution>,
    /// The verdict on an action.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub authorisation: Option<Authorisation>,
    /// Why it is `unauthorised`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub breach: Option<Breach>,
    /// The name of the ingest key, after `import:` if it sent an import; `import` or `gateway`; or `agent:` and the holder of the token that sent it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
    /// How the source came by the report.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub route: Option<Route>,
    /// On a `context`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub author: Option<Author>,
    /// The source's own id for the event.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    /// Ties a call to its result, and to other sources' reports of it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub call_id: Option<String>,
    /// The conversation or run that it belongs to.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub session: Option<String>,
    /// From the person outward; the last one acted.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub agents: Vec<String>,
    /// The agent that a message is addressed to.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub recipient: Option<String>,
    /// The tool that was called.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tool: Option<String>,
    /// Where the gateway sent the call.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub upstream: Option<String>,
    /// What the call acted on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub resource: Option<String>,
    /// Each resource of a call that acts on several. `resource` then lists them in one text.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub resources: Vec<String>,
    /// One of the words of [`Outcome`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub outcome: Option<String>,
    /// The model that the agent ran on.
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
    pub claimed_time: Option<Timestamp>,
    /// On a `sighting`: the kind of what it reports.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reports: Option<String>,
    /// On a `sighting`: the record that its source named as its cause.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cause: Option<u64>,
    /// The members in which it differs from an earlier report of the same action.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub contradicts: Vec<String>,
    /// On what Whosent writes about itself: what happened, as one word.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub change: Option<String>,
    /// On a `finding`: how grave the finding was then.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub severity: Option<String>,
    /// On a `delegation`: the record of the directive that it goes back to.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub directive: Option<u64>,
    /// When the `proof` stops being withheld, since its tokens have expired.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub checkable_from: Option<Timestamp>,
    /// On an `issuer_key`: the key that is archived.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub issuer_key: Option<Box<IssuerKey>>,
    /// The members in which personal data was masked. The `detail` has them as they were.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub masked: Vec<String>,
    /// What the record says is missing from it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hole: Option<Hole>,
    /// The members that its source may word otherwise than another.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub approximate: Vec<String>,
    /// Which of `arguments` and `result` its `detail` was written with. Older records do not say.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kept: Option<Vec<String>>,
    /// On an `access`: the record that was read.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub opened: Option<u64>,
    /// On a `policy`: its terms, without its patterns.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub policy: Option<serde_json::Value>,
    /// On a `succession`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub loss: Option<serde_json::Value>,
    /// On a `declaration`: what was declared.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub declaration: Option<Box<Declaration>>,
    /// On an `issued_report`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub issued: Option<Box<Issued>>,
    /// On a `pause`. Its `resource` is the source, unless it is for the whole system.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pause: Option<Period>,
    /// On a `sample`: what was drawn.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sample: Option<Box<SampleDraw>>,
    /// On a `prepared_report`: the digest of the report.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub report: Option<Hash>,
    /// This and the next two members are those of a [`Removal`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<RemovalReason>,
    /// The names of the parts that were removed.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub parts: Vec<String>,
    /// The records that lost them, as inclusive pairs of indexes.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub ranges: Vec<(u64, u64)>,
}

impl Facts {
    /// The `change` of a `directive` record that ends the one in its `refs`.
    pub const REVOKED: &str = "revoked";

    /// The W3C trace id, with which the id of an event from OpenTelemetry starts.
    pub fn trace(&self) -> Option<&str> {
        let (trace, _) = self.id.as_deref()?.split_once('/')?;
        (trace.len() == 32 && trace.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'))).then_some(trace)
    }

    /// Whether it was read from a transcript afterwards, and not recorded as it happened.
    pub fn is_imported(&self) -> bool {
        self.source.as_deref().is_some_and(is_import)
    }

    /// An import that names no route was read from a transcript.
    pub fn known_route(&self) -> Option<Route> {
        self.route.or(self.is_imported().then_some(Route::Transcript))
    }

    /// Whether its person and its agents were taken from a token.
    pub fn is_by_token(&self) -> bool {
        self.source.as_deref().is_some_and(|source| source == GATEWAY_SOURCE || source.starts_with(TOKEN_SOURCE))
    }

    /// Whether another source may word that member otherwise.
    pub fn is_approximate(&self, member: &str) -> bool {
        self.approximate.iter().any(|approximate| approximate == member)
    }

    /// Whether personal data was masked in that member.
    pub fn is_masked(&self, member: &str) -> bool {
        self.masked.iter().any(|masked| masked == member)
    }

    /// If so, a verifier cannot compare the resource with a directive.
    pub fn has_masked_resource(&self) -> bool {
        self.is_masked("resource") || self.is_masked("resources")
    }

    /// The call that these facts describe, for a directive to judge.
    pub fn as_call<'a>(
        &'a self,
        occurred: Timestamp,
        recorded: Timestamp,
        scope: Option<&'a BTreeSet<String>>,
    ) -> Call<'a> {
        Call {
            tool: self.tool.as_deref().unwrap_or_default(),
            upstream: self.upstream.as_deref(),
            resource: self.resource.as_deref(),
            resources: &self.resources,
            has_masked_resource: self.has_masked_resource(),
            occurred,
            recorded,
            scope,
        }
    }

    /// Why, if these are the facts of a removal that names that part of that record.
    pub fn removes(&self, part: &str, index: u64) -> Option<RemovalReason> {
        let is_named = self.ranges.iter().any(|&(first, last)| (first..=last).contains(&index));
        self.reason.filter(|_| is_named && self.parts.iter().any(|name| name == part))
    }
}

/// The `person` part. A person is an issuer and a subject; the name is a label.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Person {
    /// The person's id at the issuer.
    pub subject: String,
    /// The identity provider's URL, or the installation's name for a local account.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub issuer: Option<String>,
    /// What they are called.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
}

impl Person {
    /// A person of whom nothing else is known.
    pub fn from_subject(subject: impl Into<String>) -> Self {
        Self { subject: subject.into(), issuer: None, name: None }
    }

    /// What tells them from any other, whatever they are called.
    pub fn identity(&self) -> (String, Option<String>) {
        (self.subject.clone(), self.issuer.clone())
    }

    /// A blank name must not hide the subject.
    pub fn label(&self) -> &str {
        self.name.as_deref().filter(|name| !name.trim().is_empty()).unwrap_or(&self.subject)
    }
}

/// The `about` part. It holds a pseudonym for each person whom the record affects, and never who they are.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct About {
    /// In order.
    pub pseudonyms: Vec<String>,
}

/// The `summary` part.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Summary {
    /// With secrets removed and personal data masked.
    pub text: String,
    /// Whether the text went on.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub cut: bool,
}

/// The `facts` of a `removal` record.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Removal {
    /// Why they were removed.
    pub reason: RemovalReason,
    /// The names of the parts.
    pub parts: Vec<String>,
    /// Inclusive pairs of indexes.
    pub ranges: Vec<(u64, u64)>,
}

/// Why parts were removed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, Display, EnumString)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum RemovalReason {
    /// The parts' term under the policy had ended.
    Retention,
    /// Someone asked for it.
    Erasure,
}

/// In the `facts` of a `sample`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SampleDraw {
    /// When the actions that it was drawn from occurred.
    pub period: Period,
    /// Of the checkpoint that seeds it.
    pub size: u64,
    /// That checkpoint's root.
    pub root: Hash,
    /// How many actions it was drawn from.
    pub population: u64,
    /// The indexes of the actions that were drawn.
    pub actions: Vec<u64>,
}

/// In the `facts` of an `issued_report`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Issued {
    /// The export's format, such as `pdf`.
    pub format: String,
    /// The period that it covers.
    pub period: Period,
    /// Whether a filter narrowed it further.
    pub is_selection: bool,
    /// The checkpoint that it was made from.
    pub size: u64,
    /// That checkpoint's root.
    pub root: Hash,
    /// Of the whole file.
    pub sha256: Hash,
}

/// Whether that `source` is the operator's import, or an ingest key's.
pub fn is_import(source: &str) -> bool {
    source.split(':').next() == Some(IMPORT_SOURCE)
}

impl Attribution {
    /// What the grade rests on, in words for a reader.
    pub fn meaning(self) -> &'static str {
        match self {
            Self::Verified => "A token chain leads to the person's sign-in at a trusted issuer.",
            Self::Asserted => "A source, its key or a local account names the person. Nothing proves it.",
            Self::Imported => "The person was named afterwards, when a transcript was imported.",
            Self::None => "A service account acted, or nobody was named.",
        }
    }
}

impl Authorisation {
    /// What the verdict says, in words for a reader.
    pub fn meaning(self) -> &'static str {
        match self {
            Self::Authorised => "The action lay within the person's authorisation.",
            Self::Unauthorised => "The action lay outside the person's authorisation.",
            Self::Unknown => "No authorisation is on record to judge the action by.",
        }
    }
}
