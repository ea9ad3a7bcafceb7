//! Removes the parts whose period has run out.

use sqlx::{AnyConnection, Row};
use strum::VariantArray;
use whosent_evidence::{PartName, RemovalReason, Timestamp};

use super::{
    Erased, Policy,
    removal::{RECORDS_PER_REMOVAL, Removing, about_agents, is_stored},
};
use crate::{
    Error, Head, Ledger, Viewer, is_admin_log, redact,
    store::{Sql, records::index_of, sql},
    writing::Writing,
};

/// What a policy would do to one part of the records that are there now.
#[derive(Debug)]
pub struct Forecast {
    pub part: PartName,
    /// Would go at the next run.
    pub due: u64,
    pub held: u64,
    /// Would go later, between these two times.
    pub later: u64,
    pub span: Option<(Timestamp, Timestamp)>,
}

#[derive(Debug)]
pub struct RetentionRun {
    pub system: String,
    /// How many of each part were removed, or in a dry run would be.
    pub removed: Vec<(PartName, u64)>,
    /// Queued erasures that went further.
    pub erasures: Vec<Erased>,
}

impl Ledger {
    pub async fn forecast(&self, by: &Viewer, system: &str, policy: &Policy) -> Result<Vec<Forecast>, Error> {
        let head = self.governed(by, system).await?;
        let log = head.id;
        policy.check()?;
        let mut connection = self.0.database.read().await?;
        let (held, now, mut forecasts) = (self.held(&mut connection, &head).await?, self.now(), Vec::new());
        for &part in PartName::VARIANTS {
            let term = policy.term(part);
            let state = sql!("SELECT CASE WHEN ").then(held.clone()).then(sql!(" THEN 'held' WHEN ")).then(is_due(
                part,
                term.cutoff(now),
                now,
                &held,
            ));
            let counts = sql!(
                " THEN 'due' ELSE 'later' END AS state, COUNT(*) AS count, MIN(recorded) AS oldest, MAX(recorded) AS newest"
            );
            let mut forecast = Forecast { part, due: 0, held: 0, later: 0, span: None };
            for row in
                state.then(counts).then(expiring(log, part)).then(sql!(" GROUP BY 1")).rows(&mut connection).await?
            {
                let end =
                    |column: &str| row.try_get(column).map(|micros| term.end(Timestamp::from_micros(micros)).max(now));
                match (row.try_get::<&str, _>("state")?, index_of(&row, "count")?) {
                    ("held", count) => forecast.held = count,
                    ("due", count) => forecast.due = count,
                    (_, count) => (forecast.later, forecast.span) = (count, Some((end("oldest")?, end("newest")?))),
                }
            }
            forecasts.push(forecast);
        }
        Ok(forecasts)
    }

    /// For the operator and the schedule. Several may run at once. One system's failure does not stop the others.
    pub async fn run_retention(&self, is_dry: bool) -> Result<Vec<Result<RetentionRun, Error>>, Error> {
        let mut heads = Head::all(&mut *self.0.database.read().await?).await?;
        heads.retain(|name, _| !is_admin_log(name));
        let mut runs = Vec::new();
        for head in heads.into_values() {
            runs.push(async { self.retain(head?, is_dry).await }.await);
        }
        Ok(runs)
    }

    async fn retain(&self, head: Head, is_dry: bool) -> Result<RetentionRun, Error> {
        let mut run = RetentionRun { system: head.name.clone(), removed: Vec::new(), erasures: Vec::new() };
        if is_dry {
            let policy = self.policy_in(&mut *self.0.database.read().await?, head.id).await?;
            let forecasts = self.forecast(&Viewer::operator(), &head.name, &policy).await?;
            run.removed = forecasts.iter().map(|forecast| (forecast.part, forecast.due)).collect();
        } else {
            self.queue_returned_persons(&head).await?;
            run.erasures = self.resume_erasures(&head).await?;
            for &part in PartName::VARIANTS.iter().rev() {
                run.removed.insert(0, (part, self.expire(&head, part).await?));
            }
        }
        run.removed.retain(|&(_, count)| count > 0);
        if !is_dry && run.removed.iter().any(|(part, _)| [PartName::Person, PartName::About].contains(part)) {
            let mut transaction = self.0.database.write().await?;
            redact::renew(&mut transaction, head.id).await?;
            transaction.commit().await?;
        }
        Ok(run)
    }

    /// Newest first, so that a token goes in the same run as the last call that relied on it.
    async fn expire(&self, head: &Head, part: PartName) -> Result<u64, Error> {
        let (mut removed, mut below) = (0, self.first_too_young(head, part).await?);
        loop {
            // The search may be long, so it holds no lock. What it finds is judged again under the lock.
            let rest = sql!(" AND idx < ? ORDER BY idx DESC LIMIT ?", below, RECORDS_PER_REMOVAL as u64);
            let (_, found) = self.due(&mut *self.0.database.read().await?, head, part, rest).await?;
            let Some(&oldest) = found.first() else { return Ok(removed) };
            let mut writing = Writing::about(self, head).await?;
            let rest = sql!(" AND idx IN ").then(Sql::list(found.iter().copied()));
            let ((ground, policy), due) = self.due(&mut writing.transaction, head, part, rest).await?;
            if !due.is_empty() {
                let why = format!("after {}", policy.term(part));
                writing
                    .remove(
                        &Removing { reason: RemovalReason::Retention, parts: &[part], by: None, ground, why: &why },
                        &due,
                    )
                    .await?;
                writing.commit().await?;
            }
            removed += due.len() as u64;
            below = due.last().copied().unwrap_or(oldest);
        }
    }

    async fn first_too_young(&self, head: &Head, part: PartName) -> Result<u64, Error> {
        let mut connection = self.0.database.read().await?;
        let cutoff = self.policy_in(&mut connection, head.id).await?.term(part).cutoff(self.now());
        let select = sql!(
            "SELECT idx FROM records WHERE log = ? AND recorded > ? ORDER BY recorded, idx LIMIT 1",
            head.id,
            cutoff
        );
        select.optional(&mut connection).await?.map_or(Ok(u64::MAX), |row| index_of(&row, "idx"))
    }

    /// The policy in force, and in order the records whose `part` it lets go now.
    async fn due(
        &self,
        connection: &mut AnyConnection,
        head: &Head,
        part: PartName,
        rest: Sql,
    ) -> Result<((Option<u64>, Policy), Vec<u64>), Error> {
        let version = self.newest_policy(connection, head.id).await?;
        let term = version.1.term(part);
        let (held, now) = (self.held(connection, head).await?, self.now());
        let select = sql!("SELECT idx").then(expiring(head.id, part)).then(sql!(" AND NOT ")).then(held.clone());
        let rows = select
            .then(sql!(" AND "))
            .then(is_due(part, term.cutoff(now), now, &held))
            .then(rest)
            .rows(connection)
            .await?;
        let mut indexes = rows.iter().map(|row| index_of(row, "idx")).collect::<Result<Vec<_>, _>>()?;
        indexes.sort_unstable();
        Ok((version, indexes))
    }
}

/// `FROM ... WHERE ...` for the records that have the part and can lose it.
fn expiring(log: i64, part: PartName) -> Sql {
    sql!(" FROM records WHERE log = ?", log).then(about_agents()).then(is_stored(part))
}

/// A directive or a token stays while it is in force, and while a record that relies on it is younger, held or itself
/// such a one that stays.
fn is_due(part: PartName, cutoff: Timestamp, now: Timestamp, held: &Sql) -> Sql {
    let is_relied_on = |link: &'static str| {
        let start =
            sql!(" OR EXISTS (SELECT 1 FROM records AS later WHERE later.log = records.log AND ").then(sql!(link));
        let stays =
            sql!(" AND (recorded > ? OR (kind = 'delegation'", cutoff).then(is_stored(part)).then(sql!(") OR "));
        start.then(stays).then(held.clone()).then(sql!("))"))
    };
    let is_in_force = sql!(
        "EXISTS (SELECT 1 FROM directives WHERE directives.log = records.log AND directives.idx = records.idx
         AND revoked IS NULL AND ends > ?)",
        now
    );
    sql!("recorded <= ? AND (kind NOT IN ('directive', 'delegation') OR NOT (", cutoff)
        .then(is_in_force)
        .then(is_relied_on("later.cause = records.idx"))
        .then(is_relied_on("later.further_refs = CAST(records.idx AS TEXT)"))
        .then(sql!("))"))
}
