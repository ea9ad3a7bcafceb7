//! Sends checkpoints to witnesses, Rekor and timestamp authorities. It runs beside ingest, which never waits for it.

use std::{collections::BTreeMap, time::Duration};

use anyhow::{Context, Result, bail, ensure};
use base64::{Engine, prelude::BASE64_STANDARD};
use http::{
    StatusCode,
    header::{CONTENT_TYPE, LOCATION},
};
use reqwest::{Client, RequestBuilder, Url};
use whosent_evidence::{Hash, SignedCheckpoint, VerifierKey, rekor::Receipt, rfc3161};
use whosent_log::{AnchorKind, Anchoring, Ledger, TimestampAuthority, keys::random, rotation};

/// Three requests must fit into the lease that an attempt holds.
const TIMEOUT: Duration = Duration::from_secs(20);
const MAX_ANSWER_BYTES: usize = 64 << 10;
const BETWEEN_KEY_CHECKS: Duration = Duration::from_secs(60);
const KEY_STAYS: &str = "a retired signing key could not be destroyed";

/// The service has seen a history that this log does not extend.
#[derive(Debug)]
struct Conflict(String);

struct Answer {
    status: StatusCode,
    location: Option<String>,
    body: Vec<u8>,
}

/// A failure is noted for the integrity page too, and tried again later.
pub async fn attempt(client: &Client, anchoring: &Anchoring) -> Result<()> {
    let sent = match &anchoring.service.vouching {
        AnchorKind::Witness(key) => to_witness(client, anchoring, key).await,
        AnchorKind::Rekor(_) => to_rekor(client, anchoring).await,
        AnchorKind::Tsa(authority) => to_authority(client, anchoring, authority).await,
    };
    if let Err(error) = &sent {
        anchoring.failed(&format!("{error:#}"), error.is::<Conflict>()).await?;
    }
    sent.with_context(|| format!("{} was not anchored at {}", anchoring.head.name, anchoring.service.name))?;
    destroy_retired_keys(&anchoring.ledger).await.context(KEY_STAYS)
}

/// Never ends. It covers a witness that was removed, and a server that has a key folder of its own.
pub async fn keep_destroying_retired_keys(ledger: &Ledger) {
    loop {
        if let Err(error) = destroy_retired_keys(ledger).await {
            tracing::error!("{KEY_STAYS}: {error}");
        }
        tokio::time::sleep(BETWEEN_KEY_CHECKS).await;
    }
}

async fn destroy_retired_keys(ledger: &Ledger) -> Result<(), whosent_log::Error> {
    for file in rotation::destroy_retired_keys(ledger).await? {
        let file = file.display();
        tracing::warn!(
            "deleted the retired key {file}; replace your backups of the key folder with the folder as it is now"
        );
    }
    Ok(())
}

/// The body of a C2SP `add-checkpoint` request.
pub fn witness_request(old_size: u64, proof: &[Hash], checkpoint: &SignedCheckpoint) -> String {
    let proof: String = proof.iter().map(|hash| BASE64_STANDARD.encode(hash.0) + "\n").collect();
    format!("old {old_size}\n{proof}\n{checkpoint}")
}

async fn to_witness(client: &Client, anchoring: &Anchoring, key: &VerifierKey) -> Result<()> {
    let url = format!("{}/add-checkpoint", anchoring.service.url);
    let size = anchoring.head.checkpoint.size;
    let send = async |old: u64, checkpoint: &SignedCheckpoint| {
        ask(client.post(&url).body(witness_request(old, &anchoring.consistency_proof(old).await?, checkpoint))).await
    };
    let mut old = anchoring.last_size.min(size);
    let mut checkpoint = anchoring.checkpoint()?;
    let mut answer = send(old, &checkpoint).await?;
    let mut takes_retired_key = false;
    if answer.may_mean_unknown_key()
        && let Some(under_every_key) = anchoring.checkpoint_under_every_key()?
    {
        checkpoint = under_every_key;
        takes_retired_key = true;
        answer = send(old, &checkpoint).await?;
    }
    if let Some(seen) = answer.size_seen().filter(|&seen| seen != old) {
        if seen > anchoring.present_size().await? {
            bail!(Conflict(format!("it has seen {seen} records, and the log has only {size}")));
        }
        ensure!(seen <= size, "it has a newer checkpoint already");
        old = seen;
        answer = send(old, &checkpoint).await?;
    }
    // For another root at the same size, C2SP and omniwitness answer 409 with no new size, and litewitness 422.
    let has_other_root =
        answer.status == StatusCode::CONFLICT && old == size && answer.size_seen().is_none_or(|seen| seen == size);
    if has_other_root || answer.status == StatusCode::UNPROCESSABLE_ENTITY {
        bail!(Conflict(format!("it refuses this history: the first {old} records are not those that it saw")));
    }
    // litewitness says this with 403.
    if answer.status == StatusCode::NOT_FOUND
        || (answer.status == StatusCode::FORBIDDEN && answer.text().trim() == "unknown log")
    {
        bail!("it does not know this log; give its operator the log's verifier key");
    }
    match answer.status {
        StatusCode::OK => Ok(anchoring.cosigned(&answer.text(), key, takes_retired_key).await?),
        StatusCode::FORBIDDEN => {
            bail!("it does not know the log's key; give its operator the one from `whosent key list`")
        }
        StatusCode::INTERNAL_SERVER_ERROR => {
            bail!("it answered 500: it has a fault, or does not know the log's key, which `whosent key list` prints")
        }
        _ => Err(answer.unexpected()),
    }
}

async fn to_rekor(client: &Client, anchoring: &Anchoring) -> Result<()> {
    let entries = Url::parse(&format!("{}/api/v1/log/entries", anchoring.service.url))?;
    let mut answer = ask(client.post(entries.clone()).json(&anchoring.rekor_entry()?)).await?;
    // The entry is there from an attempt whose answer was lost.
    if answer.status == StatusCode::CONFLICT {
        let id = answer.location.as_deref().and_then(|location| location.rsplit('/').next());
        let id = id.filter(|id| hex::decode(id).is_ok()).context("it answered 409 without naming the entry")?;
        answer = ask(client.get(format!("{entries}/{id}"))).await?;
    }
    if !answer.status.is_success() {
        return Err(answer.unexpected());
    }
    let receipts: BTreeMap<String, Receipt> =
        serde_json::from_slice(&answer.body).context("its answer is no receipt")?;
    Ok(anchoring.logged(receipts.into_values().next().context("its answer is empty")?).await?)
}

async fn to_authority(client: &Client, anchoring: &Anchoring, authority: &TimestampAuthority) -> Result<()> {
    let query = rfc3161::Request::new(anchoring.checkpoint()?.text().as_bytes(), u64::from_be_bytes(random()?))?;
    let mut request = client.post(&anchoring.service.url).header(CONTENT_TYPE, "application/timestamp-query");
    if let Some((user, password)) = &authority.login {
        request = request.basic_auth(user, Some(password));
    }
    let answer = ask(request.body(query.to_der()?)).await?;
    if !answer.status.is_success() {
        return Err(answer.unexpected());
    }
    let token = query.token_in(&answer.body).context("its answer is refused")?;
    Ok(anchoring.timestamped(&token, authority).await?)
}

async fn ask(request: RequestBuilder) -> Result<Answer> {
    let unreachable =
        |error: reqwest::Error| anyhow::anyhow!("it does not answer: {}", anyhow::Error::from(error).root_cause());
    let mut response = request.timeout(TIMEOUT).send().await.map_err(unreachable)?;
    let mut bytes = Vec::new();
    while let Some(piece) = response.chunk().await.map_err(unreachable)? {
        bytes.extend(piece);
        ensure!(bytes.len() <= MAX_ANSWER_BYTES, "its answer is longer than 64 KiB");
    }
    let location = response.headers().get(LOCATION).and_then(|location| location.to_str().ok()).map(Into::into);
    Ok(Answer { status: response.status(), location, body: bytes })
}

impl Answer {
    fn text(&self) -> String {
        String::from_utf8_lossy(&self.body).into()
    }

    /// C2SP has 403 for that, and omniwitness answers 500.
    fn may_mean_unknown_key(&self) -> bool {
        [StatusCode::FORBIDDEN, StatusCode::INTERNAL_SERVER_ERROR].contains(&self.status)
    }

    /// The size of the newest checkpoint that a witness has, if it answered with that.
    fn size_seen(&self) -> Option<u64> {
        self.text().trim().parse().ok().filter(|_| self.status == StatusCode::CONFLICT)
    }

    fn unexpected(&self) -> anyhow::Error {
        anyhow::anyhow!("it answered {}: {:.200}", self.status, self.text().trim())
    }
}

impl std::fmt::Display for Conflict {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}
