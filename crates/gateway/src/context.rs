//! Decides whether a call runs, and writes its records: one before it is forwarded, and one of how it ended.

use std::time::Duration;

use serde_json::{Value, json};
use whosent_analysis::event::Event;
use whosent_evidence::{Authorisation, Hash, Kind, Outcome, Person};
use whosent_identity::{Admitted, ToolAccess, Upstream, random_id};
use whosent_log::{Delegation, GatewayRules, GivenDirective, Source, delegation::directives, ingest};
use whosent_service::{AppState, http::ApiError};
use whosent_tokens::directive::Breach;

use super::{
    call::{Call, MAX_RESOURCES, Recorded},
    reply::Failure,
};

pub const NOT_ALLOWED: &str = "the caller is no member of the system, and no rule of the upstream allows this";

/// A request that has been admitted, on its way to one upstream.
pub struct ProxyContext {
    pub state: AppState,
    pub upstream: Upstream,
    pub rules: GatewayRules,
    pub caller: Admitted,
    pub reach: ToolAccess,
    pub session: Option<String>,
}

/// Why the gateway refused a call. That is on record too.
pub struct Denied(pub String);

/// What an agent sends a tool beside a call.
pub struct Input {
    /// Continues a sentence after "The agent".
    pub deed: String,
    pub content: Value,
    /// The forms in it that were filled in.
    pub forms: Vec<Value>,
}

impl ProxyContext {
    pub async fn record(&self, call: Call) -> Result<Result<Recorded, Denied>, ApiError> {
        self.record_unless(call, None).await
    }

    pub async fn deny(&self, call: Call, reason: &str) -> Result<Denied, ApiError> {
        Ok(self.record_unless(call, Some(reason)).await?.err().unwrap_or(Denied(reason.into())))
    }

    /// Records input for `earlier`, whose request was `repeated` if it came again with it. Input that would take the
    /// call beyond its directive is a call of its own, and judged as one. Returns the call that goes on.
    pub async fn record_input(
        &self,
        earlier: Recorded,
        repeated: Option<Call>,
        input: Input,
    ) -> Result<Result<Recorded, Denied>, ApiError> {
        let call = match self.excess(&earlier, &input.forms).await? {
            None => earlier,
            Some(form) => {
                let mut call = repeated.unwrap_or(Call { tool: earlier.tool, ..Call::default() });
                let given = call.arguments.into_iter().chain([form]).filter_map(|one| one.as_object().cloned());
                call.arguments = Some(Value::Object(given.flatten().collect()));
                match self.record(call).await? {
                    Ok(recorded) => recorded,
                    denied => return Ok(denied),
                }
            }
        };
        self.note_input(Some(&call), input).await?;
        Ok(Ok(call))
    }

    /// Records input without judging it.
    pub async fn note_input(&self, call: Option<&Recorded>, input: Input) -> Result<(), ApiError> {
        let alone = || Event {
            kind: Kind::ToolInput.to_string(),
            session: self.session.clone(),
            resource: Some(self.upstream.name.clone()),
            ..Event::default()
        };
        let event = Event {
            text: Some(format!("The agent {}.", input.deed)),
            arguments: Some(input.content),
            ..call.map_or_else(alone, |call| call.follower(Kind::ToolInput))
        };
        Ok(ingest::record(&self.state.ledger, &self.source_after(call), vec![event]).await.map(drop)?)
    }

    /// With no `outcome` the tool's answer did not say how the call ended.
    pub async fn finish(&self, call: &Recorded, outcome: Option<Outcome>, text: Option<String>, result: Option<Value>) {
        let event = Event { outcome, text, result, ..call.follower(Kind::ToolResult) };
        // The call has run, so its answer still goes to the agent. The log then shows its outcome as unknown.
        if let Err(error) = ingest::record(&self.state.ledger, &self.source_after(Some(call)), vec![event]).await {
            tracing::error!("the outcome of record {} was not written: {error}", call.index);
        }
    }

    pub async fn fail(&self, call: &Recorded, failure: &Failure) {
        self.finish(call, Some(failure.outcome), Some(format!("The call failed: {}.", failure.text)), None).await;
    }

    /// Whether a form that is filled in for that tool keeps within the directive.
    pub fn admits(&self, given: &GivenDirective, tool: &str, form: &Value) -> bool {
        given.directive.admits_answer(tool, &self.upstream.resources_in(tool, form), form)
    }

    /// Whether the directive names that tool, as far as one is needed.
    pub fn is_directed_to(&self, tool: &str) -> bool {
        let delegation = &self.caller.delegation;
        let is_named = delegation
            .directive()
            .is_some_and(|given| given.is_in_force(self.state.ledger.now()) && given.directive.tools().contains(tool));
        self.rules.allows_undirected || (is_in_scope(delegation, tool) && (is_named || !self.needs_directive()))
    }

    /// Whose requests count together: a person's over all their agents, or else those of the first agent.
    pub fn principal(&self) -> Value {
        let delegation = &self.caller.delegation;
        match delegation.person().map(Person::identity) {
            Some(person) => json!({"person": person}),
            None => json!({"agent": delegation.agents().first(), "issuer": delegation.root_issuer()}),
        }
    }

    /// Tells one caller's `things` at this upstream from any other's, and from those of a removed namesake.
    pub fn key_of(&self, things: Value) -> String {
        let Upstream { system, name, target, .. } = &self.upstream;
        let caller = json!([self.principal(), self.caller.delegation.agents(), self.caller.last_ending]);
        Hash::of(&[json!([system, name, target, caller, things]).to_string().as_bytes()]).to_string()
    }

    pub fn timeout(&self) -> Duration {
        Duration::from_secs(self.upstream.timeout_seconds)
    }

    /// A header's name and value.
    pub async fn credential(&self, call: Option<&Recorded>) -> Result<(String, String), Failure> {
        Ok(self.state.authority.credential_for(&self.upstream, &self.caller, call.map(Recorded::for_the_tool)).await?)
    }

    async fn record_unless(&self, call: Call, objection: Option<&str>) -> Result<Result<Recorded, Denied>, ApiError> {
        let mut event = Event { id: Some(random_id()?), ..call.into_event(&self.upstream, self.session.clone()) };
        let delegation = self.state.authority.delegation_for(&self.caller, (&event, Some(&self.upstream.name))).await?;
        let objection = objection.or_else(|| self.objection_to(&event, &delegation));
        if let Some(reason) = objection {
            event.outcome = Some(Outcome::Denied);
            event.text = Some(format!("The gateway refused it: {reason}."));
        }
        let needs_directive = self.needs_directive();
        let recorded = Recorded::of(&event, delegation.clone());
        let source = Source::gateway(delegation, &self.upstream.name, needs_directive);
        let receipt = ingest::record(&self.state.ledger, &source, vec![event]).await?.pop().unwrap_or_default();
        let undirected = (needs_directive && receipt.authorisation != Some(Authorisation::Authorised))
            .then(|| receipt.breach.map_or("no directive covers it", Breach::meaning));
        Ok(match objection.or(undirected) {
            Some(reason) => Err(Denied(format!("the call is refused: {reason} (record {})", receipt.index))),
            None => Ok(recorded.at(&receipt)),
        })
    }

    /// What stands against a call, apart from its directive.
    fn objection_to(&self, event: &Event, delegation: &Delegation) -> Option<&'static str> {
        let tool = event.tool.as_deref().unwrap_or_default();
        let is_beyond_scope = delegation.directive().is_none() && !is_in_scope(delegation, tool);
        let objections = [
            (!self.reach.includes(tool), NOT_ALLOWED),
            (event.resources.len() > MAX_RESOURCES, "it names over 256 resources"),
            (is_beyond_scope && !self.rules.allows_undirected, Breach::Scope.meaning()),
        ];
        objections.into_iter().find_map(|(applies, reason)| applies.then_some(reason))
    }

    /// An agent that acts for nobody has no directive. The rule that names it stands in for one.
    fn needs_directive(&self) -> bool {
        !self.rules.allows_undirected && self.caller.delegation.person().is_some()
    }

    /// `None` if the call may go on as it was recorded. Otherwise the form that goes too far, or `null` if none is why.
    async fn excess(&self, call: &Recorded, forms: &[Value]) -> Result<Option<Value>, ApiError> {
        if !self.reach.includes(&call.tool) {
            return Ok(Some(Value::Null));
        }
        let Some(index) = call.directive.filter(|_| call.authorisation == Some(Authorisation::Authorised)) else {
            return Ok(self.needs_directive().then_some(Value::Null));
        };
        let given = directives::find(&self.state.ledger, &self.upstream.system, index).await?;
        let still_holds =
            given.is_in_force(self.state.ledger.now()) && is_in_scope(&self.caller.delegation, &call.tool);
        let beyond = forms.iter().find(|form| !self.admits(&given, &call.tool, form));
        Ok(beyond.cloned().or((!still_holds).then_some(Value::Null)))
    }

    /// For what follows a call. One from an earlier request goes on under the present token.
    fn source_after(&self, call: Option<&Recorded>) -> Source {
        let delegation = call.and_then(|call| call.delegation.as_deref()).unwrap_or(&self.caller.delegation);
        Source::gateway(delegation.clone(), &self.upstream.name, false)
    }
}

fn is_in_scope(delegation: &Delegation, tool: &str) -> bool {
    delegation.scope().is_none_or(|tools| tools.contains(tool))
}
