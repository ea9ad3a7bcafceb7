//! The register of data subject requests.

pub mod request;

use leptos::server;
use serde::{Deserialize, Serialize};
use strum::Display;
#[cfg(feature = "ssr")]
use whosent_governance::requests;

use crate::Problem;
#[cfg(feature = "ssr")]
use crate::server::{filled, respond};

#[derive(Clone, Serialize, Deserialize)]
pub struct RequestRow {
    pub number: u64,
    pub kind: RequestKind,
    /// `None` once an erasure is closed.
    pub person: Option<String>,
    pub owner: String,
    /// These two are days.
    pub received: String,
    pub due: String,
    pub state: RequestState,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum RequestState {
    Open { days_left: i64 },
    Overdue,
    Answered { was_late: bool },
    Refused,
}

#[cfg(feature = "ssr")]
impl RequestRow {
    fn of(number: u64, request: &whosent_governance::SubjectRequest, now: whosent_evidence::Timestamp) -> Self {
        let due = request.due();
        let state = match request.closed {
            Some(_) if request.refusal.is_some() => RequestState::Refused,
            Some(closed) => RequestState::Answered { was_late: closed > due },
            None if request.is_overdue(now) => RequestState::Overdue,
            None => RequestState::Open { days_left: (due.utc() - now.utc()).num_days() },
        };
        Self {
            number,
            kind: request.kind.into(),
            person: request.person.as_ref().map(ToString::to_string),
            owner: request.owner.clone(),
            received: request.received.utc().date_naive().to_string(),
            due: due.utc().date_naive().to_string(),
            state,
        }
    }
}

/// What the person asks for.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum RequestKind {
    Access,
    Erasure,
    Correction,
    Restriction,
}

#[cfg(feature = "ssr")]
impl From<whosent_governance::RequestKind> for RequestKind {
    fn from(value: whosent_governance::RequestKind) -> Self {
        use whosent_governance::RequestKind::*;
        match value {
            Access => Self::Access,
            Erasure => Self::Erasure,
            Correction => Self::Correction,
            Restriction => Self::Restriction,
        }
    }
}

#[server(endpoint = "subject-requests")]
pub async fn load_requests() -> Result<Vec<RequestRow>, Problem> {
    respond(|request| async move {
        let all = requests::list(request.ledger(), &request.viewer().await?).await?;
        Ok(all.iter().map(|(number, one)| RequestRow::of(*number, one, request.ledger().now())).collect())
    })
    .await
}

#[server(endpoint = "register-request")]
pub async fn register_request(
    kind: Option<String>,
    subject: Option<String>,
    issuer: Option<String>,
    system: Option<String>,
    received: Option<String>,
) -> Result<String, Problem> {
    use whosent_governance::{NewRequest, PersonQuery};
    respond(|request| async move {
        let by = request.viewer().await?;
        let new = NewRequest {
            kind: kind.unwrap_or_default().parse().map_err(|_| Problem::new(400, "choose what the person asks for"))?,
            person: PersonQuery { subject: subject.unwrap_or_default(), issuer: filled(issuer) },
            system: filled(system),
            // A date of receipt is a day of the calendar, whatever the reader's zone.
            received: whosent_governance::parse_time(&received.unwrap_or_default(), chrono_tz::UTC)?,
            owner: None,
        };
        let number = requests::register(request.ledger(), &by, new).await?;
        Ok(request.continue_at(&format!("/requests/{number}")))
    })
    .await
}
