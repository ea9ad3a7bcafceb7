use std::path::PathBuf;

use anyhow::Result;
use whosent_governance::forwarding::{self, Progress};
use whosent_identity::{
    Siem, Viewer,
    settings::{self, siem::Receiver},
};
use whosent_log::{Ledger, heads};

use super::{read_text, say};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Have the server forward records as OCSF events, from each log's first. Adding it again goes on where it was
    Add(Add),
    /// Show how far each log has been forwarded, and why not further
    List,
    /// Stop forwarding to one
    Remove { name: String },
}

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("receiver").required(true))]
pub struct Add {
    name: String,
    /// Splunk's HTTP Event Collector, such as https://splunk.example.com:8088/services/collector/event
    #[arg(long, value_name = "URL", group = "receiver")]
    hec: Option<String>,
    /// A URL that takes a JSON array of events
    #[arg(long, value_name = "URL", group = "receiver")]
    json: Option<String>,
    /// A receiver of syslog over TLS. The port is 6514 by default
    #[arg(long, value_name = "HOST[:PORT]", group = "receiver")]
    syslog: Option<String>,
    /// A system whose records it gets [default: every system, and _admin]
    #[arg(long = "system", value_name = "SYSTEM")]
    systems: Vec<String>,
    /// A file with Splunk's token, or for JSON with the value of the header Authorization
    #[arg(long, value_name = "FILE")]
    credential_file: Option<PathBuf>,
    /// A PEM file with the roots that the receiver's certificate must lead to [default: this machine's]
    #[arg(long, value_name = "FILE")]
    roots: Option<PathBuf>,
    /// A PEM file with a certificate and its private key, for a receiver that asks for one
    #[arg(long, value_name = "FILE")]
    client_identity: Option<PathBuf>,
}

impl Command {
    pub async fn run(self, ledger: &Ledger) -> Result<()> {
        match self {
            Self::Add(add) => add.run(ledger).await,
            Self::List => list(ledger).await,
            Self::Remove { name } => Ok(settings::remove::<Siem>(ledger, &Viewer::operator(), &name).await?),
        }
    }
}

impl Add {
    async fn run(self, ledger: &Ledger) -> Result<()> {
        for system in &self.systems {
            heads::named(ledger, system).await?;
        }
        let read = |file: Option<PathBuf>| file.as_deref().map(read_text).transpose();
        let by_http = self.hec.map(Receiver::Hec).or(self.json.map(Receiver::Json));
        let siem = Siem {
            name: self.name,
            receiver: by_http.unwrap_or(Receiver::Syslog(self.syslog.unwrap_or_default())),
            systems: self.systems.into_iter().collect(),
            credential: read(self.credential_file)?,
            roots: read(self.roots)?,
            client_identity: read(self.client_identity)?,
        };
        Ok(settings::put(ledger, &Viewer::operator(), &siem).await?)
    }
}

async fn list(ledger: &Ledger) -> Result<()> {
    for head in heads::all(ledger).await?.into_values().flatten() {
        for Progress { siem, cursor, lag } in forwarding::progress(ledger, &head).await? {
            let state = match (cursor.problem, cursor.next < head.checkpoint.size) {
                (Some(problem), _) => format!("failing: {problem}"),
                (None, true) => format!("behind by {} seconds", lag.num_seconds()),
                (None, false) => "ok".into(),
            };
            say(format!("{}\t{siem}\t{} of {}\t{state}", head.name, cursor.next, head.checkpoint.size))?;
        }
    }
    Ok(())
}
