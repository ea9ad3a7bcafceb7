//! Verifies all that is stored: each log as a bundle with every part, and then what a bundle does not carry.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;
use roaring::RoaringTreemap;
use whosent_analysis::{Absence, Change, Record};
use whosent_evidence::{
    Facts, Header, Kind, PartName, RemovalReason,
    bundle::{self, Anchor, Line, Run},
    merkle::Frontier,
    verify::{BundleVerifier, Expected, SignatureBatch},
};
use whosent_store as store;
use whosent_store::{
    Head,
    records::{self, Columns, Fetch, OPEN_PARTS, RemovedPart, Stored},
};

use crate::{
    Error, Ledger, affected,
    anchoring::anchors_for,
    append::{log_key, signed_tree},
    heads::{self, ADMIN_LOG, is_admin_log},
    macs, search,
};

const RECORDS_PER_QUERY: u64 = 512;
const MAX_FAULTS: usize = 100;

#[derive(Debug)]
pub struct LogCheck {
    pub name: String,
    pub records: u64,
    /// In the order of the log. Empty if it is sound.
    pub faults: Vec<Fault>,
}

#[derive(Debug, PartialEq)]
pub struct Fault {
    /// One of the verifier's checks, or `store`.
    pub check: String,
    pub index: Option<u64>,
    pub message: String,
}

/// The records that lack a part, for a reason.
type Claims = BTreeMap<(PartName, RemovalReason), RoaringTreemap>;

struct Checker<'a> {
    ledger: &'a Ledger,
    verifier: BundleVerifier,
    tree: Frontier,
    /// After one altered header every later subtree differs, which is not worth reporting again.
    hashes_agree: bool,
    logs_created: usize,
    /// By the removal that their rows name, until that is read.
    unaccounted: BTreeMap<Option<u64>, Claims>,
    faults: Vec<Fault>,
}

/// `progress` is told how many records are done, and how many there are.
pub async fn run(ledger: &Ledger, progress: impl Fn(u64, u64)) -> Result<Vec<LogCheck>, Error> {
    let heads = heads::all(ledger).await?;
    let total = heads.values().flatten().map(|head| head.checkpoint.size).fold(0, u64::saturating_add);
    let logs = heads.len();
    let mut created = 0;
    let mut checks = Vec::new();
    let mut done = 0_u64;
    for (name, head) in heads {
        let records = head.as_ref().map_or(0, |head| head.checkpoint.size);
        let (faults, logs_created) = match head {
            Ok(head) => check_log(ledger, &head, |read| progress(done.saturating_add(read), total)).await?,
            Err(error) => (vec![Fault::of_store(None, &error.to_string())], 0),
        };
        created += if is_admin_log(&name) { logs_created } else { 0 };
        done = done.saturating_add(records);
        checks.push(LogCheck { name, records, faults });
    }
    // A log that was deleted whole leaves no other trace.
    let can_tell = checks.iter().all(|log| !is_admin_log(&log.name) || log.faults.is_empty());
    if let Some(admin) = checks.iter_mut().find(|log| log.name == ADMIN_LOG && can_tell && created != logs) {
        let message = format!("it records that {created} logs were created, and the store holds {logs}");
        admin.faults.push(Fault::of_store(None, &message));
    }
    if let Some(admin) = checks.iter_mut().find(|log| log.name == ADMIN_LOG) {
        let fault = |row: String| Fault::of_store(None, &format!("Whosent did not write {row}, and ignores it"));
        admin.faults.extend(macs::forged(ledger).await?.into_iter().take(MAX_FAULTS).map(fault));
    }
    Ok(checks)
}

/// Also returns how many logs it records the creation of.
async fn check_log(ledger: &Ledger, head: &Head, progress: impl Fn(u64)) -> Result<(Vec<Fault>, usize), Error> {
    let anchors = anchors_for(&mut ledger.connection().await?, head, 0).await?;
    let mut checker = Checker::new(ledger, head, anchors.into_iter().map(|(_, anchor)| anchor).collect())?;
    let mut last = None;
    for from in (0..head.checkpoint.size).step_by(RECORDS_PER_QUERY as usize) {
        let to = head.checkpoint.size.min(from + RECORDS_PER_QUERY);

        // A report that arrives meanwhile changes the columns of its group, so both are read at one moment.
        let mut snapshot = ledger.database().snapshot().await?;
        let mut rows = records::between(&mut snapshot, head.id, from..to, Fetch::AllParts).await?;
        let others = records::groups::others(&mut snapshot, head.id, &rows).await?;
        let misfiled = affected::first_misfiled(&mut snapshot, head.id, &rows).await?;
        let unfound = search::index::first_misfiled(&mut snapshot, ledger.keys(), head.id, from..to, &rows).await?;
        drop(snapshot);
        if unfound.is_some() {
            checker.fault(unfound, "the search index differs from its words");
        }
        if misfiled.is_some() {
            checker.fault(misfiled, "the index of affected persons differs from its about part");
        }
        checker.read(&rows, &others)?;
        if let Some(index) = store::event_index::first_missing(&mut ledger.connection().await?, head.id, &rows).await? {
            checker.fault(Some(index), "the index of events lacks it, so a repeat of it would be stored again");
        }
        last = rows.pop();
        progress(to);
        // With no rows the verifier has nothing to stop at, and an altered head can claim any size.
        if last.is_none() || checker.verifier.has_stopped() || checker.faults.len() >= MAX_FAULTS {
            break;
        }
    }
    if let Err(error) = signed_tree(ledger, head) {
        checker.fault(None, &error.to_string());
    }
    if last
        .filter(|last| last.index + 1 == head.checkpoint.size)
        .is_some_and(|last| (last.header.leaf_hash(), last.recorded) != (head.last_leaf, head.last_recorded))
    {
        checker.fault(None, "the log's head does not describe its last record");
    }
    if let Some(index) = first_unsigned_row(ledger, head).await? {
        checker.fault(Some(index), "it is stored beyond the newest checkpoint");
    }
    if records::has_negative_index(&mut ledger.connection().await?, head.id).await? {
        checker.fault(None, "a row is stored before the first record");
    }
    // A removal that was written meanwhile is beyond this head, so the log is read again up to the new one.
    if let Some((&Some(removal), _)) = checker.unaccounted.range(Some(head.checkpoint.size)..).next() {
        let newer = heads::named(ledger, &head.name).await?;
        if removal < newer.checkpoint.size {
            return Box::pin(check_log(ledger, &newer, progress)).await;
        }
    }
    if let Some(claims) = checker.unaccounted.remove(&None) {
        checker.settle(claims, &removals_since_closing(ledger, head).await?);
    }
    let created = checker.logs_created;
    let mut faults = checker.finish();
    if faults.is_empty() && !store::tallies::agree(&mut ledger.database().snapshot().await?, &head.name).await? {
        faults.push(Fault::of_store(None, "the counts that pages show differ from its records"));
    }
    Ok((faults, created))
}

/// The removals' signatures are checked with the logs that hold them.
async fn removals_since_closing(ledger: &Ledger, head: &Head) -> Result<Vec<Facts>, Error> {
    let mut connection = ledger.connection().await?;
    let mut removals = Vec::new();
    for later in store::logs::of_system(&mut connection, head).await?.iter().filter(|log| log.id > head.id) {
        let rows = records::of_kind(&mut connection, later.id, Kind::Succession).await?;
        let facts = rows.iter().filter_map(|row| row.record_without_summary()?.facts);
        removals.extend(facts.filter(|facts| facts.resource.as_ref() == Some(&head.checkpoint.origin)));
    }
    Ok(removals)
}

/// Goes by the head as it is now, since a server may have appended meanwhile.
async fn first_unsigned_row(ledger: &Ledger, head: &Head) -> Result<Option<u64>, Error> {
    let mut connection = ledger.connection().await?;
    let last = records::last_index(&mut connection, head.id).await?;
    let size = store::logs::named(&mut connection, &head.name).await?.checkpoint.size;
    Ok(last.filter(|&last| last >= size).map(|_| size))
}

impl std::fmt::Display for Fault {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let record = self.index.map(|index| format!("record {index}: ")).unwrap_or_default();
        write!(f, "{}: {record}{}", self.check, self.message)
    }
}

impl Fault {
    fn of_store(index: Option<u64>, message: &str) -> Self {
        Self { check: "store".into(), index, message: message.into() }
    }
}

impl<'a> Checker<'a> {
    fn new(ledger: &'a Ledger, head: &Head, anchors: Vec<Anchor>) -> Result<Self, Error> {
        let own: Vec<_> =
            ledger.keys().public_keys()?.iter().flat_map(|key| log_key(&head.checkpoint.origin, key)).collect();
        let key = own.iter().find(|key| key.to_string() == head.key).or(own.first()).cloned();
        let verifier = BundleVerifier::new(Expected { key, ..Expected::default() });
        let mut checker = Self {
            ledger,
            verifier,
            tree: Frontier::default(),
            hashes_agree: true,
            logs_created: 0,
            unaccounted: BTreeMap::new(),
            faults: Vec::new(),
        };
        let run = Run {
            first: 0,
            last: head.checkpoint.size.saturating_sub(1),
            from: None,
            to: None,
            withholds_outside: false,
        };
        checker.feed(&bundle::Head {
            bundle: bundle::VERSION.into(),
            key: head.key.clone(),
            checkpoint: head.note.clone(),
            anchors,
            // A closed log's later removals are in its successor, which the verifier does not see and `settle` does.
            run: (!head.is_closed()).then_some(run),
        })?;
        Ok(checker)
    }

    /// `others` are the rest of the groups that these rows are in.
    fn read(&mut self, rows: &[Stored], others: &[Stored]) -> Result<(), Error> {
        let mut records = Vec::new();
        // An altered part is reported at its own record, and not again at each of its group.
        let mut damaged = BTreeSet::new();
        for row in rows.iter().chain(others) {
            let record = row.record_without_summary();
            damaged.extend(record.as_ref().is_none_or(Record::is_damaged).then_some(row.group));
            records.extend(record);
        }
        let columns = records::groups::derive(records);
        for stored in rows {
            let Ok(header) = stored.header.parse() else {
                // The verifier reports a header that cannot be read.
                self.feed(&Line::Record(stored.line(&[])))?;
                continue;
            };
            let parts = self.ledger.keys().open_parts(stored, &header, &OPEN_PARTS);
            let record = stored.record(header, &parts, |_, _| Absence::Unexplained);
            let mut line = stored.line(&parts);
            let due = columns.get(&stored.index).filter(|_| !damaged.contains(&stored.group));
            self.compare_derived(stored, &record, due);
            self.account_for_parts(stored, &record);
            line.parts.extend(self.decrypt_parts(stored, &record.header));
            self.feed(&Line::Record(line))?;
        }
        let batches: Vec<SignatureBatch> = std::iter::from_fn(|| self.verifier.take_batch()).collect();
        for checked in batches.par_iter().map(SignatureBatch::check).collect::<Vec<_>>() {
            self.verifier.settle(checked);
        }
        Ok(())
    }

    fn compare_derived(&mut self, stored: &Stored, record: &Record, columns: Option<&Columns>) {
        let hashes: Vec<u8> = self.tree.push(1, record.leaf_hash).iter().flatten().flat_map(|hash| hash.0).collect();
        if self.hashes_agree && hashes != stored.hashes {
            self.hashes_agree = false;
            self.fault(Some(stored.index), "its stored tree hashes do not follow from the headers");
        }
        let facts = record.facts.clone().unwrap_or_default();
        self.logs_created += usize::from(record.header.is(Kind::System) && Change::of(&facts) == Some(Change::Created));
        let Header { index, recorded, occurred, .. } = &record.header;
        let repeats_header = (index, recorded, occurred) == (&stored.index, &stored.recorded, &stored.occurred);
        let agrees = repeats_header && columns.is_none_or(|columns| *columns == stored.columns);
        if !agrees && !record.is_damaged() {
            self.fault(Some(stored.index), "its search columns differ from its signed content");
        }
    }

    fn account_for_parts(&mut self, stored: &Stored, record: &Record) {
        for name in record.header.parts.keys() {
            let part = name.parse::<PartName>().ok();
            match stored.removed.iter().copied().find(|removed| Some(removed.part) == part) {
                None if part.is_some_and(|part| stored.parts.contains_key(&part)) => {}
                None => self.fault(Some(stored.index), &gone(name)),
                Some(removed) if stored.parts.contains_key(&removed.part) => {
                    self.fault(
                        Some(stored.index),
                        &format!("its {name} part is marked as removed, and is still there"),
                    );
                }
                Some(RemovedPart { part, reason, removal }) => {
                    self.unaccounted
                        .entry(removal)
                        .or_default()
                        .entry((part, reason))
                        .or_default()
                        .insert(stored.index);
                }
            }
        }
        let claims = self.unaccounted.remove(&Some(stored.index)).unwrap_or_default();
        self.settle(claims, if record.header.is(Kind::Removal) { record.facts.as_slice() } else { &[] });
    }

    fn settle(&mut self, claims: Claims, removals: &[Facts]) {
        for ((part, reason), mut indexes) in claims {
            let is_of_these = |facts: &&Facts| facts.reason == Some(reason) && facts.parts.contains(&part.to_string());
            for &(first, last) in removals.iter().filter(is_of_these).flat_map(|facts| &facts.ranges) {
                indexes.remove_range(first..=last);
            }
            indexes.iter().take(MAX_FAULTS).for_each(|index| self.fault(Some(index), &gone(part.as_str())));
        }
    }

    fn decrypt_parts(&mut self, stored: &Stored, header: &Header) -> Vec<(String, whosent_evidence::Part)> {
        let mut parts = Vec::new();
        for &name in stored.parts.keys().filter(|name| !OPEN_PARTS.contains(name)) {
            match self.ledger.keys().decrypt_part(stored, name, header) {
                Some(part) => parts.push((name.to_string(), part)),
                None => self.fault(Some(stored.index), &format!("its encrypted {name} part was altered")),
            }
        }
        parts
    }

    fn feed(&mut self, line: &impl serde::Serialize) -> Result<(), Error> {
        self.verifier.feed(&serde_json::to_vec(line).map_err(Error::internal)?);
        self.verifier.feed(b"\n");
        Ok(())
    }

    fn fault(&mut self, index: Option<u64>, message: &str) {
        self.faults.push(Fault::of_store(index, message));
    }

    fn finish(mut self) -> Vec<Fault> {
        std::mem::take(&mut self.unaccounted).into_values().for_each(|claims| self.settle(claims, &[]));
        let failures = self.verifier.finish().failures.into_iter();
        let mut faults: Vec<Fault> = failures
            .map(|failure| Fault {
                check: failure.check.to_string(),
                index: failure.index,
                message: failure.problem.to_string(),
            })
            .chain(self.faults)
            .collect();
        faults.sort_by_key(|fault| fault.index.unwrap_or(u64::MAX));
        faults.truncate(MAX_FAULTS);
        faults
    }
}

fn gone(part: &str) -> String {
    format!("its {part:.40} part is gone, and no removal accounts for it")
}
