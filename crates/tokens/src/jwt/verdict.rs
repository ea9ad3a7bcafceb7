use serde::Serialize;

use super::{TokenError, VerifiedChain};

/// What came of verifying a token, as the command and the offline page report it.
#[derive(Default, Serialize)]
pub struct Verdict {
    ok: bool,
    person: Option<String>,
    agents: Vec<String>,
    issuers: Vec<String>,
    error: Option<String>,
    detail: Option<String>,
    warnings: Vec<String>,
}

impl From<&Result<VerifiedChain, TokenError>> for Verdict {
    fn from(verified: &Result<VerifiedChain, TokenError>) -> Self {
        match verified {
            Ok(chain) => Self {
                ok: true,
                person: chain.person().map(Into::into),
                agents: chain.agents(),
                issuers: chain.issuers(),
                warnings: chain.warnings().into(),
                ..Self::default()
            },
            Err(refusal) => {
                Self { error: Some(refusal.fault.to_string()), detail: Some(refusal.detail.clone()), ..Self::default() }
            }
        }
    }
}
