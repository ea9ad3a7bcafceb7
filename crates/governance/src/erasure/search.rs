//! Reads the records that can name a person, encrypted parts too, and judges which parts are theirs.

use std::collections::BTreeMap;

use roaring::RoaringTreemap;
use whosent_analysis::Record;
use whosent_evidence::{Facts, Kind, PartName};
use whosent_log::{Error, Keys, Lane, Ledger};
use whosent_store::{
    Head, LogId,
    candidates::CandidatePart,
    records::{self, Fetch, Stored},
};

use super::{
    mentions::{Finder, text_of},
    traces::Traces,
    word_filters,
};
use crate::removal::RECORDS_PER_REMOVAL;

/// Each can have megabytes.
const RECORDS_PER_QUERY: usize = 32;
pub(super) const WITH_TEXT: [PartName; 4] = [PartName::Facts, PartName::Summary, PartName::Detail, PartName::Transport];
const CONTENT: [PartName; 4] = [PartName::Summary, PartName::Digest, PartName::Detail, PartName::Transport];

/// The records that are to lose each set of parts.
pub(super) type Doomed = BTreeMap<Vec<PartName>, Vec<u64>>;

#[derive(Default)]
pub(super) struct Found {
    /// The records that they sent, or that are about them.
    pub own: Doomed,
    /// Others' records that hold their address.
    pub addressing: Doomed,
    /// Whosent's own records that are about them.
    pub of_staff: Doomed,
    pub candidates: Vec<CandidatePart>,
}

struct Search<'a> {
    log: &'a Head,
    traces: &'a Traces,
    finder: Finder<'a>,
    keys: &'a Keys,
    found: Found,
}

/// Records about agents count only before `end`. Staff may have named the person since, so theirs all count.
pub(super) async fn run(ledger: &Ledger, log: &Head, traces: &Traces, end: u64) -> Result<Found, Error> {
    let mut search = Search { log, traces, finder: Finder::new(traces), keys: ledger.keys(), found: Found::default() };
    let judge = |stored: &Stored, record: &Record| {
        let is_reached = stored.index < end && traces.until.is_none_or(|until| record.header.occurred <= until);
        match record.header.known_kind().is_some_and(Kind::is_about_agents) {
            true if is_reached => search.judge(stored, record),
            true => {}
            false => search.judge_staff_record(record),
        }
    };
    let nameless = records::persons::nameless_in(&mut ledger.connection().await?, log.id, &traces.sessions).await?;
    each_naming(ledger, log, traces, traces.records_in(log).chain(nameless).collect(), judge).await?;
    Ok(search.found)
}

/// Gives `take` every record that can name the person, and those that are `also` wanted.
pub(super) async fn each_naming(
    ledger: &Ledger,
    log: &Head,
    traces: &Traces,
    also: RoaringTreemap,
    take: impl FnMut(&Stored, &Record),
) -> Result<(), Error> {
    let mut indexes = word_filters::records_to_read(ledger, log, traces).await? | also;
    indexes.remove_range(log.checkpoint.size..);
    each_record(ledger, log.id, indexes.into_iter(), take).await
}

pub(super) async fn each_record(
    ledger: &Ledger,
    log: LogId,
    indexes: impl Iterator<Item = u64>,
    mut take: impl FnMut(&Stored, &Record),
) -> Result<(), Error> {
    let ledger = ledger.in_lane(Lane::Bulk);
    let mut indexes = indexes.peekable();
    while indexes.peek().is_some() {
        let step = Vec::from_iter(indexes.by_ref().take(RECORDS_PER_QUERY));
        for stored in &records::at(&mut ledger.connection().await?, log, step, Fetch::AllParts).await? {
            ledger.keys().record(stored).iter().for_each(|record| take(stored, record));
        }
    }
    Ok(())
}

impl Search<'_> {
    fn judge(&mut self, stored: &Stored, record: &Record) {
        let is_named = record.person.as_ref().is_some_and(|person| self.traces.identities.contains(&person.identity()));
        // A source's report cannot make an action theirs that a token shows to be nobody's.
        let is_by_token = record.facts.as_ref().is_some_and(Facts::is_by_token);
        let is_sender = is_named || (self.traces.is_nameless_report(self.log, stored.index) && !is_by_token);
        let is_affected = self.traces.is_affected_by(self.log, stored.index);
        if !is_sender && !is_affected {
            return self.judge_anothers(stored, record);
        }
        let is_theirs = |part: &PartName| match part {
            PartName::Facts => {
                let is_sourced = record.header.known_kind().is_some_and(Kind::is_sourced);
                is_sourced
                    && record.facts.as_ref().is_some_and(|facts| self.is_in_facts(facts, is_sender, stored, record))
            }
            PartName::Person | PartName::Proof => is_sender,
            PartName::About => is_affected && record.about.iter().all(|one| self.traces.pseudonyms.contains(one)),
            part => CONTENT.contains(part),
        };
        let parts = stored.parts.keys().copied().filter(is_theirs).collect();
        add(&mut self.found.own, parts, stored.index);
    }

    /// The tool and the agents of a record that is only about them are its sender's evidence.
    fn is_in_facts(&self, facts: &Facts, is_sender: bool, stored: &Stored, record: &Record) -> bool {
        match is_sender {
            true => self.finder.is_in_own_facts(facts),
            false => text_of(stored, record, PartName::Facts, self.keys)
                .is_some_and(|text| self.finder.is_in_name(&text) || self.finder.has_number(&text)),
        }
    }

    fn judge_anothers(&mut self, stored: &Stored, record: &Record) {
        let index = stored.index;
        let sender = stored.columns.subject.as_deref();
        let names_nobody =
            sender.is_none() && record.part(PartName::Person).is_none() && record.part(PartName::About).is_none();
        let is_in_their_session = stored.session.as_ref().is_some_and(|id| self.traces.sessions.contains(id));
        let is_near = self.traces.is_nameless_report(self.log, index) || (names_nobody && is_in_their_session);
        let mut parts = Vec::new();
        for part in WITH_TEXT {
            let Some(text) = text_of(stored, record, part, self.keys) else { continue };
            if self.finder.has_address(&text, sender) {
                parts.push(part);
                continue;
            }
            let place = self.finder.first_name_in(&text);
            if place.is_some() || (is_near && (part != PartName::Facts || self.finder.has_number(&text))) {
                self.found.candidates.push(CandidatePart { index, part, place });
            }
        }
        add(&mut self.found.addressing, parts, index);
    }

    fn judge_staff_record(&mut self, record: &Record) {
        let (Some(summary), index) = (&record.summary, record.header.index) else { return };
        if self.finder.is_in_sentence(&summary.text) {
            add(&mut self.found.of_staff, vec![PartName::Summary], index);
        } else if self.finder.is_in_name(&summary.text) {
            self.found.candidates.push(CandidatePart {
                index,
                part: PartName::Summary,
                place: self.finder.first_name_in(&summary.text),
            });
        }
    }
}

pub(super) fn add(doomed: &mut Doomed, parts: Vec<PartName>, index: u64) {
    if !parts.is_empty() {
        doomed.entry(parts).or_default().push(index);
    }
}

pub(super) fn batches(doomed: &Doomed) -> Vec<(&[PartName], &[u64])> {
    doomed
        .iter()
        .flat_map(|(parts, all)| all.chunks(RECORDS_PER_REMOVAL).map(move |batch| (&parts[..], batch)))
        .collect()
}
