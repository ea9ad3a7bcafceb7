//! What was recorded, the exceptions in it, and how it changed and paused.

use std::{cmp::Reverse, collections::BTreeMap};

use strum::VariantArray;
use whosent_document::{Block, Tone};
use whosent_evidence::{
    Attribution, Authorisation, Kind,
    figures::{OTHERS, SILENCE_HOURS, Topic, Usage},
};

use super::{
    Report,
    words::{counted, cut_note, figure, label, name, number, record, share, table},
};

const MAX_NAMES: usize = 30;

/// Gravest first. Each has a title, a meaning, and whether it is grave.
const EXCEPTIONS: [(Topic, &str, &str, bool); 7] = [
    (Topic::Damaged, "Damaged records", "A part was altered, or has gone with nothing on record to say why.", true),
    (Topic::Unauthorised, "Unauthorised actions", "Outside the directive. The person named did not direct them.", true),
    (
        Topic::MatchNotConfirmedTwice,
        "Matches not confirmed twice",
        "One person confirmed it, or it was acted on too early.",
        true,
    ),
    (Topic::Contradicted, "Contradicted reports", "Two reports of one call differ.", true),
    (Topic::Unattributed, "Actions with no person", "A service account acted, or nobody was named.", false),
    (Topic::Sealed, "Unreadable messages", "One agent addressed another, and only ciphertext was sent.", false),
    (
        Topic::Unsuccessful,
        "Unsuccessful actions",
        "The action, or its result, has an outcome other than success.",
        false,
    ),
];

pub fn recorded(report: &Report) -> Vec<Block> {
    let counts = &report.figures.counts;
    let mut blocks = vec![Block::Heading("The records".into())];
    if let Some((first, last)) = counts.actions.span {
        blocks.push(Tone::Plain.paragraph(format!(
            "The first action occurred at {} and the last at {}.",
            report.time(first),
            report.time(last)
        )));
        blocks.extend(counts.imported_during.map(|(first, last)| {
            let (imported, all) = (counts.imported.count, counts.actions.count);
            let title = format!("Imported history: {} of {} ({}).", number(imported), counted(all, "action"), share(imported, all));
            let text = format!(
                "Read from transcripts between {} and {}, not recorded as they happened. Nothing shows that a transcript was unchanged before its import.",
                report.time(first),
                report.time(last)
            );
            Block::Notice(Tone::Warn, title, text)
        }));
        blocks.extend(grades(report));
    }
    if counts.late_records > 0 {
        let late = counted(counts.late_records, "record");
        blocks.push(Tone::Plain.paragraph(format!(
            "{late} of this period reached the log after it had ended. Nothing proves that those are all."
        )));
    }
    let kinds: Vec<_> = counts.records_by_kind.iter().collect();
    let kind = |&(kind, &count): &(&String, &u64)| {
        let line = Tone::Code.line(name(kind));
        [vec![if kind.parse::<Kind>().is_ok() { line.to_records(&[("kind", kind)]) } else { line }], figure(count)]
    };
    let rows =
        kinds.chunks(3).map(|row| row.iter().flat_map(kind).chain(std::iter::repeat(Vec::new())).take(6).collect());
    blocks.extend([
        Block::Subheading("Records by kind".into()),
        table(&[[("Kind", 23), ("#Records", 10)]; 3].concat(), rows),
    ]);
    blocks
}

fn grades(report: &Report) -> Vec<Block> {
    let counts = &report.figures.counts;
    let (all, imported) = (&counts.actions, &counts.imported);
    let share = |count: u64| [figure(count), Tone::Plain.cell(share(count, all.count))];
    let named = |filter: &str, grade: &str, meaning: &str| {
        [
            vec![Tone::Plain.line(label(grade)).to_records(&[("kind", "action"), (filter, grade)])],
            Tone::Quiet.cell(meaning),
        ]
    };
    let mut attribution: Vec<_> = Attribution::VARIANTS
        .iter()
        .map(|&grade| {
            let apart = [figure(all.graded(grade) - imported.graded(grade)), figure(imported.graded(grade))];
            [named("attribution", grade.into(), grade.meaning()), apart, share(all.graded(grade))].concat()
        })
        .collect();
    if let unreadable @ 1.. = all.count - all.by_attribution.values().sum::<u64>() {
        let why = [
            Tone::Plain.cell("Unreadable"),
            Tone::Quiet.cell("The record's facts are gone, so its grade could not be read."),
        ];
        attribution.push([why, [Vec::new(), Vec::new()], share(unreadable)].concat());
    }
    let authorisation = Authorisation::VARIANTS.iter().map(|verdict| {
        [
            named("authorisation", verdict.into(), verdict.meaning()),
            share(counts.actions_by_authorisation.get(verdict).copied().unwrap_or_default()),
        ]
        .concat()
    });
    let removed = format!(
        "For {} the person is erased or expired. The grade stays, and can no longer be checked.",
        counted(counts.actions_with_person_removed, "action")
    );
    let blocks = [
        Some(Block::Subheading("Attribution: how well each action is tied to a person".into())),
        Some(table(
            &[("Grade", 12), ("Meaning", 48), ("#Live", 10), ("#Imported", 10), ("#Actions", 10), ("#Share", 10)],
            attribution,
        )),
        (counts.actions_with_person_removed > 0).then(|| Tone::Quiet.paragraph(removed)),
        Some(Block::Subheading("Authorisation: whether each action lay within a directive".into())),
        Some(table(&[("Verdict", 14), ("Meaning", 66), ("#Actions", 10), ("#Share", 10)], authorisation)),
    ];
    blocks.into_iter().flatten().collect()
}

pub fn exceptions(report: &Report) -> Vec<Block> {
    let (figures, counts) = (&report.figures, &report.figures.counts);
    let unknown = counts.actions_by_authorisation.get(&Authorisation::Unknown).copied().unwrap_or_default();
    let is_unjudged = counts.actions.count > 0 && counts.actions_by_authorisation.values().sum::<u64>() == unknown;
    let relevant = EXCEPTIONS.iter().filter(|(topic, ..)| {
        *topic != Topic::MatchNotConfirmedTwice || (figures.biometric.matches > 0 && !report.is_selection())
    });
    let rows = relevant.clone().map(|&(topic, title, meaning, is_grave)| {
        let count = match figures.count(topic) {
            0 if topic == Topic::Unauthorised && is_unjudged => Tone::Plain.cell("not judged"),
            0 => Tone::Quiet.cell("none found"),
            count => if is_grave { Tone::Bad } else { Tone::Strong }.cell(number(count)),
        };
        vec![Tone::Plain.cell(title), Tone::Quiet.cell(meaning), count]
    });
    let mut blocks =
        vec![Block::Heading("Exceptions".into()), table(&[("Exception", 28), ("Meaning", 58), ("#Records", 14)], rows)];
    let unjudged = format!(
        "With no directive on record, an action cannot be judged authorised or not. That is so for {} of {}.",
        number(unknown),
        counted(counts.actions.count, "action")
    );
    blocks.extend((unknown > 0).then(|| Tone::Quiet.paragraph(unjudged)));
    blocks.extend(relevant.flat_map(|&(topic, title, ..)| report.listing(topic, title)));
    if !counts.gaps.is_empty() && !report.is_selection() {
        let rows = counts.gaps.iter().map(|(gap, &count)| {
            vec![
                vec![Tone::Plain.line(label(gap.into())).to_records(&[("gap", gap.into())])],
                Tone::Quiet.cell(gap.missing()),
                figure(count),
            ]
        });
        blocks.extend([
            Block::Subheading("Opaque evidence: what the records cannot tell".into()),
            table(&[("Hole", 24), ("Meaning", 64), ("#Records", 12)], rows),
        ]);
    }
    blocks
}

pub fn continuity(report: &Report) -> Vec<Block> {
    let (figures, counts) = (&report.figures, &report.figures.counts);
    let mut blocks = vec![Block::Heading("Changes, oversight and silences".into())];
    blocks.extend(
        [
            usage(report, "Model", &counts.models),
            report.listing(Topic::ModelChange, "An agent's first use of another model"),
        ]
        .concat(),
    );
    blocks.extend([usage(report, "Tool", &counts.tools), usage(report, "Live source", &counts.live_sources)].concat());
    blocks.extend(report.listing(Topic::PolicyChange, "Changes of policy and declaration"));
    blocks.extend(report.listing(Topic::Intervention, "Overrides and stops"));
    blocks.push(Block::Subheading(format!("Silent periods: {}", number(figures.silent_periods))));
    let what = format!(
        "A silence is {SILENCE_HOURS} hours or more, by the server's clock, in which no source sent anything. The system was idle, or went unrecorded; the log cannot tell which."
    );
    blocks.push(Tone::Quiet.paragraph(what));
    let rows = figures.longest_silences.iter().map(|silence| {
        let end = silence.ended_by.map_or(Tone::Quiet.cell("It lasted to the end of the period"), |index| {
            [record(index)].into_iter().chain(report.review_of(index)).collect()
        });
        vec![
            Tone::Plain.cell(report.time(silence.from)),
            Tone::Plain.cell(report.time(silence.to)),
            figure((silence.to.utc() - silence.from.utc()).num_days().unsigned_abs()),
            end,
        ]
    });
    blocks.extend(
        (figures.silent_periods > 0)
            .then(|| table(&[("From", 25), ("To", 25), ("#Whole days", 12), ("Ended by record", 38)], rows)),
    );
    blocks.extend(cut_note(figures.longest_silences.len(), figures.silent_periods, "silences, by length,"));
    blocks
}

/// The newest to appear come first, since those are the changes.
fn usage(report: &Report, what: &str, all: &BTreeMap<String, Usage>) -> Vec<Block> {
    if all.is_empty() {
        return Vec::new();
    }
    let mut used: Vec<_> = all.iter().collect();
    used.sort_by_key(|(_, usage)| Reverse(usage.span.map(|(first, _)| first)));
    let rows = used.iter().take(MAX_NAMES).map(|(one, usage)| {
        let [first, last] = [usage.span.map(|span| span.0), usage.span.map(|span| span.1)]
            .map(|time| Tone::Plain.cell(time.map(|time| report.time(time)).unwrap_or_default()));
        let tone = if *one == OTHERS { Tone::Quiet } else { Tone::Code };
        vec![
            vec![tone.line(name(one)).to_record(usage.first_record)],
            first,
            last,
            figure(usage.actions),
            Tone::Plain.cell(share(usage.unsuccessful, usage.actions)),
        ]
    });
    let columns = [(what, 27), ("First seen", 25), ("Last seen", 25), ("#Actions", 10), ("#Unsuccessful", 13)];
    [
        Some(Block::Subheading(format!("{what}s, the newest first"))),
        Some(table(&columns, rows)),
        cut_note(MAX_NAMES, all.len() as u64, "names"),
    ]
    .into_iter()
    .flatten()
    .collect()
}
