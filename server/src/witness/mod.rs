//! A C2SP tlog-witness: it cosigns a checkpoint only if that extends the last one that it saw of the log.

mod memory;

use std::{
    path::Path,
    sync::{Arc, Mutex},
};

use anyhow::{Result, ensure};
use axum::{
    Router,
    extract::{DefaultBodyLimit, Path as UrlPath, State},
    response::{IntoResponse, Response},
    routing::{get, post},
};
use base64::{Engine, prelude::BASE64_STANDARD};
use ed25519_dalek::SigningKey;
use http::{StatusCode, header::CONTENT_TYPE};
use memory::{Memory, place_of};
use whosent_evidence::{CheckpointError, Hash, SignedCheckpoint, VerifiedCheckpoint, VerifierKey, merkle};
use whosent_log::locked;

const MAX_REQUEST_BYTES: usize = 64 << 10;
const MAX_PROOF_HASHES: usize = 63;

pub struct Witness {
    pub key: VerifierKey,
    signer: SigningKey,
    /// A log has several after a rotation.
    logs: Vec<VerifierKey>,
    /// Held from comparing a checkpoint to storing it, so that two histories cannot both get through.
    memory: Mutex<Memory>,
}

enum WitnessError {
    Malformed(String),
    UnknownLog,
    NotSigned,
    /// With the size that the witness is at.
    OtherSize(u64),
    Fork(u64),
    Broken(anyhow::Error),
}

impl Witness {
    /// `name` is part of its key. By default it is made from the key.
    pub fn open(folder: &Path, name: Option<&str>, logs: Vec<VerifierKey>) -> Result<Self> {
        ensure!(!logs.iter().any(VerifierKey::is_cosigner), "--log takes a log's key, and that is a witness's");
        let memory = Memory::open(folder)?;
        let signer = SigningKey::from_bytes(&memory.secret()?);
        let usual = format!("witness-{:.8}", Hash::of(&[signer.verifying_key().as_bytes()]).to_string());
        let key = VerifierKey::for_witness(name.unwrap_or(&usual), signer.verifying_key())?;
        Ok(Self { key, signer, logs, memory: memory.into() })
    }

    pub fn routes(self) -> Router {
        Router::new()
            .route("/add-checkpoint", post(add_checkpoint))
            .route("/{origin_hash}/checkpoint", get(newest_checkpoint))
            .layer(DefaultBodyLimit::max(MAX_REQUEST_BYTES))
            .with_state(Arc::new(self))
    }

    fn cosign(&self, request: &str) -> Result<String, WitnessError> {
        let (old_size, proof, note) = parse_request(request).map_err(WitnessError::Malformed)?;
        let new = self.verified(&note)?;
        if old_size > new.size {
            return Err(WitnessError::Malformed("the old size is larger than the checkpoint's".into()));
        }
        let memory = locked(&self.memory);
        let empty = (0, merkle::root_of(&[]));
        let kept = memory.newest(&place_of(&new.origin))?;
        let old = kept.as_ref().map_or(empty, |kept| (kept.claimed().size, kept.claimed().root));
        if old.0 != old_size {
            return Err(WitnessError::OtherSize(old.0));
        }
        let extends = match old.0 {
            0 => proof.is_empty() && (new.size > 0 || new.root == empty.1),
            _ => merkle::proves_consistency(old, (new.size, new.root), &proof),
        };
        if !extends {
            // Anyone can send the kept checkpoint again with a bad proof, and that shows nothing.
            if old != (new.size, new.root)
                && let Some(file) = memory.keep_refused(&note)?
            {
                tracing::error!(
                    "refused a checkpoint that was not shown to extend the last one; it is in {}",
                    file.display()
                );
            }
            return Err(WitnessError::Fork(old.0));
        }
        // Nor may a sender change the lines that the witness publishes.
        let note = kept.filter(|kept| kept.text() == note.text()).unwrap_or(note).without_lines_by(&self.key);
        let now = chrono::Utc::now().timestamp().unsigned_abs();
        let line = note.cosignature(self.key.name(), &self.signer, now).map_err(anyhow::Error::from)?;
        // A note that could not be read again would block the log for good.
        memory.keep(
            &format!("{note}{line}")
                .parse()
                .map_err(|error: CheckpointError| WitnessError::Malformed(error.to_string()))?,
        )?;
        Ok(line)
    }

    fn verified(&self, note: &SignedCheckpoint) -> Result<VerifiedCheckpoint, WitnessError> {
        let results: Vec<_> =
            self.logs.iter().filter(|key| key.name() == note.claimed().origin).map(|key| note.verify(key)).collect();
        if results.is_empty() {
            return Err(WitnessError::UnknownLog);
        }
        let is_forged = results.iter().any(|result| matches!(result, Err(CheckpointError::BadSignature)));
        results.into_iter().flatten().next().filter(|_| !is_forged).ok_or(WitnessError::NotSigned)
    }
}

fn parse_request(request: &str) -> Result<(u64, Vec<Hash>, SignedCheckpoint), String> {
    let (head, note) = request.split_once("\n\n").ok_or("no blank line precedes the checkpoint")?;
    let mut lines = head.split('\n');
    let size = lines.next().and_then(|line| line.strip_prefix("old "));
    let size = size.and_then(|text| text.parse().ok().filter(|size: &u64| size.to_string() == text));
    let proof: Option<Vec<Hash>> = lines.map(|line| Hash::from_slice(&BASE64_STANDARD.decode(line).ok()?)).collect();
    Ok((
        size.ok_or("the first line is not \"old\" and a size")?,
        proof.filter(|proof| proof.len() <= MAX_PROOF_HASHES).ok_or("the proof is not up to 63 hashes in base64")?,
        note.parse().map_err(|error: CheckpointError| error.to_string())?,
    ))
}

async fn add_checkpoint(State(witness): State<Arc<Witness>>, request: String) -> Result<String, WitnessError> {
    tokio::task::spawn_blocking(move || witness.cosign(&request)).await.map_err(anyhow::Error::from)?
}

async fn newest_checkpoint(
    State(witness): State<Arc<Witness>>,
    UrlPath(place): UrlPath<String>,
) -> Result<String, WitnessError> {
    witness.logs.iter().find(|key| place_of(key.name()) == place).ok_or(WitnessError::UnknownLog)?;
    let read = move || locked(&witness.memory).newest(&place);
    let newest = tokio::task::spawn_blocking(read).await.map_err(anyhow::Error::from)??;
    Ok(newest.ok_or(WitnessError::UnknownLog)?.to_string())
}

impl From<anyhow::Error> for WitnessError {
    fn from(error: anyhow::Error) -> Self {
        Self::Broken(error)
    }
}

impl IntoResponse for WitnessError {
    fn into_response(self) -> Response {
        let (status, text) = match self {
            Self::OtherSize(size) => {
                return (StatusCode::CONFLICT, [(CONTENT_TYPE, "text/x.tlog.size")], format!("{size}\n"))
                    .into_response();
            }
            Self::Malformed(problem) => (StatusCode::BAD_REQUEST, problem),
            Self::UnknownLog => (StatusCode::NOT_FOUND, "this witness knows no checkpoint of that log".into()),
            Self::NotSigned => (StatusCode::FORBIDDEN, "the log's key did not sign this checkpoint".into()),
            Self::Fork(size) => (
                StatusCode::UNPROCESSABLE_ENTITY,
                format!("this does not extend the {size} records that the witness saw"),
            ),
            Self::Broken(error) => {
                tracing::error!("{error:#}");
                (StatusCode::INTERNAL_SERVER_ERROR, "the witness cannot use its files".into())
            }
        };
        (status, text + "\n").into_response()
    }
}
