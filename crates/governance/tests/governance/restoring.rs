//! A restore takes back no protection that was given since its backup.

use std::{fs, num::NonZeroU32, path::Path, pin::pin, time::Duration};

use serde_json::{Value, json};
use tempfile::TempDir;
use whosent_evidence::{PartName, Period};
use whosent_governance::{
    AccessRequest, Erasing, Extent, GrantStep, Rules, aliases, erasure, grants, holds, opening, policies, recovery,
    retention,
};
use whosent_identity::{
    Agent, Role, Viewer,
    accounts::{self, credentials},
    machines,
    settings::{self, agent, rules},
    sources,
};
use whosent_log::{AnchorKind, AnchorService, Error, GatewayRules, Policy, SignInRules, Term, backup, loss, macs};
use whosent_store::{self as store, macs::Terms, roles::RoleRow};

use crate::{contents::*, succession::*, support::*};

const QUILLA: &str = "quilla@leaver.example";

fn call_by(subject: &str, session: &str) -> Value {
    json!({"kind": "tool_call", "person": {"subject": subject}, "session": session, "text": "Pay"})
}

fn quilla() -> Erasing {
    Erasing::Person { subject: QUILLA.into(), issuer: None }
}

impl World {
    async fn hold(&self, extent: Extent) -> u64 {
        holds::place(&self.ledger, &Viewer::operator(), SYSTEM, extent, "Vantongeren sues", time("2030-01-01"))
            .await
            .unwrap()
    }

    async fn holds_in_force(&self) -> Vec<(u64, Extent)> {
        let holds = holds::list(&self.ledger, &Viewer::operator(), SYSTEM).await.unwrap().into_iter().rev();
        holds.filter(|(_, hold)| hold.released.is_none()).map(|(index, hold)| (index, hold.extent)).collect()
    }

    /// Returns a session.
    async fn account_with_password(&self, name: &str) -> String {
        let invitation =
            accounts::add_role(&self.ledger, &Viewer::operator(), name, &role(Role::Auditor)).await.unwrap().unwrap();
        let hash = format!("the hash of {name}");
        credentials::accept_invitation(&self.ledger, invitation.expose(), &hash).await.unwrap().expose().into()
    }

    async fn run_retention(&self) {
        assert!(retention::run(&self.ledger, false).await.unwrap().iter().all(Result::is_ok));
    }

    /// Decrypted cases are among what is searched.
    async fn names_quilla(&self) -> bool {
        [files(self), dump(self).await, decrypted(self).await].concat().contains("quilla")
    }

    fn assert_journal_lacks(&self, words: &[&str]) {
        let journal = fs::read_to_string(self.folder.path().join("journal/protections.jsonl")).unwrap().to_lowercase();
        words.iter().for_each(|word| assert!(!journal.contains(word), "{word} in {journal}"));
    }
}

async fn withdrawn_access_stays_withdrawn_and_the_rest_stays(database: Database) {
    let mut world = World::new(database).await;
    let operator = Viewer::operator();
    let ledger = world.ledger.clone();
    let add_key = async |name| sources::add(&ledger, &operator, SYSTEM, name, None).await.unwrap();
    let keys = [add_key("stolen").await, add_key("sound").await];
    let demoted = world.account("demoted", &[role(Role::Auditor), role(Role::Responder)]).await;
    let tokens = [world.account("careless", &[role(Role::Auditor)]).await, demoted.clone()];
    let member = world.viewer("leaver", &[role(Role::Member)]).await;
    let machine_key = whosent_log::Secret::ingest_key().unwrap();
    machines::connect(&ledger, &member, SYSTEM, machine_key.hash()).await.unwrap();
    let session = world.account_with_password("changer").await;
    world.account_with_password("keeper").await;
    let invitation = accounts::add_role(&ledger, &operator, "invitee", &role(Role::Auditor)).await.unwrap().unwrap();
    for name in ["removed", "rekeyed", "untouched"] {
        agent::add(&ledger, &operator, SYSTEM, name, Vec::new()).await.unwrap();
    }
    let identity = |subject: &str| (subject.to_owned(), None);
    for (one, other) in [("wrongly", "linked"), ("rightly", "joined")] {
        aliases::link(&ledger, &operator, &identity(one), &identity(other)).await.unwrap();
    }
    let backup = world.back_up().await;

    sources::revoke(&ledger, &operator, SYSTEM, "stolen").await.unwrap();
    accounts::remove_role(&ledger, &operator, "demoted", Role::Auditor, Some(SYSTEM)).await.unwrap();
    let token = credentials::tokens(&ledger, &operator, "careless").await.unwrap().remove(0);
    credentials::revoke_token(&ledger, &operator, "careless", &token.id).await.unwrap();
    accounts::end_access(&ledger, &operator, "leaver").await.unwrap();
    credentials::change_password(
        &ledger,
        &credentials::viewer_for_session(&ledger, &session).await.unwrap(),
        "another hash",
    )
    .await
    .unwrap();
    credentials::accept_invitation(&ledger, invitation.expose(), "a first hash").await.unwrap();
    settings::remove::<Agent>(&ledger, &operator, "removed").await.unwrap();
    agent::add(&ledger, &operator, SYSTEM, "rekeyed", Vec::new()).await.unwrap();
    aliases::unlink(&ledger, &operator, &identity("wrongly")).await.unwrap();
    world
        .assert_journal_lacks(&["stolen", "demoted", "careless", "leaver", "changer", "hash of", "wrongly", "rekeyed"]);

    // The second time, the journal also has what the first recovery did.
    for _ in 0..2 {
        world.lose_database_and_restore(&backup).await;
        let repeated = world.recover().await.repeated.join("\n");
        assert!(repeated.contains("withdrew the role of demoted as auditor of billing"), "{repeated}");
        let ledger = &world.ledger;
        assert_refused!(sources::for_key(ledger, keys[0].expose()).await, Error::Unauthenticated);
        assert_refused!(sources::for_key(ledger, machine_key.expose()).await, Error::Unauthenticated);
        assert_refused!(credentials::viewer_for_token(ledger, &tokens[0]).await, Error::Unauthenticated);
        assert_refused!(credentials::invited_name(ledger, invitation.expose()).await, Error::Unauthenticated);
        assert!(sources::for_key(ledger, keys[1].expose()).await.is_ok());
        assert_eq!(credentials::viewer_for_token(ledger, &demoted).await.unwrap().roles(), [role(Role::Responder)]);
        assert!(credentials::password_of(ledger, "changer").await.unwrap().is_none());
        assert!(credentials::password_of(ledger, "keeper").await.unwrap().is_some());
        let agents = settings::all::<Agent>(ledger).await.unwrap();
        assert_eq!(Vec::from_iter(agents.iter().map(|agent| &agent.name)), ["untouched"]);
        assert_eq!(aliases::list(ledger, &operator).await.unwrap(), [[identity("joined"), identity("rightly")]]);
        assert_eq!(world.faults().await, []);
    }

    accounts::add_role(&world.ledger, &operator, "demoted", &role(Role::Auditor)).await.unwrap();
    assert!(world.recover().await.repeated.is_empty());
    assert_eq!(credentials::viewer_for_token(&world.ledger, &demoted).await.unwrap().roles().len(), 2);
}

async fn a_sign_out_holds_though_no_log_lost_a_record(database: Database) {
    let mut world = World::new(database).await;
    let session = world.account_with_password("ines").await;
    let backup = world.back_up().await;
    credentials::close_session(&world.ledger, &session).await.unwrap();
    world.lose_database_and_restore(&backup).await;
    loss::require_none(&world.ledger).await.unwrap();
    assert_refused!(credentials::viewer_for_session(&world.ledger, &session).await, Error::Unauthenticated);
}

/// Rows that are written directly stand in for a sign-in at a provider.
async fn a_providers_word_is_asked_for_again_and_admins_stay_supervised(database: Database) {
    let mut world = World::new(database).await;
    let operator = Viewer::operator();
    let token = world.account("dpo", &[role(Role::Member)]).await;
    let mut change = world.ledger.transaction().await.unwrap();
    let account = store::accounts::named(&mut change, "dpo").await.unwrap().unwrap();
    let mapped = RoleRow { role: "auditor".into(), system: None, period: Period::ALL, until: None, is_mapped: true };
    let mac = macs::of(world.ledger.keys(), &Terms::Role { account: account.clone(), role: mapped.clone() });
    store::roles::insert(&mut change, account.id, mapped, mac).await.unwrap();
    change.commit().await.unwrap();
    world.sql("INSERT INTO confirmations (issuer, subject, expires) VALUES ('https://id.example', 'dpo', 0)").await;
    assert_eq!(credentials::viewer_for_token(&world.ledger, &token).await.unwrap().roles().len(), 2);
    let backup = world.back_up().await;
    accounts::add_role(&world.ledger, &operator, "dpo", &role(Role::Compliance)).await.unwrap();
    world.lose_database_and_restore(&backup).await;
    world.recover().await;
    assert_eq!(credentials::viewer_for_token(&world.ledger, &token).await.unwrap().roles(), [role(Role::Member)]);
    assert!(world.sql("SELECT subject FROM confirmations").await.is_empty());
    assert_eq!(world.sql("SELECT id FROM accounts WHERE has_held_compliance = 1").await.len(), 1);
}

async fn a_revoked_grant_opens_nothing(database: Database) {
    let mut world = World::new(database).await;
    let operator = Viewer::operator();
    world.send(json!({"kind": "tool_call", "session": "s", "arguments": 1})).await;
    let responder = world.viewer("oncall", &[role(Role::Responder)]).await;
    let extent = Extent::Session("s".into());
    let request = AccessRequest { extent, reason: "Odd".into(), ticket: "1".into(), seconds: 600, breaks_glass: true };
    let grant = grants::request(&world.ledger, &responder, SYSTEM, request).await.unwrap();
    opening::open_record(&world.ledger, &responder, SYSTEM, 1).await.unwrap();
    let backup = world.back_up().await;
    grants::take_step(&world.ledger, &operator, SYSTEM, grant, GrantStep::Revoked, None).await.unwrap();
    world.lose_database_and_restore(&backup).await;
    world.recover().await;
    assert_refused!(opening::open_record(&world.ledger, &responder, CLOSED, 1).await, Error::Conflict(_));
    assert!(grants::list(&world.ledger, &operator, SYSTEM).await.unwrap().is_empty());
}

async fn holds_and_the_erasures_behind_them_are_made_again(database: Database) {
    let mut world = World::new(database).await;
    let operator = Viewer::operator();
    let events =
        [call_by(QUILLA, "hers"), call_by("bob", "disputed"), call_by("bob", "free"), call_by("bob", "settled")];
    world.send(json!(events)).await;
    let policy = Policy::default().with_term(PartName::Summary, Term::Days(3));
    policies::set(&world.ledger, &operator, SYSTEM, policy, None).await.unwrap();
    let settled = world.hold(Extent::Session("settled".into())).await;
    let backup = world.back_up().await;

    let extents = [Extent::Person(QUILLA.into()), Extent::Session("disputed".into())];
    for extent in extents.clone() {
        world.hold(extent).await;
    }
    for released in [settled, world.hold(Extent::SYSTEM).await] {
        holds::review(&world.ledger, &operator, SYSTEM, released, None).await.unwrap();
    }
    for erasing in [quilla(), Erasing::Records(vec![2])] {
        assert_eq!(
            erasure::erase(&world.ledger, &operator, SYSTEM, erasing, "Asked").await.unwrap().postponed.len(),
            1
        );
    }
    world.assert_journal_lacks(&["quilla", "disputed", "vantongeren"]);
    world.lose_database_and_restore(&backup).await;
    world.recover().await;
    assert!(world.recover().await.repeated.is_empty());

    let (holds, held): (Vec<u64>, Vec<Extent>) = world.holds_in_force().await.into_iter().unzip();
    assert_eq!(held, extents);
    assert_eq!(erasure::queued(&world.ledger, &operator, SYSTEM).await.unwrap().len(), 2);
    world.set_clock("2026-01-10");
    world.run_retention().await;
    let closed = world.closed().await;
    for (index, is_kept) in [(1, true), (2, true), (3, false), (4, false)] {
        assert_eq!(closed.record(index).await.unwrap().summary.is_some(), is_kept, "{index}");
    }

    for hold in holds {
        holds::review(&world.ledger, &operator, SYSTEM, hold, None).await.unwrap();
    }
    world.run_retention().await;
    assert!(!world.names_quilla().await && closed.record(2).await.unwrap().facts.is_none());
    assert_eq!(world.faults().await, []);
}

async fn a_hold_on_records_that_were_lost_covers_everything_until_it_is_reviewed(database: Database) {
    let mut world = World::new(database).await;
    let backup = world.back_up().await;
    world.send(call_by(QUILLA, "hers")).await;
    world.hold(Extent::Person(QUILLA.into())).await;
    world.lose_database_and_restore(&backup).await;
    world.recover().await;
    let [(_, hold)] = &holds::list(&world.ledger, &Viewer::operator(), SYSTEM).await.unwrap()[..] else {
        panic!("one hold")
    };
    assert!(hold.extent == Extent::SYSTEM && hold.is_overdue(world.ledger.now()));
}

async fn the_newest_policy_and_the_anchors_are_in_force_again(database: Database) {
    let mut world = World::new(database).await;
    let operator = Viewer::operator();
    let backup = world.back_up().await;
    let mut policy = Policy::default();
    for days in [10, 300] {
        policy = policy.with_term(PartName::Detail, Term::Days(days));
        policy.rules = Rules { personal_patterns: vec!["Vantongeren".into()], ..Rules::default() };
        policies::set(&world.ledger, &operator, SYSTEM, policy.clone(), None).await.unwrap();
    }
    for (name, port) in [("kept", 1), ("dropped", 2), ("kept", 3)] {
        let service = AnchorService::new(name, &format!("http://127.0.0.1:{port}"), AnchorKind::Rekor(None), None);
        settings::put(&world.ledger, &operator, &service).await.unwrap();
    }
    settings::remove::<AnchorService>(&world.ledger, &operator, "dropped").await.unwrap();
    world.assert_journal_lacks(&["vantongeren"]);
    world.lose_database_and_restore(&backup).await;
    world.recover().await;
    assert_eq!(policies::list(&world.ledger, &operator, SYSTEM).await.unwrap()[0].1.policy, policy);
    let anchors = settings::all::<AnchorService>(&world.ledger).await.unwrap();
    assert_eq!(Vec::from_iter(anchors.iter().map(|service| &service.url)), ["http://127.0.0.1:3"]);
}

/// Whether a backup into that folder has written its first row, and so has its snapshot.
fn is_copying(folder: &Path) -> bool {
    fs::read_dir(folder).unwrap().any(|entry| entry.unwrap().path().join("work/whosent.db-journal").exists())
}

async fn an_erasure_during_a_backup_holds_even_without_the_journal(database: Database) {
    let mut world = World::new(database).await;
    let operator = Viewer::operator();
    world.send(call_by(QUILLA, "hers")).await;
    let backup = TempDir::new().unwrap();
    let ledger = world.ledger.clone();
    let file = backup.path().join("copy");
    let mut backing_up = pin!(backup::create(&ledger, &file));
    // The backup moves only when it is polled. Setting its file up also makes a journal, for a moment.
    let mut sightings = 0;
    while sightings < 25 {
        assert!(sightings > 0 || futures::poll!(&mut backing_up).is_pending());
        tokio::time::sleep(Duration::from_millis(20)).await;
        sightings = if is_copying(backup.path()) { sightings + 1 } else { 0 };
    }
    // On SQLite it says that the backup keeps the write-ahead log from being emptied.
    let erased = erasure::erase(&ledger, &operator, SYSTEM, quilla(), "Asked").await;
    assert!(matches!(erased, Ok(_) | Err(Error::Conflict(_))) && world.record(1).await.person.is_none());
    backing_up.await.unwrap();

    world.lose_journal();
    world.lose_database_and_restore(&backup).await;
    assert!(world.names_quilla().await, "the snapshot is from before the erasure");
    assert!(loss::require_none(&world.ledger,).await.unwrap_err().to_string().contains("whosent recover"));
    world.recover().await;
    loss::require_none(&world.ledger).await.unwrap();
    assert!(!world.names_quilla().await);
    assert_eq!(world.faults().await, []);
}

whosent_testkit::on_both_engines!(
    the_gateways_rules_are_set_again,
    the_rules_for_signing_in_are_set_again,
    a_hold_on_a_person_never_comes_back_narrower,
    withdrawn_access_stays_withdrawn_and_the_rest_stays,
    a_sign_out_holds_though_no_log_lost_a_record,
    a_providers_word_is_asked_for_again_and_admins_stay_supervised,
    a_revoked_grant_opens_nothing,
    holds_and_the_erasures_behind_them_are_made_again,
    a_hold_on_records_that_were_lost_covers_everything_until_it_is_reviewed,
    the_newest_policy_and_the_anchors_are_in_force_again,
    an_erasure_during_a_backup_holds_even_without_the_journal,
);

async fn the_rules_for_signing_in_are_set_again(database: Database) {
    let mut world = World::new(database).await;
    let backup = world.back_up().await;
    for name in ["first", "second"] {
        let rules = SignInRules { emergency_account: Some(name.into()), ..SignInRules::default() };
        settings::put(&world.ledger, &Viewer::operator(), &rules).await.unwrap();
    }
    world.lose_database_and_restore(&backup).await;
    world.recover().await;
    let rules = settings::find::<SignInRules>(&world.ledger, SignInRules::KEY).await.unwrap();
    assert_eq!(rules.unwrap().emergency_account.as_deref(), Some("second"));
}

async fn the_gateways_rules_are_set_again(database: Database) {
    let mut world = World::new(database).await;
    let operator = Viewer::operator();
    let backup = world.back_up().await;
    for rate in [9, 5] {
        let system = SYSTEM.into();
        let requests_per_minute = NonZeroU32::new(rate);
        let rules =
            GatewayRules { system, registered_agents_only: true, requests_per_minute, allows_undirected: false };
        rules::put(&world.ledger, &operator, &rules).await.unwrap();
    }
    world.lose_database_and_restore(&backup).await;
    world.recover().await;
    let rules = rules::of_system(&world.ledger, SYSTEM).await.unwrap();
    assert_eq!((rules.registered_agents_only, rules.rate().get()), (true, 5));
}

async fn a_hold_on_a_person_never_comes_back_narrower(database: Database) {
    let mut world = World::new(database).await;
    let operator = Viewer::operator();
    world.send(call_by("known", "first")).await;
    let backup = world.back_up().await;
    world.send(call_by("new", "second")).await;
    aliases::link(&world.ledger, &operator, &("known".into(), None), &("new".into(), None)).await.unwrap();
    world.hold(Extent::Person("new".into())).await;
    world.lose_database_and_restore(&backup).await;
    world.recover().await;
    assert_eq!(Vec::from_iter(world.holds_in_force().await.into_iter().map(|(_, extent)| extent)), [Extent::SYSTEM]);
}

#[tokio::test]
async fn recovering_from_no_loss_signs_nobody_out() {
    let world = World::new(None).await;
    let session = world.account_with_password("ines").await;
    recovery::recover(&world.ledger, &Viewer::operator()).await.unwrap();
    assert!(credentials::viewer_for_session(&world.ledger, &session).await.is_ok());
}
