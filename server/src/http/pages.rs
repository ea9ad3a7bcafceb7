//! Hands requests to the web app.

use std::{net::SocketAddr, sync::Arc};

use axum::{
    Extension,
    body::Body,
    extract::{ConnectInfo, Request, State},
    response::{IntoResponse, Redirect, Response},
};
use leptos::prelude::provide_context;
use whosent_app::server::{self, Site};

use super::{Refusal, read_body};
use crate::gateway::{Gateway, discovery};

/// The largest forms hold a directive, or an issuer's keys.
const MAX_FORM_BYTES: usize = 64 << 10;

pub async fn render(
    State(site): State<Site>,
    Extension(gateway): Extension<Arc<Gateway>>,
    ConnectInfo(client): ConnectInfo<SocketAddr>,
    request: Request,
) -> Result<Response, Refusal> {
    let (mut parts, body) = request.into_parts();
    parts.extensions.insert(client.ip());
    let visit = server::Request::new(site.clone(), &parts).visit().await?;
    let path = parts.uri.path();
    let is_public = path == "/sign-in"
        || path == "/verify"
        || ["/invitation/", "/setup/", "/auth/"].iter().any(|start| path.starts_with(start));
    // A courtesy: every server function checks the session for itself.
    if visit.account.is_none() && !is_public {
        let asked = parts.uri.path_and_query().map_or("/", |asked| asked.as_str());
        return Ok(Redirect::to(&server::sign_in_link(asked)).into_response());
    }
    if visit.account.is_some() && path == "/sign-in" {
        let query: Vec<(String, String)> =
            serde_urlencoded::from_str(parts.uri.query().unwrap_or_default()).unwrap_or_default();
        let next = query.iter().find(|(name, _)| name == "next").map_or("/", |(_, next)| server::local_path(next));
        return Ok(Redirect::to(next).into_response());
    }
    let context = move || {
        provide(&site, &gateway);
        provide_context(visit.clone());
    };
    Ok(leptos_axum::render_app_async_with_context(context, server::document)(Request::from_parts(parts, body)).await)
}

pub async fn server_function(
    State(site): State<Site>,
    Extension(gateway): Extension<Arc<Gateway>>,
    ConnectInfo(client): ConnectInfo<SocketAddr>,
    request: Request,
) -> Result<Response, Refusal> {
    let (mut parts, body) = request.into_parts();
    let form = read_body(&parts.headers, body, MAX_FORM_BYTES).await?;
    parts.extensions.insert(client.ip());
    let request = Request::from_parts(parts, Body::from(form));
    Ok(leptos_axum::handle_server_fns_with_context(move || provide(&site, &gateway), request).await.into_response())
}

fn provide(site: &Site, gateway: &Arc<Gateway>) {
    provide_context(site.clone());
    provide_context(discovery(site.clone(), Arc::clone(gateway)));
}
