//! Forwards records to SIEMs. It runs beside ingest, which never waits for it.

mod http;
mod syslog;
mod tls;

use std::{collections::HashMap, time::Duration};

use anyhow::{Context, Result};
use tokio::{
    task::{AbortHandle, JoinSet},
    time::{sleep, timeout},
};
use whosent_governance::{
    Readable,
    forwarding::{self, Batch},
};
use whosent_identity::{
    Siem,
    settings::{self, siem::Receiver},
};
use whosent_log::Ledger;

const BETWEEN_ROUNDS: Duration = Duration::from_secs(1);
/// For a whole batch. It is shorter than the lease that the batch holds.
const TIMEOUT: Duration = Duration::from_secs(30);

/// Never ends. Each SIEM has a task of its own, so that a slow one holds up no other.
pub async fn keep_forwarding(ledger: &Ledger) {
    let mut tasks = JoinSet::new();
    let mut running: HashMap<String, AbortHandle> = HashMap::new();
    loop {
        running.retain(|_, task| !task.is_finished());
        let siems = settings::all::<Siem>(ledger).await.inspect_err(|error| tracing::error!("{error}"));
        for Siem { name, .. } in siems.unwrap_or_default() {
            running.entry(name).or_insert_with_key(|name| tasks.spawn(catch_up(ledger.clone(), name.clone())));
        }
        sleep(BETWEEN_ROUNDS).await;
        let ended = std::iter::from_fn(|| tasks.try_join_next()).flatten();
        ended.filter_map(Result::err).for_each(|error| tracing::warn!("{error:#}"));
    }
}

/// The logs take turns, a batch at a time, until one round leaves none with a whole batch waiting.
async fn catch_up(ledger: Ledger, name: String) -> Result<()> {
    let Some(mut siem) = settings::find::<Siem>(&ledger, &name).await? else { return Ok(()) };
    let mut has_more = true;
    while std::mem::take(&mut has_more) {
        for head in forwarding::logs_behind(&ledger, &siem).await? {
            // It is read again for each batch, so that a removal holds at once.
            let present = settings::find::<Siem>(&ledger, &name).await?;
            let Some(present) = present.filter(|present| present.gets(&head.name)) else { return Ok(()) };
            siem = present;
            let log = head.name.clone();
            if let Some(batch) = forwarding::take(&ledger, &siem, head).await? {
                has_more |= batch.is_full();
                attempt(&ledger, &siem, batch).await.with_context(|| format!("{log} was not forwarded to {name}"))?;
            }
        }
    }
    Ok(())
}

async fn attempt(ledger: &Ledger, siem: &Siem, batch: Batch) -> Result<()> {
    let sent = async {
        let records = batch.records().await?;
        timeout(TIMEOUT, send(ledger, siem, &records)).await.context("it did not answer in time")?
    };
    let sent = sent.await;
    match &sent {
        Ok(()) => batch.delivered().await?,
        Err(error) => batch.failed(&format!("{error:#}")).await?,
    }
    sent
}

async fn send(ledger: &Ledger, siem: &Siem, records: &[Readable]) -> Result<()> {
    let tls = tls::settings_for(siem)?;
    let credential = siem.credential.as_deref();
    match &siem.receiver {
        Receiver::Hec(url) => http::to_hec(tls, url, credential.unwrap_or_default(), records).await,
        Receiver::Json(url) => http::as_json(tls, url, credential, records).await,
        Receiver::Syslog(_) => syslog::send(tls, siem.receiver.host_and_port()?, ledger.installation(), records).await,
    }
}
