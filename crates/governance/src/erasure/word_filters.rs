//! Lets an erasure pass over the blocks of a log in which its person's name cannot stand.
//!
//! A block without a filter is read. So a filter that is missing or damaged costs time, and never hides a mention.

use std::collections::BTreeSet;

use roaring::RoaringTreemap;
use whosent_analysis::Record;
use whosent_evidence::{Hash, Kind};
use whosent_log::{Error, Head, Lane, Ledger};
use whosent_redact::Vocabulary;
use whosent_store::{
    self as store, LogId,
    records::Stored,
    word_filters::{Filter, records_of},
};

use super::{
    bloom,
    mentions::text_of,
    reason::Persons,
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
        let (words, names) = filters_of(ledger, block.log, block.block).await?;
        let seal = |filter: &[u8], which| ledger.keys().encrypt(filter, place(which, block.log, block.block));
        built.push((seal(&words, Filter::Words)?, seal(&names, Filter::Names)?));
    }
    if !unbuilt.is_empty() {
        let mut transaction = ledger.transaction().await?;
        for (block, (words, names)) in unbuilt.iter().zip(built) {
            store::word_filters::save(&mut transaction, block, words, names).await?;
        }
        transaction.commit().await?;
    }
    Ok(unbuilt.len())
}

/// All records but those of the blocks whose filters rule the person out.
pub(super) async fn records_to_read(ledger: &Ledger, log: &Head, traces: &Traces) -> Result<RoaringTreemap, Error> {
    let spellings = spellings_of(traces);
    let may_hold =
        |filter: &[u8]| spellings.iter().any(|terms| terms.iter().all(|&term| bloom::may_hold(filter, term)));
    not_ruled_out(ledger, log, Filter::Words, may_hold).await
}

/// All records but those of the blocks none of whose persons has a name that would be masked in the text.
pub(super) async fn records_of_persons_in(ledger: &Ledger, log: &Head, text: &str) -> Result<RoaringTreemap, Error> {
    let cues = Vocabulary::cues_in(text);
    not_ruled_out(ledger, log, Filter::Names, |filter| cues.iter().any(|&cue| bloom::may_hold(filter, cue))).await
}

async fn not_ruled_out(
    ledger: &Ledger,
    log: &Head,
    which: Filter,
    may_hold: impl Fn(&[u8]) -> bool,
) -> Result<RoaringTreemap, Error> {
    let mut indexes = RoaringTreemap::new();
    indexes.insert_range(0..log.checkpoint.size);
    let rule_out = |block: u64, sealed: &[u8]| {
        if ledger.keys().decrypt(sealed, place(which, log.id, block)).is_some_and(|filter| !may_hold(&filter)) {
            indexes.remove_range(records_of(block));
        }
    };
    store::word_filters::each(&mut ledger.in_lane(Lane::Bulk).connection().await?, log.id, which, rule_out).await?;
    Ok(indexes)
}

/// That of its words, and that of its names.
async fn filters_of(ledger: &Ledger, log: LogId, block: u64) -> Result<(Vec<u8>, Vec<u8>), Error> {
    let mut persons = Persons::default();
    let mut texts = Vocabulary::default();
    let mut exact = Vocabulary::default();
    let add = |stored: &Stored, record: &Record| {
        persons.add(record);
        record.person.iter().for_each(|person| exact.add(&person.subject));
        let vocabulary =
            if record.header.known_kind().is_some_and(Kind::is_about_agents) { &mut texts } else { &mut exact };
        WITH_TEXT
            .iter()
            .filter_map(|&part| text_of(stored, record, part, ledger.keys()))
            .for_each(|text| vocabulary.add(&text));
    };
    search::each_record(ledger, log, records_of(block), add).await?;
    let words = Vec::from_iter(texts.terms().chain(exact.terms().map(|term| term ^ EXACT)));
    let cues = BTreeSet::from_iter(persons.names(ledger).await?.iter().flat_map(|name| Vocabulary::cues_of(name)));
    Ok((bloom::of(&words), bloom::of(&Vec::from_iter(cues))))
}

fn spellings_of(traces: &Traces) -> Vec<Vec<u64>> {
    let subjects = traces.identities.iter().map(|(subject, _)| subject);
    let names = || traces.names.iter().chain(&traces.addresses).chain(subjects.clone());
    let in_texts = names().filter(|name| Vocabulary::is_sought(name)).flat_map(|name| Vocabulary::spellings(name));
    let exact = names().chain(&traces.accounts).flat_map(|name| Vocabulary::spellings(name));
    in_texts.chain(exact.map(|terms| terms.into_iter().map(|term| term ^ EXACT).collect())).collect()
}

fn place(which: Filter, log: LogId, block: u64) -> Hash {
    let of = match which {
        Filter::Words => "word",
        Filter::Names => "name",
    };
    Hash::of(&[format!("{of} filter/{log}/{block}").as_bytes()])
}
