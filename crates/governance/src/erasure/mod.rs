//! Erases a person, or chosen records. What a hold or the duty to keep logs protects is queued until that ends.
//!
//! A request is stored before anything is deleted, and stays until the deleted bytes have left the files. So whoever
//! finds it after a crash can finish it.

mod bloom;
pub mod candidates;
mod chosen;
mod forget;
mod mentions;
pub(crate) mod postponing;
pub(crate) mod preview;
pub(crate) mod queue;
mod reason;
pub(crate) mod receipt;
pub(crate) mod repeat;
mod search;
mod telemetry;
mod traces;
pub mod word_filters;

use std::time::Instant;

use chrono::TimeDelta;
use mentions::Finder;
use postponing::{Postponed, grounds_in_words};
pub use preview::preview;
use queue::{Origin, QueuedErasure, Target};
use receipt::Erased;
use search::{Doomed, batches};
use traces::Traces;
use whosent_analysis::Change;
use whosent_evidence::{Facts, Kind, RemovalReason};
use whosent_identity::{Siem, Viewer, settings};
use whosent_log::{Case, Error, Ledger, LogTransaction, cases, delegation::directives, heads, names::folded};
use whosent_store as store;
use whosent_store::{Engine, Head, LogId, directives::DirectiveFilter, records, system_of};

use crate::{
    model::request::{self, RequestKind},
    permissions,
    persons::PersonQuery,
    removal::{self, Removing},
};

/// Until then, the process that took a request is taken to be still at it.
const TIME_TO_FINISH: TimeDelta = TimeDelta::minutes(2);

pub enum Erasing {
    /// With no `issuer`, only one person may have the subject or the address.
    Person {
        subject: String,
        issuer: Option<String>,
    },
    Records(Vec<u64>),
}

pub async fn erase(
    ledger: &Ledger,
    by: &Viewer,
    system: &str,
    erasing: Erasing,
    reason: &str,
) -> Result<Erased, Error> {
    // Apart from the reason, its records have only numbers.
    let ledger = &ledger.writing_no_names();
    let named = permissions::governed(ledger, by, system).await?;
    match erasing {
        Erasing::Person { subject, issuer } => {
            let head = permissions::governed(ledger, by, system_of(system)).await?;
            erase_person(ledger, by, &head, &PersonQuery { subject, issuer }, reason).await
        }
        Erasing::Records(indexes) => {
            let indexes = chosen::records_to_erase(ledger, by, &named, indexes).await?;
            let origin = Origin { reason: reason::masked(ledger, &named, reason).await?, ..Origin::default() };
            let what = format!("the records {}", listed(&named, &indexes));
            request_erasure(ledger, by, &named, Target::Records(indexes), &what, origin).await
        }
    }
}

/// Newest first, each with the record of its request. They do not say whom they are about.
pub async fn queued(ledger: &Ledger, by: &Viewer, system: &str) -> Result<Vec<(u64, QueuedErasure)>, Error> {
    let head = permissions::system_for(ledger, by, system).await?;
    cases::load(ledger, head.id).await
}

/// Finishes the erasures that a crash or a long read cut short. Those that are postponed wait for a retention run.
pub async fn finish(ledger: &Ledger) -> Result<(), Error> {
    let heads = heads::all_open(ledger).await?;
    for head in heads.into_values().flatten() {
        let queue = cases::load::<QueuedErasure>(ledger, head.id).await?;
        for (request, queued) in queue.into_iter().rev() {
            let can_go_on = queued.postponed.is_empty() || queued.postponed.contains(&Postponed::Telemetry);
            let is_due = (can_go_on || queued.owes_purge) && queued.requested.plus(TIME_TO_FINISH) <= ledger.now();
            // While a long read lasts, each try would only go through the whole database once more.
            if is_due && ledger.database().empty_write_ahead_log().await? {
                carry_out(ledger, None, &head, request, queued).await?;
            }
        }
    }
    Ok(())
}

pub(crate) async fn resume(ledger: &Ledger, head: &Head) -> Result<Vec<Erased>, Error> {
    let queue = cases::load(ledger, head.id).await?;
    let mut advanced = Vec::new();
    for (request, queued) in queue.into_iter().rev() {
        let erased = carry_out(ledger, None, head, request, queued).await?;
        advanced.extend((erased.records > 0 || erased.postponed.is_empty()).then_some(erased));
    }
    Ok(advanced)
}

async fn erase_person(
    ledger: &Ledger,
    by: &Viewer,
    head: &Head,
    query: &PersonQuery,
    reason: &str,
) -> Result<Erased, Error> {
    let typed = Some(ledger.keys().identify(&["erasure", &folded(&query.to_string())]));
    let traces = match traces::person_to_erase(ledger, by, head, query).await {
        Err(unknown @ Error::NotFound(_)) => {
            // An earlier try may have been cut short after it took their last record.
            let queue = cases::load::<QueuedErasure>(ledger, head.id).await?;
            let (request, queued) =
                queue.into_iter().find(|(_, queued)| queued.origin.typed == typed).ok_or(unknown)?;
            return carry_out(ledger, Some(by), head, request, queued).await;
        }
        traces => traces?,
    };
    let mut reason = reason::masked(ledger, head, reason).await?;
    Finder::new(&traces).forget_in(&mut reason);
    let subject_request = request::open_request_of(ledger, RequestKind::Erasure, head, &traces.selection()).await?;
    let similar = traces::similar_persons(ledger, head, query, &traces).await?;
    let origin = Origin { reason, subject_request, typed };
    let mut erased = request_erasure(ledger, by, head, Target::Person(traces.into()), "a person", origin).await?;
    erased
        .remains
        .extend(similar.iter().map(|other| format!("perhaps the records of {other}, if that is the same person")));
    Ok(erased)
}

/// `reached` is the log of the chosen records, or for a person the open one.
async fn request_erasure(
    ledger: &Ledger,
    by: &Viewer,
    reached: &Head,
    target: Target,
    what: &str,
    origin: Origin,
) -> Result<Erased, Error> {
    let mut transaction = LogTransaction::begin(ledger, system_of(&reached.name)).await?;
    let answering =
        origin.subject_request.map(|number| format!(", for data subject request {number}")).unwrap_or_default();
    let deed = format!("asked to erase {what}{answering}. Reason: {}", origin.reason);
    let request = transaction.deed(Kind::Erasure, Change::Requested, by.actor(), &deed, None)?;
    queue::protect_erasure(&mut transaction, reached, request, &target).await?;
    let queued = queue::queue_erasure(&mut transaction, request, target, (reached.id, request), origin).await?;
    let head = transaction.commit_for_head().await?;
    carry_out(ledger, Some(by), &head, request, queued).await
}

async fn carry_out(
    ledger: &Ledger,
    by: Option<&Viewer>,
    head: &Head,
    request: u64,
    mut queued: QueuedErasure,
) -> Result<Erased, Error> {
    let Origin { reason, subject_request, .. } = queued.origin.clone();
    let mut erased = Erased { request, reason, subject_request, ..Erased::default() };
    // Asked before the head is read, so that the head has whatever was let go.
    erased.postponed.extend(telemetry::is_waiting(ledger, &head.name, &queued).await?.then_some(Postponed::Telemetry));
    let head = &heads::named(ledger, &head.name).await?;
    let listed = if queued.has_listed_candidates { queued.end } else { (0, 0) };
    telemetry::catch_up(ledger, head, &mut queued).await?;
    match &queued.target {
        Target::Person(traces) => remove_person(ledger, by, head, traces, &queued, listed, &mut erased).await?,
        Target::Bytes(remains) => erased.remains.clone_from(remains),
        chosen => {
            let lineage = heads::of_system(ledger, head).await?;
            for log in lineage.iter().filter(|log| log.id == queued.end.0) {
                let doomed = chosen::still_stored(ledger, log, chosen).await?;
                remove_unless_kept(ledger, by, log, &doomed, &queued, &mut erased).await?;
                removal::note_names(ledger, head, &Vec::from_iter(doomed.into_keys().flatten())).await?;
            }
        }
    }
    conclude(ledger, by, head, queued, &mut erased).await?;
    erased.candidates = candidates::count(ledger, head, request).await?;
    erased.beyond_reach = beyond_reach(ledger, head).await?;
    Ok(erased)
}

/// Tells the register and the log what was done, and has the deleted bytes leave the files.
async fn conclude(
    ledger: &Ledger,
    by: Option<&Viewer>,
    head: &Head,
    mut queued: QueuedErasure,
    erased: &mut Erased,
) -> Result<(), Error> {
    let request = erased.request;
    let is_postponed = !erased.postponed.is_empty();
    let has_new_grounds = erased.postponed != queued.postponed;
    if erased.records > 0 || has_new_grounds || !queued.has_listed_candidates {
        let outcome = erased.outcome(&head.title);
        let erasure = Some((head.name.clone(), request));
        request::add_erasure(ledger, by.unwrap_or(&Viewer::automatic()), erased.subject_request, outcome, erasure)
            .await?;
    }
    queued.postponed.clone_from(&erased.postponed);
    queued.has_listed_candidates = true;
    queued.owes_purge |= erased.records > 0 || !is_postponed;
    if !is_postponed {
        queued.target = Target::Bytes(erased.remains.clone());
    }
    note_progress(ledger, head, request, &queued, is_postponed && has_new_grounds).await?;
    if !queued.owes_purge {
        return Ok(());
    }
    erased.is_unfinished = !ledger.purge().await?;
    erased.is_complete = !erased.is_unfinished && !is_postponed;
    match erased.is_complete {
        true => note_completion(ledger, head, request).await,
        false => {
            note_progress(ledger, head, request, &QueuedErasure { owes_purge: erased.is_unfinished, ..queued }, false)
                .await
        }
    }
}

/// `listed` is the log and the index up to which candidates have been listed.
async fn remove_person(
    ledger: &Ledger,
    by: Option<&Viewer>,
    head: &Head,
    traces: &Traces,
    queued: &QueuedErasure,
    listed: (LogId, u64),
    erased: &mut Erased,
) -> Result<(), Error> {
    let lineage = heads::of_system(ledger, head).await?;
    let traces = &traces::with_present_records(ledger, &lineage, traces.clone()).await?;
    let (last, end) = queued.end;
    let is_whole_person = traces.until.is_none();
    if is_whole_person && head.id <= last {
        // The person's directives end even where their records must stay for now.
        let given_before = DirectiveFilter {
            system: Some(&head.name),
            before: Some(end),
            given_by: Some(&traces.identities),
            ..DirectiveFilter::default()
        };
        directives::revoke_where(ledger, by.unwrap_or(&Viewer::operator()).actor(), given_before).await?;
    }
    let mut of_staff = Vec::new();
    for log in &lineage {
        let end = if log.id < last {
            u64::MAX
        } else if log.id == last {
            end
        } else {
            0
        };
        let mut found = search::run(ledger, log, traces, end).await?;
        if is_whole_person && (!queued.has_listed_candidates || listed < queued.end) {
            found.candidates.retain(|candidate| (log.id, candidate.index) >= listed);
            candidates::add(ledger, log, erased.request, &found.candidates).await?;
        }
        remove_unless_kept(ledger, by, log, &found.own, queued, erased).await?;
        remove_unless_kept(ledger, by, log, &found.addressing, queued, erased).await?;
        of_staff.push((log, found.of_staff));
    }
    if !erased.postponed.is_empty() || !is_whole_person {
        return forget::forget_names(ledger, head, traces).await;
    }
    for (log, doomed) in &of_staff {
        remove_unless_kept(ledger, by, log, doomed, queued, erased).await?;
    }
    erased.remains = forget::person(ledger, by, head, traces).await?;
    Ok(())
}

/// Holds and the duty are read under the log's lock, for each batch.
async fn remove_unless_kept(
    ledger: &Ledger,
    by: Option<&Viewer>,
    head: &Head,
    doomed: &Doomed,
    queued: &QueuedErasure,
    erased: &mut Erased,
) -> Result<(), Error> {
    let why = format!("for request {} to erase", erased.request);
    let ground = Some(erased.request);
    for (parts, batch) in batches(doomed) {
        let mut transaction = LogTransaction::about(ledger, head).await?;
        let began = Instant::now();
        let free = postponing::unprotected(
            ledger,
            &mut transaction.database,
            head,
            batch,
            &queued.postponed,
            &mut erased.postponed,
        )
        .await?;
        if !free.is_empty() {
            let by = by.and_then(Viewer::person);
            let removing = Removing { reason: RemovalReason::Erasure, parts, by, ground, why: &why };
            erased.removals.push(removal::remove(&mut transaction, &removing, &free).await?);
            erased.records += free.len() as u64;
            transaction.commit().await?;
            store::make_way(began).await;
        }
    }
    Ok(())
}

async fn note_progress(
    ledger: &Ledger,
    head: &Head,
    request: u64,
    queued: &QueuedErasure,
    is_postponed_anew: bool,
) -> Result<(), Error> {
    let mut transaction = LogTransaction::begin(ledger, &head.name).await?;
    // Another process may have finished it meanwhile.
    if !transaction.cases::<QueuedErasure>().await?.iter().any(|(index, _)| *index == request) {
        return Ok(());
    }
    if is_postponed_anew {
        let grounds = grounds_in_words(&queued.postponed);
        let text =
            format!("The erasure of request {request} is refused for now, and queued. Records are kept by {grounds}.");
        push_step(&mut transaction, request, Change::Postponed, &text)?;
    }
    transaction.save(request, queued).await?;
    transaction.commit().await
}

async fn note_completion(ledger: &Ledger, head: &Head, request: u64) -> Result<(), Error> {
    let mut transaction = LogTransaction::begin(ledger, &head.name).await?;
    if store::cases::delete(&mut transaction.database, head.id, QueuedErasure::KIND, request).await? {
        push_step(
            &mut transaction,
            request,
            Change::Completed,
            &format!("The erasure of request {request} is complete."),
        )?;
    }
    transaction.commit().await
}

async fn beyond_reach(ledger: &Ledger, head: &Head) -> Result<Vec<String>, Error> {
    let has_exports = records::has_any_of_kind(&mut ledger.connection().await?, head, Kind::Export).await?;
    let is_forwarded = settings::all::<Siem>(ledger).await?.iter().any(|siem| siem.gets(&head.name));
    let places = [
        (true, "backups that were made before now, until they expire"),
        (has_exports, "the files of earlier exports, each of which is a record that names its taker"),
        (is_forwarded, "what was forwarded to a SIEM, until it is deleted there"),
        (
            ledger.database().engine() == Engine::Postgres,
            "PostgreSQL's own files, until VACUUM FULL has run and its WAL is recycled",
        ),
    ];
    Ok(places.into_iter().filter(|&(applies, _)| applies).map(|(_, place)| place.into()).collect())
}

fn push_step(transaction: &mut LogTransaction, request: u64, change: Change, text: &str) -> Result<(), Error> {
    let facts = Facts { change: Some(change.to_string()), refs: vec![request], ..Facts::default() };
    transaction.push(transaction.entry(Kind::Erasure, facts, None, text)?);
    Ok(())
}

/// What follows "the records".
fn listed(log: &Head, indexes: &[u64]) -> String {
    let numbers = indexes.iter().map(u64::to_string).collect::<Vec<_>>().join(", ");
    let closed = if log.is_closed() { format!(" of the closed log {}", log.name) } else { String::new() };
    format!("{numbers:.500}{closed}")
}
