//! An event's facts: graded, without secrets, and with personal data masked.

use serde_json::{Map, Value};
use whosent_analysis::event::Event;
use whosent_evidence::{Authorisation, Facts, Kind, Outcome, Person};

use super::{
    masks::{Fact, Masked, OwnMasks},
    source::Source,
};
use crate::{keys::Keys, limits, masking::Redactor};

/// The members that name a tool, a model or an agent, which are evidence of what was done.
const IDENTIFIERS: [&str; 5] = ["agents", "recipient", "tool", "model", "source_kind"];

pub(super) struct Masking<'a> {
    redactor: &'a Redactor,
    own: &'a mut OwnMasks,
    masked: Vec<String>,
    originals: Map<String, Value>,
}

/// Also returns the members that were masked or cut, as they were but for their secrets.
pub(super) fn facts(
    event: &Event,
    kind: Kind,
    person: Option<&Person>,
    source: &Source,
    mut masking: Masking,
    keys: &Keys,
) -> (Facts, Map<String, Value>) {
    let redactor = masking.redactor;
    // A verifier compares these with the tokens and the directive, which the same readers see.
    let directed =
        source.delegation.as_ref().and_then(|delegation| delegation.directive()).map(|given| given.directive.tools());
    let named_tool = event.tool.clone().filter(|tool| directed.is_some_and(|tools| tools.contains(tool)));
    let judged = |resource: &String| limits::cut_name(&redactor.without_secrets(resource));
    let mut facts = Facts {
        attribution: Some(source.attribution(person)),
        upstream: source.upstream.clone(),
        source: Some(source.name.clone()),
        route: source.route(event),
        author: event.author.filter(|_| kind == Kind::Context),
        id: masking.one("id", event.id.as_ref()),
        call_id: masking.one("call_id", event.call_id.as_ref()),
        session: masking.one("session", event.session.as_ref()),
        agents: source
            .delegation
            .as_ref()
            .map_or_else(|| masking.all("agents", &event.agents), |delegation| delegation.agents.clone()),
        recipient: masking.one("recipient", event.recipient.as_ref()),
        tool: named_tool.or_else(|| masking.one("tool", event.tool.as_ref())),
        // These are judged as they came, and masked afterwards.
        resource: event.resource.as_ref().map(judged),
        resources: event.resources.iter().map(judged).collect(),
        outcome: event.outcome.map(|outcome| outcome.to_string()),
        model: masking.one("model", event.model.as_ref()),
        source_kind: masking.one("source_kind", (kind == Kind::Other).then_some(&event.kind)),
        hole: event.hole,
        approximate: event.approximate.clone(),
        ..Facts::default()
    };
    if let (Some(stored), Some(id)) = (&mut facts.session, &event.session)
        && *stored != *id
    {
        *stored += &session_tag(id, keys);
    }
    // A stock client names no session, and its calls could then be neither shown as a tree nor held together.
    let directive =
        source.delegation.as_ref().filter(|_| source.upstream.is_some()).and_then(|delegation| delegation.directive());
    if source.upstream.is_some() && facts.session.is_none() && facts.call_id.is_some() {
        facts.approximate.push("session".into());
    }
    facts.session = facts.session.or(directive.map(|given| format!("directive-{}", given.index)));
    (facts.authorisation, facts.breach) = source.judge(kind, &facts, event);
    facts.resource = masking.one("resource", event.resource.as_ref());
    facts.resources = masking.all("resources", &event.resources);
    if source.refuses_undirected && facts.authorisation.is_some_and(|verdict| verdict != Authorisation::Authorised) {
        facts.outcome = Some(Outcome::Denied.to_string());
    }
    (Facts { masked: masking.masked, ..facts }, masking.originals)
}

/// Ends a session's id that is not stored as it came, so that a grant for one session never covers another.
pub fn session_tag(id: &str, keys: &Keys) -> String {
    format!("~{:.12}", keys.identify(&["session", id]).to_string())
}

impl<'a> Masking<'a> {
    pub fn new(redactor: &'a Redactor, own: &'a mut OwnMasks) -> Self {
        Self { redactor, own, masked: Vec::new(), originals: Map::new() }
    }

    fn one(&mut self, member: &str, text: Option<&String>) -> Option<String> {
        self.all(member, std::slice::from_ref(text?)).pop()
    }

    fn all(&mut self, member: &str, texts: &[String]) -> Vec<String> {
        let fact = if IDENTIFIERS.contains(&member) { Fact::Identifier } else { Fact::Text };
        let changes: Vec<Masked> = texts.iter().map(|text| self.own.mask(self.redactor, fact, text)).collect();
        let originals: Vec<&str> =
            changes.iter().zip(texts).map(|(change, text)| change.without_secrets.as_deref().unwrap_or(text)).collect();
        let masked = changes.iter().zip(&originals).map(|(change, text)| change.masked.as_deref().unwrap_or(text));
        let stored: Vec<String> = masked.map(limits::cut_name).collect();
        if changes.iter().any(|change| change.masked.is_some()) {
            self.masked.push(member.into());
        }
        if stored != originals {
            self.originals.insert(member.into(), originals.join(" > ").into());
        }
        stored
    }
}
