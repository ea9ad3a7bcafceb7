//! Evidence packs, and the feed for a SIEM.

use std::{collections::BTreeMap, io::Write};

use base64::{Engine, prelude::BASE64_STANDARD};
use ed25519_dalek::{Signer, SigningKey};
use serde_json::{Value, json};
use whosent_evidence::{Hash, pack::signing_message};
use whosent_testkit::on_both_engines;

use crate::support::*;

on_both_engines!(any_change_to_a_pack_fails_it, a_siem_resumes_after_its_last_record_and_misses_no_late_one);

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
    let key = SigningKey::from_bytes(
        &hex::decode(installation.read("data/keys/signing-2.key").trim()).unwrap().try_into().unwrap(),
    );
    let signature = BASE64_STANDARD.encode(key.sign(&signing_message(manifest.to_string().as_bytes())).to_bytes());
    files.extend([("manifest.json".into(), manifest.to_string().into()), ("manifest.sig".into(), signature.into())]);
}

async fn any_change_to_a_pack_fails_it(database: Option<String>) {
    let installation = Installation::new(database);
    let (key, server) = (installation.ok("source add app --system shop"), installation.serve());
    let call =
        |tool: &str| json!({"kind": "tool_call", "tool": tool, "outcome": "denied", "person": {"subject": "ada"}});
    server.send(&key, json!([call("pay"), call("steal"), call("$serde_json::private::x")])).await;
    installation.ok("system declare shop --purpose Sells --role provider --high-risk --annex iii5b --overseer Board");
    installation.ok("key rotate");
    installation.write("shop.key", installation.ok("key show --system shop"));
    installation.ok("export --system shop --format pack --from 2026-01-01 -o pack.zip");
    let verdict = installation.ok("verify pack.zip --key shop.key");
    assert!(verdict.contains("figures recomputed: 8 records, 3 actions, 1 persons"), "{verdict}");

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
    type Change<'a> = &'a dyn Fn(&mut Files);
    let changes: [(Change, &str); 11] = [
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

async fn a_siem_resumes_after_its_last_record_and_misses_no_late_one(database: Option<String>) {
    let installation = Installation::new(database);
    let (key, token, server) =
        (installation.ok("source add app --system shop"), installation.token("siem", "auditor"), installation.serve());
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
    let (token, server) = (installation.token("ada", "auditor"), installation.serve());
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
