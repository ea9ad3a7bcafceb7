//! The routes, and what guards them all.

mod answers;
mod api;
mod assets;
mod body;
mod caller;
pub mod connections;
mod edge;
mod events;
mod logout;
mod oauth;
mod pages;
mod problem;
pub mod proxy;
mod requests;
mod systems;
mod throttle;
mod upload;

use std::sync::Arc;

pub use api::document as openapi;
pub use assets::asset;
use axum::{
    Extension, Router,
    middleware::from_fn_with_state,
    response::IntoResponse,
    routing::{any, get, post},
};
pub use body::{read_batch, read_body};
pub use caller::bearer;
use edge::Edge;
use ipnet::IpNet;
pub use problem::Refusal;
use tower_http::csrf::CsrfLayer;
use whosent_app::server::Site;
use whosent_identity::Authority;
use whosent_ledger::Ledger;

use crate::gateway::{self, Gateway};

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

pub fn routes(site: Site, gateway: Gateway, trusted_proxies: Vec<IpNet>) -> anyhow::Result<Router> {
    // Leptos spawns its tasks through this.
    any_spawner::Executor::init_tokio()?;
    let same_origin_only = CsrfLayer::new()
        .add_trusted_origin(&site.address)?
        .with_rejection_response(|_| Refusal::new(403, "another site may not send this request").into_response());
    let pass = post(gateway::pass).get(gateway::pass).delete(gateway::pass).head(wrong_method);
    let edge = Edge { trusted_proxies, is_https: site.address.starts_with("https:") };
    let routes = crate::telemetry::grpc::added_to(Router::from(api::router()))
        .route("/v1/openapi.json", get(api::serve_document))
        .route("/assets/{version}/{name}", get(assets::serve))
        .route("/verifier.html", get(assets::offline_verifier))
        .route("/api/{name}", post(pages::server_function))
        .route("/.well-known/oauth-authorization-server", get(oauth::metadata))
        .route("/.well-known/oauth-protected-resource/gateway/{system}/{upstream}", get(gateway::metadata))
        .route("/.well-known/{*other}", any(async || Refusal::new(404, "there is no such document")))
        .route("/auth/{issuer}/logout", post(logout::receive))
        .route("/oauth/jwks", get(oauth::keys))
        .route("/oauth/register", post(oauth::register))
        .route("/oauth/revoke", post(oauth::revoke))
        .route("/oauth/token", post(oauth::token))
        .route("/gateway/{system}/{upstream}", pass.clone())
        .route("/gateway/{system}/{upstream}/", pass)
        .route("/v1/{*other}", any(async || Refusal::new(404, "the API has no such route")))
        .method_not_allowed_fallback(wrong_method)
        .fallback(get(pages::render))
        .layer(Extension(Arc::new(gateway)))
        .layer(Extension(Arc::new(throttle::Throttle::default())))
        .layer(same_origin_only)
        .layer(from_fn_with_state(Arc::new(edge), edge::around));
    Ok(routes.with_state(site))
}

async fn wrong_method() -> Refusal {
    Refusal::new(405, "this route does not take that method")
}
