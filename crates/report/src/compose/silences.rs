//! Finds the stretches in which the system, or one source, sent nothing though it was expected to.

use std::collections::BTreeSet;

use chrono::{Datelike, NaiveDate, NaiveTime, TimeDelta, TimeZone};
use chrono_tz::Tz;
use whosent_analysis::figures::{Pause, SourceActivity};
use whosent_evidence::{Hours, Timestamp};

use super::Report;

/// Of expected hours. That is longer than a weekend, for a system that is always expected.
const DAYS_OF_SILENCE: i32 = 3;

#[derive(Clone, Copy)]
pub struct Stretch {
    pub from: Timestamp,
    pub to: Timestamp,
}

pub struct Silences<'a> {
    /// From the period's start or the date of service, whichever is later, to the period's end.
    pub watched: Stretch,
    pub system: Breaks,
    /// The most silent first.
    pub sources: Vec<SourceState<'a>>,
}

pub struct SourceState<'a> {
    pub name: &'a str,
    pub is_personal: bool,
    pub heard: Option<&'a SourceActivity>,
    pub breaks: Breaks,
    /// The source's silences, without those of the whole system.
    pub alone: Vec<Stretch>,
}

#[derive(Default)]
pub struct Breaks {
    pub silent: Vec<Stretch>,
    /// What would be silent, but for a planned pause.
    pub paused: Vec<Stretch>,
}

impl Stretch {
    pub fn length(self) -> TimeDelta {
        (self.to.utc() - self.from.utc()).max(TimeDelta::zero())
    }

    pub fn days(self) -> u64 {
        self.length().num_days().unsigned_abs()
    }

    pub fn overlaps(self, other: Self) -> bool {
        !self.within(other).length().is_zero()
    }

    pub fn contains(self, other: Self) -> bool {
        self.from <= other.from && other.to <= self.to
    }

    pub fn within(self, other: Self) -> Self {
        Self { from: self.from.max(other.from), to: self.to.min(other.to) }
    }

    /// So many minutes of that day on the zone's clocks, from `start` minutes after midnight.
    pub fn of_day(day: NaiveDate, zone: Tz, start: i64, minutes: i64) -> Option<Self> {
        // A time that the clocks skip stands for an hour later.
        let at = |minute: i64| {
            let local = |skip| day.and_time(NaiveTime::MIN).checked_add_signed(TimeDelta::minutes(minute + skip));
            [0, 60].into_iter().find_map(|skip| zone.from_local_datetime(&local(skip)?).earliest()).map(Timestamp::from)
        };
        Some(Self { from: at(start)?, to: at(start + minutes)? })
    }

    fn is_long(self, hours: Option<&Hours>) -> bool {
        let expected = hours.and_then(|hours| Some((hours, hours.zone.parse::<Tz>().ok()?)));
        let Some((hours, zone)) = expected.filter(|(hours, _)| hours.weekdays().next().is_some()) else {
            return self.length() >= TimeDelta::days(DAYS_OF_SILENCE.into());
        };
        let first = self.from.plus(-TimeDelta::days(2)).utc().date_naive();
        let minutes = hours.minutes_per_day();
        let days = first.iter_days().filter(|day| hours.weekdays().any(|expected| expected == day.weekday()));
        let mut missed = TimeDelta::zero();
        let shifts = days.filter_map(|day| Self::of_day(day, zone, hours.start.into(), minutes));
        shifts.take_while(|shift| shift.from < self.to).any(|shift| {
            missed += shift.within(self).length();
            missed >= TimeDelta::minutes(minutes) * DAYS_OF_SILENCE
        })
    }
}

impl Breaks {
    pub fn silent_days(&self) -> u64 {
        whole_days(&self.silent)
    }

    pub fn paused_days(&self) -> u64 {
        whole_days(&self.paused)
    }

    pub fn longest(&self) -> Option<Stretch> {
        self.silent.iter().copied().max_by_key(|stretch| stretch.length())
    }

    fn find(watched: Stretch, heard: Option<&SourceActivity>, hours: Option<&Hours>, pauses: &[Stretch]) -> Self {
        let gaps = match heard.and_then(|heard| Some((heard.span?, &heard.breaks))) {
            Some(((first, last), between)) => [&[(watched.from, first)], &between[..], &[(last, watched.to)]].concat(),
            None => vec![(watched.from, watched.to)],
        };
        let mut found = Self::default();
        for gap in
            gaps.into_iter().map(|(from, to)| Stretch { from, to }.within(watched)).filter(|gap| gap.is_long(hours))
        {
            let mut rest = vec![gap];
            for &pause in pauses {
                found.paused.extend(rest.iter().filter(|piece| piece.overlaps(pause)).map(|piece| piece.within(pause)));
                rest = without(&rest, pause);
            }
            found.silent.extend(rest.into_iter().filter(|piece| piece.is_long(hours)));
        }
        found
    }
}

impl<'a> Silences<'a> {
    pub fn of(report: &'a Report) -> Self {
        let figures = &report.figures;
        let coverage = &report.figures.coverage;
        let first = coverage.system.span.map(|(first, _)| first);
        // A date of service excuses no time after the first record, and never the whole period.
        let placed = report.declaration().and_then(|declared| declared.placed).filter(|&placed| placed < figures.until);
        let start = figures.period.from.max(placed.map(|placed| placed.min(first.unwrap_or(placed))));
        let start = start.or(coverage.log_began).or(first);
        let watched = Stretch { from: start.unwrap_or(figures.until), to: figures.until };
        let hours = report.declaration().and_then(|declared| declared.hours.as_ref());
        let breaks = |watched: Stretch, heard: Option<&SourceActivity>, source: Option<&str>| {
            let applies = |pause: &&Pause| pause.source.is_none() || pause.source.as_deref() == source;
            let stretch = |pause: &Pause| Some(Stretch { from: pause.period.from?, to: pause.period.to? });
            let pauses: Vec<Stretch> = coverage.pauses.values().filter(applies).filter_map(stretch).collect();
            Breaks::find(watched, heard, hours, &pauses)
        };
        let names: BTreeSet<&String> = coverage.sources.keys().chain(&report.surroundings.expected_sources).collect();
        let only_source = names.first().filter(|_| names.len() == 1).map(|name| name.as_str());
        let system = breaks(watched, Some(&coverage.system), only_source);
        let state = |name: &'a String| {
            let heard = coverage.sources.get(name);
            let is_personal = report.people.personal_sources.contains_key(name);
            // Like a date of service, that of the key excuses no time after the first record.
            let first = heard.and_then(|heard| heard.span).map_or(Timestamp::MAX, |(first, _)| first);
            let added = report.surroundings.sources_added.get(name).map_or(watched.from, |&added| added.min(first));
            let breaks = breaks(Stretch { from: watched.from.max(added), ..watched }, heard, Some(name));
            let mut alone = system
                .silent
                .iter()
                .chain(&system.paused)
                .fold(breaks.silent.clone(), |rest, &all| without(&rest, all));
            alone.retain(|stretch| stretch.is_long(hours));
            SourceState { name, is_personal, heard, breaks, alone }
        };
        let mut sources: Vec<SourceState> = names.into_iter().map(state).collect();
        sources.sort_by_cached_key(|source| std::cmp::Reverse(source.breaks.silent_days()));
        Self { watched, system, sources }
    }

    /// A person's own key is silent whenever they are away, which is no finding about the system.
    pub fn shared(&self) -> impl Iterator<Item = &SourceState<'a>> {
        self.sources.iter().filter(|source| !source.is_personal)
    }

    /// Those that were silent while another was sending.
    pub fn lagging(&self) -> impl Iterator<Item = &SourceState<'a>> {
        self.shared().filter(|source| !source.alone.is_empty())
    }
}

fn without(stretches: &[Stretch], other: Stretch) -> Vec<Stretch> {
    let around = |&one: &Stretch| {
        [Stretch { to: one.to.min(other.from), ..one }, Stretch { from: one.from.max(other.to), ..one }]
    };
    stretches.iter().flat_map(around).filter(|piece| piece.from < piece.to).collect()
}

pub fn whole_days(stretches: &[Stretch]) -> u64 {
    stretches.iter().map(|stretch| stretch.days()).sum()
}
