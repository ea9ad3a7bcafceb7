//! For a director: what was logged, how much traces to a person, and what needs attention.

use chrono::{NaiveDate, TimeDelta};
use strum::VariantArray;
use whosent_document::{Block, Cell, Chart, Line, Tone};
use whosent_evidence::{
    Attribution, Timestamp,
    figures::{SILENCE_HOURS, Topic},
    law::Provision,
};

use super::{
    Form, Report,
    provisions::{Assessed, Evidence},
    words::{counted, label, name, number, share, shortened},
};

const MAX_COLUMNS: i64 = 62;

pub fn blocks(report: &Report, assessed: &[Assessed]) -> Vec<Block> {
    let Report { figures, filters, occasion } = report;
    let mut blocks = vec![Block::Pairs(particulars(report))];
    if report.is_selection() {
        let text = format!("Every figure counts only the records that match: {}.", shortened(&filters.join("; "), 400));
        blocks.push(Block::Notice(Tone::Warn, "This report is a selection, not the whole period.".into(), text));
    }
    blocks.extend((!occasion.losses.is_empty()).then(|| {
        Block::Notice(
            Tone::Bad,
            "Records were lost, and this report covers one log alone.".into(),
            occasion.losses.join(" "),
        )
    }));
    if figures.period.to.is_some_and(|to| to > occasion.issued) {
        blocks.push(Block::Notice(
            Tone::Plain,
            "The period had not ended when this report was made.".into(),
            "More records may follow.".into(),
        ));
    }
    blocks.push(Block::Heading("What was logged".into()));
    if figures.counts.records == 0 {
        let title = if report.is_selection() {
            "No record in this period matches."
        } else {
            "The log holds no records for this period."
        };
        blocks.push(Block::Notice(
            Tone::Plain,
            title.into(),
            "This does not show that the system was idle: the log holds only what its sources sent.".into(),
        ));
    } else {
        blocks.extend([tiles(report)].into_iter().chain(chart(report)));
    }
    let attention = attention(report, assessed);
    blocks.push(Block::Heading("What needs attention".into()));
    blocks.push(if attention.is_empty() {
        Tone::Plain.paragraph("Nothing among what this report looks for.")
    } else {
        Block::Bullets(attention)
    });
    blocks.extend(standing(report, assessed));
    blocks.push(Tone::Quiet.paragraph("This report describes a log. It is not a conformity assessment or legal advice, and no log can show by itself that a system meets the Regulation."));
    blocks
}

fn particulars(report: &Report) -> Vec<(String, Cell)> {
    let Report { occasion, figures, .. } = report;
    let bound = |time: Timestamp| time.utc().with_timezone(&occasion.zone).format("%Y-%m-%d %H:%M:%S%.f %Z");
    let from = figures.period.from.map_or("From the start of the log".into(), |from| format!("From {}", bound(from)));
    let to = figures
        .period
        .to
        .map_or("up to the time of issue".into(), |to| format!("up to, but not including, {}", bound(to)));
    let zone =
        format!("Times are in {}. A record belongs to the period by the time at which it occurred.", occasion.zone);
    let mut pairs = vec![
        ("System", Tone::Code.cell(name(&occasion.system))),
        ("Period", vec![Tone::Strong.line(format!("{from} {to}")), Tone::Quiet.line(zone)]),
    ];
    if let Some(declared) = &figures.governance.declared {
        let text = |text: &Option<String>| {
            Tone::Plain.cell(text.as_deref().map_or("Erased".into(), |text| shortened(text, 300)))
        };
        let placed = declared
            .declaration
            .placed
            .map_or("not yet on the market".into(), |day| format!("on the market since {}", day.utc().date_naive()));
        let terms = format!(
            "{}; {placed}. Declared by the operator on {}, in record {}.",
            declared.declaration.role_in_words(),
            report.time(declared.time),
            declared.index
        );
        pairs.extend([
            ("Purpose", text(&declared.purpose)),
            (
                "Risk class",
                vec![
                    Tone::Plain.line(declared.declaration.class_in_words()),
                    Tone::Quiet.line(terms).to_record(declared.index),
                ],
            ),
            ("Overseen by", text(&declared.overseer)),
        ]);
    }
    pairs.extend((occasion.form != Form::Page).then(|| ("Issued", Tone::Plain.cell(occasion.issue_in_words()))));
    pairs.into_iter().map(|(name, cell)| (name.into(), cell)).collect()
}

fn tiles(report: &Report) -> Block {
    let (counts, value) = (&report.figures.counts, |text: String| Tone::Plain.line(text));
    let (actions, verified) = (&counts.actions, counts.actions.graded(Attribution::Verified));
    let named = verified + actions.graded(Attribution::Asserted) + actions.graded(Attribution::Imported);
    let imported = if counts.imported.count == 0 {
        "calls and agent messages".into()
    } else {
        format!("{} of them imported", number(counts.imported.count))
    };
    Block::Tiles(vec![
        ("Records".into(), value(number(counts.records)).to_records(&[]), "of every kind".into()),
        ("Actions".into(), value(number(actions.count)).to_records(&[("kind", "action")]), imported),
        (
            "Actions that name a person".into(),
            value(share(named, actions.count)),
            format!("{} verified by tokens", share(verified, actions.count)),
        ),
        ("Persons".into(), value(number(report.figures.person_count)), "named in those actions".into()),
    ])
}

fn chart(report: &Report) -> Option<Block> {
    let days: Vec<(NaiveDate, _)> = report
        .figures
        .counts
        .actions_by_day
        .iter()
        .filter_map(|(day, counts)| Some((day.parse().ok()?, counts)))
        .collect();
    let (first, last) = (days.first()?.0, days.last()?.0);
    let span = (last - first).num_days();
    let width = if span < MAX_COLUMNS { 1 } else { (span / (7 * MAX_COLUMNS) + 1) * 7 };
    let start = |column: i64| (first + TimeDelta::days(column * width)).to_string();
    let mut columns: Vec<_> =
        (0..=span / width).map(|column| (start(column), vec![0; Attribution::VARIANTS.len()])).collect();
    for (day, counts) in days {
        let (_, column) = columns.get_mut(((day - first).num_days() / width) as usize)?;
        column.iter_mut().zip(Attribution::VARIANTS).for_each(|(sum, grade)| *sum += counts.get(grade).unwrap_or(&0));
    }
    let named = |grade: &Attribution| {
        (grade.to_string(), if *grade == Attribution::None { "No person".into() } else { label(grade.into()) })
    };
    Some(Block::Chart(Chart {
        caption: if width == 1 { "Actions on each day in UTC".into() } else { format!("Actions in each {width} days") },
        grades: Attribution::VARIANTS.iter().map(named).collect(),
        top: columns.iter().map(|(_, counts)| counts.iter().sum()).max()?,
        columns,
    }))
}

fn standing(report: &Report, assessed: &[Assessed]) -> Vec<Block> {
    if assessed.is_empty() {
        return Vec::new();
    }
    let (answer, reason) =
        Provision::Recording.binding(report.declaration()).in_words(report.occasion.issued.utc().date_naive());
    let states = [
        (Evidence::Present, "Present"),
        (Evidence::Gap, "Gap"),
        (Evidence::Declared, "Declared"),
        (Evidence::NotApplicable, "Not assessed"),
    ];
    let numbers = states.into_iter().filter_map(|(state, name)| {
        let numbers: Vec<&str> = assessed.iter().filter(|one| one.evidence == state).map(|one| one.text().0).collect();
        (!numbers.is_empty()).then(|| {
            (name.into(), if state == Evidence::Gap { Tone::Warn } else { Tone::Plain }.cell(numbers.join(", ")))
        })
    });
    let binds = ("Article 12".into(), vec![Tone::Strong.line(answer), Tone::Quiet.line(reason)]);
    vec![
        Block::Heading("The law and the evidence, in brief".into()),
        Block::Pairs([binds].into_iter().chain(numbers).collect()),
    ]
}

fn attention(report: &Report, assessed: &[Assessed]) -> Vec<Line> {
    let Report { figures, occasion, .. } = report;
    let (whole, governance) = (!report.is_selection(), &figures.governance);
    let some = |count: u64, tone: Tone, noun: &str, rest: &str| {
        (count > 0).then(|| tone.line(format!("{} {rest}", counted(count, noun))))
    };
    let actions = |topic, tone, rest, filter| {
        some(figures.count(topic), tone, "action", rest).map(|line| line.to_records(&[("kind", "action"), filter]))
    };
    let gaps: Vec<&str> =
        assessed.iter().filter(|one| one.evidence == Evidence::Gap).map(|one| one.provision.text().0).collect();
    let is_witnessed = occasion.anchors.iter().any(|anchor| anchor.witness.is_some() && anchor.reach.is_some());
    let unproven =
        [Attribution::Asserted, Attribution::Imported].map(|grade| figures.counts.actions.graded(grade)).iter().sum();
    let lines = [
        occasion
            .anchors
            .iter()
            .any(|anchor| anchor.is_conflict)
            .then(|| Tone::Bad.line("A witness has seen another history of this log, and refuses this one.")),
        some(
            figures.count(Topic::Damaged),
            Tone::Bad,
            "damaged record",
            "in the store: it no longer holds what was signed.",
        ),
        actions(
            Topic::Unauthorised,
            Tone::Bad,
            "lay outside what the person had directed.",
            ("authorisation", "unauthorised"),
        ),
        some(
            figures.count(Topic::MatchNotConfirmedTwice),
            Tone::Bad,
            "biometric match",
            "lacked confirmation by two people.",
        ),
        some(
            governance.unreviewed_break_glass.len() as u64,
            Tone::Bad,
            "use",
            "of break-glass access still lacked a review.",
        ),
        some(figures.count(Topic::Contradicted), Tone::Plain, "later report", "of a call differed from the first."),
        (!gaps.is_empty()).then(|| Tone::Plain.line(format!("The evidence has gaps for Article {}.", gaps.join(", ")))),
        actions(Topic::Unattributed, Tone::Plain, "traced to no person.", ("attribution", "none")),
        some(
            figures.counts.records_without_facts,
            Tone::Plain,
            "record",
            "had expired or been erased, and so could not be assessed.",
        ),
        some(unproven, Tone::Plain, "action", "named a person with nothing to prove it."),
        some(figures.count(Topic::Sealed), Tone::Plain, "message", "between agents came only as ciphertext."),
        some(
            figures.silent_periods,
            Tone::Plain,
            "silent period",
            &format!("of {SILENCE_HOURS} hours or more, in which no source sent anything."),
        )
        .filter(|_| whole),
        (whole && governance.declared.is_none())
            .then(|| Tone::Plain.line("The system's role and risk class have not been declared.")),
        (!is_witnessed).then(|| {
            Tone::Plain.line("No outside witness has cosigned the log, so the operator could rewrite it unseen.")
        }),
    ];
    lines.into_iter().flatten().collect()
}
