//! One session: its tree of agents beside a timeline, and the holes in its record.

mod agent;
mod audit;
#[cfg(feature = "ssr")]
mod select;
mod timeline;

use leptos::prelude::*;
use serde::{Deserialize, Serialize};
use whosent_evidence::{Period, Person, Timestamp};

use super::system_and_query;
use crate::{
    Problem,
    components::{Icon, OpenText, PageHeading, RoleLimit, Shape, TextOf, Time, loaded, text_opener},
    links::Place,
    words::counted,
};

/// It has one page of the timeline, so its size does not grow with the session.
#[derive(Clone, Serialize, Deserialize)]
pub struct Shown {
    /// With the session, and no other term.
    place: Place,
    periods: Vec<Period>,
    may_export: bool,
    responds: bool,
    has_grant: bool,
    is_text_closed: bool,
    persons: Vec<Person>,
    /// The pseudonyms of the first people whom it affects.
    about: Vec<String>,
    start: Option<Timestamp>,
    actions: u64,
    findings: Vec<audit::Finding>,
    lacks_prompt: bool,
    tree: Vec<agent::Node>,
    agents: u64,
    chosen: Option<agent::Dossier>,
    timeline: timeline::Timeline,
}

#[server(endpoint = "session")]
async fn load_session(system: String, query: Option<String>) -> Result<Shown, Problem> {
    crate::server::respond(|request| async move {
        let (reader, query) = request.reader_and_query(&system, query, &["node", "page", "at"]).await?;
        let id = query.filter.session.as_deref().ok_or_else(|| Problem::new(400, "name a session"))?;
        let session = reader.session(id).await?;
        let node = query.number("node")?.map(|node| node as usize);
        if node.is_some_and(|node| node >= session.agents.len()) {
            return Err(Problem::new(404, "the session has no such agent"));
        }
        let at = query.value("at").and_then(|index| index.parse().ok());
        let (by, mut has_grant) = (request.viewer().await?, false);
        if by.responds_in(&system) {
            let grants = request.ledger().grants(&by, &system).await?;
            has_grant = grants.iter().any(|(_, grant)| {
                by.name() == Some(&grant.holder)
                    && grant.state(request.ledger().now()) == whosent_ledger::GrantState::Active
            });
        }
        Ok(Shown {
            place: Place::of(&system).with("session", id),
            periods: reader.periods().into(),
            may_export: reader.may_export(),
            responds: by.responds_in(&system),
            has_grant,
            is_text_closed: select::is_text_closed(&session),
            persons: select::persons(&session),
            about: select::affected(&session),
            start: session.steps.first().and_then(|step| step.time),
            actions: session.steps.iter().filter(|step| step.is_action()).count() as u64,
            findings: select::findings(&session),
            lacks_prompt: session.lacks_prompt(),
            tree: select::tree(&session),
            agents: session.agents.len() as u64,
            chosen: node.map(|node| select::dossier(&session, node)),
            timeline: select::timeline(&session, node, query.number("page")?, at),
        })
    })
    .await
}

#[component]
pub fn SessionPage() -> impl IntoView {
    let (asked, open) = (system_and_query(), ServerAction::<OpenText>::new());
    let input = move || (asked(), open.version().get());
    loaded(input, |((system, query), _)| load_session(system, Some(query)), move |shown| draw(shown, open))
}

fn draw(shown: Shown, open: ServerAction<OpenText>) -> AnyView {
    let Shown {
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
