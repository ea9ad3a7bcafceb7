//! Who may use an upstream: its system's members, and those whom its allowances name.

use std::{collections::BTreeSet, fmt, str::FromStr};

use serde::{Deserialize, Serialize};
use whosent_log::Error;
use whosent_tokens::jwt::ClaimRule;

use super::{issuer::Issuer, upstream::checked_tool};

const AGENT_PREFIX: &str = "agent:";
const FORM: &str = "write an account's name, CLAIM=VALUE or agent:NAME, then any tools in brackets, \
                    such as: groups=sales [read_record]";

/// `[@ISSUER:]WHO [TOOL…]`
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Allowance {
    /// The name of the issuer whose claims or agent are meant.
    pub issuer: Option<String>,
    pub who: Allowed,
    /// Empty for all.
    pub tools: BTreeSet<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Allowed {
    Claims(ClaimRule),
    Account(String),
    /// The first agent of a token that has no person.
    Agent(String),
}

impl Allowance {
    /// Claims mean something only at one issuer. A rule that names none is for the only one that signs people in.
    pub(super) fn name_issuer(&mut self, all: &[Issuer]) -> Result<(), Error> {
        let signing_in: Vec<&Issuer> = all.iter().filter(|issuer| issuer.sign_in().is_some()).collect();
        match (&self.issuer, &self.who, signing_in.as_slice()) {
            (Some(name), ..) if all.iter().all(|issuer| issuer.name != *name) => {
                return Err(Error::Invalid(format!("there is no issuer named {name:.80}")));
            }
            (None, Allowed::Claims(_), [only]) => self.issuer = Some(only.name.clone()),
            (None, Allowed::Claims(rule), [first, _, ..]) => {
                let example = format!("@{}:{rule}", first.name);
                return Err(Error::Invalid(format!("people sign in at several issuers, so name one, as in {example}")));
            }
            _ => {}
        }
        Ok(())
    }

    pub(crate) fn is_for_issuer(&self, url: &str, candidates: &[Issuer]) -> bool {
        let is_meant =
            |issuer: &Issuer| self.issuer.as_ref().map_or(candidates.len() == 1, |name| *name == issuer.name);
        candidates.iter().any(|issuer| issuer.url == url && is_meant(issuer))
    }
}

impl FromStr for Allowance {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.trim();
        let (who, listed) = match text.strip_suffix(']') {
            Some(rest) => rest.rsplit_once('[').map(|(who, tools)| (who.trim(), Some(tools))).ok_or(FORM)?,
            None => (text, None),
        };
        let tools = listed.unwrap_or_default().split([' ', ',']).filter(|tool| !tool.is_empty());
        let tools: Result<BTreeSet<String>, Error> = tools.map(|tool| checked_tool(tool).map(Into::into)).collect();
        let tools = tools.map_err(|problem| problem.to_string())?;
        let (issuer, who) = match who.strip_prefix('@') {
            Some(rest) => rest.split_once(':').map(|(issuer, who)| (Some(issuer.into()), who.trim())).ok_or(FORM)?,
            None => (None, who),
        };
        let who = match who.strip_prefix(AGENT_PREFIX).map(str::trim) {
            _ if who.contains('=') => Allowed::Claims(who.parse()?),
            Some(name) if !name.is_empty() => Allowed::Agent(name.into()),
            None if !who.is_empty() && issuer.is_none() && !who.contains('[') => Allowed::Account(who.to_lowercase()),
            _ => return Err(FORM.into()),
        };
        // Empty brackets must not stand for every tool.
        if listed.is_some() && tools.is_empty() {
            return Err(FORM.into());
        }
        Ok(Self { issuer, who, tools })
    }
}

impl fmt::Display for Allowance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.issuer.iter().try_for_each(|issuer| write!(f, "@{issuer}:"))?;
        match &self.who {
            Allowed::Claims(rule) => write!(f, "{rule}"),
            Allowed::Account(name) => write!(f, "{name}"),
            Allowed::Agent(name) => write!(f, "{AGENT_PREFIX}{name}"),
        }?;
        if !self.tools.is_empty() {
            write!(f, " [{}]", Vec::from_iter(self.tools.iter().map(String::as_str)).join(" "))?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_allowance_is_read_as_people_type_it() {
        let read = |text: &str| text.parse::<Allowance>().map(|allowance| allowance.to_string());
        for (typed, meant) in [
            (" Ada@Example.com ", "ada@example.com"),
            ("agent: nightly[read, list]", "agent:nightly [list read]"),
            ("cognito:groups = sales", "cognito:groups=sales"),
            ("@corp:groups=sales [resources/read]", "@corp:groups=sales [resources/read]"),
        ] {
            assert_eq!(read(typed).as_deref(), Ok(meant));
        }
        for typed in ["", "agent:", "ada []", "ada [read", "[read]", "groups=", "@corp", "@corp:ada", "ada [*]"] {
            assert!(read(typed).is_err(), "{typed}");
        }
    }
}
