use std::path::PathBuf;

use anyhow::{Result, ensure};
use futures::future::join_all;
use whosent_document::numbers::counted;
use whosent_evidence::rekor;
use whosent_governance::{AnchorHealth, read::access};
use whosent_identity::{Viewer, settings};
use whosent_log::{AnchorKind, AnchorService, Ledger, TimestampAuthority};

use super::{read_text, say, warn};
use crate::anchoring;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Have a C2SP witness cosign every log's checkpoints
    AddWitness {
        name: String,
        #[arg(long)]
        url: String,
        /// The witness's verifier key
        #[arg(long, value_name = "VKEY")]
        key: String,
        /// The least time between two checkpoints of a log [default: 60]
        #[arg(long, value_name = "SECONDS")]
        every: Option<u32>,
    },
    /// Have a Rekor v1 log timestamp them. It gets a digest and nothing else, and keeps that in public for good
    AddRekor {
        name: String,
        #[arg(long, default_value = rekor::PUBLIC_URL)]
        url: String,
        /// The Rekor's trusted_root.json [default: the public Rekor's key]
        #[arg(long, value_name = "FILE")]
        trusted_root: Option<PathBuf>,
        /// The least time between two checkpoints of a log [default: 3600]
        #[arg(long, value_name = "SECONDS")]
        every: Option<u32>,
    },
    /// Have an RFC 3161 authority timestamp them. It gets a digest and nothing else
    AddTsa {
        name: String,
        #[arg(long)]
        url: String,
        /// A PEM file with the authority's root certificate, or with its own
        #[arg(long, value_name = "FILE")]
        roots: PathBuf,
        #[arg(long, requires = "password_file")]
        user: Option<String>,
        #[arg(long, value_name = "FILE", requires = "user")]
        password_file: Option<PathBuf>,
        /// The least time between two checkpoints of a log [default: 3600]
        #[arg(long, value_name = "SECONDS")]
        every: Option<u32>,
    },
    /// Show how far each has signed for each log
    List,
    /// Stop sending to one. What it has signed is kept
    Remove { name: String },
    /// Send every log's newest checkpoint now
    Run,
}

impl Command {
    pub async fn run(self, ledger: &Ledger) -> Result<()> {
        let service = match self {
            Self::AddWitness { name, url, key, every } => {
                AnchorService::new(&name, &url, AnchorKind::witness(&key)?, every)
            }
            Self::AddRekor { name, url, trusted_root, every } => AnchorService::new(
                &name,
                &url,
                AnchorKind::Rekor(trusted_root.as_deref().map(read_text).transpose()?),
                every,
            ),
            Self::AddTsa { name, url, roots, user, password_file, every } => {
                let login = user.zip(password_file.as_deref().map(read_text).transpose()?);
                let authority = TimestampAuthority { roots: read_text(&roots)?, login };
                AnchorService::new(&name, &url, AnchorKind::Tsa(authority), every)
            }
            Self::Remove { name } => {
                return Ok(settings::remove::<AnchorService>(ledger, &Viewer::operator(), &name).await?);
            }
            Self::List => return list(ledger).await,
            Self::Run => return say(format!("Anchored {}.", counted(run_now(ledger).await?, "checkpoint"))),
        };
        Ok(settings::put(ledger, &Viewer::operator(), &service).await?)
    }
}

/// Returns the number of checkpoints that were anchored.
pub async fn run_now(ledger: &Ledger) -> Result<u64> {
    ensure!(
        !settings::all::<AnchorService>(ledger).await?.is_empty(),
        "no anchor is set up; see whosent anchor --help"
    );
    let client = whosent_identity::http_client().build()?;
    let due = whosent_log::anchoring::take_due(ledger, true).await?;
    let results = join_all(due.iter().map(|one| anchoring::attempt(&client, one))).await;
    let failed =
        results.iter().filter_map(|result| result.as_ref().err()).inspect(|error| warn(format!("{error:#}"))).count();
    ensure!(failed == 0, "{failed} of {} checkpoints were not anchored", due.len());
    Ok(due.len().try_into()?)
}

async fn list(ledger: &Ledger) -> Result<()> {
    for reader in access::readers(ledger, &Viewer::operator()).await? {
        let head = reader.head();
        for AnchorHealth { name, reach, problem, is_conflict, takes_retired_key, .. } in
            reader.integrity().await?.anchors
        {
            let (size, time) = reach.map_or((0, "never".into()), |(size, time)| (size, time.brief()));
            let state =
                problem.map(|problem| format!("{}: {problem}", if is_conflict { "CONFLICT" } else { "failing" }));
            say(format!(
                "{}\t{name}\t{size} of {}\t{time}\t{}",
                head.name,
                head.checkpoint.size,
                state.as_deref().unwrap_or(if takes_retired_key {
                    "knows only a retired key; give it the new one"
                } else {
                    "ok"
                })
            ))?;
        }
    }
    Ok(())
}
