use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::pattern;

const AND: &str = "&&";
const EMAIL: &str = "email";
/// OpenID Connect's claim, and the one that Entra sends in its place.
pub(super) const EMAIL_VERIFIED: [&str; 2] = ["email_verified", "xms_edov"];

/// Conditions joined by `&&`, all of which must hold.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct ClaimRule {
    first: Condition,
    others: Vec<Condition>,
}

/// `CLAIM=VALUE`: the claim has that value, lists it, or is an object with it as a name. One `*` stands for any text.
#[derive(Clone, Debug, PartialEq)]
struct Condition {
    claim: String,
    pattern: String,
}

impl ClaimRule {
    /// `sub=*`, which every ID token meets.
    pub fn anyone() -> Self {
        Condition { claim: "sub".into(), pattern: "*".into() }.into()
    }

    /// A condition on `email` holds only for an address that the provider has verified.
    pub fn holds_for(&self, claims: &Value) -> bool {
        self.unmet_by(claims).is_none()
    }

    /// Says why it does not hold, without repeating any claim's value.
    pub fn unmet_by(&self, claims: &Value) -> Option<String> {
        self.conditions().find_map(|condition| condition.unmet_by(claims))
    }

    /// The claims that it reads and the provider did not send.
    pub fn missing_from(&self, claims: &Value) -> Vec<&str> {
        let missing = self.conditions().filter(|condition| condition.value_in(claims).is_none());
        missing.map(|condition| condition.claim.as_str()).collect()
    }

    /// The evidence format holds one condition.
    pub fn first_condition(&self) -> Self {
        self.first.clone().into()
    }

    /// The first condition that these claims match.
    pub(super) fn condition_matching(&self, claims: &Value) -> Option<Self> {
        self.conditions().find(|condition| condition.is_matched_by(claims)).cloned().map(Into::into)
    }

    /// Compares values and nothing else, as the evidence format specifies.
    pub(super) fn is_matched_by(&self, claims: &Value) -> bool {
        self.conditions().all(|condition| condition.is_matched_by(claims))
    }

    fn conditions(&self) -> impl Iterator<Item = &Condition> {
        std::iter::once(&self.first).chain(&self.others)
    }
}

impl Condition {
    fn read(text: &str) -> Option<Self> {
        let (claim, pattern) = text.split_once('=')?;
        let condition = Self { claim: claim.trim().into(), pattern: pattern.trim().into() };
        (!condition.claim.is_empty() && !condition.pattern.is_empty()).then_some(condition)
    }

    fn unmet_by(&self, claims: &Value) -> Option<String> {
        let Self { claim, pattern } = self;
        match self.value_in(claims) {
            None => Some(format!("the provider sent no claim {claim}")),
            Some(value) if !self.matches(value) => Some(format!("the claim {claim} does not match {pattern}")),
            Some(_) if claim == EMAIL && !has_verified_email(claims) => {
                Some("the e-mail address is not verified: the claim email_verified is missing or false".into())
            }
            Some(_) => None,
        }
    }

    fn is_matched_by(&self, claims: &Value) -> bool {
        self.value_in(claims).is_some_and(|value| self.matches(value))
    }

    fn value_in<'a>(&self, claims: &'a Value) -> Option<&'a Value> {
        // Auth0's claim names are URLs with dots of their own, and Keycloak nests its roles.
        let nested = || self.claim.split('.').try_fold(claims, |outer, name| outer.get(name));
        claims.get(&self.claim).or_else(nested).filter(|value| !value.is_null())
    }

    fn matches(&self, value: &Value) -> bool {
        match value {
            Value::Null => false,
            // Providers keep an address as it was typed, and deliver to it in any letter case.
            Value::String(text) if self.claim == EMAIL => {
                !text.is_empty() && pattern::matches(&self.pattern.to_ascii_lowercase(), &text.to_ascii_lowercase())
            }
            Value::String(text) => !text.is_empty() && pattern::matches(&self.pattern, text),
            Value::Array(items) => items.iter().any(|item| self.matches(item)),
            Value::Object(members) => members.keys().any(|name| pattern::matches(&self.pattern, name)),
            plain => pattern::matches(&self.pattern, &plain.to_string()),
        }
    }
}

/// Some providers write the boolean as text.
pub(super) fn has_verified_email(claims: &Value) -> bool {
    let mark = EMAIL_VERIFIED.iter().find_map(|name| claims.get(name));
    mark.is_some_and(|mark| mark == true || mark == "true")
}

impl From<Condition> for ClaimRule {
    fn from(first: Condition) -> Self {
        Self { first, others: Vec::new() }
    }
}

impl FromStr for ClaimRule {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, &'static str> {
        let read = || {
            let mut conditions = text.split(AND).map(Condition::read);
            Some(Self { first: conditions.next()??, others: conditions.collect::<Option<_>>()? })
        };
        read().ok_or("a rule is CLAIM=VALUE, or several joined by &&, such as email=*@example.com && groups=staff")
    }
}

impl fmt::Display for ClaimRule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}={}", self.first.claim, self.first.pattern)?;
        self.others.iter().try_for_each(|Condition { claim, pattern }| write!(f, " {AND} {claim}={pattern}"))
    }
}

impl TryFrom<String> for ClaimRule {
    type Error = &'static str;

    /// A stored rule may be one condition whose value holds `&&`.
    fn try_from(text: String) -> Result<Self, &'static str> {
        text.parse().or_else(|problem| Condition::read(&text).map(Into::into).ok_or(problem))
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

    #[test]
    fn a_rule_on_email_holds_only_for_a_verified_address() {
        let rule: ClaimRule = "email=*@example.com".parse().unwrap();
        for (marks, holds) in [
            (json!({}), false),
            (json!({"email_verified": false}), false),
            (json!({"email_verified": "false", "xms_edov": true}), false),
            (json!({"email_verified": true}), true),
            (json!({"email_verified": "true"}), true),
            (json!({"xms_edov": true}), true),
        ] {
            let mut claims = marks.clone();
            claims["email"] = "ada@example.com".into();
            assert_eq!(rule.holds_for(&claims), holds, "{marks}");
            assert!(rule.is_matched_by(&claims), "a verifier compares values alone");
        }
    }

    #[test]
    fn every_condition_must_hold_and_the_first_that_does_not_is_named() {
        let rule: ClaimRule = "groups=Research and Development&&type = employee".parse().unwrap();
        assert_eq!(rule.to_string(), "groups=Research and Development && type=employee");
        let unmet = |kind: Value| rule.unmet_by(&json!({"groups": ["Research and Development"], "type": kind}));
        assert_eq!(unmet(json!("employee")), None);
        assert_eq!(unmet(json!("robot")).unwrap(), "the claim type does not match employee");
        assert_eq!(unmet(Value::Null).unwrap(), "the provider sent no claim type");
        for text in ["", "a=b &&", "&& a=b", "a=b && c"] {
            assert!(text.parse::<ClaimRule>().is_err(), "{text}");
        }
        let stored: ClaimRule = serde_json::from_value(json!("groups=R&&D")).unwrap();
        assert!(stored.holds_for(&json!({"groups": "R&&D"})));
    }
}
