//! What the gateway does for all upstreams of one system.

use std::num::NonZeroU32;

use serde::{Deserialize, Serialize};
use whosent_evidence::Kind;

use super::Setting;
use crate::{Error, Ledger, Viewer, writing::Writing};

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct GatewayRules {
    pub system: String,
    /// Whether a call that no directive covers runs and is flagged, rather than refused.
    pub allows_undirected: bool,
    /// Whether people may direct only the agents that an admin registered.
    pub registered_agents_only: bool,
    /// For each person, over all their agents. `None` for the default.
    pub requests_per_minute: Option<NonZeroU32>,
}

impl GatewayRules {
    pub const DEFAULT_REQUESTS_PER_MINUTE: NonZeroU32 = NonZeroU32::new(1200).unwrap();

    pub fn rate(&self) -> NonZeroU32 {
        self.requests_per_minute.unwrap_or(Self::DEFAULT_REQUESTS_PER_MINUTE)
    }
}

impl Ledger {
    pub async fn gateway_rules(&self, system: &str) -> Result<GatewayRules, Error> {
        let rules = self.setting(system).await?;
        Ok(rules.unwrap_or_else(|| GatewayRules { system: system.into(), ..GatewayRules::default() }))
    }

    /// Letting undirected calls run also goes into the system's own log, since its auditors may not read `_admin`.
    pub async fn put_gateway_rules(&self, by: &Viewer, rules: &GatewayRules) -> Result<(), Error> {
        self.administered_system(by, &rules.system).await?;
        let before = self.gateway_rules(&rules.system).await?;
        // In this order, a crash between two steps leaves no call running while the log says that they are refused.
        if rules.allows_undirected && !before.allows_undirected {
            let deed = "let calls that no directive covers run, and be flagged";
            self.record_rule(by, rules, "undirected_allowed", deed).await?;
        }
        self.put_setting(by, rules).await?;
        if before.allows_undirected && !rules.allows_undirected {
            let deed = "had calls that no directive covers refused again";
            self.record_rule(by, rules, "undirected_refused", deed).await?;
        }
        Ok(())
    }

    async fn record_rule(&self, by: &Viewer, rules: &GatewayRules, change: &str, deed: &str) -> Result<(), Error> {
        let mut writing = Writing::begin(self, &rules.system).await?;
        writing.deed((Kind::Setting, change), by, deed, None)?;
        writing.commit().await
    }
}

impl Setting for GatewayRules {
    const KIND: &str = "gateway rules";

    fn key(&self) -> String {
        self.system.clone()
    }

    fn system(&self) -> Option<&str> {
        Some(&self.system)
    }

    fn check(&self, _: &Viewer, _: &[Self]) -> Result<(), Error> {
        Ok(())
    }

    fn describe(&self) -> String {
        let undirected = if self.allows_undirected { "runs and is flagged" } else { "is refused" };
        let agents = if self.registered_agents_only { "only registered agents" } else { "any agent" };
        let (system, rate) = (&self.system, self.rate());
        format!(
            "of {system}: an undirected call {undirected}, people may direct {agents}, \
             and each may send {rate} requests a minute"
        )
    }
}
