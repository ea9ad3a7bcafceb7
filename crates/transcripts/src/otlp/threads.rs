//! Which agent started which, as far as the telemetry of Claude Code and Codex has told. No one record says all of it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{
    claude_code, codex,
    json::{owned_at, text_at},
    survey::{MAX_CHAIN, numbered},
};

/// By the id of a sub-agent.
#[derive(Default)]
pub struct Threads(pub BTreeMap<String, Thread>);

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Thread {
    /// `None` for a sub-agent that Claude Code's main agent started.
    pub parent: Option<String>,
    pub name: Option<String>,
}

impl Threads {
    /// Returns whether that was news.
    pub fn learn(&mut self, id: String, told: Thread) -> bool {
        let before = self.0.get(&id).cloned();
        let known = self.0.entry(id).or_default();
        known.parent = known.parent.take().or(told.parent);
        known.name = known.name.take().or(told.name);
        before.as_ref() != Some(known)
    }

    /// `kind` is the sub-agent's type, where something else than these attributes tells it.
    pub(super) fn learn_from_claude_code(&mut self, attributes: &Value, kind: Option<String>) {
        let Some(id) = text_at(attributes, "/agent_id") else { return };
        let source = text_at(attributes, "/query_source").or(text_at(attributes, "/query_source_safe"));
        let by_source = source.and_then(|source| source.strip_prefix("agent")?.splitn(3, [':', '.']).nth(2));
        let kind = kind.or_else(|| by_source.or(text_at(attributes, "/agent_type")).map(Into::into));
        let thread =
            Thread { parent: owned_at(attributes, "/parent_agent_id"), name: kind.map(|kind| numbered(&kind, id)) };
        self.learn(id.into(), thread);
    }

    /// That thread and then those above it, as far as they are known.
    fn lineage<'a>(&'a self, id: &'a str) -> Vec<&'a str> {
        std::iter::successors(Some(id), |id| self.0.get(*id)?.parent.as_deref()).take(MAX_CHAIN).collect()
    }

    fn name(&self, id: &str) -> Option<String> {
        self.0.get(id)?.name.clone()
    }

    /// Also returns whether every agent in it is known.
    pub(super) fn claude_code_chain(&self, agent_id: Option<&str>) -> (Vec<String>, bool) {
        let lineage = agent_id.map(|id| self.lineage(id)).unwrap_or_default();
        let names = lineage.iter().rev().map(|id| self.name(id).unwrap_or_else(|| numbered("agent", id)));
        (
            [claude_code::PRODUCT.into()].into_iter().chain(names).collect(),
            lineage.iter().all(|id| self.name(id).is_some()),
        )
    }

    /// The main thread above that one, and the chain down to it. `own_name` is what the record itself calls its agent.
    pub(super) fn codex_chain(&self, id: &str, own_name: Option<&str>) -> (String, Vec<String>) {
        let mut lineage = self.lineage(id);
        let session = lineage.pop().unwrap_or(id).to_owned();
        let own_name = own_name.map(Into::into).or_else(|| self.name(id)).filter(|name| name != codex::MAIN_PATH);
        let below_main = match own_name {
            Some(path) if path.starts_with(codex::MAIN_PATH) => codex::chain_of(&path),
            Some(name) if lineage.is_empty() => vec![name],
            _ => lineage.iter().rev().map(|id| self.name(id).unwrap_or_else(|| codex::unnamed("agent", id))).collect(),
        };
        (session, [codex::PRODUCT.into()].into_iter().chain(below_main).collect())
    }
}
