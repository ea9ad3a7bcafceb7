//! Records and reports to test with, and readers for what comes out.

use std::{
    io::Write,
    process::{Command, Stdio},
};

use chrono::TimeDelta;
use whosent_analysis::{
    PartState, Record,
    figures::{Tally, Zone},
    law::Description,
};
use whosent_document::{Block, Cell};
use whosent_evidence::{
    Attribution, Authorisation, Checkpoint, Declaration, Facts, Hash, Header, Kind, Operator, Period, Person, Summary,
    Timestamp,
};
use whosent_report::{Form, Language, Occasion, People, Report, Surroundings, pdf};

pub const ORIGIN: &str = "halden.example/support-desk/5d1c09a7e3b24f68";
pub const KEY: &str =
    "halden.example/support-desk/5d1c09a7e3b24f68+7a41c0de+AX3kq9ZrT1vYw0mB8sLe5uHc2JdN7oPf4GxQi6RaUyK/";
const SIGNATURE: &str = "ekHA3rT0m9QxV2cLp7Yw4KfB1sNd8GhZ5uJe6XoRi3aCvM0tPq9WlE2yDk7HbS4nUg1FzO8jIr5AxT6wLc3VmY0pQe4=";

pub fn at(text: &str) -> Timestamp {
    Timestamp::from_rfc3339(text).unwrap()
}

/// A successful tool call in Mara Lindqvist's name.
pub fn action(index: u64) -> Record {
    let time = at("2026-10-01T07:30:00Z").plus(TimeDelta::seconds(index.cast_signed() * 1877));
    Record {
        header: Header {
            joins: None,
            v: Header::VERSION,
            log: ORIGIN.into(),
            index,
            prev: Hash::ZERO,
            kind: Kind::ToolCall.to_string(),
            recorded: time.plus(TimeDelta::milliseconds(250)),
            occurred: time,
            parts: [].into(),
            next_key: None,
        },
        leaf_hash: Hash::of(&[&index.to_be_bytes()]),
        facts: Some(Facts {
            attribution: Some(Attribution::Asserted),
            authorisation: Some(Authorisation::Unknown),
            source: Some("helpdesk".into()),
            session: Some("ticket-4471".into()),
            agents: vec!["triage".into(), "refunds".into()],
            tool: Some("issue_refund".into()),
            resource: Some("orders/88213".into()),
            outcome: Some("success".into()),
            ..Facts::default()
        }),
        person: Some(person("mara@halden.example", "Mara Lindqvist")),
        reports: Vec::new(),
        about: Vec::new(),
        corrections: Vec::new(),
        token_agents: Vec::new(),
        summary: Some(Summary { text: "Refund the second charge for this order.".into(), cut: false }),
        parts: ["facts", "person", "summary"].map(|name| (name.into(), PartState::Disclosed)).into(),
    }
}

pub fn action_with(index: u64, change: impl FnOnce(&mut Facts)) -> Record {
    let mut record = action(index);
    change(record.facts.as_mut().unwrap());
    record
}

pub fn action_by(index: u64, subject: &str, name: &str) -> Record {
    Record { person: Some(person(subject, name)), ..action(index) }
}

/// A denied call, so that the report lists it, with the text in every member that a source chooses.
pub fn action_saying(index: u64, text: &str) -> Record {
    let mut record = action_with(index, |facts| {
        facts.outcome = Some("denied".into());
        facts.agents = vec![text.into()];
        [facts.session, facts.tool, facts.resource] = [text; 3].map(|text| Some(text.into()));
    });
    record.person = Some(person(text, text));
    record.summary = Some(Summary { text: text.into(), cut: false });
    record
}

pub fn unattributed(index: u64) -> Record {
    let mut record = action_with(index, |facts| facts.attribution = Some(Attribution::None));
    record.person = None;
    record.parts.remove("person");
    record
}

fn person(subject: &str, name: &str) -> Person {
    Person { subject: subject.into(), issuer: None, name: Some(name.into()) }
}

/// The last quarter of 2026 in Berlin, during which the clocks change.
pub fn report(records: impl IntoIterator<Item = Record>) -> Report {
    report_of(
        Period { from: Some(at("2026-10-01T00:00:00+02:00")), to: Some(at("2027-01-01T00:00:00+01:00")) },
        records,
    )
}

pub fn report_of(period: Period, records: impl IntoIterator<Item = Record>) -> Report {
    let offsets = vec![
        (at("2026-01-01T00:00:00Z"), 3600),
        (at("2026-03-29T01:00:00Z"), 7200),
        (at("2026-10-25T01:00:00Z"), 3600),
    ];
    let mut tally = Tally::new(period, Default::default(), Zone { offsets });
    let mut people = People::default();
    for record in records {
        let pseudonym = format!("S-{:08}", people.pseudonyms.len());
        record
            .person
            .iter()
            .for_each(|person| _ = people.pseudonyms.entry(person.identity()).or_insert(pseudonym.clone()));
        tally.add(record);
    }
    Report {
        figures: tally.finish(occasion().issued, Vec::new()),
        occasion: occasion(),
        filters: Vec::new(),
        surroundings: Surroundings::default(),
        people,
        recipient: None,
        hand_in: None,
    }
}

pub fn with_names(mut report: Report) -> Report {
    report.people.with_names = true;
    report
}

pub fn year() -> Period {
    Period { from: Some(at("2026-01-01T00:00:00+01:00")), to: Some(at("2027-01-01T00:00:00+01:00")) }
}

pub fn of_kind(kind: Kind, mut record: Record) -> Record {
    record.header.kind = kind.to_string();
    record
}

/// The record occurred and was written then.
pub fn timed(time: Timestamp, mut record: Record) -> Record {
    record.header.occurred = time;
    record.header.recorded = time;
    record
}

pub fn high_risk(operator: Operator, annex: &str) -> Declaration {
    Declaration { operator, high_risk: true, annex: Some(annex.into()), ..Declaration::default() }
}

/// Record 0.
pub fn declaring(declaration: Declaration) -> Record {
    let mut record = of_kind(Kind::Declaration, action_with(0, |facts| facts.declaration = Some(declaration.into())));
    record.summary = Some(Summary { text: Description::new("Refunds", "Head of Support").summary(), cut: false });
    record
}

/// The provision's lines, as `binding | evidence`.
pub fn provision(report: &Report, number: &str) -> String {
    let words = |cell: &Cell| cell.iter().map(|line| line.text.as_str()).collect::<Vec<_>>().join(" ");
    let found = report.document().blocks.into_iter().find_map(|block| match block {
        Block::Provision(one) if one.number == number => {
            Some(format!("{} | {}", words(&one.binding), words(&one.evidence)))
        }
        _ => None,
    });
    found.unwrap()
}

pub fn findings(report: &Report) -> Vec<String> {
    report.findings().into_iter().map(|(_, line)| line.text).collect()
}

pub fn occasion() -> Occasion {
    Occasion {
        language: Language::default(),
        system: "support-desk".into(),
        title: "Customer support desk".into(),
        form: Form::Pdf,
        zone: chrono_tz::Europe::Berlin,
        issued: at("2027-01-08T09:15:00Z"),
        issued_to: Some("ines".into()),
        key: KEY.into(),
        checkpoint: Checkpoint { origin: ORIGIN.into(), size: 48_211, root: Hash::of(&[]) },
        note: format!("{ORIGIN}\n48211\n47DEQpj8HBSa+/TImW+5JCeuQeRkm5NMpJWZG3hSuFU=\n\n— {ORIGIN} {SIGNATURE}\n"),
    }
}

pub fn pdf_of(report: &Report) -> Vec<u8> {
    let document = serde_json::to_string(&report.document()).unwrap();
    let mut unsaid = document
        .split('{')
        .skip(1)
        .filter(|rest| rest.starts_with(|letter: char| letter == '$' || letter.is_ascii_lowercase()));
    assert_eq!(unsaid.next(), None, "a message or its argument is missing");
    pdf(&report.document(), report.occasion.issued, Some(&report.occasion.note), &[]).unwrap()
}

/// The report's words in the order in which they were set, with single spaces between them.
pub fn text_of(report: &Report) -> String {
    pdftotext(report, "-raw").split_whitespace().collect::<Vec<_>>().join(" ")
}

pub fn pdftotext(report: &Report, mode: &str) -> String {
    let bytes = pdf_of(report);
    let mut command = Command::new("pdftotext");
    command.args([mode, "-enc", "UTF-8", "-", "-"]).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut reader = command.spawn().expect("these tests need pdftotext, from poppler-utils");
    reader.stdin.take().unwrap().write_all(&bytes).unwrap();
    let output = reader.wait_with_output().unwrap();
    assert!(output.status.success(), "pdftotext could not read the report");
    String::from_utf8(output.stdout).unwrap()
}

#[track_caller]
pub fn assert_says(text: &str, phrases: &[&str]) {
    for phrase in phrases {
        assert!(text.contains(phrase), "\"{phrase}\" is not in: {text}");
    }
}
