//! One person or one agent: the overview's figures for them, who they worked with, and their sessions.

use leptos::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Overview, chart, figures};
use crate::{
    Problem,
    components::{ExportLinks, Namesake, PageHeading, RoleLimit, loaded, namesakes},
    pages::{sessions, system_and_query},
};

#[derive(Clone, Serialize, Deserialize)]
pub struct Profile {
    title: String,
    namesakes: Vec<Namesake>,
    overview: Overview,
    /// A person's agents, or an agent's persons, each with its count of actions.
    others: Vec<(String, u64)>,
    sessions: Vec<sessions::Row>,
}

#[server(endpoint = "profile")]
async fn load_profile(system: String, query: Option<String>) -> Result<Profile, Problem> {
    const LISTED: u64 = 8;
    crate::server::respond(|request| async move {
        let (reader, query) = request.reader_and_query(&system, query, &[]).await?;
        let filter = &query.filter;
        let name = filter
            .person
            .as_ref()
            .or(filter.agent.as_ref())
            .ok_or_else(|| Problem::new(400, "name a person or an agent"))?;
        let newest = reader.list(filter, None, 1).await?.records.pop();
        let newest =
            newest.ok_or_else(|| Problem::new(404, "nothing that you may read is on record under that name"))?;
        let [persons, agents] = reader.parties(filter).await?;
        let mut others = Vec::from_iter(if filter.person.is_some() { agents } else { persons });
        others.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
        others.truncate(LISTED as usize);
        let people = reader.people(filter).await?;
        // The newest record can be one that is only about them, and has another sender.
        let is_them = |sender: &&whosent_evidence::Person| {
            people.iter().any(|person| person.identities.contains(&sender.identity()))
        };
        Ok(Profile {
            namesakes: Namesake::all(&reader, filter).await?,
            title: newest.person.as_ref().filter(is_them).map_or(name.as_str(), |person| person.label()).into(),
            overview: super::figures_of(&request, &reader, filter, query.place(&system)).await?,
            others,
            sessions: reader.sessions(filter, 0, LISTED).await?.into_iter().map(Into::into).collect(),
        })
    })
    .await
}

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
    let (all, table) = (place.page("sessions"), sessions::table(&place, sessions));
    view! {
        <PageHeading title=title place=place>{exports}</PageHeading>
        <RoleLimit periods=overview.periods.clone() />
        <p class="muted">{about}</p>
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
