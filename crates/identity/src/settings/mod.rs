//! What an admin configures: issuers, agents, upstreams, anchors, webhooks, SIEMs, the mail server and rules.

pub mod agent;
pub(crate) mod allowance;
mod anchor;
pub mod catalogue;
pub(crate) mod issuer;
pub mod mail;
mod removal;
pub mod rules;
pub mod siem;
mod sign_in_rules;
pub(crate) mod upstream;
pub mod webhook;

use issuer::Issuer;
use upstream::Upstream;
use whosent_analysis::Change;
use whosent_evidence::Kind;
pub use whosent_log::settings::{all, find};
pub(crate) use whosent_log::settings::{all_in, find_in, save};
use whosent_log::{AdminTransaction, Dependency, Error, Ledger, Setting};
use whosent_store as store;

use crate::{accounts, systems, viewer::Viewer};

/// A setting that an admin can add, replace and remove.
pub trait Administered: Setting {
    /// `None` if it belongs to the whole installation.
    fn system(&self) -> Option<&str>;

    /// `others` are the rest of its kind.
    fn check(&self, by: &Viewer, others: &[Self]) -> Result<(), Error>;

    /// For the record. It holds no secret.
    fn describe(&self) -> String;
}

/// Adds a setting, or replaces the one with its key.
pub async fn put<T: Administered>(ledger: &Ledger, by: &Viewer, setting: &T) -> Result<(), Error> {
    require_admin_of(ledger, by, setting.system()).await?;
    let key = setting.key();
    let mut change = AdminTransaction::begin(ledger).await?;
    let all = all_in::<T>(ledger, &mut change).await?;
    let (replaced, others): (Vec<T>, Vec<T>) = all.into_iter().partition(|other| other.key() == key);
    if replaced.iter().any(|old| old.system() != setting.system()) {
        return Err(Error::Conflict(format!("the name \"{key}\" is taken")));
    }
    setting.check(by, &others)?;
    let before = removal::ground_of(ledger, &mut change, T::KIND, &key).await?;
    save(ledger, &mut change, setting).await?;
    // An issuer with another URL is another issuer.
    let after = removal::ground_of(ledger, &mut change, T::KIND, &key).await?;
    let ended = before.filter(|before| Some(before) != after.as_ref());
    let word = if replaced.is_empty() { Change::Added } else { Change::Replaced };
    commit_setting(ledger, change, by, word, setting, ended).await
}

/// As [`put`]. It refuses what needs approval, which [`approvals::propose_upstream`] asks for.
///
/// [`approvals::propose_upstream`]: crate::accounts::approvals::propose_upstream
pub async fn put_upstream(ledger: &Ledger, by: &Viewer, upstream: &Upstream) -> Result<(), Error> {
    let upstream = checked_upstream(ledger, by, upstream).await?;
    if accounts::approvers::upstream_needs_approval(ledger, by, &upstream).await? {
        return Err(accounts::needs_approval());
    }
    put(ledger, by, &upstream).await
}

/// The upstream as it would be stored, if the viewer may ask for it.
pub(crate) async fn checked_upstream(ledger: &Ledger, by: &Viewer, upstream: &Upstream) -> Result<Upstream, Error> {
    systems::require_admin(ledger, by, &upstream.system).await?;
    let upstream = upstream.clone().with_issuers(&all::<Issuer>(ledger).await?)?;
    let mut others = all::<Upstream>(ledger).await?;
    others.retain(|other| other.key() != upstream.key());
    upstream.check(by, &others).map(|()| upstream)
}

/// With an agent, an upstream or an issuer, all that came from it ends for good.
pub async fn remove<T: Administered>(ledger: &Ledger, by: &Viewer, key: &str) -> Result<(), Error> {
    let setting = administered::<T>(ledger, by).await?.into_iter().find(|setting| setting.key() == key);
    let setting = setting.ok_or_else(|| Error::NotFound(format!("there is no {} \"{key:.140}\"", T::KIND)))?;
    let mut change = AdminTransaction::begin(ledger).await?;
    let ended = removal::ground_of(ledger, &mut change, T::KIND, key).await?;
    store::settings::delete(&mut change, T::KIND, key).await?;
    commit_setting(ledger, change, by, Change::Removed, &setting, ended).await
}

/// It changes whenever the setting does, and tells nothing of its secrets.
pub fn version_of<T: Setting>(ledger: &Ledger, setting: &T) -> Result<String, Error> {
    let content = serde_json::to_string(setting).map_err(Error::internal)?;
    Ok(ledger.keys().identify(&["version", T::KIND, &content]).to_string())
}

pub async fn administered<T: Administered>(ledger: &Ledger, by: &Viewer) -> Result<Vec<T>, Error> {
    let mut all = all::<T>(ledger).await?;
    all.retain(|setting| by.administers(setting.system()));
    Ok(all)
}

async fn commit_setting<T: Administered>(
    ledger: &Ledger,
    mut change: AdminTransaction,
    by: &Viewer,
    word: Change,
    setting: &T,
    ended: Option<Dependency>,
) -> Result<(), Error> {
    if let Some(ground) = &ended {
        removal::withdraw(ledger, &mut change, &setting.key(), ground).await?;
    }
    change
        .commit(by.actor(), vec![(Kind::Setting, word, format!("{word} the {} {}", T::KIND, setting.describe()))])
        .await?;
    match &ended {
        Some(ground) => removal::revoke_directives_on(ledger, by, ground).await,
        None => Ok(()),
    }
}

async fn require_admin_of(ledger: &Ledger, by: &Viewer, system: Option<&str>) -> Result<(), Error> {
    match system {
        Some(system) => systems::require_admin(ledger, by, system).await.map(drop),
        None => by.require_installation_admin(),
    }
}

fn require(holds: bool, problem: &str) -> Result<(), Error> {
    holds.then_some(()).ok_or_else(|| Error::Invalid(problem.into()))
}

pub(crate) fn is_loopback(url: &url::Url) -> bool {
    match url.host() {
        Some(url::Host::Domain(name)) => name == "localhost",
        Some(url::Host::Ipv4(address)) => address.is_loopback(),
        Some(url::Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}
