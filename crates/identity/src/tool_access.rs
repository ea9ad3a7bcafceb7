//! Which of an upstream's tools a person or an agent may use.

use std::collections::BTreeSet;

use serde_json::Value;
use whosent_evidence::Person;
use whosent_log::{Error, Ledger};

use crate::{
    accounts::{self, confirmations},
    settings::{
        self,
        allowance::{Allowance, Allowed},
        issuer::Issuer,
        upstream::Upstream,
    },
};

/// The tools of one upstream that someone may use.
#[derive(Clone, Debug, PartialEq)]
pub enum ToolAccess {
    All,
    Only(BTreeSet<String>),
}

/// Access is decided anew for each request, so that a role or a claim that is taken away ends it.
pub async fn of_person(ledger: &Ledger, upstream: &Upstream, person: &Person) -> Result<ToolAccess, Error> {
    let account = accounts::account_of(ledger, person).await?;
    if account.as_ref().is_some_and(|account| account.is_member_of(&upstream.system)) {
        return Ok(ToolAccess::All);
    }
    let mut issuers = settings::all::<Issuer>(ledger).await?;
    issuers.retain(|issuer| issuer.sign_in().is_some());
    let url = person.issuer.as_deref().unwrap_or_default();
    let claims = confirmations::claims_of(ledger, url, &person.subject).await?.map_or(Value::Null, Value::Object);
    Ok(ToolAccess::of(upstream, |allowance| match &allowance.who {
        Allowed::Claims(rule) => allowance.is_for_issuer(url, &issuers) && rule.holds_for(&claims),
        Allowed::Account(name) => account.as_ref().is_some_and(|account| account.name() == Some(name)),
        Allowed::Agent(_) => false,
    }))
}

/// `issuer` is the URL of the provider that issued its token, or `None` for Whosent.
pub async fn of_agent(
    ledger: &Ledger,
    upstream: &Upstream,
    name: &str,
    issuer: Option<&str>,
) -> Result<ToolAccess, Error> {
    let issuers = if issuer.is_some() { settings::all::<Issuer>(ledger).await? } else { Vec::new() };
    // A provider's client must not pass for a registered agent of the same name.
    let is_its_issuer = |allowance: &Allowance| match issuer {
        Some(url) => allowance.issuer.is_some() && allowance.is_for_issuer(url, &issuers),
        None => allowance.issuer.is_none(),
    };
    Ok(ToolAccess::of(upstream, |allowance| allowance.who == Allowed::Agent(name.into()) && is_its_issuer(allowance)))
}

impl ToolAccess {
    pub const NONE: Self = Self::Only(BTreeSet::new());

    pub fn includes(&self, tool: &str) -> bool {
        match self {
            Self::All => true,
            Self::Only(tools) => tools.contains(tool),
        }
    }

    fn of(upstream: &Upstream, holds: impl Fn(&Allowance) -> bool) -> Self {
        let held: Vec<&Allowance> = upstream.allowances.iter().filter(|allowance| holds(allowance)).collect();
        match held.iter().any(|allowance| allowance.tools.is_empty()) {
            true => Self::All,
            false => Self::Only(held.iter().flat_map(|allowance| allowance.tools.clone()).collect()),
        }
    }
}
