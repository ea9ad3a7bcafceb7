//! A report that is to be handed in: fixed at a checkpoint, concluded, answered, signed off and issued.
//!
//! Each step is a record that names the report's digest. What people write is only in those records.

pub(crate) mod kept;
pub(crate) mod schedule;

use std::collections::BTreeMap;

pub use kept::{issue, kept_file};
use schedule::advance_schedule;
pub use schedule::{current_schedule, due, set_schedule};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use whosent_analysis::Change;
use whosent_evidence::{Hash, Kind, PartName, Period, Timestamp};
use whosent_identity::Viewer;
use whosent_log::{Case, Entry, Error, LogTransaction, cases, limits::summarise};
use whosent_store::AccountId;

use crate::{
    read::{Reader, reporting::Basis},
    wording::one_line,
};

const MAX_STATEMENT_BYTES: usize = 2000;
const MAX_SIGN_OFFS: usize = 20;

/// All that a report is made from, beside the log. None of it is personal.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Preparation {
    pub basis: Basis,
    pub zone: String,
    pub language: String,
    /// What the server said beside the figures at that time.
    pub surroundings: Value,
    pub digest: Hash,
    /// The key of each finding, which management must answer.
    pub findings: Vec<String>,
}

/// The numbers are of records.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PreparedReport {
    pub preparation: Preparation,
    pub scope: Option<u64>,
    pub conclusion: Option<u64>,
    /// The account that wrote it.
    concluded_by: Option<AccountId>,
    /// By finding.
    pub responses: BTreeMap<String, u64>,
    /// Each with its account.
    sign_offs: Vec<(u64, AccountId)>,
    /// The last change to the scope, the conclusion or a response.
    pub revision: u64,
    pub issued: Option<(Timestamp, Hash)>,
}

pub enum ReportStep {
    Scope(String),
    Conclude(String),
    Respond {
        finding: String,
        text: String,
    },
    /// With the digest and the revision that the signer was shown.
    SignOff {
        name: String,
        seen: (Hash, u64),
    },
}

/// What a step's record says.
pub struct Statement {
    pub time: Timestamp,
    /// Both are `None` once they are erased.
    pub account: Option<String>,
    pub text: Option<String>,
}

impl Case for PreparedReport {
    const KIND: Kind = Kind::PreparedReport;
}

impl PreparedReport {
    pub fn period(&self) -> Period {
        self.preparation.basis.period()
    }

    pub fn sign_offs(&self) -> impl Iterator<Item = u64> {
        self.sign_offs.iter().map(|&(record, _)| record)
    }

    pub fn is_signed_by(&self, viewer: &Viewer) -> bool {
        self.sign_offs.iter().any(|&(_, account)| account == viewer.account_id())
    }

    /// Others may sign too, and nobody can stand in for the author of the conclusion.
    pub fn is_signed_off(&self) -> bool {
        self.sign_offs.iter().any(|&(_, account)| Some(account) == self.concluded_by)
    }

    /// What it needs before anyone can sign it, in words.
    pub fn lacks(&self) -> Option<String> {
        let unanswered = self.preparation.findings.iter().filter(|key| !self.responses.contains_key(*key)).count();
        let lacking = [
            self.scope.is_none().then(|| "its scope".to_owned()),
            self.conclusion.is_none().then(|| "the auditor's conclusion".into()),
            (unanswered > 0).then(|| format!("management's response to {unanswered} of its findings")),
        ];
        lacking.into_iter().flatten().reduce(|all, next| format!("{all}, and {next}"))
    }

    fn texts(&self) -> impl Iterator<Item = u64> {
        self.scope.into_iter().chain(self.conclusion).chain(self.responses.values().copied())
    }

    /// Refuses to sign or issue anything but the whole report that was shown.
    fn require_as_seen(&self, (digest, revision): (Hash, u64)) -> Result<(), Error> {
        let problem = match self.lacks() {
            _ if self.issued.is_some() => "the report is issued, and cannot change".into(),
            _ if digest != self.preparation.digest => {
                "records have been removed or restricted since it was prepared; prepare the report again".into()
            }
            _ if revision != self.revision => "its text has changed since you read it; read it again".into(),
            Some(lacking) => format!("it still needs {lacking}"),
            None => return Ok(()),
        };
        Err(Error::Conflict(problem))
    }
}

/// Returns the index of its record, by which it is known.
pub async fn prepare(reader: &Reader, preparation: Preparation) -> Result<u64, Error> {
    let period = preparation.basis.period();
    let digest = preparation.digest;
    if !reader.viewer().is_automatic() {
        require_exporter(reader, period)?;
    }
    let mut transaction = LogTransaction::begin(reader.ledger(), &reader.head().name).await?;
    if reader.viewer().is_automatic() {
        advance_schedule(&mut transaction, period).await?;
    }
    let deed = format!("prepared a report of the records {period}, with the digest {digest}");
    let index = transaction.push(step_entry(reader, Change::Prepared, &deed, digest)?);

    let report = PreparedReport {
        preparation,
        scope: None,
        conclusion: None,
        concluded_by: None,
        responses: BTreeMap::new(),
        sign_offs: Vec::new(),
        revision: index,
        issued: None,
    };
    transaction.save(index, &report).await?;
    transaction.commit().await.map(|()| index)
}

/// Newest first: those of periods that the viewer may read.
pub async fn list(reader: &Reader) -> Result<Vec<(u64, PreparedReport)>, Error> {
    let mut connection = reader.ledger().connection().await?;
    let mut all = cases::all::<PreparedReport>(reader.ledger(), &mut connection, reader.head().id).await?;
    all.retain(|(_, report)| reader.covers_whole(report.period()));
    Ok(all)
}

pub async fn find(reader: &Reader, index: u64) -> Result<PreparedReport, Error> {
    let mut connection = reader.ledger().connection().await?;
    let found = cases::at::<PreparedReport>(reader.ledger(), &mut connection, reader.head().id, index).await?;
    let found = found.filter(|report| reader.covers_whole(report.period()));
    found.ok_or_else(|| Error::NotFound(format!("there is no prepared report {index}")))
}

/// By their records.
pub async fn statements(reader: &Reader, index: u64) -> Result<(PreparedReport, BTreeMap<u64, Statement>), Error> {
    let report = find(reader, index).await?;
    let mut all = BTreeMap::new();
    // A step may be newer than this reader.
    let reader = reader.refreshed().await?;
    for step in report.texts().chain(report.sign_offs()) {
        let record = reader.background(step).await?.into_record();
        let account = record.person.map(|person| person.label().to_owned());
        all.insert(
            step,
            Statement { time: record.header.recorded, account, text: record.summary.map(|summary| summary.text) },
        );
    }
    Ok((report, all))
}

/// A change to its text voids the sign-offs, since they were for another text.
pub async fn change(reader: &Reader, index: u64, step: ReportStep) -> Result<(), Error> {
    require_role_for(reader, &step, find(reader, index).await?.period())?;
    let mut transaction = LogTransaction::begin(reader.ledger(), &reader.head().name).await?;
    let mut report = transaction.case::<PreparedReport>(index).await?;
    let (change, text) = match &step {
        _ if report.issued.is_some() => {
            return Err(Error::Conflict("the report is issued, and cannot change".into()));
        }
        ReportStep::Scope(text) => (Change::Scoped, statement(&transaction, "the scope", text)?),
        ReportStep::Conclude(text) => (Change::Concluded, statement(&transaction, "the conclusion", text)?),
        ReportStep::Respond { finding, .. } if !report.preparation.findings.contains(finding) => {
            return Err(Error::NotFound("the report has no such finding".into()));
        }
        ReportStep::Respond { text, .. } => (Change::Responded, statement(&transaction, "the response", text)?),
        ReportStep::SignOff { name, seen } => {
            report.require_as_seen(*seen)?;
            if report.is_signed_by(reader.viewer()) || report.sign_offs.len() >= MAX_SIGN_OFFS {
                return Err(Error::Conflict(format!("you have signed it, or it has its {MAX_SIGN_OFFS} sign-offs")));
            }
            (Change::SignedOff, one_line("your name and post", name)?)
        }
    };
    let mut entry = step_entry(reader, change, change.into(), report.preparation.digest)?;
    entry.add(PartName::Summary, Some(summarise(&text)), reader.ledger().keys())?;
    entry.facts.refs.push(index);
    match &step {
        ReportStep::Respond { finding, .. } => entry.facts.resource = Some(finding.clone()),
        ReportStep::SignOff { .. } => entry.facts.refs.extend(report.texts()),
        _ => {}
    }
    let record = transaction.push(entry);
    if !matches!(step, ReportStep::SignOff { .. }) {
        report.revision = record;
        report.sign_offs = Vec::new();
    }
    match step {
        ReportStep::Scope(_) => report.scope = Some(record),
        ReportStep::Conclude(_) => {
            (report.conclusion, report.concluded_by) = (Some(record), Some(reader.viewer().account_id()))
        }
        ReportStep::Respond { finding, .. } => drop(report.responses.insert(finding, record)),
        ReportStep::SignOff { .. } => report.sign_offs.push((record, reader.viewer().account_id())),
    }
    transaction.save(index, &report).await?;
    transaction.commit().await
}

pub fn may_hand_in(reader: &Reader, period: Period) -> bool {
    reader.viewer().export_scope(&reader.head().name).covers(period)
}

fn require_exporter(reader: &Reader, period: Period) -> Result<(), Error> {
    let refusal = || Error::Forbidden("that needs the auditor or compliance role for the report's whole period".into());
    may_hand_in(reader, period).then_some(()).ok_or_else(refusal)
}

fn require_role_for(reader: &Reader, step: &ReportStep, period: Period) -> Result<(), Error> {
    let viewer = reader.viewer();
    let system = &reader.head().name;
    require_exporter(reader, period)?;
    let refusal = match step {
        _ if viewer.name().is_none() => "only a named account can write in a report, or sign it",
        ReportStep::Conclude(_) if !viewer.audits(system, period) => "the conclusion needs the auditor role",
        ReportStep::Respond { .. } if !viewer.governs(system) => "management's response needs the compliance role",
        _ => return Ok(()),
    };
    Err(Error::Forbidden(refusal.into()))
}

fn step_entry(reader: &Reader, change: Change, deed: &str, digest: Hash) -> Result<Entry, Error> {
    let mut entry = Entry::own(Kind::PreparedReport, change, reader.viewer().actor(), deed, reader.ledger().keys())?;
    entry.facts.report = Some(digest);
    Ok(entry)
}

/// The text is masked like any text, and never cut.
fn statement(transaction: &LogTransaction, what: &str, typed: &str) -> Result<String, Error> {
    let refusal = || Error::Invalid(format!("give {what}, in up to {MAX_STATEMENT_BYTES} bytes"));
    let fits = |text: &String| (1..=MAX_STATEMENT_BYTES).contains(&text.len());
    let typed = Some(typed.trim().replace("\r\n", "\n")).filter(fits).ok_or_else(refusal)?;
    Some(transaction.redactor.readable(&typed)).filter(fits).ok_or_else(refusal)
}
