//! A database that was restored from before its last checkpoint.

use std::fs;

use serde_json::{Value, json};
use tempfile::TempDir;
use whosent_evidence::{Kind, PartName, Period, verify::verify};
use whosent_governance::{
    BundleOptions, Erasing, ExportFormat, Extent, Reader, Recovery, erasure, holds, policies, read::access, recovery,
    retention,
};
use whosent_identity::{HeldRole, Role, Viewer, accounts::credentials, sources};
use whosent_log::{CheckedBackup, Error, Options, Policy, Term, backup, loss};

use crate::{contents::*, support::*};

pub const CLOSED: &str = "billing~1";

impl World {
    pub async fn back_up(&self) -> TempDir {
        let folder = TempDir::new().unwrap();
        backup::create(&self.ledger, &folder.path().join("copy")).await.unwrap();
        folder
    }

    /// The keys and the journal stay as they are.
    pub async fn lose_database_and_restore(&mut self, backup: &TempDir) {
        self.ledger.close().await;
        match self.database {
            Some(_) => self.database = whosent_testkit::postgres_database(),
            None => fs::remove_file(self.folder.path().join("whosent.db")).unwrap(),
        }
        let options = || Options::new(self.folder.path(), self.database.clone());
        let checked = CheckedBackup::open(&backup.path().join("copy"), options(), |_, _| ()).await.unwrap();
        checked.restore(&options()).await.unwrap();
        self.ledger = self.another_handle().await.unwrap();
    }

    pub fn lose_journal(&self) {
        fs::remove_dir_all(self.folder.path().join("journal")).unwrap();
    }

    pub async fn recover(&self) -> Recovery {
        recovery::recover(&self.ledger, &Viewer::operator()).await.unwrap()
    }

    pub async fn closed(&self) -> Reader {
        access::reader(&self.ledger, &Viewer::operator(), CLOSED).await.unwrap()
    }
}

pub fn calls(ids: &[&str]) -> Value {
    ids.iter().map(|id| json!({"kind": "tool_call", "id": id, "session": id, "text": "Pay"})).collect()
}

async fn a_log_that_lost_records_takes_nothing_until_a_successor_states_the_loss(database: Database) {
    let mut world = World::new(database).await;
    let auditor = world.account("auditor", &[role(Role::Auditor)]).await;
    world.add_system("other").await;
    let stranger = world.account("stranger", &[HeldRole { system: Some("other".into()), ..role(Role::Auditor) }]).await;
    world.send(calls(&["a", "b", "c"])).await;
    let backup = world.back_up().await;
    world.set_clock("2026-01-02");
    world.send(calls(&["d", "e"])).await;
    let last = world.reader().await.head().clone();
    world.lose_database_and_restore(&backup).await;

    assert!(loss::require_none(&world.ledger,).await.unwrap_err().to_string().contains("signed for billing, and"));
    assert!(world.send_from(&world.source, calls(&["f"])).await.unwrap_err().to_string().contains("would fork"));
    let auditor = credentials::viewer_for_token(&world.ledger, &auditor).await.unwrap();
    assert_refused!(recovery::recover(&world.ledger, &auditor).await, Error::Forbidden(_));
    assert_eq!(world.size().await, 4);

    let Recovery { losses, successors, erased, .. } = world.recover().await;
    assert_eq!((losses.len(), successors.len(), erased), (1, 1, 0));
    assert_ne!(successors[0].checkpoint.origin, last.checkpoint.origin);
    let first = world.record(0).await;
    assert!(first.header.is(Kind::Succession));
    assert_eq!(first.facts.as_ref().unwrap().loss.as_ref().unwrap()["checkpoint"], last.note);
    assert!(first.summary.as_ref().unwrap().text.contains("Records lost: at least 2."));
    assert!(world.recover().await.losses.is_empty());

    let again = world.send(calls(&["b", "d"])).await;
    assert_eq!(Vec::from_iter(again.iter().map(|receipt| (receipt.duplicate, receipt.index))), [(true, 2), (false, 1)]);
    assert!(again[0].warnings[0].contains("closed log"));

    let open = world.reader().await;
    let closed = access::reader(&world.ledger, &auditor, CLOSED).await.unwrap();
    let of_successor = bundle(&open, filter(&[]), BundleOptions::default()).await;
    assert_passes(&of_successor, pinned(open.head()));
    assert!(!verify(&of_successor, pinned(&last)).ok);
    assert_eq!(assert_passes(&bundle(&closed, filter(&[]), BundleOptions::default()).await, pinned(&last)).records, 4);
    assert_eq!(world.closed().await.head().checkpoint.size, 4);
    let stranger = credentials::viewer_for_token(&world.ledger, &stranger).await.unwrap();
    assert_refused!(access::reader(&world.ledger, &stranger, CLOSED).await, Error::NotFound(_));

    let later = period("2026-02-01", "2026-03-01");
    for (reader, period, told) in [(&open, Period::ALL, 1), (&open, later, 0), (&closed, later, 1)] {
        assert_eq!(reader.losses_bearing_on(period).await.unwrap().len(), told);
    }
    assert_eq!(world.faults().await, []);
}

async fn erasures_since_the_backup_are_made_again(database: Database) {
    let mut world = World::new(database).await;
    let operator = Viewer::operator();
    let quilla = json!({"subject": "quilla@leaver.example", "name": "Quilla Vantongeren"});
    let bob = json!({"subject": "bob"});
    let call = |person: &Value, text: &str| json!({"kind": "tool_call", "person": person, "text": text});
    world.send(json!([call(&quilla, "Hers"), call(&bob, "A zeppelin was sold"), call(&bob, "Harmless")])).await;
    sources::add(&world.ledger, &operator, SYSTEM, "laptop", Some("quilla@leaver.example")).await.unwrap();
    let backup = world.back_up().await;
    let person = Erasing::Person { subject: "quilla@leaver.example".into(), issuer: None };
    for erasing in [person, Erasing::Records(vec![2])] {
        erasure::erase(&world.ledger, &operator, SYSTEM, erasing, "Asked").await.unwrap();
    }
    let traces = async |world: &World| {
        let all = [files(world), dump(world).await, decrypted(world).await].concat().to_lowercase();
        ["quilla", "vantongeren", "zeppelin", "harmless"].map(|word| all.contains(word))
    };
    assert!(files(&world).contains("\"ranges\""), "the journal is among the files");
    assert_eq!(traces(&world).await, [false, false, false, true]);
    world.lose_database_and_restore(&backup).await;
    assert_eq!(traces(&world).await, [true; 4]);

    assert!(world.recover().await.erased >= 2);
    assert_eq!(traces(&world).await, [false, false, false, true]);
    assert_eq!((world.recover().await.erased, world.faults().await), (0, vec![]));
    let closed = world.closed().await;
    assert_passes(&bundle(&closed, filter(&[]), BundleOptions::default()).await, pinned(closed.head()));
    assert_passes(&closed.proof(&closed.trail(1).await.unwrap()).await.unwrap(), pinned(closed.head()));
    assert_refused!(closed.export(ExportFormat::Pack, filter(&[])).await, Error::Conflict(_));
    let open = world.reader().await;
    assert_passes(&bundle(&open, filter(&[]), BundleOptions::default()).await, pinned(open.head()));

    world
        .sql("UPDATE records SET summary = NULL, removed = 'summary:erasure:- ' WHERE idx = 3 AND kind = 'tool_call'")
        .await;
    assert_eq!(Vec::from_iter(world.faults().await.iter().map(|fault| fault.index)), [Some(3)]);
}

async fn the_policy_and_holds_go_on_to_govern_the_closed_log(database: Database) {
    let mut world = World::new(database).await;
    let operator = Viewer::operator();
    world.send(calls(&["free", "held"])).await;
    let policy = Policy::default().with_term(PartName::Summary, Term::Days(3));
    policies::set(&world.ledger, &operator, SYSTEM, policy, None).await.unwrap();
    let extent = Extent::Session("held".into());
    holds::place(&world.ledger, &operator, SYSTEM, extent, "A claim", time("2027-01-01")).await.unwrap();
    let backup = world.back_up().await;
    world.send(calls(&["lost"])).await;
    world.lose_database_and_restore(&backup).await;
    world.recover().await;

    world.set_clock("2026-01-10");
    let kept = async || {
        assert!(retention::run(&world.ledger, false).await.unwrap().iter().all(Result::is_ok));
        let closed = world.closed().await;
        [closed.record(1).await.unwrap().summary.is_some(), closed.record(2).await.unwrap().summary.is_some()]
    };
    assert_eq!(kept().await, [false, true]);
    let hold = listed(&world.reader().await, &filter(&[("kind", "hold")])).await[0];
    holds::review(&world.ledger, &operator, SYSTEM, hold, None).await.unwrap();
    assert_eq!(kept().await, [false, false]);
    assert_eq!((world.closed().await.head().checkpoint.size, world.faults().await), (5, vec![]));
}

async fn a_system_that_was_lost_whole_and_a_second_loss_are_stated_too(database: Database) {
    let mut world = World::new(database).await;
    let backup = world.back_up().await;
    world.send_from(&world.add_system("young").await, calls(&["a"])).await.unwrap();
    for round in 1..=2 {
        world.send(calls(&["b"])).await;
        world.lose_database_and_restore(&backup).await;
        assert_eq!(world.recover().await.successors.len(), 3);
        loss::require_none(&world.ledger).await.unwrap();
        let young = access::reader(&world.ledger, &Viewer::operator(), "young").await.unwrap();
        assert!(young.record(0).await.unwrap().summary.as_ref().unwrap().text.contains("was lost whole"));
        assert_eq!(world.reader().await.losses_bearing_on(Period::ALL).await.unwrap().len(), round);
        assert_eq!(world.faults().await, []);
    }
}

#[tokio::test]
async fn an_empty_database_is_not_set_up_beside_keys_that_signed_a_log() {
    let world = World::new(None).await;
    world.ledger.close().await;
    fs::remove_file(world.folder.path().join("whosent.db")).unwrap();
    assert!(world.another_handle().await.err().unwrap().to_string().contains("these keys have signed logs"));
}

whosent_testkit::on_both_engines!(
    a_log_that_lost_records_takes_nothing_until_a_successor_states_the_loss,
    erasures_since_the_backup_are_made_again,
    the_policy_and_holds_go_on_to_govern_the_closed_log,
    a_system_that_was_lost_whole_and_a_second_loss_are_stated_too,
);
