//! An issuer's public keys, read from a JWK Set.

use std::{collections::BTreeMap, str::FromStr};

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use p256::ecdsa::signature::Verifier;
use rsa::{BoxedUint, Pkcs1v15Sign};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use strum::{Display, EnumString};
use whosent_primitives::json;

const RSA_BITS: std::ops::RangeInclusive<u32> = 2048..=8192;
const UNCOMPRESSED_POINT: u8 = 4;

#[derive(Clone, Copy, PartialEq, Display, EnumString)]
pub(super) enum Algorithm {
    RS256,
    ES256,
    #[strum(to_string = "EdDSA", serialize = "Ed25519")]
    EdDsa,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "Listed", into = "Listed")]
pub struct KeySet(Vec<Jwk>);

#[derive(Serialize, Deserialize)]
struct Listed {
    keys: Vec<Value>,
}

/// A public key for signatures.
#[derive(Clone, Debug)]
pub struct Jwk {
    key: Key,
    id: Option<String>,
    /// The members that RFC 7638 hashes. A private member that came with them is not kept.
    public: BTreeMap<&'static str, String>,
}

/// A key serves one algorithm, so a token's header cannot put it to another use.
#[derive(Clone, Debug)]
enum Key {
    Rsa(rsa::PublicKey),
    P256(p256::ecdsa::VerifyingKey),
    Ed25519(ed25519_dalek::VerifyingKey),
}

impl FromStr for KeySet {
    type Err = json::Error;

    fn from_str(text: &str) -> Result<Self, json::Error> {
        json::parse_object(text)
    }
}

impl TryFrom<Listed> for KeySet {
    type Error = &'static str;

    /// Keys of other kinds and uses are passed over, as RFC 7517 asks.
    fn try_from(listed: Listed) -> Result<Self, &'static str> {
        let keys = Some(Self(listed.keys.iter().filter_map(Jwk::read).collect()));
        keys.filter(|keys| !keys.0.is_empty())
            .ok_or("it has no signing key for RS256 (2048 bits or more), ES256 or EdDSA")
    }
}

impl From<KeySet> for Listed {
    fn from(set: KeySet) -> Self {
        Self { keys: set.0.iter().map(Jwk::to_json).collect() }
    }
}

impl From<Jwk> for KeySet {
    fn from(key: Jwk) -> Self {
        Self(vec![key])
    }
}

impl KeySet {
    pub fn add(&mut self, key: Jwk) {
        self.0.push(key);
    }

    pub fn contains(&self, key: &Jwk) -> bool {
        self.0.iter().any(|own| own.public == key.public)
    }

    pub fn thumbprints(&self) -> Vec<String> {
        self.0.iter().map(Jwk::thumbprint).collect()
    }

    pub fn has_key_named(&self, id: &str) -> bool {
        self.0.iter().any(|own| own.id.as_deref() == Some(id))
    }

    /// Whether one of them made that signature. `algorithm` and `id` are the `alg` and `kid` of its header.
    pub fn has_signed(&self, algorithm: &str, id: Option<&str>, message: &[u8], signature: &[u8]) -> bool {
        let Ok(algorithm) = algorithm.parse() else { return false };
        self.matching(algorithm, id).any(|key| key.has_signed(message, signature))
    }

    pub(super) fn matching(&self, algorithm: Algorithm, id: Option<&str>) -> impl Iterator<Item = &Jwk> {
        let named = self.0.iter().filter(move |own| own.id.as_deref().zip(id).is_none_or(|(own, id)| own == id));
        named.filter(move |own| own.key.algorithm() == algorithm)
    }
}

impl From<ed25519_dalek::VerifyingKey> for Jwk {
    fn from(key: ed25519_dalek::VerifyingKey) -> Self {
        let public = [("crv", "Ed25519".into()), ("kty", "OKP".into()), ("x", BASE64_URL_SAFE_NO_PAD.encode(key))];
        let unnamed = Self { key: Key::Ed25519(key), id: None, public: public.into() };
        Self { id: Some(unnamed.thumbprint()), ..unnamed }
    }
}

impl Jwk {
    /// `None` for a key of another kind or use.
    pub fn read(jwk: &Value) -> Option<Self> {
        let key = Key::read(jwk)?;
        // Entra's keys have no `alg`.
        let is_meant = jwk["alg"].as_str().is_none_or(|name| name.parse() == Ok(key.algorithm()))
            && jwk["use"].as_str().is_none_or(|purpose| purpose == "sig")
            && jwk["key_ops"].as_array().is_none_or(|operations| operations.contains(&"verify".into()));
        let members: &[&'static str] = match key {
            Key::Rsa(_) => &["e", "kty", "n"],
            Key::P256(_) => &["crv", "kty", "x", "y"],
            Key::Ed25519(_) => &["crv", "kty", "x"],
        };
        let public = members.iter().map(|&name| Some((name, jwk[name].as_str()?.to_owned()))).collect::<Option<_>>()?;
        is_meant.then(|| Self { key, id: jwk["kid"].as_str().map(str::to_owned), public })
    }

    pub fn to_json(&self) -> Value {
        let described = [("alg", self.key.algorithm().to_string()), ("use", "sig".into())];
        self.public.clone().into_iter().chain(described).chain(self.id.clone().map(|id| ("kid", id))).collect()
    }

    /// As in RFC 7638, with SHA-256.
    pub fn thumbprint(&self) -> String {
        BASE64_URL_SAFE_NO_PAD.encode(Sha256::digest(json!(self.public).to_string()))
    }

    pub(super) fn has_signed(&self, message: &[u8], signature: &[u8]) -> bool {
        match &self.key {
            Key::Rsa(key) => key.verify(Pkcs1v15Sign::new::<Sha256>(), &Sha256::digest(message), signature).is_ok(),
            Key::P256(key) => p256::ecdsa::Signature::from_slice(signature)
                .is_ok_and(|signature| key.verify(message, &signature).is_ok()),
            Key::Ed25519(key) => ed25519_dalek::Signature::from_slice(signature)
                .is_ok_and(|signature| key.verify_strict(message, &signature).is_ok()),
        }
    }
}

impl Key {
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
}
