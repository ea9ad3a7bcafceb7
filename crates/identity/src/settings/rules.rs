//! Reads and sets the gateway's rules for a system.

use whosent_analysis::Change;
use whosent_evidence::Kind;
use whosent_log::{Error, GatewayRules, Ledger, LogTransaction};

use super::{Administered, find};
use crate::{systems, viewer::Viewer};

pub async fn of_system(ledger: &Ledger, system: &str) -> Result<GatewayRules, Error> {
    let rules = find(ledger, system).await?;
    Ok(rules.unwrap_or_else(|| GatewayRules { system: system.into(), ..GatewayRules::default() }))
}

/// Letting undirected calls run also goes into the system's own log, since its auditors may not read `_admin`.
pub async fn put(ledger: &Ledger, by: &Viewer, rules: &GatewayRules) -> Result<(), Error> {
    systems::require_admin(ledger, by, &rules.system).await?;
    let before = of_system(ledger, &rules.system).await?;
    // In this order, a crash between two steps leaves no call running while the log says that they are refused.
    if rules.allows_undirected && !before.allows_undirected {
        let deed = "let calls that no authorisation covers run, and be flagged";
        record_rule(ledger, by, rules, Change::UndirectedAllowed, deed).await?;
    }
    super::put(ledger, by, rules).await?;
    if before.allows_undirected && !rules.allows_undirected {
        let deed = "had calls that no authorisation covers refused again";
        record_rule(ledger, by, rules, Change::UndirectedRefused, deed).await?;
    }
    Ok(())
}

async fn record_rule(
    ledger: &Ledger,
    by: &Viewer,
    rules: &GatewayRules,
    change: Change,
    deed: &str,
) -> Result<(), Error> {
    let mut transaction = LogTransaction::begin(ledger, &rules.system).await?;
    transaction.deed(Kind::Setting, change, by.actor(), deed, None)?;
    transaction.commit().await
}

impl Administered for GatewayRules {
    fn system(&self) -> Option<&str> {
        Some(&self.system)
    }

    fn check(&self, _: &Viewer, _: &[Self]) -> Result<(), Error> {
        Ok(())
    }

    fn describe(&self) -> String {
        let undirected = if self.allows_undirected { "runs and is flagged" } else { "is refused" };
        let agents = if self.registered_agents_only { "only registered agents" } else { "any agent" };
        let system = &self.system;
        let rate = self.rate();
        format!(
            "of {system}: an undirected call {undirected}, people may direct {agents}, \
             and each may send {rate} requests a minute"
        )
    }
}
