//! Whom a SIEM's certificate must come from, and which one Whosent shows it.

use std::sync::{Arc, LazyLock};

use anyhow::{Context, Result};
use tokio_rustls::rustls::{ClientConfig, RootCertStore, pki_types::CertificateDer};
use whosent_identity::Siem;

static OWN_ROOTS: LazyLock<Arc<RootCertStore>> =
    LazyLock::new(|| store_of(rustls_native_certs::load_native_certs().certs));

pub fn settings_for(siem: &Siem) -> Result<ClientConfig> {
    let roots = siem.trusted_roots()?.map_or_else(|| Arc::clone(&OWN_ROOTS), store_of);
    let builder = ClientConfig::builder_with_provider(whosent_identity::tls_provider().into());
    let builder = builder.with_safe_default_protocol_versions()?.with_root_certificates(roots);
    match siem.client_key()? {
        Some((chain, key)) => builder.with_client_auth_cert(chain, key).context("the client's identity cannot be used"),
        None => Ok(builder.with_no_client_auth()),
    }
}

fn store_of(certificates: Vec<CertificateDer<'static>>) -> Arc<RootCertStore> {
    let mut store = RootCertStore::empty();
    store.add_parsable_certificates(certificates);
    store.into()
}
