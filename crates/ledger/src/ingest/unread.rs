//! Counts what each source sent that was not understood, so that nothing is dropped in silence.

use std::collections::BTreeMap;

use sqlx::Row;
use whosent_evidence::Timestamp;

use super::Source;
use crate::{
    Error, Head, Ledger, Reader,
    store::{records::index_of, sql},
};

/// Further labels of one source are counted together.
const MAX_LABELS: usize = 50;
const MAX_LABEL_CHARS: usize = 100;
const OTHER_LABELS: &str = "of other kinds";

/// One kind of input from one source.
#[derive(Clone, Debug, PartialEq)]
pub struct Unread {
    pub source: String,
    pub what: String,
    pub count: u64,
    pub last: Timestamp,
}

impl Ledger {
    /// Adds to the source's counts. A label names a kind of input, and is masked like any text from a source.
    pub async fn count_unread(&self, source: &Source, counts: &BTreeMap<String, u64>) -> Result<(), Error> {
        if counts.is_empty() {
            return Ok(());
        }
        let redactor = self.redactor(&source.system).await?;
        let mut transaction = self.0.database.write().await?;
        let log = Head::named(&mut transaction, &source.system).await?.id;
        let select = sql!("SELECT what FROM unread WHERE log = ? AND source = ?", log, source.name.as_str());
        let mut labels: Vec<String> =
            select.rows(&mut transaction).await?.iter().map(|row| row.try_get(0)).collect::<Result<_, _>>()?;
        let mut sums = BTreeMap::<String, u64>::new();
        for (label, &count) in counts {
            let label: String = redactor.readable(label).chars().take(MAX_LABEL_CHARS).collect();
            if labels.len() < MAX_LABELS && !labels.contains(&label) {
                labels.push(label.clone());
            }
            let sum = sums.entry(if labels.contains(&label) { label } else { OTHER_LABELS.into() }).or_default();
            *sum = sum.saturating_add(count).min(u32::MAX.into());
        }
        for (label, count) in sums {
            let add = sql!(
                "INSERT INTO unread VALUES (?, ?, ?, ?, ?) ON CONFLICT (log, source, what)
                 DO UPDATE SET count = unread.count + excluded.count, last = excluded.last",
                log,
                source.name.as_str(),
                label,
                count,
                self.now()
            );
            add.run(&mut transaction).await?;
        }
        Ok(transaction.commit().await?)
    }
}

impl Reader {
    /// By source, and the most frequent first.
    pub async fn unread(&self) -> Result<Vec<Unread>, Error> {
        let select = sql!("SELECT * FROM unread WHERE log = ? ORDER BY source, count DESC, what", self.head().id);
        let read = |row: &sqlx::any::AnyRow| {
            Ok(Unread {
                source: row.try_get("source")?,
                what: row.try_get("what")?,
                count: index_of(row, "count")?,
                last: Timestamp::from_micros(row.try_get("last")?),
            })
        };
        select.rows(&mut *self.ledger().0.database.read().await?).await?.iter().map(read).collect()
    }
}
