//! A system's incident files.

mod file;

pub use file::{ChangeIncident, IncidentPage};
use leptos::prelude::*;
use serde::{Deserialize, Serialize};
use whosent_evidence::Timestamp;

use super::path_piece;
use crate::{
    Problem,
    components::{PageHeading, Refusal, ServerForm, Time, field, follow, hidden, loaded},
    links::Place,
    words::counted,
};

#[derive(Clone, Serialize, Deserialize)]
pub struct Listed {
    index: u64,
    title: String,
    by: String,
    opened: Timestamp,
    is_closed: bool,
    pins: u64,
}

/// Also returns whether the reader may open one.
#[server(endpoint = "incidents")]
async fn load_incidents(system: String) -> Result<(Vec<Listed>, bool), Problem> {
    crate::server::respond(|request| async move {
        let by = request.viewer().await?;
        let listed = request.ledger().incidents(&by, &system).await?.into_iter().map(|(index, one)| Listed {
            index,
            title: one.title,
            by: one.by,
            opened: one.opened,
            is_closed: one.closed.is_some(),
            pins: one.pins.len() as u64,
        });
        Ok((listed.collect(), by.keeps_incidents(&system)))
    })
    .await
}

#[server(endpoint = "open-incident")]
async fn open_incident(system: String, title: Option<String>) -> Result<String, Problem> {
    crate::server::respond(|request| async move {
        let index =
            request.ledger().open_incident(&request.viewer().await?, &system, &title.unwrap_or_default()).await?;
        Ok(request.continue_at(&Place::of(&system).incident(index)))
    })
    .await
}

#[component]
pub fn IncidentsPage() -> impl IntoView {
    let (system, open) = (path_piece("system"), ServerAction::<OpenIncident>::new());
    follow(open.value());
    let draw = move |(all, may_open): (Vec<Listed>, bool)| {
        let place = Place::of(&system());
        let none = all.is_empty().then(|| view! { <p class="muted">"None."</p> });
        let items: Vec<AnyView> = all.into_iter().map(|listed| item(&place, listed)).collect();
        let fields = vec![hidden("system", &place.system), field("title", "What happened, in a line", "")];
        view! {
            <PageHeading title="Incidents" place=place />
            <section class="card stack" aria-label="Incident files"><h2>"Incident files"</h2>{none}<ul class="cases">{items}</ul></section>
            {may_open.then(|| view! {
                <ServerForm action=open class="card stack">
                    <h2>"Open a file"</h2>
                    {fields}
                    <Refusal of=open.value() />
                    <div><button class="primary">"Open the file"</button></div>
                </ServerForm>
            })}
        }
        .into_any()
    };
    loaded(system, load_incidents, draw)
}

fn item(place: &Place, incident: Listed) -> AnyView {
    let (class, state) = if incident.is_closed { ("badge", "Closed") } else { ("badge warn", "Open") };
    view! {
        <li>
            <div class="step-heading"><a href=place.incident(incident.index)>{incident.title}</a><span class=class>{state}</span><Time time=incident.opened /></div>
            <p class="muted">{format!("File {}, opened by {}, with {}.", incident.index, incident.by, counted(incident.pins, "pin"))}</p>
        </li>
    }
    .into_any()
}
