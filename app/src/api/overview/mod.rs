//! A system's figures at a glance.

pub mod arrivals;
pub mod chart;
pub mod profile;

use std::collections::BTreeMap;

use leptos::server;
use serde::{Deserialize, Serialize};
use strum::Display;
use whosent_evidence::{Attribution, Authorisation, Gap, Hash, Period, Timestamp};

#[cfg(feature = "ssr")]
use crate::server::respond;
use crate::{Problem, api::integrity::Integrity, links::Place};

#[derive(Clone, Serialize, Deserialize)]
pub struct Overview {
    pub place: Place,
    pub periods: Vec<Period>,
    pub may_export: bool,
    pub offers_text: bool,
    pub is_admin_log: bool,
    /// What staff have yet to do, each with the page for it.
    pub waiting: Vec<(String, String)>,
    /// Each in words, with the page of its record.
    pub losses: Vec<(String, String)>,
    /// The start of today, on the reader's clocks.
    pub today: Timestamp,
    pub records: u64,
    pub actions: u64,
    pub by_attribution: BTreeMap<Attribution, u64>,
    pub by_authorisation: BTreeMap<Authorisation, u64>,
    pub unsuccessful: BTreeMap<String, u64>,
    pub tools: Vec<(String, u64)>,
    pub gaps: BTreeMap<Gap, u64>,
    pub step: Interval,
    pub series: Vec<chart::Column>,
    /// When each was first used.
    pub new_models: Vec<(Timestamp, String)>,
    pub size: u64,
    pub root: Hash,
    pub key: String,
    pub last_recorded: Timestamp,
    pub integrity: Integrity,
    pub arrivals: Vec<arrivals::Source>,
}

/// The span of time that one column of the chart covers.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Interval {
    Hour,
    Day,
    Week,
    Month,
    Year,
}

#[cfg(feature = "ssr")]
impl From<whosent_governance::Step> for Interval {
    fn from(value: whosent_governance::Step) -> Self {
        use whosent_governance::Step::*;
        match value {
            Hour => Self::Hour,
            Day => Self::Day,
            Week => Self::Week,
            Month => Self::Month,
            Year => Self::Year,
        }
    }
}

#[server(endpoint = "overview")]
pub async fn load_overview(system: String, query: Option<String>) -> Result<Overview, Problem> {
    respond(|request| async move {
        let (reader, query) = request.reader_and_query(&system, query, &[]).await?;
        let filter = whosent_governance::Filter { period: query.filter.period, ..Default::default() };
        let figures = figures_of(&request, &reader, &filter, Place::of(&system).during(filter.period)).await?;
        let losses = reader.losses_bearing_on(filter.period).await?.into_iter();
        let losses = losses.map(|(log, index, loss)| (loss.to_string(), Place::of(&log).record(index))).collect();
        let arrivals = reader.arrivals().await?.into_iter().map(Into::into).collect();
        let (mut waiting, new_models) = attention(&request, &reader).await?;
        let unread: u64 = reader.unread().await?.iter().map(|unread| unread.count).sum();
        let unread = (unread > 0).then(|| format!("Spans and lines that were not understood: {unread}"));
        waiting.extend(unread.map(|text| (text, Place::of(&system).page("sources"))));
        Ok(Overview { waiting, new_models, losses, arrivals, ..figures })
    })
    .await
}

#[cfg(feature = "ssr")]
async fn figures_of(
    request: &crate::server::Request,
    reader: &whosent_governance::Reader,
    filter: &whosent_governance::Filter,
    place: Place,
) -> Result<Overview, Problem> {
    let figures = reader.overview_of(filter, request.zone()).await?;
    let head = reader.head();
    let date = request.ledger().now().utc().with_timezone(&request.zone()).date_naive();
    let column = |bucket: whosent_governance::Bucket| chart::Column {
        from: bucket.from,
        to: bucket.to,
        by_attribution: bucket.by_attribution,
        unauthorised: bucket.unauthorised,
        denied: bucket.denied,
        overrides: bucket.overrides,
    };
    Ok(Overview {
        place,
        periods: reader.periods().into(),
        may_export: reader.may_export(),
        offers_text: reader.text_access() == whosent_log::TextAccess::OnRecord,
        waiting: Vec::new(),
        new_models: Vec::new(),
        losses: Vec::new(),
        arrivals: Vec::new(),
        is_admin_log: whosent_log::is_admin_log(&head.name),
        today: whosent_governance::parse_time(&date.to_string(), request.zone())?,
        records: figures.records,
        actions: figures.actions,
        by_attribution: figures.by_attribution,
        by_authorisation: figures.by_authorisation,
        unsuccessful: figures.unsuccessful,
        tools: figures.tools,
        gaps: figures.gaps,
        step: figures.step.into(),
        series: figures.series.into_iter().map(column).collect(),
        size: head.checkpoint.size,
        root: head.checkpoint.root,
        key: head.key.clone(),
        last_recorded: head.last_recorded,
        integrity: Integrity::of(reader, request.ledger().now()).await?,
    })
}

/// What waits for the reader here, and the open findings. Also returns when each new model was first used.
#[cfg(feature = "ssr")]
async fn attention(
    request: &crate::server::Request,
    reader: &whosent_governance::Reader,
) -> Result<(Vec<(String, String)>, Vec<(Timestamp, String)>), Problem> {
    use whosent_analysis::findings::{Rule, Status};
    use whosent_governance::findings;
    const TASKS_SHOWN: usize = 3;

    let ledger = request.ledger();
    let presence = whosent_log::cases::Presence::load(ledger).await?;
    let mut tasks = whosent_service::inbox::of_system(ledger, &request.viewer().await?, reader, &presence).await?;
    tasks.sort_by_key(|task| task.due);
    let more = (tasks.len() > TASKS_SHOWN)
        .then(|| (format!("{} more in your inbox", tasks.len() - TASKS_SHOWN), "/inbox".into()));
    let rows = tasks.into_iter().take(TASKS_SHOWN).map(|task| super::inbox::TaskRow::of(task, ledger.now()));
    let mut waiting = Vec::from_iter(rows.map(|task| (task.text, task.href)).chain(more));
    let all = findings::list(reader).await?;
    let open = all.iter().filter(|(_, finding)| finding.status == Status::Open).count();
    waiting.extend(
        (open > 0).then(|| (format!("Open findings: {open}"), Place::of(&reader.head().name).page("findings"))),
    );
    let mut models = Vec::new();
    for (_, finding) in all.iter().rev().filter(|(_, finding)| finding.rule == Rule::NewModel) {
        models.extend(findings::subject(reader, finding).await?.map(|model| (finding.seen.first, model)));
    }
    Ok((waiting, models))
}
