//! Ends what came from an agent, an upstream or an issuer, when it is removed.

use whosent_log::{
    Dependency, Error, Ledger, Setting,
    delegation::{directives, lineage},
    tickets,
};
use whosent_store as store;
use whosent_store::{Connection, Transaction, directives::DirectiveFilter};

use super::{
    agent::Agent,
    all_in,
    allowance::{Allowance, Allowed},
    catalogue::Catalogue,
    find_in,
    issuer::Issuer,
    save,
    upstream::Upstream,
};
use crate::viewer::Viewer;

/// What tokens know a setting as, if they can rest on it.
pub(super) async fn ground_of(
    ledger: &Ledger,
    connection: &mut Connection,
    kind: &str,
    key: &str,
) -> Result<Option<Dependency>, Error> {
    Ok(match kind {
        Agent::KIND => {
            let agent = find_in::<Agent>(ledger, connection, key).await?;
            agent.map(|Agent { system, name, .. }| Dependency::Agent { system, name })
        }
        Upstream::KIND => {
            let upstream = find_in::<Upstream>(ledger, connection, key).await?;
            upstream.map(|Upstream { system, name, .. }| Dependency::Upstream { system, name })
        }
        Issuer::KIND => {
            find_in::<Issuer>(ledger, connection, key).await?.map(|Issuer { url, .. }| Dependency::Issuer { url })
        }
        _ => None,
    })
}

/// In the transaction that removes the setting `key`. From its commit on, nothing that came from it works.
pub(super) async fn withdraw(
    ledger: &Ledger,
    change: &mut Transaction,
    key: &str,
    ground: &Dependency,
) -> Result<(), Error> {
    lineage::end(ledger, change, ground).await?;
    match ground {
        Dependency::Agent { system, name } => {
            let agent = Allowed::Agent(name.clone());
            drop_allowances(ledger, change, |upstream, one| {
                upstream.system == *system && one.issuer.is_none() && one.who == agent
            })
            .await
        }
        Dependency::Upstream { .. } => tickets::delete_in::<Catalogue>(ledger, change, key).await,
        Dependency::Issuer { url } => {
            store::accounts::end_provider(change, url).await?;
            drop_allowances(ledger, change, |_, one| one.issuer.as_deref() == Some(key)).await
        }
        Dependency::Token { .. } | Dependency::Database => Ok(()),
    }
}

/// The directives have ended already. This puts that into each system's log, and on the people's own pages.
pub(super) async fn revoke_directives_on(ledger: &Ledger, by: &Viewer, ground: &Dependency) -> Result<(), Error> {
    match ground {
        Dependency::Agent { system, name } => {
            directives::revoke_where(
                ledger,
                by.actor(),
                DirectiveFilter { system: Some(system), agent: Some(name), ..DirectiveFilter::default() },
            )
            .await
        }
        Dependency::Upstream { system, name } => directives::revoke_at_upstream(ledger, by.actor(), system, name).await,
        Dependency::Issuer { url } => {
            directives::revoke_where(
                ledger,
                by.actor(),
                DirectiveFilter { issuer: Some(url), ..DirectiveFilter::default() },
            )
            .await
        }
        Dependency::Token { .. } | Dependency::Database => Ok(()),
    }
}

async fn drop_allowances(
    ledger: &Ledger,
    change: &mut Transaction,
    is_ended: impl Fn(&Upstream, &Allowance) -> bool,
) -> Result<(), Error> {
    for before in all_in::<Upstream>(ledger, change).await? {
        let mut after = before.clone();
        after.allowances.retain(|allowance| !is_ended(&before, allowance));
        if after.allowances.len() < before.allowances.len() {
            save(ledger, change, &after).await?;
        }
    }
    Ok(())
}
