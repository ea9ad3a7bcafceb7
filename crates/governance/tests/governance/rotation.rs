//! A data folder whose first signing key was destroyed.

use std::fs;

use whosent_governance::BundleOptions;
use whosent_identity::{Viewer, systems};
use whosent_log::{Error, loss, rotation};

use crate::{contents::files, succession::*, support::*};

async fn rotate(world: &World) {
    rotation::rotate_key(&world.ledger).await.unwrap();
    assert_eq!(rotation::destroy_retired_keys(&world.ledger,).await.unwrap().len(), 1);
}

async fn it_opens_and_verifies_with_no_trace_of_the_secret(database: Database) {
    let world = World::new(database).await;
    let file = world.folder.path().join("keys/signing.key");
    let other_process = world.another_handle().await.unwrap();
    let secret = fs::read_to_string(&file).unwrap();
    let first = world.reader().await.head().clone();
    rotate(&world).await;
    rotate(&world).await;
    assert!(!files(&world).contains(secret.trim()));
    for (ledger, name) in [(other_process, "one"), (world.another_handle().await.unwrap(), "two")] {
        systems::add(&ledger, &Viewer::operator(), name, None).await.unwrap();
    }
    assert_passes(&bundle(&world.reader().await, filter(&[]), BundleOptions::default()).await, pinned(&first));
    assert_eq!(world.faults().await, []);

    // As when the key folder is put back from a backup.
    fs::write(&file, secret).unwrap();
    assert_eq!(rotation::destroy_retired_keys(&world.ledger,).await.unwrap(), [file]);
    fs::write(world.folder.path().join("keys/storage.key"), "7".repeat(64)).unwrap();
    assert_refused!(world.another_handle().await, Error::Setup(_));
}

async fn a_backup_from_before_the_rotation_goes_on_in_successors(database: Database) {
    let mut world = World::new(database).await;
    let backup = world.back_up().await;
    rotate(&world).await;
    world.lose_journal();
    world.lose_database_and_restore(&backup).await;
    assert!(world.send_from(&world.source, calls(&["a"])).await.unwrap_err().to_string().contains("would fork"));
    assert_eq!(world.recover().await.successors.len(), 2);
    loss::require_none(&world.ledger).await.unwrap();
    world.send(calls(&["a"])).await;
    assert_eq!(world.faults().await, []);
}

whosent_testkit::on_both_engines!(
    it_opens_and_verifies_with_no_trace_of_the_secret,
    a_backup_from_before_the_rotation_goes_on_in_successors,
);
