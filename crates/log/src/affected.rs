//! The directory of affected persons. Records hold only their pseudonyms, and this says who each stands for.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use serde::{Deserialize, Serialize};
use whosent_analysis::{event::AffectedPerson, figures::Identity};
use whosent_evidence::{About, Hash, PartName};
use whosent_store as store;
use whosent_store::{
    Connection, Head, LogId, Transaction,
    affected::{Link, SealedPerson, Which},
    records::Stored,
    system_of,
};

use crate::{
    Error,
    entry::Entry,
    keys::{Keys, random},
    names::folded,
};

const PSEUDONYM_PREFIX: &str = "p-";
const PSEUDONYM_BYTES: usize = 8;
/// Of names, and of addresses. A source that keeps sending new ones must not grow a row without end.
const MAX_SPELLINGS: usize = 16;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Affected {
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

    pub(crate) fn unseal(pseudonym: &str, sealed: &[u8], keys: &Keys) -> Result<Self, Error> {
        let person = keys.unseal(sealed, place(pseudonym));
        person.ok_or_else(|| Error::Damaged(format!("the entry of the affected person {pseudonym} was altered")))
    }
}

pub fn is_pseudonym(text: &str) -> bool {
    let digits = text.strip_prefix(PSEUDONYM_PREFIX).unwrap_or_default();
    digits.len() == 2 * PSEUDONYM_BYTES && digits.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// Gives each entry that is about someone its `about` part. The entries are about to be appended to that log.
/// Returns whether anyone is new, or has a new name.
pub(crate) async fn add_parts(
    transaction: &mut Transaction,
    keys: &Keys,
    head: &Head,
    entries: &mut [Entry],
) -> Result<bool, Error> {
    let subjects: BTreeSet<&str> =
        entries.iter().flat_map(|entry| &entry.about).map(|one| one.subject.as_str()).collect();
    if subjects.is_empty() {
        return Ok(false);
    }
    let key_of = |subject: &str, issuer: &Option<String>| (folded(subject), issuer.clone());
    let found =
        find(transaction, keys, head, Vec::from_iter(subjects)).await?.into_iter().filter(|one| !one.is_retired);
    let mut known: HashMap<Identity, Affected> =
        found.map(|one| (key_of(&one.identity.0, &one.identity.1), one)).collect();
    let mut changed = BTreeMap::new();
    let mut rows = Vec::new();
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
        rows.extend(pseudonyms.iter().map(|pseudonym| Link { index, pseudonym: pseudonym.clone(), group }));
        let about = (!pseudonyms.is_empty()).then(|| About { pseudonyms: Vec::from_iter(pseudonyms) });
        entry.add(PartName::About, about, keys)?;
    }
    let has_changed = !changed.is_empty();
    save(transaction, keys, head, Vec::from_iter(changed.into_values())).await?;
    store::affected::link(transaction, head.id, rows).await?;
    Ok(has_changed)
}

/// Those whose subject or address is one of these texts, in any letter case.
pub async fn find(
    connection: &mut Connection,
    keys: &Keys,
    head: &Head,
    texts: Vec<&str>,
) -> Result<Vec<Affected>, Error> {
    let search_keys: Vec<Hash> = texts.iter().map(|text| search_key(keys, head, text)).collect();
    let mut found = Vec::new();
    each(connection, keys, Which::Keys(&search_keys), |person| found.push(person)).await?;
    Ok(found)
}

pub async fn with_pseudonyms(
    connection: &mut Connection,
    keys: &Keys,
    pseudonyms: &BTreeSet<String>,
) -> Result<Vec<Affected>, Error> {
    let mut found = Vec::new();
    each(connection, keys, Which::Pseudonyms(pseudonyms), |person| found.push(person)).await?;
    Ok(found)
}

pub async fn each(
    connection: &mut Connection,
    keys: &Keys,
    which: Which<'_>,
    mut take: impl FnMut(Affected),
) -> Result<(), Error> {
    store::affected::each(connection, which, |pseudonym, sealed| {
        Affected::unseal(pseudonym, sealed, keys).map(&mut take)
    })
    .await
}

/// `head` is the system's open log, and is locked.
pub async fn save(
    transaction: &mut Transaction,
    keys: &Keys,
    head: &Head,
    persons: Vec<Affected>,
) -> Result<(), Error> {
    if persons.is_empty() {
        return Ok(());
    }
    let seal = |person: &Affected| {
        let texts = [&person.identity.0].into_iter().chain(&person.emails);
        Ok(SealedPerson {
            pseudonym: person.pseudonym.clone(),
            sealed: keys.seal(person, place(&person.pseudonym))?,
            keys: texts.map(|text| search_key(keys, head, text)).collect(),
        })
    };
    let sealed = persons.iter().map(seal).collect::<Result<_, Error>>()?;
    Ok(store::affected::save(transaction, head, sealed).await?)
}

/// The first of these rows, which are in order, whose `about` part and rows in `affected_records` differ.
pub(crate) async fn first_misfiled(
    connection: &mut Connection,
    log: LogId,
    rows: &[Stored],
) -> Result<Option<u64>, Error> {
    let (Some(first), Some(last)) = (rows.first(), rows.last()) else { return Ok(None) };
    let filed = store::affected::links(connection, log, first.index..last.index + 1).await?;
    let mut signed = BTreeSet::new();
    for record in rows
        .iter()
        .filter(|row| row.parts.contains_key(&PartName::About))
        .filter_map(|row| row.record_without_summary())
    {
        signed.extend(record.about.iter().map(|pseudonym| Link {
            index: record.header.index,
            pseudonym: pseudonym.clone(),
            group: record.group(),
        }));
    }
    Ok(filed.symmetric_difference(&signed).map(|link| link.index).min())
}

fn search_key(keys: &Keys, head: &Head, text: &str) -> Hash {
    keys.identify(&["affected", system_of(&head.name), &text.to_lowercase()])
}

fn place(pseudonym: &str) -> Hash {
    Hash::of(&[b"affected/", pseudonym.as_bytes()])
}
