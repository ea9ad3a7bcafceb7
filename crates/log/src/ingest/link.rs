//! Decides, under the log's lock, which events are new, which reports they join and which records they point at.

use std::collections::{BTreeSet, HashMap, HashSet};

use whosent_evidence::{Hash, Kind, Timestamp};
use whosent_store as store;
use whosent_store::{
    Transaction,
    records::{self, Columns, Stored},
};

use super::{
    Receipt, SignedHeader,
    groups::{Groups, is_forkable},
    prepare::{Prepared, Reliance},
    report::{Class, Report},
};
use crate::{Error, append::LockedLog, entry::Entry, keys::Keys};

/// What a group of requests can refer to: the stored records that they name, and their own events so far.
pub(super) struct Links {
    events: HashMap<Hash, Known>,
    groups: Groups,
    /// Of the stored records among those groups.
    columns: HashMap<u64, Columns>,
    first_index: u64,
    recorded: Timestamp,
    directives_in_force: HashSet<u64>,
    /// What is to be appended, in order.
    entries: Vec<Entry>,
}

#[derive(Clone)]
struct Known {
    index: u64,
    /// What a duplicate report is of; otherwise the record itself. Nothing can refer to one in a closed log.
    stands_for: Option<u64>,
    group: Option<u64>,
    fingerprint: Option<Hash>,
    /// Empty until the record is signed.
    signed: SignedHeader,
}

impl Links {
    pub async fn load(
        transaction: &mut Transaction,
        log: &LockedLog,
        requests: &[Vec<Prepared>],
        keys: &Keys,
    ) -> Result<Self, Error> {
        let head = log.head();
        let all = || requests.iter().flatten();
        let event_keys = all().flat_map(|event| [event.entry.keys.event, event.cause]).flatten();
        let event_keys = Vec::from_iter(event_keys.collect::<HashSet<Hash>>());
        let directives = all().filter_map(|event| event.reliance?.directive).collect();
        let mut links = Self {
            events: HashMap::new(),
            groups: Groups::default(),
            columns: HashMap::new(),
            first_index: head.checkpoint.size,
            recorded: log.recorded(),
            directives_in_force: store::directives::unrevoked(transaction, head.id, directives).await?,
            entries: Vec::new(),
        };
        // An event may add to its own earlier record, and a result joins the record that caused it.
        let own = all().filter(|event| event.may_differ).filter_map(|event| event.entry.keys.event);
        let answered = all().filter(|event| event.entry.kind == Kind::ToolResult).filter_map(|event| event.cause);
        let joinable: HashSet<Hash> = own.chain(answered).collect();
        let mut rows = Vec::new();
        let lineage =
            if head.predecessors == 0 { vec![head.clone()] } else { store::logs::of_system(transaction, head).await? };
        for log in &lineage {
            let mut found = store::event_index::find(transaction, log.id, &event_keys).await?;
            found.sort_by_key(|stored| stored.index);
            for stored in found {
                let Some(key) = stored.keys.event else { continue };
                links.events.entry(key).or_insert_with(|| Known::of(&stored, log.is_closed()));
                rows.extend((joinable.contains(&key) && !log.is_closed()).then_some(stored));
            }
        }
        let new = || all().filter(|event| !event.entry.keys.event.is_some_and(|key| links.events.contains_key(&key)));
        let call_keys: HashSet<Hash> = new().flat_map(Prepared::call_keys).flatten().collect();
        rows.extend(records::with_call_keys(transaction, head.id, Vec::from_iter(call_keys)).await?);
        let times: BTreeSet<Timestamp> =
            new().filter(|event| is_forkable(&event.entry.facts)).filter_map(|event| event.entry.time).collect();
        rows.extend(records::occurred_at(transaction, head.id, Vec::from_iter(times)).await?);
        rows.extend(records::groups::others(transaction, head.id, &rows).await?);
        rows.retain(|stored| stored.kind != Kind::Correction.as_str());
        rows.sort_by_key(|stored| stored.index);
        rows.dedup_by_key(|stored| stored.index);
        for stored in rows {
            Report::of_stored(&stored, keys).into_iter().for_each(|report| links.groups.insert(report));
            links.columns.insert(stored.index, stored.columns);
        }
        links.load_aliases(transaction, requests).await?;
        Ok(links)
    }

    /// Takes all of a request's events, or none.
    pub fn add(&mut self, request: Vec<Prepared>) -> Result<Vec<Receipt>, Error> {
        if !request.iter().filter_map(|event| event.reliance).all(|reliance| self.still_holds(reliance)) {
            return Err(Error::Unauthenticated);
        }
        self.refuse_conflicts(&request)?;
        Ok(request.into_iter().map(|event| self.add_event(event)).collect())
    }

    /// What is to be appended, and the stored records whose search columns change with it.
    pub fn finish(mut self) -> (Vec<Entry>, Vec<(u64, Columns)>) {
        let mut changed = Vec::new();
        for (own, shown) in self.groups.folded() {
            let index = own.header.index;
            let columns = Columns::derive(own, &shown);
            match index.checked_sub(self.first_index).and_then(|at| self.entries.get_mut(at as usize)) {
                Some(entry) => entry.columns = Some(Box::new(columns)),
                None if self.columns.get(&index) != Some(&columns) => changed.push((index, columns)),
                None => {}
            }
        }
        (self.entries, changed)
    }

    /// Aliases matter only where a stored report names another identity than a new one.
    async fn load_aliases(&mut self, transaction: &mut Transaction, requests: &[Vec<Prepared>]) -> Result<(), Error> {
        let stored: BTreeSet<&str> = self.groups.persons().map(|person| person.subject.as_str()).collect();
        let mut new = requests.iter().flatten().filter_map(|event| event.entry.person.as_ref());
        if stored.is_empty() || new.all(|person| stored.len() == 1 && stored.contains(person.subject.as_str())) {
            return Ok(());
        }
        let linked = store::aliases::of_subjects(transaction, &Vec::from_iter(stored)).await?;
        for (number, identities) in linked.into_iter().enumerate() {
            self.groups.aliases.extend(identities.into_iter().map(|identity| (identity, number)));
        }
        Ok(())
    }

    fn still_holds(&self, reliance: Reliance) -> bool {
        reliance.during.contains(self.recorded)
            && reliance.directive.is_none_or(|index| self.directives_in_force.contains(&index))
    }

    fn refuse_conflicts(&self, request: &[Prepared]) -> Result<(), Error> {
        let mut in_request: HashMap<Hash, Option<Hash>> = HashMap::new();
        for (at, event) in request.iter().enumerate().filter(|(_, event)| !event.may_differ) {
            let keys = event.entry.keys;
            let Some(key) = keys.event else { continue };
            let first = self.events.get(&key).map_or(keys.fingerprint, |known| known.fingerprint);
            if *in_request.entry(key).or_insert(first) != keys.fingerprint {
                let id = event.entry.facts.id.as_deref().unwrap_or_default();
                let problem = format!("\"{id:.80}\" is already the id of an event with other content");
                return Err(Error::Conflict(format!("event {}, field \"id\": {problem}", at + 1)));
            }
        }
        Ok(())
    }

    fn add_event(&mut self, mut event: Prepared) -> Receipt {
        let index = self.first_index + self.entries.len() as u64;
        let keys = event.entry.keys;
        let mut report = Report::of_new(index, &event);
        let known = keys.event.and_then(|key| self.events.get(&key).cloned());
        if let Some(known) = known.clone().filter(|known| !(event.may_differ && self.adds_to(known, &report))) {
            let elsewhere =
                known.stands_for.is_none().then_some("its record is in a closed log, which the header names");
            let warnings = elsewhere.into_iter().map(Into::into).collect();
            return Receipt {
                id: event.id,
                index: known.index,
                duplicate: true,
                signed: known.signed,
                warnings,
                ..Receipt::default()
            };
        }
        // A fork's copy is stored too. Else it would be taken for news once its original was erased.
        let own_group = known.and_then(|known| known.group).or_else(|| self.groups.with_original_of(&report));
        let stands_for = self.link(&mut event, &report, own_group);
        event.entry.facts.refs.extend(event.reliance.map(|reliance| reliance.delegation));
        report.record = event.entry.preview(index);
        let known = Known {
            index,
            stands_for: Some(stands_for),
            group: Some(report.record.group()),
            fingerprint: keys.fingerprint,
            signed: SignedHeader::default(),
        };
        keys.event.into_iter().for_each(|key| _ = self.events.entry(key).or_insert_with(|| known.clone()));
        self.groups.add(report);
        let authorisation = event.entry.facts.authorisation;
        let breach = event.entry.facts.breach;
        self.entries.push(event.entry);
        Receipt { id: event.id, index, warnings: event.warnings, authorisation, breach, ..Receipt::default() }
    }

    fn adds_to(&self, known: &Known, new: &Report) -> bool {
        let Some(group) = known.group.filter(|&group| self.groups.is_open_to(group, new)) else { return false };
        let is_earlier = |one: &&Report| one.index() == known.index || one.keys.event == new.keys.event;
        new.adds_to(&Vec::from_iter(self.groups.members(group).iter().filter(is_earlier)))
    }

    /// Sets what the event joins and refers to. `own_group` has an earlier record of the same line. Returns the record
    /// that stands for it.
    fn link(&self, event: &mut Prepared, report: &Report, own_group: Option<u64>) -> u64 {
        let index = report.index();
        let class = Class::of(event.entry.kind);
        let named = event.cause.and_then(|key| self.events.get(&key));
        let cause = named.and_then(|known| known.stands_for);
        if event.cause.is_some() && cause.is_none() {
            event.warnings.push("caused_by names no earlier event of this source, so nothing is linked".into());
        }
        let answered = named
            .and_then(|known| known.group)
            .filter(|&group| class == Class::Result && self.groups.is_answered_by(group, report));
        let group = own_group.or(answered).or_else(|| self.groups.find(report, event.call_keys()));
        let facts = &mut event.entry.facts;
        facts.refs = Vec::from_iter(cause);
        // Without this, a reader would take a result's first reference for its call, as logs from before `joins` need.
        event.entry.joins = group.or((class == Class::Result).then_some(index));
        let Some(group) = group else { return index };
        let members = self.groups.members(group);
        let rivals = members.iter().filter(|one| own_group.is_none() || !one.has_sender_of(report));
        let rivals =
            rivals.filter(|one| !one.has_sender_of(report) || (class == Class::Action && one.class() == Some(class)));
        let is_about_a_call = matches!(class, Class::Action | Class::Result);
        for member in rivals.filter(|_| is_about_a_call).flat_map(|one| one.contradictions(report)) {
            if !facts.contradicts.iter().any(|known| known == member) {
                facts.contradicts.push(member.into());
            }
        }
        if let (Class::Result, Some(call)) = (class, self.groups.standing_for(group, Class::Action)) {
            facts.refs = vec![call.index()];
        }
        let Some(first) = self.groups.standing_for(group, class).filter(|first| is_duplicate_report(report, first))
        else {
            return index;
        };
        facts.refs = vec![first.index()];
        facts.cause = cause.filter(|_| class != Class::Result);
        facts.authorisation = None;
        facts.breach = None;
        facts.reports = Some(std::mem::replace(&mut event.entry.kind, Kind::DuplicateReport).to_string());
        event.warnings.push(match facts.contradicts.join(", ").as_str() {
            "" => format!("record {} already reports this call, so this is a sighting of it", first.index()),
            members => format!("record {} reports this call otherwise, in: {members}", first.index()),
        });
        first.index()
    }
}

/// Whether the new report only adds to the first. Otherwise it takes the first's place.
fn is_duplicate_report(new: &Report, first: &Report) -> bool {
    // Nothing that a source sent first can make a record with a token and a verdict a mere duplicate report.
    let is_stronger = new.is_the_gateways() || (new.facts().is_by_token() && !first.facts().is_by_token());
    let is_further_piece =
        new.class() == Some(Class::Result) && new.facts().route.is_none() && first.has_sender_of(new);
    !is_stronger && !is_further_piece
}

impl Known {
    fn of(stored: &Stored, is_closed: bool) -> Self {
        let is_duplicate_report =
            stored.record_without_summary().is_some_and(|record| record.header.is(Kind::DuplicateReport));
        let sighted = stored.columns.cause.filter(|_| is_duplicate_report);
        Self {
            index: stored.index,
            stands_for: (!is_closed).then(|| sighted.unwrap_or(stored.index)),
            group: (!is_closed).then(|| stored.group),
            fingerprint: stored.keys.fingerprint,
            signed: SignedHeader::of(stored),
        }
    }
}
