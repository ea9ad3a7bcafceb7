//! `backup` and `restore`.

use super::*;

on_both_engines!(a_backup_taken_under_load_restores_to_either_engine);

/// With the keys of `other`, and nothing else.
fn with_keys_of(other: &Installation, database: Option<String>) -> Installation {
    let installation = Installation::empty(database);
    std::fs::create_dir_all(installation.path("data/keys")).unwrap();
    for key in std::fs::read_dir(other.path("data/keys")).unwrap().map(Result::unwrap) {
        std::fs::copy(key.path(), installation.path("data/keys").join(key.file_name())).unwrap();
    }
    installation
}

async fn a_backup_taken_under_load_restores_to_either_engine(database: Option<String>) {
    let installation = Installation::new(database);
    let (key, token, server) =
        (installation.ok("source add app --system shop"), installation.token("ada", "auditor"), installation.serve());
    let mut sender = Sender::default();
    for _ in 0..30 {
        assert_eq!(sender.send(&server, &key).await, Some(200));
    }
    let (before, checkpoint) = (sender.receipts.clone(), installation.ok("key checkpoint --system shop"));
    let mut backup = installation.command("backup -o copy.db").stdout(std::process::Stdio::null()).spawn().unwrap();
    for _ in (0..10_000).take_while(|_| backup.try_wait().unwrap().is_none()) {
        assert_eq!(sender.send(&server, &key).await, Some(200));
    }
    assert!(backup.wait().unwrap().success());
    assert!(installation.ok("restore copy.db --dry-run").contains("The backup is sound"));

    for target in [None].into_iter().chain(whosent_testkit::postgres_database().map(Some)) {
        let restored = with_keys_of(&installation, target);
        restored.ok(&format!("restore {}", installation.path("copy.db").display()));
        restored.write("kept", &checkpoint);
        restored.ok("export --system shop --format bundle --since kept -o all.jsonl");
        restored.ok(&format!("verify all.jsonl --since kept --key {}", installation.ok("key show --system shop")));

        let server = restored.serve();
        assert_eq!(server.read(&token, "/v1/systems/shop/records").await.0, 200);
        let (id, index) = before.first_key_value().unwrap();
        let (_, again) = server.send(&key, json!({"kind": "tool_call", "tool": "pay", "id": id})).await;
        assert_eq!((&again["receipts"][0]["duplicate"], &again["receipts"][0]["index"]), (&json!(true), &json!(index)));
        restored.ok("system add depot");
        restored.ok("user add bo --role auditor");
        restored.ok("check");
        assert!(restored.ok("export --system _admin --format csv -o -").contains("began a backup"));
    }
}

#[test]
fn an_unsound_backup_is_not_restored_and_nothing_is_replaced() {
    let installation = Installation::new(None);
    installation.ok("backup -o copy.db");
    let refusal =
        |at: &Installation, command: &str| Some(at.run(command)).filter(|ran| ran.code == 1).expect(command).err;
    assert!(refusal(&installation, "backup -o copy.db").contains("copy.db exists"));
    assert!(refusal(&installation, "restore copy.db").contains("the database is not empty"));

    let sound = std::fs::read(installation.path("copy.db")).unwrap();
    let mut edited = sound.clone();
    let at = sound.windows(23).position(|text| text == b"created the system shop").unwrap();
    edited[at] = b'C';
    let stranger = Installation::new(None);
    stranger.ok("backup -o copy.db");
    let restored = with_keys_of(&installation, None);
    for (backup, cause) in [
        (edited.clone(), "a log in it is damaged"),
        (sound[..sound.len() / 2].to_vec(), "malformed"),
        (Vec::new(), "the database is empty"),
        (b"index,kind\n".repeat(100), "not a database"),
        (std::fs::read(stranger.path("copy.db")).unwrap(), "not the ones that this database was made with"),
    ] {
        restored.write("copy.db", backup);
        let refused = refusal(&restored, "restore copy.db");
        assert!(refused.contains("nothing was restored") && refused.contains(cause), "{refused}");
    }
    restored.write("copy.db", &sound);
    restored.ok("restore copy.db");
    assert_eq!(std::fs::read(restored.path("copy.db")).unwrap(), sound);
    assert_eq!(restored.ok("check"), installation.ok("check"));

    let damaged = with_keys_of(&installation, None);
    damaged.write("copy.db", edited);
    assert!(damaged.ok("restore copy.db --despite-faults").contains("commitment: record"));
    assert_eq!(damaged.run("check").code, 1);
}
