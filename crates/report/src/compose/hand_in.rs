//! What people add before a report is handed in: its scope, the conclusion, the responses and the sign-offs.

use std::collections::BTreeMap;

use whosent_document::{Block, Cell, Line, Tone};
use whosent_evidence::{Hash, Timestamp};

use super::{Report, findings::Finding, first_page::MAX_FINDINGS, words::record};
use crate::language::say;

#[derive(Debug)]
pub struct HandIn {
    /// The record that prepared it.
    pub index: u64,
    pub digest: Hash,
    pub scope: Option<Statement>,
    pub conclusion: Option<Statement>,
    /// By finding.
    pub responses: BTreeMap<String, Statement>,
    pub sign_offs: Vec<Statement>,
    /// `None` for a draft.
    pub issued: Option<Timestamp>,
}

#[derive(Debug)]
pub struct Statement {
    pub record: u64,
    pub time: Timestamp,
    pub account: Option<String>,
    /// `None` once it is erased.
    pub text: Option<String>,
}

pub fn blocks(report: &Report, findings: &[Finding]) -> Vec<Block> {
    let Some(hand_in) = &report.hand_in else { return further_findings(report, findings) };
    let section = |id: &str, statement: &Option<Statement>| {
        let lines = written(report, statement.as_ref()).into_iter().map(Block::Paragraph);
        [Block::Heading(say!(report, id))].into_iter().chain(lines).collect::<Vec<_>>()
    };
    let scope = section("scope-heading", &hand_in.scope);
    let conclusion = section("conclusion-heading", &hand_in.conclusion);
    [scope, conclusion, responses(report, hand_in, findings), sign_offs(report, hand_in)].concat()
}

fn further_findings(report: &Report, findings: &[Finding]) -> Vec<Block> {
    let lines: Vec<Line> = findings.iter().skip(MAX_FINDINGS).map(|finding| finding.line.clone()).collect();
    if lines.is_empty() {
        Vec::new()
    } else {
        vec![Block::Heading(say!(report, "further-heading")), Block::Bullets(lines)]
    }
}

fn responses(report: &Report, hand_in: &HandIn, findings: &[Finding]) -> Vec<Block> {
    let present = findings.iter().map(|finding| (finding.line.clone(), hand_in.responses.get(finding.key)));
    // An erasure can take a finding away, and never its response.
    let gone = hand_in.responses.iter().filter(|(key, _)| findings.iter().all(|finding| finding.key != *key));
    let gone = gone.map(|(_, response)| (Tone::Quiet.line(say!(report, "finding-gone")), Some(response)));
    let row = |((line, response), number): ((Line, _), u64)| {
        vec![Tone::Strong.cell(number.to_string()), vec![line], written(report, response)]
    };
    let rows: Vec<_> = present.chain(gone).zip(1..).map(row).collect();
    let body = match rows.is_empty() {
        true => Tone::Plain.paragraph(say!(report, "no-findings")),
        false => report.language().table(&[("number", 5), ("finding", 43), ("response", 52)], rows),
    };
    vec![Block::Heading(say!(report, "responses-heading")), body]
}

fn sign_offs(report: &Report, hand_in: &HandIn) -> Vec<Block> {
    let language = report.language();
    let row = |one: &Statement| {
        let account = Tone::Plain.cell(one.account.clone().unwrap_or(say!(report, "erased")));
        vec![
            language.quoted(one.text.as_deref(), one.record),
            account,
            Tone::Plain.cell(report.occasion.time(one.time)),
            vec![record(one.record)],
        ]
    };
    let body = match hand_in.sign_offs.is_empty() {
        true => Tone::Warn.paragraph(say!(report, "no-sign-offs")),
        false => language
            .table(&[("signer", 43), ("account", 20), ("time", 27), ("record", 10)], hand_in.sign_offs.iter().map(row)),
    };
    vec![
        Block::Heading(say!(report, "sign-offs-heading")),
        body,
        Tone::Quiet.paragraph(say!(report, "sign-offs-meaning", record = hand_in.index.to_string())),
        Block::Listing(vec![hand_in.digest.to_string()]),
    ]
}

fn written(report: &Report, statement: Option<&Statement>) -> Cell {
    let Some(Statement { record, time, account, text }) = statement else {
        return Tone::Warn.cell(say!(report, "not-written"));
    };
    let account = account.clone().unwrap_or(say!(report, "erased"));
    let by =
        say!(report, "written-by", account = account, time = report.occasion.time(*time), record = record.to_string());
    [report.language().quoted(text.as_deref(), *record), vec![Tone::Quiet.line(by).to_record(*record)]].concat()
}
