//! For how many tool calls the log holds what went in and what came out.

use roaring::RoaringTreemap;
use serde::Serialize;
use whosent_evidence::{Facts, Kind, PartName, Route};

use crate::Record;

#[derive(Clone, Debug, Default, Serialize)]
pub struct Contents {
    pub arguments: Share,
    /// Of the calls that were not denied.
    pub results: Share,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Share {
    pub calls: u64,
    pub kept: u64,
    /// The content was kept, and has expired or was erased.
    pub removed: u64,
    /// An older record has a `detail`, and does not say what is in it.
    pub unknown: u64,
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
    /// The groups of the records that may have been.
    perhaps: RoaringTreemap,
}

impl Share {
    pub fn never_kept(&self) -> u64 {
        self.calls - self.kept - self.removed - self.unknown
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
            match keeps(record, facts, member) {
                Some(true) => holders.records.push((record.header.index, record.group())),
                Some(false) => {}
                None => _ = holders.perhaps.insert(record.group()),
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
            groups.collect::<RoaringTreemap>() & &self.calls
        };
        let kept = calls_with(&|index| stored.contains(index)).len();
        let ever = calls_with(&|_| true);
        let unknown = ((&self.perhaps & &self.calls) - &ever).len();
        Share { calls: self.calls.len(), kept, removed: ever.len() - kept, unknown }
    }
}

/// `None` if the record does not show it.
fn keeps(record: &Record, facts: &Facts, member: &str) -> Option<bool> {
    if let Some(kept) = &facts.kept {
        return Some(kept.iter().any(|kept| kept == member));
    }
    let has = |part| record.part(part).is_some();
    let is_result = record.reported_kind() == Some(Kind::ToolResult);
    if !has(PartName::Digest) || !has(PartName::Detail) || is_result != (member == "result") {
        return Some(false);
    }
    // An import always kept what it has a digest of.
    (facts.known_route() == Some(Route::Transcript)).then_some(true)
}
