//! Directives, the tokens that pass them on, and the issuers' keys that both are checked with: all records of a system.

mod delegations;
mod directives;
mod lineage;

use std::{collections::BTreeSet, sync::Arc};

pub use delegations::{Attempt, CheckedToken, Descent, Standing};
pub(crate) use directives::unrevoked;
pub use directives::{GivenDirective, SignedDirective};
pub use lineage::Endings;
pub(crate) use lineage::Ground;
use lineage::Lineage;
use whosent_analysis::{Absence, Record};
use whosent_evidence::{Attribution, Facts, Hash, Kind, PartName, Person, Timestamp, json};
use whosent_tokens::proof::{IssuerKey, Proof};

use crate::{
    Error, Ledger,
    entry::Entry,
    store::{event_index, records::OPEN_PARTS, signed::Signed, sql},
    writing::Writing,
};

/// What a token that is on record lets its holder do, and in whose name. Only a checked token gives one.
#[derive(Clone, Debug)]
pub struct Mandate {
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

impl Mandate {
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

impl Writing {
    async fn index_of(&mut self, key: Hash) -> Result<Option<u64>, Error> {
        let found = event_index::find(&mut self.transaction, self.log.head().id, &[key]).await?;
        Ok(found.first().map(|stored| stored.index))
    }

    /// The records of these keys, each written when the log first needs it.
    async fn archive(&mut self, keys: &[IssuerKey]) -> Result<Vec<u64>, Error> {
        let mut indexes = Vec::new();
        for (_, key) in keys.iter().enumerate().filter(|&(at, key)| !keys[..at].contains(key)) {
            let identity =
                self.ledger.0.keys.identify(&["issuer key", &json::canonical(key).map_err(Error::internal)?]);
            let index = match self.index_of(identity).await? {
                Some(index) => index,
                None => {
                    let facts = Facts { issuer_key: Some(key.clone().into()), ..Facts::default() };
                    let whose = if key.own { "its own key for tokens, as" } else { "a signing key of" };
                    let text = format!("Whosent archived {whose} {}, on first use.", key.issuer);
                    let mut entry = self.entry(Kind::IssuerKey, facts, None, &text)?;
                    entry.identity.event = Some(identity);
                    self.push(entry)
                }
            };
            indexes.push(index);
        }
        Ok(indexes)
    }

    /// A verifier judges the token as of the record's time, so it must hold until then.
    fn prove(&self, entry: &mut Entry, proof: Proof, expires: Timestamp) -> Result<(), Error> {
        if expires <= self.log.recorded() {
            return Err(Error::Unauthenticated);
        }
        entry.facts.checkable_from = proof.token.as_ref().map(|token| token.spent);
        entry.add(PartName::Proof, Some(proof), &self.ledger.0.keys)
    }
}

impl Ledger {
    /// A record that the server is about to act on. Its signature is checked, since the database alone is not trusted.
    async fn authentic(&self, system: &str, which: Which) -> Result<Option<(Record, Option<Proof>)>, Error> {
        let mut connection = self.0.database.read().await?;
        let head = crate::Head::named(&mut connection, system).await?;
        let stored = match which {
            Which::Index(index) => Signed::select(&mut connection, head.id, sql!("AND idx = ?", index)).await?.pop(),
            Which::EventKey(key) => {
                event_index::find(&mut connection, head.id, &[key]).await?.pop().map(|row| row.signed)
            }
        };
        let Some(stored) = stored else { return Ok(None) };
        let record = Record::read(&stored.line(&OPEN_PARTS), |_| Absence::Unexplained).ok();
        let record = record.filter(|record| {
            let is_in_place = record.header.log == head.checkpoint.origin && record.header.index == stored.index;
            is_in_place && stored.is_signed_with(&self.0.keys) && !record.is_damaged()
        });
        let record =
            record.ok_or_else(|| Error::Damaged(format!("record {} of {system} was altered", stored.index)))?;
        let proof = stored.decrypt(PartName::Proof, &record.header, &self.0.keys);
        Ok(Some((record, proof.and_then(|part| serde_json::from_str(&part.data).ok()))))
    }
}
