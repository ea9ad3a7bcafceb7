//! Adds, renames and retires systems, and finds those that an admin manages.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use whosent_analysis::Change;
use whosent_evidence::Kind;
use whosent_log::{
    ADMIN_LOG, AdminTransaction, Error, Ledger, Setting, creation, heads,
    names::{checked_name, checked_subject},
    rotation,
};
use whosent_store::{self as store, Head};

use crate::{settings, viewer::Viewer};

#[derive(Serialize, Deserialize)]
struct Retirement {
    system: String,
}

impl Setting for Retirement {
    const KIND: &str = "retirement";

    fn key(&self) -> String {
        self.system.clone()
    }
}

/// Creates a system and its log, whose first record says so.
pub async fn add(ledger: &Ledger, by: &Viewer, name: &str, title: Option<&str>) -> Result<Head, Error> {
    by.require_installation_admin()?;
    let name = checked_name("system", name)?;
    let title = checked_subject(title.filter(|title| !title.trim().is_empty()).unwrap_or(name))?;
    let deed = format!("created the system {name}, titled \"{title}\"");
    let mut change = AdminTransaction::begin(ledger).await?;
    let open = store::logs::all_open(&mut change).await?;
    if let Some(twin) = open.keys().find(|other| *other != name && other.eq_ignore_ascii_case(name)) {
        return Err(Error::Conflict(format!("there already is a system named \"{twin}\"")));
    }
    let head = creation::create_log(ledger, &mut change, by.actor(), name, title, &deed).await?;
    let head = head.ok_or_else(|| Error::Conflict(format!("there already is a system named \"{name}\"")))?;
    change
        .commit(by.actor(), vec![(Kind::System, Change::Created, format!("{deed}, with the key {}", head.key))])
        .await?;
    ledger.journal().keep_checkpoint(&head).map(|()| head)
}

/// Its name stays, since it is part of the log's origin.
pub async fn retitle(ledger: &Ledger, by: &Viewer, name: &str, title: &str) -> Result<(), Error> {
    let head = require_admin(ledger, by, name).await?;
    let title = checked_subject(title)?;
    let mut change = AdminTransaction::begin(ledger).await?;
    store::logs::rename(&mut change, head.id, name, title).await?;
    let deed = format!("changed the title of the system {name} from \"{}\" to \"{title}\"", head.title);
    change.commit(by.actor(), vec![(Kind::System, Change::Replaced, deed)]).await
}

/// A retired system loses its ingest keys, and nobody is told that it is silent. Its records stay under its policy.
pub async fn set_retired(ledger: &Ledger, by: &Viewer, name: &str, is_retired: bool) -> Result<(), Error> {
    let head = require_admin(ledger, by, name).await?;
    let mut change = AdminTransaction::begin(ledger).await?;
    if !is_retired {
        store::settings::delete(&mut change, Retirement::KIND, name).await?;
        let deed = format!("took the system {name} into use again");
        return change.commit(by.actor(), vec![(Kind::System, Change::Reopened, deed)]).await;
    }
    for source in store::sources::all(&mut change, head.id).await? {
        store::sources::revoke(&mut change, head.id, &source.name, ledger.now()).await?;
    }
    settings::save(ledger, &mut change, &Retirement { system: name.into() }).await?;
    let deed = format!("retired the system {name}, and revoked its ingest keys");
    change.commit(by.actor(), vec![(Kind::System, Change::Closed, deed)]).await
}

pub async fn retired(ledger: &Ledger) -> Result<BTreeSet<String>, Error> {
    Ok(settings::all::<Retirement>(ledger).await?.into_iter().map(|retirement| retirement.system).collect())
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
