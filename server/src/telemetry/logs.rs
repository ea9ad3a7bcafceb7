//! Records log records. A sub-agent's do not say where it stands, so what other records say of that is remembered.

use std::collections::{BTreeMap, BTreeSet};

use chrono::TimeDelta;
use serde::{Deserialize, Serialize};
use whosent_analysis::event::Event;
use whosent_log::{
    Error, Ledger, Source, Ticket,
    ingest::{self, pending_spans},
    tickets,
};
use whosent_transcripts::otlp::{LogRecord, Reading, Thread, Threads};

use super::traces::{held, piece};

/// A session may be taken up again after a holiday.
const REMEMBERED_FOR: TimeDelta = TimeDelta::days(30);

/// A record that is held like a span, under its thread in the place of a trace.
#[derive(Serialize, Deserialize)]
pub(super) struct Waiting {
    log: LogRecord,
}

#[derive(Serialize, Deserialize)]
struct Remembered(Thread);

impl Ticket for Remembered {
    const KIND: &str = "thread";
}

pub(super) async fn record(
    ledger: &Ledger,
    source: &Source,
    mut records: Vec<LogRecord>,
    told: Threads,
) -> Result<(), Error> {
    let mut threads = Threads::default();
    let named = told.0.iter().flat_map(|(id, thread)| [Some(id.as_str()), thread.parent.as_deref()]).flatten();
    recall(ledger, source, named.chain(records.iter().filter_map(LogRecord::thread)), &mut threads).await?;
    let mut events = Vec::new();
    let mut unsettled = BTreeMap::<String, Vec<Waiting>>::new();
    let new_records = records.len();
    for (id, thread) in told.0 {
        if threads.learn(id.clone(), thread) {
            let known = Remembered(threads.0.get(&id).cloned().unwrap_or_default());
            tickets::keep(ledger, &key(source, &id), &known, ledger.now().plus(REMEMBERED_FOR)).await?;
            let waiting = pending_spans::find(ledger, source, &queue(&id)).await?;
            records.extend(waiting.iter().flat_map(held::<Waiting>).flatten().map(|waiting| waiting.log));
        }
    }
    // Those that waited came first.
    for (at, record) in records.iter().enumerate().skip(new_records).chain(records.iter().enumerate().take(new_records))
    {
        let reading = record.reading(&threads);
        if reading != Reading::Premature {
            events.extend(record.events(&threads));
        }
        if let Some(thread) = record.thread().filter(|_| reading != Reading::Settled && at < new_records) {
            unsettled.entry(queue(thread)).or_default().push(Waiting { log: record.clone() });
        }
    }
    pending_spans::add(
        ledger,
        source,
        unsettled.into_iter().map(|(queue, records)| piece(queue, false, &records)).collect(),
    )
    .await?;
    if !events.is_empty() {
        ingest::record(ledger, source, events).await?;
    }
    Ok(())
}

/// With whatever is known of their agents by now.
pub(super) async fn events_after_waiting(
    ledger: &Ledger,
    source: &Source,
    waiting: Vec<Waiting>,
) -> Result<Vec<Event>, Error> {
    let mut threads = Threads::default();
    recall(ledger, source, waiting.iter().filter_map(|one| one.log.thread()), &mut threads).await?;
    Ok(waiting.iter().flat_map(|one| one.log.events(&threads)).collect())
}

/// Adds what is remembered of those threads, and of those above them.
fn recall<'a>(
    ledger: &'a Ledger,
    source: &'a Source,
    ids: impl Iterator<Item = &'a str>,
    threads: &'a mut Threads,
) -> impl Future<Output = Result<(), Error>> + Send + 'a {
    let mut asked: BTreeSet<String> = ids.map(Into::into).collect();
    let mut due = Vec::from_iter(asked.clone());
    async move {
        while let Some(id) = due.pop() {
            if let Some(Remembered(thread)) = tickets::find(ledger, &key(source, &id)).await? {
                due.extend(thread.parent.clone().filter(|parent| asked.insert(parent.clone())));
                threads.learn(id, thread);
            }
        }
        Ok(())
    }
}

fn key(source: &Source, thread: &str) -> String {
    format!("{}\n{}\n{thread}", source.system(), source.name())
}

fn queue(thread: &str) -> String {
    format!("thread {thread}")
}
