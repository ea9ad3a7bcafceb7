//! What an admin configures: issuers, agents, upstreams, anchors and the gateway's rules.
//!
//! Each is stored encrypted. That hides its secrets, and keeps someone who can write to the database, and has no key,
//! from adding an issuer or a command.

mod agent;
mod allowance;
mod anchor;
mod catalogue;
mod issuer;
mod removal;
mod rules;
mod upstream;
mod webhook;

pub use agent::{Agent, checked_redirect_uri};
pub use allowance::{Allowance, Allowed, Reach};
pub use anchor::{AnchorService, Vouching};
pub use catalogue::{Catalogue, Listing, Offering};
pub use issuer::{Issuer, OidcClient, RoleRule, checked_provider_url};
pub use rules::GatewayRules;
use serde::{Serialize, de::DeserializeOwned};
use sqlx::{AnyConnection, Row, any::AnyRow};
pub use upstream::{Credential, Target, Upstream, checked_tool};
pub use webhook::Webhook;
use whosent_evidence::{Hash, Kind};

use crate::{Error, Ledger, Viewer, admin::Change, mandate::Ground, store::sql};

pub trait Setting: Serialize + DeserializeOwned + Send + Sync {
    const KIND: &str;

    /// Tells it from the others of its kind.
    fn key(&self) -> String;

    /// `None` if it belongs to the whole installation.
    fn system(&self) -> Option<&str>;

    /// `others` are the rest of its kind.
    fn check(&self, by: &Viewer, others: &[Self]) -> Result<(), Error>;

    /// For the record. It holds no secret.
    fn describe(&self) -> String;
}

impl Ledger {
    /// Adds a setting, or replaces the one with its key.
    pub async fn put_setting<T: Setting>(&self, by: &Viewer, setting: &T) -> Result<(), Error> {
        self.require_admin_of(by, setting.system()).await?;
        let key = setting.key();
        let mut change = Change::begin(self).await?;
        let all = self.settings_in::<T>(&mut change).await?;
        let (replaced, others): (Vec<T>, Vec<T>) = all.into_iter().partition(|other| other.key() == key);
        if replaced.iter().any(|old| old.system() != setting.system()) {
            return Err(Error::Conflict(format!("the name \"{key}\" is taken")));
        }
        setting.check(by, &others)?;
        let before = self.ground_of(&mut change, T::KIND, &key).await?;
        self.store_setting(&mut change, setting).await?;
        // An issuer with another URL is another issuer.
        let after = self.ground_of(&mut change, T::KIND, &key).await?;
        let ended = before.filter(|before| Some(before) != after.as_ref());
        let word = if replaced.is_empty() { "added" } else { "replaced" };
        self.commit_setting(change, by, (word, setting), ended).await
    }

    /// As [`Self::put_setting`], unless it names an issuer that is not there.
    pub async fn put_upstream(&self, by: &Viewer, upstream: &Upstream) -> Result<(), Error> {
        self.administered_system(by, &upstream.system).await?;
        let issuers = self.settings::<Issuer>().await?;
        if let Credential::Exchanged { issuer, .. } = &upstream.credential
            && issuers.iter().all(|known| known.name != *issuer)
        {
            return Err(Error::Invalid(format!("there is no issuer named {issuer:.80}")));
        }
        let mut upstream = upstream.clone();
        upstream.allowances.iter_mut().try_for_each(|allowance| allowance.name_issuer(&issuers))?;
        self.put_setting(by, &upstream).await
    }

    /// With an agent, an upstream or an issuer, all that came from it ends for good.
    pub async fn remove_setting<T: Setting>(&self, by: &Viewer, key: &str) -> Result<(), Error> {
        let setting = self.administered_settings::<T>(by).await?.into_iter().find(|setting| setting.key() == key);
        let setting = setting.ok_or_else(|| Error::NotFound(format!("there is no {} \"{key:.140}\"", T::KIND)))?;
        let mut change = Change::begin(self).await?;
        let ended = self.ground_of(&mut change, T::KIND, key).await?;
        sql!("DELETE FROM settings WHERE kind = ? AND name = ?", T::KIND, key).run(&mut change).await?;
        self.commit_setting(change, by, ("removed", &setting), ended).await
    }

    pub async fn administered_settings<T: Setting>(&self, by: &Viewer) -> Result<Vec<T>, Error> {
        let mut all = self.settings::<T>().await?;
        all.retain(|setting| by.administers(setting.system()));
        Ok(all)
    }

    /// For the server's own use, secrets included.
    pub async fn settings<T: Setting>(&self) -> Result<Vec<T>, Error> {
        self.settings_in(&mut *self.0.database.read().await?).await
    }

    pub(crate) async fn settings_in<T: Setting>(&self, connection: &mut AnyConnection) -> Result<Vec<T>, Error> {
        let select = sql!("SELECT * FROM settings WHERE kind = ? ORDER BY name", T::KIND);
        select.rows(connection).await?.iter().map(|row| self.open_setting(row)).collect()
    }

    /// For the server's own use, secrets included.
    pub async fn setting<T: Setting>(&self, key: &str) -> Result<Option<T>, Error> {
        self.setting_in(&mut *self.0.database.read().await?, key).await
    }

    async fn setting_in<T: Setting>(&self, connection: &mut AnyConnection, key: &str) -> Result<Option<T>, Error> {
        let select = sql!("SELECT * FROM settings WHERE kind = ? AND name = ?", T::KIND, key);
        select.optional(connection).await?.map(|row| self.open_setting(&row)).transpose()
    }

    async fn store_setting<T: Setting>(&self, change: &mut AnyConnection, setting: &T) -> Result<(), Error> {
        let key = setting.key();
        let upsert = sql!(
            "INSERT INTO settings VALUES (?, ?, ?) ON CONFLICT (kind, name) DO UPDATE SET sealed = excluded.sealed",
            T::KIND,
            key.as_str(),
            self.0.keys.seal(setting, place(T::KIND, &key))?,
        );
        upsert.run(change).await.map(drop)
    }

    async fn commit_setting<T: Setting>(
        &self,
        mut change: Change,
        by: &Viewer,
        (word, setting): (&'static str, &T),
        ended: Option<Ground>,
    ) -> Result<(), Error> {
        if let Some(ground) = &ended {
            self.withdraw(&mut change, &setting.key(), ground).await?;
        }
        change
            .commit(by, vec![(Kind::Setting, word, format!("{word} the {} {}", T::KIND, setting.describe()))])
            .await?;
        match &ended {
            Some(ground) => self.revoke_directives_on(by, ground).await,
            None => Ok(()),
        }
    }

    async fn require_admin_of(&self, by: &Viewer, system: Option<&str>) -> Result<(), Error> {
        match system {
            Some(system) => self.administered_system(by, system).await.map(drop),
            None => by.require_installation_admin(),
        }
    }

    fn open_setting<T: Setting>(&self, row: &AnyRow) -> Result<T, Error> {
        let key: &str = row.try_get("name")?;
        let setting = self.0.keys.unseal(row.try_get("sealed")?, place(T::KIND, key));
        setting.ok_or_else(|| Error::Damaged(format!("the {} \"{key}\" was altered", T::KIND)))
    }
}

fn place(kind: &str, key: &str) -> Hash {
    Hash::of(&[format!("setting/{kind}/{key}").as_bytes()])
}

fn require(holds: bool, problem: &str) -> Result<(), Error> {
    holds.then_some(()).ok_or_else(|| Error::Invalid(problem.into()))
}

fn is_loopback(url: &url::Url) -> bool {
    match url.host() {
        Some(url::Host::Domain(name)) => name == "localhost",
        Some(url::Host::Ipv4(address)) => address.is_loopback(),
        Some(url::Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}
