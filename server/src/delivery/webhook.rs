//! Posts a message as Standard Webhooks specifies, with the `text` that Slack shows.

use anyhow::{Context, Result, ensure};
use http::header::CONTENT_TYPE;
use serde_json::json;
use whosent_evidence::Hash;
use whosent_identity::Webhook;
use whosent_service::{AppState, messages::Message};

use super::{TIMEOUT, url_of};

pub async fn send(state: &AppState, webhook: &Webhook, id: Hash, message: &Message) -> Result<()> {
    let Message { event, record, lines, .. } = message;
    let line = lines.first().context("it says nothing")?;
    let url = url_of(state, line);
    let text = format!("{}: {url}", line.text);
    let body =
        json!({"text": text, "event": event, "system": webhook.system, "record": record, "url": url}).to_string();
    let id = format!("msg_{:.32}", id.to_string());
    let seconds = state.ledger.now().utc().timestamp();
    let request = state.authority.http()?.post(&webhook.url).timeout(TIMEOUT).header(CONTENT_TYPE, "application/json");
    let request = request.header("webhook-signature", webhook.sign(&id, seconds, &body)?).header("webhook-id", id);
    let request = request.header("webhook-timestamp", seconds).body(body);
    let status = request.send().await.map_err(reqwest::Error::without_url)?.status();
    ensure!(status.is_success(), "it answered {status}");
    Ok(())
}
