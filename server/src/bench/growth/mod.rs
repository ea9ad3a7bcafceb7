//! Work that must cost no more as a log, a trace or an installation grows. Each case has a server of its own.

mod expiry;
mod load;
mod pages;
mod persons;
mod sign_in;
mod telemetry;

use std::{fs, path::Path};

use anyhow::Result;

use super::{
    results::{Figure, Row},
    subject::Subject,
};

pub async fn measure(folder: &Path, records: u64) -> Result<()> {
    in_new_installation(folder, async |subject| persons::measure(subject, records).await).await?;
    in_new_installation(folder, async |subject| telemetry::swelling_requests(subject, records).await).await?;
    in_new_installation(folder, async |subject| telemetry::late_span(subject, records / 20).await).await?;
    in_new_installation(folder, async |subject| telemetry::large_export(subject, records * 62).await).await?;
    in_new_installation(folder, async |subject| expiry::measure(subject, records / 10).await).await?;
    in_new_installation(folder, async |subject| pages::long_session(subject, records / 10).await).await?;
    in_new_installation(folder, async |subject| pages::many_systems(subject, records / 2000).await).await?;
    in_new_installation(folder, async |subject| sign_in::flood(subject, records).await).await
}

async fn in_new_installation(folder: &Path, case: impl AsyncFnOnce(&Subject) -> Result<()>) -> Result<()> {
    let subject = Subject::set_up(folder.into(), None, 0).await?;
    case(&subject).await?;
    subject.close().await;
    Ok(fs::remove_dir_all(folder)?)
}

fn print_peak_memory(subject: &Subject) -> Result<()> {
    Row::new("… the server's peak memory so far", Figure::Bytes(subject.server.peak_memory())).print()
}
