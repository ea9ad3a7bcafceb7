//! An account's second factors and recovery codes, as they are stored.

use serde::{Deserialize, Serialize};
use webauthn_rs::prelude::Passkey;
use whosent_evidence::{Hash, Timestamp};
use whosent_log::{Error, keys::random, preferences::Preference};

use super::totp::App;

const MAX_FACTORS: usize = 10;
const RECOVERY_CODES: usize = 10;

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Factors {
    pub(super) all: Vec<Factor>,
    /// The hashes of those that are left. Each has 80 random bits, so a fast hash protects it.
    pub(super) recovery_codes: Vec<Hash>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Factor {
    /// Tells it from the account's others.
    pub number: String,
    pub added: Timestamp,
    pub kind: FactorKind,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum FactorKind {
    Passkey { label: String, key: Box<Passkey> },
    App(App),
}

impl Preference for Factors {
    const KIND: &str = "second factors";
}

impl Factors {
    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    /// With the first factor, it also returns new recovery codes.
    pub(super) fn add(&mut self, factor: Factor) -> Result<Vec<String>, Error> {
        if self.all.len() >= MAX_FACTORS {
            return Err(Error::Conflict(format!(
                "an account has up to {MAX_FACTORS} second factors; remove one first"
            )));
        }
        self.all.push(factor);
        if self.all.len() == 1 { self.renew_recovery_codes() } else { Ok(Vec::new()) }
    }

    pub(super) fn passkeys(&mut self) -> impl Iterator<Item = &mut Passkey> {
        self.all.iter_mut().filter_map(|factor| match &mut factor.kind {
            FactorKind::Passkey { key, .. } => Some(&mut **key),
            FactorKind::App(_) => None,
        })
    }

    pub(super) fn app(&mut self) -> Option<&mut App> {
        self.all.iter_mut().find_map(|factor| match &mut factor.kind {
            FactorKind::App(app) => Some(app),
            FactorKind::Passkey { .. } => None,
        })
    }

    pub(super) fn renew_recovery_codes(&mut self) -> Result<Vec<String>, Error> {
        let new_code = || Ok(Vec::from_iter(random::<10>()?.chunks(2).map(hex::encode)).join("-"));
        let codes = (0..RECOVERY_CODES).map(|_| new_code()).collect::<Result<Vec<_>, Error>>()?;
        self.recovery_codes = codes.iter().map(|code| hash_of(code)).collect();
        Ok(codes)
    }

    /// Returns whether it was one that was left.
    pub(super) fn use_recovery_code(&mut self, typed: &str) -> bool {
        let hash = hash_of(typed);
        self.recovery_codes.extract_if(.., |left| *left == hash).count() > 0
    }
}

impl Factor {
    pub fn new(kind: FactorKind, added: Timestamp) -> Result<Self, Error> {
        Ok(Self { number: hex::encode(random::<4>()?), added, kind })
    }

    /// For a record. It leaves the label out, which its holder typed.
    pub fn in_words(&self) -> String {
        let what = if matches!(self.kind, FactorKind::App(_)) { "an authenticator app" } else { "a passkey" };
        format!("{what}, number {}", self.number)
    }
}

/// Whatever its case, spaces and hyphens.
fn hash_of(code: &str) -> Hash {
    Hash::of(&[code.to_lowercase().replace(|letter: char| !letter.is_alphanumeric(), "").as_bytes()])
}
