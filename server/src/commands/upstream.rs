use std::path::PathBuf;

use anyhow::Result;
use whosent_identity::{Authority, Resource};
use whosent_ledger::{Credential, GatewayRules, Ledger, Target, Upstream, Viewer};

use super::{read_text, say};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Put a tool server behind the gateway, and print the URL that agents use. Adding it again replaces it
    Add(Box<Add>),
    /// Take it away
    Remove {
        name: String,
        #[arg(long)]
        system: String,
    },
    /// Print each upstream's URL at the gateway, and what it is
    List,
    /// Set a system's rules. One that is left out is switched off
    Rules {
        #[arg(long)]
        system: String,
        /// Refuse a call that no directive covers, rather than run and flag it
        #[arg(long)]
        refuse_undirected: bool,
        /// Let people direct only the agents that were added with `agent add`
        #[arg(long)]
        registered_agents_only: bool,
    },
}

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("target").required(true))]
pub struct Add {
    name: String,
    #[arg(long)]
    system: String,
    /// An MCP server on Streamable HTTP
    #[arg(long, value_name = "URL", group = "target")]
    mcp: Option<String>,
    /// HTTP tools for function calls, each of which takes a POST at URL/TOOL
    #[arg(long, value_name = "URL", group = "target")]
    functions: Option<String>,
    /// A program that speaks MCP on standard input and output
    #[arg(last = true, group = "target")]
    command: Vec<String>,
    /// A tool that the consent page offers
    #[arg(long = "tool", value_name = "NAME")]
    tools: Vec<String>,
    /// The argument that says what a call acts on
    #[arg(long, value_name = "NAME")]
    resource_argument: Option<String>,
    /// How long a call may take
    #[arg(long, value_name = "SECONDS", default_value_t = Upstream::DEFAULT_TIMEOUT_SECONDS)]
    timeout: u64,
    /// A file with a credential to store, and to send in place of a fresh token
    #[arg(long, value_name = "FILE", requires = "credential_name")]
    credential_file: Option<PathBuf>,
    /// The header that takes it, or for a command the environment variable
    #[arg(long, value_name = "NAME", requires = "credential_file")]
    credential_name: Option<String>,
    /// Get the tool's token by an exchange at this issuer
    #[arg(long, value_name = "ISSUER", conflicts_with = "credential_file")]
    exchange_at: Option<String>,
    /// The audience to ask for there [default: the URL, as the resource]
    #[arg(long, requires = "exchange_at")]
    audience: Option<String>,
    /// The scope to ask for there
    #[arg(long, requires = "exchange_at")]
    scope: Option<String>,
}

impl Command {
    pub async fn run(self, ledger: &Ledger, authority: &Authority) -> Result<()> {
        let operator = Viewer::operator();
        let url = |one: &Upstream| {
            authority.url_of(&Resource { system: one.system.clone(), upstream: Some(one.name.clone()) })
        };
        match self {
            Self::Add(add) => {
                let upstream = add.into_upstream()?;
                ledger.put_upstream(&operator, &upstream).await?;
                say(url(&upstream))
            }
            Self::Remove { name, system } => {
                Ok(ledger.remove_setting::<Upstream>(&operator, &Upstream::key_of(&system, &name)).await?)
            }
            Self::List => {
                let all = ledger.settings::<Upstream>().await?;
                all.iter().try_for_each(|upstream| say(format!("{}\t{}", url(upstream), upstream.terms().join("; "))))
            }
            Self::Rules { system, refuse_undirected, registered_agents_only } => {
                let rules = GatewayRules { system, refuses_undirected: refuse_undirected, registered_agents_only };
                Ok(ledger.put_setting(&operator, &rules).await?)
            }
        }
    }
}

impl Add {
    fn into_upstream(self) -> Result<Upstream> {
        let credential = match (self.credential_name.zip(self.credential_file), self.exchange_at) {
            (Some((name, file)), _) => Credential::Stored { name, value: read_text(&file)? },
            (None, Some(issuer)) => Credential::Exchanged { issuer, audience: self.audience, scope: self.scope },
            (None, None) => Credential::Fresh,
        };
        Ok(Upstream {
            system: self.system,
            name: self.name,
            target: self
                .mcp
                .map(Target::Mcp)
                .or(self.functions.map(Target::Functions))
                .unwrap_or(Target::Command(self.command)),
            credential,
            tools: self.tools,
            resource_argument: self.resource_argument,
            timeout_seconds: self.timeout,
        })
    }
}
