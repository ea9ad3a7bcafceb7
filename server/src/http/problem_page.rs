//! Shows a refusal of the API as a page, to a browser that came by a link.

use axum::{
    body::to_bytes,
    extract::Request,
    middleware::Next,
    response::{Html, IntoResponse, Response},
};
use http::{
    Uri,
    header::{CONTENT_SECURITY_POLICY, CONTENT_TYPE, REFERER},
};
use serde_json::Value;

use super::assets;

const MAX_PROBLEM_BYTES: usize = 64 << 10;
const POLICY: &str = "default-src 'none'; style-src 'self'; font-src 'self'; frame-ancestors 'none'";

pub async fn around(request: Request, next: Next) -> Response {
    let headers = request.headers();
    let is_visit = headers.get("sec-fetch-dest").is_some_and(|destination| destination == "document");
    let is_of_api = request.uri().path().starts_with("/v1/");
    let referrer = headers.get(REFERER).and_then(|url| Uri::try_from(url.as_bytes()).ok());
    let response = next.run(request).await;
    let is_problem = response.headers().get(CONTENT_TYPE).is_some_and(|kind| kind == "application/problem+json");
    if !(is_visit && is_of_api && is_problem) {
        return response;
    }
    let status = response.status();
    let body = to_bytes(response.into_body(), MAX_PROBLEM_BYTES).await.unwrap_or_default();
    let problem: Value = serde_json::from_slice(&body).unwrap_or_default();
    let detail = match status.as_u16() {
        401 => "your session has ended; go back, and sign in again",
        _ => problem["detail"].as_str().unwrap_or_default(),
    };
    let back = referrer.as_ref().and_then(Uri::path_and_query).map_or("/", |path| path.as_str());
    let page = whosent_app::server::problem_page(&assets::path(), detail, back);
    (status, [(CONTENT_SECURITY_POLICY, POLICY)], Html(page)).into_response()
}
