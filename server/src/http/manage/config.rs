use std::collections::BTreeMap;

use axum::{
    Json,
    extract::State,
    response::{IntoResponse, Response},
};
use http::{StatusCode, header::CONTENT_TYPE};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use whosent_identity::Viewer;
use whosent_service::{AppState, http::ApiError};

use super::input::{Body, Writer, invalid};
use crate::{
    configuration::{self, Document, Options, Secrets},
    http::caller::Caller,
};

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Configuration {
    /// The text of the file.
    toml: String,
    /// What its `env:NAME` and `file:PATH` stand for, by those whole texts. The server reads none of its own.
    #[serde(default)]
    values: BTreeMap<String, String>,
    #[serde(default)]
    dry_run: bool,
    /// Also removes what the caller could set, and the file does not have. Systems stay in any case.
    #[serde(default)]
    prune: bool,
    /// Accepts a policy that keeps stored parts for less time.
    #[serde(default)]
    shorten_retention: bool,
}

#[derive(Default, Serialize, ToSchema)]
pub struct Applied {
    changes: Vec<ConfigChange>,
    /// The tables that the file does not have, and which stay.
    left: Vec<String>,
}

#[derive(Serialize, ToSchema)]
struct ConfigChange {
    /// The table in the file.
    place: String,
    difference: String,
    /// The key or secret that it issued, which is shown only this once.
    secret: Option<String>,
    /// The accounts of which one must approve it first.
    approvers: Vec<String>,
}

/// The changes before the one that failed stand, and the keys that they issued must still reach the caller.
#[derive(Serialize)]
struct Unfinished {
    #[serde(flatten)]
    problem: ApiError,
    changes: Vec<ConfigChange>,
}

/// Export the configuration
#[utoipa::path(get, path = "/v1/config", responses((status = 200, description = "The tables that the caller may set. It holds no secret", body = String, content_type = "application/toml")))]
pub async fn export_config(State(state): State<AppState>, Caller(by): Caller) -> Result<Response, ApiError> {
    let text = on_own_thread(async move || configuration::export(&state.ledger, &by).await.map_err(refusal)).await?;
    Ok(([(CONTENT_TYPE, "application/toml")], text).into_response())
}

/// Apply a configuration file
///
/// If a change fails, the problem has a member `changes` with those that were made before it.
#[utoipa::path(post, path = "/v1/config", request_body = Configuration, responses((status = 200, description = "What changed, or would change", body = Applied)))]
pub async fn apply_config(
    State(state): State<AppState>,
    Writer(by): Writer,
    Body(asked): Body<Configuration>,
) -> Result<Response, ApiError> {
    on_own_thread(async move || apply(&state, by, asked).await).await
}

async fn apply(state: &AppState, by: Viewer, asked: Configuration) -> Result<Response, ApiError> {
    let document = Document::parse(&asked.toml).map_err(refusal)?;
    let options = Options {
        by,
        authority: Some(state.authority.clone()),
        secrets: Secrets::given(asked.values),
        prune: asked.prune,
        may_shorten_retention: asked.shorten_retention,
    };
    let plan = configuration::plan(&state.ledger, document, &options).await.map_err(refusal)?;
    let mut changes = Vec::new();
    for step in plan.steps {
        let made = if asked.dry_run { Ok(Default::default()) } else { step.change.await };
        match made {
            Ok(made) => changes.push(ConfigChange {
                place: step.place,
                difference: step.text,
                secret: made.secret,
                approvers: made.approvers,
            }),
            Err(error) => {
                let problem = refusal(error.context(step.place));
                let status = StatusCode::from_u16(problem.status()).map_err(ApiError::internal)?;
                return Ok((
                    status,
                    [(CONTENT_TYPE, "application/problem+json")],
                    Json(Unfinished { problem, changes }),
                )
                    .into_response());
            }
        }
    }
    Ok(Json(Applied { changes, left: plan.left }).into_response())
}

/// A plan cannot move between threads. It also runs to its end there if the caller stops waiting.
async fn on_own_thread<T: Send + 'static>(
    work: impl AsyncFnOnce() -> Result<T, ApiError> + Send + 'static,
) -> Result<T, ApiError> {
    let runtime = tokio::runtime::Handle::current();
    tokio::task::spawn_blocking(move || runtime.block_on(work())).await.map_err(ApiError::internal)?
}

/// It keeps the place in the file that the error names.
fn refusal(error: anyhow::Error) -> ApiError {
    let in_full = format!("{error:#}");
    match error.downcast::<whosent_log::Error>().map(ApiError::from) {
        Ok(failure) if failure.status() >= 500 => failure,
        Ok(refused) => ApiError::new(refused.status(), in_full),
        Err(_) => invalid(in_full),
    }
}
