//! Identities that are one person's. A link changes what searches and reports gather, and no record, grade or grant.

use std::collections::BTreeMap;

use sqlx::{AnyConnection, Row, any::AnyRow};
use whosent_analysis::figures::Identity;
use whosent_evidence::Kind;

use super::{Change, checked_subject};
use crate::{
    Error, Ledger, Viewer,
    store::{Sql, sql},
};

impl Ledger {
    /// Whatever either was linked to already joins them.
    pub async fn link_identities(&self, by: &Viewer, one: &Identity, other: &Identity) -> Result<(), Error> {
        by.require_linker()?;
        let (one, other) = (&checked(one)?, &checked(other)?);
        let mut change = Change::begin(self).await?;
        let persons = [person_of(&mut change, one).await?, person_of(&mut change, other).await?];
        if one == other || (persons[0].is_some() && persons[0] == persons[1]) {
            return Err(Error::Conflict("those are one person already".into()));
        }
        let person = change.next_index();
        let joined = Sql::list(persons.into_iter().flatten());
        sql!("UPDATE aliases SET person = ? WHERE person IN ", person).then(joined).run(&mut change).await?;
        for (subject, issuer) in [one, other] {
            let issuer = issuer.as_deref().unwrap_or_default();
            let insert =
                sql!("INSERT INTO aliases VALUES (?, ?, ?) ON CONFLICT DO NOTHING", subject.as_str(), issuer, person);
            insert.run(&mut change).await?;
        }
        let deed = format!("linked {} and {} as one person", in_words(one), in_words(other));
        change.commit(by, vec![(Kind::Alias, "linked", deed)]).await?;
        self.extend_holds_to_aliases(by).await
    }

    pub async fn unlink_identity(&self, by: &Viewer, identity: &Identity) -> Result<(), Error> {
        by.require_linker()?;
        // A hold keeps what it covers now.
        self.extend_holds_to_aliases(by).await?;
        let mut change = Change::begin(self).await?;
        let person = person_of(&mut change, identity).await?;
        let person = person.ok_or_else(|| Error::NotFound("that identity is linked to no other".into()))?;
        sql!("DELETE FROM aliases").then(row_of(identity)).run(&mut change).await?;
        sql!(
            "DELETE FROM aliases WHERE person = ? AND (SELECT COUNT(*) FROM aliases WHERE person = ?) = 1",
            person,
            person
        )
        .run(&mut change)
        .await?;
        let deed = format!("unlinked {} from its aliases", in_words(identity));
        change.commit(by, vec![(Kind::Alias, "unlinked", deed)]).await
    }

    /// Each person's identities.
    pub async fn aliases(&self, by: &Viewer) -> Result<Vec<Vec<Identity>>, Error> {
        by.require_linker()?;
        alias_groups(&mut *self.0.database.read().await?, sql!("")).await
    }

    pub(crate) async fn aliases_of(&self, subject: &str) -> Result<Vec<Vec<Identity>>, Error> {
        aliases_of(&mut *self.0.database.read().await?, subject).await
    }

    /// The viewer's own, and those linked to it.
    pub(crate) async fn identities_of(&self, viewer: &Viewer) -> Result<Vec<Identity>, Error> {
        let own = viewer.person().ok_or(Error::Unauthenticated)?.identity();
        Ok(self.aliases_of(&own.0).await?.into_iter().find(|group| group.contains(&own)).unwrap_or(vec![own]))
    }
}

/// The groups that have an identity with that subject, at any issuer.
pub(crate) async fn aliases_of(connection: &mut AnyConnection, subject: &str) -> Result<Vec<Vec<Identity>>, Error> {
    alias_groups(connection, sql!(" WHERE person IN (SELECT person FROM aliases WHERE subject = ?)", subject)).await
}

pub(crate) async fn alias_groups(connection: &mut AnyConnection, condition: Sql) -> Result<Vec<Vec<Identity>>, Error> {
    let select = sql!("SELECT * FROM aliases").then(condition).then(sql!(" ORDER BY subject, issuer"));
    let mut groups = BTreeMap::<i64, Vec<Identity>>::new();
    for row in select.rows(connection).await? {
        groups.entry(row.try_get("person")?).or_default().push(identity_in(&row)?);
    }
    Ok(groups.into_values().collect())
}

fn checked((subject, issuer): &Identity) -> Result<Identity, Error> {
    let issuer = issuer.as_deref().filter(|issuer| !issuer.trim().is_empty()).map(checked_subject).transpose()?;
    Ok((checked_subject(subject)?.into(), issuer.map(Into::into)))
}

fn row_of((subject, issuer): &Identity) -> Sql {
    sql!(" WHERE subject = ? AND issuer = ?", subject.as_str(), issuer.as_deref().unwrap_or_default())
}

async fn person_of(connection: &mut AnyConnection, identity: &Identity) -> Result<Option<i64>, Error> {
    let row = sql!("SELECT person FROM aliases").then(row_of(identity)).optional(connection).await?;
    Ok(row.map(|row| row.try_get("person")).transpose()?)
}

fn identity_in(row: &AnyRow) -> Result<Identity, Error> {
    Ok((row.try_get("subject")?, Some(row.try_get::<String, _>("issuer")?).filter(|issuer| !issuer.is_empty())))
}

fn in_words((subject, issuer): &Identity) -> String {
    issuer.as_ref().map_or(subject.clone(), |issuer| format!("{subject} at {issuer}"))
}
