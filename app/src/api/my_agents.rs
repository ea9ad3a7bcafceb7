//! What the reader has authorised, and what agents did in their name. It needs no role.

use leptos::server;
use serde::{Deserialize, Serialize};
use whosent_analysis::Record;
use whosent_evidence::{Attribution, Timestamp};
#[cfg(feature = "ssr")]
use whosent_governance::opening;
#[cfg(feature = "ssr")]
use whosent_governance::persons::lookups;
#[cfg(feature = "ssr")]
use whosent_governance::read::access;
#[cfg(feature = "ssr")]
use whosent_log::delegation::directives;
use whosent_tokens::directive::Permission;

use crate::Problem;
#[cfg(feature = "ssr")]
use crate::server::respond;

#[derive(Clone, Serialize, Deserialize)]
pub struct MyAgents {
    pub directives: Vec<DirectiveRow>,
    pub machines: Vec<Machine>,
    pub actions: Vec<Actions>,
    /// When someone looked at them, and for what. Newest first.
    pub openings: Vec<(Timestamp, String)>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct DirectiveRow {
    pub system: String,
    pub index: u64,
    pub agent: String,
    pub upstream: Option<String>,
    pub permissions: Vec<Permission>,
    pub attribution: Attribution,
    pub is_in_force: bool,
    pub is_revoked: bool,
    pub end: Timestamp,
}

/// One that `whosent connect` gave a key.
#[derive(Clone, Serialize, Deserialize)]
pub struct Machine {
    pub system: String,
    pub name: String,
    pub connected: Timestamp,
    pub is_revoked: bool,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Actions {
    pub system: String,
    pub title: String,
    pub records: Vec<Record>,
    pub next: Option<String>,
}

/// `cursor` is a place in the list of `system`.
#[server(endpoint = "my-agents")]
pub async fn load_mine(system: Option<String>, cursor: Option<String>) -> Result<MyAgents, Problem> {
    const PAGE: u64 = 25;
    respond(|request| async move {
        let ledger = request.ledger();
        let viewer = request.viewer().await?;
        let directives = directives::own(ledger, viewer.actor()).await?.into_iter().map(|given| DirectiveRow {
            is_in_force: given.is_in_force(ledger.now()),
            is_revoked: given.revoked.is_some(),
            end: given.revoked.unwrap_or(given.directive.until),
            system: given.system,
            index: given.index,
            agent: given.directive.agent,
            upstream: given.directive.upstream,
            permissions: given.directive.permissions,
            attribution: given.attribution,
        });
        let openings = opening::own_openings(ledger, &viewer).await?.into_iter().map(|one| {
            let how = if one.broke_glass { "in an emergency, before approval" } else { "with approval" };
            (
                one.time,
                format!(
                    "The detail of {} in {} was read, {how}. Reason: {}.",
                    crate::words::counted(one.records, "record"),
                    one.system,
                    one.reason
                ),
            )
        });
        let lookups = lookups::own(ledger, &viewer).await?.into_iter();
        let lookups = lookups.map(|one| (one.time, format!("In {}: {}.", one.system, one.purpose.told_to_person())));
        let machines = whosent_identity::sources::own_machines(ledger, &viewer).await?.into_iter();
        let machines = machines.map(|(system, key)| Machine {
            system,
            name: key.name,
            connected: key.created,
            is_revoked: key.revoked,
        });
        let mut mine = MyAgents {
            machines: machines.collect(),
            directives: directives.collect(),
            actions: Vec::new(),
            openings: openings.chain(lookups).collect(),
        };
        mine.openings.sort_by(|one, other| other.cmp(one));
        for own in access::own_actions(ledger, &viewer).await? {
            let (name, title) = own.system();
            let after = cursor.as_deref().filter(|_| system.as_deref() == Some(name)).map(str::parse).transpose()?;
            let page = own.list(after, PAGE).await?;
            let records = page.records.into_iter().map(whosent_governance::Readable::into_record).collect();
            mine.actions.push(Actions {
                system: name.into(),
                title: title.into(),
                records,
                next: page.next.map(|next| next.to_string()),
            });
        }
        Ok(mine)
    })
    .await
}

#[server(endpoint = "revoke-directive")]
pub async fn revoke_directive(system: String, index: u64) -> Result<(), Problem> {
    respond(|request| async move {
        Ok(directives::revoke(request.ledger(), request.viewer().await?.actor(), &system, index).await?)
    })
    .await
}
