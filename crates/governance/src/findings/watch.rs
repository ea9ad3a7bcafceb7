//! Judges a system's records one by one, and remembers what it must to tell what is new or missing.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use chrono::TimeDelta;
use serde::{Deserialize, Serialize};
use whosent_analysis::{Change, Record, findings::Rule};
use whosent_evidence::{Attribution, Authorisation, Facts, Hash, Kind, Outcome, Timestamp};
use whosent_log::{Case, Ledger};
use whosent_store::records::{Columns, Stored};

use super::rules::TeamRule;
use crate::model::finding::Occurrences;

/// What occurred longer ago than this is learnt from, and opens no finding.
const RECENT: TimeDelta = TimeDelta::days(30);
/// In a system's first days every tool is new, and a source has no habits yet.
const SETTLING: TimeDelta = TimeDelta::days(7);
const LATE: TimeDelta = TimeDelta::hours(1);
const SHORTEST_SILENCE: TimeDelta = TimeDelta::hours(1);
const LONGEST_SILENCE: TimeDelta = TimeDelta::days(7);
/// After this, a source's longest pause no longer counts as usual.
const MEMORY_OF_PAUSE: TimeDelta = TimeDelta::days(60);
const DENIALS_IN_A_DAY: u64 = 5;
/// Of tools and models, and of sources.
const MAX_REMEMBERED: usize = 5000;
const MAX_DAILY_COUNTS: usize = 1000;

/// What has occurred since the last scan, by its rule and key.
pub(super) type Hits = HashMap<(Rule, Hash), Occurrences>;

/// It names tools, models and sources only by keyed hashes, so an erasure need not reach it.
#[derive(Default, PartialEq, Clone, Serialize, Deserialize)]
pub(super) struct Watch {
    /// The first record that has not been judged.
    pub next: u64,
    /// How many unread items have been counted.
    pub unread: u64,
    /// The keys of the findings whose cause lasts, such as a silence.
    pub lasting: BTreeSet<String>,
    first_event: Option<Timestamp>,
    known: BTreeSet<String>,
    sources: BTreeMap<String, Habits>,
    #[serde(default, rename = "denials_by_day")]
    denials: DailyCounts,
    #[serde(default)]
    matches: DailyCounts,
}

/// How often something occurred on each day of UTC. Sources send late, so an earlier day can still grow.
#[derive(Default, PartialEq, Clone, Serialize, Deserialize)]
struct DailyCounts(BTreeMap<String, u64>);

#[derive(PartialEq, Clone, Serialize, Deserialize)]
struct Habits {
    first: Timestamp,
    last: Timestamp,
    last_index: u64,
    /// In seconds, and when it ended.
    longest_pause: (i64, Timestamp),
}

/// It belongs to the record that created the log.
impl Case for Watch {
    const KIND: Kind = Kind::System;
}

pub(super) fn key_of(ledger: &Ledger, rule: Rule, subject: &str) -> Hash {
    ledger.keys().identify(&["finding", &rule.to_string(), subject])
}

pub(super) fn add(hits: &mut Hits, key: (Rule, Hash), seen: Occurrences) {
    match hits.get_mut(&key) {
        Some(earlier) => earlier.add(seen),
        None => _ = hits.insert(key, seen),
    }
}

impl Watch {
    pub fn judge(&mut self, ledger: &Ledger, stored: &Stored, hits: &mut Hits) {
        self.next = stored.index + 1;
        let mut hit = |rule: Rule, subject: &str, count: u64, time: Timestamp| {
            if time.plus(RECENT) > ledger.now() {
                let seen = Occurrences::new(count, time.min(ledger.now()), Some(stored.index));
                add(hits, (rule, key_of(ledger, rule, subject)), seen);
            }
        };
        let Some(record) = ledger.keys().record(stored).filter(|record| !record.is_damaged()) else {
            return hit(Rule::DamagedRecord, "", 1, ledger.now());
        };
        let Some(own) = &record.facts else { return };
        // A result's tool can stand only on its call.
        let facts = &Facts { tool: own.tool.clone().or_else(|| stored.columns.tool.clone()), ..own.clone() };
        let time = record.header.occurred;
        let mut found = Vec::from_iter(plain_rules(&record, facts, &stored.columns).map(|rule| (rule, 1)));
        if record.header.known_kind().is_some_and(Kind::is_sourced) {
            self.note_source(ledger, &record, facts);
            found.extend(self.novelties(ledger, &record, facts).into_iter().map(|rule| (rule, 1)));
            found.extend(self.denials(ledger, &record, facts).map(|count| (Rule::RepeatedlyDenied, count)));
        }
        for (rule, count) in found {
            hit(rule, rule.subject_in(facts).unwrap_or_default(), count, time);
        }
    }

    /// The source's newest record, if it has been quiet for half as long again as it ever was of late.
    pub fn silence_of(&self, ledger: &Ledger, source: &str) -> Option<u64> {
        let habits = self.sources.get(&brief(key_of(ledger, Rule::SilentSource, source)))?;
        let usual = TimeDelta::seconds(habits.longest_pause.0 / 2 * 3).clamp(SHORTEST_SILENCE, LONGEST_SILENCE);
        let is_regular = habits.first.plus(SETTLING) <= habits.last;
        (is_regular && habits.last.plus(usual) < ledger.now()).then_some(habits.last_index)
    }

    /// The source's newest record, and when it was written.
    pub fn newest_of(&self, ledger: &Ledger, source: &str) -> Option<(u64, Timestamp)> {
        self.sources
            .get(&brief(key_of(ledger, Rule::SilentSource, source)))
            .map(|habits| (habits.last_index, habits.last))
    }

    fn note_source(&mut self, ledger: &Ledger, record: &Record, facts: &Facts) {
        let Some(source) = facts.source.as_deref().filter(|_| !facts.is_imported()) else { return };
        let (time, last_index) = (record.header.recorded, record.header.index);
        let key = brief(key_of(ledger, Rule::SilentSource, source));
        if self.sources.len() >= MAX_REMEMBERED && !self.sources.contains_key(&key) {
            return;
        }
        let habits =
            self.sources.entry(key).or_insert(Habits { first: time, last: time, last_index, longest_pause: (0, time) });
        let pause = (time.utc() - habits.last.utc()).num_seconds();
        let (longest, ended) = habits.longest_pause;
        // One that is nearly as long keeps the memory fresh.
        if pause >= longest / 4 * 3 || ended.plus(MEMORY_OF_PAUSE) < time {
            habits.longest_pause = (if ended.plus(MEMORY_OF_PAUSE) < time { pause } else { pause.max(longest) }, time);
        }
        (habits.last, habits.last_index) = (time, last_index);
    }

    fn novelties(&mut self, ledger: &Ledger, record: &Record, facts: &Facts) -> Vec<Rule> {
        let time = record.header.recorded;
        let has_settled = self.first_event.get_or_insert(time).plus(SETTLING) <= time;
        let rules = [record.header.is(Kind::ToolCall).then_some(Rule::NewTool), Some(Rule::NewModel)];
        let mut is_new = |rule: &Rule| {
            let Some(name) = rule.subject_in(facts).filter(|_| self.known.len() < MAX_REMEMBERED) else { return false };
            self.known.insert(brief(key_of(ledger, *rule, name)))
        };
        rules.into_iter().flatten().filter(|rule| is_new(rule) && has_settled).collect()
    }

    /// How many denials to add to the finding.
    fn denials(&mut self, ledger: &Ledger, record: &Record, facts: &Facts) -> Option<u64> {
        let is_denied = facts.outcome.as_deref() == Some(Outcome::Denied.into());
        let is_of_call = record.header.is(Kind::ToolCall) || record.header.is(Kind::ToolResult);
        // An unauthorised call has a finding of its own.
        let tool = facts
            .tool
            .as_deref()
            .filter(|_| is_denied && is_of_call && facts.authorisation != Some(Authorisation::Unauthorised))?;
        self.denials.count(key_of(ledger, Rule::RepeatedlyDenied, tool), record.header.occurred, DENIALS_IN_A_DAY)
    }

    /// `matches` are the new records that the rule's search finds, each with when it occurred.
    pub fn note_matches(&mut self, ledger: &Ledger, rule: &TeamRule, matches: Vec<(u64, Timestamp)>, hits: &mut Hits) {
        let key = key_of(ledger, Rule::TeamRule, &rule.name);
        for (index, time) in matches.into_iter().filter(|(_, time)| time.plus(RECENT) > ledger.now()) {
            if let Some(count) = self.matches.count(key, time, rule.threshold) {
                add(hits, (Rule::TeamRule, key), Occurrences::new(count, time, Some(index)));
            }
        }
    }
}

impl DailyCounts {
    /// How many to add to the finding. The one that reaches the day's threshold brings those before it along.
    fn count(&mut self, key: Hash, time: Timestamp, threshold: u64) -> Option<u64> {
        if self.0.len() >= MAX_DAILY_COUNTS {
            self.0.pop_first();
        }
        // The day comes first, so that the oldest counts are the ones to go.
        let count = self.0.entry(format!("{} {}", time.utc().date_naive(), brief(key))).or_default();
        *count += 1;
        (*count >= threshold).then_some(if *count == threshold { threshold } else { 1 })
    }
}

/// Those that one record decides. `columns` are folded from all reports of it.
fn plain_rules(record: &Record, facts: &Facts, columns: &Columns) -> impl Iterator<Item = Rule> {
    let header = &record.header;
    let is_live = header.known_kind().is_some_and(Kind::is_sourced) && !facts.is_imported();
    let changes = [Change::ToolChanged, Change::PromptChanged].map(|change| Some(change.to_string()));
    let rules = [
        (Rule::Unauthorised, header.is_action() && facts.authorisation == Some(Authorisation::Unauthorised)),
        (Rule::NoPerson, header.is_action() && columns.attribution.as_deref() == Some(Attribution::None.into())),
        (Rule::LateSource, is_live && header.occurred.plus(LATE) < header.recorded),
        (Rule::ChangedTool, header.is(Kind::Setting) && changes.contains(&facts.change)),
        (Rule::Contradiction, !facts.contradicts.is_empty()),
    ];
    rules.into_iter().filter_map(|(rule, applies)| applies.then_some(rule))
}

/// Sixty-four bits tell a few thousand names apart.
pub(super) fn brief(key: Hash) -> String {
    format!("{:.16}", key.to_string())
}
