//! A sample of actions that anyone with the same checkpoint draws again.

use std::collections::BTreeSet;

use roaring::RoaringTreemap;
use whosent_analysis::{Change, figures::sample_summary};
use whosent_evidence::{Hash, Kind, PartName, Period, SampleDraw, merkle};
use whosent_log::{Entry, Error, LogTransaction, limits::summarise};
use whosent_store::records;

use super::{Readable, Reader, reporting::Reporting};
use crate::filter::Filter;

const MAX_SAMPLE: usize = 200;
const MAX_WORD_BYTES: usize = 200;

pub struct Sample {
    pub draw: SampleDraw,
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
            &records::subtree_hashes(&mut self.ledger.connection().await?, self.head.id, &subtrees).await?,
        );
        let mut population = RoaringTreemap::new();
        let mut smallest = BTreeSet::new();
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
        let indexes = actions.iter().map(|action| action.header.index).collect();
        Ok(Sample { draw: SampleDraw { period, size, root, population: population.len(), actions: indexes }, actions })
    }

    /// Draws it, and puts it on record once, so that the period's reports print it.
    pub async fn record_sample(
        &self,
        period: Period,
        count: usize,
        size: u64,
        word: &str,
    ) -> Result<SampleDraw, Error> {
        let Reporting { reader, filter } = self.exportable(Filter { period, ..Filter::default() })?;
        if word.len() > MAX_WORD_BYTES {
            return Err(Error::Invalid(format!("the word has up to {MAX_WORD_BYTES} bytes")));
        }
        let draw = reader.sample(filter.period, count, Some(size), word).await?.draw;
        if draw.actions.is_empty() {
            return Err(Error::Invalid("the period has no action to draw".into()));
        }
        let keys = self.ledger.keys();
        let mut transaction = LogTransaction::begin(&self.ledger, &self.head.name).await?;
        if transaction.cases::<SampleDraw>().await?.iter().all(|(_, known)| *known != draw) {
            let mut entry = Entry::own(Kind::Sample, Change::Drawn, self.viewer.actor(), "drew a sample", keys)?;
            entry.facts.sample = Some(draw.clone().into());
            entry.add(PartName::Summary, sample_summary(word).as_deref().map(summarise), keys)?;
            let index = transaction.push(entry);
            transaction.save(index, &draw).await?;
            transaction.commit().await?;
        }
        Ok(draw)
    }
}
