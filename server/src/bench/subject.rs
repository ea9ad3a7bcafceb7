//! The installation that is measured.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use reqwest::{
    Client, RequestBuilder, Response,
    header::{COOKIE, SET_COOKIE},
};
use tokio::process::Command;
use whosent_governance::read::access;
use whosent_identity::{
    HeldRole, Role, Viewer,
    accounts::{self, credentials},
    sources, systems,
};
use whosent_log::{Ledger, Options, Secret};

use super::{
    events::Events,
    process::{self, Server},
};

pub const SYSTEM: &str = "bench";
pub const ACCOUNT: &str = "bench";

pub struct Subject {
    pub data: PathBuf,
    database: Option<String>,
    /// For setting up and for checking counts. All that is timed goes through the server.
    pub ledger: Ledger,
    pub server: Server,
    pub client: Client,
    pub events: Events,
    pub ingest_key: Secret,
    pub api_token: Secret,
    pub cookie: String,
}

impl Subject {
    pub async fn set_up(data: PathBuf, database: Option<String>, records: u64) -> Result<Self> {
        let ledger = Ledger::open(Options::new(&data, database.clone())).await?;
        let operator = Viewer::operator();
        let ingest_key = add_system(&ledger, SYSTEM).await?;

        // Without an account, the server would offer to make one.
        let invitation = invite(&ledger, ACCOUNT, Role::Auditor).await?;
        let server = Server::start(process::command(&data, database.as_deref())?).await?;
        let client = whosent_identity::http_client().no_proxy().build()?;
        let cookie = accept(&client, &server, invitation).await?;
        let api_token = credentials::add_token(&ledger, &operator, ACCOUNT).await?;
        let events = Events::up_to(ledger.now(), records);
        Ok(Self { data, database, ledger, server, client, events, ingest_key, api_token, cookie })
    }

    /// Returns the cookie of a new account.
    pub async fn sign_in(&self, account: &str, role: Role) -> Result<String> {
        accept(&self.client, &self.server, invite(&self.ledger, account, role).await?).await
    }

    pub fn command(&self) -> Result<Command> {
        process::command(&self.data, self.database.as_deref())
    }

    pub fn post(&self, path: &str) -> RequestBuilder {
        self.client.post(format!("{}{path}", self.server.address))
    }

    /// As the signed-in auditor.
    pub async fn get(&self, path: &str) -> Result<Response> {
        let answer =
            self.client.get(format!("{}{path}", self.server.address)).header(COOKIE, &self.cookie).send().await?;
        ensure!(answer.status().is_success(), "{path} was answered with {}", answer.status());
        Ok(answer)
    }

    pub async fn page(&self, path: &str) -> Result<String> {
        Ok(self.get(path).await?.text().await?)
    }

    pub fn sqlite_file(&self) -> PathBuf {
        self.data.join("whosent.db")
    }

    pub async fn size_of(&self, system: &str) -> Result<u64> {
        Ok(access::reader(&self.ledger, &Viewer::operator(), system).await?.head().checkpoint.size)
    }

    /// The number of records in all logs.
    pub async fn all_records(&self) -> Result<u64> {
        let logs = access::readers(&self.ledger, &Viewer::operator()).await?;
        Ok(logs.iter().map(|log| log.head().checkpoint.size).sum())
    }

    pub async fn close(self) {
        drop(self.server);
        self.ledger.close().await;
    }
}

/// Returns its ingest key.
pub async fn add_system(ledger: &Ledger, name: &str) -> Result<Secret> {
    systems::add(ledger, &Viewer::operator(), name, None).await?;
    Ok(sources::add(ledger, &Viewer::operator(), name, "load", None).await?)
}

async fn invite(ledger: &Ledger, account: &str, role: Role) -> Result<Secret> {
    let invitation = accounts::add_role(ledger, &Viewer::operator(), account, &HeldRole::everywhere(role)).await?;
    invitation.context("the account exists")
}

/// Returns the cookie.
async fn accept(client: &Client, server: &Server, invitation: Secret) -> Result<String> {
    let password = whosent_identity::random_id()?;
    let accept = client.post(format!("{}/api/accept-invitation", server.address));
    let accepted = accept.form(&[("code", invitation.expose()), ("password", &password)]).send().await?;
    let cookie = accepted.headers().get(SET_COOKIE).context("the invitation was refused")?.to_str()?;
    Ok(cookie.split(';').take(1).collect())
}
