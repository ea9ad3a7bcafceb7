//! The reports and packs that have left, each with its checkpoint and digest.

use leptos::prelude::*;
use whosent_evidence::{Timestamp, pack::Issued};

use super::tabs;
use crate::{
    Problem,
    components::{PageHeading, Time, loaded},
    links::Place,
    pages::path_piece,
    time::period_in_words,
    words::counted,
};

/// With its record, and to whom and when it was issued.
type Listed = (u64, String, Timestamp, Issued);

#[server(endpoint = "issued-reports")]
async fn load_issued(system: String) -> Result<Vec<Listed>, Problem> {
    crate::server::respond(|request| async move {
        let all = request.reader(&system).await?.issued_reports().await?;
        Ok(all.into_iter().map(|(index, report)| (index, report.by, report.time, report.issued)).collect())
    })
    .await
}

#[component]
pub fn IssuedPage() -> impl IntoView {
    let system = path_piece("system");
    let draw = move |all: Vec<Listed>| {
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

fn item(place: &Place, (index, by, time, issued): Listed) -> AnyView {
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
