//! Withdrawals of access, which the database's triggers note wherever in the program they are made.

use strum::{EnumString, IntoStaticStr, VariantArray};

use crate::{
    Connection, Error, Transaction,
    row::Row,
    statement::{Sql, sql},
};

/// A kind of row that lets someone in. Its word is the one that the triggers write.
#[derive(Clone, Copy, PartialEq, EnumString, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "snake_case")]
pub enum Access {
    Key,
    Credential,
    Password,
    Role,
    /// That admins need no approval from an account, since it has never held `compliance`.
    Supervision,
    Alias,
    Setting,
}

/// Each `identity` tells one row of its kind from the others.
pub enum AccessChange {
    Withdrawn {
        access: Access,
        identity: String,
    },
    /// A setting that adds protection was made or replaced.
    Safeguard {
        kind: String,
        name: String,
    },
}

/// A row that lets someone in now.
pub struct Granted {
    pub identity: String,
    /// For the operator.
    pub description: String,
}

/// Returns the changes that the triggers have noted, and forgets them.
pub async fn take(transaction: &mut Transaction) -> Result<Vec<AccessChange>, Error> {
    let read = |row: &Row| {
        let kind: String = row.get("kind")?;
        let identity: String = row.get("identity")?;
        Ok(match kind.parse() {
            Ok(access) => AccessChange::Withdrawn { access, identity },
            Err(_) => AccessChange::Safeguard { kind, name: identity },
        })
    };
    sql!("DELETE FROM access_changes RETURNING kind, identity").all(transaction, read).await
}

pub async fn granted(connection: &mut Connection, access: Access) -> Result<Vec<Granted>, Error> {
    let select = sql!("SELECT DISTINCT ")
        .then(access.identity(connection))
        .then(sql!(", "))
        .then(sql!(access.description_from_table()));
    let read = |row: &Row| {
        row.get::<Option<String>>(0)?.map(|identity| Ok(Granted { identity, description: row.get(1)? })).transpose()
    };
    Ok(select.all(connection, read).await?.into_iter().flatten().collect())
}

pub async fn withdraw(transaction: &mut Transaction, access: Access, identity: &str) -> Result<(), Error> {
    let withdrawal = sql!(match access {
        Access::Key => "UPDATE sources SET key_hash = NULL WHERE ",
        Access::Credential => "DELETE FROM credentials WHERE ",
        Access::Password => "UPDATE accounts SET password_hash = NULL WHERE ",
        Access::Role => "DELETE FROM roles WHERE ",
        Access::Supervision => "UPDATE accounts SET has_held_compliance = 1 WHERE ",
        Access::Alias => "DELETE FROM aliases WHERE ",
        Access::Setting => "DELETE FROM settings WHERE ",
    });
    withdrawal.then(access.identity(transaction)).then(sql!(" = ?", identity)).execute(transaction).await
}

impl Access {
    /// The expression that the triggers write as a row's identity.
    fn identity(self, connection: &Connection) -> Sql {
        let (before, after) = connection.engine().dialect().as_hex;
        let hex_of = |column: &'static str| sql!(before).then(sql!(column)).then(sql!(after));
        match self {
            Self::Key => hex_of("key_hash"),
            Self::Credential => hex_of("secret_hash"),
            Self::Password => sql!("password_hash"),
            Self::Role => sql!("account || '/' || role || '/' || COALESCE((SELECT name FROM logs WHERE id = log), '')"),
            Self::Supervision => sql!("CASE WHEN has_held_compliance = 0 THEN CAST(id AS TEXT) END"),
            Self::Alias => sql!("length(subject) || '/' || subject || issuer"),
            Self::Setting => sql!("kind || '/' || name"),
        }
    }

    fn description_from_table(self) -> &'static str {
        match self {
            Self::Key => {
                "'the ingest key of the source ' || name || ' of '
                 || (SELECT logs.name FROM logs WHERE logs.id = log) FROM sources"
            }
            Self::Credential => {
                "'one ' || kind || ' of ' || (SELECT name FROM accounts WHERE id = account) FROM credentials"
            }
            Self::Password => "'the password of ' || name FROM accounts",
            Self::Role => {
                "'the role of ' || (SELECT name FROM accounts WHERE id = account) || ' as ' || role
                 || ' of ' || COALESCE((SELECT name FROM logs WHERE id = log), 'every system') FROM roles"
            }
            Self::Supervision => "'the right of admins to act with no approval from ' || name FROM accounts",
            Self::Alias => "'the link of ' || subject || ' to its aliases' FROM aliases",
            Self::Setting => "'the ' || kind || ' ' || name FROM settings",
        }
    }
}
