//! Evidence packs, and the feed for a SIEM.

use std::{collections::BTreeMap, io::Write};

use base64::{Engine, prelude::BASE64_STANDARD};
use ed25519_dalek::{Signer, SigningKey};
use serde_json::{Value, json};
use whosent_analysis::pack::signing_message;
use whosent_evidence::Hash;
use whosent_testkit::on_both_engines;

use crate::support::*;

on_both_engines!(
    a_log_that_was_closed_under_a_destroyed_key_still_gives_a_pack,
    any_change_to_a_pack_fails_it,
    a_siem_resumes_after_its_last_record_and_misses_no_late_one
);

type Files = BTreeMap<String, Vec<u8>>;

fn verify(installation: &Installation, files: &Files) -> Ran {
    let mut zip = zip::ZipWriter::new(std::fs::File::create(installation.path("other.zip")).unwrap());
    for (name, bytes) in files {
        zip.start_file(
            name,
            zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored),
        )
        .unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap();
    installation.run("verify other.zip --key shop.key")
}

fn replace(files: &mut Files, name: &str, old: &str, new: &str) {
    let bytes = files.get_mut(name).unwrap();
    let at = bytes.windows(old.len()).position(|window| window == old.as_bytes()).unwrap();
    bytes.splice(at..at + old.len(), new.bytes());
}

/// As the operator could.
fn sign_again(installation: &Installation, files: &mut Files, edit: fn(&mut Value)) {
    let mut manifest: Value = serde_json::from_slice(&files["manifest.json"]).unwrap();
    manifest["files"]
        .as_object_mut()
        .unwrap()
        .iter_mut()
        .for_each(|(name, digest)| *digest = json!(Hash::of(&[&files[name]])));
    edit(&mut manifest);
    let newest = [3, 2].map(|number| format!("data/keys/signing-{number}.key"));
    let newest = newest.iter().find(|file| installation.path(file).exists()).unwrap();
    let key = SigningKey::from_bytes(&hex::decode(installation.read(newest).trim()).unwrap().try_into().unwrap());
    let signature = BASE64_STANDARD.encode(key.sign(&signing_message(manifest.to_string().as_bytes())).to_bytes());
    files.extend([("manifest.json".into(), manifest.to_string().into()), ("manifest.sig".into(), signature.into())]);
}

async fn any_change_to_a_pack_fails_it(database: Option<String>) {
    let installation = Installation::new(database);
    let key = installation.ok("source add app --system shop");
    let server = installation.serve();
    let call =
        |tool: &str| json!({"kind": "tool_call", "tool": tool, "outcome": "denied", "person": {"subject": "ada"}});
    server.send(&key, json!([call("pay"), call("steal"), call("$serde_json::private::x")])).await;
    installation.ok("system declare shop --purpose Sells --role provider --high-risk --annex iii5b --overseer Board");
    installation.ok("key rotate");
    installation.write("shop.key", installation.ok("key show --system shop"));
    installation.ok("export --system shop --format pack --from 2026-01-01 -o pack.zip");
    let verdict = installation.ok("verify pack.zip --key shop.key");
    assert!(verdict.contains("figures recomputed: 8 records, 3 actions, 1 persons"), "{verdict}");
    assert!(verdict.contains("on the operator's signature alone: which identities are aliases;"), "{verdict}");

    let zip = std::fs::read(installation.path("pack.zip")).unwrap();
    let issued =
        server.read(&installation.token("ada", "auditor"), "/v1/systems/shop/records?kind=issued_report").await.1;
    let issued = &issued["records"][0]["facts"]["issued"];
    assert_eq!((&issued["sha256"], &issued["size"]), (&json!(Hash::of(&[&zip])), &json!(8)));

    let sound = unzipped(&zip);
    let mut zipped_again: Files = sound.iter().map(|(name, bytes)| (format!("pack/{name}"), bytes.clone())).collect();
    zipped_again.extend(["pack/.DS_Store", "__MACOSX/pack/._report.pdf"].map(|litter| (litter.into(), vec![0])));
    assert_eq!(verify(&installation, &zipped_again).out.trim_end(), verdict);

    let one_figure = |files: &mut Files| replace(files, "figures.json", "\"records\": 8", "\"records\": 6");
    installation.ok("export --system shop --format pack --zone Asia/Kathmandu -o later.zip");
    installation.ok("verify later.zip --key shop.key");
    let other_report = unzipped(&std::fs::read(installation.path("later.zip")).unwrap()).remove("report.pdf").unwrap();
    let signed = |files: &mut Files, name: &str, bytes: Vec<u8>| {
        files.insert(name.into(), bytes);
        sign_again(&installation, files, |_| ());
    };
    let csv = String::from_utf8(sound["records.csv"].clone()).unwrap();
    let with_csv = |files: &mut Files, text: String| signed(files, "records.csv", text.into());
    let row = csv.split_inclusive('\n').find(|row| row.contains("steal")).unwrap();
    let without_figures = |manifest: &mut Value| {
        manifest["period"] = Value::Null;
        manifest["files"].as_object_mut().unwrap().remove("figures.json");
    };
    type Change<'a> = &'a dyn Fn(&mut Files);
    let changes: [(Change, &str); 20] = [
        (&|files| with_csv(files, csv.replace("steal", "sweep")), "the row for record 2 in records.csv differs"),
        (&|files| with_csv(files, csv.replace(",denied,", ",success,")), "in records.csv differs"),
        (&|files| with_csv(files, csv.replace(row, &row.replacen(",2", ",1", 1))), "record 2 in records.csv differs"),
        (&|files| with_csv(files, csv.replace(row, "")), "records.csv has no row for record 2"),
        (&|files| with_csv(files, csv.clone() + row), "a row for 2, which is repeated"),
        (&|files| with_csv(files, csv.clone() + &"\n".repeat(1 << 20) + row), "records.csv is longer"),
        (&|files| with_csv(files, csv.replace("tool,resource", "resource,tool")), "the columns of records.csv"),
        (&|files| signed(files, "report.pdf", other_report.clone()), "report.pdf was not set from the figures"),
        (
            &|files| (sign_again(&installation, files, without_figures), files.remove("figures.json")).0,
            "names no period",
        ),
        (&one_figure, "figures.json is not the file"),
        (&|files| replace(files, "records.csv", "steal", "sweep"), "records.csv is not the file"),
        (&|files| replace(files, "report.pdf", "Whosent", "Whosend"), "report.pdf is not the file"),
        (&|files| replace(files, "bundle.jsonl", "steal", "sweep"), "failed: commitment"),
        (&|files| drop(files.remove("verifier.html")), "verifier.html is missing"),
        (&|files| drop(files.insert("summary.pdf".into(), Vec::new())), "summary.pdf is not in the manifest"),
        (&|files| drop(files.insert("__MACOSX/._/../../report.pdf".into(), Vec::new())), "unpacked over another file"),
        (&|files| replace(files, "manifest.json", "{", "{ "), "did not sign the manifest"),
        (
            &|files| (one_figure(files), sign_again(&installation, files, |_| ())).0,
            "figures: /records is 6 in the pack, and the bundle gives 8",
        ),
        (&|files| sign_again(&installation, files, |manifest| manifest["period"] = Value::Null), "names no period"),
        (
            &|files| sign_again(&installation, files, |manifest| manifest["period"]["from"] = Value::Null),
            "complete for another",
        ),
    ];
    for (change, failure) in changes {
        let mut files = sound.clone();
        change(&mut files);
        let ran = verify(&installation, &files);
        assert!(ran.code == 1 && ran.out.contains(failure), "{failure}: {}", ran.out);
    }
    installation.write("cut.zip", &zip[..zip.len() - 30]);
    assert!(installation.run("verify cut.zip --key shop.key").out.contains("may have been cut short"));
}

async fn a_log_that_was_closed_under_a_destroyed_key_still_gives_a_pack(database: Option<String>) {
    let lost = Installation::new(None);
    lost.ok("backup -o copy.db");
    let installation = Installation::empty(database);
    installation.write("shop.key", lost.ok("key show --system shop"));
    lost.ok("key rotate");
    lost.ok("key rotate");
    std::fs::remove_file(lost.path("data/whosent.db")).unwrap();
    std::fs::rename(lost.path("data"), installation.path("data")).unwrap();
    installation.ok(&format!("restore {}", lost.path("copy.db").display()));
    installation.ok("recover");
    assert!(!installation.path("data/keys/signing.key").exists());
    installation.ok("export --system shop~1 --format pack -o pack.zip");
    installation.ok("verify pack.zip --key shop.key");

    // Whoever holds a later key needs every link back to the log's own.
    let mut files = unzipped(&std::fs::read(installation.path("pack.zip")).unwrap());
    sign_again(&installation, &mut files, |_| ());
    assert_eq!(verify(&installation, &files).code, 0);
    sign_again(&installation, &mut files, |manifest| drop(manifest["later_keys"].as_array_mut().unwrap().remove(0)));
    assert!(verify(&installation, &files).out.contains("did not sign the manifest"));
}

#[test]
fn the_verifier_in_a_pack_names_no_folder_of_its_builder() {
    let installation = Installation::new(None);
    installation.ok("export --system shop --format pack -o pack.zip");
    let page = unzipped(&std::fs::read(installation.path("pack.zip")).unwrap()).remove("verifier.html").unwrap();
    let longest =
        page.split(|byte| !byte.is_ascii_alphanumeric() && !b"+/=".contains(byte)).max_by_key(|run| run.len());
    let module = BASE64_STANDARD.decode(longest.unwrap()).unwrap();
    let module = String::from_utf8_lossy(&module);
    assert!(module.starts_with("\0asm") && module.contains("/src/lib.rs"));
    assert!(!module.contains("/registry/src/"));
}

#[tokio::test]
async fn a_csv_with_formulas_removed_parts_and_reports_beyond_its_period_agrees_with_its_bundle() {
    let installation = Installation::new(None);
    let one = installation.ok("source add one --system shop");
    let other = installation.ok("source add two --system shop");
    let server = installation.serve();
    let event = |kind: &str, day: &str, subject: &str, text: &str| {
        let time = format!("2026-{day}T12:00:00Z");
        json!({"kind": kind, "time": time, "session": "s", "call_id": subject, "person": {"subject": subject}, "text": text})
    };
    let calls = ["ada", "bo", "cy"].map(|subject| event("tool_call", "01-31", subject, "=A1;'+B(2)\r\n\"x\", y"));
    assert_eq!(server.send(&one, json!(calls)).await.0, 200);
    let mut late_result = event("tool_result", "02-01", "ada", "Refused");
    late_result["outcome"] = "error".into();
    let reports = json!([
        late_result,
        event("tool_call", "02-01", "bo", "Other words"),
        event("tool_call", "01-30", "ada", "'Early")
    ]);
    assert_eq!(server.send(&other, reports).await.0, 200);
    installation.ok("erase --system shop --person cy --reason Asked");
    installation.write("shop.key", installation.ok("key show --system shop"));
    for period in ["--from 2026-01-01", "--to 2026-01-30", "--from 2026-01-31 --to 2026-01-31", "--from 2026-02-01"] {
        installation.ok(&format!("export --system shop --format pack {period} --zone Europe/Berlin -o pack.zip"));
        assert!(installation.ok("verify pack.zip --key shop.key").contains("The CSV's rows agree"), "{period}");
    }
}

async fn a_siem_resumes_after_its_last_record_and_misses_no_late_one(database: Option<String>) {
    let installation = Installation::new(database);
    let key = installation.ok("source add app --system shop");
    let token = installation.token("siem", "auditor");
    let server = installation.serve();
    let poll = async |after: u64| {
        let lines =
            text(server.get(&format!("/v1/systems/shop/export?format=ocsf&after={after}")).bearer_auth(&token)).await;
        lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect::<Vec<Value>>()
    };
    server.send(&key, json!({"kind": "tool_call", "tool": "pay", "outcome": "error", "agents": ["a", "b"], "person": {"subject": "ada"}})).await;
    let first = poll(0).await;
    let found = ["/type_uid", "/api/operation", "/actor/user/uid", "/actor/app_name", "/status_id"]
        .map(|pointer| first[0].pointer(pointer));
    assert_eq!(json!(found), json!([600_399, "pay", "ada", "b", 2]));
    let last = first.last().unwrap()["metadata"]["sequence"].as_u64().unwrap();
    assert_eq!((poll(last).await, poll(last).await), (vec![], vec![]));

    server.send(&key, json!({"kind": "reply", "time": "2020-01-01T00:00:00Z"})).await;
    let next = poll(last).await;
    assert_eq!((&next[0]["metadata"]["sequence"], &next[0]["time"]), (&json!(last + 1), &json!(1_577_836_800_000_u64)));
}

#[tokio::test]
async fn a_csv_names_its_number_of_rows_and_one_that_breaks_off_says_so() {
    let installation = Installation::new(None);
    let token = installation.token("ada", "auditor");
    let server = installation.serve();
    let response =
        server.get("/v1/systems/shop/export?format=csv&to=2126-01-31").bearer_auth(&token).send().await.unwrap();
    assert!(header(&response, "content-disposition").contains("shop-to-2126-01-31-2-records.csv"));
    assert_eq!(csv_rows(&response.text().await.unwrap()).len(), 2);

    sqlx::any::install_default_drivers();
    let mut store = <sqlx::AnyConnection as sqlx::Connection>::connect(&installation.database_url()).await.unwrap();
    // A row that cannot be read, after others that can be counted.
    let damage = "ALTER TABLE records DROP COLUMN summary; ALTER TABLE records ADD COLUMN summary ANY; UPDATE records SET summary = 1.5";
    sqlx::raw_sql(damage).execute(&mut store).await.unwrap();
    let ran = installation.run("export --system shop --format csv -o -");
    assert!(
        ran.code == 1 && ran.out.trim_end().ends_with("this export broke off, and records are missing"),
        "{}{}",
        ran.out,
        ran.err
    );
}
