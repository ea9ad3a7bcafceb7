//! Imports transcripts from the reader's own machine.

use leptos::{ev::SubmitEvent, prelude::*};
use serde::Deserialize;
use web_sys::FormData;

use super::path_piece;
use crate::{
    Problem,
    api::upload::may_import,
    components::{PageHeading, confirms, field, loaded, refusal},
    links::Place,
    words::sentence,
};

const NO_PERSON: &str = "You have named no person. Unless the transcripts do, their records will trace to nobody, for good. Import them all the same?";

#[derive(Clone, Deserialize)]
struct Imported {
    summary: String,
    warnings: Vec<String>,
}

#[component]
pub fn UploadPage() -> impl IntoView {
    let system = path_piece("system");
    loaded(system, may_import, move |()| draw(Place::of(&system())))
}

fn draw(place: Place) -> AnyView {
    let url = place.api("import");
    let sessions = place.page("sessions");
    let upload = Action::new_local(|(url, form): &(String, FormData)| send(url.clone(), form.clone()));
    let target = url.clone();
    let submit = move |event: SubmitEvent| {
        event.prevent_default();
        let Ok(form) = FormData::new_with_form(&event_target(&event)) else { return };
        let has_person = form.get("person").as_string().is_some_and(|person| !person.trim().is_empty());
        if !upload.pending().get_untracked() && (has_person || confirms(NO_PERSON)) {
            upload.dispatch_local((target.clone(), form));
        }
    };
    let outcome = move || {
        let Imported { summary, warnings } = upload.value().get()?.ok()?;
        let warnings =
            warnings.iter().map(|warning| view! { <p class="notice warn">{sentence(warning)}</p> }).collect_view();
        Some(
            view! { <p class="notice" role="status"><span>{summary}" "<a href=sessions.clone()>"See the sessions"</a></span></p>{warnings} },
        )
    };
    view! {
        <PageHeading title="Import transcripts" place=place />
        <form class="card stack consent" method="post" action=url enctype="multipart/form-data" data-needs-script on:submit=submit>
            <p class="muted">
                "Sessions of Claude Code, Codex, Gemini CLI and Copilot CLI, OpenCode's exports, \
                 logs of OpenAI's, Anthropic's and Google's APIs, OTLP traces and Crumb ledgers, \
                 up to 2 GiB at a time. Give a session's files together. Importing again adds only what is new, and a record \
                 cannot be changed later."
            </p>
            <div class="fields">
                <label><span>"Files"</span><input type="file" name="files" multiple /></label>
                <label><span>"Or a folder"</span>{view! { <input type="file" name="files" /> }.attr("webkitdirectory", "")}</label>
                {field("person", "Who directed these sessions", "ada@example.com")}
            </div>
            <div><button class="primary" disabled=upload.pending()>"Import"</button></div>
            {move || upload.value().get()?.err().map(|problem| refusal(&problem))}
            {outcome}
        </form>
    }
    .into_any()
}

async fn send(url: String, form: FormData) -> Result<Imported, Problem> {
    let broken = |_| Problem::new(503, "the upload did not reach the server");
    let response = gloo_net::http::Request::post(&url).body(form).map_err(broken)?.send().await.map_err(broken)?;
    let text = response.text().await.map_err(broken)?;
    serde_json::from_str(&text).map_err(|_| {
        serde_json::from_str(&text).unwrap_or(Problem::new(response.status(), "the server's answer cannot be read"))
    })
}
