//! Sends the messages in the outbox, by webhook or by e-mail.

pub mod mail;
mod webhook;

use std::time::Duration;

use anyhow::{Context, Result};
use whosent_app::server::path_of;
use whosent_identity::{MailServer, Webhook, accounts::subscriptions, settings};
use whosent_log::outbox::{self, Attempt};
use whosent_service::{
    AppState,
    messages::{Addressee, Line, Message},
};

/// Shorter than the first wait for a retry, after which another server would send it too.
const TIMEOUT: Duration = Duration::from_secs(10);

pub async fn deliver(state: &AppState, attempt: &Attempt<Message>) {
    let problem = send(state, attempt).await.err().map(|error| format!("{:.300}", format!("{error:#}")));
    if let Some(problem) = &problem {
        let next = if attempt.is_last { "is given up" } else { "will be tried again" };
        tracing::warn!("a notification failed, and {next}: {problem}");
    }
    let _ = outbox::settle(&state.ledger, attempt, problem.as_deref())
        .await
        .inspect_err(|error| tracing::error!("{error}"));
}

/// Nothing goes to a webhook that is gone, or to someone who has since lost their role in what it is about.
async fn send(state: &AppState, attempt: &Attempt<Message>) -> Result<()> {
    let ledger = &state.ledger;
    let message = attempt.message.as_ref().context("it was altered in the database")?;
    match &message.to {
        Addressee::Webhook(key) => match settings::find::<Webhook>(ledger, key).await? {
            Some(webhook) => webhook::send(state, &webhook, attempt.id, message).await,
            None => Ok(()),
        },
        Addressee::Account(id, name) => {
            let server = settings::find::<MailServer>(ledger, MailServer::KEY).await?;
            let person =
                subscriptions::subscriber(ledger, *id, name).await?.filter(|person| message.is_for(&person.viewer));
            let Some((server, person)) = server.zip(person) else { return Ok(()) };
            mail::send(&server, &person.address, attempt.id, &message.subject, body_of(state, message)).await
        }
    }
}

fn body_of(state: &AppState, message: &Message) -> String {
    let lines: String =
        message.lines.iter().map(|line| format!("{}.\n{}\n\n", line.text, url_of(state, line))).collect();
    format!("{lines}-- \nChoose what Whosent tells you of at {}/account\n", state.address)
}

fn url_of(state: &AppState, line: &Line) -> String {
    format!("{}{}", state.address, path_of(line.system.as_deref(), line.link))
}
