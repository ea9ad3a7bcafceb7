use std::process::ExitCode;

use anyhow::Result;
use indicatif::ProgressFinish;
use whosent_document::numbers::counted;
use whosent_governance::findings;
use whosent_log::{Ledger, LogCheck, check, ingest::pending_spans, loss};

use super::{progress_bar, say, warn};

pub async fn run(ledger: &Ledger) -> Result<ExitCode> {
    let checks = check::run(ledger, progress()).await?;
    let is_sound = report(&checks)?;
    if let Err(error) = findings::checks::note(ledger, &checks).await {
        warn(format!("the findings will not follow this check: {error}"));
    }
    let is_whole = loss::require_none(ledger).await.map(|()| true).or_else(|error| say(error).map(|()| false))?;
    let overdue = pending_spans::count_overdue(ledger).await?;
    if overdue > 0 {
        let traces = counted(overdue, "trace");
        say(format!("Not recorded yet: {traces}, acknowledged over an hour ago. `whosent serve` records them."))?;
    }
    Ok(if is_sound && is_whole { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// The bar goes when this is dropped.
pub fn progress() -> impl Fn(u64, u64) {
    let bar = progress_bar(0).with_finish(ProgressFinish::AndClear);
    move |done, all| {
        bar.set_length(all);
        bar.set_position(done);
    }
}

/// Returns whether all are sound.
pub fn report(logs: &[LogCheck]) -> Result<bool> {
    for log in logs {
        let state = if log.faults.is_empty() { "sound" } else { "FAILED" };
        say(format!("{}: {state}, {}", log.name, counted(log.records, "record")))?;
        log.faults.iter().try_for_each(|fault| say(format!("  {fault}")))?;
    }
    Ok(logs.iter().all(|log| log.faults.is_empty()))
}
