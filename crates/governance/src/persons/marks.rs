//! Keyed hashes of identities, by which the journal says whom a hold or an erasure was about without naming them.

use std::collections::BTreeSet;

use whosent_analysis::figures::Identity;
use whosent_evidence::{Hash, Timestamp};
use whosent_log::{
    Error, Ledger, affected,
    names::{folded, is_bare_number},
};
use whosent_store::{Connection, Head, affected::Which, records, search::Selection};

use super::{KnownPerson, identify::with_other_identities};

pub(super) fn mark(ledger: &Ledger, (subject, issuer): &Identity) -> Hash {
    ledger.keys().identify(&["person", &folded(subject), issuer.as_deref().unwrap_or_default()])
}

/// A bare number is not the sender's who has the same.
fn mark_as_affected(ledger: &Ledger, identity: &Identity) -> Hash {
    if is_bare_number(identity) {
        ledger.keys().identify(&["affected person", &identity.0])
    } else {
        mark(ledger, identity)
    }
}

/// Of its identities, and of those that its pseudonyms stand for.
pub(crate) async fn marks_of(
    ledger: &Ledger,
    connection: &mut Connection,
    selection: &Selection,
) -> Result<Vec<Hash>, Error> {
    let affected = affected::with_pseudonyms(connection, ledger.keys(), &selection.pseudonyms).await?;
    let as_affected = affected.iter().map(|person| mark_as_affected(ledger, &person.identity));
    let marks: BTreeSet<[u8; 32]> = selection
        .identities
        .iter()
        .map(|identity| mark(ledger, identity))
        .chain(as_affected)
        .map(|mark| mark.0)
        .collect();
    Ok(marks.into_iter().map(Hash).collect())
}

/// Whoever in the database has one of these marks. It reads every person, so it is for a recovery.
pub(crate) async fn person_marked(
    ledger: &Ledger,
    connection: &mut Connection,
    head: &Head,
    marks: &[Hash],
) -> Result<KnownPerson, Error> {
    let senders = records::persons::all_identities(connection, head).await?;
    marked_among(ledger, connection, senders, Which::OfSystem(head.open_log()), marks).await
}

/// Likewise, among the persons of that log's records that occurred by then.
pub(crate) async fn person_marked_until(
    ledger: &Ledger,
    connection: &mut Connection,
    head: &Head,
    marks: &[Hash],
    until: Timestamp,
) -> Result<KnownPerson, Error> {
    let senders = records::persons::senders_until(connection, head.id, until).await?;
    marked_among(ledger, connection, senders, Which::Until(head.id, until), marks).await
}

async fn marked_among(
    ledger: &Ledger,
    connection: &mut Connection,
    mut senders: Vec<Identity>,
    which_affected: Which<'_>,
    marks: &[Hash],
) -> Result<KnownPerson, Error> {
    senders.retain(|identity| marks.contains(&mark(ledger, identity)));
    let is_sender = !senders.is_empty();
    let mut person = KnownPerson::matching(senders, is_sender);
    let add = |one: affected::Affected| {
        if marks.contains(&mark_as_affected(ledger, &one.identity)) {
            person.join(KnownPerson::affected(one));
        }
    };
    affected::each(connection, ledger.keys(), which_affected, add).await?;
    Ok(person)
}

/// The person who has these identities, with their aliases.
pub(crate) async fn person_with(
    ledger: &Ledger,
    head: &Head,
    identities: BTreeSet<Identity>,
) -> Result<KnownPerson, Error> {
    let all = with_other_identities(&mut ledger.connection().await?, head, &identities).await?;
    Ok(KnownPerson { identities: all, ..KnownPerson::matching(identities, true) })
}
