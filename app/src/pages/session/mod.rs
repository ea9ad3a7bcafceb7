//! One session: its tree of agents beside a timeline, and the holes in its record.

mod agent;
mod audit;
mod timeline;

use leptos::prelude::*;
use whosent_evidence::Person;

use super::system_and_query;
use crate::{
    api::session::{Part, SessionDetails, Trouble, load_session},
    components::{Icon, PageHeading, RoleLimit, Shape, TextOf, Time, export_menu, loaded, text_opener},
    links::Place,
    words::{counted, number},
};

#[component]
pub fn SessionPage() -> impl IntoView {
    loaded(system_and_query(), |(system, query)| load_session(system, Some(query)), draw)
}

fn draw(shown: SessionDetails) -> AnyView {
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
        trouble,
        findings,
        lacks_prompt,
        is_partly_withheld,
        tree,
        agents,
        chosen,
        timeline,
        part,
    } = shown;
    let stretch = part.map_or_else(|| place.clone(), |part| place.with("start", part.first));
    // How far the page has looked, for saying that it found nothing.
    let extent = match (part, is_partly_withheld) {
        (Some(_), _) => "in this stretch",
        (None, true) => "in the period of your role",
        (None, false) => "on record",
    };
    let node = chosen.as_ref().map(|dossier| dossier.node);
    let here = node.map_or_else(|| stretch.clone(), |node| stretch.with("node", node));
    let person =
        |person: Person| view! { " · "<a href=place.about("person", &person.subject)>{person.label().to_owned()}</a> };
    let byline = view! {
        <p class="byline muted">
            <code>{place.term("session").map(str::to_owned)}</code>
            {start.map(|time| view! { " · "<Time time=time /> })}
            {persons.into_iter().map(person).collect_view()}
            {about.into_iter().map(|one| view! { " · about "<a href=place.affected(&one)><code>{one.clone()}</code></a> }).collect_view()}
            {part.is_none().then(|| view! {
                {format!(" · {} · ", counted(agents, "agent"))}
                <a href=place.with("kind", "action").records()>{counted(actions, "action")}</a>
            })}
        </p>
    };
    let session = place.term("session").filter(|_| is_text_closed);
    let body = view! {
        {session.map(|id| text_opener(&place.system, TextOf::Session(id.into())))}
        {part.map_or_else(|| what_happened(&place, actions, trouble, extent), |part| stretches(&place, part))}
        <div class="session">
            {agent::tree(&stretch, tree, agents, node, extent)}
            <div class="stack">{chosen.map(|dossier| agent::dossier(&stretch, dossier, extent))}{timeline::timeline(&here, timeline)}</div>
        </div>
        {part.is_none().then(|| audit::audit(&place, findings, lacks_prompt && !is_partly_withheld, is_partly_withheld))}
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

fn what_happened(place: &Place, actions: u64, trouble: Trouble, extent: &str) -> AnyView {
    let all = place.with("kind", "action");
    let kinds = [
        (trouble.unauthorised, "badge bad", "unauthorised", all.with("authorisation", "unauthorised")),
        (trouble.denied, "badge warn", "denied", all.with("outcome", "denied")),
        (trouble.failed, "badge warn", "failed", all.with("outcome", "unsuccessful")),
        (trouble.without_outcome, "badge unknown", "with no outcome on record", all.clone()),
    ];
    let some = kinds.into_iter().filter(|&(count, ..)| count > 0);
    let links = Vec::from_iter(some.map(|(count, class, what, place)| view! { <a class=class href=place.records()>{format!("{} {what}", number(count))}</a> }));
    let text = match (actions, links.is_empty()) {
        (0, _) => format!("No action is {extent}."),
        (_, true) => {
            format!("{} {extent}, and none was reported as unauthorised, denied or failed.", counted(actions, "action"))
        }
        (_, false) => format!("Of {} {extent}:", counted(actions, "action")),
    };
    view! { <section class="card stack" aria-label="What happened"><h2>"What happened"</h2><div class="why"><span>{text}</span>{links}</div></section> }.into_any()
}

/// It stands in the place of the ratings, which would need the whole session.
fn stretches(place: &Place, Part { records, first, is_start, next }: Part) -> AnyView {
    let link = |place: Place, text: &'static str| view! { <a class="button" href=place.page("session")>{text}</a> };
    let earlier = (!is_start)
        .then(|| vec![link(place.clone(), "First stretch"), link(place.with("before", first), "Earlier stretch")]);
    let later = next.map(|next| {
        vec![link(place.with("start", next), "Later stretch"), link(place.with("before", "end"), "Last stretch")]
    });
    view! {
        <section class="card stack" aria-label="Stretch">
            <p>
                {format!("This session has {}, so it is shown in stretches and is not rated. ", counted(records, "record"))}
                "The time, people, agents and counts on this page are those of one stretch. Of the whole session, you can list the "
                <a href=place.with("kind", "action").records()>"actions"</a>", the "
                <a href=place.with("authorisation", "unauthorised").records()>"unauthorised actions"</a>" and the "
                <a href=place.with("gap", "any").records()>"records with a hole"</a>"."
            </p>
            <div class="actions">{earlier}{later}</div>
        </section>
    }
    .into_any()
}

fn ways_on(place: &Place, may_export: bool, responds: bool, has_grant: bool) -> AnyView {
    let forms = [
        ("markdown", "Markdown", "For reading: the session as a transcript"),
        ("json", "JSON", "For a program: every step and hole of the session"),
        ("chat", "Chat messages", "For continuing with a model that takes OpenAI's chat messages"),
        ("anthropic", "Anthropic messages", "For continuing with a model that takes Anthropic's messages"),
    ];
    let note = match may_export {
        true => "Each export is recorded in the log.",
        false => "You export under your grant. The export and each read are recorded in the log.",
    };
    let link = |(form, text, about): (&'static str, &'static str, &'static str)| {
        view! { <div class="choice"><a rel="external" href=place.with("format", form).api("handover")>{text}</a><span>{about}"."</span></div> }
    };
    let menu = (may_export || has_grant)
        .then(|| export_menu(view! { {Vec::from(forms.map(link))}<p class="muted">{note}</p> }.into_any()));
    let request = responds
        .then(|| view! { <a class="button" href=place.page("access")><Icon shape=Shape::Lock />"Request access"</a> });
    view! { <div class="actions" role="group" aria-label="Hand over">{request}{menu}</div> }.into_any()
}
