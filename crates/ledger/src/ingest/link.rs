//! Decides, under the log's lock, which events are new and which earlier records they point at.

use std::collections::{HashMap, HashSet};

use sqlx::AnyConnection;
use whosent_evidence::{Hash, Kind, Timestamp};

use super::{
    GATEWAY_SOURCE, Receipt, SignedHeader,
    prepare::{Prepared, Reliance},
    sighting::Report,
};
use crate::{
    Error, Head,
    append::LockedLog,
    entry::Entry,
    keys::Keys,
    mandate::unrevoked,
    store::{
        Sql, event_index,
        records::{Fetch, Stored},
        sql,
    },
};

const KEYS_PER_QUERY: usize = 200;

/// What a group of requests can refer to: the stored records that they name, and their own events so far.
pub(super) struct Links {
    events: HashMap<Hash, Known>,
    actions: HashMap<Hash, Report>,
    next_index: u64,
    recorded: Timestamp,
    directives_in_force: HashSet<u64>,
    /// What is to be appended, in order.
    pub entries: Vec<Entry>,
}

struct Known {
    index: u64,
    /// The action that a sighting is of; otherwise the record itself. Nothing can refer to one in a closed log.
    stands_for: Option<u64>,
    fingerprint: Option<Hash>,
    /// Empty until the record is signed.
    signed: SignedHeader,
}

impl Links {
    pub async fn load(
        transaction: &mut AnyConnection,
        log: &LockedLog,
        requests: &[Vec<Prepared>],
        keys: &Keys,
    ) -> Result<Self, Error> {
        let head = log.head();
        let all = || requests.iter().flatten();
        let event_keys = all().flat_map(|event| [event.entry.identity.event, event.cause]).flatten();
        let event_keys = Vec::from_iter(event_keys.collect::<HashSet<Hash>>());
        let directives = all().filter_map(|event| event.reliance?.directive).collect();
        let mut links = Self {
            events: HashMap::new(),
            actions: HashMap::new(),
            next_index: head.checkpoint.size,
            recorded: log.recorded(),
            directives_in_force: unrevoked(transaction, head.id, directives).await?,
            entries: Vec::new(),
        };
        let lineage = if head.predecessors == 0 { vec![head.clone()] } else { head.lineage(transaction).await? };
        for log in &lineage {
            for stored in event_index::find(transaction, log.id, &event_keys).await? {
                let sighted = stored.columns.cause.filter(|_| stored.kind == Kind::Sighting.as_str());
                let known = Known {
                    index: stored.index,
                    stands_for: (!log.is_closed()).then(|| sighted.unwrap_or(stored.index)),
                    fingerprint: stored.identity.fingerprint,
                    signed: SignedHeader::of(&stored),
                };
                links.events.extend(stored.identity.event.map(|key| (key, known)));
            }
        }
        let new = all().filter(|event| !event.entry.identity.event.is_some_and(|key| links.events.contains_key(&key)));
        let call_keys = new.filter_map(|event| event.entry.identity.call).collect();
        let mut calls = find_calls(transaction, head, &call_keys).await?;
        calls.retain(|stored| stored.kind.parse().is_ok_and(Kind::is_action));
        calls.sort_by_key(|stored| stored.index);
        links
            .actions
            .extend(calls.iter().filter_map(|stored| stored.identity.call.zip(Report::of_stored(stored, keys))));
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

    fn still_holds(&self, reliance: Reliance) -> bool {
        reliance.during.contains(self.recorded)
            && reliance.directive.is_none_or(|index| self.directives_in_force.contains(&index))
    }

    fn refuse_conflicts(&self, request: &[Prepared]) -> Result<(), Error> {
        let mut in_request: HashMap<Hash, Option<Hash>> = HashMap::new();
        for (at, event) in request.iter().enumerate().filter(|(_, event)| !event.may_differ) {
            let identity = event.entry.identity;
            let Some(key) = identity.event else { continue };
            let first = self.events.get(&key).map_or(identity.fingerprint, |known| known.fingerprint);
            if *in_request.entry(key).or_insert(first) != identity.fingerprint {
                let id = event.entry.facts.id.as_deref().unwrap_or_default();
                let problem = format!("\"{id:.80}\" is already the id of an event with other content");
                return Err(Error::Conflict(format!("event {}, field \"id\": {problem}", at + 1)));
            }
        }
        Ok(())
    }

    fn add_event(&mut self, mut event: Prepared) -> Receipt {
        let identity = event.entry.identity;
        if let Some(known) = identity.event.and_then(|key| self.events.get(&key)) {
            let (index, signed) = (known.index, known.signed.clone());
            let elsewhere =
                known.stands_for.is_none().then_some("its record is in a closed log, which the header names");
            let warnings = elsewhere.into_iter().map(Into::into).collect();
            return Receipt { id: event.id, index, duplicate: true, signed, warnings, ..Receipt::default() };
        }
        let index = self.next_index;
        self.next_index += 1;
        let stands_for = self.link(&mut event).or(Some(index));
        event.entry.facts.refs.extend(event.reliance.map(|reliance| reliance.delegation));
        if let Some(key) = identity.call.filter(|_| event.entry.kind.is_action()) {
            self.actions.insert(key, Report::of_new(index, &event));
        }
        let known = Known { index, stands_for, fingerprint: identity.fingerprint, signed: SignedHeader::default() };
        self.events.extend(identity.event.map(|key| (key, known)));
        let (authorisation, breach) = (event.entry.facts.authorisation, event.entry.facts.breach);
        self.entries.push(event.entry);
        Receipt { id: event.id, index, warnings: event.warnings, authorisation, breach, ..Receipt::default() }
    }

    /// Sets the event's `refs`. Returns the action's index if the event turns out to be a sighting of it.
    fn link(&self, event: &mut Prepared) -> Option<u64> {
        let action = event.entry.identity.call.and_then(|key| self.actions.get(&key));
        // Some providers number their calls afresh in each turn. Their source then tells them apart by `id`.
        let is_another_call = |first: &Report| first.source == event.entry.facts.source && event.id.is_some();
        // Nothing that a source sent first can make the gateway's own record a mere sighting.
        let is_reported = event.entry.kind.is_action() && event.entry.facts.source.as_deref() != Some(GATEWAY_SOURCE);
        if let Some(first) = action.filter(|first| is_reported && !is_another_call(first)) {
            first.turn_into_sighting(event);
            return Some(first.index);
        }
        let named = event.cause.and_then(|key| self.events.get(&key)).and_then(|known| known.stands_for);
        if event.cause.is_some() && named.is_none() {
            event.warnings.push("caused_by names no earlier event of this source, so nothing is linked".into());
        }
        let answered = action.filter(|_| event.entry.kind == Kind::ToolResult).map(|call| call.index);
        event.entry.facts.refs = named.or(answered).into_iter().collect();
        None
    }
}

impl SignedHeader {
    pub(super) fn of(stored: &Stored) -> Self {
        let line = stored.line(&[]);
        Self { header: line.header, signature: line.signature }
    }
}

async fn find_calls(transaction: &mut AnyConnection, head: &Head, keys: &HashSet<Hash>) -> Result<Vec<Stored>, Error> {
    let mut found = Vec::new();
    for chunk in Vec::from_iter(keys.iter().copied()).chunks(KEYS_PER_QUERY) {
        let rest = sql!("AND call_key IN ").then(Sql::list(chunk.iter().copied()));
        found.extend(Stored::select(transaction, head.id, Fetch::AllParts, rest).await?);
    }
    Ok(found)
}
