//! Providers' accounts, aliases, and who may change what.

use serde_json::json;
use whosent_analysis::figures::Identity;
use whosent_governance::{Filter, aliases, read::access};
use whosent_identity::{
    Agent, Credential, HeldRole, Issuer, Role, Target, Upstream, Viewer,
    accounts::{self, credentials},
    settings::{self, agent},
    sources, systems,
};
use whosent_log::{Error, delegation::directives};

use crate::company::*;

whosent_testkit::on_both_engines!(a_person_sees_their_own_actions_and_those_of_their_aliases);

async fn a_person_sees_their_own_actions_and_those_of_their_aliases(database: Database) {
    let company = Company::new(database).await;
    let ledger = &company.ledger;
    let operator = Viewer::operator();
    let hooks =
        sources::for_key(ledger, sources::add(ledger, &operator, SYSTEM, "hooks", None).await.unwrap().expose())
            .await
            .unwrap();
    let identity = |subject: &str, issuer: Option<&str>| -> Identity { (subject.into(), issuer.map(Into::into)) };
    let own = identity("alice", Some(HOME));
    let laptop = identity("a@laptop", None);
    let phone = identity("a@phone", None);
    let named = [&own, &laptop, &phone, &identity("alice", Some(PARTNER)), &identity("a@laptop", Some(PARTNER))];
    let events =
        named.map(|(subject, issuer)| json!({"kind": "tool_call", "person": {"subject": subject, "issuer": issuer}}));
    company.send(&hooks, json!(events)).await.unwrap();
    let alice = company.signed_in("alice").await;
    let seen = async || {
        let records = access::own_actions(ledger, &alice).await.unwrap()[0].list(None, 10).await.unwrap().records;
        records.iter().rev().map(|record| record.person.as_ref().unwrap().identity()).collect::<Vec<_>>()
    };
    assert_eq!(seen().await, std::slice::from_ref(&own));
    assert!(access::reader(ledger, &alice, SYSTEM).await.is_err());
    assert!(access::own_actions(ledger, &company.signed_in("bob").await).await.unwrap().is_empty());

    let of_one_system = HeldRole { system: Some(SYSTEM.into()), ..HeldRole::everywhere(Role::Compliance) };
    for by in [
        alice.clone(),
        company.local("dpo", of_one_system).await,
        company.local("root", HeldRole::everywhere(Role::Admin)).await,
    ] {
        assert!(matches!(aliases::link(ledger, &by, &own, &laptop).await, Err(Error::Forbidden(_))));
    }
    aliases::link(ledger, &operator, &phone, &laptop).await.unwrap();
    aliases::link(ledger, &operator, &own, &laptop).await.unwrap();
    assert_eq!(seen().await, [own.clone(), laptop.clone(), phone.clone()]);
    let reader = company.reader().await;
    assert_eq!(reader.count(&Filter { person: Some("a@phone".into()), ..Filter::default() }).await.unwrap(), 3);
    let figures =
        reader.reporting(Filter::default()).unwrap().figures(ledger.now(), Default::default(), drop).await.unwrap();
    assert_eq!(figures.persons.iter().map(|person| person.actions).collect::<Vec<_>>(), [3, 1, 1]);

    aliases::unlink(ledger, &operator, &laptop).await.unwrap();
    assert_eq!(seen().await, [own, phone.clone()]);
    aliases::unlink(ledger, &operator, &phone).await.unwrap();
    assert!(aliases::list(ledger, &operator).await.unwrap().is_empty());
}

#[tokio::test]
async fn a_providers_account_is_its_subjects_alone() {
    let company = Company::new(None).await;
    let ledger = &company.ledger;
    let operator = Viewer::operator();
    let alice = company.signed_in("alice").await;
    let bob = company.signed_in("bob").await;
    assert_ne!(alice.name(), bob.name(), "both have the same e-mail address");
    assert!(matches!(accounts::reset(ledger, &operator, alice.name().unwrap()).await, Err(Error::Invalid(_))));
    let directive = directives::find(ledger, SYSTEM, company.direct(&["read"]).await).await.unwrap().directive;
    assert!(matches!(directives::give(ledger, alice.actor(), SYSTEM, &directive).await, Err(Error::Forbidden(_))));

    let nonce = whosent_tokens::directive::nonce(&whosent_evidence::json::canonical(&directive).unwrap());
    let bobs = company
        .sign(HOME, json!({"sub": "bob", "aud": "whosent", "email": "b", "email_verified": true, "nonce": nonce}));
    assert!(company.authority.give_signed_directive(SYSTEM, &directive, &issuer(HOME), &bobs).await.is_err());

    let token = credentials::add_token(ledger, &alice, alice.name().unwrap()).await.unwrap();
    settings::remove::<Issuer>(ledger, &operator, "home").await.unwrap();
    assert!(matches!(credentials::viewer_for_token(ledger, token.expose()).await, Err(Error::Unauthenticated)));
}

#[tokio::test]
async fn an_admin_of_one_system_reaches_no_further() {
    let company = Company::new(None).await;
    let ledger = &company.ledger;
    systems::add(ledger, &Viewer::operator(), "other", None).await.unwrap();
    let of = |system: &str| HeldRole { system: Some(system.into()), ..HeldRole::everywhere(Role::Admin) };
    let own = company.local("own", of(SYSTEM)).await;
    let other = company.local("other", of("other")).await;
    let tool = || upstream("tool", Target::Mcp("https://tool.example".into()));
    settings::put(ledger, &own, &tool()).await.unwrap();

    let exchanged =
        Upstream { credential: Credential::Exchanged { issuer: "home".into(), audience: None, scope: None }, ..tool() };
    let root = company.local("root", HeldRole::everywhere(Role::Admin)).await;
    for refused in [
        settings::put(ledger, &own, &issuer(HOME)).await,
        settings::put(ledger, &own, &exchanged).await,
        settings::put(ledger, &other, &Upstream { system: "other".into(), ..tool() }).await,
        settings::put(ledger, &root, &upstream("tool", Target::Command(vec!["sh".into()]))).await,
    ] {
        assert!(matches!(refused, Err(Error::Forbidden(_))), "{refused:?}");
    }
    assert!(matches!(settings::put(ledger, &other, &tool()).await, Err(Error::NotFound(_))));
    assert!(matches!(settings::remove::<Agent>(ledger, &other, "planner").await, Err(Error::NotFound(_))));
    assert!(matches!(agent::add(ledger, &other, "other", "planner", vec![]).await, Err(Error::Conflict(_))));
    assert!(settings::administered::<Upstream>(ledger, &other).await.unwrap().is_empty());
}
