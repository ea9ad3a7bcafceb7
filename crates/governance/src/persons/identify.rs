//! Finds who is meant by what someone typed. It goes by subjects, aliases and verified addresses, and never by a name.

use std::collections::{BTreeMap, BTreeSet};

use whosent_analysis::figures::Identity;
use whosent_identity::Viewer;
use whosent_log::{
    Affected, Error, Ledger,
    affected::{self, is_pseudonym},
    names::{folded, is_address, is_bare_number},
};
use whosent_store as store;
use whosent_store::{
    Connection, Head,
    records::{self, persons::Among},
    search::Selection,
};

use super::{KnownPerson, PersonQuery, at_issuer, only_one};

/// Whom a subject may find. A pseudonym finds its person in any case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Sought {
    Senders,
    Anyone,
}

/// Several, if different people share the subject or the address.
pub(crate) async fn identify(
    ledger: &Ledger,
    connection: &mut Connection,
    head: &Head,
    query: &PersonQuery,
    sought: Sought,
) -> Result<Vec<KnownPerson>, Error> {
    let typed = query.subject.trim();
    if let Some(person) = with_pseudonym(ledger, connection, head, typed, sought).await? {
        return Ok(vec![person]);
    }
    let mut people = with_subject(ledger, connection, head, typed, sought).await?;
    for account in store::accounts::identities_with_email(connection, &typed.to_lowercase()).await? {
        people.push(KnownPerson::matching([account], true));
    }
    if people.is_empty() && sought == Sought::Anyone {
        // A source stated this address and nobody verified it, so it yields to every other match.
        let stated = affected::find(connection, ledger.keys(), head, vec![typed]).await?.into_iter();
        let stated = stated.filter(|person| person.emails.contains(&typed.to_lowercase()));
        people.extend(stated.map(KnownPerson::affected));
    }
    for person in &mut people {
        person.identities = with_other_identities(connection, head, &person.identities).await?;
    }
    let mut people = with_issuerless_joined(merged(people), typed);
    let is_ambiguous = people.len() > 1;
    for person in &mut people {
        person.is_ambiguous = is_ambiguous;
        if sought == Sought::Anyone {
            person.pseudonyms.extend(pseudonyms_of(ledger, connection, head, &person.identities).await?);
        }
    }
    Ok(at_issuer(people, query.issuer.as_deref()))
}

/// The search refuses a query that matches nobody, or several people.
pub(crate) async fn identify_one(ledger: &Ledger, head: &Head, query: &PersonQuery) -> Result<KnownPerson, Error> {
    let mut connection = ledger.connection().await?;
    if let Some(person) = only_one(identify(ledger, &mut connection, head, query, Sought::Anyone).await?)? {
        return Ok(person);
    }
    let similar = similar_subjects(ledger, &mut connection, head, &query.subject).await?;
    let hint = if similar.is_empty() { String::new() } else { format!("; did you mean {}?", similar.join(" or ")) };
    Err(Error::NotFound(format!(
        "{} has no record of a person with the subject \"{:.200}\"{hint}",
        head.name,
        query.to_string()
    )))
}

/// The subjects of people who may be the one that was typed, though nothing shows it.
pub(crate) async fn similar_subjects(
    ledger: &Ledger,
    connection: &mut Connection,
    head: &Head,
    typed: &str,
) -> Result<Vec<String>, Error> {
    let typed = typed.trim();
    let mut similar = store::names::spellings(connection, head, typed).await?;
    similar.extend(
        affected::find(connection, ledger.keys(), head, vec![typed]).await?.into_iter().map(|one| one.identity.0),
    );
    // A provider's account is named after its address, whether or not that was verified.
    let start = format!("{} (", typed.to_lowercase());
    similar.extend(store::accounts::unverified_senders(connection, head, &start).await?);
    similar.retain(|subject| folded(subject) != folded(typed));
    Ok(Vec::from_iter(similar))
}

/// With the spellings and the pseudonyms that its identities have gained since it was made.
pub(crate) async fn brought_up_to_date(
    ledger: &Ledger,
    connection: &mut Connection,
    head: &Head,
    mut selection: Selection,
) -> Result<Selection, Error> {
    selection.identities = with_spellings(connection, head, selection.identities).await?;
    selection.pseudonyms.extend(pseudonyms_of(ledger, connection, head, &selection.identities).await?);
    // A request to erase gives the person's later records a new pseudonym.
    for own in affected::with_pseudonyms(connection, ledger.keys(), &selection.pseudonyms).await? {
        let same = affected::find(connection, ledger.keys(), head, vec![&own.identity.0]).await?.into_iter();
        selection.pseudonyms.extend(same.filter(|other| other.is(&own.identity)).map(|other| other.pseudonym));
    }
    Ok(selection)
}

/// The identities that may be the viewer's own. In doubt, one counts.
pub(crate) async fn own_selection(ledger: &Ledger, by: &Viewer, head: &Head) -> Result<Selection, Error> {
    let Some(own) = by.person() else { return Ok(Selection::default()) };
    let identities = [own.identity(), (own.subject, None)].into();
    let identities = with_other_identities(&mut ledger.connection().await?, head, &identities).await?;
    Ok(Selection { identities, ..Selection::default() })
}

/// Only a viewer who may know who it stands for gets their other identities too.
async fn with_pseudonym(
    ledger: &Ledger,
    connection: &mut Connection,
    head: &Head,
    typed: &str,
    sought: Sought,
) -> Result<Option<KnownPerson>, Error> {
    if !is_pseudonym(typed) || !store::affected::is_on_record(connection, head, typed).await? {
        return Ok(None);
    }
    let mut person = KnownPerson { pseudonyms: [typed.into()].into(), ..KnownPerson::matching([], false) };
    if sought == Sought::Anyone {
        let own = affected::with_pseudonyms(connection, ledger.keys(), &person.pseudonyms).await?;
        let identities = own.into_iter().flat_map(|own| KnownPerson::affected(own).identities).collect();
        person.identities = with_other_identities(connection, head, &identities).await?;
        person.pseudonyms.extend(pseudonyms_of(ledger, connection, head, &person.identities).await?);
    }
    Ok(Some(person))
}

/// One for each issuer at which the subject is known.
async fn with_subject(
    ledger: &Ledger,
    connection: &mut Connection,
    head: &Head,
    typed: &str,
    sought: Sought,
) -> Result<Vec<KnownPerson>, Error> {
    let mut subjects =
        if is_address(typed) { store::names::spellings(connection, head, typed).await? } else { BTreeSet::new() };
    subjects.insert(typed.into());
    let mut senders = records::persons::with_subjects(connection, head, &subjects, Among::AgentsRecords).await?;
    let mut aliased = store::aliases::of_subjects(connection, &[typed]).await?.concat();
    aliased.retain(|(subject, _)| subject == typed);
    if senders.is_empty() && aliased.is_empty() {
        // Staff are on record by what they did to the log itself.
        senders = records::persons::with_subjects(connection, head, &subjects, Among::AllRecords).await?;
    }
    let mut all: Vec<KnownPerson> =
        senders.into_iter().map(|identity| KnownPerson::matching([identity], true)).collect();
    all.extend(aliased.iter().map(|identity| KnownPerson::matching([identity.clone()], false)));
    if sought == Sought::Anyone {
        let found = affected::find(connection, ledger.keys(), head, vec![typed]).await?.into_iter();
        let found = found.filter(|one| folded(&one.identity.0) == folded(typed) && !aliased.contains(&one.identity));
        all.extend(found.map(KnownPerson::affected));
    }
    let mut by_issuer = BTreeMap::<(Option<String>, bool), KnownPerson>::new();
    for person in all {
        let key = (person.matched.first().and_then(|(_, issuer)| issuer.clone()), person.identities.is_empty());
        by_issuer.entry(key).or_insert_with(|| KnownPerson::matching([], false)).join(person);
    }
    Ok(by_issuer.into_values().collect())
}

/// Adds their aliases, each address that a provider verified for them alone, and other spellings of addresses.
pub(super) async fn with_other_identities(
    connection: &mut Connection,
    head: &Head,
    identities: &BTreeSet<Identity>,
) -> Result<BTreeSet<Identity>, Error> {
    let mut all = identities.clone();
    for identity in identities {
        let groups = store::aliases::of_subjects(connection, &[&identity.0]).await?;
        all.extend(groups.into_iter().filter(|group| group.contains(identity)).flatten());
    }
    for identity in all.clone() {
        all.extend(store::accounts::own_email(connection, identity).await?.map(|email| (email, None)));
    }
    with_spellings(connection, head, all).await
}

async fn pseudonyms_of(
    ledger: &Ledger,
    connection: &mut Connection,
    head: &Head,
    identities: &BTreeSet<Identity>,
) -> Result<BTreeSet<String>, Error> {
    // Only a link between identities says that a sender's number is also a customer's.
    let comparable = identities.iter().filter(|identity| identities.len() > 1 || !is_bare_number(identity));
    let subjects = comparable.map(|(subject, _)| subject.as_str()).collect();
    let found = affected::find(connection, ledger.keys(), head, subjects).await?.into_iter();
    Ok(found.filter(|one| identities.iter().any(|identity| one.is(identity))).map(|one| one.pseudonym).collect())
}

impl KnownPerson {
    pub(super) fn matching(identities: impl IntoIterator<Item = Identity>, is_sender: bool) -> Self {
        let matched = BTreeSet::from_iter(identities);
        Self { identities: matched.clone(), pseudonyms: BTreeSet::new(), matched, is_sender, is_ambiguous: false }
    }

    /// Under a bare number they are taken for no sender, and so are known by their pseudonym alone.
    pub(super) fn affected(person: Affected) -> Self {
        let mut known = Self { pseudonyms: [person.pseudonym].into(), ..Self::matching([person.identity], false) };
        known.identities.retain(|identity| !is_bare_number(identity));
        known
    }

    pub(super) fn join(&mut self, other: Self) {
        self.pseudonyms.extend(other.pseudonyms);
        self.identities.extend(other.identities);
        self.matched.extend(other.matched);
        self.is_sender |= other.is_sender;
    }
}

/// Those who share an identity are one person.
fn merged(people: Vec<KnownPerson>) -> Vec<KnownPerson> {
    let mut merged: Vec<KnownPerson> = Vec::new();
    for mut person in people {
        let same: Vec<KnownPerson> =
            merged.extract_if(.., |other| !other.identities.is_disjoint(&person.identities)).collect();
        same.into_iter().for_each(|other| person.join(other));
        merged.push(person);
    }
    merged
}

/// Records that name no issuer are those of the one person who has the subject at an issuer. But a customer's number
/// says nothing about an employee who has the same.
fn with_issuerless_joined(people: Vec<KnownPerson>, typed: &str) -> Vec<KnownPerson> {
    let names_no_issuer = |person: &KnownPerson| {
        person.matched.iter().all(|(subject, issuer)| issuer.is_none() && folded(subject) == folded(typed))
    };
    match <[KnownPerson; 2]>::try_from(people) {
        Ok([mut one, other])
            if (names_no_issuer(&one) || names_no_issuer(&other))
                && (is_address(typed) || (one.is_sender && other.is_sender)) =>
        {
            one.join(other);
            vec![one]
        }
        Ok(both) => both.into(),
        Err(people) => people,
    }
}

async fn with_spellings(
    connection: &mut Connection,
    head: &Head,
    mut identities: BTreeSet<Identity>,
) -> Result<BTreeSet<Identity>, Error> {
    for (address, issuer) in identities.clone().into_iter().filter(|(subject, _)| is_address(subject)) {
        let spellings = store::names::spellings(connection, head, &address).await?;
        identities.extend(spellings.into_iter().map(|spelling| (spelling, issuer.clone())));
    }
    Ok(identities)
}

/// The viewer's own, and those linked to it.
pub(crate) async fn identities_of(ledger: &Ledger, viewer: &Viewer) -> Result<Vec<Identity>, Error> {
    let own = viewer.person().ok_or(Error::Unauthenticated)?.identity();
    let groups = store::aliases::of_subjects(&mut ledger.connection().await?, &[&own.0]).await?;
    Ok(groups.into_iter().find(|group| group.contains(&own)).unwrap_or(vec![own]))
}
