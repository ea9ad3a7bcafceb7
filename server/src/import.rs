//! Records what some transcripts hold: here for the command and for an upload, or in another server.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use indicatif::ProgressBar;
use tokio::sync::mpsc;
use whosent_analysis::event::Event;
use whosent_document::numbers::counted;
use whosent_evidence::Header;
use whosent_log::{
    Ledger, Source,
    ingest::{self, unread},
};
use whosent_transcripts::{Format, Options, Plan, Report};

use whosent_machine::{Connection, sendable};

/// Tool results can be megabytes each, so few wait at a time.
const EVENTS_PER_BATCH: usize = 256;

pub enum Destination {
    Here(Ledger, Box<Source>),
    Server(Connection),
}

#[derive(Default)]
pub struct Imported {
    pub report: Report,
    pub added_by_kind: BTreeMap<String, u64>,
    pub known: u64,
    /// Of those read, how many name no person.
    pub unnamed: u64,
    /// Why the server refused each event that it did.
    pub refusals: Vec<String>,
}

impl Destination {
    pub async fn import(&self, plan: Plan, options: Options, bar: &ProgressBar) -> Result<Imported> {
        let (sender, mut events) = mpsc::channel::<Event>(EVENTS_PER_BATCH);
        let reading = tokio::task::spawn_blocking({
            let bar = bar.clone();
            move || plan.read(&options, &|bytes| bar.inc(bytes), |event| sender.blocking_send(event).is_ok())
        });
        let mut imported = Imported::default();
        let mut batch = Vec::new();
        while events.recv_many(&mut batch, EVENTS_PER_BATCH).await > 0 {
            imported.unnamed += batch.iter().filter(|event| event.person.is_none()).count() as u64;
            for (is_known, header) in self.record(std::mem::take(&mut batch), &mut imported.refusals).await? {
                match is_known {
                    true => imported.known += 1,
                    false => *imported.added_by_kind.entry(Header::parse(&header)?.kind).or_default() += 1,
                }
            }
            bar.set_message(format!("{} added", imported.added()));
        }
        bar.finish_and_clear();
        let imported = Imported { report: reading.await??, ..imported };
        // Files that are read again were counted the first time.
        let unread = imported.report.unread().0;
        if !unread.is_empty() && (imported.added() > 0 || imported.known == 0) {
            match self {
                Self::Here(ledger, source) => unread::count(ledger, source, &unread).await?,
                Self::Server(connection) => connection.report_unread(&unread).await?,
            }
        }
        Ok(imported)
    }

    /// For each record, whether it was there already, and its header.
    async fn record(&self, events: Vec<Event>, refusals: &mut Vec<String>) -> Result<Vec<(bool, String)>> {
        Ok(match self {
            Self::Here(ledger, source) => ingest::record(ledger, source, events)
                .await?
                .into_iter()
                .map(|one| (one.duplicate, one.signed.header()))
                .collect(),
            Self::Server(connection) => {
                let lines = events.into_iter().map(sendable).collect::<Result<Vec<_>>>()?;
                let delivered = connection.deliver("import", &lines).await?;
                refusals.extend(delivered.refused.into_iter().map(|(_, reason)| reason));
                delivered.receipts.into_iter().map(|one| (one.duplicate, one.header)).collect()
            }
        })
    }
}

impl Imported {
    pub fn added(&self) -> u64 {
        self.added_by_kind.values().sum()
    }

    pub fn warnings(&self) -> Vec<String> {
        let unnamed = (self.unnamed > 0 && self.added() > 0)
            .then(|| "no person was named, so some records trace to nobody".into());
        self.report.warnings().into_iter().chain(unnamed).collect()
    }

    pub fn summary(&self) -> String {
        format!(
            "Read {}: {} records added, {} already on record.",
            counted(self.report.files.len() as u64, "file"),
            self.added(),
            self.known
        )
    }

    /// Fails if something that was meant to be recorded was not.
    pub fn require_success(&self) -> Result<()> {
        let Report { files, skipped } = &self.report;
        let refused = self.refusals.len();
        let (left_out, read): (Vec<_>, Vec<_>) =
            files.iter().partition(|file| skipped.iter().any(|one| one.path == file.path));
        ensure!(
            left_out.iter().all(|file| file.format != Format::Crumb),
            "a Crumb ledger failed its checks, and was not imported"
        );
        ensure!(!read.is_empty(), "no transcript could be read there");
        ensure!(refused == 0, "the server refused {refused} events; the first, since {}", self.refusals[0]);
        Ok(())
    }
}
