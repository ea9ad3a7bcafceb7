//! A call as an agent asks for it, and as it is known once it is on record.

use indexmap::IndexSet;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use whosent_analysis::event::Event;
use whosent_evidence::{Authorisation, Kind, Outcome};
use whosent_identity::{RecordedCall, Upstream};
use whosent_log::{Delegation, Error, Ledger, Receipt, Source, ingest};

pub const MAX_RESOURCES: usize = 256;

#[derive(Clone, Default)]
pub struct Call {
    pub tool: String,
    /// The model's own id for it.
    pub id: Option<String>,
    /// The agent's own id for its session, which the header comes before.
    pub session: Option<String>,
    /// Where the request names one outright.
    pub resource: Option<String>,
    pub arguments: Option<Value>,
}

/// A call that is on record and may run. Nothing else gets a tool's credential.
///
/// One that outlasts its request is kept in a ticket, without what could tell of a person.
#[derive(Clone, Serialize, Deserialize)]
pub struct Recorded {
    pub tool: String,
    pub index: u64,
    pub authorisation: Option<Authorisation>,
    pub directive: Option<u64>,
    event_id: Option<String>,
    session: Option<String>,
    #[serde(skip)]
    resource: Option<String>,
    #[serde(skip)]
    pub delegation: Option<Box<Delegation>>,
}

impl Call {
    /// Such a call is put down to nobody.
    pub async fn record_refused_token(
        self,
        ledger: &Ledger,
        upstream: &Upstream,
        session: Option<String>,
        agents: Vec<String>,
        reason: &str,
    ) -> Result<(), Error> {
        let outcome = Some(Outcome::Denied);
        let text = Some(format!("The gateway refused the token: {reason}."));
        let call = Self { id: None, session: None, ..self };
        let event = Event { agents, outcome, text, ..call.into_event(upstream, session) };
        ingest::record(ledger, &Source::gateway_refusing(&upstream.system, &upstream.name), vec![event]).await.map(drop)
    }

    /// The event has one resource more than [`MAX_RESOURCES`] if the call names too many.
    pub fn into_event(self, upstream: &Upstream, session: Option<String>) -> Event {
        let named = match self.resource {
            Some(resource) => vec![resource],
            None => upstream.resources_in(&self.tool, self.arguments.as_ref().unwrap_or(&Value::Null)),
        };
        let resources: Vec<String> = IndexSet::<_>::from_iter(named).into_iter().take(MAX_RESOURCES + 1).collect();
        Event {
            kind: Kind::ToolCall.to_string(),
            call_id: self.id,
            session: session.or(self.session),
            tool: Some(self.tool),
            resource: Some(if resources.is_empty() { upstream.name.clone() } else { resources.join(", ") }),
            resources: if resources.len() > 1 { resources } else { Vec::new() },
            arguments: self.arguments,
            ..Event::default()
        }
    }
}

impl Recorded {
    /// For a call that is about to be recorded. [`Self::at`] completes it.
    pub(super) fn of(event: &Event, delegation: Delegation) -> Self {
        Self {
            tool: event.tool.clone().unwrap_or_default(),
            index: 0,
            authorisation: None,
            directive: delegation.directive().map(|given| given.index),
            event_id: event.id.clone(),
            session: event.session.clone(),
            resource: event.resource.clone(),
            delegation: Some(delegation.into()),
        }
    }

    pub(super) fn at(self, receipt: &Receipt) -> Self {
        Self { index: receipt.index, authorisation: receipt.authorisation, ..self }
    }

    /// The start of an event that follows from it.
    pub(super) fn follower(&self, kind: Kind) -> Event {
        Event {
            kind: kind.to_string(),
            caused_by: self.event_id.clone(),
            session: self.session.clone(),
            tool: Some(self.tool.clone()),
            resource: self.resource.clone(),
            ..Event::default()
        }
    }

    pub fn for_the_tool(&self) -> RecordedCall<'_> {
        RecordedCall { tool: &self.tool, index: self.index, authorisation: self.authorisation }
    }
}
