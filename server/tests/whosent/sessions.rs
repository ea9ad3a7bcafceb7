//! Signing in, and what protects a session.

use crate::support::*;

async fn signed_in(role: &str) -> (Installation, Server, String) {
    let installation = Installation::new(None);
    let server = installation.serve();
    let cookie = server.accept(&installation.ok(&format!("user add ada --role {role}"))).await;
    (installation, server, cookie)
}

#[tokio::test]
async fn an_invitation_names_this_server_and_works_once() {
    let installation = Installation::new(None);
    let server = installation.serve();
    let link = installation.ok("user add ada --role auditor");
    let path = link.strip_prefix(&server.address).unwrap();
    assert!(text(server.get(path)).await.contains("Choose a password"));
    server.accept(&link).await;
    assert_eq!(status(server.get(path)).await, 404);
    let again = [("code", path.rsplit('/').next().unwrap()), ("password", "some other long password")];
    assert_eq!(status(server.form("accept-invitation", &again)).await, 401);
}

#[tokio::test]
async fn a_session_ends_on_the_server_at_sign_out() {
    let (_installation, server, _) = signed_in("auditor").await;
    let response = server.form("sign-in", &[("name", "ada"), ("password", PASSWORD)]).send().await.unwrap();
    assert!(["HttpOnly", "SameSite=Lax"].iter().all(|flag| header(&response, "set-cookie").contains(flag)));
    let cookie = session_cookie(&response);
    assert_eq!(status(server.get("/systems/shop").header("cookie", &cookie)).await, 200);
    assert_eq!(status(server.form("sign-out", &[]).header("cookie", &cookie)).await, 200);
    let response = server.get("/systems/shop").header("cookie", &cookie).send().await.unwrap();
    assert_eq!(header(&response, "location"), "/sign-in?next=%2Fsystems%2Fshop");
}

#[tokio::test]
async fn wrong_passwords_are_throttled() {
    let (_installation, server, _) = signed_in("auditor").await;
    let attempt = async |password| status(server.form("sign-in", &[("name", "ada"), ("password", password)])).await;
    for _ in 0..10 {
        assert_eq!(attempt("not the password").await, 401);
    }
    assert_eq!(attempt(PASSWORD).await, 429);
}

#[tokio::test]
async fn every_server_function_checks_the_session_and_the_role() {
    let (_installation, server, cookie) = signed_in("auditor").await;
    let fields = [
        ("system", "shop"),
        ("index", "0"),
        ("name", "eve"),
        ("role", "admin"),
        ("id", "1"),
        ("old", "a"),
        ("new", "b"),
        ("query", "q"),
        ("choices[0][tool]", "read"),
        ("until", "2030-01-01"),
        ("zone", "UTC"),
        ("issuer[name]", "corp"),
        ("upstream[protocol]", "mcp"),
    ];
    let for_readers = [
        "systems",
        "overview",
        "records",
        "record",
        "verify",
        "account",
        "add-token",
        "revoke-token",
        "change-password",
        "offer",
        "consent",
        "decline",
        "my-agents",
        "revoke-directive",
    ];
    let for_admins = [
        "admin",
        "add-system",
        "add-source",
        "revoke-source",
        "add-role",
        "remove-role",
        "reset-account",
        "end-access",
        "issuers",
        "put-issuer",
        "agents",
        "add-agent",
        "upstreams",
        "put-upstream",
        "put-gateway-rules",
        "aliases",
    ];
    for function in for_readers.iter().chain(&for_admins) {
        assert_eq!(status(server.form(function, &fields)).await, 401, "{function}");
    }
    for function in for_admins {
        assert_eq!(status(server.form(function, &fields).header("cookie", &cookie)).await, 403, "{function}");
    }
    for function in ["link-identities", "unlink-identity"] {
        let linking = || server.form(function, &[("subject", "a"), ("other_subject", "b")]);
        assert_eq!([status(linking()).await, status(linking().header("cookie", &cookie)).await], [401, 403]);
    }
}

#[tokio::test]
async fn another_site_cannot_use_the_session() {
    let (installation, server, cookie) = signed_in("admin").await;
    let add = |name| server.form("add-system", &[("name", name)]).header("cookie", &cookie);
    assert_eq!(status(add("first").header("origin", "https://elsewhere.example")).await, 403);
    assert_eq!(status(add("second").header("sec-fetch-site", "same-site")).await, 403);
    assert_eq!(
        status(add("third").header("origin", &server.address).header("sec-fetch-site", "same-origin")).await,
        200
    );
    let listed = installation.ok("system list");
    assert_eq!(listed.lines().map(|line| line.split('\t').next().unwrap()).collect::<Vec<_>>(), ["shop", "third"]);

    let export = || server.get("/v1/systems/_admin/records").header("cookie", &cookie);
    assert_eq!(status(export().header("sec-fetch-site", "cross-site")).await, 403);
    assert_eq!(status(export()).await, 200);
}

#[tokio::test]
async fn every_page_is_rendered_whichever_thread_finishes_it() {
    let (installation, server, cookie) = signed_in("auditor").await;
    installation.ok("user add ada --role admin");
    let system = ["", "/records", "/records/0", "/verify"].map(|page| format!("/systems/shop{page}"));
    for path in system.iter().map(String::as_str).chain([
        "/",
        "/account",
        "/admin",
        "/admin/upstreams",
        "/my-agents",
        "/verify",
    ]) {
        let pages = (0..12).map(|_| text(server.get(path).header("cookie", &cookie)));
        assert!(futures::future::join_all(pages).await.iter().all(|page| page.contains("<h1")), "{path}");
    }
}

#[tokio::test]
async fn a_page_allows_no_inline_script_but_its_own() {
    let (_installation, server, cookie) = signed_in("auditor").await;
    let mut nonces = Vec::new();
    for _ in 0..2 {
        let response = server.get("/systems/shop").header("cookie", &cookie).send().await.unwrap();
        let policy = header(&response, "content-security-policy").to_owned();
        assert!(policy.starts_with("default-src 'none';") && !policy.contains("'unsafe-"), "{policy}");
        let nonce = policy.split_once("'nonce-").unwrap().1.split('\'').next().unwrap().to_owned();
        assert!(response.text().await.unwrap().contains(&format!("nonce=\"{nonce}\"")));
        nonces.push(nonce);
    }
    assert_ne!(nonces[0], nonces[1]);
}
