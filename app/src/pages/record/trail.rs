//! A record and the instructions that led to it, read from their proof.

use std::collections::BTreeMap;

use leptos::prelude::*;
use whosent_analysis::{Absence, PartState, Record, fold::fold_all};
use whosent_evidence::{
    Header, Kind, PartName, RemovalReason, Timestamp,
    bundle::{Line, RecordLine},
};

use crate::{
    components::{Icon, Shape, Time, hole_notice},
    links::Place,
    words::kind,
};

pub struct Trail {
    pub record: Record,
    /// Oldest first.
    causes: Vec<Record>,
    /// Whether a directive or a token is among the records.
    pub has_proofs: bool,
    /// When the last of their proofs that is withheld stops being so.
    pub withheld_until: Option<Timestamp>,
    /// Whether one of those proofs has expired or was erased.
    pub lost_a_proof: bool,
    removals: Vec<Record>,
    /// All the proof's records, before they were folded.
    signed: BTreeMap<u64, Record>,
}

impl Trail {
    /// The record of the token that this one was made with, or that it is.
    pub fn token(&self) -> Option<u64> {
        let relied_on = self.record.facts.iter().flat_map(|facts| facts.refs.iter().take(2).copied());
        let mut indexes = [self.record.header.index].into_iter().chain(relied_on);
        indexes.find(|index| self.signed.get(index).is_some_and(|record| record.header.is(Kind::Delegation)))
    }

    /// Follows the links in the signed facts. Any other record in the proof is ignored.
    pub fn read(proof: &str, index: u64, said: &BTreeMap<u64, BTreeMap<String, PartState>>) -> Option<Self> {
        // The verifier takes the first line for the head, whatever else it may hold.
        let lines = proof.lines().filter(|line| !line.trim_start_matches('\u{feff}').trim_ascii().is_empty());
        let lines: Vec<RecordLine> = lines
            .skip(1)
            .filter_map(|text| if let Ok(Line::Record(line)) = Line::parse(text) { Some(line) } else { None })
            .collect();
        let unexplained = lines.iter().filter_map(|line| Record::read(line, |_| Absence::Unexplained).ok());
        let removals: Vec<Record> = unexplained.filter(|record| record.header.is(Kind::Removal)).collect();
        let read = |line: &RecordLine| {
            let index = Header::parse(&line.header).ok()?.index;
            // That a part was erased or has expired is taken only from a signed removal.
            let absence = |name: &str| match (
                removal(&removals, name, index),
                said.get(&index).and_then(|parts| parts.get(name)),
            ) {
                (Some((_, reason)), _) => reason.into(),
                (None, Some(state @ PartState::Absent(reason))) if state.removed().is_none() => *reason,
                _ => Absence::Unexplained,
            };
            Some((index, Record::read(line, absence).ok()?))
        };
        let signed: BTreeMap<u64, Record> = lines.iter().filter_map(read).collect();
        let mut folded = Vec::from_iter(signed.values().cloned());
        fold_all(&mut folded);
        let mut records: BTreeMap<u64, Record> = folded.into_iter().map(|one| (one.header.index, one)).collect();
        let with_proof = || records.values().filter(|record| record.part(PartName::Proof).is_some());
        let has_proofs = with_proof().next().is_some();
        let lost_a_proof =
            with_proof().any(|record| record.part(PartName::Proof).and_then(PartState::removed).is_some());
        let withheld = with_proof().filter(|record| record.part(PartName::Proof) != Some(PartState::Disclosed));
        let withheld_until = withheld.filter_map(|record| record.facts.as_ref()?.checkable_from).max();
        let record = records.remove(&index)?;
        let mut causes = Vec::new();
        while let Some(cause) = cause_of(causes.last().unwrap_or(&record)).and_then(|cause| records.remove(&cause)) {
            causes.push(cause);
        }
        causes.reverse();
        Some(Self { record, causes, has_proofs, withheld_until, lost_a_proof, removals, signed })
    }

    /// The record, and then what led to it.
    pub fn all(&self) -> impl Iterator<Item = &Record> {
        [&self.record].into_iter().chain(self.causes.iter().rev())
    }

    pub fn as_signed(&self, index: u64) -> Option<&Record> {
        self.signed.get(&index)
    }

    /// The record that removed that part of this one.
    pub fn removal_of(&self, part: &str) -> Option<u64> {
        removal(&self.removals, part, self.record.header.index).map(|(index, _)| index)
    }
}

fn removal(removals: &[Record], part: &str, index: u64) -> Option<(u64, RemovalReason)> {
    removals.iter().find_map(|removal| Some((removal.header.index, removal.facts.as_ref()?.removes(part, index)?)))
}

fn cause_of(record: &Record) -> Option<u64> {
    record.facts.as_ref()?.refs.first().copied()
}

pub fn steps(place: &Place, trail: &Trail) -> Option<AnyView> {
    let has_steps = |kind: &Kind| kind.is_sourced() || *kind == Kind::Delegation;
    trail.record.header.known_kind().filter(has_steps)?;
    let earlier = cause_of(trail.causes.first().unwrap_or(&trail.record));
    let is_unlinked =
        trail.record.header.is_action() && trail.record.facts.as_ref().is_some_and(|facts| facts.refs.is_empty());
    let session = trail.record.facts.as_ref().and_then(|facts| facts.session.as_ref());
    let steps = view! {
        <section class="card stack">
            <div class="card-heading">
                <h2>"What the agents were told"</h2>
                {session.map(|id| view! { <a href=place.step(id, trail.record.header.index)>"See it in its session"</a> })}
            </div>
            {is_unlinked.then(|| view! { <p class="muted">"No earlier instruction is linked to this action."</p> })}
            {earlier.map(|index| view! { <p><a href=place.record(index)>{format!("The trail goes back further, to #{index}")}</a></p> })}
            <ol class="trail">
                {trail.causes.iter().filter(|cause| !cause.header.is(Kind::IssuerKey)).map(|cause| step(Some(place), cause)).collect_view()}
                {step(None, &trail.record)}
            </ol>
        </section>
    };
    Some(steps.into_any())
}

/// The record that the page is about has no link.
fn step(link_in: Option<&Place>, record: &Record) -> AnyView {
    let facts = record.facts.clone().unwrap_or_default();
    let agent = facts.agents.last().cloned().unwrap_or_default();
    let parties = match (record.header.is(Kind::Prompt), facts.recipient.or(facts.tool)) {
        (true, _) => format!("to {agent}"),
        (false, Some(object)) => format!("{agent} → {object}"),
        (false, None) => agent,
    };
    let name = format!("{} #{}", kind(&record.header.kind, facts.author), record.header.index);
    let name = match link_in {
        Some(place) => view! { <a href=place.record(record.header.index)>{name}</a> }.into_any(),
        None => view! { <strong>{name}</strong> }.into_any(),
    };
    view! {
        <li aria-current=link_in.is_none().then_some("step")>
            <div class="step-heading">{name}<bdi>{parties}</bdi><Time time=record.header.occurred /></div>
            {(facts.hole.is_none() || record.part(PartName::Summary).is_some()).then(|| text(record))}
            {facts.hole.map(hole_notice)}
        </li>
    }
    .into_any()
}

fn text(record: &Record) -> AnyView {
    let gap = match (&record.summary, record.part(PartName::Summary)) {
        (Some(summary), _) => {
            let cut = summary.cut.then(|| view! { <p class="muted">"The text was longer, and is cut here."</p> });
            return view! { <blockquote tabindex="0">{summary.text.clone()}</blockquote> {cut} }.into_any();
        }
        (None, Some(state)) => state.explanation(),
        (None, None) => return view! { <p class="muted">"No readable text was recorded."</p> }.into_any(),
    };
    view! { <p class="notice warn"><Icon shape=Shape::Lock />{gap}</p> }.into_any()
}
