use axum::{Json, extract::State};
use serde::Serialize;
use utoipa::ToSchema;
use whosent_evidence::Timestamp;
use whosent_log::delegation::directives;
use whosent_service::AppState;

use super::{
    Answer, Done, done,
    input::{At, Entry, Writer},
};
use crate::http::caller::Caller;

#[derive(Serialize, ToSchema)]
pub struct Directives {
    directives: Vec<Directive>,
}

#[derive(Serialize, ToSchema)]
struct Directive {
    system: String,
    index: u64,
    agent: String,
    in_force: bool,
    until: Timestamp,
    revoked: Option<Timestamp>,
}

/// List the directives that the caller has given to agents
#[utoipa::path(get, path = "/v1/directives", responses((status = 200, description = "Ended ones too", body = Directives)))]
pub async fn list_directives(State(state): State<AppState>, Caller(by): Caller) -> Answer<Directives> {
    let directives = directives::own(&state.ledger, by.actor()).await?.into_iter().map(|given| Directive {
        in_force: given.is_in_force(state.ledger.now()),
        system: given.system,
        index: given.index,
        agent: given.directive.agent,
        until: given.directive.until,
        revoked: given.revoked,
    });
    Ok(Json(Directives { directives: directives.collect() }))
}

/// Revoke one of the caller's own directives
#[utoipa::path(post, path = "/v1/systems/{system}/directives/{index}/revoke", params(Entry), responses((status = 204, description = "Its tokens end at once")))]
pub async fn revoke_directive(State(state): State<AppState>, Writer(by): Writer, At(at): At<Entry>) -> Done {
    done(directives::revoke(&state.ledger, by.actor(), &at.system, at.index).await)
}
