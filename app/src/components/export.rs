use std::time::Duration;

use leptos::{prelude::*, task::spawn_local};

use super::{Icon, Shape};
use crate::{Problem, Visit, links::Place};

const BETWEEN_POLLS: Duration = Duration::from_millis(700);

#[server(endpoint = "export-progress")]
async fn export_progress() -> Result<Option<(u64, u64)>, Problem> {
    crate::server::respond(|request| async move { Ok(request.exports().progress(&request.viewer().await?)) }).await
}

/// Exports of exactly what the page's filters select.
#[component]
pub fn ExportLinks(
    place: Place,
    /// Whether the system's free text is in an export only if it is asked for.
    offers_text: bool,
) -> impl IntoView {
    let formats = [
        ("pack", "Evidence pack", "The report, the CSV and the signed records, for anyone to verify and recompute"),
        ("pdf", "PDF report", "Provisions, totals, persons, exceptions and the checkpoint"),
        ("csv", "CSV", "One row for each record"),
        ("bundle", "Bundle", "The signed records, for anyone to verify offline"),
        ("ocsf", "OCSF", "JSON Lines for a SIEM"),
    ];
    let progress = RwSignal::new(None);
    let with_text = RwSignal::new(false);
    let link = |(format, text, about): (&'static str, &'static str, &'static str)| {
        let place = place.with("zone", Visit::zone()).with("format", format);
        let href =
            move || if with_text.get() { place.with("text", "include").api("export") } else { place.api("export") };
        view! {
            <a class="button" rel="external" href=href on:click=move |_| follow(progress) title=format!("{about}. The export is recorded in the log.")>
                <Icon shape=Shape::Download />
                {text}
            </a>
        }
    };
    let links: Vec<_> = formats.into_iter().skip(usize::from(place.has_terms())).map(link).collect();
    let bar = move || {
        progress
            .get()
            .map(|(done, all): (u64, u64)| view! { <progress value=done max=all.max(1) aria-label="Export" /> })
    };
    let text = offers_text.then(|| {
        view! { <label class="tick" title="Otherwise it is left out. The export's record says which."><input type="checkbox" bind:checked=with_text />"With free text"</label> }
    });
    view! { <div class="actions" role="group" aria-label="Export">{bar}{text}{links}</div> }
}

/// Asks again until the export has ended, or the page is left.
fn follow(progress: RwSignal<Option<(u64, u64)>>) {
    let ask = move || {
        spawn_local(async move {
            let state = export_progress().await.ok().flatten();
            if progress.try_set(state).is_none() && state.is_some() {
                follow(progress);
            }
        });
    };
    set_timeout(ask, BETWEEN_POLLS);
}
