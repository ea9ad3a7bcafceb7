//! The reading API, and who may read what through it.

use serde_json::{Value, json};
use whosent_testkit::on_both_engines;

use crate::support::*;

/// `shop` has a call in each of two quarters, whose indexes are returned, and `bank` has one.
async fn two_systems(database: Option<String>) -> (Installation, Server, [u64; 2]) {
    let installation = Installation::new(database);
    installation.ok("system add bank");
    let server = installation.serve();
    let call = |tool: &str, time: &str| json!({"kind": "tool_call", "tool": tool, "time": time, "text": tool});
    let calls = json!([call("winter_tool", "2026-02-01T00:00:00Z"), call("spring_tool", "2026-05-01T00:00:00Z")]);
    let (_, sent) = server.send(&installation.ok("source add till --system shop"), calls).await;
    server.send(&installation.ok("source add desk --system bank"), call("bank_tool", "2026-02-01T00:00:00Z")).await;
    (installation, server, [0, 1].map(|at| sent["receipts"][at]["index"].as_u64().unwrap()))
}

fn tools(page: &Value) -> Vec<&str> {
    page["records"].as_array().unwrap().iter().filter_map(|record| record["facts"]["tool"].as_str()).collect()
}

async fn no_route_gives_an_auditor_another_system_or_quarter(database: Option<String>) {
    let (installation, server, [winter, spring]) = two_systems(database).await;
    let token = installation.token("gus", "auditor --system shop --from 2026-01-01 --to 2026-03-31");
    let (_, listed) = server.read(&token, "/v1/systems").await;
    assert_eq!(
        listed["systems"].as_array().unwrap().iter().map(|system| &system["name"]).collect::<Vec<_>>(),
        ["shop"]
    );

    let own = ["records".into(), format!("records/{winter}"), format!("records/{winter}/proof")];
    let own = own.into_iter().chain(["csv", "bundle", "bundle&headers=all"].map(|how| format!("export?format={how}")));
    let others = [format!("records/{spring}"), format!("records/{spring}/proof"), "records?tool=spring_tool".into()];
    let others = others.into_iter().chain(["records?from=2026-04-01", "headers", "checkpoint"].map(String::from));
    for (route, is_own) in own.map(|route| (route, true)).chain(others.map(|route| (route, false))) {
        let said = text(server.get(&format!("/v1/systems/shop/{route}")).bearer_auth(&token)).await;
        assert_eq!((said.contains("winter_tool"), said.contains("spring_tool")), (is_own, false), "{route}: {said}");
        let refusal = async |system: &str| {
            let (status, problem) = server.read(&token, &format!("/v1/systems/{system}/{route}")).await;
            (status, problem.to_string().replace(system, "…"))
        };
        let absent = refusal("absent").await;
        assert_eq!(absent.0, 404);
        assert_eq!([refusal("bank").await, refusal("_admin").await], [absent.clone(), absent], "{route}");
    }
}

on_both_engines!(no_route_gives_an_auditor_another_system_or_quarter);

#[tokio::test]
async fn each_role_gets_only_its_own_rights() {
    let (installation, server, _) = two_systems(None).await;
    for (role, expected) in
        [("auditor", [200, 200]), ("compliance", [200, 200]), ("responder", [200, 403]), ("admin", [403, 403])]
    {
        let token = installation.token(role, role);
        let ask =
            async |route: &str| status(server.get(&format!("/v1/systems/shop/{route}")).bearer_auth(&token)).await;
        assert_eq!([ask("records").await, ask("export?format=csv").await], expected, "{role}");
    }
    assert_eq!(status(server.get("/v1/systems/shop/records")).await, 401);
}

#[tokio::test]
async fn the_cursor_leads_through_every_record_once() {
    let (installation, server, _) = two_systems(None).await;
    let token = installation.token("ada", "auditor");
    let (_, first) = server.read(&token, "/v1/systems/shop/records?kind=action&limit=1").await;
    let next = format!("/v1/systems/shop/records?kind=action&limit=1&cursor={}", first["next"].as_str().unwrap());
    let (_, second) = server.read(&token, &next).await;
    assert_eq!((tools(&first), tools(&second)), (vec!["spring_tool"], vec!["winter_tool"]));
    assert_eq!(second["next"], Value::Null);
}

#[tokio::test]
async fn a_mistyped_query_is_named_rather_than_ignored() {
    let (installation, server, _) = two_systems(None).await;
    let token = installation.token("ada", "auditor");
    let mistakes = [
        ("records?tol=pay", "tol"),
        ("records?from=soon", "from"),
        ("records?tool=a&tool=b", "tool"),
        ("records?limit=many", "limit"),
        ("records?cursor=x", "cursor"),
        ("records?zone=Mars", "zone"),
        ("export?format=xls", "format"),
    ];
    for (route, name) in mistakes {
        let (status, problem) = server.read(&token, &format!("/v1/systems/shop/{route}")).await;
        assert!(status == 400 && problem["detail"].as_str().unwrap().contains(name), "{route}: {problem}");
    }
}

#[tokio::test]
async fn an_export_is_on_record_in_the_name_of_whoever_took_it() {
    let (installation, server, _) = two_systems(None).await;
    let token = installation.token("ada", "auditor");
    let response =
        server.get("/v1/systems/shop/export?format=pdf&from=2026-04-01").bearer_auth(&token).send().await.unwrap();
    assert_eq!(header(&response, "content-disposition"), "attachment; filename=\"shop-from-2026-04-01.pdf\"");
    assert!(response.bytes().await.unwrap().starts_with(b"%PDF-"));
    assert_eq!(status(server.head("/v1/systems/shop/export?format=csv").bearer_auth(&token)).await, 405);
    let (_, exports) = server.read(&token, "/v1/systems/shop/records?kind=export").await;
    assert_eq!(exports["records"].as_array().unwrap().len(), 1);
    assert_eq!(exports["records"][0]["person"]["subject"], "ada", "{exports}");
}
