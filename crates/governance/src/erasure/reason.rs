//! Masks the reason for an erasure. A command has no names in memory, and would take longer to load a million than to
//! erase. So it reads only those that the word filters do not rule out of the reason.

use std::collections::BTreeSet;

use whosent_analysis::Record;
use whosent_evidence::Kind;
use whosent_log::{Error, Ledger, affected, heads, masking};
use whosent_store::{Head, system_of};

use super::{search, word_filters};
use crate::wording::stated;

/// If more than one record in so many would have to be read, it is quicker to load all names.
const RECORDS_PER_READ: u64 = 8;

/// The senders and the affected persons of some records.
#[derive(Default)]
pub(super) struct Persons {
    names: BTreeSet<String>,
    pseudonyms: BTreeSet<String>,
}

impl Persons {
    pub fn add(&mut self, record: &Record) {
        let sender = record.person.as_ref().filter(|_| record.header.known_kind().is_some_and(Kind::is_about_agents));
        self.names.extend(sender.into_iter().flat_map(|person| [person.subject.clone(), person.label().into()]));
        self.pseudonyms.extend(record.about.iter().cloned());
    }

    /// With their subjects and addresses.
    pub async fn names(mut self, ledger: &Ledger) -> Result<BTreeSet<String>, Error> {
        for person in
            affected::with_pseudonyms(&mut ledger.connection().await?, ledger.keys(), &self.pseudonyms).await?
        {
            self.names.extend(person.names().map(Into::into));
        }
        Ok(self.names)
    }
}

pub(super) async fn masked(ledger: &Ledger, head: &Head, typed: &str) -> Result<String, Error> {
    let system = system_of(&head.name);
    let rules = masking::redactor_without_names(ledger, system).await?;
    // This refuses one that is too long, before any work is done for it.
    stated(&rules, "a reason", typed)?;
    let names = match masking::has_names_loaded(ledger, head) {
        true => None,
        false => names_that_may_be_in(ledger, head, &rules.without_secrets(typed)).await?,
    };
    let redactor = match names {
        Some(names) => rules.knowing(names.iter().map(String::as_str)),
        None => masking::redactor(ledger, system).await?,
    };
    stated(&redactor, "a reason", typed)
}

/// `None` if the filters rule out too little.
async fn names_that_may_be_in(ledger: &Ledger, head: &Head, text: &str) -> Result<Option<BTreeSet<String>>, Error> {
    let mut persons = Persons::default();
    for log in heads::of_system(ledger, head).await? {
        let indexes = word_filters::records_of_persons_in(ledger, &log, text).await?;
        if indexes.len() * RECORDS_PER_READ > log.checkpoint.size {
            return Ok(None);
        }
        search::each_record(ledger, log.id, indexes.into_iter(), |_, record| persons.add(record)).await?;
    }
    persons.names(ledger).await.map(Some)
}
