//! Which tables of the file someone may set. They are shown no others, so that a dry run tells them nothing new.

use whosent_evidence::Period;
use whosent_identity::Viewer;

use super::document::{Document, System};

impl Document {
    /// Takes out the tables that the viewer may not set, and returns their places.
    pub(super) fn confine_to(&mut self, by: &Viewer) -> Vec<String> {
        let Self { sign_in, mail, issuers, anchors, siems, systems } = self;
        let is_admin = by.administers(None);
        let own = [
            take_unless(by.is_operator(), "sign_in", sign_in),
            take_unless(by.is_operator(), "siems", siems),
            take_unless(is_admin, "mail", mail),
            take_unless(is_admin, "issuers", issuers),
            take_unless(is_admin, "anchors", anchors),
        ];
        let mut taken = Vec::from_iter(own.into_iter().flatten().map(String::from));
        systems.retain(|name, system| {
            let sets_any = by.administers(Some(name)) || sets_finding_rules(by, name);
            match sets_any {
                true => taken.extend(system.confine_to(by, name).map(|table| format!("systems.{name}.{table}"))),
                false => taken.push(format!("systems.{name}")),
            }
            sets_any
        });
        taken
    }
}

impl System {
    fn confine_to(&mut self, by: &Viewer, name: &str) -> impl Iterator<Item = &'static str> {
        let Self {
            title,
            retired,
            declaration,
            policy,
            reports,
            gateway,
            sources,
            agents,
            upstreams,
            webhook,
            webhooks,
            finding_rules,
        } = self;
        let is_admin = by.administers(Some(name));
        let governs = by.governs(name);
        let taken = [
            take_unless(is_admin, "title", title),
            take_unless(is_admin, "retired", retired),
            take_unless(is_admin, "gateway", gateway),
            take_unless(is_admin, "sources", sources),
            take_unless(is_admin, "agents", agents),
            take_unless(is_admin, "upstreams", upstreams),
            take_unless(is_admin, "webhook", webhook),
            take_unless(is_admin, "webhooks", webhooks),
            take_unless(governs, "declaration", declaration),
            take_unless(governs, "policy", policy),
            take_unless(governs, "reports", reports),
            take_unless(sets_finding_rules(by, name), "finding_rules", finding_rules),
        ];
        taken.into_iter().flatten()
    }
}

fn sets_finding_rules(by: &Viewer, system: &str) -> bool {
    by.governs(system) || by.respond_scope(system).covers(Period::ALL)
}

/// Returns the name if there was anything to take.
fn take_unless<T: Default + PartialEq>(may: bool, name: &'static str, table: &mut T) -> Option<&'static str> {
    (!may && std::mem::take(table) != T::default()).then_some(name)
}
