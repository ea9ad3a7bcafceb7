use axum::{Json, extract::State};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use whosent_evidence::Period;
use whosent_governance::{PlannedPause, pauses};
use whosent_service::AppState;

use super::{
    Answer, Created, Creation, Done, created, done,
    input::{At, Body, Entry, Span, System, Writer, filled, invalid},
};
use crate::http::caller::Caller;

#[derive(Serialize, ToSchema)]
pub struct Pauses {
    pauses: Vec<Pause>,
}

#[derive(Serialize, ToSchema)]
struct Pause {
    index: u64,
    period: Period,
    source: Option<String>,
    reason: Option<String>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewPause {
    period: Span,
    /// With none, it is the whole system that pauses.
    #[serde(default, deserialize_with = "filled")]
    source: Option<String>,
    reason: String,
}

/// List planned pauses
#[utoipa::path(get, path = "/v1/systems/{system}/pauses", params(System), responses((status = 200, description = "Those that stand", body = Pauses)))]
pub async fn list_pauses(State(state): State<AppState>, Caller(by): Caller, At(at): At<System>) -> Answer<Pauses> {
    let shown = |PlannedPause { index, period, source, reason }| Pause { index, period, source, reason };
    Ok(Json(Pauses { pauses: pauses::list(&state.ledger, &by, &at.system).await?.into_iter().map(shown).collect() }))
}

/// Plan a pause, in which a silence is no gap
#[utoipa::path(post, path = "/v1/systems/{system}/pauses", params(System), request_body = NewPause, responses((status = 201, description = "It is recorded", body = Created)))]
pub async fn plan_pause(
    State(state): State<AppState>,
    Writer(by): Writer,
    At(at): At<System>,
    Body(new): Body<NewPause>,
) -> Creation {
    let (Period { from, to }, _) = new.period.read()?;
    let ends = from.zip(to).ok_or_else(|| invalid("period: give the pause's start and its end"))?;
    created(pauses::plan(&state.ledger, &by, &at.system, ends, new.source.as_deref(), &new.reason).await?)
}

/// Withdraw a planned pause
#[utoipa::path(post, path = "/v1/systems/{system}/pauses/{index}/withdraw", params(Entry), responses((status = 204, description = "It is recorded")))]
pub async fn withdraw_pause(State(state): State<AppState>, Writer(by): Writer, At(at): At<Entry>) -> Done {
    done(pauses::withdraw(&state.ledger, &by, &at.system, at.index).await)
}
