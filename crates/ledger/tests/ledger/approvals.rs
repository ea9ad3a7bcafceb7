//! Each road by which an admin could come to read, once somebody else holds `compliance`.

use serde_json::json;
use whosent_ledger::{ADMIN_LOG, Error, HeldRole, Issuer, OidcClient, Role, Secret, Viewer};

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
    world.ledger.awaited_approvals(&Viewer::operator()).await.unwrap()[0].index
}

async fn roles_of(world: &World, name: &str) -> Vec<Role> {
    let accounts = world.ledger.accounts(&Viewer::operator()).await.unwrap();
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
    let (ledger, operator) = (&world.ledger, Viewer::operator());
    for (name, inviter, keeps_password) in [("puppet", &root, false), ("colleague", &operator, true)] {
        let link = ledger.add_role(inviter, name, &role(Role::Member)).await.unwrap().unwrap();
        let session = ledger.accept_invitation(link.expose(), "a hash").await.unwrap();
        let new_link = ledger.add_role(&operator, name, &role(Role::Auditor)).await.unwrap();
        assert_eq!(
            [new_link.is_none(), ledger.viewer_for_session(session.expose()).await.is_ok()],
            [keeps_password; 2]
        );
    }
}

async fn a_reading_role_waits_for_approval_and_its_link_goes_to_the_approver(database: Database) {
    let (world, root, dpo) = supervised(database).await;
    let ledger = &world.ledger;
    for reading in [Role::Auditor, Role::Responder, Role::Compliance] {
        assert_refused!(ledger.add_role(&root, "ines", &role(reading)).await, Error::Forbidden(_));
    }
    let proposed = ledger.propose_role(&root, "ines", &role(Role::Auditor)).await.unwrap();
    assert_eq!((proposed.invitation.is_some(), proposed.approvers), (false, vec!["dpo".into()]));
    assert_refused!(ledger.propose_role(&root, "ines", &role(Role::Auditor)).await, Error::Conflict(_));
    assert_eq!(roles_of(&world, "ines").await, []);

    let request = newest_request(&world).await;
    for by in [&root, &world.viewer("aud", &everywhere(Role::Auditor)).await] {
        assert_refused!(ledger.approve(by, request).await, Error::Forbidden(_));
    }
    let invitation = ledger.approve(&dpo, request).await.unwrap().unwrap();
    assert_eq!(ledger.invited_name(invitation.expose()).await.unwrap(), "ines");
    assert_eq!(roles_of(&world, "ines").await, [Role::Auditor]);
    assert_refused!(ledger.approve(&dpo, request).await, Error::NotFound(_));

    let log = ledger.reader(&dpo, ADMIN_LOG).await.unwrap();
    for (person, changes) in [("root", &["requested"][..]), ("dpo", &["given", "invited", "approved"])] {
        let records = log.list(&filter(&[("person", person)]), None, 10).await.unwrap().records;
        assert_eq!(Vec::from_iter(records.iter().map(|one| one.facts.clone().unwrap().change.unwrap())), changes);
    }
    assert_eq!(world.faults().await, []);
}

async fn an_account_that_an_admin_may_hold_is_invited_again_when_it_first_reads(database: Database) {
    let (world, root, dpo) = supervised(database).await;
    let ledger = &world.ledger;
    let kept = ledger.propose_role(&root, "ines", &role(Role::Member)).await.unwrap().invitation.unwrap();
    ledger.accept_invitation(kept.expose(), "a hash").await.unwrap();
    ledger.propose_role(&root, "ines", &role(Role::Auditor)).await.unwrap();
    let kept = ledger.propose_reset(&root, "ines").await.unwrap().invitation.unwrap();
    let session = ledger.accept_invitation(kept.expose(), "a hash").await.unwrap();

    let invitation = ledger.approve(&dpo, newest_request(&world).await).await.unwrap().unwrap();
    assert_refused!(ledger.viewer_for_session(session.expose()).await, Error::Unauthenticated);
    assert!(ledger.password_of("ines").await.unwrap().is_none());

    let session = ledger.accept_invitation(invitation.expose(), "her hash").await.unwrap();
    ledger.propose_role(&root, "ines", &role(Role::Responder)).await.unwrap();
    assert!(ledger.approve(&dpo, newest_request(&world).await).await.unwrap().is_none());
    assert!(ledger.viewer_for_session(session.expose()).await.is_ok());
}

async fn a_reset_waits_if_the_account_reads_anything(database: Database) {
    let (world, root, dpo) = supervised(database).await;
    let ledger = &world.ledger;
    let token = world.account("reader", &[role(Role::Auditor)]).await;
    let connected = world.viewer("connected", &[role(Role::Member)]).await;
    ledger.connect_machine(&connected, SYSTEM, Secret::ingest_key().unwrap().hash()).await.unwrap();
    world.account("acted", &[role(Role::Member)]).await;
    world.send(json!({"kind": "tool_call", "person": {"subject": "acted", "issuer": ledger.installation()}})).await;
    let linked = world.viewer("linked", &[role(Role::Member)]).await.person().unwrap().identity();
    ledger.link_identities(&dpo, &linked, &("a@laptop".into(), None)).await.unwrap();
    for name in ["connected", "acted", "linked", "reader"] {
        assert_refused!(ledger.reset_account(&root, name).await, Error::Forbidden(_));
        assert!(ledger.propose_reset(&root, name).await.unwrap().invitation.is_none());
    }
    assert!(ledger.viewer_for_token(&token).await.is_ok());
    let invitation = ledger.approve(&dpo, newest_request(&world).await).await.unwrap().unwrap();
    assert_eq!(ledger.invited_name(invitation.expose()).await.unwrap(), "reader");
    assert_refused!(ledger.viewer_for_token(&token).await, Error::Unauthenticated);
    assert_refused!(ledger.propose_reset(&root, "dpo").await, Error::Forbidden(_));
}

async fn getting_rid_of_the_approver_leaves_only_the_command_line(database: Database) {
    let (world, root, _) = supervised(database).await;
    let ledger = &world.ledger;
    let is_shut = async || {
        assert_refused!(ledger.add_role(&root, "puppet", &role(Role::Compliance)).await, Error::Forbidden(_));
        let refusal = ledger.propose_role(&root, "puppet", &role(Role::Compliance)).await.err().unwrap();
        assert!(refusal.to_string().contains("command line"), "{refusal}");
        assert_refused!(ledger.propose_issuer(&root, corp()).await, Error::Forbidden(_));
    };
    ledger.end_access(&root, "dpo").await.unwrap();
    is_shut().await;
    ledger.remove_role(&root, "dpo", Role::Compliance, None).await.unwrap();
    is_shut().await;
    world.account("interim", &[HeldRole { until: Some(time("2026-01-02")), ..role(Role::Compliance) }]).await;
    world.set_clock("2026-01-02");
    is_shut().await;
    assert!(ledger.add_role(&Viewer::operator(), "successor", &role(Role::Compliance)).await.unwrap().is_some());
}

async fn whatever_decides_who_signs_in_as_whom_waits_for_approval(database: Database) {
    let (world, root, dpo) = supervised(database).await;
    let ledger = &world.ledger;
    let stored = async || ledger.setting::<Issuer>("corp").await.unwrap().map(|issuer| json!(issuer));
    assert_refused!(ledger.put_setting(&root, &corp()).await, Error::Forbidden(_));
    ledger.propose_issuer(&root, corp()).await.unwrap();
    assert_eq!(stored().await, None);
    ledger.approve(&dpo, newest_request(&world).await).await.unwrap();

    let keys = whosent_tokens::jwt::Jwk::from(ledger.token_signer().verifying_key()).into();
    for (changed, shown) in [
        (Issuer { url: "https://id.root.example".into(), ..corp() }, "new: is at https://id.root.example"),
        (Issuer { keys: Some(keys), ..corp() }, "new: has the fixed keys"),
        (Issuer { client: Some(OidcClient { id: "mine".into(), secret: None }), ..corp() }, "as client mine"),
        (Issuer { human: Some("sub=*".parse().unwrap()), ..corp() }, "new: signs in humans by sub=*"),
        (Issuer { scopes: vec!["all".into()], ..corp() }, "new: is asked for the scopes all"),
        (Issuer { roles: vec!["auditor:sub=root".parse().unwrap()], ..corp() }, "no longer: gives the role auditor"),
    ] {
        assert_eq!(ledger.propose_issuer(&root, changed).await.unwrap().approvers, ["dpo"]);
        let request = ledger.awaited_approvals(&dpo).await.unwrap().remove(0);
        assert!(request.details.join("\n").contains(shown) && !format!("{request:?}").contains("first"), "{request:?}");
        ledger.reject(&dpo, request.index).await.unwrap();
        assert_eq!(stored().await, Some(json!(corp())));
    }

    let mut harmless =
        Issuer { client: Some(OidcClient { id: "whosent".into(), secret: Some("next".into()) }), ..corp() };
    harmless.roles.push("member:groups=staff".parse().unwrap());
    assert!(ledger.propose_issuer(&root, harmless.clone()).await.unwrap().approvers.is_empty());
    assert_eq!(stored().await, Some(json!(harmless)));
    ledger.remove_setting::<Issuer>(&root, "corp").await.unwrap();
    assert_eq!(ledger.propose_issuer(&root, corp()).await.unwrap().approvers, ["dpo"]);
}

async fn nobody_approves_for_themselves_under_any_name(database: Database) {
    let world = World::new(database).await;
    let ledger = &world.ledger;
    let both = world.viewer("both", &[Role::Admin, Role::Compliance].map(HeldRole::everywhere)).await;
    assert!(ledger.propose_role(&both, "dpo", &role(Role::Compliance)).await.unwrap().invitation.is_some());
    let twin = world.viewer("twin", &everywhere(Role::Compliance)).await;
    let identity = |viewer: &Viewer| viewer.person().unwrap().identity();
    ledger.link_identities(&Viewer::operator(), &identity(&both), &identity(&twin)).await.unwrap();

    for held in [role(Role::Responder), HeldRole::everywhere(Role::Admin)] {
        assert_eq!(ledger.propose_role(&both, "puppet", &held).await.unwrap().approvers, ["dpo"]);
        for by in [&both, &twin] {
            assert_refused!(ledger.approve(by, newest_request(&world).await).await, Error::Forbidden(_));
        }
    }
    assert_refused!(ledger.propose_role(&both, "dpo", &HeldRole::everywhere(Role::Auditor)).await, Error::Forbidden(_));
}

async fn a_request_goes_to_whoever_governs_and_ends_with_time_or_its_admin(database: Database) {
    let (world, root, dpo) = supervised(database).await;
    let ledger = &world.ledger;
    world.add_system("other").await;
    let local = world.viewer("local", &[role(Role::Compliance)]).await;
    assert_eq!(ledger.propose_role(&root, "a", &role(Role::Auditor)).await.unwrap().approvers, ["dpo", "local"]);
    ledger.reject(&root, newest_request(&world).await).await.unwrap();

    let elsewhere = HeldRole { system: Some("other".into()), ..role(Role::Auditor) };
    assert_eq!(ledger.propose_role(&root, "a", &elsewhere).await.unwrap().approvers, ["dpo"]);
    let request = newest_request(&world).await;
    assert!(ledger.awaited_approvals(&local).await.unwrap().is_empty());
    assert_refused!(ledger.approve(&local, request).await, Error::Forbidden(_));
    assert_refused!(ledger.reject(&local, request).await, Error::Forbidden(_));
    world.set_clock("2026-01-08");
    assert_refused!(ledger.approve(&dpo, request).await, Error::NotFound(_));

    ledger.propose_role(&root, "a", &elsewhere).await.unwrap();
    ledger.remove_role(&Viewer::operator(), "root", Role::Admin, None).await.unwrap();
    assert_refused!(ledger.approve(&dpo, newest_request(&world).await).await, Error::Conflict(_));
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
    world.ledger.remove_role(&root, "dpo", Role::Compliance, None).await.unwrap();
    let proposed = world.ledger.propose_role(&root, "ines", &HeldRole::everywhere(Role::Auditor)).await;
    assert!(proposed.err().unwrap().to_string().contains("command line"));
}
