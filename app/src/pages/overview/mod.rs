//! A system at a glance. Every figure links to the records that it counts.

mod arrivals;
mod chart;
mod figures;
mod profile;

use chrono::TimeDelta;
use leptos::prelude::*;
pub use profile::ProfilePage;
use whosent_evidence::Period;

use super::system_and_query;
use crate::{
    Visit,
    api::overview::{Overview, load_overview},
    components::{ExportLinks, PageHeading, PeriodFields, QueryForm, RoleLimit, Time, loaded},
    links::Place,
    words::{counted, first_event},
};

#[component]
pub fn OverviewPage() -> impl IntoView {
    loaded(system_and_query(), |(system, query)| load_overview(system, Some(query)), draw)
}

fn draw(overview: Overview) -> AnyView {
    let place = overview.place.clone();
    let exports =
        overview.may_export.then(|| view! { <ExportLinks place=place.clone() offers_text=overview.offers_text /> });
    let link = |(text, href): &(String, String)| view! { <a href=href.clone()>{text.clone()}</a> };
    let body = match overview.actions {
        0 => view! { {no_actions(&overview)} {(!overview.gaps.is_empty()).then(|| figures::gaps(&overview))} {checkpoint(&overview)} }.into_any(),
        _ => view! {
            {figures::headlines(&overview)}
            {chart::activity(&overview)}
            {chart::interventions(&overview)}
            <div class="columns">{figures::grades(&overview)} {figures::tools(&overview)} {figures::gaps(&overview)}</div>
            {arrivals::table(&overview.arrivals)}
            {checkpoint(&overview)}
        }
        .into_any(),
    };
    view! {
        <PageHeading title="Overview" place=place>{exports}</PageHeading>
        <RoleLimit periods=overview.periods.clone() />
        {overview.losses.iter().map(|loss| view! { <p class="notice warn">{link(loss)}</p> }).collect_view()}
        {(!overview.waiting.is_empty()).then(|| view! { <p class="notice warn why">{overview.waiting.iter().map(link).collect_view()}</p> })}
        {overview.integrity.warning().filter(|&(severity, _)| severity == "bad").map(|(_, text)| view! { <p class="notice bad" role="alert">{text}</p> })}
        {period_choice(&overview)}
        {body}
    }
    .into_any()
}

fn period_choice(overview: &Overview) -> AnyView {
    let place = &overview.place;
    let last = |days: i64| Period { from: Some(overview.today.plus(TimeDelta::days(1 - days))), to: None };
    let choices = [("7 days", last(7)), ("30 days", last(30)), ("90 days", last(90)), ("All time", Period::ALL)];
    let choice = |(text, period): (&'static str, Period)| {
        view! { <a href=place.during(period).overview() aria-current=(period == place.period).then_some("true")>{text}</a> }
    };
    let period = place.period;
    view! {
        <div class="toolbar">
            <nav class="segments" aria-label="Period">{choices.map(choice).into_iter().collect_view()}</nav>
            <QueryForm path=Place::of(&place.system).overview() class="inline">
                <PeriodFields period=period />
                <button>"Apply"</button>
            </QueryForm>
        </div>
    }
    .into_any()
}

fn no_actions(overview: &Overview) -> AnyView {
    let Overview { place, records, .. } = overview;
    let link = view! { <a class="button" href=place.records()>{format!("See {}", counted(*records, "record"))}</a> };
    let (title, text) = if overview.is_admin_log {
        ("Whosent's own log", "It records every change to systems, ingest keys, accounts and roles.")
    } else if overview.periods != [Period::ALL] {
        ("No actions that your role covers", "Any that occurred outside the period of your role are withheld from you.")
    } else if place.period != Period::ALL {
        ("No actions in this period", "No agent's call was recorded as having occurred in it.")
    } else {
        return first_steps(&place.system, (*records > 1).then(|| link.into_any()));
    };
    view! { <section class="card empty"><h2>{title}</h2><p>{text}</p>{(*records > 0).then_some(link)}</section> }
        .into_any()
}

fn first_steps(system: &str, other_records: Option<AnyView>) -> AnyView {
    let send =
        format!("KEY=$(whosent source add my-agent --system {system})\n{}", first_event(&Visit::current().address));
    let import = format!("whosent import ~/.claude/projects --system {system} --person ada@example.com");
    view! {
        <section class="card stack">
            <h2>"No actions yet. Send the first one"</h2>
            <p>"Make an ingest key, on the server or under Administration, and post an event:"</p>
            <pre tabindex="0">{send}</pre>
            <p>"Or import what Claude Code or Codex has already done:"</p>
            <pre tabindex="0">{import}</pre>
            {other_records.map(|link| view! { <div>{link}</div> })}
        </section>
    }
    .into_any()
}

fn checkpoint(overview: &Overview) -> AnyView {
    let system = Place::of(&overview.place.system);
    view! {
        <section class="card stack">
            <h2>"Newest checkpoint"</h2>
            <dl class="facts">
                <dt>"Covers"</dt><dd><a href=system.records()>{counted(overview.size, "record")}</a></dd>
                <dt>"Signed"</dt><dd><Time time=overview.last_recorded /></dd>
                <dt>"Witnessed"</dt><dd>{overview.integrity.reach_in_words(true)}</dd>
                <dt>"Timestamped"</dt><dd>{overview.integrity.reach_in_words(false)}</dd>
                <dt>"Root hash"</dt><dd><code>{overview.root.to_string()}</code></dd>
                <dt>"Key"</dt><dd><code>{overview.key.clone()}</code></dd>
            </dl>
            {overview.integrity.warning().map(|(severity, text)| view! { <p class=format!("notice {severity}")>{text}</p> })}
            <div class="actions">
                <a class="button" href=system.verify()>"Verify the log"</a>
                <a class="button" href=system.page("integrity")>"See its anchors"</a>
                <a class="button" href=system.api("checkpoint") download=format!("{}-{}.checkpoint", system.system, overview.size)>
                    "Save the checkpoint"
                </a>
            </div>
        </section>
    }
    .into_any()
}
