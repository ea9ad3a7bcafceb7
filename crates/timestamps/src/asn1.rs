//! The structures of RFC 3161, and the parts of CMS (RFC 5652) and ESS (RFC 5035) that a token has.
//!
//! Sets are read as lists. Authorities do not all sort their certificates, and some repeat one, which a strict reader
//! of CMS refuses. A signature also covers the attributes in the order in which they came.

use der::{
    Any, Sequence,
    asn1::{BitString, Int, ObjectIdentifier, OctetString, Uint},
};
use x509_cert::spki::AlgorithmIdentifierOwned;

pub const SIGNED_DATA: ObjectIdentifier = ObjectIdentifier::new_unwrap("1.2.840.113549.1.7.2");
pub const TST_INFO: ObjectIdentifier = ObjectIdentifier::new_unwrap("1.2.840.113549.1.9.16.1.4");
pub const CONTENT_TYPE: ObjectIdentifier = ObjectIdentifier::new_unwrap("1.2.840.113549.1.9.3");
pub const MESSAGE_DIGEST: ObjectIdentifier = ObjectIdentifier::new_unwrap("1.2.840.113549.1.9.4");
pub const SIGNING_CERTIFICATE: ObjectIdentifier = ObjectIdentifier::new_unwrap("1.2.840.113549.1.9.16.2.12");
pub const SIGNING_CERTIFICATE_V2: ObjectIdentifier = ObjectIdentifier::new_unwrap("1.2.840.113549.1.9.16.2.47");

#[derive(Sequence)]
pub struct TimeStampReq {
    pub version: u8,
    pub imprint: MessageImprint,
    pub nonce: u64,
    pub wants_certificates: bool,
}

#[derive(Sequence)]
pub struct TimeStampResp {
    pub status: PkiStatusInfo,
    pub token: Option<Vec<Any>>,
}

#[derive(Sequence)]
pub struct PkiStatusInfo {
    pub status: u8,
    pub texts: Option<Vec<String>>,
    pub failure: Option<BitString>,
}

#[derive(Sequence)]
pub struct MessageImprint {
    pub algorithm: AlgorithmIdentifierOwned,
    pub digest: OctetString,
}

#[derive(Sequence)]
pub struct ContentInfo {
    pub content_type: ObjectIdentifier,
    #[asn1(context_specific = "0", tag_mode = "EXPLICIT")]
    pub content: SignedData,
}

#[derive(Sequence)]
pub struct SignedData {
    pub version: u8,
    pub digest_algorithms: Any,
    pub encapsulated: Encapsulated,
    #[asn1(context_specific = "0", tag_mode = "IMPLICIT", constructed = "true", optional = "true")]
    pub certificates: Option<Vec<Any>>,
    #[asn1(context_specific = "1", tag_mode = "IMPLICIT", constructed = "true", optional = "true")]
    pub revocations: Option<Vec<Any>>,
    /// A set, which must hold one [`SignerInfo`].
    pub signers: Any,
}

#[derive(Sequence)]
pub struct Encapsulated {
    pub content_type: ObjectIdentifier,
    #[asn1(context_specific = "0", tag_mode = "EXPLICIT")]
    pub content: OctetString,
}

#[derive(Sequence)]
pub struct SignerInfo {
    pub version: u8,
    pub signer: Any,
    pub digest_algorithm: AlgorithmIdentifierOwned,
    #[asn1(context_specific = "0", tag_mode = "IMPLICIT", constructed = "true")]
    pub signed_attributes: Vec<Attribute>,
    pub signature_algorithm: AlgorithmIdentifierOwned,
    pub signature: OctetString,
    #[asn1(context_specific = "1", tag_mode = "IMPLICIT", constructed = "true", optional = "true")]
    pub unsigned_attributes: Option<Vec<Any>>,
}

#[derive(Sequence)]
pub struct Attribute {
    pub kind: ObjectIdentifier,
    /// A set.
    pub values: Any,
}

/// Of either version.
#[derive(Sequence)]
pub struct SigningCertificate {
    /// The signer's comes first.
    pub certificates: Vec<EssCertId>,
    pub policies: Option<Vec<Any>>,
}

#[derive(Sequence)]
pub struct EssCertId {
    pub algorithm: Option<AlgorithmIdentifierOwned>,
    pub digest: OctetString,
    pub issuer_and_serial: Option<Vec<Any>>,
}

#[derive(Sequence)]
pub struct TstInfo {
    pub version: u8,
    pub policy: ObjectIdentifier,
    pub imprint: MessageImprint,
    pub serial: Int,
    /// A `GeneralizedTime` that may have a fraction, which that of the `der` crate may not.
    pub time: Any,
    pub accuracy: Option<Accuracy>,
    pub ordering: Option<bool>,
    pub nonce: Option<Int>,
    #[asn1(context_specific = "0", tag_mode = "EXPLICIT", optional = "true")]
    pub authority: Option<Any>,
    #[asn1(context_specific = "1", tag_mode = "IMPLICIT", constructed = "true", optional = "true")]
    pub extensions: Option<Vec<Any>>,
}

#[derive(Sequence)]
pub struct Accuracy {
    pub seconds: Option<u32>,
    #[asn1(context_specific = "0", tag_mode = "IMPLICIT", optional = "true")]
    pub millis: Option<u16>,
    #[asn1(context_specific = "1", tag_mode = "IMPLICIT", optional = "true")]
    pub micros: Option<u16>,
}

/// Of RFC 8017.
#[derive(Sequence)]
pub struct RsaPublicKey {
    pub modulus: Uint,
    pub exponent: Uint,
}
