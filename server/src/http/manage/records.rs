use axum::extract::State;
use serde::Deserialize;
use utoipa::ToSchema;
use whosent_governance::{requests, reviews};
use whosent_service::AppState;

use super::{
    Done, done,
    input::{At, Body, Entry, Writer},
};

#[derive(Deserialize, ToSchema)]
#[serde(tag = "step", rename_all = "snake_case", deny_unknown_fields)]
pub enum RecordStep {
    /// Says that someone has looked into an action with a gap.
    Review { note: String },
    /// Adds a person's correction.
    Correct { text: String },
}

/// Add a review or a correction to a record
#[utoipa::path(post, path = "/v1/systems/{system}/records/{index}", params(Entry), request_body = RecordStep, responses((status = 204, description = "It is a new record, and this one stays as it is")))]
pub async fn annotate_record(
    State(state): State<AppState>,
    Writer(by): Writer,
    At(at): At<Entry>,
    Body(step): Body<RecordStep>,
) -> Done {
    match step {
        RecordStep::Review { note } => done(reviews::add(&state.ledger, &by, &at.system, at.index, &note).await),
        RecordStep::Correct { text } => done(requests::correct(&state.ledger, &by, &at.system, at.index, &text).await),
    }
}
