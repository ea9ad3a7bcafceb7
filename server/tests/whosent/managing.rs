//! The API that does what the pages do, under the same roles and approvals.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use whosent_testkit::on_both_engines;

use crate::support::*;

on_both_engines!(a_hold_postpones_an_erasure_and_a_grant_needs_a_second_person);

struct Office {
    installation: Installation,
    server: Server,
    /// Of a call in ada's name.
    call: u64,
}

/// An account with a token that writes.
struct Staff<'a> {
    server: &'a Server,
    token: String,
}

impl Office {
    async fn new(database: Option<String>) -> Self {
        let installation = Installation::new(database);
        let server = installation.serve();
        let call = json!({"id": "e-1", "kind": "tool_call", "tool": "pay", "session": "s", "person": {"subject": "ada"}, "note": "guarded"});
        let (_, sent) = server.send(&installation.ok("source add till --system shop"), call).await;
        Self { installation, server, call: sent["receipts"][0]["index"].as_u64().unwrap() }
    }

    async fn staff(&self, name: &str, role: &str) -> Staff<'_> {
        self.server.accept(&self.installation.ok(&format!("user add {name} --role {role}"))).await;
        Staff { server: &self.server, token: self.installation.ok(&format!("user token {name} --write")) }
    }
}

impl Staff<'_> {
    /// A path with no slash at its start is one of the system `shop`.
    fn path(path: &str) -> String {
        path.strip_prefix('/').map_or(format!("/v1/systems/shop/{path}"), |path| format!("/v1/{path}"))
    }

    async fn attempt(&self, path: &str, body: Value) -> (u16, Value) {
        let request = self.server.post(&Self::path(path)).bearer_auth(&self.token).body(body.to_string());
        let response = request.send().await.unwrap();
        (response.status().as_u16(), serde_json::from_slice(&response.bytes().await.unwrap()).unwrap_or_default())
    }

    async fn post(&self, path: &str, body: Value) -> Value {
        let (status, answer) = self.attempt(path, body).await;
        assert!(status < 300, "{path}: {answer}");
        answer
    }

    /// Returns the path of what it made.
    async fn make(&self, path: &str, body: Value) -> String {
        format!("{path}/{}", self.post(path, body).await["index"])
    }

    async fn refusal(&self, path: &str, body: Value) -> String {
        let (status, problem) = self.attempt(path, body).await;
        format!("{status} {}", problem["detail"].as_str().unwrap_or_default())
    }

    async fn get(&self, path: &str) -> Value {
        let (status, answer) = self.server.read(&self.token, &Self::path(path)).await;
        assert_eq!(status, 200, "{path}: {answer}");
        answer
    }

    async fn config(&self) -> String {
        text(self.server.get("/v1/config").bearer_auth(&self.token)).await
    }
}

async fn a_hold_postpones_an_erasure_and_a_grant_needs_a_second_person(database: Option<String>) {
    let office = Office::new(database).await;
    let [cora, remy] = [office.staff("cora", "compliance").await, office.staff("remy", "responder").await];
    let record = format!("records/{}", office.call);

    let request = json!({"covers": {"session": "s"}, "reason": "A refund", "ticket": "T-1", "seconds": 600});
    let grant = remy.make("grants", request).await;
    assert!(remy.refusal(&grant, json!({"step": "approve"})).await.starts_with("403"));
    assert_eq!(remy.get(&record).await["detail"], Value::Null);
    cora.post(&grant, json!({"step": "approve"})).await;
    assert!(remy.get(&record).await["detail"].to_string().contains("guarded"));
    remy.post(&grant, json!({"step": "release"})).await;
    let listed = &cora.get("grants").await["grants"][0];
    assert_eq!((&listed["state"], &listed["request"]["covers"]), (&json!("released"), &json!({"session": "s"})));

    let review = (chrono::Utc::now() + chrono::TimeDelta::days(30)).date_naive().to_string();
    let hold = cora.make("holds", json!({"covers": {"person": "ada"}, "reason": "A claim", "review": review})).await;
    let of = json!({"person": {"subject": "ada"}});
    let preview = cora.post("erasures/preview", json!({"of": of})).await;
    assert!(preview["records"] == 1 && preview["kept"] != 0, "{preview}");
    assert!(remy.refusal("erasures", json!({"of": of, "reason": "Asked"})).await.starts_with("403"));
    let receipt = cora.post("erasures", json!({"of": of, "reason": "Asked"})).await;
    assert_eq!(receipt["complete"], false);
    assert_eq!(cora.get("erasures").await["postponed"][0]["index"], receipt["index"]);
    assert_eq!(cora.get(&record).await["person"]["subject"], "ada");

    cora.post(&hold, json!({"step": "release"})).await;
    assert!(cora.get("holds").await["holds"][0]["released"].is_string());
    office.installation.ok("retention run");
    assert_eq!(cora.get(&record).await["person"], Value::Null);
}

#[tokio::test]
async fn no_route_changes_anything_for_a_token_that_only_reads() {
    let office = Office::new(None).await;
    let cora = office.staff("cora", "compliance").await;
    office.installation.ok("user add cora --role admin");
    let reader = Staff { token: office.installation.ok("user token cora"), ..cora };
    let disguised = Staff { token: reader.token.replace("_token_", "_writer_"), ..reader };
    let (_, document) = office.server.read("", "/v1/openapi.json").await;
    let takes_events =
        |path: &str| ["events", "traces", "logs", "import", "unread"].iter().any(|end| path.ends_with(end));
    let paths = document["paths"].as_object().unwrap().iter();
    let changes = Vec::from_iter(paths.filter(|(path, methods)| methods["post"].is_object() && !takes_events(path)));
    assert!(changes.len() > 20);
    let operations =
        document["paths"].as_object().unwrap().values().flat_map(|path| path.as_object().unwrap().values());
    let names = Vec::from_iter(operations.map(|operation| operation["operationId"].as_str().unwrap()));
    assert_eq!(BTreeSet::from_iter(&names).len(), names.len(), "a generated client needs a name for each");
    for (path, _) in changes {
        let path = path.replace("/v1", "").replace("{system}", "shop").replace("{index}", "1").replace("{name}", "x");
        assert_eq!(reader.refusal(&path, json!({})).await, "403 this token only reads; make one that writes", "{path}");
        assert_eq!(disguised.attempt(&path, json!({})).await.0, 401, "{path}");
    }
}

#[tokio::test]
async fn a_token_that_writes_ends_as_any_other_does() {
    let office = Office::new(None).await;
    let link = office.installation.ok("user add remy --role responder");
    let cookie = office.server.accept(&link).await;
    for end in ["revoke-token", "reset"] {
        let (_, made) = answer(office.server.form("add-token", &[("writes", "on")]).header("cookie", &cookie)).await;
        let remy = Staff { server: &office.server, token: made[1].as_str().unwrap().into() };
        remy.post("incidents", json!({"title": "A leak"})).await;
        match end {
            "reset" => office.installation.ok("user reset remy"),
            _ => text(office.server.form(end, &[("id", made[0].as_str().unwrap())]).header("cookie", &cookie)).await,
        };
        assert_eq!(remy.attempt("incidents", json!({"title": "A leak"})).await.0, 401, "{end}");
    }
}

#[tokio::test]
async fn a_mistake_in_a_body_never_widens_what_it_covers() {
    let office = Office::new(None).await;
    let remy = office.staff("remy", "responder").await;
    for (covers, cause) in [
        (json!({}), "just one"),
        (json!({"session": ""}), "is empty"),
        (json!({"from": " ", "to": "2026-10-01"}), "is empty"),
        (json!({"person": "ada", "issuer": ""}), "is empty"),
        (json!({"session": "s", "all": true}), "just one"),
        (json!({"session": "s", "person": "ada"}), "just one"),
        (json!({"sesion": "s"}), "sesion"),
    ] {
        let request = json!({"covers": covers, "reason": "r", "ticket": "t", "seconds": 600, "breaks_glass": true});
        let refusal = remy.refusal("grants", request).await;
        assert!(refusal.starts_with("400") && refusal.contains(cause), "{covers}: {refusal}");
    }
    assert_eq!(remy.get("grants").await["grants"], json!([]));
    assert!(remy.refusal("grants/first", json!({"step": "release"})).await.starts_with("404"));
}

#[tokio::test]
async fn an_admins_new_reader_waits_for_approval_and_the_link_goes_to_the_approver() {
    let office = Office::new(None).await;
    let [cora, adam] = [office.staff("cora", "compliance").await, office.staff("adam", "admin").await];
    let terms =
        |step: &str| json!({"step": step, "role": "auditor", "system": "shop", "period": {"from": "2026-01-01"}});
    assert_eq!(
        adam.post("/accounts/ines", terms("add_role")).await,
        json!({"approvers": ["cora"], "invitation": null})
    );
    let approval = format!("/approvals/{}", cora.get("/approvals").await["approvals"][0]["index"]);
    assert!(adam.refusal(&approval, json!({"step": "approve"})).await.starts_with("403"));
    let approved = cora.post(&approval, json!({"step": "approve"})).await;
    office.server.accept(approved["invitation"].as_str().unwrap()).await;

    let roles = async || {
        let accounts = adam.get("/accounts").await["accounts"].take();
        accounts.as_array().unwrap().iter().find(|account| account["name"] == "ines").unwrap()["roles"].clone()
    };
    assert_eq!(roles().await[0]["system"], "shop");
    assert!(cora.refusal("/accounts/ines", terms("remove_role")).await.starts_with("403"));
    adam.post("/accounts/ines", terms("remove_role")).await;
    assert_eq!(roles().await, json!([]));
}

#[tokio::test]
async fn each_role_sees_and_sets_only_its_own_tables() {
    let office = Office::new(None).await;
    office.installation.ok("system add bank");
    let cora = office.staff("cora", "compliance --system shop").await;
    let adam = office.staff("adam", "admin --system shop").await;
    let root = office.staff("root", "admin").await;
    let ines = office.staff("ines", "auditor").await;
    let tables = async |staff: &Staff<'_>| {
        let file = staff.config().await;
        ["shop.policy", "shop.sources", "bank", "sign_in"].map(|table| file.contains(table))
    };
    assert_eq!(tables(&cora).await, [true, false, false, false]);
    assert_eq!(tables(&adam).await, [false, true, false, false]);
    assert_eq!(tables(&root).await, [false, true, true, false]);
    assert_eq!(ines.config().await, "");
    for staff in [&cora, &adam, &root] {
        let unchanged = staff.post("/config", json!({"toml": staff.config().await, "prune": true})).await;
        assert_eq!(unchanged["changes"], json!([]));
    }

    let policy = "[systems.shop.policy]\nsecret_fields = ['pin']";
    for (staff, toml, place) in [
        (&adam, policy, "systems.shop.policy"),
        (&cora, "[systems.shop.sources.own]", "systems.shop.sources"),
        (&adam, "[systems.bank]", "systems.bank"),
        (&adam, "[systems.absent]", "systems.absent"),
        (&adam, "[anchors.own]\nkind = 'rekor'", "anchors"),
        (&root, "[sign_in]\nsecond_factor = 'everyone'", "sign_in"),
        (&root, "[siems.own]\nsyslog = 'localhost:6514'", "siems"),
    ] {
        let refusal = staff.refusal("/config", json!({"toml": toml, "dry_run": true})).await;
        assert_eq!(refusal, format!("403 your roles do not let you set {place}"));
    }
    let command = "[systems.shop.upstreams.own]\ncommand = ['true']\nno_sandbox = true";
    assert!(root.refusal("/config", json!({"toml": command})).await.starts_with("403"));

    let planned = cora.post("/config", json!({"toml": policy, "dry_run": true})).await;
    assert!(
        planned["changes"][0]["difference"].as_str().unwrap().contains("pin") && !cora.config().await.contains("pin\"")
    );
    cora.post("/config", json!({"toml": policy})).await;
    assert_eq!(cora.get("records?kind=policy").await["records"][0]["person"]["subject"], "cora");
    let made = adam.post("/config", json!({"toml": "[systems.shop.sources.desk]"})).await;
    assert_eq!(made["left"], json!(["systems.shop.sources.till"]));
    assert_eq!(
        office.server.send(made["changes"][0]["secret"].as_str().unwrap(), json!({"kind": "reply"})).await.0,
        200
    );
}

#[tokio::test]
async fn a_file_reaches_none_of_the_servers_secrets_and_a_failure_loses_no_key() {
    let office = Office::new(None).await;
    let [_, root] = [office.staff("cora", "compliance").await, office.staff("root", "admin").await];
    office.installation.write("secret", "https://hooks.invalid/own");
    let webhook = |name: &str| format!("[systems.shop]\nwebhook = {{ url = '{name}' }}");
    let file = format!("file:{}", office.installation.path("secret").display());
    assert!(root.refusal("/config", json!({"toml": webhook(&file)})).await.contains("values has no"));
    assert!(root.refusal("/config", json!({"toml": webhook("env:WHOSENT_DATA")})).await.contains("is not set"));
    let given =
        json!({"toml": webhook("env:HOOK"), "values": {"env:HOOK": "https://hooks.invalid/a"}, "dry_run": true});
    assert_eq!(root.post("/config", given).await["changes"][0]["place"], "systems.shop.webhook");

    root.post("/config", json!({"toml": webhook("env:HOOK"), "values": {"env:HOOK": "https://hooks.invalid/a"}})).await;
    let guess = async |url: &str| {
        root.post("/config", json!({"toml": webhook("env:HOOK"), "values": {"env:HOOK": url}, "dry_run": true})).await
    };
    assert_eq!(guess("https://hooks.invalid/a").await, guess("https://hooks.invalid/b").await);

    let upstream = |url: &str| format!("[systems.shop.upstreams.crm]\nmcp = '{url}'\n");
    for _ in 0..2 {
        let asked = root.post("/config", json!({"toml": upstream("https://crm.invalid")})).await;
        assert_eq!(asked["changes"][0]["approvers"], json!(["cora"]));
    }
    assert!(!root.config().await.contains("crm"));
    let changed = upstream("https://crm.invalid") + "timeout = 5\n[systems.shop.sources.desk]";
    let (status, problem) = root.attempt("/config", json!({"toml": changed})).await;
    assert!(status == 409 && problem["detail"].as_str().unwrap().contains("crm: request"), "{problem}");
    let key = problem["changes"][0]["secret"].as_str().unwrap();
    assert_eq!(office.server.send(key, json!({"kind": "reply"})).await.0, 200);
    root.post("sources/desk/revoke", json!({})).await;
    assert_eq!(office.server.send(key, json!({"kind": "reply"})).await.0, 401);
}

#[tokio::test]
async fn a_file_takes_nothing_away_that_its_author_did_not_mean() {
    let office = Office::new(None).await;
    let root = office.staff("root", "admin").await;
    office.installation.ok("user add root --role compliance");
    let root = Staff { token: office.installation.ok("user token root --write"), ..root };
    let secret = office.installation.ok("agent add planner --system shop");
    let replaced = root.post("agents/planner/secret", json!({})).await;
    assert_ne!(replaced["secret"], secret);
    office.server.own_token("planner", replaced["secret"].as_str().unwrap()).await;
    office.installation.ok("upstream add crm --system shop --mcp https://crm.invalid");
    let rule = |filters: &str| format!("[systems.shop.finding_rules.refunds]\nfilters = '{filters}'\nthreshold = 1\n");
    root.post("/config", json!({"toml": rule("tool=refund") + "[systems.old]\nretired = true"})).await;
    let before = root.config().await;

    let no_provider = serve_routes(axum::Router::new()).await;
    let issuer = format!("[issuers.corp]\nurl = '{no_provider}'\nclient_id = 'w'\nhuman = 'email = *@example.com'\n");
    for (toml, cause) in [
        ("[systems.shop.upstreams.renamed]\nmcp = 'https://crm.invalid'".into(), "would go at once"),
        (format!("{issuer}roles = ['auditor@shpo:groups=audit']"), "no system named shpo"),
        (issuer, "issuers.corp"),
    ] {
        let refusal = root.refusal("/config", json!({"toml": toml, "prune": true})).await;
        assert!(refusal.starts_with("400") && refusal.contains(cause), "{refusal}");
    }
    assert!(root.refusal("/config", json!({"toml": rule("q=ada@example.com")})).await.contains("personal data"));
    assert_eq!(root.post("/config", json!({"toml": "[systems.old.policy]"})).await["changes"], json!([]));
    assert_eq!(root.config().await, before);
}

#[tokio::test]
async fn a_program_keeps_an_incident_file_and_answers_a_request() {
    let office = Office::new(None).await;
    let cora = office.staff("cora", "compliance").await;
    let now = chrono::Utc::now().to_rfc3339();
    let incident = cora.make("incidents", json!({"title": "A leak"})).await;
    for step in [
        json!({"step": "pin_record", "index": office.call}),
        json!({"step": "assess", "aware": now, "severity": "serious", "breach": true}),
        json!({"step": "reported", "duty": "data_breach", "time": now}),
        json!({"step": "hold"}),
    ] {
        cora.post(&incident, step).await;
    }
    let file = &cora.get("incidents").await["incidents"][0];
    assert!(file["reported"]["data_breach"].is_string() && file["holds"][0].is_u64(), "{file}");

    let ada = json!({"subject": "ada"});
    assert_eq!(cora.post("/people/search", ada.clone()).await["matches"][0]["records"], 1);
    cora.post("/aliases", json!({"step": "link", "identity": ada, "other": {"subject": "a.l"}})).await;
    assert_eq!(cora.get("/aliases").await["people"][0].as_array().unwrap().len(), 2);
    let of_account = json!({"step": "link", "identity": ada, "other": {"subject": "cora"}});
    assert!(cora.refusal("/aliases", of_account).await.starts_with("400 cora signs in at"));
    let request = cora.make("/requests", json!({"kind": "correction", "person": ada, "received": now})).await;
    let record = format!("records/{}", office.call);
    cora.post(&record, json!({"step": "correct", "text": "It was a refund"})).await;
    assert_eq!(cora.get(&record).await["corrections"].as_array().unwrap().len(), 1);
    cora.post(&request, json!({"step": "refuse", "reason": "It is corrected already"})).await;
    assert!(cora.get("/requests").await["requests"][0]["closed"].is_string());
}

#[tokio::test]
async fn a_program_tests_the_log_and_issues_a_report() {
    let office = Office::new(None).await;
    let [cora, ines] = [office.staff("cora", "compliance").await, office.staff("ines", "auditor").await];
    assert_eq!(ines.post("samples", json!({"period": {}, "count": 5})).await["actions"], json!([office.call]));
    let compared =
        ines.post("reconciliations", json!({"source": "till", "period": {}, "list": {"ids": "e-1\ne-2"}})).await;
    assert_eq!((&compared["agrees"], &compared["not_recorded"]), (&json!(false), &json!(["e-2"])));
    let day = (chrono::Utc::now() + chrono::TimeDelta::days(3)).date_naive().to_string();
    let pause = cora.make("pauses", json!({"period": {"from": day, "to": day}, "reason": "A move"})).await;
    assert_eq!(cora.get("pauses").await["pauses"][0]["reason"], "A move.");
    cora.post(&format!("{pause}/withdraw"), json!({})).await;
    assert_eq!(cora.get("pauses").await["pauses"], json!([]));

    let report = ines.make("reports", json!({"period": {}})).await;
    let early = ines.get(&format!("{report}/draft")).await;
    ines.post(&report, json!({"step": "scope", "text": "Every call"})).await;
    ines.post(&report, json!({"step": "conclude", "text": "It holds"})).await;
    for finding in early["findings"].as_array().unwrap() {
        cora.post(&report, json!({"step": "respond", "finding": finding["key"], "text": "It is known"})).await;
    }
    let sign = |draft: &Value| json!({"step": "sign_off", "name": "Ines", "digest": draft["digest"], "revision": draft["revision"]});
    assert_eq!(ines.attempt(&report, sign(&early)).await.0, 409);
    let draft = ines.get(&format!("{report}/draft")).await;
    ines.post(&report, sign(&draft)).await;
    ines.post(&report, json!({"step": "issue", "revision": draft["revision"]})).await;
    assert!(ines.get("reports").await["reports"][0]["issued"].is_string());
}
