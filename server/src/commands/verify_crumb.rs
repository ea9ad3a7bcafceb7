//! `whosent verify`, when the file is a Crumb ledger.

use std::path::Path;

use anyhow::{Context, Result, anyhow};
use serde_json::json;
use whosent_evidence::verify::Status;
use whosent_transcripts::crumb::{self, Trust};

use super::{read_text, say, trust_set::read_trust_set, verify::opening_lines};

pub fn trust(key: Option<&str>, issuers: Option<&Path>) -> Result<Trust> {
    let read = |key: &str| {
        let pem = if key.starts_with("-----") { key.into() } else { read_text(Path::new(key))? };
        pem.parse().map_err(|problem| anyhow!("--key: {problem}"))
    };
    Ok(Trust { key: key.map(read).transpose()?, issuers: issuers.map(read_trust_set).transpose()? })
}

pub fn run(file: &Path, trust: &Trust, as_json: bool) -> Result<Status> {
    let verdict = crumb::verify(file, trust).with_context(|| format!("cannot check {}", file.display()))?;
    let status = verdict.status();
    if as_json {
        let mut members = json!(verdict);
        members["ok"] = json!(status == Status::Passed);
        members["status"] = json!(status);
        return say(members).map(|()| status);
    }
    let mut lines = opening_lines(status, &verdict.failures, &verdict.not_checked);
    lines.extend([
        format!("a Crumb ledger, with {} good records", verdict.records),
        format!("proven by a token, under an issuer's key that you pinned: {}", verdict.proven),
        format!("unproven, on the recorder's word: {}", verdict.unproven),
        format!(
            "checkpoints that agree: {}; they are unsigned, so they show a rewrite only if you kept them yourself",
            verdict.checkpoints
        ),
    ]);
    // Text from the ledger must not be able to add a line of its own.
    lines.iter().try_for_each(|line| say(line.replace('\n', " "))).map(|()| status)
}
