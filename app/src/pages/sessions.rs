//! A system's sessions, the latest first.

use leptos::prelude::*;

use super::system_and_query;
use crate::{
    api::sessions::{SessionList, SessionRow, load_sessions},
    components::{PageHeading, PeriodFields, QueryForm, RoleLimit, Time, loaded},
    links::Place,
    words::{counted, label, number},
};

#[component]
pub fn SessionsPage() -> impl IntoView {
    loaded(system_and_query(), |(system, query)| load_sessions(system, Some(query)), draw)
}

fn draw(SessionList { place, periods, may_import, rows, page, has_more }: SessionList) -> AnyView {
    let system = Place::of(&place.system);
    let import = may_import.then(|| view! { <a class="button" href=system.page("import")>"Import transcripts"</a> });
    let typed = ["person", "agent", "tool"].map(|name| {
        view! { <label><span>{label(name)}</span><input name=name value=place.term(name).map(str::to_owned) autocomplete="off" /></label> }
    });
    let gap = super::records::gap_choice(&place);
    let switch = super::records::filter_switch(&place, "Filter the sessions");
    let period = place.period;
    let turn = |page: u32, text: &'static str| view! { <a class="button" href=place.with("page", page).page("sessions")>{text}</a> };
    let list = match rows.is_empty() {
        true => view! {
            <section class="card empty"><h2>"No session matches"</h2><p>"A record belongs to a session if its source named one."</p><a class="button" href=place.records()>"See the records that match"</a></section>
        }
        .into_any(),
        false => view! {
            <section class="card flush">
                {table(&place, rows)}
                <nav class="paging" aria-label="Pages">
                    <span class="muted">"The latest first."</span>
                    {page.checked_sub(1).map(|newer| turn(newer, "Newer"))}
                    {has_more.then(|| turn(page.saturating_add(1), "Older"))}
                </nav>
            </section>
        }
        .into_any(),
    };
    view! {
        <PageHeading title="Sessions" place=place>{import}</PageHeading>
        <RoleLimit periods=periods />
        {switch}
        <QueryForm path=system.page("sessions") class="card filters folded">
            <PeriodFields period=period />
            {Vec::from(typed)}
            {gap}
            <div class="actions"><button class="primary">"Filter"</button></div>
        </QueryForm>
        {list}
    }
    .into_any()
}

pub fn table(place: &Place, rows: Vec<SessionRow>) -> AnyView {
    let row = |SessionRow { id, last, actions, delegations, unauthorised, holes, opening }: SessionRow| {
        let agent = opening.facts.and_then(|facts| facts.agents.into_iter().next());
        let text = opening.summary.map_or_else(|| id.clone(), |summary| summary.text);
        view! {
            <tr>
                <td><a class="clip" href=place.about("session", &id)>{text}</a><code class="clip muted">{id.clone()}</code></td>
                <td><Time time=last /></td>
                <td>{opening.person.map(|person| view! { <a class="clip" href=place.about("person", &person.subject)>{person.label().to_owned()}</a> })}</td>
                <td>
                    {agent.map(|agent| view! { <a class="clip" href=place.about("agent", &agent)>{agent.clone()}</a> })}
                    {(delegations > 0).then(|| view! { <span class="muted">{counted(delegations, "delegation")}</span> })}
                </td>
                <td class="end" data-label="Actions">{number(actions)}</td>
                <td>
                    {(unauthorised > 0).then(|| view! { <span class="badge bad">{format!("{} unauthorised", number(unauthorised))}</span> })}
                    {(holes > 0).then(|| view! { <span class="badge warn">{counted(holes, "hole")}</span> })}
                </td>
            </tr>
        }
        .into_any()
    };
    let headings = ["It began with", "Last record", "Person", "Agent", "Actions", "Problems"]
        .map(|text| view! { <th scope="col">{text}</th> });
    view! {
        <div class="scroll">
            <table class="sessions cards-on-phone"><thead><tr>{Vec::from(headings)}</tr></thead><tbody>{rows.into_iter().map(row).collect_view()}</tbody></table>
        </div>
    }
    .into_any()
}
