//! Copies every table between a SQLite file and a database of either engine.

use futures::{StreamExt, TryStreamExt};
use sqlx::{AnyConnection, AssertSqlSafe, Row, any::AnyRow};

use super::{Engine, Sql, sql, statement::Value};
use crate::Error;

/// Each after those that it refers to.
const TABLES: [&str; 35] = [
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
];
/// PostgreSQL numbers their rows.
const NUMBERED_TABLES: [&str; 2] = ["logs", "accounts"];
const ROWS_PER_INSERT: usize = 64;

/// Both have the same migrations, and the tables of `to` are empty.
pub(crate) async fn copy_tables(from: &mut AnyConnection, to: &mut AnyConnection) -> Result<(), Error> {
    for table in TABLES {
        copy_table(table, from, to).await?;
    }
    for table in NUMBERED_TABLES.into_iter().filter(|_| Engine::of(to) == Engine::Postgres).collect::<Vec<_>>() {
        sql!("SELECT setval(pg_get_serial_sequence(?, 'id'), MAX(id)) FROM ", table).then(sql!(table)).run(to).await?;
    }
    Ok(())
}

async fn copy_table(table: &'static str, from: &mut AnyConnection, to: &mut AnyConnection) -> Result<(), Error> {
    let is_to_sqlite = Engine::of(to) == Engine::Sqlite;
    let describe = sql!("SELECT type FROM pragma_table_info(?) ORDER BY cid", table);
    let columns = describe.rows(if is_to_sqlite { &mut *to } else { &mut *from }).await?;
    let types: Vec<String> = columns.iter().map(|column| column.try_get(0)).collect::<Result<_, _>>()?;
    let insert = sql!("INSERT INTO ").then(sql!(table)).then(sql!(if is_to_sqlite {
        " VALUES "
    } else {
        " OVERRIDING SYSTEM VALUE VALUES "
    }));
    let rows = sqlx::query(AssertSqlSafe(format!("SELECT * FROM {table}"))).fetch(from);
    let mut batches = rows.and_then(|row| std::future::ready(values_of(&row, &types))).chunks(ROWS_PER_INSERT);
    while let Some(batch) = batches.next().await {
        if let Some(rows) = Sql::join(batch.into_iter().collect::<Result<Vec<_>, _>>()?, ", ") {
            insert.clone().then(rows).run(to).await?;
        }
    }
    Ok(())
}

fn values_of(row: &AnyRow, types: &[String]) -> Result<Sql, sqlx::Error> {
    let value = |(column, declared): (usize, &String)| match declared.as_str() {
        "INTEGER" => row.try_get(column).map(Value::Integer),
        "TEXT" => row.try_get(column).map(Value::Text),
        _ => row.try_get(column).map(Value::Bytes),
    };
    Ok(Sql::list(types.iter().enumerate().map(value).collect::<Result<Vec<_>, _>>()?))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::store::Database;

    #[tokio::test]
    async fn no_table_is_left_out() {
        let folder = tempfile::tempdir().unwrap();
        let database = Database::open(None, folder.path()).await.unwrap();
        let select =
            sql!("SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE '%sql%' ORDER BY rowid");
        let tables = select.rows(&mut database.read().await.unwrap()).await.unwrap();
        assert_eq!(tables.iter().map(|row| row.get(0)).collect::<Vec<String>>(), TABLES);
    }
}
