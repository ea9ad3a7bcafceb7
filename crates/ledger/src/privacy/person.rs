//! Finds the person that a request is about, across their aliases.

use super::{Opening, forget::Traces, needs, removal::about_agents};
use crate::{
    Error, Filter, Head, Ledger, Role, Viewer,
    admin::aliases_of,
    store::{records::index_of, sql},
    system_of,
};
use sqlx::Row;
use std::collections::BTreeSet;
use whosent_evidence::{Period, Timestamp, figures::Identity};

/// A person in one system.
#[derive(Debug)]
pub struct FoundPerson {
    pub system: String,
    pub identities: BTreeSet<Identity>,
    pub records: u64,
    pub period: Period,
    /// Newest first.
    pub openings: Vec<Opening>,
}

impl Ledger {
    /// Across their aliases, in each system that the viewer governs.
    pub async fn find_person(&self, by: &Viewer, subject: &str) -> Result<Vec<FoundPerson>, Error> {
        if !by.is_operator() && !by.roles().iter().any(|held| held.role == Role::Compliance) {
            return Err(needs(Role::Compliance));
        }
        let (filter, mut found) = (Filter { person: Some(subject.trim().into()), ..Filter::default() }, Vec::new());
        for reader in self.readers(by).await?.iter().filter(|reader| by.governs(&reader.head().name)) {
            let select = sql!(
                "SELECT subject, issuer, COUNT(*) AS count, MIN(occurred) AS oldest, MAX(occurred) AS newest
                 FROM records WHERE log = ? ",
                reader.head().id
            );
            let select = select.then(reader.matching(&filter).await?).then(about_agents()).then(sql!(" GROUP BY 1, 2"));
            let mut person = FoundPerson {
                system: reader.head().name.clone(),
                identities: BTreeSet::new(),
                records: 0,
                period: Period::ALL,
                openings: Vec::new(),
            };
            for row in select.rows(&mut *self.0.database.read().await?).await? {
                let time = |column: &str| row.try_get(column).map(Timestamp::from_micros);
                person.identities.insert((row.try_get("subject")?, row.try_get("issuer")?));
                person.records += index_of(&row, "count")?;
                person.period.from = person.period.from.into_iter().chain([time("oldest")?]).min();
                person.period.to = person.period.to.max(Some(time("newest")?));
            }
            person.openings =
                self.openings_of(&Vec::from_iter(person.identities.clone()), Some(reader.head().id)).await?;
            found.extend((person.records > 0).then_some(person));
        }
        Ok(found)
    }

    pub(super) async fn person_to_erase(
        &self,
        by: &Viewer,
        head: &Head,
        subject: &str,
        issuer: Option<String>,
    ) -> Result<Traces, Error> {
        let (subject, found) = (subject.trim(), self.find_person(by, subject).await?);
        let on_record = found
            .into_iter()
            .filter(|person| system_of(&person.system) == head.name)
            .flat_map(|person| person.identities);
        let is_meant = |(one, at): &Identity| one == subject && (issuer.is_none() || at.is_none() || *at == issuer);
        let on_record: BTreeSet<Identity> = on_record.collect();
        let mut identities: BTreeSet<Identity> = on_record.iter().filter(|one| is_meant(one)).cloned().collect();
        let groups = aliases_of(&mut *self.0.database.read().await?, subject).await?;
        let groups: Vec<_> = groups.into_iter().filter(|group| group.iter().any(is_meant)).collect();
        identities.extend(groups.concat());
        let at_issuers: Vec<&Identity> = identities.iter().filter(|one| is_meant(one) && one.1.is_some()).collect();
        if at_issuers.len() > 1 && !groups.iter().any(|group| at_issuers.iter().all(|one| group.contains(one))) {
            let issuers = at_issuers.iter().filter_map(|one| one.1.as_deref()).collect::<Vec<_>>().join(" and ");
            return Err(Error::Invalid(format!(
                "that subject is on record at {issuers}; name one issuer, or link them as aliases"
            )));
        }
        if identities.is_disjoint(&on_record) {
            return Err(Error::NotFound(format!(
                "{} has no record of a person with the subject \"{subject:.200}\"",
                head.name
            )));
        }
        if by.person().is_some_and(|own| identities.contains(&own.identity())) {
            return Err(Error::Forbidden("nobody erases their own records; ask a colleague".into()));
        }
        self.traces_of(head, identities).await
    }
}
