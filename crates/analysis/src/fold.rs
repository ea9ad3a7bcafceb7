//! One action, many reports.
//!
//! Records are reports, and never change. A record that reports what an earlier one does names it in its header's
//! `joins`, and the records that are joined so form a group: an action with its results, or one message. Everything that
//! shows or counts a group takes it from [`fold`], which gives the same for any order in which the reports arrived.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet, HashMap},
};

use serde::{Deserialize, Serialize};
use whosent_evidence::{
    Attribution, Facts, GATEWAY_SOURCE, Hole, Kind, Outcome, PartName, Route, Summary, TOKEN_SOURCE,
};

use crate::{Correction, Record};

/// One record of a group.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Report {
    pub index: u64,
    pub is_result: bool,
    pub source: Option<String>,
    pub route: Option<Route>,
}

/// How well a source is placed to know what happened, the worst first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Vantage {
    Traces,
    Logs,
    Events,
    Transcript,
    Hook,
    Token,
    Gateway,
}

/// A record whose facts can be read.
#[derive(Clone, Copy)]
struct Claim<'a> {
    record: &'a Record,
    facts: &'a Facts,
    vantage: Vantage,
}

/// Makes the records of one group show what all of them say. They are in the log's order.
pub fn fold<'a>(group: impl IntoIterator<Item = &'a mut Record>) {
    // A correction joins the group so that it travels with it, and reports nothing itself.
    let (corrections, mut reports): (Vec<_>, Vec<_>) =
        group.into_iter().partition(|record| record.header.is(Kind::Correction));
    fold_reports(&mut reports);
    share_persons(&mut reports);
    let correction = |record: &&mut Record| Correction {
        index: record.header.index,
        text: record.summary.as_ref().map(|summary| summary.text.clone()),
    };
    for report in reports {
        report.corrections = corrections.iter().map(correction).collect();
    }
}

/// A result or a duplicate report that names nobody belongs to the persons of its action.
fn share_persons(group: &mut [&mut Record]) {
    let main =
        group.iter().find(|record| !record.header.is(Kind::DuplicateReport) && !record.header.is(Kind::ToolResult));
    let sender = main.and_then(|main| Some((main.person.clone()?, main.facts.as_ref()?.attribution?)));
    let about: BTreeSet<String> = group.iter().flat_map(|record| record.about.clone()).collect();
    // A record that was not folded is no report of the action.
    for record in group.iter_mut().filter(|record| !record.reports.is_empty()) {
        if record.part(PartName::About).is_none() {
            record.about = about.iter().cloned().collect();
        }
        let names_nobody = record.person.is_none() && record.part(PartName::Person).is_none();
        if let (Some((person, grade)), Some(facts)) = (&sender, &mut record.facts)
            && names_nobody
            && !facts.is_by_token()
        {
            record.person = Some(person.clone());
            // No token stands behind this record, whatever stands behind its action.
            facts.attribution = Some(Attribution::Asserted.max(*grade));
        }
    }
}

/// The last record that is no duplicate report and no result stands for the action or the message, and the last result stands
/// for the results. Each of the two gets the folded facts. The others are shown as duplicate reports, with their own.
fn fold_reports(group: &mut [&mut Record]) {
    if group.len() < 2 {
        return;
    }
    let main =
        group.iter().rfind(|record| !record.header.is(Kind::DuplicateReport) && !record.header.is(Kind::ToolResult));
    let (foreign, signed): (Vec<Record>, Vec<Record>) = group
        .iter()
        .map(|record| (**record).clone())
        .partition(|record| main.is_some_and(|main| is_foreign(record, main)));
    let main = main.map(|main| main.header.index).and_then(|index| signed.iter().find(|one| one.header.index == index));
    let claims: Vec<Claim> = signed.iter().filter_map(Claim::of).collect();
    let (results, others): (Vec<Claim>, Vec<Claim>) = claims.iter().partition(|claim| claim.is_result());
    // A result may name any record as its cause, and it answers only an action.
    let has_results = main.is_none_or(|main| main.header.is_action());
    let answer = signed.iter().rfind(|record| record.header.is(Kind::ToolResult)).filter(|_| has_results);
    let counted = if has_results { &claims } else { &others };
    let reports = listed(counted);
    let main = main.map(|main| main.header.index);
    let answer = answer.and_then(Claim::of);
    let session = best(&others, "session", |claim| claim.facts.session.as_ref());
    for record in group {
        let is_result = record.reported_kind() == Some(Kind::ToolResult);
        if (is_result && !has_results) || foreign.iter().any(|one| one.header.index == record.header.index) {
            continue;
        }
        if Some(record.header.index) == main {
            fold_main(record, &others, counted, foreign.iter().any(|one| one.header.is(Kind::DuplicateReport)));
        } else if answer.is_some_and(|answer| answer.record.header.index == record.header.index) {
            fold_result(record, &results, &others);
        } else if !is_further_piece(record, answer) {
            show_as_duplicate_report(record);
        }
        if let Some(facts) = &mut record.facts {
            facts.session = facts.session.take().map(|own| session.cloned().unwrap_or(own));
            // What a record follows from is the action, whichever of its reports came first.
            if is_result && let Some(main) = main {
                put_first(&mut facts.refs, main);
            }
        }
        record.reports.clone_from(&reports);
    }
}

/// Folds records of any groups, and leaves each where it is.
pub fn fold_all<'a>(records: impl IntoIterator<Item = &'a mut Record>) {
    let mut records = Vec::from_iter(records.into_iter().map(|record| (record.group(), record)));
    records.sort_by_key(|(group, record)| (*group, record.header.index));
    for group in records.chunk_by_mut(|one, next| one.0 == next.0) {
        fold(group.iter_mut().map(|(_, record)| &mut **record));
    }
}

/// Folds a stream of records, and holds each group only until its last record has come.
#[derive(Clone, Default)]
pub struct StreamingFold {
    /// The last record of each group that has several.
    ends: HashMap<u64, u64>,
    open: BTreeMap<u64, Vec<Record>>,
}

impl StreamingFold {
    /// To be told of each record that joins an earlier one, before any is added.
    pub fn expect(&mut self, index: u64, group: u64) {
        if group < index {
            let end = self.ends.entry(group).or_default();
            *end = index.max(*end);
        }
    }

    /// Returns the group that the record completes, if it does.
    pub fn add(&mut self, record: Record) -> Vec<Record> {
        let group = record.group();
        let is_last = self.ends.get(&group).is_none_or(|&end| end <= record.header.index);
        let mut members = self.open.remove(&group).unwrap_or_default();
        members.push(record);
        if is_last {
            fold(&mut members);
            return members;
        }
        self.open.insert(group, members);
        Vec::new()
    }

    /// The groups whose last record never came.
    pub fn finish(&mut self) -> Vec<Record> {
        let mut records = Vec::from_iter(std::mem::take(&mut self.open).into_values().flatten());
        fold_all(&mut records);
        records.sort_by_key(|record| record.header.index);
        records
    }
}

impl<'a> Claim<'a> {
    fn of(record: &'a Record) -> Option<Self> {
        let facts = record.facts.as_ref()?;
        let vantage = match (facts.source.as_deref().unwrap_or_default(), facts.known_route()) {
            (GATEWAY_SOURCE, _) => Vantage::Gateway,
            (source, _) if source.starts_with(TOKEN_SOURCE) => Vantage::Token,
            (_, Some(Route::Hook)) => Vantage::Hook,
            (_, Some(Route::Transcript)) => Vantage::Transcript,
            (_, None) => Vantage::Events,
            (_, Some(Route::Logs)) => Vantage::Logs,
            (_, Some(Route::Traces)) => Vantage::Traces,
        };
        Some(Self { record, facts, vantage })
    }

    fn is_result(&self) -> bool {
        self.record.reported_kind() == Some(Kind::ToolResult)
    }

    fn outcome(&self) -> Option<Outcome> {
        self.facts.outcome.as_deref()?.parse().ok()
    }

    /// How much its word on that member counts. Of one source's reports, the one that knows the outcome was written
    /// later, and has the arguments that ran.
    fn weight(&self, member: &str) -> (bool, Vantage, bool) {
        let is_exact = match member {
            // A token of one agent names only the program, and cannot tell which of its sub-agents made the call.
            "agents" if self.vantage == Vantage::Gateway => return self.weight_of_chain(),
            _ => !self.facts.is_approximate(member),
        };
        (is_exact, self.vantage, self.facts.outcome.is_some())
    }

    fn weight_of_chain(&self) -> (bool, Vantage, bool) {
        if self.facts.agents.len() > 1 { (true, Vantage::Gateway, true) } else { (false, Vantage::Traces, false) }
    }

    /// The record that its source named as its cause.
    fn cause(&self) -> Option<u64> {
        match self.vantage {
            // The gateway's records refer only to their token.
            Vantage::Gateway => None,
            _ if self.record.header.is(Kind::DuplicateReport) => self.facts.cause,
            _ => self.facts.refs.first().copied(),
        }
    }
}

/// Whether it is about another person than the main record. Logs from before `joins` have such records in a group.
fn is_foreign(record: &Record, main: &Record) -> bool {
    let names_a_person = |one: &Record| one.part(PartName::Person).is_some();
    let is_nobodys = main.facts.as_ref().is_some_and(Facts::is_by_token) && !names_a_person(main);
    let says_so = record.facts.iter().flat_map(|facts| &facts.contradicts).any(|member| member == "person");
    let differs =
        record.person.as_ref().zip(main.person.as_ref()).is_some_and(|(one, other)| one.subject != other.subject);
    // A later report joins under an alias too, which a reader cannot see.
    let is_old = record.header.joins.is_none()
        && (record.header.is(Kind::DuplicateReport) || record.header.is(Kind::ToolResult));
    (is_nobodys && names_a_person(record)) || (is_old && (says_so || differs))
}

/// The value that has the most weight. Among equals, their order decides, and never the order of arrival.
fn best<'a, T: Ord>(claims: &[Claim<'a>], member: &str, value: impl Fn(&Claim<'a>) -> Option<T>) -> Option<T> {
    let weighed = claims.iter().filter_map(|claim| Some((claim.weight(member), value(claim)?)));
    weighed.max().map(|(_, value)| value)
}

/// `own` are the reports of the action or the message itself, and `all` have its results too.
fn fold_main(record: &mut Record, own: &[Claim], all: &[Claim], is_claimed_by_another: bool) {
    let is_action = record.header.is_action();
    let has_person = record.part(PartName::Person).is_some();
    let has_summary = record.part(PartName::Summary).is_some();
    let Some(facts) = &mut record.facts else { return };
    let text = |claims, member, value: fn(&Facts) -> &Option<String>| {
        best(claims, member, |claim| value(claim.facts).as_ref()).cloned()
    };
    let chain = best(own, "agents", |claim| {
        let agents = &claim.facts.agents;
        (!agents.is_empty()).then_some((agents.len(), agents))
    });
    let signed = std::mem::replace(&mut facts.agents, chain.map(|(_, agents)| agents.clone()).unwrap_or_default());
    if facts.is_by_token() && signed != facts.agents {
        record.token_agents = signed;
    }
    facts.session = text(own, "session", |facts| &facts.session);
    facts.recipient = text(all, "recipient", |facts| &facts.recipient);
    facts.tool = text(own, "tool", |facts| &facts.tool);
    facts.resource = text(own, "resource", |facts| &facts.resource);
    facts.model = text(own, "model", |facts| &facts.model);
    facts.approximate.retain(|member| own.iter().all(|claim| claim.facts.is_approximate(member)));
    facts.outcome = outcome(all).map(|outcome| outcome.to_string());
    if !facts.is_by_token() {
        facts.attribution = own.iter().filter_map(|claim| claim.facts.attribution).min();
    }
    facts.author = own.iter().filter_map(|claim| claim.facts.author).min();
    facts.hole = hole(own, |claim| claim.record.part(PartName::Summary).is_some());
    let contradicted = all.iter().flat_map(|claim| &claim.facts.contradicts).map(String::as_str);
    let contradicted: BTreeSet<&str> = contradicted.chain(is_claimed_by_another.then_some("person")).collect();
    facts.contradicts = contradicted.into_iter().map(Into::into).collect();
    if let Some(cause) = best(own, "cause", Claim::cause) {
        put_first(&mut facts.refs, cause);
    }
    // What was erased or withheld of this record is not filled in from another.
    if !has_person {
        let named = own.iter().filter_map(|claim| Some((claim.vantage, claim.record.person.as_ref()?)));
        record.person =
            named.max_by_key(|&(vantage, one)| (vantage, one.identity(), &one.name)).map(|(_, one)| one.clone());
    }
    if !has_summary || record.summary.is_some() {
        let summary = best(own, "arguments", |claim| claim.record.summary.as_ref().map(|one| (&one.text, one.cut)));
        record.summary = summary.map(|(text, cut)| Summary { text: text.clone(), cut });
    }
    let kind = match is_action {
        true => best(own, "tool", |claim| match claim.record.header.is(Kind::DuplicateReport) {
            true => claim.facts.reports.as_deref(),
            false => Some(&claim.record.header.kind),
        }),
        // A text is the person's only if no source knows better.
        false => own
            .iter()
            .filter_map(|claim| claim.record.reported_kind())
            .find(|&kind| kind == Kind::Context)
            .map(Kind::as_str),
    };
    kind.into_iter().for_each(|kind| record.header.kind = kind.into());
}

fn fold_result(record: &mut Record, results: &[Claim], calls: &[Claim]) {
    let Some(facts) = &mut record.facts else { return };
    facts.hole = hole(results, |claim| claim.record.part(PartName::Digest).is_some());
    if results.len() > 1 {
        facts.outcome = outcome(&[results, calls].concat()).map(|outcome| outcome.to_string());
    }
}

/// The best-placed source that knows one decides. Any source may say what kind of failure a plain error was.
fn outcome(claims: &[Claim]) -> Option<Outcome> {
    let gravest = |wanted: &dyn Fn(&Claim) -> bool| {
        let is_said = |outcome: &Outcome| claims.iter().any(|claim| wanted(claim) && claim.outcome() == Some(*outcome));
        Outcome::GRAVEST_FIRST.into_iter().find(is_said)
    };
    let vantage = claims.iter().filter(|claim| claim.outcome().is_some()).map(|claim| claim.vantage).max()?;
    match gravest(&|claim| claim.vantage == vantage) {
        Some(Outcome::Error) if vantage != Vantage::Gateway => gravest(&|_| true),
        decided => decided,
    }
}

/// There is none if one report has the content and no hole.
fn hole(claims: &[Claim], has_content: fn(&Claim) -> bool) -> Option<Hole> {
    let is_filled = claims.iter().any(|claim| claim.facts.hole.is_none() && has_content(claim));
    let holes = claims.iter().filter_map(|claim| claim.facts.hole).filter(|_| !is_filled);
    holes.min_by_key(|hole| {
        (hole.gap, Reverse(hole.received), hole.holder, hole.until, hole.length, hole.ciphertext.map(|hash| hash.0))
    })
}

/// A source may send a result in several pieces. They do not repeat each other.
fn is_further_piece(record: &Record, answer: Option<Claim>) -> bool {
    let sender = |facts: &Facts| (facts.source.clone(), facts.known_route());
    let is_same_sender = |(own, answer): (&Facts, Claim)| sender(own) == sender(answer.facts);
    record.header.is(Kind::ToolResult) && record.facts.as_ref().zip(answer).is_none_or(is_same_sender)
}

/// A duplicate report's verdict and its hole count with the record that stands for the group.
fn show_as_duplicate_report(record: &mut Record) {
    let reported = record.reported_kind().map(|kind| kind.to_string());
    record.header.kind = Kind::DuplicateReport.to_string();
    if let Some(facts) = &mut record.facts {
        facts.authorisation = None;
        facts.breach = None;
        facts.hole = None;
        facts.reports = reported;
    }
}

fn put_first(refs: &mut Vec<u64>, index: u64) {
    refs.retain(|&other| other != index);
    refs.insert(0, index);
}

/// The best-placed first.
fn listed(claims: &[Claim]) -> Vec<Report> {
    let mut claims = claims.to_vec();
    claims.sort_by_key(|claim| (claim.is_result(), Reverse(claim.weight("arguments")), &claim.facts.source));
    let report = |claim: Claim| Report {
        index: claim.record.header.index,
        is_result: claim.is_result(),
        source: claim.facts.source.clone(),
        route: claim.facts.known_route(),
    };
    claims.into_iter().map(report).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    /// As the first release wrote it, without `joins`.
    fn old(index: u64, kind: &str, facts: Value, subject: Option<&str>) -> Record {
        let hash = "00".repeat(32);
        let time = "2026-12-01T09:30:00.000000Z";
        let header = json!({"v": 1, "log": "l", "index": index, "prev": hash, "kind": kind, "recorded": time,
            "occurred": time, "parts": {}});
        let person = subject.map(|subject| json!({"subject": subject}));
        let parts = subject.map_or(json!({}), |_| json!({"person": "disclosed"}));
        let record = json!({"header": header, "leaf_hash": hash, "facts": facts, "person": person, "parts": parts});
        serde_json::from_value(record).unwrap()
    }

    fn first_when_folded(mut records: [Record; 2]) -> Record {
        fold_all(&mut records);
        records[0].clone()
    }

    #[test]
    fn an_old_sighting_of_another_person_changes_nothing_and_is_flagged() {
        let sighting = json!({"refs": [1], "tool": "zap", "outcome": "error", "attribution": "asserted"});
        for (source, attribution, subject) in [("gateway", "none", None), ("app", "imported", Some("bo"))] {
            let call =
                old(1, "tool_call", json!({"source": source, "tool": "pay", "attribution": attribution}), subject);
            let folded = first_when_folded([call.clone(), old(2, "sighting", sighting.clone(), Some("ada"))]);
            assert_eq!(folded.person, call.person);
            assert_eq!(folded.facts, call.facts.map(|facts| Facts { contradicts: vec!["person".into()], ..facts }));
        }
    }

    #[test]
    fn the_tokens_agent_stays_known_beside_a_hooks_chain() {
        let call = old(1, "tool_call", json!({"source": "gateway", "agents": ["bot"]}), Some("ada"));
        let hook = old(2, "sighting", json!({"refs": [1], "route": "hook", "agents": ["main", "a"]}), Some("ada"));
        let folded = first_when_folded([call, hook]);
        assert_eq!(
            (folded.facts.unwrap().agents, folded.token_agents),
            (vec!["main".into(), "a".into()], vec!["bot".into()])
        );
    }
}
