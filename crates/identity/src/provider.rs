//! Talks to the providers that an admin configured, and remembers what they publish.

use std::{
    collections::HashMap,
    fmt,
    sync::{Arc, Mutex, OnceLock},
    time::{Duration, Instant},
};

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use http_body_util::{BodyExt, Limited};
use reqwest::{Client, ClientBuilder, RequestBuilder, StatusCode, redirect::Policy};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Map, Value};
use url::{Url, form_urlencoded};
use whosent_evidence::Hash;
use whosent_log::locked;
use whosent_tokens::{
    jwt::{self, ClaimRule, KeySet, Segment},
    proof::IssuerKey,
};

use crate::{Error, Issuer, checked_provider_url, internal};

/// Servers close an idle connection after as little as two seconds, and a request that crosses that is lost.
const IDLE_CONNECTION: Duration = Duration::from_secs(1);
const TIMEOUT: Duration = Duration::from_secs(10);
const MAX_ANSWER_BYTES: usize = 1 << 20;
/// So long, at most, is a key trusted after its issuer has withdrawn it.
const FRESH_FOR: Duration = Duration::from_secs(10 * 60);
/// While a provider is down, its agents keep working this long on the keys last seen.
const USABLE_FOR: Duration = Duration::from_secs(24 * 60 * 60);
/// Anyone can send a token with an unknown key, and must not make the server call its issuer for each.
const BETWEEN_FETCHES: Duration = Duration::from_secs(5);

#[derive(Default)]
pub(crate) struct Providers {
    http: OnceLock<Result<Client, String>>,
    /// By issuer. One request fetches, and the others wait for it.
    caches: Mutex<HashMap<String, Arc<tokio::sync::Mutex<Cache>>>>,
}

#[derive(Default)]
struct Cache {
    published: Option<(Instant, Arc<Published>)>,
    failure: Option<(Instant, String)>,
}

pub(crate) struct Published {
    pub metadata: Metadata,
    keys: KeySet,
}

#[derive(Deserialize)]
pub(crate) struct Metadata {
    issuer: String,
    pub authorization_endpoint: Option<String>,
    token_endpoint: Option<String>,
    userinfo_endpoint: Option<String>,
    jwks_uri: String,
    pub scopes_supported: Option<Vec<String>>,
    token_endpoint_auth_methods_supported: Option<Vec<String>>,
}

/// An answer that is no success.
pub(crate) struct Declined {
    pub status: StatusCode,
    /// OAuth's `error`.
    pub code: Option<String>,
    description: Option<String>,
}

/// Who wants a key that may be newer than those last seen.
#[derive(Clone, Copy)]
pub(crate) enum Asker {
    Anyone,
    /// The token came straight from the provider.
    Provider,
}

impl Providers {
    pub fn http(&self) -> Result<&Client, Error> {
        let client = self.http.get_or_init(|| http_client().build().map_err(|error| root_cause(&error)));
        client.as_ref().map_err(internal)
    }

    pub async fn published(&self, issuer: &Issuer) -> Result<Arc<Published>, Error> {
        self.published_with(issuer, None, Asker::Anyone).await
    }

    /// The issuer as a trust set holds it. Its keys are fetched again if `key_id` is not among them.
    pub async fn trusted(&self, issuer: &Issuer, key_id: Option<&str>, by: Asker) -> Result<jwt::Issuer, Error> {
        let keys = match &issuer.keys {
            Some(fixed) => fixed.clone(),
            None => self.published_with(issuer, key_id, by).await?.keys.clone(),
        };
        Ok(jwt::Issuer { keys, vouches_for: Some(issuer.vouches_for.clone()) })
    }

    /// Posts to the token endpoint as Whosent's client there, and returns the member `wanted` of the answer.
    pub async fn request_token(&self, issuer: &Issuer, form: &[(&str, &str)], wanted: &str) -> Result<String, Error> {
        let answer = self.request_tokens(issuer, form).await?.map_err(|declined| failure(issuer, declined))?;
        member(issuer, &answer, wanted).map(Into::into)
    }

    /// As [`Self::request_token`], for a caller who reads the whole answer, or why there is none.
    pub async fn request_tokens(
        &self,
        issuer: &Issuer,
        form: &[(&str, &str)],
    ) -> Result<Result<Value, Declined>, Error> {
        let client = issuer.client.as_ref().ok_or_else(|| failure(issuer, "Whosent has no client id there"))?;
        let metadata = &self.published(issuer).await?.metadata;
        let mut request = self.http()?.post(endpoint(issuer, metadata.token_endpoint.as_deref())?);
        let methods = metadata.token_endpoint_auth_methods_supported.as_ref();
        let takes_basic = methods.is_none_or(|methods| methods.iter().any(|method| method == "client_secret_basic"));
        let encoded = |text: &str| form_urlencoded::byte_serialize(text.as_bytes()).collect::<String>();
        let mut form = form.to_vec();
        match &client.secret {
            Some(secret) if takes_basic => request = request.basic_auth(encoded(&client.id), Some(encoded(secret))),
            Some(secret) => form.extend([("client_id", client.id.as_str()), ("client_secret", secret)]),
            None => form.push(("client_id", &client.id)),
        }
        ask(request.form(&form)).await.map_err(|problem| failure(issuer, problem))
    }

    /// The claims of the person whom the token endpoint's answer is for. `None` if the provider has no such endpoint.
    pub async fn userinfo(
        &self,
        issuer: &Issuer,
        tokens: &Value,
        subject: &str,
    ) -> Result<Option<Map<String, Value>>, Error> {
        let published = self.published(issuer).await?;
        let Some(url) = &published.metadata.userinfo_endpoint else { return Ok(None) };
        let request =
            self.http()?.get(endpoint(issuer, Some(url))?).bearer_auth(member(issuer, tokens, "access_token")?);
        let claims: Map<String, Value> =
            fetch(request).await.map_err(|problem| failure(issuer, format!("at its userinfo endpoint, {problem}")))?;
        if claims.get("sub").is_none_or(|sub| sub != subject) {
            return Err(failure(issuer, "its userinfo endpoint names another subject than its ID token"));
        }
        Ok(Some(claims))
    }

    async fn published_with(&self, issuer: &Issuer, key_id: Option<&str>, by: Asker) -> Result<Arc<Published>, Error> {
        let cache = Arc::clone(locked(&self.caches).entry(issuer.url.clone()).or_default());
        let mut cache = cache.lock().await;
        let is_current = cache.published.as_ref().is_some_and(|(fetched, published)| {
            let has_key = key_id.is_none_or(|id| published.keys.has_key_named(id));
            let is_too_soon = matches!(by, Asker::Anyone) && fetched.elapsed() < BETWEEN_FETCHES;
            is_too_soon || (has_key && fetched.elapsed() < FRESH_FOR)
        });
        if !is_current && cache.failure.as_ref().is_none_or(|(failed, _)| failed.elapsed() >= BETWEEN_FETCHES) {
            match self.discover(issuer).await {
                Ok(published) => *cache = Cache { published: Some((Instant::now(), published.into())), failure: None },
                Err(problem) => cache.failure = Some((Instant::now(), problem.to_string())),
            }
        }
        let usable = cache.published.as_ref().filter(|(fetched, _)| fetched.elapsed() < USABLE_FOR);
        let problem =
            || Error::Provider(cache.failure.as_ref().map(|(_, problem)| problem.clone()).unwrap_or_default());
        usable.map(|(_, published)| Arc::clone(published)).ok_or_else(problem)
    }

    pub async fn discover(&self, issuer: &Issuer) -> Result<Published, Error> {
        let url = format!("{}/.well-known/openid-configuration", issuer.url.trim_end_matches('/'));
        let metadata: Metadata = fetch(self.http()?.get(url)).await.map_err(|problem| failure(issuer, problem))?;
        if metadata.issuer != issuer.url {
            return Err(failure(
                issuer,
                format!("it calls itself {:.200}, and its URL must be exactly that", metadata.issuer),
            ));
        }
        let keys = fetch(self.http()?.get(endpoint(issuer, Some(&metadata.jwks_uri))?)).await;
        Ok(Published { keys: keys.map_err(|problem| failure(issuer, problem))?, metadata })
    }
}

/// The client follows no redirect, so that it reaches only what it is told to.
pub fn http_client() -> ClientBuilder {
    let _already_installed = tls_provider().install_default();
    Client::builder().redirect(Policy::none()).connect_timeout(TIMEOUT).pool_idle_timeout(IDLE_CONNECTION)
}

#[expect(deprecated, reason = "the database driver uses ring, and the other provider is a second C library")]
pub fn tls_provider() -> rustls::crypto::CryptoProvider {
    rustls::crypto::ring::default_provider()
}

/// The key that signed `token`, with the rules under which it is trusted now.
pub(crate) fn archived_key(issuer: &Issuer, token: &Segment) -> IssuerKey {
    let vouches_for = issuer.vouches_for.clone();
    let human = issuer.human.as_ref().map(ClaimRule::first_condition);
    IssuerKey { issuer: issuer.url.clone(), jwk: token.key().to_json(), own: false, vouches_for, human }
}

pub(crate) fn endpoint(issuer: &Issuer, url: Option<&str>) -> Result<Url, Error> {
    let url = url.ok_or_else(|| failure(issuer, "its metadata lacks an endpoint"))?;
    checked_provider_url(url).map_err(|problem| failure(issuer, problem))
}

pub(crate) fn member<'a>(issuer: &Issuer, answer: &'a Value, name: &str) -> Result<&'a str, Error> {
    answer[name].as_str().ok_or_else(|| failure(issuer, format!("its answer has no {name}")))
}

async fn fetch<T: DeserializeOwned>(request: RequestBuilder) -> Result<T, String> {
    ask(request).await?.map_err(|declined| declined.to_string())
}

/// The outer error is for an answer that did not come or cannot be read.
async fn ask<T: DeserializeOwned>(request: RequestBuilder) -> Result<Result<T, Declined>, String> {
    let response = request.timeout(TIMEOUT).send().await.map_err(|error| root_cause(&error))?;
    let status = response.status();
    let body = Limited::new(reqwest::Body::from(response), MAX_ANSWER_BYTES).collect().await;
    let body = body.map_err(|error| root_cause(&*error))?.to_bytes();
    if !status.is_success() {
        let said: Value = serde_json::from_slice(&body).unwrap_or_default();
        let [code, description] = ["error", "error_description"].map(|name| said[name].as_str().map(Into::into));
        return Ok(Err(Declined { status, code, description }));
    }
    serde_json::from_slice(&body).map(Ok).map_err(|error| format!("its answer cannot be used: {error}"))
}

impl fmt::Display for Declined {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "it answered {}", self.status)?;
        self.code.iter().chain(&self.description).try_for_each(|words| write!(f, ": {words:.300}"))
    }
}

/// Such as a refused connection or an unknown certificate.
pub fn root_cause(error: &dyn std::error::Error) -> String {
    std::iter::successors(Some(error), |error| error.source()).last().map(ToString::to_string).unwrap_or_default()
}

pub(crate) fn failure(issuer: &Issuer, problem: impl fmt::Display) -> Error {
    Error::Provider(format!("the provider {} failed: {problem}", issuer.name))
}

/// PKCE's `S256`.
pub(crate) fn code_challenge(verifier: &str) -> String {
    BASE64_URL_SAFE_NO_PAD.encode(Hash::of(&[verifier.as_bytes()]).0)
}
