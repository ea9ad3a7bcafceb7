use std::path::PathBuf;

use anyhow::{Context, Result};
use futures::future::OptionFuture;
use ipnet::IpNet;
use tokio::net::TcpListener;
#[cfg(unix)]
use tokio::signal::unix::{SignalKind, signal};
use whosent_app::LabCase;
use whosent_gateway::{Gateway, sandbox::Sandbox};
use whosent_identity::{DEFAULT_TOKEN_SECONDS, accounts::first_account};
use whosent_log::Ledger;
use whosent_service::AppState;

use super::say;
use crate::{
    anchoring,
    http::{self, connections, proxy},
    jobs,
    logging::Logging,
    metrics,
    stop::stop_signal,
    store::{DEFAULT_LISTEN, Store},
};

#[derive(Clone, clap::Args)]
pub struct Serve {
    /// The address and port. Port 0 takes any free one
    #[arg(long, env = "WHOSENT_LISTEN", value_name = "ADDR", default_value = DEFAULT_LISTEN, value_parser = address)]
    listen: String,
    /// How long a token that an agent is given lasts
    #[arg(long, env = "WHOSENT_TOKEN_SECONDS", value_name = "SECONDS", default_value_t = DEFAULT_TOKEN_SECONDS,
        value_parser = clap::value_parser!(u32).range(2..=3600))]
    token_seconds: u32,
    /// The addresses or networks of the proxies whose X-Forwarded-For names the client
    #[arg(long, env = "WHOSENT_TRUSTED_PROXIES", value_name = "NETS", value_delimiter = ',', value_parser = proxy::network)]
    trusted_proxies: Vec<IpNet>,
    /// Where to serve /metrics [default: nowhere]
    #[arg(long, env = "WHOSENT_METRICS_LISTEN", value_name = "ADDR", value_parser = address)]
    metrics_listen: Option<String>,
    /// A file with the bearer token that /metrics asks for. It is needed unless that address is on loopback
    #[arg(long, env = "WHOSENT_METRICS_TOKEN_FILE", value_name = "FILE")]
    metrics_token_file: Option<PathBuf>,
    #[command(flatten)]
    logging: Logging,
}

pub struct Listening {
    listener: TcpListener,
    metrics: Option<metrics::Endpoint>,
    pub address: String,
    options: Serve,
    sandbox: Sandbox,
}

impl Serve {
    pub async fn run(self, store: &Store) -> Result<()> {
        let listening = self.bind(store).await?;
        let serve = async |ledger: &Ledger| {
            let address = &listening.address;
            store.note_address(address)?;
            let mut lines = vec![format!("Whosent is at {address}")];
            if let Some(metrics::Endpoint { listener, .. }) = &listening.metrics {
                lines.push(format!("Its metrics are at http://{}/metrics", listener.local_addr()?));
            }
            if let Some(code) = first_account::offer_setup(ledger).await? {
                lines.push("There is no account yet. This link makes the first, within a day:".into());
                lines.push(format!("{address}/setup/{}", code.expose()));
            }
            say(lines.join("\n"))?;
            listening.serve(ledger, Vec::new()).await
        };
        store.with(serve).await
    }

    pub async fn bind(self, store: &Store) -> Result<Listening> {
        let listener = bind(&self.listen, "--listen").await?;
        let metrics = self.metrics_listen.as_deref().map(|address| bind(address, "--metrics-listen"));
        let metrics = OptionFuture::from(metrics).await.transpose()?;
        let token_file = self.metrics_token_file.as_deref();
        let metrics = metrics.map(|listener| metrics::Endpoint::new(listener, token_file)).transpose()?;
        let bound = listener.local_addr()?;
        let address = store.public_url.clone().unwrap_or_else(|| format!("http://{bound}"));
        Ok(Listening { listener, metrics, address, options: self, sandbox: store.sandbox()? })
    }
}

impl Listening {
    /// Only the demo has a `lab`.
    pub async fn serve(self, ledger: &Ledger, lab: Vec<LabCase>) -> Result<()> {
        self.options.logging.start();
        if !self.listener.local_addr()?.ip().is_loopback() && !self.address.starts_with("https:") {
            tracing::warn!("other machines reach this server without TLS; put it behind a proxy and set --public-url");
        }
        let state = AppState::new(ledger, self.address, self.options.token_seconds);
        // The signal's default would end the process. Ignored, it leaves a failed write, which is answered like a full
        // disk.
        #[cfg(unix)]
        let _past_the_file_size_limit = signal(SignalKind::from_raw(rustix::process::Signal::XFSZ.as_raw()))?;
        let metrics = self.metrics.map(|endpoint| endpoint.serve(ledger.clone()));
        let routes = http::routes(state.clone(), Gateway::new(self.sandbox), lab, self.options.trusted_proxies)?;
        tokio::select! {
            () = connections::serve(self.listener, routes, stop_signal()?) => {}
            Some(()) = OptionFuture::from(metrics) => {}
            () = jobs::run(state) => {}
            () = anchoring::keep_destroying_retired_keys(ledger) => {}
        }
        Ok(())
    }
}

pub async fn bind(address: &str, flag: &str) -> Result<TcpListener> {
    TcpListener::bind(address).await.with_context(|| format!("cannot listen on {address}; choose another {flag}"))
}

fn address(text: &str) -> Result<String, &'static str> {
    let has_port =
        text.trim().rsplit_once(':').is_some_and(|(host, port)| !host.is_empty() && port.parse::<u16>().is_ok());
    has_port.then(|| text.trim().into()).ok_or("it must be an address and a port, such as 127.0.0.1:7380")
}
