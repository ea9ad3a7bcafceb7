//! Finds the person that a request is about, across their aliases.

use std::collections::BTreeSet;

use whosent_analysis::figures::Identity;
use whosent_evidence::Period;
use whosent_identity::Viewer;
use whosent_log::{Error, Ledger, affected};
use whosent_store as store;
use whosent_store::{
    Head,
    records::{self, persons::Presence},
};

use crate::{
    model::hold,
    opening::{self, Opening},
    permissions,
    persons::{
        self, KnownPerson, PersonQuery,
        identify::Sought,
        lookups::{self, Lookup, Purpose},
    },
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

/// Across their aliases, in each system that the viewer governs. People who share the subject are listed apart.
/// The look is on record in each system that has them.
pub async fn find(ledger: &Ledger, by: &Viewer, query: &PersonQuery) -> Result<Vec<FoundPerson>, Error> {
    let mut found = Vec::new();
    for log in permissions::governed_logs(ledger, by).await? {
        let people = persons::identify(ledger, &mut ledger.connection().await?, &log, query, Sought::Anyone).await?;
        for person in people {
            let Some(described) = describe(ledger, &log, &person).await? else { continue };
            lookups::record(ledger, by, &log, Purpose::Request, &[person]).await?;
            found.push(described);
        }
    }
    Ok(found)
}

/// The subjects that someone who typed this one may have meant.
pub async fn similar_to(ledger: &Ledger, by: &Viewer, subject: &str) -> Result<BTreeSet<String>, Error> {
    let mut similar = BTreeSet::new();
    for log in permissions::governed_logs(ledger, by).await? {
        similar.extend(persons::similar_subjects(ledger, &mut ledger.connection().await?, &log, subject).await?);
    }
    Ok(similar)
}

/// `None` if no record about agents is theirs.
pub(crate) async fn describe(ledger: &Ledger, log: &Head, person: &KnownPerson) -> Result<Option<FoundPerson>, Error> {
    let selection = person.selection();

    let mut connection = ledger.connection().await?;
    let Presence { records, first, last } = records::persons::presence(&mut connection, log.id, &selection).await?;
    if records == 0 {
        return Ok(None);
    }
    let senders = records::persons::senders(&mut connection, log.id, &person.identities).await?;
    let mut names: BTreeSet<String> = senders.into_iter().filter_map(|sender| sender.name).collect();
    let accounts = store::accounts::of_identities(&mut connection, &person.identities).await?;
    names.extend(accounts.into_iter().filter_map(|account| account.full_name));
    let mut identities = person.identities.clone();
    for own in affected::with_pseudonyms(&mut connection, ledger.keys(), &person.pseudonyms).await? {
        names.extend(own.names);
        identities.insert(own.identity);
    }
    let mut is_restricted = false;
    for restriction in hold::restrictions_in_force(ledger, &mut connection, log).await? {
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
        period: Period { from: first, to: last },
        is_restricted,
        openings: opening::openings_of(ledger, Some(log.id), &selection).await?,
        lookups: lookups::in_system(ledger, log, &selection).await?,
    }))
}
