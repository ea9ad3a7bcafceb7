//! What Whosent opens a finding for, and the words for it.

use chrono::TimeDelta;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantArray};
use whosent_evidence::Facts;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, Display, EnumString, VariantArray)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Rule {
    SilentSource,
    SilentMachine,
    LateSource,
    NotUnderstood,
    Unauthorised,
    RepeatedlyDenied,
    NoPerson,
    NewTool,
    NewModel,
    ChangedTool,
    Contradiction,
    FailingAnchor,
    OtherHistory,
    DamagedRecord,
    FailedCheck,
    LaggingSiem,
    /// A search and a threshold that staff have set.
    TeamRule,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, Display, EnumString, VariantArray,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Severity {
    High,
    Medium,
    Low,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, Display, EnumString, VariantArray)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Status {
    Open,
    /// It is known and tolerated, for [`Status::ACCEPTED_FOR`].
    Accepted,
    Closed,
    /// It is being handled in an incident file.
    Incident,
}

impl Status {
    pub const ACCEPTED_FOR: TimeDelta = TimeDelta::days(90);
}

impl Severity {
    pub fn time_to_act(self) -> TimeDelta {
        TimeDelta::days(match self {
            Self::High => 3,
            Self::Medium => 14,
            Self::Low => 30,
        })
    }
}

impl Rule {
    pub fn severity(self) -> Severity {
        match self {
            Self::SilentSource
            | Self::Unauthorised
            | Self::ChangedTool
            | Self::OtherHistory
            | Self::DamagedRecord
            | Self::FailedCheck => Severity::High,
            Self::RepeatedlyDenied
            | Self::NoPerson
            | Self::Contradiction
            | Self::FailingAnchor
            | Self::LaggingSiem
            | Self::TeamRule => Severity::Medium,
            Self::SilentMachine | Self::LateSource | Self::NotUnderstood | Self::NewTool | Self::NewModel => {
                Severity::Low
            }
        }
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::SilentSource => "A source has gone silent",
            Self::SilentMachine => "A machine has gone silent",
            Self::LateSource => "A source sends late",
            Self::NotUnderstood => "Input was not understood",
            Self::Unauthorised => "Unauthorised actions",
            Self::RepeatedlyDenied => "Repeatedly denied calls",
            Self::NoPerson => "Actions with no person",
            Self::NewTool => "A new tool",
            Self::NewModel => "A new model",
            Self::ChangedTool => "A tool's description changed",
            Self::Contradiction => "Reports contradict each other",
            Self::FailingAnchor => "An anchor is failing",
            Self::OtherHistory => "A witness has seen another history",
            Self::DamagedRecord => "A record is damaged",
            Self::FailedCheck => "A check of the log failed",
            Self::LaggingSiem => "A SIEM is behind",
            Self::TeamRule => "A rule of your team matched",
        }
    }

    /// Why it matters, and what to look at.
    pub fn meaning(self) -> &'static str {
        match self {
            Self::SilentSource => {
                "This source used to send regularly, and has now been quiet for longer than usual. If its agents are still working, nothing of that is on record."
            }
            Self::SilentMachine => {
                "No hook on this machine has reported for three weeks. Its person may be away, or its agents may be working unrecorded. An admin sees whose it is under Machines, and can revoke its key."
            }
            Self::LateSource => {
                "These events were recorded over an hour after they occurred. Until an event is recorded, nothing protects it from change or loss."
            }
            Self::NotUnderstood => {
                "A source sent spans, log events or lines that Whosent could not read. If they told of actions, the record is incomplete. The Sources page lists them."
            }
            Self::Unauthorised => {
                "An agent tried something that its person had not authorised. That can be a sign of injected instructions."
            }
            Self::RepeatedlyDenied => {
                "Calls of this tool were denied at least five times in one day. An agent may be probing, or lack a right that it needs."
            }
            Self::NoPerson => {
                "Nothing on record says who these actions were done for. Have the source name the person, or accept this if nobody is behind them."
            }
            Self::NewTool => {
                "An agent called a tool that this system had not used before. Check that it fits the declared purpose."
            }
            Self::NewModel => {
                "An agent ran on a model that this system had not used before. Its behaviour may have changed with it."
            }
            Self::ChangedTool => {
                "An upstream now describes this tool or prompt otherwise. Agents follow such descriptions, so a change is a way to inject instructions."
            }
            Self::Contradiction => "Two sources report the same action differently. At most one of them is right.",
            Self::FailingAnchor => {
                "A witness or timestamp service did not sign the newest checkpoint. The Integrity page says why."
            }
            Self::OtherHistory => {
                "A witness refuses this log, since it signed a different one earlier. Records may have been lost or rewritten."
            }
            Self::DamagedRecord => {
                "A stored record does not match its hashes. Run whosent check, and keep your backups."
            }
            Self::FailedCheck => {
                "The last run of whosent check found that what is stored differs from what was signed. Run it again to see each fault, and keep your backups."
            }
            Self::LaggingSiem => {
                "A record has waited over 15 minutes to be forwarded to a SIEM, so alerts there may be missing. Nothing is lost. The command whosent siem list says why."
            }
            Self::TeamRule => {
                "In one day, as many records matched this rule's search as its threshold asks for. The system's list of findings shows its rules."
            }
        }
    }

    /// What tells one finding of this rule from another.
    pub fn subject_in(self, facts: &Facts) -> Option<&str> {
        match self {
            Self::SilentSource | Self::SilentMachine | Self::LateSource | Self::NoPerson => facts.source.as_deref(),
            Self::Unauthorised | Self::RepeatedlyDenied | Self::NewTool | Self::ChangedTool => facts.tool.as_deref(),
            Self::NewModel => facts.model.as_deref(),
            Self::NotUnderstood
            | Self::Contradiction
            | Self::FailingAnchor
            | Self::OtherHistory
            | Self::DamagedRecord
            | Self::FailedCheck
            | Self::LaggingSiem
            | Self::TeamRule => None,
        }
    }
}
