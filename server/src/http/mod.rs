//! The routes, and what guards them all.

mod answers;
mod api;
mod assets;
mod caller;
pub mod connections;
mod edge;
mod events;
mod findings;
mod logout;
mod manage;
mod oauth;
mod pages;
mod problem_page;
pub mod proxy;
mod requests;
mod search;
mod systems;
mod throttle;
mod unread_body;
mod upload;

use std::sync::Arc;

pub use api::document as openapi;
pub use assets::asset;
use axum::{
    Extension, Router,
    middleware::{from_fn, from_fn_with_state},
    response::IntoResponse,
    routing::{any, get, post},
};
use edge::Edge;
use ipnet::IpNet;
use tower_http::csrf::CsrfLayer;
use whosent_app::LabCase;
use whosent_gateway::Gateway;
use whosent_service::{AppState, http::ApiError};

/// Only the demo has cases for the `lab`.
pub fn routes(
    state: AppState,
    gateway: Gateway,
    lab: Vec<LabCase>,
    trusted_proxies: Vec<IpNet>,
) -> anyhow::Result<Router> {
    // Leptos spawns its tasks through this.
    any_spawner::Executor::init_tokio()?;
    let same_origin_only = CsrfLayer::new()
        .add_trusted_origin(&state.address)?
        .with_rejection_response(|_| ApiError::new(403, "another site may not send this request").into_response());
    let proxied =
        post(whosent_gateway::proxy).get(whosent_gateway::proxy).delete(whosent_gateway::proxy).head(wrong_method);
    let gateway = Arc::new(gateway);
    let edge = Edge { trusted_proxies, is_https: state.address.starts_with("https:") };
    let routes = crate::telemetry::grpc::added_to(Router::from(api::router()))
        .route("/v1/openapi.json", get(api::serve_document))
        .route("/assets/{version}/{name}", get(assets::serve))
        .route("/verifier.html", get(assets::offline_verifier))
        .route("/api/{name}", post(pages::server_function))
        .route("/.well-known/oauth-authorization-server", get(oauth::metadata))
        .route("/.well-known/oauth-protected-resource/gateway/{system}/{upstream}", get(whosent_gateway::metadata))
        .route("/.well-known/{*other}", any(async || ApiError::new(404, "there is no such document")))
        .route("/auth/{issuer}/logout", post(logout::receive))
        .route("/oauth/jwks", get(oauth::keys))
        .route("/oauth/register", post(oauth::register))
        .route("/oauth/revoke", post(oauth::revoke))
        .route("/oauth/token", post(oauth::token))
        .route("/gateway/{system}/{upstream}", proxied.clone())
        .route("/gateway/{system}/{upstream}/", proxied)
        .route("/v1/{*other}", any(async || ApiError::new(404, "the API has no such route")))
        .method_not_allowed_fallback(wrong_method)
        .fallback(get(pages::render))
        .layer(Extension(pages::context(&state, &gateway, lab)))
        .layer(Extension(gateway))
        .layer(Extension(Arc::new(throttle::Throttle::default())))
        .layer(from_fn(problem_page::around))
        .layer(same_origin_only)
        .layer(from_fn_with_state(Arc::new(edge), edge::around));
    Ok(routes.with_state(state))
}

async fn wrong_method() -> ApiError {
    ApiError::new(405, "this route does not take that method")
}
