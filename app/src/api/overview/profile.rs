//! One person or one agent: the overview's figures for them, who they worked with, and their sessions.

use leptos::server;
use serde::{Deserialize, Serialize};

use super::Overview;
#[cfg(feature = "ssr")]
use crate::server::{place_of_query, respond};
use crate::{
    Problem,
    api::{namesakes::Namesake, sessions},
};

#[derive(Clone, Serialize, Deserialize)]
pub struct Profile {
    pub title: String,
    pub namesakes: Vec<Namesake>,
    pub overview: Overview,
    /// A person's agents, or an agent's persons, each with its count of actions.
    pub others: Vec<(String, u64)>,
    pub sessions: Vec<sessions::SessionRow>,
}

#[server(endpoint = "profile")]
pub async fn load_profile(system: String, query: Option<String>) -> Result<Profile, Problem> {
    const LISTED: u64 = 8;
    respond(|request| async move {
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
            overview: super::figures_of(&request, &reader, filter, place_of_query(&system, &query)).await?,
            others,
            sessions: reader.sessions(filter, 0, LISTED).await?.into_iter().map(Into::into).collect(),
        })
    })
    .await
}
