//! The delegation chain, from the person through each agent to the tool.

use leptos::prelude::*;
use whosent_analysis::Record;
use whosent_evidence::{Authorisation, Facts, Kind, PartName};

use crate::{
    account::account_of,
    components::{AttributionBadge, AuthorisationBadge, Icon, Shape},
    links::Place,
    words::{label, sentence},
};

/// `token` is the record of the one that it was made with.
pub fn chain(place: &Place, record: &Record, token: Option<u64>) -> AnyView {
    let withheld = record.part(PartName::Facts).filter(|_| record.facts.is_none());
    view! {
        <section class="card stack">
            <h2>"Who sent it"</h2>
            <p class="sentence">{account_of(record)}</p>
            {withheld.map(|state| view! { <p class="notice warn"><Icon shape=Shape::Lock />{state.explanation()}</p> })}
            {record.facts.as_ref().map(|facts| drawn(place, record, facts))}
            {what_else(place, record, token)}
        </section>
    }
    .into_any()
}

fn what_else(place: &Place, record: &Record, token: Option<u64>) -> Option<AnyView> {
    record.header.known_kind().filter(|kind| kind.is_about_agents())?;
    let agent = record.facts.as_ref().and_then(|facts| facts.agents.last());
    let all = [
        (
            "this person",
            record.person.as_ref().map(|person| place.with_person("person", &person.subject, person.issuer.as_deref())),
        ),
        ("this agent", agent.map(|agent| place.with("agent", agent))),
        ("this token", token.map(|token| place.with("token", token))),
    ];
    let links = Vec::from_iter(all.into_iter().filter_map(|(text, place)| {
        let href = place?.page("touched");
        Some(view! { <a class="aside" href=href>{text}</a> })
    }));
    (!links.is_empty()).then(|| view! { <p class="muted">"See what else was touched by:"{links}</p> }.into_any())
}

fn drawn(place: &Place, record: &Record, facts: &Facts) -> AnyView {
    let filtered = |name: &str, value: &str| {
        Some(if name == "tool" { place.with(name, value).records() } else { place.about(name, value) })
    };
    let person = match &record.person {
        Some(person) => {
            let is_cut_off = facts.authorisation == Some(Authorisation::Unauthorised);
            let class = if is_cut_off { "person cut-off" } else { "person" };
            node(class, Shape::Person, "Person", person.label(), filtered("person", &person.subject))
        }
        None if let Some(state) = record.part(PartName::Person) => {
            node("gap", Shape::Lock, "Person", &label(state.removed().unwrap_or("not shown")), None)
        }
        None => node("gap", Shape::Person, "Person", "Nobody on record", None),
    };
    let agents = facts.agents.iter().enumerate().map(|(depth, agent)| {
        node("", Shape::Agent, if depth == 0 { "Agent" } else { "Sub-agent" }, agent, filtered("agent", agent))
    });
    let is_message = record.header.known_kind().is_some_and(Kind::is_agent_message);
    let end = match (&facts.recipient, &facts.tool) {
        (Some(to), _) if is_message => Some(node("", Shape::Agent, "Recipient", to, None)),
        (_, Some(tool)) => Some(node("", Shape::Tool, "Tool", tool, filtered("tool", tool))),
        _ => None,
    };
    let is_whosents_own = facts.attribution.is_none();
    let nodes: Vec<AnyView> =
        (!is_whosents_own || record.person.is_some()).then_some(person).into_iter().chain(agents).chain(end).collect();
    let contradiction = (!facts.contradicts.is_empty()).then(|| {
        let text = format!("The reports of this action disagree about: {}.", facts.contradicts.join(", "));
        view! { <p class="notice bad"><Icon shape=Shape::Alert />{text}</p> }
    });
    let unproven = (!record.token_agents.is_empty()).then(|| {
        let named = record.token_agents.join(" → ");
        view! { <p class="muted">{format!("The token names the agent {named}. The chain above is the word of another source.")}</p> }
    });
    let breach = facts.breach.map(|breach| format!(" {}", sentence(&crate::words::breach(breach))));
    view! {
        <ol class="chain" aria-label="Delegation chain">{nodes}</ol>
        {unproven}
        {contradiction}
        <dl class="facts">
            {facts.attribution.map(|grade| view! { <dt><AttributionBadge grade=grade /></dt><dd class="muted">{grade.meaning()}</dd> })}
            {facts.authorisation.map(|grade| view! { <dt><AuthorisationBadge grade=grade /></dt><dd class="muted">{grade.meaning()}{breach}</dd> })}
        </dl>
    }
    .into_any()
}

fn node(class: &'static str, shape: Shape, role: &'static str, name: &str, href: Option<String>) -> AnyView {
    view! {
        <li class=class>
            <a href=href title=name.to_owned()>
                <Icon shape=shape />
                <span><small>{role}</small><bdi class="clip">{name.to_owned()}</bdi></span>
            </a>
        </li>
    }
    .into_any()
}
