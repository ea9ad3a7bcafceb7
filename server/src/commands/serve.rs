use std::io::IsTerminal;

use anyhow::{Context, Result};
use tokio::net::TcpListener;
#[cfg(unix)]
use tokio::signal::unix::{SignalKind, signal};
use tracing_subscriber::{filter::LevelFilter, fmt};
use whosent_app::{LabCase, server::Site};
use whosent_identity::DEFAULT_TOKEN_SECONDS;
use whosent_ledger::{Ledger, Viewer};

use super::say;
use crate::{
    http, jobs,
    store::{DEFAULT_LISTEN, Store},
};

#[derive(clap::Args)]
pub struct Serve {
    /// The address and port. Port 0 takes any free one
    #[arg(long, env = "WHOSENT_LISTEN", value_name = "ADDR", default_value = DEFAULT_LISTEN)]
    listen: String,
    /// How long a token that an agent is given lasts
    #[arg(long, env = "WHOSENT_TOKEN_SECONDS", value_name = "SECONDS", default_value_t = DEFAULT_TOKEN_SECONDS,
        value_parser = clap::value_parser!(u32).range(2..=3600))]
    token_seconds: u32,
}

pub struct Listening {
    listener: TcpListener,
    pub address: String,
    token_seconds: u32,
}

impl Serve {
    pub async fn run(self, store: &Store) -> Result<()> {
        let listening = self.bind(store).await?;
        let serve = async |ledger: &Ledger| {
            if ledger.accounts(&Viewer::operator()).await?.is_empty() {
                eprintln!("There is no account yet. Make the first with: whosent user add NAME --role admin");
            }
            store.note_address(&listening.address)?;
            say(format!("Whosent is at {}", listening.address))?;
            listening.serve(ledger, Vec::new()).await
        };
        store.with(serve).await
    }

    pub async fn bind(&self, store: &Store) -> Result<Listening> {
        let listener = TcpListener::bind(&self.listen).await;
        let listener =
            listener.with_context(|| format!("cannot listen on {}; choose another --listen", self.listen))?;
        let bound = listener.local_addr()?;
        let address = store.public_url.clone().unwrap_or_else(|| format!("http://{bound}"));
        if !bound.ip().is_loopback() && !address.starts_with("https:") {
            eprintln!(
                "warning: other machines reach this server without TLS; put it behind a proxy and set --public-url"
            );
        }
        Ok(Listening { listener, address, token_seconds: self.token_seconds })
    }
}

impl Listening {
    /// Only the demo has a `lab`.
    pub async fn serve(self, ledger: &Ledger, lab: Vec<LabCase>) -> Result<()> {
        log_to_standard_error();
        let site = Site { lab: lab.into(), ..http::site(ledger, self.address, self.token_seconds) };
        // Its default would end the process. Ignored, it leaves a failed write, which is answered like a full disk.
        #[cfg(unix)]
        let _past_the_file_size_limit = signal(SignalKind::from_raw(rustix::process::Signal::XFSZ.as_raw()))?;
        tokio::select! {
            () = http::connections::serve(self.listener, http::routes(site.clone())?, stop_signal()) => {}
            () = jobs::run(site) => {}
        }
        Ok(())
    }
}

pub fn log_to_standard_error() {
    let stderr = std::io::stderr;
    fmt().with_max_level(LevelFilter::WARN).with_ansi(stderr().is_terminal()).with_writer(stderr).init();
}

pub async fn stop_signal() {
    #[cfg(unix)]
    if let Ok(mut terminate) = signal(SignalKind::terminate()) {
        return tokio::select! {
            _ = terminate.recv() => {}
            _ = tokio::signal::ctrl_c() => {}
        };
    }
    let _ = tokio::signal::ctrl_c().await;
}
