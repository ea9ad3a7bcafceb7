use std::{num::NonZeroU32, path::PathBuf};

use anyhow::{Context, Result};
use whosent_gateway::{Gateway, discover, sandbox::Sandbox};
use whosent_identity::{
    Allowance, Allowed, Credential, Resource, Target, Upstream, Viewer, accounts,
    settings::{self, catalogue, rules},
};
use whosent_log::{GatewayRules, Ledger};

use super::{read_text, say, warn};
use crate::store::Store;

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
    /// Ask an upstream for its tools, record what has changed, and print them
    Tools {
        name: String,
        #[arg(long)]
        system: String,
    },
    /// Set a system's rules. One that is left out stays as it is
    Rules {
        #[arg(long)]
        system: String,
        /// Let a call that no directive covers run, and flag it. The system's pages then say so
        #[arg(long)]
        allow_undirected: bool,
        /// Refuse such a call, which is the default
        #[arg(long, conflicts_with = "allow_undirected")]
        refuse_undirected: bool,
        /// Let people direct only the agents that were added with `agent add`
        #[arg(long)]
        registered_agents_only: bool,
        /// Let them direct agents that registered themselves too, which is the default
        #[arg(long, conflicts_with = "registered_agents_only")]
        any_agent: bool,
        /// How many requests one person may send in a minute, over all their agents. At first it is 1200
        #[arg(long, value_name = "N")]
        requests_per_minute: Option<NonZeroU32>,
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
    /// Run the program outside the sandbox, where it can read Whosent's keys and every record
    #[arg(long, conflicts_with_all = ["mcp", "functions"])]
    no_sandbox: bool,
    /// A folder within which a client may choose the program's roots [default: the folders among its arguments]
    #[arg(long, value_name = "DIR", conflicts_with_all = ["mcp", "functions"], value_parser = existing_folder)]
    roots_within: Vec<String>,
    /// Who may use it beside the system's members: an account, CLAIM=VALUE, or agent:NAME for an agent that acts for
    /// nobody. Tools in brackets limit it, as in "groups=sales [read_record]"
    #[arg(long = "allow", value_name = "RULE")]
    allowances: Vec<Allowance>,
    /// A tool that the consent page offers, beside those that the upstream lists itself
    #[arg(long = "tool", value_name = "NAME")]
    tools: Vec<String>,
    /// The argument that says what a call acts on, or TOOL=NAME,NAME for those of one tool
    #[arg(long = "resource-argument", value_name = "NAME")]
    resource_arguments: Vec<String>,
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
    pub async fn run(self, ledger: &Ledger, store: &Store) -> Result<()> {
        let operator = Viewer::operator();
        let authority = store.authority(ledger)?;
        let sandbox = store.sandbox()?;
        let url = |one: &Upstream| {
            authority.url_of(&Resource { system: one.system.clone(), upstream: Some(one.name.clone()) })
        };
        match self {
            Self::Add(add) => {
                let upstream = add.into_upstream()?;
                if upstream.url().is_none() && !upstream.is_unsandboxed {
                    Sandbox::require_available()?;
                }
                settings::put_upstream(ledger, &operator, &upstream).await?;
                warn_of_unknown_accounts(ledger, &upstream).await?;
                say(url(&upstream))
            }
            Self::Remove { name, system } => {
                Ok(settings::remove::<Upstream>(ledger, &operator, &Upstream::key_of(&system, &name)).await?)
            }
            Self::List => {
                let all = settings::all::<Upstream>(ledger).await?;
                all.iter().try_for_each(|upstream| say(format!("{}\t{}", url(upstream), upstream.terms().join("; "))))
            }
            Self::Tools { name, system } => {
                let upstream = settings::find::<Upstream>(ledger, &Upstream::key_of(&system, &name)).await?;
                let upstream = upstream.with_context(|| format!("{system} has no upstream named {name}"))?;
                discover(&Gateway::new(sandbox), ledger, &authority, &upstream).await?;
                say_tools(ledger, &upstream).await
            }
            Self::Rules {
                system,
                allow_undirected,
                refuse_undirected,
                registered_agents_only,
                any_agent,
                requests_per_minute,
            } => {
                let before = rules::of_system(ledger, &system).await?;
                let rules = GatewayRules {
                    system,
                    allows_undirected: allow_undirected || (before.allows_undirected && !refuse_undirected),
                    registered_agents_only: registered_agents_only || (before.registered_agents_only && !any_agent),
                    requests_per_minute: requests_per_minute.or(before.requests_per_minute),
                };
                Ok(rules::put(ledger, &operator, &rules).await?)
            }
        }
    }
}

async fn say_tools(ledger: &Ledger, upstream: &Upstream) -> Result<()> {
    for (name, tool) in
        catalogue::of_upstream(ledger, upstream).await?.tools.into_iter().filter(|(_, tool)| tool.is_listed)
    {
        let effect = tool.is_read_only.map_or("unstated", |only| if only { "only reads" } else { "makes changes" });
        say(format!("{name}\t{effect}\t{}", Vec::from_iter(tool.description.split_whitespace()).join(" ")))?;
    }
    Ok(())
}

/// The account may be added later, and a mistyped name would otherwise go unnoticed.
async fn warn_of_unknown_accounts(ledger: &Ledger, upstream: &Upstream) -> Result<()> {
    let accounts = accounts::list(ledger, &Viewer::operator()).await?;
    for allowance in &upstream.allowances {
        if let Allowed::Account(name) = &allowance.who
            && accounts.iter().all(|account| account.name != *name)
        {
            warn(format!("there is no account named {name} yet; `whosent user list` prints their names"));
        }
    }
    Ok(())
}

impl Add {
    fn into_upstream(self) -> Result<Upstream> {
        let credential = match (self.credential_name.zip(self.credential_file), self.exchange_at) {
            (Some((name, file)), _) => Credential::Stored { name, value: read_text(&file)? },
            (None, Some(issuer)) => Credential::Exchanged { issuer, audience: self.audience, scope: self.scope },
            (None, None) => Credential::Fresh,
        };
        let target = self.mcp.map(Target::Mcp).or(self.functions.map(Target::Functions));
        let mut upstream = Upstream {
            credential,
            tools: self.tools,
            timeout_seconds: self.timeout,
            allowances: self.allowances,
            is_unsandboxed: self.no_sandbox,
            roots_within: self.roots_within,
            ..Upstream::new(&self.system, &self.name, target.unwrap_or(Target::Command(self.command)))
        };
        self.resource_arguments.iter().try_for_each(|text| upstream.add_resource_argument(text))?;
        Ok(upstream)
    }
}

/// The absolute path, since the server runs in another working folder.
fn existing_folder(text: &str) -> Result<String, &'static str> {
    let folder = std::fs::canonicalize(text).ok().filter(|path| path.is_dir());
    folder.and_then(|path| path.into_os_string().into_string().ok()).ok_or("it must be a folder that exists")
}
