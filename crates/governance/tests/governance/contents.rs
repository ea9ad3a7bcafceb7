//! What someone who holds the data folder and its keys can find in it.

use std::collections::BTreeMap;

use chacha20poly1305::{
    KeyInit, XChaCha20Poly1305,
    aead::{Aead, Payload},
};
use serde_json::Value;
use sqlx::Row;
use strum::VariantArray;
use whosent_evidence::{Hash, PartName, SALT_BYTES};

use crate::support::*;

fn decrypt(world: &World, stored: &[u8], place: Hash) -> Vec<u8> {
    let key = std::fs::read_to_string(world.folder.path().join("keys/storage.key")).unwrap();
    let cipher = XChaCha20Poly1305::new_from_slice(&hex::decode(key.trim()).unwrap()).unwrap();
    let (nonce, sealed) = stored.split_first_chunk::<24>().unwrap();
    cipher.decrypt(&(*nonce).into(), Payload { msg: sealed, aad: &place.0 }).unwrap()
}

/// The tables, and the summaries that every reader is shown.
pub async fn dump(world: &World) -> String {
    tables(world).await + &String::from_utf8_lossy(&decrypted_parts(world, "summary").await)
}

/// Every text and every byte string in every table.
pub async fn tables(world: &World) -> String {
    let tables = match world.database {
        Some(_) => "SELECT tablename::text FROM pg_tables WHERE schemaname = 'public' AND tablename NOT LIKE '%sqlx%'",
        None => "SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE '%sqlx%'",
    };
    let mut all = String::new();
    for table in world.sql(tables).await {
        let table: String = table.get(0);
        let columns = if table == "search_index" { "CAST(codes AS TEXT)" } else { "*" };
        for row in world.sql(&format!("SELECT {columns} FROM {table}")).await {
            for column in 0..row.len() {
                let bytes = row.try_get::<Vec<u8>, _>(column).or(row.try_get(column).map(String::into_bytes));
                all += &String::from_utf8_lossy(&bytes.unwrap_or_default());
            }
        }
    }
    all
}

async fn decrypted_parts(world: &World, columns: &str) -> Vec<u8> {
    let mut all = Vec::new();
    for row in world.sql(&format!("SELECT log, idx, {columns} FROM records")).await {
        let stored = world.stored(row.get(0), row.get::<i64, _>(1) as u64).await;
        for (part, commitment) in stored.header.parse().unwrap().parts {
            let place = if part == "summary" { Hash::of(&[b"summary/", &commitment.0]) } else { commitment };
            all.extend(
                row.try_get(part.as_str())
                    .ok()
                    .flatten()
                    .iter()
                    .flat_map(|stored: &Vec<u8>| decrypt(world, stored, place)),
            );
        }
    }
    all
}

/// Every encrypted part, case and affected person.
pub async fn decrypted(world: &World) -> String {
    let mut all = decrypted_parts(world, "summary, proof, digest, detail, transport").await;
    for row in world.sql("SELECT kind, log, idx, sealed FROM cases").await {
        let place = format!("case/{}/{}/{}", row.get::<String, _>(0), row.get::<i64, _>(1), row.get::<i64, _>(2));
        all.extend(decrypt(world, row.get(3), Hash::of(&[place.as_bytes()])));
    }
    for row in world.sql("SELECT pseudonym, sealed FROM affected_persons").await {
        all.extend(decrypt(world, row.get(1), Hash::of(&[b"affected/", row.get::<&str, _>(0).as_bytes()])));
    }
    String::from_utf8_lossy(&all).into()
}

/// In lower case: the files, the tables, and all that is encrypted in them.
pub async fn everything(world: &World) -> String {
    [files(world), dump(world).await, decrypted(world).await].concat().to_lowercase()
}

/// The stored bytes of each part of the system's records, by record and part.
pub async fn stored_parts(world: &World) -> BTreeMap<(u64, PartName), Vec<u8>> {
    let mut parts = BTreeMap::new();
    for row in
        world.sql(&format!("SELECT * FROM records WHERE log = (SELECT id FROM logs WHERE name = '{SYSTEM}')")).await
    {
        for &part in PartName::VARIANTS {
            let bytes: Option<Vec<u8>> = row.get(part.as_str());
            parts.extend(bytes.map(|bytes| ((row.get::<i64, _>("idx") as u64, part), bytes)));
        }
    }
    parts
}

pub async fn decrypted_detail(world: &World, index: u64) -> Value {
    let stored: Vec<u8> = world.sql(&format!("SELECT detail FROM records WHERE {}", row(index as i64))).await[0].get(0);
    serde_json::from_slice(&decrypt(world, &stored, world.record(index).await.header.parts["detail"])[SALT_BYTES..])
        .unwrap()
}

/// The bytes of SQLite's files, read by another process: closing one here would drop the ledger's locks on it.
pub fn files(world: &World) -> String {
    let output = std::process::Command::new("find")
        .arg(world.folder.path())
        .args(["-type", "f", "-exec", "cat", "{}", "+"])
        .output();
    String::from_utf8_lossy(&output.unwrap().stdout).into()
}
