//! What a person, an agent or a token touched, as a graph from people through agents to tools and resources.

use leptos::prelude::*;

use super::system_and_query;
use crate::{
    api::touched::{Graph, Node, load_graph},
    components::{PageHeading, RoleLimit, loaded, namesakes},
    words::counted,
};

/// In pixels, as the style sheet has it.
const ROW: usize = 52;
const THICKEST: f64 = 12.0;

#[component]
pub fn TouchedPage() -> impl IntoView {
    loaded(system_and_query(), |(system, query)| load_graph(system, Some(query)), draw)
}

fn draw(Graph { place, periods, namesakes: people, terms, columns, edges, actions, is_cut }: Graph) -> AnyView {
    let counted_actions = counted(actions, "action");
    let which = if is_cut { format!("The newest {counted_actions}") } else { counted_actions };
    let terms = Vec::from_iter(
        terms.iter().map(|term| term.strip_prefix("q = ").map_or(term.clone(), |words| format!("the words {words}"))),
    );
    let title = if terms.is_empty() { which } else { format!("{which} with {}", terms.join(", ")) };
    let rows = columns.iter().map(Vec::len).max().unwrap_or_default();
    let lines = edges.into_iter().map(|edges| Some(lines(&edges, rows, actions))).chain([None]);
    let drawn = ["People", "Agents", "Tools", "Resources"].into_iter().zip(columns).zip(lines).map(|((heading, nodes), lines)| {
        view! { <section aria-label=heading><h3>{heading}</h3><ul>{nodes.into_iter().map(node).collect_view()}</ul></section> {lines} }
    });
    let list = place.clone().without("kind").with("kind", "action").records();
    let body = namesakes(&place, "touched", &people).unwrap_or_else(|| match actions {
        0 => view! { <section class="card empty"><h2>"No action that you may read matches"</h2></section> }.into_any(),
        _ => view! {
            <section class="card stack">
                <div class="card-heading"><h2><bdi>{title}</bdi></h2><a href=list>"List them"</a></div>
                <p class="muted">"A thicker line stands for more actions, denied ones included. Choose a box to see what else that one touched."</p>
                <div class="scroll" tabindex="0" role="group" aria-label="Graph"><div class="graph">{drawn.collect_view()}</div></div>
            </section>
        }
        .into_any(),
    });
    view! { <PageHeading title="What was touched" place=place /> <RoleLimit periods=periods /> {body} }.into_any()
}

fn node(Node { label, href, actions, unauthorised }: Node) -> AnyView {
    let flagged =
        (unauthorised > 0).then(|| view! { ", "<span class="failed">{format!("{unauthorised} unauthorised")}</span> });
    let title = label.clone();
    view! { <li><a href=href title=title><bdi class="clip">{label}</bdi><small class="clip">{counted(actions, "action")}{flagged}</small></a></li> }.into_any()
}

fn lines(edges: &[(usize, usize, u64)], rows: usize, actions: u64) -> AnyView {
    let line = |&(from, to, count): &(usize, usize, u64)| {
        let [start, end] = [from, to].map(|row| row * ROW + ROW / 2);
        let width = 1.0 + THICKEST * count as f64 / actions.max(1) as f64;
        view! { <path d=format!("M0 {start}C50 {start} 50 {end} 100 {end}") stroke-width=format!("{width:.1}") /> }
    };
    let height = rows * ROW;
    view! { <svg height=height viewBox=format!("0 0 100 {height}") preserveAspectRatio="none" aria-hidden="true">{edges.iter().map(line).collect_view()}</svg> }.into_any()
}
