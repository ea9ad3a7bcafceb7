//! The first account, which whoever started the server makes through a link that it printed.

use chrono::TimeDelta;
use serde::{Deserialize, Serialize};
use sqlx::{AnyConnection, Row};
use whosent_evidence::Kind;

use super::{AccountId, Change, accounts::account_name, approvers::note_role};
use crate::{CredentialKind, Error, HeldRole, Ledger, Role, Secret, Ticket, Viewer, store::sql};

const LINK_LIFETIME: TimeDelta = TimeDelta::hours(24);

#[derive(Serialize, Deserialize)]
struct Setup;

impl Ticket for Setup {
    const KIND: &str = "setup";
}

impl Ledger {
    /// The code of that link, unless there is an account.
    pub async fn offer_setup(&self) -> Result<Option<Secret>, Error> {
        if has_account(&mut *self.0.database.read().await?).await? {
            return Ok(None);
        }
        self.issue_ticket(&Setup, self.now().plus(LINK_LIFETIME)).await.map(Some)
    }

    pub async fn require_setup_code(&self, code: &str) -> Result<(), Error> {
        let is_known = self.ticket::<Setup>(code).await?.is_some();
        (is_known && !has_account(&mut *self.0.database.read().await?).await?).then_some(()).ok_or_else(spent)
    }

    /// Makes an admin of every system, and returns the code of its invitation.
    pub async fn add_first_account(&self, code: &str, name: &str, with_compliance: bool) -> Result<Secret, Error> {
        let name = account_name(name)?;
        self.redeem_ticket::<Setup>(code).await?.ok_or_else(spent)?;
        let mut change = Change::begin(self).await?;
        // Each start prints a link of its own, and only one of them may be used.
        if has_account(&mut change).await? {
            return Err(spent());
        }
        let row = sql!("INSERT INTO accounts (name) VALUES (?) RETURNING id", name.as_str()).one(&mut change).await?;
        let account = AccountId(row.try_get("id")?);
        let mut deeds =
            vec![(Kind::Account, "invited", format!("printed the link that made the first account, {name}"))];
        for role in [Role::Admin].into_iter().chain(with_compliance.then_some(Role::Compliance)) {
            sql!("INSERT INTO roles (account, role, mapped) VALUES (?, ?, 0)", account.0, role.to_string())
                .run(&mut change)
                .await?;
            note_role(&mut change, account, role).await?;
            let both = if role == Role::Compliance { ", so that one account both administers and reads" } else { "" };
            deeds.push((Kind::Role, "given", format!("made {name} {}{both}", HeldRole::everywhere(role))));
        }
        let invitation = self.issue(&mut change, account, CredentialKind::Invitation).await?;
        change.commit(&Viewer::operator(), deeds).await.map(|()| invitation)
    }
}

async fn has_account(connection: &mut AnyConnection) -> Result<bool, Error> {
    Ok(sql!("SELECT id FROM accounts LIMIT 1").optional(connection).await?.is_some())
}

fn spent() -> Error {
    Error::NotFound(
        "this link is unknown, used or expired. A server with no account prints a new one at each start".into(),
    )
}
