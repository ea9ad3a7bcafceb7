//! The tool servers behind the gateway.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use url::Url;
use whosent_log::{Error, Setting, names::checked_name};
use whosent_tokens::directive;

use super::{Administered, allowance::Allowance, issuer::Issuer, require};
use crate::viewer::Viewer;

const MAX_TOOL_BYTES: usize = 128;
const MAX_TIMEOUT_SECONDS: u64 = 3600;

/// A tool server behind the gateway.
#[derive(Clone, Serialize, Deserialize)]
pub struct Upstream {
    pub system: String,
    pub name: String,
    pub target: Target,
    pub credential: Credential,
    /// What the consent page offers, beside the tools that the upstream lists itself.
    pub tools: Vec<String>,
    /// The argument whose value says what a call acts on.
    pub resource_argument: Option<String>,
    /// For the tools that have their own.
    #[serde(default)]
    pub resource_arguments: BTreeMap<String, Vec<String>>,
    pub timeout_seconds: u64,
    /// Who may use it, beside the system's members.
    #[serde(default)]
    pub allowances: Vec<Allowance>,
    /// Whether its command may run where it could read Whosent's keys.
    #[serde(default)]
    pub is_unsandboxed: bool,
    /// The folders within which a client's roots may lie, in place of those that the command's arguments name.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub roots_within: Vec<String>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Target {
    /// The URL of an MCP server on Streamable HTTP.
    Mcp(String),
    /// A URL under which each tool takes a POST at its own name.
    Functions(String),
    /// A program that speaks MCP on standard input and output, and its arguments.
    Command(Vec<String>),
}

/// What the upstream is sent in place of the agent's token.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Credential {
    /// A token that Whosent signs for this one request.
    Fresh,
    /// A header, or for a command an environment variable.
    Stored { name: String, value: String },
    /// A token for which the gateway exchanges the agent's at that issuer. With no audience, the URL is the `resource`.
    Exchanged { issuer: String, audience: Option<String>, scope: Option<String> },
}

impl Upstream {
    pub const DEFAULT_TIMEOUT_SECONDS: u64 = 60;

    /// One for the system's members, which is sent a fresh token.
    pub fn new(system: &str, name: &str, target: Target) -> Self {
        Self {
            system: system.into(),
            name: name.into(),
            target,
            credential: Credential::Fresh,
            tools: Vec::new(),
            resource_argument: None,
            resource_arguments: BTreeMap::new(),
            timeout_seconds: Self::DEFAULT_TIMEOUT_SECONDS,
            allowances: Vec::new(),
            is_unsandboxed: false,
            roots_within: Vec::new(),
        }
    }

    /// Fails if it names an issuer that is not among these. A rule of claims that names none gets the one that is meant.
    pub fn with_issuers(mut self, issuers: &[Issuer]) -> Result<Self, Error> {
        if let Credential::Exchanged { issuer, .. } = &self.credential
            && issuers.iter().all(|known| known.name != *issuer)
        {
            return Err(Error::Invalid(format!("there is no issuer named {issuer:.80}")));
        }
        self.allowances.iter_mut().try_for_each(|allowance| allowance.name_issuer(issuers))?;
        Ok(self)
    }

    /// The credential that `old` has stored. Another URL does not get it, or an admin could have it sent there.
    pub fn stored_credential_of(&self, old: Self) -> Result<Option<String>, Error> {
        let is_same_place = self.url() == old.url();
        let Credential::Stored { value, .. } = old.credential else { return Ok(None) };
        require(is_same_place, "give the credential again, since the URL has changed").map(|()| Some(value))
    }

    /// Takes `NAME` for every tool, or `TOOL=NAME,NAME` for one.
    pub fn add_resource_argument(&mut self, text: &str) -> Result<(), Error> {
        let form = "a resource argument is NAME for every tool, or TOOL=NAME,NAME for one, and each is given once";
        let Some((tool, names)) = text.split_once('=') else {
            let name = text.trim();
            let is_first = self.resource_argument.replace(name.into()).is_none();
            return require(is_first && !name.is_empty() && !name.contains(','), form);
        };
        let names: Vec<String> = names.split(',').map(|name| name.trim().into()).collect();
        require(names.iter().all(|name| !name.is_empty()), form)?;
        require(self.resource_arguments.insert(checked_tool(tool.trim())?.into(), names).is_none(), form)
    }

    /// What those arguments say that a call acts on. One that cannot be read stands for the whole upstream.
    pub fn resources_in(&self, tool: &str, arguments: &Value) -> Vec<String> {
        let names = self.resource_arguments.get(tool).map_or(self.resource_argument.as_slice(), Vec::as_slice);
        let resources = |name: &String| match directive::argument(arguments, name) {
            Some(values) => values.iter().map(|value| format!("{}/{value}", self.name)).collect(),
            None => vec![self.name.clone()],
        };
        names.iter().filter(|name| directive::spellings(arguments, name) > 0).flat_map(resources).collect()
    }

    pub fn key_of(system: &str, name: &str) -> String {
        format!("{system}/{name}")
    }

    pub fn url(&self) -> Option<&str> {
        match &self.target {
            Target::Mcp(url) | Target::Functions(url) => Some(url),
            Target::Command(_) => None,
        }
    }

    /// What it is and what it is sent, a line each.
    pub fn terms(&self) -> Vec<String> {
        let target = match &self.target {
            Target::Mcp(url) => format!("MCP at {url}"),
            Target::Functions(url) => format!("functions under {url}"),
            Target::Command(words) => format!("the command {}", words.join(" ")),
        };
        let credential = match &self.credential {
            Credential::Fresh => self.url().map(|_| "is sent a fresh token".into()),
            Credential::Stored { name, .. } => Some(format!("is sent a stored credential in {name}")),
            Credential::Exchanged { issuer, .. } => Some(format!("is sent a token exchanged at {issuer}")),
        };
        let tools = (!self.tools.is_empty()).then(|| format!("offers {}", self.tools.join(", ")));
        let resource = self.resource_argument.as_ref().map(|name| format!("its argument {name} names the resource"));
        let timeout = format!("has {} seconds to answer", self.timeout_seconds);
        let own_resources = self
            .resource_arguments
            .iter()
            .map(|(tool, names)| format!("the resources of {tool} are named by {}", names.join(" and ")));
        let allowed = self.allowances.iter().map(|allowance| format!(", and {allowance}"));
        let users = format!("is for the system's members{}", allowed.collect::<String>());
        let unsandboxed = self.is_unsandboxed.then(|| "runs outside the sandbox, and can read Whosent's keys".into());
        let roots =
            (!self.roots_within.is_empty()).then(|| format!("takes roots within {}", self.roots_within.join(", ")));
        let first = [Some(target), unsandboxed, roots, Some(users), credential, tools, resource].into_iter().flatten();
        first.chain(own_resources).chain([timeout]).collect()
    }
}

impl Setting for Upstream {
    const KIND: &str = "upstream";

    fn key(&self) -> String {
        Self::key_of(&self.system, &self.name)
    }
}

impl Administered for Upstream {
    fn system(&self) -> Option<&str> {
        Some(&self.system)
    }

    fn check(&self, by: &Viewer, others: &[Self]) -> Result<(), Error> {
        checked_name("upstream", &self.name)?;
        self.tools.iter().try_for_each(|tool| checked_tool(tool).map(drop))?;
        require((1..=MAX_TIMEOUT_SECONDS).contains(&self.timeout_seconds), "the timeout is 1 to 3600 seconds")?;
        match (&self.target, &self.credential) {
            // The program would run on the server, as its user.
            (Target::Command(_), _) if !by.is_operator() => {
                Err(Error::Forbidden("a command can be added only at the command line".into()))
            }
            (Target::Command(words), _) if words.is_empty() => Err(Error::Invalid("the command is empty".into())),
            (Target::Command(_), Credential::Exchanged { .. }) => {
                Err(Error::Invalid("a command takes no token".into()))
            }
            // The exchange would be made with the installation's client secret, for any audience that is typed here.
            (_, Credential::Exchanged { .. }) => by.require_installation_admin(),
            (_, Credential::Stored { name, value }) => require(is_sendable(name, value), UNSENDABLE),
            // The tool would take this system's tokens, and the other system's log would show nothing.
            (_, Credential::Fresh)
                if self.url().is_some()
                    && others.iter().any(|other| other.system != self.system && other.url() == self.url()) =>
            {
                by.require_installation_admin()
            }
            (_, Credential::Fresh) => Ok(()),
        }?;
        let is_plain = |url: Url| {
            ["http", "https"].contains(&url.scheme()) && url.username().is_empty() && url.password().is_none()
        };
        require(
            self.url().is_none_or(|url| Url::parse(url).is_ok_and(is_plain)),
            "an upstream's URL starts with http:// or https://, and holds no password",
        )
    }

    fn describe(&self) -> String {
        format!("{} of {}: {}", self.name, self.system, self.terms().join("; "))
    }
}

const UNSENDABLE: &str = "a credential's name has letters, digits, hyphens and underscores, and its value is one line";

fn is_sendable(name: &str, value: &str) -> bool {
    let is_name = !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
    is_name && !value.is_empty() && !value.contains(char::is_control)
}

/// A tool's name as a directive holds it. It must fit into an OAuth scope.
pub fn checked_tool(name: &str) -> Result<&str, Error> {
    let fits = (1..=MAX_TOOL_BYTES).contains(&name.len())
        && name.bytes().all(|byte| byte.is_ascii_graphic() && !b"\"\\*".contains(&byte));
    fits.then_some(name).ok_or_else(|| {
        Error::Invalid(format!("\"{name:.80}\" is not a tool's name: up to 128 ASCII signs, with no space, quote or *"))
    })
}
