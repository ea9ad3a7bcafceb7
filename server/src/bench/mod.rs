//! `whosent bench`: runs this binary as its users do, and prints each figure beside a baseline from the same run.

mod baselines;
mod events;
mod gateway;
mod growth;
mod ingest;
mod offline;
mod process;
mod reading;
mod results;
mod search;
mod subject;

use std::{fs, path::PathBuf};

use anyhow::{Context, Result};
use results::{Figure, Row};
use subject::Subject;
use tempfile::TempDir;

use crate::commands::{say, warn};

/// The size that a large log is compared with.
const SMALL: u64 = 100_000;

#[derive(clap::Args)]
pub struct Bench {
    /// How large the log grows. Past 100,000, ingest and reading are measured again at this size
    #[arg(long, default_value_t = SMALL, value_parser = clap::value_parser!(u64).range(1000..=100_000_000))]
    records: u64,
    /// The size of the transcript for `inspect`
    #[arg(long, value_name = "MB", default_value_t = 1000, value_parser = clap::value_parser!(u64).range(1..=100_000))]
    transcript: u64,
    /// Also measure ingest on this PostgreSQL database. It must be empty, and is left full
    #[arg(long, value_name = "URL")]
    postgres: Option<String>,
    /// Measure instead the work that must not slow with a log's growth, at that many records and at ten times as many
    #[arg(long, conflicts_with_all = ["postgres", "transcript"])]
    growth: bool,
    /// A new folder to work in and to keep [default: a temporary one in the current folder]
    #[arg(long, value_name = "DIR")]
    keep: Option<PathBuf>,
}

impl Bench {
    pub async fn run(self) -> Result<()> {
        if cfg!(debug_assertions) {
            warn("this is not a release build, so its figures say little");
        }
        // The system's temporary folder is often in memory, where a commit costs nothing.
        let temporary = TempDir::with_prefix_in("whosent-bench", ".").context("cannot write to the current folder")?;
        let folder = self.keep.clone().unwrap_or_else(|| temporary.path().join("run"));
        fs::create_dir(&folder).with_context(|| format!("cannot create {}", folder.display()))?;
        say(Row::HEADING)?;
        crate::stop::unless_stopped(self.measure(folder)).await
    }

    async fn measure(&self, folder: PathBuf) -> Result<()> {
        if self.growth {
            growth::measure(&folder.join("usual"), self.records).await?;
            return growth::measure(&folder.join("tenfold"), 10 * self.records).await;
        }
        let small = self.records.min(SMALL);
        let subject = Subject::set_up(folder.join("data"), None, self.records).await?;
        let small_rate = ingest::in_batches(&subject, 0..small).await?;
        let row_bytes = baselines::row_bytes(&subject)?;
        let bare_rate = baselines::sign_and_insert(&folder, row_bytes, small)?;
        Row::new("Ingest in batches of 500", Figure::Rate(small_rate)).beside(Figure::Rate(bare_rate)).print()?;
        // Each kind of work is measured with the indexing of its own records, and not of the work before it.
        search::complete_index(&subject).await?;
        let commit = baselines::one_row_commit(&folder, row_bytes, small / 100)?;
        let singles = Figure::Rate(ingest::singly(&subject, small / 5).await?);
        Row::new("Ingest of single events, 64 connections", singles)
            .beside(Figure::Rate(1.0 / commit.as_secs_f64()))
            .print()?;
        Row::new("The same, beside batches", singles).beside(Figure::Rate(small_rate)).print()?;
        search::complete_index(&subject).await?;
        gateway::added_time(&subject, small / 100, commit).await?.print()?;
        search::complete_index(&subject).await?;
        let bare_verification = offline::verify(&subject, &folder).await?;
        let pages = reading::pages(&subject, small, &[]).await?;
        reading::whole_log(&subject, bare_verification).await?;
        if self.records > small {
            let last = (self.records - small).max(small);
            if last > small {
                let growing = ingest::in_batches(&subject, small..last).await?;
                Row::new("Ingest while the log grows", Figure::Rate(growing))
                    .beside(Figure::Rate(small_rate))
                    .print()?;
            }
            let large_rate = Figure::Rate(ingest::in_batches(&subject, last..self.records).await?);
            Row::new(format!("Ingest at {} records", self.records), large_rate)
                .beside(Figure::Rate(small_rate))
                .print()?;
            search::complete_index(&subject).await?;
            reading::pages(&subject, self.records, &pages).await?;
            reading::whole_log(&subject, bare_verification).await?;
        }
        let stored = subject.all_records().await?;
        let of_index = search::bytes_of_index(&subject)?;
        let on_disk = Figure::Bytes(Some((baselines::database_bytes(&subject)? - of_index) / stored));
        Row::new("On disk for each record, beside its row alone", on_disk)
            .beside(Figure::Bytes(Some(row_bytes as u64)))
            .print()?;
        Row::new("The search index besides", Figure::Bytes(Some(of_index / stored))).print()?;
        subject.close().await;
        offline::inspect(&folder, self.transcript * 1_000_000).await?;
        if let Some(url) = &self.postgres {
            let subject = Subject::set_up(folder.join("postgres"), Some(url.clone()), small).await?;
            ingest::on_several_servers(&subject, small, Figure::Rate(small_rate)).await?;
            subject.close().await;
        }
        Ok(())
    }
}
