//! Lists, prepares and schedules the reports that are handed in.

use leptos::server;
use serde::{Deserialize, Serialize};
use whosent_evidence::{Period, Timestamp};
#[cfg(feature = "ssr")]
use whosent_governance::reports;

#[cfg(feature = "ssr")]
use crate::server::respond;
use crate::{Problem, links::Place};

#[derive(Clone, Serialize, Deserialize)]
pub struct PreparedList {
    pub place: Place,
    pub all: Vec<PreparedRow>,
    pub languages: Vec<(String, String)>,
    pub may_prepare: bool,
    pub may_schedule: bool,
    /// The schedule's cadence, language and zone, and the period of the next report.
    pub schedule: Option<(String, String, String, Period)>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct PreparedRow {
    pub index: u64,
    pub period: Period,
    pub prepared: Timestamp,
    pub state: String,
}

#[server(endpoint = "prepared-reports")]
pub async fn load_prepared(system: String, query: Option<String>) -> Result<PreparedList, Problem> {
    use whosent_governance::PreparedReport;
    respond(|request| async move {
        let by = request.viewer().await?;
        let (reader, query) = request.reader_and_query(&system, query, &[]).await?;
        let listed = |(index, report): (u64, PreparedReport)| {
            let state = match (report.issued, report.lacks(), report.is_signed_off()) {
                (Some(_), ..) => "It is issued.".into(),
                (_, Some(lacking), _) => format!("It is a draft, and needs {lacking}."),
                (.., false) => "It is a draft, and is ready to be signed off.".into(),
                _ => "It is signed off, and is ready to be issued.".into(),
            };
            PreparedRow { index, period: report.period(), prepared: report.preparation.basis.time(), state }
        };
        let schedule = reports::current_schedule(&reader).await?;
        Ok(PreparedList {
            place: Place::of(&system).during(query.filter.period),
            all: reports::list(&reader).await?.into_iter().map(listed).collect(),
            languages: whosent_service::reports::languages(),
            may_prepare: reader.may_export() && !reader.head().is_closed(),
            may_schedule: by.governs(&system) && !reader.head().is_closed(),
            schedule: schedule.and_then(|one| Some((one.cadence.to_string(), one.language, one.zone, one.next?))),
        })
    })
    .await
}

/// Returns the report's page.
#[server(endpoint = "prepare-report")]
pub async fn prepare(
    system: String,
    from: Option<String>,
    to: Option<String>,
    language: String,
) -> Result<String, Problem> {
    respond(|request| async move {
        let reader = request.reader(&system).await?;
        let period = super::read_period(from, to, request.zone())?;
        let language = language.parse().map_err(|problem: String| Problem::new(400, problem))?;
        let index = whosent_service::hand_in::prepare_report(&reader, period, request.zone(), language).await?;
        Ok(request.continue_at(&Place::of(&system).prepared_report(index)))
    })
    .await
}

#[server(endpoint = "schedule-reports")]
pub async fn schedule(system: String, cadence: String, language: String) -> Result<(), Problem> {
    respond(|request| async move {
        let by = request.viewer().await?;
        let cadence = cadence.parse().map_err(|_| Problem::new(400, "choose how often"))?;
        let language: whosent_report::Language =
            language.parse().map_err(|problem: String| Problem::new(400, problem))?;
        Ok(reports::set_schedule(request.ledger(), &by, &system, cadence, request.zone(), &language.to_string())
            .await?)
    })
    .await
}
