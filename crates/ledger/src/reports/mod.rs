//! A report that is to be handed in: fixed at a checkpoint, concluded, answered, signed off and issued.
//!
//! Each step is a record that names the report's digest. What people write is only in those records.

mod kept;
mod schedule;

use std::collections::BTreeMap;

pub use kept::IssuedFile;
pub use schedule::{Cadence, DueReport, Schedule};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use whosent_evidence::{Hash, Kind, PartName, Period, Timestamp};

use crate::{
    Basis, Error, Reader, Viewer,
    entry::Entry,
    ingest::summarise,
    register::one_line,
    store::sql,
    writing::{Case, Writing},
};

const MAX_STATEMENT_BYTES: usize = 2000;
const MAX_SIGN_OFFS: usize = 20;
/// The `change` of the record that begins one.
pub(crate) const PREPARED: &str = "prepared";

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
    concluded_by: Option<i64>,
    /// By finding.
    pub responses: BTreeMap<String, u64>,
    /// Each with its account.
    sign_offs: Vec<(u64, i64)>,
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
        self.sign_offs.iter().any(|&(_, account)| account == viewer.account_number())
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

impl Reader {
    /// Returns the index of its record, by which it is known.
    pub async fn prepare_report(&self, preparation: Preparation) -> Result<u64, Error> {
        let (period, digest) = (preparation.basis.period(), preparation.digest);
        if !self.viewer().is_automatic() {
            self.require_exporter(period)?;
        }
        let mut writing = Writing::begin(self.ledger(), &self.head().name).await?;
        if self.viewer().is_automatic() {
            writing.advance_schedule(period).await?;
        }
        let deed = format!("prepared a report of the records {period}, with the digest {digest}");
        let index = writing.push(self.step_entry(PREPARED, &deed, digest)?);
        let (scope, conclusion, concluded_by, responses, sign_offs, issued) = Default::default();
        let report = PreparedReport {
            preparation,
            scope,
            conclusion,
            concluded_by,
            responses,
            sign_offs,
            revision: index,
            issued,
        };
        writing.save(index, &report).await?;
        writing.commit().await.map(|()| index)
    }

    /// Newest first: those of periods that the viewer may read.
    pub async fn prepared_reports(&self) -> Result<Vec<(u64, PreparedReport)>, Error> {
        let mut connection = self.ledger().0.database.read().await?;
        let mut all = self.ledger().cases::<PreparedReport>(&mut connection, self.head().id).await?;
        all.retain(|(_, report)| self.covers_whole(report.period()));
        Ok(all)
    }

    pub async fn prepared_report(&self, index: u64) -> Result<PreparedReport, Error> {
        let (mut connection, this) = (self.ledger().0.database.read().await?, sql!(" AND idx = ?", index));
        let found = self.ledger().cases_where::<PreparedReport>(&mut connection, self.head().id, this).await?.pop();
        let found = found.map(|(_, report)| report).filter(|report| self.covers_whole(report.period()));
        found.ok_or_else(|| Error::NotFound(format!("there is no prepared report {index}")))
    }

    /// By their records.
    pub async fn statements(&self, index: u64) -> Result<(PreparedReport, BTreeMap<u64, Statement>), Error> {
        let (report, mut all) = (self.prepared_report(index).await?, BTreeMap::new());
        // A step may be newer than this reader.
        let reader = self.refreshed().await?;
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
    pub async fn change_report(&self, index: u64, step: ReportStep) -> Result<(), Error> {
        self.require_role_for(&step, self.prepared_report(index).await?.period())?;
        let mut writing = Writing::begin(self.ledger(), &self.head().name).await?;
        let mut report = writing.case::<PreparedReport>(index).await?;
        let (change, text) = match &step {
            _ if report.issued.is_some() => {
                return Err(Error::Conflict("the report is issued, and cannot change".into()));
            }
            ReportStep::Scope(text) => ("scoped", statement(&writing, "the scope", text)?),
            ReportStep::Conclude(text) => ("concluded", statement(&writing, "the conclusion", text)?),
            ReportStep::Respond { finding, .. } if !report.preparation.findings.contains(finding) => {
                return Err(Error::NotFound("the report has no such finding".into()));
            }
            ReportStep::Respond { text, .. } => ("responded", statement(&writing, "the response", text)?),
            ReportStep::SignOff { name, seen } => {
                report.require_as_seen(*seen)?;
                if report.is_signed_by(self.viewer()) || report.sign_offs.len() >= MAX_SIGN_OFFS {
                    return Err(Error::Conflict(format!(
                        "you have signed it, or it has its {MAX_SIGN_OFFS} sign-offs"
                    )));
                }
                ("signed_off", one_line("your name and post", name)?)
            }
        };
        let mut entry = self.step_entry(change, change, report.preparation.digest)?;
        entry.add(PartName::Summary, Some(summarise(&text)), &self.ledger().0.keys)?;
        entry.facts.refs.push(index);
        match &step {
            ReportStep::Respond { finding, .. } => entry.facts.resource = Some(finding.clone()),
            ReportStep::SignOff { .. } => entry.facts.refs.extend(report.texts()),
            _ => {}
        }
        let record = writing.push(entry);
        if !matches!(step, ReportStep::SignOff { .. }) {
            (report.revision, report.sign_offs) = (record, Vec::new());
        }
        match step {
            ReportStep::Scope(_) => report.scope = Some(record),
            ReportStep::Conclude(_) => {
                (report.conclusion, report.concluded_by) = (Some(record), Some(self.viewer().account_number()))
            }
            ReportStep::Respond { finding, .. } => drop(report.responses.insert(finding, record)),
            ReportStep::SignOff { .. } => report.sign_offs.push((record, self.viewer().account_number())),
        }
        writing.save(index, &report).await?;
        writing.commit().await
    }

    pub fn may_hand_in(&self, period: Period) -> bool {
        self.viewer().export_scope(&self.head().name).covers(period)
    }

    fn require_exporter(&self, period: Period) -> Result<(), Error> {
        let refusal =
            || Error::Forbidden("that needs the auditor or compliance role for the report's whole period".into());
        self.may_hand_in(period).then_some(()).ok_or_else(refusal)
    }

    fn require_role_for(&self, step: &ReportStep, period: Period) -> Result<(), Error> {
        let (viewer, system) = (self.viewer(), &self.head().name);
        self.require_exporter(period)?;
        let refusal = match step {
            _ if viewer.name().is_none() => "only a named account can write in a report, or sign it",
            ReportStep::Conclude(_) if !viewer.audits(system, period) => "the conclusion needs the auditor role",
            ReportStep::Respond { .. } if !viewer.governs(system) => "management's response needs the compliance role",
            _ => return Ok(()),
        };
        Err(Error::Forbidden(refusal.into()))
    }

    fn step_entry(&self, change: &str, deed: &str, digest: Hash) -> Result<Entry, Error> {
        let mut entry = Entry::own(Kind::PreparedReport, change, self.viewer(), deed, &self.ledger().0.keys)?;
        entry.facts.report = Some(digest);
        Ok(entry)
    }
}

/// It is masked like any text, and never cut.
fn statement(writing: &Writing, what: &str, typed: &str) -> Result<String, Error> {
    let refusal = || Error::Invalid(format!("give {what}, in up to {MAX_STATEMENT_BYTES} bytes"));
    let fits = |text: &String| (1..=MAX_STATEMENT_BYTES).contains(&text.len());
    let typed = Some(typed.trim().replace("\r\n", "\n")).filter(fits).ok_or_else(refusal)?;
    Some(writing.redactor.readable(&typed)).filter(fits).ok_or_else(refusal)
}
