//! What a document rests on, how to check that, and what no check shows.

use whosent_document::{Block, Tone};
use whosent_evidence::{Period, Timestamp};

use super::{AnchorState, Form, Occasion, Report, words::name};
use crate::{Language, language::say};

pub fn blocks(occasion: &Occasion, anchors: &[AnchorState]) -> Vec<Block> {
    let meaning = if occasion.form == Form::Page { "checkpoint-meaning" } else { "checkpoint-attached" };
    let mut blocks = vec![
        Block::Heading(say!(occasion, "checkpoint-heading")),
        Tone::Plain.paragraph(say!(occasion, meaning)),
        Block::Pairs(vec![
            (
                say!(occasion, "label-size"),
                Tone::Plain.cell(say!(occasion, "checkpoint-size", size = occasion.checkpoint.size)),
            ),
            (say!(occasion, "label-root"), Tone::Code.cell(occasion.checkpoint.root.to_string())),
        ]),
        Block::Listing(occasion.note.lines().map(Into::into).collect()),
        Block::Subheading(say!(occasion, "label-key")),
        Block::Listing(vec![occasion.key.clone()]),
    ];
    let row = |anchor: &AnchorState| {
        let kind = say!(
            occasion,
            if anchor.witness.is_some() { "anchor-witness" } else { "anchor-timestamps" },
            name = name(&anchor.name)
        );
        let state = match anchor.reach {
            _ if anchor.is_conflict => Tone::Bad.cell(say!(occasion, "anchor-conflict")),
            Some((_, time)) => Tone::Plain.cell(occasion.time(time)),
            None => Tone::Warn.cell(say!(occasion, "anchor-never")),
        };
        let who = [Tone::Plain.line(kind)].into_iter().chain(anchor.witness.as_ref().map(|key| Tone::Code.line(key)));
        let reach = anchor.reach.map_or(0, |(size, _)| size.min(occasion.checkpoint.size));
        vec![who.collect(), occasion.language.figure(reach), state]
    };
    blocks.extend(match anchors {
        [] => vec![Tone::Warn.paragraph(say!(occasion, "no-anchors"))],
        _ => vec![
            occasion.language.table(&[("anchor", 60), ("#records", 12), ("last-signed", 28)], anchors.iter().map(row)),
            Tone::Quiet.paragraph(say!(occasion, "anchors-meaning")),
        ],
    });
    blocks
}

pub fn how_to_verify(report: &Report) -> Vec<Block> {
    let occasion = &report.occasion;
    let period = report.figures.period;
    // No bundle can be complete up to an end that is still to come.
    let elapsed = Period { to: period.to.filter(|&to| to <= occasion.issued), ..period };
    let paragraph = |id: &str| Tone::Plain.paragraph(say!(report, id));
    let mut blocks = vec![Block::Heading(say!(report, "verify-heading"))];
    blocks.extend(match occasion.form {
        Form::Pack => vec![paragraph("verify-in-pack")],
        Form::Page | Form::Pdf => vec![
            paragraph(if report.is_selection() { "verify-ask-whole" } else { "verify-ask" }),
            command(format!("whosent export --system {} --format pack -o pack.zip", occasion.system), period),
        ],
    });
    blocks.extend([
        paragraph("verify-own"),
        command("whosent verify pack.zip --key KEY".into(), elapsed),
        paragraph("verify-pass"),
        paragraph("pack-names"),
    ]);
    blocks
}

pub fn limits(occasion: &Occasion) -> Vec<Block> {
    let limits =
        ["unshown-complete", "unshown-rewritten", "unshown-declared"].map(|id| Tone::Plain.line(say!(occasion, id)));
    let notes = [(occasion.form != Form::Page, "cuts"), (occasion.language != Language::default(), "translation")];
    let notes =
        notes.into_iter().filter(|&(applies, _)| applies).map(|(_, id)| Tone::Quiet.paragraph(say!(occasion, id)));
    [Block::Heading(say!(occasion, "unshown-heading")), Block::Bullets(limits.into())]
        .into_iter()
        .chain(notes)
        .collect()
}

fn command(start: String, period: Period) -> Block {
    let option = |option: &str, time: Timestamp| format!("--{option} {}", time.brief());
    let bounds = [period.from.map(|from| option("from", from)), period.to.map(|to| option("to", to))];
    Block::Listing(match bounds.into_iter().flatten().reduce(|from, to| format!("{from} {to}")) {
        Some(bounds) => vec![format!("{start} \\"), format!("    {bounds}")],
        None => vec![start],
    })
}
