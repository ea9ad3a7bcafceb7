//! Finds each run of an agent in a trace, the run that started it, and the run that each span belongs to.

use whosent_evidence::Person;

use super::{attributes::person_in, dialect::Role, tree::Node};

const MAX_AGENTS: usize = 64;
/// Each event has a copy of its chain.
const MAX_CHAIN_BYTES: usize = 4 << 10;
/// Stands in a chain for the agents that it has no room for.
const LEFT_OUT: &str = "(further agents)";
/// The run of the spans that have no agent's span above them.
pub(super) const UNNAMED: usize = 0;

pub(super) struct Runs {
    pub all: Vec<Run>,
    /// By node.
    pub places: Vec<Place>,
    /// The nodes by their start, each after its parent.
    pub order: Vec<usize>,
}

#[derive(Default)]
pub(super) struct Run {
    pub node: Option<usize>,
    /// Empty for [`UNNAMED`].
    pub agents: Vec<String>,
    pub parent: Option<usize>,
    /// The span that handed the conversation to it.
    pub handoff: Option<usize>,
}

#[derive(Clone, Default)]
pub(super) struct Place {
    pub run: usize,
    /// The nearest tool's span above it within that run.
    pub tool: Option<usize>,
    pub person: Option<Person>,
}

impl Runs {
    pub fn of(nodes: &[Node]) -> Self {
        let mut order: Vec<usize> = (0..nodes.len()).collect();
        order.sort_by_key(|&at| nodes[at].start);
        let mut runs =
            Self { all: vec![Run::default()], places: vec![Place::default(); nodes.len()], order: Vec::new() };
        let mut handoff = None;
        for &at in &order {
            let node = &nodes[at];
            let mut place = node.parent.map(|parent| runs.places[parent].clone()).unwrap_or_default();
            place.tool = node.parent.filter(|&parent| nodes[parent].role == Role::Tool).or(place.tool);
            place.person = person_in(&node.span.attributes).or(place.person);
            match node.role {
                Role::Agent => runs.enter(nodes, at, &mut place, &mut handoff),
                Role::Handoff => handoff = Some(at),
                Role::Tool if node.span.handoff_target().is_some() && !node.span.has_failed => handoff = Some(at),
                _ => {}
            }
            runs.places[at] = place;
        }
        Self { order, ..runs }
    }

    /// The chain of the agent that a span belongs to.
    pub fn agents(&self, run: usize, node: &Node) -> Vec<String> {
        Some(self.all[run].agents.clone())
            .filter(|agents| !agents.is_empty())
            .unwrap_or_else(|| vec![node.span.service()])
    }

    fn enter(&mut self, nodes: &[Node], at: usize, place: &mut Place, handoff: &mut Option<usize>) {
        let node = &nodes[at];
        let name = super::attributes::short_name_of(&nodes[at].span.agent_name());
        let is_named_so = |run: &Run| run.agents.last().is_some_and(|last| is_same_agent(last, &name));
        let is_handed_to = |&mut from: &mut usize| {
            let sender = self.all[self.places[from].run].node;
            let is_next = || sender.is_some_and(|sender| nodes[sender].parent == node.parent);
            nodes[from].span.handoff_target().map_or_else(is_next, |target| is_same_agent(&target, &name))
        };
        let handoff = handoff.take_if(is_handed_to);
        let above = &self.all[place.run];
        // A client's span and the server's below it are one agent, also if the spans between them never came.
        let is_the_same = handoff.is_none() && place.tool.is_none() && is_named_so(above);
        if is_the_same {
            return;
        }
        if node.is_cut_off
            && place.run == UNNAMED
            && let Some(client) = self.all.iter().rposition(is_named_so)
            && self.all[client].node.is_some_and(|client| node.start <= nodes[client].span.end)
        {
            place.run = client;
            return;
        }
        let is_started_by_agent = place.run != UNNAMED || place.tool.is_some();
        let parent = handoff.map(|from| self.places[from].run).or(is_started_by_agent.then_some(place.run));
        let agents = extended(parent.map(|parent| self.agents(parent, node)).unwrap_or_default(), name);
        place.run = self.all.len();
        place.tool = None;
        self.all.push(Run { node: Some(at), agents, parent, handoff });
    }
}

/// Instrumentations and tools spell one name in several ways.
pub(super) fn is_same_agent(one: &str, other: &str) -> bool {
    let plain = |name: &str| name.to_lowercase().replace(|letter: char| !letter.is_alphanumeric(), "");
    plain(one) == plain(other)
}

/// A full chain loses the agents before the last, so that it still ends with the one that acts.
fn extended(mut agents: Vec<String>, name: String) -> Vec<String> {
    let is_full = agents.len() >= MAX_AGENTS || agents.iter().map(String::len).sum::<usize>() > MAX_CHAIN_BYTES;
    if is_full || agents.iter().any(|agent| agent == LEFT_OUT) {
        agents.truncate(agents.len().saturating_sub(2).max(1));
        agents.push(LEFT_OUT.into());
    }
    agents.push(name);
    agents
}
