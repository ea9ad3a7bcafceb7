use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::pattern;

/// `CLAIM=VALUE`: the claim has that value, lists it, or is an object with it as a name. One `*` stands for any text.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct ClaimRule {
    claim: String,
    pattern: String,
}

impl ClaimRule {
    pub fn claim(&self) -> &str {
        &self.claim
    }

    pub(super) fn holds_for(&self, claims: &Value) -> bool {
        // Auth0's claim names are URLs with dots of their own, and Keycloak nests its roles.
        let nested = || self.claim.split('.').try_fold(claims, |outer, name| outer.get(name));
        claims.get(&self.claim).or_else(nested).is_some_and(|value| self.matches(value))
    }

    fn matches(&self, value: &Value) -> bool {
        match value {
            Value::Null => false,
            Value::String(text) => !text.is_empty() && pattern::matches(&self.pattern, text),
            Value::Array(items) => items.iter().any(|item| self.matches(item)),
            Value::Object(members) => members.keys().any(|name| pattern::matches(&self.pattern, name)),
            plain => pattern::matches(&self.pattern, &plain.to_string()),
        }
    }
}

impl FromStr for ClaimRule {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, &'static str> {
        let sides = text.split_once('=').map(|(claim, pattern)| (claim.trim(), pattern.trim()));
        let (claim, pattern) = sides
            .filter(|(claim, pattern)| !claim.is_empty() && !pattern.is_empty())
            .ok_or("a rule is CLAIM=VALUE, such as email=*@example.com")?;
        Ok(Self { claim: claim.into(), pattern: pattern.into() })
    }
}

impl fmt::Display for ClaimRule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}={}", self.claim, self.pattern)
    }
}

impl TryFrom<String> for ClaimRule {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, &'static str> {
        text.parse()
    }
}

impl From<ClaimRule> for String {
    fn from(rule: ClaimRule) -> Self {
        rule.to_string()
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_rule_reads_each_providers_shape_of_claim() {
        let claims = json!({
            "email": "ada@example.com", "email_verified": true, "groups": ["staff", "audit"], "uid": "",
            "realm_access": {"roles": ["auditor"]}, "https://example.com/roles": {"admin": {"1": "example.com"}},
        });
        let holds = |rule: &str| rule.parse::<ClaimRule>().unwrap().holds_for(&claims);
        for rule in [
            "email=*@example.com",
            "email_verified = true",
            "groups=audit",
            "realm_access.roles=auditor",
            "https://example.com/roles=admin",
        ] {
            assert!(holds(rule), "{rule}");
        }
        for rule in ["email=*@example.org", "groups=aud", "uid=*", "absent=*", "realm_access.roles=admin"] {
            assert!(!holds(rule), "{rule}");
        }
    }
}
