//! What the gateway does for all upstreams of one system.

use std::num::NonZeroU32;

use serde::{Deserialize, Serialize};

use super::Setting;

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

impl Setting for GatewayRules {
    const KIND: &str = "gateway rules";

    fn key(&self) -> String {
        self.system.clone()
    }
}
