//! A system with three agents and two upstreams, and stand-ins for two providers whose keys are fixed.

use std::sync::{Arc, Mutex};

use chrono::TimeDelta;
use ed25519_dalek::SigningKey;
use futures::TryStreamExt;
use serde_json::{Value, json};
use tempfile::TempDir;
use whosent_analysis::event::Event;
use whosent_evidence::{
    Facts, Hash, Timestamp,
    json::canonical,
    verify::{Expected, Verdict, verify},
};
use whosent_governance::{BundleOptions, ExportFormat, Filter, Reader, read::access};
use whosent_identity::{
    ACCESS_TOKEN_TYPE, Authority, Client, Consent, Error, HeldRole, Issuer, OidcClient, Resource, TOKEN_EXCHANGE,
    Target, TokenRequest, Upstream, Viewer,
    accounts::{self, credentials, provided},
    settings::{self, agent},
    systems,
};
use whosent_log::{Ledger, Options, Source, check, ingest, parse_events};
use whosent_tokens::{
    directive::{self, Permission},
    jwt::{self, Jwk, TrustSet},
};

pub const SYSTEM: &str = "shop";
pub const GATEWAY: &str = "https://whosent.example/gateway/shop";
pub const HOME: &str = "https://id.home.example";
pub const PARTNER: &str = "https://id.partner.example";

pub type Database = Option<String>;

pub struct Company {
    pub ledger: Ledger,
    pub authority: Authority,
    pub planner: Client,
    pub researcher: Client,
    pub writer: Client,
    now: Arc<Mutex<Timestamp>>,
    _folder: TempDir,
}

fn signer(issuer: &str) -> SigningKey {
    SigningKey::from_bytes(&Hash::of(&[issuer.as_bytes()]).0)
}

pub fn issuer(url: &str) -> Issuer {
    let is_home = url == HOME;
    let issuer = Issuer {
        name: url.split('.').nth(1).unwrap().into(),
        url: url.into(),
        client: is_home.then(|| OidcClient { id: "whosent".into(), secret: None }),
        human: is_home.then(|| "email=*".parse().unwrap()),
        accepts_tokens: true,
        keys: Some(Jwk::from(signer(url).verifying_key()).into()),
        ..Issuer::default()
    };
    issuer.with_default_vouching()
}

pub fn upstream(name: &str, target: Target) -> Upstream {
    Upstream::new(SYSTEM, name, target)
}

/// `fields` as a client would post them.
pub fn form(fields: Value) -> TokenRequest {
    serde_json::from_value(fields).unwrap()
}

impl Company {
    pub async fn new(database: Database) -> Self {
        let folder = TempDir::new().unwrap();
        let now = Arc::new(Mutex::new(Timestamp::from_micros(1_790_000_000_000_000)));
        let shared = Arc::clone(&now);
        let operator = Viewer::operator();
        let options =
            Options { clock: Arc::new(move || *shared.lock().unwrap()), ..Options::new(folder.path(), database) };
        let ledger = Ledger::open(options).await.unwrap();
        let authority = Authority::new(ledger.clone(), "https://whosent.example", 600);
        systems::add(&ledger, &operator, SYSTEM, None).await.unwrap();
        for (url, name) in [(HOME, "crm"), (PARTNER, "billing")] {
            settings::put(&ledger, &operator, &issuer(url)).await.unwrap();
            settings::put(&ledger, &operator, &upstream(name, Target::Mcp("https://tool.example".into())))
                .await
                .unwrap();
        }
        let agent = async |name: &str| {
            let secret =
                agent::add(&ledger, &operator, SYSTEM, name, vec!["http://127.0.0.1/back".into()]).await.unwrap();
            authority.authenticate(name, Some(secret.expose())).await.unwrap()
        };
        let planner = agent("planner").await;
        let researcher = agent("researcher").await;
        let writer = agent("writer").await;
        Self { ledger, authority, planner, researcher, writer, now, _folder: folder }
    }

    pub fn wait(&self, minutes: i64) {
        let mut now = self.now.lock().unwrap();
        *now = now.plus(TimeDelta::minutes(minutes));
    }

    /// Alice's, for the gateway and for 20 minutes, unless `claims` say otherwise.
    pub fn sign(&self, issuer: &str, claims: Value) -> String {
        let mut all =
            json!({"iss": issuer, "sub": "alice", "aud": GATEWAY, "exp": self.ledger.now().utc().timestamp() + 1200});
        all.as_object_mut().unwrap().extend(claims.as_object().unwrap().clone());
        jwt::sign("JWT", &all, &signer(issuer))
    }

    pub fn consent(&self, tools: &[&str]) -> Consent {
        let permissions = tools.iter().map(|&tool| Permission { tool: tool.into(), ..Permission::default() });
        Consent { permissions: permissions.collect(), until: self.ledger.now().plus(TimeDelta::hours(1)) }
    }

    /// Alice directs the planner for an hour. Returns the directive's index.
    pub async fn direct(&self, tools: &[&str]) -> u64 {
        let resource = Resource { system: SYSTEM.into(), upstream: None };
        let directive =
            self.authority.draft_directive((HOME, "alice"), "planner", &resource, self.consent(tools)).await.unwrap();
        let nonce = directive::nonce(&canonical(&directive).unwrap());
        let id_token = self.sign(
            HOME,
            json!({"aud": "whosent", "email": "alice@home.example", "email_verified": true, "nonce": nonce}),
        );
        self.authority.give_signed_directive(SYSTEM, &directive, &issuer(HOME), &id_token).await.unwrap()
    }

    pub async fn planners_token(&self, directive: u64) -> String {
        self.authority
            .directed_token(&self.planner, SYSTEM, directive, &TokenRequest::default())
            .await
            .unwrap()
            .access_token
    }

    pub async fn exchange(&self, client: &Client, token: &str, mut fields: Value) -> Result<String, Error> {
        let usual =
            json!({"grant_type": TOKEN_EXCHANGE, "subject_token": token, "subject_token_type": ACCESS_TOKEN_TYPE});
        fields.as_object_mut().unwrap().extend(usual.as_object().unwrap().clone());
        Ok(self.authority.grant(client, &form(fields)).await?.access_token)
    }

    pub async fn signed_in(&self, subject: &str) -> Viewer {
        let id_token =
            self.sign(HOME, json!({"sub": subject, "aud": "whosent", "email": "same@home.example", "nonce": "n"}));
        let human = &"email=*".parse().unwrap();
        let terms = jwt::SignInTerms { issuer: HOME, client_id: "whosent", nonce: "n", human };
        let sign_in = terms.verify(&id_token, &home_keys(), self.ledger.now()).unwrap();
        let session = provided::open_session(&self.ledger, &issuer(HOME), &sign_in).await.unwrap();
        credentials::viewer_for_session(&self.ledger, session.secret.expose()).await.unwrap()
    }

    pub async fn local(&self, name: &str, held: HeldRole) -> Viewer {
        accounts::add_role(&self.ledger, &Viewer::operator(), name, &held).await.unwrap();
        credentials::viewer_for_token(
            &self.ledger,
            credentials::add_token(&self.ledger, &Viewer::operator(), name).await.unwrap().expose(),
        )
        .await
        .unwrap()
    }

    /// Returns the index of the last.
    pub async fn send(&self, source: &Source, events: Value) -> Result<u64, whosent_log::Error> {
        let events = parse_events(events.to_string().as_bytes()).unwrap();
        Ok(ingest::record(&self.ledger, source, events).await?.pop().unwrap().index)
    }

    pub async fn gateway(&self, token: &str) -> Result<Source, Error> {
        Ok(Source::gateway(self.authority.admit(token, Some(SYSTEM), Some("crm")).await?.delegation, "crm", false))
    }

    /// The attribution, the authorisation or breach, and the agents of a call through the gateway.
    pub async fn call(&self, token: &str, tool: &str) -> String {
        let event = Event { kind: "tool_call".into(), tool: Some(tool.into()), ..Event::default() };
        let caller = self.authority.admit(token, Some(SYSTEM), Some("crm")).await.unwrap();
        let delegation = self.authority.delegation_for(&caller, (&event, Some("crm"))).await.unwrap();
        let index = self.send(&Source::gateway(delegation, "crm", false), json!(event)).await.unwrap();
        let facts = self.facts(index).await;
        let verdict = facts.breach.map_or(json!(facts.authorisation), |breach| json!(breach));
        format!("{} {} {}", facts.attribution.unwrap(), verdict.as_str().unwrap(), facts.agents.join(">"))
    }

    pub async fn refusal(&self, token: &str) -> String {
        match self.gateway(token).await {
            Err(Error::BadToken { reason, .. }) => reason,
            other => panic!("{other:?}"),
        }
    }

    pub async fn reader(&self) -> Reader {
        access::reader(&self.ledger, &Viewer::operator(), SYSTEM).await.unwrap()
    }

    pub async fn facts(&self, index: u64) -> Facts {
        self.reader().await.record(index).await.unwrap().facts.clone().unwrap()
    }

    pub async fn bundle(&self, reader: &Reader, filter: Filter) -> String {
        let export = reader.export(ExportFormat::Bundle, filter).await.unwrap();
        String::from_utf8(export.bundle(BundleOptions::default()).await.unwrap().try_concat().await.unwrap()).unwrap()
    }

    pub async fn verdict(&self, bundle: &str) -> Verdict {
        let key = Some(self.reader().await.head().key.parse().unwrap());
        verify(bundle.as_bytes(), Expected { key, accept_selection: true, issuers: home_keys(), ..Expected::default() })
    }

    /// A day later, a verifier must agree with every grade and verdict that the recorder gave.
    pub async fn assert_proves(&self, persons: u64, chains: u64) {
        self.wait(24 * 60);
        let verdict = self.verdict(&self.bundle(&self.reader().await, Filter::default()).await).await;
        assert_eq!((verdict.ok, verdict.proven, verdict.checked_chains), (true, persons, chains), "{verdict:#?}");
        assert!(check::run(&self.ledger, |_, _| ()).await.unwrap().iter().all(|log| log.faults.is_empty()));
    }
}

fn home_keys() -> TrustSet {
    TrustSet([(HOME.into(), jwt::Issuer { keys: issuer(HOME).keys.unwrap(), vouches_for: None })].into())
}

#[track_caller]
pub fn assert_oauth<T>(result: Result<T, Error>, expected: whosent_identity::OAuthError) {
    let error = result.err();
    assert!(matches!(&error, Some(Error::OAuth(code, _)) if *code == expected), "{error:?}");
}
