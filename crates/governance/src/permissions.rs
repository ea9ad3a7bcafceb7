//! The checks of a role that come before work on a system. Each returns the logs that the viewer may work on.

use whosent_identity::{Role, Viewer};
use whosent_log::{Error, Ledger, heads, is_admin_log};
use whosent_store::Head;

/// The system, if the viewer has the `compliance` role for all of its records.
pub(crate) async fn governed(ledger: &Ledger, by: &Viewer, system: &str) -> Result<Head, Error> {
    let head = system_for(ledger, by, system).await?;
    by.governs(system).then_some(head).ok_or_else(|| needs(Role::Compliance))
}

pub(crate) async fn system_for(ledger: &Ledger, by: &Viewer, system: &str) -> Result<Head, Error> {
    let head = readable_log(ledger, by, system).await?;
    (!is_admin_log(system))
        .then_some(head)
        .ok_or_else(|| Error::Invalid(format!("{system} is Whosent's own log, not a system")))
}

pub(crate) async fn responding(ledger: &Ledger, by: &Viewer, system: &str) -> Result<(), Error> {
    system_for(ledger, by, system).await?;
    by.responds_in(system).then_some(()).ok_or_else(|| needs(Role::Responder))
}

/// Closed ones too.
pub(crate) async fn governed_logs(ledger: &Ledger, by: &Viewer) -> Result<Vec<Head>, Error> {
    if !by.is_operator() && !by.holds(Role::Compliance) {
        return Err(needs(Role::Compliance));
    }
    let mut logs = readable_logs(ledger, by).await?;
    logs.retain(|head| by.governs(&head.name));
    Ok(logs)
}

pub(crate) fn needs(role: Role) -> Error {
    let period = if role == Role::Compliance { ", with no limit to a period" } else { "" };
    Error::Forbidden(format!("this needs the {role} role{period}"))
}

pub(crate) fn name_of(viewer: &Viewer) -> String {
    viewer.name().unwrap_or("the operator").into()
}

/// The log, if the viewer has a role that reads some of it.
pub(crate) async fn readable_log(ledger: &Ledger, by: &Viewer, log: &str) -> Result<Head, Error> {
    by.require_role_in(log)?;
    let head = heads::named(ledger, log).await?;
    may_read(by, log)
        .then_some(head)
        .ok_or_else(|| Error::Forbidden("the admin and member roles read no records of a system".into()))
}

/// By name.
pub(crate) async fn readable_logs(ledger: &Ledger, by: &Viewer) -> Result<Vec<Head>, Error> {
    let mut all = heads::all(ledger).await?;
    all.retain(|name, _| may_read(by, name));
    all.into_values().collect()
}

fn may_read(viewer: &Viewer, log: &str) -> bool {
    !viewer.read_scope(log).periods().is_empty()
}
