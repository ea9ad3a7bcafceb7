//! The one way in: parse, redact, link, sequence.

mod about;
pub(crate) mod budget;
pub mod facts;
mod groups;
mod link;
mod masks;
pub(crate) mod parse;
pub mod pending_spans;
mod prepare;
mod report;
pub(crate) mod sequencer;
mod sessions;
pub mod source;
pub mod unread;

use std::collections::BTreeMap;

use base64::{Engine, prelude::BASE64_STANDARD};
use masks::Masks;
use rayon::prelude::*;
use source::Source;
use whosent_analysis::event::Event;
use whosent_evidence::Authorisation;
use whosent_store::records::{Stored, StoredHeader};
use whosent_tokens::directive::Breach;

use crate::{
    Error, Ledger,
    masking::{self, names_of_affected, names_of_sender},
};

/// Handing one such event to another thread takes longer than preparing it.
const PREPARED_IN_PLACE_BYTES: usize = 4096;
/// Events that one thread prepares together share their [`Masks`].
const PREPARED_TOGETHER: usize = 48;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Receipt {
    pub id: Option<String>,
    pub index: u64,
    /// Whether the event was on record already, at that index.
    pub duplicate: bool,
    pub signed: SignedHeader,
    pub warnings: Vec<String>,
    /// The verdict on a new action.
    pub authorisation: Option<Authorisation>,
    pub breach: Option<Breach>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct SignedHeader {
    header: StoredHeader,
    signature: Vec<u8>,
}

impl SignedHeader {
    fn of(stored: &Stored) -> Self {
        Self { header: stored.header.clone(), signature: stored.signature.clone() }
    }

    /// The text that was signed.
    pub fn header(&self) -> String {
        self.header.text()
    }

    /// Base64.
    pub fn signature(&self) -> String {
        BASE64_STANDARD.encode(&self.signature)
    }
}

/// Stores all the events or none, and returns a receipt for each, in order.
///
/// When this returns `Ok`, the records are on disk under a signed checkpoint. After a database error the caller
/// cannot know whether they are: sending them again is safe for each event that has an `id`.
pub async fn record(ledger: &Ledger, source: &Source, events: Vec<Event>) -> Result<Vec<Receipt>, Error> {
    let handle = ledger.clone();
    let from = source.clone();
    let redactor = masking::cache::shared_redactor(ledger, &source.system).await?;
    let is_small = events.len() == 1 && serde_json::to_writer(&mut [0; PREPARED_IN_PLACE_BYTES][..], &events).is_ok();
    let prepare = move || {
        let senders = events.iter().flat_map(|event| &event.person).chain(&from.person).flat_map(names_of_sender);
        let affected = events.iter().flat_map(|event| &event.about).flat_map(names_of_affected);
        let redactor = redactor.knowing(senders.chain(affected));
        let numbered = events.into_par_iter().with_min_len(PREPARED_TOGETHER).enumerate();
        let prepare = |masks: &mut Masks, (at, event)| prepare::prepare(event, at + 1, &from, masks, handle.keys());
        let all: Vec<_> = numbered.map_init(|| Masks::new(&redactor), prepare).collect();
        all.into_iter().collect::<Result<Vec<_>, Error>>()
    };
    let prepared =
        if is_small { prepare() } else { tokio::task::spawn_blocking(prepare).await.map_err(Error::internal)? };
    let prepared = prepared?;
    let unknown = |event: &prepare::Prepared| event.entry.facts.source_kind.clone().filter(|word| word != "other");
    let unknown_kinds: Vec<Option<String>> = prepared.iter().map(unknown).collect();
    let receipts = ledger.0.queues.submit(ledger, source, prepared).await?;
    let mut unread = BTreeMap::<String, u64>::new();
    for word in
        unknown_kinds.into_iter().zip(&receipts).filter_map(|(word, receipt)| word.filter(|_| !receipt.duplicate))
    {
        *unread.entry(format!("an event of the kind {word}")).or_default() += 1;
    }
    // The events are on record whatever becomes of their count, and their receipts say what was not understood.
    let _ = unread::count(ledger, source, &unread).await;
    Ok(receipts)
}

/// What this process has accepted and not yet written.
pub fn queued_bytes(ledger: &Ledger) -> u64 {
    ledger.0.queues.waiting_bytes()
}

/// How many requests this process has accepted since it started.
pub fn requests_so_far(ledger: &Ledger) -> u64 {
    ledger.0.queues.requests_so_far()
}
