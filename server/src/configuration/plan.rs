//! The changes that a file asks for. None is made until all have been found.

use std::collections::BTreeSet;

use anyhow::{Context, Result, ensure};
use futures::future::LocalBoxFuture;
use serde::Serialize;
use whosent_identity::{Administered, Authority, Viewer, accounts::approvals::Proposed, settings};
use whosent_log::{Error, Ledger, Secret};

use super::Secrets;

pub struct Options {
    /// Each change is made with their roles, and recorded in their name.
    pub by: Viewer,
    /// If there is one, it tries each issuer that changes, as the pages do.
    pub authority: Option<Authority>,
    pub secrets: Secrets,
    /// Whether to remove what the file does not have.
    pub prune: bool,
    pub may_shorten_retention: bool,
}

pub struct Plan<'a> {
    pub(super) ledger: &'a Ledger,
    pub(super) options: &'a Options,
    pub steps: Vec<Step<'a>>,
    /// The places that the installation has and the file has not, and which stay.
    pub left: Vec<String>,
    /// The places whose secret a caller of the API gave. Each counts as changed, or a dry run would confirm a guess.
    pub(super) with_given_secret: BTreeSet<String>,
}

pub struct Step<'a> {
    /// The table in the file, such as `systems.shop.agents.planner`.
    pub place: String,
    /// The change, for a person to read.
    pub text: String,
    /// Makes the change and its record.
    pub change: LocalBoxFuture<'a, Result<Made>>,
}

#[derive(Default)]
pub struct Made {
    /// The key or secret that it issued.
    pub secret: Option<String>,
    /// If there are any, it was only asked for, and one of these accounts must approve it.
    pub approvers: Vec<String>,
}

/// A setting that has a table of its own in the file.
pub(super) trait Configured: Administered + Clone + 'static {
    type Entry: Serialize;

    /// Whether an admin's new one may have to wait for approval.
    const MAY_WAIT: bool = false;

    fn place(&self) -> String;

    fn entry(&self) -> Self::Entry;

    /// The secret that a new one comes with.
    fn issued(&self) -> Option<String> {
        None
    }

    /// Whether `save` would take it, beside the `others` of its kind.
    fn check_ahead(&self, by: &Viewer, others: &[Self]) -> Result<(), Error> {
        self.check(by, others)
    }

    async fn save(self, ledger: &Ledger, by: &Viewer) -> Result<Proposed, Error> {
        settings::put(ledger, by, &self).await.map(|()| Proposed::default())
    }
}

impl Made {
    pub(super) fn issuing(secret: &Secret) -> Self {
        Self { secret: Some(secret.expose().into()), approvers: Vec::new() }
    }

    /// For a change that has nothing to tell.
    pub(super) fn plainly<T>(_: T) -> Self {
        Self::default()
    }
}

impl<'a> Plan<'a> {
    /// `before` is `None` for something new, and `after` for something that goes.
    pub(super) fn push<Entry: Serialize>(
        &mut self,
        place: String,
        (before, after): (Option<Entry>, Option<Entry>),
        change: impl Future<Output = Result<Made>> + 'a,
    ) -> Result<()> {
        let sign = match (&before, &after) {
            (None, _) => '+',
            (_, None) => '-',
            _ => '~',
        };
        let [before, after] = [before, after].map(|entry| entry.as_ref().map(toml::to_string).transpose());
        let mut lines = difference(&before?.unwrap_or_default(), &after?.unwrap_or_default());
        if lines.is_empty() && sign == '~' {
            lines.push("its secret is set anew".into());
        }
        let text = lines.iter().fold(format!("{sign} {place}"), |text, line| format!("{text}\n    {line}"));
        self.steps.push(Step { place, text, change: Box::pin(change) });
        Ok(())
    }

    /// For something that the file does not have.
    pub(super) fn prune(
        &mut self,
        place: String,
        entry: impl Serialize,
        remove: impl Future<Output = Result<(), Error>> + 'a,
    ) -> Result<()> {
        if self.options.prune {
            return self.push(place, (Some(entry), None), async { Ok(remove.await.map(Made::plainly)?) });
        }
        self.left.push(place);
        Ok(())
    }

    /// Makes a setting from its table.
    pub(super) fn wanted<T: Configured>(&mut self, make: impl FnOnce(&Secrets) -> Result<T>) -> Result<T> {
        let secrets = &self.options.secrets;
        let (setting, has_given_secret) = secrets.watch(|| make(secrets));
        let setting = setting?;
        self.with_given_secret.extend(has_given_secret.then(|| setting.place()));
        Ok(setting)
    }

    /// Turns the `present` settings of one kind into the `wanted` ones. Returns all that there will be.
    pub(super) fn settings<T: Configured>(&mut self, present: &[T], wanted: Vec<T>) -> Result<Vec<T>> {
        let (ledger, by) = (self.ledger, &self.options.by);
        let mut all = wanted.clone();
        for old in present.iter().filter(|old| wanted.iter().all(|new| new.key() != old.key())) {
            let adds_any = || wanted.iter().any(|new| present.iter().all(|old| old.key() != new.key()));
            ensure!(
                !(self.options.prune && T::MAY_WAIT && !by.is_operator() && adds_any()),
                "{} would go at once, while a new {} may wait for approval; add that first, and prune once it is there",
                old.place(),
                T::KIND
            );
            let key = old.key();
            let remove = async move { settings::remove::<T>(ledger, by, &key).await };
            self.prune(old.place(), old.entry(), remove)?;
            all.extend((!self.options.prune).then(|| old.clone()));
        }
        for new in wanted {
            let old = present.iter().find(|old| old.key() == new.key());
            let is_same = old.map(serde_json::to_value).transpose()? == Some(serde_json::to_value(&new)?);
            if is_same && !self.with_given_secret.contains(&new.place()) {
                continue;
            }
            let others = Vec::from_iter(all.iter().filter(|other| other.key() != new.key()).cloned());
            new.check_ahead(by, &others).with_context(|| new.place())?;
            let secret = new.issued().filter(|_| old.is_none());
            self.push(new.place(), (old.map(T::entry), Some(new.entry())), async move {
                Ok(Made { secret, approvers: new.save(ledger, by).await?.approvers })
            })?;
        }
        Ok(all)
    }
}

/// The lines that only one of them has. If that is none, and yet they differ, it is their order.
fn difference(before: &str, after: &str) -> Vec<String> {
    let only_in = |one: &str, other: &str, sign: char| {
        let own = one.lines().filter(|line| !line.is_empty() && other.lines().all(|known| known != *line));
        Vec::from_iter(own.map(|line| format!("{sign} {line}")))
    };
    let lines = [only_in(before, after, '-'), only_in(after, before, '+')].concat();
    if lines.is_empty() && before != after { vec!["the order of its lines changes".into()] } else { lines }
}
