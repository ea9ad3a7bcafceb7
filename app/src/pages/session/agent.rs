//! The tree of agents, and what one of them was told and did.

use leptos::prelude::*;

use super::timeline::entry;
use crate::{
    api::session::{
        agent::{AgentDetails, Node},
        timeline::Entry,
    },
    links::Place,
    words::{counted, number},
};

/// The styles indent this far.
const DEEPEST_INDENT: usize = 6;

pub fn tree(place: &Place, nodes: Vec<Node>, all: u64, chosen: Option<usize>, extent: &'static str) -> AnyView {
    let unlisted = all - nodes.len() as u64;

    let branch = |Node { node, name, depth, task, calls, unauthorised, unreadable }: Node| {
        view! {
            <li class=format!("depth-{}", depth.min(DEEPEST_INDENT))>
                <a href=place.with("node", node).page("session") aria-current=(chosen == Some(node)).then_some("true")>
                    <span class="name"><bdi class="clip">{name}</bdi><span class="unseen">{format!(", at level {depth}, ")}</span><span class="muted">{counted(calls, "action")}</span></span>
                    <span class="clamp muted">{task.unwrap_or(format!("Nothing that it was told is {extent}."))}</span>
                    <span>
                        {(unreadable > 0).then(|| view! { <span class="badge warn">{format!("{} unreadable", number(unreadable))}</span> })}
                        {(unauthorised > 0).then(|| view! { <span class="badge bad">{format!("{} unauthorised", number(unauthorised))}</span> })}
                    </span>
                </a>
            </li>
        }
        .into_any()
    };
    view! {
        <nav class="card stack tree" aria-label="Agents">
            <div class="card-heading"><h2>"Agents"</h2>{chosen.map(|_| view! { <a href=place.page("session")>{if place.term("start").is_some() { "All agents" } else { "Whole session" }}</a> })}</div>
            <ul>{nodes.into_iter().map(branch).collect_view()}</ul>
            {(unlisted > 0).then(|| view! { <p class="muted">{format!("{} more are reached from the timeline.", number(unlisted))}</p> })}
        </nav>
    }
    .into_any()
}

pub fn dossier(place: &Place, dossier: AgentDetails, extent: &'static str) -> AnyView {
    let AgentDetails {
        mut chain,
        parent,
        person,
        told,
        more_told,
        calls,
        retries,
        answer,
        first_unauthorised,
        has_directive,
        ..
    } = dossier;

    let name = chain.pop().unwrap_or_default();
    let starter = match (parent.zip(chain.pop()), person) {
        (Some((node, name)), _) => view! { <a href=place.with("node", node).page("session")>{name}</a> }.into_any(),
        (None, Some(person)) => {
            view! { <a href=place.about("person", &person.subject)>{person.label().to_owned()}</a> }.into_any()
        }
        (None, None) => format!("Nobody {extent}").into_any(),
    };
    let called = calls
        .into_iter()
        .map(|(tool, count)| format!("{} × {tool}", number(count)))
        .reduce(|all, one| format!("{all}, {one}"));
    let retried = (retries > 0).then(|| format!("; {} of them repeated a failed call", number(retries)));
    let section = |title: &'static str, entries: Vec<Entry>, if_none: String| {
        let list = match entries.is_empty() {
            true => view! { <p class="muted">{if_none}</p> }.into_any(),
            false => {
                view! { <ol class="trail">{entries.into_iter().map(|one| entry(place, one, None)).collect_view()}</ol> }
                    .into_any()
            }
        };
        view! { <section class="stack" aria-label=title><h3>{title}</h3>{list}</section> }.into_any()
    };
    let no_breach = if has_directive {
        format!("None is {extent}.")
    } else {
        "There is no authorisation to judge its actions by.".into()
    };
    view! {
        <section class="card stack dossier" aria-label="Agent">
            <div class="card-heading"><h2><bdi>{name.clone()}</bdi></h2><a href=place.about("agent", &name)>"In all sessions"</a></div>
            <dl class="facts">
                <dt>"Started by"</dt><dd>{starter}</dd>
                <dt>"Called"</dt><dd>{called.unwrap_or(format!("Nothing {extent}"))}{retried}</dd>
            </dl>
            {section("What it was told", told, format!("No instruction to it is {extent}."))}
            {(more_told > 0).then(|| view! { <p class="muted">{format!("{} more are in the timeline.", number(more_told))}</p> })}
            {section("What it answered last", Vec::from_iter(answer), format!("No answer of its own is {extent}."))}
            {section("First action outside the authorisation", Vec::from_iter(first_unauthorised), no_breach)}
        </section>
    }
    .into_any()
}
