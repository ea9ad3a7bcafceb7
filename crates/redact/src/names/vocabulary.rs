//! The words of many texts, kept so that a later search can tell without the texts that a name is not among them.

use rustc_hash::FxHashSet;

use super::{
    MAX_WORDS, orders, short_forms, with_and_without_department,
    words::{self, Umlauts, Word},
};
use crate::view::Layers;

const SEED: u64 = 0x243f_6a88_85a3_08d3;

/// A number, or **term**, for each word of some texts and for each pair of neighbours.
///
/// If [`Names::find`](super::Names::find) or [`find_address`](super::find_address) finds a name in one of the texts, the
/// vocabulary has all the terms of one of its [spellings](Self::spellings). Terms are stored, so a change of how they
/// are computed needs a migration that discards the stored ones.
#[derive(Default)]
pub struct Vocabulary(FxHashSet<u64>);

impl Vocabulary {
    /// Adds the text in each way that it is searched.
    pub fn add(&mut self, text: &str) {
        for view in Layers::of(text).texts() {
            for &umlauts in Umlauts::of(view) {
                let words = words::split_with(SEED, view, umlauts);
                self.0.extend(words.iter().map(|word| word.hash).chain(pairs(&words)));
            }
        }
    }

    /// In no order.
    pub fn terms(&self) -> impl ExactSizeIterator<Item = u64> {
        self.0.iter().copied()
    }

    /// The terms of each way to write that name or address. For one with no word they are none, which any text has.
    pub fn spellings(name: &str) -> Vec<Vec<u64>> {
        let mut spellings = Vec::new();
        for name in Layers::of(name.trim()).texts().flat_map(with_and_without_department) {
            for &umlauts in Umlauts::of(name) {
                let words = words::split_with(SEED, name, umlauts);
                spellings.extend(orders(name, &words).map(|order| match &order[..order.len().min(MAX_WORDS)] {
                    [word] => vec![word.hash],
                    several => pairs(several).collect(),
                }));
            }
        }
        spellings
    }

    /// One term for each form in which that name is masked. A text in which it is masked has one among its
    /// [`cues_in`](Self::cues_in).
    pub fn cues_of(name: &str) -> Vec<u64> {
        let layers = Layers::of(name.trim());
        let short = layers.texts().flat_map(with_and_without_department).flat_map(short_forms::of);
        let spellings = Self::spellings(name).into_iter().chain(short.flat_map(|form| Self::spellings(&form)));
        spellings.filter_map(|terms| terms.first().copied()).collect()
    }

    /// The text's terms, and those that it would have without a middle name.
    pub fn cues_in(text: &str) -> Vec<u64> {
        let mut cues = Vec::new();
        for view in Layers::of(text).texts() {
            for &umlauts in Umlauts::of(view) {
                let words = words::split_with(SEED, view, umlauts);
                let around_one = words.array_windows().map(|[one, _, next]| pair(one, next));
                cues.extend(words.iter().map(|word| word.hash).chain(pairs(&words)).chain(around_one));
            }
        }
        cues
    }

    /// Whether [`Names`](super::Names) would seek it at all.
    pub fn is_sought(name: &str) -> bool {
        super::is_long_enough(name.trim()) && name.contains(char::is_alphanumeric)
    }
}

fn pairs(words: &[Word]) -> impl Iterator<Item = u64> {
    words.array_windows().map(|[one, next]| pair(one, next))
}

fn pair(one: &Word, next: &Word) -> u64 {
    words::mix(one.hash.rotate_left(1), next.hash)
}
