//! Who writes to a log, and so how what they send is graded.

use serde::Deserialize;
use whosent_analysis::event::Event;
use whosent_evidence::{
    Attribution, Authorisation, Facts, GATEWAY_SOURCE, Hash, IMPORT_SOURCE, Kind, Person, Route, TOKEN_SOURCE,
    Timestamp,
};
use whosent_store::{self as store, macs::Terms};
use whosent_tokens::directive::Breach;

use crate::{Error, Ledger, Policy, delegation::Delegation, macs};

/// The holder of an ingest key or of a token, the gateway, or the operator's import.
#[derive(Clone, Debug, Default)]
pub struct Source {
    pub(crate) system: String,
    pub(crate) name: String,
    /// Whose key or token it is.
    pub(crate) person: Option<Person>,
    pub(super) delegation: Option<Delegation>,
    pub(super) upstream: Option<String>,
    pub(super) refuses_undirected: bool,
    pub(super) capture: Capture,
}

/// How a source came by its events.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Capture {
    #[default]
    Events,
    Hook,
    /// From transcripts, after the fact.
    Import,
    /// A key's owner comes before the user that these name, which is only the product's id for them.
    #[serde(skip)]
    Telemetry,
}

impl Source {
    /// For transcripts that the operator or a member of staff imports.
    pub fn import(system: &str) -> Self {
        Self { capture: Capture::Import, ..Self::named(system.into(), IMPORT_SOURCE.into(), None) }
    }

    /// The holder of the ingest key that has that hash, if the key is in force.
    pub async fn with_key(ledger: &Ledger, hash: Hash) -> Result<Self, Error> {
        let handle = ledger.clone();
        ledger.0.key_holders.ask(hash, move || Self::read_holder(handle.clone(), hash)).await
    }

    async fn read_holder(ledger: Ledger, hash: Hash) -> Result<Self, Error> {
        let found = store::sources::find(&mut ledger.connection().await?, hash, ledger.now()).await?;
        match found.and_then(|row| macs::verified(ledger.keys(), row)) {
            Some(Terms::Key { holder, .. }) => Ok(Self::named(holder.system, holder.source, holder.person)),
            _ => Err(Error::Unauthenticated),
        }
    }

    /// The holder of an ingest key.
    pub fn named(system: String, name: String, person: Option<Person>) -> Self {
        Self { system, name, person, ..Self::default() }
    }

    /// An agent that reports its own events.
    pub fn holder_of(delegation: Delegation) -> Self {
        let name = format!("{TOKEN_SOURCE}{}", delegation.agents.last().map(String::as_str).unwrap_or_default());
        let source = Self::named(delegation.system.clone(), name, delegation.person.clone());
        Self { delegation: Some(delegation), ..source }
    }

    /// With `refuses_undirected`, a call that is not authorised is recorded as denied.
    pub fn gateway(delegation: Delegation, upstream: &str, refuses_undirected: bool) -> Self {
        let holder = Self::holder_of(delegation);
        Self { name: GATEWAY_SOURCE.into(), upstream: Some(upstream.into()), refuses_undirected, ..holder }
    }

    /// The gateway, for a call whose token it refused. Such a call is put down to nobody.
    pub fn gateway_refusing(system: &str, upstream: &str) -> Self {
        Self { upstream: Some(upstream.into()), ..Self::named(system.into(), GATEWAY_SOURCE.into(), None) }
    }

    /// A key's import has ids of its own, so that it cannot take the place of the operator's import of the same session.
    pub fn capturing(self, capture: Capture) -> Result<Self, Error> {
        match capture {
            Capture::Events => Ok(self),
            _ if self.delegation.is_some() => {
                Err(Error::Forbidden("this needs an ingest key, not an agent's token".into()))
            }
            Capture::Import => Ok(Self { name: format!("{IMPORT_SOURCE}:{}", self.name), capture, ..self }),
            Capture::Hook | Capture::Telemetry => Ok(Self { capture, ..self }),
        }
    }

    pub fn system(&self) -> &str {
        &self.system
    }

    pub fn person(&self) -> Option<&Person> {
        self.person.as_ref()
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// An import may hold telemetry, so its events can name their own route.
    pub(super) fn route(&self, event: &Event) -> Option<Route> {
        match self.capture {
            Capture::Events => None,
            Capture::Hook => Some(Route::Hook),
            Capture::Import => event.route.filter(|&route| route != Route::Hook).or(Some(Route::Transcript)),
            Capture::Telemetry => event.route,
        }
    }

    /// Whether that policy keeps the arguments and results that this source sends.
    pub(super) fn keeps_arguments(&self, policy: &Policy) -> bool {
        let is_captured = matches!(self.capture, Capture::Hook | Capture::Import);
        policy.keeps_arguments || (is_captured && !policy.drops_captured_arguments)
    }

    /// Within this, its ids are unique. One agent serves many people, and must not link one's events to another's.
    pub(super) fn id_space(&self) -> String {
        match self.person.as_ref().filter(|_| self.delegation.is_some()) {
            Some(person) => {
                format!("{}\n{}\n{}", self.name, person.issuer.as_deref().unwrap_or_default(), person.subject)
            }
            None => self.name.clone(),
        }
    }

    /// The delegation that must be live when that kind is recorded. The gateway's results outlast their call's token.
    pub(super) fn relies_on(&self, kind: Kind) -> Option<&Delegation> {
        self.delegation.as_ref().filter(|_| self.upstream.is_none() || kind != Kind::ToolResult)
    }

    pub(super) fn attribution(&self, person: Option<&Person>) -> Attribution {
        match (&self.delegation, person) {
            (Some(delegation), _) => delegation.attribution,
            (None, None) => Attribution::None,
            (None, Some(_)) if self.capture == Capture::Import => Attribution::Imported,
            (None, Some(_)) => Attribution::Asserted,
        }
    }

    /// Goes by `facts` as a verifier will have them, apart from masks in the resource.
    pub(super) fn judge(&self, kind: Kind, facts: &Facts, event: &Event) -> (Option<Authorisation>, Option<Breach>) {
        let directed = self.delegation.as_ref().and_then(|delegation| Some((delegation, delegation.directive()?)));
        let Some((delegation, given)) = directed.filter(|_| kind == Kind::ToolCall) else {
            return (kind.is_action().then_some(Authorisation::Unknown), None);
        };
        let occurred = event.time.unwrap_or(Timestamp::MAX).min(delegation.at);
        let call = facts.as_call(occurred, delegation.at, delegation.scope());
        let breach = given.directive.breach_by(&call, event.arguments.as_ref());
        (Some(breach.map_or(Authorisation::Authorised, |_| Authorisation::Unauthorised)), breach)
    }
}
