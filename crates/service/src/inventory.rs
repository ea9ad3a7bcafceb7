//! A system's data inventory in words, for its page, its PDF and the reply to an access request.

use whosent_document::{Block, Document, Tone};
use whosent_governance::{DataField, Destination, Inventory};
use whosent_report::table;

pub fn inventory_document(inventory: &Inventory) -> Document {
    let introduction = "Whosent keeps a signed log of what this system's AI agents do, and for whom. This page lists what \
        it keeps about people. It is made from the policy and the settings in force, for use in a data protection impact \
        assessment or a notice to staff.";
    let blocks = vec![
        Tone::Plain.paragraph(introduction),
        purpose(inventory),
        Block::Heading("What is kept".into()),
        fields(inventory),
        Block::Heading("Where it can go".into()),
        destinations(inventory),
        Block::Heading("What a person can do".into()),
        Block::Bullets(
            [
                "Anyone who signs in sees under My agents what was done in their name, and when someone looked at them.",
                "Anyone can ask compliance staff for access, correction, restriction or erasure.",
            ]
            .map(|text| Tone::Plain.line(text))
            .into(),
        ),
        Block::Heading("What this does not say".into()),
        Tone::Plain.paragraph(
            "The legal basis, the controller and any transfer abroad are for your organisation to state. Masking goes by \
             rules, so free text can still hold a name, a diagnosis or other personal data that no rule found.",
        ),
    ];
    Document {
        title: inventory.title.clone(),
        kind: "Data inventory".into(),
        head: String::new(),
        foot: format!("As configured on {} (UTC)", inventory.made.utc().date_naive()),
        blocks,
        ..Document::default()
    }
}

pub(crate) fn purpose(inventory: &Inventory) -> Block {
    match &inventory.purpose {
        Some(purpose) => Tone::Plain.paragraph(format!("The system's declared purpose: {purpose}")),
        None => Tone::Warn.paragraph("No purpose has been declared for this system."),
    }
}

pub(crate) fn fields(inventory: &Inventory) -> Block {
    let row = |DataField { name, content, purpose, readers, period }: &DataField| {
        let what = vec![Tone::Strong.line(name), Tone::Quiet.line(content)];
        vec![what, Tone::Plain.cell(purpose), Tone::Plain.cell(readers), Tone::Plain.cell(period)]
    };
    table(&[("Field", 33), ("Purpose", 21), ("Read by", 29), ("Kept for", 17)], inventory.fields.iter().map(row))
}

pub(crate) fn destinations(inventory: &Inventory) -> Block {
    let row = |Destination { name, receives }: &Destination| vec![Tone::Strong.cell(name), Tone::Plain.cell(receives)];
    table(&[("Destination", 33), ("What it receives", 67)], inventory.destinations.iter().map(row))
}
