//! Accounts and their roles.

use leptos::server;
use serde::{Deserialize, Serialize};
#[cfg(feature = "ssr")]
use whosent_identity::accounts;
#[cfg(feature = "ssr")]
use whosent_identity::accounts::approvals;

#[cfg(feature = "ssr")]
use crate::server::{filled, respond};
use crate::{Problem, api::approvals::ProposalOutcome, role::HeldRole};

#[derive(Clone, Serialize, Deserialize)]
pub struct Account {
    pub name: String,
    pub state: SignInState,
    pub roles: Vec<HeldRole>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum SignInState {
    Password,
    Provider,
    Invited,
    /// Its access was ended, or its invitation has lapsed.
    Ended,
}

#[cfg(feature = "ssr")]
pub async fn list(ledger: &whosent_log::Ledger, by: &whosent_identity::Viewer) -> Result<Vec<Account>, Problem> {
    let listed = |account: whosent_identity::Account| {
        let state = match (&account.issuer, account.has_password, account.is_invited) {
            (Some(_), ..) => SignInState::Provider,
            (_, true, _) => SignInState::Password,
            (_, _, true) => SignInState::Invited,
            _ => SignInState::Ended,
        };
        let role = |held: &whosent_identity::HeldRole| {
            let mut role = HeldRole::from(held);
            role.has_ended = held.until.is_some_and(|until| until <= ledger.now());
            role.is_mapped = account.mapped_roles.contains(held);
            role
        };
        Account { roles: account.roles.iter().map(role).collect(), name: account.name, state }
    };
    Ok(accounts::list(ledger, by).await?.into_iter().map(listed).collect())
}

#[cfg(feature = "ssr")]
fn parse_role(word: &str) -> Result<whosent_identity::Role, Problem> {
    word.parse().map_err(|_| Problem::new(400, "a role is auditor, responder, compliance, admin or member"))
}

#[server(endpoint = "add-role")]
pub async fn add_role(
    name: String,
    role: String,
    system: Option<String>,
    from: Option<String>,
    to: Option<String>,
    until: Option<String>,
) -> Result<ProposalOutcome, Problem> {
    respond(|request| async move {
        let period = whosent_evidence::Period { from: request.time("from", from)?, to: request.time("to", to)? };
        let held = whosent_identity::HeldRole {
            role: parse_role(&role)?,
            system: filled(system),
            period,
            until: request.time("until", until)?,
        };
        let by = request.viewer().await?;
        let is_no_twin = accounts::provided::refuse_twin(request.ledger(), &by, &name).await;
        is_no_twin.map_err(|error| Problem::from(error).at("name"))?;
        let proposed = approvals::propose_role(request.ledger(), &by, &name, &held).await?;
        Ok(ProposalOutcome::new(request.address(), proposed.invitation, proposed.approvers))
    })
    .await
}

#[server(endpoint = "remove-role")]
pub async fn remove_role(
    name: String,
    role: String,
    system: Option<String>,
    from: Option<String>,
    to: Option<String>,
    until: Option<String>,
) -> Result<(), Problem> {
    respond(|request| async move {
        let by = request.viewer().await?;
        let time = |field| filled(field).map(|text| whosent_governance::parse_time(&text, request.zone())).transpose();
        let period = whosent_evidence::Period { from: time(from)?, to: time(to)? };
        let held = whosent_identity::HeldRole {
            role: parse_role(&role)?,
            system: filled(system),
            period,
            until: time(until)?,
        };
        Ok(accounts::remove_held_role(request.ledger(), &by, &name, &held).await?)
    })
    .await
}

#[server(endpoint = "reset-account")]
pub async fn reset_account(name: String) -> Result<ProposalOutcome, Problem> {
    respond(|request| async move {
        let proposed = approvals::propose_reset(request.ledger(), &request.viewer().await?, &name).await?;
        Ok(ProposalOutcome::new(request.address(), proposed.invitation, proposed.approvers))
    })
    .await
}

#[server(endpoint = "end-access")]
pub async fn end_access(name: String) -> Result<(), Problem> {
    respond(|request| async move { Ok(accounts::end_access(request.ledger(), &request.viewer().await?, &name).await?) })
        .await
}

#[server(endpoint = "delete-account")]
pub async fn delete_account(name: String) -> Result<(), Problem> {
    respond(
        |request| async move { Ok(accounts::delete_unused(request.ledger(), &request.viewer().await?, &name).await?) },
    )
    .await
}
