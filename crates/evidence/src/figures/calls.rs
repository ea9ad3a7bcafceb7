//! How actions ended. A tool call that has no outcome takes that of the first result from its own source.

use std::collections::BTreeMap;

use super::{
    CHAIN_SEPARATOR, Cited, Counts, Topic,
    cited::{Lists, short_chain},
    named,
};
use crate::{Facts, Kind, Outcome, Record, opacity::Gap};

#[derive(Default)]
pub(super) struct OpenCalls(BTreeMap<u64, Open>);

struct Open {
    awaits_result: bool,
    awaits_outcome: Option<Box<Action>>,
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
    pub fn count(&mut self, record: &Record, facts: &Facts, counts: &mut Counts, lists: &mut Lists) {
        let (is_call, outcome) = (record.header.is(Kind::ToolCall), record.outcome());
        let action = |lists: &Lists| Action {
            source: facts.source.clone(),
            live_source: facts.source.clone().filter(|_| !facts.is_imported()),
            model: facts.model.clone(),
            tool: facts.tool.clone(),
            chain: short_chain(&facts.agents).join(CHAIN_SEPARATOR),
            cited: lists.has_room(Topic::Unsuccessful).then(|| Cited::of(record)),
        };
        if let Some(outcome) = outcome.filter(|outcome| Outcome::is_unsuccessful(outcome)) {
            action(lists).fail(outcome, counts, lists);
        }
        let open = Open {
            awaits_result: is_call && facts.hole.is_none() && facts.outcome.as_deref() != Some(Outcome::Denied.into()),
            awaits_outcome: (is_call && outcome.is_none()).then(|| action(lists).into()),
        };
        self.keep(record.header.index, open);
    }

    pub fn see(&mut self, record: &Record, counts: &mut Counts, lists: &mut Lists) {
        let Some(facts) = record.facts.as_ref().filter(|_| record.header.is(Kind::ToolResult)) else { return };
        let Some((index, mut open)) = facts.refs.first().and_then(|call| self.0.remove_entry(call)) else { return };
        open.awaits_result = false;
        if let Some(outcome) = &facts.outcome
            && let Some(action) = open.awaits_outcome.take_if(|action| action.source == facts.source)
            && Outcome::is_unsuccessful(outcome)
        {
            action.fail(outcome, counts, lists);
        }
        self.keep(index, open);
    }

    pub fn finish(self, counts: &mut Counts) {
        for open in self.0.into_values() {
            counts.calls_without_outcome += u64::from(open.awaits_outcome.is_some());
            if open.awaits_result {
                *counts.gaps.entry(Gap::ResultNotRecorded).or_default() += 1;
            }
        }
    }

    fn keep(&mut self, index: u64, open: Open) {
        if open.awaits_result || open.awaits_outcome.is_some() {
            self.0.insert(index, open);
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
