//! Planned pauses, which explain a silence in a report. Each is a record, and so is taking one back.

use whosent_analysis::Change;
use whosent_evidence::{Kind, PartName, Period, Timestamp};
use whosent_identity::Viewer;
use whosent_log::{Entry, Error, Ledger, LogTransaction, cases, limits::summarise};

use crate::{
    model::pause::PauseCase,
    permissions,
    read::{access, surroundings::is_built_in},
    wording::stated,
};

pub struct PlannedPause {
    pub index: u64,
    pub period: Period,
    /// `None` for the whole system.
    pub source: Option<String>,
    pub reason: Option<String>,
}

/// Returns the index of its record.
pub async fn plan(
    ledger: &Ledger,
    by: &Viewer,
    system: &str,
    (from, to): (Timestamp, Timestamp),
    source: Option<&str>,
    reason: &str,
) -> Result<u64, Error> {
    let head = permissions::governed(ledger, by, system).await?;
    let period = Period { from: Some(from), to: Some(to) };
    if period.is_empty() {
        return Err(Error::Invalid("a pause must begin before it ends".into()));
    }
    if let Some(source) = source {
        let reader = access::reader(ledger, by, system).await?;
        reader.require_source(source).await?;
        // The pause's reason would tell of that person's absence, for as long as the log lasts.
        if !is_built_in(source) && !reader.shared_sources(None).await?.contains_key(source) {
            return Err(Error::Invalid("that key belongs to one person, and its silence needs no explanation".into()));
        }
    }
    let mut transaction = LogTransaction::begin(ledger, &head.name).await?;
    let reason = format!("{}.", stated(&transaction.redactor, "a reason", reason)?);
    let mut entry = Entry::own(Kind::Pause, Change::Planned, by.actor(), "planned a pause", ledger.keys())?;
    entry.facts.pause = Some(period);
    entry.facts.resource = source.map(Into::into);
    entry.add(PartName::Summary, Some(summarise(&reason)), ledger.keys())?;
    let index = transaction.push(entry);
    transaction.save(index, &PauseCase { period, withdrawal: None }).await?;
    transaction.commit().await.map(|()| index)
}

pub async fn withdraw(ledger: &Ledger, by: &Viewer, system: &str, index: u64) -> Result<(), Error> {
    permissions::governed(ledger, by, system).await?;
    let mut transaction = LogTransaction::begin(ledger, system).await?;
    let mut pause = transaction.case::<PauseCase>(index).await?;
    if pause.withdrawal.is_some() {
        return Err(Error::Conflict("that pause was withdrawn already".into()));
    }
    let deed = format!("withdrew the pause of record {index}");
    pause.withdrawal = Some(transaction.deed(Kind::Pause, Change::Withdrawn, by.actor(), &deed, Some(index))?);
    transaction.save(index, &pause).await?;
    transaction.commit().await
}

/// Newest first: those that stand, and touch the viewer's periods.
pub async fn list(ledger: &Ledger, by: &Viewer, system: &str) -> Result<Vec<PlannedPause>, Error> {
    let reader = access::reader(ledger, by, system).await?;
    let mut all = Vec::new();
    let mut pauses = cases::load::<PauseCase>(ledger, reader.head().id).await?;
    pauses.retain(|(index, _)| *index < reader.head().checkpoint.size);
    for (index, PauseCase { period, withdrawal }) in pauses {
        if withdrawal.is_none() && !by.read_scope(system).within(period).periods().is_empty() {
            let record = reader.background(index).await?.into_record();
            let source = record.facts.and_then(|facts| facts.resource);
            all.push(PlannedPause { index, period, source, reason: record.summary.map(|summary| summary.text) });
        }
    }
    Ok(all)
}
