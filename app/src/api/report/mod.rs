//! The Article 12 report.

pub mod issued;
pub mod pauses;
pub mod prepared;
pub mod reconcile;
pub mod register;
pub mod sample;
pub mod sign_off;

use leptos::server;
use serde::{Deserialize, Serialize};
use whosent_document::Block;
use whosent_evidence::{Period, Timestamp};

#[cfg(feature = "ssr")]
use crate::server::{filled, respond};
use crate::{Problem, links::Place};

#[derive(Clone, Serialize, Deserialize)]
pub struct ReportDetails {
    pub place: Place,
    pub periods: Vec<Period>,
    pub may_export: bool,
    pub offers_text: bool,
    pub languages: Vec<(String, String)>,
    pub blocks: Result<Vec<Block>, Progress>,
    /// Of figures that were kept: when they were worked out, and the size that the log has grown to since.
    pub outdated: Option<(Timestamp, u64)>,
}

/// How many records have been read for a report's figures, and how many there are.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Progress {
    pub done: u64,
    pub all: u64,
}

#[cfg(feature = "ssr")]
impl From<whosent_service::figure_jobs::Running> for Progress {
    fn from(running: whosent_service::figure_jobs::Running) -> Self {
        Self { done: running.done, all: running.all }
    }
}

#[server(endpoint = "report")]
pub async fn load_report(system: String, query: Option<String>) -> Result<ReportDetails, Problem> {
    use whosent_service::{
        figure_jobs::Wanted,
        reports::{occasion, report_of},
    };
    respond(|request| async move {
        let (reader, query) = request.reader_and_query(&system, query, &["size"]).await?;
        let reporting =
            reader.reporting(whosent_governance::Filter { period: query.filter.period, ..Default::default() })?;
        let occasion = occasion(&reader, whosent_report::Form::Page, query.zone, request.ledger().now());
        let size = reader.head().checkpoint.size;
        let wanted = Wanted::Recent(query.value("size").and_then(|least| least.parse().ok()).unwrap_or(0).min(size));
        let figures =
            request.figure_jobs().figures(&request.viewer().await?, &reader, &reporting, occasion, wanted).await?;
        let mut outdated = None;
        let blocks = match figures {
            Ok((occasion, figures)) => {
                outdated = (occasion.checkpoint.size < size).then_some((occasion.issued, size));
                Ok(report_of(&reporting, occasion, figures, &Default::default()).await?.document().blocks)
            }
            Err(running) => Err(running.into()),
        };
        Ok(ReportDetails {
            place: Place::of(&system).during(reporting.filter().period),
            periods: reader.periods().into(),
            may_export: reader.may_export(),
            offers_text: reader.text_access() == whosent_log::TextAccess::OnRecord,
            languages: whosent_service::reports::languages(),
            blocks,
            outdated,
        })
    })
    .await
}

/// Reads a form's two fields, of which either may be blank.
#[cfg(feature = "ssr")]
fn read_period(from: Option<String>, to: Option<String>, zone: chrono_tz::Tz) -> Result<Period, Problem> {
    use whosent_service::period::{PeriodError, parse_period};

    parse_period(filled(from).as_deref(), filled(to).as_deref(), zone).map_err(|error| match error {
        PeriodError::From(cause) | PeriodError::To(cause) => cause.into(),
        PeriodError::Reversed => Problem::new(400, "the period must begin before it ends"),
    })
}
