//! The one way in: parse, redact, link, sequence.

mod bound;
mod link;
mod parse;
mod prepare;
mod sequencer;
mod sighting;

pub(crate) use bound::summarise;
pub use parse::{EventError, MAX_BODY_BYTES, parse_events};
use rayon::prelude::*;
pub(crate) use sequencer::Queues;
use whosent_evidence::{Person, event::Event, figures::IMPORT_SOURCE};

use crate::{Error, Head, Ledger, Viewer};

/// Who may write to a system's log: the holder of an ingest key, or the operator's import.
#[derive(Clone, Debug)]
pub struct Source {
    pub(crate) system: String,
    pub(crate) name: String,
    /// Whose key it is, or whom the import names.
    pub(crate) person: Option<Person>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Receipt {
    pub id: Option<String>,
    pub index: u64,
    /// Whether the event was on record already, at that index.
    pub duplicate: bool,
    pub signed: SignedHeader,
    pub warnings: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct SignedHeader {
    pub header: String,
    /// Base64.
    pub signature: String,
}

impl Source {
    fn is_import(&self) -> bool {
        self.name == IMPORT_SOURCE
    }
}

impl Ledger {
    /// Stores all the events or none, and returns a receipt for each, in order.
    ///
    /// When this returns `Ok`, the records are on disk under a signed checkpoint. After a database error the caller
    /// cannot know whether they are: sending them again is safe for each event that has an `id`.
    pub async fn record(&self, source: &Source, events: Vec<Event>) -> Result<Vec<Receipt>, Error> {
        let (ledger, from) = (self.clone(), source.clone());
        let prepared = tokio::task::spawn_blocking(move || {
            let numbered = events.into_par_iter().with_min_len(16).enumerate();
            let all: Vec<_> =
                numbered.map(|(at, event)| prepare::prepare(event, at + 1, &from, &ledger.0.keys)).collect();
            all.into_iter().collect::<Result<Vec<_>, Error>>()
        });
        self.0.queues.submit(self, &source.system, prepared.await.map_err(Error::internal)??).await
    }

    /// The source for transcripts that are read afterwards, in the name of `subject` if one is given.
    pub async fn import_source(&self, by: &Viewer, system: &str, subject: Option<&str>) -> Result<Source, Error> {
        let head: Head = self.administered_system(by, system).await?;
        let person = subject.map(crate::admin::checked_subject).transpose()?.map(Person::from_subject);
        Ok(Source { system: head.name, name: IMPORT_SOURCE.into(), person })
    }
}
