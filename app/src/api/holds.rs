//! Legal holds, and the erasures that wait for one to end.

use leptos::server;
use serde::{Deserialize, Serialize};
use whosent_evidence::{Period, Timestamp};
#[cfg(feature = "ssr")]
use whosent_governance::erasure;
#[cfg(feature = "ssr")]
use whosent_governance::holds;
#[cfg(feature = "ssr")]
use whosent_governance::read::access;

#[cfg(feature = "ssr")]
use crate::server::{place_of_extent, place_of_query, respond};
use crate::{Problem, links::Place};

#[derive(Clone, Serialize, Deserialize)]
pub struct Holds {
    pub place: Place,
    pub periods: Vec<Period>,
    pub query: String,
    /// What a new hold would cover, and how many records that is now. `None` for a reader who places none.
    pub chosen: Option<(String, u64)>,
    pub may_review: bool,
    pub holds: Vec<HoldRow>,
    /// Each request's record and time, and what keeps it waiting.
    pub erasures: Vec<(u64, Timestamp, Vec<String>)>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct HoldRow {
    pub index: u64,
    pub is_restriction: bool,
    pub extent: String,
    pub records: Place,
    pub reason: String,
    pub by: String,
    pub placed: Timestamp,
    pub review: Timestamp,
    pub is_overdue: bool,
    pub released: Option<Timestamp>,
}

#[server(endpoint = "holds")]
pub async fn load_holds(system: String, query: Option<String>) -> Result<Holds, Problem> {
    use whosent_service::Query;

    respond(|request| async move {
        let ledger = request.ledger();
        let by = request.viewer().await?;
        let text = query.unwrap_or_default();
        let holds = holds::list(ledger, &by, &system).await?;
        let released = holds.iter().filter(|(_, hold)| hold.released.is_some());
        let released: Vec<_> = released.map(|&(index, _)| whosent_governance::Postponed::Hold(index)).collect();
        let holds = holds.into_iter().map(|(index, hold)| HoldRow {
            index,
            is_restriction: hold.is_restriction,
            is_overdue: hold.is_overdue(ledger.now()),
            extent: hold.extent.to_string(),
            records: place_of_extent(&system, &hold.extent),
            reason: hold.reason,
            by: hold.by,
            placed: hold.placed,
            review: hold.review,
            released: hold.released,
        });
        let erasures = erasure::queued(ledger, &by, &system).await?.into_iter();
        let erasures = erasures.map(|(index, one)| {
            let grounds = one.postponed.iter().filter(|ground| !released.contains(ground));
            (index, one.requested, grounds.map(ToString::to_string).collect())
        });
        let query = Query::parse(&text, request.zone(), &[])?;
        let may_review = by.governs(&system);
        let extent = query.extent()?.unwrap_or(whosent_governance::Extent::SYSTEM);
        let reader = access::reader(ledger, &by, &system).await?;
        let covered = reader.count(&extent.filter()).await?;
        Ok(Holds {
            place: place_of_query(&system, &query),
            periods: reader.periods().into(),
            query: text,
            chosen: (may_review || by.responds_in(&system)).then(|| (extent.to_string(), covered)),
            may_review,
            holds: holds.collect(),
            erasures: erasures.collect(),
        })
    })
    .await
}

#[server(endpoint = "place-hold")]
pub async fn place_hold(
    system: String,
    query: Option<String>,
    reason: Option<String>,
    review: String,
) -> Result<(), Problem> {
    respond(|request| async move {
        let by = request.viewer().await?;
        let query = whosent_service::Query::parse(&query.unwrap_or_default(), request.zone(), &[])?;
        let extent = query.extent()?.unwrap_or(whosent_governance::Extent::SYSTEM);
        let review = whosent_governance::parse_time(&review, request.zone())?;
        Ok(holds::place(request.ledger(), &by, &system, extent, &reason.unwrap_or_default(), review).await.map(drop)?)
    })
    .await
}

/// With no `review`, it is released.
#[server(endpoint = "review-hold")]
pub async fn review_hold(system: String, index: u64, review: Option<String>) -> Result<(), Problem> {
    respond(|request| async move {
        let by = request.viewer().await?;
        let review = review.map(|date| whosent_governance::parse_time(&date, request.zone())).transpose()?;
        Ok(holds::review(request.ledger(), &by, &system, index, review).await?)
    })
    .await
}
