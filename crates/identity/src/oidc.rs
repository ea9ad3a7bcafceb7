//! OpenID Connect's code flow, for a session or for the provider's signature on a directive.

use std::net::IpAddr;

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use chrono::TimeDelta;
use serde::{Deserialize, Serialize};
use whosent_evidence::{
    Hash,
    directive::{self, Directive},
    json,
    token::{self, SignInTerms, TrustSet, VerifiedSignIn},
};
use whosent_ledger::{Issuer, OidcClient, ProvidedSession, SignedDirective, Ticket};

use crate::{
    Authority, Error, internal,
    oauth::AuthorizationRequest,
    provider::{Asker, archived_key, endpoint},
    random_id,
    sign_in::throttle,
};

const TIME_TO_SIGN_IN: TimeDelta = TimeDelta::minutes(15);
/// High, since all the people behind one proxy share it.
const STARTS_PER_ADDRESS: i64 = 3000;

/// What a person comes back from their provider with.
pub enum Returned {
    /// With the page that they were on their way to.
    SignedIn(ProvidedSession, String),
    /// The URL of the agent's application, with its code.
    Directed(String),
}

#[derive(Serialize, Deserialize)]
struct Pending {
    issuer: String,
    /// A cookie's value, so that nobody can finish their sign-in in someone else's browser.
    browser: String,
    nonce: String,
    code_verifier: String,
    purpose: Purpose,
}

#[derive(Serialize, Deserialize)]
enum Purpose {
    Session { next: String },
    Directive(Box<(Directive, AuthorizationRequest)>),
}

#[derive(Deserialize)]
struct Callback {
    state: String,
    code: Option<String>,
    iss: Option<String>,
    error: Option<String>,
}

impl Ticket for Pending {
    const KIND: &str = "state";
}

impl Authority {
    /// The names of the issuers at which people sign in.
    pub async fn sign_in_issuers(&self) -> Result<Vec<String>, Error> {
        let all = self.ledger.settings::<Issuer>().await?.into_iter();
        Ok(all.filter(|issuer| issuer.sign_in().is_some()).map(|issuer| issuer.name).collect())
    }

    /// Each issuer has its own, so that one cannot pass off another's answer as its own.
    pub fn callback_url(&self, issuer: &str) -> String {
        format!("{}/auth/{issuer}/callback", self.address)
    }

    /// Returns the provider's URL to send the browser to.
    pub async fn begin_sign_in(&self, issuer: &str, browser: &str, next: &str, from: IpAddr) -> Result<String, Error> {
        let issuer = self.issuer_named(issuer).await?;
        throttle(&self.ledger, &["provider", &from.to_string()], STARTS_PER_ADDRESS).await?;
        self.send_to(&issuer, browser, random_id()?, Purpose::Session { next: next.into() }).await
    }

    pub(crate) async fn begin_directive(
        &self,
        directive: Directive,
        request: AuthorizationRequest,
        browser: &str,
    ) -> Result<String, Error> {
        let issuer = self.ledger.settings::<Issuer>().await?.into_iter().find(|issuer| issuer.url == directive.issuer);
        let nonce = directive::nonce(&json::canonical(&directive).map_err(internal)?);
        self.send_to(&issuer.ok_or_else(no_sign_in)?, browser, nonce, Purpose::Directive((directive, request).into()))
            .await
    }

    /// `query` is that of the callback.
    pub async fn finish_sign_in(&self, issuer: &str, browser: &str, query: &str) -> Result<Returned, Error> {
        let issuer = self.issuer_named(issuer).await?;
        let stale = || {
            Error::SignInRefused("this sign-in has run out, was used, or began in another browser; start again".into())
        };
        let callback: Callback = serde_urlencoded::from_str(query).map_err(|_| stale())?;
        let is_same_issuer = callback.iss.as_ref().is_none_or(|iss| *iss == issuer.url);
        let pending = self.ledger.redeem_ticket::<Pending>(&callback.state).await?;
        let pending =
            pending.filter(|pending| pending.browser == browser && pending.issuer == issuer.url && is_same_issuer);
        let pending = pending.ok_or_else(stale)?;
        let Some(code) = &callback.code else {
            let word = callback.error.unwrap_or_default();
            return Err(Error::SignInRefused(format!("{} did not sign you in, and says {word:.60}", issuer.name)));
        };
        let form = [
            ("grant_type", "authorization_code"),
            ("code", code),
            ("redirect_uri", &self.callback_url(&issuer.name)),
            ("code_verifier", &pending.code_verifier),
        ];
        let id_token = self.providers.request_token(&issuer, &form, "id_token").await?;
        match pending.purpose {
            Purpose::Session { next } => {
                let sign_in = self.verify_id_token(&issuer, &id_token, &pending.nonce).await?;
                Ok(Returned::SignedIn(self.ledger.open_provided_session(&issuer, &sign_in).await?, next))
            }
            Purpose::Directive(asked) => {
                let (directive, request) = *asked;
                let index =
                    self.give_signed_directive(&request.resource.system, &directive, &issuer, &id_token).await?;
                self.code_for(request, index).await.map(Returned::Directed)
            }
        }
    }

    /// Records a directive whose hash is the nonce of `id_token`. Returns its index.
    pub async fn give_signed_directive(
        &self,
        system: &str,
        directive: &Directive,
        issuer: &Issuer,
        id_token: &str,
    ) -> Result<u64, Error> {
        let nonce = directive::nonce(&json::canonical(directive).map_err(internal)?);
        let sign_in = &self.verify_id_token(issuer, id_token, &nonce).await?;
        let key = archived_key(issuer, sign_in.token());
        let signed = SignedDirective { sign_in, id_token, client_id: &client_of(issuer)?.id, key };
        Ok(self.ledger.give_signed_directive(system, directive, signed).await?)
    }

    async fn verify_id_token(&self, issuer: &Issuer, id_token: &str, nonce: &str) -> Result<VerifiedSignIn, Error> {
        let refused =
            |refusal: token::Refusal| Error::SignInRefused(format!("the sign-in is refused: {}", refusal.detail));
        let (client, human) = issuer.sign_in().ok_or_else(no_sign_in)?;
        let key_id = token::peek(id_token).map_err(refused)?.into_iter().next().and_then(|token| token.key_id);
        let trusted = self.providers.trusted(issuer, key_id.as_deref(), Asker::Provider).await?;
        let terms = SignInTerms { issuer: &issuer.url, client_id: &client.id, nonce, human };
        terms.verify(id_token, &TrustSet([(issuer.url.clone(), trusted)].into()), self.ledger.now()).map_err(refused)
    }

    async fn send_to(&self, issuer: &Issuer, browser: &str, nonce: String, purpose: Purpose) -> Result<String, Error> {
        let published = self.providers.published(issuer).await?;
        let mut url = endpoint(issuer, published.metadata.authorization_endpoint.as_deref())?;
        let code_verifier = random_id()? + &random_id()?;
        let scopes = ["openid", "profile", "email"].into_iter().chain(issuer.scopes.iter().map(String::as_str));
        url.query_pairs_mut().extend_pairs([
            ("response_type", "code"),
            ("client_id", &client_of(issuer)?.id),
            ("redirect_uri", &self.callback_url(&issuer.name)),
            ("scope", &scopes.collect::<Vec<_>>().join(" ")),
            ("nonce", &nonce),
            ("code_challenge", &code_challenge(&code_verifier)),
            ("code_challenge_method", "S256"),
        ]);
        let pending = Pending { issuer: issuer.url.clone(), browser: browser.into(), nonce, code_verifier, purpose };
        let state = self.ledger.issue_ticket(&pending, self.ledger.now().plus(TIME_TO_SIGN_IN)).await?;
        url.query_pairs_mut().append_pair("state", state.expose());
        Ok(url.into())
    }

    async fn issuer_named(&self, name: &str) -> Result<Issuer, Error> {
        self.ledger.setting::<Issuer>(name).await?.filter(|issuer| issuer.sign_in().is_some()).ok_or_else(no_sign_in)
    }
}

/// PKCE's `S256`.
pub(crate) fn code_challenge(verifier: &str) -> String {
    BASE64_URL_SAFE_NO_PAD.encode(Hash::of(&[verifier.as_bytes()]).0)
}

fn client_of(issuer: &Issuer) -> Result<&OidcClient, Error> {
    issuer.sign_in().map(|(client, _)| client).ok_or_else(no_sign_in)
}

fn no_sign_in() -> Error {
    whosent_ledger::Error::NotFound("nobody signs in at such a provider".into()).into()
}
