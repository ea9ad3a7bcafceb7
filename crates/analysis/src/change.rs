//! What happened, in a record that Whosent writes about itself.

use strum::{Display, EnumString, IntoStaticStr};
use whosent_evidence::Facts;

/// The `change` of a record's facts. The facts keep it as text, since a later release may add more.
///
/// Its meaning depends on the record's kind. That of an `export` is the format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Change {
    AccessCopy,
    AccessEnded,
    Acted,
    Added,
    Approved,
    Assessed,
    Assigned,
    Backup,
    BreakGlass,
    Bundle,
    CandidatesKept,
    CandidatesRead,
    Closed,
    Completed,
    Concluded,
    Confirmed,
    Corrected,
    Created,
    Csv,
    Declared,
    Denied,
    Drawn,
    Extended,
    Given,
    GroupsOmitted,
    Handover,
    Held,
    Imported,
    Invited,
    Issued,
    Left,
    Linked,
    LocalSignIn,
    LoggedOut,
    LookedUp,
    Loss,
    Mapped,
    Noted,
    Ocsf,
    Opened,
    Pack,
    PasswordSet,
    Pdf,
    Pinned,
    Placed,
    Planned,
    Postponed,
    Prepared,
    PromptChanged,
    PromptListed,
    Provided,
    Read,
    Refused,
    Registered,
    Released,
    Removed,
    Reopened,
    Replaced,
    Reported,
    Requested,
    Reset,
    Responded,
    Reviewed,
    Revoked,
    Rotated,
    Scoped,
    Set,
    SignedOff,
    TextOpened,
    TokenIssued,
    TokenRevoked,
    ToolChanged,
    ToolListed,
    UndirectedAllowed,
    UndirectedRefused,
    Unlinked,
    Unpinned,
    Withdrawn,
    WithdrawnAgain,
    Withdrew,
}

impl Change {
    /// `None` if the facts have none, or one that this release does not know.
    pub fn of(facts: &Facts) -> Option<Self> {
        facts.change.as_deref()?.parse().ok()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_verifier_knows_a_revocation_by_the_same_word() {
        assert_eq!(Change::Revoked.to_string(), Facts::REVOKED);
    }
}
