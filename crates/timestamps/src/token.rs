//! Checks a timestamp token.

use chrono::{NaiveDateTime, TimeDelta};
use der::{
    Decode, DecodeOwned, Encode, Tag, Tagged,
    asn1::{ObjectIdentifier, OctetString},
};
use rustls_pki_types::CertificateDer;
use sha1::{Digest, Sha1};
use webpki::EndEntityCert;
use whosent_primitives::Timestamp;

use crate::{
    Error, MAX_TOKEN_BYTES, Roots,
    algorithms::Sha2,
    asn1::{self, Accuracy, ContentInfo, SignerInfo, SigningCertificate, TstInfo},
};

const SET_TAG: u8 = 0x31;

/// What a trusted authority has signed.
#[derive(Debug, PartialEq)]
#[non_exhaustive]
pub struct Verified {
    /// When the message existed at the latest: the token's time, plus the inaccuracy that it states.
    pub time: Timestamp,
    /// The subject of the authority's certificate.
    pub authority: String,
}

/// Nothing here has been verified.
pub(crate) struct Token {
    pub info: TstInfo,
    /// The bytes of `info`.
    content: OctetString,
    signer: SignerInfo,
    certificates: Vec<CertificateDer<'static>>,
}

/// Checks that `token` is for `message`, and that an authority signed it for which `roots` vouch.
pub fn verify(token: &[u8], message: &[u8], roots: &Roots) -> Result<Verified, Error> {
    let token = Token::parse(token)?;
    let imprint = &token.info.imprint;
    if imprint.digest.as_bytes() != Sha2::named(imprint.algorithm.oid)?.digest(message) {
        return Err(Error::OtherMessage);
    }
    let signer = token.certificate_of_signer(roots)?;
    token.check_signature(signer)?;
    let time = token.time()?;
    let authority = roots.vouch_for(signer, &token.certificates, time)?;
    Ok(Verified { time: time.plus(token.inaccuracy()), authority })
}

impl Token {
    pub fn parse(der: &[u8]) -> Result<Self, Error> {
        if der.len() > MAX_TOKEN_BYTES {
            return Err(Error::Malformed);
        }
        let ContentInfo { content_type, content: signed } = ContentInfo::from_der(der)?;
        let info = TstInfo::from_der(signed.encapsulated.content.as_bytes())?;
        if (content_type, signed.encapsulated.content_type, info.version) != (asn1::SIGNED_DATA, asn1::TST_INFO, 1) {
            return Err(Error::Malformed);
        }
        let certificates = signed.certificates.iter().flatten().map(|one| one.to_der().map(CertificateDer::from));
        Ok(Self {
            info,
            certificates: certificates.collect::<Result<_, _>>()?,
            signer: SignerInfo::from_der(signed.signers.value())?,
            content: signed.encapsulated.content,
        })
    }

    /// By the digest that the signature covers. The signer's id beside it is not signed.
    fn certificate_of_signer<'a>(&'a self, roots: &'a Roots) -> Result<&'a CertificateDer<'static>, Error> {
        let second_version = self.attribute::<SigningCertificate>(asn1::SIGNING_CERTIFICATE_V2);
        let is_second_version = second_version.is_ok();
        let named = second_version.or_else(|_| self.attribute(asn1::SIGNING_CERTIFICATE))?;
        let id = named.certificates.first().ok_or(Error::Malformed)?;
        let sha2 = id.algorithm.as_ref().map_or(Ok(Sha2::Sha256), |algorithm| Sha2::named(algorithm.oid))?;
        // SHA-1 only picks the certificate. That must still lead to a root, and its key must have signed.
        let digest = |der: &[u8]| if is_second_version { sha2.digest(der) } else { Sha1::digest(der).to_vec() };
        let found = self.certificates.iter().chain(&roots.0).find(|one| digest(one) == id.digest.as_bytes());
        found.ok_or_else(|| Error::Untrusted("its certificate is neither in the token nor among them".into()))
    }

    fn check_signature(&self, signer: &CertificateDer) -> Result<(), Error> {
        let sha2 = Sha2::named(self.signer.digest_algorithm.oid)?;
        let covers_content = self.attribute::<ObjectIdentifier>(asn1::CONTENT_TYPE)? == asn1::TST_INFO
            && self.attribute::<OctetString>(asn1::MESSAGE_DIGEST)?.as_bytes() == sha2.digest(self.content.as_bytes());
        if !covers_content {
            return Err(Error::BadSignature);
        }
        let mut signed = self.signer.signed_attributes.to_der()?;
        signed.splice(..1, [SET_TAG]);
        let signer = EndEntityCert::try_from(signer).map_err(|error| Error::Untrusted(error.to_string()))?;
        let outcomes =
            sha2.algorithms().map(|one| signer.verify_signature(&one, &signed, self.signer.signature.as_bytes()));
        if outcomes.contains(&Ok(())) {
            return Ok(());
        }
        let fits_an_algorithm = outcomes.contains(&Err(webpki::Error::InvalidSignatureForPublicKey));
        Err(if fits_an_algorithm { Error::BadSignature } else { Error::Unsupported })
    }

    /// A signed attribute that stands once, and has one value.
    fn attribute<T: DecodeOwned<Error = der::Error>>(&self, kind: ObjectIdentifier) -> Result<T, Error> {
        match Vec::from_iter(self.signer.signed_attributes.iter().filter(|attribute| attribute.kind == kind))[..] {
            [only] => Ok(T::from_der(only.values.value())?),
            _ => Err(Error::Malformed),
        }
    }

    fn time(&self) -> Result<Timestamp, Error> {
        let text = str::from_utf8(self.info.time.value()).ok().filter(|_| self.info.time.tag() == Tag::GeneralizedTime);
        let time = text.and_then(|text| NaiveDateTime::parse_from_str(text, "%Y%m%d%H%M%S%.fZ").ok());
        time.map(|time| time.and_utc().into()).ok_or(Error::Malformed)
    }

    fn inaccuracy(&self) -> TimeDelta {
        let Some(Accuracy { seconds, millis, micros }) = self.info.accuracy else { return TimeDelta::zero() };
        TimeDelta::seconds(seconds.unwrap_or(0).into())
            + TimeDelta::milliseconds(millis.unwrap_or(0).into())
            + TimeDelta::microseconds(micros.unwrap_or(0).into())
    }
}
