//! A key folder that is encrypted under the key that a command gives.

use std::{collections::BTreeMap, fs, process::Command};

use serde_json::json;
use whosent_testkit::program;

use crate::support::*;

fn key_files(installation: &Installation) -> BTreeMap<String, String> {
    let files = fs::read_dir(installation.path("data/keys")).unwrap().map(Result::unwrap);
    files.map(|file| (file.file_name().into_string().unwrap(), fs::read_to_string(file.path()).unwrap())).collect()
}

fn are_all_encrypted(installation: &Installation) -> bool {
    key_files(installation).iter().all(|(name, text)| !name.ends_with(".key") || text.starts_with("encrypted-v1:"))
}

fn set_command(installation: &Installation, command: &str) {
    fs::create_dir_all(installation.path("data")).unwrap();
    installation.write("data/whosent.toml", format!("key_command = '{command}'"));
}

#[track_caller]
fn assert_refused(installation: &Installation, words: &str, problem: &str) {
    let ran = installation.run(words);
    assert!(ran.code != 0 && ran.err.contains(problem), "{words}: {}", ran.err);
}

#[tokio::test]
async fn an_installation_runs_on_a_key_that_softhsm_unwraps() {
    let (Some(_), Some(_)) = (program("softhsm2-util"), program("pkcs11-tool")) else { return };
    let installation = Installation::empty(None);
    let hsm = "pkcs11-tool --module /usr/lib/softhsm/libsofthsm2.so --login --pin env:PIN --id 01";
    let cipher = "--mechanism AES-CBC --iv 00000000000000000000000000000000";
    let set_up = format!(
        "mkdir tokens && echo \"directories.tokendir = $PWD/tokens\" > softhsm2.conf
         softhsm2-util --init-token --free --label whosent --pin $PIN --so-pin 5678
         {hsm} --keygen --key-type AES:32 --sensitive
         head -c 32 /dev/urandom | {hsm} --encrypt {cipher} --output-file wrapped"
    );
    let mut shell = Command::new("sh");
    shell
        .args(["-ec", &set_up])
        .current_dir(installation.path(""))
        .envs([("SOFTHSM2_CONF", "softhsm2.conf"), ("PIN", "1234")]);
    assert!(shell.output().unwrap().status.success());
    let unwrap =
        |pin: &str| format!("env SOFTHSM2_CONF=softhsm2.conf PIN={pin} {hsm} --decrypt {cipher} --input-file wrapped");
    set_command(&installation, &unwrap("1234"));

    installation.ok("system add shop");
    let key = installation.ok("source add app --system shop");
    let server = installation.serve();
    installation.ok("key rotate");
    assert_eq!(server.send(&key, json!({"kind": "reply", "text": "Done"})).await.0, 200);
    installation.ok("backup -o copy");
    installation.ok("restore copy --database sqlite://restored.db");
    installation.ok("check");
    assert!(are_all_encrypted(&installation) && key_files(&installation).contains_key("signing-2.key"));

    set_command(&installation, &unwrap("9999"));
    assert_refused(&installation, "system list", "the key command env failed");
    assert!(!installation.run("system list").err.contains("9999"));
}

#[test]
fn a_folder_is_encrypted_moved_to_another_key_and_decrypted_and_no_key_is_lost() {
    let installation = Installation::new(None);
    let plain = key_files(&installation);
    installation.write("first", "1".repeat(64));
    installation.write("second", "2".repeat(64));
    installation.write("short", "a passphrase");
    for (command, problem) in [
        ("head -c 32 /dev/urandom", "must give the same key each time"),
        ("cat short", "gave 12 bytes"),
        ("cat missing", "failed"),
        ("no-such-program", "cannot start"),
    ] {
        set_command(&installation, command);
        assert_refused(&installation, "key encrypt", problem);
    }
    set_command(&installation, "cat first");
    assert_refused(&installation, "system list", "run `whosent key encrypt`");
    assert_eq!(key_files(&installation), plain);

    installation.ok("key encrypt");
    // As after a crash halfway.
    installation.write("data/keys/token.key", &plain["token.key"]);
    installation.ok("key encrypt");
    assert!(are_all_encrypted(&installation));
    installation.write("first", "1".repeat(64) + "\r\n");
    installation.ok("check");

    set_command(&installation, "cat second");
    assert_refused(&installation, "system list", "does not open with the key");
    assert_refused(&installation, "key encrypt", "is encrypted");
    assert!(installation.command("key encrypt --old-key-command").arg("cat first").status().unwrap().success());
    let encrypted = key_files(&installation);
    installation.write("data/keys/anchor.key", &encrypted["token.key"]);
    assert_refused(&installation, "system list", "anchor.key does not open");
    installation.write("data/keys/anchor.key", &encrypted["anchor.key"]);

    installation.ok("key decrypt");
    assert_eq!(key_files(&installation), plain);
}

#[test]
fn a_command_whose_key_changes_sets_no_installation_up() {
    let installation = Installation::empty(None);
    set_command(&installation, "head -c 32 /dev/urandom");
    assert_refused(&installation, "system add shop", "must give the same key each time");
    assert!(!installation.path("data/keys").exists());
}
