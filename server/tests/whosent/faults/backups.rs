//! `backup`, `restore` and `recover`.

use super::*;

on_both_engines!(
    a_backup_taken_under_load_restores_to_either_engine,
    a_database_that_is_behind_is_refused_until_the_loss_is_on_record
);

/// With the keys of `other`, and nothing else.
fn with_keys_of(other: &Installation, database: Option<String>) -> Installation {
    let installation = Installation::empty(database);
    copy_folder("data/keys", other, &installation);
    installation
}

fn copy_folder(folder: &str, from: &Installation, to: &Installation) {
    std::fs::create_dir_all(to.path(folder)).unwrap();
    for file in std::fs::read_dir(from.path(folder)).unwrap().map(Result::unwrap) {
        std::fs::copy(file.path(), to.path(folder).join(file.file_name())).unwrap();
    }
}

async fn a_backup_taken_under_load_restores_to_either_engine(database: Option<String>) {
    let installation = Installation::new(database);
    let key = installation.ok("source add app --system shop");
    let token = installation.token("ada", "auditor");
    let server = installation.serve();
    let mut sender = Sender::default();
    for _ in 0..30 {
        assert_eq!(sender.send(&server, &key).await, Some(200));
    }
    let before = sender.receipts.clone();
    let checkpoint = installation.ok("key checkpoint --system shop");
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

async fn a_database_that_is_behind_is_refused_until_the_loss_is_on_record(database: Option<String>) {
    let lost = Installation::new(None);
    let key = lost.ok("source add app --system shop");
    let token = lost.token("ada", "auditor");
    let server = lost.serve();
    let mut sender = Sender::default();
    assert_eq!(sender.send(&server, &key).await, Some(200));
    lost.ok("backup -o copy.db");
    assert_eq!(sender.send(&server, &key).await, Some(200));
    let old_key = lost.ok("key show --system shop");
    let restored = with_keys_of(&lost, database);
    copy_folder("data/journal", &lost, &restored);
    restored.ok(&format!("restore {}", lost.path("copy.db").display()));

    assert!(restored.ok("recover --dry-run").contains("Records lost: at least 5."));
    for command in ["serve --listen 127.0.0.1:0", "system add depot", "check"] {
        let Ran { code, out, err } = restored.run(command);
        assert!(code != 0 && (out + &err).contains("run `whosent recover`"), "{command}");
    }
    assert!(restored.ok("recover").contains(&restored.ok("key show --system shop")));
    assert_eq!(restored.ok("key show --system shop~1"), old_key);

    let server = restored.serve();
    assert_eq!(sender.send(&server, &key).await, Some(200));
    assert_eq!(server.read(&token, "/v1/systems/shop~1/records").await.0, 200);
    let cookie = server.accept(&restored.ok("user add bo --role auditor")).await;
    for path in ["/systems/shop", "/systems/shop/report", "/systems/shop~1", "/systems/shop~1/report"] {
        let page = server.get(path).header("cookie", &cookie).send().await.unwrap().text().await.unwrap();
        assert!(page.contains("Records lost: at least 5."), "{path}");
    }
    for log in ["shop", "shop~1"] {
        restored.ok(&format!("export --system {log} --format pack -o {log}.zip"));
        restored.ok(&format!("verify {log}.zip --key {}", restored.ok(&format!("key show --system {log}"))));
    }
    restored.ok("check");

    // Another server of the lost database had signed more.
    assert_eq!(Sender::default().send(&lost.serve(), &key).await, Some(200));
    copy_folder("data/journal", &lost, &restored);
    let said = restored.ok("recover");
    assert!(said.contains("Records lost: at least 10.") && !said.contains("goes on under"), "{said}");
    restored.ok("check");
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
    let at = sound.windows(18).rposition(|text| text == br#""change":"created""#).unwrap();
    edited[at + 1] = b'C';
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
