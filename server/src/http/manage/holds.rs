use axum::{Json, extract::State};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use whosent_evidence::Timestamp;
use whosent_governance::{Extent, holds};
use whosent_service::AppState;

use super::{
    Answer, Created, Creation, Done, created, done,
    input::{At, Body, Covers, Entry, System, Time, Writer, invalid},
};
use crate::http::caller::Caller;

#[derive(Serialize, ToSchema)]
pub struct Holds {
    holds: Vec<Hold>,
}

#[derive(Serialize, ToSchema)]
struct Hold {
    index: u64,
    covers: Covers,
    restricts: bool,
    reason: String,
    by: String,
    placed: Timestamp,
    review: Timestamp,
    released: Option<Timestamp>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewHold {
    covers: Covers,
    reason: String,
    review: Time,
    /// Also blocks the use of a person's records, as Article 18 of the GDPR has it.
    #[serde(default)]
    restricts: bool,
}

#[derive(Deserialize, ToSchema)]
#[serde(tag = "step", rename_all = "snake_case", deny_unknown_fields)]
pub enum HoldStep {
    Keep { review: Time },
    Release {},
}

/// List legal holds and restrictions
#[utoipa::path(get, path = "/v1/systems/{system}/holds", params(System), responses((status = 200, description = "Released ones too", body = Holds)))]
pub async fn list_holds(State(state): State<AppState>, Caller(by): Caller, At(at): At<System>) -> Answer<Holds> {
    let holds = holds::list(&state.ledger, &by, &at.system).await?.into_iter().map(|(index, hold)| Hold {
        index,
        covers: hold.extent.into(),
        restricts: hold.is_restriction,
        reason: hold.reason,
        by: hold.by,
        placed: hold.placed,
        review: hold.review,
        released: hold.released,
    });
    Ok(Json(Holds { holds: holds.collect() }))
}

/// Place a legal hold or a restriction
#[utoipa::path(post, path = "/v1/systems/{system}/holds", params(System), request_body = NewHold, responses((status = 201, description = "It is in force", body = Created)))]
pub async fn place_hold(
    State(state): State<AppState>,
    Writer(by): Writer,
    At(at): At<System>,
    Body(new): Body<NewHold>,
) -> Creation {
    let Time(review) = new.review;
    created(match (new.covers.extent()?, new.restricts) {
        (extent, false) => holds::place(&state.ledger, &by, &at.system, extent, &new.reason, review).await?,
        (Extent::Person(person), true) => {
            holds::restrict(&state.ledger, &by, &at.system, person, &new.reason, review).await?
        }
        (_, true) => return Err(invalid("a restriction covers a person")),
    })
}

/// Keep a hold until its next review, or release it
#[utoipa::path(post, path = "/v1/systems/{system}/holds/{index}", params(Entry), request_body = HoldStep, responses((status = 204, description = "It is recorded")))]
pub async fn change_hold(
    State(state): State<AppState>,
    Writer(by): Writer,
    At(at): At<Entry>,
    Body(step): Body<HoldStep>,
) -> Done {
    let next_review = match step {
        HoldStep::Keep { review } => Some(review.0),
        HoldStep::Release {} => None,
    };
    done(holds::review(&state.ledger, &by, &at.system, at.index, next_review).await)
}
