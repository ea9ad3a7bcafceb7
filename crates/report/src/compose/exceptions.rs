//! The records that stand out, and what the records cannot tell.

use whosent_analysis::figures::Topic;
use whosent_document::{Block, Tone};
use whosent_evidence::Authorisation;

use super::Report;
use crate::language::say;

/// Gravest first, each with how many of its records are listed.
const EXCEPTIONS: [(Topic, usize); 8] = [
    (Topic::Damaged, GRAVE),
    (Topic::MatchNotConfirmedTwice, GRAVE),
    (Topic::Unauthorised, GRAVE),
    (Topic::Denied, GRAVE),
    (Topic::Contradicted, 5),
    (Topic::Sealed, 5),
    (Topic::Unsuccessful, 0),
    (Topic::Unattributed, 0),
];
const GRAVE: usize = 10;

pub fn blocks(report: &Report) -> Vec<Block> {
    let figures = &report.figures;
    let counts = &report.figures.counts;
    let language = report.language();
    let unknown = counts.actions_by_authorisation.get(&Authorisation::Unknown).copied().unwrap_or_default();
    let is_unjudged = counts.actions.count > 0 && counts.actions_by_authorisation.values().sum::<u64>() == unknown;
    let has_matches = figures.biometric.matches > 0 && !report.is_selection();
    let relevant = EXCEPTIONS.into_iter().filter(|&(topic, _)| topic != Topic::MatchNotConfirmedTwice || has_matches);
    let rows = relevant.clone().map(|(topic, listed)| {
        let count = match figures.count(topic) {
            0 if topic == Topic::Unauthorised && is_unjudged => Tone::Plain.cell(say!(report, "not-judged")),
            0 => Tone::Quiet.cell(say!(report, "none-found")),
            count => if listed == GRAVE { Tone::Bad } else { Tone::Strong }.cell(language.number(count)),
        };
        let [title, meaning] = ["", "-meaning"].map(|end| say!(report, format!("topic-{topic}{end}")));
        let title = match filter_for(topic) {
            Some(filter) => Tone::Plain.line(title).to_records(&[("kind", "action"), filter]),
            None => Tone::Plain.line(title),
        };
        vec![vec![title], Tone::Quiet.cell(meaning), count]
    });
    let table = language.table(&[("exception", 30), ("meaning", 55), ("#records", 15)], rows);
    let mut blocks = vec![Block::Heading(say!(report, "exceptions-heading")), table];
    let unjudged = say!(report, "unjudged", count = unknown, all = counts.actions.count);
    blocks.extend((unknown > 0).then(|| Tone::Quiet.paragraph(unjudged)));
    blocks.extend(relevant.filter(|&(_, listed)| listed > 0).flat_map(|(topic, listed)| report.listing(topic, listed)));
    if !counts.gaps.is_empty() && !report.is_selection() {
        let rows = counts.gaps.iter().map(|(gap, &count)| {
            let what = Tone::Plain.line(say!(report, format!("gap-{gap}"))).to_records(&[("gap", gap.into())]);
            vec![vec![what], language.figure(count)]
        });
        blocks.push(language.table(&[("hole", 85), ("#records", 15)], rows));
    }
    blocks
}

fn filter_for(topic: Topic) -> Option<(&'static str, &'static str)> {
    match topic {
        Topic::Unauthorised => Some(("authorisation", "unauthorised")),
        Topic::Denied => Some(("outcome", "denied")),
        Topic::Unattributed => Some(("attribution", "none")),
        _ => None,
    }
}
