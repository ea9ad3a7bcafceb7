//! The first page: every log that the reader may open.

use leptos::server;
use serde::{Deserialize, Serialize};
use whosent_evidence::{Period, Timestamp};
#[cfg(feature = "ssr")]
use whosent_governance::declarations;
#[cfg(feature = "ssr")]
use whosent_governance::read::access;
#[cfg(feature = "ssr")]
use whosent_identity::accounts::approvals;
#[cfg(feature = "ssr")]
use whosent_identity::accounts::provided;
#[cfg(feature = "ssr")]
use whosent_identity::systems;

use super::paging::Paging;
use crate::Problem;
#[cfg(feature = "ssr")]
use crate::server::respond;

#[derive(Clone, Serialize, Deserialize)]
pub struct SystemRow {
    pub name: String,
    pub title: String,
    pub size: u64,
    pub last_recorded: Timestamp,
    pub periods: Vec<Period>,
    /// The declared role and risk class, its leading article, and whether that binds. `None` for Whosent's own log.
    pub declared: Option<[String; 3]>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct SystemList {
    pub systems: Vec<SystemRow>,
    pub paging: Option<Paging>,
    /// Whether the reader is to add the first system.
    pub is_new: bool,
    /// How many requests the reader may approve.
    pub approvals: usize,
    /// Those that would give roles, and that the reader's provider did not send.
    pub missing_claims: Vec<String>,
}

#[server(endpoint = "systems")]
pub async fn load_systems(query: Option<String>) -> Result<SystemList, Problem> {
    respond(|request| async move {
        let ledger = request.ledger();
        let by = request.viewer().await?;
        let mut listed = Vec::new();
        let mut readers = access::readers(ledger, &by).await?;
        let admin_logs =
            Vec::from_iter(readers.extract_if(.., |reader| whosent_log::is_admin_log(&reader.head().name)));
        let text_of = |reader: &whosent_governance::Reader| format!("{} {}", reader.head().name, reader.head().title);
        let paging = Paging::cut(&mut readers, "system", query.as_deref(), text_of);
        if paging.as_ref().is_none_or(|paging| paging.page == paging.pages && paging.sought.is_empty()) {
            readers.extend(admin_logs);
        }
        for reader in &readers {
            let head = reader.head();
            let declared = declarations::list(ledger, &by, &head.name)
                .await?
                .into_iter()
                .next()
                .map(|declared| declared.declaration);
            let english = whosent_report::Language::default();
            let class = declared.as_ref().map_or("Not declared".into(), |declared| {
                format!("{}. {}", english.role(declared), english.risk_class(declared))
            });
            let (article, binding) = english.headline(declared.as_ref(), ledger.now().utc().date_naive());
            let binding = binding.into_iter().next().map(|answer| answer.text).unwrap_or_default();
            listed.push(SystemRow {
                name: head.name.clone(),
                title: head.title.clone(),
                size: head.checkpoint.size,
                last_recorded: head.last_recorded,
                periods: reader.periods().into(),
                declared: (!whosent_log::is_admin_log(&head.name)).then_some([class, article, binding]),
            });
        }
        let is_approver = by.roles().iter().any(|held| held.role == whosent_identity::Role::Compliance);
        let awaited = if is_approver { approvals::awaited(ledger, &by).await? } else { Vec::new() };
        Ok(SystemList {
            systems: listed,
            paging,
            is_new: by.administers(None) && systems::administered(ledger, &by).await?.is_empty(),
            approvals: awaited.iter().filter(|one| one.may_decide).count(),
            missing_claims: provided::missing_claims(ledger, &by).await?,
        })
    })
    .await
}
