//! Copies every table between a SQLite file and a database of either engine.

use futures::StreamExt;

use crate::{
    Connection, Engine, Error, Transaction,
    row::Row,
    statement::{Sql, Value, sql},
};

/// Each after those that it refers to. The search index is left out, since a server builds it again.
const TABLES: [&str; 40] = [
    "installation",
    "logs",
    "records",
    "sources",
    "accounts",
    "roles",
    "credentials",
    "sign_in_attempts",
    "settings",
    "tickets",
    "directives",
    "aliases",
    "names",
    "cases",
    "openings",
    "notices",
    "held_spans",
    "anchors",
    "anchorings",
    "jobs",
    "tallies",
    "event_index",
    "unread",
    "confirmations",
    "protections",
    "access_changes",
    "affected_persons",
    "affected_keys",
    "affected_records",
    "masked_sessions",
    "lookups",
    "opened_texts",
    "erasure_candidates",
    "kept_reports",
    "report_citations",
    "word_filters",
    "expiry_marks",
    "held_traces",
    "preferences",
    "outbox",
];
/// PostgreSQL numbers their rows.
const NUMBERED_TABLES: [&str; 2] = ["logs", "accounts"];
const ROWS_PER_INSERT: usize = 64;

/// Both have the same migrations, and the tables of `to` are empty.
pub async fn copy_tables(from: &mut Connection, to: &mut Transaction) -> Result<(), Error> {
    for table in TABLES {
        copy_table(table, from, to).await?;
    }
    if to.engine() == Engine::Postgres {
        for table in NUMBERED_TABLES {
            sql!("SELECT setval(pg_get_serial_sequence(?, 'id'), MAX(id)) FROM ", table)
                .then(sql!(table))
                .run(to)
                .await?;
        }
    }
    Ok(())
}

async fn copy_table(table: &'static str, from: &mut Connection, to: &mut Transaction) -> Result<(), Error> {
    let is_to_sqlite = to.engine() == Engine::Sqlite;
    let describe = sql!("SELECT type FROM pragma_table_info(?) ORDER BY cid", table);
    let types: Vec<String> = describe.column(if is_to_sqlite { &mut *to } else { &mut *from }).await?;
    let with_own_ids = if is_to_sqlite { "" } else { " OVERRIDING SYSTEM VALUE" };
    let insert = sql!("INSERT INTO ").then(sql!(table)).then(sql!(with_own_ids));
    let mut batches = sql!("SELECT * FROM ").then(sql!(table)).stream(from).chunks(ROWS_PER_INSERT);
    while let Some(batch) = batches.next().await {
        let rows = batch.into_iter().map(|row| values_of(&row?, &types)).collect::<Result<_, _>>()?;
        insert.clone().insert(rows, "", to).await?;
    }
    Ok(())
}

fn values_of(row: &Row, types: &[String]) -> Result<Sql, Error> {
    let value = |(column, declared): (usize, &String)| match declared.as_str() {
        "INTEGER" => row.get(column).map(Value::Integer),
        "TEXT" => row.get(column).map(Value::Text),
        _ => row.get(column).map(Value::Bytes),
    };
    Ok(Sql::list(types.iter().enumerate().map(value).collect::<Result<Vec<_>, _>>()?))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Database;

    #[tokio::test]
    async fn no_table_is_left_out() {
        let folder = tempfile::tempdir().unwrap();
        let database = Database::open(None, folder.path()).await.unwrap();
        let select = sql!(
            "SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE '%sql%' AND name NOT LIKE 'search%' ORDER BY rowid"
        );
        assert_eq!(select.column::<String>(&mut database.read().await.unwrap()).await.unwrap(), TABLES);
    }
}
