//! Identities that are one person's. A link changes what searches and reports gather, and no record, grade or grant.

use whosent_analysis::{Change, figures::Identity};
use whosent_evidence::Kind;
use whosent_identity::Viewer;
use whosent_log::{AdminTransaction, Error, Ledger, names::checked_subject};
use whosent_store as store;

use crate::holds;

/// Whatever either was linked to already joins them.
pub async fn link(ledger: &Ledger, by: &Viewer, one: &Identity, other: &Identity) -> Result<(), Error> {
    by.require_linker()?;
    let one = &checked(one)?;
    let other = &checked(other)?;
    let mut change = AdminTransaction::begin(ledger).await?;
    let persons =
        [store::aliases::group_of(&mut change, one).await?, store::aliases::group_of(&mut change, other).await?];
    if one == other || (persons[0].is_some() && persons[0] == persons[1]) {
        return Err(Error::Conflict("those are one person already".into()));
    }
    let group = change.next_index();
    let merged = Vec::from_iter(persons.into_iter().flatten());
    store::aliases::link(&mut change, [one, other], &merged, group).await?;
    let deed = format!("linked {} and {} as one person", in_words(one), in_words(other));
    change.commit(by.actor(), vec![(Kind::Alias, Change::Linked, deed)]).await?;
    holds::extend_to_aliases(ledger, by).await
}

pub async fn unlink(ledger: &Ledger, by: &Viewer, identity: &Identity) -> Result<(), Error> {
    by.require_linker()?;
    // A hold keeps what it covers now.
    holds::extend_to_aliases(ledger, by).await?;
    let mut change = AdminTransaction::begin(ledger).await?;
    let person = store::aliases::group_of(&mut change, identity).await?;
    let person = person.ok_or_else(|| Error::NotFound("that identity is linked to no other".into()))?;
    store::aliases::unlink(&mut change, identity, person).await?;
    let deed = format!("unlinked {} from its aliases", in_words(identity));
    change.commit(by.actor(), vec![(Kind::Alias, Change::Unlinked, deed)]).await
}

/// Each person's identities.
pub async fn list(ledger: &Ledger, by: &Viewer) -> Result<Vec<Vec<Identity>>, Error> {
    by.require_linker()?;
    Ok(store::aliases::all(&mut ledger.connection().await?).await?)
}

/// Refuses an identity with no issuer if someone signs in under its subject, and no record has the subject alone.
pub async fn require_issuer(ledger: &Ledger, by: &Viewer, (subject, issuer): &Identity) -> Result<(), Error> {
    by.require_linker()?;
    let subject = subject.trim();
    let mut connection = ledger.connection().await?;
    let has_issuer = issuer.as_ref().is_some_and(|issuer| !issuer.trim().is_empty());
    if has_issuer || store::records::persons::is_on_record_without_issuer(&mut connection, subject).await? {
        return Ok(());
    }
    let issuer_of = |account: store::accounts::AccountRow| match account.subject {
        Some(own) => account.issuer.filter(|_| own == subject),
        None => (account.name == subject).then(|| ledger.installation().into()),
    };
    let issuers = Vec::from_iter(store::accounts::all(&mut connection).await?.into_iter().filter_map(issuer_of));
    let problem = "and with no issuer the link would match none of their records";
    issuers
        .is_empty()
        .then_some(())
        .ok_or_else(|| Error::Invalid(format!("{subject} signs in at {}, {problem}", issuers.join(" and "))))
}

fn checked((subject, issuer): &Identity) -> Result<Identity, Error> {
    let issuer = issuer.as_deref().filter(|issuer| !issuer.trim().is_empty()).map(checked_subject).transpose()?;
    Ok((checked_subject(subject)?.into(), issuer.map(Into::into)))
}

fn in_words((subject, issuer): &Identity) -> String {
    issuer.as_ref().map_or(subject.clone(), |issuer| format!("{subject} at {issuer}"))
}
