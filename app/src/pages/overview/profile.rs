//! One person or one agent: the overview's figures for them, who they worked with, and their sessions.

use leptos::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Overview, chart, figures};
use crate::{
    Problem,
    components::{ExportLinks, PageHeading, RoleLimit, loaded},
    pages::{sessions, system_and_query},
};

#[derive(Clone, Serialize, Deserialize)]
pub struct Profile {
    title: String,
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
        Ok(Profile {
            title: newest
                .person
                .as_ref()
                .filter(|_| filter.person.is_some())
                .map_or(name.as_str(), |person| person.label())
                .into(),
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

fn draw(Profile { title, overview, others, sessions }: Profile) -> AnyView {
    let place = overview.place.clone();
    let (about, heading, other) = match place.term("person") {
        Some(subject) => (
            format!("What agents did in the name of {subject}, and of any linked identity."),
            "Agents that acted",
            "agent",
        ),
        None => ("What this agent did, and the agents below it.".into(), "In whose name", "person"),
    };
    let others = others.into_iter().map(|(name, count)| (name.clone(), count, place.about(other, &name))).collect();
    let exports = overview.may_export.then(|| view! { <ExportLinks place=place.clone() /> });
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
