//! A grid of systems by provisions of the AI Act. It shows which bind, and not whether they are met.

use chrono::NaiveDate;
use leptos::prelude::*;
use whosent_analysis::law::{Binding, Provision};

use super::table::name;
use crate::{
    api::systems::{Portfolio, SystemRow},
    links::Place,
    time::day_in_words,
};

/// One provision stands for the points of its paragraph, which all bind alike.
const COLUMNS: [(Provision, &str, &str); 8] = [
    (Provision::Recording, "12(1), (2)", "Automatic logs"),
    (Provision::PeriodOfUse, "12(3)", "Biometric logs"),
    (Provision::TwoVerifiers, "14(5)", "Two verifiers"),
    (Provision::ProviderKeeps, "19", "Provider keeps logs"),
    (Provision::Oversight, "26(2)", "Human oversight"),
    (Provision::Monitoring, "26(5)", "Monitoring"),
    (Provision::DeployerKeeps, "26(6)", "Deployer keeps logs"),
    (Provision::InformingWorkers, "26(7)", "Informing workers"),
];

pub fn grid(portfolio: &Portfolio) -> AnyView {
    let headings = COLUMNS
        .map(|(_, article, text)| view! { <th scope="col">{format!("Article {article}")}<div>{text}</div></th> });
    let row = |system: &SystemRow| view! { <tr>{name(system)}{cells(system, portfolio.now.utc().date_naive())}</tr> };
    view! {
        <section class="card flush" aria-label="Provisions">
            <div class="scroll"><table class="portfolio cards-on-phone">
                <thead><tr><th scope="col">"System"</th>{Vec::from(headings)}</tr></thead>
                <tbody>{portfolio.systems.iter().map(row).collect_view()}</tbody>
            </table></div>
            <p class="paging muted">"This follows from each system's declaration, and says which provisions bind you. Its report shows what the records say about each."</p>
        </section>
    }
    .into_any()
}

fn cells(system: &SystemRow, today: NaiveDate) -> Vec<AnyView> {
    let place = Place::of(&system.name);
    let Some(declared) = &system.declaration else {
        return vec![view! { <td colspan=COLUMNS.len()><a href=place.page("report/register")>"Not declared, so nothing can be said"</a></td> }.into_any()];
    };
    let cell = |(provision, article, _): (Provision, &'static str, &'static str)| {
        let is_for_workers = provision == Provision::InformingWorkers;
        let concerns = !is_for_workers || Provision::concerning(Some(declared)).contains(&provision);
        let (class, text) = match provision.binding(Some(declared)) {
            _ if !concerns => ("muted", "No".into()),
            Binding::From(day, _) if day <= today => ("badge warn", "Binds now".into()),
            Binding::From(day, _) => ("badge", format!("From {}", day_in_words(day))),
            Binding::AfterChange(_) => ("badge", "After a change".into()),
            Binding::OtherParty(_) => ("muted", "The other party".into()),
            Binding::Waived => ("muted", "Set aside".into()),
            Binding::Undeclared | Binding::NotHighRisk | Binding::SectionB | Binding::NotBiometric => {
                ("muted", "No".into())
            }
        };
        view! { <td data-label=format!("Article {article}")><a class=class href=place.page("report/register")>{text}</a></td> }.into_any()
    };
    COLUMNS.map(cell).into()
}
