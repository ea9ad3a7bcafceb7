//! Sends OCSF events as syslog messages (RFC 5424) over TLS (RFC 5425).

use std::{io::ErrorKind, sync::Arc};

use anyhow::{Context, Result};
use tokio::{
    io::{AsyncWriteExt, copy, sink},
    net::TcpStream,
};
use tokio_rustls::{
    TlsConnector,
    rustls::{ClientConfig, pki_types::ServerName},
};
use whosent_governance::Readable;
use whosent_report::ocsf_event;

/// The facility "log audit", and the severity "informational". The event has a severity of its own.
const PRIORITY: u8 = 13 * 8 + 6;

/// Syslog has no acknowledgement. So each batch has a connection of its own, and counts as taken once the receiver has
/// closed that in order. Had it left anything unread, the connection would have been reset.
pub async fn send(tls: ClientConfig, (host, port): (String, u16), sender: &str, records: &[Readable]) -> Result<()> {
    let socket = TcpStream::connect((host.as_str(), port)).await.context("it cannot be reached")?;
    let connecting = TlsConnector::from(Arc::new(tls)).connect(ServerName::try_from(host)?, socket);
    let mut stream = connecting.await.context("TLS failed")?;
    let frames: String = records.iter().map(|record| frame(sender, record)).collect();
    let exchange = async {
        stream.write_all(frames.as_bytes()).await?;
        stream.shutdown().await?;
        copy(&mut stream, &mut sink()).await
    };
    match exchange.await {
        // Many receivers close the socket without a last message of TLS.
        Err(error) if error.kind() == ErrorKind::UnexpectedEof => Ok(()),
        ended => ended.map(drop).context("it broke the connection off"),
    }
}

fn frame(sender: &str, record: &Readable) -> String {
    let message = format!("<{PRIORITY}>1 {} {sender} whosent - ocsf - {}", record.header.recorded, ocsf_event(record));
    format!("{} {message}", message.len())
}
