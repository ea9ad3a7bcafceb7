//! What removals account for, and how young the removed records were.

use std::collections::BTreeMap;

use super::RemovalTally;
use crate::{Header, Removal, RemovalReason, Timestamp};

const MICROS_PER_HOUR: i64 = 3_600_000_000;

/// A set of record indexes, kept as inclusive ranges.
#[derive(Default)]
pub(super) struct IndexSet(BTreeMap<u64, u64>);

impl IndexSet {
    /// Indexes must come in rising order.
    pub fn push(&mut self, index: u64) {
        match self.0.last_entry() {
            Some(mut range) if *range.get() + 1 == index => *range.get_mut() = index,
            _ => drop(self.0.insert(index, index)),
        }
    }

    pub fn remove(&mut self, first: u64, last: u64) {
        while let Some((&start, &end)) = self.0.range(..=last).next_back().filter(|&(_, &end)| end >= first) {
            self.0.remove(&start);
            if start < first {
                self.0.insert(start, first - 1);
            }
            if end > last {
                self.0.insert(last + 1, end);
            }
        }
    }

    pub fn ranges(&self) -> impl Iterator<Item = (u64, u64)> {
        self.0.iter().map(|(&first, &last)| (first, last))
    }
}

#[derive(Default)]
pub(super) struct Removals {
    /// The last record seen in each hour. It bounds any record's age without keeping a time for each.
    hour_ends: Vec<(u64, Timestamp)>,
    tallies: BTreeMap<RemovalReason, RemovalTally>,
}

impl Removals {
    pub fn see(&mut self, header: &Header) {
        let hour = |time: Timestamp| time.micros().div_euclid(MICROS_PER_HOUR);
        self.hour_ends.pop_if(|(_, time)| hour(*time) == hour(header.recorded));
        self.hour_ends.push((header.index, header.recorded));
    }

    pub fn add(&mut self, removal: &Removal, removed_at: Timestamp) {
        let newest = removal.ranges.iter().map(|&(_, last)| last).max().unwrap_or(0);
        let not_after = self.hour_ends.get(self.hour_ends.partition_point(|&(index, _)| index < newest));
        let age = not_after.map_or(0, |(_, time)| (removed_at.micros() - time.micros()) / MICROS_PER_HOUR);
        let tally = self.tallies.entry(removal.reason).or_insert(RemovalTally {
            reason: removal.reason,
            removals: 0,
            records: 0,
            youngest_age_hours: u64::MAX,
        });
        tally.removals += 1;
        tally.youngest_age_hours = tally.youngest_age_hours.min(age.unsigned_abs());
        for (first, last) in &removal.ranges {
            tally.records = tally.records.saturating_add(last - first + 1);
        }
    }

    pub fn into_tallies(self) -> Vec<RemovalTally> {
        self.tallies.into_values().collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn removing_a_range_splits_and_trims_what_it_touches() {
        let mut set = IndexSet::default();
        [0, 1, 2, 3, 4, 7, 8, 10, 11].into_iter().for_each(|index| set.push(index));
        set.remove(2, 2);
        set.remove(4, 10);
        assert_eq!(set.ranges().collect::<Vec<_>>(), [(0, 1), (3, 3), (11, 11)]);
    }
}
