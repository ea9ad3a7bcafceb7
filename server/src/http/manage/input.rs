//! What these routes read from a request. Each refuses a member that it does not know, which may be a mistyped limit.

use axum::extract::{FromRequest, FromRequestParts, Path, Request};
use chrono_tz::Tz;
use http::request::Parts;
use serde::{
    Deserialize, Deserializer, Serialize,
    de::{self, DeserializeOwned},
};
use utoipa::{IntoParams, ToSchema};
use whosent_evidence::{Period, Timestamp};
use whosent_governance::{Extent, PersonQuery, parse_recent_time, parse_zone};
use whosent_identity::{Viewer, accounts::credentials};
use whosent_service::{
    AppState, Query,
    http::{ApiError, bearer, read_body},
    period::{PeriodError, parse_period},
};

const MAX_BODY_BYTES: usize = 8 << 20;

/// The holder of an API token that may write.
pub struct Writer(pub Viewer);

pub struct Body<T>(pub T);

/// The pieces of the path.
pub struct At<T>(pub T);

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
pub struct System {
    pub system: String,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
pub struct Entry {
    pub system: String,
    pub index: u64,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
pub struct Numbered {
    pub index: u64,
}

/// An RFC 3339 time, or a date, which starts at midnight UTC.
#[derive(Clone, Copy, Deserialize, ToSchema)]
#[serde(try_from = "String")]
#[schema(value_type = String)]
pub struct Time(pub Timestamp);

/// Each end is an RFC 3339 time, or a date or a local time in the zone. A date in `to` includes its day.
#[derive(Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Span {
    #[serde(default, deserialize_with = "filled")]
    from: Option<String>,
    #[serde(default, deserialize_with = "filled")]
    to: Option<String>,
    /// An IANA name; UTC by default.
    zone: Option<String>,
}

#[derive(Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Someone {
    /// A subject or an e-mail address.
    pub subject: String,
    /// Chooses among people who share the subject.
    #[serde(default, deserialize_with = "filled")]
    pub issuer: Option<String>,
}

/// The records that a hold or a grant is for: one person's, one session's, one period's, or all.
#[derive(Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Covers {
    #[serde(default, deserialize_with = "filled", skip_serializing_if = "Option::is_none")]
    person: Option<String>,
    #[serde(default, deserialize_with = "filled", skip_serializing_if = "Option::is_none")]
    issuer: Option<String>,
    #[serde(default, deserialize_with = "filled", skip_serializing_if = "Option::is_none")]
    session: Option<String>,
    #[serde(default, deserialize_with = "filled", skip_serializing_if = "Option::is_none")]
    from: Option<String>,
    #[serde(default, deserialize_with = "filled", skip_serializing_if = "Option::is_none")]
    to: Option<String>,
    /// Every record of the system.
    #[serde(skip_serializing_if = "Option::is_none")]
    all: Option<bool>,
}

impl FromRequestParts<AppState> for Writer {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, state: &AppState) -> Result<Self, ApiError> {
        Ok(Self(credentials::viewer_for_writing(&state.ledger, bearer(&parts.headers)?).await?))
    }
}

impl<T: DeserializeOwned> FromRequest<AppState> for Body<T> {
    type Rejection = ApiError;

    async fn from_request(request: Request, _: &AppState) -> Result<Self, ApiError> {
        let (parts, body) = request.into_parts();
        let bytes = read_body(&parts.headers, body, MAX_BODY_BYTES).await?;
        serde_json::from_slice(&bytes).map(Self).map_err(|error| invalid(format!("the body cannot be used: {error}")))
    }
}

impl<T: DeserializeOwned + Send> FromRequestParts<AppState> for At<T> {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, state: &AppState) -> Result<Self, ApiError> {
        let pieces = Path::from_request_parts(parts, state).await;
        pieces.map(|Path(pieces)| Self(pieces)).map_err(|rejection| ApiError::new(404, rejection.body_text()))
    }
}

impl TryFrom<String> for Time {
    type Error = whosent_log::Error;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        parse_recent_time(&text, Tz::UTC).map(Self)
    }
}

impl Span {
    pub fn read(&self) -> Result<(Period, Tz), ApiError> {
        let zone = self.zone.as_deref().map_or(Ok(Tz::UTC), parse_zone)?;
        match parse_period(self.from.as_deref(), self.to.as_deref(), zone) {
            Ok(period) => Ok((period, zone)),
            Err(PeriodError::From(cause) | PeriodError::To(cause)) => Err(cause.into()),
            Err(PeriodError::Reversed) => Err(invalid("the period must begin before it ends")),
        }
    }
}

impl From<Someone> for PersonQuery {
    fn from(Someone { subject, issuer }: Someone) -> Self {
        Self { subject, issuer }
    }
}

impl From<PersonQuery> for Someone {
    fn from(PersonQuery { subject, issuer }: PersonQuery) -> Self {
        Self { subject, issuer }
    }
}

impl Covers {
    /// The whole system must be asked for by name.
    pub fn extent(mut self) -> Result<Extent, ApiError> {
        let is_all = self.all.take().unwrap_or_default();
        let query = serde_urlencoded::to_string(&self).map_err(ApiError::internal)?;
        match (Query::parse(&query, Tz::UTC, &[])?.extent()?, is_all) {
            (Some(extent), false) => Ok(extent),
            (None, true) => Ok(Extent::SYSTEM),
            _ => Err(invalid("covers: give just one of person, session, a period, and all")),
        }
    }
}

impl From<Extent> for Covers {
    fn from(extent: Extent) -> Self {
        let text = |time: Option<Timestamp>| time.map(|time| time.to_string());
        match extent {
            Extent::Person(PersonQuery { subject, issuer }) => {
                Self { person: Some(subject), issuer, ..Self::default() }
            }
            Extent::Session(id) => Self { session: Some(id), ..Self::default() },
            Extent::Period(Period::ALL) => Self { all: Some(true), ..Self::default() },
            Extent::Period(Period { from, to }) => Self { from: text(from), to: text(to), ..Self::default() },
        }
    }
}

pub fn invalid(problem: impl Into<String>) -> ApiError {
    ApiError::new(400, problem)
}

/// A limit that is blank is more likely a script's unset variable than a wish for no limit.
pub fn filled<'de, D: Deserializer<'de>>(input: D) -> Result<Option<String>, D::Error> {
    match Option::<String>::deserialize(input)?.as_deref().map(str::trim) {
        Some("") => Err(de::Error::custom("a value is empty; give one, or leave its member out")),
        text => Ok(text.map(Into::into)),
    }
}
