//! Prometheus metrics. They name the systems, so they have a listener of their own.

use std::{
    fs,
    future::pending,
    path::Path,
    sync::{LazyLock, atomic::AtomicU64},
    time::Duration,
};

use anyhow::{Context, ensure};
use axum::{Router, extract::State, response::IntoResponse, routing::get};
use http::{HeaderMap, header::CONTENT_TYPE};
use prometheus_client::{
    encoding::{EncodeLabelSet, text::encode},
    metrics::{
        counter::Counter,
        family::Family,
        gauge::{ConstGauge, Gauge},
        histogram::Histogram,
    },
    registry::Registry,
};
use tokio::net::TcpListener;
use whosent_evidence::{Hash, Timestamp};
use whosent_log::{Error, Ledger, secret::secret_hash};
use whosent_service::{
    health::{self, Health, LogHealth},
    http::{ApiError, bearer},
};

use crate::{http::connections, jobs::RETENTION};

const MIN_TOKEN_BYTES: usize = 16;
const MEDIA_TYPE: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";
const BUCKETS_IN_SECONDS: [f64; 9] = [0.002, 0.005, 0.01, 0.025, 0.1, 0.25, 1.0, 5.0, 30.0];

static REQUESTS: LazyLock<Family<Answered, Histogram>> =
    LazyLock::new(|| Family::new_with_constructor(|| Histogram::new(BUCKETS_IN_SECONDS)));

#[derive(Clone, Debug, PartialEq, Eq, Hash, EncodeLabelSet)]
struct Answered {
    route: String,
    status: u16,
}

type BySystem<Metric> = Family<[(&'static str, String); 1], Metric>;
/// A gauge's name and meaning, and its value for a log that has one.
type LogGauge = (&'static str, &'static str, fn(&LogHealth) -> Option<f64>);

const LOG_GAUGES: [LogGauge; 6] = [
    ("last_record_timestamp_seconds", "When the newest record was written", |log| Some(seconds(log.last_recorded))),
    ("ingest_delay_seconds", "The longest time from a live event to its record, among the newest", |log| {
        Some(log.ingest_delay.as_seconds_f64())
    }),
    ("anchor_lag_seconds", "The age of the oldest record that no anchor covers", |log| {
        log.anchor_lag.map(|lag| lag.as_seconds_f64())
    }),
    ("anchors_failing", "Anchors whose last attempt failed", |log| Some(log.failing_anchors as f64)),
    ("erasures_queued", "Erasures that wait for a hold or a duty to end", |log| Some(log.queued_erasures as f64)),
    ("siem_lag_seconds", "The age of the oldest record that a SIEM has yet to take", |log| {
        log.siem_lag.map(|lag| lag.as_seconds_f64())
    }),
];

pub fn count_request(route: &str, status: u16, took: Duration) {
    REQUESTS.get_or_create(&Answered { route: route.into(), status }).observe(took.as_secs_f64());
}

pub struct Endpoint {
    pub listener: TcpListener,
    /// The hash of the token that a request must bear, if there is one.
    token: Option<Hash>,
}

impl Endpoint {
    pub fn new(listener: TcpListener, token_file: Option<&Path>) -> anyhow::Result<Self> {
        let token = token_file.map(read_token).transpose()?;
        ensure!(
            token.is_some() || listener.local_addr()?.ip().is_loopback(),
            "other machines could read the metrics, which name every system; give --metrics-token-file"
        );
        Ok(Self { listener, token })
    }

    /// Never ends.
    pub async fn serve(self, ledger: Ledger) {
        let routes = Router::new().route("/metrics", get(scrape)).with_state((ledger, self.token));
        connections::serve(self.listener, routes, pending()).await;
    }
}

fn read_token(file: &Path) -> anyhow::Result<Hash> {
    let text = fs::read_to_string(file).with_context(|| format!("cannot read {}", file.display()))?;
    let token = text.trim_start_matches('\u{feff}').trim();
    ensure!(token.len() >= MIN_TOKEN_BYTES, "the token in {} needs {MIN_TOKEN_BYTES} characters", file.display());
    Ok(secret_hash(token))
}

async fn scrape(
    State((ledger, token)): State<(Ledger, Option<Hash>)>,
    headers: HeaderMap,
) -> Result<impl IntoResponse, ApiError> {
    if token.is_some() && token != Some(secret_hash(bearer(&headers)?)) {
        return Err(Error::Unauthenticated.into());
    }
    let mut text = String::new();
    encode(&mut text, &registry(&health::measure(&ledger).await?))
        .map_err(|cause| Error::Internal(cause.to_string()))?;
    Ok(([(CONTENT_TYPE, MEDIA_TYPE)], text))
}

fn registry(health: &Health) -> Registry {
    let mut registry = Registry::with_prefix("whosent");
    registry.register("http_request_duration_seconds", "The time to the start of each answer", REQUESTS.clone());
    let queued = ConstGauge::new(health.queued_bytes);
    registry.register("ingest_queue_bytes", "What this server has accepted and not yet written", queued);
    let retained = ConstGauge::new(health.jobs.get(RETENTION).copied().map_or(0.0, seconds));
    registry.register("retention_success_timestamp_seconds", "When retention last ran without a fault", retained);
    let records = BySystem::<Counter>::default();
    for log in &health.logs {
        records.get_or_create(&[("system", log.name.clone())]).inc_by(log.records);
    }
    registry.register("records", "The records in the log", records);
    for (name, meaning, value_of) in LOG_GAUGES {
        let gauges = BySystem::<Gauge<f64, AtomicU64>>::default();
        for (log, value) in health.logs.iter().filter_map(|log| Some((log, value_of(log)?))) {
            gauges.get_or_create(&[("system", log.name.clone())]).set(value);
        }
        registry.register(name, meaning, gauges);
    }
    registry
}

fn seconds(time: Timestamp) -> f64 {
    time.utc().timestamp() as f64
}
