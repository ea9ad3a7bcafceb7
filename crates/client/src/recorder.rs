//! What an agent calls to record its events, and to send and fetch sealed messages.

use reqwest::{Client, RequestBuilder};
use serde::Deserialize;
use whosent_analysis::event::Event;
use whosent_evidence::Kind;

use crate::{Error, PublicKey, SecretKey};

#[derive(Clone)]
pub struct Recorder {
    http: Client,
    address: String,
    credential: String,
}

#[derive(Clone, Copy, Debug)]
pub enum MessageKind {
    SpawnAgent,
    SendMessage,
    FollowupTask,
}

#[derive(Debug, Deserialize)]
pub struct Receipt {
    pub index: u64,
    pub duplicate: bool,
    #[serde(default)]
    pub warnings: Vec<String>,
}

/// All that a recipient gets. [`SecretKey::open_from`] reads it.
#[derive(Debug, Deserialize)]
pub struct Delivery {
    pub index: u64,
    pub ciphertext: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Answer {
    receipts: Vec<Receipt>,
    messages: Vec<Delivery>,
    detail: String,
}

impl Recorder {
    /// `credential` is an ingest key or the agent's own token. Only a token can fetch messages.
    pub fn new(http: Client, address: &str, credential: &str) -> Self {
        Self { http, address: address.trim_end_matches('/').into(), credential: credential.into() }
    }

    /// All or none. They are on disk when this returns.
    pub async fn record(&self, events: &[Event]) -> Result<Vec<Receipt>, Error> {
        let receipts = self.ask(self.http.post(format!("{}/v1/events", self.address)).json(events)).await?.receipts;
        if receipts.len() != events.len() {
            return Err(Error::Refused { status: 200, detail: "it gave no receipt for each event".into() });
        }
        Ok(receipts)
    }

    /// Seals `text` with the sender's key for the recipient, and records the ciphertext and the readable copy as one
    /// event. `context` gives its other members, such as the session.
    pub async fn send_as(
        &self,
        sender: &SecretKey,
        kind: MessageKind,
        (recipient, key): (&str, &PublicKey),
        text: &str,
        context: Event,
    ) -> Result<Receipt, Error> {
        self.record_message(kind, recipient, sender.seal_to(key, text)?, text, context).await
    }

    #[deprecated(note = "the recipient cannot tell who sent it; use `send_as`")]
    #[expect(deprecated)]
    pub async fn send(
        &self,
        kind: MessageKind,
        (recipient, key): (&str, &PublicKey),
        text: &str,
        context: Event,
    ) -> Result<Receipt, Error> {
        self.record_message(kind, recipient, key.seal(text)?, text, context).await
    }

    async fn record_message(
        &self,
        kind: MessageKind,
        recipient: &str,
        ciphertext: String,
        text: &str,
        context: Event,
    ) -> Result<Receipt, Error> {
        let kind = match kind {
            MessageKind::SpawnAgent => Kind::SpawnAgent,
            MessageKind::SendMessage => Kind::SendMessage,
            MessageKind::FollowupTask => Kind::FollowupTask,
        };
        let recipient = Some(recipient.into());
        let transport = Some(ciphertext);
        let event = Event { kind: kind.to_string(), recipient, transport, text: Some(text.into()), ..context };
        self.record(&[event]).await?.pop().ok_or(Error::Refused { status: 200, detail: "it gave no receipt".into() })
    }

    /// The next few messages to this agent after record `after`, the oldest first. Start with 0.
    pub async fn fetch(&self, after: u64) -> Result<Vec<Delivery>, Error> {
        Ok(self.ask(self.http.get(format!("{}/v1/messages?after={after}", self.address))).await?.messages)
    }

    async fn ask(&self, request: RequestBuilder) -> Result<Answer, Error> {
        let response = request.bearer_auth(&self.credential).send().await?;
        match response.status() {
            status if status.is_success() => Ok(response.json().await?),
            status => Err(Error::Refused {
                status: status.as_u16(),
                detail: response.json::<Answer>().await.unwrap_or_default().detail,
            }),
        }
    }
}
