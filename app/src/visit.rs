use leptos::prelude::*;
use serde::{Deserialize, Serialize};

/// What stays the same while a page is open. It decides what is offered, never what is allowed.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Visit {
    /// `None` before sign-in.
    pub account: Option<String>,
    pub(crate) administers: bool,
    pub(crate) links_identities: bool,
    pub(crate) handles_requests: bool,
    pub(crate) has_lab: bool,
    /// Each readable log's name and title.
    pub(crate) logs: Vec<(String, String)>,
    /// The system of each role that reads records; `None` for every system.
    pub(crate) reading_roles: Vec<Option<String>>,
    /// The readable systems whose gateway lets a call run that no directive covers.
    pub(crate) allowing_undirected: Vec<String>,
    pub(crate) zone: String,
    /// `light`, `dark`, or empty to follow the device.
    pub(crate) theme: String,
    /// Where others reach this server.
    pub(crate) address: String,
    /// The path of this build's static files.
    pub(crate) assets: String,
}

impl Visit {
    pub(crate) fn share_with_browser() {
        provide_context(SharedValue::new(Self::current).into_inner());
    }

    pub(crate) fn current() -> Self {
        use_context().unwrap_or_default()
    }

    pub(crate) fn title_of(system: &str) -> String {
        let title = |visit: &Self| visit.logs.iter().find(|(name, _)| name == system).map(|(_, title)| title.clone());
        with_context(title).flatten().unwrap_or_else(|| system.to_owned())
    }

    pub(crate) fn may_read(system: &str) -> bool {
        with_context(|visit: &Self| visit.logs.iter().any(|(name, _)| name == system)).unwrap_or_default()
    }

    pub(crate) fn allows_undirected(system: &str) -> bool {
        with_context(|visit: &Self| visit.allowing_undirected.iter().any(|name| name == system)).unwrap_or_default()
    }

    pub(crate) fn zone() -> String {
        with_context(|visit: &Self| visit.zone.clone()).unwrap_or_default()
    }
}
