//! The result of verifying a bundle.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use strum::Display;
use whosent_tokens::{
    delegation::{Hop, SignedBy},
    directive::{Breach, Directive},
};

use crate::{Hash, RemovalReason, Timestamp, bundle::Run, verify::Problem};

/// All that verification found.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Verdict {
    /// Whether the status is `passed`.
    pub ok: bool,
    /// The outcome of all checks together.
    pub status: Status,
    /// The records in the bundle.
    pub records: u64,
    /// In the order of the log; those of the bundle as a whole come last.
    pub failures: Vec<Failure>,
    /// What should have been checked and could not be.
    pub not_checked: Vec<String>,
    /// The checks that ran to their end. One that is missing here did not.
    pub checks: BTreeMap<Check, CheckState>,
    /// `None` if not even the first line could be read.
    pub log: Option<Log>,
    /// `None` if the bundle's claim to be complete fails, or was not reached.
    pub coverage: Option<Coverage>,
    /// The subtree hashes that stand for records outside the bundle.
    pub skips: u64,
    /// How many parts were found to match their headers.
    pub disclosed_parts: u64,
    /// Parts that headers commit to and the bundle leaves out, by name.
    pub withheld: BTreeMap<String, u64>,
    /// One for each reason.
    pub removals: Vec<RemovalTally>,
    /// Actions whose person is proven: their tokens passed, and the sign-in is under a key that the caller pinned.
    pub proven: u64,
    /// Actions whose tokens passed, under pinned keys or under those that the recorder archived.
    pub checked_chains: u64,
    /// The last record whose tokens passed. In the proof of one record, only that record's is of interest.
    pub last_chain: Option<CheckedChain>,
    /// All actions but the proven ones, by attribution grade. These grades are the recorder's word.
    pub unproven_grades: BTreeMap<String, u64>,
    /// How many of the checkpoints that the caller kept the log was found to extend.
    pub earlier_checkpoints: u64,
    /// How far a quorum of the caller's witnesses reaches. The time is that of the witness that signed least recently.
    pub witnessed: Option<Attestation>,
    /// By size. Each shows that so many records existed by then, and not that there was no other history.
    pub timestamped: Vec<Attestation>,
    /// Of a Rekor whose key the caller does not have.
    pub unknown_receipts: u64,
    /// Of a timestamp authority for which the caller's roots do not vouch.
    #[serde(default)]
    pub unknown_timestamps: u64,
    /// The main totals of a pack whose figures and CSV all follow from its bundle.
    pub recomputed: Option<String>,
    /// In words: what in a pack rests on the operator's signature, and on no check against the bundle.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub only_signed: Vec<String>,
}

/// What the tokens behind one record show.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CheckedChain {
    /// The record's.
    pub index: u64,
    /// What the person authorised, if the tokens go back to a directive.
    pub directive: Option<Directive>,
    /// `None` for a local account, and where there is no directive.
    pub sign_in: Option<SignedBy>,
    /// What the ID token calls the person. The name on a record is the recorder's word.
    pub signed_name: Option<String>,
    /// Each agent, from the person outward.
    pub hops: Vec<Hop>,
    /// Of a tool call under a directive.
    pub recomputed: Option<Recomputed>,
}

/// What the verifier finds when it judges a call by its directive.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Recomputed {
    /// The directive covers the call.
    Within,
    /// All else fits, and the verdict turns on arguments or a masked resource, which only the recorder saw.
    TurnsOnHidden,
    /// The directive does not, for this reason.
    Outside(Breach),
}

/// Someone other than the operator signed for the first `size` records.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Attestation {
    /// How many records they signed for.
    pub size: u64,
    /// When, by their own clock.
    pub time: Timestamp,
    /// The witnesses' names, the Rekor's URL, or the subject of the timestamp authority's certificate.
    pub by: Vec<String>,
}

/// The outcome of all checks together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    /// Every check passed, under a key that the caller pinned.
    Passed,
    /// At least one check failed.
    Failed,
    /// Nothing failed, but `not_checked` is not empty.
    Incomplete,
}

/// One of the checks of the specification.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Check {
    /// Every line can be read, and the lines cover the whole tree.
    Format,
    /// Each record and checkpoint is signed by the key in force.
    Signature,
    /// Each disclosed part is the one that its header commits to.
    Commitment,
    /// Each header names the one before it.
    Chain,
    /// The lines lead to the checkpoint's root.
    Root,
    /// The log extends earlier checkpoints.
    History,
    /// A run holds all that was recorded in its period.
    Completeness,
    /// No record says more than its proofs.
    Attribution,
    /// A quorum of the caller's witnesses cosigned the log.
    Witness,
    /// Rekor's receipts and the authorities' timestamps hold.
    Timestamp,
    /// A pack's files are the ones that were signed.
    Manifest,
    /// A pack's figures and CSV follow from its bundle.
    Figures,
}

/// The outcome of a check that ran to its end.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CheckState {
    /// The check found nothing wrong.
    Passed,
    /// The verdict's failures say what it found.
    Failed,
}

/// One thing that a check found wrong.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Failure {
    /// The check that found it.
    pub check: Check,
    /// The record at fault, if one is.
    pub index: Option<u64>,
    /// What is wrong.
    #[serde(rename = "message")]
    pub problem: Problem,
}

impl std::fmt::Display for Failure {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let record = self.index.map(|index| format!("record {index}: ")).unwrap_or_default();
        write!(f, "{}: {record}{}", self.check, self.problem)
    }
}

/// The log as the bundle describes it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Log {
    /// The log's name.
    pub origin: String,
    /// How many records its checkpoint covers.
    pub size: u64,
    /// That checkpoint's root.
    pub root: Hash,
    /// The key in force at the checkpoint.
    pub key: String,
    /// Whether the caller's key is among the log's keys.
    pub pinned: bool,
    /// The signed note.
    pub checkpoint: String,
}

/// What a bundle shows about its own completeness.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Coverage {
    /// Chosen records, which need not be all.
    Selection,
    /// All that was recorded in a period.
    Run {
        /// The claim that was checked.
        run: Run,
        /// The end of the period, or the time of the log's last record if that is earlier.
        complete_until: Timestamp,
        /// Records that occurred in the period and were written after it. Nothing proves that these are all.
        late: u64,
        /// Records that were written in the period, occurred outside it, and lack their facts or their person.
        #[serde(default)]
        withheld_outside: u64,
    },
}

/// The removals in a bundle that have one reason.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RemovalTally {
    /// What they have in common.
    pub reason: RemovalReason,
    /// How many removal records there are.
    pub removals: u64,
    /// How many records they name. One that is named twice counts twice.
    pub records: u64,
    /// No removed record was younger than this.
    pub youngest_age_hours: u64,
}

impl Failure {
    pub(super) fn at(check: Check, index: u64, problem: impl Into<Problem>) -> Self {
        Self { check, index: Some(index), problem: problem.into() }
    }

    /// A failure of the bundle as a whole.
    pub fn whole(check: Check, problem: impl Into<Problem>) -> Self {
        Self { check, index: None, problem: problem.into() }
    }
}

impl Verdict {
    pub(super) fn new(failures: Vec<Failure>) -> Self {
        Self {
            ok: false,
            status: Status::Failed,
            records: 0,
            failures,
            not_checked: Vec::new(),
            checks: BTreeMap::new(),
            log: None,
            coverage: None,
            skips: 0,
            disclosed_parts: 0,
            withheld: BTreeMap::new(),
            removals: Vec::new(),
            proven: 0,
            checked_chains: 0,
            last_chain: None,
            unproven_grades: BTreeMap::new(),
            earlier_checkpoints: 0,
            witnessed: None,
            timestamped: Vec::new(),
            unknown_receipts: 0,
            unknown_timestamps: 0,
            recomputed: None,
            only_signed: Vec::new(),
        }
    }

    /// For what cannot be read at all.
    pub fn refusing(check: Check, problem: String) -> Self {
        Self::new(vec![Failure::whole(check, problem)]).decide(1)
    }

    /// Adds a check that ran after those of the bundle.
    pub fn settle(&mut self, check: Check, result: Result<(), String>) {
        self.checks.insert(check, if result.is_ok() { CheckState::Passed } else { CheckState::Failed });
        if let Err(problem) = result {
            self.failures.push(Failure::whole(check, problem));
            self.ok = false;
            self.status = Status::Failed;
        }
    }

    pub(super) fn decide(mut self, max_failures: usize) -> Self {
        self.checks.extend(self.failures.iter().map(|failure| (failure.check, CheckState::Failed)));
        self.failures.sort_by_key(|failure| (failure.index.unwrap_or(u64::MAX), failure.check));
        self.failures.truncate(max_failures);
        self.status = match (self.failures.is_empty(), self.not_checked.is_empty()) {
            (false, _) => Status::Failed,
            (true, false) => Status::Incomplete,
            (true, true) => Status::Passed,
        };
        self.ok = self.status == Status::Passed;
        self
    }
}
