//! Ingest while one address floods the sign-in form.

use std::time::Duration;

use anyhow::{Result, bail};
use futures::{StreamExt, stream};

use super::load::{self, PLAIN_EVENT};
use crate::bench::{
    results::{Figure, Row},
    subject::Subject,
};

const MOST_EVENTS: u64 = 3000;
const CONNECTIONS: usize = 16;
/// More than one address may make before it is throttled.
const FIRST_ATTEMPTS: u64 = 320;

/// At 100,000 records, it makes 250 attempts in a second.
pub async fn flood(subject: &Subject, records: u64) -> Result<()> {
    let attempt = |number: u64| {
        subject.post("/api/sign-in").form(&[("name", format!("guess-{number}")), ("password", "wrong".into())]).send()
    };
    stream::iter(0..FIRST_ATTEMPTS).for_each_concurrent(CONNECTIONS, async |number| drop(attempt(number).await)).await;
    let events = 0..MOST_EVENTS.min(records / 10);
    let quiet = load::one_by_one(subject, events.clone(), |_| PLAIN_EVENT.into()).await?;
    let per_second = records / 400;
    let mut clock = tokio::time::interval(Duration::from_secs(1).div_f64(per_second as f64));
    let ticks = stream::poll_fn(|context| clock.poll_tick(context).map(Some)).zip(stream::iter(FIRST_ATTEMPTS..));
    let flooded = tokio::select! {
        rate = load::one_by_one(subject, events, |_| PLAIN_EVENT.into()) => rate?,
        () = ticks.for_each_concurrent(CONNECTIONS, async |(_, number)| drop(attempt(number).await)) => bail!("the flood ended"),
    };
    let work = format!("Single events under {per_second} throttled sign-ins a second, beside none");
    Row::new(work, Figure::Rate(flooded)).beside(Figure::Rate(quiet)).print()
}
