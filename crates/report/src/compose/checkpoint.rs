//! What a document rests on, how to check that, and what no check shows.

use whosent_document::{Block, Tone};
use whosent_evidence::{Period, Timestamp};

use super::{
    AnchorState, Form, Occasion, Report,
    words::{counted, figure, name, table},
};

pub const ON_YOUR_OWN: &str = "Check it on a machine of your own, with a copy of Whosent or of its offline page that the operator did not supply. \
    For KEY, give the verifier key, once you have compared it with a copy that reached you by another route.";

pub fn blocks(occasion: &Occasion) -> Vec<Block> {
    let attached =
        if occasion.form == Form::Page { "" } else { " Its exact text is attached to this PDF as checkpoint.txt." };
    let mut blocks = vec![
        Block::Heading("Checkpoint and anchors".into()),
        Tone::Plain.paragraph(format!(
            "This was made from the log as it stood at this checkpoint. Keep it where the operator cannot change it: it lets you detect a later rewrite of any record that it covers.{attached}"
        )),
        Block::Pairs(vec![
            ("Size".into(), Tone::Plain.cell(format!("{}, of all periods", counted(occasion.checkpoint.size, "record")))),
            ("Root hash".into(), Tone::Code.cell(occasion.checkpoint.root.to_string())),
        ]),
        Block::Subheading("Signed checkpoint".into()),
        Block::Listing(occasion.note.lines().map(Into::into).collect()),
        Block::Subheading("Verifier key".into()),
        Block::Listing(vec![occasion.key.clone()]),
        Block::Subheading("Who else has signed".into()),
    ];
    let row = |anchor: &AnchorState| {
        let (kind, key) =
            anchor.witness.as_ref().map_or(("Timestamps", None), |key| ("Witness", Some(Tone::Code.line(key))));
        let state = match anchor.reach {
            _ if anchor.is_conflict => Tone::Bad.cell("It has seen another history"),
            Some((_, time)) => Tone::Plain.cell(occasion.time(time)),
            None => Tone::Warn.cell("Never"),
        };
        let who = [Tone::Plain.line(format!("{kind}: {}", name(&anchor.name)))].into_iter().chain(key).collect();
        vec![who, figure(anchor.reach.map_or(0, |(size, _)| size.min(occasion.checkpoint.size))), state]
    };
    blocks.extend(match occasion.anchors.as_slice() {
        [] => vec![Tone::Warn.paragraph("Nobody: no witness and no timestamp service is set up.")],
        anchors => vec![
            table(&[("Anchor", 60), ("#Records", 12), ("Last signed", 28)], anchors.iter().map(row)),
            Tone::Quiet.paragraph("This table is the server's word. The signatures are in the bundle; give the verifier your witnesses' keys with --policy."),
        ],
    });
    blocks
}

pub fn how_to_verify(report: &Report) -> Vec<Block> {
    let (occasion, period) = (&report.occasion, report.figures.period);
    // No bundle can be complete up to an end that is still to come.
    let elapsed = Period { to: period.to.filter(|&to| to <= occasion.issued), ..period };
    let whole = if report.is_selection() { " It covers the whole period, not only this selection." } else { "" };
    let mut blocks = vec![Block::Heading("How to verify".into())];
    blocks.extend(match occasion.form {
        Form::Pack => vec![Tone::Plain.paragraph("This report came in an evidence pack, here called pack.zip. Open verifier.html from it, and give that the ZIP file.")],
        Form::Page | Form::Pdf => vec![
            Tone::Plain.paragraph(format!("This report alone is not signed. Ask for the evidence pack, which holds the report with the signed records behind it.{whole}")),
            command(format!("whosent export --system {} --format pack -o pack.zip", occasion.system), period),
        ],
    });
    blocks.extend([
        Tone::Plain.paragraph(ON_YOUR_OWN),
        command("whosent verify pack.zip --key KEY".into(), elapsed),
        Tone::Plain.paragraph(
            "A pass shows that the records were signed with that key, are all that the signed log recorded in the period, and give the rows of the CSV and the figures \
             that the PDF names as its source. That its pages show those figures rests on the operator's signature, so the verifier prints the main totals. \
             It proves a verified person only if you also give it their provider's keys, with --issuers.",
        ),
    ]);
    blocks
}

pub fn limits(occasion: &Occasion) -> Vec<Block> {
    let limits = [
        "That everything was recorded, or is true. The log holds only what its sources sent. An agent that bypassed them left no record, and a source can be wrong about a person, a time or an outcome.",
        "That the log was never rewritten. Whoever holds the signing key could rewrite it and sign it afresh, unless a witness saw it or a checkpoint was kept elsewhere.",
        "That a declaration is right, or that nothing from outside the period was left out, such as a later import or another declaration.",
    ];
    let cuts = "Long text from the log is cut with \"…\". A character that is invisible, or in no font, is written as [U+XXXX].";
    let start = [
        Block::Heading("What the evidence does not show".into()),
        Block::Bullets(limits.map(|limit| Tone::Plain.line(limit)).into()),
    ];
    start.into_iter().chain((occasion.form != Form::Page).then(|| Tone::Quiet.paragraph(cuts))).collect()
}

fn command(start: String, period: Period) -> Block {
    let option = |option: &str, time: Timestamp| format!("--{option} {}", time.brief());
    let bounds = [period.from.map(|from| option("from", from)), period.to.map(|to| option("to", to))];
    Block::Listing(match bounds.into_iter().flatten().reduce(|from, to| format!("{from} {to}")) {
        Some(bounds) => vec![format!("{start} \\"), format!("    {bounds}")],
        None => vec![start],
    })
}
