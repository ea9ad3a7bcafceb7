//! A row for each system.

use chrono::{Datelike, NaiveDate};
use leptos::prelude::*;
use whosent_analysis::law::Binding;
use whosent_evidence::Period;

use super::{asked, href_with};
use crate::{
    api::systems::{Portfolio, SystemRow},
    components::sparkline,
    links::Place,
    pages::findings::class_of,
    time::{Local, day_in_words, period_in_words},
    words::{number, share},
};

/// Each with the order that it sorts by.
const COLUMNS: [(&str, Option<&str>); 9] = [
    ("System", Some("name")),
    ("Open findings", Some("")),
    ("Overseen by", Some("owner")),
    ("Risk class", Some("risk")),
    ("Duties bind", Some("legal_date")),
    ("Actions, 30 days", Some("coverage")),
    ("Last action", Some("last_action")),
    ("With a person", Some("traced")),
    ("Integrity", None),
];

pub fn table(portfolio: &Portfolio) -> AnyView {
    let heading = |(text, order): (&'static str, Option<&str>)| {
        let is_current = order.is_some_and(|order| asked("order") == order);
        view! { <th scope="col" aria-sort=is_current.then_some("other")><a href=order.map(|order| href_with("order", order))>{text}</a></th> }
    };
    let rows = Vec::from_iter(portfolio.systems.iter().map(|system| row(system, portfolio.now.utc().date_naive())));
    view! {
        <section class="card flush" aria-label="Systems">
            <div class="scroll"><table class="portfolio cards-on-phone"><thead><tr>{Vec::from(COLUMNS.map(heading))}</tr></thead><tbody>{rows}</tbody></table></div>
        </section>
    }
    .into_any()
}

pub fn name(system: &SystemRow) -> AnyView {
    let covered = Vec::from_iter(system.periods.iter().copied().map(period_in_words)).join(" and ");
    view! {
        <th scope="row">
            <a href=Place::of(&system.name).overview()>{system.title.clone()}</a>" "
            {system.is_retired.then(|| view! { <span class="badge">"Retired"</span> })}
            <div><code class="muted">{system.name.clone()}</code></div>
            {(system.periods != [Period::ALL]).then(|| view! { <div class="muted">{format!("You may read the records {covered}")}</div> })}
        </th>
    }
    .into_any()
}

fn row(system: &SystemRow, today: NaiveDate) -> AnyView {
    let risk = system
        .declaration
        .as_ref()
        .map_or("Not declared", |declared| if declared.high_risk { "High-risk" } else { "Not high-risk" });
    let binds = system
        .legal_date
        .map(|start| start.utc().date_naive())
        .map(|day| format!("{} {}", if day > today { "From" } else { "Since" }, day_in_words(day)));
    let after_change =
        system.declaration.as_ref().is_some_and(|declared| matches!(Binding::of(declared), Binding::AfterChange(_)));
    let binds = binds.or(after_change.then(|| "After a change".into()));
    let actions = system.by_day.iter().sum();
    let last = system.last_action.map(Local::of).map(|time| {
        if time.year() == today.year() { format!("{}, {}", time.day(), time.minute()) } else { time.date() }
    });
    let (class, integrity) = system.integrity.in_a_word();
    let cell = |label: &'static str, text: Option<String>| {
        view! { <td data-label=label class:muted=text.is_none()>{text.clone().unwrap_or_else(|| "None".into())}</td> }
    };
    view! {
        <tr>
            {name(system)}
            <td>{findings(system)}</td>
            {cell("Overseen by", system.owner.clone())}
            {cell("Risk class", Some(risk.into()))}
            {cell("Duties bind", binds)}
            <td data-label="Actions, 30 days">{sparkline(&system.by_day)}" "{number(actions)}</td>
            {cell("Last action", last)}
            {cell("With a person", (actions > 0).then(|| share(system.traced, actions)))}
            <td><a class=class href=Place::of(&system.name).page("integrity")>{integrity}</a></td>
        </tr>
    }
    .into_any()
}

fn findings(system: &SystemRow) -> AnyView {
    let place = Place::of(&system.name);
    let named = system.findings.iter().map(|&(severity, rule, index)| {
        view! { <a class=class_of(severity) href=place.finding(index) title=format!("Severity: {severity}")>{rule.title()}</a> }
    });
    let more = system.open_findings - system.findings.len();
    let more =
        (more > 0).then(|| view! { <a href=place.page("findings")>{format!("{} more", number(more as u64))}</a> });
    // A reader who may read only some periods is not shown every finding.
    let none = if system.periods == [Period::ALL] { "None" } else { "None that you may read" };
    let none = system.findings.is_empty().then(|| view! { <span class="muted">{none}</span> });
    view! { <div class="why">{named.collect_view()}{more}{none}</div> }.into_any()
}
