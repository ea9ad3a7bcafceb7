use crate::support::*;

/// Starts the demo, and returns the auditor's password too.
fn start(installation: &Installation) -> (Server, String) {
    let mut server = installation.start("demo --records 300");
    let row = server.out.by_ref().map(Result::unwrap).find(|line| line.starts_with("auditor ")).unwrap();
    (server, row.split_whitespace().nth(1).unwrap().into())
}

#[tokio::test]
async fn a_second_start_keeps_the_records_and_renews_the_passwords() {
    let installation = Installation::empty(None);
    let (first, old) = start(&installation);
    drop(first);
    let systems = installation.ok("system list");
    assert!(systems.contains("lending") && systems.contains("engineering"), "{systems}");

    let (server, new) = start(&installation);
    for (password, expected) in [(old, 401), (new, 200)] {
        assert_eq!(status(server.form("sign-in", &[("name", "auditor"), ("password", &password)])).await, expected);
    }
    assert_eq!(installation.ok("system list"), systems);
    installation.ok("check");

    installation.ok("export --system support --format bundle -o support.jsonl");
    installation.write("key", installation.ok("key show --system support"));
    let verdict = installation.ok("verify support.jsonl --key key --issuers data/issuers.json");
    let proven = verdict.lines().find_map(|line| line.split_once("that you pinned: ")?.1.parse::<u64>().ok());
    // How many there are depends on the day of the week.
    assert!(proven > Some(200) && verdict.contains("recorder's word: 1 asserted\n"), "{verdict}");
}

#[test]
fn the_biometric_system_has_its_one_unconfirmed_match_and_the_others_need_no_such_records() {
    let installation = Installation::empty(None);
    drop(start(&installation));
    for system in ["watchlist", "lending", "engineering", "support"] {
        installation.ok(&format!("export --system {system} --format pack -o pack.zip"));
        installation.ok(&format!("verify pack.zip --key {}", installation.ok(&format!("key show --system {system}"))));
        let files = unzipped(&std::fs::read(installation.path("pack.zip")).unwrap());
        let text = installation.pdf_text(&files["report.pdf"]).split_whitespace().collect::<Vec<_>>().join(" ");
        assert_eq!(
            text.contains("1 biometric match lacked confirmation by two people"),
            system == "watchlist",
            "{text}"
        );
        assert_eq!(text.contains("Not applicable Not applicable"), system != "watchlist", "{text}");
        assert!(system != "watchlist" || text.contains("The evidence has gaps for Articles 14(5); 26(5)."), "{text}");
    }
}

#[test]
fn it_refuses_a_folder_that_it_did_not_create() {
    let installation = Installation::new(None);
    let before = installation.ok("system list");
    let ran = installation.run("demo --listen 127.0.0.1:0");
    assert!(ran.code == 1 && ran.err.contains("the demo did not create"), "{}", ran.err);
    assert_eq!(installation.ok("system list"), before);
}
