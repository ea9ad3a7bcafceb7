use std::time::Duration;

use leptos::{ev::MouseEvent, prelude::*, task::spawn_local};

use super::{ExportOptions, Icon, Shape};
use crate::{Visit, api::export::export_progress, kept::kept_sizes, links::Place};

const BETWEEN_POLLS: Duration = Duration::from_millis(700);

/// Exports of exactly what the page's filters select.
#[component]
pub fn ExportLinks(
    place: Place,
    /// Whether the system's free text is in an export only if it is asked for.
    offers_text: bool,
    #[prop(optional)] options: ExportOptions,
) -> impl IntoView {
    let formats = [
        (
            "pack",
            "Evidence pack",
            "For an outside auditor or an authority: the report, the CSV and the signed records, which anyone can verify and recompute",
        ),
        ("pdf", "PDF report", "For reading: a draft of the report, with its findings, provisions and checkpoint"),
        ("csv", "CSV", "For a spreadsheet: one row for each record"),
        ("bundle", "Bundle", "For proof: the signed records alone, which anyone can verify offline"),
        ("ocsf", "OCSF", "For a security monitoring system: the records as JSON Lines"),
    ];
    let progress = RwSignal::new(None);
    let with_text = RwSignal::new(false);
    let link = |(format, text, about): (&'static str, &'static str, &'static str)| {
        let place = place.with("zone", Visit::zone()).with("format", format);
        let chosen = move || {
            let place = options.add_to(place.clone(), format);
            if with_text.get() { place.with("text", "include") } else { place }
        };
        let start = starter(chosen.clone(), ["bundle", "pack"].contains(&format));
        let click = move |event: MouseEvent| match options.problem() {
            Some(_) => event.prevent_default(),
            None => {
                start(&event);
                follow(progress);
            }
        };
        view! {
            <div class="choice"><a rel="external" href=move || chosen().api("export") on:click=click>{text}</a><span>{format!("{about}.")}</span></div>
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
    let choices = view! { {links}{text}<p class="muted">"Each export is recorded in the log."</p> };
    view! { <div class="actions" role="group" aria-label="Export">{bar}{export_menu(choices.into_any())}</div> }
}

pub fn export_menu(choices: AnyView) -> AnyView {
    view! {
        <details class="menu">
            <summary class="button"><Icon shape=Shape::Download />"Export"</summary>
            <div class="stack">{choices}</div>
        </details>
    }
    .into_any()
}

/// The browser may have verified a newer checkpoint since the page was drawn, so those are added at the click.
fn starter(chosen: impl Fn() -> Place, is_signed: bool) -> impl Fn(&MouseEvent) {
    move |event| {
        let place = chosen();
        let sizes = if is_signed { kept_sizes(&place.system) } else { Vec::new() };
        let href = sizes.into_iter().fold(place, |place, size| place.and("since", size)).api("export");
        if let Ok(Some(link)) = event_target::<web_sys::Element>(event).closest("a") {
            let _ = link.set_attribute("href", &href);
        }
    }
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
