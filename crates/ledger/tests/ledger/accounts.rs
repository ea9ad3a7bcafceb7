use whosent_evidence::Period;
use whosent_ledger::{ADMIN_LOG, Error, HeldRole, Role, Viewer};

use crate::support::*;

async fn nobody_changes_their_own_roles_or_account(database: Database) {
    let world = World::new(database).await;
    let (ledger, admin) = (&world.ledger, world.viewer("ada", &[HeldRole::everywhere(Role::Admin)]).await);
    for own in ["ada", " ADA "] {
        assert_refused!(ledger.add_role(&admin, own, &role(Role::Auditor)).await, Error::Forbidden(_));
        assert_refused!(ledger.remove_role(&admin, own, Role::Admin, None).await, Error::Forbidden(_));
        assert_refused!(ledger.reset_account(&admin, own).await, Error::Forbidden(_));
    }
    assert_eq!(ledger.accounts(&admin).await.unwrap()[0].roles, [HeldRole::everywhere(Role::Admin)]);
}

async fn a_change_of_roles_is_recorded_and_a_refused_one_is_not(database: Database) {
    let world = World::new(database).await;
    let (ledger, admin) = (&world.ledger, world.viewer("ada", &[HeldRole::everywhere(Role::Admin)]).await);
    let held = role_for(Role::Auditor, period("2026-01-01", "2026-04-01"));
    assert!(ledger.add_role(&admin, "bob", &held).await.unwrap().is_some());
    assert_refused!(ledger.add_role(&admin, "bob", &held).await, Error::Conflict(_));
    for senseless in [
        HeldRole { role: Role::Admin, ..held.clone() },
        HeldRole { period: Period { from: held.period.to, to: held.period.from }, ..held.clone() },
        HeldRole { until: Some(ledger.now()), ..held.clone() },
    ] {
        assert_refused!(ledger.add_role(&admin, "bob", &senseless).await, Error::Invalid(_));
    }
    let log = ledger.reader(&admin, ADMIN_LOG).await.unwrap();
    let records = log.list(&filter(&[("person", "ada")]), None, 10).await.unwrap().records;
    assert_eq!(Vec::from_iter(records.iter().map(|record| &record.header.kind)), ["role", "account"]);
    assert_eq!(world.faults().await, []);
}

async fn a_token_is_its_holders_alone_and_ends_when_revoked_or_old(database: Database) {
    let world = World::new(database).await;
    let (ledger, admin) = (&world.ledger, world.viewer("ada", &[HeldRole::everywhere(Role::Admin)]).await);
    let first = world.account("bob", &[role(Role::Auditor)]).await;
    let bob = ledger.viewer_for_token(&first).await.unwrap();
    assert_refused!(ledger.add_token(&admin, "bob").await, Error::Forbidden(_));
    assert_refused!(ledger.viewer_for_session(&first).await, Error::Unauthenticated);

    let id = ledger.tokens(&bob, "bob").await.unwrap().remove(0).id;
    let second = ledger.add_token(&bob, "bob").await.unwrap();
    ledger.revoke_token(&bob, "bob", &id).await.unwrap();
    assert_refused!(ledger.viewer_for_token(&first).await, Error::Unauthenticated);
    assert!(ledger.viewer_for_token(second.expose()).await.is_ok());
    world.set_clock("2027-01-01");
    assert_refused!(ledger.viewer_for_token(second.expose()).await, Error::Unauthenticated);
}

async fn a_request_under_way_during_a_reset_cannot_win_the_account_back(database: Database) {
    let world = World::new(database).await;
    let (ledger, before) = (&world.ledger, world.viewer("bob", &[role(Role::Auditor)]).await);
    let code = ledger.reset_account(&Viewer::operator(), "bob").await.unwrap();
    assert_refused!(ledger.add_token(&before, "bob").await, Error::Unauthenticated);
    assert_refused!(ledger.change_password(&before, "a hash").await, Error::Unauthenticated);
    assert_eq!(ledger.invited_name(code.expose()).await.unwrap(), "bob");
}

async fn a_revoked_ingest_key_stays_dead_when_its_source_gets_another(database: Database) {
    let world = World::new(database).await;
    let (ledger, by) = (&world.ledger, Viewer::operator());
    let old = ledger.add_source(&by, SYSTEM, "hook", None).await.unwrap();
    assert_refused!(ledger.add_source(&by, SYSTEM, "hook", None).await, Error::Conflict(_));
    ledger.revoke_source(&by, SYSTEM, "hook").await.unwrap();
    assert_eq!(Vec::from_iter(ledger.sources(&by, SYSTEM).await.unwrap().iter().map(|it| it.revoked)), [false, true]);
    let new = ledger.add_source(&by, SYSTEM, "hook", None).await.unwrap();
    assert_refused!(ledger.source_for_key(old.expose()).await, Error::Unauthenticated);
    assert!(ledger.source_for_key(new.expose()).await.is_ok());
}

async fn a_name_that_is_taken_reserved_or_unfit_for_a_url_is_refused(database: Database) {
    let world = World::new(database).await;
    let (ledger, by) = (&world.ledger, Viewer::operator());
    assert_refused!(ledger.add_system(&by, SYSTEM, None).await, Error::Conflict(_));
    for name in ["", ADMIN_LOG, "a/b", "a b", "..", &"a".repeat(65)] {
        assert_refused!(ledger.add_system(&by, name, None).await, Error::Invalid(_));
    }
    for name in ["import", "Whosent"] {
        assert_refused!(ledger.add_source(&by, SYSTEM, name, None).await, Error::Invalid(_));
    }
}

async fn a_machines_key_ends_when_its_members_role_runs_out(database: Database) {
    let (world, key) = (World::new(database).await, whosent_ledger::Secret::ingest_key().unwrap());
    let until_march = whosent_ledger::HeldRole { until: Some(time("2026-03-01")), ..role(Role::Member) };
    world.ledger.connect_machine(&world.viewer("bo", &[until_march]).await, SYSTEM, key.hash()).await.unwrap();
    assert!(world.ledger.source_for_key(key.expose()).await.is_ok());
    world.set_clock("2026-03-01");
    assert_refused!(world.ledger.source_for_key(key.expose()).await, Error::Unauthenticated);
}

async fn only_one_setup_link_makes_an_account_and_only_within_a_day(database: Database) {
    let world = World::new(database).await;
    let offer = async || world.ledger.offer_setup().await.unwrap();
    let stale = offer().await.unwrap();
    world.set_clock("2026-01-02");
    let (first, second) = (offer().await.unwrap(), offer().await.unwrap());
    for code in [stale.expose(), "whosent_setup_0"] {
        assert_refused!(world.ledger.add_first_account(code, "eve", true).await, Error::NotFound(_));
    }
    world.ledger.add_first_account(first.expose(), "Ada", false).await.unwrap();
    assert_refused!(world.ledger.add_first_account(second.expose(), "eve", true).await, Error::NotFound(_));
    let accounts = world.ledger.accounts(&Viewer::operator()).await.unwrap();
    let admin = whosent_ledger::HeldRole::everywhere(Role::Admin);
    assert_eq!(
        accounts.into_iter().map(|one| (one.name, one.roles)).collect::<Vec<_>>(),
        [("ada".into(), vec![admin])]
    );
    assert!(offer().await.is_none());
}

whosent_testkit::on_both_engines!(
    a_machines_key_ends_when_its_members_role_runs_out,
    only_one_setup_link_makes_an_account_and_only_within_a_day,
    nobody_changes_their_own_roles_or_account,
    a_change_of_roles_is_recorded_and_a_refused_one_is_not,
    a_token_is_its_holders_alone_and_ends_when_revoked_or_old,
    a_request_under_way_during_a_reset_cannot_win_the_account_back,
    a_revoked_ingest_key_stays_dead_when_its_source_gets_another,
    a_name_that_is_taken_reserved_or_unfit_for_a_url_is_refused,
);
