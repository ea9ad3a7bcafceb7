//! The routes with which a program does what the pages do. Each leaves the check of roles to the code that pages call.

mod accounts;
mod approvals;
mod config;
mod directives;
mod erasures;
mod findings;
mod grants;
mod holds;
mod incidents;
mod input;
mod keys;
mod pauses;
mod people;
mod records;
mod reports;
mod requests;
mod sampling;

use axum::{Json, response::NoContent};
use http::StatusCode;
use serde::Serialize;
use utoipa::ToSchema;
use utoipa_axum::{router::OpenApiRouter, routes};
use whosent_service::{AppState, http::ApiError};

type Answer<T> = Result<Json<T>, ApiError>;
type Creation<T = Created> = Result<(StatusCode, Json<T>), ApiError>;
type Done = Result<NoContent, ApiError>;

#[derive(Serialize, ToSchema)]
struct Created {
    /// Of its record, by which it is named from now on.
    index: u64,
}

pub fn added_to(router: OpenApiRouter<AppState>) -> OpenApiRouter<AppState> {
    router
        .routes(routes!(config::export_config, config::apply_config))
        .routes(routes!(accounts::list_accounts))
        .routes(routes!(accounts::change_account))
        .routes(routes!(approvals::list_approvals))
        .routes(routes!(approvals::decide_approval))
        .routes(routes!(directives::list_directives))
        .routes(routes!(directives::revoke_directive))
        .routes(routes!(erasures::list_erasures, erasures::erase))
        .routes(routes!(erasures::preview_erasure))
        .routes(routes!(erasures::read_candidates))
        .routes(routes!(erasures::decide_candidates))
        .routes(routes!(findings::change_finding))
        .routes(routes!(grants::list_grants, grants::request_grant))
        .routes(routes!(grants::change_grant))
        .routes(routes!(holds::list_holds, holds::place_hold))
        .routes(routes!(holds::change_hold))
        .routes(routes!(incidents::list_incidents, incidents::open_incident))
        .routes(routes!(incidents::change_incident))
        .routes(routes!(keys::list_machines))
        .routes(routes!(keys::revoke_source))
        .routes(routes!(keys::replace_secret))
        .routes(routes!(pauses::list_pauses, pauses::plan_pause))
        .routes(routes!(pauses::withdraw_pause))
        .routes(routes!(people::find_person))
        .routes(routes!(people::list_aliases, people::change_aliases))
        .routes(routes!(records::annotate_record))
        .routes(routes!(reports::list_reports, reports::prepare_report))
        .routes(routes!(reports::read_draft))
        .routes(routes!(reports::change_report))
        .routes(routes!(requests::list_requests, requests::register_request))
        .routes(routes!(requests::change_request))
        .routes(routes!(sampling::draw_sample))
        .routes(routes!(sampling::reconcile))
}

fn created(index: u64) -> Creation {
    Ok((StatusCode::CREATED, Json(Created { index })))
}

fn done(outcome: Result<impl Sized, whosent_log::Error>) -> Done {
    Ok(outcome.map(|_| NoContent)?)
}
