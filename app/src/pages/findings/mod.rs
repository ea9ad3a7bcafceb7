//! The findings of one system, or of all that the reader may read.

mod finding;
mod rules;

pub use finding::FindingPage;
use leptos::prelude::*;
use strum::VariantArray;
use whosent_analysis::findings::{Severity, Status};

use super::{query_string, system_and_query};
use crate::{
    api::findings::{CloseFindings, FindingList, FindingRow, load_findings},
    components::{Call, Notice, PageHeading, ServerForm, Time, loaded, pager, required_field, sparkline},
    links::{Place, with_query},
    time::Local,
    words::{counted, label, number},
};

#[component]
pub fn AllFindingsPage() -> impl IntoView {
    loaded(query_string(), |query| load_findings(None, Some(query)), |list| draw(None, list))
}

#[component]
pub fn FindingsPage() -> impl IntoView {
    let asked = system_and_query();
    loaded(
        asked,
        |(system, query)| load_findings(Some(system), Some(query)),
        move |list| draw(Some(Place::of(&asked().0)), list),
    )
}

fn draw(place: Option<Place>, FindingList { rows, paging, status, rules }: FindingList) -> AnyView {
    let path = place.as_ref().map_or("/findings".into(), |place| place.page("findings"));
    let tab = |own: Option<Status>| {
        let href =
            with_query(path.clone(), [("status".into(), own.map_or("all".into(), |own| own.to_string()))].into_iter());
        view! { <a href=href aria-current=(own == status).then_some("page")>{own.map_or("All".into(), status_in_words)}</a> }
    };
    let tabs = Vec::from_iter(Status::VARIANTS.iter().copied().map(Some).chain([None]).map(tab));
    let body = match rows.is_empty() {
        true => view! { <section class="card empty"><h2>"No finding is here"</h2><p>"A running server looks at new records once a minute."</p></section> }.into_any(),
        false => table(&rows, place.is_none()),
    };
    let rules = place.as_ref().zip(rules).map(|(place, own)| rules::rules(place, own));
    let heading = match place {
        Some(place) => view! { <PageHeading title="Findings" place=place /> }.into_any(),
        None => view! { <PageHeading title="Findings" /> }.into_any(),
    };
    view! {
        {heading}
        <p class="muted">"A finding is something that needs attention, such as a silent source or an unauthorised action. Whosent opens it, and counts all that is alike in it."</p>
        <nav class="tabs" aria-label="Status">{tabs}</nav>
        {paging.map(|paging| pager(&path, paging))}
        {body}
        {rules}
    }
    .into_any()
}

fn table(rows: &[FindingRow], shows_system: bool) -> AnyView {
    let headings = ["Finding", "Severity", "Times", "Last 30 days", "Last seen", "Owner", "Due"]
        .map(|text| view! { <th scope="col">{text}</th> });
    let may_close = rows.iter().any(FindingRow::can_be_closed);
    let close = Call::telling(|_: CloseFindings, count: usize| {
        Some(Notice::text(format!("You have closed {}.", counted(count as u64, "finding"))))
    });
    let rows = Vec::from_iter(rows.iter().map(|one| row(one, shows_system)));
    let closer = may_close.then(|| {
        view! { <div class="paging key-form">{required_field("reason", "Why the ticked findings can be closed", "")}<button>"Close them"</button></div> }
    });
    view! {
        <ServerForm call=close class="card flush">
            <table class="finding-list cards-on-phone"><thead><tr>{Vec::from(headings)}</tr></thead><tbody>{rows}</tbody></table>
            {closer}
        </ServerForm>
    }
    .into_any()
}

fn row(one: &FindingRow, shows_system: bool) -> AnyView {
    let FindingRow { system, index, .. } = one;
    let tick = one.can_be_closed().then(|| {
        // A field's name cannot hold the dots that a system's can.
        let name = format!("chosen[f{index}-{}]", system.replace('.', "-dot-"));
        view! { <input type="checkbox" name=name value=format!("{system}/{index}") aria-label=format!("Finding {index} of {system}") /> }
    });
    let place = if shows_system { format!("{system} #{index}") } else { format!("#{index}") };
    view! {
        <tr>
            <th scope="row">
                <div class="tick">
                    {tick}
                    <div>
                        <a href=Place::of(system).finding(*index)>{one.rule.title()}</a>" "<code><bdi>{one.subject.clone()}</bdi></code>
                        <div class="muted">{place}</div>
                    </div>
                </div>
            </th>
            <td>{severity_badge(one.severity)}</td>
            <td data-label="Times">{number(one.count)}</td>
            <td>{sparkline(&one.trend)}</td>
            <td data-label="Last seen"><Time time=one.last /></td>
            <td data-label="Owner">{one.owner.clone().unwrap_or_else(|| "Nobody".into())}</td>
            <td data-label="Due">{one.state()}</td>
        </tr>
    }
    .into_any()
}

pub fn severity_badge(severity: Severity) -> AnyView {
    view! { <span class=class_of(severity)>{label(&severity.to_string())}</span> }.into_any()
}

pub fn class_of(severity: Severity) -> &'static str {
    match severity {
        Severity::High => "badge bad",
        Severity::Medium => "badge warn",
        Severity::Low => "badge",
    }
}

fn status_in_words(status: Status) -> String {
    if status == Status::Incident { "In an incident".into() } else { label(&status.to_string()) }
}

impl FindingRow {
    fn can_be_closed(&self) -> bool {
        self.may_change && self.status != Status::Closed
    }

    /// Its due date while it is open, and otherwise its status.
    fn state(&self) -> AnyView {
        let (class, text) = match self.status {
            Status::Open if self.is_overdue => ("badge bad", format!("Overdue since {}", Local::of(self.due).day())),
            Status::Open => ("nowrap", Local::of(self.due).date()),
            other => ("badge", status_in_words(other)),
        };
        view! { <span class=class>{text}</span> }.into_any()
    }
}
