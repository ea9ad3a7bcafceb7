//! What the system did about one person, on what input, and who oversaw it. It serves Article 86 of the AI Act.

use leptos::prelude::*;
use whosent_analysis::Record;
use whosent_evidence::Kind;

use super::system_and_query;
use crate::{
    api::affected::{Affected, SessionRecords, load_affected},
    components::{
        ExportLinks, PageHeading, RecordTable, RoleLimit, TextOf, Time, is_unopened, loaded, namesakes, text_opener,
    },
    links::Place,
    words::counted,
};

#[component]
pub fn AffectedPage() -> impl IntoView {
    loaded(system_and_query(), |(system, query)| load_affected(system, Some(query)), draw)
}

fn draw(affected: Affected) -> AnyView {
    let Affected { place, periods, may_export, offers_text, responds, pseudonyms, records, sessions, next, .. } =
        affected;
    if let Some(choice) = namesakes(&place, "affected", &affected.namesakes) {
        return view! { <PageHeading title="Affected person" place=place /> {choice} }.into_any();
    }
    let exports = may_export.then(|| view! { <ExportLinks place=place.clone() offers_text=offers_text /> });
    let request =
        responds.then(|| view! { " · "<a href=place.page("access")>"Request access to the arguments and results"</a> });
    let older = next.map(
        |cursor| view! { <div><a class="button" href=place.with("cursor", cursor).page("affected")>"Older"</a></div> },
    );
    let matters: Vec<AnyView> = sessions.into_iter().map(|one| matter(&place, one)).collect();
    view! {
        <PageHeading title="Affected person" place=place.clone()>{exports}</PageHeading>
        <p class="byline muted"><code>{pseudonyms.join(", ")}</code>" · "<a href=place.records()>{counted(records, "record")}</a>{request}</p>
        <RoleLimit periods=periods />
        <p class="muted">"What the system did about this person, on what input, and who oversaw it. Each session also shows its prompts, replies and oversight that name no affected person. This look is on record."</p>
        {matters}
        {older}
    }
    .into_any()
}

fn matter(place: &Place, SessionRecords { session, records }: SessionRecords) -> AnyView {
    let closed = records.iter().find(|record| is_unopened(record));
    let opener = closed.map(|record| text_opener(&place.system, TextOf::Record(record.header.index)));
    let start = records.first().map(|record| view! { <Time time=record.header.occurred /> });
    let title = match &session {
        Some(id) => view! { "Session "<a href=place.about("session", id)><code>{id.clone()}</code></a> }.into_any(),
        None => "Outside any session".into_any(),
    };
    let section = |heading: &'static str, none: &'static str, belongs: fn(Kind) -> bool| {
        let chosen: Vec<Record> =
            records.iter().filter(|record| record.header.known_kind().is_some_and(belongs)).cloned().collect();
        let body = match chosen.is_empty() {
            true => view! { <p class="notice warn">{none}</p> }.into_any(),
            false => view! { <RecordTable place=Place::of(&place.system) records=chosen /> }.into_any(),
        };
        view! { <h3>{heading}</h3> {body} }.into_any()
    };
    view! {
        <section class="card stack matter">
            <div class="card-heading"><h2>{title}</h2>{start}</div>
            {opener}
            {section("On what input", "No prompt or other input is on record.", is_input)}
            {section("What the system did", "No action or reply is on record.", is_work)}
            {section("Who oversaw it", "No approval, override or stop by a person is on record.", is_oversight)}
        </section>
    }
    .into_any()
}

fn is_input(kind: Kind) -> bool {
    matches!(kind, Kind::Prompt | Kind::Context | Kind::ReferenceDatabase)
}

fn is_oversight(kind: Kind) -> bool {
    Kind::OVERSIGHT.contains(&kind) || kind == Kind::Verification
}

/// A result and a further report show in the row of their action.
fn is_work(kind: Kind) -> bool {
    kind.is_open_to_sources() && kind != Kind::ToolResult && !is_input(kind) && !is_oversight(kind)
}
