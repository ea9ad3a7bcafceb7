//! Keyed hashes of identities, by which the journal says whom a hold or an erasure was about without naming them.

use std::collections::BTreeSet;

use sqlx::AnyConnection;
use whosent_analysis::figures::Identity;
use whosent_evidence::{Hash, Timestamp};

use super::{
    KnownPerson, Selection, affected, folded,
    identify::{identities_in, logs_of},
    is_bare_number,
};
use crate::{
    Error, Head, Ledger,
    privacy::about_agents,
    store::{Sql, sql},
};

impl Ledger {
    pub(crate) fn mark(&self, (subject, issuer): &Identity) -> Hash {
        self.0.keys.identify(&["person", &folded(subject), issuer.as_deref().unwrap_or_default()])
    }

    /// A bare number is not the sender's who has the same.
    fn mark_as_affected(&self, identity: &Identity) -> Hash {
        if is_bare_number(identity) {
            self.0.keys.identify(&["affected person", &identity.0])
        } else {
            self.mark(identity)
        }
    }

    /// Of its identities, and of those that its pseudonyms stand for.
    pub(crate) async fn marks_of(
        &self,
        connection: &mut AnyConnection,
        selection: &Selection,
    ) -> Result<Vec<Hash>, Error> {
        let affected = affected::with_pseudonyms(connection, &self.0.keys, &selection.pseudonyms).await?;
        let as_affected = affected.iter().map(|person| self.mark_as_affected(&person.identity));
        let marks: BTreeSet<[u8; 32]> = selection
            .identities
            .iter()
            .map(|identity| self.mark(identity))
            .chain(as_affected)
            .map(|mark| mark.0)
            .collect();
        Ok(marks.into_iter().map(Hash).collect())
    }

    /// Whoever in the database has one of these marks. It reads every person, so it is for a recovery.
    pub(crate) async fn person_marked(
        &self,
        connection: &mut AnyConnection,
        head: &Head,
        marks: &[Hash],
    ) -> Result<KnownPerson, Error> {
        let senders = sql!("SELECT DISTINCT subject, issuer FROM records WHERE subject IS NOT NULL AND log IN ")
            .then(logs_of(head))
            .then(sql!(
                " UNION SELECT subject, issuer FROM accounts WHERE subject IS NOT NULL
                 UNION SELECT email, NULL FROM accounts WHERE email IS NOT NULL
                 UNION SELECT subject, issuer FROM sources WHERE subject IS NOT NULL
                 UNION SELECT subject, NULLIF(issuer, '') FROM aliases"
            ));
        let senders = identities_in(senders.rows(connection).await?)?;
        self.marked_among(connection, senders, sql!(" WHERE log IN ").then(logs_of(head)), marks).await
    }

    /// Likewise, among the persons of that log's records that occurred by then.
    pub(crate) async fn person_marked_until(
        &self,
        connection: &mut AnyConnection,
        head: &Head,
        marks: &[Hash],
        until: Timestamp,
    ) -> Result<KnownPerson, Error> {
        let early = || sql!(" FROM records WHERE log = ? AND occurred <= ?", head.id, until);
        let senders = sql!("SELECT DISTINCT subject, issuer").then(early()).then(sql!(" AND person IS NOT NULL"));
        let senders = identities_in(senders.then(about_agents()).rows(connection).await?)?;
        let affected = sql!(
            " WHERE pseudonym IN (SELECT pseudonym FROM affected_records WHERE log = ? AND idx IN (SELECT idx",
            head.id
        );
        self.marked_among(connection, senders, affected.then(early()).then(sql!("))")), marks).await
    }

    async fn marked_among(
        &self,
        connection: &mut AnyConnection,
        mut senders: Vec<Identity>,
        which_affected: Sql,
        marks: &[Hash],
    ) -> Result<KnownPerson, Error> {
        senders.retain(|identity| marks.contains(&self.mark(identity)));
        let is_sender = !senders.is_empty();
        let mut person = KnownPerson::matching(senders, is_sender);
        let add = |one: affected::Affected| {
            if marks.contains(&self.mark_as_affected(&one.identity)) {
                person.join(KnownPerson::affected(one));
            }
        };
        affected::each(connection, &self.0.keys, which_affected, add).await?;
        Ok(person)
    }

    /// The person who has these identities, with their aliases.
    pub(crate) async fn person_with(&self, head: &Head, identities: BTreeSet<Identity>) -> Result<KnownPerson, Error> {
        let all = self.with_other_identities(&mut *self.0.database.read().await?, head, &identities).await?;
        Ok(KnownPerson { identities: all, ..KnownPerson::matching(identities, true) })
    }
}
