//! Sends one plain e-mail by SMTP.

use anyhow::{Context, Result, anyhow};
use lettre::{
    Address, AsyncSmtpTransport, AsyncTransport, Tokio1Executor,
    message::{
        Mailbox,
        header::{ContentType, HeaderName, HeaderValue},
    },
    transport::smtp::{
        authentication::Credentials,
        client::{Tls, TlsParameters},
        extension::ClientId,
    },
};
use whosent_evidence::Hash;
use whosent_identity::{
    MailServer,
    settings::mail::{Encryption, Endpoint},
};

use super::TIMEOUT;

/// A mailbox knows a repeat by its `id`.
pub async fn send(server: &MailServer, to: &str, id: Hash, subject: &str, body: String) -> Result<()> {
    let from: Address = server.from.parse()?;
    let domain = from.domain().to_owned();
    // So that no out-of-office reply comes back (RFC 3834).
    let automatic = HeaderValue::new(HeaderName::new_from_ascii_str("Auto-Submitted"), "auto-generated".into());
    let mail = lettre::Message::builder()
        .message_id(Some(format!("<{:.32}@{domain}>", id.to_string())))
        .from(Mailbox::new(Some("Whosent".into()), from))
        .to(Mailbox::new(None, to.parse()?))
        .subject(subject)
        .header(ContentType::TEXT_PLAIN)
        .raw_header(automatic)
        .body(body)?;
    let transport = transport(server, domain)?;
    let sent =
        tokio::time::timeout(TIMEOUT * 2, transport.send(mail)).await.context("the mail server does not answer")?;
    // The error's own text has its causes already.
    sent.map(drop).map_err(|error| anyhow!("{error}"))
}

fn transport(server: &MailServer, domain: String) -> Result<AsyncSmtpTransport<Tokio1Executor>> {
    let Endpoint { host, port, encryption } = server.endpoint()?;
    let tls = match encryption {
        Encryption::FromTheStart => Tls::Wrapper(TlsParameters::new(host.clone())?),
        Encryption::StartTls => Tls::Required(TlsParameters::new(host.clone())?),
        Encryption::None => Tls::None,
    };
    let builder = AsyncSmtpTransport::<Tokio1Executor>::builder_dangerous(host).port(port).tls(tls);
    let builder = builder.hello_name(ClientId::Domain(domain)).timeout(Some(TIMEOUT));
    Ok(match server.login.clone() {
        Some((user, password)) => builder.credentials(Credentials::new(user, password)).build(),
        None => builder.build(),
    })
}
