//! The kinds of record.

use strum::{Display, EnumString, IntoStaticStr, VariantArray};

use crate::Outcome;

/// The kinds of record that this release names. A header keeps its kind as text, since a later release may add more.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "snake_case")]
pub enum Kind {
    /// An agent called a tool.
    ToolCall,
    /// An agent started another.
    SpawnAgent,
    /// An agent wrote to another.
    SendMessage,
    /// An agent gave another a further task.
    FollowupTask,
    /// What came of a call.
    ToolResult,
    /// What an agent sent a tool beside a call: an answer to its question, or a wish to cancel.
    ToolInput,
    /// What a person told an agent.
    Prompt,
    /// What an agent answered.
    Reply,
    /// What the harness gave an agent: a system prompt, a notice, a search's results.
    Context,
    /// What a model thought before it answered.
    Reasoning,
    /// Earlier context was replaced by a summary.
    Compaction,
    /// Something that is missing from a session, and that no other record stands for.
    Gap,
    /// An event of a kind that Whosent does not know.
    Other,

    /// A person approved or refused what an agent was about to do.
    Approval,
    /// A person replaced an agent's decision.
    Override,
    /// A person stopped an agent.
    Stop,

    /// A use of a system for remote biometric identification began.
    UseStart,
    /// A use of such a system ended.
    UseEnd,
    /// The database that input was checked against.
    ReferenceDatabase,
    /// Input that led to a match.
    Match,
    /// A person verified a match.
    Verification,

    /// A further report of an action or a message that is on record already.
    #[strum(serialize = "sighting")]
    DuplicateReport,
    /// A statement that an earlier record is wrong, which is shown wherever that record is.
    Correction,
    /// Records were taken away.
    Export,
    /// A log was created.
    System,
    /// An ingest key was issued or revoked, or transcripts were uploaded.
    Source,
    /// An account, or one of its credentials, changed.
    Account,
    /// A role was given or removed.
    Role,
    /// A setting changed, or what an upstream offers.
    Setting,
    /// Identities were linked or unlinked.
    Alias,
    /// An issuer's key was archived, so that its tokens can be checked later.
    IssuerKey,
    /// A person authorised an agent, or that was revoked.
    Directive,
    /// A token was issued or first shown, or it was revoked.
    Delegation,
    /// A policy of retention and redaction was set.
    Policy,
    /// Access to guarded parts was asked for, or decided on.
    Grant,
    /// Someone read guarded content, or looked a person up.
    Access,
    /// A legal hold or a restriction changed.
    Hold,
    /// An erasure was asked for, or went a step further.
    Erasure,
    /// Parts were deleted. This record accounts for them.
    Removal,
    /// The log changed its signing key.
    KeyRotation,
    /// The organisation declared what the system is.
    Declaration,
    /// A file was issued. This record holds its digest.
    IssuedReport,
    /// A step in a finding that Whosent opened itself.
    Finding,
    /// An auditor looked into a finding.
    FindingReview,
    /// A stretch in which a system or a source is meant to send nothing.
    Pause,
    /// A sample of actions that an auditor drew.
    Sample,
    /// A report that was fixed at one checkpoint, or a step towards handing it in.
    PreparedReport,
    /// Reports were scheduled.
    ReportSchedule,
    /// An incident file was opened or changed.
    IncidentFile,
    /// A data subject request, or a step in handling one.
    SubjectRequest,
    /// The loss of an earlier log's records, or what was done to that log after it was closed.
    Succession,
}

impl Kind {
    /// What agents do. A result is a record of its own and is never counted as one of these.
    pub const ACTIONS: [Self; 4] = [Self::ToolCall, Self::SpawnAgent, Self::SendMessage, Self::FollowupTask];

    /// What a person does to oversee an agent.
    pub const OVERSIGHT: [Self; 3] = [Self::Approval, Self::Override, Self::Stop];
    const BIOMETRIC: [Self; 5] =
        [Self::UseStart, Self::UseEnd, Self::ReferenceDatabase, Self::Match, Self::Verification];

    /// The word that a header has.
    pub fn as_str(self) -> &'static str {
        self.into()
    }

    /// Whether it is one of [`Self::ACTIONS`].
    pub fn is_action(self) -> bool {
        Self::ACTIONS.contains(&self)
    }

    /// Whether one agent addresses another with it.
    pub fn is_agent_message(self) -> bool {
        matches!(self, Self::SpawnAgent | Self::SendMessage | Self::FollowupTask)
    }

    /// Whether its content came from a source.
    pub fn is_sourced(self) -> bool {
        self.is_open_to_sources() || self == Self::DuplicateReport
    }

    /// Whether it tells of agents and their people, and so expires. The history of Whosent's own use never does.
    pub fn is_about_agents(self) -> bool {
        self.is_sourced() || matches!(self, Self::Directive | Self::Delegation | Self::Correction)
    }

    /// Whether a source may send it. Whosent alone writes the others.
    pub fn is_open_to_sources(self) -> bool {
        use Kind::{Compaction, Context, Gap, Other, Prompt, Reasoning, Reply, ToolInput, ToolResult};
        self.is_action()
            || Self::OVERSIGHT.contains(&self)
            || Self::BIOMETRIC.contains(&self)
            || matches!(self, ToolResult | ToolInput | Prompt | Reply | Context | Reasoning | Compaction | Gap | Other)
    }

    /// Whether it leaves a hole if no result follows. A call that was denied never ran.
    pub fn awaits_result(self, outcome: Option<Outcome>) -> bool {
        self == Self::ToolCall && outcome != Some(Outcome::Denied)
    }
}
