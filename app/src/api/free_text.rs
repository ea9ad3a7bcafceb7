//! Opens free text, on record.

use leptos::server;
#[cfg(feature = "ssr")]
use whosent_governance::read::texts;

use crate::Problem;
#[cfg(feature = "ssr")]
use crate::server::respond;

#[server(endpoint = "open-text")]
pub async fn open_text(system: String, session: Option<String>, index: Option<u64>) -> Result<(), Problem> {
    use whosent_governance::TextOf;
    respond(|request| async move {
        let by = request.viewer().await?;
        let what = session.map(TextOf::Session).or(index.map(TextOf::Record));
        let what = what.ok_or_else(|| Problem::new(400, "name a session or a record"))?;
        Ok(texts::open_text(request.ledger(), &by, &system, what).await?)
    })
    .await
}
