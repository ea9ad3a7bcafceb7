//! Who calls the reading API, and what they ask for.

use std::collections::HashMap;

use axum::extract::{FromRequestParts, Path};
use chrono_tz::Tz;
use http::{HeaderMap, header::AUTHORIZATION, request::Parts};
use whosent_app::server::{Query, Request, Site};
use whosent_ledger::{Reader, Viewer};

use super::Refusal;

/// The holder of an API token, or of a session in the web app.
pub struct Caller(pub Viewer);

/// A caller's access to the system in the path.
pub struct Reading {
    pub viewer: Viewer,
    pub reader: Reader,
    index: Option<String>,
    query: String,
}

pub fn bearer(headers: &HeaderMap) -> Result<&str, Refusal> {
    let value = headers.get(AUTHORIZATION).and_then(|value| value.to_str().ok());
    // OpenTelemetry's variables have a space written as %20, and Claude Code sends it on as it is written.
    let value = value.and_then(|value| value.split_once(' ').or_else(|| value.split_once("%20")));
    let secret = value.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer")).map(|(_, secret)| secret.trim());
    secret.ok_or_else(|| Refusal::new(401, "send the key or token in the header \"Authorization: Bearer ...\""))
}

impl FromRequestParts<Site> for Caller {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, site: &Site) -> Result<Self, Refusal> {
        if parts.headers.contains_key(AUTHORIZATION) {
            return Ok(Self(site.ledger.viewer_for_token(bearer(&parts.headers)?).await?));
        }
        // An export goes on record in the caller's name, so another site must not start one with their cookie.
        if parts.headers.get("sec-fetch-site").is_some_and(|site| site == "cross-site" || site == "same-site") {
            return Err(Refusal::new(403, "another site may not send this request"));
        }
        Ok(Self(Request::new(site.clone(), parts).viewer().await?))
    }
}

impl FromRequestParts<Site> for Reading {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, site: &Site) -> Result<Self, Refusal> {
        let Caller(viewer) = Caller::from_request_parts(parts, site).await?;
        let pieces = Path::<HashMap<String, String>>::from_request_parts(parts, site).await;
        let Path(mut pieces) = pieces.map_err(|rejection| Refusal::new(400, rejection.body_text()))?;
        let reader = site.ledger.reader(&viewer, &pieces.remove("system").unwrap_or_default()).await?;
        Ok(Self { viewer, reader, index: pieces.remove("index"), query: parts.uri.query().unwrap_or_default().into() })
    }
}

impl Reading {
    pub fn index(&self) -> Result<u64, Refusal> {
        let index = self.index.as_ref().and_then(|index| index.parse().ok());
        index.ok_or_else(|| Refusal::new(404, "a record is named by its number"))
    }

    /// `own` names the route's parameters that are not filters.
    pub fn query(&self, own: &[&str]) -> Result<Query, Refusal> {
        Ok(Query::parse(&self.query, Tz::UTC, own)?)
    }
}
