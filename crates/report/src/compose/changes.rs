//! How the system changed, and what was done to the log itself.

use std::{cmp::Reverse, collections::BTreeMap};

use whosent_analysis::figures::{OTHERS, Topic, Usage};
use whosent_document::{Block, Tone};
use whosent_evidence::{Kind, RemovalReason};

use super::{Report, words::name};
use crate::language::say;

const MAX_NAMES: usize = 12;
const MAX_LISTED: usize = 5;

pub fn blocks(report: &Report) -> Vec<Block> {
    let counts = &report.figures.counts;
    let lists =
        |topics: &[Topic]| topics.iter().flat_map(|&topic| report.listing(topic, MAX_LISTED)).collect::<Vec<_>>();
    let changes = [usage(report, "model", &counts.models), usage(report, "tool", &counts.tools)].concat();
    let changes = [changes, lists(&[Topic::ModelChange, Topic::PolicyChange, Topic::Intervention])].concat();
    let heading = (!changes.is_empty()).then(|| Block::Heading(say!(report, "changes-heading")));
    heading.into_iter().chain(changes).chain(governance(report)).chain(lists(&[Topic::BreakGlass])).collect()
}

/// The newest to appear come first, since those are the changes.
fn usage(report: &Report, what: &str, all: &BTreeMap<String, Usage>) -> Vec<Block> {
    if all.is_empty() {
        return Vec::new();
    }
    let language = report.language();
    let mut used = Vec::from_iter(all);
    used.sort_by_key(|(_, usage)| Reverse(usage.span.map(|(first, _)| first)));
    let rows = used.iter().take(MAX_NAMES).map(|(one, usage)| {
        let [first, last] = [usage.span.map(|span| span.0), usage.span.map(|span| span.1)]
            .map(|time| Tone::Plain.cell(time.map(|time| report.occasion.date(time)).unwrap_or_default()));
        let tone = if *one == OTHERS { Tone::Quiet } else { Tone::Code };
        let failed = Tone::Plain.cell(language.share(usage.unsuccessful, usage.actions));
        vec![
            vec![tone.line(name(one)).to_record(usage.first_record)],
            first,
            last,
            language.figure(usage.actions),
            failed,
        ]
    });
    let columns = [(what, 42), ("first", 15), ("last", 15), ("#actions", 12), ("#unsuccessful", 16)];
    [language.table(&columns, rows)].into_iter().chain(language.cut_note(MAX_NAMES, all.len() as u64)).collect()
}

fn governance(report: &Report) -> [Block; 2] {
    let governance = &report.figures.governance;
    let kinds = &report.figures.counts.records_by_kind;
    let removed = |reason| governance.removed.get(&reason).copied().unwrap_or_default();
    let grants = |step: &str| governance.grants.get(step).copied().unwrap_or_default();
    let of_kind = |kind: Kind| kinds.get(kind.as_str()).copied().unwrap_or_default();
    let rows = [
        ("expired", removed(RemovalReason::Retention), Kind::Removal),
        ("erased", removed(RemovalReason::Erasure), Kind::Removal),
        ("holds", governance.holds_in_force.len() as u64, Kind::Hold),
        ("requests", grants("requested"), Kind::Grant),
        ("approved", grants("approved"), Kind::Grant),
        ("break-glass", grants("break_glass"), Kind::Grant),
        ("unreviewed", governance.unreviewed_break_glass.len() as u64, Kind::Grant),
        ("reads", of_kind(Kind::Access), Kind::Access),
        ("exports", of_kind(Kind::Export), Kind::Export),
    ];
    let rows = rows.map(|(id, count, kind)| {
        let what = Tone::Plain.line(say!(report, format!("governance-{id}"))).to_records(&[("kind", kind.as_str())]);
        vec![vec![what], report.language().figure(count)]
    });
    [
        Block::Heading(say!(report, "governance-heading")),
        report.language().table(&[("in-period", 85), ("#count", 15)], rows),
    ]
}
