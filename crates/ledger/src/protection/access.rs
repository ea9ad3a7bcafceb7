//! Withdrawals of access. The database's triggers note each, wherever in the program it is made.

use std::collections::HashSet;

use sqlx::{AnyConnection, Row};
use whosent_evidence::{Hash, Kind};

use super::Measure;
use crate::{
    AnchorService, Error, GatewayRules, Ledger, Setting,
    admin::Deed,
    store::{Engine, Sql, sql},
};

const ALIAS: &str = "alias";
const SETTING: &str = "setting";

/// One kind of row that lets someone in.
struct Access {
    /// As the triggers write it.
    kind: &'static str,
    record: Kind,
    table: &'static str,
    /// The expression that the triggers write as a row's `identity`.
    identity: Sql,
    /// The expression that describes a row to the operator.
    description: &'static str,
    /// The statement that withdraws a row, up to its `WHERE`.
    withdrawal: &'static str,
}

impl Ledger {
    /// An erasure deletes aliases too, and must leave no hash of them. So they count only if `changes_aliases`.
    pub(super) async fn take_access_changes(
        &self,
        transaction: &mut AnyConnection,
        changes_aliases: bool,
    ) -> Result<Vec<Measure>, Error> {
        let (mut withdrawals, mut safeguards) = (Vec::new(), Vec::new());
        for row in sql!("DELETE FROM access_changes RETURNING kind, identity").rows(transaction).await? {
            let identity: &str = row.try_get("identity")?;
            match row.try_get("kind")? {
                AnchorService::KIND => {
                    let services = self.settings_in::<AnchorService>(transaction).await?;
                    safeguards
                        .extend(services.into_iter().find(|service| service.name == identity).map(Measure::Anchor));
                }
                GatewayRules::KIND => {
                    let all = self.settings_in::<GatewayRules>(transaction).await?;
                    safeguards.extend(all.into_iter().find(|rules| rules.system == identity).map(Measure::Rules));
                }
                ALIAS if !changes_aliases => {}
                kind => withdrawals.push(Measure::Withdrawal(self.access_hash(kind, identity))),
            }
        }
        // One that was replaced is first withdrawn, and then added.
        withdrawals.append(&mut safeguards);
        Ok(withdrawals)
    }

    /// Returns what to record of each row that it found.
    pub(super) async fn withdraw_again(
        &self,
        transaction: &mut AnyConnection,
        withdrawn: &HashSet<Hash>,
    ) -> Result<Vec<Deed>, Error> {
        let mut deeds = Vec::new();
        for access in Access::all(Engine::of(transaction)) {
            let select = sql!("SELECT DISTINCT ")
                .then(access.identity.clone())
                .then(sql!(" AS identity, "))
                .then(sql!(access.description))
                .then(sql!(" AS description FROM "))
                .then(sql!(access.table));
            for row in select.rows(transaction).await? {
                let Some(identity) = row.try_get::<Option<&str>, _>("identity")? else { continue };
                if withdrawn.contains(&self.access_hash(access.kind, identity)) {
                    let withdrawal = sql!(access.withdrawal).then(access.identity.clone()).then(sql!(" = ?", identity));
                    withdrawal.run(transaction).await?;
                    let description: &str = row.try_get("description")?;
                    let deed = format!("withdrew {description}, which was removed or replaced since the backup");
                    deeds.push((access.record, "withdrawn_again", deed));
                }
            }
        }
        Ok(deeds)
    }

    /// What a withdrawal of that anchor holds.
    pub(super) fn anchor_hash(&self, service: &AnchorService) -> Hash {
        self.access_hash(SETTING, &format!("{}/{}", AnchorService::KIND, service.name))
    }

    fn access_hash(&self, kind: &str, identity: &str) -> Hash {
        self.0.keys.identify(&["withdrawal", kind, identity])
    }
}

impl Access {
    fn all(engine: Engine) -> [Self; 7] {
        [
            Self {
                kind: "key",
                record: Kind::Source,
                table: "sources",
                identity: engine.hex_of("key_hash"),
                description: "'the ingest key of the source ' || name || ' of '
                    || (SELECT logs.name FROM logs WHERE logs.id = log)",
                withdrawal: "UPDATE sources SET key_hash = NULL WHERE ",
            },
            Self {
                kind: "credential",
                record: Kind::Account,
                table: "credentials",
                identity: engine.hex_of("secret_hash"),
                description: "'one ' || kind || ' of ' || (SELECT name FROM accounts WHERE id = account)",
                withdrawal: "DELETE FROM credentials WHERE ",
            },
            Self {
                kind: "password",
                record: Kind::Account,
                table: "accounts",
                identity: sql!("password_hash"),
                description: "'the password of ' || name",
                withdrawal: "UPDATE accounts SET password_hash = NULL WHERE ",
            },
            Self {
                kind: "role",
                record: Kind::Role,
                table: "roles",
                identity: sql!("account || '/' || role || '/' || COALESCE((SELECT name FROM logs WHERE id = log), '')"),
                description: "'the role of ' || (SELECT name FROM accounts WHERE id = account) || ' as ' || role
                    || ' of ' || COALESCE((SELECT name FROM logs WHERE id = log), 'every system')",
                withdrawal: "DELETE FROM roles WHERE ",
            },
            Self {
                kind: "supervision",
                record: Kind::Role,
                table: "accounts",
                identity: sql!("CASE WHEN has_held_compliance = 0 THEN CAST(id AS TEXT) END"),
                description: "'the right of admins to act with no approval from ' || name",
                withdrawal: "UPDATE accounts SET has_held_compliance = 1 WHERE ",
            },
            Self {
                kind: ALIAS,
                record: Kind::Alias,
                table: "aliases",
                identity: sql!("length(subject) || '/' || subject || issuer"),
                description: "'the link of ' || subject || ' to its aliases'",
                withdrawal: "DELETE FROM aliases WHERE ",
            },
            Self {
                kind: SETTING,
                record: Kind::Setting,
                table: "settings",
                identity: sql!("kind || '/' || name"),
                description: "'the ' || kind || ' ' || name",
                withdrawal: "DELETE FROM settings WHERE ",
            },
        ]
    }
}
