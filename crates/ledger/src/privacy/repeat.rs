//! Applies the journal's erasures to a database that was restored from before them.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use sqlx::Row;
use whosent_analysis::figures::Identity;
use whosent_evidence::{Hash, Kind, PartName, RemovalReason};

use super::{
    QueuedErasure,
    erasure::{Origin, Target},
    removal::{Removing, is_stored},
    traces::Traces,
};
use crate::{
    Error, Head, Ledger, Viewer,
    journal::{Erasure, Pointer},
    protection::Measure,
    store::{Sql, records::index_of, sql},
    system_of,
    writing::Writing,
};

/// A request to erase, as the journal has it. It may have been completed since, or may still be queued.
#[derive(Serialize, Deserialize)]
pub(crate) struct ErasureRequest {
    system: String,
    /// The newest log that it reaches, and the index at which it ends there.
    origin: String,
    end: u64,
    target: PointedTarget,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum PointedTarget {
    /// Whoever has one of these marks.
    Person(Vec<Hash>),
    Records(Pointer),
    /// Each record with the name of a part. The pointer has them all.
    Parts(Pointer, Vec<(u64, String)>),
}

impl Writing {
    pub(super) async fn protect_erasure(&mut self, reached: &Head, end: u64, target: &Target) -> Result<(), Error> {
        let target = match target {
            Target::Person(traces) => {
                PointedTarget::Person(self.ledger.marks_of(&mut self.transaction, &traces.selection()).await?)
            }
            Target::Records(indexes) => PointedTarget::Records(Pointer::to(reached, indexes)),
            Target::Parts(parts) => {
                let indexes: BTreeSet<u64> = parts.iter().map(|(index, _)| *index).collect();
                PointedTarget::Parts(Pointer::to(reached, &Vec::from_iter(indexes)), parts.clone())
            }
            Target::Bytes(_) => return Ok(()),
        };
        let request = ErasureRequest {
            system: system_of(&reached.name).into(),
            origin: reached.checkpoint.origin.clone(),
            end,
            target,
        };
        self.ledger.protect(&mut self.transaction, Measure::Erasure(request)).await
    }
}

impl Ledger {
    /// Queues it, unless the database has nothing that it is about. Holds and the duty apply as they did.
    pub(crate) async fn request_erasure_again(&self, request: &ErasureRequest) -> Result<Option<String>, Error> {
        let Some(open) = self.open_log_named(&request.system).await? else { return Ok(None) };
        let lineage = open.lineage(&mut *self.0.database.read().await?).await?;
        let reached = lineage.iter().find(|log| log.checkpoint.origin == request.origin);
        // If the log that it reached is lost whole, every closed one is older than the request.
        let end = reached.map_or((open.id - 1, u64::MAX), |log| (log.id, request.end));
        let target = match (&request.target, reached) {
            (PointedTarget::Person(marks), _) => {
                let person = self.person_marked(&mut *self.0.database.read().await?, &open, marks).await?;
                if person.is_nobody() {
                    return Ok(None);
                }
                Target::Person(self.traces_of(&open, &person).await?.into())
            }
            (PointedTarget::Records(pointer), Some(log)) => Target::Records(self.present(log, pointer).await?),
            (PointedTarget::Parts(pointer, parts), Some(log)) => {
                let present = self.present(log, pointer).await?;
                Target::Parts(parts.iter().filter(|(index, _)| present.contains(index)).cloned().collect())
            }
            (_, None) => return Ok(None),
        };
        if matches!(&target, Target::Records(indexes) if indexes.is_empty())
            || matches!(&target, Target::Parts(parts) if parts.is_empty())
        {
            return Ok(None);
        }
        let queued = self.queue_again(&open, target, end).await?;
        Ok(queued.map(|index| format!("in {}, asked for an erasure again, in record {index}", open.name)))
    }

    /// After a loss, sources send the lost events again, and nothing is left to know an erased person's by but the marks.
    pub(super) async fn queue_returned_persons(&self, open: &Head) -> Result<(), Error> {
        if open.is_closed() || open.predecessors == 0 {
            return Ok(());
        }
        for (made, request) in self.erasure_requests().await? {
            let PointedTarget::Person(marks) = &request.target else { continue };
            if request.system != open.name || request.origin == open.checkpoint.origin {
                continue;
            }
            let person = self.person_marked_until(&mut *self.0.database.read().await?, open, marks, made).await?;
            if person.is_nobody() {
                continue;
            }
            let traces = Traces { until: Some(made), ..self.traces_of(open, &person).await? };
            if !self.search(open, &traces, u64::MAX).await?.own.is_empty() {
                self.queue_again(open, Target::Person(traces.into()), (open.id, u64::MAX)).await?;
            }
        }
        Ok(())
    }

    /// Those of the records that this database has.
    async fn present(&self, log: &Head, pointer: &Pointer) -> Result<Vec<u64>, Error> {
        let select = sql!("SELECT idx").then(pointed_at(log, pointer)).then(is_stored(PartName::Facts));
        let rows = select.then(sql!(" ORDER BY idx")).rows(&mut *self.0.database.read().await?).await?;
        rows.iter().map(|row| index_of(row, "idx")).collect()
    }

    /// Returns how many records lost parts. What is gone already is passed over.
    pub(crate) async fn repeat_erasures(&self) -> Result<u64, Error> {
        let heads = Head::all(&mut *self.0.database.read().await?).await?;
        let heads: Vec<Head> = heads.into_values().collect::<Result<_, _>>()?;
        let log_of = |pointer: &Pointer| heads.iter().find(|head| head.checkpoint.origin == pointer.origin);
        let (erasures, mut erased) = (self.0.journal.erasures()?, 0);
        // The first release pointed at a person's records, so these go first, while those still say who they are.
        for erasure in &erasures {
            if let Erasure::Person(pointers) = erasure
                && let Some(log) = pointers.iter().find_map(log_of)
                && let Some(open) = self.open_log_named(system_of(&log.name)).await?
                && let Some(person) = self.person_at(&open, &heads, pointers).await?
            {
                // The journal lists each agent's record that was erased. This does the rest: their account, aliases
                // and keys, and their name in grants and incident files.
                self.queue_again(&open, person, (0, 0)).await?;
            }
        }
        for erasure in &erasures {
            if let Erasure::Parts(names, pointer) = erasure
                && let Some(head) = log_of(pointer)
            {
                erased += self.remove_again(head, names, pointer).await?;
            }
        }
        for head in &heads {
            erased += self.resume_erasures(head).await?.iter().map(|resumed| resumed.records).sum::<u64>();
        }
        if erased > 0 && !self.0.database.purge().await? {
            return Err(Error::Conflict("another process is reading the database, so erased bytes are still in its files; stop it and try again".into()));
        }
        Ok(erased)
    }

    /// Whoever those records name, unless none of them is left or still names anyone.
    async fn person_at(&self, open: &Head, logs: &[Head], pointers: &[Pointer]) -> Result<Option<Target>, Error> {
        let mut identities = BTreeSet::<Identity>::new();
        for pointer in pointers {
            let Some(log) = logs.iter().find(|log| log.checkpoint.origin == pointer.origin) else { continue };
            // A report that names nobody can show the person of another report, which may be lost.
            let select = sql!("SELECT subject, issuer").then(pointed_at(log, pointer));
            for row in select.then(sql!(" AND subject IS NOT NULL")).rows(&mut *self.0.database.read().await?).await? {
                identities.insert((row.try_get("subject")?, row.try_get("issuer")?));
            }
        }
        if identities.is_empty() {
            return Ok(None);
        }
        Ok(Some(Target::Person(self.traces_of(open, &self.person_with(open, identities).await?).await?.into())))
    }

    /// Returns the index of the request, unless one that does as much is queued already.
    async fn queue_again(&self, open: &Head, target: Target, end: (i64, u64)) -> Result<Option<u64>, Error> {
        let mut writing = Writing::begin(self, &open.name).await?;
        let does_as_much = |queued: &QueuedErasure| match (&queued.target, &target) {
            (Target::Person(one), Target::Person(other)) => {
                one.identities == other.identities && one.until == other.until && queued.end >= end
            }
            (Target::Records(one), Target::Records(other)) => one == other && queued.end.0 == end.0,
            (Target::Parts(one), Target::Parts(other)) => one == other && queued.end.0 == end.0,
            _ => false,
        };
        if writing.cases::<QueuedErasure>().await?.iter().any(|(_, queued)| does_as_much(queued)) {
            return Ok(None);
        }
        let deed = "repeated a request to erase, which the restored database lacked";
        let request = writing.deed((Kind::Erasure, "requested"), &Viewer::operator(), deed, None)?;
        writing.queue_erasure(request, target, end, Origin::default()).await?;
        writing.commit().await.map(|()| Some(request))
    }

    /// No hold stops it: the erasure was allowed when it was made.
    async fn remove_again(&self, head: &Head, names: &[String], pointer: &Pointer) -> Result<u64, Error> {
        let parts: Vec<PartName> =
            names.iter().map(|name| name.parse()).collect::<Result<_, _>>().map_err(Error::internal)?;
        let any_stored =
            parts.iter().fold(sql!(" AND (1 = 0"), |any, &part| any.then(sql!(" OR 1 = 1")).then(is_stored(part)));
        let select = sql!("SELECT idx").then(pointed_at(head, pointer)).then(any_stored).then(sql!(") ORDER BY idx"));
        let rows = select.rows(&mut *self.0.database.read().await?).await?;
        let indexes: Vec<u64> = rows.iter().map(|row| index_of(row, "idx")).collect::<Result<_, _>>()?;
        if !indexes.is_empty() {
            let (mut writing, why) =
                (Writing::about(self, head).await?, "again, since a restore had brought them back");
            writing
                .remove(
                    &Removing { reason: RemovalReason::Erasure, parts: &parts, by: None, ground: None, why },
                    &indexes,
                )
                .await?;
            writing.commit().await?;
        }
        Ok(indexes.len() as u64)
    }
}

/// `FROM ... WHERE ...`
pub(super) fn pointed_at(head: &Head, pointer: &Pointer) -> Sql {
    let indexes =
        pointer.ranges.iter().flat_map(|&(first, last)| first..last.saturating_add(1).min(head.checkpoint.size));
    sql!(" FROM records WHERE log = ? AND recorded + 0 <= ? AND idx IN ", head.id, pointer.until)
        .then(Sql::list(indexes))
}
