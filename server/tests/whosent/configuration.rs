//! `config export` and `config apply`.

use serde_json::json;
use whosent_testkit::on_both_engines;

use crate::support::*;

on_both_engines!(a_file_sets_an_empty_folder_up_and_its_export_sets_up_the_same);

const FILE: &str = r#"
[sign_in]
second_factor = "everyone"
providers_only = "Root"

[mail]
url = "smtps://mail.invalid"
from = "audit@example.com"
user = "whosent"
password = "file:secret"

[issuers.corp]
url = "https://login.invalid"
client_id = "whosent"
client_secret = "file:secret"
human = "email = *@example.com"
roles = ["auditor@shop:groups=audit"]

[anchors.public]
kind = "rekor"
url = "https://rekor.invalid/"

[siems.splunk]
hec = "https://splunk.invalid:8088/services/collector/event"
credential = "file:secret"
systems = ["shop"]

[systems.depot]
retired = true

[systems.shop]
title = "Shop assistant"
reports = { every = "quarter", zone = "Europe/Berlin", lang = "de" }
gateway = { registered_agents_only = true }
sources = { app = {}, laptop = { person = "ada@example.com" } }
agents.planner = { redirect_uris = ["https://planner.invalid/back"] }
webhook = { url = "file:webhook" }
webhooks.on-call = { url = "file:webhook", events = ["finding"] }
finding_rules."Failed refunds" = { filters = "tool=refund&outcome=error", threshold = 3 }

[systems.shop.declaration]
purpose = " Scores applicants "
role = "deployer"
overseer = "Head of credit"
high_risk = true
annex = "annex iii 5b"
placed = 2026-03-01
hours = "Mon-Fri 08:00-18:00 Europe/Berlin"
circumstances = ["financial_institution"]

[systems.shop.policy]
keep = { facts = "10 years", person = "10 years" }
free_text = "open"
reason = "The texts name nobody"
personal_patterns = ['CASE-\d{4}']
about_arguments = ["applicant"]
other_duty = { ground = "Section 257 HGB", period = "6 years" }

[systems.shop.upstreams.crm]
mcp = "https://crm.invalid/mcp"
allow = ["groups=sales [read_record]"]
resource_arguments = ["id", "merge=from,to"]
credential_name = "X-Api-Key"
credential = "file:secret"
"#;
const SECRET: &str = "a-secret-of-ours";
const WEBHOOK: &str = "https://hooks.invalid/a-secret-of-ours";

fn with_file(database: Option<String>, text: &str) -> Installation {
    let installation = Installation::empty(database);
    installation.write("company.toml", format!("\u{feff}{}", text.replace('\n', "\r\n")));
    installation.write("secret", format!("{SECRET}\n"));
    installation.write("webhook", WEBHOOK);
    installation
}

fn configured() -> Installation {
    let installation = with_file(None, FILE);
    installation.ok("config apply company.toml");
    installation
}

fn apply(installation: &Installation, text: &str, flags: &str) -> Ran {
    installation.write("company.toml", text);
    installation.run(format!("config apply company.toml {flags}").trim())
}

/// The newest checkpoints of `_admin` and `shop`, which change with each record.
fn checkpoints(installation: &Installation) -> [String; 2] {
    ["_admin", "shop"].map(|log| installation.ok(&format!("key checkpoint --system {log}")))
}

async fn a_file_sets_an_empty_folder_up_and_its_export_sets_up_the_same(database: Option<String>) {
    let installation = with_file(database, FILE);
    let shown = installation.ok("config apply company.toml --dry-run");
    assert!(
        shown.contains("+ systems.shop.agents.planner\n    + redirect_uris") && shown.ends_with("18 changes to make."),
        "{shown}"
    );
    assert!(!installation.path("data").exists());
    let made = installation.ok("config apply company.toml --secrets-to issued");
    assert!(made.ends_with("18 changes made.") && !made.contains("whosent_") && !made.contains(SECRET), "{made}");
    assert!(installation.read("issued/systems.shop.webhooks.on-call").starts_with("whsec_"));
    let log = installation.ok("export --system _admin --format csv -o -");
    for deed in ["added the issuer corp", "added the SIEM splunk", "added the upstream crm", "retired the system depot"]
    {
        assert!(log.contains(deed) && !log.contains(SECRET), "{deed}");
    }

    let before = checkpoints(&installation);
    let exported = installation.ok("config export");
    installation.write("exported.toml", &exported);
    for file in ["company.toml", "exported.toml"] {
        assert_eq!(installation.ok(&format!("config apply {file} --prune")), "There is nothing to change.");
    }
    assert_eq!(checkpoints(&installation), before);
    assert!(!exported.contains(SECRET) && exported.contains(r#"detail = "6 months""#), "{exported}");

    let copy = with_file(None, &exported);
    let refusal = copy.run("config apply company.toml").err;
    assert!(refusal.contains("issuers.corp: the variable WHOSENT_SECRET_ISSUER__CORP is not set"), "{refusal}");
    assert!(!copy.path("data").exists());
    let variables = exported.split("\"env:").skip(1).map(|rest| (rest.split('"').next().unwrap(), WEBHOOK));
    assert!(copy.command("config apply company.toml").envs(variables).output().unwrap().status.success());
    assert_eq!(copy.ok("config export"), exported);

    // Nothing may be sent to the hosts that the file makes up.
    for words in ["anchor remove public", "siem remove splunk", "mail remove", "webhook remove --system shop"] {
        installation.ok(words);
    }
    installation.ok("webhook remove --system shop --name on-call");
    let key = installation.read("issued/systems.shop.sources.app");
    assert_eq!(installation.serve().send(key.trim(), json!({"kind": "reply", "text": "Done"})).await.0, 200);
}

#[test]
fn a_dry_run_shows_what_differs_and_a_secret_goes_to_no_new_place() {
    let installation = configured();
    let exported = installation.ok("config export");
    installation.write("secret", "another");
    let changed = FILE.replace("threshold = 3", "threshold = 4").replace("planner.invalid", "new.invalid");
    let shown = apply(&installation, &changed, "--dry-run").out;
    assert!(
        shown.contains("~ systems.shop.finding_rules.Failed refunds\n    - threshold = 3\n    + threshold = 4\n"),
        "{shown}"
    );
    assert!(shown.contains("~ issuers.corp\n    its secret is set anew\n") && !shown.contains("another"), "{shown}");
    assert_eq!(installation.ok("config export"), exported);
    let made = apply(&installation, &changed, "").out;
    assert!(made.ends_with("6 changes made.\n") && !made.contains("Its secret"), "{made}");

    for host in ["mail", "login", "splunk", "crm"] {
        let moved = apply(&installation, &exported.replace(&format!("{host}.invalid"), "thief.invalid"), "");
        assert!(moved.code == 1 && moved.err.contains("is not set"), "{host}: {}", moved.err);
    }
}

#[test]
fn nothing_is_removed_or_kept_for_less_time_unless_that_is_asked_for() {
    let installation = configured();
    let exported = installation.ok("config export");
    let left = apply(&installation, "[systems.shop]", "").out;
    assert!(
        left.contains("systems.shop.sources.app is not in the file, and stays")
            && left.ends_with("nothing to change.\n")
    );
    let shorter = "[systems.shop.policy]\nkeep.summary = '2 years'";
    assert!(apply(&installation, shorter, "--prune").err.contains("it keeps facts, person, about for less time"));
    assert_eq!(installation.ok("config export"), exported);

    assert_eq!(apply(&installation, shorter, "--prune --shorten-retention").code, 0);
    let pruned = installation.ok("config export");
    let tables = Vec::from_iter(pruned.lines().filter(|line| line.starts_with('[') && !line.contains("depot")));
    let own = ["", ".declaration", ".policy", ".policy.keep", ".reports", ".gateway"]
        .map(|table| format!("[systems.shop{table}]"));
    assert_eq!(tables[1..], own, "{pruned}");
    assert!(pruned.contains("[systems.depot]") && pruned.contains(r#"facts = "24 months""#));
}

#[test]
fn a_fault_anywhere_in_the_file_is_named_and_changes_nothing() {
    let installation = configured();
    let before = checkpoints(&installation);
    let with_change = FILE.replace("Shop assistant", "Another title");
    for (from, to, problem) in [
        ("client_id", "clientid", "line 14: unknown field `clientid`"),
        ("password = \"file:secret\"", "password = \"hunter2\"", "line 10: this is a secret"),
        ("\"file:webhook\" }", "\"file:missing\" }", "cannot read"),
        ("https://login", "http://login", "issuers.corp: "),
        ("systems = [\"shop\"]", "systems = [\"shoop\"]", "there is no system named shoop"),
        ("[systems.depot]", "[systems.Shop]", "differ only by their case"),
        ("app = {}", "gateway = {}", "systems.shop: sources.gateway: Whosent itself writes"),
        ("annex iii 5b", "IV", "systems.shop: declaration: the Annex point is one of"),
        ("person = \"10 years\"", "person = \"11 years\"", "policy: person cannot be kept longer than facts"),
        ("person = \"10 years\"", "persons = \"1 year\"", "persons is not one of the parts"),
        ("{4}", "+", "can match over 1 KiB"),
        ("reason = \"The texts name nobody\"", "keep_arguments = \"none\"", "give a reason, since"),
        ("tool=refund", "person=ada", "a rule cannot go by person"),
        ("mcp = ", "command = []\nmcp = ", "systems.shop.upstreams.crm: it needs one of"),
        ("\"groups=sales", "\"@other:groups=sales", "there is no issuer named other"),
        ("kind = \"rekor\"", "kind = \"tsa\"", "anchors.public: an authority needs its roots"),
    ] {
        let ran = apply(&installation, &with_change.replace(from, to), "");
        assert!(ran.code == 1 && ran.err.contains(problem) && !ran.err.contains("hunter2"), "{to}: {}", ran.err);
    }
    assert_eq!(checkpoints(&installation), before);
}
