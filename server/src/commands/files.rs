//! The small files that commands are given.

use std::path::Path;

use anyhow::{Context, Result};
use whosent_evidence::{SignedCheckpoint, VerifierKey};

use super::read_text;

pub fn read_checkpoint(path: &Path) -> Result<SignedCheckpoint> {
    SignedCheckpoint::from_saved(&read_text(path)?).with_context(|| format!("{} is not a checkpoint", path.display()))
}

/// The value of `flag` is a verifier key, or a file with at least one.
pub fn read_keys(flag: &str, argument: &str) -> Result<Vec<VerifierKey>> {
    if !Path::new(argument).exists() {
        return Ok(vec![
            argument.trim().parse().with_context(|| format!("{flag} is neither a file nor a verifier key"))?,
        ]);
    }
    let keys: Result<Vec<_>, _> = read_text(Path::new(argument))?.split_whitespace().map(str::parse).collect();
    let no_key = || format!("{argument} holds no verifier key");
    Some(keys.with_context(no_key)?).filter(|keys| !keys.is_empty()).with_context(no_key)
}
