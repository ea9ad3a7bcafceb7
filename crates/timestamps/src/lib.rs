//! RFC 3161: the request for a timestamp, and the check of the token that a timestamp authority answers with.
//! Nothing here opens a file or reads a clock, so it builds for wasm32.

#![warn(missing_docs)]

mod algorithms;
mod asn1;
mod request;
mod roots;
mod token;

pub use request::Request;
pub use roots::Roots;
pub use token::{Verified, verify};

/// A token with its whole chain of certificates takes about a fifth of this.
pub const MAX_TOKEN_BYTES: usize = 32 << 10;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[expect(missing_docs, reason = "each message says what its variant means")]
pub enum Error {
    #[error("it is no RFC 3161 timestamp in DER, of up to 32 KiB")]
    Malformed,
    #[error("the authority refused, with the status {status}: {text:.200}")]
    Refused { status: u8, text: String },
    #[error("it answers another request")]
    OtherRequest,
    #[error("it is for something else")]
    OtherMessage,
    #[error("its signature does not hold")]
    BadSignature,
    #[error("it uses another algorithm than RSA, P-256 or P-384 with SHA-2")]
    Unsupported,
    #[error("its signer is not vouched for by the roots: {0}")]
    Untrusted(String),
    #[error("it holds no certificate in PEM; `openssl x509 -in FILE` converts one that is binary")]
    NoRoots,
}

impl From<der::Error> for Error {
    fn from(_: der::Error) -> Self {
        Self::Malformed
    }
}
