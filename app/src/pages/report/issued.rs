//! The reports and packs that have left, each with its checkpoint and digest.

use leptos::prelude::*;

use super::tabs;
use crate::{
    api::report::issued::{IssuedRow, load_issued},
    components::{PageHeading, Time, loaded},
    links::Place,
    pages::path_piece,
    time::period_in_words,
    words::counted,
};

#[component]
pub fn IssuedPage() -> impl IntoView {
    let system = path_piece("system");
    let draw = move |all: Vec<IssuedRow>| {
        let place = Place::of(&system());
        let none = all.is_empty().then(|| view! { <p class="muted">"None yet."</p> });
        let items: Vec<AnyView> = all.into_iter().map(|listed| item(&place, listed)).collect();
        view! {
            <PageHeading title="Issued reports" place=place.clone() />
            {tabs(&place, "report/issued")}
            <section class="card stack">
                <p class="muted">"To see that a file is one of these, compare its SHA-256. Whosent keeps a copy only of a report that was signed off."</p>
                {none}
                <ul class="cases">{items}</ul>
            </section>
        }
        .into_any()
    };
    loaded(system, load_issued, draw)
}

fn item(place: &Place, (index, by, time, issued): IssuedRow) -> AnyView {
    let what = if issued.format == "pdf" { "PDF report" } else { "Pack" };
    let covers = if issued.is_selection { "a selection of the records" } else { "the records" };
    view! {
        <li>
            <div class="step-heading"><a href=place.record(index)>{format!("{what} #{index}")}</a><Time time=time /></div>
            <p>{format!("To {by}, of {covers} {}.", period_in_words(issued.period))}</p>
            <dl class="facts">
                <dt>"Checkpoint"</dt><dd>{counted(issued.size, "record")}", root "<code>{issued.root.to_string()}</code></dd>
                <dt>"SHA-256"</dt><dd><code>{issued.sha256.to_string()}</code></dd>
            </dl>
        </li>
    }
    .into_any()
}
