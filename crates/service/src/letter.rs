//! The letter that answers a data subject request. It says only what the register and the logs show.

use whosent_document::{Block, Document, Tone, numbers::counted, text::sentence};
use whosent_evidence::Timestamp;
use whosent_governance::{FoundPerson, Inventory, Reply, RequestKind};
use whosent_report::table;

use crate::inventory;

const RIGHTS: &str = "You can ask for access to your data, for its correction or erasure, and for its use to be restricted, \
    and you can object to its use. You can complain to a data protection supervisory authority, and you can go to court.";
const NOTHING_FOUND: &str = "No record in the systems that we searched was made in your name, or names you as a person whom \
    it affects. We searched by the id or address above. A text that only mentions you is not found in this way.";
const ABOUT_THE_COPY: &str = "The file records.csv has one row for each record. Other people's names are masked in it, and so \
    are phone numbers, account numbers and the like, since we cannot tell whose they are. Where a record is about other \
    people, its text is left out.";

pub fn letter(reply: &Reply) -> Document {
    let Reply { number, request, made, systems, unsettled } = reply;
    let to = request.person.as_ref().map_or("The register no longer says who asked".into(), ToString::to_string);
    let particulars = [
        ("To", to),
        ("Date", day(*made)),
        ("Reference", format!("Request {number}")),
        ("Handled by", request.owner.clone()),
    ];
    let mut blocks = Vec::new();
    if !unsettled.is_empty() {
        blocks.push(Block::Notice(Tone::Warn, "This is a draft.".into(), unsettled.join(" ")));
    }
    blocks.push(Block::Pairs(particulars.map(|(name, text)| (name.into(), Tone::Plain.cell(text))).into()));
    blocks.push(Tone::Plain.paragraph(format!(
        "On {} we received your request for {}, under Article {} of the General Data Protection Regulation (GDPR). This \
         reply is about the logs that we keep of our AI agents' work.",
        day(request.received),
        request.kind,
        request.kind.article()
    )));
    if let Some(reason) = request.extension.as_ref().filter(|_| request.closed.is_none()) {
        let text = format!(
            "We have extended the time to answer to {}, under Article 12(3). {}",
            day(request.due()),
            sentence(reason)
        );
        blocks.push(Tone::Plain.paragraph(text));
    }
    blocks.extend(answer(reply));
    if request.kind == RequestKind::Access && request.refusal.is_none() && !systems.is_empty() {
        blocks.push(Tone::Plain.paragraph(ABOUT_THE_COPY));
        blocks.extend(systems.iter().flat_map(|(person, inventory)| about_system(person, inventory)));
    }
    blocks.extend([Block::Heading("Your rights".into()), Tone::Plain.paragraph(RIGHTS)]);
    Document {
        title: format!("Your request for {}", request.kind),
        kind: "Reply to a data subject request".into(),
        head: format!("Request {number}"),
        foot: format!("Written on {}", day(*made)),
        blocks,
        ..Document::default()
    }
}

fn answer(Reply { request, systems, .. }: &Reply) -> Vec<Block> {
    let outcomes: Vec<_> = request.events.iter().filter(|event| event.is_outcome).collect();
    let mut blocks = vec![Block::Heading("Our answer".into())];
    blocks.extend(
        request
            .refusal
            .iter()
            .map(|ground| Tone::Strong.paragraph(format!("We refuse the request. {}", sentence(ground)))),
    );
    if !outcomes.is_empty() {
        blocks.push(Block::Bullets(
            outcomes.iter().map(|event| Tone::Plain.line(format!("{}: {}", day(event.time), event.text))).collect(),
        ));
    } else if request.refusal.is_none() {
        blocks.push(Tone::Plain.paragraph(if systems.is_empty() {
            NOTHING_FOUND
        } else {
            "We have found records of yours."
        }));
    }
    if !request.erasures.is_empty() {
        blocks.push(Tone::Plain.paragraph(
            "What an agent did stays on record without your name. Backups and earlier exports hold what they held when they \
             were made. If a backup is restored, the erasure is repeated.",
        ));
    }
    blocks
}

fn about_system(person: &FoundPerson, inventory: &Inventory) -> Vec<Block> {
    let span =
        person.period.from.zip(person.period.to).map(|(first, last)| format!(", from {} to {}", day(first), day(last)));
    let held = format!(
        "This system's log has {} of yours{}. They come from the programs that run its agents.",
        counted(person.records, "record"),
        span.unwrap_or_default()
    );
    let lookups = person.lookups.iter().map(|lookup| (lookup.time, format!("{}.", lookup.purpose.told_to_person())));
    let openings = person.openings.iter().map(|opening| {
        (
            opening.time,
            format!("The detail of {} was read. {}", counted(opening.records, "record"), sentence(&opening.reason)),
        )
    });
    let mut looks: Vec<(String, String)> = lookups.chain(openings).map(|(time, what)| (day(time), what)).collect();
    looks.sort();
    looks.dedup();
    let looks = looks.into_iter().map(|(day, what)| vec![Tone::Plain.cell(day), Tone::Plain.cell(what)]);
    vec![
        Block::Heading(inventory.title.clone()),
        Tone::Plain.paragraph(held),
        inventory::purpose(inventory),
        Block::Subheading("What is kept, why, and for how long".into()),
        inventory::fields(inventory),
        Block::Subheading("Who else can receive it".into()),
        inventory::destinations(inventory),
        Block::Subheading("When our staff looked at your data".into()),
        table(&[("Date", 17), ("Purpose", 83)], looks),
    ]
}

fn day(time: Timestamp) -> String {
    time.utc().date_naive().to_string()
}
