//! Providers' accounts, aliases, and who may change what.

use serde_json::json;
use whosent_analysis::figures::Identity;
use whosent_ledger::{Agent, Credential, Error, Filter, HeldRole, Issuer, Role, Target, Upstream, Viewer};

use crate::company::*;

whosent_testkit::on_both_engines!(a_person_sees_their_own_actions_and_those_of_their_aliases);

async fn a_person_sees_their_own_actions_and_those_of_their_aliases(database: Database) {
    let company = Company::new(database).await;
    let (ledger, operator) = (&company.ledger, Viewer::operator());
    let hooks = ledger
        .source_for_key(ledger.add_source(&operator, SYSTEM, "hooks", None).await.unwrap().expose())
        .await
        .unwrap();
    let identity = |subject: &str, issuer: Option<&str>| -> Identity { (subject.into(), issuer.map(Into::into)) };
    let (own, laptop, phone) = (identity("alice", Some(HOME)), identity("a@laptop", None), identity("a@phone", None));
    let named = [&own, &laptop, &phone, &identity("alice", Some(PARTNER)), &identity("a@laptop", Some(PARTNER))];
    let events =
        named.map(|(subject, issuer)| json!({"kind": "tool_call", "person": {"subject": subject, "issuer": issuer}}));
    company.send(&hooks, json!(events)).await.unwrap();
    let alice = company.signed_in("alice").await;
    let seen = async || {
        let records = ledger.own_actions(&alice).await.unwrap()[0].list(None, 10).await.unwrap().records;
        records.iter().rev().map(|record| record.person.as_ref().unwrap().identity()).collect::<Vec<_>>()
    };
    assert_eq!(seen().await, std::slice::from_ref(&own));
    assert!(ledger.reader(&alice, SYSTEM).await.is_err());
    assert!(ledger.own_actions(&company.signed_in("bob").await).await.unwrap().is_empty());

    let of_one_system = HeldRole { system: Some(SYSTEM.into()), ..HeldRole::everywhere(Role::Compliance) };
    for by in [
        alice.clone(),
        company.local("dpo", of_one_system).await,
        company.local("root", HeldRole::everywhere(Role::Admin)).await,
    ] {
        assert!(matches!(ledger.link_identities(&by, &own, &laptop).await, Err(Error::Forbidden(_))));
    }
    ledger.link_identities(&operator, &phone, &laptop).await.unwrap();
    ledger.link_identities(&operator, &own, &laptop).await.unwrap();
    assert_eq!(seen().await, [own.clone(), laptop.clone(), phone.clone()]);
    let reader = company.reader().await;
    assert_eq!(reader.count(&Filter { person: Some("a@phone".into()), ..Filter::default() }).await.unwrap(), 3);
    let figures =
        reader.reporting(Filter::default()).unwrap().figures(ledger.now(), Default::default(), drop).await.unwrap();
    assert_eq!(figures.persons.iter().map(|person| person.actions).collect::<Vec<_>>(), [3, 1, 1]);

    ledger.unlink_identity(&operator, &laptop).await.unwrap();
    assert_eq!(seen().await, [own, phone.clone()]);
    ledger.unlink_identity(&operator, &phone).await.unwrap();
    assert!(ledger.aliases(&operator).await.unwrap().is_empty());
}

#[tokio::test]
async fn a_providers_account_is_its_subjects_alone() {
    let company = Company::new(None).await;
    let (ledger, operator) = (&company.ledger, Viewer::operator());
    let (alice, bob) = (company.signed_in("alice").await, company.signed_in("bob").await);
    assert_ne!(alice.name(), bob.name(), "both have the same e-mail address");
    assert!(matches!(ledger.reset_account(&operator, alice.name().unwrap()).await, Err(Error::Invalid(_))));
    let directive = ledger.directive(SYSTEM, company.direct(&["read"]).await).await.unwrap().directive;
    assert!(matches!(ledger.give_directive(&alice, SYSTEM, &directive).await, Err(Error::Forbidden(_))));

    let nonce = whosent_tokens::directive::nonce(&whosent_evidence::json::canonical(&directive).unwrap());
    let bobs = company
        .sign(HOME, json!({"sub": "bob", "aud": "whosent", "email": "b", "email_verified": true, "nonce": nonce}));
    assert!(company.authority.give_signed_directive(SYSTEM, &directive, &issuer(HOME), &bobs).await.is_err());

    let token = ledger.add_token(&alice, alice.name().unwrap()).await.unwrap();
    ledger.remove_setting::<Issuer>(&operator, "home").await.unwrap();
    assert!(matches!(ledger.viewer_for_token(token.expose()).await, Err(Error::Unauthenticated)));
}

#[tokio::test]
async fn an_admin_of_one_system_reaches_no_further() {
    let company = Company::new(None).await;
    let ledger = &company.ledger;
    ledger.add_system(&Viewer::operator(), "other", None).await.unwrap();
    let of = |system: &str| HeldRole { system: Some(system.into()), ..HeldRole::everywhere(Role::Admin) };
    let (own, other) = (company.local("own", of(SYSTEM)).await, company.local("other", of("other")).await);
    let tool = || upstream("tool", Target::Mcp("https://tool.example".into()));
    ledger.put_setting(&own, &tool()).await.unwrap();

    let exchanged =
        Upstream { credential: Credential::Exchanged { issuer: "home".into(), audience: None, scope: None }, ..tool() };
    let root = company.local("root", HeldRole::everywhere(Role::Admin)).await;
    for refused in [
        ledger.put_setting(&own, &issuer(HOME)).await,
        ledger.put_setting(&own, &exchanged).await,
        ledger.put_setting(&other, &Upstream { system: "other".into(), ..tool() }).await,
        ledger.put_setting(&root, &upstream("tool", Target::Command(vec!["sh".into()]))).await,
    ] {
        assert!(matches!(refused, Err(Error::Forbidden(_))), "{refused:?}");
    }
    assert!(matches!(ledger.put_setting(&other, &tool()).await, Err(Error::NotFound(_))));
    assert!(matches!(ledger.remove_setting::<Agent>(&other, "planner").await, Err(Error::NotFound(_))));
    assert!(matches!(ledger.add_agent(&other, "other", "planner", vec![]).await, Err(Error::Conflict(_))));
    assert!(ledger.administered_settings::<Upstream>(&other).await.unwrap().is_empty());
}
