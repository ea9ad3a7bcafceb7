//! Applies the journal's erasures to a database that was restored from before them.

use std::collections::BTreeSet;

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

impl Ledger {
    /// Returns how many records lost parts. What is gone already is passed over.
    pub(crate) async fn repeat_erasures(&self) -> Result<u64, Error> {
        let heads = Head::all(&mut *self.0.database.read().await?).await?;
        let heads: Vec<Head> = heads.into_values().collect::<Result<_, _>>()?;
        let log_of = |pointer: &Pointer| heads.iter().find(|head| head.checkpoint.origin == pointer.origin);
        let (erasures, mut erased) = (self.0.journal.erasures()?, 0);
        // Persons first, while their records still say who they are.
        for erasure in &erasures {
            if let Erasure::Person(pointers) = erasure {
                self.queue_again(pointers.iter().filter_map(|pointer| Some((log_of(pointer)?, pointer))).collect())
                    .await?;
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

    /// The rest of a person's erasure: their account, aliases and keys, and their name in grants and incident files.
    async fn queue_again(&self, pointers: Vec<(&Head, &Pointer)>) -> Result<(), Error> {
        let mut identities = BTreeSet::<Identity>::new();
        for &(head, pointer) in &pointers {
            let select =
                sql!("SELECT subject, issuer").then(pointed_at(head, pointer)).then(is_stored(PartName::Person));
            for row in select.rows(&mut *self.0.database.read().await?).await? {
                identities.insert((row.try_get("subject")?, row.try_get("issuer")?));
            }
        }
        let Some(&(newest, _)) = pointers.first().filter(|_| !identities.is_empty()) else { return Ok(()) };
        for identity in identities.clone() {
            identities.extend(
                self.aliases_of(&identity.0).await?.into_iter().filter(|group| group.contains(&identity)).flatten(),
            );
        }
        let open = Head::named(&mut *self.0.database.read().await?, system_of(&newest.name)).await?;
        let traces = self.traces_of(&open, identities).await?;
        let mut writing = Writing::begin(self, &open.name).await?;
        let deed = "repeated the erasure of a person, which the restored database lacked";
        let request = writing.deed((Kind::Erasure, "requested"), &Viewer::operator(), deed, None)?;
        // It reaches no agent's record: the journal lists each that was erased.
        let (requested, target, end) = (writing.log.recorded(), Target::Person(traces), (0, 0));
        writing.save(request, &QueuedErasure { requested, postponed: Vec::new(), target, end }).await?;
        writing.commit().await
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
fn pointed_at(head: &Head, pointer: &Pointer) -> Sql {
    let indexes =
        pointer.ranges.iter().flat_map(|&(first, last)| first..last.saturating_add(1).min(head.checkpoint.size));
    sql!(" FROM records WHERE log = ? AND recorded + 0 <= ? AND idx IN ", head.id, pointer.until)
        .then(Sql::list(indexes))
}
