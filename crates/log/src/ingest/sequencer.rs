//! Group commit: whatever is waiting for a log is written as one transaction, with one flush to disk.

use std::{
    collections::{HashMap, VecDeque},
    panic::AssertUnwindSafe,
    sync::{
        Mutex,
        atomic::{AtomicU64, Ordering},
    },
};

use futures::FutureExt;
use tokio::sync::oneshot;
use whosent_store::{Transaction, records};

use super::{Receipt, SignedHeader, link::Links, prepare::Prepared, sessions::MaskedSessions};
use crate::{Budget, Error, Ledger, Share, Source, append::LockedLog, locked};

/// The memory that waiting events may take, over all logs. Past its share of it, a request is refused as busy.
const MAX_WAITING_BYTES: usize = 128 << 20;
/// A group takes no further request once it has this many events, so that the first is not kept waiting.
const EVENTS_PER_GROUP: usize = 1500;

type Answer = Result<Vec<Receipt>, Error>;

pub(crate) struct Queues {
    /// A log has an entry for exactly as long as a task is writing to it.
    waiting: Mutex<HashMap<String, Queue>>,
    room: Budget,
    requests: AtomicU64,
}

/// The requests of each source that has any. Sources take turns, so that one's backlog holds up no other.
type Queue = VecDeque<(String, VecDeque<Request>)>;

struct Request {
    events: Vec<Prepared>,
    answer: oneshot::Sender<Answer>,
    room: Share,
}

impl Default for Queues {
    fn default() -> Self {
        Self { waiting: Mutex::default(), room: Budget::new(MAX_WAITING_BYTES), requests: AtomicU64::new(0) }
    }
}

impl Queues {
    pub(super) async fn submit(&self, ledger: &Ledger, source: &Source, events: Vec<Prepared>) -> Answer {
        let parts = events.iter().flat_map(|event| event.entry.parts.values());
        let mut room = self.room.share_for(source);
        room.grow(events.len() * 1024 + parts.map(|part| part.stored.len()).sum::<usize>())?;
        self.requests.fetch_add(1, Ordering::Relaxed);
        let (answer, answered) = oneshot::channel();
        self.push(ledger, source, Request { events, answer, room });
        answered.await.map_err(Error::internal)?
    }

    fn push(&self, ledger: &Ledger, source: &Source, request: Request) {
        let mut waiting = locked(&self.waiting);
        let queue = waiting.entry(source.system.clone()).or_insert_with(|| {
            // In a task of its own, so that a caller who hangs up cannot cut a shared transaction short.
            tokio::spawn(write_until_idle(ledger.clone(), source.system.clone()));
            Queue::new()
        });
        match queue.iter_mut().find(|(name, _)| *name == source.name) {
            Some((_, requests)) => requests.push_back(request),
            None => queue.push_back((source.name.clone(), [request].into())),
        }
    }

    pub fn waiting_bytes(&self) -> u64 {
        self.room.in_use() as u64
    }

    pub fn requests_so_far(&self) -> u64 {
        self.requests.load(Ordering::Relaxed)
    }

    fn next_group(&self, system: &str) -> Option<Vec<Request>> {
        let mut waiting = locked(&self.waiting);
        let queue = waiting.get_mut(system)?;
        let mut group = Vec::new();
        let mut events = 0;
        while let Some((source, mut requests)) = queue.pop_front_if(|_| events < EVENTS_PER_GROUP) {
            group.extend(requests.pop_front().inspect(|request: &Request| events += request.events.len()));
            queue.extend((!requests.is_empty()).then_some((source, requests)));
        }
        if group.is_empty() {
            waiting.remove(system);
            return None;
        }
        Some(group)
    }
}

async fn write_until_idle(ledger: Ledger, system: String) {
    while let Some(group) = ledger.0.queues.next_group(&system) {
        let (requests, callers): (Vec<_>, Vec<_>) =
            group.into_iter().map(|request| (request.events, (request.answer, request.room))).unzip();
        // If a panic ended this task, the log's queue would have no writer, and every later request would wait for ever.
        let panicked = |_| Err(Error::internal("the log's writer panicked; send the events again"));
        let handle = ledger.clone();
        let log = system.clone();
        let write = async move |transaction| {
            AssertUnwindSafe(commit(&handle, transaction, &log, requests)).catch_unwind().await.unwrap_or_else(panicked)
        };
        let committed = ledger.database().write_on_own_thread(write).await.map_err(Error::from).flatten();
        let answers = committed.unwrap_or_else(|error| vec![Err(error); callers.len()]);
        for ((caller, room), answer) in callers.into_iter().zip(answers) {
            drop(room);
            // A caller who has gone will send again, and be told that these are duplicates.
            let _ = caller.send(answer);
        }
    }
}

/// No state outlives a group: each reads the head under the lock. So a failed commit, a commit whose outcome is
/// unknown, a panic and another process's writes all need no recovery.
async fn commit(
    ledger: &Ledger,
    mut transaction: Transaction,
    system: &str,
    mut requests: Vec<Vec<Prepared>>,
) -> Result<Vec<Answer>, Error> {
    let log = LockedLog::lock(ledger, &mut transaction, system).await?;
    let first_new = log.head().checkpoint.size;
    let sessions = MaskedSessions::settle(&mut transaction, log.head().id, &mut requests).await?;
    let mut links = Links::load(&mut transaction, &log, &requests, ledger.keys()).await?;
    let mut answers: Vec<Answer> = requests.into_iter().map(|request| links.add(request)).collect();
    let (entries, changed) = links.finish();
    records::groups::update(&mut transaction, log.head().id, changed).await?;
    sessions.remember(&mut transaction, log.head().id, first_new, &entries).await?;
    let (_, records) = log.commit_events(transaction, entries).await?;
    for receipt in answers.iter_mut().flatten().flatten().filter(|receipt| receipt.signed.signature.is_empty()) {
        if let Some(record) = receipt.index.checked_sub(first_new).and_then(|at| records.get(at as usize)) {
            receipt.signed = SignedHeader::of(record);
        }
    }
    Ok(answers)
}
