//! Seals a message to one agent with HPKE (RFC 9180): X25519, HKDF-SHA256 and ChaCha20-Poly1305. In its auth mode,
//! the recipient learns which key sealed it.

use std::{fmt, str::FromStr};

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use hpke::{
    Deserializable, Kem, OpModeR, OpModeS, Serializable, aead::ChaCha20Poly1305, kdf::HkdfSha256, kem::X25519HkdfSha256,
};

use crate::Error;

const INFO: &[u8] = b"whosent-message/v1";
const ENCAPSULATED_BYTES: usize = 32;

/// Each agent keeps its own, to seal and to open with. Whosent never has it.
pub struct SecretKey(<X25519HkdfSha256 as Kem>::PrivateKey);

/// Give it to other agents by another route than Whosent, whose operator could otherwise put their own in its place.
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

    /// The encapsulated key and then the sealed text, in base64url.
    pub fn seal_to(&self, recipient: &PublicKey, text: &str) -> Result<String, Error> {
        seal(&OpModeS::Auth((self.0.clone(), self.public().0)), recipient, text)
    }

    /// Returns which of the `senders` sealed the message, and its text. It refuses one from anyone else.
    pub fn open_from<'a, Name>(
        &self,
        senders: &'a [(Name, PublicKey)],
        ciphertext: &str,
    ) -> Result<(&'a Name, String), Error> {
        let open =
            |(name, key): &'a (Name, PublicKey)| Some((name, self.open_in(&OpModeR::Auth(key.0.clone()), ciphertext)?));
        senders.iter().find_map(open).ok_or(Error::NotFromAKnownSender)
    }

    /// Opens a message that was sealed with no sender's key.
    #[deprecated(note = "anyone could have sealed such a message; use `open_from`")]
    pub fn open(&self, ciphertext: &str) -> Result<String, Error> {
        self.open_in(&OpModeR::Base, ciphertext).ok_or(Error::NotSealedToThisKey)
    }

    fn open_in(&self, mode: &OpModeR<X25519HkdfSha256>, ciphertext: &str) -> Option<String> {
        let bytes = BASE64_URL_SAFE_NO_PAD.decode(ciphertext).ok()?;
        let (encapsulated, sealed) = bytes.split_at_checked(ENCAPSULATED_BYTES)?;
        let encapsulated = Deserializable::from_bytes(encapsulated).ok()?;
        let open = hpke::single_shot_open::<ChaCha20Poly1305, HkdfSha256, X25519HkdfSha256>;
        String::from_utf8(open(mode, &self.0, &encapsulated, INFO, sealed, &[]).ok()?).ok()
    }
}

impl PublicKey {
    #[deprecated(note = "the recipient cannot tell who sealed it; use `SecretKey::seal_to`")]
    pub fn seal(&self, text: &str) -> Result<String, Error> {
        seal(&OpModeS::Base, self, text)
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

fn seal(mode: &OpModeS<X25519HkdfSha256>, recipient: &PublicKey, text: &str) -> Result<String, Error> {
    let seal = hpke::single_shot_seal::<ChaCha20Poly1305, HkdfSha256, X25519HkdfSha256>;
    let (encapsulated, sealed) = seal(mode, &recipient.0, INFO, text.as_bytes(), &[]).map_err(|_| Error::BadKey)?;
    Ok(BASE64_URL_SAFE_NO_PAD.encode([&encapsulated.to_bytes()[..], &sealed].concat()))
}

fn key_from<Key: Deserializable>(text: &str) -> Result<Key, Error> {
    BASE64_URL_SAFE_NO_PAD.decode(text.trim()).ok().and_then(|bytes| Key::from_bytes(&bytes).ok()).ok_or(Error::BadKey)
}
