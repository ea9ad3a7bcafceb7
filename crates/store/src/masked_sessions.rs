//! The newest record of each session whose id is masked, by the keyed hash that ends the masked id: its tag.

use std::collections::HashMap;

use crate::{
    Connection, Error, LogId, Transaction,
    statement::{Sql, sql},
};

const TAGS_PER_QUERY: usize = 200;

/// The masked id that is on record for each of these tags.
pub async fn spellings(
    connection: &mut Connection,
    log: LogId,
    tags: &[&str],
) -> Result<HashMap<String, String>, Error> {
    let mut found = HashMap::new();
    for chunk in tags.chunks(TAGS_PER_QUERY) {
        let select = sql!(
            "SELECT tag, (SELECT COALESCE(own_session, session) FROM records
             WHERE records.log = masked_sessions.log AND records.idx = masked_sessions.idx) AS spelling
             FROM masked_sessions WHERE log = ? AND tag IN ",
            log
        );
        for row in select.then(Sql::set(chunk.iter().copied())).rows(connection).await? {
            let tag: String = row.get("tag")?;
            let spelling = row.get::<Option<String>>("spelling")?.filter(|spelling| spelling.ends_with(&tag));
            found.extend(spelling.map(|spelling| (tag, spelling)));
        }
    }
    Ok(found)
}

/// `newest` has the index of each tag's newest record.
pub async fn save(transaction: &mut Transaction, log: LogId, newest: HashMap<&str, u64>) -> Result<(), Error> {
    let rows = newest.into_iter().map(|(tag, index)| sql!("(?, ?, ?)", log, tag, index)).collect();
    let or_replace = " ON CONFLICT (log, tag) DO UPDATE SET idx = excluded.idx";
    sql!("INSERT INTO masked_sessions").insert(rows, or_replace, transaction).await.map(drop)
}
