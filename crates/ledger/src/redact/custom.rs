//! The patterns and field names that a system adds.

use regex::{Regex, RegexBuilder};
use serde::{Deserialize, Serialize};

use super::{Finding, secrets::REMOVED};
use crate::Error;

const MAX_RULES: usize = 100;
const MAX_RULE_BYTES: usize = 512;
/// With a longest match, no search looks further than this past the last, and so all matches take linear time.
const MAX_MATCH_BYTES: usize = 1024;
const MAX_PROGRAM_BYTES: usize = 4 << 20;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Rules {
    pub secret_patterns: Vec<String>,
    pub secret_fields: Vec<String>,
    pub personal_patterns: Vec<String>,
    pub personal_fields: Vec<String>,
}

#[derive(Default)]
pub(super) struct Compiled {
    secret: Finders,
    personal: Finders,
    secret_fields: Vec<String>,
}

#[derive(Default)]
struct Finders {
    patterns: Vec<Regex>,
    /// Its groups are a field's value in text, quoted or not.
    fields: Option<Regex>,
}

impl Rules {
    pub fn count(&self) -> usize {
        self.all().count()
    }

    pub(super) fn compile(&self) -> Result<Compiled, Error> {
        if self.count() > MAX_RULES || self.all().any(|rule| rule.trim().is_empty() || rule.len() > MAX_RULE_BYTES) {
            return Err(Error::Invalid(format!(
                "a policy has up to {MAX_RULES} patterns and fields, of 1 to {MAX_RULE_BYTES} bytes"
            )));
        }
        Ok(Compiled {
            secret: Finders::new(&self.secret_patterns, &self.secret_fields)?,
            personal: Finders::new(&self.personal_patterns, &self.personal_fields)?,
            secret_fields: self.secret_fields.iter().map(|name| name.to_lowercase()).collect(),
        })
    }

    fn all(&self) -> impl Iterator<Item = &String> {
        [&self.secret_patterns, &self.secret_fields, &self.personal_patterns, &self.personal_fields]
            .into_iter()
            .flatten()
    }
}

impl Compiled {
    pub fn secrets_in(&self, text: &str) -> Vec<Finding> {
        self.secret.find(text, REMOVED)
    }

    pub fn personal_in(&self, text: &str) -> Vec<Finding> {
        self.personal.find(text, "[masked]")
    }

    pub fn is_secret_field(&self, name: &str) -> bool {
        !self.secret_fields.is_empty() && self.secret_fields.contains(&name.to_lowercase())
    }
}

impl Finders {
    fn new(patterns: &[String], fields: &[String]) -> Result<Self, Error> {
        let names = fields.iter().map(|name| regex::escape(name)).reduce(|all, name| format!("{all}|{name}"));
        let assignment = |names| {
            format!(
                r#"(?i)(?:^|[^\w])(?:{names})\\?["']?[ \t]*[:=][ \t]*(?:\\?"([^"\\\n]+)|'([^'\n]+)|([^\s"'&,;\\]+))"#
            )
        };
        let fields = names.map(|names| Regex::new(&assignment(names))).transpose();
        Ok(Self {
            patterns: patterns.iter().map(|pattern| bounded(pattern)).collect::<Result<_, _>>()?,
            fields: fields.map_err(|_| Error::Invalid("the field names are too many or too long".into()))?,
        })
    }

    fn find(&self, text: &str, marker: &'static str) -> Vec<Finding> {
        let assignments = self.fields.iter().flat_map(|fields| fields.captures_iter(text));
        let values = assignments.filter_map(|groups| groups.iter().skip(1).flatten().next());
        let values = values.filter(|value| !value.as_str().starts_with("[secret"));
        self.patterns
            .iter()
            .flat_map(|pattern| pattern.find_iter(text))
            .chain(values)
            .map(|found| (found.range(), marker))
            .collect()
    }
}

fn bounded(pattern: &str) -> Result<Regex, Error> {
    let invalid = |problem: &str| Error::Invalid(format!("the pattern {pattern} {problem}"));
    let parsed = regex_syntax::parse(pattern).map_err(|error| {
        invalid(&format!("is malformed: {}", error.to_string().rsplit("error: ").next().unwrap_or_default()))
    })?;
    if parsed.properties().minimum_len().is_none_or(|bytes| bytes == 0) {
        return Err(invalid("must match at least one character"));
    }
    if parsed.properties().maximum_len().is_none_or(|bytes| bytes > MAX_MATCH_BYTES) {
        return Err(invalid("can match over 1 KiB; give each + or * a bound, such as {1,40}"));
    }
    RegexBuilder::new(pattern).size_limit(MAX_PROGRAM_BYTES).build().map_err(|_| invalid("is too complex"))
}
