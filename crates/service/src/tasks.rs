//! What a system's staff have yet to do.

use whosent_governance::{GrantState, erasure::candidates, grants, holds};
use whosent_identity::Viewer;
use whosent_log::{Error, Ledger, is_admin_log, system_of};

#[derive(Default)]
pub struct OpenTasks {
    /// Erasures whose candidates await review. Only someone who governs the system is told of them.
    pub erasures: usize,
    pub break_glass_reviews: usize,
    pub access_requests: usize,
    pub overdue_holds: usize,
}

/// The admin log and a closed log have none.
pub async fn open_tasks(ledger: &Ledger, by: &Viewer, system: &str) -> Result<OpenTasks, Error> {
    if is_admin_log(system) || system_of(system) != system {
        return Ok(OpenTasks::default());
    }
    let now = ledger.now();
    let grants = grants::list(ledger, by, system).await?;
    let holds = holds::list(ledger, by, system).await?;
    Ok(OpenTasks {
        erasures: if by.governs(system) { candidates::waiting(ledger, by, system).await?.len() } else { 0 },
        break_glass_reviews: grants.iter().filter(|(_, grant)| grant.awaits_review()).count(),
        access_requests: grants.iter().filter(|(_, grant)| grant.state(now) == GrantState::Pending).count(),
        overdue_holds: holds.iter().filter(|(_, hold)| hold.is_overdue(now)).count(),
    })
}
