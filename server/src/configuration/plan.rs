//! The changes that a file asks for. None is made until all have been found.

use anyhow::{Context, Result};
use futures::future::LocalBoxFuture;
use serde::Serialize;
use whosent_identity::{Administered, Viewer, settings};
use whosent_log::Ledger;

use super::Secrets;

pub struct Options {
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
}

pub struct Step<'a> {
    /// The table in the file, such as `systems.shop.agents.planner`.
    pub place: String,
    /// The change, for a person to read.
    pub text: String,
    /// Makes the change and its record. It returns the secret that this issued, if any.
    pub change: LocalBoxFuture<'a, Result<Option<String>>>,
}

/// A setting that has a table of its own in the file.
pub(super) trait Configured: Administered + Clone + 'static {
    type Entry: Serialize;

    fn place(&self) -> String;

    fn entry(&self) -> Self::Entry;

    /// The secret that a new one comes with.
    fn issued(&self) -> Option<String> {
        None
    }
}

impl<'a> Plan<'a> {
    /// `before` is `None` for something new, and `after` for something that goes.
    pub(super) fn push<Entry: Serialize>(
        &mut self,
        place: String,
        (before, after): (Option<Entry>, Option<Entry>),
        change: impl Future<Output = Result<Option<String>>> + 'a,
    ) -> Result<()> {
        let sign = match (&before, &after) {
            (None, _) => '+',
            (_, None) => '-',
            _ => '~',
        };
        let [before, after] = [before, after].map(|entry| entry.as_ref().map(toml::to_string).transpose());
        let mut lines = difference(&before?.unwrap_or_default(), &after?.unwrap_or_default());
        if lines.is_empty() && sign == '~' {
            lines.push("its secret changes".into());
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
        remove: impl Future<Output = Result<(), whosent_log::Error>> + 'a,
    ) -> Result<()> {
        if self.options.prune {
            return self.push(place, (Some(entry), None), async { Ok(remove.await.map(|()| None)?) });
        }
        self.left.push(place);
        Ok(())
    }

    /// Turns the `present` settings of one kind into the `wanted` ones. Returns all that there will be.
    pub(super) fn settings<T: Configured>(&mut self, present: &[T], wanted: Vec<T>) -> Result<Vec<T>> {
        let ledger = self.ledger;
        let mut all = wanted.clone();
        for old in present.iter().filter(|old| wanted.iter().all(|new| new.key() != old.key())) {
            let key = old.key();
            let remove = async move { settings::remove::<T>(ledger, &Viewer::operator(), &key).await };
            self.prune(old.place(), old.entry(), remove)?;
            all.extend((!self.options.prune).then(|| old.clone()));
        }
        for new in wanted {
            let old = present.iter().find(|old| old.key() == new.key());
            if old.map(serde_json::to_value).transpose()? == Some(serde_json::to_value(&new)?) {
                continue;
            }
            let others = Vec::from_iter(all.iter().filter(|other| other.key() != new.key()).cloned());
            new.check(&Viewer::operator(), &others).with_context(|| new.place())?;
            let issued = new.issued().filter(|_| old.is_none());
            self.push(new.place(), (old.map(T::entry), Some(new.entry())), async move {
                Ok(settings::put(ledger, &Viewer::operator(), &new).await.map(|()| issued)?)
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
