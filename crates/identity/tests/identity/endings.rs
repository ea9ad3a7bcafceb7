//! A token ends with whatever it rests on, and nothing that takes the same name later brings it back.

use chrono::TimeDelta;
use serde_json::{Value, json};
use whosent_evidence::{Hash, Kind, json::canonical};
use whosent_governance::Filter;
use whosent_identity::{
    Agent, Client, Consent, Error, HeldRole, Issuer,
    OAuthError::*,
    Resource, Role, Target, Upstream, Viewer,
    accounts::{self, credentials},
    machines,
    settings::{self, agent},
    sources,
};
use whosent_log::{GatewayRules, delegation::directives};
use whosent_tokens::directive;

use crate::company::*;

whosent_testkit::on_both_engines!(
    parallel_refreshes_get_one_answer_and_a_late_one_revokes_the_directive,
    an_agent_gives_up_a_token_or_its_whole_grant,
    removing_an_agent_ends_what_it_passed_on,
    removing_an_upstream_ends_what_was_given_for_it,
    removing_an_issuer_ends_all_that_came_from_it,
);

impl Company {
    async fn first_grant(&self, directive: u64) -> Value {
        json!(self.authority.directed_token(&self.planner, SYSTEM, directive, &Default::default()).await.unwrap())
    }

    async fn refresh(&self, grant: &Value) -> Result<Value, Error> {
        let request = form(json!({"grant_type": "refresh_token", "refresh_token": grant["refresh_token"]}));
        Ok(json!(self.authority.grant(&self.planner, &request).await?))
    }

    async fn revoke(&self, client: &Client, token: &str) -> Result<(), Error> {
        self.authority.revoke(client, &form(json!({"token": token}))).await
    }

    async fn count(&self, kind: Kind) -> u64 {
        self.reader().await.count(&Filter { kinds: vec![kind], ..Filter::default() }).await.unwrap()
    }

    async fn last_summary(&self) -> String {
        let reader = self.reader().await;
        reader.record(reader.head().checkpoint.size - 1).await.unwrap().summary.clone().unwrap().text
    }

    fn issued_now(&self, mut claims: Value) -> String {
        claims["iat"] = self.ledger.now().utc().timestamp().into();
        self.sign(HOME, claims)
    }
}

fn access(grant: &Value) -> &str {
    grant["access_token"].as_str().unwrap()
}

async fn parallel_refreshes_get_one_answer_and_a_late_one_revokes_the_directive(database: Database) {
    let company = Company::new(database).await;
    let first = company.first_grant(company.direct(&["read"]).await).await;
    let answers = futures::future::try_join_all([(); 4].map(|()| company.refresh(&first))).await.unwrap();
    assert!(answers.iter().all(|answer| *answer == answers[0]));
    assert_eq!(company.count(Kind::Delegation).await, 2);
    let passed_on = company.exchange(&company.researcher, access(&answers[0]), json!({})).await.unwrap();

    company.wait(1);
    let by_another = form(json!({"grant_type": "refresh_token", "refresh_token": first["refresh_token"]}));
    assert_oauth(company.authority.grant(&company.writer, &by_another).await, InvalidGrant);
    assert_eq!(company.call(&passed_on, "read").await, "verified authorised planner>researcher");
    assert_oauth(company.refresh(&first).await, InvalidGrant);
    assert!(company.last_summary().await.contains("was used again"));
    assert_oauth(company.refresh(&answers[0]).await, InvalidGrant);
    assert!(company.refusal(&passed_on).await.contains("was revoked"));
    company.assert_proves(1, 1).await;
}

async fn an_agent_gives_up_a_token_or_its_whole_grant(database: Database) {
    let company = Company::new(database).await;
    let grant = company.first_grant(company.direct(&["read"]).await).await;
    let researchers = company.exchange(&company.researcher, access(&grant), json!({})).await.unwrap();
    let writers = company.exchange(&company.writer, &researchers, json!({})).await.unwrap();
    assert_oauth(company.revoke(&company.writer, &researchers).await, InvalidGrant);
    for token in [researchers.as_str(), &researchers, "never issued"] {
        company.revoke(&company.researcher, token).await.unwrap();
    }
    assert!(company.last_summary().await.starts_with("The agent researcher revoked the token"));
    for token in [&researchers, &writers] {
        assert!(company.refusal(token).await.contains("was revoked"));
    }
    assert_eq!(company.call(access(&grant), "read").await, "verified authorised planner");
    assert_oauth(
        company.revoke(&company.planner, &company.issued_now(json!({"azp": "planner"}))).await,
        UnsupportedTokenType,
    );

    let refresh_token = grant["refresh_token"].as_str().unwrap();
    assert_oauth(company.revoke(&company.writer, refresh_token).await, InvalidGrant);
    company.revoke(&company.planner, refresh_token).await.unwrap();
    assert_oauth(company.refresh(&grant).await, InvalidGrant);
    assert!(company.refusal(access(&grant)).await.contains("was revoked"));
    company.assert_proves(1, 1).await;
}

async fn removing_an_agent_ends_what_it_passed_on(database: Database) {
    let company = Company::new(database).await;
    let ledger = &company.ledger;
    let operator = Viewer::operator();
    let planners = company.planners_token(company.direct(&["read"]).await).await;
    let researchers = company.exchange(&company.researcher, &planners, json!({})).await.unwrap();
    let writers = company.exchange(&company.writer, &researchers, json!({})).await.unwrap();
    settings::remove::<Agent>(ledger, &operator, "researcher").await.unwrap();
    company.wait(1);
    let secret = agent::add(ledger, &operator, SYSTEM, "researcher", vec![]).await.unwrap();
    let namesake = company.authority.authenticate("researcher", Some(secret.expose())).await.unwrap();
    assert!(company.refusal(&writers).await.contains("the agent researcher was removed"));
    assert_oauth(company.exchange(&namesake, &writers, json!({})).await, InvalidRequest);
    let anew = company.exchange(&namesake, &planners, json!({})).await.unwrap();
    assert_eq!(company.call(&anew, "read").await, "verified authorised planner>researcher");

    settings::remove::<Agent>(ledger, &operator, "planner").await.unwrap();
    company.wait(1);
    agent::add(ledger, &operator, SYSTEM, "planner", vec![]).await.unwrap();
    for token in [anew, company.issued_now(json!({"azp": "planner"}))] {
        assert!(company.refusal(&token).await.contains("was revoked"));
    }
    company.assert_proves(1, 1).await;
}

async fn removing_an_upstream_ends_what_was_given_for_it(database: Database) {
    let company = Company::new(database).await;
    let ledger = &company.ledger;
    let operator = Viewer::operator();
    let ada = company.local("ada", HeldRole::everywhere(Role::Member)).await;
    let crm = Resource { system: SYSTEM.into(), upstream: Some("crm".into()) };
    let consent = company.consent(&["read"]);
    let directive = company.authority.draft_directive((ledger.installation(), "ada"), "planner", &crm, consent).await;
    let for_crm =
        company.first_grant(directives::give(ledger, ada.actor(), SYSTEM, &directive.unwrap()).await.unwrap()).await;
    let for_all = company.first_grant(company.direct(&["read"]).await).await;
    settings::remove::<Upstream>(ledger, &operator, "shop/crm").await.unwrap();
    company.wait(1);
    settings::put_upstream(ledger, &operator, &upstream("crm", Target::Mcp("https://other.example".into())))
        .await
        .unwrap();

    assert!(company.refusal(access(&for_crm)).await.contains("was revoked"));
    assert_oauth(company.refresh(&for_crm).await, InvalidGrant);
    let refreshed = company.refresh(&for_all).await.unwrap();
    assert!(company.refusal(access(&refreshed)).await.contains("the upstream crm was removed"));
    let given = company.count(Kind::Delegation).await;
    let for_crm = json!({"resource": format!("{GATEWAY}/crm")});
    assert_oauth(company.exchange(&company.researcher, access(&refreshed), for_crm).await, InvalidGrant);
    assert_eq!(company.count(Kind::Delegation).await, given, "a token that is refused is not recorded as given");
    assert!(company.authority.admit(access(&refreshed), Some(SYSTEM), Some("billing")).await.is_ok());
    let planners = company.planners_token(company.direct(&["read"]).await).await;
    assert_eq!(company.call(&planners, "read").await, "verified authorised planner");
}

async fn removing_an_issuer_ends_all_that_came_from_it(database: Database) {
    let company = Company::new(database).await;
    let ledger = &company.ledger;
    let operator = Viewer::operator();
    let account = company.signed_in("alice").await.name().unwrap().to_owned();
    accounts::add_role(ledger, &operator, &account, &HeldRole::everywhere(Role::Member)).await.unwrap();
    let api_token = credentials::add_token(ledger, &operator, &account).await.unwrap();
    machines::connect(ledger, &company.signed_in("alice").await, SYSTEM, Hash::ZERO).await.unwrap();
    let grant = company.first_grant(company.direct(&["read"]).await).await;
    let unseen = company.issued_now(json!({"sub": "bob", "azp": "bot"}));
    let outside = company.issued_now(json!({"sub": "carol", "azp": "bot"}));
    let researchers = company.exchange(&company.researcher, &outside, json!({})).await.unwrap();
    let writers = company.exchange(&company.writer, &researchers, json!({})).await.unwrap();
    settings::remove::<Issuer>(ledger, &operator, "home").await.unwrap();
    company.wait(1);
    settings::put(ledger, &operator, &issuer(HOME)).await.unwrap();

    for token in [&unseen, &outside, &researchers, &writers] {
        assert!(company.refusal(token).await.contains(&format!("the issuer {HOME} was removed")));
    }
    assert!(credentials::viewer_for_token(ledger, api_token.expose()).await.is_err());
    assert!(company.signed_in("alice").await.roles().is_empty());
    assert!(sources::list(ledger, &operator, SYSTEM).await.unwrap().iter().all(|source| source.revoked));
    assert_oauth(company.refresh(&grant).await, InvalidGrant);
    assert_eq!(
        company.call(&company.issued_now(json!({"sub": "bob", "azp": "bot"})), "read").await,
        "none unknown bot"
    );
}

#[tokio::test]
async fn a_directive_pauses_while_the_provider_has_not_confirmed_its_person() {
    let company = Company::new(None).await;
    let resource = Resource { system: SYSTEM.into(), upstream: None };
    let consent = Consent { until: company.ledger.now().plus(TimeDelta::days(30)), ..company.consent(&["read"]) };
    let directive = company.authority.draft_directive((HOME, "alice"), "planner", &resource, consent).await.unwrap();
    let nonce = directive::nonce(&canonical(&directive).unwrap());
    let id_token =
        company.sign(HOME, json!({"aud": "whosent", "email": "a@b", "email_verified": true, "nonce": nonce}));
    let index = company.authority.give_signed_directive(SYSTEM, &directive, &issuer(HOME), &id_token).await.unwrap();
    company.wait(12 * 60 - 1);
    let grant = company.first_grant(index).await;
    company.wait(2);
    assert!(company.refusal(access(&grant)).await.contains("has not confirmed them"));
    assert_oauth(company.refresh(&grant).await, InvalidGrant);
    company.revoke(&company.planner, access(&grant)).await.unwrap();
    company.signed_in("alice").await;
    assert!(company.refusal(access(&grant)).await.contains("was revoked"));
    assert_eq!(
        company.call(access(&company.refresh(&grant).await.unwrap()), "read").await,
        "verified authorised planner"
    );
}

#[test]
fn rules_that_were_stored_without_a_word_on_allowing_refuse() {
    let stored = json!({"system": SYSTEM, "refuses_undirected": false, "registered_agents_only": true});
    let rules: GatewayRules = serde_json::from_value(stored).unwrap();
    assert_eq!((rules.allows_undirected, rules.registered_agents_only), (false, true));
}

#[tokio::test]
async fn an_agent_cannot_narrow_its_own_token_without_end() {
    let company = Company::new(None).await;
    let mut token = company.planners_token(company.direct(&["read"]).await).await;
    for _ in 1..48 {
        token = company.exchange(&company.planner, &token, json!({})).await.unwrap();
    }
    let refusal = company.exchange(&company.planner, &token, json!({})).await.unwrap_err();
    assert_eq!(refusal.to_string(), "a chain has at most 48 tokens");
}
