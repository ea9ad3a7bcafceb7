//! Applies the journal's erasures to a database that was restored from before them.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use sqlx::Row;
use whosent_evidence::{Kind, PartName, RemovalReason, figures::Identity};

use super::{
    QueuedErasure,
    erasure::Target,
    removal::{Removing, is_stored},
};
use crate::{
    Error, Head, Ledger, Viewer,
    journal::{Erasure, Pointer},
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
    /// Whoever those records name.
    Person(Vec<Pointer>),
    Records(Pointer),
}

impl ErasureRequest {
    pub(super) fn new(reached: &Head, end: u64, target: &Target) -> Self {
        let target = match target {
            Target::Person(traces) => PointedTarget::Person(traces.first_records.clone()),
            Target::Records(indexes) => PointedTarget::Records(Pointer::to(reached, indexes)),
        };
        Self { system: system_of(&reached.name).into(), origin: reached.checkpoint.origin.clone(), end, target }
    }
}

impl Ledger {
    /// Queues it, unless the database has nothing that it is about. Holds and the duty apply as they did.
    pub(crate) async fn request_erasure_again(&self, request: &ErasureRequest) -> Result<Option<String>, Error> {
        let Some(open) = self.open_log_named(&request.system).await? else { return Ok(None) };
        let lineage = open.lineage(&mut *self.0.database.read().await?).await?;
        let reached = lineage.iter().find(|log| log.checkpoint.origin == request.origin);
        let (target, end) = match (&request.target, reached) {
            (PointedTarget::Person(pointers), _) => {
                // If the log that it reached is lost whole, every closed one is older than the request.
                let end = reached.map_or((open.id - 1, u64::MAX), |log| (log.id, request.end));
                (self.person_at(&open, &lineage, pointers).await?, end)
            }
            (PointedTarget::Records(pointer), Some(log)) => {
                let select = sql!("SELECT idx").then(pointed_at(log, pointer)).then(is_stored(PartName::Facts));
                let rows = select.then(sql!(" ORDER BY idx")).rows(&mut *self.0.database.read().await?).await?;
                let indexes: Vec<u64> = rows.iter().map(|row| index_of(row, "idx")).collect::<Result<_, _>>()?;
                ((!indexes.is_empty()).then_some(Target::Records(indexes)), (log.id, request.end))
            }
            (PointedTarget::Records(_), None) => return Ok(None),
        };
        let Some(target) = target else {
            let unknown = "found an erasure of a person whom no record that is left names. If they have an account or \
                a key here, or their events are sent again, erase them again";
            return Ok(
                matches!(request.target, PointedTarget::Person(_)).then(|| format!("in {}, {unknown}", open.name))
            );
        };
        let queued = self.queue_again(&open, target, end).await?;
        Ok(queued.map(|index| format!("in {}, asked for an erasure again, in record {index}", open.name)))
    }

    /// Returns how many records lost parts. What is gone already is passed over.
    pub(crate) async fn repeat_erasures(&self) -> Result<u64, Error> {
        let heads = Head::all(&mut *self.0.database.read().await?).await?;
        let heads: Vec<Head> = heads.into_values().collect::<Result<_, _>>()?;
        let log_of = |pointer: &Pointer| heads.iter().find(|head| head.checkpoint.origin == pointer.origin);
        let (erasures, mut erased) = (self.0.journal.erasures()?, 0);
        // Persons first, while their records still say who they are.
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
        if erased > 0 {
            self.0.database.purge().await?;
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
        for identity in identities.clone() {
            identities.extend(
                self.aliases_of(&identity.0).await?.into_iter().filter(|group| group.contains(&identity)).flatten(),
            );
        }
        Ok(Some(Target::Person(self.traces_of(open, identities).await?)))
    }

    /// Returns the index of the request, unless one that does as much is queued already.
    async fn queue_again(&self, open: &Head, target: Target, end: (i64, u64)) -> Result<Option<u64>, Error> {
        let mut writing = Writing::begin(self, &open.name).await?;
        let does_as_much = |queued: &QueuedErasure| match (&queued.target, &target) {
            (Target::Person(one), Target::Person(other)) => one.identities == other.identities && queued.end >= end,
            (Target::Records(one), Target::Records(other)) => one == other && queued.end.0 == end.0,
            _ => false,
        };
        if writing.cases::<QueuedErasure>().await?.iter().any(|(_, queued)| does_as_much(queued)) {
            return Ok(None);
        }
        let deed = "repeated a request to erase, which the restored database lacked";
        let request = writing.deed((Kind::Erasure, "requested"), &Viewer::operator(), deed, None)?;
        let requested = writing.log.recorded();
        writing.save(request, &QueuedErasure { requested, postponed: Vec::new(), target, end }).await?;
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
