//! The small file beside the database that says how far it is swept. Its lock gives one sweep at a time its turn.

use std::{
    fs::{self, File, OpenOptions},
    io::{self, ErrorKind, Seek},
    path::{Path, PathBuf},
    time::SystemTime,
};

use serde::{Deserialize, Serialize};

use crate::engine::sqlite::{beside, open_beside, try_lock};

const SUFFIX: &str = "-sweep";

/// A place in the write-ahead log.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct Position {
    pub salt: Option<[u8; 8]>,
    pub frames: u64,
}

/// Says that only pages that were written after that position can have leftovers.
#[derive(Serialize, Deserialize)]
struct Mark {
    position: Position,
    /// Only a checkpoint changes the database's file. One that was not a sweep's may have passed unread frames.
    modified: SystemTime,
}

pub struct Turn {
    lock: File,
    database: PathBuf,
}

impl Turn {
    pub(super) fn wait(database: &Path) -> io::Result<Self> {
        let turn = Self::open(database)?;
        turn.lock.lock().map(|()| turn)
    }

    pub(super) fn if_free(database: &Path) -> io::Result<Option<Self>> {
        let turn = Self::open(database)?;
        Ok(try_lock(&turn.lock)?.then_some(turn))
    }

    /// `None` unless there is a whole mark that still holds.
    pub(super) fn swept_up_to(&self) -> io::Result<Option<Position>> {
        let modified = self.modified()?;
        let mark = serde_json::from_reader::<_, Mark>(io::BufReader::new(&self.lock)).ok();
        Ok(mark.filter(|mark| mark.modified == modified).map(|mark| mark.position))
    }

    pub(super) fn leave_mark(&mut self, position: Position) -> io::Result<()> {
        let mark = Mark { position, modified: self.modified()? };
        self.lock.set_len(0)?;
        self.lock.rewind()?;
        Ok(serde_json::to_writer(&self.lock, &mark)?)
    }

    fn open(database: &Path) -> io::Result<Self> {
        Ok(Self { lock: open_beside(database, SUFFIX)?, database: database.into() })
    }

    fn modified(&self) -> io::Result<SystemTime> {
        fs::metadata(&self.database)?.modified()
    }
}

/// The file stays, since another process may be about to lock it.
pub fn discard(database: &Path) -> io::Result<()> {
    match OpenOptions::new().write(true).truncate(true).open(beside(database, SUFFIX)) {
        Err(error) if error.kind() != ErrorKind::NotFound => Err(error),
        _ => Ok(()),
    }
}
