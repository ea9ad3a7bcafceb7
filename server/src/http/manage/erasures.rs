use std::collections::BTreeMap;

use axum::{Json, extract::State};
use http::StatusCode;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use whosent_evidence::Timestamp;
use whosent_governance::{
    Erased, Erasing, Postponed,
    erasure::{self, candidates},
};
use whosent_service::AppState;

use super::{
    Answer, Creation,
    input::{At, Body, Entry, Someone, System, Writer},
};
use crate::http::caller::Caller;

#[derive(Serialize, ToSchema)]
pub struct Erasures {
    /// Those that wait for a hold or a duty to end.
    postponed: Vec<PostponedErasure>,
    /// Those whose candidates wait for someone to decide.
    undecided: Vec<UndecidedErasure>,
}

#[derive(Serialize, ToSchema)]
struct PostponedErasure {
    index: u64,
    requested: Timestamp,
    /// As the last retention run found them.
    grounds: Vec<String>,
}

#[derive(Serialize, ToSchema)]
struct UndecidedErasure {
    /// It stands for the system in the paths of the candidates. It is another name if that log is closed.
    log: String,
    index: u64,
    candidates: u64,
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Target {
    Person(Someone),
    Records(Vec<u64>),
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewErasure {
    of: Target,
    reason: String,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct PlannedErasure {
    of: Target,
}

#[derive(Serialize, ToSchema)]
pub struct ErasureReceipt {
    index: u64,
    /// How many records lost parts now.
    records: u64,
    /// The indexes of the records that account for it.
    removals: Vec<u64>,
    /// Why some records must stay for now.
    postponed: Vec<String>,
    /// How many records only may be the person's, and wait for someone to decide.
    candidates: u64,
    /// Whether nothing is postponed, and the erased bytes have left the database's files.
    complete: bool,
    /// The whole receipt, with what remains and what Whosent cannot reach.
    text: Vec<String>,
}

#[derive(Serialize, ToSchema)]
pub struct ErasurePreview {
    /// The person's own records, or the chosen ones.
    records: u64,
    /// How many records must stay for now.
    kept: u64,
    candidates: u64,
    text: Vec<String>,
}

#[derive(Serialize, ToSchema)]
pub struct Candidates {
    candidates: Vec<Candidate>,
}

#[derive(Serialize, ToSchema)]
struct Candidate {
    index: u64,
    /// Whether a name matched. Otherwise the record names nobody, and is in a session of the person.
    by_name: bool,
    /// For each part that would go, the words around the match. They are null if the record is restricted.
    excerpts: BTreeMap<String, Option<String>>,
}

#[derive(Default, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Decisions {
    erase: Vec<u64>,
    keep: Vec<u64>,
}

#[derive(Serialize, ToSchema)]
pub struct Decided {
    /// Null if all were kept.
    receipt: Option<ErasureReceipt>,
}

/// List the erasures that are not finished
#[utoipa::path(get, path = "/v1/systems/{system}/erasures", params(System), responses((status = 200, description = "A finished one is a record of the system", body = Erasures)))]
pub async fn list_erasures(State(state): State<AppState>, Caller(by): Caller, At(at): At<System>) -> Answer<Erasures> {
    let postponed = erasure::queued(&state.ledger, &by, &at.system).await?.into_iter();
    let postponed = postponed.map(|(index, one)| PostponedErasure {
        index,
        requested: one.requested,
        grounds: in_words(&one.postponed),
    });
    let undecided =
        if by.governs(&at.system) { candidates::waiting(&state.ledger, &by, &at.system).await? } else { Vec::new() };
    let undecided =
        undecided.into_iter().map(|one| UndecidedErasure { log: one.log, index: one.request, candidates: one.records });
    Ok(Json(Erasures { postponed: postponed.collect(), undecided: undecided.collect() }))
}

/// Erase a person or some records, for good
#[utoipa::path(post, path = "/v1/systems/{system}/erasures", params(System), request_body = NewErasure, responses((status = 201, description = "What went, and what did not", body = ErasureReceipt)))]
pub async fn erase(
    State(state): State<AppState>,
    Writer(by): Writer,
    At(at): At<System>,
    Body(new): Body<NewErasure>,
) -> Creation<ErasureReceipt> {
    // A caller who stops waiting must not stop it halfway.
    let erasing =
        tokio::spawn(async move { erasure::erase(&state.ledger, &by, &at.system, new.of.into(), &new.reason).await });
    Ok((StatusCode::CREATED, Json(erasing.await.map_err(whosent_log::Error::internal)??.into())))
}

/// Count what an erasure would reach
#[utoipa::path(post, path = "/v1/systems/{system}/erasures/preview", params(System), request_body = PlannedErasure, responses((status = 200, description = "Nothing is erased. The look at a person is recorded", body = ErasurePreview)))]
pub async fn preview_erasure(
    State(state): State<AppState>,
    Writer(by): Writer,
    At(at): At<System>,
    Body(planned): Body<PlannedErasure>,
) -> Answer<ErasurePreview> {
    let found = erasure::preview(&state.ledger, &by, &at.system, planned.of.into()).await?;
    Ok(Json(ErasurePreview {
        records: found.targeted,
        kept: found.kept,
        candidates: found.candidates,
        text: found.in_words(),
    }))
}

/// Read the records that only may be an erased person's
#[utoipa::path(post, path = "/v1/systems/{system}/erasures/{index}/candidates", params(Entry), responses((status = 200, description = "The read is recorded", body = Candidates)))]
pub async fn read_candidates(
    State(state): State<AppState>,
    Writer(by): Writer,
    At(at): At<Entry>,
) -> Answer<Candidates> {
    let all = candidates::read(&state.ledger, &by, &at.system, at.index).await?.into_iter().map(|one| Candidate {
        index: one.record.header.index,
        by_name: one.is_by_name,
        excerpts: one.excerpts.into_iter().map(|(part, text)| (part.to_string(), text)).collect(),
    });
    Ok(Json(Candidates { candidates: all.collect() }))
}

/// Erase or keep candidates that the caller has read
#[utoipa::path(post, path = "/v1/systems/{system}/erasures/{index}/decisions", params(Entry), request_body = Decisions, responses((status = 200, description = "It is recorded", body = Decided)))]
pub async fn decide_candidates(
    State(state): State<AppState>,
    Writer(by): Writer,
    At(at): At<Entry>,
    Body(Decisions { erase, keep }): Body<Decisions>,
) -> Answer<Decided> {
    let decisions = whosent_governance::Decisions { erase, keep };
    let erased = candidates::decide(&state.ledger, &by, &at.system, at.index, decisions).await?;
    Ok(Json(Decided { receipt: erased.map(Into::into) }))
}

impl From<Target> for Erasing {
    fn from(target: Target) -> Self {
        match target {
            Target::Person(Someone { subject, issuer }) => Self::Person { subject, issuer },
            Target::Records(indexes) => Self::Records(indexes),
        }
    }
}

impl From<Erased> for ErasureReceipt {
    fn from(erased: Erased) -> Self {
        Self {
            text: erased.in_words(),
            postponed: in_words(&erased.postponed),
            index: erased.request,
            records: erased.records,
            removals: erased.removals,
            candidates: erased.candidates,
            complete: erased.is_complete,
        }
    }
}

fn in_words(grounds: &[Postponed]) -> Vec<String> {
    grounds.iter().map(ToString::to_string).collect()
}
