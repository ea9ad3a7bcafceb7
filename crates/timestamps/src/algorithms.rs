//! The signatures that tokens and certificates may have, in the form that `webpki` asks for. Its own need a C library.

use der::{Decode, asn1::ObjectIdentifier, oid::AssociatedOid};
use p256::ecdsa::signature::hazmat::PrehashVerifier;
use rsa::{BoxedUint, Pkcs1v15Sign};
use rustls_pki_types::{AlgorithmIdentifier, InvalidSignature, SignatureVerificationAlgorithm, alg_id};
use sha2::{Digest, Sha256, Sha384, Sha512, digest::FixedOutputReset};

use crate::{Error, asn1::RsaPublicKey};

const RSA_BITS: std::ops::RangeInclusive<u32> = 2048..=8192;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sha2 {
    Sha256,
    Sha384,
    Sha512,
}

#[derive(Clone, Copy, Debug)]
enum Scheme {
    RsaPkcs1,
    RsaPss,
    EcdsaP256,
    EcdsaP384,
}

#[derive(Debug)]
pub struct Algorithm(Scheme, Sha2);

impl Sha2 {
    pub const ALL: [Self; 3] = [Self::Sha256, Self::Sha384, Self::Sha512];

    pub fn named(oid: ObjectIdentifier) -> Result<Self, Error> {
        Self::ALL.into_iter().find(|sha2| sha2.oid() == oid).ok_or(Error::Unsupported)
    }

    pub fn oid(self) -> ObjectIdentifier {
        match self {
            Self::Sha256 => Sha256::OID,
            Self::Sha384 => Sha384::OID,
            Self::Sha512 => Sha512::OID,
        }
    }

    pub fn digest(self, message: &[u8]) -> Vec<u8> {
        match self {
            Self::Sha256 => Sha256::digest(message).to_vec(),
            Self::Sha384 => Sha384::digest(message).to_vec(),
            Self::Sha512 => Sha512::digest(message).to_vec(),
        }
    }

    pub fn algorithms(self) -> [Algorithm; 4] {
        [Scheme::RsaPkcs1, Scheme::RsaPss, Scheme::EcdsaP256, Scheme::EcdsaP384].map(|scheme| Algorithm(scheme, self))
    }
}

impl SignatureVerificationAlgorithm for Algorithm {
    fn verify_signature(&self, key: &[u8], message: &[u8], signature: &[u8]) -> Result<(), InvalidSignature> {
        let verified = match self.1 {
            Sha2::Sha256 => self.0.verify::<Sha256>(key, message, signature),
            Sha2::Sha384 => self.0.verify::<Sha384>(key, message, signature),
            Sha2::Sha512 => self.0.verify::<Sha512>(key, message, signature),
        };
        verified.ok_or(InvalidSignature)
    }

    fn public_key_alg_id(&self) -> AlgorithmIdentifier {
        match self.0 {
            Scheme::RsaPkcs1 | Scheme::RsaPss => alg_id::RSA_ENCRYPTION,
            Scheme::EcdsaP256 => alg_id::ECDSA_P256,
            Scheme::EcdsaP384 => alg_id::ECDSA_P384,
        }
    }

    fn signature_alg_id(&self) -> AlgorithmIdentifier {
        match (self.0, self.1) {
            (Scheme::RsaPkcs1, Sha2::Sha256) => alg_id::RSA_PKCS1_SHA256,
            (Scheme::RsaPkcs1, Sha2::Sha384) => alg_id::RSA_PKCS1_SHA384,
            (Scheme::RsaPkcs1, Sha2::Sha512) => alg_id::RSA_PKCS1_SHA512,
            (Scheme::RsaPss, Sha2::Sha256) => alg_id::RSA_PSS_SHA256,
            (Scheme::RsaPss, Sha2::Sha384) => alg_id::RSA_PSS_SHA384,
            (Scheme::RsaPss, Sha2::Sha512) => alg_id::RSA_PSS_SHA512,
            (Scheme::EcdsaP256 | Scheme::EcdsaP384, Sha2::Sha256) => alg_id::ECDSA_SHA256,
            (Scheme::EcdsaP256 | Scheme::EcdsaP384, Sha2::Sha384) => alg_id::ECDSA_SHA384,
            (Scheme::EcdsaP256 | Scheme::EcdsaP384, Sha2::Sha512) => alg_id::ECDSA_SHA512,
        }
    }
}

impl Scheme {
    fn verify<D>(self, key: &[u8], message: &[u8], signature: &[u8]) -> Option<()>
    where
        D: Digest + AssociatedOid + FixedOutputReset,
    {
        let digest = D::digest(message);
        match self {
            Self::RsaPkcs1 => rsa_key(key)?.verify(Pkcs1v15Sign::new::<D>(), &digest, signature).ok(),
            Self::RsaPss => rsa_key(key)?.pss_verify_prehash::<D>(&digest, signature).ok(),
            Self::EcdsaP256 => {
                let signature = p256::ecdsa::Signature::from_der(signature).ok()?;
                p256::ecdsa::VerifyingKey::from_sec1_bytes(key).ok()?.verify_prehash(&digest, &signature).ok()
            }
            Self::EcdsaP384 => {
                let signature = p384::ecdsa::Signature::from_der(signature).ok()?;
                p384::ecdsa::VerifyingKey::from_sec1_bytes(key).ok()?.verify_prehash(&digest, &signature).ok()
            }
        }
    }
}

fn rsa_key(der: &[u8]) -> Option<rsa::PublicKey> {
    let RsaPublicKey { modulus, exponent } = RsaPublicKey::from_der(der).ok()?;
    let [modulus, exponent] = [modulus, exponent].map(|number| BoxedUint::from_be_slice_vartime(number.as_bytes()));
    RSA_BITS.contains(&modulus.bit_width()).then(|| rsa::PublicKey::new(modulus, exponent).ok())?
}
