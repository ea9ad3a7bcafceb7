//! The steps of a sweep, which has two connections of its own.

use std::{
    collections::BTreeSet,
    fs::{self, OpenOptions},
    ops::Range,
    path::{Path, PathBuf},
    thread::sleep,
    time::{Duration, Instant},
};

use rusqlite::{Connection, OptionalExtension, Row, Transaction, TransactionBehavior::Immediate};

use super::{
    Step,
    mark::{Position, Turn},
};
use crate::engine::{
    ACQUIRE_TIMEOUT,
    sqlite::{LOOK_AT_LOG, SETTINGS, beside},
    sqlite_format::{self, CAN_SWEEP, leftovers},
};

/// A commit takes about as long again. A busy server gives the sweep one turn for each of its own large commits.
const BLANKING_PER_COMMIT: Duration = Duration::from_millis(30);
/// The log's file keeps this size. Freeing much more at once would hold the writers up.
const USUAL_LOG_BYTES: u64 = 160 << 20;
const BYTES_PER_CUT: u64 = 64 << 20;
/// A read that takes longer counts as a long one.
const WAIT_FOR_READERS: Duration = Duration::from_millis(50);
const BETWEEN_CHECKPOINTS: Duration = Duration::from_millis(2);
const BEGIN_SNAPSHOT: &str = "BEGIN; SELECT 1 FROM sqlite_schema WHERE 0";

pub(super) struct Steps {
    snapshot: Connection,
    writer: Connection,
    can_sweep: bool,
    tail: LogTail,
    turn: Turn,
}

/// Reads the write-ahead log as it grows.
struct LogTail {
    path: PathBuf,
    page_bytes: usize,
    /// `None` while the file itself is not swept, when there is nothing to keep up.
    read_up_to: Option<Position>,
    /// The pages that were seen with leftovers, and are yet to be blanked.
    pending: BTreeSet<i64>,
}

impl Steps {
    pub fn begin(file: &Path, turn: Turn) -> Step<Self> {
        let [snapshot, writer] = [Connection::open(file)?, Connection::open(file)?];
        snapshot.execute_batch(SETTINGS)?;
        writer.execute_batch(SETTINGS)?;
        // A purge ends with a checkpoint, which makes all of this durable.
        writer.execute_batch("PRAGMA synchronous = NORMAL; PRAGMA wal_autocheckpoint = 0")?;
        snapshot.execute_batch(BEGIN_SNAPSHOT)?;
        let can_sweep = snapshot.query_row(CAN_SWEEP, [], |row| row.get(0))?;
        let select = "SELECT file, page_size FROM pragma_database_list, pragma_page_size WHERE name = 'main'";
        let (path, page_bytes): (String, u32) = snapshot.query_row(select, [], |row| row.try_into())?;
        let tail = LogTail {
            path: beside(path.as_ref(), "-wal"),
            page_bytes: page_bytes as usize,
            read_up_to: turn.swept_up_to()?.filter(|_| can_sweep),
            pending: BTreeSet::new(),
        };
        Ok(Self { snapshot, writer, can_sweep, tail, turn })
    }

    pub fn has_pending(&self) -> bool {
        !self.tail.pending.is_empty()
    }

    /// None, if the file is swept or cannot be. Otherwise the caller must scan them all.
    pub fn pages_to_scan(&mut self) -> Step<i64> {
        if !self.can_sweep || self.tail.read_up_to.is_some() {
            return Ok(0);
        }
        self.tail.read_up_to = Some(Position::default());
        Ok(self.snapshot.query_row("PRAGMA page_count", [], |row| row.get(0))?)
    }

    pub fn scan(&mut self, pages: Range<i64>) -> Step<()> {
        let mut select = self.snapshot.prepare("SELECT data FROM sqlite_dbpage WHERE pgno = ?")?;
        for number in pages {
            if let Some(page) = select.query([number])?.next()? {
                self.tail.pending.extend(leftovers(number, page.get_ref(0)?.as_blob()?).map(|_| number));
            }
        }
        Ok(())
    }

    /// Leaves less to read while the writers wait. Returns how many pages are pending.
    pub fn read_ahead(&mut self) -> Step<usize> {
        self.tail.read(&self.writer)?;
        Ok(self.tail.pending.len())
    }

    pub fn blank_some(&mut self) -> Step<()> {
        let transaction = Transaction::new(&mut self.writer, Immediate)?;
        let deadline = Instant::now() + BLANKING_PER_COMMIT;
        blank(
            &transaction,
            std::iter::from_fn(|| (Instant::now() < deadline).then(|| self.tail.pending.pop_first())?),
        )?;
        Ok(transaction.commit()?)
    }

    pub fn blank_all(&mut self) -> Step<()> {
        self.with_log_read(|_, transaction, pending| blank(transaction, std::mem::take(pending).into_iter()))
    }

    /// Returns the frame at which the new snapshot stands, or 0 if nothing before it is left to copy.
    pub fn renew_snapshot(&mut self) -> Step<u64> {
        let select = |row: &Row| Ok((row.get::<_, u32>("log")?, row.get::<_, u32>("checkpointed")?));
        let (frames, copied) = self.with_log_read(|idle, _, _| Ok(idle.query_row(LOOK_AT_LOG, [], select)?))?;
        Ok(if copied < frames { frames.into() } else { 0 })
    }

    /// Returns how many frames are left to copy, or `None` if a long read is in the way.
    pub fn copy_up_to(&self, end: u64) -> Step<Option<u64>> {
        copy(&self.writer, end)
    }

    /// Nobody writes meanwhile, so the next writer can start the log again. Returns whether all was copied.
    pub fn copy_rest(&mut self) -> Step<bool> {
        self.with_log_read(|idle, _, _| Ok(copy(idle, u64::MAX)?.is_some()))
    }

    pub fn empty_log(&mut self) -> Step<bool> {
        if !self.copy_rest()? {
            return Ok(false);
        }
        // The snapshot now needs no frame, and has this fail if another process has just added some.
        self.writer.busy_timeout(WAIT_FOR_READERS)?;
        let was_blocked: bool = self.writer.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get("busy"))?;
        self.writer.busy_timeout(ACQUIRE_TIMEOUT)?;
        Ok(!was_blocked)
    }

    pub fn has_oversized_log(&self) -> Step<bool> {
        Ok(fs::metadata(&self.tail.path)?.len() > USUAL_LOG_BYTES)
    }

    /// Cuts off some of what lies past the log's last frame, as `journal_size_limit` would all at once. Returns whether
    /// there was any.
    pub fn shorten_log(&mut self) -> Step<bool> {
        let page_bytes = self.tail.page_bytes;
        let file = OpenOptions::new().write(true).open(&self.tail.path)?;
        self.with_log_read(|idle, _, _| {
            let length = file.metadata()?.len();
            let in_use = sqlite_format::start_of_frame(frames_in_log(idle)?, page_bytes);
            let shorter = length.saturating_sub(BYTES_PER_CUT).max(in_use).max(USUAL_LOG_BYTES);
            if shorter < length {
                file.set_len(shorter)?;
            }
            Ok(shorter < length)
        })
    }

    pub fn leave_mark(&mut self) -> Step<()> {
        Ok(self.tail.read_up_to.map_or(Ok(()), |position| self.turn.leave_mark(position))?)
    }

    /// Does `work` under the write lock, with all of the log read, between two snapshots.
    fn with_log_read<T>(
        &mut self,
        work: impl FnOnce(&Connection, &Transaction, &mut BTreeSet<i64>) -> Step<T>,
    ) -> Step<T> {
        let transaction = Transaction::new(&mut self.writer, Immediate)?;
        self.snapshot.execute_batch("COMMIT")?;
        self.tail.read(&self.snapshot)?;
        let done = work(&self.snapshot, &transaction, &mut self.tail.pending)?;
        self.snapshot.execute_batch(BEGIN_SNAPSHOT)?;
        transaction.commit()?;
        Ok(done)
    }
}

impl LogTail {
    fn read(&mut self, idle: &Connection) -> Step<()> {
        let Some(position) = self.read_up_to else { return Ok(()) };
        // In this order, a log that starts again in between is read from its start the next time.
        let salt = sqlite_format::salt_of_log(&self.path)?;
        let frames = frames_in_log(idle)?;
        let start = if salt == position.salt { position.frames } else { 0 };
        self.pending.extend(sqlite_format::logged_with_leftovers(&self.path, self.page_bytes, start..frames)?);
        self.read_up_to = Some(Position { salt, frames });
        Ok(())
    }
}

fn frames_in_log(idle: &Connection) -> Step<u64> {
    Ok(idle.query_row(LOOK_AT_LOG, [], |row| row.get::<_, u32>("log"))?.into())
}

/// Checkpoints until the frame `end`, or the log's last, is in the database's file.
fn copy(idle: &Connection, end: u64) -> Step<Option<u64>> {
    let mut deadline = None;
    loop {
        let (is_busy, frames, copied): (bool, i64, i64) =
            idle.query_row("PRAGMA wal_checkpoint(PASSIVE)", [], |row| row.try_into())?;
        if !is_busy && copied.unsigned_abs() >= end.min(frames.unsigned_abs()) {
            return Ok(Some(frames_in_log(idle)?.saturating_sub(copied.unsigned_abs())));
        }
        // The first try can take long for the copying alone.
        if *deadline.get_or_insert_with(|| Instant::now() + WAIT_FOR_READERS) < Instant::now() {
            return Ok(None);
        }
        sleep(BETWEEN_CHECKPOINTS);
    }
}

/// Each page is judged again, since it may have changed.
fn blank(transaction: &Connection, pages: impl Iterator<Item = i64>) -> Step<()> {
    // A build without SQLite's page table never has a page to blank, and could not prepare these statements.
    let mut pages = pages.peekable();
    if pages.peek().is_none() {
        return Ok(());
    }
    let mut select = transaction.prepare("SELECT data FROM sqlite_dbpage WHERE pgno = ?")?;
    let mut update = transaction.prepare("UPDATE sqlite_dbpage SET data = ? WHERE pgno = ?")?;
    for number in pages {
        let mut page: Vec<u8> = select.query_row([number], |row| row.get(0)).optional()?.unwrap_or_default();
        if let Some(unused) = leftovers(number, &page) {
            page[unused].fill(0);
            update.execute((page, number))?;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn with_no_page_to_blank_the_page_table_is_not_needed() {
        // A file that is no database stands in for a build without that table: no statement on it can be prepared.
        let file = tempfile::NamedTempFile::new().unwrap();
        fs::write(&file, [1; 4096]).unwrap();
        let connection = Connection::open(&file).unwrap();
        assert!(blank(&connection, [2].into_iter()).is_err());
        assert!(blank(&connection, [].into_iter()).is_ok());
    }
}
