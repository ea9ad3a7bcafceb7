//! Applies the journal's erasures to a database that was restored from before them.

use std::collections::BTreeSet;

use whosent_analysis::{Change, figures::Identity};
use whosent_evidence::{Kind, PartName, RemovalReason};
use whosent_log::{
    Actor, Erasure, ErasureRequest, Error, Ledger, LogTransaction, PointedTarget, Pointer, heads, protection,
};
use whosent_store::{Head, records, system_of};

use super::{
    queue::{self, Origin, QueuedErasure, Target},
    resume, search,
    traces::{self, Traces},
};
use crate::{
    persons::marks,
    removal::{self, Removing},
};

/// Queues it, unless the database has nothing that it is about. Holds and the duty apply as they did.
pub(crate) async fn request_erasure_again(ledger: &Ledger, request: &ErasureRequest) -> Result<Option<String>, Error> {
    let Some(open) = heads::of_open_log(ledger, &request.system).await? else { return Ok(None) };
    let lineage = heads::of_system(ledger, &open).await?;
    let reached = lineage.iter().find(|log| log.checkpoint.origin == request.origin);
    // If the log that it reached is lost whole, every closed one is older than the request.
    let end = reached.map_or((open.id - 1, u64::MAX), |log| (log.id, request.end));
    let target = match (&request.target, reached) {
        (PointedTarget::Person(marks), _) => {
            let person = marks::person_marked(ledger, &mut ledger.connection().await?, &open, marks).await?;
            if person.is_nobody() {
                return Ok(None);
            }
            Target::Person(traces::gather(ledger, &open, &person).await?.into())
        }
        (PointedTarget::Records(pointer), Some(log)) => Target::Records(present(ledger, log, pointer).await?),
        (PointedTarget::Parts(pointer, parts), Some(log)) => {
            let present = present(ledger, log, pointer).await?;
            Target::Parts(parts.iter().filter(|(index, _)| present.contains(index)).cloned().collect())
        }
        (_, None) => return Ok(None),
    };
    if matches!(&target, Target::Records(indexes) if indexes.is_empty())
        || matches!(&target, Target::Parts(parts) if parts.is_empty())
    {
        return Ok(None);
    }
    let queued = queue_again(ledger, &open, target, end).await?;
    Ok(queued.map(|index| format!("in {}, asked for an erasure again, in record {index}", open.name)))
}

/// After a loss, sources send the lost events again, and nothing is left to know an erased person's by but the marks.
pub(crate) async fn queue_returned_persons(ledger: &Ledger, open: &Head) -> Result<(), Error> {
    if open.is_closed() || open.predecessors == 0 {
        return Ok(());
    }
    for (made, request) in protection::erasure_requests(ledger).await? {
        let PointedTarget::Person(marks) = &request.target else { continue };
        if request.system != open.name || request.origin == open.checkpoint.origin {
            continue;
        }
        let person = marks::person_marked_until(ledger, &mut ledger.connection().await?, open, marks, made).await?;
        if person.is_nobody() {
            continue;
        }
        let traces = Traces { until: Some(made), ..traces::gather(ledger, open, &person).await? };
        if !search::run(ledger, open, &traces, u64::MAX).await?.own.is_empty() {
            queue_again(ledger, open, Target::Person(traces.into()), (open.id, u64::MAX)).await?;
        }
    }
    Ok(())
}

/// Those of the records that this database has.
async fn present(ledger: &Ledger, log: &Head, pointer: &Pointer) -> Result<Vec<u64>, Error> {
    Ok(records::removal::having_any(&mut ledger.connection().await?, pointer.within(log), &[PartName::Facts]).await?)
}

/// Returns how many records lost parts. What is gone already is passed over.
pub(crate) async fn repeat_erasures(ledger: &Ledger) -> Result<u64, Error> {
    let heads = heads::all(ledger).await?;
    let heads: Vec<Head> = heads.into_values().collect::<Result<_, _>>()?;
    let log_of = |pointer: &Pointer| heads.iter().find(|head| head.checkpoint.origin == pointer.origin);
    let erasures = ledger.journal().erasures()?;
    let mut erased = 0;
    // The first release pointed at a person's records, so these go first, while those still say who they are.
    for erasure in &erasures {
        if let Erasure::Person(pointers) = erasure
            && let Some(log) = pointers.iter().find_map(log_of)
            && let Some(open) = heads::of_open_log(ledger, system_of(&log.name)).await?
            && let Some(person) = person_at(ledger, &open, &heads, pointers).await?
        {
            // The journal lists each agent's record that was erased. This does the rest: their account, aliases
            // and keys, and their name in grants and incident files.
            queue_again(ledger, &open, person, (0, 0)).await?;
        }
    }
    for erasure in &erasures {
        if let Erasure::Parts(names, pointer) = erasure
            && let Some(head) = log_of(pointer)
        {
            erased += remove_again(ledger, head, names, pointer).await?;
        }
    }
    for head in &heads {
        erased += resume(ledger, head).await?.iter().map(|resumed| resumed.records).sum::<u64>();
    }
    if erased > 0 && !ledger.purge().await? {
        return Err(Error::Conflict(
            "another process is reading the database, so erased bytes are still in its files; stop it and try again"
                .into(),
        ));
    }
    Ok(erased)
}

/// Whoever those records name, unless none of them is left or still names anyone.
async fn person_at(ledger: &Ledger, open: &Head, logs: &[Head], pointers: &[Pointer]) -> Result<Option<Target>, Error> {
    let mut identities = BTreeSet::<Identity>::new();
    for pointer in pointers {
        let Some(log) = logs.iter().find(|log| log.checkpoint.origin == pointer.origin) else { continue };
        // A report that names nobody can show the person of another report, which may be lost.
        identities.extend(records::removal::identities_of(&mut ledger.connection().await?, pointer.within(log)).await?);
    }
    if identities.is_empty() {
        return Ok(None);
    }
    Ok(Some(Target::Person(
        traces::gather(ledger, open, &marks::person_with(ledger, open, identities).await?).await?.into(),
    )))
}

/// Returns the index of the request, unless one that does as much is queued already.
async fn queue_again(ledger: &Ledger, open: &Head, target: Target, end: (i64, u64)) -> Result<Option<u64>, Error> {
    let mut transaction = LogTransaction::begin(ledger, &open.name).await?;
    let does_as_much = |queued: &QueuedErasure| match (&queued.target, &target) {
        (Target::Person(one), Target::Person(other)) => {
            one.identities == other.identities && one.until == other.until && queued.end >= end
        }
        (Target::Records(one), Target::Records(other)) => one == other && queued.end.0 == end.0,
        (Target::Parts(one), Target::Parts(other)) => one == other && queued.end.0 == end.0,
        _ => false,
    };
    if transaction.cases::<QueuedErasure>().await?.iter().any(|(_, queued)| does_as_much(queued)) {
        return Ok(None);
    }
    let deed = "repeated a request to erase, which the restored database lacked";
    let request = transaction.deed(Kind::Erasure, Change::Requested, &Actor::Operator, deed, None)?;
    queue::queue_erasure(&mut transaction, request, target, end, Origin::default()).await?;
    transaction.commit().await.map(|()| Some(request))
}

/// No hold stops it: the erasure was allowed when it was made.
async fn remove_again(ledger: &Ledger, head: &Head, names: &[String], pointer: &Pointer) -> Result<u64, Error> {
    let parts: Vec<PartName> =
        names.iter().map(|name| name.parse()).collect::<Result<_, _>>().map_err(Error::internal)?;
    let indexes = records::removal::having_any(&mut ledger.connection().await?, pointer.within(head), &parts).await?;
    if !indexes.is_empty() {
        let mut transaction = LogTransaction::about(ledger, head).await?;
        let why = "again, since a restore had brought them back";
        removal::remove(
            &mut transaction,
            &Removing { reason: RemovalReason::Erasure, parts: &parts, by: None, ground: None, why },
            &indexes,
        )
        .await?;
        transaction.commit().await?;
    }
    Ok(indexes.len() as u64)
}
