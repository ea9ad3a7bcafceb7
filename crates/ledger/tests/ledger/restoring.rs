//! A restore takes back no protection that was given since its backup.

use std::{fs, num::NonZeroU32, path::Path, pin::pin, time::Duration};

use serde_json::{Value, json};
use tempfile::TempDir;
use whosent_evidence::PartName;
use whosent_ledger::{
    AccessRequest, Agent, AnchorService, Erasing, Error, Extent, GatewayRules, GrantStep, Policy, Role, Rules, Term,
    Viewer, Vouching,
};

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
        self.ledger
            .place_hold(&Viewer::operator(), SYSTEM, extent, "Vantongeren sues", time("2030-01-01"))
            .await
            .unwrap()
    }

    async fn holds_in_force(&self) -> Vec<(u64, Extent)> {
        let holds = self.ledger.holds(&Viewer::operator(), SYSTEM).await.unwrap().into_iter().rev();
        holds.filter(|(_, hold)| hold.released.is_none()).map(|(index, hold)| (index, hold.extent)).collect()
    }

    /// Returns a session.
    async fn account_with_password(&self, name: &str) -> String {
        let invitation = self.ledger.add_role(&Viewer::operator(), name, &role(Role::Auditor)).await.unwrap().unwrap();
        let hash = format!("the hash of {name}");
        self.ledger.accept_invitation(invitation.expose(), &hash).await.unwrap().expose().into()
    }

    async fn run_retention(&self) {
        assert!(self.ledger.run_retention(false).await.unwrap().iter().all(Result::is_ok));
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
    let (mut world, operator) = (World::new(database).await, Viewer::operator());
    let ledger = world.ledger.clone();
    let add_key = async |name| ledger.add_source(&operator, SYSTEM, name, None).await.unwrap();
    let keys = [add_key("stolen").await, add_key("sound").await];
    let demoted = world.account("demoted", &[role(Role::Auditor), role(Role::Responder)]).await;
    let tokens = [world.account("careless", &[role(Role::Auditor)]).await, demoted.clone()];
    let member = world.viewer("leaver", &[role(Role::Member)]).await;
    let machine_key = whosent_ledger::Secret::ingest_key().unwrap();
    ledger.connect_machine(&member, SYSTEM, machine_key.hash()).await.unwrap();
    let session = world.account_with_password("changer").await;
    world.account_with_password("keeper").await;
    let invitation = ledger.add_role(&operator, "invitee", &role(Role::Auditor)).await.unwrap().unwrap();
    for name in ["removed", "rekeyed", "untouched"] {
        ledger.add_agent(&operator, SYSTEM, name, Vec::new()).await.unwrap();
    }
    let identity = |subject: &str| (subject.to_owned(), None);
    for (one, other) in [("wrongly", "linked"), ("rightly", "joined")] {
        ledger.link_identities(&operator, &identity(one), &identity(other)).await.unwrap();
    }
    let backup = world.back_up().await;

    ledger.revoke_source(&operator, SYSTEM, "stolen").await.unwrap();
    ledger.remove_role(&operator, "demoted", Role::Auditor, Some(SYSTEM)).await.unwrap();
    let token = ledger.tokens(&operator, "careless").await.unwrap().remove(0);
    ledger.revoke_token(&operator, "careless", &token.id).await.unwrap();
    ledger.end_access(&operator, "leaver").await.unwrap();
    ledger.change_password(&ledger.viewer_for_session(&session).await.unwrap(), "another hash").await.unwrap();
    ledger.accept_invitation(invitation.expose(), "a first hash").await.unwrap();
    ledger.remove_setting::<Agent>(&operator, "removed").await.unwrap();
    ledger.add_agent(&operator, SYSTEM, "rekeyed", Vec::new()).await.unwrap();
    ledger.unlink_identity(&operator, &identity("wrongly")).await.unwrap();
    world
        .assert_journal_lacks(&["stolen", "demoted", "careless", "leaver", "changer", "hash of", "wrongly", "rekeyed"]);

    // The second time, the journal also has what the first recovery did.
    for _ in 0..2 {
        world.lose_database_and_restore(&backup).await;
        let repeated = world.recover().await.repeated.join("\n");
        assert!(repeated.contains("withdrew the role of demoted as auditor of billing"), "{repeated}");
        let ledger = &world.ledger;
        assert_refused!(ledger.source_for_key(keys[0].expose()).await, Error::Unauthenticated);
        assert_refused!(ledger.source_for_key(machine_key.expose()).await, Error::Unauthenticated);
        assert_refused!(ledger.viewer_for_token(&tokens[0]).await, Error::Unauthenticated);
        assert_refused!(ledger.invited_name(invitation.expose()).await, Error::Unauthenticated);
        assert!(ledger.source_for_key(keys[1].expose()).await.is_ok());
        assert_eq!(ledger.viewer_for_token(&demoted).await.unwrap().roles(), [role(Role::Responder)]);
        assert!(ledger.password_of("changer").await.unwrap().is_none());
        assert!(ledger.password_of("keeper").await.unwrap().is_some());
        let agents = ledger.settings::<Agent>().await.unwrap();
        assert_eq!(Vec::from_iter(agents.iter().map(|agent| &agent.name)), ["untouched"]);
        assert_eq!(ledger.aliases(&operator).await.unwrap(), [[identity("joined"), identity("rightly")]]);
        assert_eq!(world.faults().await, []);
    }

    world.ledger.add_role(&operator, "demoted", &role(Role::Auditor)).await.unwrap();
    assert!(world.recover().await.repeated.is_empty());
    assert_eq!(world.ledger.viewer_for_token(&demoted).await.unwrap().roles().len(), 2);
}

async fn a_sign_out_holds_though_no_log_lost_a_record(database: Database) {
    let mut world = World::new(database).await;
    let session = world.account_with_password("ines").await;
    let backup = world.back_up().await;
    world.ledger.close_session(&session).await.unwrap();
    world.lose_database_and_restore(&backup).await;
    world.ledger.require_no_loss().await.unwrap();
    assert_refused!(world.ledger.viewer_for_session(&session).await, Error::Unauthenticated);
}

/// Rows that are written directly stand in for a sign-in at a provider.
async fn a_providers_word_is_asked_for_again_and_admins_stay_supervised(database: Database) {
    let (mut world, operator) = (World::new(database).await, Viewer::operator());
    let token = world.account("dpo", &[role(Role::Member)]).await;
    world.sql("INSERT INTO roles (account, role, mapped) SELECT id, 'auditor', 1 FROM accounts").await;
    world.sql("INSERT INTO confirmations (issuer, subject, expires) VALUES ('https://id.example', 'dpo', 0)").await;
    assert_eq!(world.ledger.viewer_for_token(&token).await.unwrap().roles().len(), 2);
    let backup = world.back_up().await;
    world.ledger.add_role(&operator, "dpo", &role(Role::Compliance)).await.unwrap();
    world.lose_database_and_restore(&backup).await;
    world.recover().await;
    assert_eq!(world.ledger.viewer_for_token(&token).await.unwrap().roles(), [role(Role::Member)]);
    assert!(world.sql("SELECT subject FROM confirmations").await.is_empty());
    assert_eq!(world.sql("SELECT id FROM accounts WHERE has_held_compliance = 1").await.len(), 1);
}

async fn a_revoked_grant_opens_nothing(database: Database) {
    let (mut world, operator) = (World::new(database).await, Viewer::operator());
    world.send(json!({"kind": "tool_call", "session": "s", "arguments": 1})).await;
    let responder = world.viewer("oncall", &[role(Role::Responder)]).await;
    let extent = Extent::Session("s".into());
    let request = AccessRequest { extent, reason: "Odd".into(), ticket: "1".into(), seconds: 600, breaks_glass: true };
    let grant = world.ledger.request_access(&responder, SYSTEM, request).await.unwrap();
    world.ledger.open_record(&responder, SYSTEM, 1).await.unwrap();
    let backup = world.back_up().await;
    world.ledger.take_grant_step(&operator, SYSTEM, grant, GrantStep::Revoked, None).await.unwrap();
    world.lose_database_and_restore(&backup).await;
    world.recover().await;
    assert_refused!(world.ledger.open_record(&responder, CLOSED, 1).await, Error::Conflict(_));
    assert!(world.ledger.grants(&operator, SYSTEM).await.unwrap().is_empty());
}

async fn holds_and_the_erasures_behind_them_are_made_again(database: Database) {
    let (mut world, operator) = (World::new(database).await, Viewer::operator());
    let events =
        [call_by(QUILLA, "hers"), call_by("bob", "disputed"), call_by("bob", "free"), call_by("bob", "settled")];
    world.send(json!(events)).await;
    let policy = Policy::default().with_term(PartName::Summary, Term::Days(3));
    world.ledger.set_policy(&operator, SYSTEM, policy, None).await.unwrap();
    let settled = world.hold(Extent::Session("settled".into())).await;
    let backup = world.back_up().await;

    let extents = [Extent::Person(QUILLA.into()), Extent::Session("disputed".into())];
    for extent in extents.clone() {
        world.hold(extent).await;
    }
    for released in [settled, world.hold(Extent::SYSTEM).await] {
        world.ledger.review_hold(&operator, SYSTEM, released, None).await.unwrap();
    }
    for erasing in [quilla(), Erasing::Records(vec![2])] {
        assert_eq!(world.ledger.erase(&operator, SYSTEM, erasing, "Asked").await.unwrap().postponed.len(), 1);
    }
    world.assert_journal_lacks(&["quilla", "disputed", "vantongeren"]);
    world.lose_database_and_restore(&backup).await;
    world.recover().await;
    assert!(world.recover().await.repeated.is_empty());

    let (holds, held): (Vec<u64>, Vec<Extent>) = world.holds_in_force().await.into_iter().unzip();
    assert_eq!(held, extents);
    assert_eq!(world.ledger.queued_erasures(&operator, SYSTEM).await.unwrap().len(), 2);
    world.set_clock("2026-01-10");
    world.run_retention().await;
    let closed = world.closed().await;
    for (index, is_kept) in [(1, true), (2, true), (3, false), (4, false)] {
        assert_eq!(closed.record(index).await.unwrap().summary.is_some(), is_kept, "{index}");
    }

    for hold in holds {
        world.ledger.review_hold(&operator, SYSTEM, hold, None).await.unwrap();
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
    let [(_, hold)] = &world.ledger.holds(&Viewer::operator(), SYSTEM).await.unwrap()[..] else { panic!("one hold") };
    assert!(hold.extent == Extent::SYSTEM && hold.is_overdue(world.ledger.now()));
}

async fn the_newest_policy_and_the_anchors_are_in_force_again(database: Database) {
    let (mut world, operator) = (World::new(database).await, Viewer::operator());
    let backup = world.back_up().await;
    let mut policy = Policy::default();
    for days in [10, 300] {
        policy = policy.with_term(PartName::Detail, Term::Days(days));
        policy.rules = Rules { personal_patterns: vec!["Vantongeren".into()], ..Rules::default() };
        world.ledger.set_policy(&operator, SYSTEM, policy.clone(), None).await.unwrap();
    }
    for (name, port) in [("kept", 1), ("dropped", 2), ("kept", 3)] {
        let service = AnchorService::new(name, &format!("http://127.0.0.1:{port}"), Vouching::Rekor(None), None);
        world.ledger.put_setting(&operator, &service).await.unwrap();
    }
    world.ledger.remove_setting::<AnchorService>(&operator, "dropped").await.unwrap();
    world.assert_journal_lacks(&["vantongeren"]);
    world.lose_database_and_restore(&backup).await;
    world.recover().await;
    assert_eq!(world.ledger.policies(&operator, SYSTEM).await.unwrap()[0].1.policy, policy);
    let anchors = world.ledger.settings::<AnchorService>().await.unwrap();
    assert_eq!(Vec::from_iter(anchors.iter().map(|service| &service.url)), ["http://127.0.0.1:3"]);
}

/// Whether a backup into that folder has written its first row, and so has its snapshot.
fn is_copying(folder: &Path) -> bool {
    fs::read_dir(folder).unwrap().any(|entry| entry.unwrap().path().join("whosent.db-journal").exists())
}

async fn an_erasure_during_a_backup_holds_even_without_the_journal(database: Database) {
    let (mut world, operator) = (World::new(database).await, Viewer::operator());
    world.send(call_by(QUILLA, "hers")).await;
    let (backup, ledger) = (TempDir::new().unwrap(), world.ledger.clone());
    let file = backup.path().join("copy");
    let mut backing_up = pin!(ledger.back_up(&operator, &file));
    // The backup moves only when it is polled. Setting its file up also makes a journal, for a moment.
    let mut sightings = 0;
    while sightings < 25 {
        assert!(sightings > 0 || futures::poll!(&mut backing_up).is_pending());
        tokio::time::sleep(Duration::from_millis(20)).await;
        sightings = if is_copying(backup.path()) { sightings + 1 } else { 0 };
    }
    // On SQLite it says that the backup keeps the write-ahead log from being emptied.
    let erased = ledger.erase(&operator, SYSTEM, quilla(), "Asked").await;
    assert!(matches!(erased, Ok(_) | Err(Error::Conflict(_))) && world.record(1).await.person.is_none());
    backing_up.await.unwrap();

    world.lose_journal();
    world.lose_database_and_restore(&backup).await;
    assert!(world.names_quilla().await, "the snapshot is from before the erasure");
    assert!(world.ledger.require_no_loss().await.unwrap_err().to_string().contains("whosent recover"));
    world.recover().await;
    world.ledger.require_no_loss().await.unwrap();
    assert!(!world.names_quilla().await);
    assert_eq!(world.faults().await, []);
}

whosent_testkit::on_both_engines!(
    the_gateways_rules_are_set_again,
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

async fn the_gateways_rules_are_set_again(database: Database) {
    let (mut world, operator) = (World::new(database).await, Viewer::operator());
    let backup = world.back_up().await;
    for rate in [9, 5] {
        let (system, requests_per_minute) = (SYSTEM.into(), NonZeroU32::new(rate));
        let rules =
            GatewayRules { system, registered_agents_only: true, requests_per_minute, allows_undirected: false };
        world.ledger.put_gateway_rules(&operator, &rules).await.unwrap();
    }
    world.lose_database_and_restore(&backup).await;
    world.recover().await;
    let rules = world.ledger.gateway_rules(SYSTEM).await.unwrap();
    assert_eq!((rules.registered_agents_only, rules.rate().get()), (true, 5));
}

async fn a_hold_on_a_person_never_comes_back_narrower(database: Database) {
    let (mut world, operator) = (World::new(database).await, Viewer::operator());
    world.send(call_by("known", "first")).await;
    let backup = world.back_up().await;
    world.send(call_by("new", "second")).await;
    world.ledger.link_identities(&operator, &("known".into(), None), &("new".into(), None)).await.unwrap();
    world.hold(Extent::Person("new".into())).await;
    world.lose_database_and_restore(&backup).await;
    world.recover().await;
    assert_eq!(Vec::from_iter(world.holds_in_force().await.into_iter().map(|(_, extent)| extent)), [Extent::SYSTEM]);
}

#[tokio::test]
async fn recovering_from_no_loss_signs_nobody_out() {
    let world = World::new(None).await;
    let session = world.account_with_password("ines").await;
    world.ledger.recover(&Viewer::operator()).await.unwrap();
    assert!(world.ledger.viewer_for_session(&session).await.is_ok());
}
