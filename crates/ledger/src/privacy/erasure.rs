//! Erases a person, or chosen records. What a hold or the duty to keep logs protects is queued until that ends.
//!
//! A request is stored before anything is deleted, and stays until the deleted bytes have left the files. So whoever
//! finds it after a crash can finish it.

use std::collections::BTreeSet;

use chrono::TimeDelta;
use serde::{Deserialize, Serialize};
use whosent_evidence::{Facts, Hash, Kind, PartName, RemovalReason, Timestamp};

use super::{
    Erased, Finder, FoundPerson, Postponed,
    postponing::grounds_in_words,
    removal::{RECORDS_PER_REMOVAL, Removing},
    search::{Doomed, add},
    stated,
    traces::Traces,
};
use crate::{
    Error, Head, Ledger, PersonQuery, RequestKind, Viewer,
    persons::{affected, folded},
    store::{
        Engine, Sql, groups,
        records::{Fetch, Stored},
        sql,
    },
    system_of,
    writing::{Case, Writing},
};

const MAX_CHOSEN: usize = 1000;
/// Until then, the process that took a request is taken to be still at it.
const TIME_TO_FINISH: TimeDelta = TimeDelta::minutes(2);
/// A chosen record's own person stays, since it is someone else who is mentioned.
const OF_A_CHOSEN_RECORD: [PartName; 6] =
    [PartName::Facts, PartName::About, PartName::Summary, PartName::Digest, PartName::Detail, PartName::Transport];

pub enum Erasing {
    /// With no `issuer`, only one person may have the subject or the address.
    Person {
        subject: String,
        issuer: Option<String>,
    },
    Records(Vec<u64>),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct QueuedErasure {
    pub requested: Timestamp,
    pub postponed: Vec<Postponed>,
    pub(super) target: Target,
    /// The id of the newest log that it reaches, and the index at which it ends there.
    pub(super) end: (i64, u64),
    #[serde(default)]
    pub(super) origin: Origin,
    #[serde(default)]
    pub(super) has_listed_candidates: bool,
    /// Whether bytes that it deleted can still be in the files.
    #[serde(default)]
    pub(super) owes_purge: bool,
}

/// How a request came about.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Origin {
    pub reason: String,
    pub subject_request: Option<u64>,
    /// A keyed hash of the subject that was typed, by which a second try finds the first.
    pub typed: Option<Hash>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) enum Target {
    Person(Box<Traces>),
    Records(Vec<u64>),
    /// Confirmed candidates: each record with the name of a part.
    Parts(Vec<(u64, String)>),
    /// All is deleted, and the bytes are yet to leave the files. It holds what the receipt says remains.
    Bytes(Vec<String>),
}

impl Case for QueuedErasure {
    const KIND: Kind = Kind::Erasure;
}

impl QueuedErasure {
    pub(crate) fn is_of(&self, person: &FoundPerson) -> bool {
        let Target::Person(traces) = &self.target else { return false };
        traces.identities.iter().any(|identity| person.identities.contains(identity))
            || !traces.pseudonyms.is_disjoint(&person.pseudonyms)
    }
}

impl Ledger {
    pub async fn erase(&self, by: &Viewer, system: &str, erasing: Erasing, reason: &str) -> Result<Erased, Error> {
        let named = self.governed(by, system).await?;
        match erasing {
            Erasing::Person { subject, issuer } => {
                let head = self.governed(by, system_of(system)).await?;
                self.erase_person(by, &head, &PersonQuery { subject, issuer }, reason).await
            }
            Erasing::Records(indexes) => {
                let indexes = self.records_to_erase(by, &named, indexes).await?;
                let origin = Origin {
                    reason: stated(&self.redactor(system_of(system)).await?, "a reason", reason)?,
                    ..Origin::default()
                };
                let what = format!("the records {}", listed(&named, &indexes));
                self.request_erasure(by, &named, (Target::Records(indexes), &what), origin).await
            }
        }
    }

    /// Newest first, each with the record of its request. They do not say whom they are about.
    pub async fn queued_erasures(&self, by: &Viewer, system: &str) -> Result<Vec<(u64, QueuedErasure)>, Error> {
        let head = self.system_for(by, system).await?;
        self.cases(&mut *self.0.database.read().await?, head.id).await
    }

    /// Finishes the erasures that a crash or a long read cut short. Those that are postponed wait for a retention run.
    pub async fn finish_erasures(&self) -> Result<(), Error> {
        let heads = Head::open_ones(&mut *self.0.database.read().await?).await?;
        for head in heads.into_values().flatten() {
            let queue = self.cases::<QueuedErasure>(&mut *self.0.database.read().await?, head.id).await?;
            for (request, queued) in queue.into_iter().rev() {
                let is_due = (queued.postponed.is_empty() || queued.owes_purge)
                    && queued.requested.plus(TIME_TO_FINISH) <= self.now();
                // While a long read lasts, each try would only write the whole database into its log once more.
                if is_due && self.0.database.empty_write_ahead_log().await? {
                    self.carry_out(None, &head, request, queued).await?;
                }
            }
        }
        Ok(())
    }

    pub(super) async fn resume_erasures(&self, head: &Head) -> Result<Vec<Erased>, Error> {
        let (queue, mut advanced) = (self.cases(&mut *self.0.database.read().await?, head.id).await?, Vec::new());
        for (request, queued) in queue.into_iter().rev() {
            let erased = self.carry_out(None, head, request, queued).await?;
            advanced.extend((erased.records > 0 || erased.postponed.is_empty()).then_some(erased));
        }
        Ok(advanced)
    }

    async fn erase_person(&self, by: &Viewer, head: &Head, query: &PersonQuery, reason: &str) -> Result<Erased, Error> {
        let typed = Some(self.0.keys.identify(&["erasure", &folded(&query.to_string())]));
        let traces = match self.person_to_erase(by, head, query).await {
            Err(unknown @ Error::NotFound(_)) => {
                // An earlier try may have been cut short after it took their last record.
                let queue = self.cases::<QueuedErasure>(&mut *self.0.database.read().await?, head.id).await?;
                let (request, queued) =
                    queue.into_iter().find(|(_, queued)| queued.origin.typed == typed).ok_or(unknown)?;
                return self.carry_out(Some(by), head, request, queued).await;
            }
            traces => traces?,
        };
        let mut reason = stated(&self.redactor(&head.name).await?, "a reason", reason)?;
        Finder::new(&traces).forget_in(&mut reason);
        let subject_request = self.open_request_of(RequestKind::Erasure, head, &traces.selection()).await?;
        let similar = self.similar_persons(head, query, &traces).await?;
        let origin = Origin { reason, subject_request, typed };
        let mut erased = self.request_erasure(by, head, (Target::Person(traces.into()), "a person"), origin).await?;
        erased
            .remains
            .extend(similar.iter().map(|other| format!("perhaps the records of {other}, if that is the same person")));
        Ok(erased)
    }

    /// `reached` is the log of the chosen records, or for a person the open one.
    pub(super) async fn request_erasure(
        &self,
        by: &Viewer,
        reached: &Head,
        (target, what): (Target, &str),
        origin: Origin,
    ) -> Result<Erased, Error> {
        let mut writing = Writing::begin(self, system_of(&reached.name)).await?;
        let answering =
            origin.subject_request.map(|number| format!(", for data subject request {number}")).unwrap_or_default();
        let deed = format!("asked to erase {what}{answering}. Reason: {}", origin.reason);
        let request = writing.deed((Kind::Erasure, "requested"), by, &deed, None)?;
        writing.protect_erasure(reached, request, &target).await?;
        let queued = writing.queue_erasure(request, target, (reached.id, request), origin).await?;
        let head = writing.commit_for_head().await?;
        self.carry_out(Some(by), &head, request, queued).await
    }

    async fn carry_out(
        &self,
        by: Option<&Viewer>,
        head: &Head,
        request: u64,
        queued: QueuedErasure,
    ) -> Result<Erased, Error> {
        let Origin { reason, subject_request, .. } = queued.origin.clone();
        let mut erased = Erased { request, reason, subject_request, ..Erased::default() };
        let head = &Head::named(&mut *self.0.database.read().await?, &head.name).await?;
        match &queued.target {
            Target::Person(traces) => self.remove_person(by, head, (traces, &queued), &mut erased).await?,
            Target::Bytes(remains) => erased.remains.clone_from(remains),
            chosen => {
                let lineage = head.lineage(&mut *self.0.database.read().await?).await?;
                for log in lineage.iter().filter(|log| log.id == queued.end.0) {
                    self.remove_unless_kept(by, log, &self.still_stored(log, chosen).await?, &mut erased).await?;
                }
            }
        }
        self.conclude(by, head, queued, &mut erased).await?;
        erased.candidates = self.count_candidates(head, request).await?;
        erased.beyond_reach = self.beyond_reach(head).await?;
        Ok(erased)
    }

    /// Tells the register and the log what was done, and has the deleted bytes leave the files.
    async fn conclude(
        &self,
        by: Option<&Viewer>,
        head: &Head,
        mut queued: QueuedErasure,
        erased: &mut Erased,
    ) -> Result<(), Error> {
        let (request, is_postponed) = (erased.request, !erased.postponed.is_empty());
        let has_new_grounds = erased.postponed != queued.postponed;
        if erased.records > 0 || has_new_grounds || !queued.has_listed_candidates {
            let (outcome, erasure) = (erased.outcome(&head.title), Some((head.name.clone(), request)));
            self.add_erasure(by.unwrap_or(&Viewer::automatic()), erased.subject_request, outcome, erasure).await?;
        }
        queued.postponed.clone_from(&erased.postponed);
        queued.has_listed_candidates = true;
        queued.owes_purge |= erased.records > 0 || !is_postponed;
        if !is_postponed {
            queued.target = Target::Bytes(erased.remains.clone());
        }
        self.note_progress(head, request, &queued, is_postponed && has_new_grounds).await?;
        if !queued.owes_purge {
            return Ok(());
        }
        erased.is_unfinished = !self.0.database.purge().await?;
        erased.is_complete = !erased.is_unfinished && !is_postponed;
        match erased.is_complete {
            true => self.note_completion(head, request).await,
            false => {
                self.note_progress(head, request, &QueuedErasure { owes_purge: erased.is_unfinished, ..queued }, false)
                    .await
            }
        }
    }

    async fn remove_person(
        &self,
        by: Option<&Viewer>,
        head: &Head,
        (traces, queued): (&Traces, &QueuedErasure),
        erased: &mut Erased,
    ) -> Result<(), Error> {
        let lineage = head.lineage(&mut *self.0.database.read().await?).await?;
        let traces = &self.with_present_records(&lineage, traces.clone()).await?;
        let (last, end) = queued.end;
        let is_whole_person = traces.until.is_none();
        if is_whole_person && head.id <= last {
            // Their directives end even where their records must stay for now.
            let given_before = traces.condition().then(sql!(" AND log = ? AND idx < ?", head.id, end));
            self.revoke_where(by.unwrap_or(&Viewer::operator()), given_before).await?;
        }
        let mut of_staff = Vec::new();
        for log in &lineage {
            let end = if log.id < last {
                u64::MAX
            } else if log.id == last {
                end
            } else {
                0
            };
            let found = self.search(log, traces, end).await?;
            if is_whole_person && !queued.has_listed_candidates {
                self.list_candidates(log, erased.request, &found.candidates).await?;
            }
            self.remove_unless_kept(by, log, &found.own, erased).await?;
            self.remove_unless_kept(by, log, &found.addressing, erased).await?;
            of_staff.push((log, found.of_staff));
        }
        if !erased.postponed.is_empty() || !is_whole_person {
            return self.forget_names(head, traces).await;
        }
        for (log, doomed) in &of_staff {
            self.remove_unless_kept(by, log, doomed, erased).await?;
        }
        erased.remains = self.forget(by, head, traces).await?;
        Ok(())
    }

    /// Holds and the duty are read under the log's lock, for each batch.
    async fn remove_unless_kept(
        &self,
        by: Option<&Viewer>,
        head: &Head,
        doomed: &Doomed,
        erased: &mut Erased,
    ) -> Result<(), Error> {
        let (why, ground) = (format!("for request {} to erase", erased.request), Some(erased.request));
        for (parts, batch) in batches(doomed) {
            let mut writing = Writing::about(self, head).await?;
            let free = self.unprotected(&mut writing.transaction, head, batch, &mut erased.postponed).await?;
            if !free.is_empty() {
                let by = by.and_then(Viewer::person);
                let removing = Removing { reason: RemovalReason::Erasure, parts, by, ground, why: &why };
                erased.removals.push(writing.remove(&removing, &free).await?);
                erased.records += free.len() as u64;
                writing.commit().await?;
            }
        }
        Ok(())
    }

    async fn note_progress(
        &self,
        head: &Head,
        request: u64,
        queued: &QueuedErasure,
        is_postponed_anew: bool,
    ) -> Result<(), Error> {
        let mut writing = Writing::begin(self, &head.name).await?;
        // Another process may have finished it meanwhile.
        if !writing.cases::<QueuedErasure>().await?.iter().any(|(index, _)| *index == request) {
            return Ok(());
        }
        if is_postponed_anew {
            let grounds = grounds_in_words(&queued.postponed);
            let text = format!(
                "The erasure of request {request} is refused for now, and queued. Records are kept by {grounds}."
            );
            writing.push_step(request, "postponed", &text)?;
        }
        writing.save(request, queued).await?;
        writing.commit().await
    }

    async fn note_completion(&self, head: &Head, request: u64) -> Result<(), Error> {
        let mut writing = Writing::begin(self, &head.name).await?;
        if sql!("DELETE FROM cases WHERE log = ? AND idx = ?", head.id, request).run(&mut writing.transaction).await?
            > 0
        {
            writing.push_step(request, "completed", &format!("The erasure of request {request} is complete."))?;
        }
        writing.commit().await
    }

    async fn beyond_reach(&self, head: &Head) -> Result<Vec<String>, Error> {
        let exports = sql!("SELECT 1 FROM records WHERE log = ? AND kind = 'export' LIMIT 1", head.id);
        let has_exports = exports.optional(&mut *self.0.database.read().await?).await?.is_some();
        let places = [
            (true, "backups that were made before now, until they expire"),
            (has_exports, "the files of earlier exports, each of which is a record that names its taker"),
            (
                self.0.database.engine() == Engine::Postgres,
                "PostgreSQL's own files, until VACUUM FULL has run and its WAL is recycled",
            ),
        ];
        Ok(places.into_iter().filter(|&(applies, _)| applies).map(|(_, place)| place.into()).collect())
    }

    /// With the other reports of each, which hold the same content, and their corrections.
    pub(super) async fn records_to_erase(
        &self,
        by: &Viewer,
        head: &Head,
        indexes: Vec<u64>,
    ) -> Result<Vec<u64>, Error> {
        let asked = BTreeSet::from_iter(indexes);
        if !(1..=MAX_CHOSEN).contains(&asked.len()) {
            return Err(Error::Invalid(format!("choose 1 to {MAX_CHOSEN} records")));
        }
        let with_content = async |indexes: Vec<u64>| -> Result<BTreeSet<u64>, Error> {
            Ok(self.still_stored(head, &Target::Records(indexes)).await?.into_values().flatten().collect())
        };
        if let Some(index) = asked.difference(&with_content(Vec::from_iter(asked.clone())).await?).next() {
            return Err(Error::NotFound(format!("record {index} is no source's record, or has no content left")));
        }
        let alike = groups::alike(&mut *self.0.database.read().await?, head.id, &asked).await?;
        let all = Vec::from_iter(with_content(alike).await?);
        self.refuse_own_records(by, head, &all).await.map(|()| all)
    }

    pub(super) async fn refuse_own_records(&self, by: &Viewer, head: &Head, indexes: &[u64]) -> Result<(), Error> {
        let own = self.own_selection(by, head).await?.condition(head.id);
        let groups = sql!("(SELECT COALESCE(joins, idx) FROM records WHERE log = ? AND idx IN ", head.id)
            .then(Sql::list(indexes.iter().copied()));
        let select = sql!("SELECT 1 FROM records WHERE log = ? AND ", head.id)
            .then(own)
            .then(sql!(" AND COALESCE(joins, idx) IN "))
            .then(groups);
        match select.then(sql!(") LIMIT 1")).optional(&mut *self.0.database.read().await?).await? {
            Some(_) => Err(own_records()),
            None => Ok(()),
        }
    }

    /// What chosen records or parts have yet to lose.
    async fn still_stored(&self, head: &Head, target: &Target) -> Result<Doomed, Error> {
        let indexes = match target {
            Target::Records(indexes) => indexes.clone(),
            Target::Parts(parts) => parts.iter().map(|(index, _)| *index).collect(),
            _ => Vec::new(),
        };
        let mut doomed = Doomed::new();
        for chunk in Vec::from_iter(BTreeSet::from_iter(indexes)).chunks(RECORDS_PER_REMOVAL) {
            let these = sql!("AND idx IN ").then(Sql::list(chunk.iter().copied())).then(sql!(" ORDER BY idx"));
            for stored in Stored::select(&mut *self.0.database.read().await?, head.id, Fetch::AllParts, these).await? {
                let has_content =
                    stored.kind.parse().is_ok_and(|kind: Kind| kind.is_sourced() || kind == Kind::Correction);
                let is_chosen = |part: &PartName| match target {
                    Target::Parts(parts) => parts.contains(&(stored.index, part.to_string())),
                    _ => has_content && OF_A_CHOSEN_RECORD.contains(part),
                };
                add(&mut doomed, stored.parts.keys().copied().filter(is_chosen).collect(), stored.index);
            }
        }
        Ok(doomed)
    }
}

impl Writing {
    pub(super) async fn queue_erasure(
        &mut self,
        request: u64,
        target: Target,
        end: (i64, u64),
        origin: Origin,
    ) -> Result<QueuedErasure, Error> {
        if let Target::Person(traces) = &target
            && traces.until.is_none()
        {
            let (keys, head) = (&self.ledger.0.keys, self.log.head());
            let mut persons = affected::with_pseudonyms(&mut self.transaction, keys, &traces.pseudonyms).await?;
            persons.iter_mut().for_each(|person| person.is_retired = true);
            affected::save(&mut self.transaction, keys, head, persons).await?;
        }
        let requested = self.log.recorded();
        let queued = QueuedErasure {
            requested,
            postponed: Vec::new(),
            target,
            end,
            origin,
            has_listed_candidates: false,
            owes_purge: true,
        };
        self.save(request, &queued).await.map(|()| queued)
    }

    fn push_step(&mut self, request: u64, change: &str, text: &str) -> Result<(), Error> {
        let facts = Facts { change: Some(change.into()), refs: vec![request], ..Facts::default() };
        self.push(self.entry(Kind::Erasure, facts, None, text)?);
        Ok(())
    }
}

pub(super) fn own_records() -> Error {
    Error::Forbidden("nobody erases their own records; ask a colleague".into())
}

/// What follows "the records".
pub(super) fn listed(log: &Head, indexes: &[u64]) -> String {
    let numbers = indexes.iter().map(u64::to_string).collect::<Vec<_>>().join(", ");
    let closed = if log.is_closed() { format!(" of the closed log {}", log.name) } else { String::new() };
    format!("{numbers:.500}{closed}")
}

pub(super) fn batches(doomed: &Doomed) -> Vec<(&[PartName], &[u64])> {
    doomed
        .iter()
        .flat_map(|(parts, all)| all.chunks(RECORDS_PER_REMOVAL).map(move |batch| (&parts[..], batch)))
        .collect()
}
