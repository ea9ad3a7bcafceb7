//! What a person, an agent or a token touched.

use leptos::server;
use serde::{Deserialize, Serialize};
use whosent_evidence::Period;
#[cfg(feature = "ssr")]
use whosent_governance::read::touched::{self, Name};

#[cfg(feature = "ssr")]
use crate::server::{place_of_query, respond};
use crate::{Problem, api::namesakes::Namesake, links::Place};

#[derive(Clone, Serialize, Deserialize)]
pub struct Graph {
    pub place: Place,
    pub periods: Vec<Period>,
    pub namesakes: Vec<Namesake>,
    /// Each filter, in words.
    pub terms: Vec<String>,
    /// Persons, agents, tools and resources.
    pub columns: Vec<Vec<Node>>,
    /// Between each column and the next: the places of two nodes, and how many actions join them.
    pub edges: Vec<Vec<(usize, usize, u64)>>,
    pub actions: u64,
    pub is_cut: bool,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Node {
    pub label: String,
    /// The graph of all that this one touched.
    pub href: Option<String>,
    pub actions: u64,
    pub unauthorised: u64,
}

#[server(endpoint = "touched")]
pub async fn load_graph(system: String, query: Option<String>) -> Result<Graph, Problem> {
    respond(|request| async move {
        let (reader, query) = request.reader_and_query(&system, query, &[]).await?;
        let graph = reader.touched(&query.filter).await?;
        let around = Place::of(&system).during(query.filter.period);
        let columns = ["person", "agent", "tool", "resource"].into_iter().zip(graph.columns);
        Ok(Graph {
            place: place_of_query(&system, &query),
            periods: reader.periods().into(),
            namesakes: Namesake::all(&reader, &query.filter).await?,
            terms: query.filter.terms(),
            columns: columns
                .map(|(filter, nodes)| nodes.into_iter().map(|node| Node::of(node, filter, &around)).collect())
                .collect(),
            edges: graph
                .edges
                .map(|edges| edges.into_iter().map(|((from, to), count)| (from, to, count)).collect())
                .into(),
            actions: graph.actions,
            is_cut: graph.is_cut,
        })
    })
    .await
}

#[cfg(feature = "ssr")]
impl Node {
    fn of(touched::Node { name, actions, unauthorised }: touched::Node, filter: &str, around: &Place) -> Self {
        let (label, href) = match name {
            Name::Known { value, issuer, label } => {
                (label, Some(around.with_person(filter, &value, issuer.as_deref()).page("touched")))
            }
            Name::Absent => ("None shown".into(), None),
            Name::Others(count) => (format!("{count} others"), None),
        };
        Self { label, href, actions, unauthorised }
    }
}
