use std::collections::BTreeMap;

use axum::{Json, extract::State};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use whosent_analysis::law::{Assessment, Duty, Major, Severity};
use whosent_evidence::Timestamp;
use whosent_governance::{Pin, incidents};
use whosent_service::AppState;

use super::{
    Answer, Created, Creation, Done, created, done,
    input::{At, Body, Entry, System, Time, Writer, invalid},
};
use crate::http::caller::Caller;

#[derive(Serialize, ToSchema)]
pub struct Incidents {
    incidents: Vec<Incident>,
}

#[derive(Serialize, ToSchema)]
struct Incident {
    index: u64,
    title: String,
    by: String,
    opened: Timestamp,
    closed: Option<Timestamp>,
    /// When each duty's report was sent.
    reported: BTreeMap<String, Timestamp>,
    holds: Vec<u64>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewIncident {
    title: String,
}

#[derive(Deserialize, ToSchema)]
#[serde(tag = "step", rename_all = "snake_case", deny_unknown_fields)]
pub enum IncidentStep {
    PinRecord {
        index: u64,
    },
    PinSession {
        session: String,
    },
    UnpinRecord {
        index: u64,
    },
    UnpinSession {
        session: String,
    },
    /// Puts legal holds on what is pinned.
    Hold {},
    /// The time is that of what the note tells, and now by default.
    Note {
        text: String,
        time: Option<Time>,
    },
    /// A question that is left out is not yet answered.
    Assess {
        aware: Time,
        /// `not_serious`, `serious`, `death` or `widespread`
        #[schema(value_type = String)]
        severity: Severity,
        /// Of personal data.
        breach: bool,
        infringes_rights: Option<bool>,
        /// As DORA means it. If it is true, `classified` says since when.
        major: Option<bool>,
        classified: Option<Time>,
        /// As NIS2 means it.
        significant: Option<bool>,
    },
    Reported {
        duty: DutyName,
        time: Time,
    },
    WithdrawReport {
        duty: DutyName,
    },
    Close {},
    Reopen {},
}

/// `serious_incident`, `data_breach`, `dora_initial`, `dora_intermediate`, `dora_final`, `nis2_warning`,
/// `nis2_notification` or `nis2_final`
#[derive(Deserialize, ToSchema)]
#[schema(value_type = String)]
pub struct DutyName(Duty);

/// List incident files
#[utoipa::path(get, path = "/v1/systems/{system}/incidents", params(System), responses((status = 200, description = "Each one's export has the rest", body = Incidents)))]
pub async fn list_incidents(
    State(state): State<AppState>,
    Caller(by): Caller,
    At(at): At<System>,
) -> Answer<Incidents> {
    let incidents = incidents::list(&state.ledger, &by, &at.system).await?.into_iter().map(|(index, one)| Incident {
        index,
        title: one.title,
        by: one.by,
        opened: one.opened,
        closed: one.closed,
        reported: one.reported.into_iter().map(|(duty, time)| (duty.to_string(), time)).collect(),
        holds: one.holds,
    });
    Ok(Json(Incidents { incidents: incidents.collect() }))
}

/// Open an incident file
#[utoipa::path(post, path = "/v1/systems/{system}/incidents", params(System), request_body = NewIncident, responses((status = 201, description = "It is open", body = Created)))]
pub async fn open_incident(
    State(state): State<AppState>,
    Writer(by): Writer,
    At(at): At<System>,
    Body(new): Body<NewIncident>,
) -> Creation {
    created(incidents::open(&state.ledger, &by, &at.system, &new.title).await?)
}

/// Change an incident file
#[utoipa::path(post, path = "/v1/systems/{system}/incidents/{index}", params(Entry), request_body = IncidentStep, responses((status = 204, description = "It is recorded")))]
pub async fn change_incident(
    State(state): State<AppState>,
    Writer(by): Writer,
    At(at): At<Entry>,
    Body(step): Body<IncidentStep>,
) -> Done {
    use whosent_governance::IncidentStep as Step;
    let step = match step {
        IncidentStep::Hold {} => return done(incidents::hold(&state.ledger, &by, &at.system, at.index).await),
        IncidentStep::PinRecord { index } => Step::PinRecord(index),
        IncidentStep::PinSession { session } => Step::PinSession(session),
        IncidentStep::UnpinRecord { index } => Step::Unpin(Pin::Record(index)),
        IncidentStep::UnpinSession { session } => Step::Unpin(Pin::Session(session)),
        IncidentStep::Note { text, time } => Step::Note(text, time.map(|time| time.0)),
        IncidentStep::Assess { aware, severity, breach, infringes_rights, major, classified, significant } => {
            let major = match (major, classified) {
                (None, None) => Major::Undecided,
                (Some(false), None) => Major::No,
                (Some(true), Some(Time(since))) => Major::Since(since),
                _ => return Err(invalid("classified is given if, and only if, major is true")),
            };
            Step::Assess(Assessment {
                aware: aware.0,
                severity,
                is_breach: breach,
                infringes_rights,
                major,
                is_significant: significant,
            })
        }
        IncidentStep::Reported { duty, time } => Step::Reported(duty.0, time.0),
        IncidentStep::WithdrawReport { duty } => Step::WithdrawReport(duty.0),
        IncidentStep::Close {} => Step::Close,
        IncidentStep::Reopen {} => Step::Reopen,
    };
    done(incidents::change(&state.ledger, &by, &at.system, at.index, step).await)
}
