//! Finds the person that a request is about, across their aliases.

use std::collections::BTreeSet;

use sqlx::Row;
use whosent_analysis::figures::Identity;
use whosent_evidence::{Period, Timestamp};

use super::{Opening, erasure::own_records, needs, removal::about_agents, traces::Traces};
use crate::{
    Error, Head, KnownPerson, Ledger, Lookup, PersonQuery, Purpose, Role, Viewer,
    persons::{Selection, Sought, affected, folded, senders_where},
    store::{records::index_of, sql},
    system_of,
};

/// A person in one log.
#[derive(Debug)]
pub struct FoundPerson {
    pub system: String,
    /// What finds them, and nobody who shares their subject.
    pub query: PersonQuery,
    pub names: BTreeSet<String>,
    pub identities: BTreeSet<Identity>,
    /// What auditors know them by, as an affected person.
    pub pseudonyms: BTreeSet<String>,
    /// How many records were made in their name or are about them.
    pub records: u64,
    pub period: Period,
    pub is_restricted: bool,
    /// Each list has the newest first.
    pub openings: Vec<Opening>,
    pub lookups: Vec<Lookup>,
}

impl Ledger {
    /// Across their aliases, in each system that the viewer governs. People who share the subject are listed apart.
    /// The look is on record in each system that has them.
    pub async fn find_person(&self, by: &Viewer, query: &PersonQuery) -> Result<Vec<FoundPerson>, Error> {
        let mut found = Vec::new();
        for log in self.governed_logs(by).await? {
            let people = self.identify(&mut *self.0.database.read().await?, &log, query, Sought::Anyone).await?;
            for person in people {
                let Some(described) = self.describe(&log, &person).await? else { continue };
                self.record_lookup(by, &log, Purpose::Request, &[person]).await?;
                found.push(described);
            }
        }
        Ok(found)
    }

    /// The subjects that someone who typed this one may have meant.
    pub async fn similar_to(&self, by: &Viewer, subject: &str) -> Result<BTreeSet<String>, Error> {
        let mut similar = BTreeSet::new();
        for log in self.governed_logs(by).await? {
            similar.extend(self.similar_subjects(&mut *self.0.database.read().await?, &log, subject).await?);
        }
        Ok(similar)
    }

    /// Closed ones too.
    pub(crate) async fn governed_logs(&self, by: &Viewer) -> Result<Vec<Head>, Error> {
        if !by.is_operator() && !by.holds(Role::Compliance) {
            return Err(needs(Role::Compliance));
        }
        let readers = self.readers(by).await?;
        Ok(readers.iter().map(|reader| reader.head().clone()).filter(|head| by.governs(&head.name)).collect())
    }

    pub(super) async fn person_to_erase(&self, by: &Viewer, head: &Head, query: &PersonQuery) -> Result<Traces, Error> {
        let person = self.identify_one(head, query).await?;
        if person.selection().overlaps(&self.own_selection(by, head).await?) {
            return Err(own_records());
        }
        let traces = self.traces_of(head, &person).await?;
        // An alias or an account can outlast the last record.
        let lineage = head.lineage(&mut *self.0.database.read().await?).await?;
        for log in lineage {
            if self.describe(&log, &person).await?.is_some() {
                return Ok(traces);
            }
        }
        Err(Error::NotFound(format!(
            "{} has no record of a person with the subject \"{:.200}\"",
            head.name,
            query.to_string()
        )))
    }

    /// Those who may be the erased person under another subject.
    pub(super) async fn similar_persons(
        &self,
        head: &Head,
        query: &PersonQuery,
        traces: &Traces,
    ) -> Result<Vec<String>, Error> {
        let mut similar = self.similar_subjects(&mut *self.0.database.read().await?, head, &query.subject).await?;
        similar.retain(|other| traces.identities.iter().all(|(own, _)| folded(own) != folded(other)));
        Ok(similar)
    }

    /// `None` if no record about agents is theirs.
    pub(crate) async fn describe(&self, log: &Head, person: &KnownPerson) -> Result<Option<FoundPerson>, Error> {
        let selection = person.selection();
        let theirs = || selection.condition(log.id);
        let mut connection = self.0.database.read().await?;
        let select = sql!(
            "SELECT COUNT(*) AS count, MIN(occurred) AS oldest, MAX(occurred) AS newest FROM records WHERE log = ? AND ",
            log.id
        );
        let row = select.then(theirs()).then(about_agents()).one(&mut connection).await?;
        let records = index_of(&row, "count")?;
        if records == 0 {
            return Ok(None);
        }
        let time = |column: &str| row.try_get(column).map(|micros| Some(Timestamp::from_micros(micros)));
        let as_sender = Selection { identities: person.identities.clone(), ..Selection::default() }.condition(log.id);
        let senders = senders_where(&mut connection, log.id, as_sender.clone()).await?;
        let mut names: BTreeSet<String> = senders.into_iter().filter_map(|sender| sender.name).collect();
        for row in sql!("SELECT full_name FROM accounts WHERE full_name IS NOT NULL AND ")
            .then(as_sender)
            .rows(&mut connection)
            .await?
        {
            names.insert(row.try_get(0)?);
        }
        let mut identities = person.identities.clone();
        for own in affected::with_pseudonyms(&mut connection, &self.0.keys, &person.pseudonyms).await? {
            names.extend(own.names);
            identities.insert(own.identity);
        }
        let mut is_restricted = false;
        for restriction in &self.rules_of(&mut connection, system_of(&log.name)).await?.restrictions {
            is_restricted |= restriction.person.as_ref().is_some_and(|restricted| restricted.overlaps(&selection));
        }
        drop(connection);
        Ok(Some(FoundPerson {
            system: log.name.clone(),
            query: person.by_subject(),
            names,
            identities,
            pseudonyms: person.pseudonyms.clone(),
            records,
            period: Period { from: time("oldest")?, to: time("newest")? },
            is_restricted,
            openings: self.openings_of(sql!("records.log = ? AND ", log.id).then(theirs())).await?,
            lookups: self.lookups_in(log, &selection).await?,
        }))
    }
}
