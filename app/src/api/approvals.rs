//! An admin's changes that wait for someone with the compliance role.

use leptos::server;
use serde::{Deserialize, Serialize};
use whosent_evidence::Timestamp;
#[cfg(feature = "ssr")]
use whosent_identity::accounts::approvals;

use crate::Problem;
#[cfg(feature = "ssr")]
use crate::server::respond;

#[derive(Clone, Serialize, Deserialize)]
pub struct PendingApproval {
    pub index: u64,
    pub requester: String,
    pub expires: Timestamp,
    pub deed: String,
    pub details: Vec<String>,
    pub approvers: Vec<String>,
    pub may_decide: bool,
}

/// What came of an admin's form.
#[derive(Clone, Serialize, Deserialize)]
pub struct ProposalOutcome {
    pub link: Option<String>,
    pub approvers: Vec<String>,
}

#[cfg(feature = "ssr")]
impl ProposalOutcome {
    pub fn new(address: &str, invitation: Option<whosent_log::Secret>, approvers: Vec<String>) -> Self {
        Self { link: invitation.map(|code| whosent_service::invitation_link(address, &code)), approvers }
    }
}

#[server(endpoint = "approvals")]
pub async fn load_approvals() -> Result<Vec<PendingApproval>, Problem> {
    respond(|request| async move {
        let all = approvals::awaited(request.ledger(), &request.viewer().await?).await?;
        let shown = all.into_iter().map(|one| PendingApproval {
            index: one.index,
            requester: one.requester,
            expires: one.expires,
            deed: one.deed,
            details: one.details,
            approvers: one.approvers,
            may_decide: one.may_decide,
        });
        Ok(shown.collect())
    })
    .await
}

/// Returns the account and its invitation link, if there is one.
#[server(endpoint = "approve")]
pub async fn approve(index: u64) -> Result<Option<(String, String)>, Problem> {
    respond(|request| async move {
        let code = approvals::approve(request.ledger(), &request.viewer().await?, index).await?;
        let Some(code) = code else { return Ok(None) };
        let name = whosent_identity::accounts::credentials::invited_name(request.ledger(), code.expose()).await?;
        Ok(Some((name, whosent_service::invitation_link(request.address(), &code))))
    })
    .await
}

#[server(endpoint = "reject")]
pub async fn reject(index: u64) -> Result<(), Problem> {
    respond(|request| async move { Ok(approvals::reject(request.ledger(), &request.viewer().await?, index).await?) })
        .await
}
