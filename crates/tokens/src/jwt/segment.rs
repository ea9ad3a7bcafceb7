//! One compact JWS: signing it, and checking it against its issuer's keys.

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use ed25519_dalek::{Signer, SigningKey};
use serde::{
    Deserialize,
    de::{DeserializeOwned, IgnoredAny},
};
use serde_json::{Value, json};
use whosent_primitives::{Hash, Timestamp, json};

use super::{Claims, Fault, Jwk, MAX_SEGMENTS, TokenError, TrustSet, key::Algorithm, require_size};

/// A token whose signature has been checked. It does not hold that signature, so it is no credential.
#[derive(Clone, Debug)]
pub struct Segment {
    pub(super) claims: Claims,
    pub(super) all_claims: Value,
    key: Jwk,
    hash: Hash,
}

/// What a token says of itself before anything is checked. It serves to choose keys, and for nothing else.
pub struct Unverified {
    pub issuer: String,
    pub subject: String,
    pub key_id: Option<String>,
    pub audiences: Vec<String>,
}

/// `jwk`, `jku` and `x5u` are never read: a token cannot bring its own key.
#[derive(Deserialize)]
struct Header {
    alg: String,
    kid: Option<String>,
    crit: Option<IgnoredAny>,
}

/// A JWT under EdDSA, whose `kid` is the key's thumbprint.
pub fn sign(media_type: &str, claims: &Value, key: &SigningKey) -> String {
    let header = json!({"alg": "EdDSA", "typ": media_type, "kid": Jwk::from(key.verifying_key()).thumbprint()});
    let signed = [&header, claims].map(|piece| BASE64_URL_SAFE_NO_PAD.encode(piece.to_string())).join(".");
    format!("{signed}.{}", BASE64_URL_SAFE_NO_PAD.encode(key.sign(signed.as_bytes()).to_bytes()))
}

/// Each segment of a chain, the newest first.
pub fn peek(token: &str) -> Result<Vec<Unverified>, TokenError> {
    require_size(token)?;
    let mut found = Vec::new();
    let mut next = Some(token.to_owned());
    while let Some(token) = next.filter(|_| found.len() < MAX_SEGMENTS) {
        let [header, claims, _] = pieces(&token)?;
        let (header, claims): (Header, Claims) = (object(header, "header")?, object(claims, "claims")?);
        let audiences = claims.audiences().into_iter().map(str::to_owned).collect();
        found.push(Unverified { issuer: claims.iss, subject: claims.sub, key_id: header.kid, audiences });
        next = claims.prv;
    }
    Ok(found)
}

impl Segment {
    pub(super) fn open(token: &str, trust: &TrustSet) -> Result<Self, TokenError> {
        let [header, payload, signature] = pieces(token)?;
        let signed = format!("{header}.{payload}");
        let (header, claims): (Header, Claims) = (object(header, "header")?, object(payload, "claims")?);
        let algorithm: Algorithm = header.alg.parse().map_err(|_| {
            let problem = format!("the algorithm {:.40} is not RS256, ES256 or EdDSA", header.alg);
            Fault::UnsupportedAlgorithm.because(problem)
        })?;
        Fault::Malformed.unless(header.crit.is_none(), || "header: no critical extension is understood".into())?;
        let signature = decode(signature, "signature")?;
        let keys: Vec<&Jwk> = trust.issuer(&claims.iss)?.keys.matching(algorithm, header.kid.as_deref()).collect();
        let key = keys.iter().find(|key| key.has_signed(signed.as_bytes(), &signature)).ok_or_else(|| {
            Fault::InvalidSignature.because(match (keys.is_empty(), &header.kid) {
                (true, Some(kid)) => format!("{} has no usable {} key named {kid:.80}", claims.iss, header.alg),
                _ => format!("{} is not signed by that issuer", claims.name()),
            })
        })?;
        Fault::Malformed.unless(!claims.sub.trim().is_empty(), || "claims: the subject is blank".into())?;
        let all_claims = object(payload, "claims")?;
        let hash = Hash::of(&[token.as_bytes()]);
        Ok(Self { claims, all_claims, key: (*key).clone(), hash })
    }

    pub fn issuer(&self) -> &str {
        &self.claims.iss
    }

    /// The key that signed it.
    pub fn key(&self) -> &Jwk {
        &self.key
    }

    /// Of the whole compact token.
    pub fn hash(&self) -> Hash {
        self.hash
    }

    pub fn expires(&self) -> Timestamp {
        self.claims.expires()
    }

    pub fn issued(&self) -> Option<Timestamp> {
        self.claims.issued()
    }

    /// `null` if there is no such claim.
    pub fn claim(&self, name: &str) -> &Value {
        &self.all_claims[name]
    }
}

fn pieces(token: &str) -> Result<[&str; 3], TokenError> {
    let pieces = token.splitn(4, '.').collect::<Vec<_>>().try_into();
    pieces.map_err(|_| Fault::Malformed.because("a signed token has three pieces, joined by full stops"))
}

fn object<T: DeserializeOwned>(piece: &str, name: &str) -> Result<T, TokenError> {
    let text = String::from_utf8(decode(piece, name)?).map_err(|_| malformed(name, "not UTF-8"))?;
    json::parse_object(&text).map_err(|error| malformed(name, error))
}

fn decode(piece: &str, name: &str) -> Result<Vec<u8>, TokenError> {
    BASE64_URL_SAFE_NO_PAD.decode(piece).map_err(|_| malformed(name, "not base64url"))
}

fn malformed(piece: &str, problem: impl ToString) -> TokenError {
    Fault::Malformed.because(format!("{piece}: {:.200}", problem.to_string()))
}
