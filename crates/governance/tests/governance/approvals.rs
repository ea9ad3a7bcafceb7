//! Each road by which an admin could come to read, once somebody else holds `compliance`.

use serde_json::json;
use whosent_governance::{aliases, read::access};
use whosent_identity::{
    HeldRole, Issuer, OidcClient, Role, Target, Upstream, Viewer,
    accounts::{self, approvals, credentials},
    machines, settings,
};
use whosent_log::{ADMIN_LOG, Error, Secret};

use crate::support::*;

fn everywhere(role: Role) -> [HeldRole; 1] {
    [HeldRole::everywhere(role)]
}

/// With the admin `root` and the compliance officer `dpo`.
async fn supervised(database: Database) -> (World, Viewer, Viewer) {
    let world = World::new(database).await;
    let root = world.viewer("root", &everywhere(Role::Admin)).await;
    let dpo = world.viewer("dpo", &everywhere(Role::Compliance)).await;
    (world, root, dpo)
}

async fn newest_request(world: &World) -> u64 {
    approvals::awaited(&world.ledger, &Viewer::operator()).await.unwrap()[0].index
}

async fn roles_of(world: &World, name: &str) -> Vec<Role> {
    let accounts = accounts::list(&world.ledger, &Viewer::operator()).await.unwrap();
    accounts.into_iter().filter(|one| one.name == name).flat_map(|one| one.roles).map(|held| held.role).collect()
}

fn corp() -> Issuer {
    Issuer {
        name: "corp".into(),
        url: "https://id.corp.example".into(),
        client: Some(OidcClient { id: "whosent".into(), secret: Some("first".into()) }),
        human: Some("groups=staff".parse().unwrap()),
        roles: vec!["auditor:groups=audit".parse().unwrap()],
        ..Issuer::default()
    }
}

#[tokio::test]
async fn the_operators_reading_role_ends_a_password_that_an_admin_may_have_chosen() {
    let (world, root, _) = supervised(None).await;
    let ledger = &world.ledger;
    let operator = Viewer::operator();
    for (name, inviter, keeps_password) in [("puppet", &root, false), ("colleague", &operator, true)] {
        let link = accounts::add_role(ledger, inviter, name, &role(Role::Member)).await.unwrap().unwrap();
        let session = credentials::accept_invitation(ledger, link.expose(), "a hash").await.unwrap();
        let new_link = accounts::add_role(ledger, &operator, name, &role(Role::Auditor)).await.unwrap();
        assert_eq!(
            [new_link.is_none(), credentials::viewer_for_session(ledger, session.expose()).await.is_ok()],
            [keeps_password; 2]
        );
    }
}

#[tokio::test]
async fn an_admin_alone_sends_no_calls_to_a_server_of_their_choice() {
    let (world, _, dpo) = supervised(None).await;
    let ledger = &world.ledger;
    let admin = world.viewer("ops", &[role(Role::Admin)]).await;
    let at = |url: &str| Upstream::new(SYSTEM, "crm", Target::Mcp(url.into()));
    let url = async || Some(settings::find::<Upstream>(ledger, "billing/crm").await.unwrap()?.url()?.to_owned());
    for (before, new) in
        [(None, "https://crm.example/mcp"), (Some("https://crm.example/mcp"), "https://ops.example/mcp")]
    {
        assert_refused!(settings::put_upstream(ledger, &admin, &at(new)).await, Error::Forbidden(_));
        assert_eq!(approvals::propose_upstream(ledger, &admin, &at(new)).await.unwrap().approvers, ["dpo"]);
        assert_eq!(url().await.as_deref(), before);
        let request = approvals::awaited(ledger, &admin).await.unwrap().remove(0);
        assert!(request.details.contains(&format!("new: MCP at {new}")), "{request:?}");
        assert_refused!(approvals::approve(ledger, &admin, request.index).await, Error::Forbidden(_));
        approvals::approve(ledger, &dpo, request.index).await.unwrap();
        assert_eq!(url().await.as_deref(), Some(new));
    }
    let slower = Upstream { timeout_seconds: 90, ..at("https://ops.example/mcp") };
    assert!(approvals::propose_upstream(ledger, &admin, &slower).await.unwrap().approvers.is_empty());
}

async fn a_reading_role_waits_for_approval_and_its_link_goes_to_the_approver(database: Database) {
    let (world, root, dpo) = supervised(database).await;
    let ledger = &world.ledger;
    for reading in [Role::Auditor, Role::Responder, Role::Compliance] {
        assert_refused!(accounts::add_role(ledger, &root, "ines", &role(reading)).await, Error::Forbidden(_));
    }
    let proposed = approvals::propose_role(ledger, &root, "ines", &role(Role::Auditor)).await.unwrap();
    assert_eq!((proposed.invitation.is_some(), proposed.approvers), (false, vec!["dpo".into()]));
    assert_refused!(approvals::propose_role(ledger, &root, "ines", &role(Role::Auditor)).await, Error::Conflict(_));
    assert_eq!(roles_of(&world, "ines").await, []);

    let request = newest_request(&world).await;
    for by in [&root, &world.viewer("aud", &everywhere(Role::Auditor)).await] {
        assert_refused!(approvals::approve(ledger, by, request).await, Error::Forbidden(_));
    }
    let invitation = approvals::approve(ledger, &dpo, request).await.unwrap().unwrap();
    assert_eq!(credentials::invited_name(ledger, invitation.expose()).await.unwrap(), "ines");
    assert_eq!(roles_of(&world, "ines").await, [Role::Auditor]);
    assert_refused!(approvals::approve(ledger, &dpo, request).await, Error::NotFound(_));

    let log = access::reader(ledger, &dpo, ADMIN_LOG).await.unwrap();
    for (person, changes) in [("root", &["requested"][..]), ("dpo", &["given", "invited", "approved"])] {
        let records = log.list(&filter(&[("person", person)]), None, 10).await.unwrap().records;
        assert_eq!(Vec::from_iter(records.iter().map(|one| one.facts.clone().unwrap().change.unwrap())), changes);
    }
    assert_eq!(world.faults().await, []);
}

async fn an_account_that_an_admin_may_hold_is_invited_again_when_it_first_reads(database: Database) {
    let (world, root, dpo) = supervised(database).await;
    let ledger = &world.ledger;
    let kept = approvals::propose_role(ledger, &root, "ines", &role(Role::Member)).await.unwrap().invitation.unwrap();
    credentials::accept_invitation(ledger, kept.expose(), "a hash").await.unwrap();
    approvals::propose_role(ledger, &root, "ines", &role(Role::Auditor)).await.unwrap();
    let kept = approvals::propose_reset(ledger, &root, "ines").await.unwrap().invitation.unwrap();
    let session = credentials::accept_invitation(ledger, kept.expose(), "a hash").await.unwrap();

    let invitation = approvals::approve(ledger, &dpo, newest_request(&world).await).await.unwrap().unwrap();
    assert_refused!(credentials::viewer_for_session(ledger, session.expose()).await, Error::Unauthenticated);
    assert!(credentials::password_of(ledger, "ines").await.unwrap().is_none());

    let session = credentials::accept_invitation(ledger, invitation.expose(), "her hash").await.unwrap();
    approvals::propose_role(ledger, &root, "ines", &role(Role::Responder)).await.unwrap();
    assert!(approvals::approve(ledger, &dpo, newest_request(&world).await).await.unwrap().is_none());
    assert!(credentials::viewer_for_session(ledger, session.expose()).await.is_ok());
}

async fn a_reset_waits_if_the_account_reads_anything(database: Database) {
    let (world, root, dpo) = supervised(database).await;
    let ledger = &world.ledger;
    let token = world.account("reader", &[role(Role::Auditor)]).await;
    let connected = world.viewer("connected", &[role(Role::Member)]).await;
    machines::connect(ledger, &connected, SYSTEM, Secret::ingest_key().unwrap().hash()).await.unwrap();
    world.account("acted", &[role(Role::Member)]).await;
    world.send(json!({"kind": "tool_call", "person": {"subject": "acted", "issuer": ledger.installation()}})).await;
    let linked = world.viewer("linked", &[role(Role::Member)]).await.person().unwrap().identity();
    aliases::link(ledger, &dpo, &linked, &("a@laptop".into(), None)).await.unwrap();
    for name in ["connected", "acted", "linked", "reader"] {
        assert_refused!(accounts::reset(ledger, &root, name).await, Error::Forbidden(_));
        assert!(approvals::propose_reset(ledger, &root, name).await.unwrap().invitation.is_none());
    }
    assert!(credentials::viewer_for_token(ledger, &token).await.is_ok());
    let invitation = approvals::approve(ledger, &dpo, newest_request(&world).await).await.unwrap().unwrap();
    assert_eq!(credentials::invited_name(ledger, invitation.expose()).await.unwrap(), "reader");
    assert_refused!(credentials::viewer_for_token(ledger, &token).await, Error::Unauthenticated);
    assert_refused!(approvals::propose_reset(ledger, &root, "dpo").await, Error::Forbidden(_));
}

async fn getting_rid_of_the_approver_leaves_only_the_command_line(database: Database) {
    let (world, root, _) = supervised(database).await;
    let ledger = &world.ledger;
    let is_shut = async || {
        assert_refused!(
            accounts::add_role(ledger, &root, "puppet", &role(Role::Compliance)).await,
            Error::Forbidden(_)
        );
        let refusal = approvals::propose_role(ledger, &root, "puppet", &role(Role::Compliance)).await.err().unwrap();
        assert!(refusal.to_string().contains("command line"), "{refusal}");
        assert_refused!(approvals::propose_issuer(ledger, &root, corp()).await, Error::Forbidden(_));
    };
    accounts::end_access(ledger, &root, "dpo").await.unwrap();
    is_shut().await;
    accounts::remove_role(ledger, &root, "dpo", Role::Compliance, None).await.unwrap();
    is_shut().await;
    world.account("interim", &[HeldRole { until: Some(time("2026-01-02")), ..role(Role::Compliance) }]).await;
    world.set_clock("2026-01-02");
    is_shut().await;
    assert!(
        accounts::add_role(ledger, &Viewer::operator(), "successor", &role(Role::Compliance)).await.unwrap().is_some()
    );
}

async fn whatever_decides_who_signs_in_as_whom_waits_for_approval(database: Database) {
    let (world, root, dpo) = supervised(database).await;
    let ledger = &world.ledger;
    let stored = async || settings::find::<Issuer>(ledger, "corp").await.unwrap().map(|issuer| json!(issuer));
    assert_refused!(settings::put(ledger, &root, &corp()).await, Error::Forbidden(_));
    approvals::propose_issuer(ledger, &root, corp()).await.unwrap();
    assert_eq!(stored().await, None);
    approvals::approve(ledger, &dpo, newest_request(&world).await).await.unwrap();

    let keys = whosent_tokens::jwt::Jwk::from(ledger.token_signer().verifying_key()).into();
    for (changed, shown) in [
        (Issuer { url: "https://id.root.example".into(), ..corp() }, "new: is at https://id.root.example"),
        (Issuer { keys: Some(keys), ..corp() }, "new: has the fixed keys"),
        (Issuer { client: Some(OidcClient { id: "mine".into(), secret: None }), ..corp() }, "as client mine"),
        (Issuer { human: Some("sub=*".parse().unwrap()), ..corp() }, "new: signs in humans by sub=*"),
        (Issuer { scopes: vec!["all".into()], ..corp() }, "new: is asked for the scopes all"),
        (Issuer { roles: vec!["auditor:sub=root".parse().unwrap()], ..corp() }, "no longer: gives the role auditor"),
    ] {
        assert_eq!(approvals::propose_issuer(ledger, &root, changed).await.unwrap().approvers, ["dpo"]);
        let request = approvals::awaited(ledger, &dpo).await.unwrap().remove(0);
        assert!(request.details.join("\n").contains(shown) && !format!("{request:?}").contains("first"), "{request:?}");
        approvals::reject(ledger, &dpo, request.index).await.unwrap();
        assert_eq!(stored().await, Some(json!(corp())));
    }

    let mut harmless =
        Issuer { client: Some(OidcClient { id: "whosent".into(), secret: Some("next".into()) }), ..corp() };
    harmless.roles.push("member:groups=staff".parse().unwrap());
    assert!(approvals::propose_issuer(ledger, &root, harmless.clone()).await.unwrap().approvers.is_empty());
    assert_eq!(stored().await, Some(json!(harmless)));
    settings::remove::<Issuer>(ledger, &root, "corp").await.unwrap();
    assert_eq!(approvals::propose_issuer(ledger, &root, corp()).await.unwrap().approvers, ["dpo"]);
}

async fn nobody_approves_for_themselves_under_any_name(database: Database) {
    let world = World::new(database).await;
    let ledger = &world.ledger;
    let both = world.viewer("both", &[Role::Admin, Role::Compliance].map(HeldRole::everywhere)).await;
    assert!(approvals::propose_role(ledger, &both, "dpo", &role(Role::Compliance)).await.unwrap().invitation.is_some());
    let twin = world.viewer("twin", &everywhere(Role::Compliance)).await;
    let identity = |viewer: &Viewer| viewer.person().unwrap().identity();
    aliases::link(ledger, &Viewer::operator(), &identity(&both), &identity(&twin)).await.unwrap();

    for held in [role(Role::Responder), HeldRole::everywhere(Role::Admin)] {
        assert_eq!(approvals::propose_role(ledger, &both, "puppet", &held).await.unwrap().approvers, ["dpo"]);
        for by in [&both, &twin] {
            assert_refused!(approvals::approve(ledger, by, newest_request(&world).await).await, Error::Forbidden(_));
        }
    }
    assert_refused!(
        approvals::propose_role(ledger, &both, "dpo", &HeldRole::everywhere(Role::Auditor)).await,
        Error::Forbidden(_)
    );
}

async fn a_request_goes_to_whoever_governs_and_ends_with_time_or_its_admin(database: Database) {
    let (world, root, dpo) = supervised(database).await;
    let ledger = &world.ledger;
    world.add_system("other").await;
    let local = world.viewer("local", &[role(Role::Compliance)]).await;
    assert_eq!(
        approvals::propose_role(ledger, &root, "a", &role(Role::Auditor)).await.unwrap().approvers,
        ["dpo", "local"]
    );
    approvals::reject(ledger, &root, newest_request(&world).await).await.unwrap();

    let elsewhere = HeldRole { system: Some("other".into()), ..role(Role::Auditor) };
    assert_eq!(approvals::propose_role(ledger, &root, "a", &elsewhere).await.unwrap().approvers, ["dpo"]);
    let request = newest_request(&world).await;
    assert!(approvals::awaited(ledger, &local).await.unwrap().is_empty());
    assert_refused!(approvals::approve(ledger, &local, request).await, Error::Forbidden(_));
    assert_refused!(approvals::reject(ledger, &local, request).await, Error::Forbidden(_));
    world.set_clock("2026-01-08");
    assert_refused!(approvals::approve(ledger, &dpo, request).await, Error::NotFound(_));

    approvals::propose_role(ledger, &root, "a", &elsewhere).await.unwrap();
    accounts::remove_role(ledger, &Viewer::operator(), "root", Role::Admin, None).await.unwrap();
    assert_refused!(approvals::approve(ledger, &dpo, newest_request(&world).await).await, Error::Conflict(_));
    assert_eq!(roles_of(&world, "a").await, []);
}

whosent_testkit::on_both_engines!(
    a_reading_role_waits_for_approval_and_its_link_goes_to_the_approver,
    an_account_that_an_admin_may_hold_is_invited_again_when_it_first_reads,
    a_reset_waits_if_the_account_reads_anything,
    getting_rid_of_the_approver_leaves_only_the_command_line,
    whatever_decides_who_signs_in_as_whom_waits_for_approval,
    nobody_approves_for_themselves_under_any_name,
    a_request_goes_to_whoever_governs_and_ends_with_time_or_its_admin,
);

#[tokio::test]
async fn an_admin_with_a_narrow_role_does_not_approve_for_another_admin() {
    let (world, root, _) = supervised(None).await;
    world
        .viewer(
            "narrow",
            &[
                HeldRole::everywhere(Role::Admin),
                HeldRole { system: Some(SYSTEM.into()), ..HeldRole::everywhere(Role::Compliance) },
            ],
        )
        .await;
    accounts::remove_role(&world.ledger, &root, "dpo", Role::Compliance, None).await.unwrap();
    let proposed = approvals::propose_role(&world.ledger, &root, "ines", &HeldRole::everywhere(Role::Auditor)).await;
    assert!(proposed.err().unwrap().to_string().contains("command line"));
}
