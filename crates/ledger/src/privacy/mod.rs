//! Who may see the guarded parts, and for how long anything is kept: policies, grants, holds, retention and erasure.

mod candidates;
mod erasure;
mod erasure_preview;
mod extent;
mod forget;
mod grants;
mod handover;
mod holds;
mod inventory;
mod mentions;
mod opening;
mod person;
mod policy;
mod postponing;
mod receipt;
mod reinstate;
mod removal;
mod repeat;
mod retention;
mod search;
mod term;
mod traces;

pub use candidates::{Candidate, Decisions, WaitingCandidates};
pub use erasure::{Erasing, QueuedErasure};
pub use erasure_preview::ErasurePreview;
pub use extent::Extent;
pub use grants::{AccessRequest, Grant, GrantState, GrantStep};
pub use holds::Hold;
pub use inventory::{DataField, Destination, Inventory};
pub(crate) use mentions::Finder;
pub use opening::{Opened, Opening, Remaining};
pub use person::FoundPerson;
pub use policy::{AboutRules, OtherDuty, Policy, PolicyVersion, TextAccess, Tried};
pub use postponing::Postponed;
pub use receipt::Erased;
pub(crate) use reinstate::PlacedHold;
pub(crate) use removal::{RemovedPart, about_agents, in_records, removed_parts, unfit_for_a_run};
pub(crate) use repeat::ErasureRequest;
pub use retention::{Forecast, RetentionRun};
pub use term::Term;

use crate::{Error, Head, Ledger, Role, Viewer, redact::Redactor};

const MAX_REASON_BYTES: usize = 1000;

impl Ledger {
    /// The system, if the viewer has the `compliance` role for all of its records.
    pub(crate) async fn governed(&self, by: &Viewer, system: &str) -> Result<Head, Error> {
        let head = self.system_for(by, system).await?;
        by.governs(system).then_some(head).ok_or_else(|| needs(Role::Compliance))
    }

    pub(crate) async fn system_for(&self, by: &Viewer, system: &str) -> Result<Head, Error> {
        let head = self.counting_reader(by, system).await?.head().clone();
        (!crate::is_admin_log(system))
            .then_some(head)
            .ok_or_else(|| Error::Invalid(format!("{system} is Whosent's own log, not a system")))
    }
}

pub(crate) fn needs(role: Role) -> Error {
    let period = if role == Role::Compliance { ", with no limit to a period" } else { "" };
    Error::Forbidden(format!("this needs the {role} role{period}"))
}

/// Auditors read it, so it is masked like any text.
pub(crate) fn stated(redactor: &Redactor, what: &str, typed: &str) -> Result<String, Error> {
    let text = typed.trim().trim_end_matches('.');
    let fits = (1..=MAX_REASON_BYTES).contains(&text.len());
    fits.then(|| redactor.readable(text))
        .ok_or_else(|| Error::Invalid(format!("give {what}, of up to {MAX_REASON_BYTES} bytes")))
}

pub(crate) fn name_of(viewer: &Viewer) -> String {
    viewer.name().unwrap_or("the operator").into()
}
