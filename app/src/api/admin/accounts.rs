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
    pub has_password: bool,
    pub is_local: bool,
    pub roles: Vec<HeldRole>,
}

#[cfg(feature = "ssr")]
pub async fn list(ledger: &whosent_log::Ledger, by: &whosent_identity::Viewer) -> Result<Vec<Account>, Problem> {
    let accounts = accounts::list(ledger, by).await?.into_iter().map(|account| Account {
        name: account.name,
        has_password: account.has_password,
        is_local: account.issuer.is_none(),
        roles: account.roles.iter().map(HeldRole::from).collect(),
    });
    Ok(accounts.collect())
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
        let time = |field| filled(field).map(|text| whosent_governance::parse_time(&text, request.zone())).transpose();
        let period = whosent_evidence::Period { from: time(from)?, to: time(to)? };
        let held = whosent_identity::HeldRole {
            role: parse_role(&role)?,
            system: filled(system),
            period,
            until: time(until)?,
        };
        let proposed = approvals::propose_role(request.ledger(), &request.viewer().await?, &name, &held).await?;
        Ok(ProposalOutcome::new(request.address(), proposed.invitation, proposed.approvers))
    })
    .await
}

#[server(endpoint = "remove-role")]
pub async fn remove_role(name: String, role: String, system: Option<String>) -> Result<(), Problem> {
    respond(|request| async move {
        let by = request.viewer().await?;
        let system = filled(system);
        Ok(accounts::remove_role(request.ledger(), &by, &name, parse_role(&role)?, system.as_deref()).await?)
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
