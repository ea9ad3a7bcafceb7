use whosent_evidence::Period;
use whosent_governance::read::access;
use whosent_identity::{
    HeldRole, Role, Viewer,
    accounts::{self, credentials, first_account},
    machines, sources, systems,
};
use whosent_log::{ADMIN_LOG, Error};

use crate::support::*;

async fn nobody_changes_their_own_roles_or_account(database: Database) {
    let world = World::new(database).await;
    let ledger = &world.ledger;
    let admin = world.viewer("ada", &[HeldRole::everywhere(Role::Admin)]).await;
    for own in ["ada", " ADA "] {
        assert_refused!(accounts::add_role(ledger, &admin, own, &role(Role::Auditor)).await, Error::Forbidden(_));
        assert_refused!(accounts::remove_role(ledger, &admin, own, Role::Admin, None).await, Error::Forbidden(_));
        assert_refused!(accounts::reset(ledger, &admin, own).await, Error::Forbidden(_));
    }
    assert_eq!(accounts::list(ledger, &admin).await.unwrap()[0].roles, [HeldRole::everywhere(Role::Admin)]);
}

async fn a_change_of_roles_is_recorded_and_a_refused_one_is_not(database: Database) {
    let world = World::new(database).await;
    let ledger = &world.ledger;
    let admin = world.viewer("ada", &[HeldRole::everywhere(Role::Admin)]).await;
    let held = role_for(Role::Auditor, period("2026-01-01", "2026-04-01"));
    assert!(accounts::add_role(ledger, &admin, "bob", &held).await.unwrap().is_some());
    assert_refused!(accounts::add_role(ledger, &admin, "bob", &held).await, Error::Conflict(_));
    for senseless in [
        HeldRole { role: Role::Admin, ..held.clone() },
        HeldRole { period: Period { from: held.period.to, to: held.period.from }, ..held.clone() },
        HeldRole { until: Some(ledger.now()), ..held.clone() },
    ] {
        assert_refused!(accounts::add_role(ledger, &admin, "bob", &senseless).await, Error::Invalid(_));
    }
    let log = access::reader(ledger, &admin, ADMIN_LOG).await.unwrap();
    let records = log.list(&filter(&[("person", "ada")]), None, 10).await.unwrap().records;
    assert_eq!(Vec::from_iter(records.iter().map(|record| &record.header.kind)), ["role", "account"]);
    assert_eq!(world.faults().await, []);
}

async fn a_token_is_its_holders_alone_and_ends_when_revoked_or_old(database: Database) {
    let world = World::new(database).await;
    let ledger = &world.ledger;
    let admin = world.viewer("ada", &[HeldRole::everywhere(Role::Admin)]).await;
    let first = world.account("bob", &[role(Role::Auditor)]).await;
    let bob = credentials::viewer_for_token(ledger, &first).await.unwrap();
    assert_refused!(credentials::add_token(ledger, &admin, "bob").await, Error::Forbidden(_));
    assert_refused!(credentials::viewer_for_session(ledger, &first).await, Error::Unauthenticated);

    let id = credentials::tokens(ledger, &bob, "bob").await.unwrap().remove(0).id;
    let second = credentials::add_token(ledger, &bob, "bob").await.unwrap();
    credentials::revoke_token(ledger, &bob, "bob", &id).await.unwrap();
    assert_refused!(credentials::viewer_for_token(ledger, &first).await, Error::Unauthenticated);
    assert!(credentials::viewer_for_token(ledger, second.expose()).await.is_ok());
    world.set_clock("2027-01-01");
    assert_refused!(credentials::viewer_for_token(ledger, second.expose()).await, Error::Unauthenticated);
}

async fn a_request_under_way_during_a_reset_cannot_win_the_account_back(database: Database) {
    let world = World::new(database).await;
    let ledger = &world.ledger;
    let before = world.viewer("bob", &[role(Role::Auditor)]).await;
    let code = accounts::reset(ledger, &Viewer::operator(), "bob").await.unwrap();
    assert_refused!(credentials::add_token(ledger, &before, "bob").await, Error::Unauthenticated);
    assert_refused!(credentials::change_password(ledger, &before, "a hash").await, Error::Unauthenticated);
    assert_eq!(credentials::invited_name(ledger, code.expose()).await.unwrap(), "bob");
}

async fn a_revoked_ingest_key_stays_dead_when_its_source_gets_another(database: Database) {
    let world = World::new(database).await;
    let ledger = &world.ledger;
    let by = Viewer::operator();
    let old = sources::add(ledger, &by, SYSTEM, "hook", None).await.unwrap();
    assert_refused!(sources::add(ledger, &by, SYSTEM, "hook", None).await, Error::Conflict(_));
    sources::revoke(ledger, &by, SYSTEM, "hook").await.unwrap();
    assert_eq!(
        Vec::from_iter(sources::list(ledger, &by, SYSTEM).await.unwrap().iter().map(|it| it.revoked)),
        [false, true]
    );
    let added = async || sources::list(ledger, &by, SYSTEM).await.unwrap()[1].created;
    let first = added().await;
    world.set_clock("2030-01-02T12:00:00Z");
    let new = sources::add(ledger, &by, SYSTEM, "hook", None).await.unwrap();
    assert_eq!(added().await, first, "a report measures its silence from then");
    assert_refused!(sources::for_key(ledger, old.expose()).await, Error::Unauthenticated);
    assert!(sources::for_key(ledger, new.expose()).await.is_ok());
}

async fn a_name_that_is_taken_reserved_or_unfit_for_a_url_is_refused(database: Database) {
    let world = World::new(database).await;
    let ledger = &world.ledger;
    let by = Viewer::operator();
    assert_refused!(systems::add(ledger, &by, SYSTEM, None).await, Error::Conflict(_));
    for name in ["", ADMIN_LOG, "a/b", "a b", "..", &"a".repeat(65)] {
        assert_refused!(systems::add(ledger, &by, name, None).await, Error::Invalid(_));
    }
    for name in ["import", "Whosent"] {
        assert_refused!(sources::add(ledger, &by, SYSTEM, name, None).await, Error::Invalid(_));
    }
}

async fn a_machines_key_ends_when_its_members_role_runs_out(database: Database) {
    let world = World::new(database).await;
    let key = whosent_log::Secret::ingest_key().unwrap();
    let until_march = whosent_identity::HeldRole { until: Some(time("2026-03-01")), ..role(Role::Member) };
    machines::connect(&world.ledger, &world.viewer("bo", &[until_march]).await, SYSTEM, key.hash()).await.unwrap();
    assert!(sources::for_key(&world.ledger, key.expose()).await.is_ok());
    world.set_clock("2026-03-01");
    assert_refused!(sources::for_key(&world.ledger, key.expose()).await, Error::Unauthenticated);
}

async fn only_one_setup_link_makes_an_account_and_only_within_a_day(database: Database) {
    let world = World::new(database).await;
    let offer = async || first_account::offer_setup(&world.ledger).await.unwrap();
    let stale = offer().await.unwrap();
    world.set_clock("2026-01-02");
    let first = offer().await.unwrap();
    let second = offer().await.unwrap();
    for code in [stale.expose(), "whosent_setup_0"] {
        assert_refused!(first_account::add(&world.ledger, code, "eve", true).await, Error::NotFound(_));
    }
    first_account::add(&world.ledger, first.expose(), "Ada", false).await.unwrap();
    assert_refused!(first_account::add(&world.ledger, second.expose(), "eve", true).await, Error::NotFound(_));
    let accounts = accounts::list(&world.ledger, &Viewer::operator()).await.unwrap();
    let admin = whosent_identity::HeldRole::everywhere(Role::Admin);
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
