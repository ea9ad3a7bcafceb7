use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use whosent_evidence::{Attribution, Facts};

use super::{Identity, MAX_PERSONS, Span, cited::short_chain, extend};
use crate::Record;

/// The most actions in each band.
pub const PERSON_BANDS: [u64; 4] = [10, 100, 1000, u64::MAX];
const MAX_CHAINS: usize = 4;

#[derive(Clone, Debug, Default, Serialize)]
pub struct PersonFigures {
    /// Several, if they are linked as aliases.
    pub identities: Vec<Identity>,
    pub name: Option<String>,
    pub actions: u64,
    pub by_attribution: BTreeMap<Attribution, u64>,
    /// The first few chains of agents that acted in their name.
    pub chains: BTreeSet<Vec<String>>,
    pub has_more_chains: bool,
    pub span: Span,
}

#[derive(Default)]
pub(super) struct Persons(BTreeMap<Identity, PersonFigures>);

impl Persons {
    pub fn add(&mut self, record: &Record, facts: &Facts, grade: Attribution) {
        let Some(person) = &record.person else { return };
        let figures = self.0.entry(person.identity()).or_default();
        figures.actions += 1;
        *figures.by_attribution.entry(grade).or_default() += 1;
        figures.name = figures.name.take().or_else(|| person.name.clone().filter(|name| !name.trim().is_empty()));
        figures.add_chain(&short_chain(&facts.agents));
        extend(&mut figures.span, record.header.occurred);
    }

    pub fn has(&self, identity: &Identity) -> bool {
        self.0.contains_key(identity)
    }

    /// How many there are in each band, and the first of them.
    pub fn finish(
        self,
        standing_for: &BTreeMap<&Identity, &Identity>,
    ) -> ([u64; PERSON_BANDS.len()], Vec<PersonFigures>) {
        let mut merged = BTreeMap::<Identity, PersonFigures>::new();
        for (identity, one) in self.0 {
            let all = merged
                .entry(standing_for.get(&identity).map_or_else(|| identity.clone(), |&first| first.clone()))
                .or_default();
            all.identities.push(identity);
            all.name = all.name.take().or(one.name);
            all.actions += one.actions;
            one.by_attribution
                .into_iter()
                .for_each(|(grade, count)| *all.by_attribution.entry(grade).or_default() += count);
            one.chains.iter().for_each(|chain| all.add_chain(chain));
            all.has_more_chains |= one.has_more_chains;
            one.span.into_iter().flat_map(<[_; 2]>::from).for_each(|time| extend(&mut all.span, time));
        }
        let mut bands = [0; PERSON_BANDS.len()];
        let mut persons = Vec::from_iter(merged.into_values());
        for person in &persons {
            bands[PERSON_BANDS.partition_point(|&most| most < person.actions)] += 1;
        }
        persons.sort_by_cached_key(|person| person.label().to_ascii_lowercase());
        persons.truncate(MAX_PERSONS);
        (bands, persons)
    }
}

impl PersonFigures {
    pub fn label(&self) -> &str {
        self.name.as_deref().or(self.identities.first().map(|(subject, _)| subject.as_str())).unwrap_or_default()
    }

    fn add_chain(&mut self, chain: &[String]) {
        match self.chains.contains(chain) {
            true => {}
            false if self.chains.len() < MAX_CHAINS => drop(self.chains.insert(chain.into())),
            false => self.has_more_chains = true,
        }
    }
}
