//! A transaction in which Whosent adds records of its own to one log, with whatever else they stand for.

use serde::{Serialize, de::DeserializeOwned};
use sqlx::{Any, AnyConnection, Row, Transaction, any::AnyRow};
use whosent_evidence::{Facts, Hash, Kind, PartName, Person};

use crate::{
    Error, Head, Ledger, Viewer,
    append::LockedLog,
    entry::{Entry, OWN_SOURCE},
    ingest::summarise,
    redact::Redactor,
    store::{Sql, records::index_of, sql},
    system_of,
};

pub(crate) struct Writing {
    pub ledger: Ledger,
    pub transaction: Transaction<'static, Any>,
    pub log: LockedLog,
    pub redactor: Redactor,
    /// The predecessor that the records are about, if they are not about the log that takes them.
    closed: Option<Head>,
    entries: Vec<Entry>,
}

/// The present state of something that a record began, such as a grant. It is stored encrypted, under that record's
/// index, and each change to it is a further record.
pub(crate) trait Case: Serialize + DeserializeOwned + Send + Sync {
    const KIND: Kind;
}

impl Writing {
    pub async fn begin(ledger: &Ledger, system: &str) -> Result<Self, Error> {
        let redactor = ledger.redactor(system).await?;
        Ok(Self { redactor, ..Self::within(ledger, ledger.0.database.write().await?, system).await? })
    }

    /// What is done to a closed log goes on record in its successor.
    pub async fn about(ledger: &Ledger, head: &Head) -> Result<Self, Error> {
        let closed = head.is_closed().then(|| head.clone());
        Ok(Self { closed, ..Self::begin(ledger, system_of(&head.name)).await? })
    }

    /// It knows none of the system's names or rules of redaction.
    pub async fn within(ledger: &Ledger, mut transaction: Transaction<'static, Any>, log: &str) -> Result<Self, Error> {
        let (log, redactor) = (LockedLog::lock(ledger, &mut transaction, log).await?, Redactor::default());
        Ok(Self { ledger: ledger.clone(), transaction, log, redactor, closed: None, entries: Vec::new() })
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
        let keys = &self.ledger.0.keys;
        let mut entry = Entry::new(kind, Facts { source: Some(OWN_SOURCE.into()), ..facts }, person, keys)?;
        entry.add(PartName::Summary, Some(summarise(&self.redactor.readable(text))), keys)?;
        Ok(entry)
    }

    /// Records what someone did, to the case that record `about` began if there is one. Returns the index.
    pub fn deed(
        &mut self,
        (kind, change): (Kind, &str),
        by: &Viewer,
        deed: &str,
        about: Option<u64>,
    ) -> Result<u64, Error> {
        let mut entry = Entry::own(kind, change, by, deed, &self.ledger.0.keys)?;
        entry.facts.refs.extend(about);
        Ok(self.push(entry))
    }

    pub async fn case<T: Case>(&mut self, index: u64) -> Result<T, Error> {
        let log = self.log_id();
        let found = self.ledger.cases_where(&mut self.transaction, log, sql!(" AND idx = ?", index)).await?.pop();
        found.map(|(_, case)| case).ok_or_else(|| Error::NotFound(format!("record {index} began no {}", T::KIND)))
    }

    pub async fn cases<T: Case>(&mut self) -> Result<Vec<(u64, T)>, Error> {
        let log = self.log_id();
        self.ledger.cases(&mut self.transaction, log).await
    }

    pub async fn save<T: Case>(&mut self, index: u64, case: &T) -> Result<(), Error> {
        let log = self.log_id();
        self.ledger.save_case(&mut self.transaction, (log, index), case).await
    }

    pub async fn commit(self) -> Result<(), Error> {
        self.commit_for_head().await.map(drop)
    }

    /// Returns the head of the subject.
    pub async fn commit_for_head(self) -> Result<Head, Error> {
        let (head, _) = self.log.commit(self.transaction, self.entries).await?;
        Ok(self.closed.unwrap_or(head))
    }

    /// Hands the transaction on, for another log. Whoever commits it puts the head in the journal.
    pub async fn append(mut self) -> Result<(Transaction<'static, Any>, Head), Error> {
        let (head, _) = self.log.append(&mut self.transaction, self.entries).await?;
        Ok((self.transaction, head))
    }
}

impl Ledger {
    pub(crate) async fn save_case<T: Case>(
        &self,
        transaction: &mut AnyConnection,
        (log, index): (i64, u64),
        case: &T,
    ) -> Result<(), Error> {
        let insert = sql!(
            "INSERT INTO cases VALUES (?, ?, ?, ?) ON CONFLICT (log, kind, idx) DO UPDATE SET sealed = excluded.sealed",
            log,
            T::KIND.as_str(),
            index,
            self.0.keys.seal(case, place::<T>(log, index))?
        );
        insert.run(transaction).await.map(drop)
    }

    /// Newest first, each with the index of the record that began it.
    pub(crate) async fn cases<T: Case>(
        &self,
        connection: &mut AnyConnection,
        log: i64,
    ) -> Result<Vec<(u64, T)>, Error> {
        self.cases_where(connection, log, sql!(" ORDER BY idx DESC")).await
    }

    pub(crate) async fn cases_where<T: Case>(
        &self,
        connection: &mut AnyConnection,
        log: i64,
        rest: Sql,
    ) -> Result<Vec<(u64, T)>, Error> {
        let open = |row: &AnyRow| {
            let index = index_of(row, "idx")?;
            let case = self.0.keys.unseal(row.try_get("sealed")?, place::<T>(log, index));
            Ok((index, case.ok_or_else(|| Error::Damaged(format!("the {} of record {index} was altered", T::KIND)))?))
        };
        let select = sql!("SELECT idx, sealed FROM cases WHERE log = ? AND kind = ?", log, T::KIND.as_str());
        select.then(rest).rows(connection).await?.iter().map(open).collect()
    }
}

fn place<T: Case>(log: i64, index: u64) -> Hash {
    Hash::of(&[format!("case/{}/{log}/{index}", T::KIND).as_bytes()])
}
