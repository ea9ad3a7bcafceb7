//! A transaction in which Whosent adds records of its own to one log, with whatever else they stand for.

use whosent_analysis::Change;
use whosent_evidence::{Facts, Kind, PartName, Person};
use whosent_store::{Head, Transaction, system_of};

use crate::{
    Error, Ledger, OwnSentences,
    actor::Actor,
    append::LockedLog,
    cases::{self, Case},
    entry::{Entry, OWN_SOURCE},
    limits::summarise,
    masking::{self, Redactor},
};

pub struct LogTransaction {
    pub ledger: Ledger,
    pub database: Transaction,
    pub log: LockedLog,
    pub redactor: Redactor,
    /// The predecessor that the records are about, if they are not about the log that takes them.
    closed: Option<Head>,
    entries: Vec<Entry>,
}

impl LogTransaction {
    pub async fn begin(ledger: &Ledger, system: &str) -> Result<Self, Error> {
        let redactor = match ledger.2 {
            OwnSentences::RulesAndNames => masking::redactor(ledger, system).await?,
            OwnSentences::Rules => masking::redactor_without_names(ledger, system).await?,
        };
        Ok(Self { redactor, ..Self::within(ledger, ledger.transaction().await?, system).await? })
    }

    /// What is done to a closed log goes on record in its successor.
    pub async fn about(ledger: &Ledger, head: &Head) -> Result<Self, Error> {
        let closed = head.is_closed().then(|| head.clone());
        Ok(Self { closed, ..Self::begin(ledger, system_of(&head.name)).await? })
    }

    /// The transaction knows none of the system's names or rules of redaction.
    pub async fn within(ledger: &Ledger, mut transaction: Transaction, log: &str) -> Result<Self, Error> {
        let log = LockedLog::lock(ledger, &mut transaction, log).await?;
        let redactor = Redactor::default();
        Ok(Self { ledger: ledger.clone(), database: transaction, log, redactor, closed: None, entries: Vec::new() })
    }

    /// The log whose rows and cases are worked on.
    pub fn subject(&self) -> &Head {
        self.closed.as_ref().unwrap_or(self.log.head())
    }

    pub fn log_id(&self) -> i64 {
        self.subject().id
    }

    /// Returns the index that it will have.
    pub fn push(&mut self, mut entry: Entry) -> u64 {
        // Under its own kind, a verifier would take its indexes for those of this log.
        if let Some(closed) = &self.closed {
            entry.facts.change = Some(std::mem::replace(&mut entry.kind, Kind::Succession).to_string());
            entry.facts.resource = Some(closed.checkpoint.origin.clone());
        }
        self.entries.push(entry);
        self.log.head().checkpoint.size + self.entries.len() as u64 - 1
    }

    /// `text` is masked as a source's would be.
    pub fn entry(&self, kind: Kind, facts: Facts, person: Option<Person>, text: &str) -> Result<Entry, Error> {
        let keys = self.ledger.keys();
        let mut entry = Entry::new(kind, Facts { source: Some(OWN_SOURCE.into()), ..facts }, person, keys)?;
        entry.add(PartName::Summary, Some(summarise(&self.redactor.readable(text))), keys)?;
        Ok(entry)
    }

    /// Records what someone did, to the case that record `about` began if there is one. Returns the index.
    pub fn deed(
        &mut self,
        kind: Kind,
        change: Change,
        by: &Actor,
        deed: &str,
        about: Option<u64>,
    ) -> Result<u64, Error> {
        let mut entry = Entry::own(kind, change, by, deed, self.ledger.keys())?;
        entry.facts.refs.extend(about);
        Ok(self.push(entry))
    }

    pub async fn case<T: Case>(&mut self, index: u64) -> Result<T, Error> {
        let log = self.log_id();
        let found = cases::at(&self.ledger, &mut self.database, log, index).await?;
        found.ok_or_else(|| Error::NotFound(format!("record {index} began no {}", T::KIND)))
    }

    pub async fn cases<T: Case>(&mut self) -> Result<Vec<(u64, T)>, Error> {
        let log = self.log_id();
        cases::all(&self.ledger, &mut self.database, log).await
    }

    pub async fn save<T: Case>(&mut self, index: u64, case: &T) -> Result<(), Error> {
        let log = self.log_id();
        cases::save(&self.ledger, &mut self.database, log, index, case).await
    }

    pub async fn commit(self) -> Result<(), Error> {
        self.commit_for_head().await.map(drop)
    }

    /// Returns the head of the subject.
    pub async fn commit_for_head(self) -> Result<Head, Error> {
        let (head, _) = self.log.commit(self.database, self.entries).await?;
        Ok(self.closed.unwrap_or(head))
    }

    /// Hands the transaction on, for another log. Whoever commits it puts the head in the journal.
    pub async fn append(mut self) -> Result<(Transaction, Head), Error> {
        let (head, _) = self.log.append(&mut self.database, self.entries).await?;
        Ok((self.database, head))
    }
}
