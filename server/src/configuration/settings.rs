//! Each kind of setting, as its table in the file and back.

use anyhow::{Context, Result, anyhow, bail, ensure};
use whosent_evidence::rekor;
use whosent_gateway::sandbox::Sandbox;
use whosent_identity::{
    Administered, Credential, Issuer, MailServer, OidcClient, Siem, Target, Upstream, Viewer, Webhook,
    accounts::approvals::{self, Proposed},
    settings::{mail::checked_address, siem::Receiver, webhook},
};
use whosent_log::{AnchorKind, AnchorService, Error, Ledger, SignInRules, TimestampAuthority};

use super::{Secrets, document, plan::Configured, secrets::SecretName};

impl Configured for SignInRules {
    type Entry = document::SignIn;

    fn place(&self) -> String {
        "sign_in".into()
    }

    fn entry(&self) -> Self::Entry {
        document::SignIn { second_factor: self.second_factor, providers_only: self.emergency_account.clone() }
    }
}

impl document::SignIn {
    pub fn setting(&self) -> SignInRules {
        let emergency_account = self.providers_only.as_ref().map(|name| name.trim().to_lowercase());
        SignInRules { second_factor: self.second_factor, emergency_account }
    }
}

impl Configured for MailServer {
    type Entry = document::Mail;

    fn place(&self) -> String {
        "mail".into()
    }

    fn entry(&self) -> Self::Entry {
        let (user, password) = login_entry(self.login.as_ref(), &["mail"]);
        document::Mail { url: self.url.clone(), from: self.from.clone(), user, password }
    }
}

impl document::Mail {
    pub fn setting(&self, old: Option<&MailServer>, secrets: &Secrets) -> Result<MailServer> {
        let stored = old.filter(|old| old.url == self.url).and_then(|old| old.login.as_ref());
        let login = login(self.user.as_ref(), self.password.as_ref(), stored, secrets)?;
        Ok(MailServer { url: self.url.clone(), from: checked_address(&self.from)?, login })
    }
}

impl Configured for Issuer {
    type Entry = document::Issuer;

    const MAY_WAIT: bool = true;

    fn place(&self) -> String {
        format!("issuers.{}", self.name)
    }

    fn entry(&self) -> Self::Entry {
        let has_secret = self.client.as_ref().is_some_and(|client| client.secret.is_some());
        document::Issuer {
            url: self.url.clone(),
            client_id: self.client.as_ref().map(|client| client.id.clone()),
            client_secret: has_secret.then(|| SecretName::for_place(&["issuer", &self.name])),
            human: self.human.as_ref().map(ToString::to_string),
            roles: self.roles.iter().map(ToString::to_string).collect(),
            scopes: self.scopes.clone(),
            accept_tokens: self.accepts_tokens,
            audience: self.audience.clone(),
            vouches_for: self.vouches_for.clone(),
            keys: self.keys.as_ref().and_then(|keys| serde_json::to_string(keys).ok()),
        }
    }

    /// That it needs approval is no fault of the file.
    fn check_ahead(&self, _: &Viewer, others: &[Self]) -> Result<(), Error> {
        self.check(&Viewer::operator(), others)
    }

    async fn save(self, ledger: &Ledger, by: &Viewer) -> Result<Proposed, Error> {
        approvals::propose_issuer(ledger, by, self).await
    }
}

impl document::Issuer {
    pub fn setting(&self, name: &str, old: Option<&Issuer>, secrets: &Secrets) -> Result<Issuer> {
        ensure!(self.client_id.is_some() || self.client_secret.is_none(), "client_secret needs client_id");
        let stored = old.filter(|old| old.url == self.url).and_then(|old| old.client.as_ref()?.secret.as_deref());
        let secret = secrets.read_if_named(self.client_secret.as_ref(), stored)?;
        let issuer = Issuer {
            name: name.into(),
            url: self.url.clone(),
            client: self.client_id.clone().map(|id| OidcClient { id, secret }),
            human: parsed("human", &self.human)?.pop(),
            roles: parsed("roles", &self.roles)?,
            scopes: self.scopes.clone(),
            accepts_tokens: self.accept_tokens,
            audience: self.audience.clone(),
            vouches_for: self.vouches_for.clone(),
            keys: parsed("keys", &secrets.text(self.keys.as_ref())?)?.pop(),
        };
        Ok(issuer.with_default_vouching())
    }
}

impl Configured for AnchorService {
    type Entry = document::Anchor;

    fn place(&self) -> String {
        format!("anchors.{}", self.name)
    }

    fn entry(&self) -> Self::Entry {
        let plain = |kind| document::Anchor {
            kind,
            url: Some(self.url.clone()),
            every: Some(self.every_seconds),
            key: None,
            user: None,
            password: None,
            roots: None,
            trusted_root: None,
        };
        match &self.vouching {
            AnchorKind::Witness(key) => {
                document::Anchor { key: Some(key.to_string()), ..plain(document::AnchorKind::Witness) }
            }
            AnchorKind::Rekor(root) => {
                document::Anchor { trusted_root: root.clone(), ..plain(document::AnchorKind::Rekor) }
            }
            AnchorKind::Tsa(TimestampAuthority { roots, login }) => {
                let (user, password) = login_entry(login.as_ref(), &["anchor", &self.name]);
                document::Anchor {
                    roots: Some(roots.trim().into()),
                    user,
                    password,
                    ..plain(document::AnchorKind::Tsa)
                }
            }
        }
    }
}

impl document::Anchor {
    pub fn setting(&self, name: &str, old: Option<&AnchorService>, secrets: &Secrets) -> Result<AnchorService> {
        use document::AnchorKind::{Rekor, Tsa, Witness};
        let has_keys_of_tsa = self.roots.is_some() || self.user.is_some() || self.password.is_some();
        for (kind, has_its_keys) in
            [(Witness, self.key.is_some()), (Rekor, self.trusted_root.is_some()), (Tsa, has_keys_of_tsa)]
        {
            ensure!(kind == self.kind || !has_its_keys, "it has a key that is for another kind of anchor");
        }
        let url =
            self.url.as_deref().or((self.kind == Rekor).then_some(rekor::PUBLIC_URL)).context("it needs a url")?;
        let vouching = match self.kind {
            Witness => AnchorKind::witness(self.key.as_deref().context("a witness needs its key")?)?,
            Rekor => AnchorKind::Rekor(secrets.text(self.trusted_root.as_ref())?),
            Tsa => {
                let stored = old.filter(|old| old.url == url).and_then(|old| match &old.vouching {
                    AnchorKind::Tsa(authority) => authority.login.as_ref(),
                    _ => None,
                });
                let login = login(self.user.as_ref(), self.password.as_ref(), stored, secrets)?;
                let roots = secrets.text(self.roots.as_ref())?.context("an authority needs its roots")?;
                AnchorKind::Tsa(TimestampAuthority { roots, login })
            }
        };
        Ok(AnchorService::new(name, url, vouching, self.every))
    }
}

impl Configured for Siem {
    type Entry = document::Siem;

    fn place(&self) -> String {
        format!("siems.{}", self.name)
    }

    fn entry(&self) -> Self::Entry {
        let named = |what: &str| SecretName::for_place(&["siem", &self.name, what]);
        let plain = document::Siem {
            systems: self.systems.clone(),
            credential: self.credential.as_ref().map(|_| named("credential")),
            client_identity: self.client_identity.as_ref().map(|_| named("identity")),
            roots: self.roots.clone(),
            ..document::Siem::default()
        };
        match &self.receiver {
            Receiver::Hec(url) => document::Siem { hec: Some(url.clone()), ..plain },
            Receiver::Json(_) => document::Siem { json: Some(named("url")), ..plain },
            Receiver::Syslog(address) => document::Siem { syslog: Some(address.clone()), ..plain },
        }
    }
}

impl document::Siem {
    pub fn setting(&self, name: &str, old: Option<&Siem>, secrets: &Secrets) -> Result<Siem> {
        let stored_url =
            old.and_then(|old| if let Receiver::Json(url) = &old.receiver { Some(&url[..]) } else { None });
        let receiver = match (&self.hec, &self.json, &self.syslog) {
            (Some(url), None, None) => Receiver::Hec(url.clone()),
            (None, Some(url), None) => Receiver::Json(secrets.read(url, stored_url)?),
            (None, None, Some(address)) => Receiver::Syslog(address.clone()),
            _ => bail!("it needs one of hec, json and syslog"),
        };
        let old = old.filter(|old| old.receiver == receiver);
        Ok(Siem {
            name: name.into(),
            systems: self.systems.clone(),
            credential: secrets
                .read_if_named(self.credential.as_ref(), old.and_then(|old| old.credential.as_deref()))?,
            client_identity: secrets
                .read_if_named(self.client_identity.as_ref(), old.and_then(|old| old.client_identity.as_deref()))?,
            roots: secrets.text(self.roots.as_ref())?,
            receiver,
        })
    }
}

impl Configured for Upstream {
    type Entry = document::Upstream;

    const MAY_WAIT: bool = true;

    fn place(&self) -> String {
        format!("systems.{}.upstreams.{}", self.system, self.name)
    }

    fn entry(&self) -> Self::Entry {
        let of_tools = self.resource_arguments.iter().map(|(tool, names)| format!("{tool}={}", names.join(",")));
        let mut entry = document::Upstream {
            no_sandbox: self.is_unsandboxed,
            roots_within: self.roots_within.clone(),
            allow: self.allowances.iter().map(ToString::to_string).collect(),
            tools: self.tools.clone(),
            resource_arguments: self.resource_argument.iter().cloned().chain(of_tools).collect(),
            timeout: Some(self.timeout_seconds),
            ..document::Upstream::default()
        };
        match self.target.clone() {
            Target::Mcp(url) => entry.mcp = Some(url),
            Target::Functions(url) => entry.functions = Some(url),
            Target::Command(words) => entry.command = Some(words),
        }
        match self.credential.clone() {
            Credential::Fresh => entry,
            Credential::Stored { name, .. } => {
                let credential = Some(SecretName::for_place(&["upstream", &self.system, &self.name]));
                document::Upstream { credential_name: Some(name), credential, ..entry }
            }
            Credential::Exchanged { issuer, audience, scope } => {
                document::Upstream { exchange_at: Some(issuer), audience, scope, ..entry }
            }
        }
    }

    async fn save(self, ledger: &Ledger, by: &Viewer) -> Result<Proposed, Error> {
        approvals::propose_upstream(ledger, by, &self).await
    }
}

impl document::Upstream {
    pub fn setting(&self, (system, name): (&str, &str), old: Option<&Upstream>, secrets: &Secrets) -> Result<Upstream> {
        let target = match (self.mcp.clone(), self.functions.clone(), self.command.clone()) {
            (Some(url), None, None) => Target::Mcp(url),
            (None, Some(url), None) => Target::Functions(url),
            (None, None, Some(words)) => Target::Command(words),
            _ => bail!("it needs one of mcp, functions and command"),
        };
        let is_command = matches!(target, Target::Command(_));
        ensure!(
            is_command || (!self.no_sandbox && self.roots_within.is_empty()),
            "no_sandbox and roots_within are for a command"
        );
        ensure!(self.roots_within.iter().all(|folder| folder.starts_with('/')), "roots_within takes absolute paths");
        if is_command && !self.no_sandbox {
            Sandbox::require_available()?;
        }
        let mut upstream = Upstream {
            tools: self.tools.clone(),
            timeout_seconds: self.timeout.unwrap_or(Upstream::DEFAULT_TIMEOUT_SECONDS),
            allowances: parsed("allow", &self.allow)?,
            is_unsandboxed: self.no_sandbox,
            roots_within: self.roots_within.clone(),
            ..Upstream::new(system, name, target)
        };
        self.resource_arguments.iter().try_for_each(|text| upstream.add_resource_argument(text))?;
        let stored = old.and_then(|old| upstream.stored_credential_of(old.clone()).ok().flatten());
        let asks_of_exchange = self.audience.is_some() || self.scope.is_some();
        upstream.credential = match (self.credential_name.clone(), &self.credential, self.exchange_at.clone()) {
            (None, None, None) if !asks_of_exchange => Credential::Fresh,
            (Some(name), Some(secret), None) if !asks_of_exchange => {
                Credential::Stored { name, value: secrets.read(secret, stored.as_deref())? }
            }
            (None, None, Some(issuer)) => {
                Credential::Exchanged { issuer, audience: self.audience.clone(), scope: self.scope.clone() }
            }
            _ => bail!(
                "it takes credential with credential_name, or exchange_at with any audience and scope, or neither"
            ),
        };
        Ok(upstream)
    }
}

impl Configured for Webhook {
    type Entry = document::Webhook;

    fn place(&self) -> String {
        let table = self.name.as_ref().map_or("webhook".into(), |name| format!("webhooks.{name}"));
        format!("systems.{}.{table}", self.system)
    }

    fn entry(&self) -> Self::Entry {
        let place = Vec::from_iter(["webhook", &self.system].into_iter().chain(self.name.as_deref()));
        document::Webhook { url: SecretName::for_place(&place), events: Some(self.topics.clone()) }
    }

    fn issued(&self) -> Option<String> {
        Some(self.secret())
    }
}

impl document::Webhook {
    /// One that is there keeps the secret that signs its messages.
    pub fn setting(
        &self,
        (system, name): (&str, Option<&str>),
        old: Option<&Webhook>,
        secrets: &Secrets,
    ) -> Result<Webhook> {
        let url = secrets.read(&self.url, old.map(|old| &old.url[..]))?;
        let topics = self.events.clone().unwrap_or_else(webhook::usual_topics);
        let Some(mut webhook) = old.cloned() else { return Ok(Webhook::new(system, name, &url, topics)?) };
        webhook.url = url;
        webhook.topics = topics;
        Ok(webhook)
    }
}

/// Each of the texts under that key, as its flag would read it.
pub(super) fn parsed<'a, T>(key: &str, texts: impl IntoIterator<Item = &'a String>) -> Result<Vec<T>>
where
    T: std::str::FromStr<Err: std::fmt::Display>,
{
    texts.into_iter().map(|text| text.parse().map_err(|error| anyhow!("{key}: {error}"))).collect()
}

fn login_entry(login: Option<&(String, String)>, place: &[&str]) -> (Option<String>, Option<SecretName>) {
    login.map(|(user, _)| (user.clone(), SecretName::for_place(place))).unzip()
}

fn login(
    user: Option<&String>,
    password: Option<&SecretName>,
    stored: Option<&(String, String)>,
    secrets: &Secrets,
) -> Result<Option<(String, String)>> {
    ensure!(user.is_some() == password.is_some(), "user and password go together");
    let password = secrets.read_if_named(password, stored.map(|(_, password)| &password[..]))?;
    Ok(user.cloned().zip(password))
}
