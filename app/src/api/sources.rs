//! What each source sent that was not understood, and so is in no record.

use leptos::server;
use serde::{Deserialize, Serialize};
use whosent_evidence::Timestamp;

use crate::Problem;
#[cfg(feature = "ssr")]
use crate::server::respond;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Source {
    pub name: String,
    pub last_recorded: Option<Timestamp>,
    pub unread: Vec<Unread>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Unread {
    pub what: String,
    pub count: u64,
    pub last: Timestamp,
}

#[server(endpoint = "sources")]
pub async fn load_sources(system: String) -> Result<Vec<Source>, Problem> {
    respond(|request| async move {
        let reader = request.reader(&system).await?;
        let mut sources = std::collections::BTreeMap::<String, Source>::new();
        for arrivals in reader.arrivals().await? {
            sources.entry(arrivals.source).or_default().last_recorded = Some(arrivals.last);
        }
        for whosent_log::Unread { source, what, count, last } in reader.unread().await? {
            sources.entry(source).or_default().unread.push(Unread { what, count, last });
        }
        Ok(sources.into_iter().map(|(name, source)| Source { name, ..source }).collect())
    })
    .await
}
