//! An ingest key for a server, and the requests that it makes.

use std::{collections::BTreeMap, fs, path::Path, sync::OnceLock, time::Duration};

use anyhow::{Context, Result, bail, ensure};
use reqwest::{Client, StatusCode, redirect::Policy};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use url::{Host, Url};
use whosent_analysis::event::Event;
use whosent_evidence::{Hash, Person, json};

use crate::{terminal::read_text, write_whole};

pub const TOKEN_VARIABLE: &str = "WHOSENT_TOKEN";
const FILE: &str = "connection.json";
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const TIMEOUT: Duration = Duration::from_secs(60);
/// More than a server keeps of any member, so that it is the server that cuts, after it has removed secrets.
const KEPT_OF_A_GIANT: usize = 512 << 10;

#[derive(Serialize, Deserialize)]
pub struct Connection {
    pub url: String,
    key: String,
    /// Stands for the server, system and person. Events wait under it, so that none is sent in another's name.
    pub destination: String,
    /// The agents on this machine with their versions, which the server's list of machines shows.
    #[serde(skip)]
    pub(crate) products: Vec<String>,
    #[serde(skip)]
    client: OnceLock<Client>,
}

/// What `GET /v1/source` says of a key.
#[derive(Serialize, Deserialize)]
pub struct Owner {
    pub system: String,
    pub person: Option<Person>,
}

#[derive(Default, Deserialize)]
pub struct Delivered {
    pub receipts: Vec<Receipt>,
    /// Each line that the server will never take, with its reason.
    #[serde(skip)]
    pub refused: Vec<(String, String)>,
}

#[derive(Deserialize)]
pub struct Receipt {
    pub duplicate: bool,
    pub header: String,
}

impl Connection {
    pub fn new(url: &str, key: &str) -> Result<Self> {
        ensure!(Url::parse(url).is_ok_and(|url| is_private(&url)), "a key is sent only over HTTPS, or to this machine");
        Ok(Self {
            url: url.into(),
            key: key.trim().into(),
            destination: String::new(),
            products: Vec::new(),
            client: OnceLock::new(),
        })
    }

    pub fn from_environment(url: &str) -> Result<Option<Self>> {
        std::env::var(TOKEN_VARIABLE).ok().filter(|key| !key.is_empty()).map(|key| Self::new(url, &key)).transpose()
    }

    pub fn load(folder: &Path) -> Result<Option<Self>> {
        let file = folder.join(FILE);
        let read =
            || serde_json::from_str(&read_text(&file)?).with_context(|| format!("cannot use {}", file.display()));
        file.exists().then(read).transpose()
    }

    pub fn save(mut self, owner: &Owner, folder: &Path) -> Result<()> {
        let person = owner.person.as_ref().map(|person| (&person.issuer, &person.subject));
        self.destination =
            format!("{:.16}", Hash::of(&[&serde_json::to_vec(&(&self.url, &owner.system, person))?]).to_string());
        write_whole(&folder.join(FILE), &serde_json::to_string_pretty(&self)?)
    }

    pub fn forget(folder: &Path) -> Result<()> {
        Ok(Some(folder.join(FILE)).filter(|file| file.exists()).map_or(Ok(()), fs::remove_file)?)
    }

    /// `None` if the server does not know the key.
    pub async fn owner(&self) -> Result<Option<Owner>> {
        let response = self.send(self.client()?.get(format!("{}/v1/source", self.url))).await?;
        if response.status() == StatusCode::UNAUTHORIZED {
            return Ok(None);
        }
        response.json().await.with_context(|| format!("{} does not answer as Whosent does", self.url))
    }

    /// Sends the lines in order. A request that is refused is halved, so that one bad event holds up no other. After an
    /// error they can all be sent again.
    pub async fn deliver(&self, capture: &str, lines: &[String]) -> Result<Delivered> {
        let mut delivered = Delivered::default();
        let mut waiting = vec![lines];
        while let Some(lines) = waiting.pop().filter(|lines| !lines.is_empty()) {
            let fits = lines.iter().map(|line| line.len() + 1).sum::<usize>() <= Event::MAX_REQUEST_BYTES;
            let answer =
                if fits { self.post(capture, lines.join("\n")).await? } else { Err("it is over 16 MiB".into()) };
            match (answer, lines) {
                (Ok(receipts), _) => delivered.receipts.extend(receipts),
                (Err(reason), [line]) => delivered.refused.push((line.clone(), reason)),
                (Err(_), _) => waiting.extend([&lines[lines.len() / 2..], &lines[..lines.len() / 2]]),
            }
        }
        Ok(delivered)
    }

    /// Tells the server what an import could not read, so that its page for the source shows it.
    pub async fn report_unread(&self, counts: &BTreeMap<String, u64>) -> Result<()> {
        let request = self.client()?.post(format!("{}/v1/source/unread", self.url)).json(counts);
        self.send(request)
            .await?
            .error_for_status()
            .map(drop)
            .context("the server did not take the count of what was not read")
    }

    /// The inner error is Whosent's refusal of the events themselves. A proxy's error page is no such thing.
    async fn post(&self, capture: &str, body: String) -> Result<Result<Vec<Receipt>, String>> {
        let request = self.client()?.post(format!("{}/v1/events?signed=true&capture={capture}", self.url));
        let response = self.send(request.body(body)).await?;
        let status = response.status();
        if status.is_success() {
            return Ok(Ok(response.json::<Delivered>().await?.receipts));
        }
        let detail =
            response.json::<Value>().await.ok().and_then(|problem| Some(problem["detail"].as_str()?.to_owned()));
        match (status.as_u16(), detail) {
            (400 | 403 | 409, Some(detail)) => Ok(Err(detail)),
            (413, _) => Ok(Err("it is too large".into())),
            (_, detail) => bail!("{} answered {status}. {}", self.url, detail.unwrap_or_default()),
        }
    }

    async fn send(&self, request: reqwest::RequestBuilder) -> Result<reqwest::Response> {
        let sent = request.bearer_auth(&self.key).timeout(TIMEOUT).send().await;
        sent.map_err(reqwest::Error::without_url).with_context(|| format!("cannot reach {}", self.url))
    }

    fn client(&self) -> Result<&Client> {
        if let Some(client) = self.client.get() {
            return Ok(client);
        }
        #[cfg(not(any(target_os = "macos", windows)))]
        #[expect(deprecated, reason = "the other provider is a second C library")]
        let _already_installed = rustls::crypto::ring::default_provider().install_default();
        let own = format!("whosent/{} ({})", env!("CARGO_PKG_VERSION"), std::env::consts::OS);
        let name = self.products.iter().fold(own, |name, product| format!("{name} {product}"));
        let client =
            Client::builder().redirect(Policy::none()).connect_timeout(CONNECT_TIMEOUT).user_agent(name).build()?;
        Ok(self.client.get_or_init(|| client))
    }
}

fn is_private(url: &Url) -> bool {
    url.scheme() == "https"
        || url.host().is_some_and(|host| match host {
            Host::Domain(name) => name == "localhost",
            Host::Ipv4(address) => address.is_loopback(),
            Host::Ipv6(address) => address.is_loopback(),
        })
}

/// The event as one line. If that is too large or too deep for a request, its content becomes the start of its text.
pub fn sendable(mut event: Event) -> Result<String> {
    let line = serde_json::to_string(&event)?;
    if line.len() < Event::MAX_REQUEST_BYTES && json::check_input(&line).is_ok() {
        return Ok(line);
    }
    let start = |text: String| text[..text.floor_char_boundary(KEPT_OF_A_GIANT)].to_owned();
    for content in [&mut event.arguments, &mut event.result].into_iter().flatten() {
        *content = start(content.as_str().map_or_else(|| content.to_string(), Into::into)).into();
    }
    Ok(serde_json::to_string(&Event { text: event.text.map(start), ..event })?)
}
