//! Picks what the page shows out of a whole session.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use whosent_analysis::{
    Absence, PartState, gaps,
    session::{Session, Step},
};
use whosent_evidence::{Kind, Person};

use super::{
    agent::{AgentDetails, Node},
    audit::Finding,
    timeline::{Entry, Timeline},
};

const STEPS_PER_PAGE: usize = 100;
const MAX_NODES: usize = 500;
const MAX_LISTED: usize = 20;
const SNIPPET_LETTERS: usize = 140;

pub fn persons(session: &Session) -> Vec<Person> {
    let named = session.steps.iter().filter_map(|step| step.person.as_ref());
    let persons: BTreeMap<_, _> = named.map(|person| (person.identity(), person)).collect();
    persons.into_values().take(MAX_LISTED).cloned().collect()
}

pub fn findings(session: &Session) -> Vec<Finding> {
    let mut alike = BTreeMap::new();
    for (step, hole) in session.holes() {
        alike.entry((hole.gap, hole.holder)).or_insert(Finding { hole, first: step.number, count: 0 }).count += 1;
    }
    alike.into_values().collect()
}

pub fn tree(session: &Session) -> Vec<Node> {
    let new = |(node, agent): (usize, &whosent_analysis::session::Agent)| Node {
        node,
        name: agent.name().into(),
        depth: agent.chain.len(),
        ..Node::default()
    };
    let mut nodes: Vec<Node> = session.agents.iter().enumerate().map(new).collect();
    for step in &session.steps {
        let node = &mut nodes[step.agent];
        node.calls += u64::from(step.is_action());
        node.unauthorised += u64::from(step.is_unauthorised);
        if let Some(told) = step.told().map(|told| &mut nodes[told]) {
            told.unreadable += u64::from(step.hole.is_some());
            told.task = told.task.take().or_else(|| Some(snippet(step)));
        }
    }
    session.depth_first().into_iter().take(MAX_NODES).map(|node| std::mem::take(&mut nodes[node])).collect()
}

pub fn dossier(session: &Session, node: usize) -> AgentDetails {
    let agent = &session.agents[node];
    let own = || session.steps.iter().filter(move |step| step.agent == node);
    let told: Vec<&Step> = session.steps.iter().filter(|step| step.told() == Some(node)).collect();
    let mut calls = BTreeMap::<String, u64>::new();
    own()
        .filter(|step| step.is_action())
        .for_each(|step| *calls.entry(step.tool.clone().unwrap_or(step.kind.clone())).or_default() += 1);
    let spawn = told.iter().find(|step| step.is(Kind::SpawnAgent));
    let reports = |step: &&Step| step.is(Kind::Reply) || (step.addressee.is_some() && step.addressee == agent.parent);
    // A spawn that was refused started nobody, so it is found only from the one that repeats it.
    let retried = |step: &Step| session.steps.iter().find(|earlier| Some(earlier.number) == step.retry_of);
    let refused = spawn
        .into_iter()
        .flat_map(|spawn| std::iter::successors(retried(spawn), |step| retried(step)))
        .take(MAX_LISTED);
    let mut listed: Vec<&Step> = refused.chain(told.iter().copied().take(MAX_LISTED)).collect();
    listed.sort_by_key(|step| (step.time, step.number));
    let entry = entries(session);
    AgentDetails {
        node,
        chain: agent.chain.clone(),
        parent: agent.parent,
        person: own().chain(told.iter().copied()).find_map(|step| step.person.clone()),
        told: listed.into_iter().map(&entry).collect(),
        more_told: told.len().saturating_sub(MAX_LISTED) as u64,
        calls: calls.into_iter().take(MAX_LISTED).collect(),
        retries: own().filter(|step| step.retry_of.is_some()).count() as u64,
        answer: own().rfind(reports).map(&entry),
        first_unauthorised: own().find(|step| step.is_unauthorised).map(&entry),
        has_directive: own().any(|step| step.is_judged),
    }
}

/// The page that has record `at`, or else page `page`.
pub fn timeline(session: &Session, node: Option<usize>, page: Option<u32>, at: Option<u64>) -> Timeline {
    let concerns = |step: &&Step| node.is_none_or(|node| step.agent == node || step.addressee == Some(node));
    let steps: Vec<&Step> = session.steps.iter().filter(concerns).collect();
    let position = steps.iter().position(|step| step.with_answer().any(|one| Some(one.number) == at));
    let pages = steps.len().div_ceil(STEPS_PER_PAGE).max(1);
    let page = position.map_or(page.unwrap_or_default() as usize, |at| at / STEPS_PER_PAGE).min(pages - 1);
    let entries =
        steps.iter().copied().skip(page * STEPS_PER_PAGE).take(STEPS_PER_PAGE).map(entries(session)).collect();
    Timeline { entries, page, pages, at }
}

fn entries(session: &Session) -> impl Fn(&Step) -> Entry {
    let instructions: HashMap<u64, &Step> =
        session.steps.iter().filter(|step| step.told().is_some()).map(|step| (step.number, step)).collect();
    move |step| Entry {
        step: step.clone(),
        instruction: step.instruction.and_then(|number| instructions.get(&number)).map(|told| snippet(told)),
    }
}

fn snippet(step: &Step) -> String {
    let text = step.text.as_deref().or(step.hole.map(|hole| gaps::description(hole.gap))).or(step.withheld.as_deref());
    text.unwrap_or("No text was recorded.").chars().take(SNIPPET_LETTERS).collect()
}

pub fn is_text_closed(session: &Session) -> bool {
    let closed = PartState::Absent(Absence::Unopened).explanation();
    session.steps.iter().flat_map(|step| step.with_answer()).any(|step| step.withheld.as_deref() == Some(closed))
}

pub fn affected(session: &Session) -> Vec<String> {
    const LISTED: usize = 5;
    let all: BTreeSet<&String> = session.steps.iter().flat_map(|step| &step.about).collect();
    all.into_iter().take(LISTED).cloned().collect()
}

pub fn trouble(session: &Session) -> super::Trouble {
    let count = |is: fn(&Step) -> bool| session.steps.iter().filter(|step| step.is_action() && is(step)).count() as u64;
    let denied = count(|step| step.outcome.as_deref() == Some(whosent_evidence::Outcome::Denied.into()));
    super::Trouble {
        unauthorised: count(|step| step.is_unauthorised),
        denied,
        failed: count(Step::has_failed) - denied,
        without_outcome: count(|step| step.outcome.is_none()),
    }
}
