use leptos::prelude::*;

use super::{Icon, Shape};
use crate::{Visit, links::Place};

/// Exports of exactly what the page's filters select.
#[component]
pub fn ExportLinks(place: Place) -> impl IntoView {
    let formats = [
        ("pdf", "PDF report", "Totals, persons, exceptions and the checkpoint"),
        ("csv", "CSV", "One row for each record"),
        ("bundle", "Bundle", "The signed records, for anyone to verify offline"),
    ];
    let link = |(format, text, about): (&'static str, &'static str, &'static str)| {
        let href = place.with("zone", Visit::zone()).with("format", format).api("export");
        view! {
            <a class="button" rel="external" href=href title=format!("{about}. The export is recorded in the log.")>
                <Icon shape=Shape::Download />
                {text}
            </a>
        }
    };
    view! { <div class="actions" role="group" aria-label="Export">{formats.map(link).into_iter().collect_view()}</div> }
}
