//! What a person authorised an agent to do, and whether a call lies within it.
//! `docs/specification/proofs.md` has the bytes.

use std::{
    collections::{BTreeMap, BTreeSet},
    fmt,
};

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use chrono::TimeDelta;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use whosent_primitives::{Hash, Timestamp};

use crate::pattern;

/// How far behind the clock of a source may be, which says when its call occurred.
pub const CLOCK_SKEW: TimeDelta = TimeDelta::seconds(60);
/// A resource that climbs out of its folder, or that was cut or redacted, could be any other.
const UNCERTAIN: [&str; 3] = ["..", "…", "[secret removed]"];

/// A member that this release does not know could be a limit, so it is refused rather than passed over.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Directive {
    /// The origin of the one log in which it counts.
    pub log: String,
    pub issuer: String,
    pub subject: String,
    /// The first agent. It may pass on what it was given, and no more.
    pub agent: String,
    /// The one upstream that it covers at the gateway; `None` for all of the system's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub upstream: Option<String>,
    pub permissions: Vec<Permission>,
    pub from: Timestamp,
    pub until: Timestamp,
    /// Keeps the provider, which sees the nonce, from guessing the rest.
    pub salt: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Permission {
    pub tool: String,
    /// The first `*` stands for any text.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub resource: Option<String>,
    /// Arguments that must be given, each with the values that it may have.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub arguments: BTreeMap<String, Vec<String>>,
}

/// In what a call went beyond its directive.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Breach {
    Time,
    Tool,
    Resource,
    Scope,
    Arguments,
}

pub struct Call<'a> {
    pub tool: &'a str,
    pub upstream: Option<&'a str>,
    pub resource: Option<&'a str>,
    pub resources: &'a [String],
    pub has_masked_resource: bool,
    pub occurred: Timestamp,
    pub recorded: Timestamp,
    /// The tools that the agents passed on to the one that called; `None` if they narrowed nothing.
    pub scope: Option<&'a BTreeSet<String>>,
}

/// The OIDC nonce that ties a sign-in to the directive with exactly this text.
pub fn nonce(text: &str) -> String {
    BASE64_URL_SAFE_NO_PAD.encode(Hash::of(&[b"whosent-directive/v1\n", text.as_bytes()]).0)
}

impl Directive {
    /// The recorder's verdict. `None` if the call is authorised.
    pub fn breach_by(&self, call: &Call, arguments: Option<&Value>) -> Option<Breach> {
        match self.covering(call) {
            Ok(permissions) => (!permissions.iter().any(|one| one.allows(arguments))).then_some(Breach::Arguments),
            Err(breach) => Some(breach),
        }
    }

    /// The permissions that cover a call if what a reader of the log cannot see fits: its arguments, and its resource if
    /// that is masked. Never empty.
    pub fn covering(&self, call: &Call) -> Result<Vec<&Permission>, Breach> {
        let unless = |holds: bool, breach| if holds { Ok(()) } else { Err(breach) };
        unless(self.from <= call.occurred.plus(CLOCK_SKEW) && call.recorded < self.until, Breach::Time)?;
        let mut permissions: Vec<&Permission> = self.permissions.iter().filter(|one| one.tool == call.tool).collect();
        unless(!permissions.is_empty(), Breach::Tool)?;
        permissions.retain(|one| call.has_masked_resource || one.reaches_all(call));
        let is_elsewhere = self.upstream.as_deref().zip(call.upstream).is_some_and(|(own, to)| own != to);
        unless(!permissions.is_empty() && !is_elsewhere, Breach::Resource)?;
        unless(call.scope.is_none_or(|tools| tools.contains(call.tool)), Breach::Scope)?;
        Ok(permissions)
    }

    /// Whether what a tool is told during a call keeps within the limits. Unlike the call, it need not repeat them.
    pub fn admits_answer(&self, tool: &str, resources: &[String], answer: &Value) -> bool {
        self.permissions.iter().filter(|permission| permission.tool == tool).any(|permission| {
            let mut named = permission.arguments.iter().filter(|(name, _)| spellings(answer, name) > 0);
            named.all(|(name, allowed)| is_among(answer, name, allowed))
                && resources.iter().all(|resource| permission.reaches(Some(resource)))
        })
    }

    pub fn tools(&self) -> BTreeSet<String> {
        self.permissions.iter().map(|permission| permission.tool.clone()).collect()
    }
}

impl Permission {
    fn reaches_all(&self, call: &Call) -> bool {
        match call.resources {
            [] => self.reaches(call.resource),
            several => several.iter().all(|resource| self.reaches(Some(resource))),
        }
    }

    fn reaches(&self, resource: Option<&str>) -> bool {
        self.resource.as_deref().is_none_or(|limit| {
            resource.is_some_and(|resource| {
                // In a URL, `%2e` is a full stop.
                let plain = resource.replace("%2e", ".").replace("%2E", ".");
                pattern::matches(limit, resource) && !UNCERTAIN.iter().any(|sign| plain.contains(sign))
            })
        })
    }

    fn allows(&self, arguments: Option<&Value>) -> bool {
        self.arguments.iter().all(|(name, allowed)| is_among(arguments.unwrap_or(&Value::Null), name, allowed))
    }
}

/// The text of a string, number or boolean argument, or of each in a list of them. `None` for an empty list, and if the
/// argument is also given in other letter case, since some tools would read that one.
pub fn argument(arguments: &Value, name: &str) -> Option<Vec<String>> {
    let text = |value: &Value| match value {
        Value::String(text) => Some(text.clone()),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        _ => None,
    };
    match arguments.get(name).filter(|_| spellings(arguments, name) == 1)? {
        Value::Array(items) if !items.is_empty() => items.iter().map(text).collect(),
        single => Some(vec![text(single)?]),
    }
}

/// How often the argument is given, in any letter case.
pub fn spellings(arguments: &Value, name: &str) -> usize {
    let folded = |text: &str| text.to_lowercase().to_uppercase();
    let given = arguments.as_object().into_iter().flat_map(|arguments| arguments.keys());
    given.filter(|given| folded(given) == folded(name)).count()
}

fn is_among(arguments: &Value, name: &str, allowed: &[String]) -> bool {
    argument(arguments, name).is_some_and(|values| values.iter().all(|value| allowed.contains(value)))
}

impl fmt::Display for Permission {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.tool)?;
        self.resource.iter().try_for_each(|resource| write!(f, " on {resource}"))?;
        self.arguments.iter().enumerate().try_for_each(|(at, (name, values))| {
            write!(f, " {} {name} is {}", if at == 0 { "where" } else { "and" }, values.join(" or "))
        })
    }
}

impl Breach {
    /// A CSV has these words, and a pack's check compares them, so they must not change.
    pub fn meaning(self) -> &'static str {
        match self {
            Self::Time => "the directive was not in force at that time",
            Self::Tool => "the directive does not name that tool",
            Self::Resource => "the directive does not cover that resource",
            Self::Scope => "that tool was not passed on to this agent",
            Self::Arguments => "the directive does not allow those arguments",
        }
    }
}
