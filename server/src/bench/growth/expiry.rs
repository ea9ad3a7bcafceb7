//! How much room retention gives back.

use std::sync::Arc;

use anyhow::Result;
use chrono::TimeDelta;
use rusqlite::Connection;
use whosent_governance::retention;
use whosent_log::{Ledger, Options};

use crate::bench::{
    ingest,
    results::{Figure, Row},
    search,
    subject::Subject,
};

const BYTES_IN_USE: &str =
    "SELECT (page_count - freelist_count) * page_size FROM pragma_page_count, pragma_freelist_count, pragma_page_size";
const BYTES_OF_PARTS: &str = "SELECT SUM(length(facts) + ifnull(length(person), 0) + ifnull(length(summary), 0)
    + ifnull(length(digest), 0) + ifnull(length(detail), 0)) FROM records";

/// This process runs retention, with its clock three years ahead. The writes beside it take some of the freed pages.
pub async fn measure(subject: &Subject, records: u64) -> Result<()> {
    ingest::in_batches(subject, 0..records).await?;
    search::complete_index(subject).await?;
    let read =
        |select: &str| Connection::open(subject.sqlite_file())?.query_row(select, [], |row| row.get::<_, f64>(0));
    let parts = read(BYTES_OF_PARTS)?;
    let before = read(BYTES_IN_USE)?;
    let later = subject.ledger.now().plus(TimeDelta::days(3 * 365));
    let ledger = Ledger::open(Options { clock: Arc::new(move || later), ..Options::new(&subject.data, None) }).await?;
    let run = async { Ok(retention::run(&ledger, false).await?.into_iter().try_for_each(|run| run.map(drop))?) };
    let work = format!("Retention of every part of {records} records");
    super::load::time_beside_writes(subject, "retention", work, run).await?;
    ledger.close().await;
    let freed = Figure::Share((before - read(BYTES_IN_USE)?) / parts);
    Row::new("… pages freed for new records, as a share of the parts' bytes", freed).print()
}
