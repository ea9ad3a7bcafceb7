//! What happens to every request and its answer.

use std::{net::SocketAddr, sync::Arc, time::Instant};

use axum::{
    extract::{ConnectInfo, MatchedPath, Request, State},
    middleware::Next,
    response::Response,
};
use http::{HeaderValue, header::STRICT_TRANSPORT_SECURITY};
use ipnet::IpNet;

use super::proxy;
use crate::metrics;

/// For every answer that does not set its own. Pages have a policy with a nonce, and workers inherit none.
const DEFAULT_HEADERS: [(&str, &str); 6] = [
    ("cache-control", "no-store"),
    ("content-security-policy", "default-src 'none'; frame-ancestors 'none'"),
    ("cross-origin-opener-policy", "same-origin"),
    ("cross-origin-resource-policy", "same-origin"),
    ("referrer-policy", "same-origin"),
    ("x-content-type-options", "nosniff"),
];

pub struct Edge {
    pub trusted_proxies: Vec<IpNet>,
    pub is_https: bool,
}

pub async fn around(State(edge): State<Arc<Edge>>, mut request: Request, next: Next) -> Response {
    if let Some(&ConnectInfo(peer)) = request.extensions().get::<ConnectInfo<SocketAddr>>() {
        let client = proxy::client(peer.ip(), request.headers(), &edge.trusted_proxies);
        request.extensions_mut().insert(ConnectInfo(SocketAddr::new(client, peer.port())));
    }
    let start = Instant::now();
    let method = request.method().clone();
    let matched = request.extensions().get::<MatchedPath>().cloned();
    let mut response = next.run(request).await;
    for (name, value) in DEFAULT_HEADERS {
        response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
    }
    if edge.is_https {
        response.headers_mut().insert(STRICT_TRANSPORT_SECURITY, HeaderValue::from_static("max-age=31536000"));
    }
    // A path or a query can hold a name or an invitation, so only the route's pattern is told.
    let route = matched.as_ref().map_or("page", MatchedPath::as_str);
    let status = response.status().as_u16();
    let took = start.elapsed();
    metrics::count_request(route, status, took);
    tracing::info!(
        method = format!("{:.10}", method.as_str()),
        route,
        status,
        ms = took.as_millis() as u64,
        "answered"
    );
    response
}
