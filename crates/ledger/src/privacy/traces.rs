//! Gathers all by which a person can be found, before an erasure takes the records that tell it.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use sqlx::{AnyConnection, Row};
use whosent_analysis::figures::Identity;
use whosent_evidence::Timestamp;

use super::removal::about_agents;
use crate::{
    Error, Head, KnownPerson, Ledger,
    filter::is_any_of,
    persons::{Selection, affected, folded, is_address, senders_where},
    store::{Sql, records::index_of, sql},
};

/// Some records of each log, by the log's id.
type ByLog = Vec<(i64, BTreeSet<u64>)>;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Traces {
    pub identities: Vec<Identity>,
    pub pseudonyms: BTreeSet<String>,
    /// Their subjects, names and addresses. Any of these can be someone else's too.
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

    /// On any table that has a subject and an issuer.
    pub fn condition(&self) -> Sql {
        sql!("(").then(is_any_of(&self.identities).unwrap_or(sql!("1 = 0"))).then(sql!(")"))
    }

    pub fn subjects(&self) -> Sql {
        Sql::list(self.identities.iter().map(|(subject, _)| subject.as_str()))
    }

    pub fn is_nameless_report(&self, log: &Head, index: u64) -> bool {
        contains(&self.nameless, log, index)
    }

    pub fn is_affected_by(&self, log: &Head, index: u64) -> bool {
        contains(&self.affecting, log, index)
    }
}

impl Ledger {
    pub(super) async fn traces_of(&self, head: &Head, person: &KnownPerson) -> Result<Traces, Error> {
        let mut traces = Traces {
            identities: person.identities.iter().cloned().collect(),
            pseudonyms: person.pseudonyms.clone(),
            names: person.identities.iter().map(|(subject, _)| subject.clone()).collect(),
            is_shared: person.is_ambiguous,
            ..Traces::default()
        };
        let mut connection = self.0.database.read().await?;
        for log in head.lineage(&mut connection).await? {
            add_records(&mut connection, &log, &mut traces).await?;
        }
        let accounts = sql!("SELECT name, full_name, email FROM accounts WHERE ").then(traces.condition());
        for row in accounts.rows(&mut connection).await? {
            let account: &str = row.try_get("name")?;
            traces.accounts.insert(account.into());
            traces.names.extend(account.rsplit_once(" (").map(|(label, _)| label.into()));
            traces.names.extend(row.try_get::<Option<String>, _>("full_name")?);
            traces.names.extend(row.try_get::<Option<String>, _>("email")?);
        }
        for own in affected::with_pseudonyms(&mut connection, &self.0.keys, &traces.pseudonyms).await? {
            traces.names.extend(own.names().map(Into::into));
            for address in own.emails.iter().chain([&own.identity.0]).filter(|text| is_address(text)) {
                // A family can share one address.
                let holders = affected::find(&mut connection, &self.0.keys, head, vec![address]).await?;
                let is_only_holder = holders.iter().all(|holder| traces.pseudonyms.contains(&holder.pseudonym));
                if is_only_holder && !is_senders_or_staffs(&mut connection, address).await? {
                    traces.addresses.insert(folded(address));
                }
            }
        }
        Ok(traces)
    }

    /// Records can have come since it was made, and the first release gathered fewer.
    pub(super) async fn with_present_records(&self, lineage: &[Head], mut traces: Traces) -> Result<Traces, Error> {
        for log in lineage {
            add_records(&mut *self.0.database.read().await?, log, &mut traces).await?;
        }
        Ok(traces)
    }
}

/// A source can give an adviser's address for a customer, and nobody has verified it.
async fn is_senders_or_staffs(connection: &mut AnyConnection, address: &str) -> Result<bool, Error> {
    let select = sql!(
        "SELECT 1 FROM (SELECT CAST(? AS TEXT) AS address) AS given
         WHERE EXISTS (SELECT 1 FROM names WHERE log IN (SELECT id FROM logs) AND lower(subject) = address)
         OR EXISTS (SELECT 1 FROM aliases WHERE lower(subject) = address)
         OR EXISTS (SELECT 1 FROM accounts WHERE lower(name) = address OR email = address)",
        folded(address)
    );
    Ok(select.optional(connection).await?.is_some())
}

async fn add_records(connection: &mut AnyConnection, log: &Head, traces: &mut Traces) -> Result<(), Error> {
    let senders = senders_where(connection, log.id, traces.condition()).await?;
    traces.names.extend(senders.into_iter().filter_map(|sender| sender.name));
    let nameless = sql!("person IS NULL AND (subject IS NULL OR ")
        .then(traces.condition())
        .then(sql!(
            ") AND COALESCE(joins, idx) IN (SELECT COALESCE(joins, idx) FROM records WHERE log = ? AND ",
            log.id
        ))
        .then(traces.condition())
        .then(about_agents())
        .then(sql!(")"));
    traces.nameless.push((log.id, indexes_where(connection, log, nameless).await?));
    let affected = Selection { pseudonyms: traces.pseudonyms.clone(), ..Selection::default() };
    traces.affecting.push((log.id, indexes_where(connection, log, affected.condition(log.id)).await?));
    let sessions = sql!("SELECT DISTINCT session FROM records WHERE log = ? AND session IS NOT NULL AND ", log.id);
    for row in sessions.then(traces.selection().condition(log.id)).rows(connection).await? {
        traces.sessions.insert(row.try_get(0)?);
    }
    Ok(())
}

async fn indexes_where(connection: &mut AnyConnection, log: &Head, condition: Sql) -> Result<BTreeSet<u64>, Error> {
    let rows = sql!("SELECT idx FROM records WHERE log = ? AND ", log.id).then(condition).rows(connection).await?;
    rows.iter().map(|row| index_of(row, "idx")).collect()
}

fn contains(records: &ByLog, head: &Head, index: u64) -> bool {
    records.iter().any(|(log, indexes)| *log == head.id && indexes.contains(&index))
}
