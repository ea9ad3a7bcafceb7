//! A system at a glance. Every figure links to the records that it counts.

mod arrivals;
mod chart;
mod figures;
mod profile;

use std::collections::BTreeMap;

use chrono::TimeDelta;
use leptos::prelude::*;
pub use profile::ProfilePage;
use serde::{Deserialize, Serialize};
use whosent_evidence::{Attribution, Authorisation, Hash, Period, Timestamp, opacity::Gap};

use super::{integrity::Integrity, system_and_query};
use crate::{
    Problem, Visit,
    components::{ExportLinks, PageHeading, PeriodFields, QueryForm, RoleLimit, Time, loaded},
    links::Place,
    words::{counted, first_event},
};

#[derive(Clone, Serialize, Deserialize)]
pub struct Overview {
    place: Place,
    periods: Vec<Period>,
    may_export: bool,
    offers_text: bool,
    is_admin_log: bool,
    /// What staff have yet to do, each with the page for it.
    waiting: Vec<(String, String)>,
    /// Each in words, with the page of its record.
    losses: Vec<(String, String)>,
    /// The start of today, on the reader's clocks.
    today: Timestamp,
    records: u64,
    actions: u64,
    by_attribution: BTreeMap<Attribution, u64>,
    by_authorisation: BTreeMap<Authorisation, u64>,
    unsuccessful: BTreeMap<String, u64>,
    tools: Vec<(String, u64)>,
    gaps: BTreeMap<Gap, u64>,
    step: String,
    series: Vec<chart::Column>,
    size: u64,
    root: Hash,
    key: String,
    last_recorded: Timestamp,
    integrity: Integrity,
    arrivals: Vec<arrivals::Source>,
}

#[server(endpoint = "overview")]
async fn load_overview(system: String, query: Option<String>) -> Result<Overview, Problem> {
    crate::server::respond(|request| async move {
        let (reader, query) = request.reader_and_query(&system, query, &[]).await?;
        let filter = whosent_ledger::Filter { period: query.filter.period, ..Default::default() };
        let figures = figures_of(&request, &reader, &filter, Place::of(&system).during(filter.period)).await?;
        let losses = reader.losses_bearing_on(filter.period).await?.into_iter();
        let losses = losses.map(|(log, index, loss)| (loss.to_string(), Place::of(&log).record(index))).collect();
        let arrivals = reader.arrivals().await?.into_iter().map(Into::into).collect();
        let mut waiting = waiting(&request, &system).await?;
        let unread: u64 = reader.unread().await?.iter().map(|unread| unread.count).sum();
        let unread = (unread > 0).then(|| format!("Spans and lines that were not understood: {unread}"));
        waiting.extend(unread.map(|text| (text, Place::of(&system).page("sources"))));
        Ok(Overview { waiting, losses, arrivals, ..figures })
    })
    .await
}

#[cfg(feature = "ssr")]
async fn figures_of(
    request: &crate::server::Request,
    reader: &whosent_ledger::Reader,
    filter: &whosent_ledger::Filter,
    place: Place,
) -> Result<Overview, Problem> {
    let (figures, head) = (reader.overview_of(filter, request.zone()).await?, reader.head());
    let date = request.ledger().now().utc().with_timezone(&request.zone()).date_naive();
    let column = |bucket: whosent_ledger::Bucket| chart::Column {
        from: bucket.from,
        to: bucket.to,
        by_attribution: bucket.by_attribution,
    };
    Ok(Overview {
        place,
        periods: reader.periods().into(),
        may_export: reader.may_export(),
        offers_text: reader.text_access() == whosent_ledger::TextAccess::OnRecord,
        waiting: Vec::new(),
        losses: Vec::new(),
        arrivals: Vec::new(),
        is_admin_log: whosent_ledger::is_admin_log(&head.name),
        today: whosent_ledger::parse_time(&date.to_string(), request.zone())?,
        records: figures.records,
        actions: figures.actions,
        by_attribution: figures.by_attribution,
        by_authorisation: figures.by_authorisation,
        unsuccessful: figures.unsuccessful,
        tools: figures.tools,
        gaps: figures.gaps,
        step: figures.step.to_string(),
        series: figures.series.into_iter().map(column).collect(),
        size: head.checkpoint.size,
        root: head.checkpoint.root,
        key: head.key.clone(),
        last_recorded: head.last_recorded,
        integrity: Integrity::of(reader, request.ledger().now()).await?,
    })
}

#[cfg(feature = "ssr")]
async fn waiting(request: &crate::server::Request, system: &str) -> Result<Vec<(String, String)>, Problem> {
    if whosent_ledger::is_admin_log(system) || whosent_ledger::system_of(system) != system {
        return Ok(Vec::new());
    }
    let (ledger, by, now) = (request.ledger(), request.viewer().await?, request.ledger().now());
    let (grants, holds) = (ledger.grants(&by, system).await?, ledger.holds(&by, system).await?);
    let is_pending = |grant: &whosent_ledger::Grant| grant.state(now) == whosent_ledger::GrantState::Pending;
    let candidates = if by.governs(system) { ledger.waiting_candidates(&by, system).await? } else { Vec::new() };
    let counts = [
        ("Erasures whose candidates are to be reviewed", "candidates", candidates.len()),
        (
            "Break-glass access to be reviewed",
            "access",
            grants.iter().filter(|(_, grant)| grant.awaits_review()).count(),
        ),
        ("Requests for access to be decided", "access", grants.iter().filter(|(_, grant)| is_pending(grant)).count()),
        ("Holds whose review is overdue", "holds", holds.iter().filter(|(_, hold)| hold.is_overdue(now)).count()),
    ];
    let some = counts.into_iter().filter(|&(.., count)| count > 0);
    Ok(some.map(|(what, page, count)| (format!("{what}: {count}"), Place::of(system).page(page))).collect())
}

#[component]
pub fn OverviewPage() -> impl IntoView {
    loaded(system_and_query(), |(system, query)| load_overview(system, Some(query)), draw)
}

fn draw(overview: Overview) -> AnyView {
    let place = overview.place.clone();
    let exports =
        overview.may_export.then(|| view! { <ExportLinks place=place.clone() offers_text=overview.offers_text /> });
    let body = match overview.actions {
        0 => view! { {no_actions(&overview)} {(!overview.gaps.is_empty()).then(|| figures::gaps(&overview))} {checkpoint(&overview)} }.into_any(),
        _ => view! {
            {figures::headlines(&overview)}
            {chart::activity(&overview)}
            <div class="columns">{figures::grades(&overview)} {figures::tools(&overview)} {figures::gaps(&overview)}</div>
            {arrivals::table(&overview.arrivals)}
            {checkpoint(&overview)}
        }
        .into_any(),
    };
    view! {
        <PageHeading title="Overview" place=place>{exports}</PageHeading>
        <RoleLimit periods=overview.periods.clone() />
        {overview.losses.iter().chain(&overview.waiting).map(|(text, href)| view! { <p class="notice warn"><a href=href.clone()>{text.clone()}</a></p> }).collect_view()}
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
    } else if place.period != Period::ALL || overview.periods != [Period::ALL] {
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
                <dt>"Last written"</dt><dd><Time time=overview.last_recorded /></dd>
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
