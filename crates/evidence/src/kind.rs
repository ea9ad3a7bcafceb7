use strum::{Display, EnumString, IntoStaticStr, VariantArray};

use crate::Outcome;

/// The kinds of record that this release names. A header keeps its kind as text, since a later release may add more.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "snake_case")]
pub enum Kind {
    ToolCall,
    SpawnAgent,
    SendMessage,
    FollowupTask,
    ToolResult,
    /// What an agent sent a tool beside a call: an answer to its question, or a wish to cancel.
    ToolInput,
    Prompt,
    Reply,
    /// What the harness gave an agent: a system prompt, a notice, a search's results.
    Context,
    Reasoning,
    Compaction,
    /// Something that is missing from a session, and that no other record stands for.
    Gap,
    Other,

    /// What a person did to oversee an agent.
    Approval,
    Override,
    Stop,

    /// Of remote biometric identification.
    UseStart,
    UseEnd,
    ReferenceDatabase,
    Match,
    Verification,

    Sighting,
    /// A statement that an earlier record is wrong, which is shown wherever that record is.
    Correction,
    Export,
    System,
    Source,
    Account,
    Role,
    Setting,
    Alias,
    IssuerKey,
    Directive,
    Delegation,
    Policy,
    Grant,
    Access,
    Hold,
    Erasure,
    Removal,
    KeyRotation,
    Declaration,
    IssuedReport,
    FindingReview,
    /// A stretch in which a system or a source is meant to send nothing.
    Pause,
    /// A sample of actions that an auditor drew.
    Sample,
    /// A report that was fixed at one checkpoint, or a step towards handing it in.
    PreparedReport,
    ReportSchedule,
    IncidentFile,
    /// A data subject request, or a step in handling one.
    SubjectRequest,
    /// The loss of an earlier log's records, or what was done to that log after it was closed.
    Succession,
}

impl Kind {
    /// What agents do. A result is a record of its own and is never counted as one of these.
    pub const ACTIONS: [Self; 4] = [Self::ToolCall, Self::SpawnAgent, Self::SendMessage, Self::FollowupTask];

    pub const OVERSIGHT: [Self; 3] = [Self::Approval, Self::Override, Self::Stop];
    const BIOMETRIC: [Self; 5] =
        [Self::UseStart, Self::UseEnd, Self::ReferenceDatabase, Self::Match, Self::Verification];

    pub fn as_str(self) -> &'static str {
        self.into()
    }

    pub fn is_action(self) -> bool {
        Self::ACTIONS.contains(&self)
    }

    /// Whether one agent addresses another with it.
    pub fn is_agent_message(self) -> bool {
        matches!(self, Self::SpawnAgent | Self::SendMessage | Self::FollowupTask)
    }

    /// Whether its content came from a source.
    pub fn is_sourced(self) -> bool {
        self.is_open_to_sources() || self == Self::Sighting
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
