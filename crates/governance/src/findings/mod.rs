//! Findings, as staff read and handle them. Each change of one is a record.

pub mod checks;
pub mod rules;
pub mod scan;
mod watch;

use whosent_analysis::{
    Change,
    findings::{Rule, Severity, Status},
};
use whosent_evidence::{Kind, Timestamp};
use whosent_identity::{Role, Viewer};
use whosent_log::{Entry, Error, Ledger, LogTransaction, cases};
use whosent_store as store;

use crate::{
    incidents,
    model::finding::Finding,
    permissions::{self, needs},
    read::{Readable, Reader},
    wording::stated,
};

const MAX_AT_ONCE: usize = 200;
const MAX_HISTORY: usize = 100;

pub enum FindingStep {
    Assign {
        owner: Option<String>,
        severity: Severity,
        due: Timestamp,
    },
    /// Each with its reason.
    Accept(String),
    Close(String),
    Reopen,
    MakeIncident,
}

/// Newest first, each with the record that opened it.
pub async fn list(reader: &Reader) -> Result<Vec<(u64, Finding)>, Error> {
    let mut all = cases::load::<Finding>(reader.ledger(), reader.head().id).await?;
    all.retain(|(_, finding)| reader.covers_whole(finding.life()));
    Ok(all)
}

pub async fn find(reader: &Reader, index: u64) -> Result<Finding, Error> {
    let ledger = reader.ledger();
    let found = cases::at::<Finding>(ledger, &mut ledger.connection().await?, reader.head().id, index).await?;
    let found = found.filter(|finding| reader.covers_whole(finding.life()));
    found.ok_or_else(|| Error::NotFound(format!("there is no finding {index}")))
}

pub async fn examples(reader: &Reader, finding: &Finding) -> Result<Vec<Readable>, Error> {
    reader.several(finding.seen.examples.clone()).await
}

/// The tool, model or source that it is about, for as long as an example still says so. Or the name of a team's rule.
pub async fn subject(reader: &Reader, finding: &Finding) -> Result<Option<String>, Error> {
    if finding.rule == Rule::TeamRule {
        let mut names = rules::list(reader).await?.into_iter().map(|rule| rule.name);
        return Ok(names.find(|name| watch::key_of(reader.ledger(), finding.rule, name) == finding.key));
    }
    let examples = examples(reader, finding).await?;
    let subjects = examples.iter().filter_map(|record| finding.rule.subject_in(record.facts.as_ref()?));
    let mut own = subjects.filter(|subject| watch::key_of(reader.ledger(), finding.rule, subject) == finding.key);
    Ok(own.next().map(Into::into))
}

/// The record that opened it, and its newest others.
pub async fn history(reader: &Reader, index: u64) -> Result<Vec<Readable>, Error> {
    let steps = reader.caused_by(index, Kind::Finding).await?.into_iter().rev().take(MAX_HISTORY);
    reader.several(steps.chain([index]).collect()).await
}

/// The accounts that a finding can be given to: the system's compliance staff, and the viewer.
pub async fn owners(ledger: &Ledger, by: &Viewer, system: &str) -> Result<Vec<String>, Error> {
    require_keeper(ledger, by, system).await?;
    let holders = store::roles::unlimited_compliance(&mut ledger.connection().await?, ledger.now()).await?;
    let governing = holders.into_iter().filter(|(_, own)| own.as_deref().is_none_or(|own| own == system));
    let mut names = Vec::from_iter(governing.map(|(name, _)| name).chain(by.name().map(Into::into)));
    names.sort();
    names.dedup();
    Ok(names)
}

/// Takes the step for all of them, or for none.
pub async fn change(reader: &Reader, indexes: &[u64], step: FindingStep) -> Result<(), Error> {
    let (ledger, by, system) = (reader.ledger(), reader.viewer(), &reader.head().name);
    require_keeper(ledger, by, system).await?;
    if !(1..=MAX_AT_ONCE).contains(&indexes.len()) {
        return Err(Error::Invalid(format!("choose between 1 and {MAX_AT_ONCE} findings")));
    }

    for &index in indexes {
        refuse_senseless(index, &find(reader, index).await?, &step)?;
    }
    let incident = match &step {
        FindingStep::Accept(_) if !by.governs(system) => return Err(needs(Role::Compliance)),
        FindingStep::Assign { owner: Some(owner), .. } => require_owner(reader, indexes, owner).await.map(|()| None)?,
        FindingStep::MakeIncident => Some(open_incident(reader, indexes).await?),
        _ => None,
    };
    let mut transaction = LogTransaction::begin(ledger, system).await?;
    for &index in indexes {
        let mut finding = transaction.case::<Finding>(index).await?;
        refuse_senseless(index, &finding, &step)?;
        let (change, deed) = take(&mut finding, &step, incident, &transaction)?;
        transaction.push(step_record(ledger, by, (change, &deed), &finding, Some(index))?);
        transaction.save(index, &finding).await?;
    }
    transaction.commit().await
}

/// `opened` is the finding's first record, unless this is that one.
fn step_record(
    ledger: &Ledger,
    by: &Viewer,
    (change, deed): (Change, &str),
    finding: &Finding,
    opened: Option<u64>,
) -> Result<Entry, Error> {
    let mut entry = Entry::own(Kind::Finding, change, by.actor(), deed, ledger.keys())?;
    entry.facts.severity = Some(finding.severity.to_string());
    entry.facts.refs.extend(opened);
    Ok(entry)
}

fn refuse_senseless(index: u64, finding: &Finding, step: &FindingStep) -> Result<(), Error> {
    let fits = match step {
        FindingStep::Assign { .. } | FindingStep::Close(_) => finding.status != Status::Closed,
        FindingStep::Accept(_) | FindingStep::MakeIncident => finding.status == Status::Open,
        FindingStep::Reopen => finding.status != Status::Open,
    };
    fits.then_some(()).ok_or_else(|| Error::Conflict(format!("finding {index} now has the status {}", finding.status)))
}

/// Returns the record's `change`, and the end of its sentence.
fn take(
    finding: &mut Finding,
    step: &FindingStep,
    incident: Option<u64>,
    transaction: &LogTransaction,
) -> Result<(Change, String), Error> {
    let now = transaction.log.recorded();
    let because = |reason: &str| stated(&transaction.redactor, "a reason", reason);
    let (status, change, deed) = match step {
        FindingStep::Assign { owner, severity, due } => {
            (finding.owner, finding.severity, finding.due) = (owner.clone(), *severity, *due);
            let owner = owner.as_deref().unwrap_or("nobody");
            return Ok((
                Change::Assigned,
                format!("gave the finding to {owner}, with {severity} severity, due by {}", due.brief()),
            ));
        }
        FindingStep::Accept(reason) => {
            (Status::Accepted, Change::Approved, format!("accepted the finding. Reason: {}", because(reason)?))
        }
        FindingStep::Close(reason) => {
            (Status::Closed, Change::Closed, format!("closed the finding. Reason: {}", because(reason)?))
        }
        FindingStep::Reopen => (Status::Open, Change::Reopened, "opened the finding again".into()),
        FindingStep::MakeIncident => {
            finding.incident = incident;
            (
                Status::Incident,
                Change::Pinned,
                format!("made the finding into incident file {}", incident.unwrap_or_default()),
            )
        }
    };
    finding.set_status(status, now);
    Ok((change, deed))
}

/// The file starts with their examples pinned.
async fn open_incident(reader: &Reader, indexes: &[u64]) -> Result<u64, Error> {
    let (ledger, by, system) = (reader.ledger(), reader.viewer(), &reader.head().name);
    let [index] = *indexes else { return Err(Error::Invalid("make one finding at a time into an incident".into())) };
    let finding = find(reader, index).await?;
    let file = incidents::open(ledger, by, system, &format!("Finding {index}: {}", finding.rule.title())).await?;
    for example in finding.seen.examples {
        incidents::change(ledger, by, system, file, crate::IncidentStep::PinRecord(example)).await?;
    }
    Ok(file)
}

/// Whoever has a finding already may keep it.
async fn require_owner(reader: &Reader, indexes: &[u64], owner: &String) -> Result<(), Error> {
    let is_eligible = owners(reader.ledger(), reader.viewer(), &reader.head().name).await?.contains(owner);
    for &index in indexes.iter().filter(|_| !is_eligible) {
        if find(reader, index).await?.owner.as_ref() != Some(owner) {
            return Err(Error::Invalid("a finding's owner is you, or has the compliance role here".into()));
        }
    }
    Ok(())
}

async fn require_keeper(ledger: &Ledger, by: &Viewer, system: &str) -> Result<(), Error> {
    permissions::system_for(ledger, by, system).await?;
    by.keeps_incidents(system).then_some(()).ok_or_else(|| needs(Role::Responder))
}
