//! The records that report the same action or message, and what each of them says.

use leptos::prelude::*;
use whosent_analysis::{Record, fold::Report};
use whosent_evidence::Kind;

use super::trail::Trail;
use crate::{
    links::Place,
    words::{label, route},
};

pub fn reports(place: &Place, trail: &Trail) -> Option<AnyView> {
    let reports = Some(&trail.record.reports).filter(|reports| reports.len() > 1)?;
    let what = if trail.record.reported_kind().is_some_and(Kind::is_action) || reports.iter().any(|one| one.is_result) {
        "The action"
    } else {
        "The text"
    };
    let row = |report: &Report| {
        let facts = trail.as_signed(report.index).and_then(|record: &Record| record.facts.clone()).unwrap_or_default();
        let name = format!("#{}", report.index);
        let name = match report.index == trail.record.header.index {
            true => view! { <strong>{name}</strong> }.into_any(),
            false => view! { <a href=place.record(report.index)>{name}</a> }.into_any(),
        };
        view! {
            <tr>
                <th scope="row">{name}</th>
                <td>{if report.is_result { "The result" } else { what }}</td>
                <td data-label="Source"><code>{report.source.clone()}</code>" "<span class="muted">{report.route.map(route)}</span></td>
                <td data-label="Agents"><bdi>{facts.agents.join(" → ")}</bdi></td>
                <td data-label={facts.outcome.is_some().then_some("Outcome")}>{facts.outcome.as_deref().map(label)}</td>
            </tr>
        }
    };
    let headings = ["Record", "Reports", "Source", "Agents", "Outcome"];
    let headings = headings.map(|text| view! { <th scope="col">{text}</th> });
    let card = view! {
        <section class="card stack" aria-label="Reports">
            <h2>"Reports"</h2>
            <p class="muted">
                "Several signed records report this, and it counts once. Your browser has combined them for this page. "
                "That no other record reports it is the server's word, unless you verify the whole log."
            </p>
            <div class="scroll">
                <table class="cards-on-phone">
                    <thead><tr>{Vec::from(headings)}</tr></thead>
                    <tbody>{reports.iter().map(row).collect_view()}</tbody>
                </table>
            </div>
        </section>
    };
    Some(card.into_any())
}
