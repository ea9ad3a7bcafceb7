//! One session: its agents, a page of its timeline, and the holes in its record.

pub mod agent;
pub mod audit;
#[cfg(feature = "ssr")]
mod select;
pub mod timeline;

use leptos::server;
use serde::{Deserialize, Serialize};
use whosent_evidence::{Period, Person, Timestamp};
#[cfg(feature = "ssr")]
use whosent_governance::grants;

#[cfg(feature = "ssr")]
use crate::server::respond;
use crate::{Problem, links::Place};

/// The value has one page of the timeline, so its size does not grow with the session.
#[derive(Clone, Serialize, Deserialize)]
pub struct SessionDetails {
    /// With the session, and no other term.
    pub place: Place,
    pub periods: Vec<Period>,
    pub may_export: bool,
    pub responds: bool,
    pub has_grant: bool,
    pub is_text_closed: bool,
    pub persons: Vec<Person>,
    /// The pseudonyms of the first people whom it affects.
    pub about: Vec<String>,
    pub start: Option<Timestamp>,
    pub actions: u64,
    pub trouble: Trouble,
    pub findings: Vec<audit::Finding>,
    pub lacks_prompt: bool,
    /// Whether some of it lies outside the reader's periods.
    pub is_partly_withheld: bool,
    pub tree: Vec<agent::Node>,
    pub agents: u64,
    pub chosen: Option<agent::AgentDetails>,
    pub timeline: timeline::Timeline,
    /// Set if all of this is about one stretch of a long session.
    pub part: Option<Part>,
}

/// How many of the actions were each of these.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Trouble {
    pub unauthorised: u64,
    pub denied: u64,
    /// In another way than by a denial.
    pub failed: u64,
    pub without_outcome: u64,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Part {
    /// In the whole session.
    pub records: u64,
    pub first: u64,
    pub is_start: bool,
    pub next: Option<u64>,
}

#[server(endpoint = "session")]
pub async fn load_session(system: String, query: Option<String>) -> Result<SessionDetails, Problem> {
    use whosent_governance::{SessionPart, Stretch};

    respond(|request| async move {
        let (reader, query) =
            request.reader_and_query(&system, query, &["node", "page", "at", "start", "before"]).await?;
        let id = query.filter.session.as_deref().ok_or_else(|| Problem::new(400, "name a session"))?;
        let index = |name: &str| query.value(name).and_then(|index| index.parse().ok());
        let at = index("at");
        let before = query.value("before").map(|end| end.parse().map_or(Stretch::Last, Stretch::Before));
        let stretch = index("start").or(at).map(Stretch::From).or(before);
        let (session, part) = reader.session(id, stretch.unwrap_or(Stretch::First)).await?;
        let node = query.number("node")?.map(|node| node as usize);
        if node.is_some_and(|node| node >= session.agents.len()) {
            return Err(Problem::new(404, "the session has no such agent"));
        }

        let by = request.viewer().await?;
        let mut has_grant = false;
        if by.responds_in(&system) {
            let grants = grants::list(request.ledger(), &by, &system).await?;
            has_grant = grants.iter().any(|(_, grant)| {
                by.name() == Some(&grant.holder)
                    && grant.state(request.ledger().now()) == whosent_governance::GrantState::Active
            });
        }
        Ok(SessionDetails {
            place: Place::of(&system).with("session", id),
            periods: reader.periods().into(),
            may_export: reader.may_export(),
            responds: by.responds_in(&system),
            has_grant,
            is_text_closed: select::is_text_closed(&session),
            persons: select::persons(&session),
            about: select::affected(&session),
            start: session.steps.first().and_then(|step| step.time),
            actions: session.steps.iter().filter(|step| step.is_action()).count() as u64,
            trouble: select::trouble(&session),
            findings: select::findings(&session),
            lacks_prompt: session.lacks_prompt(),
            is_partly_withheld: reader.withholds_some_of_session(id).await?,
            tree: select::tree(&session),
            agents: session.agents.len() as u64,
            chosen: node.map(|node| select::dossier(&session, node)),
            timeline: select::timeline(&session, node, query.number("page")?, at),
            part: part.map(|SessionPart { records, first, is_start, next }| Part { records, first, is_start, next }),
        })
    })
    .await
}
