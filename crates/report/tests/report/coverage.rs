//! Silences, late records and the calendar.

use chrono::TimeDelta;
use whosent_analysis::{Change, Record};
use whosent_document::{Block, Day};
use whosent_evidence::{Declaration, Kind, Operator, Period, Summary, Timestamp};
use whosent_report::Report;

use crate::support::*;

/// At noon on that day of 2026, of which the first is a Thursday.
fn noon(day: u64) -> Timestamp {
    at("2025-12-31T11:00:00Z").plus(TimeDelta::days(day.cast_signed()))
}

fn sent(source: &str, day: u64) -> Record {
    timed(noon(day), action_with(day, |facts| facts.source = Some(source.into())))
}

fn pause(index: u64, days: (u64, u64), source: Option<&str>) -> Record {
    let period = Period { from: Some(noon(days.0)), to: Some(noon(days.1)) };
    let source = source.map(Into::into);
    let mut record =
        of_kind(Kind::Pause, action_with(index, |facts| (facts.pause, facts.resource) = (Some(period), source)));
    record.summary = Some(Summary { text: "The branch was rebuilt.".into(), cut: false });
    record
}

fn keys(report: &Report) -> Vec<String> {
    let keys = report.findings().into_iter().map(|(key, _)| key);
    keys.filter(|key| ["silence", "source", "late", "paused"].contains(&key.as_str())).collect()
}

fn calendar(report: &Report) -> Vec<Day> {
    let found = report
        .document()
        .blocks
        .into_iter()
        .find_map(|block| if let Block::Calendar(one) = block { Some(one) } else { None });
    found.unwrap().months.into_iter().flat_map(|(_, days)| days).collect()
}

#[test]
fn a_quarter_whose_log_began_late_is_silent_from_its_start_or_the_date_of_service() {
    let quarter = Period { from: Some(at("2026-07-01T00:00:00+02:00")), to: Some(at("2026-10-01T00:00:00+02:00")) };
    let in_service = |day: &str| {
        let declaration = Declaration { placed: Some(at(day)), ..high_risk(Operator::Provider, "III 5(b)") };
        report_of(
            quarter,
            [timed(noon(234), declaring(declaration))].into_iter().chain((234..274).map(|day| sent("app", day))),
        )
    };
    let report = in_service("2026-03-02T00:00:00Z");
    assert_eq!(
        findings(&report)[0],
        "No source sent anything for 52 of 92 days. The silence lasted from 2026-07-01 to 2026-08-22."
    );
    for number in ["12(1)", "12(2)(a)", "12(2)(b)", "12(2)(c)", "19"] {
        assert_says(&provision(&report, number), &["| Gap", "52 of 92 days"]);
    }
    assert_eq!(calendar(&report), [vec![Day::Silent; 52], vec![Day::Recorded; 40]].concat());

    assert_eq!(keys(&in_service("2027-12-02T00:00:00Z")), ["silence"], "a date after the period excuses nothing");

    let report = in_service("2026-08-21T00:00:00Z");
    assert!(keys(&report).is_empty() && provision(&report, "12(1)").contains("| Present"));
    assert_eq!(calendar(&report)[50..53], [Day::Outside, Day::Quiet, Day::Recorded]);
}

#[test]
fn one_event_posted_late_does_not_make_a_year_sent_as_it_happened() {
    let mut late = sent("app", 20);
    late.header.recorded = noon(351);
    let report = report_of(year(), [late]);
    assert_eq!(keys(&report), ["silence", "late"]);
    assert_says(
        &provision(&report, "12(1)"),
        &["| Gap No source sent anything as it happened", "364 of 365 days", "was 331 days, for record 20"],
    );
    assert_eq!(calendar(&report).iter().position(|&day| day == Day::Recorded), Some(350));
}

#[test]
fn each_source_is_measured_by_itself_and_a_persons_own_key_is_no_finding() {
    let records =
        || (1..=365).flat_map(|day| [Some(sent("app", day)), (day <= 100).then(|| sent("ada-laptop", day))]).flatten();
    let mut report = report_of(year(), records());
    report.surroundings.expected_sources.insert("gateway-b".into());
    assert_eq!(
        findings(&report)[0],
        "2 sources were silent while another was sending: gateway-b (365 days), ada-laptop (265 days)."
    );
    assert!(provision(&report, "12(1)").contains("| Gap") && calendar(&report) == [Day::Partly; 365]);

    let mut report = report_of(year(), records());
    report.people.personal_sources.insert("ada-laptop".into(), "K-1".into());
    let text = text_of(&report);
    assert!(
        keys(&report).is_empty() && text.contains("K-1 2026-01-01 2026-04-10 100 0 265") && !text.contains("ada-"),
        "{text}"
    );
}

#[test]
fn a_source_is_not_silent_before_it_was_added() {
    let added_on = |day: u64, sends: fn(u64) -> bool| {
        let records = (1..=365).flat_map(|day| [Some(sent("app", day)), sends(day).then(|| sent("new", day))]);
        let mut report = report_of(year(), records.flatten());
        report.surroundings.expected_sources.insert("new".into());
        report.surroundings.sources_added.insert("new".into(), noon(day));
        report
    };
    let report = added_on(200, |day| day >= 201);
    assert!(keys(&report).is_empty() && calendar(&report) == [Day::Recorded; 365]);

    let silent = |days: u64| format!("One source was silent while another was sending: new ({days} days).");
    assert_eq!(findings(&added_on(200, |day| day >= 210))[0], silent(10));
    assert_eq!(findings(&added_on(200, |_| false))[0], silent(165));
    assert_eq!(findings(&added_on(200, |day| day == 150 || day >= 200))[0], silent(50));
}

#[test]
fn a_silence_counts_only_the_expected_hours() {
    let silences = |hours: Option<&str>, skipped: std::ops::Range<u64>| {
        let declaration = Declaration { hours: hours.map(|hours| hours.parse().unwrap()), ..Declaration::default() };
        let days = (1..=365).filter(|day| !skipped.contains(day));
        keys(&report_of(year(), [declaring(declaration)].into_iter().chain(days.map(|day| sent("app", day))))).len()
    };
    let office = Some("Mon-Fri 08:00-18:00 Europe/Berlin");
    let easter = 93..96;
    assert_eq!([silences(None, easter.clone()), silences(office, easter), silences(office, 93..98)], [1, 0, 1]);
    assert_eq!(silences(Some("Sun 03:00-03:01 UTC"), 100..130), 1, "hours that are too narrow hide no long silence");
}

#[test]
fn a_pause_explains_its_own_days_and_source_until_it_is_withdrawn() {
    let with = |more: Vec<Record>| {
        let sending = (1..=365)
            .flat_map(|day| [Some(sent("b", day)).filter(|_| !(200..210).contains(&day)), Some(sent("a", day))]);
        let mut records: Vec<Record> =
            sending.flatten().filter(|record| !(100..120).contains(&record.header.index)).collect();
        records.extend(more);
        report_of(year(), records)
    };
    let withdrawal = of_kind(
        Kind::Pause,
        action_with(402, |facts| (facts.change, facts.refs) = (Some(Change::Withdrawn.to_string()), vec![400])),
    );
    let whole = pause(400, (99, 120), None);
    let of_b = pause(401, (199, 210), Some("b"));
    assert_eq!(keys(&with(vec![])), ["silence", "source"]);
    assert_eq!(
        keys(&with(vec![pause(400, (99, 110), None), pause(401, (199, 210), Some("a"))])),
        ["silence", "source", "paused"]
    );
    assert_eq!(keys(&with(vec![whole.clone(), of_b.clone(), withdrawal])), ["silence"]);
    let explained = with(vec![whole, of_b]);
    assert_eq!((keys(&explained), calendar(&explained)[110]), (vec!["paused".into()], Day::Paused));
    assert_says(&text_of(&explained), &["The branch was rebuilt.", "Declared after it had begun"]);
}

#[test]
fn the_chart_and_the_calendar_count_by_the_reports_zone() {
    let report = report([timed(at("2026-10-01T22:30:00Z"), action(1)), timed(at("2026-11-01T22:30:00Z"), action(2))]);
    let chart = report
        .document()
        .blocks
        .into_iter()
        .find_map(|block| if let Block::Chart(one) = block { Some(one) } else { None })
        .unwrap();
    assert_eq!(
        [&chart.columns[0].0, &chart.columns.last().unwrap().0, &chart.caption],
        ["2026-10-02", "2026-11-01", "Actions on each day, in Europe/Berlin"]
    );
    let days = calendar(&report);
    assert_eq!(Vec::from_iter((0..days.len()).filter(|&at| days[at] == Day::Recorded)), [1, 31]);
}

#[test]
fn an_outage_of_the_whole_system_is_no_silence_of_one_source() {
    let a_moment_later = |day| timed(noon(day).plus(TimeDelta::seconds(5)), sent("b", day));
    let report = report_of(year(), (100..=365).flat_map(|day| [sent("a", day), a_moment_later(day)]));
    assert_eq!(keys(&report), ["silence"]);
}
