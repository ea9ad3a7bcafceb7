//! A sample of actions that anyone with the same checkpoint draws again.

use std::collections::BTreeSet;

use roaring::RoaringTreemap;
use whosent_evidence::{Hash, Kind, Period, merkle};

use super::{Readable, Reader};
use crate::{Error, Filter, store::records::Stored};

const MAX_SAMPLE: usize = 200;

pub struct Sample {
    /// Of the checkpoint.
    pub size: u64,
    pub root: Hash,
    /// How many actions it was drawn from.
    pub population: u64,
    /// In the log's order.
    pub actions: Vec<Readable>,
}

impl Reader {
    /// The `count` actions with the smallest SHA-256 of the root, the index as 8 big-endian bytes, and the `word`.
    pub async fn sample(&self, period: Period, count: usize, size: Option<u64>, word: &str) -> Result<Sample, Error> {
        let size = size.unwrap_or(self.head.checkpoint.size);
        if !(1..=MAX_SAMPLE).contains(&count) || !(1..=self.head.checkpoint.size).contains(&size) {
            let problem = format!(
                "a sample has 1 to {MAX_SAMPLE} actions, from a checkpoint of 1 to {} records",
                self.head.checkpoint.size
            );
            return Err(Error::Invalid(problem));
        }
        let subtrees: Vec<_> = merkle::cover(0..size).collect();
        let root = merkle::root_of(
            &Stored::subtree_hashes(&mut *self.ledger.0.database.read().await?, self.head.id, &subtrees).await?,
        );
        let (mut population, mut smallest) = (RoaringTreemap::new(), BTreeSet::new());
        self.add_matching(&Filter { period, kinds: Kind::ACTIONS.into(), ..Filter::default() }, 0, &mut population)
            .await?;
        population.remove_range(size..);
        for index in &population {
            smallest.insert((Hash::of(&[&root.0, &index.to_be_bytes(), word.as_bytes()]).0, index));
            if smallest.len() > count {
                smallest.pop_last();
            }
        }
        let actions = self.several(smallest.into_iter().map(|(_, index)| index).collect()).await?;
        Ok(Sample { size, root, population: population.len(), actions })
    }
}
