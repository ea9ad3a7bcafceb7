//! What some actions touched: a graph from people, through agents, to tools and resources.

use std::{cmp::Reverse, collections::BTreeMap};

use whosent_evidence::{Authorisation, Kind};
use whosent_log::Error;

use super::{Readable, Reader};
use crate::filter::Filter;

/// The graph is of the newest actions, so that it costs the same in a log of any size.
const ACTIONS: u64 = 1000;
const NODES_PER_COLUMN: usize = 10;

pub struct Touched {
    /// Persons, agents, tools and resources. In each column the busiest comes first.
    pub columns: [Vec<Node>; 4],
    /// Between each column and the next: the places of two nodes, and how many actions join them.
    pub edges: [BTreeMap<(usize, usize), u64>; 3],
    pub actions: u64,
    /// Whether older actions match too.
    pub is_cut: bool,
}

pub struct Node {
    pub name: Name,
    pub actions: u64,
    pub unauthorised: u64,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Name {
    /// What a filter finds it by, and what it is called.
    Known { value: String, issuer: Option<String>, label: String },
    /// The record has none, or none that the reader may read.
    Absent,
    /// So many more, which are too rare for a node of their own.
    Others(usize),
}

impl Reader {
    pub async fn touched(&self, filter: &Filter) -> Result<Touched, Error> {
        let page = self.list(&Filter { kinds: Kind::ACTIONS.into(), ..filter.clone() }, None, ACTIONS).await?;
        let paths = Vec::from_iter(page.records.iter().map(path_of));
        let mut columns: [Vec<Node>; 4] = std::array::from_fn(|at| nodes(paths.iter().map(|path| &path[at])));
        let mut edges: [BTreeMap<(usize, usize), u64>; 3] = Default::default();
        for (record, path) in page.records.iter().zip(&paths) {
            let is_unauthorised =
                record.facts.as_ref().and_then(|facts| facts.authorisation) == Some(Authorisation::Unauthorised);
            let places: [usize; 4] = std::array::from_fn(|at| {
                let own = columns[at].iter().position(|node| node.name.is(&path[at]));
                own.unwrap_or(columns[at].len() - 1)
            });
            for (column, place) in columns.iter_mut().zip(places) {
                column[place].actions += 1;
                column[place].unauthorised += u64::from(is_unauthorised);
            }
            for (edges, &[from, to]) in edges.iter_mut().zip(places.array_windows()) {
                *edges.entry((from, to)).or_default() += 1;
            }
        }
        Ok(Touched { columns, edges, actions: paths.len() as u64, is_cut: page.next.is_some() })
    }
}

impl Name {
    fn of(value: Option<&String>) -> Self {
        value.map_or(Self::Absent, |value| Self::Known { value: value.clone(), issuer: None, label: value.clone() })
    }

    /// A person is the same under another name.
    fn key(&self) -> Option<(&String, &Option<String>)> {
        let Self::Known { value, issuer, .. } = self else { return None };
        Some((value, issuer))
    }

    fn is(&self, other: &Self) -> bool {
        !matches!(self, Self::Others(_)) && self.key() == other.key()
    }
}

/// The agent is the one that acted.
fn path_of(record: &Readable) -> [Name; 4] {
    let person = record.person.as_ref().map_or(Name::Absent, |person| Name::Known {
        value: person.subject.clone(),
        issuer: person.issuer.clone(),
        label: person.label().into(),
    });
    let facts = record.facts.as_ref();
    [
        person,
        Name::of(facts.and_then(|facts| facts.agents.last())),
        Name::of(facts.and_then(|facts| facts.tool.as_ref())),
        Name::of(facts.and_then(|facts| facts.resource.as_ref())),
    ]
}

/// With no action counted yet.
fn nodes<'a>(names: impl Iterator<Item = &'a Name>) -> Vec<Node> {
    let mut counts = BTreeMap::new();
    names.for_each(|name| counts.entry(name.key()).or_insert((name, 0_u64)).1 += 1);
    let mut counts = Vec::from_iter(counts.into_values());
    counts.sort_by_key(|&(_, count)| Reverse(count));
    let shown = if counts.len() > NODES_PER_COLUMN { NODES_PER_COLUMN - 1 } else { counts.len() };
    let others = (counts.len() > shown).then(|| Name::Others(counts.len() - shown));
    let names = counts.into_iter().take(shown).map(|(name, _)| name.clone()).chain(others);
    names.map(|name| Node { name, actions: 0, unauthorised: 0 }).collect()
}
