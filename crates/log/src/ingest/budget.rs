//! Shares an amount of memory among senders, so that neither one source nor one system can take it all.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex},
};

use crate::{Error, Source, locked};

/// A source may hold as much as stays free, and its system three times that. So one source gets at most half, one system
/// three quarters, and whoever comes next half of the rest.
#[derive(Clone)]
pub struct Budget {
    total: usize,
    held: Arc<Mutex<Held>>,
}

#[derive(Default)]
struct Held {
    in_all: usize,
    /// A system's sum stands under no source.
    by_sender: HashMap<(String, Option<String>), usize>,
}

/// What one request holds. It goes back when this is dropped.
pub struct Share {
    budget: Budget,
    senders: [(String, Option<String>); 2],
    bytes: usize,
}

impl Budget {
    pub fn new(total: usize) -> Self {
        Self { total, held: Arc::default() }
    }

    /// It holds nothing yet.
    pub fn share_for(&self, source: &Source) -> Share {
        let senders = [None, Some(source.name.clone())].map(|name| (source.system.clone(), name));
        Share { budget: self.clone(), senders, bytes: 0 }
    }

    pub fn in_use(&self) -> usize {
        locked(&self.held).in_all
    }
}

impl Share {
    /// No request counts for more than two fifths of the budget, so that the largest still goes through beside small ones.
    pub fn grow(&mut self, bytes: usize) -> Result<(), Error> {
        let bytes = bytes.min(self.budget.total / 5 * 2 - self.bytes);
        if bytes == 0 {
            return Ok(());
        }
        let mut held = locked(&self.budget.held);
        let free = self.budget.total.saturating_sub(held.in_all + bytes);
        let [system, source] = self.senders.each_ref().map(|sender| held.by_sender.get(sender).unwrap_or(&0) + bytes);
        if source > free || system > 3 * free {
            return Err(Error::Busy);
        }
        held.in_all += bytes;
        held.by_sender.extend(self.senders.clone().into_iter().zip([system, source]));
        self.bytes += bytes;
        Ok(())
    }
}

impl Drop for Share {
    fn drop(&mut self) {
        let mut held = locked(&self.budget.held);
        held.in_all -= self.bytes;
        for sender in &self.senders {
            if let Some((sender, bytes)) = held.by_sender.remove_entry(sender).filter(|&(_, bytes)| bytes > self.bytes)
            {
                held.by_sender.insert(sender, bytes - self.bytes);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn take(budget: &Budget, system: &str, source: &str, bytes: usize) -> Option<Share> {
        let mut share = budget.share_for(&Source::named(system.into(), source.into(), None));
        share.grow(bytes).ok().map(|()| share)
    }

    #[test]
    fn neither_a_source_nor_a_system_shuts_the_others_out() {
        let budget = Budget::new(1000);
        let flood = |source: &str| Vec::from_iter(std::iter::from_fn(|| take(&budget, "shop", source, 10)));
        let first = flood("first");
        assert_eq!(budget.in_use(), 500);
        let others = Vec::from_iter((0..20).map(|number| flood(&number.to_string())));
        assert_eq!(budget.in_use(), 750);
        assert!(take(&budget, "depot", "first", 125).is_some());
        drop((first, others));
        assert_eq!((budget.in_use(), locked(&budget.held).by_sender.len()), (0, 0));
    }

    #[test]
    fn the_largest_request_goes_through_beside_small_ones() {
        let budget = Budget::new(1000);
        let _small = take(&budget, "depot", "first", 100).unwrap();
        let _large = take(&budget, "shop", "first", usize::MAX).unwrap();
        assert!(take(&budget, "shop", "second", usize::MAX).is_none());
    }
}
