//! The least that each piece of work could cost, on one thread and straight on the libraries.

use std::{
    fs::File,
    hint::black_box,
    io::{BufRead, BufReader},
    path::Path,
    time::{Duration, Instant},
};

use anyhow::Result;
use ed25519_dalek::{Signature, Signer, SigningKey};
use rusqlite::{Connection, types::ValueRef};
use tempfile::TempDir;

use super::{
    ingest::BATCH,
    results::{per_second, percentile},
    subject::Subject,
};

/// About those of a record's header.
const SIGNED_BYTES: usize = 600;
/// It stays the same whatever the verifier does, so that ratios can be compared between versions.
const SIGNATURES_PER_BATCH: usize = 256;

/// The mean size of the values in one of the newest records' rows.
pub fn row_bytes(subject: &Subject) -> Result<usize> {
    let database = Connection::open(subject.sqlite_file())?;
    let mut select = database.prepare("SELECT * FROM records ORDER BY rowid DESC LIMIT 500")?;
    let columns = select.column_count();
    let size = |value: ValueRef<'_>| value.as_bytes().map_or(if value == ValueRef::Null { 0 } else { 8 }, <[u8]>::len);
    let sizes = select
        .query_map([], |row| (0..columns).map(|column| row.get_ref(column).map(size)).sum::<Result<usize, _>>())?;
    let sizes: Vec<usize> = sizes.collect::<Result<_, _>>()?;
    Ok(sizes.iter().sum::<usize>() / sizes.len().max(1))
}

pub fn database_bytes(subject: &Subject) -> Result<u64> {
    let select = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size";
    Ok(Connection::open(subject.sqlite_file())?.query_row(select, [], |row| row.get::<_, i64>(0))?.cast_unsigned())
}

/// Rows in a second, into a table with no index.
pub fn sign_and_insert(folder: &Path, row_bytes: usize, rows: u64) -> Result<f64> {
    let (_folder, mut database) = durable_table(folder)?;
    let key = SigningKey::from_bytes(&[1; 32]);
    let content = vec![b'x'; row_bytes.max(SIGNED_BYTES)];
    let start = Instant::now();
    for _ in 0..rows / BATCH {
        let transaction = database.transaction()?;
        let mut insert = transaction.prepare("INSERT INTO rows VALUES (?, ?)")?;
        for _ in 0..BATCH {
            insert.execute((
                key.sign(black_box(&content[..SIGNED_BYTES])).to_bytes(),
                &content[Signature::BYTE_SIZE..],
            ))?;
        }
        drop(insert);
        transaction.commit()?;
    }
    Ok(per_second(rows / BATCH * BATCH, start.elapsed()))
}

/// The median.
pub fn one_row_commit(folder: &Path, row_bytes: usize, commits: u64) -> Result<Duration> {
    let (_folder, database) = durable_table(folder)?;
    let content = vec![b'x'; row_bytes];
    let mut insert = database.prepare("INSERT INTO rows VALUES (NULL, ?)")?;
    let commit = |_| {
        let start = Instant::now();
        insert.execute([&content]).map(|_| start.elapsed())
    };
    Ok(percentile((0..commits).map(commit).collect::<Result<_, _>>()?, 50))
}

/// Signatures in a second.
pub fn batch_verify(signatures: u64) -> Result<f64> {
    let key = SigningKey::from_bytes(&[1; 32]);
    let batches = signatures.div_ceil(SIGNATURES_PER_BATCH as u64);
    let texts: Vec<Vec<u8>> =
        (0..=u8::MAX).cycle().take(SIGNATURES_PER_BATCH).map(|byte| vec![byte; SIGNED_BYTES]).collect();
    let messages: Vec<&[u8]> = texts.iter().map(Vec::as_slice).collect();
    let signatures: Vec<Signature> = messages.iter().map(|message| key.sign(message)).collect();
    let keys = vec![key.verifying_key(); SIGNATURES_PER_BATCH];
    let start = Instant::now();
    for _ in 0..batches {
        ed25519_dalek::verify_batch(black_box(&messages), &signatures, &keys)?;
    }
    Ok(per_second(batches * SIGNATURES_PER_BATCH as u64, start.elapsed()))
}

/// Reads each line into a `Value`.
pub fn json_pass(file: &Path) -> Result<Duration> {
    let mut input = BufReader::with_capacity(1 << 16, File::open(file)?);
    let mut line = Vec::new();
    let start = Instant::now();
    while input.read_until(b'\n', &mut line)? > 0 {
        black_box(serde_json::from_slice::<serde_json::Value>(&line)?);
        line.clear();
    }
    Ok(start.elapsed())
}

fn durable_table(folder: &Path) -> Result<(TempDir, Connection)> {
    let folder = TempDir::new_in(folder)?;
    let database = Connection::open(folder.path().join("baseline.db"))?;
    database.execute_batch(
        "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON;
         CREATE TABLE rows (signature BLOB, content BLOB)",
    )?;
    Ok((folder, database))
}
