use axum::{Json, extract::State};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use whosent_evidence::{Hash, Period, Timestamp};
use whosent_governance::{read::access, reports};
use whosent_service::{AppState, hand_in, http::ApiError};

use super::{
    Answer, Created, Creation, Done, created, done,
    input::{At, Body, Entry, Span, System, Writer, invalid},
};
use crate::http::caller::Reading;

#[derive(Serialize, ToSchema)]
pub struct Reports {
    reports: Vec<Report>,
}

#[derive(Serialize, ToSchema)]
struct Report {
    index: u64,
    period: Period,
    /// What it needs before it can be signed off.
    lacks: Option<String>,
    signed_off: bool,
    issued: Option<Timestamp>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewReport {
    period: Span,
    /// `en`, `de` or `fr`
    lang: Option<String>,
}

/// A sign-off names what the signer saw by `digest` and `revision`.
#[derive(Serialize, ToSchema)]
pub struct Draft {
    digest: Hash,
    revision: u64,
    findings: Vec<ReportFinding>,
}

#[derive(Serialize, ToSchema)]
struct ReportFinding {
    /// What a response names it by.
    key: String,
    text: String,
}

#[derive(Deserialize, ToSchema)]
#[serde(tag = "step", rename_all = "snake_case", deny_unknown_fields)]
pub enum ReportStep {
    Scope { text: String },
    Conclude { text: String },
    Respond { finding: String, text: String },
    SignOff { name: String, digest: Hash, revision: u64 },
    Issue { revision: u64 },
}

/// List prepared reports
#[utoipa::path(get, path = "/v1/systems/{system}/reports", params(System), responses((status = 200, description = "Drafts, and issued ones", body = Reports)))]
pub async fn list_reports(reading: Reading) -> Answer<Reports> {
    let reports = reports::list(&reading.reader).await?.into_iter().map(|(index, one)| Report {
        index,
        period: one.period(),
        lacks: one.lacks(),
        signed_off: one.is_signed_off(),
        issued: one.issued.map(|(time, _)| time),
    });
    Ok(Json(Reports { reports: reports.collect() }))
}

/// Prepare a report for sign-off
#[utoipa::path(post, path = "/v1/systems/{system}/reports", params(System), request_body = NewReport, responses((status = 201, description = "It is a draft", body = Created)))]
pub async fn prepare_report(
    State(state): State<AppState>,
    Writer(by): Writer,
    At(at): At<System>,
    Body(new): Body<NewReport>,
) -> Creation {
    let reader = access::reader(&state.ledger, &by, &at.system).await?;
    let (period, zone) = new.period.read()?;
    let language = new.lang.map(|code| code.parse()).transpose().map_err(|problem: String| invalid(problem))?;
    created(hand_in::prepare_report(&reader, period, zone, language.unwrap_or_default()).await?)
}

/// Read what responses and sign-offs refer to
#[utoipa::path(get, path = "/v1/systems/{system}/reports/{index}/draft", params(Entry), responses((status = 200, description = "As the report stands now", body = Draft)))]
pub async fn read_draft(State(state): State<AppState>, reading: Reading) -> Answer<Draft> {
    let ready = hand_in::prepared_page(&state.figures, &reading.viewer, &reading.reader, reading.index()?).await?;
    let (prepared, report) =
        ready.map_err(|_| ApiError::new(429, "its figures are still being worked out; ask again"))?;
    let findings = report.findings().into_iter().map(|(key, line)| ReportFinding { key, text: line.text }).collect();
    Ok(Json(Draft { digest: report.digest().map_err(ApiError::internal)?, revision: prepared.revision, findings }))
}

/// Write a report's scope, conclusion or a response, sign it off, or issue it
#[utoipa::path(post, path = "/v1/systems/{system}/reports/{index}", params(Entry), request_body = ReportStep, responses((status = 204, description = "It is recorded")))]
pub async fn change_report(
    State(state): State<AppState>,
    Writer(by): Writer,
    At(at): At<Entry>,
    Body(step): Body<ReportStep>,
) -> Done {
    use whosent_governance::ReportStep as Step;
    let reader = access::reader(&state.ledger, &by, &at.system).await?;
    let step = match step {
        ReportStep::Issue { revision } => {
            return done(hand_in::issue_report(&reader, at.index, revision, state.ledger.now()).await);
        }
        ReportStep::Scope { text } => Step::Scope(text),
        ReportStep::Conclude { text } => Step::Conclude(text),
        ReportStep::Respond { finding, text } => Step::Respond { finding, text },
        ReportStep::SignOff { name, digest, revision } => Step::SignOff { name, seen: (digest, revision) },
    };
    done(reports::change(&reader, at.index, step).await)
}
