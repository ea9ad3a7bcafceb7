//! The demo's own witness. A real one runs where the operator cannot reach it.

use std::{fs, path::Path};

use anyhow::Result;
use tokio::net::TcpListener;
use whosent_identity::{Viewer, settings, systems};
use whosent_log::{AnchorKind, AnchorService, Ledger};

use crate::witness::Witness;

pub const POLICY_FILE: &str = "witness.policy";
const NAME: &str = "audit.nowhere.example";
const EVERY_SECONDS: u32 = 10;

pub struct DemoWitness {
    pub url: String,
    pub policy: String,
}

/// The witness runs until the process ends.
pub async fn start(ledger: &Ledger, folder: &Path) -> Result<DemoWitness> {
    let logs = systems::keys_in_force(ledger, &Viewer::operator())
        .await?
        .iter()
        .map(|key| key.parse())
        .collect::<Result<_, _>>()?;
    let witness = Witness::open(&folder.join("witness"), Some(NAME), logs)?;
    let listener = TcpListener::bind("127.0.0.1:0").await?;
    let url = format!("http://{}", listener.local_addr()?);
    let policy = format!("witness audit {}\nquorum audit\n", witness.key);
    let service = AnchorService::new(
        "internal-audit",
        &url,
        AnchorKind::Witness(witness.key.clone().into()),
        Some(EVERY_SECONDS),
    );
    tokio::spawn(axum::serve(listener, witness.routes()).into_future());
    settings::put(ledger, &Viewer::operator(), &service).await?;
    fs::write(folder.join(POLICY_FILE), &policy)?;
    Ok(DemoWitness { url, policy })
}
