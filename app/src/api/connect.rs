//! Lets a team member's machine record in their name.

use leptos::server;
#[cfg(feature = "ssr")]
use whosent_identity::machines;

use crate::Problem;
#[cfg(feature = "ssr")]
use crate::server::respond;

/// Each with its title.
#[server(endpoint = "connectable")]
pub async fn connectable() -> Result<Vec<(String, String)>, Problem> {
    respond(|request| async move {
        let heads = machines::connectable(request.ledger(), &request.viewer().await?).await?;
        Ok(heads.into_iter().map(|head| (head.name, head.title)).collect())
    })
    .await
}

#[server(endpoint = "connect-machine")]
pub async fn connect_machine(system: String, key: String) -> Result<(), Problem> {
    respond(|request| async move {
        let by = request.viewer().await?;
        let hash = serde_json::from_value(key.into());
        let hash = hash.map_err(|_| Problem::new(400, "the link is not whole; copy it again from your terminal"))?;
        Ok(machines::connect(request.ledger(), &by, &system, hash).await?)
    })
    .await
}
