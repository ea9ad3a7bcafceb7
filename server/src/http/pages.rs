//! Hands requests to the web app.

use std::{net::SocketAddr, sync::Arc};

use axum::{
    Extension,
    body::Body,
    extract::{ConnectInfo, Request},
    response::{IntoResponse, Redirect, Response},
};
use leptos::prelude::provide_context;
use whosent_app::{
    LabCase,
    server::{self, Discovery, PageContext},
};
use whosent_gateway::{Gateway, refresh_tools};
use whosent_service::{
    AppState,
    http::{ApiError, read_body},
};

use super::assets;

/// The largest forms hold a directive, or an issuer's keys.
const MAX_FORM_BYTES: usize = 64 << 10;

pub async fn render(
    Extension(context): Extension<PageContext>,
    ConnectInfo(client): ConnectInfo<SocketAddr>,
    request: Request,
) -> Result<Response, ApiError> {
    let (mut parts, body) = request.into_parts();
    parts.extensions.insert(client.ip());
    let visit = server::Request::new(context.clone(), &parts).visit(parts.uri.path()).await?;
    let path = parts.uri.path();
    let is_public = path == "/sign-in"
        || path == "/second-factor"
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
    let provide = move || {
        provide_context(context.clone());
        provide_context(visit.clone());
    };
    Ok(leptos_axum::render_app_async_with_context(provide, server::document)(Request::from_parts(parts, body)).await)
}

pub async fn server_function(
    Extension(context): Extension<PageContext>,
    ConnectInfo(client): ConnectInfo<SocketAddr>,
    request: Request,
) -> Result<Response, ApiError> {
    let (mut parts, body) = request.into_parts();
    let form = read_body(&parts.headers, body, MAX_FORM_BYTES).await?;
    parts.extensions.insert(client.ip());
    let request = Request::from_parts(parts, Body::from(form));
    Ok(leptos_axum::handle_server_fns_with_context(move || provide_context(context.clone()), request)
        .await
        .into_response())
}

pub fn context(state: &AppState, gateway: &Arc<Gateway>, lab: Vec<LabCase>) -> PageContext {
    let shared = Arc::new((Arc::clone(gateway), state.clone()));
    let discovery: Discovery = Arc::new(move |upstreams| {
        let shared = Arc::clone(&shared);
        Box::pin(async move {
            let (gateway, state) = &*shared;
            refresh_tools(gateway, state, &upstreams).await
        })
    });
    PageContext { state: state.clone(), assets: assets::path(), discovery, lab: lab.into() }
}
