use sqlx::{Row, any::AnyRow};
use whosent_evidence::{GATEWAY_SOURCE, IMPORT_SOURCE, Kind, Person, Timestamp};

use super::{Change, checked_name, checked_subject};
use crate::{Error, Ledger, Secret, Source, Viewer, credential::secret_hash, entry::OWN_SOURCE, store::sql};

#[derive(Debug)]
pub struct SourceInfo {
    pub name: String,
    /// Whose key it is.
    pub subject: Option<String>,
    pub created: Timestamp,
    pub revoked: bool,
}

impl Ledger {
    /// Returns the new ingest key. A source whose key was revoked gets a new one, and its old event ids still count.
    pub async fn add_source(
        &self,
        by: &Viewer,
        system: &str,
        name: &str,
        subject: Option<&str>,
    ) -> Result<Secret, Error> {
        let head = self.administered_system(by, system).await?;
        let name = checked_name("source", name)?;
        if [IMPORT_SOURCE, OWN_SOURCE, GATEWAY_SOURCE].iter().any(|own| own.eq_ignore_ascii_case(name)) {
            return Err(Error::Invalid(format!("Whosent itself writes as the source \"{name}\"; choose another name")));
        }
        let subject = subject.map(checked_subject).transpose()?;
        let key = Secret::ingest_key()?;
        let mut change = Change::begin(self).await?;
        let insert = sql!(
            "INSERT INTO sources (log, name, key_hash, subject, created) VALUES (?, ?, ?, ?, ?) ON CONFLICT (log, name) DO UPDATE
             SET key_hash = excluded.key_hash, subject = excluded.subject, issuer = NULL, account = NULL,
             created = excluded.created, revoked = NULL, orphaned = NULL
             WHERE sources.key_hash IS NULL",
            head.id,
            name,
            key.hash(),
            subject,
            self.now(),
        );
        if insert.run(&mut change).await? == 0 {
            return Err(Error::Conflict(format!("the source \"{name}\" has a key; revoke that first to replace it")));
        }
        let owner = subject.map(|subject| format!(", belonging to {subject}")).unwrap_or_default();
        let deed = format!("issued an ingest key for the source {name} of {system}{owner}");
        change.commit(by, vec![(Kind::Source, "issued", deed)]).await?;
        Ok(key)
    }

    pub async fn revoke_source(&self, by: &Viewer, system: &str, name: &str) -> Result<(), Error> {
        let head = self.administered_system(by, system).await?;
        let mut change = Change::begin(self).await?;
        let update = sql!(
            "UPDATE sources SET key_hash = NULL, revoked = ? WHERE log = ? AND name = ? AND key_hash IS NOT NULL",
            self.now(),
            head.id,
            name
        );
        if update.run(&mut change).await? == 0 {
            return Err(Error::NotFound(format!("{system} has no source named \"{name:.80}\" with a key")));
        }
        let deed = format!("revoked the ingest key of the source {name} of {system}");
        change.commit(by, vec![(Kind::Source, "revoked", deed)]).await
    }

    pub async fn sources(&self, by: &Viewer, system: &str) -> Result<Vec<SourceInfo>, Error> {
        let head = self.administered_system(by, system).await?;
        let select = sql!("SELECT * FROM sources WHERE log = ? ORDER BY name", head.id);
        let info = |row: &AnyRow| {
            Ok(SourceInfo {
                name: row.try_get("name")?,
                subject: row.try_get("subject")?,
                created: Timestamp::from_micros(row.try_get("created")?),
                revoked: row.try_get::<Option<&[u8]>, _>("key_hash")?.is_none(),
            })
        };
        select.rows(&mut *self.0.database.read().await?).await?.iter().map(info).collect()
    }

    pub async fn source_for_key(&self, key: &str) -> Result<Source, Error> {
        let select = sql!(
            "SELECT logs.name AS log_name, sources.name, subject, issuer,
             (SELECT full_name FROM accounts WHERE accounts.id = sources.account) AS full_name
             FROM sources JOIN logs ON logs.id = log WHERE key_hash = ?
             AND (account IS NULL OR EXISTS (SELECT 1 FROM roles WHERE roles.account = sources.account
             AND role IN ('member', 'admin') AND COALESCE(roles.log, sources.log) = sources.log
             AND (held_until IS NULL OR held_until > ?)))
             AND NOT EXISTS (SELECT 1 FROM accounts WHERE accounts.id = sources.account AND accounts.issuer IS NOT NULL
             AND NOT EXISTS (SELECT 1 FROM confirmations WHERE confirmations.issuer = accounts.issuer
             AND confirmations.subject = accounts.subject AND expires > ?))",
            secret_hash(key),
            self.now(),
            self.now(),
        );
        let row = select.optional(&mut *self.0.database.read().await?).await?.ok_or(Error::Unauthenticated)?;
        let issuer = row.try_get("issuer")?;
        let name = row.try_get("full_name")?;
        let person = row.try_get::<Option<String>, _>("subject")?.map(|subject| Person { subject, issuer, name });
        Ok(Source::named(row.try_get("log_name")?, row.try_get("name")?, person))
    }
}
