//! Seals a message to one agent with HPKE (RFC 9180): X25519, HKDF-SHA256 and ChaCha20-Poly1305, in base mode.

use std::{fmt, str::FromStr};

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use hpke::{
    Deserializable, Kem, OpModeR, OpModeS, Serializable, aead::ChaCha20Poly1305, kdf::HkdfSha256, kem::X25519HkdfSha256,
};

use crate::Error;

const INFO: &[u8] = b"whosent-message/v1";
const ENCAPSULATED_BYTES: usize = 32;

/// The recipient keeps this. Whosent never has it.
pub struct SecretKey(<X25519HkdfSha256 as Kem>::PrivateKey);

/// Give it to senders by another route than Whosent, whose operator could otherwise put their own in its place.
#[derive(Clone)]
pub struct PublicKey(<X25519HkdfSha256 as Kem>::PublicKey);

impl SecretKey {
    pub fn generate() -> Self {
        Self(X25519HkdfSha256::gen_keypair().0)
    }

    pub fn public(&self) -> PublicKey {
        PublicKey(X25519HkdfSha256::sk_to_pk(&self.0))
    }

    /// The text to keep it as, which `parse` reads.
    pub fn expose(&self) -> String {
        BASE64_URL_SAFE_NO_PAD.encode(self.0.to_bytes())
    }

    /// It does not show who sealed the message: anyone with the public key could.
    pub fn open(&self, ciphertext: &str) -> Result<String, Error> {
        let opened = || {
            let bytes = BASE64_URL_SAFE_NO_PAD.decode(ciphertext).ok()?;
            let (encapsulated, sealed) = bytes.split_at_checked(ENCAPSULATED_BYTES)?;
            let encapsulated = Deserializable::from_bytes(encapsulated).ok()?;
            let open = hpke::single_shot_open::<ChaCha20Poly1305, HkdfSha256, X25519HkdfSha256>;
            String::from_utf8(open(&OpModeR::Base, &self.0, &encapsulated, INFO, sealed, &[]).ok()?).ok()
        };
        opened().ok_or(Error::NotSealedToThisKey)
    }
}

impl PublicKey {
    /// The encapsulated key and then the sealed text, in base64url.
    pub fn seal(&self, text: &str) -> Result<String, Error> {
        let seal = hpke::single_shot_seal::<ChaCha20Poly1305, HkdfSha256, X25519HkdfSha256>;
        let (encapsulated, sealed) =
            seal(&OpModeS::Base, &self.0, INFO, text.as_bytes(), &[]).map_err(|_| Error::BadKey)?;
        Ok(BASE64_URL_SAFE_NO_PAD.encode([&encapsulated.to_bytes()[..], &sealed].concat()))
    }
}

impl fmt::Display for PublicKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&BASE64_URL_SAFE_NO_PAD.encode(self.0.to_bytes()))
    }
}

impl FromStr for PublicKey {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        key_from(text).map(Self)
    }
}

impl FromStr for SecretKey {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        key_from(text).map(Self)
    }
}

fn key_from<Key: Deserializable>(text: &str) -> Result<Key, Error> {
    BASE64_URL_SAFE_NO_PAD.decode(text.trim()).ok().and_then(|bytes| Key::from_bytes(&bytes).ok()).ok_or(Error::BadKey)
}
