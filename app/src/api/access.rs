//! Asking for the guarded parts, the queue of requests, and their whole history.

use leptos::server;
use serde::{Deserialize, Serialize};
use strum::Display;
use whosent_evidence::{Period, Timestamp};
#[cfg(feature = "ssr")]
use whosent_governance::grants;
#[cfg(feature = "ssr")]
use whosent_governance::opening;
#[cfg(feature = "ssr")]
use whosent_governance::read::access;

#[cfg(feature = "ssr")]
use crate::server::{filled, place_of_extent, place_of_query, respond};
use crate::{Problem, links::Place};

#[derive(Clone, Serialize, Deserialize)]
pub struct Access {
    pub place: Place,
    pub periods: Vec<Period>,
    pub may_request: bool,
    pub asked: Option<RequestedExtent>,
    pub grants: Vec<GrantRow>,
}

/// What the records that the responder has chosen still hold.
#[derive(Clone, Serialize, Deserialize)]
pub struct RequestedExtent {
    pub query: String,
    pub extent: String,
    pub records: u64,
    pub details: u64,
    pub digests: u64,
    pub first_expiry: Option<Timestamp>,
    pub has_approver: bool,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct GrantRow {
    pub index: u64,
    pub holder: String,
    pub extent: String,
    pub aliases: Vec<String>,
    pub records: Place,
    pub reason: String,
    pub ticket: String,
    pub minutes: u32,
    pub requested: Timestamp,
    pub until: Option<Timestamp>,
    pub state: GrantState,
    pub broke_glass: bool,
    pub awaits_review: bool,
    pub steps: Vec<(GrantStep, String, Timestamp)>,
    pub next_steps: Vec<GrantStep>,
}

/// Where a request for access stands.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum GrantState {
    Pending,
    Active,
    Denied,
    Released,
    Revoked,
    Expired,
    Lapsed,
}

#[cfg(feature = "ssr")]
impl From<whosent_governance::GrantState> for GrantState {
    fn from(value: whosent_governance::GrantState) -> Self {
        use whosent_governance::GrantState::*;
        match value {
            Pending => Self::Pending,
            Active => Self::Active,
            Denied => Self::Denied,
            Released => Self::Released,
            Revoked => Self::Revoked,
            Expired => Self::Expired,
            Lapsed => Self::Lapsed,
        }
    }
}

/// What someone can do about a request for access.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum GrantStep {
    Approved,
    Denied,
    Released,
    Revoked,
    Reviewed,
}

#[cfg(feature = "ssr")]
impl From<whosent_governance::GrantStep> for GrantStep {
    fn from(value: whosent_governance::GrantStep) -> Self {
        use whosent_governance::GrantStep::*;
        match value {
            Approved => Self::Approved,
            Denied => Self::Denied,
            Released => Self::Released,
            Revoked => Self::Revoked,
            Reviewed => Self::Reviewed,
        }
    }
}

#[server(endpoint = "access")]
pub async fn load_access(system: String, query: Option<String>) -> Result<Access, Problem> {
    use whosent_service::Query;

    respond(|request| async move {
        let ledger = request.ledger();
        let by = request.viewer().await?;
        let text = query.unwrap_or_default();
        let grants = grants::list(ledger, &by, &system).await?.into_iter().map(|(index, grant)| GrantRow {
            index,
            state: grant.state(ledger.now()).into(),
            aliases: grant.aliases(),
            awaits_review: grant.awaits_review(),
            next_steps: grant.next_steps(&by, &system, ledger.now()).into_iter().map(Into::into).collect(),
            steps: grant.steps.into_iter().map(|(step, by, time)| (step.into(), by, time)).collect(),
            holder: grant.holder,
            extent: grant.request.extent.to_string(),
            records: place_of_extent(&system, &grant.request.extent),
            reason: grant.request.reason,
            ticket: grant.request.ticket,
            minutes: grant.request.seconds.div_ceil(60),
            requested: grant.requested,
            until: grant.until,
            broke_glass: grant.request.breaks_glass,
        });
        let query = Query::parse(&text, request.zone(), &[])?;
        let may_request = by.responds_in(&system);
        let periods = access::reader(ledger, &by, &system).await?.periods().into();
        let mut access = Access {
            place: place_of_query(&system, &query),
            periods,
            may_request,
            asked: None,
            grants: grants.collect(),
        };
        if let Some(extent) = query.extent()?.filter(|_| may_request) {
            let whosent_governance::Remaining { records, details, digests, first_expiry } =
                opening::remaining(ledger, &by, &system, &extent).await?;
            let has_approver = grants::has_approver(ledger, &by, &system).await?;
            access.asked = Some(RequestedExtent {
                query: text,
                extent: extent.to_string(),
                records,
                details,
                digests,
                first_expiry,
                has_approver,
            });
        }
        Ok(access)
    })
    .await
}

#[server(endpoint = "request-access")]
pub async fn request_access(
    system: String,
    query: String,
    reason: Option<String>,
    ticket: Option<String>,
    seconds: u32,
    breaks_glass: Option<String>,
) -> Result<(), Problem> {
    respond(|request| async move {
        let by = request.viewer().await?;
        let extent = whosent_service::Query::parse(&query, request.zone(), &[])?
            .extent()?
            .unwrap_or(whosent_governance::Extent::SYSTEM);
        let reason = reason.unwrap_or_default();
        let ticket = ticket.unwrap_or_default();
        let asked =
            whosent_governance::AccessRequest { extent, reason, ticket, seconds, breaks_glass: breaks_glass.is_some() };
        Ok(grants::request(request.ledger(), &by, &system, asked).await.map(drop)?)
    })
    .await
}

#[server(endpoint = "take-grant-step")]
pub async fn take_step(system: String, index: u64, step: String, note: Option<String>) -> Result<(), Problem> {
    respond(|request| async move {
        let by = request.viewer().await?;
        let note = filled(note);
        let step = step.parse().map_err(|_| Problem::new(400, "there is no such step"))?;
        Ok(grants::take_step(request.ledger(), &by, &system, index, step, note.as_deref()).await?)
    })
    .await
}
