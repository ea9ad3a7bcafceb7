//! What must outlive the database: the newest checkpoint of each log, which records were erased, and every protection.
//!
//! It points at records and accounts by number or by keyed hash, and names nobody.

pub(crate) mod protection;

use std::{
    fs::{self, File, OpenOptions},
    io::{self, BufRead, BufReader, ErrorKind, Read, Seek, Write},
    path::{Path, PathBuf},
};

use protection::Protection;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use whosent_evidence::{Hash, SignedCheckpoint, Timestamp};
use whosent_store::{Head, records::removal::Pointed};

use crate::{Error, keys::sync_folder};

const CHECKPOINT: &str = "checkpoint";
const ERASURES: &str = "erasures.jsonl";
const PROTECTIONS: &str = "protections.jsonl";

pub struct Journal(pub PathBuf);

/// Some records of one log.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Pointer {
    pub origin: String,
    /// None of them was recorded later. After a fork, other records have their indexes.
    pub until: Timestamp,
    pub ranges: Vec<(u64, u64)>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Erasure {
    /// Those parts of those records.
    Parts(Vec<String>, Pointer),
    /// Whoever those records named. Only the first release wrote these.
    Person(Vec<Pointer>),
}

impl Pointer {
    /// Those of the records that this head of their log has.
    pub fn within(&self, head: &Head) -> Pointed {
        let indexes =
            self.ranges.iter().flat_map(|&(first, last)| first..last.saturating_add(1).min(head.checkpoint.size));
        Pointed { log: head.id, indexes: indexes.collect(), until: self.until }
    }
    /// `indexes` are in order.
    pub fn to(head: &Head, indexes: &[u64]) -> Self {
        let runs = indexes.chunk_by(|one, next| one + 1 == *next);
        let ranges = runs.filter_map(|run| Some((*run.first()?, *run.last()?))).collect();
        Self { origin: head.checkpoint.origin.clone(), until: head.last_recorded, ranges }
    }
}

impl Journal {
    /// Call it after the commit, so that the journal is never ahead. The checkpoint is on disk when this returns.
    pub fn keep_checkpoint(&self, head: &Head) -> Result<(), Error> {
        let path = self.file_of(&head.checkpoint.origin);
        let write = || {
            let mut file = OpenOptions::new().read(true).write(true).create(true).truncate(false).open(&path)?;
            file.lock()?;
            let kept = read_note(&mut file)?.map(|(_, kept)| kept.claimed().size);
            // Another process may have committed later, and come here first.
            if kept.is_none_or(|size| size < head.checkpoint.size) {
                // A later note of a log is never shorter, so this leaves no tail and needs no room on a full disk.
                file.rewind()?;
                file.write_all(head.note.as_bytes())?;
                file.sync_data()?;
            }
            if kept.is_none() { sync_folder(&self.0) } else { Ok(()) }
        };
        write().map_err(Error::file(&path))
    }

    /// Call it under the log's lock. It stops a server whose database was replaced while it ran.
    pub fn require_reached_by(&self, head: &Head) -> Result<(), Error> {
        let kept = checkpoint_in(&self.file_of(&head.checkpoint.origin))?;
        match kept.as_ref().map(|(_, kept)| kept.claimed()) {
            Some(kept) if kept.size >= head.checkpoint.size && *kept != head.checkpoint => {
                Err(Error::behind(&head.name))
            }
            _ => Ok(()),
        }
    }

    /// Each with its text.
    pub fn checkpoints(&self) -> Result<Vec<(String, SignedCheckpoint)>, Error> {
        let mut all = Vec::new();
        for entry in fs::read_dir(&self.0).map_err(Error::file(&self.0))? {
            let path = entry.map_err(Error::file(&self.0))?.path();
            if path.extension().is_some_and(|extension| extension == CHECKPOINT) {
                all.extend(checkpoint_in(&path)?);
            }
        }
        Ok(all)
    }

    /// The erasure is on disk when this returns.
    pub fn keep_erasure(&self, erasure: &Erasure) -> Result<(), Error> {
        self.append(ERASURES, std::slice::from_ref(erasure))
    }

    pub fn erasures(&self) -> Result<Vec<Erasure>, Error> {
        self.lines(ERASURES)
    }

    /// The protections are on disk when this returns.
    pub fn keep_protections(&self, protections: &[Protection]) -> Result<(), Error> {
        self.append(PROTECTIONS, protections)
    }

    /// One may be there more than once.
    pub fn protections(&self) -> Result<Vec<Protection>, Error> {
        self.lines(PROTECTIONS)
    }

    fn append(&self, name: &str, lines: &[impl Serialize]) -> Result<(), Error> {
        let path = self.0.join(name);
        let write = || {
            let lines = lines.iter().map(serde_json::to_string).collect::<Result<Vec<_>, _>>()?;
            let mut file = OpenOptions::new().append(true).create(true).open(&path)?;
            // The first break ends a line that a crash cut short.
            file.write_all(format!("\n{}\n", lines.join("\n")).as_bytes())?;
            file.sync_all()?;
            sync_folder(&self.0)
        };
        write().map_err(Error::file(&path))
    }

    fn lines<T: DeserializeOwned>(&self, name: &str) -> Result<Vec<T>, Error> {
        let path = self.0.join(name);
        let read = || {
            let (Some(file), mut all) = (open_if_there(&path)?, Vec::new()) else { return Ok(Vec::new()) };
            for line in BufReader::new(file).split(b'\n') {
                match serde_json::from_slice(&line?) {
                    // The line's write did not return, so nobody was told that it was done.
                    Err(error) if error.is_eof() => {}
                    parsed => all.push(parsed?),
                }
            }
            Ok(all)
        };
        read().map_err(Error::file(&path))
    }

    fn file_of(&self, origin: &str) -> PathBuf {
        self.0.join(format!("{}.{CHECKPOINT}", Hash::of(&[origin.as_bytes()])))
    }
}

fn checkpoint_in(path: &Path) -> Result<Option<(String, SignedCheckpoint)>, Error> {
    let read = || {
        let Some(mut file) = open_if_there(path)? else { return Ok(None) };
        file.lock_shared()?;
        read_note(&mut file)
    };
    read().map_err(Error::file(path))
}

fn open_if_there(path: &Path) -> io::Result<Option<File>> {
    match File::open(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        file => file.map(Some),
    }
}

fn read_note(file: &mut File) -> io::Result<Option<(String, SignedCheckpoint)>> {
    let mut text = String::new();
    if file.read_to_string(&mut text)? == 0 {
        return Ok(None);
    }
    let note = text.parse().map_err(|error| io::Error::other(format!("it is not a checkpoint: {error}")))?;
    Ok(Some((text, note)))
}
