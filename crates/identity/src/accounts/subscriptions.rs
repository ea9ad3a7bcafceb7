//! Who is sent which e-mails, and at which address.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use whosent_analysis::Topic;
use whosent_evidence::Hash;
use whosent_log::{
    Error, Ledger,
    preferences::{self, Preference},
};
use whosent_store::{self as store, AccountId, Transaction, accounts::AccountRow};

use super::{credentials::is_vouched_for, lookup::viewer_of};
use crate::{Viewer, settings::mail::checked_address};

/// Until its holder chooses, an account gets every e-mail, at the address that it is known by.
#[derive(Default, Serialize, Deserialize)]
struct Choice {
    address: Option<String>,
    declined: BTreeSet<Topic>,
}

impl Preference for Choice {
    const KIND: &str = "choices of e-mail";
}

pub struct Subscription {
    pub address: Option<String>,
    pub topics: BTreeSet<Topic>,
}

/// An account with an address, and with the roles that it holds now.
pub struct Subscriber {
    pub viewer: Viewer,
    pub address: String,
    pub topics: BTreeSet<Topic>,
}

pub async fn own(ledger: &Ledger, by: &Viewer) -> Result<Subscription, Error> {
    let account = store::accounts::get(&mut ledger.connection().await?, by.account_id()).await?;
    subscription_of(ledger, &account).await
}

/// With no `address`, it is the one that the account is known by.
pub async fn choose(
    ledger: &Ledger,
    by: &Viewer,
    address: Option<&str>,
    topics: &BTreeSet<Topic>,
) -> Result<(), Error> {
    let address = address.map(checked_address).transpose()?;
    let declined = Topic::FOR_PEOPLE.into_iter().filter(|topic| !topics.contains(topic)).collect();
    let replace = |choice: &mut Choice| {
        *choice = Choice { address, declined };
        Ok(())
    };
    preferences::change(ledger, by.account_id(), replace).await
}

/// Whoever had the account until now may have chosen its address.
pub(super) async fn forget(transaction: &mut Transaction, account: AccountId) -> Result<(), Error> {
    Ok(store::preferences::delete(transaction, account, Choice::KIND).await?)
}

/// For the server's own use.
pub async fn subscribers(ledger: &Ledger) -> Result<Vec<Subscriber>, Error> {
    let staff = store::accounts::staff(&mut ledger.connection().await?).await?;
    let mut subscribers = Vec::new();
    for account in staff {
        subscribers.extend(subscriber_of(ledger, &account).await?);
    }
    Ok(subscribers)
}

/// For the server's own use. A deleted account's number can be given to another, so its name must fit too.
pub async fn subscriber(ledger: &Ledger, id: AccountId, name: &str) -> Result<Option<Subscriber>, Error> {
    let account = store::accounts::named(&mut ledger.connection().await?, name).await?;
    match account.filter(|account| account.id == id) {
        Some(account) => subscriber_of(ledger, &account).await,
        None => Ok(None),
    }
}

async fn subscriber_of(ledger: &Ledger, account: &AccountRow) -> Result<Option<Subscriber>, Error> {
    let Subscription { address: Some(address), topics } = subscription_of(ledger, account).await? else {
        return Ok(None);
    };
    let mut connection = ledger.connection().await?;
    // Roles outlast an account's access, and whoever cannot sign in is told nothing.
    let can_sign_in = account.password_hash.is_some() || is_vouched_for(ledger, &mut connection, account).await?;
    let viewer = viewer_of(ledger, &mut connection, account, Hash::ZERO).await?;
    Ok((can_sign_in && !viewer.roles().is_empty()).then_some(Subscriber { viewer, address, topics }))
}

async fn subscription_of(ledger: &Ledger, account: &AccountRow) -> Result<Subscription, Error> {
    let Choice { address, declined } = preferences::of(ledger, account.id).await?;
    // A provider's account has only the address that the provider has verified.
    let known = if account.issuer.is_some() { account.email.as_deref() } else { Some(account.name.as_str()) };
    Ok(Subscription {
        address: address.or_else(|| checked_address(known?).ok()),
        topics: Topic::FOR_PEOPLE.into_iter().filter(|topic| !declined.contains(topic)).collect(),
    })
}
