//! When each source was heard from, by the server's clock. An import is no sign of life.

use std::collections::{BTreeMap, BTreeSet};

use chrono::TimeDelta;
use serde::Serialize;
use whosent_evidence::{Facts, Kind, Period, Timestamp};

use super::{Span, Zone, extend, named};
use crate::{Change, Record};

/// No three days of expected hours fit into less.
const SHORTEST_BREAK: TimeDelta = TimeDelta::hours(48);
const LATE: TimeDelta = TimeDelta::hours(1);
const VERY_LATE: TimeDelta = TimeDelta::hours(24);

#[derive(Clone, Debug, Default, Serialize)]
pub struct Coverage {
    /// When the log began, if the period has its first record.
    pub log_began: Option<Timestamp>,
    /// Of all sources together, with the records whose facts are gone.
    pub system: SourceActivity,
    pub sources: BTreeMap<String, SourceActivity>,
    /// The days on which anything came in.
    pub days: BTreeSet<String>,
    /// Those that touch the period and were not withdrawn, by their records.
    pub pauses: BTreeMap<u64, Pause>,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct SourceActivity {
    /// The records that occurred in the period, whenever they came.
    pub records: u64,
    /// When the first and the last of those were written that came within the period.
    pub span: Span,
    /// The stretches of two days or more between those.
    pub breaks: Vec<(Timestamp, Timestamp)>,
    /// Written more than an hour after they occurred.
    pub late: u64,
    /// Written more than a day after.
    pub very_late: u64,
    /// The longest delay in seconds, and its record.
    pub latest: Option<(i64, u64)>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Pause {
    pub period: Period,
    /// `None` for the whole system.
    pub source: Option<String>,
    pub recorded: Timestamp,
    pub reason: Option<String>,
}

impl Coverage {
    /// Takes records as they were signed, in the log's order.
    pub(super) fn see(&mut self, record: &Record, period: Period, zone: &Zone) {
        let header = &record.header;
        let facts = record.facts.as_ref();
        if header.is(Kind::Pause) {
            return self.see_pause(record, period);
        }
        if !period.contains(header.occurred) {
            return;
        }
        if header.index == 0 {
            self.log_began = Some(header.recorded);
        }
        if !header.known_kind().is_some_and(Kind::is_sourced) || facts.is_some_and(Facts::is_imported) {
            return;
        }
        self.system.add(record, period);
        if let Some(source) = facts.and_then(|facts| facts.source.as_ref()) {
            named(&mut self.sources, source).add(record, period);
        }
        if period.contains(header.recorded) {
            self.days.insert(zone.day_of(header.recorded).to_string());
        }
    }

    fn see_pause(&mut self, record: &Record, reported: Period) {
        let Some(facts) = &record.facts else { return };
        if Change::of(facts) == Some(Change::Withdrawn) {
            facts.refs.iter().for_each(|pause| drop(self.pauses.remove(pause)));
        } else if let Some(period) = facts.pause.filter(|period| !period.intersect(reported).is_empty()) {
            let reason = record.summary.as_ref().map(|summary| summary.text.clone());
            let pause = Pause { period, source: facts.resource.clone(), recorded: record.header.recorded, reason };
            self.pauses.insert(record.header.index, pause);
        }
    }
}

impl SourceActivity {
    fn add(&mut self, record: &Record, period: Period) {
        let recorded = record.header.recorded;
        let delay = record.header.recorded.utc() - record.header.occurred.utc();
        self.records += 1;
        self.late += u64::from(delay > LATE);
        self.very_late += u64::from(delay > VERY_LATE);
        if delay > LATE {
            self.latest = self.latest.max(Some((delay.num_seconds(), record.header.index)));
        }
        if period.contains(recorded) {
            let last = self.span.map(|(_, last)| last).filter(|last| last.plus(SHORTEST_BREAK) <= recorded);
            self.breaks.extend(last.map(|last| (last, recorded)));
            extend(&mut self.span, recorded);
        }
    }
}
