//! How actions ended.
//!
//! A folded action has its outcome. In version 1, a tool call with none takes that of its own source's first result.

use std::collections::BTreeMap;

use roaring::RoaringTreemap;
use whosent_evidence::{Facts, Gap, Kind, Outcome};

use super::{
    CHAIN_SEPARATOR, Cited, Counts, Topic,
    cited::{Lists, short_chain},
    live_source, named,
};
use crate::Record;

#[derive(Default)]
pub(super) struct OpenCalls {
    /// A source that reports no results leaves all its calls here, at a bit each.
    awaiting_result: RoaringTreemap,
    /// Only in version 1. A folded call that has no outcome gets none later.
    awaiting_outcome: Option<BTreeMap<u64, Action>>,
}

/// Where a failure counts.
struct Action {
    source: Option<String>,
    live_source: Option<String>,
    model: Option<String>,
    tool: Option<String>,
    chain: String,
    cited: Option<Cited>,
}

impl OpenCalls {
    pub fn of_version_1() -> Self {
        Self { awaiting_outcome: Some(BTreeMap::new()), ..Self::default() }
    }
    pub fn count(&mut self, record: &Record, facts: &Facts, counts: &mut Counts, lists: &mut Lists) {
        let is_call = record.header.is(Kind::ToolCall);
        let outcome = record.outcome();
        let action = |lists: &Lists| Action {
            source: facts.source.clone(),
            live_source: live_source(record).cloned(),
            model: facts.model.clone(),
            tool: facts.tool.clone(),
            chain: short_chain(&facts.agents).join(CHAIN_SEPARATOR),
            cited: lists.has_room(Topic::Unsuccessful).then(|| Cited::of(record)),
        };
        if let Some(outcome) = outcome.filter(|outcome| Outcome::is_unsuccessful(outcome)) {
            action(lists).fail(outcome, counts, lists);
        }
        if facts.hole.is_none() && record.gap().is_some() {
            self.awaiting_result.insert(record.header.index);
        }
        if is_call && outcome.is_none() {
            match &mut self.awaiting_outcome {
                Some(awaiting) => drop(awaiting.insert(record.header.index, action(lists))),
                None => counts.calls_without_outcome += 1,
            }
        }
    }

    pub fn see(&mut self, record: &Record, counts: &mut Counts, lists: &mut Lists) {
        let Some(facts) = record.facts.as_ref().filter(|_| record.header.is(Kind::ToolResult)) else { return };
        let Some(&call) = facts.refs.first() else { return };
        self.awaiting_result.remove(call);
        if let Some(outcome) = &facts.outcome
            && let Some(awaiting) = &mut self.awaiting_outcome
            && awaiting.get(&call).is_some_and(|action| action.source == facts.source)
            && let Some(action) = awaiting.remove(&call)
            && Outcome::is_unsuccessful(outcome)
        {
            action.fail(outcome, counts, lists);
        }
    }

    pub fn finish(self, counts: &mut Counts) {
        counts.calls_without_outcome += self.awaiting_outcome.map_or(0, |awaiting| awaiting.len() as u64);
        if !self.awaiting_result.is_empty() {
            *counts.gaps.entry(Gap::ResultNotRecorded).or_default() += self.awaiting_result.len();
        }
    }
}

impl Action {
    fn fail(self, outcome: &str, counts: &mut Counts, lists: &mut Lists) {
        let places = [
            (&mut counts.live_sources, self.live_source),
            (&mut counts.models, self.model),
            (&mut counts.tools, self.tool),
            (&mut counts.chains, Some(self.chain)),
        ];
        for (all, name) in places {
            name.iter().for_each(|name| named(all, name).unsuccessful += 1);
        }
        lists.add(Topic::Unsuccessful, || self.cited.map(|cited| cited.with_finding(outcome)));
    }
}
