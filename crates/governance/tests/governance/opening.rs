use std::fs;

use serde_json::json;
use tempfile::TempDir;
use whosent_identity::Viewer;
use whosent_log::{Error, Ledger, Options};

use crate::support::*;

async fn a_ledger_that_is_opened_again_goes_on_where_it_stopped(database: Database) {
    let mut world = World::new(database).await;
    let event = json!({"kind": "prompt", "id": "a"});
    world.send(event.clone()).await;
    world.ledger.close().await;
    world.ledger = world.another_handle().await.unwrap();
    let receipts = world.send(json!([event, {"kind": "reply"}])).await;
    assert_eq!((receipts[0].duplicate, receipts[1].index), (true, 2));
    assert_eq!(world.faults().await, []);
}

async fn a_missing_or_wrong_key_is_refused_and_never_replaced(database: Database) {
    let world = World::new(database).await;
    for name in ["signing.key", "storage.key", "identifier.key"] {
        let path = world.folder.path().join("keys").join(name);
        let right = fs::read(&path).unwrap();
        fs::remove_file(&path).unwrap();
        let error = world.another_handle().await.err().unwrap();
        assert!(error.to_string().contains(&format!("{name} is missing")) && !path.exists(), "{error}");
        for wrong in ["7".repeat(64), "not a key".into()] {
            fs::write(&path, &wrong).unwrap();
            assert_refused!(world.another_handle().await, Error::Setup(_));
            assert_eq!(fs::read_to_string(&path).unwrap(), wrong);
        }
        fs::write(&path, right).unwrap();
    }
    assert!(world.another_handle().await.is_ok());
}

async fn two_that_open_a_new_folder_at_once_share_one_installation(database: Database) {
    let folder = TempDir::new().unwrap();
    let open = || Ledger::open(Options::new(folder.path(), database.clone()));
    let (first, second) = tokio::try_join!(open(), open()).unwrap();
    assert_eq!(first.installation(), second.installation());
    assert_eq!(
        whosent_governance::read::access::readers(&first, &Viewer::operator()).await.unwrap()[0].head().checkpoint.size,
        1
    );
    assert!(second.ping().await.is_ok());
}

#[cfg(unix)]
#[tokio::test]
async fn a_folder_of_any_name_holds_the_data_for_its_owner_alone() {
    use std::os::unix::fs::PermissionsExt;

    let parent = TempDir::new().unwrap();
    let data = parent.path().join("100%20 sure? #1 données");
    let ledger = Ledger::open(Options::new(&data, None)).await.unwrap();
    ledger.close().await;
    for name in ["whosent.db", "keys/signing.key", "keys/storage.key", "keys/identifier.key"] {
        let file = fs::metadata(data.join(name)).unwrap();
        assert!(file.len() > 0 && file.permissions().mode() & 0o077 == 0, "{name}");
    }
}

#[tokio::test]
async fn a_database_of_an_unknown_engine_is_refused() {
    let folder = TempDir::new().unwrap();
    assert_refused!(Ledger::open(Options::new(folder.path(), Some("whosent.db".into()))).await, Error::Setup(_));
}

whosent_testkit::on_both_engines!(
    a_ledger_that_is_opened_again_goes_on_where_it_stopped,
    a_missing_or_wrong_key_is_refused_and_never_replaced,
    two_that_open_a_new_folder_at_once_share_one_installation,
);
