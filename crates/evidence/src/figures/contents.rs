//! For how many tool calls the log holds what went in and what came out.

use roaring::RoaringTreemap;
use serde::Serialize;

use crate::{Facts, Kind, PartName, Record, Route};

#[derive(Debug, Default, Serialize)]
pub struct Contents {
    pub arguments: Share,
    /// Of the calls that were not denied.
    pub results: Share,
}

#[derive(Debug, Default, PartialEq, Serialize)]
pub struct Share {
    pub calls: u64,
    pub kept: u64,
    /// It was kept, and has expired or was erased.
    pub removed: u64,
}

#[derive(Default)]
pub(super) struct Keeping {
    arguments: Holders,
    results: Holders,
    /// The records whose `detail` was removed.
    removed: Vec<(u64, u64)>,
}

#[derive(Default)]
struct Holders {
    /// The groups of the calls that count.
    calls: RoaringTreemap,
    /// Each record that was written with it, and that record's group, in the log's order.
    records: Vec<(u64, u64)>,
}

impl Share {
    pub fn never_kept(&self) -> u64 {
        self.calls - self.kept - self.removed
    }
}

impl Keeping {
    /// Takes records as they were signed, in the log's order.
    pub fn see(&mut self, record: &Record) {
        let Some(facts) = &record.facts else { return };
        if record.header.is(Kind::Removal) && facts.parts.iter().any(|part| part == PartName::Detail.as_str()) {
            self.removed.extend(&facts.ranges);
        }
        for (holders, member) in [(&mut self.arguments, "arguments"), (&mut self.results, "result")] {
            if keeps(record, facts, member) {
                holders.records.push((record.header.index, record.group()));
            }
        }
    }

    /// Takes a folded action.
    pub fn count(&mut self, record: &Record) {
        if record.header.is(Kind::ToolCall) {
            self.arguments.calls.insert(record.group());
        }
        let outcome = record.outcome().and_then(|outcome| outcome.parse().ok());
        if record.header.known_kind().is_some_and(|kind| kind.awaits_result(outcome)) {
            self.results.calls.insert(record.group());
        }
    }

    pub fn finish(self) -> Contents {
        Contents { arguments: self.arguments.share(&self.removed), results: self.results.share(&self.removed) }
    }
}

impl Holders {
    fn share(self, removed: &[(u64, u64)]) -> Share {
        let mut stored: RoaringTreemap = self.records.iter().map(|&(index, _)| index).collect();
        for &(first, last) in removed.iter().filter(|(first, last)| first <= last) {
            stored.remove_range(first..=last);
        }
        let calls_with = |has: &dyn Fn(u64) -> bool| {
            let groups = self.records.iter().filter(|&&(index, _)| has(index)).map(|&(_, group)| group);
            groups.collect::<RoaringTreemap>().intersection_len(&self.calls)
        };
        let kept = calls_with(&|index| stored.contains(index));
        Share { calls: self.calls.len(), kept, removed: calls_with(&|_| true) - kept }
    }
}

fn keeps(record: &Record, facts: &Facts, member: &str) -> bool {
    if !facts.kept.is_empty() {
        return facts.kept.iter().any(|kept| kept == member);
    }
    // Older records do not say so. An import always kept what it has a digest of.
    let has = |part| record.part(part).is_some();
    let is_result = record.reported_kind() == Some(Kind::ToolResult);
    facts.known_route() == Some(Route::Transcript)
        && has(PartName::Digest)
        && has(PartName::Detail)
        && is_result == (member == "result")
}
