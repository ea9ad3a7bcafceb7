//! A system's sessions, the latest first.

use leptos::prelude::*;
use serde::{Deserialize, Serialize};
use whosent_evidence::{Period, Record, Timestamp};

use super::system_and_query;
use crate::{
    Problem,
    components::{PageHeading, PeriodFields, QueryForm, RoleLimit, Time, loaded},
    links::Place,
    words::{counted, label, number},
};

#[derive(Clone, Serialize, Deserialize)]
pub struct Listing {
    place: Place,
    periods: Vec<Period>,
    may_import: bool,
    rows: Vec<Row>,
    page: u32,
    has_more: bool,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Row {
    id: String,
    last: Timestamp,
    actions: u64,
    delegations: u64,
    unauthorised: u64,
    holes: u64,
    opening: Record,
}

#[cfg(feature = "ssr")]
impl From<whosent_ledger::ListedSession> for Row {
    fn from(listed: whosent_ledger::ListedSession) -> Self {
        let whosent_ledger::ListedSession { id, last, actions, delegations, unauthorised, holes, opening } = listed;
        Self { id, last, actions, delegations, unauthorised, holes, opening: opening.into_record() }
    }
}

#[server(endpoint = "sessions")]
async fn load_sessions(system: String, query: Option<String>) -> Result<Listing, Problem> {
    const PAGE: u64 = 50;
    crate::server::respond(|request| async move {
        let (reader, query) = request.reader_and_query(&system, query, &["page"]).await?;
        let page = query.number("page")?.unwrap_or_default();
        let rows = reader.sessions(&query.filter, u64::from(page) * PAGE, PAGE + 1).await?;
        Ok(Listing {
            place: query.place(&system),
            periods: reader.periods().into(),
            may_import: request.viewer().await?.require_importer(&system).is_ok(),
            has_more: rows.len() as u64 > PAGE,
            rows: rows.into_iter().take(PAGE as usize).map(Into::into).collect(),
            page,
        })
    })
    .await
}

#[component]
pub fn SessionsPage() -> impl IntoView {
    loaded(system_and_query(), |(system, query)| load_sessions(system, Some(query)), draw)
}

fn draw(Listing { place, periods, may_import, rows, page, has_more }: Listing) -> AnyView {
    let system = Place::of(&place.system);
    let import = may_import.then(|| view! { <a class="button" href=system.page("import")>"Import transcripts"</a> });
    let typed = ["person", "agent", "tool"].map(|name| {
        view! { <label><span>{label(name)}</span><input name=name value=place.term(name).map(str::to_owned) autocomplete="off" /></label> }
    });
    let (gap, period) = (super::records::gap_choice(&place), place.period);
    let turn = |page: u32, text: &'static str| view! { <a class="button" href=place.with("page", page).page("sessions")>{text}</a> };
    let list = match rows.is_empty() {
        true => view! {
            <section class="card empty"><h2>"No session matches"</h2><p>"A record belongs to a session if its source named one."</p></section>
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
        <QueryForm path=system.page("sessions") class="card filters">
            <PeriodFields period=period />
            {Vec::from(typed)}
            {gap}
            <div class="actions"><button class="primary">"Filter"</button></div>
        </QueryForm>
        {list}
    }
    .into_any()
}

pub fn table(place: &Place, rows: Vec<Row>) -> AnyView {
    let row = |Row { id, last, actions, delegations, unauthorised, holes, opening }: Row| {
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
                <td class="end">{number(actions)}</td>
                <td>
                    {(unauthorised > 0).then(|| view! { <span class="badge bad">{format!("{} unauthorised", number(unauthorised))}</span> })}
                    {(holes > 0).then(|| view! { <span class="badge warn">{counted(holes, "hole")}</span> })}
                </td>
            </tr>
        }
        .into_any()
    };
    let headings = ["It began with", "Last record", "Person", "Agent", "Actions", "Findings"]
        .map(|text| view! { <th scope="col">{text}</th> });
    view! {
        <div class="scroll">
            <table class="sessions"><thead><tr>{Vec::from(headings)}</tr></thead><tbody>{rows.into_iter().map(row).collect_view()}</tbody></table>
        </div>
    }
    .into_any()
}
