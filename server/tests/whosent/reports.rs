//! Reports and reconciliation at the command line and through the API.

use serde_json::json;

use crate::support::*;

#[tokio::test]
async fn a_pack_for_an_authority_is_in_its_language_names_its_case_and_verifies() {
    let installation = Installation::new(None);
    let key = installation.ok("source add app --system shop");
    let server = installation.serve();
    installation.ok("source add idle --system shop");
    installation.ok(
        "system declare shop --purpose Sells --role deployer --high-risk --annex iii5b --overseer Board --entity Beispiel-AG \
         --provider Vendor --system-version 4.2 --financial-institution",
    );
    installation.ok("system pause shop --from 2026-01-01 --to 2026-01-31 --source idle --reason Rebuilding");
    let person = json!({"subject": "ada", "name": "Ada Quill"});
    server
        .send(&key, json!({"kind": "tool_call", "tool": "pay", "outcome": "denied", "arguments": {}, "person": person}))
        .await;
    installation.write("shop.key", installation.ok("key show --system shop"));

    let export = "export --system shop --format pack --from 2026-01-01 --zone Europe/Berlin --lang de -o pack.zip";
    let pdf = || installation.pdf_text(&unzipped(&std::fs::read(installation.path("pack.zip")).unwrap())["report.pdf"]);
    installation.ok(&format!("{export} --authority BaFin --case GZ-17 --article 74"));
    assert!(installation.ok("verify pack.zip --key shop.key").contains("figures recomputed"));
    let text = pdf();
    for words in
        ["BaFin, Aktenzeichen GZ-17", "Beispiel-AG (Betreiber)", "Version 4.2", "Vendor", "Rebuilding.", "idle"]
    {
        assert!(text.contains(words), "{words}: {text}");
    }
    let pseudonym = |text: &str| text.split_whitespace().find(|word| word.starts_with("S-")).unwrap().to_owned();
    installation.ok(&format!("{export} --names"));
    assert!(!text.contains("Quill") && pdf().contains("Ada Quill") && pseudonym(&text) == pseudonym(&pdf()));

    let token = installation.token("ines", "auditor");
    let exports = server.read(&token, "/v1/systems/shop/records?kind=export").await.1.to_string();
    assert!(
        exports.contains("for BaFin under Article 74, case GZ-17") && exports.contains("with the annex of names"),
        "{exports}"
    );
    for (query, problem) in [
        ("pdf&lang=nl", "one of en, de, fr"),
        ("csv&lang=de", "only to a pdf or a pack"),
        ("csv&names=include", "part of a pdf or a pack"),
        ("pack&authority=BaFin&article=21", "the case number"),
        ("pack&authority=BaFin&case=1&article=12", "21 or 74"),
    ] {
        let (status, answer) = server.read(&token, &format!("/v1/systems/shop/export?format={query}")).await;
        assert!(status == 400 && answer.to_string().contains(problem), "{query}: {answer}");
    }
}

#[tokio::test]
async fn reconcile_lists_both_sides_from_a_file_in_any_encoding() {
    let installation = Installation::new(None);
    let key = installation.ok("source add app --system shop");
    let server = installation.serve();
    server.send(&key, json!([{"kind": "prompt", "id": "é-1"}, {"kind": "prompt", "id": "e-2"}])).await;
    let utf_16: Vec<u8> = "\u{feff}id\r\né-1\r\ne-3\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    installation.write("ids.txt", utf_16);
    let ran = installation.run("reconcile --system shop --source app --ids ids.txt");
    assert_eq!((ran.code, ran.out.trim_end()), (1, "missing in the log\te-3\nmissing in the list\te-2\trecord 2"));

    installation.ok("export --system shop --format csv --where kind=prompt -o own.csv");
    assert_eq!(installation.ok("reconcile --system shop --source app --ids own.csv"), "");
    assert_eq!(installation.run("reconcile --system shop --source app --counts ids.txt").code, 2);
}

#[tokio::test]
async fn a_personal_key_stays_unnamed_after_its_persons_erasure_and_a_revoked_key_stays_silent() {
    let installation = Installation::new(None);
    let key = installation.ok("source add quill-laptop --system shop --person ada.quill@corp.example");
    let server = installation.serve();
    server.send(&key, json!({"kind": "prompt"})).await;
    installation.ok("source add dead --system shop");
    installation.ok("source revoke dead --system shop");
    let pause =
        installation.run("system pause shop --from 2026-01-01 --to 2026-02-01 --source quill-laptop --reason Ill");
    assert!(pause.err.contains("belongs to one person"), "{}", pause.err);
    let erased = installation.run("erase --system shop --person ada.quill@corp.example --reason Asked");
    assert!(
        format!("{}{}", erased.out, erased.err).contains("the name of their ingest key"),
        "{}{}",
        erased.out,
        erased.err
    );

    installation.ok("export --system shop --format pdf --from 2026-01-01 -o report.pdf");
    let text = installation.pdf_text(&std::fs::read(installation.path("report.pdf")).unwrap());
    assert!(text.contains("K-") && text.contains("dead") && !text.contains("quill"), "{text}");
}
