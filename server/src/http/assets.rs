//! The static files inside the binary. Their path names the build, so a browser may keep them for good.

use axum::{
    extract::Path,
    response::{IntoResponse, Response},
};
use http::{HeaderMap, header};
use whosent_service::http::ApiError;

/// A worker runs under the policy of its own script.
const WORKER_POLICY: &str =
    "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; connect-src 'self'; worker-src 'self'";

struct Asset {
    name: &'static str,
    plain: &'static [u8],
    /// Only a release build takes the time to compress.
    brotli: Option<&'static [u8]>,
}

include!(concat!(env!("OUT_DIR"), "/assets.rs"));

pub fn path() -> String {
    format!("/assets/{VERSION}")
}

/// Empty for a name that the build does not have.
pub fn asset(name: &str) -> &'static [u8] {
    ASSETS.iter().find(|asset| asset.name == name).map_or(&[], |asset| asset.plain)
}

pub async fn offline_verifier() -> impl IntoResponse {
    let headers = [
        (header::CONTENT_TYPE, "text/html; charset=utf-8"),
        (header::CONTENT_DISPOSITION, "attachment; filename=\"whosent-verifier.html\""),
    ];
    (headers, crate::offline::page())
}

pub async fn serve(Path((version, name)): Path<(String, String)>, headers: HeaderMap) -> Result<Response, ApiError> {
    let asset = ASSETS.iter().find(|asset| asset.name == name && version == VERSION);
    let asset = asset.ok_or_else(|| ApiError::new(404, "this build has no such file; reload the page"))?;
    let media_type = match name.rsplit('.').next() {
        Some("css") => "text/css; charset=utf-8",
        Some("js") => "text/javascript; charset=utf-8",
        Some("svg") => "image/svg+xml",
        Some("ttf") => "font/ttf",
        Some("wasm") => "application/wasm",
        _ => "application/octet-stream",
    };
    let common = [
        (header::CONTENT_TYPE, media_type),
        (header::CACHE_CONTROL, "public, max-age=31536000, immutable"),
        (header::CONTENT_SECURITY_POLICY, WORKER_POLICY),
        (header::VARY, "accept-encoding"),
    ];
    let accepted = headers.get(header::ACCEPT_ENCODING).and_then(|value| value.to_str().ok()).unwrap_or_default();
    Ok(match asset.brotli.filter(|_| accepted.split(',').any(|encoding| encoding.trim() == "br")) {
        Some(compressed) => (common, [(header::CONTENT_ENCODING, "br")], compressed).into_response(),
        None => (common, asset.plain).into_response(),
    })
}
