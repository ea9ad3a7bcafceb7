//! Someone who can write to the database, and has no key, tries to let themselves in.

use whosent_evidence::Hash;
use whosent_identity::{Role, accounts::credentials, sources};
use whosent_log::Error;
use whosent_testkit::on_both_engines;

use crate::support::*;

const MADE_UP: &str = "made-up";

fn hash_of_made_up(world: &World) -> String {
    let hash = Hash::of(&[MADE_UP.as_bytes()]);
    if world.database.is_some() { format!("decode('{hash}', 'hex')") } else { format!("x'{hash}'") }
}

async fn messages(world: &World) -> Vec<String> {
    world.faults().await.into_iter().map(|fault| fault.message).collect()
}

async fn a_role_cannot_be_copied_widened_or_moved(database: Database) {
    let world = World::new(database).await;
    let token = world.account("mal", &[role(Role::Member)]).await;
    world.account("dpo", &[role(Role::Compliance)]).await;
    let roles = async || credentials::viewer_for_token(&world.ledger, &token).await.unwrap().roles().to_vec();
    world
        .sql("INSERT INTO roles (account, role, log, mapped, mac)
            SELECT (SELECT id FROM accounts WHERE name = 'mal'), role, log, mapped, mac FROM roles WHERE role = 'compliance'")
        .await;
    assert_eq!(roles().await, [role(Role::Member)]);
    assert_eq!(messages(&world).await, ["Whosent did not write the role of mal as compliance, and ignores it"]);
    world.sql("UPDATE roles SET log = NULL WHERE role = 'member'").await;
    assert_eq!(roles().await, []);
}

async fn no_token_password_or_ingest_key_can_be_made_up(database: Database) {
    let world = World::new(database).await;
    let ledger = &world.ledger;
    let token = world.account("mal", &[role(Role::Member)]).await;
    world.account("dpo", &[role(Role::Compliance)]).await;
    let made_up = hash_of_made_up(&world);
    let dpo = "(SELECT id FROM accounts WHERE name = 'dpo')";
    world
        .sql(&format!("UPDATE credentials SET secret_hash = {made_up} WHERE kind = 'token' AND account = {dpo}"))
        .await;
    world.sql(&format!("UPDATE credentials SET account = {dpo}")).await;
    world.sql("UPDATE accounts SET password_hash = 'chosen' WHERE name = 'dpo'").await;
    world.sql(&format!("UPDATE sources SET key_hash = {made_up}")).await;

    // Nor does opening the database again adopt them.
    for ledger in [ledger, &world.another_handle().await.unwrap()] {
        for secret in [MADE_UP, &token] {
            assert_refused!(credentials::viewer_for_token(ledger, secret).await, Error::Unauthenticated);
        }
        assert!(credentials::password_of(ledger, "dpo").await.unwrap().is_none());
        assert_refused!(sources::for_key(ledger, MADE_UP).await, Error::Unauthenticated);
    }
    assert!(
        messages(&world).await.iter().any(|message| message.contains("the ingest key of the source app of billing"))
    );
}

on_both_engines!(a_role_cannot_be_copied_widened_or_moved, no_token_password_or_ingest_key_can_be_made_up);
