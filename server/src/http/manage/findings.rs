use axum::extract::State;
use serde::Deserialize;
use utoipa::ToSchema;
use whosent_analysis::findings::Severity;
use whosent_governance::{findings, read::access};
use whosent_service::AppState;

use super::{
    Done, done,
    input::{At, Body, Entry, Time, Writer},
};

#[derive(Deserialize, ToSchema)]
#[serde(tag = "step", rename_all = "snake_case", deny_unknown_fields)]
pub enum FindingStep {
    Assign {
        owner: Option<String>,
        /// `high`, `medium` or `low`
        #[schema(value_type = String)]
        severity: Severity,
        due: Time,
    },
    Accept {
        reason: String,
    },
    Close {
        reason: String,
    },
    Reopen {},
    MakeIncident {},
}

/// Assign, accept, close or reopen a finding, or make it an incident
#[utoipa::path(post, path = "/v1/systems/{system}/findings/{index}", params(Entry), request_body = FindingStep, responses((status = 204, description = "It is recorded")))]
pub async fn change_finding(
    State(state): State<AppState>,
    Writer(by): Writer,
    At(at): At<Entry>,
    Body(step): Body<FindingStep>,
) -> Done {
    use findings::FindingStep as Step;
    let step = match step {
        FindingStep::Assign { owner, severity, due } => Step::Assign { owner, severity, due: due.0 },
        FindingStep::Accept { reason } => Step::Accept(reason),
        FindingStep::Close { reason } => Step::Close(reason),
        FindingStep::Reopen {} => Step::Reopen,
        FindingStep::MakeIncident {} => Step::MakeIncident,
    };
    done(findings::change(&access::reader(&state.ledger, &by, &at.system).await?, &[at.index], step).await)
}
