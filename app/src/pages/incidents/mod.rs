//! A system's incident files.

mod file;

pub use file::IncidentPage;
use leptos::prelude::*;

use super::path_piece;
use crate::{
    api::incidents::{IncidentRow, OpenIncident, load_incidents},
    components::{PageHeading, ServerForm, Time, hidden, leave, loaded, required_field},
    links::Place,
    words::counted,
};

#[component]
pub fn IncidentsPage() -> impl IntoView {
    let system = path_piece("system");
    let draw = move |(all, may_open): (Vec<IncidentRow>, bool)| {
        let place = Place::of(&system());
        let none = all.is_empty().then(|| view! { <p class="muted">"None."</p> });
        let items: Vec<AnyView> = all.into_iter().map(|listed| item(&place, listed)).collect();
        let fields = vec![hidden("system", &place.system), required_field("title", "What happened, in a line", "")];
        view! {
            <PageHeading title="Incidents" place=place />
            <section class="card stack" aria-label="Incident files"><h2>"Incident files"</h2>{none}<ul class="cases">{items}</ul></section>
            {may_open.then(|| view! {
                <ServerForm call={leave::<OpenIncident>()} class="card stack">
                    <h2>"Open a file"</h2>
                    {fields}
                    <div><button class="primary">"Open the file"</button></div>
                </ServerForm>
            })}
        }
        .into_any()
    };
    loaded(system, load_incidents, draw)
}

fn item(place: &Place, incident: IncidentRow) -> AnyView {
    let (class, state) = if incident.is_closed { ("badge", "Closed") } else { ("badge warn", "Open") };
    view! {
        <li>
            <div class="step-heading"><a href=place.incident(incident.index)>{incident.title}</a><span class=class>{state}</span><Time time=incident.opened /></div>
            <p class="muted">{format!("File {}, opened by {}, with {}.", incident.index, incident.by, counted(incident.pins, "pin"))}</p>
        </li>
    }
    .into_any()
}
