//! Whosent's own tokens, from consent through each exchange to their end.

use serde_json::{Value, json};
use whosent_analysis::{Absence, PartState};
use whosent_evidence::{PartName, Period};
use whosent_governance::{Filter, read::access};
use whosent_identity::{
    Agent, HeldRole, Issuer,
    OAuthError::*,
    Role, Viewer, accounts,
    settings::{self, agent},
};
use whosent_log::{Error, GatewayRules, Source, delegation::directives};

use crate::company::*;

/// From RFC 7636, appendix B.
const VERIFIER: &str = "dBjftJeZ4CVP-mB92K27uhbUJU1p1r_wW1gFWFOEjXk";
const CHALLENGE: &str = "E9Melhoa2OwvFrEMTJguCHaoeK1t8URWbuGJSstw-cM";

whosent_testkit::on_both_engines!(
    a_hop_narrows_and_never_widens,
    a_code_and_a_refresh_token_work_for_their_own_client,
    revoking_ends_every_token_at_once,
    a_proof_is_withheld_until_its_tokens_have_expired,
    events_sent_with_a_token_are_graded_by_it,
);

pub fn request(client: &str, rest: &str) -> String {
    format!("response_type=code&client_id={client}&code_challenge={CHALLENGE}&code_challenge_method=S256&{rest}")
}

async fn a_hop_narrows_and_never_widens(database: Database) {
    let company = Company::new(database).await;
    let planners = company.planners_token(company.direct(&["read", "list"]).await).await;
    company.wait(5);
    let narrowly = json!({"scope": "tool:read", "resource": format!("{GATEWAY}/crm")});
    let researchers = company.exchange(&company.researcher, &planners, narrowly).await.unwrap();
    for (wider, refusal) in [
        (json!({"scope": "tool:list"}), InvalidScope),
        (json!({"scope": "read"}), InvalidScope),
        (json!({"resource": GATEWAY}), InvalidTarget),
        (json!({"audience": format!("{GATEWAY}/billing")}), InvalidTarget),
    ] {
        assert_oauth(company.exchange(&company.writer, &researchers, wider).await, refusal);
    }
    assert!(company.authority.admit(&researchers, Some(SYSTEM), Some("billing")).await.is_err());

    // The holder can name the next agent itself, which then never sees the holder's token.
    let own =
        company.authority.grant(&company.writer, &form(json!({"grant_type": "client_credentials"}))).await.unwrap();
    let to_writer = || json!({"actor_token": own.access_token});
    assert_oauth(company.exchange(&company.planner, &researchers, to_writer()).await, UnauthorizedClient);
    assert_oauth(
        company.exchange(&company.researcher, &researchers, json!({"actor_token": planners})).await,
        InvalidRequest,
    );
    let writers = company.exchange(&company.researcher, &researchers, to_writer()).await.unwrap();

    assert_eq!(company.call(&planners, "list").await, "verified authorised planner");
    assert_eq!(company.call(&writers, "read").await, "verified authorised planner>researcher>writer");
    assert_eq!(company.call(&writers, "list").await, "verified scope planner>researcher>writer");
    assert_eq!(company.call(&writers, "export").await, "verified tool planner>researcher>writer");
    let nobodys = company.exchange(&company.researcher, &own.access_token, json!({})).await.unwrap();
    assert_eq!(company.call(&nobodys, "read").await, "none unknown writer>researcher");
    company.wait(5);
    assert!(company.refusal(&writers).await.starts_with("Expired"));
    company.assert_proves(4, 5).await;
}

async fn a_code_and_a_refresh_token_work_for_their_own_client(database: Database) {
    let company = Company::new(database).await;
    let authority = &company.authority;
    let ada = company.local("ada", HeldRole::everywhere(Role::Responder)).await;
    let code = async || {
        let query = request("planner", "redirect_uri=http://127.0.0.1:5151/back&state=s");
        let back =
            url::Url::parse(&authority.consent(&ada, &query, company.consent(&["read"]), "").await.unwrap()).unwrap();
        assert_eq!(back.port(), Some(5151));
        back.query_pairs().find(|(name, _)| name == "code").unwrap().1.into_owned()
    };
    let redeem = |code: &str, verifier: &str| {
        form(json!({"grant_type": "authorization_code", "code": code, "code_verifier": verifier}))
    };
    assert_oauth(authority.grant(&company.planner, &redeem(&code().await, "wrong")).await, InvalidGrant);
    assert_oauth(authority.grant(&company.writer, &redeem(&code().await, VERIFIER)).await, InvalidGrant);
    let right = redeem(&code().await, VERIFIER);
    let first = json!(authority.grant(&company.planner, &right).await.unwrap());
    assert_oauth(authority.grant(&company.planner, &right).await, InvalidGrant);

    let refresh = |of: &Value| form(json!({"grant_type": "refresh_token", "refresh_token": of["refresh_token"]}));
    company.wait(55);
    assert_oauth(authority.grant(&company.writer, &refresh(&first)).await, InvalidGrant);
    let second = json!(authority.grant(&company.planner, &refresh(&first)).await.unwrap());
    assert_eq!(second["expires_in"], 300, "a token ends with its directive");
    assert_eq!(company.call(second["access_token"].as_str().unwrap(), "read").await, "asserted authorised planner");
    company.wait(5);
    assert_oauth(authority.grant(&company.planner, &refresh(&second)).await, InvalidGrant);
    company.assert_proves(0, 1).await;
}

#[tokio::test]
async fn a_client_gets_no_more_than_it_registered_for() {
    let company = Company::new(None).await;
    let authority = &company.authority;
    let ada = company.local("ada", HeldRole::everywhere(Role::Member)).await;
    let register = async |uri: &str| {
        let asked = serde_json::from_value(json!({"client_name": "Planner", "redirect_uris": [uri]})).unwrap();
        authority.register(asked, [127, 0, 0, 1].into()).await
    };
    for uri in ["javascript:alert(1)", "http://app.example/back", "https://app.example/#back", "back"] {
        assert_oauth(register(uri).await, InvalidRedirectUri);
    }
    let id = register("https://app.example/back").await.unwrap()["client_id"].as_str().unwrap().to_owned();
    assert!(id.starts_with("planner~"), "{id}");
    let crm = format!("resource={GATEWAY}/crm");
    assert!(!authority.offer(&ada, &request(&id, &crm)).await.unwrap().is_registered);
    for (query, refusal) in [
        (request(&id, &format!("{crm}&redirect_uri=https://app.example:8443/back")), InvalidRequest),
        (request(&id, &crm).replace("S256", "plain"), InvalidRequest),
        (request(&id, ""), InvalidRequest),
        (request(&id, &format!("{crm}x")), InvalidTarget),
        (request(&id, "resource=https://whosent.example/gateway/_admin"), UnauthorizedClient),
    ] {
        assert_oauth(authority.offer(&ada, &query).await, refusal);
    }
    let stock = authority.authenticate(&id, None).await.unwrap();
    let planners = company.planners_token(company.direct(&["read"]).await).await;
    assert_oauth(authority.grant(&stock, &form(json!({"grant_type": "client_credentials"}))).await, UnauthorizedClient);
    assert_oauth(company.exchange(&stock, &planners, json!({})).await, UnauthorizedClient);
    for secret in [None, Some("wrong")] {
        assert_oauth(authority.authenticate("planner", secret).await, InvalidClient);
    }
    let rules = GatewayRules { system: SYSTEM.into(), registered_agents_only: true, ..GatewayRules::default() };
    settings::put(&company.ledger, &Viewer::operator(), &rules).await.unwrap();
    assert_oauth(authority.offer(&ada, &request(&id, &crm)).await, UnauthorizedClient);
}

#[tokio::test]
async fn a_clock_that_is_set_back_changes_no_verdict() {
    let company = Company::new(None).await;
    company.wait(2);
    let directive = company.direct(&["read"]).await;
    company.wait(-2);
    assert_eq!(company.call(&company.planners_token(directive).await, "read").await, "verified authorised planner");
    company.assert_proves(1, 1).await;
}

async fn revoking_ends_every_token_at_once(database: Database) {
    let company = Company::new(database).await;
    let ledger = &company.ledger;
    let operator = Viewer::operator();
    let directive = company.direct(&["read"]).await;
    let researchers =
        company.exchange(&company.researcher, &company.planners_token(directive).await, json!({})).await.unwrap();
    let admitted = company.gateway(&researchers).await.unwrap();
    company.send(&admitted, json!({"kind": "tool_call", "id": "1", "tool": "read"})).await.unwrap();
    let by_bob = directives::revoke(ledger, company.signed_in("bob").await.actor(), SYSTEM, directive).await;
    assert!(matches!(by_bob, Err(Error::NotFound(_))), "{by_bob:?}");
    directives::revoke(ledger, company.signed_in("alice").await.actor(), SYSTEM, directive).await.unwrap();

    assert!(company.refusal(&researchers).await.contains("was revoked"));
    assert_oauth(company.exchange(&company.writer, &researchers, json!({})).await, InvalidRequest);
    let under_way = company.send(&admitted, json!({"kind": "tool_call", "tool": "read"})).await;
    assert!(matches!(under_way, Err(Error::Unauthenticated)), "{under_way:?}");
    company.send(&admitted, json!({"kind": "tool_result", "caused_by": "1", "outcome": "success"})).await.unwrap();

    let planners = company.planners_token(company.direct(&["read"]).await).await;
    let writers = company.exchange(&company.writer, &planners, json!({})).await.unwrap();
    settings::remove::<Agent>(ledger, &operator, "writer").await.unwrap();
    company.wait(1);
    agent::add(ledger, &operator, SYSTEM, "writer", vec![]).await.unwrap();
    assert!(company.refusal(&writers).await.contains("was removed"));
    let alice = company.signed_in("alice").await;
    accounts::end_access(ledger, &operator, alice.name().unwrap()).await.unwrap();
    assert!(company.refusal(&planners).await.contains("was revoked"));
    let planners = company.planners_token(company.direct(&["read"]).await).await;
    settings::remove::<Issuer>(ledger, &operator, "home").await.unwrap();
    assert!(company.refusal(&planners).await.contains("was revoked"));
    company.assert_proves(1, 1).await;
}

async fn a_proof_is_withheld_until_its_tokens_have_expired(database: Database) {
    let company = Company::new(database).await;
    let directive = company.direct(&["read"]).await;
    let planners = company.planners_token(directive).await;
    company.wait(1);
    let from = Some(company.ledger.now());
    company.call(&planners, "read").await;
    let call = company.reader().await.head().checkpoint.size - 1;
    let tokens_shown =
        async || company.bundle(&company.reader().await, Filter::default()).await.matches(r#"\"jwt\""#).count();
    assert_eq!(tokens_shown().await, 0);
    let state = company.reader().await.record(directive).await.unwrap().part(PartName::Proof);
    assert_eq!(state, Some(PartState::Absent(Absence::TokenStillLive)));
    company.wait(9);
    assert_eq!(tokens_shown().await, 1, "the planner's token has expired, and the ID token has not");
    company.wait(10);

    // The directive lies before this auditor's period, and comes with the call that relies on it.
    let guest = HeldRole { period: Period { from, to: None }, ..HeldRole::everywhere(Role::Auditor) };
    let reader = access::reader(&company.ledger, &company.local("guest", guest).await, SYSTEM).await.unwrap();
    let proof = String::from_utf8(reader.proof(&reader.trail(call).await.unwrap()).await.unwrap()).unwrap();
    let selection = company.bundle(&reader, Filter { tool: Some("read".into()), ..Filter::default() }).await;
    for bundle in [proof, selection, company.bundle(&reader, Filter::default()).await] {
        assert_eq!(company.verdict(&bundle).await.proven, 1);
    }
    let outside = reader.record(directive).await.unwrap();
    assert!(outside.parts.values().all(|state| matches!(state, whosent_analysis::PartState::Absent(_))));
}

async fn events_sent_with_a_token_are_graded_by_it(database: Database) {
    let company = Company::new(database).await;
    let planners = company.planners_token(company.direct(&["read"]).await).await;
    let agent = Source::holder_of(company.authority.admit(&planners, None, None).await.unwrap().delegation);
    let events = json!([
        {"kind": "prompt", "id": "p"},
        {"kind": "tool_call", "tool": "export", "caused_by": "p", "call_id": "c", "agents": ["someone else"]},
    ]);
    let reported = company.send(&agent, events).await.unwrap();
    let facts = json!(company.facts(reported).await);
    assert_eq!(
        [&facts["authorisation"], &facts["agents"], &facts["refs"][0]],
        [&json!("unauthorised"), &json!(["planner"]), &json!(reported - 1)]
    );
    let as_bob = company.send(&agent, json!({"kind": "prompt", "person": {"subject": "bob"}})).await;
    assert!(matches!(as_bob, Err(Error::Forbidden(_))), "{as_bob:?}");

    // Neither an earlier report nor a later result from the agent changes what the gateway saw.
    let seen = json!({"kind": "tool_call", "tool": "read", "call_id": "c"});
    let seen = company.send(&company.gateway(&planners).await.unwrap(), seen).await.unwrap();
    let claimed =
        company.send(&agent, json!({"kind": "tool_result", "call_id": "c", "outcome": "success"})).await.unwrap();
    assert_eq!(company.facts(claimed).await.refs[0], reported);
    let record = company.reader().await.record(seen).await.unwrap();
    assert_eq!((record.header.kind.as_str(), record.outcome()), ("tool_call", None));
    company.assert_proves(2, 2).await;

    let reader = company.reader().await;
    let proof = String::from_utf8(reader.proof(&reader.trail(reported).await.unwrap()).await.unwrap()).unwrap();
    assert_eq!(company.verdict(&proof).await.last_chain.unwrap().index, reported);
}
