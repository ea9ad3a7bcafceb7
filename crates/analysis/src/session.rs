//! A session as a tree of agents and a timeline. It is put together the same way from files and from the ledger.

use std::collections::{BTreeMap, HashMap};

use serde::{Deserialize, Serialize};
use serde_json::Value;
use whosent_evidence::{
    Author, Authorisation, GATEWAY_SOURCE, Gap, Hash, Holder, Hole, Kind, Outcome, PartName, Person, Route,
    TOKEN_SOURCE, Timestamp,
};

use crate::{
    Correction, Record,
    event::Event,
    gaps::{self, Ratings},
};

/// Two sources' reports of one prompt or reply lie no further apart than this.
const SAME_MOMENT_MICROS: u64 = 300_000_000;
const UNNAMED_AGENT: &str = "unnamed agent";
/// Each agent keeps its whole chain, and a file may name one of any length.
const MAX_CHAIN: usize = 128;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Step {
    /// The step's record's index, or its place among the events of some files.
    pub number: u64,
    pub cause: Option<u64>,
    pub kind: String,
    pub time: Option<Timestamp>,
    pub source: Option<String>,
    pub route: Option<Route>,
    /// The other records that report the same.
    pub further_reports: Vec<u64>,
    /// Whether a result is on record, even one that the reader may not read.
    pub has_result: bool,
    /// The members on which its reports disagree.
    pub contradicts: Vec<String>,
    pub person: Option<Person>,
    pub author: Option<Author>,
    pub agents: Vec<String>,
    /// Whether its source may have missed an agent in that chain, or a name.
    pub has_approximate_chain: bool,
    pub recipient: Option<String>,
    pub tool: Option<String>,
    pub resource: Option<String>,
    pub model: Option<String>,
    pub outcome: Option<String>,
    /// Whether there was a directive to judge it by.
    pub is_judged: bool,
    pub is_unauthorised: bool,
    pub text: Option<String>,
    pub arguments: Option<Value>,
    pub result: Option<Value>,
    pub hole: Option<Hole>,
    /// Why content that was recorded is not here, in full or in part.
    pub withheld: Option<String>,
    /// The pseudonyms of the people whom it affects.
    pub about: Vec<String>,
    pub corrections: Vec<Correction>,

    /// The rest is filled in by [`Session::assemble`]. These two are places in its `agents`.
    pub agent: usize,
    pub addressee: Option<usize>,
    /// What last told its agent what to do. It may be a record outside the session, such as a token's.
    pub instruction: Option<u64>,
    /// The same attempt before it, which did not succeed.
    pub retry_of: Option<u64>,
    pub answer: Option<Box<Step>>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Agent {
    /// From the person outward. Never empty.
    pub chain: Vec<String>,
    /// The parent comes earlier in the list.
    pub parent: Option<usize>,
}

#[derive(Debug, Default)]
pub struct Session {
    pub id: String,
    pub agents: Vec<Agent>,
    /// In order. A result is the `answer` of its call, unless that is missing.
    pub steps: Vec<Step>,
    by_chain: HashMap<Vec<String>, usize>,
    /// The newest agent of each name.
    by_name: HashMap<String, usize>,
}

impl Session {
    /// `steps` are in the order in which they occurred.
    pub fn assemble(id: String, steps: Vec<Step>) -> Self {
        let mut session = Self { id, ..Self::default() };
        let mut steps = with_answers(without_repeats(steps));
        complete_chains(&mut steps);
        drop_copies_of_tasks(&mut steps);
        for step in &mut steps {
            step.agent = session.agent_for(&step.agents);
            if step.is(Kind::SpawnAgent) && !step.has_failed() {
                let chain =
                    step.addressed().map(|name| [&session.agents[step.agent].chain[..], &[name.into()]].concat());
                step.addressee = chain.map(|chain| session.agent_for(&chain));
            }
        }
        for step in steps.iter_mut().filter(|step| step.is(Kind::SendMessage) || step.is(Kind::FollowupTask)) {
            step.addressee = step.addressed().and_then(|name| session.nearest(step.agent, name));
        }
        link_instructions(&mut steps);
        link_retries(&mut steps);
        Self { steps, ..session }
    }

    /// Each with the step that it is in, which may be an answer.
    pub fn holes(&self) -> impl Iterator<Item = (&Step, Hole)> {
        self.steps.iter().flat_map(Step::with_answer).filter_map(|step| Some((step, step.hole?)))
    }

    /// Whether agents acted, and nothing says what they were told. No one step holds that hole.
    pub fn lacks_prompt(&self) -> bool {
        let first_action = self.steps.iter().find(|step| step.is_action());
        first_action.is_some_and(|step| step.instruction.is_none() || self.follows_only_a_token(step))
            && !self.steps.iter().any(|step| step.is(Kind::Prompt))
    }

    /// A token says what an agent may do, and not what it was asked for.
    fn follows_only_a_token(&self, action: &Step) -> bool {
        let is_by_token = |source: &str| source == GATEWAY_SOURCE || source.starts_with(TOKEN_SOURCE);
        action.source.as_deref().is_some_and(is_by_token)
            && self.steps.iter().all(|step| Some(step.number) != action.instruction)
    }

    pub fn ratings(&self) -> Ratings {
        gaps::ratings(self.holes().map(|(_, hole)| hole.gap), self.lacks_prompt())
    }

    /// The agents by their places, each followed by those below it.
    pub fn depth_first(&self) -> Vec<usize> {
        let path = |&agent: &usize| {
            let mut path: Vec<usize> = std::iter::successors(Some(agent), |&one| self.agents[one].parent).collect();
            path.reverse();
            path
        };
        let mut order: Vec<usize> = (0..self.agents.len()).collect();
        order.sort_by_cached_key(path);
        order
    }

    /// Keeps what the agents of that name did. What was sent to them becomes their prompts, as they saw it.
    pub fn keep_only(&mut self, name: &str) {
        let is_meant: Vec<bool> = self.agents.iter().map(|agent| agent.name() == name).collect();
        let seen = |step: Step| match step.addressee.filter(|&told| is_meant[told]) {
            _ if is_meant[step.agent] => Some(step),
            Some(agent) => {
                let Step { number, time, text, hole, withheld, .. } = step;
                Some(Step {
                    number,
                    time,
                    text,
                    hole,
                    withheld,
                    agent,
                    kind: Kind::Prompt.to_string(),
                    ..Step::default()
                })
            }
            None => None,
        };
        self.steps = std::mem::take(&mut self.steps).into_iter().filter_map(seen).collect();
    }

    fn agent_for(&mut self, chain: &[String]) -> usize {
        let chain = &chain[..chain.len().min(MAX_CHAIN)];
        let Some((name, above)) = chain.split_last() else { return self.agent_for(&[UNNAMED_AGENT.into()]) };
        if let Some(&known) = self.by_chain.get(chain) {
            return known;
        }
        let parent = (!above.is_empty()).then(|| self.agent_for(above));
        self.by_chain.insert(chain.into(), self.agents.len());
        self.by_name.insert(name.clone(), self.agents.len());
        self.agents.push(Agent { chain: chain.into(), parent });
        self.agents.len() - 1
    }

    /// A child of the sender or of one above it, before any other of that name.
    fn nearest(&self, sender: usize, name: &str) -> Option<usize> {
        let chain = &self.agents[sender].chain;
        let below = |depth: usize| self.by_chain.get(&[&chain[..depth], &[name.into()]].concat());
        (0..=chain.len()).rev().find_map(below).or(self.by_name.get(name)).copied()
    }
}

impl Agent {
    pub fn name(&self) -> &str {
        self.chain.last().map_or(UNNAMED_AGENT, String::as_str)
    }
}

impl Step {
    pub fn of_event(event: Event, number: u64, cause: Option<u64>) -> Self {
        let Event {
            kind,
            time,
            person,
            agents,
            recipient,
            tool,
            resource,
            model,
            text,
            author,
            arguments,
            result,
            hole,
            ..
        } = event;
        let content =
            Self { recipient, tool, resource, model, text, author, arguments, result, hole, ..Self::default() };
        Self { number, cause, kind, time, person, agents, outcome: event.outcome.map(|one| one.to_string()), ..content }
    }

    /// With no more than the record shows. It is folded.
    pub fn of_record(record: Record) -> Self {
        let gone = record.part(PartName::Summary).filter(|_| record.summary.is_none());
        let cut = record.summary.as_ref().filter(|summary| summary.cut).map(|_| "The text is cut here.");
        let is_result = record.reported_kind() == Some(Kind::ToolResult);
        let alike = record.reports.iter().filter(|report| report.is_result == is_result).map(|report| report.index);
        let facts = record.facts.unwrap_or_default();
        Self {
            further_reports: alike.filter(|&index| index != record.header.index).collect(),
            has_result: record.reports.iter().any(|report| report.is_result),
            has_approximate_chain: facts.is_approximate("agents"),
            route: facts.route,
            contradicts: facts.contradicts,
            author: facts.author,
            number: record.header.index,
            cause: facts.refs.first().copied(),
            kind: record.header.kind,
            time: Some(record.header.occurred),
            source: facts.source,
            person: record.person,
            about: record.about,
            corrections: record.corrections,
            agents: facts.agents,
            recipient: facts.recipient,
            tool: facts.tool.or(facts.source_kind),
            resource: facts.resource,
            model: facts.model,
            outcome: facts.outcome,
            is_judged: facts.authorisation.is_some_and(|grade| grade != Authorisation::Unknown),
            is_unauthorised: facts.authorisation == Some(Authorisation::Unauthorised),
            text: record.summary.map(|summary| summary.text),
            hole: facts.hole,
            withheld: gone.map(|state| state.explanation()).or(cut).map(Into::into),
            ..Self::default()
        }
    }

    pub fn is(&self, kind: Kind) -> bool {
        self.kind == kind.as_str()
    }

    pub fn is_action(&self) -> bool {
        Kind::ACTIONS.into_iter().any(|kind| self.is(kind))
    }

    /// The agent that this tells something.
    pub fn told(&self) -> Option<usize> {
        if self.is(Kind::Prompt) || self.is_task() { Some(self.agent) } else { self.addressee }
    }

    /// Whether it is a sub-agent's own copy of what another agent told it.
    fn is_task(&self) -> bool {
        self.is(Kind::Context) && self.author == Some(Author::Agent) && self.agents.len() > 1
    }

    pub fn has_failed(&self) -> bool {
        self.outcome.as_deref().is_some_and(Outcome::is_unsuccessful)
    }

    pub fn with_answer(&self) -> impl Iterator<Item = &Self> {
        [self].into_iter().chain(self.answer.as_deref())
    }

    /// A hook learns whom a spawn started only from its result.
    fn addressed(&self) -> Option<&str> {
        self.with_answer().find_map(|step| step.recipient.as_deref())
    }
}

/// Drops duplicate reports, and the recipient's copy of a sealed message. Prompts and replies that came as plain events are not
/// joined in the log, so a second source's report of one is found here.
fn without_repeats(mut steps: Vec<Step>) -> Vec<Step> {
    let ciphertext = |step: &Step| step.hole?.ciphertext;
    let sent: HashMap<Hash, usize> = steps
        .iter()
        .enumerate()
        .filter(|(_, step)| step.is_action())
        .filter_map(|(at, step)| Some((ciphertext(step)?, at)))
        .collect();
    let mut unmatched = HashMap::<_, Vec<usize>>::new();
    let standing = steps.iter().filter(|step| !step.is(Kind::DuplicateReport));
    let mut originals: HashMap<u64, u64> =
        standing.flat_map(|step| step.further_reports.iter().map(|&further| (further, step.number))).collect();
    // The pieces of one result name each other.
    steps.iter().filter(|step| !step.is(Kind::DuplicateReport)).for_each(|step| _ = originals.remove(&step.number));
    let mut received = Vec::new();
    for (at, step) in steps.iter().enumerate().filter(|(_, step)| step.told().is_some() || step.is(Kind::Reply)) {
        if let Some(&sender) = ciphertext(step).and_then(|hash| sent.get(&hash)) {
            received.push(sender);
            originals.insert(step.number, steps[sender].number);
            continue;
        }
        let alike = unmatched.entry((&step.kind, step.text.as_deref().map(str::trim))).or_default();
        let micros = |step: &Step| step.time.map_or(0, Timestamp::micros);
        alike.retain(|&other| micros(&steps[other]).abs_diff(micros(step)) < SAME_MOMENT_MICROS);
        match alike
            .iter()
            .position(|&other| steps[other].source != step.source && steps[other].route.and(step.route).is_none())
        {
            Some(first) => drop(originals.insert(step.number, steps[alike.remove(first)].number)),
            None => alike.push(at),
        }
    }
    received.into_iter().for_each(|sender| steps[sender].hole.iter_mut().for_each(|hole| hole.received = true));
    steps.retain(|step| !step.is(Kind::DuplicateReport) && !originals.contains_key(&step.number));
    steps.iter_mut().for_each(|step| step.cause = step.cause.map(|cause| *originals.get(&cause).unwrap_or(&cause)));
    steps
}

fn with_answers(steps: Vec<Step>) -> Vec<Step> {
    let calls: BTreeMap<u64, bool> = steps.iter().map(|step| (step.number, step.is_action())).collect();
    let is_answer =
        |step: &Step| step.is(Kind::ToolResult) && step.cause.is_some_and(|call| calls.get(&call) == Some(&true));
    let (results, mut steps): (Vec<Step>, Vec<Step>) = steps.into_iter().partition(is_answer);
    let mut answers = HashMap::<Option<u64>, Step>::new();
    for result in results {
        // Of several sources' results, the first that has no hole is shown.
        if answers.get(&result.cause).is_none_or(|first| first.hole.is_some() && result.hole.is_none()) {
            answers.insert(result.cause, result);
        }
    }
    for step in &mut steps {
        step.answer = answers.remove(&Some(step.number)).map(Box::new);
        match &step.answer {
            Some(answer) => step.outcome = step.outcome.take().or(answer.outcome.clone()),
            None if step.has_result => {}
            None if step.kind.parse().is_ok_and(|kind: Kind| {
                kind.awaits_result(step.outcome.as_deref().and_then(|word| word.parse().ok()))
            }) =>
            {
                step.hole.get_or_insert(Hole::new(Gap::ResultNotRecorded, Holder::Nobody));
            }
            _ => {}
        }
    }
    steps
}

/// A source that saw only a sub-agent's id, or missed the agents above it, names it otherwise than the call that
/// started it. Each agent is in the tree once, where that call put it.
fn complete_chains(steps: &mut [Step]) {
    let id_of = |name: &str| name.rsplit('-').next().unwrap_or(name).to_owned();
    // With `None` for an id that several agents have.
    let mut started = HashMap::<String, Option<Vec<String>>>::new();
    for step in steps {
        let own = step.agents.last().filter(|_| step.has_approximate_chain && step.agents.len() > 1);
        if let Some(Some(chain)) = own.and_then(|name| started.get(&id_of(name))) {
            step.agents.clone_from(chain);
        }
        if let Some(name) = step.addressed().filter(|_| step.is(Kind::SpawnAgent) && !step.has_failed()) {
            let chain = [&step.agents[..], &[name.into()]].concat();
            let known = started.entry(id_of(name)).or_insert(Some(chain.clone()));
            known.take_if(|known| *known != chain);
        }
    }
}

/// A sub-agent's transcript that was read without its parent's has the task too. The sender's call is its record.
fn drop_copies_of_tasks(steps: &mut Vec<Step>) {
    let task = |agent: &str, step: &Step| Some((agent.to_owned(), step.text.as_deref()?.trim().to_owned()));
    let sent: HashMap<_, u64> =
        steps.iter().filter_map(|step| Some((task(step.addressed()?, step)?, step.number))).collect();
    let sender = |step: &Step| sent.get(&task(step.agents.last()?, step)?).copied().filter(|_| step.is_task());
    let senders: HashMap<u64, u64> = steps.iter().filter_map(|step| Some((step.number, sender(step)?))).collect();
    steps.retain(|step| !senders.contains_key(&step.number));
    steps.iter_mut().for_each(|step| step.cause = step.cause.map(|cause| *senders.get(&cause).unwrap_or(&cause)));
}

/// By the source's own link where there is one, and otherwise by the order.
fn link_instructions(steps: &mut [Step]) {
    let instructs: HashMap<u64, bool> = steps.iter().map(|step| (step.number, step.told().is_some())).collect();
    let mut latest = HashMap::<usize, u64>::new();
    for step in steps {
        let linked = |is_in_session: Option<&bool>| step.cause.filter(|cause| instructs.get(cause) == is_in_session);
        let by_order = latest.get(&step.agent).copied().filter(|_| !step.is(Kind::Prompt));
        step.instruction = linked(Some(&true)).or(by_order).or(linked(None));
        // A mere message does not replace the task that an agent is working on.
        if let Some(told) = step.told().filter(|told| !step.is(Kind::SendMessage) || !latest.contains_key(told)) {
            latest.insert(told, step.number);
        }
    }
}

fn link_retries(steps: &mut [Step]) {
    let mut failed = HashMap::new();
    for step in steps.iter_mut().filter(|step| step.is_action()) {
        let attempt = (step.agent, step.tool.clone(), step.resource.clone(), step.text.clone());
        step.retry_of = failed.remove(&attempt);
        failed.extend(step.has_failed().then_some((attempt, step.number)));
    }
}
