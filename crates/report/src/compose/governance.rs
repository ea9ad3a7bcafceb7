//! What was done to the log itself.

use whosent_document::{Block, Tone};
use whosent_evidence::{Kind, RemovalReason, figures::Topic};

use super::{
    Report,
    words::{figure, table},
};

pub fn blocks(report: &Report) -> Vec<Block> {
    let (governance, kinds) = (&report.figures.governance, &report.figures.counts.records_by_kind);
    let removed = |reason| governance.removed.get(&reason).copied().unwrap_or_default();
    let grants = |step: &str| governance.grants.get(step).copied().unwrap_or_default();
    let of_kind = |kind: Kind| kinds.get(kind.as_str()).copied().unwrap_or_default();
    let rows = [
        ("Records that lost parts when their time ran out", removed(RemovalReason::Retention), Kind::Removal),
        ("Records that lost parts to an erasure", removed(RemovalReason::Erasure), Kind::Removal),
        ("Legal holds in force at the end of the period", governance.holds_in_force.len() as u64, Kind::Hold),
        ("Requests for privileged access", grants("requested"), Kind::Grant),
        ("Requests approved, each by someone else", grants("approved"), Kind::Grant),
        ("Break-glass access, taken with no approver", grants("break_glass"), Kind::Grant),
        ("Break-glass access not yet reviewed", governance.unreviewed_break_glass.len() as u64, Kind::Grant),
        ("Privileged reads", of_kind(Kind::Access), Kind::Access),
        ("Exports", of_kind(Kind::Export), Kind::Export),
    ];
    let rows = rows.map(|(what, count, kind)| {
        vec![vec![Tone::Plain.line(what).to_records(&[("kind", kind.as_str())])], figure(count)]
    });
    let lists = [
        (Topic::BreakGlass, "Break-glass"),
        (Topic::Grant, "Steps of privileged access"),
        (Topic::Hold, "Steps of holds"),
        (Topic::Removal, "Removals"),
    ];
    let start =
        [Block::Heading("Retention, holds and access".into()), table(&[("In this period", 85), ("#Count", 15)], rows)];
    start.into_iter().chain(lists.into_iter().flat_map(|(topic, title)| report.listing(topic, title))).collect()
}
