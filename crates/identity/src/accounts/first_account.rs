//! The first account, which whoever started the server makes through a link that it printed.

use chrono::TimeDelta;
use serde::{Deserialize, Serialize};
use whosent_analysis::Change;
use whosent_evidence::Kind;
use whosent_log::{Actor, AdminTransaction, Error, Ledger, Secret, Ticket, tickets};
use whosent_store as store;

use super::{
    credentials::{self, CredentialKind},
    lookup::account_name,
};
use crate::roles::{HeldRole, Role};

const LINK_LIFETIME: TimeDelta = TimeDelta::hours(24);

#[derive(Serialize, Deserialize)]
struct Setup;

impl Ticket for Setup {
    const KIND: &str = "setup";
}

/// The code of that link, unless there is an account.
pub async fn offer_setup(ledger: &Ledger) -> Result<Option<Secret>, Error> {
    if store::accounts::has_any(&mut ledger.connection().await?).await? {
        return Ok(None);
    }
    tickets::issue(ledger, &Setup, ledger.now().plus(LINK_LIFETIME)).await.map(Some)
}

pub async fn require_setup_code(ledger: &Ledger, code: &str) -> Result<(), Error> {
    let is_known = tickets::find::<Setup>(ledger, code).await?.is_some();
    (is_known && !store::accounts::has_any(&mut ledger.connection().await?).await?).then_some(()).ok_or_else(spent)
}

/// Makes an admin of every system, and returns the code of its invitation.
pub async fn add(ledger: &Ledger, code: &str, name: &str, with_compliance: bool) -> Result<Secret, Error> {
    let name = account_name(name)?;
    tickets::redeem::<Setup>(ledger, code).await?.ok_or_else(spent)?;
    let mut change = AdminTransaction::begin(ledger).await?;
    // Each start prints a link of its own, and only one of them may be used.
    if store::accounts::has_any(&mut change).await? {
        return Err(spent());
    }
    let account = store::accounts::insert_local(&mut change, &name).await?.ok_or_else(spent)?;
    let mut deeds =
        vec![(Kind::Account, Change::Invited, format!("printed the link that made the first account, {name}"))];
    for role in [Role::Admin].into_iter().chain(with_compliance.then_some(Role::Compliance)) {
        super::insert_role(ledger, &mut change, account, &HeldRole::everywhere(role), false).await?;
        let both = if role == Role::Compliance { ", so that one account both administers and reads" } else { "" };
        deeds.push((Kind::Role, Change::Given, format!("made {name} {}{both}", HeldRole::everywhere(role))));
    }
    let invitation = credentials::issue(ledger, &mut change, account, CredentialKind::Invitation).await?;
    change.commit(&Actor::Operator, deeds).await.map(|()| invitation)
}

fn spent() -> Error {
    Error::NotFound(
        "this link is unknown, used or expired. A server with no account prints a new one at each start".into(),
    )
}
