//! Erases a person, or chosen records. What a hold or the duty to keep logs protects is queued until that ends.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use sqlx::{AnyConnection, Row};
use strum::VariantArray;
use whosent_evidence::{Kind, PartName, RemovalReason, Timestamp};

use super::{
    ErasureRequest, Term,
    forget::Traces,
    removal::{RECORDS_PER_REMOVAL, Removing, about_agents, in_records},
    stated,
};
use crate::{
    Error, Head, Ledger, Viewer,
    journal::Erasure,
    protection::Measure,
    store::groups,
    store::{Sql, records::index_of, sql},
    system_of,
    writing::{Case, Writing},
};

const MAX_CHOSEN: usize = 1000;

pub enum Erasing {
    /// With no `issuer`, the subject must have at most one on record.
    Person {
        subject: String,
        issuer: Option<String>,
    },
    Records(Vec<u64>),
}

/// The receipt. It is made only after the deletions are on disk.
#[derive(Debug, Default)]
pub struct Erased {
    /// The record of the request.
    pub request: u64,
    pub records: u64,
    pub removals: Vec<u64>,
    /// Why some records must stay for now. They are erased by the first retention run after that ends.
    pub postponed: Vec<Postponed>,
    /// What else still names the person, in words.
    pub remains: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Postponed {
    /// With the hold's record.
    Hold(u64),
    /// The six months of a high-risk system, which end then for the newest of the records.
    Duty(Timestamp),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct QueuedErasure {
    pub requested: Timestamp,
    pub postponed: Vec<Postponed>,
    pub(super) target: Target,
    /// The id of the newest log that it reaches, and the index at which it ends there.
    pub(super) end: (i64, u64),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) enum Target {
    Person(Traces),
    Records(Vec<u64>),
}

/// The records that are to lose each set of parts.
pub(super) type Doomed = BTreeMap<Vec<PartName>, Vec<u64>>;

impl Case for QueuedErasure {
    const KIND: Kind = Kind::Erasure;
}

impl Erased {
    /// A sentence on each line.
    pub fn in_words(&self) -> Vec<String> {
        let removals = self.removals.iter().map(u64::to_string).reduce(|all, one| format!("{all}, {one}"));
        let records = in_records(self.records);
        let done = removals.map_or("Nothing was erased now".into(), |removals| {
            format!("Parts of {records} are erased (removal records {removals})")
        });
        let refused =
            self.postponed.iter().map(|ground| format!("Refused for now, and queued: records are kept by {ground}."));
        let remaining = self.remains.iter().map(|what| format!("Still naming them: {what}."));
        [format!("Request {}: {done}.", self.request)].into_iter().chain(refused).chain(remaining).collect()
    }
}

impl std::fmt::Display for Postponed {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Hold(index) => write!(f, "the legal hold of record {index}, until it is released"),
            Self::Duty(end) => {
                write!(
                    f,
                    "the duty to keep a high-risk system's logs for six months, until {} (UTC)",
                    end.utc().date_naive()
                )
            }
        }
    }
}

impl Ledger {
    pub async fn erase(&self, by: &Viewer, system: &str, erasing: Erasing, reason: &str) -> Result<Erased, Error> {
        let (named, system) = (self.governed(by, system).await?, system_of(system));
        let head = self.governed(by, system).await?;
        let (target, what) = match erasing {
            Erasing::Person { subject, issuer } => {
                (Target::Person(self.person_to_erase(by, &head, &subject, issuer).await?), "a person".into())
            }
            Erasing::Records(indexes) => {
                let indexes = self.records_to_erase(&named, indexes).await?;
                let listed = indexes.iter().map(u64::to_string).collect::<Vec<_>>().join(", ");
                let closed =
                    if named.is_closed() { format!(" of the closed log {}", named.name) } else { String::new() };
                (Target::Records(indexes), format!("the records {listed:.500}{closed}"))
            }
        };
        let mut writing = Writing::begin(self, system).await?;
        let mut reason = stated(&writing.redactor, "a reason", reason)?;
        if let Target::Person(traces) = &target {
            super::extent::forget_in(&mut reason, &traces.finder()?);
        }
        let request = writing.deed(
            (Kind::Erasure, "requested"),
            by,
            &format!("asked to erase {what}. Reason: {reason}"),
            None,
        )?;
        // Queued first, so that the next retention run finishes it if this process does not.
        let reached = if matches!(target, Target::Person(_)) { &head } else { &named };
        let journalled = ErasureRequest::new(reached, request, &target);
        self.protect(&mut writing.transaction, Measure::Erasure(journalled)).await?;
        let end = (reached.id, request);
        let queued = QueuedErasure { requested: writing.log.recorded(), postponed: Vec::new(), target, end };
        writing.save(request, &queued).await?;
        writing.commit().await?;
        self.carry_out(Some(by), &head, request, queued).await
    }

    /// Newest first, each with the record of its request. They do not say whom they are about.
    pub async fn queued_erasures(&self, by: &Viewer, system: &str) -> Result<Vec<(u64, QueuedErasure)>, Error> {
        let head = self.system_for(by, system).await?;
        self.cases(&mut *self.0.database.read().await?, head.id).await
    }

    pub(super) async fn resume_erasures(&self, head: &Head) -> Result<Vec<Erased>, Error> {
        let (queue, mut advanced) = (self.cases(&mut *self.0.database.read().await?, head.id).await?, Vec::new());
        for (request, queued) in queue.into_iter().rev() {
            let erased = self.carry_out(None, head, request, queued).await?;
            advanced.extend((erased.records > 0 || erased.postponed.is_empty()).then_some(erased));
        }
        Ok(advanced)
    }

    async fn carry_out(
        &self,
        by: Option<&Viewer>,
        head: &Head,
        request: u64,
        mut queued: QueuedErasure,
    ) -> Result<Erased, Error> {
        let mut erased = Erased { request, ..Erased::default() };
        let (lineage, (last, end)) = (head.lineage(&mut *self.0.database.read().await?).await?, queued.end);
        for log in lineage.iter().filter(|log| log.id <= last) {
            let doomed = match &queued.target {
                Target::Person(traces) => {
                    let end = if log.id == last { end.min(log.checkpoint.size) } else { log.checkpoint.size };
                    if !log.is_closed() {
                        self.end_directives(by.unwrap_or(&Viewer::operator()), log, traces, end).await?;
                    }
                    self.agents_records_with(log, traces, end).await?
                }
                Target::Records(indexes) if log.id == last => self.still_stored(log, indexes).await?,
                Target::Records(_) => continue,
            };
            self.remove_unless_kept(by, log, doomed, &mut erased).await?;
        }
        if let (Target::Person(traces), true) = (&queued.target, erased.postponed.is_empty()) {
            // Not sooner: a recovery applies this whatever is held.
            self.0.journal.keep_erasure(&Erasure::Person(traces.first_records.clone()))?;
            self.forget(by, head, traces, &mut erased).await?;
        }
        let mut writing = Writing::begin(self, &head.name).await?;
        let is_still_queued = writing.cases::<QueuedErasure>().await?.iter().any(|(index, _)| *index == request);
        let grounds = grounds_in_words(&erased.postponed);
        let (change, text) = match erased.postponed.is_empty() {
            true => ("completed", format!("The erasure of request {request} is complete.")),
            false => (
                "postponed",
                format!(
                    "The erasure of request {request} is refused for now, and queued. Records are kept by {grounds}."
                ),
            ),
        };
        if is_still_queued && (erased.postponed.is_empty() || erased.postponed != queued.postponed) {
            let facts =
                whosent_evidence::Facts { change: Some(change.into()), refs: vec![request], ..Default::default() };
            writing.push(writing.entry(Kind::Erasure, facts, None, &text)?);
            queued.postponed.clone_from(&erased.postponed);
            writing.save(request, &queued).await?;
        }
        if erased.postponed.is_empty() {
            sql!("DELETE FROM cases WHERE log = ? AND idx = ?", head.id, request).run(&mut writing.transaction).await?;
        }
        writing.commit().await?;
        if erased.records > 0 || erased.postponed.is_empty() {
            self.0.database.purge().await?;
        }
        Ok(erased)
    }

    /// Holds and the duty are read under the log's lock, for each batch.
    pub(super) async fn remove_unless_kept(
        &self,
        by: Option<&Viewer>,
        head: &Head,
        doomed: Doomed,
        erased: &mut Erased,
    ) -> Result<(), Error> {
        let (why, ground) = (format!("for request {} to erase", erased.request), Some(erased.request));
        for (parts, batch) in batches(&doomed) {
            let mut writing = Writing::about(self, head).await?;
            let free = self.unprotected(&mut writing.transaction, head.id, batch, &mut erased.postponed).await?;
            if !free.is_empty() {
                let removing = Removing {
                    reason: RemovalReason::Erasure,
                    parts,
                    by: by.and_then(Viewer::person),
                    ground,
                    why: &why,
                };
                erased.removals.push(writing.remove(&removing, &free).await?);
                erased.records += free.len() as u64;
                writing.commit().await?;
            }
        }
        Ok(())
    }

    /// Adds to `grounds` what protects the others.
    pub(super) async fn unprotected(
        &self,
        connection: &mut AnyConnection,
        log: i64,
        batch: &[u64],
        grounds: &mut Vec<Postponed>,
    ) -> Result<Vec<u64>, Error> {
        let mut protections: Vec<_> = self
            .holds_in_force(connection, log)
            .await?
            .into_iter()
            .map(|(hold, covers)| (Some(hold), covers))
            .collect();
        if self.policy_in(connection, log).await?.is_high_risk {
            protections.push((None, sql!("recorded > ?", Term::DUTY.cutoff(self.now())).then(about_agents())));
        }
        let mut free = BTreeSet::from_iter(batch.iter().copied());
        for (hold, protects) in protections {
            let select = with_dependants(log, batch).then(sql!(
                " SELECT root, recorded FROM dependants JOIN records ON idx = dependant WHERE log = ?",
                log
            ));
            for row in select.then(sql!(" AND ")).then(protects).rows(connection).await? {
                free.remove(&index_of(&row, "root")?);
                let end = Term::DUTY.end(Timestamp::from_micros(row.try_get("recorded")?));
                add_ground(grounds, hold.map_or(Postponed::Duty(end), Postponed::Hold));
            }
        }
        Ok(free.into_iter().collect())
    }

    /// With the other reports of each, which hold the same content.
    pub(super) async fn records_to_erase(&self, head: &Head, indexes: Vec<u64>) -> Result<Vec<u64>, Error> {
        let asked = BTreeSet::from_iter(indexes);
        if !(1..=MAX_CHOSEN).contains(&asked.len()) {
            return Err(Error::Invalid(format!("choose 1 to {MAX_CHOSEN} records")));
        }
        let found: BTreeSet<u64> =
            self.still_stored(head, &Vec::from_iter(asked.clone())).await?.into_values().flatten().collect();
        match asked.difference(&found).next() {
            Some(index) => {
                Err(Error::NotFound(format!("record {index} is no source's record, or has no content left")))
            }
            None => {
                let alike = groups::alike(&mut *self.0.database.read().await?, head.id, &asked).await?;
                Ok(self.still_stored(head, &alike).await?.into_values().flatten().collect())
            }
        }
    }

    /// A chosen record loses all its content. Its own person stays, since it is someone else who is mentioned.
    async fn still_stored(&self, head: &Head, indexes: &[u64]) -> Result<Doomed, Error> {
        let parts = vec![PartName::Facts, PartName::Summary, PartName::Digest, PartName::Detail, PartName::Transport];
        let kinds = Kind::VARIANTS.iter().filter(|kind| kind.is_sourced());
        let select = sql!("SELECT idx FROM records WHERE log = ? AND facts IS NOT NULL AND kind IN ", head.id)
            .then(Sql::list(kinds.map(|kind| kind.as_str())))
            .then(sql!(" AND idx IN "))
            .then(Sql::list(indexes.iter().copied()));
        let rows = select.then(sql!(" ORDER BY idx")).rows(&mut *self.0.database.read().await?).await?;
        Ok(Doomed::from([(parts, rows.iter().map(|row| index_of(row, "idx")).collect::<Result<_, _>>()?)]))
    }
}

/// What follows "kept by".
pub(super) fn grounds_in_words(grounds: &[Postponed]) -> String {
    grounds.iter().map(ToString::to_string).collect::<Vec<_>>().join("; and by ")
}

pub(super) fn batches(doomed: &Doomed) -> Vec<(&[PartName], &[u64])> {
    doomed
        .iter()
        .flat_map(|(parts, all)| all.chunks(RECORDS_PER_REMOVAL).map(move |batch| (&parts[..], batch)))
        .collect()
}

/// Pairs each record with itself, and a directive or token with all that rely on it, whose proof would go with it.
fn with_dependants(log: i64, batch: &[u64]) -> Sql {
    sql!("WITH RECURSIVE dependants (root, dependant, relied_on) AS (SELECT idx, idx, kind FROM records WHERE log = ? AND idx IN ", log)
        .then(Sql::list(batch.iter().copied()))
        .then(sql!(
            " UNION SELECT root, idx, kind FROM dependants JOIN records ON log = ? AND relied_on IN ('directive', 'delegation')
             AND (cause = dependant OR further_refs = CAST(dependant AS TEXT)))",
            log
        ))
}

/// Of the duty, only the latest end is kept.
fn add_ground(grounds: &mut Vec<Postponed>, new: Postponed) {
    for known in grounds.iter_mut() {
        match (known, &new) {
            (Postponed::Duty(end), Postponed::Duty(other)) => return *end = (*end).max(*other),
            (known, new) if known == new => return,
            _ => {}
        }
    }
    grounds.push(new);
}
