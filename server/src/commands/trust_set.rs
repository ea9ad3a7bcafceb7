//! Reads the file that `--issuers` names.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use serde::Deserialize;
use whosent_evidence::json;
use whosent_tokens::jwt::{Issuer, TrustSet};

use super::read_text;

/// A mistyped `vouches_for` is refused, since it would otherwise switch the check off.
#[derive(Deserialize)]
#[serde(
    untagged,
    deny_unknown_fields,
    expecting = "an issuer is a file's name, or an object with jwks and vouches_for"
)]
enum Listed {
    Keys(PathBuf),
    AnchorKind { jwks: PathBuf, vouches_for: Option<Vec<String>> },
}

pub fn read_trust_set(path: &Path) -> Result<TrustSet> {
    let listed: BTreeMap<String, Listed> =
        json::parse_object(&read_text(path)?).with_context(|| format!("{} is not a trust set", path.display()))?;
    let issuers = listed.into_iter().map(|(name, listed)| {
        let (jwks, vouches_for) = match listed {
            Listed::Keys(jwks) => (jwks, None),
            Listed::AnchorKind { jwks, vouches_for } => (jwks, vouches_for),
        };
        let jwks = path.parent().unwrap_or(path).join(jwks);
        let keys = read_text(&jwks)?.parse().with_context(|| format!("cannot use the JWK Set {}", jwks.display()))?;
        Ok((name, Issuer { keys, vouches_for }))
    });
    issuers.collect::<Result<_>>().map(TrustSet)
}
