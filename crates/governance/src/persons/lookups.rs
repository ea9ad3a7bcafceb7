//! Puts each look at a person on record, and tells the person when there was one.

use chrono::TimeDelta;
use strum::{EnumString, IntoStaticStr};
use whosent_analysis::Change;
use whosent_evidence::{Hash, Kind, Timestamp};
use whosent_identity::Viewer;
use whosent_log::{Error, Ledger, LogTransaction};
use whosent_store as store;
use whosent_store::{
    Head, Transaction,
    lookups::{Look, LookupRow},
    search::Selection,
};

use super::{KnownPerson, PersonQuery, identify::identities_of, marks};

/// Paging through a list, or going back to it, is one look.
const SAME_LOOK: TimeDelta = TimeDelta::minutes(15);
const MAX_LISTED: u64 = 200;
/// Past so many, the record of a look only counts them. Each is still told of it.
const MAX_NAMED: usize = 10;

#[derive(Clone, Copy, Debug, PartialEq, EnumString, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Purpose {
    Search,
    Export,
    Text,
    Request,
}

/// That someone looked at a person. It does not say who: the person is owed the date and the purpose.
#[derive(Debug)]
pub struct Lookup {
    pub system: String,
    /// The look's record.
    pub index: u64,
    pub time: Timestamp,
    pub purpose: Purpose,
}

impl Purpose {
    pub fn meaning(self) -> &'static str {
        match self {
            Self::Search => "The person's records were searched for and listed",
            Self::Export => "The person's records were exported",
            Self::Text => "The text of one of the person's sessions was opened",
            Self::Request => "The person was looked up to handle a data subject request",
        }
    }

    pub fn told_to_person(self) -> &'static str {
        match self {
            Self::Search => "Your records were searched for and listed",
            Self::Export => "Your records were exported",
            Self::Text => "The text of one of your sessions was opened",
            Self::Request => "You were looked up to handle a data subject request",
        }
    }

    fn deed(self, whom: &str) -> String {
        match self {
            Self::Search | Self::Text => format!("looked up {whom}"),
            Self::Export => format!("looked up {whom}, for an export"),
            Self::Request => format!("looked up {whom}, for a data subject request"),
        }
    }
}

/// When the viewer was looked at, in any system. Newest first.
pub async fn own(ledger: &Ledger, by: &Viewer) -> Result<Vec<Lookup>, Error> {
    let selection = Selection::of_senders(identities_of(ledger, by).await?);
    lookups_where(ledger, &selection, None).await
}

pub(crate) async fn in_system(ledger: &Ledger, head: &Head, selection: &Selection) -> Result<Vec<Lookup>, Error> {
    lookups_where(ledger, selection, Some(head)).await
}

/// The look is on disk when this returns, unless the same look was recorded a moment ago. `people` can be empty.
pub(crate) async fn record(
    ledger: &Ledger,
    by: &Viewer,
    head: &Head,
    purpose: Purpose,
    people: &[KnownPerson],
) -> Result<(), Error> {
    let mut selection = Selection::default();
    people.iter().for_each(|person| selection.add(person.selection()));
    // What was typed is not kept, since it may name someone of whom nothing else is on record.
    let whom = in_words(people.iter().map(KnownPerson::label).collect());
    record_once(ledger, by, head, purpose, &selection, &whom).await
}

/// As [`record`], for those whom the words of a search named. With nobody it writes nothing.
pub(crate) async fn record_matches(
    ledger: &Ledger,
    by: &Viewer,
    head: &Head,
    purpose: Purpose,
    named: &Selection,
) -> Result<(), Error> {
    let senders = named
        .identities
        .iter()
        .map(|(subject, issuer)| PersonQuery { subject: subject.clone(), issuer: issuer.clone() });
    let labels = Vec::from_iter(senders.chain(named.pseudonyms.iter().map(|pseudonym| pseudonym.as_str().into())));
    if labels.is_empty() {
        return Ok(());
    }
    record_once(ledger, by, head, purpose, named, &in_words(labels)).await
}

fn in_words(people: Vec<PersonQuery>) -> String {
    match people.len() {
        0 => "a person who is not on record".into(),
        1..=MAX_NAMED => Vec::from_iter(people.iter().map(|label| format!("the person {label}"))).join(" and "),
        count => format!("{count} persons"),
    }
}

async fn record_once(
    ledger: &Ledger,
    by: &Viewer,
    head: &Head,
    purpose: Purpose,
    selection: &Selection,
    whom: &str,
) -> Result<(), Error> {
    let keys = lookup_keys(ledger, selection);
    let look = Look { log: head.open_log(), account: by.account_id(), purpose: purpose.into() };
    let recent =
        store::lookups::count_since(&mut ledger.connection().await?, look, &keys, ledger.now().plus(-SAME_LOOK))
            .await?;
    if recent == keys.len() as u64 {
        return Ok(());
    }

    let mut transaction = LogTransaction::about(ledger, head).await?;
    let index = transaction.deed(Kind::Access, Change::LookedUp, by.actor(), &purpose.deed(whom), None)?;
    note(&mut transaction, by, index, purpose, selection).await?;
    transaction.commit().await
}

pub(crate) async fn forget(
    ledger: &Ledger,
    transaction: &mut Transaction,
    head: &Head,
    selection: &Selection,
) -> Result<(), Error> {
    Ok(store::lookups::delete(transaction, head, &lookup_keys(ledger, selection)).await?)
}

async fn lookups_where(ledger: &Ledger, selection: &Selection, head: Option<&Head>) -> Result<Vec<Lookup>, Error> {
    let rows =
        store::lookups::of_persons(&mut ledger.connection().await?, &lookup_keys(ledger, selection), head, MAX_LISTED)
            .await?;
    let lookup = |LookupRow { system, index, time, purpose }| {
        Ok(Lookup { system, index, time, purpose: purpose.parse().map_err(Error::internal)? })
    };
    rows.into_iter().map(lookup).collect()
}

/// Never empty: there is one key for nobody.
fn lookup_keys(ledger: &Ledger, selection: &Selection) -> Vec<Hash> {
    let senders = selection.identities.iter().map(|identity| marks::mark(ledger, identity));
    let affected = selection.pseudonyms.iter().map(|pseudonym| ledger.keys().identify(&["pseudonym", pseudonym]));
    let mut keys: Vec<Hash> = senders.chain(affected).collect();
    keys.sort_by_key(|key| key.0);
    keys.dedup();
    if keys.is_empty() { vec![Hash::ZERO] } else { keys }
}

/// Files the record at `index` as a look at those persons.
pub(crate) async fn note(
    transaction: &mut LogTransaction,
    by: &Viewer,
    index: u64,
    purpose: Purpose,
    whom: &Selection,
) -> Result<(), Error> {
    let look = Look { log: transaction.log.head().id, account: by.account_id(), purpose: purpose.into() };
    let keys = lookup_keys(&transaction.ledger, whom);
    Ok(store::lookups::insert(&mut transaction.database, look, &keys, index, transaction.log.recorded()).await?)
}
