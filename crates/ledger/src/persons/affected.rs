//! The directory of affected persons. Records hold only their pseudonyms, and this says who each stands for.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use serde::{Deserialize, Serialize};
use sqlx::{AnyConnection, Row, any::AnyRow};
use whosent_analysis::{event::AffectedPerson, figures::Identity};
use whosent_evidence::{About, Hash, PartName};

use super::folded;
use crate::{
    Error, Head,
    entry::Entry,
    keys::{Keys, random},
    redact::note_change,
    store::{
        Sql,
        records::{Stored, index_of},
        sql,
    },
    system_of,
};

const PSEUDONYM_PREFIX: &str = "p-";
const PSEUDONYM_BYTES: usize = 8;
/// Of names, and of addresses. A source that keeps sending new ones must not grow a row without end.
const MAX_SPELLINGS: usize = 16;
const ROWS_PER_STATEMENT: usize = 200;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Affected {
    pub pseudonym: String,
    pub identity: Identity,
    pub names: BTreeSet<String>,
    /// As sources stated them, in lower case. Nobody verified them.
    pub emails: BTreeSet<String>,
    /// Set once their erasure is asked for. Later records about them get a new pseudonym.
    pub is_retired: bool,
}

impl Affected {
    pub fn names(&self) -> impl Iterator<Item = &str> {
        [&self.identity.0].into_iter().chain(&self.names).chain(&self.emails).map(String::as_str)
    }

    pub fn is(&self, (subject, issuer): &Identity) -> bool {
        folded(&self.identity.0) == folded(subject) && self.identity.1 == *issuer
    }

    fn new(person: &AffectedPerson) -> Result<Self, Error> {
        Ok(Self {
            pseudonym: format!("{PSEUDONYM_PREFIX}{}", hex::encode(random::<PSEUDONYM_BYTES>()?)),
            identity: (person.subject.clone(), person.issuer.clone()),
            names: BTreeSet::new(),
            emails: BTreeSet::new(),
            is_retired: false,
        })
    }

    /// Returns whether it learnt anything.
    fn learn(&mut self, person: &AffectedPerson) -> bool {
        let add = |known: &mut BTreeSet<String>, new: Option<String>| {
            known.len() < MAX_SPELLINGS && new.is_some_and(|new| known.insert(new))
        };
        add(&mut self.names, person.name.clone())
            | add(&mut self.emails, person.email.as_deref().map(str::to_lowercase))
    }

    fn from_row(row: &AnyRow, keys: &Keys) -> Result<Self, Error> {
        let pseudonym: &str = row.try_get("pseudonym")?;
        let person = keys.unseal(row.try_get("sealed")?, place(pseudonym));
        person.ok_or_else(|| Error::Damaged(format!("the entry of the affected person {pseudonym} was altered")))
    }
}

pub(crate) fn is_pseudonym(text: &str) -> bool {
    let digits = text.strip_prefix(PSEUDONYM_PREFIX).unwrap_or_default();
    digits.len() == 2 * PSEUDONYM_BYTES && digits.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// Gives each entry that is about someone its `about` part. The entries are about to be appended to that log.
pub(crate) async fn add_parts(
    transaction: &mut AnyConnection,
    keys: &Keys,
    head: &Head,
    entries: &mut [Entry],
) -> Result<(), Error> {
    let subjects: BTreeSet<&str> =
        entries.iter().flat_map(|entry| &entry.about).map(|one| one.subject.as_str()).collect();
    if subjects.is_empty() {
        return Ok(());
    }
    let key_of = |subject: &str, issuer: &Option<String>| (folded(subject), issuer.clone());
    let found =
        find(transaction, keys, head, Vec::from_iter(subjects)).await?.into_iter().filter(|one| !one.is_retired);
    let mut known: HashMap<Identity, Affected> =
        found.map(|one| (key_of(&one.identity.0, &one.identity.1), one)).collect();
    let (mut changed, mut rows) = (BTreeMap::new(), Vec::new());
    for (entry, index) in entries.iter_mut().zip(head.checkpoint.size..) {
        let mut pseudonyms = BTreeSet::new();
        for person in &entry.about {
            let key = key_of(&person.subject, &person.issuer);
            let stored = known.remove(&key);
            let is_new = stored.is_none();
            let mut affected = stored.map_or_else(|| Affected::new(person), Ok)?;
            if affected.learn(person) || is_new {
                changed.insert(affected.pseudonym.clone(), affected.clone());
            }
            pseudonyms.insert(affected.pseudonym.clone());
            known.insert(key, affected);
        }
        let group = entry.joins.unwrap_or(index);
        rows.extend(pseudonyms.iter().map(|pseudonym| sql!("(?, ?, ?, ?)", head.id, index, pseudonym.as_str(), group)));
        let about = (!pseudonyms.is_empty()).then(|| About { pseudonyms: Vec::from_iter(pseudonyms) });
        entry.add(PartName::About, about, keys)?;
    }
    save(transaction, keys, head, Vec::from_iter(changed.into_values())).await?;
    insert(transaction, "INSERT INTO affected_records VALUES ", rows, "").await
}

/// Those whose subject or address is one of these texts, in any letter case.
pub(crate) async fn find(
    connection: &mut AnyConnection,
    keys: &Keys,
    head: &Head,
    texts: Vec<&str>,
) -> Result<Vec<Affected>, Error> {
    let mut found = Vec::new();
    for chunk in texts.chunks(ROWS_PER_STATEMENT) {
        let which = sql!(" WHERE pseudonym IN (SELECT pseudonym FROM affected_keys WHERE key IN ")
            .then(Sql::list(chunk.iter().map(|text| search_key(keys, head, text))))
            .then(sql!(")"));
        each(connection, keys, which, |person| found.push(person)).await?;
    }
    Ok(found)
}

pub(crate) async fn with_pseudonyms(
    connection: &mut AnyConnection,
    keys: &Keys,
    pseudonyms: &BTreeSet<String>,
) -> Result<Vec<Affected>, Error> {
    let mut found = Vec::new();
    for chunk in Vec::from_iter(pseudonyms).chunks(ROWS_PER_STATEMENT) {
        let which = sql!(" WHERE pseudonym IN ").then(Sql::list(chunk.iter().map(|pseudonym| pseudonym.as_str())));
        each(connection, keys, which, |person| found.push(person)).await?;
    }
    Ok(found)
}

/// `which` is a `WHERE` clause.
pub(crate) async fn each(
    connection: &mut AnyConnection,
    keys: &Keys,
    which: Sql,
    mut take: impl FnMut(Affected),
) -> Result<(), Error> {
    let select = sql!("SELECT pseudonym, sealed FROM affected_persons").then(which);
    select.each(connection, |row| Affected::from_row(&row, keys).map(&mut take)).await
}

/// `head` is the system's open log, and is locked.
pub(crate) async fn save(
    transaction: &mut AnyConnection,
    keys: &Keys,
    head: &Head,
    persons: Vec<Affected>,
) -> Result<(), Error> {
    if persons.is_empty() {
        return Ok(());
    }
    let (mut rows, mut key_rows) = (Vec::new(), Vec::new());
    for person in &persons {
        let pseudonym = person.pseudonym.as_str();
        rows.push(sql!("(?, ?, ?, ?)", pseudonym, head.id, head.checkpoint.size, keys.seal(person, place(pseudonym))?));
        let texts = [&person.identity.0].into_iter().chain(&person.emails);
        key_rows.extend(texts.map(|text| sql!("(?, ?)", search_key(keys, head, text), pseudonym)));
    }
    let replace =
        " ON CONFLICT (pseudonym) DO UPDATE SET log = excluded.log, since = excluded.since, sealed = excluded.sealed";
    insert(transaction, "INSERT INTO affected_persons VALUES ", rows, replace).await?;
    insert(transaction, "INSERT INTO affected_keys VALUES ", key_rows, " ON CONFLICT DO NOTHING").await?;
    note_change(transaction, (head.id, head.checkpoint.size)).await
}

/// For records that lose their `about` part. Whoever no record is about any more leaves the directory.
pub(crate) async fn unlink(transaction: &mut AnyConnection, log: i64, indexes: &[u64]) -> Result<(), Error> {
    let delete =
        sql!("DELETE FROM affected_records WHERE log = ? AND idx IN ", log).then(Sql::list(indexes.iter().copied()));
    let rows = delete.then(sql!(" RETURNING pseudonym")).rows(transaction).await?;
    let pseudonyms: BTreeSet<String> = rows.iter().map(|row| row.try_get(0)).collect::<Result<_, _>>()?;
    let unless_linked =
        " AND NOT EXISTS (SELECT 1 FROM affected_records AS linked WHERE linked.pseudonym = gone.pseudonym)";
    delete_persons(transaction, &pseudonyms, unless_linked).await
}

/// A record that is about others too keeps these pseudonyms, which then stand for nobody.
pub(crate) async fn forget(transaction: &mut AnyConnection, pseudonyms: &BTreeSet<String>) -> Result<(), Error> {
    delete_persons(transaction, pseudonyms, "").await
}

/// The first of these rows, which are in order, whose `about` part and rows in `affected_records` differ.
pub(crate) async fn first_misfiled(
    connection: &mut AnyConnection,
    log: i64,
    rows: &[Stored],
) -> Result<Option<u64>, Error> {
    let (Some(first), Some(last)) = (rows.first(), rows.last()) else { return Ok(None) };
    let select =
        sql!("SELECT * FROM affected_records WHERE log = ? AND idx >= ? AND idx <= ?", log, first.index, last.index);
    let mut filed = BTreeSet::<(u64, String, u64)>::new();
    for row in select.rows(connection).await? {
        filed.insert((index_of(&row, "idx")?, row.try_get("pseudonym")?, index_of(&row, "head")?));
    }
    let mut signed = BTreeSet::new();
    for record in rows.iter().filter(|row| row.parts.contains_key(&PartName::About)).filter_map(Stored::record) {
        signed.extend(record.about.iter().map(|pseudonym| (record.header.index, pseudonym.clone(), record.group())));
    }
    Ok(filed.symmetric_difference(&signed).map(|&(index, ..)| index).min())
}

async fn delete_persons(
    transaction: &mut AnyConnection,
    pseudonyms: &BTreeSet<String>,
    condition: &'static str,
) -> Result<(), Error> {
    for chunk in Vec::from_iter(pseudonyms).chunks(ROWS_PER_STATEMENT) {
        for start in [
            "DELETE FROM affected_keys AS gone WHERE pseudonym IN ",
            "DELETE FROM affected_persons AS gone WHERE pseudonym IN ",
        ] {
            let these = Sql::list(chunk.iter().map(|pseudonym| pseudonym.as_str()));
            sql!(start).then(these).then(sql!(condition)).run(transaction).await?;
        }
    }
    Ok(())
}

async fn insert(
    transaction: &mut AnyConnection,
    start: &'static str,
    rows: Vec<Sql>,
    end: &'static str,
) -> Result<(), Error> {
    for chunk in rows.chunks(ROWS_PER_STATEMENT) {
        let Some(values) = Sql::join(chunk.iter().cloned(), ", ") else { continue };
        sql!(start).then(values).then(sql!(end)).run(transaction).await?;
    }
    Ok(())
}

fn search_key(keys: &Keys, head: &Head, text: &str) -> Hash {
    keys.identify(&["affected", system_of(&head.name), &text.to_lowercase()])
}

fn place(pseudonym: &str) -> Hash {
    Hash::of(&[b"affected/", pseudonym.as_bytes()])
}
