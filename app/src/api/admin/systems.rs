//! Systems and their ingest keys.

use leptos::server;
use serde::{Deserialize, Serialize};
#[cfg(feature = "ssr")]
use whosent_identity::sources;
#[cfg(feature = "ssr")]
use whosent_identity::systems;

use crate::Problem;
#[cfg(feature = "ssr")]
use crate::server::{filled, respond};

#[derive(Clone, Serialize, Deserialize)]
pub struct System {
    pub name: String,
    pub title: String,
    pub is_retired: bool,
    /// Those that have a key, each with whose it is.
    pub sources: Vec<(String, Option<String>)>,
}

#[cfg(feature = "ssr")]
pub async fn list(
    ledger: &whosent_log::Ledger,
    by: &whosent_identity::Viewer,
    heads: Vec<whosent_log::Head>,
) -> Result<Vec<System>, Problem> {
    let retired = systems::retired(ledger).await?;
    let mut systems = Vec::new();
    for head in heads {
        let sources = sources::list(ledger, by, &head.name).await?.into_iter().filter(|source| !source.revoked);
        let sources = sources.map(|source| (source.name, source.subject)).collect();
        systems.push(System { is_retired: retired.contains(&head.name), name: head.name, title: head.title, sources });
    }
    Ok(systems)
}

#[server(endpoint = "add-system")]
pub async fn add_system(name: String, title: Option<String>) -> Result<(), Problem> {
    respond(|request| async move {
        systems::add(request.ledger(), &request.viewer().await?, name.trim(), title.as_deref())
            .await
            .map_err(|error| Problem::from(error).at("name"))?;
        Ok(())
    })
    .await
}

#[server(endpoint = "add-source")]
pub async fn add_source(system: String, name: String, person: Option<String>) -> Result<Option<String>, Problem> {
    respond(|request| async move {
        let by = request.viewer().await?;
        let person = filled(person);
        Ok(Some(sources::add(request.ledger(), &by, &system, name.trim(), person.as_deref()).await?.expose().into()))
    })
    .await
}

#[server(endpoint = "revoke-source")]
pub async fn revoke_source(system: String, name: String) -> Result<(), Problem> {
    respond(
        |request| async move { Ok(sources::revoke(request.ledger(), &request.viewer().await?, &system, &name).await?) },
    )
    .await
}

/// Returns the page to load again, since the menu has the old title.
#[server(endpoint = "retitle-system")]
pub async fn retitle_system(system: String, title: Option<String>) -> Result<String, Problem> {
    respond(|request| async move {
        systems::retitle(request.ledger(), &request.viewer().await?, &system, &title.unwrap_or_default()).await?;
        Ok(request.continue_at("/admin"))
    })
    .await
}

#[server(endpoint = "retire-system")]
pub async fn retire_system(system: String, is_retired: bool) -> Result<(), Problem> {
    respond(|request| async move {
        Ok(systems::set_retired(request.ledger(), &request.viewer().await?, &system, is_retired).await?)
    })
    .await
}
