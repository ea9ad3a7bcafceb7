//! The parts that only may be an erased person's. Someone reads each, on record, and then erases or keeps it.

use std::{
    collections::{BTreeMap, BTreeSet},
    ops::Range,
};

use whosent_analysis::Change;
use whosent_evidence::{Kind, PartName};
use whosent_identity::Viewer;
use whosent_log::{Error, Ledger, LogTransaction};
use whosent_store as store;
use whosent_store::{
    Head,
    candidates::{CandidatePart, WaitingCandidates},
    records::{self, Fetch},
};

use super::{
    chosen, listed,
    mentions::text_of,
    queue::{Origin, Target},
    receipt::Erased,
    request_erasure,
};
use crate::{
    model::grant::is_restricted,
    permissions,
    persons::lookups::{self, Purpose},
    read::{Readable, access, texts::persons_of},
};

const RECORDS_PER_READ: u64 = 100;
const CANDIDATES_PER_COMMIT: usize = 100;

/// On each side of the name: enough to tell who is meant, and no more of another person's text.
const CONTEXT_BYTES: usize = 100;

pub struct Candidate {
    pub record: Readable,
    /// Whether a name matched. Otherwise the record names nobody, and is in a session of the person.
    pub is_by_name: bool,
    /// Each part that would go, with the words around the match. They are withheld if the record is restricted.
    pub excerpts: Vec<(PartName, Option<String>)>,
}

/// Each is a list of records that the viewer has read as candidates.
#[derive(Default)]
pub struct Decisions {
    pub erase: Vec<u64>,
    pub keep: Vec<u64>,
}

pub async fn waiting(ledger: &Ledger, by: &Viewer, system: &str) -> Result<Vec<WaitingCandidates>, Error> {
    let head = permissions::governed(ledger, by, system).await?;
    Ok(store::candidates::waiting(&mut ledger.connection().await?, head.id).await?)
}

/// The first hundred that wait. The read is on record before this returns.
pub async fn read(ledger: &Ledger, by: &Viewer, log: &str, request: u64) -> Result<Vec<Candidate>, Error> {
    let head = permissions::governed(ledger, by, log).await?;
    let indexes =
        store::candidates::first_records(&mut ledger.connection().await?, head.id, request, RECORDS_PER_READ).await?;
    if indexes.is_empty() {
        return Err(Error::NotFound(format!("no candidates of request {request} are waiting")));
    }
    let records = access::reader(ledger, by, log).await?.several(indexes.clone()).await?;
    let mut transaction = LogTransaction::about(ledger, &head).await?;
    let marked =
        store::candidates::mark_read(&mut transaction.database, head.id, request, &indexes, by.account_id()).await?;
    let mut places = BTreeMap::<u64, BTreeMap<PartName, Option<Range<usize>>>>::new();
    for CandidatePart { index, part, place } in marked {
        places.entry(index).or_default().insert(part, place);
    }
    let deed = format!(
        "read excerpts of the records {}, as candidates of request {request} to erase",
        listed(&head, &indexes)
    );
    let read = transaction.deed(Kind::Access, Change::CandidatesRead, by.actor(), &deed, None)?;
    lookups::note(&mut transaction, by, read, Purpose::Text, &persons_of(&records)).await?;
    let rows = records::at(&mut transaction.database, head.id, indexes, Fetch::AllParts).await?;
    transaction.commit().await?;
    let candidate = |record: Readable| {
        let stored = rows.iter().find(|stored| record.is_stored_in(stored, &head, ledger.keys()))?;
        let signed = ledger.keys().record(stored)?;
        let places = places.remove(&stored.index)?;
        let excerpt_of = |(&part, place): (&PartName, &Option<Range<usize>>)| {
            let text = text_of(stored, &signed, part, ledger.keys()).filter(|_| !is_restricted(&record));
            (part, text.map(|text| excerpt(&text, place.clone())))
        };
        Some(Candidate {
            is_by_name: places.values().any(Option::is_some),
            excerpts: places.iter().map(excerpt_of).collect(),
            record,
        })
    };
    Ok(records.into_iter().filter_map(candidate).collect())
}

/// Returns a receipt if anything was to be erased.
pub async fn decide(
    ledger: &Ledger,
    by: &Viewer,
    log: &str,
    request: u64,
    decisions: Decisions,
) -> Result<Option<Erased>, Error> {
    let head = permissions::governed(ledger, by, log).await?;
    let Decisions { erase, keep } = decisions;
    let all = BTreeSet::from_iter(erase.iter().chain(&keep).copied());
    if all.is_empty() || all.len() < erase.len() + keep.len() || all.len() as u64 > RECORDS_PER_READ {
        return Err(Error::Invalid(format!("decide on 1 to {RECORDS_PER_READ} candidates, and on each of them once")));
    }
    let read = store::candidates::read_by(&mut ledger.connection().await?, head.id, request, by.account_id()).await?;
    let mut parts: Vec<(u64, String)> =
        read.iter().map(|candidate| (candidate.index, candidate.part.to_string())).collect();
    if let Some(unread) = all.iter().find(|index| parts.iter().all(|(read, _)| read != *index)) {
        return Err(Error::Conflict(format!(
            "record {unread} is not among the candidates that you have read; read them again"
        )));
    }
    chosen::refuse_own_records(ledger, by, &head, &erase).await?;
    parts.retain(|(index, _)| erase.contains(index));
    let mut erased = None;
    if !parts.is_empty() {
        let origin =
            Origin { reason: format!("They were confirmed as candidates of request {request}"), ..Origin::default() };
        let what = format!("parts of the records {}", listed(&head, &erase));
        erased = Some(request_erasure(ledger, by, &head, Target::Parts(parts), &what, origin).await?);
    }
    let mut transaction = LogTransaction::about(ledger, &head).await?;
    store::candidates::delete_decided(&mut transaction.database, head.id, request, &Vec::from_iter(all)).await?;
    if !keep.is_empty() {
        let deed =
            format!("found that the records {} are not about the person of request {request}", listed(&head, &keep));
        transaction.deed(Kind::Erasure, Change::CandidatesKept, by.actor(), &deed, None)?;
    }
    transaction.commit().await.map(|()| erased)
}

pub(super) async fn add(ledger: &Ledger, log: &Head, request: u64, candidates: &[CandidatePart]) -> Result<(), Error> {
    // A commit for each step, so that ingest does not wait for a long list.
    for step in candidates.chunks(CANDIDATES_PER_COMMIT) {
        let mut transaction = ledger.transaction().await?;
        store::candidates::insert(&mut transaction, log.id, request, step).await?;
        transaction.commit().await?;
    }
    Ok(())
}

pub(super) async fn count(ledger: &Ledger, head: &Head, request: u64) -> Result<u64, Error> {
    let waiting = waiting(ledger, &Viewer::operator(), &head.name).await?;
    Ok(waiting.iter().filter(|waiting| waiting.request == request).map(|waiting| waiting.records).sum())
}

fn excerpt(text: &str, place: Option<Range<usize>>) -> String {
    let place = place.unwrap_or(0..CONTEXT_BYTES);
    let end = text.ceil_char_boundary(place.end.saturating_add(CONTEXT_BYTES));
    let start = text.floor_char_boundary(place.start.saturating_sub(CONTEXT_BYTES)).min(end);
    let ellipsis = |is_cut: bool| if is_cut { "…" } else { "" };
    format!("{}{}{}", ellipsis(start > 0), text[start..end].trim(), ellipsis(end < text.len()))
}
