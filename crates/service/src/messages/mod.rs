//! What webhooks and people are told. A message says that something happened and where to look, and holds no content.

pub mod digest;
pub mod events;
pub mod reminders;

use chrono::TimeDelta;
use serde::{Deserialize, Serialize};
use whosent_analysis::Topic;
use whosent_identity::{
    MailServer, Viewer, Webhook,
    accounts::subscriptions::{self, Subscriber},
    settings,
};
use whosent_log::{
    Error, Ledger, Setting,
    outbox::{self, Failure, Once},
};
use whosent_store::AccountId;

use crate::inbox::Matter;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Message {
    pub to: Addressee,
    /// The word that a webhook gets, such as `break_glass`.
    pub event: String,
    /// The record that it tells of.
    pub record: Option<u64>,
    pub subject: String,
    /// There is at least one.
    pub lines: Vec<Line>,
}

/// Where it goes is looked up when it is sent.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Addressee {
    /// By its setting's key.
    Webhook(String),
    /// With its name.
    Account(AccountId, String),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Line {
    pub text: String,
    pub system: Option<String>,
    pub link: Link,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Link {
    Matter(Matter),
    Record(u64),
    UnauthorisedActions,
    Findings,
    Inbox,
    Account,
}

/// All who can be told anything at this moment.
struct Audience {
    webhooks: Vec<Webhook>,
    people: Vec<Subscriber>,
}

impl Audience {
    async fn load(ledger: &Ledger) -> Result<Self, Error> {
        let people = if sends_mail(ledger).await? { subscriptions::subscribers(ledger).await? } else { Vec::new() };
        Ok(Self { webhooks: settings::all(ledger).await?, people })
    }

    fn webhooks_for(&self, topic: Topic) -> impl Iterator<Item = &Webhook> {
        self.webhooks.iter().filter(move |webhook| webhook.topics.contains(&topic))
    }

    fn people_for(&self, topic: Topic) -> impl Iterator<Item = &Viewer> {
        self.people.iter().filter(move |person| person.topics.contains(&topic)).map(|person| &person.viewer)
    }
}

impl Addressee {
    fn of_webhook(webhook: &Webhook) -> Self {
        Self::Webhook(webhook.key())
    }

    pub fn of_person(viewer: &Viewer) -> Self {
        Self::Account(viewer.account_id(), viewer.name().unwrap_or_default().into())
    }

    /// They get one message about `what` in that time.
    fn once(&self, ledger: &Ledger, what: &str, lasts: TimeDelta) -> Once {
        let who = match self {
            Self::Webhook(key) => format!("webhook {key}"),
            Self::Account(_, name) => format!("account {name}"),
        };
        Once::new(ledger, &[&who, what], lasts)
    }
}

impl Message {
    /// Whether the viewer reads each system that it names.
    pub fn is_for(&self, viewer: &Viewer) -> bool {
        self.lines.iter().flat_map(|line| &line.system).all(|system| !viewer.read_scope(system).periods().is_empty())
    }
    fn of_line(to: Addressee, event: &str, line: Line) -> Self {
        Self { to, event: event.into(), record: None, subject: line.text.clone(), lines: vec![line] }
    }

    async fn post(&self, ledger: &Ledger, once: Once) -> Result<(), Error> {
        let mut transaction = ledger.transaction().await?;
        outbox::add(ledger, &mut transaction, once, self).await?;
        Ok(transaction.commit().await?)
    }
}

pub async fn sends_mail(ledger: &Ledger) -> Result<bool, Error> {
    Ok(settings::find::<MailServer>(ledger, MailServer::KEY).await?.is_some())
}

/// Sends the viewer an e-mail, at most once a minute.
pub async fn send_test(ledger: &Ledger, by: &Viewer) -> Result<(), Error> {
    if !sends_mail(ledger).await? {
        return Err(Error::Conflict("no mail server is set; ask an admin".into()));
    }
    if subscriptions::subscriber(ledger, by.account_id(), by.name().unwrap_or_default()).await?.is_none() {
        return Err(Error::Conflict("save your address first".into()));
    }
    let line = Line { text: "E-mail from Whosent reaches you".into(), system: None, link: Link::Account };
    let message = Message::of_line(Addressee::of_person(by), "test", line);
    message
        .post(
            ledger,
            message.to.once(ledger, &format!("test {}", ledger.now().utc().timestamp() / 60), TimeDelta::minutes(1)),
        )
        .await
}

/// In words: what could not be sent to the addressees that `is_theirs` picks, if anything.
pub fn trouble(failures: &[Failure<Message>], is_theirs: impl Fn(&Addressee) -> bool) -> Option<String> {
    let own = Vec::from_iter(failures.iter().filter(|failure| is_theirs(&failure.message.to)));
    let given_up = own.iter().filter(|failure| failure.is_given_up).count();
    let problem = &own.first()?.problem;
    Some(format!(
        "Sending failed: {problem}. Messages to be tried again: {}. Given up in the last week: {given_up}",
        own.len() - given_up
    ))
}

/// Such as "1 finding" or "3 findings".
fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
