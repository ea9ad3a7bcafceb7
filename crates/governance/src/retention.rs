//! Removes the parts whose period has run out.

use std::time::Instant;

use chrono::TimeDelta;
use roaring::RoaringTreemap;
use strum::VariantArray;
use whosent_evidence::{PartName, RemovalReason, Timestamp};
use whosent_identity::Viewer;
use whosent_log::{Error, Lane, Ledger, LogTransaction, Policy, heads, is_admin_log, policy};
use whosent_store as store;
use whosent_store::{
    Connection, Head, LogId,
    records::{
        self,
        expiry::{Coverage, Expiry, Outlook},
    },
};

use crate::{
    erasure::{self, receipt::Erased, repeat},
    model::hold,
    permissions,
    removal::{self, RECORDS_PER_REMOVAL, Removing},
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

/// What decides, at one moment, which parts of a log go.
struct RetentionRules {
    log: LogId,
    policy: Policy,
    /// The policy's record, unless it is the default.
    record: Option<u64>,
    holds: Vec<Coverage>,
    now: Timestamp,
}

pub async fn forecast(ledger: &Ledger, by: &Viewer, system: &str, policy: &Policy) -> Result<Vec<Forecast>, Error> {
    let ledger = &ledger.in_lane(Lane::Bulk);
    let head = permissions::governed(ledger, by, system).await?;
    let log = head.id;
    policy.check()?;
    let mut connection = ledger.connection().await?;
    let holds = coverages(ledger, &mut connection, &head).await?;
    let now = ledger.now();
    let mut forecasts = Vec::new();
    for &part in PartName::VARIANTS {
        let term = policy.term(part);
        let expiry = Expiry { log, part, cutoff: term.cutoff(now), now, holds: &holds };
        let Outlook { held, due, later, span } = records::expiry::outlook(&mut connection, expiry).await?;
        let span = span.map(|(oldest, newest)| (term.end(oldest).max(now), term.end(newest).max(now)));
        forecasts.push(Forecast { part, due, held, later, span });
    }
    Ok(forecasts)
}

/// For the operator and the schedule. Several may run at once. One system's failure does not stop the others.
pub async fn run(ledger: &Ledger, is_dry: bool) -> Result<Vec<Result<RetentionRun, Error>>, Error> {
    let ledger = &ledger.in_lane(Lane::Bulk);
    let mut heads = heads::all(ledger).await?;
    heads.retain(|name, _| !is_admin_log(name));
    let mut runs = Vec::new();
    for head in heads.into_values() {
        runs.push(async { retain(ledger, head?, is_dry).await }.await);
    }
    if !is_dry {
        whosent_log::search::index::forget_removed(ledger).await?;
    }
    Ok(runs)
}

async fn retain(ledger: &Ledger, head: Head, is_dry: bool) -> Result<RetentionRun, Error> {
    let mut run = RetentionRun { system: head.name.clone(), removed: Vec::new(), erasures: Vec::new() };
    if is_dry {
        let policy = policy::in_force(ledger, &mut ledger.connection().await?, head.id).await?;
        let forecasts = forecast(ledger, &Viewer::operator(), &head.name, &policy).await?;
        run.removed = forecasts.iter().map(|forecast| (forecast.part, forecast.due)).collect();
    } else {
        repeat::queue_returned_persons(ledger, &head).await?;
        run.erasures = erasure::resume(ledger, &head).await?;
        let mut shrunk = RoaringTreemap::new();
        for &part in PartName::VARIANTS.iter().rev() {
            let removed = expire(ledger, &head, part).await?;
            run.removed.insert(0, (part, removed.len()));
            shrunk |= removed;
        }
        compact(ledger, &head, shrunk).await?;
    }
    run.removed.retain(|&(_, count)| count > 0);
    if !is_dry {
        removal::note_names(ledger, &head, &Vec::from_iter(run.removed.iter().map(|&(part, _)| part))).await?;
    }
    Ok(run)
}

/// Newest first, so that a token goes in the same run as the last call that relied on it.
async fn expire(ledger: &Ledger, head: &Head, part: PartName) -> Result<RoaringTreemap, Error> {
    let mut removed = RoaringTreemap::new();
    let mark = records::expiry::mark(&mut ledger.connection().await?, head.id, part).await?;
    let young = first_too_young(ledger, head, part).await?;
    let mut below = young;
    loop {
        // The search may be long, so it holds no lock. What it finds is judged again under the lock.
        let mut connection = ledger.connection().await?;
        let rules = rules_in_force(ledger, &mut connection, head).await?;
        let found =
            records::expiry::last_due(&mut connection, rules.expiry(part), mark..below, RECORDS_PER_REMOVAL as u64)
                .await?;
        drop(connection);
        let Some(&oldest) = found.first() else { break };
        let mut transaction = LogTransaction::about(ledger, head).await?;
        let began = Instant::now();
        let rules = rules_in_force(ledger, &mut transaction.database, head).await?;
        let due = records::expiry::due_among(&mut transaction.database, rules.expiry(part), &found).await?;
        if !due.is_empty() {
            let why = format!("after {}", rules.policy.term(part));
            removal::remove(
                &mut transaction,
                &Removing {
                    reason: RemovalReason::Retention,
                    parts: &[part],
                    by: None,
                    ground: rules.record,
                    why: &why,
                },
                &due,
            )
            .await?;
            transaction.commit().await?;
            store::make_way(began).await;
        }
        below = due.last().copied().unwrap_or(oldest);
        removed.extend(due);
    }
    let kept = records::expiry::first_having(&mut ledger.connection().await?, head.id, part, mark..young).await?;
    if let Some(mark) = Some(kept.unwrap_or(young)).filter(|&new| new > mark) {
        let mut transaction = ledger.transaction().await?;
        records::expiry::set_mark(&mut transaction, head.id, part, mark).await?;
        transaction.commit().await?;
    }
    Ok(removed)
}

/// Once for all parts, since each row is written anew.
async fn compact(ledger: &Ledger, head: &Head, shrunk: RoaringTreemap) -> Result<(), Error> {
    let mut indexes = shrunk.into_iter().peekable();
    while indexes.peek().is_some() {
        let step = Vec::from_iter(indexes.by_ref().take(RECORDS_PER_REMOVAL));
        let mut transaction = ledger.transaction().await?;
        let began = Instant::now();
        records::removal::compact(&mut transaction, head.id, &step).await?;
        transaction.commit().await?;
        store::make_way(began).await;
    }
    Ok(())
}

async fn first_too_young(ledger: &Ledger, head: &Head, part: PartName) -> Result<u64, Error> {
    let mut connection = ledger.connection().await?;
    let cutoff = policy::in_force(ledger, &mut connection, head.id).await?.term(part).cutoff(ledger.now());
    let young = cutoff.plus(TimeDelta::microseconds(1));
    Ok(records::first_recorded_from(&mut connection, head.id, young).await?.unwrap_or(head.checkpoint.size))
}

async fn rules_in_force(ledger: &Ledger, connection: &mut Connection, head: &Head) -> Result<RetentionRules, Error> {
    let (record, policy) = policy::newest(ledger, connection, head.id).await?;
    Ok(RetentionRules {
        log: head.id,
        policy,
        record,
        holds: coverages(ledger, connection, head).await?,
        now: ledger.now(),
    })
}

pub(crate) async fn coverages(
    ledger: &Ledger,
    connection: &mut Connection,
    head: &Head,
) -> Result<Vec<Coverage>, Error> {
    Ok(hold::in_force(ledger, connection, head).await?.into_iter().map(|(_, coverage)| coverage).collect())
}

impl RetentionRules {
    fn expiry(&self, part: PartName) -> Expiry<'_> {
        let Self { log, now, .. } = *self;
        Expiry { log, part, cutoff: self.policy.term(part).cutoff(now), now, holds: &self.holds }
    }
}
