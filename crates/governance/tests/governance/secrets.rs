use serde_json::json;
use whosent_analysis::{Absence, PartState};
use whosent_evidence::PartName;
use whosent_governance::ExportFormat;
use whosent_identity::{
    HeldRole, Role, Viewer,
    accounts::{self, attempts, credentials},
    sources,
};

use crate::{contents::*, support::*};

async fn a_secret_in_any_member_reaches_no_column_and_no_detail(database: Database) {
    let world = World::new(database).await;
    let import = sources::for_import(&world.ledger, &Viewer::operator(), SYSTEM, None).await.unwrap();
    let secret = format!("ghp_{}", "a1B2c3D4e5".repeat(4));
    // The summary's cut falls inside the second copy, whose first half alone would not be recognised.
    let text = format!("visible {secret} {} {secret} {}", "x".repeat(1980), "y".repeat(100));
    let event = json!({"kind": secret, "id": secret, "call_id": secret, "session": secret, "agents": [secret],
        "recipient": secret, "tool": secret, "resource": secret, "model": secret, "text": text,
        "person": {"subject": secret, "issuer": secret, "name": secret},
        "arguments": {"command": secret, "password": "hunter2"}, "result": [secret], "transport": secret, secret.as_str(): secret});
    let receipts = world.send_from(&import, event).await.unwrap();
    world.reader().await.export(ExportFormat::Csv, filter(&[("tool", &secret)])).await.unwrap();

    let stored = dump(&world).await;
    let detail = decrypted_detail(&world, 1).await;
    assert!(stored.contains("visible [secret removed]"));
    assert_eq!(detail["arguments"], json!({"command": "[secret removed]", "password": "[secret removed]"}));
    for seen in [stored, files(&world), decrypted(&world).await, receipts[0].warnings.concat()] {
        assert!(!seen.contains("ghp_"), "{seen}");
    }
}

async fn privileged_parts_are_encrypted_and_shown_to_no_reader(database: Database) {
    let world = World::new(database).await;
    let event = json!({"kind": "send_message", "arguments": {"to": "plain-argument"}, "note": "plain-extra",
        "transport": "plain-transport"});
    world.send(event).await;
    assert!(!dump(&world).await.contains("plain-"));
    assert_eq!(decrypted_detail(&world, 1).await, json!({"extra": {"note": "plain-extra"}}));

    let record = world.record(1).await;
    assert_eq!(given_parts(&record), ["facts"]);
    assert_eq!(
        [PartName::Digest, PartName::Detail, PartName::Transport].map(|name| record.part(name)),
        [Absence::Privileged, Absence::Privileged, Absence::RecipientOnly].map(|why| Some(PartState::Absent(why)))
    );
}

async fn the_database_holds_no_key_token_or_link(database: Database) {
    let world = World::new(database).await;
    let ledger = &world.ledger;
    let operator = Viewer::operator();
    let code = accounts::add_role(ledger, &operator, "ada", &HeldRole::everywhere(Role::Admin)).await.unwrap().unwrap();
    let before = dump(&world).await;
    let secrets = [
        credentials::accept_invitation(ledger, code.expose(), "a password hash").await.unwrap(),
        credentials::add_token(ledger, &operator, "ada").await.unwrap(),
        sources::add(ledger, &operator, SYSTEM, "hook", None).await.unwrap(),
        code,
    ];
    attempts::count(ledger, &["typed as a name"], 1, chrono::TimeDelta::minutes(1)).await.unwrap();
    let stored = before + &dump(&world).await;
    assert!(stored.contains("a password hash") && !stored.contains("typed as a name"));
    assert!(secrets.iter().all(|secret| !stored.contains(secret.expose())));
}

whosent_testkit::on_both_engines!(
    a_secret_in_any_member_reaches_no_column_and_no_detail,
    privileged_parts_are_encrypted_and_shown_to_no_reader,
    the_database_holds_no_key_token_or_link,
);
