//! What an agent asks for, and the directive that the person gives it.

use leptos::server;
use serde::{Deserialize, Serialize};
use whosent_evidence::Timestamp;

use crate::Problem;
#[cfg(feature = "ssr")]
use crate::server::{filled, respond};

#[derive(Clone, Serialize, Deserialize)]
pub struct Offer {
    pub agent: String,
    pub is_registered: bool,
    pub system_title: String,
    pub upstream: Option<String>,
    pub tools: Vec<Tool>,
    pub takes_other_tools: bool,
    /// Why an upstream's tools are missing.
    pub problems: Vec<String>,
    pub returns_to: String,
    pub allows_undirected: bool,
    pub is_local_account: bool,
    pub suggested_end: Timestamp,
    pub most_days: i64,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Tool {
    pub name: String,
    pub is_asked: bool,
    pub description: Option<String>,
    pub is_read_only: Option<bool>,
}

/// One tool's line of the form.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Choice {
    /// Absent unless it is ticked, or typed in.
    pub tool: Option<String>,
    pub resource: Option<String>,
    /// `name=value|value; name=value`
    pub arguments: Option<String>,
}

#[server(endpoint = "offer")]
pub async fn load_offer(query: Option<String>) -> Result<Offer, Problem> {
    const SUGGESTED_HOURS: i64 = 8;
    respond(|request| async move {
        let by = request.viewer().await?;
        let query = query.unwrap_or_default();
        let problems = request.discover(request.authority().offered_upstreams(&by, &query).await?).await;
        let offer = request.authority().offer(&by, &query).await?;
        let issuer = by.person().and_then(|person| person.issuer);
        let tool = |(name, offered): (String, whosent_identity::OfferedTool)| Tool {
            name,
            is_asked: offered.is_asked,
            description: offered.description,
            is_read_only: offered.is_read_only,
        };
        let end = request.ledger().now().plus(chrono::TimeDelta::hours(SUGGESTED_HOURS)).utc().timestamp();
        Ok(Offer {
            agent: offer.agent,
            is_registered: offer.is_registered,
            system_title: offer.system_title,
            upstream: offer.upstream,
            tools: offer.tools.into_iter().map(tool).collect(),
            takes_other_tools: offer.takes_other_tools,
            problems,
            returns_to: offer.returns_to,
            allows_undirected: offer.allows_undirected,
            is_local_account: issuer.as_deref() == Some(request.ledger().installation()),
            suggested_end: Timestamp::from_micros((end - end % 60) * 1_000_000),
            most_days: whosent_identity::MAX_DIRECTIVE_DAYS,
        })
    })
    .await
}

#[server(endpoint = "consent")]
pub async fn give_consent(
    query: String,
    #[server(default)] choices: Vec<Choice>,
    until: String,
    zone: String,
) -> Result<String, Problem> {
    respond(|request| async move {
        let permissions = choices.into_iter().filter_map(|choice| choice.permission().transpose());
        let permissions: Vec<_> = permissions.collect::<Result<_, _>>()?;
        if permissions.is_empty() {
            return Err(Problem::new(400, "tick at least one tool, or decline"));
        }
        let until = whosent_governance::parse_time(&until, whosent_governance::parse_zone(&zone)?)?;
        let consent = whosent_identity::Consent { permissions, until };
        Ok(request.authority().consent(&request.viewer().await?, &query, consent, &request.browser()?).await?)
    })
    .await
}

#[server(endpoint = "decline")]
pub async fn decline_consent(query: String) -> Result<String, Problem> {
    respond(|request| async move {
        request.viewer().await?;
        Ok(request.authority().decline(&query).await?)
    })
    .await
}

#[cfg(feature = "ssr")]
impl Choice {
    fn permission(self) -> Result<Option<whosent_tokens::directive::Permission>, Problem> {
        let Some(tool) = filled(self.tool) else {
            // Dropping the limit would authorise more than the person meant.
            return match filled(self.resource).or(filled(self.arguments)) {
                Some(limit) => Err(Problem::new(
                    400,
                    format!("the limit {limit:.80} belongs to no tool; tick or name its tool, or delete it"),
                )),
                None => Ok(None),
            };
        };
        let mut arguments = std::collections::BTreeMap::new();
        for limit in self.arguments.iter().flat_map(|text| text.split(';')).filter(|limit| !limit.trim().is_empty()) {
            let sides = limit.split_once('=').map(|(name, values)| (name.trim().to_owned(), values));
            let sides = sides.filter(|(name, values)| {
                !name.is_empty() && !values.trim().is_empty() && !arguments.contains_key(name)
            });
            let problem = format!("write the arguments of {tool} as id=42|43; region=eu, with each name once");
            let (name, values) = sides.ok_or_else(|| Problem::new(400, problem))?;
            arguments.insert(name, values.split('|').map(|value| value.trim().to_owned()).collect());
        }
        Ok(Some(whosent_tokens::directive::Permission { tool, resource: filled(self.resource), arguments }))
    }
}
