//! An installation whose timestamp authority is `openssl ts`.

use std::sync::Arc;

use axum::{Router, body::Bytes, routing::post};
use base64::{Engine, prelude::BASE64_STANDARD};
use http::{HeaderMap, StatusCode};
use serde_json::Value;
use whosent_testkit::authority::Authority;

use crate::support::*;

const VERIFY: &str = "verify shop.jsonl --key shop.key";

/// It asks for the user `audit`, and leaves its root in `root.pem`. Returns the words that add it.
async fn serving(installation: &Installation, authority: &Arc<Authority>) -> String {
    let serving = Arc::clone(authority);
    let reply = async move |headers: HeaderMap, query: Bytes| {
        assert_eq!(headers["content-type"], "application/timestamp-query");
        let login = format!("Basic {}", BASE64_STANDARD.encode("audit:a-password-of-the-authority"));
        let is_known = headers.get("authorization").is_some_and(|given| *given == login);
        is_known.then(|| serving.reply(&query, &[]).unwrap()).ok_or(StatusCode::UNAUTHORIZED)
    };
    let address = serve_routes(Router::new().route("/tsr/", post(reply))).await;
    installation.write("root.pem", authority.read("root.pem").unwrap());
    installation.write("password", "a-password-of-the-authority\r\n");
    installation.write("shop.key", installation.ok("key show --system shop"));
    format!("anchor add-tsa stamps --url {address}/tsr/ --roots root.pem")
}

#[tokio::test(flavor = "multi_thread")]
async fn a_timestamp_counts_under_the_readers_roots_and_openssl_agrees() {
    let installation = Installation::new(None);
    let authority = Arc::new(Authority::new(&["rsa"]).unwrap());
    installation.ok(&format!("{} --user audit --password-file password", serving(&installation, &authority).await));
    assert_eq!(installation.ok("anchor run"), "Anchored 2 checkpoints.");
    installation.ok("export --system shop --format bundle -o shop.jsonl");
    installation.ok("export --system shop --format pack -o shop.zip");
    for file in ["shop.jsonl", "shop.zip"] {
        let verdict = installation.ok(&format!("verify {file} --key shop.key --tsa-roots root.pem"));
        assert!(verdict.contains("by CN=Timestamps,O=Invented Trust Services"), "{verdict}");
    }
    assert!(installation.ok(VERIFY).contains("1 of an authority whose root you did not give"));
    installation.write("other.pem", Authority::new(&["P-256"]).unwrap().read("root.pem").unwrap());
    let ran = installation.run(&format!("{VERIFY} --tsa-roots other.pem"));
    assert!(ran.code == 3 && ran.out.contains("none of them issued its certificate"), "{}", ran.out);

    let bundle = installation.read("shop.jsonl");
    let head: Value = serde_json::from_str(bundle.lines().next().unwrap()).unwrap();
    let [note, token] = ["checkpoint", "rfc3161"].map(|member| head["anchors"][0][member].as_str().unwrap());
    std::fs::write(authority.path("note"), format!("{}\n", note.split("\n\n").next().unwrap())).unwrap();
    std::fs::write(authority.path("token"), BASE64_STANDARD.decode(token).unwrap()).unwrap();
    authority.openssl("ts -verify -data note -in token -token_in -CAfile root.pem", &[]).unwrap();

    let query = authority.openssl("ts -query -sha256 -cert", b"another note").unwrap();
    let of_another = BASE64_STANDARD.encode(authority.reply(&query, &["-token_out"]).unwrap());
    installation.write("shop.jsonl", bundle.replace(token, &of_another));
    let ran = installation.run(&format!("{VERIFY} --tsa-roots root.pem"));
    assert!(ran.code == 1 && ran.out.contains("it is for something else"), "{}", ran.out);

    for file in walkdir::WalkDir::new(installation.path("data")).into_iter().flatten() {
        let bytes = std::fs::read(file.path()).unwrap_or_default();
        assert!(!String::from_utf8_lossy(&bytes).contains("a-password-of"), "{}", file.path().display());
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn nothing_is_kept_from_an_authority_that_refuses_or_that_the_roots_do_not_vouch_for() {
    let installation = Installation::new(None);
    let add = serving(&installation, &Arc::new(Authority::new(&["P-256"]).unwrap())).await;
    installation.ok(&add);
    assert!(installation.run("anchor run").err.contains("it answered 401"));
    installation.write("root.pem", Authority::new(&["rsa"]).unwrap().read("root.pem").unwrap());
    installation.ok(&format!("{add} --user audit --password-file password"));
    assert!(installation.run("anchor run").err.contains("its signer is not vouched for by the roots"));
    assert!(!installation.ok("export --system shop --format bundle -o -").contains("rfc3161"));

    let add = "anchor add-tsa plain --url http://tsa.invalid --roots";
    assert!(installation.run(&format!("{add} password")).err.contains("no certificate in PEM"));
    assert!(installation.run(&format!("{add} root.pem --user audit --password-file password")).err.contains("https"));
}
