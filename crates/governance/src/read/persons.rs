//! Turns the persons that a filter names into records. Every read by person comes through here, and is put on record.

use std::collections::HashMap;

use tokio::sync::Mutex;
use whosent_log::{Error, affected::is_pseudonym};
use whosent_store::{records, search::Selection};

use super::{Reader, withheld::Withheld};
use crate::{
    filter::Filter,
    model::extent::Extent,
    persons::{
        self, KnownPerson, PersonQuery,
        identify::Sought,
        lookups::{self, Purpose},
        only_one,
    },
};

/// By the query, and by whether only affected persons were sought.
#[derive(Default)]
pub(super) struct LookedUp(Mutex<HashMap<(PersonQuery, bool), Vec<KnownPerson>>>);

impl Reader {
    /// Those whom the filter's `person`, or else its `about`, matches. There are several if they share a subject.
    pub async fn people(&self, filter: &Filter) -> Result<Vec<KnownPerson>, Error> {
        let Some((query, only_affected)) = queries(filter)?.into_iter().next() else { return Ok(Vec::new()) };
        self.look_up(query, only_affected, Purpose::Search).await
    }

    /// Whether the filter's `person` gathers more than the subject that it names.
    pub async fn follows_aliases(&self, filter: &Filter) -> Result<bool, Error> {
        Ok(filter.person.is_some() && !self.selections(filter).await?.iter().all(Selection::is_one_subject))
    }

    /// Within the viewer's periods. The caller puts on record what it does with the answer.
    pub(crate) async fn has_records_of(&self, person: &Selection) -> Result<bool, Error> {
        let mut query = self.query(&Filter::default()).await?;
        query.persons.push(person.clone());
        Ok(records::lists::exists(&mut self.ledger.connection().await?, &query).await?)
    }

    /// Returns the extent as Whosent's own records word it, and its person if it has one.
    ///
    /// A mistyped name would cover nothing unnoticed, and whatever was typed would stay on record unmasked.
    pub(crate) async fn extent_on_record(&self, extent: &Extent) -> Result<(Extent, Option<KnownPerson>), Error> {
        extent.check()?;
        let nothing = || Error::NotFound(format!("nothing is on record among {extent}"));
        match extent {
            Extent::Person(query) => {
                let ledger = self.ledger();
                let people =
                    persons::identify(ledger, &mut ledger.connection().await?, self.head(), query, Sought::Anyone)
                        .await?;
                let person = only_one(people)?.ok_or_else(nothing)?;
                let is_there = self.has_records_of(&person.selection()).await?;
                is_there.then(|| (Extent::Person(person.label()), Some(person))).ok_or_else(nothing)
            }
            Extent::Session(_) if self.count(&extent.filter()).await? == 0 => Err(nothing()),
            _ => Ok((extent.clone(), None)),
        }
    }

    /// For the copy that a person gets of their own records, which no restriction keeps from them.
    pub(crate) fn withholding_nothing(self) -> Self {
        Self { withheld: Withheld::nothing(), ..self }
    }

    /// The same filter, with each person as Whosent's own records name them. It refuses to choose among several.
    pub(super) async fn for_one_person(&self, filter: &Filter, purpose: Purpose) -> Result<Filter, Error> {
        let mut labelled = Filter { issuer: None, ..filter.clone() };
        for (query, only_affected) in queries(filter)? {
            let person = only_one(self.look_up(query, only_affected, purpose).await?)?;
            let label = person.map_or_else(|| "nobody on record".into(), |person| person.label());
            if only_affected {
                labelled.about = Some(label.subject);
            } else {
                labelled.person = Some(label.subject);
                labelled.issuer = label.issuer;
            }
        }
        Ok(labelled)
    }

    /// One for each person that the filter names.
    pub(super) async fn selections(&self, filter: &Filter) -> Result<Vec<Selection>, Error> {
        let mut selections = Vec::new();
        for (query, only_affected) in queries(filter)? {
            let subject = (!only_affected && query.issuer.is_none()).then(|| query.subject.clone());
            let mut selection = Selection { subject, ..Selection::default() };
            for person in self.look_up(query, only_affected, Purpose::Search).await? {
                selection.add(person.selection());
            }
            selections.push(selection);
        }
        Ok(selections)
    }

    async fn look_up(
        &self,
        query: PersonQuery,
        only_affected: bool,
        purpose: Purpose,
    ) -> Result<Vec<KnownPerson>, Error> {
        let mut looked_up = self.looked_up.0.lock().await;
        let key = (query, only_affected);
        if let Some(people) = looked_up.get(&key) {
            return Ok(people.clone());
        }
        let query = &key.0;
        let system = &self.head.name;
        let sought = if self.viewer.identifies_affected(system) { Sought::Anyone } else { Sought::Senders };
        if only_affected && sought == Sought::Senders && !is_pseudonym(query.subject.trim()) {
            let problem = "about: give a pseudonym. Finding an affected person by their subject needs the responder or compliance role";
            return Err(Error::Forbidden(problem.into()));
        }
        let mut people =
            persons::identify(&self.ledger, &mut self.ledger.connection().await?, &self.head, query, sought).await?;
        if only_affected {
            people = people.into_iter().filter_map(KnownPerson::only_as_affected).collect();
        }
        if !self.viewer.governs(system) && people.iter().any(|person| self.withheld.restricts(&person.selection())) {
            return Err(Error::Forbidden("the use of this person's records is restricted, at their request".into()));
        }
        lookups::record(&self.ledger, &self.viewer, &self.head, purpose, &people).await?;
        looked_up.insert(key, people.clone());
        Ok(people)
    }
}

/// Each with whether it seeks only affected persons.
fn queries(filter: &Filter) -> Result<Vec<(PersonQuery, bool)>, Error> {
    let queries = [filter.person_query().map(|query| (query, false)), filter.about_query().map(|query| (query, true))];
    let queries: Vec<_> = queries.into_iter().flatten().collect();
    if queries.is_empty() && filter.issuer.is_some() {
        return Err(Error::Invalid("issuer: it chooses among people, so it needs the filter person or about".into()));
    }
    Ok(queries)
}
