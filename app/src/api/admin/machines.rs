//! The machines whose hooks record.

use leptos::server;
use serde::{Deserialize, Serialize};

#[cfg(feature = "ssr")]
use crate::server::respond;
use crate::{Problem, api::paging::Paging};

#[derive(Clone, Serialize, Deserialize)]
pub struct Machine {
    pub system: String,
    pub source: String,
    pub person: Option<String>,
    /// The day of its last request, and what it said of its versions.
    pub contact: Option<(String, String)>,
    pub is_silent: bool,
}

#[server(endpoint = "machines")]
pub async fn load_machines(query: Option<String>) -> Result<(Vec<Machine>, Option<Paging>), Problem> {
    respond(|request| async move {
        let all = whosent_identity::machines::list(request.ledger(), &request.viewer().await?).await?;
        let shown = |machine: whosent_identity::machines::Machine| Machine {
            system: machine.system,
            source: machine.source,
            person: machine.person,
            contact: machine.contact.map(|contact| (crate::time::day_in_words(contact.day), contact.client)),
            is_silent: machine.is_silent,
        };
        let mut all = Vec::from_iter(all.into_iter().map(shown));
        let words =
            |one: &Machine| format!("{} {} {}", one.person.as_deref().unwrap_or_default(), one.system, one.source);
        let paging = Paging::cut(&mut all, "machine", query.as_deref(), words);
        Ok((all, paging))
    })
    .await
}
