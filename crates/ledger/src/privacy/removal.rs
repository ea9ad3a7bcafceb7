//! Deletes parts. Every deletion is in one transaction with the `removal` record that accounts for it.

use strum::VariantArray;
use whosent_evidence::{Facts, Kind, PartName, Person, RemovalReason};

use crate::{
    Error,
    journal::{Erasure, Pointer},
    persons::affected,
    redact::forget_absent,
    store::{Sql, groups, sql, tallies},
    writing::Writing,
};

/// Bounds how long ingest waits for a removal, and the size of its record.
pub(super) const RECORDS_PER_REMOVAL: usize = 500;

/// In place of the index of a removal that is on record in a later log.
const IN_SUCCESSOR: &str = "-";

/// One entry of a row's `removed` column, which is `PART:REASON:INDEX` and a space.
pub(crate) struct RemovedPart {
    pub part: PartName,
    pub reason: RemovalReason,
    /// `None` if it went after the log was closed.
    pub removal: Option<u64>,
}

pub(crate) fn removed_parts(column: Option<&str>) -> impl Iterator<Item = RemovedPart> {
    column.unwrap_or_default().split(' ').filter_map(|entry| {
        let mut pieces = entry.split(':');
        Some(RemovedPart {
            part: pieces.next()?.parse().ok()?,
            reason: pieces.next()?.parse().ok()?,
            removal: match pieces.next()? {
                IN_SUCCESSOR => None,
                index => Some(index.parse().ok()?),
            },
        })
    })
}

pub(super) struct Removing<'a> {
    pub reason: RemovalReason,
    pub parts: &'a [PartName],
    pub by: Option<Person>,
    /// The record of the policy or the request that it follows.
    pub ground: Option<u64>,
    pub why: &'a str,
}

impl Writing {
    /// `indexes` are in order. Returns the index of the removal.
    pub(super) async fn remove(&mut self, removing: &Removing<'_>, indexes: &[u64]) -> Result<u64, Error> {
        let Removing { reason, parts, .. } = *removing;
        let pointer = Pointer::to(self.subject(), indexes);
        let names: Vec<String> = parts.iter().map(ToString::to_string).collect();
        let records = in_records(indexes.len() as u64);
        let closed = self.subject().is_closed().then(|| format!(" of the closed log {}", self.subject().name));
        let text = format!(
            "Removed {} of {records}{}, {}.",
            names.join(", "),
            closed.as_deref().unwrap_or_default(),
            removing.why
        );
        let facts = Facts {
            reason: Some(reason),
            parts: names.clone(),
            ranges: pointer.ranges.clone(),
            refs: removing.ground.into_iter().collect(),
            ..Facts::default()
        };
        if reason == RemovalReason::Erasure {
            self.ledger.0.journal.keep_erasure(&Erasure::Parts(names, pointer))?;
        }
        let removal = self.push(self.entry(Kind::Removal, facts, removing.by.clone(), &text)?);
        let place = closed.map_or(removal.to_string(), |_| IN_SUCCESSOR.into());
        let log = self.log_id();
        let these = || sql!(" WHERE log = ? AND idx IN ", log).then(Sql::list(indexes.iter().copied()));
        for &part in parts {
            let note = sql!(", removed = COALESCE(removed, '') || ?", format!("{part}:{reason}:{place} "));
            let update = sql!("UPDATE records SET ")
                .then(sql!(part.as_str()))
                .then(sql!(" = NULL"))
                .then(sql!(derived_from(part)));
            let update = update.then(note).then(these()).then(is_stored(part));
            match part {
                PartName::Facts | PartName::Person => {
                    tallies::follow(&mut self.transaction, log, indexes, vec![update]).await?
                }
                _ => update.run(&mut self.transaction).await.map(drop)?,
            }
        }
        let of_these_parts = sql!(" AND part IN ").then(Sql::list(parts.iter().map(|part| part.as_str())));
        sql!("DELETE FROM erasure_candidates").then(these()).then(of_these_parts).run(&mut self.transaction).await?;
        if reason == RemovalReason::Erasure {
            self.drop_reports_citing(indexes).await?;
        }
        if parts.contains(&PartName::About) {
            affected::unlink(&mut self.transaction, log, indexes).await?;
        }
        if parts.iter().any(|part| [PartName::Facts, PartName::Person].contains(part)) {
            // What another report took from these must go too.
            groups::refold(&mut self.transaction, log, &indexes.iter().copied().collect()).await?;
        }
        if parts.iter().any(|part| [PartName::Facts, PartName::Person, PartName::Proof].contains(part)) {
            sql!("DELETE FROM directives").then(these()).run(&mut self.transaction).await?;
            forget_absent(&mut self.transaction, log).await?;
        }
        Ok(removal)
    }
}

/// `AND ...` for the records of a closed log that lack a part which a run must disclose or account for.
pub(crate) fn unfit_for_a_run() -> Sql {
    let entries = [RemovalReason::Retention, RemovalReason::Erasure]
        .into_iter()
        .flat_map(|reason| PartName::REQUIRED_IN_A_RUN.map(|part| format!("%{part}:{reason}:{IN_SUCCESSOR}%")));
    entries.fold(sql!(" AND (1 = 0"), |any, entry| any.then(sql!(" OR removed LIKE ?", entry))).then(sql!(")"))
}

/// `AND ...` for the records that expire.
pub(crate) fn about_agents() -> Sql {
    sql!(" AND kind IN ")
        .then(Sql::list(Kind::VARIANTS.iter().filter(|kind| kind.is_about_agents()).map(|kind| kind.as_str())))
}

/// `AND ...`
pub(super) fn is_stored(part: PartName) -> Sql {
    sql!(" AND ").then(sql!(part.as_str())).then(sql!(" IS NOT NULL"))
}

/// Clears the search columns that come from a part.
fn derived_from(part: PartName) -> &'static str {
    match part {
        PartName::Person => ", subject = NULL, issuer = NULL",
        PartName::Facts => {
            ", source = NULL, session = NULL, own_session = NULL, agents = NULL, recipient = NULL, tool = NULL, resource = NULL,
             trace = NULL, gap = NULL, outcome = NULL, attribution = NULL, authorisation = NULL, cause = NULL, further_refs = NULL"
        }
        _ => "",
    }
}

pub(crate) fn in_records(count: u64) -> String {
    if count == 1 { "1 record".into() } else { format!("{count} records") }
}
