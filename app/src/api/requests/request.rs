//! One data subject request: its clock, what is left to do, its history and its reply.

use leptos::server;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString};
use whosent_evidence::Timestamp;
#[cfg(feature = "ssr")]
use whosent_governance::requests;

use super::RequestRow;
use crate::{Problem, links::Place};
#[cfg(feature = "ssr")]
use crate::{links::with_query, server::respond};

#[derive(Clone, Serialize, Deserialize)]
pub struct RequestDetails {
    pub listed: RequestRow,
    /// The page on which the person is erased or restricted.
    pub person_page: Option<String>,
    /// Each log that has the person, with their records there and how many those are.
    pub found: Vec<(Place, u64)>,
    pub unsettled: Vec<String>,
    pub confirmed_by: Option<String>,
    pub may_confirm: bool,
    pub may_extend: bool,
    pub handlers: Vec<String>,
    pub events: Vec<(Timestamp, String, String)>,
}

/// Which of the page's forms was sent.
#[derive(Clone, Copy, PartialEq, Display, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum RequestAction {
    Assign,
    Confirm,
    Extend,
    Note,
    Refuse,
    Close,
    Reopen,
}

#[server(endpoint = "subject-request")]
pub async fn load_request(index: String) -> Result<RequestDetails, Problem> {
    respond(|request| async move {
        let ledger = request.ledger();
        let by = request.viewer().await?;
        let number = index.parse().map_err(|_| Problem::new(404, "a request is named by its number"))?;
        let whosent_governance::Reply { request: asked, systems, unsettled, .. } =
            requests::reply(ledger, &by, number).await?;
        let found = systems.into_iter().map(|(person, _)| {
            (
                Place::of(&person.system).with_person("person", &person.query.subject, person.query.issuer.as_deref()),
                person.records,
            )
        });
        let person_page = asked.person.clone().map(|person| {
            let issuer = person.issuer.map(|issuer| ("issuer".into(), issuer));
            with_query("/people".into(), [("subject".into(), person.subject)].into_iter().chain(issuer))
        });
        Ok(RequestDetails {
            listed: RequestRow::of(number, &asked, ledger.now()),
            person_page,
            found: found.collect(),
            unsettled,
            may_confirm: requests::may_confirm_identity(ledger, &by, &asked).await?,
            may_extend: asked.extension.is_none() && !asked.is_overdue(ledger.now()),
            handlers: requests::handlers_of(ledger, &asked).await?,
            confirmed_by: asked.confirmed_by,
            events: asked.events.into_iter().map(|event| (event.time, event.by, event.text)).collect(),
        })
    })
    .await
}

#[server(endpoint = "take-request-step")]
pub async fn take_request_step(index: u64, step: Option<String>, text: Option<String>) -> Result<(), Problem> {
    use whosent_governance::RequestStep;
    respond(|request| async move {
        let by = request.viewer().await?;
        let text = text.unwrap_or_default();
        let step = match step.and_then(|word| word.parse().ok()) {
            Some(RequestAction::Assign) => RequestStep::Assign(text),
            Some(RequestAction::Confirm) => RequestStep::ConfirmIdentity(text),
            Some(RequestAction::Extend) => RequestStep::Extend(text),
            Some(RequestAction::Note) => RequestStep::Note(text),
            Some(RequestAction::Refuse) => RequestStep::Refuse(text),
            Some(RequestAction::Close) => RequestStep::Close,
            Some(RequestAction::Reopen) => RequestStep::Reopen,
            None => return Err(Problem::new(400, "there is no such step")),
        };
        Ok(requests::take_step(request.ledger(), &by, index, step).await?)
    })
    .await
}
