//! Configuration, proxies, logs, metrics and the OpenAPI document.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::support::*;

fn link_for(installation: &Installation, name: &str, variable: Option<&str>, flags: &str) -> String {
    let mut command = installation.command(&format!("user add {name} --role auditor{flags}"));
    let ran = Ran::from(command.envs(variable.map(|url| ("WHOSENT_PUBLIC_URL", url))).output().unwrap());
    ran.out.split_once("/invitation/").unwrap_or_else(|| panic!("{}", ran.err)).0.into()
}

#[test]
fn a_flag_outranks_a_variable_which_outranks_the_file() {
    let installation = Installation::new(None);
    installation.write("data/whosent.toml", "\u{feff}# As Notepad saves it\r\npublic_url = 'https://file.example'\r\n");
    let variable = Some("https://variable.example");
    assert_eq!(link_for(&installation, "a", None, ""), "https://file.example");
    assert_eq!(link_for(&installation, "b", variable, ""), "https://variable.example");
    assert_eq!(link_for(&installation, "c", variable, " --public-url https://flag.example"), "https://flag.example");

    std::fs::create_dir(installation.path("etc")).unwrap();
    installation.write("etc/whosent.toml", "data = '../data'");
    let listed = installation.command("system list --config etc/whosent.toml").env_remove("WHOSENT_DATA").output();
    assert!(Ran::from(listed.unwrap()).out.contains("shop"));
}

#[test]
fn an_error_in_the_file_names_its_key_and_no_password() {
    let installation = Installation::new(None);
    for (line, expected) in [
        ("listn = 'x'", "key listn: there is no such key; the keys are data, "),
        ("accept_clock = 'true'", "key accept_clock: there is no such key"),
        ("listen = 7380", "key listen: it must be an address and a port"),
        ("token_seconds = 1", "key token_seconds: 1 is not in 2..=3600"),
        ("log_format = 'xml'", "key log_format: it must be one of text, json"),
        ("public_url = true", "key public_url: it must be text in quotes"),
        ("trusted_proxies = ['::1', 'proxy']", "key trusted_proxies: it must be an address or a network"),
        ("database = postgres://ada:hunter2@db/whosent", "key database: "),
    ] {
        installation.write("data/whosent.toml", format!("\n{line}\n"));
        let ran = installation.run("system list");
        assert!(ran.code == 1 && ran.err.contains(&format!("whosent.toml, line 2, {expected}")), "{}", ran.err);
        assert!(!ran.err.contains("hunter2"));
    }
    assert!(installation.run("system list --config absent.toml").err.contains("cannot read absent.toml"));
}

#[test]
fn the_example_file_has_every_key_with_a_valid_value() {
    let installation = Installation::new(None);
    let example = include_str!("../../../deploy/whosent.toml");
    let set: Vec<&str> =
        example.lines().map(|line| line.trim_start_matches('#')).filter(|line| line.contains(" = ")).collect();
    installation.write("folder-key", "0123456789abcdef".repeat(4));
    installation.write("all.toml", set.join("\n").replace("/etc/whosent/unwrap-key", "cat folder-key"));
    let with_all =
        |words: &str| installation.ok(&format!("{words} --config all.toml --database sqlite://data/whosent.db"));
    with_all("key encrypt");
    assert!(with_all("system list").contains("shop"));
    installation.write("all.toml", "other = 1");
    let refusal = installation.run("system list --config all.toml").err;
    let keys: BTreeSet<&str> = refusal.split_once("the keys are ").unwrap().1.trim().split(", ").collect();
    assert_eq!(set.iter().filter_map(|line| line.split(' ').next()).collect::<BTreeSet<_>>(), keys);
}

#[tokio::test]
async fn sign_in_is_throttled_by_the_client_that_a_trusted_proxy_names() {
    for (flags, status_of_another) in [("", 429), (" --trusted-proxies 127.0.0.1", 401)] {
        let installation = Installation::new(None);
        let server = installation.start(&format!("serve{flags}"));
        let attempt = async |client: &str| {
            let form = server.form("sign-in", &[("name", "ada"), ("password", "wrong")]);
            status(form.header("x-forwarded-for", client)).await
        };
        for _ in 0..10 {
            assert_eq!(attempt("192.0.2.1").await, 401);
        }
        assert_eq!(attempt("192.0.2.1").await, 429);
        assert_eq!(attempt("192.0.2.2").await, status_of_another, "{flags}");
    }
}

#[tokio::test]
async fn logs_and_metrics_count_requests_and_hold_no_content_or_credential() {
    let installation = Installation::new(None);
    let key = installation.ok("source add app --system shop");
    let token = installation.token("ines", "auditor");
    let invitation = installation.ok("user add ida --role auditor").rsplit('/').next().unwrap().to_owned();
    // A witness that is down. The port is this test's, and nobody answers on it.
    let closed = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let witness = Witness::of(&installation.ok("key list"));
    installation.ok(&format!(
        "anchor add-witness far --url http://{} --key {}",
        closed.local_addr().unwrap(),
        witness.key
    ));
    installation.write("data/whosent.toml", "log_level = 'info'\nlog_format = 'json'\nmetrics_listen = '127.0.0.1:0'");
    let mut server = installation.serve();
    let metrics_url = server.out.next().unwrap().unwrap().rsplit(' ').next().unwrap().to_owned();

    let an_hour_ago = (chrono::Utc::now() - chrono::TimeDelta::hours(1)).to_rfc3339();
    let event = json!({"kind": "prompt", "time": an_hour_ago, "person": {"subject": "zelda"}, "text": "zeppelin"});
    assert_eq!(server.send(&key, event).await.0, 200);
    assert_eq!(server.send(&key, json!({"kind": "prompt", "time": "zeppelin"})).await.0, 400);
    assert_eq!(server.read(&token, "/v1/systems/shop/records?person=zelda").await.0, 200);
    assert_eq!(status(server.get(&format!("/invitation/{invitation}"))).await, 200);
    assert!(!text(server.get("/metrics")).await.contains("whosent_records"));

    let metrics = text(server.client.get(metrics_url)).await;
    let log = installation.read("server.log");
    let value = |name: &str| -> f64 {
        metrics
            .lines()
            .find_map(|line| line.strip_prefix(name)?.trim().parse().ok())
            .unwrap_or_else(|| panic!("{name} in {metrics}"))
    };
    assert_eq!(value(r#"whosent_records_total{system="shop"}"#), 3.0, "its creation, the event, and the look at her");
    assert_eq!(value(r#"whosent_http_request_duration_seconds_count{route="/v1/events",status="400"}"#), 1.0);
    assert!(value(r#"whosent_ingest_delay_seconds{system="shop"}"#) >= 3600.0);
    assert!(value(r#"whosent_anchor_lag_seconds{system="shop"}"#) > 0.0);
    assert_eq!([value("whosent_ingest_queue_bytes"), value("whosent_retention_success_timestamp_seconds")], [0.0; 2]);
    let lines: Vec<Value> = log.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert!(lines.iter().any(|line| line["route"] == "/v1/systems/{system}/records" && line["status"] == 200), "{log}");
    for secret in ["zelda", "zeppelin", &key, &token, &invitation] {
        assert!(!log.contains(secret) && !metrics.contains(secret), "{secret}");
    }
}

#[tokio::test]
async fn metrics_that_other_machines_could_read_need_a_token() {
    let installation = Installation::new(None);
    let open = installation.run("serve --listen 127.0.0.1:0 --metrics-listen 0.0.0.0:0");
    assert!(open.code == 1 && open.err.contains("give --metrics-token-file"), "{}", open.err);

    installation.write("data/scraper.txt", "\u{feff}an-invented-token-for-prometheus\r\n");
    installation.write("data/whosent.toml", "metrics_listen = '127.0.0.1:0'\nmetrics_token_file = 'scraper.txt'");
    let mut server = installation.serve();
    let url = server.out.next().unwrap().unwrap().rsplit(' ').next().unwrap().to_owned();
    assert_eq!(status(server.client.get(&url)).await, 401);
    assert_eq!(status(server.client.get(&url).bearer_auth("another")).await, 401);
    let metrics = text(server.client.get(&url).bearer_auth("an-invented-token-for-prometheus")).await;
    assert!(metrics.contains("whosent_records_total"));
}

#[tokio::test]
async fn the_openapi_document_is_served_and_refers_to_nothing_that_it_lacks() {
    let installation = Installation::new(None);
    let printed = installation.ok("openapi");
    let server = installation.serve();
    let document: Value = serde_json::from_str(&printed).unwrap();
    assert_eq!(answer(server.get("/v1/openapi.json")).await.1, document);
    let references: Vec<&str> =
        printed.split("\"$ref\": \"#").skip(1).filter_map(|rest| rest.split('"').next()).collect();
    assert!(references.contains(&"/components/schemas/Event"));
    references.iter().for_each(|place| assert!(document.pointer(place).is_some(), "{place}"));
}

#[test]
fn completions_and_licences_need_no_installation() {
    let installation = Installation::empty(None);
    for shell in ["bash", "zsh", "fish"] {
        assert!(installation.ok(&format!("completions {shell}")).contains("trusted-proxies"), "{shell}");
    }
    let licences = installation.ok("licenses");
    assert!(["Apache License", "The Inter Project", "OPEN FONT LICENSE"].iter().all(|words| licences.contains(words)));
    assert!(!installation.path("data").exists());
}
