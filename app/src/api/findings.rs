//! Findings: the list over a reader's systems, one finding, and the steps that staff take.

use std::collections::BTreeMap;

use leptos::server;
use serde::{Deserialize, Serialize};
use whosent_analysis::{
    Record,
    findings::{Rule, Severity, Status},
};
use whosent_evidence::Timestamp;
#[cfg(feature = "ssr")]
use whosent_governance::{Finding, Reader, findings, findings::FindingStep};

use super::{paging::Paging, rules::Rules};
use crate::Problem;
#[cfg(feature = "ssr")]
use crate::server::{filled, respond};

#[derive(Clone, Serialize, Deserialize)]
pub struct FindingRow {
    pub system: String,
    pub index: u64,
    pub rule: Rule,
    /// The tool, model or source that it is about.
    pub subject: Option<String>,
    pub severity: Severity,
    pub status: Status,
    pub owner: Option<String>,
    pub due: Timestamp,
    pub is_overdue: bool,
    pub count: u64,
    pub first: Timestamp,
    pub last: Timestamp,
    /// A count for each of the last days.
    pub trend: Vec<u64>,
    pub may_change: bool,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct FindingList {
    pub rows: Vec<FindingRow>,
    pub paging: Option<Paging>,
    /// `None` for all.
    pub status: Option<Status>,
    /// `None` in the list over all systems.
    pub rules: Option<Rules>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct FindingDetails {
    pub row: FindingRow,
    pub examples: Vec<Record>,
    pub history: Vec<Record>,
    pub incident: Option<u64>,
    pub owners: Vec<String>,
    pub may_accept: bool,
}

#[cfg(feature = "ssr")]
impl FindingRow {
    async fn of(
        request: &crate::server::Request,
        reader: &Reader,
        index: u64,
        finding: Finding,
        may_change: bool,
    ) -> Result<Self, Problem> {
        let now = request.ledger().now();
        Ok(Self {
            system: reader.head().name.clone(),
            index,
            rule: finding.rule,
            subject: findings::subject(reader, &finding).await?,
            severity: finding.severity,
            status: finding.status,
            is_overdue: finding.status == Status::Open && finding.due < now,
            due: finding.due,
            count: finding.seen.count,
            first: finding.seen.first,
            last: finding.seen.last,
            trend: finding.seen.trend(now.utc().date_naive()),
            owner: finding.owner,
            may_change,
        })
    }
}

/// Of one system, or with none of all that the reader may read.
#[server(endpoint = "findings")]
pub async fn load_findings(system: Option<String>, query: Option<String>) -> Result<FindingList, Problem> {
    respond(|request| async move {
        let by = request.viewer().await?;
        let system = filled(system);
        let status = crate::links::value_in(query.as_deref().unwrap_or_default(), "status")
            .map_or(Some(Status::Open), |word| word.parse().ok());
        let mut all = whosent_service::findings::list(request.ledger(), &by, system.as_deref(), status).await?;
        all.sort_by_key(|(_, _, finding)| {
            (finding.status != Status::Open, finding.severity, std::cmp::Reverse(finding.seen.last))
        });
        let text_of = |(reader, _, finding): &(Reader, u64, Finding)| {
            format!("{} {} {}", finding.rule.title(), reader.head().title, finding.owner.as_deref().unwrap_or_default())
        };
        let paging = Paging::cut(&mut all, "finding", query.as_deref(), text_of);
        let mut rows = Vec::new();
        for (reader, index, finding) in all {
            let may_change = by.keeps_incidents(&reader.head().name);
            rows.push(FindingRow::of(&request, &reader, index, finding, may_change).await?);
        }
        let rules = match &system {
            Some(system) => Some(Rules::of(&request, system).await?),
            None => None,
        };
        Ok(FindingList { rows, paging, status, rules })
    })
    .await
}

#[server(endpoint = "finding")]
pub async fn load_finding(system: String, index: String) -> Result<FindingDetails, Problem> {
    use whosent_governance::Readable;
    respond(|request| async move {
        let by = request.viewer().await?;
        let reader = request.reader(&system).await?;
        let index = index.parse().map_err(|_| Problem::new(404, "a finding is named by its number"))?;
        let finding = findings::find(&reader, index).await?;
        let may_change = by.keeps_incidents(&system) && !reader.head().is_closed();
        Ok(FindingDetails {
            examples: findings::examples(&reader, &finding).await?.into_iter().map(Readable::into_record).collect(),
            history: findings::history(&reader, index).await?.into_iter().map(Readable::into_record).collect(),
            incident: finding.incident,
            owners: if may_change { findings::owners(request.ledger(), &by, &system).await? } else { Vec::new() },
            may_accept: by.governs(&system),
            row: FindingRow::of(&request, &reader, index, finding, may_change).await?,
        })
    })
    .await
}

/// `step` is `accept`, `close`, `reopen` or `incident`.
#[server(endpoint = "change-finding")]
pub async fn change_finding(system: String, index: u64, step: String, reason: Option<String>) -> Result<(), Problem> {
    respond(|request| async move {
        let step = match step.as_str() {
            "accept" => FindingStep::Accept(reason.unwrap_or_default()),
            "close" => FindingStep::Close(reason.unwrap_or_default()),
            "reopen" => FindingStep::Reopen,
            "incident" => FindingStep::MakeIncident,
            _ => return Err(Problem::new(400, "there is no such step")),
        };
        Ok(findings::change(&request.reader(&system).await?, &[index], step).await?)
    })
    .await
}

/// `version` is the newest record of its history that the page showed.
#[server(endpoint = "assign-finding")]
pub async fn assign_finding(
    system: String,
    index: u64,
    owner: Option<String>,
    severity: Severity,
    due: Option<String>,
    version: u64,
) -> Result<(), Problem> {
    respond(|request| async move {
        let reader = request.reader(&system).await?;
        if findings::history(&reader, index).await?.last().is_some_and(|newest| newest.header.index != version) {
            return Err(Problem::changed_meanwhile("finding"));
        }
        let due = request.time("due", due)?.ok_or_else(|| Problem::in_field("due", "give the due date"))?;
        Ok(findings::change(&reader, &[index], FindingStep::Assign { owner: filled(owner), severity, due }).await?)
    })
    .await
}

/// Each value of `chosen` is a system, a slash and a finding's number.
#[server(endpoint = "close-findings")]
pub async fn close_findings(
    chosen: Option<BTreeMap<String, String>>,
    reason: Option<String>,
) -> Result<usize, Problem> {
    respond(|request| async move {
        request.viewer().await?;
        let mut by_system = BTreeMap::<&str, Vec<u64>>::new();
        for (system, index) in chosen.iter().flatten().filter_map(|(_, value)| value.split_once('/')) {
            by_system.entry(system).or_default().extend(index.parse::<u64>().ok());
        }
        if by_system.is_empty() {
            return Err(Problem::new(400, "tick the findings to close"));
        }
        for (system, indexes) in &by_system {
            let step = FindingStep::Close(reason.clone().unwrap_or_default());
            findings::change(&request.reader(system).await?, indexes, step).await?;
        }
        Ok(by_system.values().map(Vec::len).sum())
    })
    .await
}
