use axum::{Json, extract::State};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use whosent_evidence::Timestamp;
use whosent_governance::{RequestKind, requests};
use whosent_service::AppState;

use super::{
    Answer, Created, Creation, Done, created, done,
    input::{At, Body, Numbered, Someone, Time, Writer, filled},
};
use crate::http::caller::Caller;

#[derive(Serialize, ToSchema)]
pub struct Requests {
    requests: Vec<Request>,
}

#[derive(Serialize, ToSchema)]
struct Request {
    index: u64,
    kind: String,
    /// Null once a request to erase is closed.
    person: Option<Someone>,
    /// Null stands for every system.
    systems: Option<Vec<String>>,
    received: Timestamp,
    due: Timestamp,
    owner: String,
    /// Who confirmed that the request comes from that person.
    confirmed_by: Option<String>,
    closed: Option<Timestamp>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewRequest {
    /// `access`, `erasure`, `correction` or `restriction`
    #[schema(value_type = String)]
    kind: RequestKind,
    person: Someone,
    /// With none, it covers every system that the caller governs.
    #[serde(default, deserialize_with = "filled")]
    system: Option<String>,
    received: Time,
    /// An account's name. It is the caller's by default.
    owner: Option<String>,
}

#[derive(Deserialize, ToSchema)]
#[serde(tag = "step", rename_all = "snake_case", deny_unknown_fields)]
pub enum RequestStep {
    Assign {
        owner: String,
    },
    ConfirmIdentity {
        how: String,
    },
    /// By two months.
    Extend {
        reason: String,
    },
    Note {
        text: String,
    },
    Refuse {
        reason: String,
    },
    Close {},
    Reopen {},
}

/// List data subject requests
#[utoipa::path(get, path = "/v1/requests", responses((status = 200, description = "Closed ones too", body = Requests)))]
pub async fn list_requests(State(state): State<AppState>, Caller(by): Caller) -> Answer<Requests> {
    let requests = requests::list(&state.ledger, &by).await?.into_iter().map(|(index, one)| Request {
        index,
        due: one.due(),
        kind: one.kind.to_string(),
        person: one.person.map(Into::into),
        systems: one.systems,
        received: one.received,
        owner: one.owner,
        confirmed_by: one.confirmed_by,
        closed: one.closed,
    });
    Ok(Json(Requests { requests: requests.collect() }))
}

/// Register a data subject request
#[utoipa::path(post, path = "/v1/requests", request_body = NewRequest, responses((status = 201, description = "Its time to answer runs", body = Created)))]
pub async fn register_request(
    State(state): State<AppState>,
    Writer(by): Writer,
    Body(new): Body<NewRequest>,
) -> Creation {
    let NewRequest { kind, person, system, received, owner } = new;
    let new = whosent_governance::NewRequest { kind, person: person.into(), system, received: received.0, owner };
    created(requests::register(&state.ledger, &by, new).await?)
}

/// Take a step in a data subject request
#[utoipa::path(post, path = "/v1/requests/{index}", params(Numbered), request_body = RequestStep, responses((status = 204, description = "It is recorded")))]
pub async fn change_request(
    State(state): State<AppState>,
    Writer(by): Writer,
    At(at): At<Numbered>,
    Body(step): Body<RequestStep>,
) -> Done {
    use whosent_governance::RequestStep as Step;
    let step = match step {
        RequestStep::Assign { owner } => Step::Assign(owner),
        RequestStep::ConfirmIdentity { how } => Step::ConfirmIdentity(how),
        RequestStep::Extend { reason } => Step::Extend(reason),
        RequestStep::Note { text } => Step::Note(text),
        RequestStep::Refuse { reason } => Step::Refuse(reason),
        RequestStep::Close {} => Step::Close,
        RequestStep::Reopen {} => Step::Reopen,
    };
    done(requests::take_step(&state.ledger, &by, at.index, step).await)
}
