//! What is to be sent to a system's webhook. A notice is queued in the transaction of its record, so none is lost.

use chrono::TimeDelta;
use sqlx::{AnyConnection, Row};
use whosent_evidence::{Authorisation, Kind};

use crate::{
    Error, Ledger, Setting, Webhook,
    entry::Entry,
    reports::PREPARED,
    store::{records::index_of, sql},
};

/// The waits between attempts, in seconds: about a day in all.
const RETRIES: [i64; 8] = [15, 60, 300, 900, 3600, 3 * 3600, 6 * 3600, 12 * 3600];
const NOTICES_PER_TURN: u64 = 32;
const UNAUTHORISED: &str = "unauthorised";

/// It names a record, and holds nothing of it.
#[derive(Debug)]
pub struct Notice {
    pub system: String,
    pub index: u64,
    /// `unauthorised`, or the `change` of a `grant` record.
    pub event: String,
    /// How many unauthorised actions came together with the first.
    pub count: u64,
    pub is_last_attempt: bool,
    log: i64,
}

impl Ledger {
    /// Takes those that are due. Each comes up again later, for any server, unless it is settled first.
    pub async fn take_notices(&self) -> Result<Vec<Notice>, Error> {
        let select = sql!(
            "SELECT notices.*, name FROM notices JOIN logs ON id = log WHERE due <= ? ORDER BY attempts, due, idx LIMIT ?",
            self.now(),
            NOTICES_PER_TURN
        );
        let (rows, mut taken) = (select.rows(&mut *self.0.database.read().await?).await?, Vec::new());
        for row in rows {
            let (log, index, attempts): (i64, _, _) =
                (row.try_get("log")?, index_of(&row, "idx")?, index_of(&row, "attempts")?);
            let wait = RETRIES.get(attempts as usize);
            let due = self.now().plus(TimeDelta::seconds(wait.copied().unwrap_or(RETRIES[0])));
            let mut transaction = self.0.database.write().await?;
            let update = sql!(
                "UPDATE notices SET attempts = attempts + 1, due = ? WHERE log = ? AND idx = ? AND attempts = ?",
                due,
                log,
                index,
                attempts
            );
            if update.run(&mut transaction).await? == 1 {
                let (system, event, count) = (row.try_get("name")?, row.try_get("event")?, index_of(&row, "count")?);
                taken.push(Notice { system, index, event, count, is_last_attempt: wait.is_none(), log });
            }
            transaction.commit().await?;
        }
        Ok(taken)
    }

    pub async fn settle_notice(&self, notice: &Notice) -> Result<(), Error> {
        let mut transaction = self.0.database.write().await?;
        sql!("DELETE FROM notices WHERE log = ? AND idx = ?", notice.log, notice.index).run(&mut transaction).await?;
        Ok(transaction.commit().await?)
    }
}

/// `entries` are about to be appended from index `first` on. Nothing is queued for a system without a webhook.
pub(crate) async fn queue(
    transaction: &mut AnyConnection,
    (log, system): (i64, &str),
    first: u64,
    entries: &[Entry],
) -> Result<(), Error> {
    let numbered = || entries.iter().zip(first..);
    let mut unauthorised =
        numbered().filter(|(entry, _)| entry.facts.authorisation == Some(Authorisation::Unauthorised));
    let unauthorised = unauthorised.next().map(|(_, index)| (index, UNAUTHORISED, 1 + unauthorised.count() as u64));
    let is_scheduled_report = |entry: &Entry| entry.facts.change.as_deref() == Some(PREPARED) && entry.person.is_none();
    let steps = numbered().filter(|(entry, _)| entry.kind == Kind::Grant || is_scheduled_report(entry));
    let all: Vec<_> = steps
        .filter_map(|(entry, index)| Some((index, entry.facts.change.as_deref()?, 1)))
        .chain(unauthorised)
        .collect();
    for (index, event, count) in all {
        let insert = sql!(
            "INSERT INTO notices SELECT ?, ?, ?, ?, 0, 0 FROM settings WHERE kind = ? AND name = ?",
            log,
            index,
            event,
            count,
            Webhook::KIND,
            system
        );
        insert.run(transaction).await?;
    }
    Ok(())
}
