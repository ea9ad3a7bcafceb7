//! Planned pauses, which explain a silence in a report. Each is a record, and so is taking one back.

use serde::{Deserialize, Serialize};
use whosent_evidence::{Facts, Kind, PartName, Period, Timestamp};

use crate::{
    Error, Ledger, Viewer,
    entry::Entry,
    ingest::summarise,
    privacy::stated,
    read::is_built_in,
    store::sql,
    writing::{Case, Writing},
};

/// Its reason is only in its record, where an erasure can reach it.
#[derive(Serialize, Deserialize)]
pub(crate) struct PauseCase {
    pub period: Period,
    pub withdrawal: Option<u64>,
}

pub struct PlannedPause {
    pub index: u64,
    pub period: Period,
    /// `None` for the whole system.
    pub source: Option<String>,
    pub reason: Option<String>,
}

impl Case for PauseCase {
    const KIND: Kind = Kind::Pause;
}

impl Ledger {
    /// Returns the index of its record.
    pub async fn plan_pause(
        &self,
        by: &Viewer,
        system: &str,
        (from, to): (Timestamp, Timestamp),
        source: Option<&str>,
        reason: &str,
    ) -> Result<u64, Error> {
        let (head, period) = (self.governed(by, system).await?, Period { from: Some(from), to: Some(to) });
        if period.is_empty() {
            return Err(Error::Invalid("a pause must begin before it ends".into()));
        }
        if let Some(source) = source {
            let reader = self.reader(by, system).await?;
            reader.require_source(source).await?;
            // Its reason would tell of that person's absence, for as long as the log lasts.
            if !is_built_in(source) && !reader.shared_sources(sql!("")).await?.contains(source) {
                return Err(Error::Invalid(
                    "that key belongs to one person, and its silence needs no explanation".into(),
                ));
            }
        }
        let mut writing = Writing::begin(self, &head.name).await?;
        let reason = format!("{}.", stated(&writing.redactor, "a reason", reason)?);
        let mut entry = Entry::own(Kind::Pause, "planned", by, "planned a pause", &self.0.keys)?;
        (entry.facts.pause, entry.facts.resource) = (Some(period), source.map(Into::into));
        entry.add(PartName::Summary, Some(summarise(&reason)), &self.0.keys)?;
        let index = writing.push(entry);
        writing.save(index, &PauseCase { period, withdrawal: None }).await?;
        writing.commit().await.map(|()| index)
    }

    pub async fn withdraw_pause(&self, by: &Viewer, system: &str, index: u64) -> Result<(), Error> {
        self.governed(by, system).await?;
        let mut writing = Writing::begin(self, system).await?;
        let mut pause = writing.case::<PauseCase>(index).await?;
        if pause.withdrawal.is_some() {
            return Err(Error::Conflict("that pause was withdrawn already".into()));
        }
        let deed = format!("withdrew the pause of record {index}");
        pause.withdrawal = Some(writing.deed((Kind::Pause, Facts::WITHDRAWN), by, &deed, Some(index))?);
        writing.save(index, &pause).await?;
        writing.commit().await
    }

    /// Newest first: those that stand, and touch the viewer's periods.
    pub async fn pauses(&self, by: &Viewer, system: &str) -> Result<Vec<PlannedPause>, Error> {
        let (reader, mut all) = (self.reader(by, system).await?, Vec::new());
        let known = sql!(" AND idx < ? ORDER BY idx DESC", reader.head().checkpoint.size);
        let cases = self.cases_where::<PauseCase>(&mut *self.0.database.read().await?, reader.head().id, known).await?;
        for (index, PauseCase { period, withdrawal }) in cases {
            if withdrawal.is_none() && !by.read_scope(system).within(period).periods().is_empty() {
                let record = reader.background(index).await?.into_record();
                let source = record.facts.and_then(|facts| facts.resource);
                all.push(PlannedPause { index, period, source, reason: record.summary.map(|summary| summary.text) });
            }
        }
        Ok(all)
    }
}
