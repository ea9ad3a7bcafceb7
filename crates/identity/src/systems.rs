//! Adds systems, and finds those that an admin manages.

use whosent_analysis::Change;
use whosent_evidence::Kind;
use whosent_log::{
    ADMIN_LOG, AdminTransaction, Error, Ledger, creation, heads,
    names::{checked_name, checked_subject},
    rotation,
};
use whosent_store::Head;

use crate::viewer::Viewer;

/// Creates a system and its log, whose first record says so.
pub async fn add(ledger: &Ledger, by: &Viewer, name: &str, title: Option<&str>) -> Result<Head, Error> {
    by.require_installation_admin()?;
    let name = checked_name("system", name)?;
    let title = checked_subject(title.filter(|title| !title.trim().is_empty()).unwrap_or(name))?;
    let deed = format!("created the system {name}, titled \"{title}\"");
    let mut change = AdminTransaction::begin(ledger).await?;
    let head = creation::create_log(ledger, &mut change, by.actor(), name, title, &deed).await?;
    let head = head.ok_or_else(|| Error::Conflict(format!("there already is a system named \"{name}\"")))?;
    change
        .commit(by.actor(), vec![(Kind::System, Change::Created, format!("{deed}, with the key {}", head.key))])
        .await?;
    ledger.journal().keep_checkpoint(&head).map(|()| head)
}

/// The systems whose ingest keys the viewer manages.
pub async fn administered(ledger: &Ledger, by: &Viewer) -> Result<Vec<Head>, Error> {
    let mut heads = heads::all_open(ledger).await?;
    heads.retain(|name, _| name != ADMIN_LOG && by.administers(Some(name)));
    heads.into_values().collect()
}

pub(crate) async fn require_admin(ledger: &Ledger, by: &Viewer, name: &str) -> Result<Head, Error> {
    by.require_role_in(name)?;
    let head = heads::named(ledger, name).await?;
    if !by.administers(Some(name)) {
        return Err(Error::Forbidden("this needs the admin role".into()));
    }
    if name == ADMIN_LOG {
        return Err(Error::Invalid(format!("{ADMIN_LOG} is Whosent's own log, not a system")));
    }
    if head.is_closed() {
        return Err(Error::closed(&head));
    }
    Ok(head)
}

/// Of every open log.
pub async fn keys_in_force(ledger: &Ledger, by: &Viewer) -> Result<Vec<String>, Error> {
    by.require_installation_admin()?;
    heads::all_open(ledger).await?.into_values().map(|head| rotation::key_in_force(ledger, &head?)).collect()
}
