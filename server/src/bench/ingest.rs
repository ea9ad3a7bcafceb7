use std::{ops::Range, time::Instant};

use anyhow::{Result, ensure};
use futures::{StreamExt, TryStreamExt, stream};
use whosent_log::Secret;

use super::{
    process::Server,
    results::{Figure, Row, per_second},
    subject::{SYSTEM, Subject, add_system},
};
use crate::commands::progress_bar;

pub const BATCH: u64 = 500;
const BATCH_CONNECTIONS: usize = 4;
const SINGLE_CONNECTIONS: usize = 64;

/// A server, and the key to send to it with.
type Way<'a> = (&'a Server, &'a Secret);

/// Returns the events stored in a second.
pub async fn in_batches(subject: &Subject, numbers: Range<u64>) -> Result<f64> {
    send(subject, &[SYSTEM], &[(&subject.server, &subject.ingest_key)], numbers, (BATCH, BATCH_CONNECTIONS)).await
}

pub async fn singly(subject: &Subject, count: u64) -> Result<f64> {
    let key = add_system(&subject.ledger, "singles").await?;
    send(subject, &["singles"], &[(&subject.server, &key)], 0..count, (1, SINGLE_CONNECTIONS)).await
}

/// `on_sqlite` is the rate of batches there.
pub async fn on_several_servers(subject: &Subject, count: u64, on_sqlite: Figure) -> Result<()> {
    let first = &subject.server;
    let second = &Server::start(subject.command()?).await?;
    let alone = Figure::Rate(in_batches(subject, 0..count).await?);
    Row::new("PostgreSQL: batches, one server", alone).beside(on_sqlite).print()?;
    let [shared, left, right] = ["shared", "left", "right"];
    let ledger = &subject.ledger;
    let batches = (BATCH, BATCH_CONNECTIONS);
    let keys = [add_system(ledger, shared).await?, add_system(ledger, left).await?, add_system(ledger, right).await?];
    let rate = send(subject, &[shared], &[(first, &keys[0]), (second, &keys[0])], 0..count, batches).await?;
    Row::new("PostgreSQL: batches, two servers, one system", Figure::Rate(rate)).beside(alone).print()?;
    let rate = send(subject, &[left, right], &[(first, &keys[1]), (second, &keys[2])], 0..count, batches).await?;
    Row::new("PostgreSQL: batches, two servers, two systems", Figure::Rate(rate)).beside(alone).print()?;
    Row::new("PostgreSQL: single events, 64 connections", Figure::Rate(singly(subject, count / 5).await?)).print()
}

/// Requests take the ways in turn.
async fn send(
    subject: &Subject,
    systems: &[&str],
    ways: &[Way<'_>],
    numbers: Range<u64>,
    (per_request, connections): (u64, usize),
) -> Result<f64> {
    let stored = async || {
        stream::iter(systems).then(|system| subject.size_of(system)).try_fold(0, async |sum, size| Ok(sum + size)).await
    };
    let count = numbers.end - numbers.start;
    let end = numbers.end;
    let before = stored().await?;
    let bar = progress_bar(count);
    let start = Instant::now();
    let request = async |(first, &(server, key)): (u64, &Way<'_>)| {
        let post = subject.client.post(format!("{}/v1/events", server.address)).bearer_auth(key.expose());
        let answer = post.body(subject.events.batch(first..end.min(first + per_request))).send().await?;
        let status = answer.status();
        let body = answer.text().await?;
        ensure!(status.is_success(), "the server answered {status}: {body}");
        ensure!(!body.contains(r#""duplicate":true"#), "the server took a new event for a duplicate");
        bar.inc(per_request);
        Ok(())
    };
    let requests = stream::iter(numbers.step_by(per_request as usize).zip(ways.iter().cycle()));
    requests.map(Ok).try_for_each_concurrent(connections, &request).await?;
    let time = start.elapsed();
    bar.finish_and_clear();
    let added = stored().await? - before;
    // Findings add records of their own.
    ensure!(added >= count, "{count} events were acknowledged, and {added} records were added");
    Ok(per_second(count, time))
}
