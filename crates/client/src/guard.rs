//! A tower layer for a tool server, so that nothing reaches a tool round Whosent's gateway.
//!
//! [`RequireToken`] answers 401 to every request without a live token that the gateway made for this server. Each
//! other request gets a [`Caller`] among its extensions.

use std::{
    collections::BTreeSet,
    sync::Arc,
    task::{Context, Poll},
};

use futures::future::{Either, Ready, ready};
use http::{
    HeaderMap, HeaderValue, Request, Response, StatusCode,
    header::{AUTHORIZATION, WWW_AUTHENTICATE},
};
use tower::{Layer, Service};
use whosent_evidence::{Authorisation, Person};
use whosent_tokens::jwt::{self, Issuer, KeySet, TrustSet};

#[derive(Clone)]
pub struct RequireToken {
    trust: Arc<TrustSet>,
    audience: Arc<str>,
}

/// The service that [`RequireToken`] puts around another.
#[derive(Clone)]
pub struct Guarded<S> {
    guard: RequireToken,
    inner: S,
}

/// Who a request is for, by its token. Only [`RequireToken`] makes one.
#[derive(Clone, Debug)]
pub struct Caller {
    person: Option<Person>,
    agents: Vec<String>,
    tools: BTreeSet<String>,
    authorisation: Option<Authorisation>,
}

impl RequireToken {
    /// `whosent` is the server's public URL, `keys` what it serves at `/oauth/jwks`, and `own_url` this server's URL
    /// exactly as the upstream is configured.
    pub fn new(whosent: &str, keys: KeySet, own_url: &str) -> Self {
        let issuer = (whosent.trim_end_matches('/').to_owned(), Issuer { keys, vouches_for: None });
        Self { trust: TrustSet([issuer].into()).into(), audience: own_url.into() }
    }

    fn caller(&self, headers: &HeaderMap) -> Option<Caller> {
        let (scheme, jwt) = headers.get(AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
        let chain = jwt::verify(jwt.trim(), &self.trust, &self.audience, chrono::Utc::now().into()).ok()?;
        let token = chain.newest();
        let issuer = token.claim("sub_id")["iss"].as_str();
        scheme.eq_ignore_ascii_case("bearer").then(|| Caller {
            person: issuer
                .map(|issuer| Person { issuer: Some(issuer.into()), ..Person::from_subject(chain.subject()) }),
            agents: chain.agents(),
            tools: chain.tools().unwrap_or_default(),
            authorisation: token.claim("authorisation").as_str().and_then(|word| word.parse().ok()),
        })
    }
}

impl Caller {
    /// `None` for an agent that acts for nobody.
    pub fn person(&self) -> Option<&Person> {
        self.person.as_ref()
    }

    /// From the person outward.
    pub fn agents(&self) -> &[String] {
        &self.agents
    }

    /// Whether the gateway recorded a call of this tool. Ask before running one: a token for listing tools names none.
    pub fn is_calling(&self, tool: &str) -> bool {
        self.tools.contains(tool)
    }

    /// The gateway's verdict on the call, for a tool that wants to refuse more than the system does.
    pub fn authorisation(&self) -> Option<Authorisation> {
        self.authorisation
    }
}

impl<S> Layer<S> for RequireToken {
    type Service = Guarded<S>;

    fn layer(&self, inner: S) -> Guarded<S> {
        Guarded { guard: self.clone(), inner }
    }
}

impl<S, In, Out> Service<Request<In>> for Guarded<S>
where
    S: Service<Request<In>, Response = Response<Out>>,
    Out: Default,
{
    type Response = Response<Out>;
    type Error = S::Error;
    type Future = Either<S::Future, Ready<Result<Response<Out>, S::Error>>>;

    fn poll_ready(&mut self, context: &mut Context<'_>) -> Poll<Result<(), S::Error>> {
        self.inner.poll_ready(context)
    }

    fn call(&mut self, mut request: Request<In>) -> Self::Future {
        let Some(caller) = self.guard.caller(request.headers()) else {
            let has_token = request.headers().contains_key(AUTHORIZATION);
            let challenge = if has_token { "Bearer error=\"invalid_token\"" } else { "Bearer" };
            let mut refusal = Response::default();
            *refusal.status_mut() = StatusCode::UNAUTHORIZED;
            refusal.headers_mut().insert(WWW_AUTHENTICATE, HeaderValue::from_static(challenge));
            return Either::Right(ready(Ok(refusal)));
        };
        request.extensions_mut().insert(caller);
        Either::Left(self.inner.call(request))
    }
}
