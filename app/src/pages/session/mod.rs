//! One session: its tree of agents beside a timeline, and the holes in its record.

mod agent;
mod audit;
mod timeline;

use leptos::prelude::*;
use whosent_evidence::Person;

use super::system_and_query;
use crate::{
    api::{
        free_text::OpenText,
        session::{SessionDetails, load_session},
    },
    components::{Icon, PageHeading, RoleLimit, Shape, TextOf, Time, loaded, text_opener},
    links::Place,
    words::counted,
};

#[component]
pub fn SessionPage() -> impl IntoView {
    let asked = system_and_query();
    let open = ServerAction::<OpenText>::new();
    let input = move || (asked(), open.version().get());
    loaded(input, |((system, query), _)| load_session(system, Some(query)), move |shown| draw(shown, open))
}

fn draw(shown: SessionDetails, open: ServerAction<OpenText>) -> AnyView {
    let SessionDetails {
        place,
        periods,
        may_export,
        responds,
        has_grant,
        is_text_closed,
        persons,
        about,
        start,
        actions,
        findings,
        lacks_prompt,
        tree,
        agents,
        chosen,
        timeline,
    } = shown;
    let node = chosen.as_ref().map(|dossier| dossier.node);
    let here = node.map_or_else(|| place.clone(), |node| place.with("node", node));
    let person =
        |person: Person| view! { " · "<a href=place.about("person", &person.subject)>{person.label().to_owned()}</a> };
    let byline = view! {
        <p class="byline muted">
            <code>{place.term("session").map(str::to_owned)}</code>
            {start.map(|time| view! { " · "<Time time=time /> })}
            {persons.into_iter().map(person).collect_view()}
            {about.into_iter().map(|one| view! { " · about "<a href=place.affected(&one)><code>{one.clone()}</code></a> }).collect_view()}
            {format!(" · {} · ", counted(agents, "agent"))}
            <a href=place.with("kind", "action").records()>{counted(actions, "action")}</a>
        </p>
    };
    let session = place.term("session").filter(|_| is_text_closed);
    let body = view! {
        {session.map(|id| text_opener(&place.system, TextOf::Session(id.into()), open))}
        {audit::audit(&place, findings, lacks_prompt)}
        <div class="session">
            {agent::tree(&place, tree, agents, node)}
            <div class="stack">{chosen.map(|dossier| agent::dossier(&place, dossier))}{timeline::timeline(&here, timeline)}</div>
        </div>
    };
    let actions = ways_on(&place, may_export, responds, has_grant);
    view! {
        <PageHeading title="Session" place=place>{actions}</PageHeading>
        {byline}
        <RoleLimit periods=periods />
        {body.into_any()}
    }
    .into_any()
}

fn ways_on(place: &Place, may_export: bool, responds: bool, has_grant: bool) -> AnyView {
    let forms =
        [("markdown", "Markdown"), ("json", "JSON"), ("chat", "Chat messages"), ("anthropic", "Anthropic messages")];
    let about = match may_export {
        true => "A transcript that needs no provider to be read. The export is recorded in the log.",
        false => "It needs a grant for this session. The export and each read are recorded in the log.",
    };
    let link = |(form, text): (&'static str, &'static str)| {
        view! { <a class="button" rel="external" href=place.with("format", form).api("handover") title=about><Icon shape=Shape::Download />{text}</a> }
    };
    let request = responds
        .then(|| view! { <a class="button" href=place.page("access")><Icon shape=Shape::Lock />"Request access"</a> });
    view! { <div class="actions" role="group" aria-label="Hand over">{request}{(may_export || has_grant).then(|| Vec::from(forms.map(link)))}</div> }
        .into_any()
}
