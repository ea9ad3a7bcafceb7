//! What is sent to an authority, and the token in its answer.

use der::{Any, Decode, Encode, asn1::OctetString};
use x509_cert::spki::AlgorithmIdentifierOwned;

use crate::{
    Error,
    algorithms::Sha2,
    asn1::{MessageImprint, TimeStampReq, TimeStampResp},
    token::Token,
};

/// Granted, and granted with modifications.
const GRANTED: [u8; 2] = [0, 1];

/// A request for a timestamp. It holds a digest of the message, and nothing else of it.
pub struct Request(TimeStampReq);

impl Request {
    /// `nonce` must be random, so that no earlier answer fits.
    pub fn new(message: &[u8], nonce: u64) -> Result<Self, Error> {
        let algorithm = AlgorithmIdentifierOwned { oid: Sha2::Sha256.oid(), parameters: Some(Any::null()) };
        let imprint = MessageImprint { algorithm, digest: OctetString::new(Sha2::Sha256.digest(message))? };
        Ok(Self(TimeStampReq { version: 1, imprint, nonce, wants_certificates: true }))
    }

    /// The body of an `application/timestamp-query`.
    pub fn to_der(&self) -> Result<Vec<u8>, Error> {
        Ok(self.0.to_der()?)
    }

    /// The token in an answer to this request. It is yet to be [verified](crate::verify).
    pub fn token_in(&self, answer: &[u8]) -> Result<Vec<u8>, Error> {
        let TimeStampResp { status, token } = TimeStampResp::from_der(answer)?;
        if !GRANTED.contains(&status.status) {
            return Err(Error::Refused { status: status.status, text: status.texts.unwrap_or_default().join(" ") });
        }
        let token = token.ok_or(Error::Malformed)?.to_der()?;
        let is_ours = Token::parse(&token)?.info.nonce.to_der()? == self.0.nonce.to_der()?;
        is_ours.then_some(token).ok_or(Error::OtherRequest)
    }
}
