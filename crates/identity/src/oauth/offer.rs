//! What the consent page offers a person: only the tools that they may use.

use std::collections::BTreeMap;

use url::Url;
use whosent_evidence::Person;
use whosent_log::delegation::directives;
use whosent_tokens::directive::Permission;

use super::AuthorizationRequest;
use crate::{
    Authority, Catalogue, Error, ToolAccess, Upstream, Viewer, checked_tool, internal,
    settings::{self, catalogue, rules},
    tool_access,
};

/// What the consent page shows.
pub struct Offer {
    pub agent: String,
    /// Whether an admin registered it. Otherwise its name is its own word.
    pub is_registered: bool,
    pub system_title: String,
    pub upstream: Option<String>,
    pub tools: BTreeMap<String, OfferedTool>,
    /// Whether the person may also name a tool that is not listed.
    pub takes_other_tools: bool,
    pub returns_to: String,
    pub allows_undirected: bool,
}

#[derive(Clone, Debug, Default)]
pub struct OfferedTool {
    /// Whether the agent asks for it.
    pub is_asked: bool,
    /// These two are the upstream's word.
    pub description: Option<String>,
    pub is_read_only: Option<bool>,
}

/// The upstreams that an agent asks for and a person may use.
pub(super) struct Choices {
    upstreams: Vec<(Upstream, ToolAccess)>,
    /// A registered agent also has tools that the gateway does not see, and reports their calls itself.
    has_own_tools: bool,
}

impl Authority {
    /// `query` is that of the URL to which the agent's application sent the person.
    pub async fn offer(&self, by: &Viewer, query: &str) -> Result<Offer, Error> {
        let request = self.authorization_request(query).await?;
        let choices = self.choices_of(&by.person().ok_or(whosent_log::Error::Unauthenticated)?, &request).await?;
        let mut tools = BTreeMap::<String, OfferedTool>::new();
        for (upstream, reach) in &choices.upstreams {
            let offered = offered_by(upstream, catalogue::of_upstream(&self.ledger, upstream).await?);
            for (name, tool) in offered.into_iter().filter(|(name, _)| reach.includes(name)) {
                // One tick covers that name at every upstream, so no one upstream's word on it holds.
                tools.entry(name).and_modify(|known| *known = OfferedTool::default()).or_insert(tool);
            }
            if let ToolAccess::Only(names) = reach {
                names.iter().for_each(|name| _ = tools.entry(name.clone()).or_default());
            }
        }
        for asked in request.tools.iter().filter(|tool| choices.includes(tool)) {
            tools.entry(asked.clone()).or_default().is_asked = true;
        }
        let system = &request.resource.system;
        let returns = Url::parse(&request.redirect_uri).map_err(internal)?;
        Ok(Offer {
            is_registered: request.client.system.is_some(),
            agent: request.client.id,
            system_title: directives::directable_system(&self.ledger, system).await?.0,
            tools,
            takes_other_tools: choices.includes_any_name(),
            returns_to: format!("{}://{}", returns.scheme(), returns.host_str().unwrap_or_default()),
            allows_undirected: rules::of_system(&self.ledger, system).await?.allows_undirected,
            upstream: request.resource.upstream,
        })
    }

    /// Those whose tools [`Self::offer`] would list.
    pub async fn offered_upstreams(&self, by: &Viewer, query: &str) -> Result<Vec<Upstream>, Error> {
        let request = self.authorization_request(query).await?;
        let choices = self.choices_of(&by.person().ok_or(whosent_log::Error::Unauthenticated)?, &request).await?;
        Ok(choices.upstreams.into_iter().map(|(upstream, _)| upstream).collect())
    }

    pub(super) async fn choices_of(&self, person: &Person, request: &AuthorizationRequest) -> Result<Choices, Error> {
        let resource = &request.resource;
        let mut asked = settings::all::<Upstream>(&self.ledger).await?;
        asked.retain(|one| one.system == resource.system && resource.upstream.iter().all(|name| *name == one.name));
        let mut upstreams = Vec::new();
        for upstream in asked {
            let reach = tool_access::of_person(&self.ledger, &upstream, person).await?;
            upstreams.extend((reach != ToolAccess::NONE).then_some((upstream, reach)));
        }
        let has_own_tools = request.client.system.is_some() && resource.upstream.is_none();
        if upstreams.is_empty() && !has_own_tools {
            let problem =
                "you may not use these tools; ask an admin to make you a member of the system, or to allow you";
            return Err(whosent_log::Error::Forbidden(problem.into()).into());
        }
        Ok(Choices { upstreams, has_own_tools })
    }
}

impl Choices {
    pub fn require_all(&self, permissions: &[Permission]) -> Result<(), Error> {
        match permissions.iter().find(|permission| !self.includes(&permission.tool)) {
            Some(Permission { tool, .. }) => {
                Err(whosent_log::Error::Forbidden(format!("you may not use {tool:.128}")).into())
            }
            None => Ok(()),
        }
    }

    fn includes(&self, tool: &str) -> bool {
        self.has_own_tools || self.upstreams.iter().any(|(_, reach)| reach.includes(tool))
    }

    fn includes_any_name(&self) -> bool {
        self.has_own_tools || self.upstreams.iter().any(|(_, reach)| *reach == ToolAccess::All)
    }
}

/// Reading a resource and getting a prompt are judged as tools with the names of their methods.
fn offered_by(upstream: &Upstream, catalogue: Catalogue) -> BTreeMap<String, OfferedTool> {
    let described = |text: String, is_read_only| OfferedTool {
        is_asked: false,
        description: Some(text).filter(|text| !text.is_empty()),
        is_read_only,
    };
    let mut tools: BTreeMap<_, _> = upstream.tools.iter().map(|name| (name.clone(), OfferedTool::default())).collect();
    let listed = catalogue.tools.into_iter().filter(|(name, tool)| tool.is_listed && checked_tool(name).is_ok());
    tools.extend(listed.map(|(name, tool)| (name, described(tool.description, tool.is_read_only))));
    if catalogue.has_resources {
        tools.insert("resources/read".into(), described("Reads its resources, such as files and pages.".into(), None));
    }
    let prompts = catalogue.prompts.into_iter().filter(|(_, prompt)| prompt.is_listed).map(|(name, _)| name);
    if let names @ [_, ..] = prompts.collect::<Vec<_>>().as_slice() {
        tools.insert("prompts/get".into(), described(format!("Gets its prompts: {:.300}.", names.join(", ")), None));
    }
    tools
}
