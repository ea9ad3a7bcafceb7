//! Searches, by how many records have their words.

use std::time::Instant;

use anyhow::{Result, ensure};
use rusqlite::Connection;
use whosent_log::search::index;

use super::{
    results::{Figure, Row},
    subject::Subject,
};

const BYTES_OF_INDEX: &str = "SELECT SUM(pgsize) FROM dbstat WHERE name LIKE 'search_index%' AND aggregate = TRUE";

/// Every record has the tool `lookup`, and a few have that `name`.
pub async fn measure(subject: &Subject, records: u64, name: &str) -> Result<()> {
    complete_index(subject).await?;
    let searches = [
        ("a name", name, true),
        ("a word that all have", "lookup", true),
        ("a word that none has", "lookup absent", false),
    ];
    for (what, words, is_found) in searches {
        let path = format!("/search?{}", serde_urlencoded::to_string([("q", words)])?);
        let start = Instant::now();
        let page = subject.page(&path).await?;
        let time = Figure::Time(start.elapsed());
        ensure!(page.contains("Newest first") == is_found, "the search for {what} gave a wrong answer");
        Row::new(format!("The Search page for {what}, among {records} records"), time).print()?;
    }
    Row::new("… the index on disk, for each record", Figure::Bytes(Some(bytes_of_index(subject)? / records))).print()
}

pub fn bytes_of_index(subject: &Subject) -> Result<u64> {
    let bytes: i64 = Connection::open(subject.sqlite_file())?.query_row(BYTES_OF_INDEX, [], |row| row.get(0))?;
    Ok(bytes.unsigned_abs())
}

/// A server that is under load leaves most of this for later.
pub async fn complete_index(subject: &Subject) -> Result<()> {
    while index::build_some(&subject.ledger).await? > 0 {}
    Ok(())
}
