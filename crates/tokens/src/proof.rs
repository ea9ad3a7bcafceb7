//! The `proof` part, and the issuers' keys that it is checked with. `docs/specification/proofs.md` has the bytes.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use whosent_primitives::Timestamp;

use crate::jwt::ClaimRule;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Proof {
    /// On a `directive` record: its exact text.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub directive: Option<String>,
    /// A directive's ID token, or the token of a `delegation`. A local account has none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub token: Option<ShownToken>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ShownToken {
    pub jwt: String,
    /// Which of its audiences the recorder took it for.
    pub audience: String,
    /// When it and every token stapled into it have expired. Until then the part is withheld from everyone.
    pub spent: Timestamp,
    /// Whether the recorder narrowed the token by an `scp` claim. A verdict is checked by the rule that gave it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub scp: bool,
}

/// In the `facts` of an `issuer_key` record: a key, and the rules under which the recorder trusted it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct IssuerKey {
    pub issuer: String,
    pub jwk: Value,
    /// Whether the issuer is the recorder itself.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub own: bool,
    pub vouches_for: Vec<String>,
    /// What marks a human. An issuer without it signs nobody in.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub human: Option<ClaimRule>,
}
