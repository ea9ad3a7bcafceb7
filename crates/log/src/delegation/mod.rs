//! Directives, the tokens that pass them on, and the issuers' keys that both are checked with: all records of a system.

pub mod directives;
pub mod lineage;
pub mod tokens;

use std::{collections::BTreeSet, sync::Arc};

use directives::GivenDirective;
use lineage::Lineage;
use tokens::Attempt;
use whosent_analysis::Record;
use whosent_evidence::{Attribution, Facts, Hash, Kind, PartName, Person, Timestamp, json};
use whosent_store as store;
use whosent_store::records;
use whosent_tokens::proof::{IssuerKey, Proof};

use crate::{Error, Ledger, entry::Entry, transaction::LogTransaction};

/// What a token that is on record lets its holder do, and in whose name. Only a checked token gives one.
#[derive(Clone, Debug)]
pub struct Delegation {
    pub(crate) system: String,
    /// The record of the token.
    pub(crate) index: u64,
    pub(crate) person: Option<Person>,
    pub(crate) attribution: Attribution,
    pub(crate) agents: Vec<String>,
    pub(crate) directive: Option<Arc<GivenDirective>>,
    pub(crate) scope: Option<BTreeSet<String>>,
    pub(crate) expires: Timestamp,
    /// When the token was checked.
    pub(crate) at: Timestamp,
    lineage: Lineage,
}

impl Delegation {
    pub fn system(&self) -> &str {
        &self.system
    }

    pub fn person(&self) -> Option<&Person> {
        self.person.as_ref()
    }

    /// From the person outward.
    pub fn agents(&self) -> &[String] {
        &self.agents
    }

    pub fn directive(&self) -> Option<&GivenDirective> {
        self.directive.as_deref()
    }

    /// The tools that its tokens name. `None` if they name none.
    pub fn scope(&self) -> Option<&BTreeSet<String>> {
        self.scope.as_ref()
    }

    pub fn expires(&self) -> Timestamp {
        self.expires
    }

    /// Who issued the first of its tokens.
    pub fn root_issuer(&self) -> &str {
        &self.lineage.root_issuer
    }

    /// A verdict that was reached at `at` is a verifier's too, if it is recorded before this.
    pub(crate) fn deadline(&self) -> Timestamp {
        let until = self.directive.as_ref().map(|given| given.directive.until).filter(|&until| self.at < until);
        until.map_or(self.expires, |until| until.min(self.expires))
    }
}

impl GivenDirective {
    fn covers(&self, (event, upstream): Attempt<'_>, at: Timestamp) -> bool {
        let facts = &Facts {
            tool: event.tool.clone(),
            resource: event.resource.clone(),
            resources: event.resources.clone(),
            upstream: upstream.map(Into::into),
            ..Facts::default()
        };
        let call = facts.as_call(at, at, None);
        self.directive.breach_by(&call, event.arguments.as_ref()).is_none()
    }
}

enum Which {
    Index(u64),
    EventKey(Hash),
}

async fn index_of(transaction: &mut LogTransaction, key: Hash) -> Result<Option<u64>, Error> {
    let found = store::event_index::find(&mut transaction.database, transaction.log.head().id, &[key]).await?;
    Ok(found.first().map(|stored| stored.index))
}

/// The records of these keys, each written when the log first needs it.
async fn archive(transaction: &mut LogTransaction, keys: &[IssuerKey]) -> Result<Vec<u64>, Error> {
    let mut indexes = Vec::new();
    for (_, key) in keys.iter().enumerate().filter(|&(at, key)| !keys[..at].contains(key)) {
        let identity =
            transaction.ledger.keys().identify(&["issuer key", &json::canonical(key).map_err(Error::internal)?]);
        let index = match index_of(transaction, identity).await? {
            Some(index) => index,
            None => {
                let facts = Facts { issuer_key: Some(key.clone().into()), ..Facts::default() };
                let whose = if key.own { "its own key for tokens, as" } else { "a signing key of" };
                let text = format!("Whosent archived {whose} {}, on first use.", key.issuer);
                let mut entry = transaction.entry(Kind::IssuerKey, facts, None, &text)?;
                entry.keys.event = Some(identity);
                transaction.push(entry)
            }
        };
        indexes.push(index);
    }
    Ok(indexes)
}

/// A verifier judges the token as of the record's time, so it must hold until then.
fn prove(transaction: &LogTransaction, entry: &mut Entry, proof: Proof, expires: Timestamp) -> Result<(), Error> {
    if expires <= transaction.log.recorded() {
        return Err(Error::Unauthenticated);
    }
    entry.facts.checkable_from = proof.token.as_ref().map(|token| token.spent);
    entry.add(PartName::Proof, Some(proof), transaction.ledger.keys())
}

/// A record that the server is about to act on. Its signature is checked, since the database alone is not trusted.
async fn authentic(ledger: &Ledger, system: &str, which: Which) -> Result<Option<(Record, Option<Proof>)>, Error> {
    let mut connection = ledger.connection().await?;
    let head = store::logs::named(&mut connection, system).await?;
    let stored = match which {
        Which::Index(index) => records::signed_at(&mut connection, head.id, [index]).await?.pop(),
        Which::EventKey(key) => {
            store::event_index::find(&mut connection, head.id, &[key]).await?.pop().map(|row| row.signed)
        }
    };
    let Some(stored) = stored else { return Ok(None) };
    let record = ledger.keys().record(&stored).filter(|record| {
        let is_in_place = record.header.log == head.checkpoint.origin && record.header.index == stored.index;
        is_in_place && ledger.keys().has_signed(&stored) && !record.is_damaged()
    });
    let record = record.ok_or_else(|| Error::Damaged(format!("record {} of {system} was altered", stored.index)))?;
    let proof = ledger.keys().decrypt_part(&stored, PartName::Proof, &record.header);
    Ok(Some((record, proof.and_then(|part| serde_json::from_str(&part.data).ok()))))
}
