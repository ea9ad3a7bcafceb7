//! Has deleted bytes leave SQLite's files, while others go on writing.
//!
//! `secure_delete` blanks what is deleted. But when SQLite rebalances a b-tree, it can leave a copy of a row in the unused
//! middle of a page, and the write-ahead log keeps old pages. So a purge blanks those middles, and empties the log.

use std::time::{Duration, Instant};

use sqlx::{Executor, Row, Sqlite};

use super::{Pools, sqlite::SETTINGS, sqlite_format::MAX_PAGES, sweep};
use crate::{Error, Lane};

const TIME_TO_EMPTY_LOG: Duration = Duration::from_secs(15);
const BETWEEN_CHECKPOINTS: Duration = Duration::from_millis(100);

/// Returns false if a long read still keeps old pages in the log.
pub(crate) async fn run(pools: &Pools<Sqlite>) -> Result<bool, Error> {
    // `auto_vacuum` adds pages of another kind, which a sweep would take for a b-tree's.
    let can_sweep = "SELECT sqlite_compileoption_used('ENABLE_DBPAGE_VTAB') AND page_count < ? AND auto_vacuum = 0
        FROM pragma_page_count, pragma_auto_vacuum";
    match sqlx::query_scalar(can_sweep).bind(MAX_PAGES).fetch_one(pools.readers(Lane::Quick)).await? {
        true => sweep::run(pools).await?,
        false => rewrite(pools).await?,
    }
    let deadline = Instant::now() + TIME_TO_EMPTY_LOG;
    while !empty_write_ahead_log(pools).await? {
        if Instant::now() > deadline {
            return Ok(false);
        }
        tokio::time::sleep(BETWEEN_CHECKPOINTS).await;
    }
    Ok(true)
}

/// Makes one short attempt.
pub(crate) async fn empty_write_ahead_log(pools: &Pools<Sqlite>) -> Result<bool, Error> {
    // This copies most pages and holds up no writer. The checkpoint after it does, also while it waits for readers.
    pools.readers(Lane::Bulk).execute("PRAGMA wal_checkpoint(PASSIVE)").await?;
    let mut connection = pools.writers.acquire().await?;
    // In one go, so that a caller who gives up cannot leave the short timeout behind.
    let truncate = format!("PRAGMA busy_timeout = 50; PRAGMA wal_checkpoint(TRUNCATE); {SETTINGS}");
    let rows = connection.fetch_all(sqlx::AssertSqlSafe(truncate)).await?;
    let was_blocked: i64 = rows.iter().find_map(|row| row.try_get("busy").ok()).ok_or(sqlx::Error::RowNotFound)?;
    Ok(was_blocked == 0)
}

/// Writers wait for all of it.
async fn rewrite(pools: &Pools<Sqlite>) -> Result<(), Error> {
    Ok(pools.writers.execute("VACUUM").await.map(drop)?)
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;
    use crate::engine::sqlite;

    /// Rows of many sizes in no order, which has SQLite rebalance.
    async fn fill(pools: &Pools<Sqlite>, mark: &str, rows: u32) {
        let insert = "WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ?2)
            INSERT INTO notes SELECT (i * 7919 % 10007) || ?1 || substr(hex(zeroblob(200)), 1, i * 31 % 300) FROM n";
        pools.writers.execute(sqlx::query(insert).bind(mark).bind(rows)).await.unwrap();
    }

    async fn after_a_deletion(file: &Path) -> Pools<Sqlite> {
        let pools = sqlite::open(file, true).await.unwrap();
        pools
            .writers
            .execute("CREATE TABLE notes (text TEXT); CREATE INDEX notes_by_text ON notes (text)")
            .await
            .unwrap();
        fill(&pools, "kept", 20_000).await;
        fill(&pools, "erased", 20_000).await;
        pools.writers.execute("DELETE FROM notes WHERE text LIKE '%erased%'").await.unwrap();
        assert!(empty_write_ahead_log(&pools).await.unwrap());
        pools
    }

    /// Another process reads the files, since closing one here would drop SQLite's locks on it.
    fn has_erased_bytes(folder: &Path) -> bool {
        std::process::Command::new("grep").args(["-rqa", "erased"]).arg(folder).status().unwrap().success()
    }

    #[tokio::test(flavor = "multi_thread")]
    async fn copies_that_a_deletion_leaves_are_gone_after_a_sweep_under_load() {
        let folder = tempfile::tempdir().unwrap();
        let pools = after_a_deletion(&folder.path().join("db")).await;
        assert!(has_erased_bytes(folder.path()), "`secure_delete` alone has become enough");
        let write = async {
            for _ in 0..20 {
                fill(&pools, "later", 500).await;
            }
        };
        tokio::join!(sweep::run(&pools), write).0.unwrap();
        assert!(empty_write_ahead_log(&pools).await.unwrap());
        assert!(!has_erased_bytes(folder.path()));
        let state = "SELECT integrity_check, (SELECT COUNT(*) FROM notes) FROM pragma_integrity_check";
        let state: (String, i64) = sqlx::query_as(state).fetch_one(&pools.writers).await.unwrap();
        assert_eq!(state, ("ok".into(), 30_000));
    }

    #[tokio::test]
    async fn a_file_with_auto_vacuum_is_rewritten_instead() {
        let folder = tempfile::tempdir().unwrap();
        let pools = after_a_deletion(&folder.path().join("db")).await;
        pools.writers.execute("PRAGMA auto_vacuum = INCREMENTAL; VACUUM").await.unwrap();
        fill(&pools, "erased", 40_000).await;
        pools.writers.execute("DELETE FROM notes WHERE text LIKE '%erased%'").await.unwrap();
        assert!(run(&pools).await.unwrap());
        let state: String = sqlx::query_scalar("PRAGMA integrity_check").fetch_one(&pools.writers).await.unwrap();
        assert_eq!(state, "ok");
        assert!(!has_erased_bytes(folder.path()));
    }
}
