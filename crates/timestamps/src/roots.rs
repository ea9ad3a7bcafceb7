//! The certificates that a reader trusts, and whether they vouch for a signer.

use std::{str::FromStr, time::Duration};

use der::{Decode, asn1::ObjectIdentifier};
use rustls_pki_types::{CertificateDer, SignatureVerificationAlgorithm, UnixTime, pem::PemObject};
use webpki::{EndEntityCert, KeyUsage, anchor_from_trusted_cert};
use whosent_primitives::Timestamp;
use x509_cert::{Certificate, ext::pkix::ExtendedKeyUsage};

use crate::{Error, algorithms::Sha2};

const TIME_STAMPING: ObjectIdentifier = ObjectIdentifier::new_unwrap("1.3.6.1.5.5.7.3.8");
/// The same, as `webpki` takes it.
const TIME_STAMPING_BYTES: &[u8] = &[0x2b, 6, 1, 5, 5, 7, 3, 8];

/// Certificates of timestamp authorities, or of those who certify them.
#[derive(Clone, Debug)]
pub struct Roots(pub(crate) Vec<CertificateDer<'static>>);

impl Roots {
    /// Returns the signer's name, if it could sign timestamps at that time. No revocation is looked up.
    pub(crate) fn vouch_for(
        &self,
        signer: &CertificateDer,
        others: &[CertificateDer],
        time: Timestamp,
    ) -> Result<String, Error> {
        let untrusted = |why: &str| Error::Untrusted(why.into());
        let time = Duration::from_secs(time.utc().timestamp().try_into().map_err(|_| Error::Malformed)?);
        let certificate = Certificate::from_der(signer)?;
        let signed = certificate.tbs_certificate();
        // RFC 3161 asks for this one purpose, marked as critical.
        if signed.get_extension()? != Some((true, ExtendedKeyUsage(vec![TIME_STAMPING]))) {
            return Err(untrusted("its certificate is not for timestamps alone"));
        }
        let validity = signed.validity();
        if !(validity.not_before.to_unix_duration()..=validity.not_after.to_unix_duration()).contains(&time) {
            return Err(untrusted("its certificate was not valid at that time"));
        }
        // The EU's trusted lists name an authority's own certificate, and not its root.
        if !self.0.contains(signer) {
            self.find_chain(signer, others, time).map_err(|error| match error {
                webpki::Error::UnknownIssuer => untrusted("none of them issued its certificate"),
                other => Error::Untrusted(other.to_string()),
            })?;
        }
        Ok(signed.subject().to_string())
    }

    fn find_chain(
        &self,
        signer: &CertificateDer,
        others: &[CertificateDer],
        time: Duration,
    ) -> Result<(), webpki::Error> {
        let anchors = Vec::from_iter(self.0.iter().flat_map(anchor_from_trusted_cert));
        let algorithms = Sha2::ALL.map(Sha2::algorithms);
        let algorithms =
            Vec::from_iter(algorithms.iter().flatten().map(|one| one as &dyn SignatureVerificationAlgorithm));
        // It applies to the whole chain, whose other certificates need not name a purpose.
        let usage = KeyUsage::required_if_present(TIME_STAMPING_BYTES);
        let time = UnixTime::since_unix_epoch(time);
        EndEntityCert::try_from(signer)?
            .verify_for_usage(&algorithms, &anchors, others, time, usage, None, None)
            .map(drop)
    }
}

/// Reads PEM. Other text may stand between the certificates.
impl FromStr for Roots {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let lines = Vec::from_iter(text.trim_start_matches('\u{feff}').lines().map(str::trim)).join("\n");
        let roots: Result<Vec<_>, _> = CertificateDer::pem_slice_iter(lines.as_bytes()).collect();
        let are_sound = |roots: &Vec<CertificateDer>| roots.iter().all(|root| anchor_from_trusted_cert(root).is_ok());
        roots.ok().filter(|roots| !roots.is_empty() && are_sound(roots)).map(Self).ok_or(Error::NoRoots)
    }
}
