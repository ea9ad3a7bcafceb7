//! Has deleted bytes leave SQLite's files, while others go on writing.
//!
//! `secure_delete` blanks what is deleted. But when SQLite rebalances a b-tree, it can leave a copy of a row in the unused
//! middle of a page, and the write-ahead log keeps old pages. So a purge blanks those middles, and empties the log.

use std::time::{Duration, Instant};

use super::{sqlite::Pools, sqlite_format::CAN_SWEEP, sweep::Sweep};
use crate::{Error, Lane};

const TIME_TO_EMPTY_LOG: Duration = Duration::from_secs(15);
const BETWEEN_TRIES: Duration = Duration::from_millis(50);

/// Returns false if a long read still keeps old pages in the log.
pub(crate) async fn run(pools: &Pools) -> Result<bool, Error> {
    let ask = |connection: &rusqlite::Connection| connection.query_row(CAN_SWEEP, [], |row| row.get::<_, bool>(0));
    let can_sweep = pools.readers.of(Lane::Quick).acquire().await?.call(ask).await?;
    if !can_sweep {
        // Writers wait for all of it.
        pools.writer.pool.acquire().await?.execute("VACUUM").await?;
    }
    let sweep = Sweep::begin(&pools.writer).await?;
    sweep.whole_file().await?;
    sweep.checkpoint().await?;
    sweep.blank_all().await?;
    let deadline = Instant::now() + TIME_TO_EMPTY_LOG;
    let mut is_empty = sweep.empty_log().await?;
    while !is_empty && Instant::now() < deadline {
        tokio::time::sleep(BETWEEN_TRIES).await;
        is_empty = sweep.empty_log().await?;
    }
    sweep.end().await.map(|()| is_empty)
}

/// Does the part of a purge that grows with the file. Returns how many pages that took.
pub(crate) async fn prepare(pools: &Pools) -> Result<i64, Error> {
    let sweep = Sweep::begin(&pools.writer).await?;
    let pages = sweep.whole_file().await?;
    sweep.end().await.map(|()| pages)
}

/// Makes one short attempt.
pub(crate) async fn empty_write_ahead_log(pools: &Pools) -> Result<bool, Error> {
    let sweep = Sweep::begin(&pools.writer).await?;
    let is_empty = sweep.empty_log().await?;
    sweep.end().await.map(|()| is_empty)
}

#[cfg(test)]
mod tests {
    use std::{collections::BTreeSet, path::Path};

    use rusqlite::{Connection, types::FromSql};

    use super::*;
    use crate::engine::{checkpoints::Checkpoints, sqlite, sqlite_format};

    const DELETE: &str = "DELETE FROM notes WHERE text LIKE '%erased%'";

    const STATE: &str = "SELECT integrity_check, (SELECT COUNT(*) FROM notes) FROM pragma_integrity_check";

    async fn execute(pools: &Pools, statements: &'static str) {
        pools.writer.pool.acquire().await.unwrap().execute(statements).await.unwrap();
    }

    async fn pairs<A, B>(pools: &Pools, select: &'static str) -> Vec<(A, B)>
    where
        A: FromSql + Send + 'static,
        B: FromSql + Send + 'static,
    {
        let read = move |open: &Connection| open.prepare(select)?.query_map([], |row| row.try_into())?.collect();
        pools.readers.of(Lane::Bulk).acquire().await.unwrap().call(read).await.unwrap()
    }

    /// Rows of many sizes in no order, which has SQLite rebalance.
    async fn fill(pools: &Pools, mark: &'static str, rows: u32) {
        let insert = "WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ?2)
            INSERT INTO notes SELECT (i * 7919 % 10007) || ?1 || substr(hex(zeroblob(200)), 1, i * 31 % 300) FROM n";
        pools.writer.pool.acquire().await.unwrap().call(move |open| open.execute(insert, (mark, rows))).await.unwrap();
    }

    async fn after_a_deletion(file: &Path) -> Pools {
        let pools = sqlite::open(file, true).await.unwrap();
        execute(&pools, "CREATE TABLE notes (text TEXT); CREATE INDEX notes_by_text ON notes (text)").await;
        fill(&pools, "kept", 20_000).await;
        fill(&pools, "erased", 20_000).await;
        execute(&pools, DELETE).await;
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
        assert!(tokio::join!(run(&pools), write).0.unwrap());
        assert!(!has_erased_bytes(folder.path()));
        assert_eq!(pairs::<String, i64>(&pools, STATE).await, [("ok".into(), 30_000)]);
    }

    /// Returns how often the log started again.
    async fn fill_with_checkpoints(pools: &Pools, file: &Path) -> usize {
        let checkpoints = Checkpoints::new(pools.writer.clone());
        let mut salts = BTreeSet::new();
        for round in 0..120 {
            fill(pools, ["kept", "erased"][round % 2], 400).await;
            checkpoints.note_write();
            salts.insert(sqlite_format::salt_of_log(&sqlite::beside(file, "-wal")).unwrap());
            if round % 10 == 0 {
                checkpoints.finish().await;
            }
        }
        checkpoints.finish().await;
        salts.len() - 1
    }

    #[tokio::test(flavor = "multi_thread")]
    async fn checkpoints_keep_a_swept_file_swept_so_that_a_purge_reads_none_of_it() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("db");
        let pools = after_a_deletion(&file).await;
        assert!(prepare(&pools).await.unwrap() > 1000);
        assert!(fill_with_checkpoints(&pools, &file).await > 0, "the log never started again");
        execute(&pools, DELETE).await;
        assert_eq!(prepare(&pools).await.unwrap(), 0);
        assert!(run(&pools).await.unwrap());
        assert!(!has_erased_bytes(folder.path()));
        let with_leftovers = |(number, page): &(i64, Vec<u8>)| sqlite_format::leftovers(*number, page).is_some();
        let pages = pairs(&pools, "SELECT pgno, data FROM sqlite_dbpage").await;
        assert!(!pages.iter().any(with_leftovers));
    }

    #[tokio::test]
    async fn another_programs_checkpoint_has_the_next_purge_read_the_whole_file() {
        let folder = tempfile::tempdir().unwrap();
        let pools = after_a_deletion(&folder.path().join("db")).await;
        assert!(run(&pools).await.unwrap());
        fill(&pools, "erased", 20_000).await;
        execute(&pools, DELETE).await;
        execute(&pools, "PRAGMA wal_checkpoint(TRUNCATE)").await;
        assert!(has_erased_bytes(folder.path()));
        assert!(run(&pools).await.unwrap());
        assert!(!has_erased_bytes(folder.path()));
    }

    #[tokio::test]
    async fn a_log_that_has_grown_long_is_cut_back_and_loses_nothing() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("db");
        let pools = after_a_deletion(&file).await;
        let length = || std::fs::metadata(sqlite::beside(&file, "-wal")).unwrap().len() >> 20;
        execute(&pools, "CREATE TABLE large AS SELECT zeroblob(260 << 20)").await;
        for (rows, least_mebibytes) in [(100, 260), (200, 160)] {
            Sweep::begin(&pools.writer).await.unwrap().checkpoint().await.unwrap();
            assert!((least_mebibytes..least_mebibytes + 5).contains(&length()), "{}", length());
            fill(&pools, "later", rows).await;
        }
        assert_eq!(pairs::<String, i64>(&pools, STATE).await, [("ok".into(), 20_300)]);
    }

    #[tokio::test]
    async fn a_mark_counts_only_while_the_database_has_stayed_open() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("db");
        let first = after_a_deletion(&file).await;
        assert!(run(&first).await.unwrap());
        let second = sqlite::open(&file, false).await.unwrap();
        assert_eq!(prepare(&second).await.unwrap(), 0);
        first.close().await;
        second.close().await;
        assert!(prepare(&sqlite::open(&file, false).await.unwrap()).await.unwrap() > 1000);
    }

    #[tokio::test]
    async fn a_file_with_auto_vacuum_is_rewritten_instead() {
        let folder = tempfile::tempdir().unwrap();
        let pools = after_a_deletion(&folder.path().join("db")).await;
        execute(&pools, "PRAGMA auto_vacuum = INCREMENTAL; VACUUM").await;
        fill(&pools, "erased", 40_000).await;
        execute(&pools, DELETE).await;
        assert!(run(&pools).await.unwrap());
        assert_eq!(pairs::<String, i64>(&pools, STATE).await, [("ok".into(), 20_000)]);
        assert!(!has_erased_bytes(folder.path()));
    }
}
