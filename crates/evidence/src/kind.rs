use strum::{Display, EnumString, IntoStaticStr, VariantArray};

/// The kinds of record that this release names. A header keeps its kind as text, since a later release may add more.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "snake_case")]
pub enum Kind {
    ToolCall,
    SpawnAgent,
    SendMessage,
    FollowupTask,
    ToolResult,
    Prompt,
    Reply,
    Other,

    Sighting,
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
    Hold,
    Removal,
    KeyRotation,
}

impl Kind {
    /// What agents do. A result is a record of its own and is never counted as one of these.
    pub const ACTIONS: [Self; 4] = [Self::ToolCall, Self::SpawnAgent, Self::SendMessage, Self::FollowupTask];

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

    /// Whether a source may send it. Whosent alone writes the others.
    pub fn is_open_to_sources(self) -> bool {
        self.is_action() || matches!(self, Self::ToolResult | Self::Prompt | Self::Reply | Self::Other)
    }
}
