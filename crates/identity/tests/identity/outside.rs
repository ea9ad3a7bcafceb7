//! Tokens that providers issue.

use serde_json::{Value, json};
use whosent_analysis::event::Event;
use whosent_evidence::{Hash, Kind};
use whosent_governance::Filter;
use whosent_identity::{Consent, HeldRole, Issuer, Resource, Role, Viewer, settings};
use whosent_log::{delegation::directives, ingest};
use whosent_tokens::{
    directive::{Breach, Permission},
    jwt,
};

use crate::company::*;

whosent_testkit::on_both_engines!(a_subject_is_a_person_only_after_signing_in, a_chain_crosses_issuers);

fn stapling(token: &str, issuer: &str, act: Value, scope: &str) -> Value {
    let hash = format!("sha256:{}", Hash::of(&[token.as_bytes()]));
    json!({"prv": token, "psh": hash, "pis": issuer, "act": act, "scope": scope})
}

async fn a_subject_is_a_person_only_after_signing_in(database: Database) {
    let company = Company::new(database).await;
    // Keycloak and Okta write no `act`.
    let token = |number: u32| company.sign(HOME, json!({"azp": "planner", "jti": number, "scope": "openid"}));
    assert_eq!(company.call(&token(1), "read").await, "none unknown planner");
    company.signed_in("alice").await;
    assert_eq!(company.call(&token(2), "read").await, "asserted unknown planner");
    company.direct(&["read"]).await;
    assert_eq!(company.call(&token(3), "read").await, "verified authorised planner");
    assert_eq!(company.call(&token(3), "export").await, "verified tool planner");
    assert_eq!(company.call(&company.sign(HOME, json!({"azp": "writer"})), "read").await, "asserted unknown writer");
    company.direct(&["export"]).await;
    for tool in ["read", "export"] {
        assert_eq!(company.call(&token(1), tool).await, "verified authorised planner");
    }
    let machine = company.sign(HOME, json!({"azp": "planner", "idtyp": "app"}));
    assert_eq!(company.call(&machine, "read").await, "none unknown planner");
    company.wait(60);
    assert_eq!(company.call(&token(4), "read").await, "verified time planner");
    let keys = Filter { kinds: vec![Kind::IssuerKey], ..Filter::default() };
    assert_eq!(company.reader().await.count(&keys).await.unwrap(), 1);
    company.assert_proves(5, 9).await;
}

#[tokio::test]
async fn a_token_is_narrowed_however_its_provider_writes_the_scope() {
    let company = Company::new(None).await;
    company.direct(&["read", "list"]).await;
    // As Okta writes it, as Entra does, and as a list under the usual name.
    for mut claims in
        [json!({"scp": ["openid", "tool:read"]}), json!({"scp": "tool:read"}), json!({"scope": ["tool:read"]})]
    {
        claims["azp"] = "planner".into();
        let token = company.sign(HOME, claims);
        assert_eq!(company.call(&token, "read").await, "verified authorised planner");
        assert_eq!(company.call(&token, "list").await, "verified scope planner");
        let researchers = company.exchange(&company.researcher, &token, json!({})).await.unwrap();
        assert_eq!(company.call(&researchers, "list").await, "verified scope planner>researcher");
    }
    company.assert_proves(9, 9).await;
}

#[tokio::test]
async fn a_verifier_judges_each_resource_of_a_call() {
    let company = Company::new(None).await;
    let ada = company.local("ada", HeldRole::everywhere(Role::Member)).await;
    let permissions =
        vec![Permission { tool: "move".into(), resource: Some("crm/open/*".into()), ..Permission::default() }];
    let consent = Consent { permissions, ..company.consent(&[]) };
    let resource = Resource { system: SYSTEM.into(), upstream: None };
    let directive =
        company.authority.draft_directive((company.ledger.installation(), "ada"), "planner", &resource, consent).await;
    let directive = directives::give(&company.ledger, ada.actor(), SYSTEM, &directive.unwrap()).await.unwrap();
    let gateway = company.gateway(&company.planners_token(directive).await).await.unwrap();
    for (to, breach) in [("crm/open/b", None), ("crm/secret", Some(Breach::Resource))] {
        let resources = vec!["crm/open/a".to_owned(), to.into()];
        let kind = "tool_call".into();
        let tool = Some("move".into());
        let resource = Some(resources.join(", "));
        let call = Event { kind, tool, resource, resources, ..Event::default() };
        assert_eq!(ingest::record(&company.ledger, &gateway, vec![call]).await.unwrap()[0].breach, breach);
    }
    company.assert_proves(0, 2).await;
}

async fn a_chain_crosses_issuers(database: Database) {
    let company = Company::new(database).await;
    company.direct(&["read", "list"]).await;
    let first = company.sign(HOME, json!({"act": {"sub": "planner"}, "scope": "tool:read"}));
    let act = json!({"sub": "assessor", "act": {"sub": "planner"}});
    let widened = company.sign(PARTNER, stapling(&first, HOME, act.clone(), "tool:read tool:list"));
    assert_eq!(company.call(&widened, "read").await, "verified authorised planner>assessor");
    assert_eq!(company.call(&widened, "list").await, "verified scope planner>assessor");
    assert!(company.refusal(&company.sign(PARTNER, json!({"act": act}))).await.starts_with("NotVouchedFor"));
    assert!(company.refusal(&company.sign("https://id.other.example", json!({}))).await.starts_with("UntrustedIssuer"));
    let secret_name = company.sign(HOME, json!({"azp": "sk-0123456789012345678901234"}));
    assert!(company.refusal(&secret_name).await.contains("looks like a secret"));

    let researchers = company.exchange(&company.researcher, &widened, json!({})).await.unwrap();
    assert_eq!(jwt::peek(&researchers).unwrap().len(), 1, "the researcher cannot take out the providers' tokens");
    let writers = company.exchange(&company.writer, &researchers, json!({})).await.unwrap();
    assert_eq!(jwt::peek(&writers).unwrap().len(), 1, "the writer cannot take out the researcher's token");
    assert_eq!(company.call(&writers, "read").await, "verified authorised planner>assessor>researcher>writer");

    let logical = company.sign(HOME, json!({"azp": "planner", "aud": "api://whosent"}));
    assert!(company.refusal(&logical).await.starts_with("WrongAudience"));
    let home = Issuer { audience: Some("api://whosent".into()), ..issuer(HOME) };
    settings::put(&company.ledger, &Viewer::operator(), &home).await.unwrap();
    assert_eq!(company.call(&logical, "list").await, "verified authorised planner");
    settings::put(&company.ledger, &Viewer::operator(), &Issuer { accepts_tokens: false, ..home }).await.unwrap();
    assert!(company.refusal(&widened).await.starts_with("UntrustedIssuer"));
    company.assert_proves(4, 4).await;
}
