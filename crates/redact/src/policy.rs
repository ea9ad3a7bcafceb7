//! The patterns and field names that a system adds.

use std::ops::Range;

use regex::{Regex, RegexBuilder};
use serde::{Deserialize, Serialize};

use crate::{
    marker::{self, Finding},
    secrets::value::Value,
    shell,
    view::Layers,
};

const MAX_RULES: usize = 100;
const MAX_RULE_BYTES: usize = 512;
/// With a longest match, no search looks further than this past the last, and so all matches take linear time.
const MAX_MATCH_BYTES: usize = 1024;
const MAX_PROGRAM_BYTES: usize = 4 << 20;

/// What a system's policy adds to the built-in rules.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Rules {
    /// Regular expressions whose matches are removed.
    pub secret_patterns: Vec<String>,
    /// Names of fields whose values are removed.
    pub secret_fields: Vec<String>,
    /// Regular expressions whose matches are masked.
    pub personal_patterns: Vec<String>,
    /// Names of fields whose values are masked.
    pub personal_fields: Vec<String>,
}

/// Why [`Rules`] were refused.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum RuleError {
    /// There are too many rules, or one is blank or too long.
    #[error("a policy has up to {MAX_RULES} patterns and fields, of 1 to {MAX_RULE_BYTES} bytes")]
    Size,
    /// The field names do not fit in one search.
    #[error("the field names are too many or too long")]
    Fields,
    /// A pattern is no regular expression.
    #[error("the pattern {pattern} is malformed: {reason}")]
    Malformed {
        /// The pattern as it was given.
        pattern: String,
        /// What the parser found wrong.
        reason: String,
    },
    /// A pattern can match the empty text.
    #[error("the pattern {0} must match at least one character")]
    MatchesEmpty(String),
    /// A pattern can match so much that a search would not take linear time.
    #[error("the pattern {0} can match over 1 KiB; give each + or * a bound, such as {{1,40}}")]
    Unbounded(String),
    /// A pattern needs too much memory.
    #[error("the pattern {0} is too complex")]
    TooComplex(String),
}

#[derive(Default)]
pub(crate) struct Compiled {
    secret: Finders,
    personal: Finders,
    secret_fields: Vec<String>,
}

#[derive(Default)]
struct Finders {
    patterns: Vec<Regex>,
    /// Matches a field's name in text, up to where its value starts.
    fields: Option<Regex>,
}

impl Rules {
    /// The number of patterns and fields.
    pub fn count(&self) -> usize {
        self.all().count()
    }

    pub(crate) fn compile(&self) -> Result<Compiled, RuleError> {
        if self.count() > MAX_RULES || self.all().any(|rule| rule.trim().is_empty() || rule.len() > MAX_RULE_BYTES) {
            return Err(RuleError::Size);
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
        self.secret.find(text, marker::REMOVED)
    }

    pub fn personal_in(&self, text: &str) -> Vec<Finding> {
        self.personal.find(text, marker::MASKED)
    }

    pub fn is_secret_field(&self, name: &str) -> bool {
        !self.secret_fields.is_empty() && self.secret_fields.contains(&name.to_lowercase())
    }
}

impl Finders {
    fn new(patterns: &[String], fields: &[String]) -> Result<Self, RuleError> {
        let names = fields.iter().map(|name| regex::escape(name)).reduce(|all, name| format!("{all}|{name}"));
        let assignment = |names| format!(r#"(?i)(?:^|[^\w])(?:{names})["']?[ \t]*[:=][ \t]*"#);
        let fields = names.map(|names| Regex::new(&assignment(names))).transpose();
        Ok(Self {
            patterns: patterns.iter().map(|pattern| bounded(pattern)).collect::<Result<_, _>>()?,
            fields: fields.map_err(|_| RuleError::Fields)?,
        })
    }

    fn find(&self, text: &str, marker: &'static str) -> Vec<Finding> {
        if self.patterns.is_empty() && self.fields.is_none() {
            return Vec::new();
        }
        Layers::of(text).find(|text| {
            let matches = self.patterns.iter().flat_map(|pattern| pattern.find_iter(text));
            let ranges = matches.map(|found| found.range()).chain(self.field_values(text));
            ranges.map(|range| (range, marker)).collect()
        })
    }

    fn field_values(&self, text: &str) -> Vec<Range<usize>> {
        let mut found = Vec::new();
        let mut from = 0;
        while let Some(name) = self.fields.as_ref().and_then(|fields| fields.find_at(text, from)) {
            let value = Value::after_separator(text, name.end());
            from = value.as_ref().map_or(name.end(), Value::end);
            let value = value.filter(|value| !value.text.starts_with(marker::PLACEHOLDER));
            found.extend(value.into_iter().flat_map(|value| shell::inert_pieces(text, value.range())));
        }
        found
    }
}

fn bounded(pattern: &str) -> Result<Regex, RuleError> {
    let parsed = regex_syntax::parse(pattern).map_err(|error| RuleError::Malformed {
        pattern: pattern.into(),
        reason: error.to_string().rsplit("error: ").next().unwrap_or_default().into(),
    })?;
    if parsed.properties().minimum_len().is_none_or(|bytes| bytes == 0) {
        return Err(RuleError::MatchesEmpty(pattern.into()));
    }
    if parsed.properties().maximum_len().is_none_or(|bytes| bytes > MAX_MATCH_BYTES) {
        return Err(RuleError::Unbounded(pattern.into()));
    }
    RegexBuilder::new(pattern).size_limit(MAX_PROGRAM_BYTES).build().map_err(|_| RuleError::TooComplex(pattern.into()))
}
