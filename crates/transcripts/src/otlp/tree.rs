//! Puts a trace's spans under their parents. A span has its place once all above it have come.

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    sync::Arc,
};

use serde_json::Value;
use whosent_evidence::Timestamp;

use super::{Span, dialect::Role, span::MAX_OWN_ATTRIBUTES};

pub(super) struct Node {
    pub span: Span,
    pub role: Role,
    /// The parent comes earlier in the list.
    pub parent: Option<usize>,
    /// The number of the request with which it got its place. An event keeps the id that it had then.
    pub placed_at: usize,
    /// Never before its parent's, though clocks of several machines differ.
    pub start: Option<Timestamp>,
    /// Whether the span at the top of its branch has a parent that never came.
    pub is_cut_off: bool,
    /// The application's own attributes of this span, and those of the spans above that it does not set itself.
    pub attributes: Arc<BTreeMap<String, Value>>,
}

/// Each of the `requests` has the spans that came together. Unless the trace `has_ended`, those that wait are left out.
pub(super) fn grow(requests: Vec<Vec<Span>>, has_ended: bool) -> Vec<Node> {
    let mut spans = distinct(requests);
    adopt_agents_of_tools(&mut spans);
    let ids: HashSet<String> = spans.iter().map(|(span, _)| span.id.clone()).collect();
    let mut tops = Vec::new();
    let mut waiting = HashMap::<String, Vec<(Span, usize)>>::new();
    for (span, arrival) in spans {
        match span.parent.clone().filter(|_| !span.is_root()) {
            Some(parent) if ids.contains(&parent) || !has_ended => {
                waiting.entry(parent).or_default().push((span, arrival))
            }
            _ => tops.push((span, arrival)),
        }
    }
    let mut nodes = Vec::new();
    place(&mut nodes, tops, &mut waiting);
    if has_ended {
        // What is left are spans that name each other as parents.
        let circling = std::mem::take(&mut waiting).into_values().flatten().collect();
        place(&mut nodes, circling, &mut waiting);
    }
    mark_agents(&mut nodes);
    nodes
}

/// A span that is sent again is the same span. A log record's messages go to the span that it was written in.
fn distinct(requests: Vec<Vec<Span>>) -> Vec<(Span, usize)> {
    let numbered = requests
        .into_iter()
        .enumerate()
        .flat_map(|(arrival, spans)| spans.into_iter().map(move |span| (span, arrival)));
    let (mut records, mut spans): (Vec<_>, Vec<_>) = numbered.partition(|(span, _)| span.id.is_empty());
    let mut seen = HashSet::new();
    spans.retain(|(span, _)| seen.insert(span.id.clone()));
    let mut places: HashMap<String, usize> =
        spans.iter().enumerate().map(|(at, (span, _))| (span.id.clone(), at)).collect();
    records.sort_by_key(|(record, _)| record.start);
    for (mut record, arrival) in records {
        let id = record.parent.take().unwrap_or_default();
        let Some(&at) = places.get(&id) else {
            places.insert(id.clone(), spans.len());
            // The parent's span never came, or not yet. The id of a parent that cannot come makes it wait until the
            // trace has ended.
            spans.push((Span { parent: Some(format!("{id}?")), id, ..record }, arrival));
            continue;
        };
        let (span, latest) = &mut spans[at];
        *latest = if span.messages.is_empty() { arrival.max(*latest) } else { *latest };
        span.messages.extend(record.messages);
        if let (Some(own), Value::Object(added)) = (span.attributes.as_object_mut(), record.attributes) {
            added.into_iter().for_each(|(key, value)| _ = own.entry(key).or_insert(value));
        }
    }
    spans
}

/// OpenLLMetry puts an agent that OpenAI's SDK runs as a tool beside the caller. Its time is within that of the call.
fn adopt_agents_of_tools(spans: &mut [(Span, usize)]) {
    let is_of = |span: &Span, role| span.scope == "opentelemetry.instrumentation.openai_agents" && span.role() == role;
    let mut tools: Vec<_> = spans
        .iter()
        .filter(|(span, _)| is_of(span, Role::Tool))
        .map(|(span, _)| (span.start, span.end, span.id.clone()))
        .collect();
    tools.sort();
    for (agent, _) in spans.iter_mut().filter(|(span, _)| is_of(span, Role::Agent)) {
        let earlier = &tools[..tools.partition_point(|(start, ..)| *start < agent.start)];
        let around = earlier.iter().rev().take(MAX_TOOLS_AT_ONCE).find(|(_, end, _)| agent.end <= *end);
        agent.parent = around.map(|(.., id)| id.clone()).or(agent.parent.take());
    }
}

const MAX_TOOLS_AT_ONCE: usize = 256;
/// A span that has attributes of its own needs a copy of those that it inherits.
const MAX_INHERITED_BYTES: usize = 8 << 10;

fn place(nodes: &mut Vec<Node>, mut tops: Vec<(Span, usize)>, waiting: &mut HashMap<String, Vec<(Span, usize)>>) {
    let mut next = nodes.len();
    tops.sort_by(|(one, _), (other, _)| one.id.cmp(&other.id));
    nodes.extend(tops.into_iter().map(|(span, placed_at)| {
        // The person's own logs name a span too, and need not come with any trace.
        let is_cut_off = !span.is_root() && !span.parent.as_ref().is_some_and(|parent| parent.ends_with('?'));
        let attributes = span.own_attributes.clone().into();
        Node { role: span.role(), parent: None, placed_at, start: span.start, is_cut_off, attributes, span }
    }));
    while let Some(above) = nodes.get(next) {
        let placed_at = above.placed_at;
        let start = above.start;
        let is_cut_off = above.is_cut_off;
        let outer = Arc::clone(&above.attributes);
        let mut children = waiting.remove(&above.span.id).unwrap_or_default();
        children.sort_by(|(one, _), (other, _)| one.id.cmp(&other.id));
        nodes.extend(children.into_iter().map(|(span, arrival)| Node {
            role: span.role(),
            parent: Some(next),
            placed_at: placed_at.max(arrival),
            start: span.start.max(start),
            is_cut_off,
            attributes: inherited(&span, &outer),
            span,
        }));
        next += 1;
    }
}

/// The shortest come first, since an id that says whom the work is about is short.
fn inherited(span: &Span, outer: &Arc<BTreeMap<String, Value>>) -> Arc<BTreeMap<String, Value>> {
    if span.own_attributes.is_empty() {
        return Arc::clone(outer);
    }
    let bytes_of = |value: &Value| value.as_str().map_or_else(|| value.to_string().len(), str::len);
    let mut sized = Vec::from_iter(outer.iter().map(|(key, value)| (key.len() + bytes_of(value), key, value)));
    sized.sort_by_key(|&(bytes, ..)| bytes);
    let mut all = span.own_attributes.clone();
    let mut room = MAX_INHERITED_BYTES;
    for (bytes, key, value) in sized.into_iter().take(MAX_OWN_ATTRIBUTES) {
        let Some(left) = room.checked_sub(bytes) else { break };
        room = left;
        all.entry(key.clone()).or_insert_with(|| value.clone());
    }
    all.into()
}

/// Settles the roles that turn on what lies below a span.
fn mark_agents(nodes: &mut [Node]) {
    let mut does_work = vec![false; nodes.len()];
    for at in (0..nodes.len()).rev() {
        let Some(parent) = nodes[at].parent else { continue };
        does_work[parent] |= does_work[at] || matches!(nodes[at].role, Role::Tool | Role::Model);
        // No instrumentation calls a graph of LangGraph an agent, and each says which node a span belongs to.
        if nodes[parent].role == Role::Step && nodes[at].span.is_node_of(&nodes[parent].span) {
            nodes[parent].role = Role::Agent;
        }
    }
    let mut is_inside_agent = vec![false; nodes.len()];
    for (at, node) in nodes.iter_mut().enumerate() {
        let is_inside = node.parent.is_some_and(|parent| is_inside_agent[parent]);
        let is_unnamed_graph = node.span.agent_name() == "LangGraph";
        node.role = match node.role {
            Role::MaybeAgent if is_inside && !does_work[at] => Role::Step,
            Role::MaybeAgent => Role::Agent,
            Role::Agent if is_inside && is_unnamed_graph => Role::Step,
            role => role,
        };
        is_inside_agent[at] = node.role == Role::Agent || (is_inside && node.role != Role::Tool);
    }
}
