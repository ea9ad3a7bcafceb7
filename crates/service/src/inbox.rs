//! What waits for one reader, in all of their systems.

use chrono::TimeDelta;
use serde::{Deserialize, Serialize};
use whosent_analysis::{findings::Status, law};
use whosent_evidence::{Kind, Timestamp};
use whosent_governance::{
    GrantStep, Reader, erasure::candidates, findings, grants, holds, incidents, read::access, reports, requests,
};
use whosent_identity::{Role, Viewer, accounts::approvals};
use whosent_log::{Error, Ledger, cases::Presence, is_admin_log};

/// A hold is listed from this long before its review.
const NOTICE: TimeDelta = TimeDelta::days(7);

pub struct Task {
    /// `None` for what belongs to the whole installation.
    pub system: Option<String>,
    pub matter: Matter,
    pub text: String,
    pub due: Option<Timestamp>,
}

/// Each number is that of the record which began it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Matter {
    Approval,
    SubjectRequest(u64),
    Access,
    Hold,
    Incident(u64),
    Candidates,
    Report(u64),
    Finding(u64),
}

/// First what is overdue. Then what has no due date, since it holds someone up now. Then the rest, by its dates.
pub async fn all(ledger: &Ledger, by: &Viewer) -> Result<Vec<Task>, Error> {
    among(ledger, by, &access::readers(ledger, by).await?, &Presence::load(ledger).await?).await
}

/// As [`all`], for a caller that has all of the viewer's readers.
pub async fn among(ledger: &Ledger, by: &Viewer, readers: &[Reader], presence: &Presence) -> Result<Vec<Task>, Error> {
    let mut tasks = of_installation(ledger, by).await?;
    for reader in readers {
        tasks.extend(of_system(ledger, by, reader, presence).await?);
    }
    let now = ledger.now();
    tasks.sort_by_key(|task| (task.due.is_none_or(|due| due >= now), task.due));
    Ok(tasks)
}

/// The admin log and a closed log have none.
pub async fn of_system(ledger: &Ledger, by: &Viewer, reader: &Reader, presence: &Presence) -> Result<Vec<Task>, Error> {
    let head = reader.head();
    let system = &head.name;
    let is_system = !is_admin_log(system) && !head.is_closed();
    let has = |kind| is_system && presence.has(head, kind);
    let mut found = Vec::new();
    if has(Kind::Grant) && by.governs(system) {
        found.extend(access_tasks(ledger, by, system).await?);
    }
    if has(Kind::Hold) && by.governs(system) {
        let due = holds::list(ledger, by, system)
            .await?
            .into_iter()
            .filter(|(_, hold)| hold.is_overdue(ledger.now().plus(NOTICE)));
        found.extend(due.map(|(index, hold)| (Matter::Hold, format!("Review hold #{index}"), Some(hold.review))));
    }
    if has(Kind::IncidentFile) && by.keeps_incidents(system) {
        found.extend(incident_tasks(ledger, by, reader).await?);
    }
    if is_system && by.governs(system) {
        let waiting = candidates::waiting(ledger, by, system).await?;
        found.extend(
            waiting
                .iter()
                .map(|one| (Matter::Candidates, format!("Review the candidates of erasure #{}", one.request), None)),
        );
    }
    if has(Kind::PreparedReport) {
        found.extend(report_tasks(by, reader).await?);
    }
    if has(Kind::Finding) && by.keeps_incidents(system) {
        let own = findings::list(reader)
            .await?
            .into_iter()
            .filter(|(_, one)| one.status == Status::Open && one.owner.as_deref() == by.name());
        found.extend(own.map(|(index, one)| {
            (Matter::Finding(index), format!("Your finding #{index}: {}", one.rule.title()), Some(one.due))
        }));
    }
    Ok(found.into_iter().map(|(matter, text, due)| Task { system: Some(system.clone()), matter, text, due }).collect())
}

type Found = (Matter, String, Option<Timestamp>);

async fn of_installation(ledger: &Ledger, by: &Viewer) -> Result<Vec<Task>, Error> {
    if !by.holds(Role::Compliance) {
        return Ok(Vec::new());
    }
    let approvals = approvals::awaited(ledger, by).await?.into_iter().filter(|one| one.may_decide);
    let approvals = approvals.map(|one| (Matter::Approval, format!("Decide whether to {}", one.deed), None));
    let open = requests::list(ledger, by).await?.into_iter().filter(|(_, request)| request.closed.is_none());
    let requests = open.map(|(number, request)| {
        let text =
            format!("Answer the data subject's {} request #{number}, which {} owns", request.kind, request.owner);
        (Matter::SubjectRequest(number), text, Some(request.due()))
    });
    Ok(approvals.chain(requests).map(|(matter, text, due)| Task { system: None, matter, text, due }).collect())
}

async fn access_tasks(ledger: &Ledger, by: &Viewer, system: &str) -> Result<Vec<Found>, Error> {
    let mut found = Vec::new();
    for (index, grant) in grants::list(ledger, by, system).await? {
        found.extend(grant.next_steps(by, system, ledger.now()).into_iter().filter_map(|step| match step {
            GrantStep::Approved => {
                Some((Matter::Access, format!("Decide request #{index} for access, by {}", grant.holder), None))
            }
            GrantStep::Reviewed => {
                Some((Matter::Access, format!("Review break-glass access #{index}, by {}", grant.holder), None))
            }
            _ => None,
        }));
    }
    Ok(found)
}

async fn incident_tasks(ledger: &Ledger, by: &Viewer, reader: &Reader) -> Result<Vec<Found>, Error> {
    let declared = reader.declarations().await?.into_iter().next().map(|declared| declared.declaration);
    let mut found = Vec::new();
    for (index, file) in
        incidents::list(ledger, by, &reader.head().name).await?.into_iter().filter(|(_, file)| file.closed.is_none())
    {
        let Some(assessment) = &file.assessment else {
            found.push((
                Matter::Incident(index),
                format!("Assess incident #{index}, so that its deadlines can be worked out"),
                None,
            ));
            continue;
        };
        let running =
            law::deadlines(assessment, &file.reported, declared.as_ref()).into_iter().filter(|one| one.sent.is_none());
        found.extend(running.filter_map(|one| {
            let text = match one.awaits_classification() {
                true => format!("Decide whether incident #{index} is major under DORA"),
                false => format!("Report incident #{index} under {}", one.duty.title()),
            };
            Some((Matter::Incident(index), text, Some(one.due()?)))
        }));
    }
    Ok(found)
}

async fn report_tasks(by: &Viewer, reader: &Reader) -> Result<Vec<Found>, Error> {
    let drafts = reports::list(reader).await?.into_iter();
    let own = drafts.filter(|(_, report)| report.issued.is_none() && reports::may_hand_in(reader, report.period()));
    let task = |(index, report): (u64, whosent_governance::PreparedReport)| {
        let text = match (report.lacks(), report.is_signed_off()) {
            (Some(lacking), _) => format!("Finish report #{index}, which needs {lacking}"),
            (None, true) => format!("Issue report #{index}"),
            (None, false) if report.is_signed_by(by) => return None,
            (None, false) => format!("Sign off report #{index}"),
        };
        Some((Matter::Report(index), text, None))
    };
    Ok(own.filter_map(task).collect())
}
