//! Lets an erasure pass over the blocks of a log in which its person's name cannot stand.
//!
//! A block without a filter is read. So a filter that is missing or damaged costs time, and never hides a mention.

use roaring::RoaringTreemap;
use whosent_analysis::Record;
use whosent_evidence::{Hash, Kind};
use whosent_log::{Error, Head, Lane, Ledger};
use whosent_redact::Vocabulary;
use whosent_store::{self as store, LogId, records::Stored, word_filters::records_of};

use super::{
    bloom,
    mentions::text_of,
    search::{self, WITH_TEXT},
    traces::Traces,
};

const BLOCKS_PER_COMMIT: u64 = 8;
/// Sets apart the terms of senders and of Whosent's own sentences, where even a subject such as `42` is sought.
const EXACT: u64 = 0x1319_8a2e_0370_7344;

/// Builds a few of the filters that are missing. Returns how many.
pub async fn build_some(ledger: &Ledger) -> Result<usize, Error> {
    let mut built = Vec::new();
    let unbuilt = store::word_filters::unbuilt(&mut ledger.connection().await?, BLOCKS_PER_COMMIT).await?;
    for block in &unbuilt {
        let filter = filter_of(ledger, block.log, block.block).await?;
        built.push(ledger.keys().encrypt(&filter, place(block.log, block.block))?);
    }
    if !unbuilt.is_empty() {
        let mut transaction = ledger.transaction().await?;
        for (block, sealed) in unbuilt.iter().zip(built) {
            store::word_filters::save(&mut transaction, block, sealed).await?;
        }
        transaction.commit().await?;
    }
    Ok(unbuilt.len())
}

/// All records but those of the blocks whose filters rule the person out.
pub(super) async fn records_to_read(ledger: &Ledger, log: &Head, traces: &Traces) -> Result<RoaringTreemap, Error> {
    let spellings = spellings_of(traces);
    let mut indexes = RoaringTreemap::new();
    indexes.insert_range(0..log.checkpoint.size);
    let rule_out = |block: u64, sealed: &[u8]| {
        let Some(filter) = ledger.keys().decrypt(sealed, place(log.id, block)) else { return };
        if !spellings.iter().any(|terms| terms.iter().all(|&term| bloom::may_hold(&filter, term))) {
            indexes.remove_range(records_of(block));
        }
    };
    store::word_filters::each(&mut ledger.in_lane(Lane::Bulk).connection().await?, log.id, rule_out).await?;
    Ok(indexes)
}

async fn filter_of(ledger: &Ledger, log: LogId, block: u64) -> Result<Vec<u8>, Error> {
    let mut texts = Vocabulary::default();
    let mut exact = Vocabulary::default();
    let add = |stored: &Stored, record: &Record| {
        record.person.iter().for_each(|person| exact.add(&person.subject));
        let vocabulary =
            if record.header.known_kind().is_some_and(Kind::is_about_agents) { &mut texts } else { &mut exact };
        WITH_TEXT
            .iter()
            .filter_map(|&part| text_of(stored, record, part, ledger.keys()))
            .for_each(|text| vocabulary.add(&text));
    };
    search::each_record(ledger, log, records_of(block), add).await?;
    Ok(bloom::of(&Vec::from_iter(texts.terms().chain(exact.terms().map(|term| term ^ EXACT)))))
}

fn spellings_of(traces: &Traces) -> Vec<Vec<u64>> {
    let subjects = traces.identities.iter().map(|(subject, _)| subject);
    let names = || traces.names.iter().chain(&traces.addresses).chain(subjects.clone());
    let in_texts = names().filter(|name| Vocabulary::is_sought(name)).flat_map(|name| Vocabulary::spellings(name));
    let exact = names().chain(&traces.accounts).flat_map(|name| Vocabulary::spellings(name));
    in_texts.chain(exact.map(|terms| terms.into_iter().map(|term| term ^ EXACT).collect())).collect()
}

fn place(log: LogId, block: u64) -> Hash {
    Hash::of(&[format!("word filter/{log}/{block}").as_bytes()])
}
