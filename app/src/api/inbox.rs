//! What waits for the reader.

use leptos::server;
use serde::{Deserialize, Serialize};
use whosent_evidence::Timestamp;
#[cfg(feature = "ssr")]
use whosent_service::{
    inbox::{self, Task},
    messages::Link,
};

use super::paging::Paging;
use crate::Problem;
#[cfg(feature = "ssr")]
use crate::server::{path_of, respond};

#[derive(Clone, Serialize, Deserialize)]
pub struct TaskRow {
    pub system: Option<String>,
    pub text: String,
    pub href: String,
    /// With the seconds until then, which are negative once it is overdue.
    pub due: Option<(Timestamp, i64)>,
}

#[cfg(feature = "ssr")]
impl TaskRow {
    pub fn of(Task { system, matter, text, due }: Task, now: Timestamp) -> Self {
        let href = path_of(system.as_deref(), Link::Matter(matter));
        Self { system, text, href, due: due.map(|due| (due, (due.utc() - now.utc()).num_seconds())) }
    }
}

#[server(endpoint = "inbox")]
pub async fn load_inbox(query: Option<String>) -> Result<(Vec<TaskRow>, Option<Paging>), Problem> {
    respond(|request| async move {
        let mut tasks = inbox::all(request.ledger(), &request.viewer().await?).await?;
        let text_of = |task: &Task| format!("{} {}", task.text, task.system.as_deref().unwrap_or_default());
        let paging = Paging::cut(&mut tasks, "task", query.as_deref(), text_of);
        Ok((tasks.into_iter().map(|task| TaskRow::of(task, request.ledger().now())).collect(), paging))
    })
    .await
}
