//! The auditors' work: each sample with its method, and every review, whole.

use whosent_analysis::figures::{Review, Sample};
use whosent_document::{Block, Tone};

use super::{
    Report,
    words::{joined, record},
};
use crate::language::say;

pub fn blocks(report: &Report) -> Vec<Block> {
    let audit = &report.figures.audit;
    let language = report.language();
    let mut blocks = vec![Block::Heading(say!(report, "audit-heading"))];
    blocks.push(match audit.samples.is_empty() {
        true => Tone::Plain.paragraph(say!(report, "no-samples")),
        false => Tone::Quiet.paragraph(say!(report, "sample-method")),
    });
    blocks.extend(audit.samples.iter().flat_map(|one| sample(report, one)));
    if audit.reviews.is_empty() {
        blocks.push(Tone::Plain.paragraph(say!(report, "no-reviews")));
        return blocks;
    }
    let mut reviews: Vec<&Review> = audit.reviews.iter().collect();
    reviews.sort_by_key(|review| review.of);
    let row = |review: &Review| {
        let samples = audit.samples.iter().filter(|sample| sample.draw.actions.contains(&review.of));
        let samples = samples.map(|sample| Tone::Quiet.line(say!(report, "sample", number = sample.index.to_string())));
        vec![
            [record(review.of)].into_iter().chain(samples).collect(),
            report.occasion.time_cell(review.time),
            Tone::Plain.cell(language.author(review.by.as_deref())),
            language.quoted(review.text.as_deref(), review.index),
        ]
    };
    blocks.extend([
        Block::Subheading(say!(report, "reviews-heading", count = audit.review_count)),
        language.table(&[("record", 14), ("time", 15), ("by", 15), ("review", 56)], reviews.into_iter().map(row)),
    ]);
    blocks.extend(language.cut_note(audit.reviews.len(), audit.review_count));
    blocks
}

fn sample(report: &Report, Sample { index, time, by, draw, word }: &Sample) -> [Block; 2] {
    let language = report.language();
    let occasion = &report.occasion;
    let drawn = say!(report, "exported-by", time = occasion.time(*time), account = language.author(by.as_deref()));
    let from = draw
        .period
        .from
        .map_or(say!(report, "from-start"), |from| say!(report, "from-time", time = occasion.time(from)));
    let period = format!("{from} {}", say!(report, "to-time", time = occasion.time(draw.period.to.unwrap_or(*time))));
    let reaches_beyond = draw.period.intersect(report.figures.period) != draw.period;
    let (reviewed, open): (Vec<u64>, Vec<u64>) =
        draw.actions.iter().partition(|&&action| report.figures.audit.reviews_of(action).next().is_some());
    let listed =
        |all: Vec<u64>, tone: Tone| (!all.is_empty()).then(|| tone.cell(joined(all.iter().map(u64::to_string))));
    let size = say!(report, "sample-size", count = draw.actions.len(), population = draw.population);
    let pairs = [
        ("drawn", Some(vec![Tone::Plain.line(drawn).to_record(*index)])),
        ("size", Some(vec![Tone::Plain.line(size), Tone::Quiet.line(period)])),
        (
            "seed",
            Some(vec![
                Tone::Plain.line(say!(report, "sample-seed", size = draw.size)),
                Tone::Code.line(draw.root.to_string()),
            ]),
        ),
        ("word", word.as_ref().map(|word| Tone::Code.cell(word))),
        ("reviewed", listed(reviewed, Tone::Plain)),
        if reaches_beyond {
            ("uncertain", listed(open, Tone::Plain))
        } else {
            ("unreviewed", listed(open, Tone::Warn))
        },
    ];
    let pairs = pairs.into_iter().filter_map(|(id, cell)| Some((say!(report, format!("label-{id}")), cell?)));
    [Block::Subheading(say!(report, "sample", number = index.to_string())), Block::Pairs(pairs.collect())]
}
