//! What auditors did: the samples that they drew, and their reviews.

use serde::Serialize;
use whosent_evidence::{Kind, Period, SampleDraw, Timestamp};

use crate::Record;

/// Each can take a third of a page. The count covers them all.
pub const MAX_REVIEWS: usize = 2000;
const MAX_SAMPLES: usize = 100;
const WORD: &str = "The auditor's word: ";

#[derive(Clone, Debug, Default, Serialize)]
pub struct Audit {
    pub samples: Vec<Sample>,
    pub review_count: u64,
    /// In the log's order.
    pub reviews: Vec<Review>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Sample {
    pub index: u64,
    pub time: Timestamp,
    pub by: Option<String>,
    pub draw: SampleDraw,
    pub word: Option<String>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Review {
    pub index: u64,
    /// The record that was reviewed.
    pub of: u64,
    pub time: Timestamp,
    pub by: Option<String>,
    /// `None` once it is erased.
    pub text: Option<String>,
}

/// The `summary` of a `sample` record, which holds the word that the auditor added to the seed.
pub fn sample_summary(word: &str) -> Option<String> {
    (!word.is_empty()).then(|| format!("{WORD}{word}"))
}

impl Audit {
    pub(super) fn see(&mut self, record: &Record, period: Period) {
        let Some(facts) = &record.facts else { return };
        let index = record.header.index;
        let time = record.header.recorded;
        let by = || record.person.as_ref().map(|person| person.label().to_owned());
        let text = record.summary.as_ref().map(|summary| summary.text.as_str());
        match (record.header.known_kind(), facts.refs.first(), &facts.sample) {
            (Some(Kind::FindingReview), Some(&of), _) => {
                self.review_count += 1;
                if self.reviews.len() < MAX_REVIEWS {
                    self.reviews.push(Review { index, of, time, by: by(), text: text.map(Into::into) });
                }
            }
            (Some(Kind::Sample), _, Some(draw)) if !draw.period.intersect(period).is_empty() => {
                let word = text.and_then(|text| text.strip_prefix(WORD)).map(Into::into);
                self.samples.drain(..usize::from(self.samples.len() == MAX_SAMPLES));
                self.samples.push(Sample { index, time, by: by(), draw: (**draw).clone(), word });
            }
            _ => {}
        }
    }

    pub fn reviews_of(&self, record: u64) -> impl Iterator<Item = &Review> {
        self.reviews.iter().filter(move |review| review.of == record)
    }
}
