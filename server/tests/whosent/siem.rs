//! Forwarding to a real rsyslog, and to stand-ins for Splunk's collector and a JSON receiver.

use std::{
    fs,
    path::Path,
    process::{Child, Command},
    sync::{
        Arc, Mutex,
        atomic::{AtomicBool, Ordering::SeqCst},
    },
};

use axum::{Router, extract::Request, routing::post};
use http::StatusCode;
use serde_json::{Value, json};
use whosent_testkit::{on_both_engines, program, python_with_packages};

use crate::support::*;

on_both_engines!(each_record_arrives_as_an_auditor_reads_it_despite_an_outage_and_a_crash);

/// It takes only clients that show a certificate from `root`, and writes each message to the file `received`.
struct Rsyslog(Child);

impl Rsyslog {
    fn start(program: &Path, installation: &Installation, port: u16) -> Self {
        let folder = installation.path("").display().to_string();
        let settings = format!(
            r#"global(workDirectory="{folder}" maxMessageSize="64k" defaultNetstreamDriverCAFile="{folder}/root.pem"
                 defaultNetstreamDriverCertFile="{folder}/server.pem" defaultNetstreamDriverKeyFile="{folder}/server.key")
               module(load="imtcp" streamDriver.name="ossl" streamDriver.mode="1" streamDriver.authMode="x509/certvalid")
               input(type="imtcp" address="127.0.0.1" port="{port}" ruleset="whosent")
               template(name="line" type="string" string="%app-name% %syslogfacility% %msg%\n")
               ruleset(name="whosent") {{ action(type="omfile" file="{folder}/received" template="line") }}"#
        );
        installation.write("rsyslog.conf", settings);
        let words = ["-n", "-iNONE", "-f", &format!("{folder}/rsyslog.conf")];
        Self(Command::new(program).args(words).spawn().unwrap())
    }
}

impl Drop for Rsyslog {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

fn make_certificates(installation: &Installation) {
    let script = r#"
        certify() { name=$1; shift; openssl req -config /dev/null -x509 -noenc -newkey ec -pkeyopt ec_paramgen_curve:P-256 \
            -keyout $name.key -out $name.pem -subj /CN=$name "$@"; }
        certify root -addext basicConstraints=critical,CA:TRUE
        certify other -addext basicConstraints=critical,CA:TRUE
        certify server -CA root.pem -CAkey root.key -addext subjectAltName=IP:127.0.0.1
        certify client -CA root.pem -CAkey root.key -addext subjectAltName=DNS:client
        certify stranger -CA other.pem -CAkey other.key -addext subjectAltName=DNS:stranger
        for name in client stranger; do cat $name.pem $name.key > $name.identity; done"#;
    assert!(
        Command::new("sh").args(["-ec", script]).current_dir(installation.path("")).output().unwrap().status.success()
    );
}

fn state_of(installation: &Installation, siem: &str) -> String {
    let listed = installation.ok("siem list");
    listed
        .lines()
        .find(|line| line.starts_with(&format!("shop\t{siem}\t")))
        .unwrap()
        .rsplit('\t')
        .next()
        .unwrap()
        .into()
}

fn calls(count: usize) -> Value {
    let call = |number| {
        json!({"kind": "tool_call", "tool": "refund", "resource": format!("orders/{number}"), "outcome": "error",
            "person": {"subject": "ada@example.com"}, "agents": ["planner", "payer"], "about": [{"subject": "customer-77"}],
            "arguments": {"note": "argumentmark"}, "text": "textmark für\nden Kunden"})
    };
    (0..count).map(call).collect()
}

fn assert_valid(installation: &Installation, events: &[Value]) {
    let Some(python) = python_with_packages() else { return };
    installation.write("events", events.iter().map(|event| format!("{event}\n")).collect::<String>());
    let mut check = Command::new(python);
    check.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/../end2end/support/check_ocsf.py"));
    let ran = Ran::from(check.stdin(fs::File::open(installation.path("events")).unwrap()).output().unwrap());
    assert_eq!(ran.out.trim(), events.len().to_string(), "{}", ran.err);
}

#[tokio::test(flavor = "multi_thread")]
async fn rsyslog_gets_every_record_over_tls_once_both_sides_trust_each_other() {
    let Some(program) = program("rsyslogd") else { return };
    let installation = Installation::new(None);
    make_certificates(&installation);
    let port = free_port();
    let _rsyslog = Rsyslog::start(&program, &installation, port);
    let key = installation.ok("source add app --system shop");
    let server = installation.serve();
    assert_eq!(server.send(&key, calls(300)).await.0, 200);

    // Each has a name of its own, and so waits for no earlier failure.
    let add = |name: &str, roots: &str, identity: &str| {
        let trust = format!("--roots {roots}.pem --client-identity {identity}.identity");
        installation.ok(&format!("siem add {name} --syslog 127.0.0.1:{port} --system shop {trust}"));
    };
    add("distrustful", "other", "client");
    add("distrusted", "root", "stranger");
    for (name, problem) in
        [("distrustful", "TLS failed: invalid peer certificate"), ("distrusted", "broke the connection off")]
    {
        eventually(problem, || state_of(&installation, name).contains(problem)).await;
        assert!(installation.ok("siem list").contains(&format!("{name}\t0 of")));
        installation.ok(&format!("siem remove {name}"));
    }
    add("soc", "root", "client");
    let received = || fs::read_to_string(installation.path("received")).unwrap_or_default();
    eventually("all arrived", || received().contains("the SIEM soc") && received().ends_with('\n')).await;
    eventually("it is noted", || state_of(&installation, "soc") == "ok").await;
    let event_in = |line: &str| serde_json::from_str(line.strip_prefix("whosent 13 ").unwrap()).unwrap();
    let events: Vec<Value> = received().lines().map(event_in).collect();
    assert!(events.iter().map(|event| event["metadata"]["sequence"].as_u64().unwrap()).eq(0..304));
    assert_valid(&installation, &events);
}

async fn each_record_arrives_as_an_auditor_reads_it_despite_an_outage_and_a_crash(database: Option<String>) {
    let installation = Installation::new(database);
    installation.ok("system add depot");
    let is_up = Arc::new(AtomicBool::new(false));
    let [by_hec, as_json] = [(); 2].map(|()| Arc::new(Mutex::new(Vec::<Value>::new())));
    let receiver = |kept: &Arc<Mutex<Vec<Value>>>, authorization: &'static str, events_in: fn(&[u8]) -> Vec<Value>| {
        let (kept, is_up) = (Arc::clone(kept), Arc::clone(&is_up));
        post(async move |request: Request| {
            assert_eq!(request.headers()["authorization"], authorization);
            let body = axum::body::to_bytes(request.into_body(), 1 << 20).await.unwrap();
            is_up
                .load(SeqCst)
                .then(|| kept.lock().unwrap().extend(events_in(&body)))
                .ok_or(StatusCode::SERVICE_UNAVAILABLE)?;
            Ok::<_, StatusCode>(r#"{"text":"Success","code":0}"#)
        })
    };
    let unwrapped = |body: &[u8]| {
        serde_json::Deserializer::from_slice(body)
            .into_iter::<Value>()
            .map(|one| one.unwrap()["event"].take())
            .collect()
    };
    let routes = Router::new()
        .route("/hec", receiver(&by_hec, "Splunk a-token", unwrapped))
        .route("/secret-path", receiver(&as_json, "a-token", |body| serde_json::from_slice(body).unwrap()))
        .route("/page", post(async || "<html>"));
    let address = serve_routes(routes).await;
    installation.write("token", "a-token\n");
    installation.ok(&format!("siem add splunk --hec {address}/hec --credential-file token --system shop"));
    installation.ok(&format!("siem add lake --json {address}/secret-path --credential-file token"));
    installation.ok(&format!("siem add mistyped --hec {address}/page --credential-file token --system shop"));
    let key = installation.ok("source add app --system shop");
    let auditor = installation.token("audrey", "auditor");
    let mut server = installation.start("serve --metrics-listen 127.0.0.1:0");
    let metrics = server.out.next().unwrap().unwrap().rsplit(' ').next().unwrap().to_owned();
    assert_eq!(server.send(&key, calls(600)).await.0, 200);
    for (name, problem) in [("splunk", "answered 503"), ("mistyped", "does not answer as a collector does")] {
        eventually(problem, || state_of(&installation, name).contains(problem)).await;
    }
    installation.ok("siem remove mistyped");
    let metrics = text(server.client.get(metrics)).await;
    let lag = metrics.lines().find_map(|line| line.strip_prefix(r#"whosent_siem_lag_seconds{system="shop"} "#));
    assert!(lag.unwrap().parse::<f64>().unwrap() > 0.0);
    drop(server);

    is_up.store(true, SeqCst);
    let server = installation.serve();
    let of_log = |kept: &Mutex<Vec<Value>>, log: &str| {
        let is_its = |event: &&Value| event["metadata"]["log_name"].as_str().unwrap().contains(&format!("{log}/"));
        Vec::from_iter(kept.lock().unwrap().iter().filter(is_its).cloned())
    };
    let tells_of_lake = |event: &Value| event["message"].to_string().contains("this log's records to the SIEM lake");
    eventually("forwarding is on record", || of_log(&as_json, "/shop").iter().any(tells_of_lake)).await;
    let exported = text(server.get("/v1/systems/shop/export?format=ocsf").bearer_auth(&auditor)).await;
    let expected = Vec::from_iter(exported.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()));
    for kept in [&by_hec, &as_json] {
        eventually("all arrived", || of_log(kept, "/shop").len() >= expected.len()).await;
        // The export's own record can follow.
        assert_eq!(of_log(kept, "/shop")[..expected.len()], expected);
    }
    assert!(exported.contains("orders/599"));
    assert!(["textmark", "argumentmark", "customer-77", "secret-path"].iter().all(|mark| !exported.contains(mark)));
    eventually("the other logs arrived", || ["/depot", "/_admin"].iter().all(|log| !of_log(&as_json, log).is_empty()))
        .await;
    assert!(["/depot", "/_admin"].iter().all(|log| of_log(&by_hec, log).is_empty()));
    assert_valid(&installation, &of_log(&as_json, "/_admin"));
}

#[test]
fn every_kind_of_record_in_the_demo_is_valid_ocsf() {
    let installation = Installation::empty(None);
    let _server = installation.start("demo --records 300");
    let systems = installation.ok("system list");
    let export = |line: &str| {
        installation.ok(&format!("export --system {} --format ocsf -o -", line.split('\t').next().unwrap()))
    };
    let all = Vec::from_iter(systems.lines().map(export)).join("\n");
    let events: Vec<Value> = all.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_valid(&installation, &events);

    let severity = |message: &str| {
        let event = events.iter().find(|event| event["message"].as_str().is_some_and(|text| text.contains(message)));
        event.unwrap_or_else(|| panic!("nothing says {message}"))["severity"].as_str().unwrap()
    };
    assert_eq!(severity("opened a finding: Unauthorised actions"), "High");
    assert_eq!(severity("opened a finding: Actions with no person"), "Medium");
}
