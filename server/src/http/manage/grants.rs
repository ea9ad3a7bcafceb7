use axum::{Json, extract::State};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use whosent_evidence::Timestamp;
use whosent_governance::{AccessRequest, grants};
use whosent_service::AppState;

use super::{
    Answer, Created, Creation, Done, created, done,
    input::{At, Body, Covers, Entry, System, Writer},
};
use crate::http::caller::Caller;

#[derive(Serialize, ToSchema)]
pub struct Grants {
    grants: Vec<Grant>,
}

#[derive(Serialize, ToSchema)]
struct Grant {
    index: u64,
    /// `pending`, `active`, `denied`, `released`, `revoked`, `expired` or `lapsed`
    state: String,
    awaits_review: bool,
    /// The other identities of its person, whose records it opens too.
    aliases: Vec<String>,
    holder: String,
    requested: Timestamp,
    until: Option<Timestamp>,
    request: NewGrant,
}

#[derive(Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewGrant {
    covers: Covers,
    reason: String,
    ticket: String,
    /// From the approval on.
    seconds: u32,
    /// Access is granted at once, and reviewed afterwards.
    #[serde(default)]
    breaks_glass: bool,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct GrantStep {
    #[schema(inline)]
    step: Word,
    note: Option<String>,
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
enum Word {
    Approve,
    Deny,
    Release,
    Revoke,
    Review,
}

/// List requests for access to guarded parts
#[utoipa::path(get, path = "/v1/systems/{system}/grants", params(System), responses((status = 200, description = "Ended ones too", body = Grants)))]
pub async fn list_grants(State(state): State<AppState>, Caller(by): Caller, At(at): At<System>) -> Answer<Grants> {
    let grants = grants::list(&state.ledger, &by, &at.system).await?.into_iter().map(|(index, grant)| {
        let AccessRequest { extent, reason, ticket, seconds, breaks_glass } = grant.request.clone();
        Grant {
            index,
            state: grant.state(state.ledger.now()).to_string(),
            awaits_review: grant.awaits_review(),
            aliases: grant.aliases(),
            holder: grant.holder,
            requested: grant.requested,
            until: grant.until,
            request: NewGrant { covers: extent.into(), reason, ticket, seconds, breaks_glass },
        }
    });
    Ok(Json(Grants { grants: grants.collect() }))
}

/// Request access to guarded parts
#[utoipa::path(post, path = "/v1/systems/{system}/grants", params(System), request_body = NewGrant, responses((status = 201, description = "It waits for approval, unless it breaks the glass", body = Created)))]
pub async fn request_grant(
    State(state): State<AppState>,
    Writer(by): Writer,
    At(at): At<System>,
    Body(new): Body<NewGrant>,
) -> Creation {
    let NewGrant { covers, reason, ticket, seconds, breaks_glass } = new;
    let request = AccessRequest { extent: covers.extent()?, reason, ticket, seconds, breaks_glass };
    created(grants::request(&state.ledger, &by, &at.system, request).await?)
}

/// Approve, deny, release, revoke or review a request for access
#[utoipa::path(post, path = "/v1/systems/{system}/grants/{index}", params(Entry), request_body = GrantStep, responses((status = 204, description = "It is recorded")))]
pub async fn change_grant(
    State(state): State<AppState>,
    Writer(by): Writer,
    At(at): At<Entry>,
    Body(asked): Body<GrantStep>,
) -> Done {
    use whosent_governance::GrantStep::*;
    let step = match asked.step {
        Word::Approve => Approved,
        Word::Deny => Denied,
        Word::Release => Released,
        Word::Revoke => Revoked,
        Word::Review => Reviewed,
    };
    done(grants::take_step(&state.ledger, &by, &at.system, at.index, step, asked.note.as_deref()).await)
}
