use std::process::ExitCode;

use anyhow::Result;
use whosent_ledger::Ledger;

use super::{progress_bar, say};

pub async fn run(ledger: &Ledger) -> Result<ExitCode> {
    let bar = progress_bar(0);
    let logs = ledger
        .check(|done, all| {
            bar.set_length(all);
            bar.set_position(done);
        })
        .await?;
    bar.finish_and_clear();
    for log in &logs {
        let state = if log.faults.is_empty() { "sound" } else { "FAILED" };
        say(format!("{}: {state}, {} records", log.name, log.records))?;
        for fault in &log.faults {
            say(format!("  {fault}"))?;
        }
    }
    Ok(if logs.iter().all(|log| log.faults.is_empty()) { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
