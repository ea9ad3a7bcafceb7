//! Who calls the reading API, and what they ask for.

use std::collections::HashMap;

use axum::extract::{FromRequestParts, Path};
use chrono_tz::Tz;
use http::{header::AUTHORIZATION, request::Parts};
use whosent_governance::{Reader, read::access};
use whosent_identity::{Viewer, accounts::credentials};
use whosent_service::{
    AppState, Query,
    http::{ApiError, bearer},
};

/// The holder of an API token, or of a session in the web app.
pub struct Caller(pub Viewer);

/// A caller's access to the system in the path.
pub struct Reading {
    pub viewer: Viewer,
    pub reader: Reader,
    index: Option<String>,
    query: String,
}

impl FromRequestParts<AppState> for Caller {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, state: &AppState) -> Result<Self, ApiError> {
        if parts.headers.contains_key(AUTHORIZATION) {
            return Ok(Self(credentials::viewer_for_token(&state.ledger, bearer(&parts.headers)?).await?));
        }
        // An export goes on record in the caller's name, so another site must not start one with their cookie.
        if parts.headers.get("sec-fetch-site").is_some_and(|from| from == "cross-site" || from == "same-site") {
            return Err(ApiError::new(403, "another site may not send this request"));
        }
        Ok(Self(state.signed_in_viewer(&parts.headers).await?))
    }
}

impl FromRequestParts<AppState> for Reading {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, state: &AppState) -> Result<Self, ApiError> {
        let Caller(viewer) = Caller::from_request_parts(parts, state).await?;
        let pieces = Path::<HashMap<String, String>>::from_request_parts(parts, state).await;
        let Path(mut pieces) = pieces.map_err(|rejection| ApiError::new(400, rejection.body_text()))?;
        let reader = access::reader(&state.ledger, &viewer, &pieces.remove("system").unwrap_or_default()).await?;
        Ok(Self { viewer, reader, index: pieces.remove("index"), query: parts.uri.query().unwrap_or_default().into() })
    }
}

impl Reading {
    pub fn index(&self) -> Result<u64, ApiError> {
        let index = self.index.as_ref().and_then(|index| index.parse().ok());
        index.ok_or_else(|| ApiError::new(404, "a record is named by its number"))
    }

    /// `own` names the route's parameters that are not filters.
    pub fn query(&self, own: &[&str]) -> Result<Query, ApiError> {
        Ok(Query::parse(&self.query, Tz::UTC, own)?)
    }
}
