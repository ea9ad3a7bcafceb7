//! Masking, retention and erasure, where directives and tokens are concerned.

use serde_json::json;
use whosent_evidence::PartName;
use whosent_governance::{Erasing, Extent, erasure, holds, policies, read::access, retention};
use whosent_identity::{Consent, HeldRole, Resource, Role, Viewer, accounts, settings::webhook};
use whosent_log::{Policy, Source, Term, check, delegation::directives, notices};
use whosent_tokens::directive::Permission;

use crate::company::*;

whosent_testkit::on_both_engines!(
    a_directive_stays_as_long_as_a_record_relies_on_it,
    erasing_a_person_ends_their_tokens_and_account,
    an_erasure_leaves_the_proofs_of_a_held_call
);

const DAY: i64 = 24 * 60;

async fn a_directive_stays_as_long_as_a_record_relies_on_it(database: Database) {
    let company = Company::new(database).await;
    let ledger = &company.ledger;
    let operator = Viewer::operator();
    policies::set(ledger, &operator, SYSTEM, Policy::default().with_term(PartName::Proof, Term::Days(1)), None)
        .await
        .unwrap();
    let planners = company.planners_token(company.direct(&["read"]).await).await;
    let researchers = company.exchange(&company.researcher, &planners, json!({})).await.unwrap();
    company.wait(5);
    let agent = Source::holder_of(company.authority.admit(&researchers, None, None).await.unwrap().delegation);
    let call = json!({"kind": "tool_call", "tool": "read", "session": "s", "caused_by": "p"});
    company.send(&agent, json!([{"kind": "prompt", "id": "p"}, call])).await.unwrap();
    let removed = async || retention::run(ledger, false).await.unwrap().pop().unwrap().unwrap().removed;
    company.wait(DAY - 1);
    assert_eq!(removed().await, []);
    let hold = holds::place(
        ledger,
        &operator,
        SYSTEM,
        Extent::Session("s".into()),
        "A claim",
        whosent_evidence::Timestamp::MAX,
    )
    .await
    .unwrap();
    company.wait(1);
    assert_eq!(removed().await, []);
    company.assert_proves(1, 1).await;
    holds::review(ledger, &operator, SYSTEM, hold, None).await.unwrap();
    assert_eq!(removed().await, [(PartName::Proof, 3)]);
}

async fn erasing_a_person_ends_their_tokens_and_account(database: Database) {
    let company = Company::new(database).await;
    let ledger = &company.ledger;
    let operator = Viewer::operator();
    company.signed_in("alice").await;
    let planners = company.planners_token(company.direct(&["read"]).await).await;
    company.call(&planners, "read").await;
    let erased =
        erasure::erase(ledger, &operator, SYSTEM, Erasing::Person { subject: "alice".into(), issuer: None }, "Asked")
            .await
            .unwrap();
    assert!(erased.remains.is_empty() && accounts::list(ledger, &operator).await.unwrap().is_empty(), "{erased:?}");
    company.refusal(&planners).await;
    company.wait(DAY);
    for log in [SYSTEM, "_admin"] {
        let bundle = company.bundle(&access::reader(ledger, &operator, log).await.unwrap(), Default::default()).await;
        assert!(!["alice", "same@", r#"\"jwt\""#].iter().any(|trace| bundle.contains(trace)), "{bundle}");
    }
    assert!(check::run(ledger, |_, _| ()).await.unwrap().iter().all(|log| log.faults.is_empty()));
}

async fn an_erasure_leaves_the_proofs_of_a_held_call(database: Database) {
    let company = Company::new(database).await;
    let ledger = &company.ledger;
    let operator = Viewer::operator();
    let planners = company.planners_token(company.direct(&["read"]).await).await;
    let agent = Source::holder_of(company.authority.admit(&planners, None, None).await.unwrap().delegation);
    company.send(&agent, json!({"kind": "tool_call", "tool": "read", "session": "s"})).await.unwrap();
    holds::place(ledger, &operator, SYSTEM, Extent::Session("s".into()), "A claim", whosent_evidence::Timestamp::MAX)
        .await
        .unwrap();
    let erased =
        erasure::erase(ledger, &operator, SYSTEM, Erasing::Person { subject: "alice".into(), issuer: None }, "Asked")
            .await
            .unwrap();
    assert_eq!(erased.postponed.len(), 1);
    company.wait(DAY);
    company.assert_proves(1, 1).await;
}

#[tokio::test]
async fn a_resource_is_judged_before_it_is_masked() {
    let company = Company::new(None).await;
    let ledger = &company.ledger;
    let ada = company.local("ada", HeldRole::everywhere(Role::Responder)).await;
    let permissions =
        vec![Permission { tool: "send".into(), resource: Some("*@home.example".into()), ..Permission::default() }];
    let consent = Consent { permissions, ..company.consent(&[]) };
    let resource = Resource { system: SYSTEM.into(), upstream: None };
    let directive =
        company.authority.draft_directive((ledger.installation(), "ada"), "planner", &resource, consent).await.unwrap();
    let gateway = company
        .gateway(
            &company.planners_token(directives::give(ledger, ada.actor(), SYSTEM, &directive).await.unwrap()).await,
        )
        .await
        .unwrap();
    whosent_identity::settings::put(
        ledger,
        &Viewer::operator(),
        &webhook::Webhook::new(SYSTEM, None, "https://hooks.example", webhook::usual_topics()).unwrap(),
    )
    .await
    .unwrap();
    for (to, verdict) in [("bo@home.example", "authorised"), ("bo@away.example", "unauthorised")] {
        let index = company.send(&gateway, json!({"kind": "tool_call", "tool": "send", "resource": to})).await.unwrap();
        let facts = json!(company.facts(index).await);
        assert_eq!([&facts["resource"], &facts["authorisation"]], ["[email]", verdict]);
    }
    assert_eq!(
        notices::waiting(ledger).await.unwrap().iter().map(|notice| notice.event.as_str()).collect::<Vec<_>>(),
        ["unauthorised"]
    );
    company.assert_proves(0, 2).await;
}
