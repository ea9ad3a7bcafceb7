//! What earlier versions stored must open whole. Each folder in `tests/released` was made by that version, with keys
//! that guard nothing, and is never changed.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use serde_json::Value;
use sqlx::{AnyConnection, Connection};
use whosent_evidence::Hash;
use whosent_testkit::{on_both_engines, program};

use crate::support::*;

on_both_engines!(
    the_oldest_released_backup_is_restored_whole,
    the_newest_released_backup_is_restored_whole,
    a_database_from_a_later_version_is_refused_unchanged
);

struct Release {
    folder: PathBuf,
    /// What that version said and was told.
    facts: Value,
}

/// The oldest first.
fn releases() -> Vec<Release> {
    let folders = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/released")).unwrap();
    let release = |folder: PathBuf| Release {
        facts: serde_json::from_slice(&fs::read(folder.join("facts.json")).unwrap()).unwrap(),
        folder,
    };
    let mut releases: Vec<_> = folders.map(|entry| release(entry.unwrap().path())).collect();
    assert!(!releases.is_empty());
    releases.sort_by_key(|release| release.text("made").to_owned());
    releases
}

fn release(name: &str) -> Release {
    releases().into_iter().find(|release| release.folder.ends_with(name)).unwrap()
}

impl Release {
    fn text(&self, name: &str) -> &str {
        self.facts[name].as_str().unwrap()
    }

    fn copy(&self, database: Option<String>) -> Installation {
        let installation = Installation::empty(database);
        for entry in walkdir::WalkDir::new(&self.folder).into_iter().map(Result::unwrap) {
            let target = installation.path("").join(entry.path().strip_prefix(&self.folder).unwrap());
            if entry.file_type().is_dir() {
                fs::create_dir_all(target)
            } else {
                fs::copy(entry.path(), target).map(drop)
            }
            .unwrap();
        }
        installation
    }

    async fn assert_is_whole_in(&self, installation: &Installation) {
        let checked = installation.ok("check");
        for (log, size) in self.facts["sizes"].as_object().unwrap() {
            assert!(checked.contains(&format!("{log}: sound, {size} record")), "{log} in {checked}");
        }
        let then = installation.read("support.csv");
        let now = installation.ok("export --system support --format csv -o - --accept-clock");
        let then = csv_rows(&then);
        let now = csv_rows(&now);
        assert!(then.len() > 20 && now.len() >= then.len());
        for (then, now) in then.iter().zip(&now) {
            then.iter().for_each(|(column, value)| assert_eq!(&now[column], value, "{column} of {then:?}"));
        }

        let server = installation.start("serve --accept-clock");
        let (_, again) = server.send(self.text("ingest_key"), &self.facts["event"]).await;
        assert_eq!(again["receipts"][0]["duplicate"], true, "{again}");
        let signed_in =
            server.form("sign-in", &[("name", "auditor"), ("password", self.text("password"))]).send().await;
        let cookie = session_cookie(&signed_in.unwrap());
        for page in ["", "/report", "/policy", "/holds", "/access", "/incidents", "/integrity", "/report/issued"] {
            assert_eq!(
                status(server.get(&format!("/systems/lending{page}")).header("cookie", &cookie)).await,
                200,
                "{page}"
            );
        }
        installation.ok("export --system support --format bundle --since support.checkpoint -o today.jsonl");
        installation.ok("verify today.jsonl --key support.key --since support.checkpoint");
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_released_data_folder_opens_whole_and_goes_on() {
    for release in releases() {
        release.assert_is_whole_in(&release.copy(None)).await;
    }
}

#[tokio::test]
async fn a_server_encrypts_the_summaries_that_the_first_release_left_readable() {
    let first = release("0.1.0");
    let installation = first.copy(None);
    sqlx::any::install_default_drivers();
    let mut store = AnyConnection::connect(&installation.database_url()).await.unwrap();
    let mut readable = async || -> i64 {
        let count = "SELECT COUNT(*) FROM records WHERE instr(summary, CAST('\"text\":' AS BLOB))";
        sqlx::query_scalar(count).fetch_one(&mut store).await.unwrap()
    };
    assert!(readable().await > 20);
    let server = installation.start("serve --accept-clock");
    for _ in 0..600 {
        if readable().await == 0 {
            break;
        }
        tokio::time::sleep(std::time::Duration::from_millis(100)).await;
    }
    assert_eq!(readable().await, 0);
    drop(server);
    first.assert_is_whole_in(&installation).await;
}

#[tokio::test]
async fn released_second_factors_settings_timestamps_and_search_codes_still_work() {
    let release = release("schema-0015");
    let installation = release.copy(None);
    assert_eq!(installation.ok("config export"), installation.read("config.toml").trim_end());
    let verdict = installation.ok("verify support.pack.zip --key support.key --tsa-roots tsa-root.pem");
    assert!(verdict.contains(release.text("timestamped")), "{verdict}");

    // A passkey belongs to the public URL, which the server then prints in place of its address.
    let listen = format!("127.0.0.1:{}", free_port());
    let serve = format!("serve --accept-clock --public-url {}", release.text("public_url"));
    let mut server = installation.start_at(&serve, &listen);
    server.address = format!("http://{listen}");
    let second_step = async |function: &str, fields: &[(&str, &str)]| {
        let asked = server.form("sign-in", &[("name", "guarded"), ("password", PASSWORD)]).send().await.unwrap();
        server.form(function, fields).header("cookie", session_cookie(&asked)).send().await.unwrap()
    };
    let options = second_step("passkey-options", &[]).await.text().await.unwrap();
    assert!(options.contains(release.text("passkey")), "{options}");
    let app_code = program("oathtool").map(|oathtool| {
        let ran = Command::new(oathtool).args(["--totp", "--base32", release.text("app_secret")]).output();
        Ran::from(ran.unwrap()).out
    });
    for code in app_code.as_deref().into_iter().chain([release.text("recovery_code")]) {
        let cookie = session_cookie(&second_step("use-code", &[("code", code.trim())]).await);
        let found = text(server.get("/search?q=made-by-schema-0015").header("cookie", cookie)).await;
        assert!(found.contains(release.text("record_page")), "with {code}: {found}");
    }
}

/// One database takes one backup. The oldest has the most migrations to pass, and the newest the most tables.
async fn the_oldest_released_backup_is_restored_whole(database: Option<String>) {
    assert_is_restored(releases().first().unwrap(), database).await;
}

async fn the_newest_released_backup_is_restored_whole(database: Option<String>) {
    assert_is_restored(releases().last().unwrap(), database).await;
}

async fn assert_is_restored(release: &Release, database: Option<String>) {
    let installation = release.copy(database);
    fs::rename(installation.path("data/whosent.db"), installation.path("backup.db")).unwrap();
    installation.ok("restore backup.db");
    release.assert_is_whole_in(&installation).await;
}

#[test]
fn a_released_bundle_and_pack_verify_as_they_did() {
    for release in releases() {
        let installation = release.copy(None);
        for file in ["support.bundle.jsonl", "support.pack.zip"] {
            let verify = format!("verify {file} --key support.key --issuers issuers.json --policy policy.txt --json");
            let verdict: Value = serde_json::from_str(&installation.ok(&verify)).unwrap();
            let expected = release.facts["verdicts"][file].as_object().unwrap();
            assert!(expected["proven"].as_u64() > Some(0));
            expected.iter().for_each(|(member, value)| assert_eq!(&verdict[member], value, "{member} of {file}"));
        }
    }
}

/// A database refuses a migration whose text has changed since it was applied.
#[test]
fn no_released_migration_is_changed() {
    for release in releases() {
        for (file, digest) in release.facts["migrations"].as_object().unwrap() {
            let text = fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join("../migrations").join(file)).unwrap();
            assert_eq!(digest, &Hash::of(&[&text]).to_string(), "{file}: add a new migration instead");
        }
    }
}

async fn a_database_from_a_later_version_is_refused_unchanged(database: Option<String>) {
    let installation = Installation::new(database);
    sqlx::any::install_default_drivers();
    let mut connection = AnyConnection::connect(&installation.database_url()).await.unwrap();
    let later = "INSERT INTO _sqlx_migrations (version, description, success, checksum, execution_time)
        SELECT 9999, description, success, checksum, 0 FROM _sqlx_migrations WHERE version = 1";
    sqlx::query(later).execute(&mut connection).await.unwrap();
    for command in ["serve --listen 127.0.0.1:0", "system add depot", "check"] {
        let ran = installation.run(command);
        assert!(ran.code != 0 && ran.err.contains("the database is newer than this program"), "{command}: {}", ran.err);
    }
    sqlx::query("DELETE FROM _sqlx_migrations WHERE version = 9999").execute(&mut connection).await.unwrap();
    assert!(!installation.ok("check").contains("depot"));
}
