//! Ways to send events, and to time a sender while something else goes on.

use std::{
    ops::Range,
    time::{Duration, Instant},
};

use anyhow::{Result, ensure};
use futures::{FutureExt, StreamExt, TryStreamExt, stream};
use whosent_log::Secret;

use crate::bench::{
    ingest::BATCH,
    results::{Figure, Row, per_second},
    subject::{Subject, add_system},
};

const CONNECTIONS: usize = 4;
const BETWEEN_WRITES: Duration = Duration::from_millis(10);
pub const PLAIN_EVENT: &str = r#"{"kind":"reply","text":"Done"}"#;

pub async fn send(subject: &Subject, key: &Secret, body: String) -> Result<()> {
    let answer = subject.post("/v1/events").bearer_auth(key.expose()).body(body).send().await?;
    let status = answer.status();
    let body = answer.text().await?;
    ensure!(status.is_success(), "the server answered {status}: {body}");
    Ok(())
}

pub async fn in_batches(subject: &Subject, numbers: Range<u64>, event: impl Fn(u64) -> String) -> Result<()> {
    let end = numbers.end;
    let batch = |first: u64| format!("[{}]", Vec::from_iter((first..end.min(first + BATCH)).map(&event)).join(","));
    let batches = stream::iter(numbers.step_by(BATCH as usize)).map(|first| Ok(batch(first)));
    batches.try_for_each_concurrent(CONNECTIONS, |body| send(subject, &subject.ingest_key, body)).await
}

/// Returns the events stored in a second.
pub async fn one_by_one(subject: &Subject, numbers: Range<u64>, event: impl Fn(u64) -> String) -> Result<f64> {
    let start = Instant::now();
    for number in numbers.clone() {
        send(subject, &subject.ingest_key, event(number)).await?;
    }
    Ok(per_second(numbers.end - numbers.start, start.elapsed()))
}

/// Prints the time that `task` takes, and the longest that a write to a new system takes meanwhile.
pub async fn time_beside_writes(
    subject: &Subject,
    name: &str,
    work: String,
    task: impl Future<Output = Result<()>>,
) -> Result<()> {
    let other = add_system(&subject.ledger, &format!("beside-{name}")).await?;
    let start = Instant::now();
    let mut time = Duration::ZERO;
    let timed = async { task.await.map(|()| time = start.elapsed()) };
    let longest = longest_write_during(subject, &other, timed).await?;
    Row::new(work, Figure::Time(time)).print()?;
    Row::new("… the longest write to another system meanwhile", Figure::Time(longest)).print()
}

/// Keeps sending events with that key until `work` ends. Returns the longest that one took.
async fn longest_write_during(
    subject: &Subject,
    key: &Secret,
    work: impl Future<Output = Result<()>>,
) -> Result<Duration> {
    let work = work.map(|outcome| outcome.map_err(|error| format!("{error:#}"))).shared();
    let write = async {
        let mut longest = Duration::ZERO;
        while work.peek().is_none() {
            let start = Instant::now();
            send(subject, key, PLAIN_EVENT.into()).await?;
            longest = longest.max(start.elapsed());
            tokio::time::sleep(BETWEEN_WRITES).await;
        }
        Ok(longest)
    };
    let (outcome, longest) = tokio::join!(work.clone(), write);
    outcome.map_err(anyhow::Error::msg).and(longest)
}
