//! What was recorded: how much, when, of which kinds, and how well it is tied to people.

use chrono::{NaiveDate, TimeDelta};
use strum::VariantArray;
use whosent_document::{Block, Chart, Tone};
use whosent_evidence::{Attribution, Authorisation};

use super::{
    Report,
    words::{joined, name},
};
use crate::language::say;

const MAX_COLUMNS: i64 = 62;

pub fn blocks(report: &Report) -> Vec<Block> {
    let counts = &report.figures.counts;
    let language = report.language();
    let occasion = &report.occasion;
    let mut blocks = vec![Block::Heading(say!(report, "records-heading"))];
    if let Some((first, last)) = counts.actions.span {
        blocks.push(Tone::Plain.paragraph(say!(
            report,
            "actions-span",
            first = occasion.time(first),
            last = occasion.time(last)
        )));
        blocks.extend(counts.imported_during.map(|(first, last)| {
            let count = counts.imported.count;
            let all = counts.actions.count;
            let title = say!(report, "imported", count = count, all = all, share = language.share(count, all));
            Block::Notice(
                Tone::Warn,
                title,
                say!(report, "imported-meaning", first = occasion.time(first), last = occasion.time(last)),
            )
        }));
        blocks.extend(chart(report).into_iter().chain(grades(report)));
    }
    blocks.extend(
        (counts.late_records > 0)
            .then(|| Tone::Plain.paragraph(say!(report, "after-the-end", count = counts.late_records))),
    );
    let kinds =
        counts.records_by_kind.iter().map(|(kind, &count)| format!("{} ({})", name(kind), language.number(count)));
    blocks.push(Tone::Quiet.paragraph(say!(report, "records-by-kind", kinds = joined(kinds))));
    blocks
}

fn chart(report: &Report) -> Option<Block> {
    let by_day = report.figures.counts.actions_by_day.iter();
    let days: Vec<(NaiveDate, _)> = by_day.filter_map(|(day, counts)| Some((day.parse().ok()?, counts))).collect();
    let first = days.first()?.0;
    let last = days.last()?.0;
    let span = (last - first).num_days();
    let width = if span < MAX_COLUMNS { 1 } else { (span / (7 * MAX_COLUMNS) + 1) * 7 };
    let start = |column: i64| report.occasion.short_date(first + TimeDelta::days(column * width));
    let mut columns: Vec<_> =
        (0..=span / width).map(|column| (start(column), vec![0; Attribution::VARIANTS.len()])).collect();
    for (day, counts) in days {
        let (_, column) = columns.get_mut(((day - first).num_days() / width) as usize)?;
        column.iter_mut().zip(Attribution::VARIANTS).for_each(|(sum, grade)| *sum += counts.get(grade).unwrap_or(&0));
    }
    let top = columns.iter().map(|(_, counts)| counts.iter().sum()).max()?;
    Some(Block::Chart(Chart {
        caption: say!(report, "chart", days = width.unsigned_abs(), zone = report.occasion.zone.name()),
        grades: Attribution::VARIANTS
            .iter()
            .map(|grade| (grade.to_string(), say!(report, format!("grade-{grade}"))))
            .collect(),
        top_label: report.language().number(top),
        top,
        columns,
    }))
}

fn grades(report: &Report) -> Vec<Block> {
    let counts = &report.figures.counts;
    let language = report.language();
    let all = &report.figures.counts.actions;
    let row = |(filter, grade): (&str, &str), count: u64| {
        let title = Tone::Plain.line(say!(report, format!("grade-{grade}")));
        vec![
            vec![if filter.is_empty() { title } else { title.to_records(&[("kind", "action"), (filter, grade)]) }],
            Tone::Quiet.cell(say!(report, format!("grade-{grade}-meaning"))),
            language.figure(count),
            Tone::Plain.cell(language.share(count, all.count)),
        ]
    };
    let unreadable = all.count - all.by_attribution.values().sum::<u64>();
    let attribution = Attribution::VARIANTS.iter().map(|&grade| row(("attribution", grade.into()), all.graded(grade)));
    let attribution = attribution.chain((unreadable > 0).then(|| row(("", "unreadable"), unreadable)));
    let judged = |verdict| counts.actions_by_authorisation.get(verdict).copied().unwrap_or_default();
    let authorisation =
        Authorisation::VARIANTS.iter().map(|verdict| row(("authorisation", verdict.into()), judged(verdict)));
    let columns = |first| [(first, 20), ("meaning", 60), ("#actions", 10), ("#share", 10)];
    let removed = counts.actions_with_person_removed;
    let removed = (removed > 0).then(|| Tone::Quiet.paragraph(say!(report, "person-removed", count = removed)));
    let tables = [
        language.table(&columns("attribution"), attribution),
        language.table(&columns("authorisation"), authorisation),
    ];
    tables.into_iter().chain(removed).collect()
}
