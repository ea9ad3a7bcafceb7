//! Gathers all by which a person can be found, before an erasure takes the records that tell it.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use whosent_analysis::figures::Identity;
use whosent_evidence::Timestamp;
use whosent_identity::Viewer;
use whosent_log::{
    Error, Ledger, affected, heads,
    names::{folded, is_address},
};
use whosent_store as store;
use whosent_store::{Connection, Head, LogId, records, search::Selection};

use super::chosen::own_records;
use crate::{
    person_search,
    persons::{self, KnownPerson, PersonQuery},
};

/// Some records of each log, by the log's id.
type ByLog = Vec<(LogId, BTreeSet<u64>)>;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Traces {
    pub identities: Vec<Identity>,
    pub pseudonyms: BTreeSet<String>,
    /// The person's subjects, names and addresses. Any of these can be someone else's too.
    pub names: BTreeSet<String>,
    /// The addresses that are theirs alone, beside those among their subjects.
    pub addresses: BTreeSet<String>,
    /// The names of their accounts at providers.
    pub accounts: BTreeSet<String>,
    /// Whether another person has the subject that was asked for.
    pub is_shared: bool,
    /// The results, further reports and corrections of their actions that name nobody.
    pub nameless: ByLog,
    /// The records that are about them, with their whole groups.
    pub affecting: ByLog,
    pub sessions: BTreeSet<String>,
    /// Set where it is only about the records that occurred by then.
    pub until: Option<Timestamp>,
}

impl Traces {
    pub fn selection(&self) -> Selection {
        Selection {
            subject: None,
            identities: self.identities.iter().cloned().collect(),
            pseudonyms: self.pseudonyms.clone(),
        }
    }

    pub fn is_nameless_report(&self, log: &Head, index: u64) -> bool {
        contains(&self.nameless, log, index)
    }

    /// Those that are known to be theirs, or about them, without naming them.
    pub fn records_in(&self, log: &Head) -> impl Iterator<Item = u64> {
        self.nameless.iter().chain(&self.affecting).filter(|(own, _)| *own == log.id).flat_map(|(_, all)| all).copied()
    }

    pub fn is_affected_by(&self, log: &Head, index: u64) -> bool {
        contains(&self.affecting, log, index)
    }
}

pub(super) async fn gather(ledger: &Ledger, head: &Head, person: &KnownPerson) -> Result<Traces, Error> {
    let mut traces = Traces {
        identities: person.identities.iter().cloned().collect(),
        pseudonyms: person.pseudonyms.clone(),
        names: person.identities.iter().map(|(subject, _)| subject.clone()).collect(),
        is_shared: person.is_ambiguous,
        ..Traces::default()
    };
    let mut connection = ledger.connection().await?;
    for log in store::logs::of_system(&mut connection, head).await? {
        add_records(&mut connection, &log, &mut traces).await?;
    }
    for account in store::accounts::of_identities(&mut connection, &traces.identities).await? {
        traces.names.extend(account.name.rsplit_once(" (").map(|(label, _)| label.into()));
        traces.names.extend(account.full_name);
        traces.names.extend(account.email);
        traces.accounts.insert(account.name);
    }
    for own in affected::with_pseudonyms(&mut connection, ledger.keys(), &traces.pseudonyms).await? {
        traces.names.extend(own.names().map(Into::into));
        for address in own.emails.iter().chain([&own.identity.0]).filter(|text| is_address(text)) {
            // A family can share one address.
            let holders = affected::find(&mut connection, ledger.keys(), head, vec![address]).await?;
            let is_only_holder = holders.iter().all(|holder| traces.pseudonyms.contains(&holder.pseudonym));
            // A source can give an adviser's address for a customer, and nobody has verified it.
            if is_only_holder && !store::names::has_address(&mut connection, &folded(address)).await? {
                traces.addresses.insert(folded(address));
            }
        }
    }
    Ok(traces)
}

/// Records can have come since it was made, and the first release gathered fewer.
pub(super) async fn with_present_records(
    ledger: &Ledger,
    lineage: &[Head],
    mut traces: Traces,
) -> Result<Traces, Error> {
    for log in lineage {
        add_records(&mut ledger.connection().await?, log, &mut traces).await?;
    }
    Ok(traces)
}

async fn add_records(connection: &mut Connection, log: &Head, traces: &mut Traces) -> Result<(), Error> {
    let senders = records::persons::senders(connection, log.id, &traces.identities).await?;
    traces.names.extend(senders.into_iter().filter_map(|sender| sender.name));
    traces.nameless.push((log.id, records::persons::nameless_reports(connection, log.id, &traces.identities).await?));
    let affected = Selection::of_affected(traces.pseudonyms.clone());
    traces.affecting.push((log.id, records::persons::records(connection, log.id, &affected).await?));
    traces.sessions.extend(records::persons::sessions(connection, log.id, &traces.selection()).await?);
    Ok(())
}

fn contains(records: &ByLog, head: &Head, index: u64) -> bool {
    records.iter().any(|(log, indexes)| *log == head.id && indexes.contains(&index))
}

pub(super) async fn person_to_erase(
    ledger: &Ledger,
    by: &Viewer,
    head: &Head,
    query: &PersonQuery,
) -> Result<Traces, Error> {
    let person = persons::identify_one(ledger, head, query).await?;
    if person.selection().overlaps(&persons::own_selection(ledger, by, head).await?) {
        return Err(own_records());
    }
    let traces = gather(ledger, head, &person).await?;
    // An alias or an account can outlast the last record.
    let lineage = heads::of_system(ledger, head).await?;
    for log in lineage {
        if person_search::describe(ledger, &log, &person).await?.is_some() {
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
    ledger: &Ledger,
    head: &Head,
    query: &PersonQuery,
    traces: &Traces,
) -> Result<Vec<String>, Error> {
    let mut similar = persons::similar_subjects(ledger, &mut ledger.connection().await?, head, &query.subject).await?;
    similar.retain(|other| traces.identities.iter().all(|(own, _)| folded(own) != folded(other)));
    Ok(similar)
}
