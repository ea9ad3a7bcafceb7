//! The OAuth server that agents get their tokens from.

mod client;
mod consent;
mod exchange;
mod grant;
mod offer;
mod refresh;
mod revocation;

pub use client::{Client, Registration};
pub(crate) use consent::AuthorizationRequest;
pub use consent::{Consent, MAX_DIRECTIVE_DAYS};
pub use grant::{TokenRequest, TokenResponse};
pub use offer::{Offer, OfferedTool};
use serde::Serialize;
use serde_json::{Value, json};

use crate::{Authority, Error};

pub const TOKEN_EXCHANGE: &str = "urn:ietf:params:oauth:grant-type:token-exchange";
pub const ACCESS_TOKEN_TYPE: &str = "urn:ietf:params:oauth:token-type:access_token";
const AUTHENTICATION_METHODS: [&str; 3] = ["client_secret_basic", "client_secret_post", "none"];

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum OAuthError {
    InvalidRequest,
    InvalidClient,
    InvalidGrant,
    InvalidScope,
    InvalidTarget,
    InvalidRedirectUri,
    InvalidClientMetadata,
    UnauthorizedClient,
    UnsupportedGrantType,
    UnsupportedTokenType,
}

impl OAuthError {
    pub fn because(self, description: impl Into<String>) -> Error {
        Error::OAuth(self, description.into())
    }

    fn unless(self, holds: bool, description: &str) -> Result<(), Error> {
        if holds { Ok(()) } else { Err(self.because(description)) }
    }
}

impl Authority {
    /// RFC 8414.
    pub fn metadata(&self) -> Value {
        let at = |path: &str| format!("{}/oauth/{path}", self.address);
        json!({
            "issuer": *self.address,
            "authorization_endpoint": at("authorize"),
            "token_endpoint": at("token"),
            "revocation_endpoint": at("revoke"),
            "registration_endpoint": at("register"),
            "jwks_uri": at("jwks"),
            "response_types_supported": ["code"],
            "grant_types_supported": ["authorization_code", "refresh_token", "client_credentials", TOKEN_EXCHANGE],
            "token_endpoint_auth_methods_supported": AUTHENTICATION_METHODS,
            "revocation_endpoint_auth_methods_supported": AUTHENTICATION_METHODS,
            "code_challenge_methods_supported": ["S256"],
            "authorization_response_iss_parameter_supported": true,
        })
    }
}
