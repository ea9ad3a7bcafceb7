//! What a webhook or a person can choose to be told of.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, IntoStaticStr};

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, Display, EnumString, IntoStaticStr,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Topic {
    Access,
    Unauthorised,
    Report,
    Finding,
    Inbox,
    Deadline,
    Digest,
}

impl Topic {
    pub const FOR_WEBHOOKS: [Self; 6] =
        [Self::Access, Self::Unauthorised, Self::Report, Self::Finding, Self::Deadline, Self::Digest];
    /// A person learns of a report through their inbox.
    pub const FOR_PEOPLE: [Self; 6] =
        [Self::Access, Self::Unauthorised, Self::Finding, Self::Inbox, Self::Deadline, Self::Digest];

    pub fn meaning(self) -> &'static str {
        match self {
            Self::Access => "Requests for access, their decisions, and break-glass",
            Self::Unauthorised => "Unauthorised actions",
            Self::Report => "Scheduled reports that are ready",
            Self::Finding => "Findings that open",
            Self::Inbox => "Other work that arrives in the inbox",
            Self::Deadline => "Reminders before a deadline",
            Self::Digest => "A weekly digest",
        }
    }
}
