//! The limit on what strangers send to the OAuth routes.

use reqwest::RequestBuilder;

use crate::support::*;

/// Sends requests until one is throttled, and returns how many were not.
async fn count_until_throttled(request: impl Fn(usize) -> RequestBuilder) -> usize {
    for sent in 0..10_000 {
        let response = request(sent).send().await.unwrap();
        if response.status() == 429 {
            assert_eq!(header(&response, "retry-after"), "1");
            return sent;
        }
    }
    panic!("no request was throttled");
}

#[tokio::test]
async fn failed_token_requests_are_limited_by_client_and_address_and_honest_ones_are_not() {
    let installation = Installation::new(None);
    let secret = installation.ok("agent add researcher --system shop");
    let server = installation.start("serve --trusted-proxies 127.0.0.1");
    let ask = |address: &str, client: &str, secret: &str| {
        let request = server.post("/oauth/token").header("x-forwarded-for", address).basic_auth(client, Some(secret));
        request.form(&[("grant_type", "client_credentials")])
    };

    assert!((300..1200).contains(&count_until_throttled(|_| ask("192.0.2.1", "broken", "wrong")).await));
    assert!(count_until_throttled(|_| ask("192.0.2.1", "researcher", "guessed")).await >= 300);
    for _ in 0..400 {
        assert_eq!(status(ask("192.0.2.1", "researcher", &secret)).await, 200);
    }

    let from_one_network = |sent| ask(&format!("2001:db8::{sent:x}"), &format!("client-{sent}"), "wrong");
    assert!(count_until_throttled(from_one_network).await >= 1200);
    assert_eq!(status(ask("2001:db8:1::1", "broken", "wrong")).await, 401);
}

#[tokio::test]
async fn registration_revocation_and_logout_are_limited() {
    let installation = Installation::new(None);
    let server = installation.serve();
    for route in ["/oauth/register", "/oauth/revoke", "/auth/corp/logout"] {
        assert!(count_until_throttled(|_| server.post(route).body("token=invented")).await >= 300, "{route}");
    }
}
