//! What a token rests on, and whether any of that has ended since.
//!
//! An ending is kept by name, with its time. What takes that name later is therefore new, and revives nothing.

use chrono::TimeDelta;
use serde::{Deserialize, Serialize};
use whosent_analysis::{Change, Record};
use whosent_evidence::{Facts, Kind, Timestamp};
use whosent_store as store;
use whosent_store::Transaction;
use whosent_tokens::{
    jwt::{self, VerifiedChain},
    proof::Proof,
};

use super::{Delegation, Which, authentic, directives::GivenDirective};
use crate::{
    Error, Ledger,
    tickets::{self, Ticket},
    transaction::LogTransaction,
};

/// Longer than any directive, and than the tokens of any provider that is set up sensibly.
const REMEMBERED: TimeDelta = TimeDelta::days(400);

/// Something without which a token would not have been given.
#[derive(Clone, Debug, PartialEq)]
pub enum Dependency {
    Agent {
        system: String,
        name: String,
    },
    Upstream {
        system: String,
        name: String,
    },
    Issuer {
        url: String,
    },
    Token {
        system: String,
        index: u64,
    },
    /// The database's state ends with a restore, which may have lost any other ending.
    Database,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Lineage {
    /// Each with the time since when the token relies on it.
    grounds: Vec<(Dependency, Timestamp)>,
    /// When its directive or its first token was given.
    began: Option<Timestamp>,
    /// The issuer of its first token.
    pub root_issuer: String,
}

/// What has become of all that a token rests on.
pub struct Endings {
    /// Why the token no longer counts, if so.
    pub fatal: Option<String>,
    /// When something of the same name as one of its agents, issuers or upstream last ended.
    pub last: Option<Timestamp>,
}

#[derive(Serialize, Deserialize)]
struct Ending {
    at: Timestamp,
}

impl Ticket for Ending {
    const KIND: &str = "ending";
}

/// `upstream` is where the token is shown.
pub async fn endings_of(ledger: &Ledger, delegation: &Delegation, upstream: Option<&str>) -> Result<Endings, Error> {
    let upstream = upstream.map(|name| Dependency::Upstream { system: delegation.system.clone(), name: name.into() });
    let mut grounds = delegation.lineage.grounds.clone();
    grounds.extend(upstream.zip(delegation.lineage.began));
    if grounds.is_empty() {
        return Ok(Endings { fatal: None, last: None });
    }
    let keys: Vec<String> = grounds.iter().map(|(ground, _)| ground.key()).collect();
    let found = grounds.iter().zip(tickets::find_all::<Ending>(ledger, &keys).await?);
    let found: Vec<_> = found.filter_map(|((ground, since), ending)| Some((ground, *since, ending?.at))).collect();
    Ok(Endings {
        fatal: found.iter().find(|(_, since, at)| since <= at).map(|(ground, ..)| ground.ending_in_words()),
        last: found.iter().filter(|(ground, ..)| !matches!(ground, Dependency::Token { .. })).map(|&(.., at)| at).max(),
    })
}

/// Ends one token and those that were passed on from it, at the wish of the agent `by`.
pub async fn revoke_token(ledger: &Ledger, delegation: &Delegation, by: &str) -> Result<(), Error> {
    let mut transaction = LogTransaction::begin(ledger, &delegation.system).await?;
    let now = transaction.log.recorded();
    // A verifier fails a record that refers to an expired token.
    if delegation.expires <= now {
        return Ok(());
    }
    let token = Dependency::Token { system: delegation.system.clone(), index: delegation.index };
    end(ledger, &mut transaction.database, &token).await?;
    let facts = Facts { change: Some(Change::Revoked.to_string()), refs: vec![delegation.index], ..Facts::default() };
    let text = format!("The agent {by} revoked the token of record {}, and all that came from it.", delegation.index);
    let entry = transaction.entry(Kind::Delegation, facts, None, &text)?;
    transaction.push(entry);
    transaction.commit().await
}

pub async fn end(ledger: &Ledger, transaction: &mut Transaction, ground: &Dependency) -> Result<(), Error> {
    // A log's time never falls, so a token may be of later than a clock that was set back.
    let at = ledger.now().max(store::logs::last_recorded(transaction).await?);
    tickets::keep_in(ledger, transaction, &ground.key(), &Ending { at }, at.plus(REMEMBERED)).await
}

/// From a token's record back to the first token. Whosent's own tokens are linked only through the log.
pub(super) async fn lineage_on_record(
    ledger: &Ledger,
    system: &str,
    newest: (Record, Proof),
) -> Result<Lineage, Error> {
    let mut records = Vec::new();
    let mut next = Some(newest);
    while let Some((record, proof)) = next {
        next = parent_of(ledger, system, &record).await?;
        records.push((record, proof));
    }
    let mut lineage = Lineage::default();
    for (record, proof) in records.into_iter().rev() {
        let (facts, shown) = record.facts.zip(proof.token).ok_or(Error::Unauthenticated)?;
        let segments = jwt::peek(&shown.jwt).map_err(|refusal| Error::Damaged(refusal.to_string()))?;
        let issuers = segments.into_iter().rev().map(|segment| segment.issuer).collect();
        lineage.add_token((system, record.header.index), record.header.recorded, issuers, &facts.agents);
    }
    Ok(lineage)
}

async fn parent_of(ledger: &Ledger, system: &str, token: &Record) -> Result<Option<(Record, Proof)>, Error> {
    let facts = token.facts.as_ref().ok_or(Error::Unauthenticated)?;
    let first = facts.refs.first().copied().filter(|&index| Some(index) != facts.directive);
    let Some(index) = first.filter(|&index| index < token.header.index) else { return Ok(None) };
    match authentic(ledger, system, Which::Index(index)).await?.ok_or(Error::Unauthenticated)? {
        (record, _) if !record.header.is(Kind::Delegation) => Ok(None),
        (record, proof) => Ok(Some((record, proof.ok_or(Error::Unauthenticated)?))),
    }
}

impl Lineage {
    /// `issuers` are those of its segments, the root's first.
    pub fn add_token(&mut self, (system, index): (&str, u64), at: Timestamp, issuers: Vec<String>, agents: &[String]) {
        if self.root_issuer.is_empty() {
            self.root_issuer = issuers.first().cloned().unwrap_or_default();
        }
        self.grounds.push((Dependency::Database, at));
        self.grounds.push((Dependency::Token { system: system.into(), index }, at));
        self.grounds.extend(issuers.into_iter().map(|url| (Dependency::Issuer { url }, at)));
        self.add_agents(system, agents, at);
    }

    pub fn tokens(&self) -> usize {
        self.grounds.iter().filter(|(ground, _)| matches!(ground, Dependency::Token { .. })).count()
    }

    pub fn add_directive(&mut self, given: &GivenDirective) {
        self.grounds.push((Dependency::Issuer { url: given.directive.issuer.clone() }, given.recorded));
        self.add_agents(&given.system, std::slice::from_ref(&given.directive.agent), given.recorded);
    }

    /// A provider's token may have been issued long before it is first shown.
    pub fn add_outside_segments(&mut self, system: &str, chain: &VerifiedChain, are_own: impl Iterator<Item = bool>) {
        for (segment, _) in chain.segments().iter().zip(are_own).filter(|(_, is_own)| !is_own) {
            let issuer = Dependency::Issuer { url: segment.issuer().into() };
            self.grounds.push((issuer, segment.issued().unwrap_or(Timestamp::MIN)));
            if let Some(issued) = segment.issued() {
                self.grounds.push((Dependency::Database, issued));
                self.add_agents(system, &chain.agents_in(segment), issued);
            }
        }
    }

    fn add_agents(&mut self, system: &str, agents: &[String], at: Timestamp) {
        self.began = Some(self.began.map_or(at, |began| began.min(at)));
        for name in agents {
            let is_known = |(ground, since): &(Dependency, Timestamp)| {
                *since <= at && matches!(ground, Dependency::Agent { name: known, .. } if known == name)
            };
            if !self.grounds.iter().any(is_known) {
                self.grounds.push((Dependency::Agent { system: system.into(), name: name.clone() }, at));
            }
        }
    }
}

impl Dependency {
    fn key(&self) -> String {
        match self {
            Self::Agent { system, name } => format!("agent {system} {name}"),
            Self::Upstream { system, name } => format!("upstream {system} {name}"),
            Self::Issuer { url } => format!("issuer {url}"),
            Self::Token { system, index } => format!("token {system} {index}"),
            Self::Database => "database".into(),
        }
    }

    fn ending_in_words(&self) -> String {
        match self {
            Self::Agent { name, .. } => format!("it dates from before the agent {name} was removed"),
            Self::Upstream { name, .. } => format!("it dates from before the upstream {name} was removed"),
            Self::Issuer { url } => format!("it dates from before the issuer {url} was removed"),
            Self::Token { index, .. } => format!("the token of record {index} was revoked"),
            Self::Database => "it dates from before the database was restored".into(),
        }
    }
}
