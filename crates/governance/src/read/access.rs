//! The access check. Nothing else makes a [`Reader`] from a viewer.

use std::sync::Arc;

use whosent_identity::{Scope, Viewer};
use whosent_log::{Error, Lane, Ledger, TextAccess, heads, is_admin_log};
use whosent_store::Head;

use super::{
    Reader,
    own::OwnActions,
    withheld::{Text, Withheld},
};
use crate::{permissions, persons};

pub async fn reader(ledger: &Ledger, viewer: &Viewer, log: &str) -> Result<Reader, Error> {
    disclosing(counting_reader(ledger, viewer, log).await?).await
}

/// Turns one of [`readers`] into a full one.
pub(super) async fn disclosing(reader: Reader) -> Result<Reader, Error> {
    Ok(Reader { withheld: Withheld::load(&reader.ledger, &reader.viewer, &reader.head).await?, ..reader })
}

/// One for each log that the viewer may read, by name. They count and list, and withhold all that is personal.
pub async fn readers(ledger: &Ledger, viewer: &Viewer) -> Result<Vec<Reader>, Error> {
    Ok(permissions::readable_logs(ledger, viewer)
        .await?
        .into_iter()
        .map(|head| reader_of(ledger, viewer, head))
        .collect())
}

/// Like one of [`Self::readers`].
pub(crate) async fn counting_reader(ledger: &Ledger, viewer: &Viewer, log: &str) -> Result<Reader, Error> {
    Ok(reader_of(ledger, viewer, permissions::readable_log(ledger, viewer, log).await?))
}

/// For a report that Whosent prepares by a schedule, and shows to nobody.
pub(crate) async fn scheduled_reader(ledger: &Ledger, head: Head) -> Result<Reader, Error> {
    let viewer = Viewer::automatic();
    let withheld = Withheld::load(ledger, &viewer, &head).await?;
    Ok(Reader { withheld, ..reader_within(ledger, &viewer, head, Scope::always()) })
}

/// For a SIEM. It gets what an auditor's export has: no free text that is closed, and no restricted part.
pub(crate) async fn forwarding_reader(ledger: &Ledger, head: Head) -> Result<Reader, Error> {
    let mut reader = scheduled_reader(ledger, head).await?.in_bulk();
    if reader.text_access() != TextAccess::Open {
        reader.withheld.text = Text::Opened(Arc::default());
    }
    Ok(reader)
}

fn reader_of(ledger: &Ledger, viewer: &Viewer, head: Head) -> Reader {
    let scope = viewer.read_scope(&head.name);
    reader_within(ledger, viewer, head, scope)
}

fn reader_within(ledger: &Ledger, viewer: &Viewer, head: Head, scope: Scope) -> Reader {
    Reader {
        ledger: ledger.in_lane(Lane::Pages),
        viewer: viewer.clone(),
        head,
        scope,
        only: None,
        withheld: Withheld::everything(),
        is_historic: false,
        looked_up: Arc::default(),
        found: Arc::default(),
    }
}

/// What agents did in the viewer's own name, for each system in which there is any.
pub async fn own_actions(ledger: &Ledger, viewer: &Viewer) -> Result<Vec<OwnActions>, Error> {
    let only = Some(persons::identities_of(ledger, viewer).await?);
    let heads = heads::all(ledger).await?;
    let mut found = Vec::new();
    for head in heads.into_values().flatten().filter(|head| !is_admin_log(&head.name)) {
        let reader = reader_within(ledger, viewer, head, Scope::always());
        let mut actions = OwnActions(Reader { only: only.clone(), withheld: Withheld::nothing(), ..reader });
        if !actions.list(None, 1).await?.records.is_empty() {
            let reader = &mut actions.0;
            reader.withheld = Withheld::load(ledger, &reader.viewer, &reader.head).await?;
            if reader.text_access() != TextAccess::Open {
                reader.withheld.text = Text::NotAboutOthers;
            }
            found.push(actions);
        }
    }
    Ok(found)
}
