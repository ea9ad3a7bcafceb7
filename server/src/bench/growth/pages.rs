//! Pages whose cost must not follow the length of a session or the number of systems.

use std::time::Instant;

use anyhow::Result;
use futures::future::try_join_all;
use whosent_identity::{Viewer, systems};

use super::load;
use crate::bench::{
    events::TEXT,
    results::{Figure, Row},
    subject::{SYSTEM, Subject},
};

pub async fn long_session(subject: &Subject, records: u64) -> Result<()> {
    let event = |number: u64| {
        format!(
            r#"{{"kind":"tool_call","tool":"lookup","session":"long","person":{{"subject":"u-7"}},
"agents":["planner","worker-{}"],"text":"{TEXT}."}}"#,
            number % 10
        )
    };
    load::in_batches(subject, 0..records, event).await?;
    let before = Figure::Bytes(subject.server.peak_memory());
    let path = format!("/systems/{SYSTEM}/session?session=long");
    let start = Instant::now();
    subject.page(&path).await?;
    Row::new(format!("The first screen of a session of {records} records"), Figure::Time(start.elapsed())).print()?;
    try_join_all((0..5).map(|_| subject.page(&path))).await?;
    let after = Figure::Bytes(subject.server.peak_memory());
    Row::new("… the server's peak memory after five at once, beside before", after).beside(before).print()
}

pub async fn many_systems(subject: &Subject, count: u64) -> Result<()> {
    let size_of = async |path: &str| subject.page(path).await.map(|page| Figure::Bytes(Some(page.len() as u64)));
    let overview = format!("/systems/{SYSTEM}");
    let alone = size_of(&overview).await?;
    for number in 1..count {
        systems::add(&subject.ledger, &Viewer::operator(), &format!("system-{number}"), None).await?;
    }
    let work = format!("A system's page among {count} systems, beside its size alone");
    Row::new(work, size_of(&overview).await?).beside(alone).print()?;
    Row::new("… the list of systems", size_of("/").await?).print()
}
