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
    /// The name and title of each log in the menu. With many systems, that is only the one which the page was loaded for.
    pub(crate) logs: Vec<(String, String)>,
    /// Whether the reader has more logs than those.
    pub(crate) has_more_logs: bool,
    /// The system in the path that the page was loaded for.
    pub(crate) loaded_for: Option<String>,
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

    pub(crate) fn lists(system: &str) -> bool {
        with_context(|visit: &Self| visit.logs.iter().any(|(name, _)| name == system)).unwrap_or_default()
    }

    pub(crate) fn may_read(system: &str) -> bool {
        Self::lists(system)
            || with_context(|visit: &Self| visit.has_more_logs && visit.has_role_in(system)).unwrap_or_default()
    }

    /// A role in a system covers its closed logs, whose names go on after a tilde.
    pub(crate) fn has_role_in(&self, log: &str) -> bool {
        let system = log.split_once('~').map_or(log, |(system, _)| system);
        self.reading_roles.iter().any(|role| role.as_deref().is_none_or(|covered| covered == system))
    }

    pub(crate) fn allows_undirected(system: &str) -> bool {
        with_context(|visit: &Self| visit.allowing_undirected.iter().any(|name| name == system)).unwrap_or_default()
    }

    pub(crate) fn zone() -> String {
        with_context(|visit: &Self| visit.zone.clone()).unwrap_or_default()
    }
}
