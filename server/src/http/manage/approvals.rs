use axum::{Json, extract::State};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use whosent_evidence::Timestamp;
use whosent_identity::accounts::approvals::{self, AwaitedApproval};
use whosent_service::{AppState, invitation_link};

use super::{
    Answer,
    input::{At, Body, Numbered, Writer},
};
use crate::http::caller::Caller;

#[derive(Serialize, ToSchema)]
pub struct Approvals {
    approvals: Vec<Approval>,
}

#[derive(Serialize, ToSchema)]
struct Approval {
    index: u64,
    requester: String,
    expires: Timestamp,
    /// What would be done.
    change: String,
    /// What else the approver should know.
    details: Vec<String>,
    approvers: Vec<String>,
    may_decide: bool,
}

#[derive(Deserialize, ToSchema)]
#[serde(tag = "step", rename_all = "snake_case", deny_unknown_fields)]
pub enum ApprovalStep {
    Approve {},
    /// An admin withdraws a request with it.
    Deny {},
}

#[derive(Serialize, ToSchema)]
pub struct ApprovalOutcome {
    /// The link that sets the account's password, for the approver to hand to its holder.
    invitation: Option<String>,
}

/// List the admins' changes that wait for approval
#[utoipa::path(get, path = "/v1/approvals", responses((status = 200, description = "The newest first", body = Approvals)))]
pub async fn list_approvals(State(state): State<AppState>, Caller(by): Caller) -> Answer<Approvals> {
    let shown = |AwaitedApproval { index, requester, expires, deed, details, approvers, may_decide }| Approval {
        index,
        requester,
        expires,
        change: deed,
        details,
        approvers,
        may_decide,
    };
    Ok(Json(Approvals { approvals: approvals::awaited(&state.ledger, &by).await?.into_iter().map(shown).collect() }))
}

/// Approve or deny an admin's change
#[utoipa::path(post, path = "/v1/approvals/{index}", params(Numbered), request_body = ApprovalStep, responses((status = 200, description = "It is recorded", body = ApprovalOutcome)))]
pub async fn decide_approval(
    State(state): State<AppState>,
    Writer(by): Writer,
    At(at): At<Numbered>,
    Body(step): Body<ApprovalStep>,
) -> Answer<ApprovalOutcome> {
    let code = match step {
        ApprovalStep::Approve {} => approvals::approve(&state.ledger, &by, at.index).await?,
        ApprovalStep::Deny {} => approvals::reject(&state.ledger, &by, at.index).await.map(|()| None)?,
    };
    Ok(Json(ApprovalOutcome { invitation: code.map(|code| invitation_link(&state.address, &code)) }))
}
