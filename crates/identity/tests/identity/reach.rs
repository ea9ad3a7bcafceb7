//! Who may use an upstream.

use serde_json::json;
use whosent_identity::{
    Agent, HeldRole, Issuer, Role, Target, ToolAccess, Upstream, Viewer, accounts,
    settings::{self, agent},
    systems,
};
use whosent_log::Error;

use crate::{company::*, oauth::request};

whosent_testkit::on_both_engines!(an_upstream_is_for_members_and_for_those_it_names);

impl Company {
    async fn allow(&self, rules: &[&str]) -> Result<(), Error> {
        let allowances = rules.iter().map(|rule| rule.parse().unwrap()).collect();
        let crm = Upstream { allowances, ..upstream("crm", Target::Mcp("https://tool.example".into())) };
        settings::put_upstream(&self.ledger, &Viewer::operator(), &crm).await
    }

    async fn reach(&self, token: &str) -> ToolAccess {
        let crm = settings::find(&self.ledger, "shop/crm").await.unwrap().unwrap();
        let caller = self.authority.admit(token, Some(SYSTEM), Some("crm")).await.unwrap();
        self.authority.reach_of(&caller, &crm).await.unwrap()
    }

    async fn own_token(&self, agent: &whosent_identity::Client) -> String {
        self.authority.grant(agent, &form(json!({"grant_type": "client_credentials"}))).await.unwrap().access_token
    }
}

fn only(tools: &[&str]) -> ToolAccess {
    ToolAccess::Only(tools.iter().map(|&tool| tool.into()).collect())
}

async fn an_upstream_is_for_members_and_for_those_it_names(database: Database) {
    let company = Company::new(database).await;
    let ledger = &company.ledger;
    let operator = Viewer::operator();
    let account = company.signed_in("alice").await.name().unwrap().to_owned();
    let alices = company.planners_token(company.direct(&["read"]).await).await;
    systems::add(ledger, &operator, "other", None).await.unwrap();
    let elsewhere = HeldRole { system: Some("other".into()), ..HeldRole::everywhere(Role::Member) };
    for held in [elsewhere, HeldRole::everywhere(Role::Auditor)] {
        accounts::add_role(ledger, &operator, &account, &held).await.unwrap();
    }
    assert_eq!(company.reach(&alices).await, ToolAccess::NONE);
    company
        .allow(&["email=alice@* [read]", &format!("{account} [list]"), "email=bob@*", "agent:planner"])
        .await
        .unwrap();
    assert_eq!(company.reach(&alices).await, only(&["list", "read"]));
    accounts::add_role(ledger, &operator, &account, &HeldRole::everywhere(Role::Member)).await.unwrap();
    assert_eq!(company.reach(&alices).await, ToolAccess::All);
    accounts::remove_role(ledger, &operator, &account, Role::Member, None).await.unwrap();
    assert_eq!(company.reach(&alices).await, only(&["list", "read"]));
}

#[tokio::test]
async fn an_agents_rule_is_for_that_agent_alone() {
    let company = Company::new(None).await;
    company.allow(&["agent:writer [read]", "@home:agent:batch"]).await.unwrap();
    let writers = company.own_token(&company.writer).await;
    let planners = company.own_token(&company.planner).await;
    assert_eq!(company.reach(&writers).await, only(&["read"]));
    assert_eq!(
        company.reach(&company.exchange(&company.planner, &writers, json!({})).await.unwrap()).await,
        only(&["read"])
    );
    assert_eq!(
        company.reach(&company.exchange(&company.writer, &planners, json!({})).await.unwrap()).await,
        ToolAccess::NONE
    );

    let machine = |name: &str| company.sign(HOME, json!({"sub": name, "azp": name}));
    assert_eq!(company.reach(&machine("batch")).await, ToolAccess::All);
    let laundered = company.exchange(&company.researcher, &machine("writer"), json!({})).await.unwrap();
    let laundered = company.exchange(&company.planner, &laundered, json!({})).await.unwrap();
    for token in [machine("writer"), laundered, company.sign(HOME, json!({"sub": "unknown", "azp": "batch"}))] {
        assert_eq!(company.reach(&token).await, ToolAccess::NONE);
    }

    settings::remove::<Agent>(&company.ledger, &Viewer::operator(), "writer").await.unwrap();
    company.wait(1);
    let secret = agent::add(&company.ledger, &Viewer::operator(), SYSTEM, "writer", vec![]).await.unwrap();
    let namesake = company.authority.authenticate("writer", Some(secret.expose())).await.unwrap();
    assert_eq!(company.reach(&company.own_token(&namesake).await).await, ToolAccess::NONE);
}

#[tokio::test]
async fn a_rule_on_claims_is_for_one_issuer() {
    let company = Company::new(None).await;
    let alices = company.planners_token(company.direct(&["read"]).await).await;
    company.allow(&["email=*"]).await.unwrap();
    let partner = Issuer { name: "partner".into(), url: PARTNER.into(), ..issuer(HOME) };
    settings::put(&company.ledger, &Viewer::operator(), &partner).await.unwrap();
    assert_eq!(company.reach(&alices).await, ToolAccess::All);
    assert!(company.allow(&["email=*"]).await.unwrap_err().to_string().contains("name one, as in @home:email=*"));
    company.allow(&["@partner:email=*"]).await.unwrap();
    assert_eq!(company.reach(&alices).await, ToolAccess::NONE);
}

#[tokio::test]
async fn nobody_consents_to_a_tool_that_they_may_not_use() {
    let company = Company::new(None).await;
    let ada = company.local("ada", HeldRole::everywhere(Role::Auditor)).await;
    company.allow(&["ada [read]"]).await.unwrap();
    let query = request("planner", &format!("resource={GATEWAY}/crm&scope=tool:export"));
    let offer = company.authority.offer(&ada, &query).await.unwrap();
    assert_eq!((Vec::from_iter(offer.tools.into_keys()), offer.takes_other_tools), (vec!["read".into()], false));
    let consent = async |tools| company.authority.consent(&ada, &query, company.consent(tools), "").await;
    assert_eq!(consent(&["read", "export"]).await.unwrap_err().to_string(), "you may not use export");
    consent(&["read"]).await.unwrap();
}
