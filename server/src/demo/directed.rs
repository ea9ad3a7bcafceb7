//! A system whose agents hold tokens. Its directives, exchanges and verdicts come from the code that the gateway uses;
//! the providers are stand-ins, and no tool runs.

use std::{fs, path::Path};

use anyhow::{Result, anyhow};
use chrono::{DateTime, Datelike, TimeDelta, Utc};
use serde_json::{Value, json};
use whosent_analysis::event::Event;
use whosent_evidence::{Hash, Kind, Outcome, json};
use whosent_identity::{
    Authority, Client, Consent, DEFAULT_TOKEN_SECONDS, Issuer, OidcClient, Resource, TOKEN_EXCHANGE, Target,
    TokenRequest, Upstream, Viewer,
    settings::{self, agent, rules},
    systems,
};
use whosent_log::{GatewayRules, Ledger, Source, delegation::directives, ingest};
use whosent_tokens::directive::{self, Directive, Permission};

use super::{
    company::{DOMAIN, subject_of},
    history::Clock,
    privacy::staff,
    provider::StandIn,
};

pub const SYSTEM: &str = "support";
const UPSTREAM: &str = "crm";
const CLIENT_ID: &str = "whosent";
/// One of the demo's accounts, so that its page "My agents" has something to show.
const LOCAL_ACCOUNT: &str = "responder";
const CLERKS: [&str; 3] = ["Alice Invented", "Bela Fabled", "Cora Supposed"];
/// The last days have stories of their own.
const DAYS_OF_STORIES: i64 = 4;
pub const TRUST_SET: &str = "issuers.json";

pub struct Support<'a> {
    ledger: &'a Ledger,
    clock: &'a Clock,
    authority: Authority,
    home: StandIn,
    partner: StandIn,
    planner: Client,
    researcher: Client,
}

impl<'a> Support<'a> {
    pub async fn set_up(ledger: &'a Ledger, clock: &'a Clock) -> Result<Self> {
        let operator = Viewer::operator();
        let authority = Authority::new(ledger.clone(), &format!("https://whosent.{DOMAIN}"), DEFAULT_TOKEN_SECONDS);
        systems::add(ledger, &operator, SYSTEM, Some("Customer support")).await?;
        let mut home = StandIn::new("nowhere", format!("https://id.{DOMAIN}"))?;
        home.issuer.client = Some(OidcClient { id: CLIENT_ID.into(), secret: None });
        home.issuer.human = Some(format!("email=*@{DOMAIN}").parse().map_err(|problem| anyhow!("{problem}"))?);
        home.issuer = home.issuer.with_default_vouching();
        let partner = StandIn::new("elsewhere", "https://id.elsewhere.example".into())?;
        for issuer in [&home.issuer, &partner.issuer] {
            settings::put(ledger, &operator, issuer).await?;
        }
        let crm = Upstream {
            tools: ["read_record", "export_record", "refund"].map(Into::into).into(),
            resource_argument: Some("id".into()),
            allowances: vec![
                format!("email=*@{DOMAIN}").parse().map_err(anyhow::Error::msg)?,
                LOCAL_ACCOUNT.parse().map_err(anyhow::Error::msg)?,
            ],
            ..Upstream::new(SYSTEM, UPSTREAM, Target::Mcp(format!("https://crm.{DOMAIN}/mcp")))
        };
        settings::put_upstream(ledger, &operator, &crm).await?;
        // So that the demo has a call that ran although nobody directed it.
        let rules = GatewayRules { system: SYSTEM.into(), allows_undirected: true, ..GatewayRules::default() };
        rules::put(ledger, &operator, &rules).await?;
        let register = async |name: &str| {
            let secret = agent::add(ledger, &operator, SYSTEM, name, Vec::new()).await?;
            anyhow::Ok(authority.authenticate(name, Some(secret.expose())).await?)
        };
        let planner = register("planner").await?;
        let researcher = register("researcher").await?;
        Ok(Self { ledger, clock, authority, home, partner, planner, researcher })
    }

    /// An ordinary day at the desk, which lies so many days back. Each clerk authorises the planner for their shift.
    pub async fn routine(&self, day: DateTime<Utc>, days_ago: i64) -> Result<()> {
        let is_weekend = day.weekday().num_days_from_monday() >= 5;
        if days_ago <= DAYS_OF_STORIES || is_weekend {
            return Ok(());
        }
        self.clock.set((day + TimeDelta::hours(9)).into());
        let clerk = CLERKS[days_ago as usize % CLERKS.len()];
        let directive = self.direct(clerk, vec![permission("read_record", None)]).await?;
        let token = self.authority.directed_token(&self.planner, SYSTEM, directive, &TokenRequest::default()).await?;
        for call in 0..1 + days_ago % 4 {
            self.call(&token.access_token, "read_record", &format!("case-{}", 4100 - days_ago * 4 + call)).await?;
        }
        Ok(())
    }

    /// Leaves the providers' public keys in `folder`, for `verify --issuers`.
    pub async fn play(self, today: DateTime<Utc>, folder: &Path) -> Result<()> {
        let morning = |days_ago: i64| self.clock.set((today - TimeDelta::days(days_ago) + TimeDelta::hours(9)).into());
        morning(4);
        self.local_account().await?;
        morning(3);
        self.across_issuers().await?;
        morning(2);
        self.overreach().await?;
        // Nobody can sign in at a provider that does not exist.
        settings::put(
            self.ledger,
            &Viewer::operator(),
            &Issuer { client: None, human: None, ..self.home.issuer.clone() },
        )
        .await?;
        let mut trust_set = json!({});
        for Issuer { name, url, keys, vouches_for, .. } in [&self.home.issuer, &self.partner.issuer] {
            let file = format!("{name}.jwks.json");
            fs::write(folder.join(&file), serde_json::to_string_pretty(keys)?)?;
            trust_set[url] = json!({"jwks": file, "vouches_for": vouches_for});
        }
        Ok(fs::write(folder.join(TRUST_SET), serde_json::to_string_pretty(&trust_set)?)?)
    }

    /// Alice authorises reading. The researcher, whom the planner calls in, also exports.
    async fn overreach(&self) -> Result<()> {
        let directive = self.direct("Alice Invented", vec![permission("read_record", None)]).await?;
        let planners =
            self.authority.directed_token(&self.planner, SYSTEM, directive, &TokenRequest::default()).await?;
        self.call(&planners.access_token, "read_record", "case-4127").await?;
        let exchange = TokenRequest {
            grant_type: TOKEN_EXCHANGE.into(),
            subject_token: Some(planners.access_token),
            subject_token_type: Some(whosent_identity::ACCESS_TOKEN_TYPE.into()),
            ..TokenRequest::default()
        };
        let researchers = self.authority.grant(&self.researcher, &exchange).await?.access_token;
        self.call(&researchers, "read_record", "customer-88").await?;
        self.call(&researchers, "export_record", "customer-88").await
    }

    /// The company's provider gives the planner a token, and a partner's provider staples it for its own agent.
    async fn across_issuers(&self) -> Result<()> {
        self.direct("Bela Fabled", vec![permission("read_record", Some("crm/claim-*"))]).await?;
        let subject = subject_of("Bela Fabled");
        let audience = self.authority.url_of(&resource());
        let now = self.ledger.now();
        let first = self.home.sign(json!({"sub": subject, "aud": audience, "act": {"sub": "planner"}}), now);
        let claims = json!({
            "sub": subject, "aud": audience, "act": {"sub": "claims-assessor", "act": {"sub": "planner"}},
            "prv": first, "psh": format!("sha256:{}", Hash::of(&[first.as_bytes()])), "pis": self.home.issuer.url,
        });
        self.call(&self.partner.sign(claims, now), "read_record", "claim-310").await
    }

    async fn local_account(&self) -> Result<()> {
        let holder = staff(self.ledger, LOCAL_ACCOUNT).await?;
        let refund =
            Permission { arguments: [("id".into(), vec!["order-7".into()])].into(), ..permission("refund", None) };
        let person = (self.ledger.installation(), LOCAL_ACCOUNT);
        let directive = self.draft(person, vec![permission("read_record", None), refund], TimeDelta::days(60)).await?;
        let index = directives::give(self.ledger, holder.actor(), SYSTEM, &directive).await?;
        let token = self.authority.directed_token(&self.planner, SYSTEM, index, &TokenRequest::default()).await?;
        self.call(&token.access_token, "refund", "order-7").await
    }

    /// Returns the directive's index.
    async fn direct(&self, name: &str, permissions: Vec<Permission>) -> Result<u64> {
        let subject = subject_of(name);
        let directive = self.draft((&self.home.issuer.url, &subject), permissions, TimeDelta::hours(8)).await?;
        let nonce = directive::nonce(&json::canonical(&directive)?);
        let claims = json!({"sub": subject, "aud": CLIENT_ID, "nonce": nonce, "name": name, "email": subject, "email_verified": true});
        let id_token = self.home.sign(claims, self.ledger.now());
        Ok(self.authority.give_signed_directive(SYSTEM, &directive, &self.home.issuer, &id_token).await?)
    }

    async fn draft(&self, person: (&str, &str), permissions: Vec<Permission>, lasting: TimeDelta) -> Result<Directive> {
        let consent = Consent { permissions, until: self.ledger.now().plus(lasting) };
        Ok(self.authority.draft_directive(person, "planner", &resource(), consent).await?)
    }

    async fn call(&self, token: &str, tool: &str, id: &str) -> Result<()> {
        self.clock.set(self.ledger.now().plus(TimeDelta::seconds(7)));
        let caller = self.authority.admit(token, Some(SYSTEM), Some(UPSTREAM)).await?;
        let session = Some(format!("desk-{}", self.ledger.now().utc().format("%b-%d")).to_lowercase());
        let about =
            Event { session, tool: Some(tool.into()), resource: Some(format!("{UPSTREAM}/{id}")), ..Event::default() };
        let call_id = Some(whosent_identity::random_id()?);
        let arguments = Some(json!({"id": id}));
        let call = Event { kind: Kind::ToolCall.to_string(), id: call_id.clone(), arguments, ..about.clone() };
        let outcome = Some(Outcome::Success);
        let result = Some(Value::from("done"));
        let result = Event { kind: Kind::ToolResult.to_string(), caused_by: call_id, outcome, result, ..about };
        ingest::record(self.ledger, &Source::gateway(caller.delegation, UPSTREAM, false), vec![call, result]).await?;
        Ok(())
    }
}

fn resource() -> Resource {
    Resource { system: SYSTEM.into(), upstream: Some(UPSTREAM.into()) }
}

fn permission(tool: &str, resource: Option<&str>) -> Permission {
    Permission { tool: tool.into(), resource: resource.map(Into::into), ..Permission::default() }
}
