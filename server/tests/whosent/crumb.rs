//! Ledgers that Crumb wrote, and altered copies of them.

use serde_json::{Value, json};
use whosent_testkit::shared;

use crate::support::*;

#[test]
fn each_ledger_gets_its_verdict_and_only_a_sound_one_is_imported() {
    let Some(data) = shared("data/crumb") else { return };
    for (name, records, failure, imported) in [
        ("valid", 40, json!(null), 40),
        ("torn", 39, json!(["format", 39]), 39),
        ("tampered", 39, json!(["commitment", 17]), 0),
        ("human-swapped", 39, json!(["attribution", 20]), 0),
        ("rollback", 40, json!(["history", null]), 0),
        ("rollback-recheckpointed", 41, json!(["history", null]), 0),
        ("truncated", 37, json!(["history", null]), 0),
    ] {
        let installation = Installation::new(None);
        let folder = data.join("ledgers").join(name);
        let mut verify = installation.command("verify --json --issuers");
        verify.arg(data.join("issuers/trust.json")).arg(folder.join("ledger.jsonl"));
        let unpinned = Ran::from(verify.output().unwrap()).code;
        let ran = Ran::from(verify.arg("--key").arg(folder.join("ledger.pub")).output().unwrap());
        let verdict: Value = serde_json::from_str(&ran.out).unwrap();
        let first = verdict["failures"].get(0).map(|first| json!([first["check"], first["index"]]));
        assert_eq!((&verdict["records"], json!(first)), (&json!(records), failure), "{name}");
        assert_eq!((ran.code, unpinned), if name == "valid" { (0, 3) } else { (1, 1) }, "{name}");
        assert!(name != "valid" || (verdict["unproven"] == 25 && verdict["proven"] == 15));

        assert_eq!(installation.import(&[&folder]).code, i32::from(imported == 0), "{name}");
        let rows = csv_rows(&installation.ok("export --system shop --format csv --where kind=action -o -"));
        assert_eq!(rows.len(), imported, "{name}");
        assert!(
            rows.iter().all(|row| row["attribution"] == "imported" && row["person"].ends_with("@brindlemoor.example"))
        );
    }
}
