//! The routes, and what guards them all.

mod assets;
mod body;
mod caller;
pub mod connections;
mod events;
mod oauth;
mod otlp;
mod pages;
mod problem;
mod systems;
mod upload;

use std::sync::Arc;

pub use assets::asset;
use axum::{
    Extension, Router,
    extract::State,
    middleware::map_response,
    response::{IntoResponse, Response},
    routing::{any, get, post},
};
use body::read_batch;
pub use body::read_body;
pub use caller::bearer;
use http::HeaderValue;
pub use otlp::record_ended_traces;
pub use problem::Refusal;
use tower_http::csrf::CsrfLayer;
use whosent_app::server::Site;
use whosent_identity::Authority;
use whosent_ledger::Ledger;

use crate::gateway::{self, Peers};

/// For every answer that does not set its own. Pages have a policy with a nonce, and workers inherit none.
const DEFAULT_HEADERS: [(&str, &str); 6] = [
    ("cache-control", "no-store"),
    ("content-security-policy", "default-src 'none'; frame-ancestors 'none'"),
    ("cross-origin-opener-policy", "same-origin"),
    ("cross-origin-resource-policy", "same-origin"),
    ("referrer-policy", "same-origin"),
    ("x-content-type-options", "nosniff"),
];

pub fn site(ledger: &Ledger, address: String, token_seconds: u32) -> Site {
    let authority = Authority::new(ledger.clone(), &address, token_seconds);
    Site {
        ledger: ledger.clone(),
        authority,
        address,
        assets: assets::path(),
        lab: Arc::default(),
        exports: Default::default(),
    }
}

pub fn routes(site: Site) -> anyhow::Result<Router> {
    // Leptos spawns its tasks through this.
    any_spawner::Executor::init_tokio()?;
    let same_origin_only = CsrfLayer::new()
        .add_trusted_origin(&site.address)?
        .with_rejection_response(|_| Refusal::new(403, "another site may not send this request").into_response());
    let pass = post(gateway::pass).get(gateway::pass).delete(gateway::pass).head(wrong_method);
    let routes = Router::new()
        .route("/healthz", get(health))
        .route("/assets/{version}/{name}", get(assets::serve))
        .route("/verifier.html", get(assets::offline_verifier))
        .route("/api/{name}", post(pages::server_function))
        .route("/.well-known/oauth-authorization-server", get(oauth::metadata))
        .route("/.well-known/oauth-protected-resource/gateway/{system}/{upstream}", get(gateway::metadata))
        .route("/.well-known/{*other}", any(async || Refusal::new(404, "there is no such document")))
        .route("/oauth/jwks", get(oauth::keys))
        .route("/oauth/register", post(oauth::register))
        .route("/oauth/token", post(oauth::token))
        .route("/gateway/{system}/{upstream}", pass.clone())
        .route("/gateway/{system}/{upstream}/", pass)
        .route("/v1/events", post(events::record))
        .route("/v1/traces", post(otlp::traces))
        .route("/v1/logs", post(otlp::logs))
        .route("/v1/messages", get(events::messages))
        .route("/v1/source", get(events::owner))
        .route("/v1/systems", get(systems::list))
        .route("/v1/systems/{system}/records", get(systems::records))
        .route("/v1/systems/{system}/records/{index}", get(systems::record))
        .route("/v1/systems/{system}/records/{index}/proof", get(systems::proof))
        // A HEAD request would put an export on record that never took place.
        .route("/v1/systems/{system}/export", get(systems::export).head(wrong_method))
        .route("/v1/systems/{system}/handover", get(systems::handover).head(wrong_method))
        .route("/v1/systems/{system}/incidents/{index}/export", get(systems::incident).head(wrong_method))
        .route("/v1/systems/{system}/import", post(upload::import))
        .route("/v1/systems/{system}/headers", get(systems::headers))
        .route("/v1/systems/{system}/checkpoint", get(systems::checkpoint))
        .route("/v1/systems/{system}/consistency", get(systems::consistency))
        .route("/v1/{*other}", any(async || Refusal::new(404, "the API has no such route")))
        .method_not_allowed_fallback(wrong_method)
        .fallback(get(pages::render))
        .layer(Extension(Arc::new(Peers::default())))
        .layer(same_origin_only)
        .layer(map_response(with_default_headers));
    Ok(routes.with_state(site))
}

async fn with_default_headers(mut response: Response) -> Response {
    for (name, value) in DEFAULT_HEADERS {
        response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
    }
    response
}

async fn wrong_method() -> Refusal {
    Refusal::new(405, "this route does not take that method")
}

async fn health(State(site): State<Site>) -> Result<&'static str, Refusal> {
    site.ledger.ping().await.map_err(|_| Refusal::new(503, "the database does not answer"))?;
    Ok("ok\n")
}
