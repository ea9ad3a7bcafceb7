use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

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
pub(super) struct Persons {
    by_identity: BTreeMap<Identity, Activity>,
    /// Most people share their chains.
    chains: BTreeSet<Arc<[String]>>,
}

/// What one identity did, in little memory, since a period can have millions of them.
#[derive(Default)]
struct Activity {
    name: Option<Box<str>>,
    by_attribution: Vec<(Attribution, u64)>,
    chains: Vec<Arc<[String]>>,
    has_more_chains: bool,
    span: Span,
}

impl Persons {
    pub fn add(&mut self, record: &Record, facts: &Facts, grade: Attribution) {
        let Some(person) = &record.person else { return };
        let activity = self.by_identity.entry(person.identity()).or_default();
        match activity.by_attribution.iter_mut().find(|(own, _)| *own == grade) {
            Some((_, count)) => *count += 1,
            None => push_exactly(&mut activity.by_attribution, (grade, 1)),
        }
        let name = || person.name.as_deref().filter(|name| !name.trim().is_empty()).map(Into::into);
        activity.name = activity.name.take().or_else(name);
        extend(&mut activity.span, record.header.occurred);
        let chain = short_chain(&facts.agents);
        if activity.chains.iter().any(|own| **own == *chain) {
            return;
        }
        if activity.chains.len() == MAX_CHAINS {
            activity.has_more_chains = true;
            return;
        }
        let shared = self.chains.get(&*chain).cloned().unwrap_or_else(|| chain.into());
        self.chains.insert(Arc::clone(&shared));
        push_exactly(&mut activity.chains, shared);
    }

    pub fn has(&self, identity: &Identity) -> bool {
        self.by_identity.contains_key(identity)
    }

    /// How many there are in each band, and the first of them.
    pub fn finish(
        self,
        standing_for: &BTreeMap<&Identity, &Identity>,
    ) -> ([u64; PERSON_BANDS.len()], Vec<PersonFigures>) {
        let mut bands = [0; PERSON_BANDS.len()];
        let mut first = BTreeMap::new();
        let mut count = |identity: Identity, person: PersonFigures| {
            bands[PERSON_BANDS.partition_point(|&most| most < person.actions)] += 1;
            first.insert((person.label().to_ascii_lowercase(), identity), person);
            if first.len() > MAX_PERSONS {
                first.pop_last();
            }
        };

        let mut merged = BTreeMap::<&Identity, PersonFigures>::new();
        for (identity, activity) in self.by_identity {
            if let Some(&group) = standing_for.get(&identity) {
                merged.entry(group).or_default().add(identity, activity);
            } else {
                let mut person = PersonFigures::default();
                person.add(identity.clone(), activity);
                count(identity, person);
            }
        }
        merged.into_iter().for_each(|(group, person)| count(group.clone(), person));
        (bands, first.into_values().collect())
    }
}

impl PersonFigures {
    pub fn label(&self) -> &str {
        self.name.as_deref().or(self.identities.first().map(|(subject, _)| subject.as_str())).unwrap_or_default()
    }

    fn add(&mut self, identity: Identity, mut activity: Activity) {
        self.identities.push(identity);
        self.name = self.name.take().or(activity.name.map(Into::into));
        for (grade, count) in activity.by_attribution {
            self.actions += count;
            *self.by_attribution.entry(grade).or_default() += count;
        }
        activity.chains.sort();
        activity.chains.iter().for_each(|chain| self.add_chain(chain));
        self.has_more_chains |= activity.has_more_chains;
        activity.span.into_iter().flat_map(<[_; 2]>::from).for_each(|time| extend(&mut self.span, time));
    }

    fn add_chain(&mut self, chain: &[String]) {
        match self.chains.contains(chain) {
            true => {}
            false if self.chains.len() < MAX_CHAINS => drop(self.chains.insert(chain.into())),
            false => self.has_more_chains = true,
        }
    }
}

/// A plain push would make room for four.
fn push_exactly<T>(all: &mut Vec<T>, one: T) {
    all.reserve_exact(1);
    all.push(one);
}
