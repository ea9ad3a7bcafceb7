//! A record that has no place in a log yet.

use std::collections::BTreeMap;

use serde::Serialize;
use whosent_analysis::{Change, PartState, Record, event::AffectedPerson};
use whosent_evidence::{Facts, Hash, Header, Kind, Part, PartName, Person, SALT_BYTES, Timestamp};
use whosent_redact::without_secrets;
use whosent_store::records::{Columns, EventKeys};

use crate::{
    Error,
    actor::Actor,
    keys::{Keys, random},
    limits::summarise,
};

/// The `source` of what Whosent writes about itself. No ingest key can have this name.
pub const OWN_SOURCE: &str = "whosent";

#[derive(Clone)]
pub struct Entry {
    pub kind: Kind,
    pub time: Option<Timestamp>,
    /// Becomes a part last, since its `refs` and `claimed_time` depend on the record's place.
    pub facts: Facts,
    pub person: Option<Person>,
    /// These persons get their pseudonyms, and so become a part, under the log's lock.
    pub about: Vec<AffectedPerson>,
    pub parts: BTreeMap<PartName, SaltedPart>,
    pub keys: EventKeys,
    /// The first record that reports the same.
    pub joins: Option<u64>,
    /// Set if other reports bear on them.
    pub columns: Option<Box<Columns>>,
}

#[derive(Clone)]
pub struct SaltedPart {
    pub commitment: Hash,
    pub stored: Vec<u8>,
}

/// A record's kind, its `change` and the end of its sentence.
pub type Deed = (Kind, Change, String);

impl Entry {
    pub fn new(kind: Kind, facts: Facts, person: Option<Person>, keys: &Keys) -> Result<Self, Error> {
        let mut entry = Self {
            kind,
            time: None,
            facts,
            person: person.clone(),
            about: Vec::new(),
            parts: BTreeMap::new(),
            keys: EventKeys::default(),
            joins: None,
            columns: None,
        };
        entry.add(PartName::Person, person, keys)?;
        Ok(entry)
    }

    /// What someone did to Whosent itself. `deed` continues a sentence that starts with who they are.
    pub fn own(kind: Kind, change: Change, by: &Actor, deed: &str, keys: &Keys) -> Result<Self, Error> {
        let facts = Facts { source: Some(OWN_SOURCE.into()), change: Some(change.to_string()), ..Facts::default() };
        let mut entry = Self::new(kind, facts, by.person(), keys)?;
        let who = by.in_words();
        entry.add(PartName::Summary, Some(summarise(&without_secrets(&format!("{who} {deed}.")))), keys)?;
        Ok(entry)
    }

    /// The record that it will be at that index, as far as comparing and folding need it.
    pub fn preview(&self, index: u64) -> Record {
        let occurred = self.time.unwrap_or(Timestamp::MAX);
        let header = Header {
            v: Header::VERSION,
            log: String::new(),
            index,
            joins: self.joins,
            prev: Hash::ZERO,
            kind: self.kind.to_string(),
            recorded: occurred,
            occurred,
            parts: BTreeMap::new(),
            next_key: None,
        };
        let about = (!self.about.is_empty()).then_some(&PartName::About);
        Record {
            header,
            leaf_hash: Hash::ZERO,
            facts: Some(self.facts.clone()),
            person: self.person.clone(),
            about: Vec::new(),
            summary: None,
            corrections: Vec::new(),
            parts: self.parts.keys().chain(about).map(|name| (name.to_string(), PartState::Disclosed)).collect(),
            reports: Vec::new(),
            token_agents: Vec::new(),
        }
    }

    pub fn add(&mut self, name: PartName, content: Option<impl Serialize>, keys: &Keys) -> Result<(), Error> {
        let Some(content) = content else { return Ok(()) };
        self.parts.insert(name, SaltedPart::new(name, &content, keys)?);
        Ok(())
    }
}

impl SaltedPart {
    pub fn new(name: PartName, content: &impl Serialize, keys: &Keys) -> Result<Self, Error> {
        let data = serde_json::to_string(content).map_err(Error::internal)?;
        let salt = random::<SALT_BYTES>()?;
        let commitment = Part::commit(&salt, &data);
        let plain = [&salt, data.as_bytes()].concat();
        Ok(Self { commitment, stored: keys.store_part(name, plain, commitment)? })
    }
}
