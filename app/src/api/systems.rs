//! The first page: what waits for the reader, and all of their systems.

use leptos::server;
use serde::{Deserialize, Serialize};
use whosent_analysis::findings::{Rule, Severity};
use whosent_evidence::{Declaration, Period, Timestamp};
#[cfg(feature = "ssr")]
use whosent_service::portfolio::{self, Entry};

use super::{inbox::TaskRow, integrity::Integrity, paging::Paging};
use crate::Problem;
#[cfg(feature = "ssr")]
use crate::server::{Request, respond};

#[cfg(feature = "ssr")]
const TASKS_SHOWN: usize = 5;
#[cfg(feature = "ssr")]
const FINDINGS_SHOWN: usize = 2;

#[derive(Clone, Serialize, Deserialize)]
pub struct SystemRow {
    pub name: String,
    pub title: String,
    pub is_retired: bool,
    pub periods: Vec<Period>,
    pub owner: Option<String>,
    pub declaration: Option<Declaration>,
    /// The start of that day, in UTC.
    pub legal_date: Option<Timestamp>,
    /// The actions of each of the last days, and how many of them all name a person.
    pub by_day: Vec<u64>,
    pub traced: u64,
    pub last_action: Option<Timestamp>,
    /// The gravest, each with its record.
    pub findings: Vec<(Severity, Rule, u64)>,
    pub open_findings: usize,
    pub integrity: Integrity,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Portfolio {
    pub systems: Vec<SystemRow>,
    pub paging: Option<Paging>,
    /// How many systems the reader has, and how many of them have an open finding.
    pub total: usize,
    pub with_findings: usize,
    pub now: Timestamp,
    /// Whosent's own log and the closed ones, each with its title.
    pub other_logs: Vec<(String, String)>,
    pub tasks: Vec<TaskRow>,
    pub all_tasks: usize,
    /// Whether the reader is to add the first system.
    pub is_new: bool,
    /// Those that would give roles, and that the reader's provider did not send.
    pub missing_claims: Vec<String>,
}

#[server(endpoint = "systems")]
pub async fn load_systems(query: Option<String>) -> Result<Portfolio, Problem> {
    use whosent_identity::{accounts::provided, systems};
    respond(|request| async move {
        let ledger = request.ledger();
        let by = request.viewer().await?;
        let readers = whosent_governance::read::access::readers(ledger, &by).await?;
        let presence = whosent_log::cases::Presence::load(ledger).await?;
        let mut entries = portfolio::entries(ledger, &readers, &presence).await?;
        let total = entries.len();
        let with_findings = entries.iter().filter(|entry| !entry.open_findings.is_empty()).count();
        let paging = choose(&mut entries, query.as_deref()).await?;
        let mut rows = Vec::new();
        for entry in entries {
            rows.push(SystemRow::of(&request, entry).await?);
        }

        let others = readers
            .iter()
            .map(|reader| reader.head())
            .filter(|head| whosent_log::is_admin_log(&head.name) || head.is_closed());
        let tasks = whosent_service::inbox::among(ledger, &by, &readers, &presence).await?;
        Ok(Portfolio {
            systems: rows,
            paging,
            total,
            with_findings,
            now: ledger.now(),
            other_logs: others.map(|head| (head.name.clone(), head.title.clone())).collect(),
            all_tasks: tasks.len(),
            tasks: tasks.into_iter().take(TASKS_SHOWN).map(|task| TaskRow::of(task, ledger.now())).collect(),
            is_new: by.administers(None) && systems::administered(ledger, &by).await?.is_empty(),
            missing_claims: provided::missing_claims(ledger, &by).await?,
        })
    })
    .await
}

/// Filters and sorts as the query says, and keeps one page.
#[cfg(feature = "ssr")]
async fn choose(entries: &mut Vec<Entry>, query: Option<&str>) -> Result<Option<Paging>, Problem> {
    let value = |name: &str| crate::links::value_in(query.unwrap_or_default(), name).unwrap_or_default();
    let only = value("only");
    entries.retain(|entry| match only.as_str() {
        "findings" => !entry.open_findings.is_empty(),
        "high_risk" => entry.declared.as_ref().is_some_and(|declared| declared.declaration.high_risk),
        "undeclared" => entry.declared.is_none(),
        _ => true,
    });
    portfolio::sort(entries, value("order").parse().unwrap_or_default()).await?;
    let text_of = |entry: &Entry| {
        format!("{} {} {}", entry.reader.head().name, entry.reader.head().title, entry.owner().unwrap_or_default())
    };
    let paging = Paging::cut(entries, "system", query, text_of);
    portfolio::add_activity(entries).await?;
    Ok(paging)
}

#[cfg(feature = "ssr")]
impl SystemRow {
    async fn of(request: &Request, entry: Entry) -> Result<Self, Problem> {
        let head = entry.reader.head();
        let activity = entry.activity.as_ref();
        Ok(Self {
            name: head.name.clone(),
            title: head.title.clone(),
            is_retired: entry.is_retired,
            periods: entry.reader.periods().into(),
            owner: entry.owner().map(Into::into),
            legal_date: entry.legal_date().map(|day| day.and_time(chrono::NaiveTime::MIN).and_utc().into()),
            by_day: activity.map(|one| one.by_day.clone()).unwrap_or_default(),
            traced: activity.map_or(0, |one| one.traced),
            last_action: activity.and_then(|one| one.last_action),
            findings: entry.open_findings.iter().take(FINDINGS_SHOWN).copied().collect(),
            open_findings: entry.open_findings.len(),
            integrity: Integrity::of(&entry.reader, request.ledger().now()).await?,
            declaration: entry.declared.map(|declared| declared.declaration),
        })
    }
}
