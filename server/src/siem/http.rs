//! Posts OCSF events to Splunk's HTTP Event Collector, or as a JSON array.

use anyhow::{Context, Result, ensure};
use http::header::{AUTHORIZATION, CONTENT_TYPE};
use reqwest::{Client, Response};
use serde_json::{Value, json};
use tokio_rustls::rustls::ClientConfig;
use whosent_governance::Readable;
use whosent_report::ocsf_event;

/// Many receivers take no more than a megabyte.
const MAX_BODY_BYTES: usize = 900_000;

pub async fn to_hec(tls: ClientConfig, url: &str, token: &str, records: &[Readable]) -> Result<()> {
    let client = client_with(tls)?;
    let wrapped = |record: &Readable| {
        let seconds = record.header.occurred.utc().timestamp_millis() as f64 / 1000.0;
        json!({"time": seconds, "source": "whosent", "sourcetype": "ocsf:api_activity", "event": ocsf_event(record)})
    };
    for events in in_requests(records.iter().map(wrapped)) {
        let mut answer = post(&client, url, Some(&format!("Splunk {token}")), events.join("\n")).await?;
        // A proxy's sign-in page, or Splunk's own web app, also answers 200.
        let start = answer.chunk().await.map_err(reqwest::Error::without_url)?.unwrap_or_default();
        let is_taken = serde_json::from_slice::<Value>(&start).is_ok_and(|answer| answer["code"] == 0);
        ensure!(is_taken, "it does not answer as a collector does; its URL ends in /services/collector/event");
    }
    Ok(())
}

pub async fn as_json(tls: ClientConfig, url: &str, authorization: Option<&str>, records: &[Readable]) -> Result<()> {
    let client = client_with(tls)?;
    for events in in_requests(records.iter().map(|record| ocsf_event(record))) {
        post(&client, url, authorization, format!("[{}]", events.join(","))).await?;
    }
    Ok(())
}

fn client_with(tls: ClientConfig) -> Result<Client> {
    Ok(whosent_identity::http_client().tls_backend_preconfigured(tls).build()?)
}

async fn post(client: &Client, url: &str, authorization: Option<&str>, body: String) -> Result<Response> {
    let mut request = client.post(url).header(CONTENT_TYPE, "application/json").body(body);
    if let Some(value) = authorization {
        request = request.header(AUTHORIZATION, value);
    }
    let answer = request.send().await.map_err(reqwest::Error::without_url).context("it cannot be reached")?;
    ensure!(answer.status().is_success(), "it answered {}", answer.status());
    Ok(answer)
}

fn in_requests(events: impl Iterator<Item = Value>) -> Vec<Vec<String>> {
    let mut requests: Vec<Vec<String>> = Vec::new();
    let mut bytes = 0;
    for event in events.map(|event| event.to_string()) {
        bytes += event.len() + 1;
        match requests.last_mut().filter(|_| bytes <= MAX_BODY_BYTES) {
            Some(request) => request.push(event),
            None => {
                bytes = event.len() + 1;
                requests.push(vec![event]);
            }
        }
    }
    requests
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_request_is_cut_before_it_grows_too_large_and_no_event_is_dropped() {
        let sizes = [400_000, 400_000, 400_000, 2_000_000, 1];
        let requests = in_requests(sizes.into_iter().map(|size| "x".repeat(size).into()));
        assert_eq!(Vec::from_iter(requests.iter().map(Vec::len)), [2, 1, 1, 1]);
    }
}
