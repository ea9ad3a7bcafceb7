//! An issuer's public keys, read from a JWK Set.

use std::str::FromStr;

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use p256::ecdsa::signature::Verifier;
use rsa::{BoxedUint, Pkcs1v15Sign};
use serde::{Deserialize, de::Error as _};
use serde_json::Value;
use sha2::{Digest, Sha256};
use strum::EnumString;

use crate::json;

const RSA_BITS: std::ops::RangeInclusive<u32> = 2048..=8192;
const UNCOMPRESSED_POINT: u8 = 4;

#[derive(Clone, Copy, PartialEq, EnumString)]
pub(super) enum Algorithm {
    RS256,
    ES256,
    #[strum(serialize = "EdDSA", serialize = "Ed25519")]
    EdDsa,
}

#[derive(Clone)]
pub struct KeySet(Vec<(Option<String>, Key)>);

/// A key serves one algorithm, so a token's header cannot put it to another use.
#[derive(Clone)]
pub(super) enum Key {
    Rsa(rsa::PublicKey),
    P256(p256::ecdsa::VerifyingKey),
    Ed25519(ed25519_dalek::VerifyingKey),
}

impl FromStr for KeySet {
    type Err = json::Error;

    /// Keys of other kinds and uses are passed over, as RFC 7517 asks.
    fn from_str(text: &str) -> Result<Self, json::Error> {
        #[derive(Deserialize)]
        struct Set {
            keys: Vec<Value>,
        }
        let named = |jwk: &Value| Some((jwk["kid"].as_str().map(str::to_owned), Key::for_signatures(jwk)?));
        let keys: Vec<_> = json::parse_object::<Set>(text)?.keys.iter().filter_map(named).collect();
        if keys.is_empty() {
            return Err(json::Error::custom("it has no signing key for RS256 (2048 bits or more), ES256 or EdDSA"));
        }
        Ok(Self(keys))
    }
}

impl KeySet {
    pub(super) fn matching(&self, algorithm: Algorithm, kid: Option<&str>) -> impl Iterator<Item = &Key> {
        let named = self.0.iter().filter(move |(own, _)| own.as_deref().zip(kid).is_none_or(|(own, kid)| own == kid));
        named.map(|(_, key)| key).filter(move |key| key.algorithm() == algorithm)
    }
}

impl Key {
    fn for_signatures(jwk: &Value) -> Option<Self> {
        let key = Self::read(jwk)?;
        // Entra's keys have no `alg`.
        let is_meant = jwk["alg"].as_str().is_none_or(|name| name.parse() == Ok(key.algorithm()))
            && jwk["use"].as_str().is_none_or(|purpose| purpose == "sig")
            && jwk["key_ops"].as_array().is_none_or(|operations| operations.contains(&"verify".into()));
        is_meant.then_some(key)
    }

    fn read(jwk: &Value) -> Option<Self> {
        let bytes =
            |name: &str| BASE64_URL_SAFE_NO_PAD.decode(jwk[name].as_str()?).ok().filter(|bytes| !bytes.is_empty());
        match (jwk["kty"].as_str()?, jwk["crv"].as_str()) {
            ("RSA", _) => {
                let number = |name: &str| bytes(name).map(|bytes| BoxedUint::from_be_slice_vartime(&bytes));
                let modulus = number("n").filter(|modulus| RSA_BITS.contains(&modulus.bit_width()))?;
                rsa::PublicKey::new(modulus, number("e")?).ok().map(Self::Rsa)
            }
            ("EC", Some("P-256")) => {
                let point = [vec![UNCOMPRESSED_POINT], bytes("x")?, bytes("y")?].concat();
                p256::ecdsa::VerifyingKey::from_sec1_bytes(&point).ok().map(Self::P256)
            }
            ("OKP", Some("Ed25519")) => bytes("x")?.as_slice().try_into().ok().map(Self::Ed25519),
            _ => None,
        }
    }

    fn algorithm(&self) -> Algorithm {
        match self {
            Self::Rsa(_) => Algorithm::RS256,
            Self::P256(_) => Algorithm::ES256,
            Self::Ed25519(_) => Algorithm::EdDsa,
        }
    }

    pub fn has_signed(&self, message: &[u8], signature: &[u8]) -> bool {
        match self {
            Self::Rsa(key) => key.verify(Pkcs1v15Sign::new::<Sha256>(), &Sha256::digest(message), signature).is_ok(),
            Self::P256(key) => p256::ecdsa::Signature::from_slice(signature)
                .is_ok_and(|signature| key.verify(message, &signature).is_ok()),
            Self::Ed25519(key) => ed25519_dalek::Signature::from_slice(signature)
                .is_ok_and(|signature| key.verify_strict(message, &signature).is_ok()),
        }
    }
}
