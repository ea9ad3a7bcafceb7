//! OpenID Connect's code flow, for a session or for the provider's signature on a directive.

use std::net::IpAddr;

use chrono::TimeDelta;
use serde::{Deserialize, Serialize};
use serde_json::Map;
use whosent_evidence::json;
use whosent_log::{SignedDirective, Ticket, delegation::directives, tickets};
use whosent_tokens::{
    directive::{self, Directive},
    jwt::{self, ClaimRule, SignInTerms, TrustSet, VerifiedSignIn},
    proof::IssuerKey,
};

use crate::{
    Authority, Error, Issuer, OidcClient, ProvidedSession,
    accounts::{confirmations, provided},
    internal,
    oauth::AuthorizationRequest,
    provider::{Asker, archived_key, code_challenge, endpoint, failure, member},
    random_id, settings,
    sign_in::throttle,
};

const TIME_TO_SIGN_IN: TimeDelta = TimeDelta::minutes(15);
/// High, since all the people behind one proxy share it.
const STARTS_PER_ADDRESS: i64 = 3000;
const OFFLINE_ACCESS: &str = "offline_access";
/// The standard error for a scope that a client may not ask for, and Keycloak's for this one.
const SCOPE_REFUSALS: [&str; 2] = ["invalid_scope", "not_allowed"];

/// What a person comes back from their provider with.
pub enum Returned {
    /// With the page that they were on their way to.
    SignedIn(ProvidedSession, String),
    /// The URL of the agent's application, with its code.
    Directed(String),
    /// The provider's URL, since a refresh token must be asked for in another way.
    AskAgain(String),
}

#[derive(Serialize, Deserialize)]
struct Pending {
    issuer: String,
    /// A cookie's value, so that nobody can finish their sign-in in someone else's browser.
    browser: String,
    nonce: String,
    code_verifier: String,
    purpose: Purpose,
    offline: Offline,
}

/// How a sign-in asks for the refresh token by which the person is checked again later.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
enum Offline {
    /// By the scope alone, which is tried first because it costs the person no further page.
    Scope,
    /// With `prompt=consent` too, which OpenID Connect lets a provider insist on.
    Consent,
    NotAsked,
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
        let all = settings::all::<Issuer>(&self.ledger).await?.into_iter();
        Ok(all.filter(|issuer| issuer.sign_in().is_some()).map(|issuer| issuer.name).collect())
    }

    /// Each issuer has its own, so that one cannot pass off another's answer as its own.
    pub fn callback_url(&self, issuer: &str) -> String {
        format!("{}/auth/{issuer}/callback", self.address)
    }

    /// Where the provider posts its back-channel logouts.
    pub fn logout_url(&self, issuer: &str) -> String {
        format!("{}/auth/{issuer}/logout", self.address)
    }

    /// Returns the provider's URL to send the browser to.
    pub async fn begin_sign_in(&self, issuer: &str, browser: &str, next: &str, from: IpAddr) -> Result<String, Error> {
        let issuer = self.issuer_named(issuer).await?;
        throttle(&self.ledger, &[(&["provider", &crate::network_of(from).to_string()], STARTS_PER_ADDRESS)]).await?;
        self.send_to(&issuer, browser, random_id()?, Purpose::Session { next: next.into() }, Offline::Scope).await
    }

    pub(crate) async fn begin_directive(
        &self,
        directive: Directive,
        request: AuthorizationRequest,
        browser: &str,
    ) -> Result<String, Error> {
        let issuer =
            settings::all::<Issuer>(&self.ledger).await?.into_iter().find(|issuer| issuer.url == directive.issuer);
        let nonce = directive::nonce(&json::canonical(&directive).map_err(internal)?);
        let purpose = Purpose::Directive((directive, request).into());
        self.send_to(&issuer.ok_or_else(no_sign_in)?, browser, nonce, purpose, Offline::Scope).await
    }

    /// `query` is that of the callback.
    pub async fn finish_sign_in(&self, issuer: &str, browser: &str, query: &str) -> Result<Returned, Error> {
        let issuer = self.issuer_named(issuer).await?;
        let stale = || {
            Error::SignInRefused("this sign-in has run out, was used, or began in another browser; start again".into())
        };
        let callback: Callback = serde_urlencoded::from_str(query).map_err(|_| stale())?;
        let is_same_issuer = callback.iss.as_ref().is_none_or(|iss| *iss == issuer.url);
        let pending = tickets::redeem::<Pending>(&self.ledger, &callback.state).await?;
        let pending =
            pending.filter(|pending| pending.browser == browser && pending.issuer == issuer.url && is_same_issuer);
        let pending = pending.ok_or_else(stale)?;
        let Some(code) = &callback.code else {
            if pending.is_refused_offline_by(callback.error.as_deref()) {
                return self.ask_again(&issuer, pending, Offline::NotAsked).await;
            }
            let word = callback.error.unwrap_or_default();
            return Err(Error::SignInRefused(format!("{} did not sign you in, and says {word:.60}", issuer.name)));
        };
        let form = [
            ("grant_type", "authorization_code"),
            ("code", code),
            ("redirect_uri", &self.callback_url(&issuer.name)),
            ("code_verifier", &pending.code_verifier),
        ];
        let tokens = match self.providers.request_tokens(&issuer, &form).await? {
            Ok(tokens) => tokens,
            Err(declined) if pending.is_refused_offline_by(declined.code.as_deref()) => {
                return self.ask_again(&issuer, pending, Offline::NotAsked).await;
            }
            Err(declined) => return Err(failure(&issuer, declined)),
        };
        let id_token = member(&issuer, &tokens, "id_token")?;
        let sign_in = self.verify_id_token(&issuer, id_token, &pending.nonce).await?;
        let userinfo = self.providers.userinfo(&issuer, &tokens, sign_in.subject()).await;
        let human = human_of(&issuer)?;
        // An ID token that is enough needs no userinfo, which some providers refuse to their own tokens.
        let userinfo =
            userinfo.or_else(|error| if human.holds_for(sign_in.claims()) { Ok(None) } else { Err(error) })?;
        let sign_in = sign_in.judged_by(human, userinfo.unwrap_or_default()).map_err(refused)?;
        let refresh_token = tokens["refresh_token"].as_str();
        if refresh_token.is_none() && pending.offline == Offline::Scope {
            return self.ask_again(&issuer, pending, Offline::Consent).await;
        }
        match pending.purpose {
            Purpose::Session { next } => {
                let session = provided::open_session(&self.ledger, &issuer, &sign_in).await?;
                self.recheck_with(&issuer, &sign_in, refresh_token).await?;
                Ok(Returned::SignedIn(session, next))
            }
            Purpose::Directive(asked) => {
                let (directive, request) = *asked;
                confirmations::confirm_sign_in(&self.ledger, &issuer, &sign_in).await?;
                self.recheck_with(&issuer, &sign_in, refresh_token).await?;
                let index =
                    self.record_signed(&request.resource.system, &directive, &issuer, (&sign_in, id_token)).await?;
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
        let sign_in = self.verify_id_token(issuer, id_token, &nonce).await?;
        let sign_in = sign_in.judged_by(human_of(issuer)?, Map::new()).map_err(refused)?;
        confirmations::confirm_sign_in(&self.ledger, issuer, &sign_in).await?;
        self.record_signed(system, directive, issuer, (&sign_in, id_token)).await
    }

    async fn record_signed(
        &self,
        system: &str,
        directive: &Directive,
        issuer: &Issuer,
        (sign_in, id_token): (&VerifiedSignIn, &str),
    ) -> Result<u64, Error> {
        let human = Some(sign_in.provable_part_of(human_of(issuer)?));
        let key = IssuerKey { human, ..archived_key(issuer, sign_in.token()) };
        let signed = SignedDirective { sign_in, id_token, client_id: &client_of(issuer)?.id, key };
        Ok(directives::give_signed(&self.ledger, system, directive, signed).await?)
    }

    async fn recheck_with(
        &self,
        issuer: &Issuer,
        by: &VerifiedSignIn,
        refresh_token: Option<&str>,
    ) -> Result<(), Error> {
        let Some(token) = refresh_token else { return Ok(()) };
        Ok(confirmations::keep_refresh_token(&self.ledger, issuer, by.subject(), token).await?)
    }

    /// The caller applies the rule for a human, whose claims may be at the userinfo endpoint.
    async fn verify_id_token(&self, issuer: &Issuer, id_token: &str, nonce: &str) -> Result<VerifiedSignIn, Error> {
        let client_id = &client_of(issuer)?.id;
        let terms = SignInTerms { issuer: &issuer.url, client_id, nonce, human: &ClaimRule::anyone() };
        terms.verify(id_token, &self.trust_for(issuer, id_token).await?, self.ledger.now()).map_err(refused)
    }

    /// The keys by which to check an ID token that came straight from the provider.
    pub(crate) async fn trust_for(&self, issuer: &Issuer, id_token: &str) -> Result<TrustSet, Error> {
        let key_id = jwt::peek(id_token).map_err(refused)?.into_iter().next().and_then(|token| token.key_id);
        let trusted = self.providers.trusted(issuer, key_id.as_deref(), Asker::Provider).await?;
        Ok(TrustSet([(issuer.url.clone(), trusted)].into()))
    }

    async fn ask_again(&self, issuer: &Issuer, pending: Pending, offline: Offline) -> Result<Returned, Error> {
        self.send_to(issuer, &pending.browser, pending.nonce, pending.purpose, offline).await.map(Returned::AskAgain)
    }

    async fn send_to(
        &self,
        issuer: &Issuer,
        browser: &str,
        nonce: String,
        purpose: Purpose,
        offline: Offline,
    ) -> Result<String, Error> {
        let published = self.providers.published(issuer).await?;
        let mut url = endpoint(issuer, published.metadata.authorization_endpoint.as_deref())?;
        let code_verifier = random_id()? + &random_id()?;
        let mut offered = published.metadata.scopes_supported.iter().flatten().chain(&issuer.scopes);
        let offline = if offered.any(|scope| scope == OFFLINE_ACCESS) { offline } else { Offline::NotAsked };
        let further = issuer.scopes.iter().map(String::as_str).filter(|scope| *scope != OFFLINE_ACCESS);
        let scopes = ["openid", "profile", "email"].into_iter().chain(further);
        let scopes = scopes.chain((offline != Offline::NotAsked).then_some(OFFLINE_ACCESS));
        url.query_pairs_mut().extend_pairs((offline == Offline::Consent).then_some(("prompt", "consent")));
        url.query_pairs_mut().extend_pairs([
            ("response_type", "code"),
            ("client_id", &client_of(issuer)?.id),
            ("redirect_uri", &self.callback_url(&issuer.name)),
            ("scope", &scopes.collect::<Vec<_>>().join(" ")),
            ("nonce", &nonce),
            ("code_challenge", &code_challenge(&code_verifier)),
            ("code_challenge_method", "S256"),
        ]);
        let pending =
            Pending { issuer: issuer.url.clone(), browser: browser.into(), nonce, code_verifier, purpose, offline };
        let state = tickets::issue(&self.ledger, &pending, self.ledger.now().plus(TIME_TO_SIGN_IN)).await?;
        url.query_pairs_mut().append_pair("state", state.expose());
        Ok(url.into())
    }

    pub(crate) async fn issuer_named(&self, name: &str) -> Result<Issuer, Error> {
        settings::find::<Issuer>(&self.ledger, name)
            .await?
            .filter(|issuer| issuer.sign_in().is_some())
            .ok_or_else(no_sign_in)
    }
}

impl Pending {
    fn is_refused_offline_by(&self, error: Option<&str>) -> bool {
        self.offline != Offline::NotAsked && error.is_some_and(|error| SCOPE_REFUSALS.contains(&error))
    }
}

pub(crate) fn client_of(issuer: &Issuer) -> Result<&OidcClient, Error> {
    issuer.sign_in().map(|(client, _)| client).ok_or_else(no_sign_in)
}

pub(crate) fn human_of(issuer: &Issuer) -> Result<&ClaimRule, Error> {
    issuer.sign_in().map(|(_, human)| human).ok_or_else(no_sign_in)
}

fn refused(refusal: jwt::TokenError) -> Error {
    Error::SignInRefused(format!("the sign-in is refused: {}", refusal.detail))
}

fn no_sign_in() -> Error {
    whosent_log::Error::NotFound("nobody signs in at such a provider".into()).into()
}
