use axum::{Json, extract::State};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use whosent_evidence::{Period, Timestamp};
use whosent_identity::{
    HeldRole, Role,
    accounts::{
        self,
        approvals::{self, Proposed},
    },
};
use whosent_service::{AppState, http::ApiError, invitation_link};

use super::{
    Answer,
    input::{At, Body, Span, Time, Writer, filled},
};
use crate::http::caller::Caller;

#[derive(Serialize, ToSchema)]
pub struct Accounts {
    accounts: Vec<Account>,
}

#[derive(Serialize, ToSchema)]
struct Account {
    name: String,
    /// The provider at which its holder signs in. It is null for a local account.
    issuer: Option<String>,
    has_password: bool,
    /// Ended ones too.
    roles: Vec<AccountRole>,
}

#[derive(Serialize, ToSchema)]
struct AccountRole {
    role: String,
    /// Null stands for every system.
    system: Option<String>,
    /// The records that it covers.
    period: Period,
    until: Option<Timestamp>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
pub struct Named {
    name: String,
}

#[derive(Deserialize, ToSchema)]
#[serde(tag = "step", rename_all = "snake_case", deny_unknown_fields)]
pub enum AccountStep {
    /// Makes the account if there is none.
    AddRole(RoleTerms),
    /// The role is named with all its limits.
    RemoveRole(RoleTerms),
    Reset {},
    EndAccess {},
    /// For one that was never used.
    Delete {},
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct RoleTerms {
    /// `auditor`, `responder`, `compliance`, `admin` or `member`
    #[schema(value_type = String)]
    role: Role,
    /// With none, it holds in every system.
    #[serde(default, deserialize_with = "filled")]
    system: Option<String>,
    /// The records that it covers.
    period: Option<Span>,
    /// When the role itself ends.
    until: Option<Time>,
}

#[derive(Serialize, ToSchema)]
pub struct AccountChange {
    /// The accounts of which one must approve it first. It is empty if the change is made.
    approvers: Vec<String>,
    /// The link that sets the account's password, if it needs one.
    invitation: Option<String>,
}

/// List accounts and their roles
#[utoipa::path(get, path = "/v1/accounts", responses((status = 200, description = "By name", body = Accounts)))]
pub async fn list_accounts(State(state): State<AppState>, Caller(by): Caller) -> Answer<Accounts> {
    let role = |HeldRole { role, system, period, until }| AccountRole { role: role.to_string(), system, period, until };
    let accounts = accounts::list(&state.ledger, &by).await?.into_iter().map(|account| Account {
        name: account.name,
        issuer: account.issuer,
        has_password: account.has_password,
        roles: account.roles.into_iter().map(role).collect(),
    });
    Ok(Json(Accounts { accounts: accounts.collect() }))
}

/// Give or take a role, or reset, end or delete an account
#[utoipa::path(post, path = "/v1/accounts/{name}", params(Named), request_body = AccountStep, responses((status = 200, description = "It is made, or waits for approval", body = AccountChange)))]
pub async fn change_account(
    State(state): State<AppState>,
    Writer(by): Writer,
    At(Named { name }): At<Named>,
    Body(step): Body<AccountStep>,
) -> Answer<AccountChange> {
    let ledger = &state.ledger;
    let made = |()| Proposed::default();
    let Proposed { invitation, approvers } = match step {
        AccountStep::AddRole(terms) => {
            accounts::provided::refuse_twin(ledger, &by, &name).await?;
            approvals::propose_role(ledger, &by, &name, &terms.read()?).await
        }
        AccountStep::RemoveRole(terms) => {
            accounts::remove_held_role(ledger, &by, &name, &terms.read()?).await.map(made)
        }
        AccountStep::Reset {} => approvals::propose_reset(ledger, &by, &name).await,
        AccountStep::EndAccess {} => accounts::end_access(ledger, &by, &name).await.map(made),
        AccountStep::Delete {} => accounts::delete_unused(ledger, &by, &name).await.map(made),
    }?;
    Ok(Json(AccountChange { approvers, invitation: invitation.map(|code| invitation_link(&state.address, &code)) }))
}

impl RoleTerms {
    fn read(self) -> Result<HeldRole, ApiError> {
        let (period, _) = self.period.unwrap_or_default().read()?;
        Ok(HeldRole { role: self.role, system: self.system, period, until: self.until.map(|time| time.0) })
    }
}
