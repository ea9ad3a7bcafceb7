//! Messages between agents: ciphertext for the recipient, and a readable copy for the record.

use serde_json::json;
use whosent_client::{Error, Event, MessageKind, Recorder, SecretKey};
use whosent_testkit::on_both_engines;

use crate::support::*;

async fn agent(installation: &Installation, server: &Server, name: &str) -> Recorder {
    let secret = installation.ok(&format!("agent add {name} --system shop"));
    Recorder::new(server.client.clone(), &server.address, &server.own_token(name, &secret).await)
}

fn sealed_to_nobody() -> String {
    SecretKey::generate().seal_to(&SecretKey::generate().public(), "Refund order 17").unwrap()
}

async fn the_recipient_gets_ciphertext_and_the_record_shows_text(database: Option<String>) {
    let installation = Installation::new(database);
    let auditor = installation.token("ines", "auditor");
    let server = installation.serve();
    let sender = agent(&installation, &server, "planner").await;
    let recipient = agent(&installation, &server, "worker").await;
    let key: SecretKey = SecretKey::generate().expose().parse().unwrap();
    let public = key.public().to_string().parse().unwrap();
    let own = SecretKey::generate();
    let senders = [("auditor", SecretKey::generate().public()), ("planner", own.public())];
    let mut after = 0;
    for kind in [MessageKind::SpawnAgent, MessageKind::SendMessage, MessageKind::FollowupTask] {
        let text = format!("Refund order 17, as {kind:?} says");
        let receipt = sender.send_as(&own, kind, ("worker", &public), &text, Event::default()).await.unwrap();
        let [input] = &recipient.fetch(after).await.unwrap()[..] else { panic!("one message is waiting") };
        let record = server.read(&auditor, &format!("/v1/systems/shop/records/{}", receipt.index)).await.1;

        assert_eq!(input.index, receipt.index);
        assert_eq!(key.open_from(&senders, &input.ciphertext).unwrap(), (&"planner", text.clone()));
        assert!(matches!(key.open_from(&senders[..1], &input.ciphertext), Err(Error::NotFromAKnownSender)));
        assert_eq!(
            (&record["summary"]["text"], &record["facts"]["hole"], receipt.warnings),
            (&json!(text), &json!(null), vec![])
        );
        assert!(!input.ciphertext.contains("Refund") && !record.to_string().contains(&input.ciphertext));
        assert!(SecretKey::generate().open_from(&senders, &input.ciphertext).is_err());
        after = input.index;
    }
    assert!(sender.fetch(0).await.unwrap().is_empty());
    assert_eq!(server.read(&installation.ok("source add worker --system shop"), "/v1/messages").await.0, 403);
}

on_both_engines!(the_recipient_gets_ciphertext_and_the_record_shows_text);

#[tokio::test]
async fn a_message_that_nobody_can_read_is_recorded_as_a_finding() {
    let installation = Installation::new(None);
    let auditor = installation.token("ines", "auditor");
    let key = installation.ok("source add app --system shop");
    let server = installation.serve();
    let sealed = sealed_to_nobody();
    for (event, gap) in [
        (json!({"kind": "spawn_agent", "transport": sealed}), "sealed_delegation"),
        (json!({"kind": "send_message", "transport": sealed, "text": sealed}), "sealed_delegation"),
        (json!({"kind": "followup_task", "text": format!("gAAAAA{sealed}")}), "sealed_delegation"),
        (json!({"kind": "send_message", "text": " "}), "text_not_recorded"),
    ] {
        let receipt = server.send(&key, event).await.1["receipts"][0].take();
        assert!(receipt["warnings"][0].as_str().unwrap().contains("no reader can tell"), "{receipt}");
        let record = server.read(&auditor, &format!("/v1/systems/shop/records?gap={gap}")).await.1["records"][0].take();
        assert_eq!((&record["index"], &record["summary"]), (&receipt["index"], &json!(null)));
    }
}

#[tokio::test]
async fn no_other_report_sends_a_message_elsewhere() {
    let installation = Installation::new(None);
    let key = installation.ok("source add app --system shop");
    let server = installation.serve();
    let message = |to: &str| json!({"kind": "send_message", "session": "s", "call_id": "c", "recipient": to});
    let mut sealed = message("worker");
    sealed["transport"] = sealed_to_nobody().into();
    assert_eq!(server.send(&key, sealed).await.0, 200);
    assert_eq!(status(server.post("/v1/events?capture=hook").bearer_auth(&key).json(&message("other"))).await, 200);
    for (name, waiting) in [("worker", 1), ("other", 0)] {
        assert_eq!(agent(&installation, &server, name).await.fetch(0).await.unwrap().len(), waiting, "{name}");
    }
}

#[test]
#[expect(deprecated)]
fn a_message_with_no_sender_still_opens_and_never_passes_as_someones() {
    let key = SecretKey::generate();
    let anonymous = key.public().seal("Refund order 17").unwrap();
    assert_eq!(key.open(&anonymous).unwrap(), "Refund order 17");
    assert!(key.open_from(&[("itself", key.public())], &anonymous).is_err());
}
