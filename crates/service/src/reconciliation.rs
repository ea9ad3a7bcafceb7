//! Puts the comparison of a source's own account with the log into words and tables.

use whosent_document::{Block, Tone, numbers::number};
use whosent_governance::Reconciled;
use whosent_report::table;

const MAX_ROWS: usize = 500;

pub fn blocks(found: Reconciled) -> Vec<Block> {
    let (tone, title) = if found.agrees() { (Tone::Good, "The two agree.") } else { (Tone::Bad, "The two differ.") };
    let mut blocks = vec![Block::Notice(tone, title.into(), found.in_words().join(" "))];
    let lacking = found.not_recorded.iter().map(|id| vec![Tone::Code.cell(id), Tone::Bad.cell("The log")]);
    let extra = found
        .not_at_source
        .iter()
        .map(|(index, id)| vec![vec![Tone::Code.line(id).to_record(*index)], Tone::Warn.cell("Your list")]);
    let ids: Vec<_> = lacking.take(MAX_ROWS).chain(extra.take(MAX_ROWS)).collect();
    blocks.extend((!ids.is_empty()).then(|| table(&[("Id", 70), ("Missing in", 30)], ids)));
    let days = found.days.iter().take(MAX_ROWS).map(|one| {
        [one.day.to_string(), number(one.at_source), number(one.recorded)].map(|text| Tone::Plain.cell(text)).into()
    });
    blocks.extend(
        (!found.days.is_empty()).then(|| table(&[("Day", 50), ("#In your list", 25), ("#In the log", 25)], days)),
    );
    let is_cut = [found.not_recorded.len(), found.not_at_source.len(), found.days.len()]
        .into_iter()
        .any(|count| count > MAX_ROWS);
    blocks.extend(is_cut.then(|| {
        Tone::Quiet
            .paragraph(format!("The first {MAX_ROWS} of each are shown. The command whosent reconcile lists them all."))
    }));
    blocks
}
