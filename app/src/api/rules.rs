//! A team's own rules for findings.

use leptos::server;
use serde::{Deserialize, Serialize};
#[cfg(feature = "ssr")]
use whosent_governance::findings::rules::{self, TeamRule};

use crate::Problem;
#[cfg(feature = "ssr")]
use crate::server::respond;

#[derive(Clone, Serialize, Deserialize)]
pub struct Rules {
    pub all: Vec<RuleRow>,
    pub may_change: bool,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct RuleRow {
    pub name: String,
    pub pairs: Vec<(String, String)>,
    pub threshold: u64,
}

#[cfg(feature = "ssr")]
impl Rules {
    pub async fn of(request: &crate::server::Request, system: &str) -> Result<Self, Problem> {
        let all = rules::list(&request.reader(system).await?).await?.into_iter();
        Ok(Self {
            all: all.map(|TeamRule { name, pairs, threshold, .. }| RuleRow { name, pairs, threshold }).collect(),
            may_change: request.viewer().await?.keeps_incidents(system),
        })
    }
}

/// The period of `query` is left out, since a rule looks at new records.
#[server(endpoint = "add-rule")]
pub async fn add_rule(
    system: String,
    query: Option<String>,
    name: Option<String>,
    threshold: u64,
) -> Result<(), Problem> {
    respond(|request| async move {
        let by = request.viewer().await?;
        let query = whosent_service::Query::parse(&query.unwrap_or_default(), request.zone(), &["system"])?;
        let pairs = query.pairs().iter().filter(|(name, _)| !["system", "from", "to", "zone"].contains(&name.as_str()));
        let rule = TeamRule { system, name: name.unwrap_or_default(), pairs: pairs.cloned().collect(), threshold };
        Ok(rules::add(request.ledger(), &by, rule).await?)
    })
    .await
}

#[server(endpoint = "remove-rule")]
pub async fn remove_rule(system: String, name: String) -> Result<(), Problem> {
    respond(
        |request| async move { Ok(rules::remove(request.ledger(), &request.viewer().await?, &system, &name).await?) },
    )
    .await
}
