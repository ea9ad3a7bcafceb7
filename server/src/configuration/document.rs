//! The file's form. Each map is by name, so the same configuration always gives the same text.

use std::{
    collections::{BTreeMap, BTreeSet},
    num::NonZeroU32,
};

use anyhow::{Result, anyhow};
use serde::{Deserialize, Serialize};
use whosent_analysis::Topic;
use whosent_evidence::{Circumstance, Operator};
use whosent_governance::Cadence;
use whosent_log::{SecondFactorFor, TextAccess};

use super::secrets::SecretName;

#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Document {
    pub(super) sign_in: Option<SignIn>,
    pub(super) mail: Option<Mail>,
    #[serde(skip_serializing_if = "is_default")]
    pub(super) issuers: BTreeMap<String, Issuer>,
    #[serde(skip_serializing_if = "is_default")]
    pub(super) anchors: BTreeMap<String, Anchor>,
    #[serde(skip_serializing_if = "is_default")]
    pub(super) siems: BTreeMap<String, Siem>,
    #[serde(skip_serializing_if = "is_default")]
    pub(super) systems: BTreeMap<String, System>,
}

#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct SignIn {
    pub second_factor: SecondFactorFor,
    /// The emergency account.
    pub providers_only: Option<String>,
}

#[derive(PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Mail {
    pub url: String,
    pub from: String,
    pub user: Option<String>,
    pub password: Option<SecretName>,
}

#[derive(PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Issuer {
    pub url: String,
    pub client_id: Option<String>,
    pub client_secret: Option<SecretName>,
    pub human: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub roles: Vec<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub scopes: Vec<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub accept_tokens: bool,
    pub audience: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub vouches_for: Vec<String>,
    /// A JWK Set.
    pub keys: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum AnchorKind {
    Witness,
    Rekor,
    Tsa,
}

#[derive(PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Anchor {
    pub kind: AnchorKind,
    pub url: Option<String>,
    pub every: Option<u32>,
    pub key: Option<String>,
    pub user: Option<String>,
    pub password: Option<SecretName>,
    pub roots: Option<String>,
    pub trusted_root: Option<String>,
}

#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Siem {
    pub hec: Option<String>,
    pub json: Option<SecretName>,
    pub syslog: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub systems: BTreeSet<String>,
    pub credential: Option<SecretName>,
    pub client_identity: Option<SecretName>,
    pub roots: Option<String>,
}

#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct System {
    pub title: Option<String>,
    pub retired: Option<bool>,
    pub declaration: Option<Declaration>,
    pub policy: Option<Policy>,
    pub reports: Option<Reports>,
    pub gateway: Option<Gateway>,
    #[serde(skip_serializing_if = "is_default")]
    pub sources: BTreeMap<String, Source>,
    #[serde(skip_serializing_if = "is_default")]
    pub agents: BTreeMap<String, Agent>,
    #[serde(skip_serializing_if = "is_default")]
    pub upstreams: BTreeMap<String, Upstream>,
    /// The one that has no name.
    pub webhook: Option<Webhook>,
    #[serde(skip_serializing_if = "is_default")]
    pub webhooks: BTreeMap<String, Webhook>,
    #[serde(skip_serializing_if = "is_default")]
    pub finding_rules: BTreeMap<String, FindingRule>,
}

#[derive(PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Declaration {
    pub purpose: String,
    pub role: Operator,
    pub overseer: String,
    #[serde(default)]
    pub high_risk: bool,
    pub annex: Option<String>,
    pub placed: Option<toml::value::Datetime>,
    pub changed: Option<toml::value::Datetime>,
    pub entity: Option<String>,
    pub provider: Option<String>,
    pub system_version: Option<String>,
    pub hours: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub circumstances: BTreeSet<Circumstance>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub two_verifiers_waived: bool,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Arguments {
    All,
    HooksAndImports,
    None,
}

/// What is left out has its default, which for a system that is declared high-risk keeps more.
#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Policy {
    pub reason: Option<String>,
    pub high_risk: Option<bool>,
    pub keep_arguments: Option<Arguments>,
    pub free_text: Option<TextAccess>,
    #[serde(skip_serializing_if = "is_default")]
    pub secret_patterns: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub secret_fields: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub personal_patterns: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub personal_fields: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub about_arguments: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub about_attributes: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub about_resources: Vec<String>,
    /// By part.
    pub keep: BTreeMap<String, String>,
    pub other_duty: Option<OtherDuty>,
}

#[derive(PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct OtherDuty {
    pub ground: String,
    pub period: String,
}

#[derive(PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Reports {
    pub every: Cadence,
    pub zone: Option<String>,
    pub lang: Option<String>,
}

#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Gateway {
    pub allow_undirected: bool,
    pub registered_agents_only: bool,
    pub requests_per_minute: Option<NonZeroU32>,
}

#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Source {
    pub person: Option<String>,
}

#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Agent {
    #[serde(skip_serializing_if = "is_default")]
    pub redirect_uris: Vec<String>,
}

#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Upstream {
    pub mcp: Option<String>,
    pub functions: Option<String>,
    pub command: Option<Vec<String>>,
    #[serde(skip_serializing_if = "is_default")]
    pub no_sandbox: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub roots_within: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub allow: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub tools: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub resource_arguments: Vec<String>,
    pub timeout: Option<u64>,
    pub credential_name: Option<String>,
    pub credential: Option<SecretName>,
    pub exchange_at: Option<String>,
    pub audience: Option<String>,
    pub scope: Option<String>,
}

#[derive(PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Webhook {
    pub url: SecretName,
    pub events: Option<BTreeSet<Topic>>,
}

#[derive(PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct FindingRule {
    /// As in the address of a search, such as `tool=refund&outcome=error`.
    pub filters: String,
    pub threshold: u64,
}

impl Document {
    /// An error has the line's number and not its text, which could hold a secret.
    pub fn parse(text: &str) -> Result<Self> {
        toml::from_str(text).map_err(|error| {
            let before = text.get(..error.span().unwrap_or_default().start).unwrap_or_default();
            anyhow!("line {}: {}", before.matches('\n').count() + 1, error.message())
        })
    }
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
