//! Pairs each tool's span with the call that the model asked for. Each span is a call of its own, whatever its id.

use std::collections::{HashMap, HashSet};

use serde_json::Value;
use whosent_evidence::Outcome;

use super::{
    dialect::{HANDOFF_TOOL, Role},
    messages::Exchange,
    runs::Runs,
    tree::Node,
};
use crate::item::{Body, Call, graver, short_name};

/// A call that no span ever answers must not slow down every later one.
const MAX_OPEN_CALLS: usize = 256;

pub(super) struct Made {
    /// The tool's span, or else the model's.
    pub node: usize,
    /// Unique within the trace, and the same whichever spans come later.
    pub name: String,
    pub call: Call,
    pub result: Option<Value>,
    pub outcome: Option<Outcome>,
}

struct Asked<'a> {
    node: usize,
    call: &'a Call,
}

/// `exchanges` has what each node's span says of a model's messages.
pub(super) fn calls(nodes: &[Node], runs: &Runs, exchanges: &[Exchange]) -> Vec<Made> {
    let results = results_by_call(exchanges);
    let mut made = Vec::<(Made, usize)>::new();
    let mut open = Vec::<Asked>::new();
    let mut by_node = HashMap::<usize, usize>::new();
    for &at in &runs.order {
        let node = &nodes[at];
        let place = &runs.places[at];
        if node.role == Role::Model {
            // Two instrumentations of one request nest their spans, and may give a call different ids.
            let outer = node.parent.filter(|&parent| nodes[parent].role == Role::Model);
            if outer.is_none_or(|outer| asked_for(&exchanges[outer]).next().is_none()) {
                open.extend(asked_for(&exchanges[at]).map(|call| Asked { node: at, call }));
            }
            let overdue = open.drain(..open.len().saturating_sub(MAX_OPEN_CALLS));
            made.extend(overdue.map(|asked| without_span(nodes, &asked, &results)));
        } else if let Some(&outer) =
            place.tool.filter(|&outer| is_same_call(&nodes[outer], node)).and_then(|outer| by_node.get(&outer))
        {
            // A client's span and the server's are one call, which failed if either did.
            let outer = &mut made[outer].0;
            outer.outcome = graver(outer.outcome, node.span.outcome());
            outer.result = outer.result.take().or_else(|| node.span.result());
        } else if matches!(node.role, Role::Tool | Role::Handoff) {
            let asked =
                asking(&open, node, |asked| runs.places[asked.node].run == place.run).map(|found| open.remove(found));
            by_node.insert(at, made.len());
            made.push(with_span(nodes, at, asked.as_ref(), &results));
        }
    }
    // A tool's span may start before the model's, where their clocks differ.
    let spanned: HashSet<_> = made.iter().map(|(one, _)| (one.call.call_id.clone(), one.call.tool.clone())).collect();
    let claimed: HashSet<_> =
        made.iter().filter(|(_, first)| nodes[*first].role == Role::Model).map(|(one, _)| one.name.clone()).collect();
    open.retain(|asked| {
        let id = &asked.call.call_id;
        let tool = asked.call.tool.clone();
        id.as_ref().is_some_and(|id| claimed.contains(id)) || !spanned.contains(&(id.clone(), tool))
    });
    made.extend(open.iter().map(|asked| without_span(nodes, asked, &results)));
    made.sort_by_key(|&(_, first)| (nodes[first].placed_at, nodes[first].start));
    let mut taken = HashSet::new();
    let named = made.into_iter().map(|(one, first)| match taken.insert(one.name.clone()) {
        true => one,
        false => Made { name: format!("{}@{}", one.name, nodes[first].span.id), ..one },
    });
    named.collect()
}

fn asked_for(exchange: &Exchange) -> impl Iterator<Item = &Call> {
    exchange.output.iter().filter_map(|body| if let Body::Call(call) = body { Some(call) } else { None })
}

/// The place among `open` of the call that this span ran.
fn asking(open: &[Asked], node: &Node, is_of_its_run: impl Fn(&Asked) -> bool) -> Option<usize> {
    let id = node.span.call_id();
    let tool = node.span.tool();
    let arguments = node.span.arguments();
    let fits = |asked: &Asked| match (&id, &asked.call.call_id) {
        _ if node.role == Role::Handoff => is_of_its_run(asked),
        (Some(id), Some(other)) => id == other,
        _ => asked.call.tool == tool && is_of_its_run(asked),
    };
    let fitting = open.iter().enumerate().filter(|(_, asked)| fits(asked));
    let best = fitting.min_by_key(|&(at, asked)| {
        let has_tool =
            asked.call.tool == tool || (node.role == Role::Handoff && asked.call.tool.starts_with(HANDOFF_TOOL));
        (!has_tool, asked.call.arguments != arguments, std::cmp::Reverse(asked.node), at)
    });
    best.map(|(at, _)| at)
}

/// Also returns the node by which the call was first known.
fn with_span(nodes: &[Node], at: usize, asked: Option<&Asked>, results: &HashMap<&str, &Value>) -> (Made, usize) {
    let node = &nodes[at];
    let span = &nodes[at].span;
    let call_id = span.call_id().or_else(|| asked?.call.call_id.clone());
    // LangChain passes a lone argument on without its name.
    let own = span.arguments();
    let arguments = asked.filter(|_| !own.is_object()).map_or(own, |asked| asked.call.arguments.clone());
    let tool =
        asked.filter(|_| node.role == Role::Handoff).map_or_else(|| span.tool(), |asked| asked.call.tool.clone());
    let earlier = asked.filter(|asked| nodes[asked.node].placed_at < node.placed_at);
    let own_name = || short_name(&span.id, &[&span.tool(), &span.raw_arguments().to_string()]);
    let made = Made {
        node: at,
        name: earlier.map_or_else(|| span.stated_call_id().unwrap_or_else(own_name), |asked| name_of(nodes, asked)),
        result: span.result().or_else(|| Some((*results.get(call_id.as_deref()?)?).clone())),
        call: Call::of_tool(call_id.or_else(|| Some(span.id.clone())), &tool, arguments, None),
        outcome: span.outcome(),
    };
    (made, earlier.map_or(at, |asked| asked.node))
}

/// Nothing says that it ran, or how it ended.
fn without_span(nodes: &[Node], asked: &Asked, results: &HashMap<&str, &Value>) -> (Made, usize) {
    let Call { call_id, tool, arguments, .. } = asked.call;
    let result = call_id.as_deref().and_then(|id| results.get(id)).map(|&result| result.clone());
    let call = Call::of_tool(call_id.clone(), tool, arguments.clone(), None);
    (Made { node: asked.node, name: name_of(nodes, asked), call, result, outcome: None }, asked.node)
}

fn name_of(nodes: &[Node], Asked { node, call }: &Asked) -> String {
    call.call_id
        .clone()
        .unwrap_or_else(|| short_name(&nodes[*node].span.id, &[&call.tool, &call.arguments.to_string()]))
}

fn is_same_call(outer: &Node, inner: &Node) -> bool {
    let own = &outer.span;
    let other = &inner.span;
    let has_other_id = own.stated_call_id().zip(other.stated_call_id()).is_some_and(|(one, two)| one != two);
    inner.role == Role::Tool && own.tool() == other.tool() && !has_other_id
}

/// From the messages that a model was later given. An id with several results says nothing of any one call.
fn results_by_call(exchanges: &[Exchange]) -> HashMap<&str, &Value> {
    let mut results = HashMap::<&str, Option<&Value>>::new();
    for body in exchanges.iter().flat_map(|exchange| exchange.input.iter().chain(&exchange.output)) {
        if let Body::Result(output) = body
            && let Some((id, content)) = output.call_id.as_deref().zip(output.content.as_ref())
        {
            results.entry(id).or_insert(Some(content)).take_if(|known| *known != content);
        }
    }
    results.into_iter().filter_map(|(id, content)| Some((id, content?))).collect()
}
