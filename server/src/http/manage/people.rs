use axum::{Json, extract::State};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use whosent_analysis::figures::Identity;
use whosent_evidence::Period;
use whosent_governance::{aliases, person_search};
use whosent_service::AppState;

use super::{
    Answer, Done, done,
    input::{Body, Someone, Writer},
};
use crate::http::caller::Caller;

#[derive(Serialize, ToSchema)]
pub struct People {
    matches: Vec<FoundPerson>,
}

/// One person in one system.
#[derive(Serialize, ToSchema)]
struct FoundPerson {
    system: String,
    /// What finds them, and nobody who shares their subject.
    person: Someone,
    names: Vec<String>,
    pseudonyms: Vec<String>,
    /// How many records were made in their name or are about them.
    records: u64,
    period: Period,
    restricted: bool,
}

#[derive(Serialize, ToSchema)]
pub struct Aliases {
    /// Each is the identities of one person.
    people: Vec<Vec<Someone>>,
}

#[derive(Deserialize, ToSchema)]
#[serde(tag = "step", rename_all = "snake_case", deny_unknown_fields)]
pub enum AliasStep {
    Link { identity: Someone, other: Someone },
    Unlink { identity: Someone },
}

/// Find a person in every system that the caller governs
#[utoipa::path(post, path = "/v1/people/search", request_body = Someone, responses((status = 200, description = "The look is recorded", body = People)))]
pub async fn find_person(
    State(state): State<AppState>,
    Writer(by): Writer,
    Body(someone): Body<Someone>,
) -> Answer<People> {
    let matches =
        person_search::find(&state.ledger, &by, &someone.into()).await?.into_iter().map(|found| FoundPerson {
            system: found.system,
            person: found.query.into(),
            names: Vec::from_iter(found.names),
            pseudonyms: Vec::from_iter(found.pseudonyms),
            records: found.records,
            period: found.period,
            restricted: found.is_restricted,
        });
    Ok(Json(People { matches: matches.collect() }))
}

/// List the identities that are linked as one person's
#[utoipa::path(get, path = "/v1/aliases", responses((status = 200, description = "They hold for every system", body = Aliases)))]
pub async fn list_aliases(State(state): State<AppState>, Caller(by): Caller) -> Answer<Aliases> {
    let shown = |all: Vec<Identity>| all.into_iter().map(|(subject, issuer)| Someone { subject, issuer }).collect();
    Ok(Json(Aliases { people: aliases::list(&state.ledger, &by).await?.into_iter().map(shown).collect() }))
}

/// Link two identities as one person's, or unlink one
#[utoipa::path(post, path = "/v1/aliases", request_body = AliasStep, responses((status = 204, description = "It is recorded")))]
pub async fn change_aliases(State(state): State<AppState>, Writer(by): Writer, Body(step): Body<AliasStep>) -> Done {
    let pair = |Someone { subject, issuer }| (subject, issuer);
    match step {
        AliasStep::Link { identity, other } => {
            let [identity, other] = [identity, other].map(pair);
            aliases::require_issuer(&state.ledger, &by, &identity).await?;
            aliases::require_issuer(&state.ledger, &by, &other).await?;
            done(aliases::link(&state.ledger, &by, &identity, &other).await)
        }
        AliasStep::Unlink { identity } => done(aliases::unlink(&state.ledger, &by, &pair(identity)).await),
    }
}
