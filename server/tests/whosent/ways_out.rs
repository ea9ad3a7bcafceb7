//! Role × part × way out. Every route must be in the table, and must show exactly what the table and the role allow.

use std::{collections::BTreeSet, path::Path, time::Duration};

use serde_json::json;
use whosent_evidence::Hash;

use crate::support::*;

const SECRET: &str = "ghp_PlantedSecretPlantedSecretPlantedSecret";
const PERSONAL: &str = "planted@personal.example";
/// The detail has the summary's text, unmasked.
const GUARDED: &str = "summary digest detail";
const OPEN: &str = "facts person summary";
const PROOF: &str = "facts person summary proof";

/// Each with the parts that it may read.
const ROLES: [(&str, &str); 8] = [
    ("auditor", PROOF),
    ("nobody", ""),
    ("outsider", ""),
    ("admin", ""),
    ("member", ""),
    ("responder", PROOF),
    ("grantee", "facts person summary proof digest detail"),
    ("compliance", PROOF),
];

/// A route as its source spells it, what to add to it, and the parts that it shows to someone who may read them all.
/// A page's HTML includes its hydration data.
const WAYS_OUT: [(&str, &str, &str); 52] = [
    ("GET /v1/systems/{system}/records", "", OPEN),
    ("GET /v1/systems/{system}/records/{index}", "", "facts person summary digest detail"),
    ("GET /v1/systems/{system}/records/{index}/proof", "", PROOF),
    ("GET /v1/systems/{system}/export", "?format=csv", OPEN),
    ("GET /v1/systems/{system}/export", "?format=pdf", "facts summary"),
    ("GET /v1/systems/{system}/export", "?format=pdf&names=include", OPEN),
    ("GET /v1/systems/{system}/export", "?format=bundle", PROOF),
    ("GET /v1/systems/{system}/export", "?format=ocsf", OPEN),
    ("GET /v1/systems/{system}/export", "?format=pack", PROOF),
    ("PAGE systems/:system/report", "", "facts summary"),
    ("CALL report", "", "facts summary"),
    ("GET /v1/systems/{system}/reports/{index}", "", "facts"),
    ("GET /v1/systems/{system}/reports/{index}", "?names=include", "facts person"),
    ("PAGE systems/:system/report/prepared/:index", "", "facts"),
    ("CALL prepared-report", "", "facts"),
    ("GET /v1/systems/{system}/reports/{index}/draft", "", "facts"),
    ("PAGE systems/:system/report/sample", "", OPEN),
    ("CALL sample", "", OPEN),
    ("GET /v1/systems/{system}/incidents/{index}/export", "", OPEN),
    ("PAGE systems/:system/incidents/:index", "", OPEN),
    ("CALL incident", "", OPEN),
    ("GET /v1/systems/{system}/handover", "?session=s&format=markdown", "facts summary"),
    ("PAGE systems/:system/sessions", "", OPEN),
    ("PAGE systems/:system/session", "?session=s", OPEN),
    ("PAGE systems/:system/person", "?person=u-1", OPEN),
    ("PAGE systems/:system/agent", "?agent=a", OPEN),
    ("CALL sessions", "", OPEN),
    ("CALL session", "", OPEN),
    ("CALL profile", "", OPEN),
    ("GET /v1/messages", "", ""),
    ("PAGE systems/:system", "", "facts"),
    ("PAGE systems/:system/records", "?session=s", OPEN),
    ("PAGE systems/:system/records/:index", "", PROOF),
    ("CALL overview", "", "facts"),
    ("CALL records", "", OPEN),
    ("CALL record", "", PROOF),
    ("CALL open-record", "", GUARDED),
    ("CALL find-person", "", "person"),
    ("GET /v1/search", "?q=marksumm", OPEN),
    ("GET /v1/search", "?q=markdet", ""),
    ("GET /v1/systems/{system}/export", "?format=csv&q=marksumm", OPEN),
    ("PAGE search", "?session=s", OPEN),
    ("CALL search", "", OPEN),
    ("PAGE systems/:system/touched", "?session=s", "facts person"),
    ("CALL touched", "", "facts person"),
    ("GET /v1/findings", "", "facts"),
    ("PAGE findings", "", "facts"),
    ("PAGE systems/:system/findings", "", "facts"),
    ("CALL findings", "", "facts"),
    ("PAGE systems/:system/findings/:index", "", OPEN),
    ("CALL finding", "", OPEN),
    ("CALL sign-out", "", ""),
];

/// The routes that show no part of a record to these roles, by method.
const NO_WAY_OUT: [(&str, &str); 4] = [
    (
        "GET",
        "/healthz /assets/{version}/{name} /.well-known/oauth-authorization-server /.well-known/{*other} /oauth/jwks
         /.well-known/oauth-protected-resource/gateway/{system}/{upstream} /v1/systems /v1/systems/{system}/headers
         /v1/systems/{system}/checkpoint /v1/systems/{system}/consistency /v1/source /v1/{*other} /verifier.html
         /{origin_hash}/checkpoint /v1/openapi.json /metrics /v1/systems/{system}/data-inventory
         /v1/requests/{index}/letter /v1/requests/{index}/export /v1/config /v1/accounts /v1/approvals /v1/directives
         /v1/machines /v1/aliases /v1/requests /v1/systems/{system}/erasures /v1/systems/{system}/grants /v1/systems/{system}/holds
         /v1/systems/{system}/incidents /v1/systems/{system}/pauses /v1/systems/{system}/reports",
    ),
    ("POST", "/api/{name} /oauth/register /oauth/revoke /oauth/token /v1/events /v1/traces /v1/logs /v1/systems/{system}/import
         /gateway/{system}/{upstream} /gateway/{system}/{upstream}/ /add-checkpoint /v1/source/unread /auth/{issuer}/logout
         /v1/accounts/{name} /v1/approvals/{index} /v1/people/search /v1/requests/{index}
         /v1/systems/{system}/directives/{index}/revoke /v1/systems/{system}/erasures/preview
         /v1/systems/{system}/erasures/{index}/candidates /v1/systems/{system}/erasures/{index}/decisions
         /v1/systems/{system}/findings/{index} /v1/systems/{system}/grants/{index} /v1/systems/{system}/holds/{index}
         /v1/systems/{system}/incidents/{index} /v1/systems/{system}/pauses/{index}/withdraw
         /v1/systems/{system}/reconciliations /v1/systems/{system}/samples
         /v1/systems/{system}/sources/{name}/revoke /v1/systems/{system}/agents/{name}/secret
         /opentelemetry.proto.collector.trace.v1.TraceService/Export /opentelemetry.proto.collector.logs.v1.LogsService/Export"),
    (
        "PAGE",
        "/ sign-in invitation/:code auth/:issuer auth/:issuer/callback oauth/authorize my-agents aliases people verify
         account admin admin/issuers admin/agents admin/upstreams admin/webhooks systems/:system/access
         systems/:system/holds systems/:system/policy systems/:system/verify systems/:system/import connect lab
         admin/anchors systems/:system/integrity systems/:system/report/issued systems/:system/report/register
         systems/:system/incidents systems/:system/sources setup/:code approvals requests requests/:index
         systems/:system/data systems/:system/candidates systems/:system/affected systems/:system/report/prepared
         systems/:system/report/pauses systems/:system/report/reconcile inbox admin/mail systems/:system/expiry
         second-factor admin/machines",
    ),
    (
        "CALL",
        "sign-in providers invitation accept-invitation leave-for-provider return-from-provider offer consent decline
         account preferences change-password add-token revoke-token my-agents revoke-directive systems verify aliases
         link-identities unlink-identity admin add-system add-source revoke-source add-role remove-role reset-account
         end-access issuers put-issuer agents add-agent upstreams put-upstream put-gateway-rules remove-setting webhooks
         access request-access take-grant-step holds place-hold review-hold policy put-policy erase
         preview-erasure connectable connect-machine may-import lab integrity anchors add-witness add-rekor
         export-progress issued-reports register declare review-finding incidents open-incident change-incident
         setup add-first-account add-first-system sources approvals approve reject open-text data-inventory affected
         candidates read-candidates decide-candidates subject-requests register-request subject-request
         take-request-step restrict correct-record record-sample pauses plan-pause withdraw-pause reconcilable reconcile
         prepared-reports prepare-report schedule-reports change-report inbox delete-account retitle-system retire-system agent
         edit-agent issuer upstream change-finding assign-finding close-findings add-webhook edit-webhook webhook
         mail-server put-mail-server choose-mail test-mail save-search delete-search add-rule remove-rule expiry
         add-tsa second-factor manage-second-factors passkey-options use-passkey use-code add-passkey add-app remove-factor
         renew-recovery-codes machines",
    ),
];

fn table() -> Vec<(String, &'static str, &'static str)> {
    let others = NO_WAY_OUT
        .iter()
        .flat_map(|(method, all)| all.split_whitespace().map(move |one| (format!("{method} {one}"), "", "")));
    others.chain(WAYS_OUT.map(|(route, query, parts)| (route.into(), query, parts))).collect()
}

#[test]
fn every_route_is_in_the_table() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let files = ["src", "../app/src"].into_iter().flat_map(|folder| walkdir::WalkDir::new(root.join(folder)));
    let source: String = files.filter_map(|file| std::fs::read_to_string(file.unwrap().path()).ok()).collect();
    let source: String = source.split_whitespace().collect();
    let mut routes = BTreeSet::new();
    let source = source.replace("path(get,", "path(").replace("path(post,", "path(").replace("#[server(default)]", "");
    let pages = std::fs::read_to_string(root.join("../app/src/routes.rs")).unwrap();
    routes.extend(pages.split('"').skip(1).step_by(2).map(|path| if path.is_empty() { "/" } else { path }.to_owned()));
    assert_eq!(source.matches("<Routepath=").count(), 1, "every page's route is made from that list");
    for (any, named) in [(".route(", "\""), ("#[utoipa::path(", "path=\""), ("#[server", "(endpoint=\"")] {
        for rest in source.split(any).skip(1) {
            let rest = rest
                .strip_prefix(named)
                .unwrap_or_else(|| panic!("this route has no name that can be read: {rest:.60}"));
            routes.insert(rest.split('"').next().filter(|name| !name.is_empty()).unwrap_or("/").to_owned());
        }
    }
    assert!(![".nest(", ".merge(", ".route_service(", "<ParentRoute"].iter().any(|unread| source.contains(unread)));
    assert_eq!(routes, table().iter().map(|(route, ..)| route.split_once(' ').unwrap().1.to_owned()).collect());
}

#[tokio::test]
async fn each_role_gets_exactly_its_parts_by_every_way_out() {
    let installation = Installation::new(None);
    installation.ok("system add other");
    let key = installation.ok("source add app --system shop");
    let secret = installation.ok("agent add helper --system shop");
    let server = installation.start("serve --token-seconds 2");
    let token = server.own_token("helper", &secret).await;
    let event = json!({"kind": "tool_call", "session": "s", "agents": ["a"], "tool": "markfacts", "outcome": "denied", "transport": "marktransport",
        "person": {"subject": "u-1", "name": "Markperson"}, "text": format!("marksummary {PERSONAL} {SECRET}"),
        "resource": PERSONAL, "arguments": 7, "note": "markdetail", "model": SECRET});
    let index = server.send(&key, &event).await.1["receipts"][0]["index"].to_string();
    assert_eq!(server.send(&key, format!(r#"{{"kind":"reply","time":"{SECRET}"}}"#)).await.0, 400);
    let digest = Hash::of(&[b"7"]).to_string();
    let marks = [
        ("facts", "markfacts"),
        ("person", "Markperson"),
        ("summary", "marksummary"),
        ("proof", token.rsplit('.').next().unwrap()),
        ("digest", &digest),
        ("detail", "markdetail"),
        ("transport", "marktransport"),
    ];
    let keeper = server.accept(&installation.ok("user add keeper --role responder")).await;
    let path =
        text(server.form("open-incident", &[("system", "shop"), ("title", "t")]).header("cookie", &keeper)).await;
    let incident = path.trim_matches('"').rsplit('/').next().unwrap();
    let pin = [("system", "shop"), ("index", incident), ("typed[step]", "pin"), ("typed[record]", &index)];
    text(server.form("change-incident", &pin).header("cookie", &keeper)).await;
    let notices = webhook_of(&installation).await;
    let finding = finding_about(&installation, &server, &key, event).await;
    let notice = notices.await.unwrap();
    assert!(
        notice.contains("/systems/shop/findings/") && marks.iter().all(|(_, mark)| !notice.contains(mark)),
        "{notice}"
    );
    let prepared = installation.ok("report prepare --system shop");
    tokio::time::sleep(Duration::from_secs(2)).await;

    for (role, readable) in ROLES {
        let cookie = sign_in(&installation, &server, role).await;
        for (route, query, shown) in table() {
            let mut seen = String::new();
            // The token's record is the one before the event's.
            for index in [&(index.parse::<u64>().unwrap() - 1).to_string(), &index]
                .into_iter()
                .skip(usize::from(route.ends_with("export") || route.ends_with("out")))
            {
                let index = match &route {
                    route if route.contains("incident") => incident,
                    route if route.contains("finding") => &finding,
                    route if route.contains("reports/") || route.contains("prepared") => &prepared,
                    _ => index,
                };
                seen += &fetch(&installation, &server, &cookie, (&route, query), index).await;
            }
            let may_take = match shown {
                GUARDED => role == "grantee",
                _ if route.ends_with("find-person") => role == "compliance",
                _ if route.contains("incident") => true,
                _ if route.ends_with("handover") && role == "grantee" => true,
                _ => {
                    !["export", "handover", "reports/{index}"].iter().any(|end| route.ends_with(end))
                        || ["auditor", "compliance"].contains(&role)
                }
            };
            let expected: Vec<&str> =
                shown.split_whitespace().filter(|part| may_take && readable.contains(part)).collect();
            let found: Vec<&str> =
                marks.iter().filter(|(_, mark)| seen.contains(mark)).map(|(part, _)| *part).collect();
            assert_eq!(found, expected, "{role}: {route}{query}");
            assert_eq!(
                (seen.contains(PERSONAL), seen.contains(SECRET)),
                (expected.contains(&"detail") || (route.ends_with("handover") && role == "grantee"), false),
                "{role}: {route}"
            );
        }
    }
    drop(server);
    for file in ["server.log", "data/whosent.db", "data/whosent.db-wal"] {
        let bytes = std::fs::read(installation.path(file)).unwrap();
        assert!(![SECRET, PERSONAL].iter().any(|planted| String::from_utf8_lossy(&bytes).contains(planted)), "{file}");
    }
}

/// Its task ends with the first message that the webhook is sent.
async fn webhook_of(installation: &Installation) -> tokio::task::JoinHandle<String> {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    installation.ok(&format!("webhook set http://{} --system shop --event finding", listener.local_addr().unwrap()));
    let (sender, mut received) = tokio::sync::mpsc::unbounded_channel();
    let take = axum::Router::new().fallback(async move |body: String| _ = sender.send(body));
    tokio::spawn(axum::serve(listener, take).into_future());
    tokio::spawn(async move { tokio::time::timeout(Duration::from_secs(60), received.recv()).await.unwrap().unwrap() })
}

/// Has that denied call repeated. Returns the finding's number.
async fn finding_about(installation: &Installation, server: &Server, key: &str, event: serde_json::Value) -> String {
    assert_eq!(server.send(key, json!(vec![event; 4])).await.0, 200);
    let ledger = whosent_log::Ledger::open(whosent_log::Options::new(installation.path("data"), None)).await.unwrap();
    whosent_governance::findings::scan::run(&ledger).await.unwrap();
    ledger.close().await;
    let token = installation.token("reader", "auditor");
    let (_, listed) = server.read(&token, "/v1/findings?system=shop&status=open").await;
    assert_eq!((&listed["findings"][0]["rule"], &listed["next"]), (&json!("repeatedly_denied"), &json!(null)));
    listed["findings"][0]["index"].to_string()
}

/// Returns the session's cookie.
async fn sign_in(installation: &Installation, server: &Server, name: &str) -> String {
    let role = match name {
        "nobody" => return String::new(),
        "outsider" => "compliance --system other",
        "grantee" => "responder",
        role => role,
    };
    let cookie = server.accept(&installation.ok(&format!("user add {name} --role {role}"))).await;
    if name == "grantee" {
        let fields = [
            ("system", "shop"),
            ("query", "session=s"),
            ("reason", "r"),
            ("ticket", "t"),
            ("seconds", "600"),
            ("breaks_glass", "on"),
        ];
        text(server.form("request-access", &fields).header("cookie", &cookie)).await;
    }
    cookie
}

async fn fetch(
    installation: &Installation,
    server: &Server,
    cookie: &str,
    (route, query): (&str, &str),
    index: &str,
) -> String {
    let (method, path) = route.split_once(' ').unwrap();
    let path =
        path.replace("{system}", "shop").replace(":system", "shop").replace("{index}", index).replace(":index", index);
    let request = match method {
        "CALL" => {
            let query = if path == "profile" { "person=u-1" } else { "session=s" };
            server.form(&path, &[("system", "shop"), ("index", index), ("subject", "u-1"), ("query", query)])
        }
        "POST" => server.post(&path),
        _ => server.get(&format!("/{}{query}", path.trim_start_matches('/'))),
    };
    let bytes = request.header("cookie", cookie).send().await.unwrap().bytes().await.unwrap();
    let files = if bytes.starts_with(b"PK") { unzipped(&bytes).into_values().collect() } else { vec![bytes.to_vec()] };
    files.iter().map(|file| readable(installation, file)).collect()
}

fn readable(installation: &Installation, bytes: &[u8]) -> String {
    if !bytes.starts_with(b"%PDF") {
        return String::from_utf8_lossy(bytes).into();
    }
    installation.pdf_text(bytes)
}
