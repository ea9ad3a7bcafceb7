//! When the log heard from its sources, and when it did not.

use chrono::{Datelike, Months, NaiveDate, TimeDelta};
use whosent_analysis::figures::Pause;
use whosent_document::{Block, Calendar, Cell, Day, Tone};
use whosent_evidence::Timestamp;

use super::{
    Report,
    silences::{Silences, SourceState, Stretch},
    words::record,
};
use crate::language::say;

const MAX_MONTHS: u32 = 24;
const MAX_ROWS: usize = 10;
const LEGEND: [Day; 5] = [Day::Recorded, Day::Partly, Day::Silent, Day::Paused, Day::Quiet];

pub fn calendar(report: &Report, silences: &Silences) -> Option<Block> {
    let occasion = &report.occasion;
    let figures = &report.figures;
    let month_of = |time: Timestamp| occasion.day_of(time).with_day(1);
    let start =
        figures.period.from.unwrap_or(silences.watched.from.min(figures.coverage.log_began.unwrap_or(Timestamp::MAX)));
    let start = month_of(start)?;
    let last = month_of(figures.until.plus(-TimeDelta::microseconds(1)))?;
    let first = start.max(last.checked_sub_months(Months::new(MAX_MONTHS - 1))?);
    let month = |first: NaiveDate| {
        let days = first.iter_days().take_while(|day| day.month() == first.month());
        let name = format!("{} {}", say!(report, format!("month-{}", first.month())), first.year());
        (name, days.map(|day| state_of(day, report, silences)).collect::<Vec<_>>())
    };
    let firsts = std::iter::successors(Some(first), |month| month.checked_add_months(Months::new(1)));
    let months: Vec<_> = firsts.take_while(|&month| month <= last).map(month).collect();
    let is_used = |state: &Day| months.iter().any(|(_, days)| days.contains(state));
    let legend =
        LEGEND.into_iter().filter(is_used).map(|state| (state, say!(report, format!("day-{state}")))).collect();
    let caption = if first > start { "calendar-cut" } else { "calendar" };
    let caption = say!(report, caption, zone = occasion.zone.name(), months = u64::from(MAX_MONTHS));
    (!months.is_empty()).then_some(Block::Calendar(Calendar { caption, legend, months }))
}

fn state_of(date: NaiveDate, report: &Report, silences: &Silences) -> Day {
    let Some(day) = Stretch::of_day(date, report.occasion.zone, 0, 24 * 60) else { return Day::Outside };
    let (day, touches) = (day.within(silences.watched), |all: &[Stretch]| all.iter().any(|one| one.overlaps(day)));
    let misses_it =
        |source: &SourceState| source.breaks.silent.iter().any(|one| one.overlaps(day) && one.contains(day));
    match report.figures.coverage.days.contains(&date.to_string()) {
        true if silences.shared().any(misses_it) => Day::Partly,
        true => Day::Recorded,
        false if day.length().is_zero() => Day::Outside,
        false if touches(&silences.system.silent) => Day::Silent,
        false if touches(&silences.system.paused) => Day::Paused,
        false => Day::Quiet,
    }
}

pub fn blocks(report: &Report, silences: &Silences) -> Vec<Block> {
    let language = report.language();
    let occasion = &report.occasion;
    let method = match report.declaration().and_then(|declared| declared.hours.as_ref()) {
        Some(hours) => say!(report, "silence-in-hours", hours = language.hours(hours)),
        None => say!(report, "silence-always"),
    };
    let watched = say!(report, "silence-watched", from = occasion.time(silences.watched.from));
    let mut blocks =
        vec![Block::Heading(say!(report, "coverage-heading")), Tone::Quiet.paragraph(format!("{method} {watched}"))];
    blocks.extend([sources(report, silences), stretches(report, silences), pauses(report)].concat());
    blocks
}

fn sources(report: &Report, silences: &Silences) -> Vec<Block> {
    let language = report.language();
    let count = |count: u64, tone: Tone| if count == 0 { Tone::Quiet } else { tone }.cell(language.number(count));
    let row = |source: &SourceState| {
        let span = source.heard.and_then(|heard| heard.span);
        let [first, last] = [span.map(|span| span.0), span.map(|span| span.1)]
            .map(|time| time.map_or(Tone::Quiet.cell("–"), |time| Tone::Plain.cell(report.occasion.date(time))));
        vec![
            Tone::Code.cell(report.source_label(source.name)),
            first,
            last,
            language.figure(source.heard.map_or(0, |heard| heard.records)),
            count(source.heard.map_or(0, |heard| heard.late), Tone::Warn),
            count(source.breaks.silent_days(), if source.is_personal { Tone::Plain } else { Tone::Bad }),
        ]
    };
    let personal = || silences.sources.iter().filter(|source| source.is_personal);
    let rows: Vec<_> = silences.shared().chain(personal()).take(MAX_ROWS).map(row).collect();
    let columns = [("source", 32), ("first", 15), ("last", 15), ("#records", 12), ("#late", 12), ("#silent", 14)];
    let notes = [
        (personal().count() as u64, "sources-personal"),
        (report.figures.counts.records_without_facts, "sources-unknown"),
    ];
    let notes = notes.into_iter().filter(|&(count, _)| count > 0);
    let cut = language.cut_note(rows.len(), silences.sources.len() as u64);
    let table = (!rows.is_empty()).then(|| language.table(&columns, rows));
    table
        .into_iter()
        .chain(cut)
        .chain(notes.map(|(count, id)| Tone::Quiet.paragraph(say!(report, id, count = count))))
        .collect()
}

fn stretches(report: &Report, silences: &Silences) -> Vec<Block> {
    let of_system =
        silences.system.silent.iter().map(|&stretch| (stretch, Tone::Strong.cell(say!(report, "all-sources"))));
    let of_sources = silences.lagging().flat_map(|source| {
        source.alone.iter().map(|&stretch| (stretch, Tone::Code.cell(report.source_label(source.name))))
    });
    let mut all: Vec<(Stretch, Cell)> = of_system.chain(of_sources).collect();
    all.sort_by_key(|(stretch, _)| -stretch.length());
    let language = report.language();
    let count = all.len() as u64;
    let time = |time| Tone::Plain.cell(report.occasion.time(time));
    let row = |(stretch, of): (Stretch, Cell)| {
        vec![of, time(stretch.from), time(stretch.to), language.figure(stretch.days())]
    };
    if all.is_empty() {
        return Vec::new();
    }
    let table = language
        .table(&[("source", 32), ("from", 27), ("to", 27), ("#days", 14)], all.into_iter().take(MAX_ROWS).map(row));
    [Block::Subheading(say!(report, "silences-heading")), table]
        .into_iter()
        .chain(language.cut_note(MAX_ROWS, count))
        .collect()
}

/// All of them, since each takes a silence out of the findings.
fn pauses(report: &Report) -> Vec<Block> {
    let language = report.language();
    let occasion = &report.occasion;
    let all = &report.figures.coverage.pauses;
    let row = |(&index, pause): (&u64, &Pause)| {
        let [from, to] = [pause.period.from, pause.period.to]
            .map(|time| time.map(|time| occasion.time_cell(time)).unwrap_or_default());
        let of = pause
            .source
            .as_ref()
            .map_or(Tone::Plain.cell(say!(report, "all-sources")), |one| Tone::Code.cell(report.source_label(one)));
        let (tone, when) = match pause.period.starts_after(pause.recorded) {
            true => (Tone::Quiet, "pause-beforehand"),
            false => (Tone::Warn, "pause-afterwards"),
        };
        let when = tone.line(say!(report, when, day = occasion.date(pause.recorded)));
        vec![vec![record(index)], from, to, of, [language.quoted(pause.reason.as_deref(), index), vec![when]].concat()]
    };
    if all.is_empty() {
        return Vec::new();
    }
    let columns = [("record", 9), ("from", 15), ("to", 15), ("source", 18), ("reason", 43)];
    vec![Block::Subheading(say!(report, "pauses-heading")), language.table(&columns, all.iter().map(row))]
}
