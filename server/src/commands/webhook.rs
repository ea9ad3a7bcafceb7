use anyhow::Result;
use whosent_analysis::Topic;
use whosent_identity::{
    Viewer, Webhook,
    settings::{self, webhook},
};
use whosent_log::{Ledger, Setting};

use super::say;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Send a system's notifications to a URL, and print the secret that signs them
    Set {
        url: String,
        #[arg(long)]
        system: String,
        /// Tells it from the system's other webhooks
        #[arg(long)]
        name: Option<String>,
        /// access, unauthorised, report, finding, deadline or digest. By default it is told of the first three
        #[arg(long = "event", value_name = "EVENT", value_delimiter = ',', value_parser = topic)]
        events: Vec<Topic>,
    },
    /// List the webhooks, with what each is told of
    List,
    /// Stop sending them
    Remove {
        #[arg(long)]
        system: String,
        #[arg(long)]
        name: Option<String>,
    },
}

impl Command {
    pub async fn run(self, ledger: &Ledger) -> Result<()> {
        match self {
            Self::Set { url, system, name, events } => {
                let topics = if events.is_empty() { webhook::usual_topics() } else { events.into_iter().collect() };
                let webhook = Webhook::new(&system, name.as_deref(), &url, topics)?;
                settings::put(ledger, &Viewer::operator(), &webhook).await?;
                say(webhook.secret())
            }
            Self::List => settings::all::<Webhook>(ledger).await?.iter().try_for_each(|webhook| {
                let topics = Vec::from_iter(webhook.topics.iter().map(Topic::to_string)).join(",");
                say(format!("{}\t{}\t{topics}", webhook.key(), webhook.host()))
            }),
            Self::Remove { system, name } => {
                let key = webhook::key_of(&system, name.as_deref());
                Ok(settings::remove::<Webhook>(ledger, &Viewer::operator(), &key).await?)
            }
        }
    }
}

fn topic(word: &str) -> Result<Topic, String> {
    let known = word.trim().parse().ok().filter(|topic| Topic::FOR_WEBHOOKS.contains(topic));
    known.ok_or_else(|| format!("it must be one of {}", Topic::FOR_WEBHOOKS.map(<&str>::from).join(", ")))
}
