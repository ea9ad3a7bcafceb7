//! Finds who is meant by what someone typed. It goes by subjects, aliases and verified addresses, and never by a name.

use std::collections::{BTreeMap, BTreeSet};

use sqlx::{AnyConnection, Row, any::AnyRow};
use whosent_analysis::figures::Identity;
use whosent_evidence::{Person, SALT_BYTES};

use super::{
    KnownPerson, PersonQuery, Selection,
    affected::{self, Affected, is_pseudonym},
    at_issuer, folded, is_address, is_bare_number, only_one,
};
use crate::{
    Error, Head, Ledger, Viewer,
    admin::aliases_of,
    privacy::about_agents,
    store::{Sql, columns::searchable, logs::lineage_of, sql},
};

/// Whom a subject may find. A pseudonym finds its person in any case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Sought {
    Senders,
    Anyone,
}

impl Ledger {
    /// Several, if different people share the subject or the address.
    pub(crate) async fn identify(
        &self,
        connection: &mut AnyConnection,
        head: &Head,
        query: &PersonQuery,
        sought: Sought,
    ) -> Result<Vec<KnownPerson>, Error> {
        let typed = query.subject.trim();
        if let Some(person) = self.with_pseudonym(connection, head, typed, sought).await? {
            return Ok(vec![person]);
        }
        let mut people = self.with_subject(connection, head, typed, sought).await?;
        let accounts = sql!("SELECT subject, issuer FROM accounts WHERE email = ?", typed.to_lowercase());
        for account in identities_in(accounts.rows(connection).await?)? {
            people.push(KnownPerson::matching([account], true));
        }
        if people.is_empty() && sought == Sought::Anyone {
            // A source stated this address and nobody verified it, so it yields to every other match.
            let stated = affected::find(connection, &self.0.keys, head, vec![typed]).await?.into_iter();
            let stated = stated.filter(|person| person.emails.contains(&typed.to_lowercase()));
            people.extend(stated.map(KnownPerson::affected));
        }
        for person in &mut people {
            person.identities = self.with_other_identities(connection, head, &person.identities).await?;
        }
        let mut people = with_issuerless_joined(merged(people), typed);
        let is_ambiguous = people.len() > 1;
        for person in &mut people {
            person.is_ambiguous = is_ambiguous;
            if sought == Sought::Anyone {
                person.pseudonyms.extend(self.pseudonyms_of(connection, head, &person.identities).await?);
            }
        }
        Ok(at_issuer(people, query.issuer.as_deref()))
    }

    /// It refuses a query that matches nobody, or several people.
    pub(crate) async fn identify_one(&self, head: &Head, query: &PersonQuery) -> Result<KnownPerson, Error> {
        let mut connection = self.0.database.read().await?;
        if let Some(person) = only_one(self.identify(&mut connection, head, query, Sought::Anyone).await?)? {
            return Ok(person);
        }
        let similar = self.similar_subjects(&mut connection, head, &query.subject).await?;
        let hint = if similar.is_empty() { String::new() } else { format!("; did you mean {}?", similar.join(" or ")) };
        Err(Error::NotFound(format!(
            "{} has no record of a person with the subject \"{:.200}\"{hint}",
            head.name,
            query.to_string()
        )))
    }

    /// The subjects of people who may be the one that was typed, though nothing shows it.
    pub(crate) async fn similar_subjects(
        &self,
        connection: &mut AnyConnection,
        head: &Head,
        typed: &str,
    ) -> Result<Vec<String>, Error> {
        let typed = typed.trim();
        let mut similar = spellings(connection, head, typed).await?;
        similar.extend(
            affected::find(connection, &self.0.keys, head, vec![typed]).await?.into_iter().map(|one| one.identity.0),
        );
        // A provider's account is named after its address, whether or not that was verified.
        let start = format!("{} (", typed.to_lowercase());
        let unverified = sql!(
            "SELECT subject, issuer FROM accounts WHERE issuer IS NOT NULL AND email IS NULL AND substr(name, 1, length(?)) = ?
             AND subject IN (SELECT subject FROM names WHERE log IN ",
            start.as_str(),
            start.as_str()
        );
        let rows = unverified.then(logs_of(head)).then(sql!(")")).rows(connection).await?;
        similar.extend(identities_in(rows)?.into_iter().map(|(subject, _)| subject));
        similar.retain(|subject| folded(subject) != folded(typed));
        Ok(Vec::from_iter(similar))
    }

    /// With the spellings and the pseudonyms that its identities have gained since it was made.
    pub(crate) async fn brought_up_to_date(
        &self,
        connection: &mut AnyConnection,
        head: &Head,
        mut selection: Selection,
    ) -> Result<Selection, Error> {
        selection.identities = with_spellings(connection, head, selection.identities).await?;
        selection.pseudonyms.extend(self.pseudonyms_of(connection, head, &selection.identities).await?);
        // A request to erase gives the person's later records a new pseudonym.
        for own in affected::with_pseudonyms(connection, &self.0.keys, &selection.pseudonyms).await? {
            let same = affected::find(connection, &self.0.keys, head, vec![&own.identity.0]).await?.into_iter();
            selection.pseudonyms.extend(same.filter(|other| other.is(&own.identity)).map(|other| other.pseudonym));
        }
        Ok(selection)
    }

    /// The identities that may be the viewer's own. In doubt, one counts.
    pub(crate) async fn own_selection(&self, by: &Viewer, head: &Head) -> Result<Selection, Error> {
        let Some(own) = by.person() else { return Ok(Selection::default()) };
        let identities = [own.identity(), (own.subject, None)].into();
        let identities = self.with_other_identities(&mut *self.0.database.read().await?, head, &identities).await?;
        Ok(Selection { identities, ..Selection::default() })
    }

    /// Only a viewer who may know who it stands for gets their other identities too.
    async fn with_pseudonym(
        &self,
        connection: &mut AnyConnection,
        head: &Head,
        typed: &str,
        sought: Sought,
    ) -> Result<Option<KnownPerson>, Error> {
        let select = sql!("SELECT 1 FROM affected_records WHERE pseudonym = ? AND log IN ", typed).then(logs_of(head));
        if !is_pseudonym(typed) || select.then(sql!(" LIMIT 1")).optional(connection).await?.is_none() {
            return Ok(None);
        }
        let mut person = KnownPerson { pseudonyms: [typed.into()].into(), ..KnownPerson::matching([], false) };
        if sought == Sought::Anyone {
            let own = affected::with_pseudonyms(connection, &self.0.keys, &person.pseudonyms).await?;
            let identities = own.into_iter().flat_map(|own| KnownPerson::affected(own).identities).collect();
            person.identities = self.with_other_identities(connection, head, &identities).await?;
            person.pseudonyms.extend(self.pseudonyms_of(connection, head, &person.identities).await?);
        }
        Ok(Some(person))
    }

    /// One for each issuer at which the subject is known.
    async fn with_subject(
        &self,
        connection: &mut AnyConnection,
        head: &Head,
        typed: &str,
        sought: Sought,
    ) -> Result<Vec<KnownPerson>, Error> {
        let mut subjects = if is_address(typed) { spellings(connection, head, typed).await? } else { BTreeSet::new() };
        subjects.insert(searchable(typed));
        let on_record = sql!("SELECT DISTINCT subject, issuer FROM records WHERE log IN ")
            .then(logs_of(head))
            .then(sql!(" AND subject IN "))
            .then(Sql::list(subjects.iter().map(String::as_str)));
        let mut senders = identities_in(on_record.clone().then(about_agents()).rows(connection).await?)?;
        let mut aliased = aliases_of(connection, typed).await?.concat();
        aliased.retain(|(subject, _)| subject == typed);
        if senders.is_empty() && aliased.is_empty() {
            // Staff are on record by what they did to the log itself.
            senders = identities_in(on_record.rows(connection).await?)?;
        }
        let mut all: Vec<KnownPerson> =
            senders.into_iter().map(|identity| KnownPerson::matching([identity], true)).collect();
        all.extend(aliased.iter().map(|identity| KnownPerson::matching([identity.clone()], false)));
        if sought == Sought::Anyone {
            let found = affected::find(connection, &self.0.keys, head, vec![typed]).await?.into_iter();
            let found =
                found.filter(|one| folded(&one.identity.0) == folded(typed) && !aliased.contains(&one.identity));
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
        &self,
        connection: &mut AnyConnection,
        head: &Head,
        identities: &BTreeSet<Identity>,
    ) -> Result<BTreeSet<Identity>, Error> {
        let mut all = identities.clone();
        for identity in identities {
            let groups = aliases_of(connection, &identity.0).await?;
            all.extend(groups.into_iter().filter(|group| group.contains(identity)).flatten());
        }
        for (subject, issuer) in all.clone() {
            let select = sql!(
                "SELECT email FROM accounts WHERE issuer = ? AND subject = ? AND email IS NOT NULL
                 AND NOT EXISTS (SELECT 1 FROM accounts AS other WHERE other.email = accounts.email AND other.id <> accounts.id)",
                issuer,
                subject
            );
            all.extend(
                select.optional(connection).await?.map(|row| row.try_get(0)).transpose()?.map(|email| (email, None)),
            );
        }
        with_spellings(connection, head, all).await
    }

    async fn pseudonyms_of(
        &self,
        connection: &mut AnyConnection,
        head: &Head,
        identities: &BTreeSet<Identity>,
    ) -> Result<BTreeSet<String>, Error> {
        // Only a link between identities says that a sender's number is also a customer's.
        let comparable = identities.iter().filter(|identity| identities.len() > 1 || !is_bare_number(identity));
        let subjects = comparable.map(|(subject, _)| subject.as_str()).collect();
        let found = affected::find(connection, &self.0.keys, head, subjects).await?.into_iter();
        Ok(found.filter(|one| identities.iter().any(|identity| one.is(identity))).map(|one| one.pseudonym).collect())
    }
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
    connection: &mut AnyConnection,
    head: &Head,
    mut identities: BTreeSet<Identity>,
) -> Result<BTreeSet<Identity>, Error> {
    for (address, issuer) in identities.clone().into_iter().filter(|(subject, _)| is_address(subject)) {
        let spellings = spellings(connection, head, &address).await?;
        identities.extend(spellings.into_iter().map(|spelling| (spelling, issuer.clone())));
    }
    Ok(identities)
}

/// The senders' subjects that differ from this one by letter case at most.
async fn spellings(connection: &mut AnyConnection, head: &Head, subject: &str) -> Result<BTreeSet<String>, Error> {
    let select =
        sql!("SELECT subject FROM names WHERE lower(subject) = lower(?) AND log IN ", subject).then(logs_of(head));
    Ok(select.rows(connection).await?.iter().map(|row| row.try_get(0)).collect::<Result<_, _>>()?)
}

/// Each sender once, as the `person` parts of the matching records about agents name them.
pub(crate) async fn senders_where(
    connection: &mut AnyConnection,
    log: i64,
    condition: Sql,
) -> Result<Vec<Person>, Error> {
    let mut distinct = BTreeSet::<Vec<u8>>::new();
    let add = |row: AnyRow| {
        distinct.insert(row.try_get::<&[u8], _>(0)?.get(SALT_BYTES..).unwrap_or_default().into());
        Ok(())
    };
    let select = sql!("SELECT person FROM records WHERE log = ? AND person IS NOT NULL AND ", log).then(condition);
    select.then(about_agents()).each(connection, add).await?;
    Ok(distinct.iter().filter_map(|data| serde_json::from_slice(data).ok()).collect())
}

pub(super) fn identities_in(rows: Vec<AnyRow>) -> Result<Vec<Identity>, Error> {
    rows.iter().map(|row| Ok((row.try_get("subject")?, row.try_get("issuer")?))).collect()
}

/// A list of the ids of all the system's logs.
pub(super) fn logs_of(head: &Head) -> Sql {
    lineage_of(head.successor.unwrap_or(head.id))
}
