//! One compact JWS, checked against its issuer's keys.

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use serde::{
    Deserialize,
    de::{DeserializeOwned, IgnoredAny},
};

use super::{Claims, Fault, Refusal, TrustSet, key::Algorithm};
use crate::json;

/// `jwk`, `jku` and `x5u` are never read: a token cannot bring its own key.
#[derive(Deserialize)]
struct Header {
    alg: String,
    kid: Option<String>,
    crit: Option<IgnoredAny>,
}

pub(super) fn open(token: &str, trust: &TrustSet) -> Result<Claims, Refusal> {
    let [header, claims, signature] = token.splitn(4, '.').collect::<Vec<_>>()[..] else {
        return Err(Fault::Malformed.because("a signed token has three pieces, joined by full stops"));
    };
    let signed = format!("{header}.{claims}");
    let (header, claims): (Header, Claims) = (object(header, "header")?, object(claims, "claims")?);
    let algorithm: Algorithm = header.alg.parse().map_err(|_| {
        Fault::UnsupportedAlgorithm.because(format!("the algorithm {:.40} is not RS256, ES256 or EdDSA", header.alg))
    })?;
    Fault::Malformed.unless(header.crit.is_none(), || "header: no critical extension is understood".into())?;
    let signature = decode(signature, "signature")?;
    let keys: Vec<_> = trust.issuer(&claims.iss)?.keys.matching(algorithm, header.kid.as_deref()).collect();
    Fault::InvalidSignature.unless(keys.iter().any(|key| key.has_signed(signed.as_bytes(), &signature)), || match (
        keys.is_empty(),
        &header.kid,
    ) {
        (true, Some(kid)) => format!("{} has no usable {} key named {kid:.80}", claims.iss, header.alg),
        _ => format!("{} is not signed by that issuer", claims.name()),
    })?;
    Ok(claims)
}

fn object<T: DeserializeOwned>(piece: &str, name: &str) -> Result<T, Refusal> {
    let text = String::from_utf8(decode(piece, name)?).map_err(|_| malformed(name, "not UTF-8"))?;
    json::parse_object(&text).map_err(|error| malformed(name, error))
}

fn decode(piece: &str, name: &str) -> Result<Vec<u8>, Refusal> {
    BASE64_URL_SAFE_NO_PAD.decode(piece).map_err(|_| malformed(name, "not base64url"))
}

fn malformed(piece: &str, problem: impl ToString) -> Refusal {
    Fault::Malformed.because(format!("{piece}: {:.200}", problem.to_string()))
}
