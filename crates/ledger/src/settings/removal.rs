//! Ends what came from an agent, an upstream or an issuer, when it is removed.

use sqlx::AnyConnection;

use super::{Agent, Allowance, Allowed, Catalogue, Issuer, Setting, Upstream};
use crate::{Error, Ledger, Viewer, mandate::Ground, store::sql};

impl Ledger {
    /// What tokens know a setting as, if they can rest on it.
    pub(super) async fn ground_of(
        &self,
        connection: &mut AnyConnection,
        kind: &str,
        key: &str,
    ) -> Result<Option<Ground>, Error> {
        Ok(match kind {
            Agent::KIND => {
                let agent = self.setting_in::<Agent>(connection, key).await?;
                agent.map(|Agent { system, name, .. }| Ground::Agent { system, name })
            }
            Upstream::KIND => {
                let upstream = self.setting_in::<Upstream>(connection, key).await?;
                upstream.map(|Upstream { system, name, .. }| Ground::Upstream { system, name })
            }
            Issuer::KIND => {
                self.setting_in::<Issuer>(connection, key).await?.map(|Issuer { url, .. }| Ground::Issuer { url })
            }
            _ => None,
        })
    }

    /// In the transaction that removes the setting `key`. From its commit on, nothing that came from it works.
    pub(super) async fn withdraw(&self, change: &mut AnyConnection, key: &str, ground: &Ground) -> Result<(), Error> {
        self.end(change, ground).await?;
        match ground {
            Ground::Agent { system, name } => {
                let agent = Allowed::Agent(name.clone());
                self.drop_allowances(change, |upstream, one| {
                    upstream.system == *system && one.issuer.is_none() && one.who == agent
                })
                .await
            }
            Ground::Upstream { .. } => self.drop_ticket_in::<Catalogue>(change, key).await,
            Ground::Issuer { url } => {
                let theirs = || sql!(" WHERE account IN (SELECT id FROM accounts WHERE issuer = ?)", url.as_str());
                for ending in ["DELETE FROM credentials", "DELETE FROM roles", "UPDATE sources SET key_hash = NULL"] {
                    sql!(ending).then(theirs()).run(change).await?;
                }
                sql!("DELETE FROM confirmations WHERE issuer = ?", url.as_str()).run(change).await?;
                self.drop_allowances(change, |_, one| one.issuer.as_deref() == Some(key)).await
            }
            Ground::Token { .. } | Ground::Database => Ok(()),
        }
    }

    /// The directives have ended already. This puts that into each system's log, and on the people's own pages.
    pub(super) async fn revoke_directives_on(&self, by: &Viewer, ground: &Ground) -> Result<(), Error> {
        match ground {
            Ground::Agent { system, name } => {
                self.revoke_where(by, sql!("logs.name = ? AND agent = ?", system.as_str(), name.as_str())).await
            }
            Ground::Upstream { system, name } => self.revoke_directives_at(by, system, name).await,
            Ground::Issuer { url } => self.revoke_where(by, sql!("issuer = ?", url.as_str())).await,
            Ground::Token { .. } | Ground::Database => Ok(()),
        }
    }

    async fn drop_allowances(
        &self,
        change: &mut AnyConnection,
        is_ended: impl Fn(&Upstream, &Allowance) -> bool,
    ) -> Result<(), Error> {
        for before in self.settings_in::<Upstream>(change).await? {
            let mut after = before.clone();
            after.allowances.retain(|allowance| !is_ended(&before, allowance));
            if after.allowances.len() < before.allowances.len() {
                self.store_setting(change, &after).await?;
            }
        }
        Ok(())
    }
}
