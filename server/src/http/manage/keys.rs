//! Machines' keys and agents' secrets, which the configuration file does not hold.

use axum::{Json, extract::State};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use whosent_identity::{
    Agent, machines,
    settings::{self, agent},
    sources,
};
use whosent_service::{AppState, http::ApiError};

use super::{
    Answer, Done, done,
    input::{At, Writer},
};
use crate::http::caller::Caller;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
pub struct InSystem {
    system: String,
    name: String,
}

#[derive(Serialize, ToSchema)]
pub struct Machines {
    machines: Vec<Machine>,
}

#[derive(Serialize, ToSchema)]
struct Machine {
    system: String,
    source: String,
    person: Option<String>,
    /// A day of UTC.
    last_contact: Option<String>,
    /// The machine's own word.
    versions: Option<String>,
    silent: bool,
}

#[derive(Serialize, ToSchema)]
pub struct AgentSecret {
    /// It is shown only this once.
    secret: String,
}

/// List the machines whose hooks record
#[utoipa::path(get, path = "/v1/machines", responses((status = 200, description = "The silent ones first", body = Machines)))]
pub async fn list_machines(State(state): State<AppState>, Caller(by): Caller) -> Answer<Machines> {
    let machines = machines::list(&state.ledger, &by).await?.into_iter().map(|one| {
        let (last_contact, versions) = one.contact.map(|contact| (contact.day.to_string(), contact.client)).unzip();
        Machine {
            system: one.system,
            source: one.source,
            person: one.person,
            last_contact,
            versions,
            silent: one.is_silent,
        }
    });
    Ok(Json(Machines { machines: machines.collect() }))
}

/// Revoke an ingest key, also that of a machine
#[utoipa::path(post, path = "/v1/systems/{system}/sources/{name}/revoke", params(InSystem), responses((status = 204, description = "It is refused from now on")))]
pub async fn revoke_source(State(state): State<AppState>, Writer(by): Writer, At(at): At<InSystem>) -> Done {
    done(sources::revoke(&state.ledger, &by, &at.system, &at.name).await)
}

/// Replace an agent's secret
#[utoipa::path(post, path = "/v1/systems/{system}/agents/{name}/secret", params(InSystem), responses((status = 200, description = "The old one is refused from now on", body = AgentSecret)))]
pub async fn replace_secret(
    State(state): State<AppState>,
    Writer(by): Writer,
    At(at): At<InSystem>,
) -> Answer<AgentSecret> {
    let mut agents = settings::administered::<Agent>(&state.ledger, &by).await?.into_iter();
    let found = agents.find(|agent| agent.system == at.system && agent.name == at.name);
    let old = found.ok_or_else(|| ApiError::new(404, "you administer no such agent"))?;
    let secret = agent::add(&state.ledger, &by, &old.system, &old.name, old.redirect_uris).await?;
    Ok(Json(AgentSecret { secret: secret.expose().into() }))
}
