//! One call at a time to a tool that answers at once, with the gateway between and without.

use std::{
    num::NonZeroU32,
    time::{Duration, Instant},
};

use anyhow::{Result, ensure};
use axum::{Router, routing::post};
use chrono::TimeDelta;
use reqwest::RequestBuilder;
use serde_json::json;
use tokio::net::TcpListener;
use whosent_identity::{
    Authority, Consent, DEFAULT_TOKEN_SECONDS, Resource, Target, TokenRequest, Upstream, Viewer,
    accounts::credentials,
    settings::{self, agent, rules},
    systems,
};
use whosent_log::{GatewayRules, delegation::directives};
use whosent_tokens::directive::Permission;

use super::{
    results::{Figure, Row, percentile},
    subject::{ACCOUNT, Subject},
};

const SYSTEM: &str = "gateway";
const UPSTREAM: &str = "erp";
const AGENT: &str = "planner";
const TOOL: &str = "read_invoice";

/// `commit` is what one durable commit takes. A call needs two: one before it runs, and one for its result.
pub async fn added_time(subject: &Subject, calls: u64, commit: Duration) -> Result<Row> {
    let listener = TcpListener::bind("127.0.0.1:0").await?;
    let tool_url = format!("http://{}", listener.local_addr()?);
    let tool =
        tokio::spawn(axum::serve(listener, Router::new().fallback(post(async |_: String| "3 invoices"))).into_future());
    let token = directed_token(subject, &tool_url).await?;
    let before = subject.size_of(SYSTEM).await?;
    let mut direct = Vec::new();
    let mut passed = Vec::new();
    for number in 0..calls {
        let arguments = json!({"customer": format!("c-{number}"), "status": "open"});
        direct.push(timed(subject.client.post(format!("{tool_url}/{TOOL}")).json(&arguments)).await?);
        let call = json!({"type": "tool_use", "id": format!("call-{number}"), "name": TOOL, "input": arguments});
        let url = format!("{}/gateway/{SYSTEM}/{UPSTREAM}", subject.server.address);
        passed.push(timed(subject.client.post(url).bearer_auth(&token).json(&call)).await?);
    }
    tool.abort();
    ensure!(subject.size_of(SYSTEM).await? >= before + 2 * calls, "the gateway did not record each call and result");
    let added = percentile(passed, 50).saturating_sub(percentile(direct, 50));
    Ok(Row::new("Time that the gateway adds, median", Figure::Time(added)).beside(Figure::Time(2 * commit)))
}

async fn timed(request: RequestBuilder) -> Result<Duration> {
    let start = Instant::now();
    request.send().await?.error_for_status()?.bytes().await?;
    Ok(start.elapsed())
}

async fn directed_token(subject: &Subject, tool_url: &str) -> Result<String> {
    let ledger = &subject.ledger;
    let operator = Viewer::operator();
    let authority = Authority::new(ledger.clone(), &subject.server.address, DEFAULT_TOKEN_SECONDS);
    systems::add(ledger, &operator, SYSTEM, None).await?;
    let upstream = Upstream {
        resource_argument: Some("customer".into()),
        allowances: vec![ACCOUNT.parse().map_err(anyhow::Error::msg)?],
        ..Upstream::new(SYSTEM, UPSTREAM, Target::Functions(tool_url.into()))
    };
    settings::put_upstream(ledger, &operator, &upstream).await?;
    let rules =
        GatewayRules { system: SYSTEM.into(), requests_per_minute: Some(NonZeroU32::MAX), ..GatewayRules::default() };
    rules::put(ledger, &operator, &rules).await?;
    let secret = agent::add(ledger, &operator, SYSTEM, AGENT, Vec::new()).await?;
    let agent = authority.authenticate(AGENT, Some(secret.expose())).await?;
    let permissions = vec![Permission { tool: TOOL.into(), ..Permission::default() }];
    let consent = Consent { permissions, until: ledger.now().plus(TimeDelta::hours(1)) };
    let resource = Resource { system: SYSTEM.into(), upstream: Some(UPSTREAM.into()) };
    let directive = authority.draft_directive((ledger.installation(), ACCOUNT), AGENT, &resource, consent).await?;
    let person = credentials::viewer_for_token(ledger, subject.api_token.expose()).await?;
    let index = directives::give(ledger, person.actor(), SYSTEM, &directive).await?;
    Ok(authority.directed_token(&agent, SYSTEM, index, &TokenRequest::default()).await?.access_token)
}
