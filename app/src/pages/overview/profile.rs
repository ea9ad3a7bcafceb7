//! One person or one agent: the overview's figures for them, who they worked with, and their sessions.

use leptos::prelude::*;

use super::{chart, figures};
use crate::{
    api::overview::profile::{Profile, load_profile},
    components::{ExportLinks, PageHeading, RoleLimit, loaded, namesakes},
    pages::{sessions, system_and_query},
};

#[component]
pub fn ProfilePage() -> impl IntoView {
    loaded(system_and_query(), |(system, query)| load_profile(system, Some(query)), draw)
}

fn draw(Profile { title, namesakes: people, overview, others, sessions }: Profile) -> AnyView {
    let place = overview.place.clone();
    if let Some(choice) = namesakes(&place, "person", &people) {
        return view! { <PageHeading title="Person" place=place /> {choice} }.into_any();
    }
    let (about, heading, other) = match place.term("person") {
        Some(subject) => (
            format!("What agents did in the name of {subject}, and of any linked identity. This look is on record."),
            "Agents that acted",
            "agent",
        ),
        None => ("What this agent did, and the agents below it.".into(), "In whose name", "person"),
    };
    let others = others.into_iter().map(|(name, count)| (name.clone(), count, place.about(other, &name))).collect();
    let exports =
        overview.may_export.then(|| view! { <ExportLinks place=place.clone() offers_text=overview.offers_text /> });
    let all = place.page("sessions");
    let touched = place.page("touched");
    let table = sessions::table(&place, sessions);
    view! {
        <PageHeading title=title place=place>{exports}</PageHeading>
        <RoleLimit periods=overview.periods.clone() />
        <p class="muted">{about}" "<a href=touched>"See what was touched"</a>"."</p>
        {figures::headlines(&overview)}
        {(overview.actions > 0).then(|| chart::activity(&overview))}
        <div class="columns">{figures::ranking(heading, "None is on record.", others)} {figures::tools(&overview)} {figures::gaps(&overview)}</div>
        <section class="card flush">
            <div class="card-heading"><h2>"Latest sessions"</h2><a href=all>"All of them"</a></div>
            {table}
        </section>
    }
    .into_any()
}
