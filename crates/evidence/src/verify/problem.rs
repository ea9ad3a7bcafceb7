//! Every reason for which a bundle can fail. Each variant's message says what it means.

#![expect(missing_docs, reason = "a comment would repeat the message")]

use serde::{Deserialize, Serialize};
use whosent_tokens::{delegation::ProofError, directive::Breach};

use crate::{CheckpointError, HeaderError, KeyError, PartName, Timestamp, bundle, merkle::Misaligned, rekor, rfc3161};

/// What is wrong. In JSON it is its message, and it is read back as [`Self::InWords`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[serde(from = "String", into = "String")]
pub enum Problem {
    #[error("the file is empty")]
    Empty,
    #[error("line {0} is longer than 4 MiB")]
    LineTooLong(u64),
    #[error("line {number}: {cause}")]
    Line { number: u64, cause: LineError },
    #[error("the lines cover {covered} of the checkpoint's {size} records; the file is cut short")]
    CutShort { covered: u64, size: u64 },
    #[error("its signature is not 64 bytes of base64")]
    MalformedSignature,
    #[error("it is not signed by the key in force")]
    BadSignature,
    #[error("the checkpoint is not by the key in force: {0}")]
    CheckpointSignature(CheckpointError),
    #[error("the checkpoint of size {size} is not by the key then in force: {cause}")]
    EarlierSignature { size: u64, cause: CheckpointError },
    #[error("the pinned key is not a key of this log")]
    OtherKeyPinned,
    #[error("its {0:.40} part is not what the signed header commits to")]
    AlteredPart(String),
    #[error("it does not follow from the record before it")]
    BrokenChain,
    #[error("the lines do not lead to the signed root")]
    OtherRoot,
    #[error("the first {0} records are not those that an earlier checkpoint covers")]
    Rewritten(u64),
    #[error("an earlier checkpoint is of another log, {0:.200}")]
    EarlierOfOtherLog(String),
    #[error(transparent)]
    Attribution(#[from] AttributionError),
    #[error("a period was asked for, and a selection is complete for none")]
    OnlyASelection,
    #[error("the run is reversed")]
    RunReversed,
    #[error("the run opens inside its period, so earlier records may be missing")]
    RunOpensLate,
    #[error("the run closes before its period ends, so later records may be missing")]
    RunClosesEarly,
    #[error("the run claims this record, and the bundle leaves it out")]
    RecordLeftOut,
    #[error("its {0} part is missing with no removal")]
    PartLeftOut(PartName),
    #[error("its {part} part is missing with no removal, as is that of each record up to {last}")]
    PartsLeftOut { part: PartName, last: u64 },
    #[error("the run starts at {from}, and {asked} was asked for")]
    StartNotReached { from: Timestamp, asked: Timestamp },
    #[error("the run is complete up to {until}, and {asked} was asked for")]
    EndNotReached { until: Timestamp, asked: Timestamp },
    #[error("the cosignatures are older than you allow, so newer records may have been cut off")]
    StaleQuorum,
    #[error("no quorum of your witnesses cosigned this history")]
    NoQuorum,
    #[error("no quorum of your witnesses cosigned this history; passed over, since their keys are not Ed25519: {:.200}", .0.join(", "))]
    NoSupportedQuorum(Vec<String>),
    #[error("the cosignature of {witness} at size {size} is wrong")]
    BadCosignature { witness: String, size: u64 },
    #[error("the receipt at size {size}: {cause}")]
    BadReceipt { size: u64, cause: rekor::Error },
    #[error("the timestamp at size {size}: {cause}")]
    BadTimestamp { size: u64, cause: rfc3161::Error },
    /// From a check outside this crate, such as that of a pack.
    #[error("{0}")]
    InWords(String),
}

/// Why a line cannot be read. Nothing after it is checked.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum LineError {
    #[error("it is not UTF-8")]
    NotUtf8,
    #[error("{0}")]
    Malformed(String),
    #[error("not the first line of a Whosent bundle: {0}")]
    NotABundle(String),
    #[error("the format is {0:.40}, and this verifier reads {version}", version = bundle::VERSION)]
    OtherFormat(String),
    #[error("a bundle has at most {} anchors", bundle::MAX_ANCHORS)]
    TooManyAnchors,
    #[error(transparent)]
    Checkpoint(#[from] CheckpointError),
    #[error("an anchor is {0}")]
    Anchor(CheckpointError),
    #[error(transparent)]
    Key(#[from] KeyError),
    #[error("the key is not this log's")]
    OtherLogsKey,
    #[error("it lies beyond the checkpoint")]
    BeyondCheckpoint,
    #[error(transparent)]
    Misaligned(#[from] Misaligned),
    #[error(transparent)]
    Header(#[from] HeaderError),
    #[error("the header belongs to another log")]
    OtherLog,
    #[error("record {found} stands where record {expected} belongs")]
    Misplaced { found: u64, expected: u64 },
    #[error("it was recorded before the record that precedes it")]
    TimeReversed,
    #[error("the {name:.40} part is malformed: {cause}")]
    MalformedPart { name: String, cause: String },
    #[error("the removal is malformed: {0}")]
    MalformedRemoval(String),
    #[error("a removal's ranges must be in order and lie before it")]
    RemovalRanges,
}

/// How a record says more than the proofs behind it.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum AttributionError {
    #[error(transparent)]
    Proof(#[from] ProofError),
    #[error("a part that its grade rests on is malformed: {0:.200}")]
    MalformedPart(String),
    #[error("the token that it relies on had expired")]
    TokenExpired,
    #[error("its directive was revoked")]
    DirectiveRevoked,
    #[error("its grade is not the one that its proof supports")]
    GradeNotProven,
    #[error("its grade is not the one that its tokens support")]
    GradeNotInTokens,
    #[error("it names another agent than its directive")]
    OtherAgent,
    #[error("it names other agents than its token")]
    OtherAgents,
    #[error("it is graded as a person's, and names none")]
    NoPerson,
    #[error("it names another person than its proof")]
    OtherPerson,
    #[error("its verdict is wrong: {}", .0.meaning())]
    WronglyAuthorised(Breach),
    #[error("its verdict is wrong: the directive covers its tool, resource and time")]
    WronglyUnauthorised,
    #[error("it has a verdict, and no directive to be judged by")]
    VerdictWithoutDirective,
}

impl From<String> for Problem {
    fn from(message: String) -> Self {
        Self::InWords(message)
    }
}

impl From<Problem> for String {
    fn from(problem: Problem) -> Self {
        problem.to_string()
    }
}
