//! The lines of a bundle.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize, de::Error as _};

use crate::{
    Hash, Part, Period, Timestamp,
    json::{self, Object},
    rekor::Receipt,
};

/// The name of this format, as a bundle's first line gives it.
pub const VERSION: &str = "whosent/v1";
/// A verifier refuses a longer line.
pub const MAX_LINE_BYTES: usize = 4 << 20;
/// A verifier refuses a bundle with more.
pub const MAX_ANCHORS: usize = 256;

/// The first line.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Head {
    /// The format, which must be [`VERSION`].
    pub bundle: String,
    /// The log's first verifier key.
    pub key: String,
    /// The signed note that the other lines lead to.
    pub checkpoint: String,
    /// Earlier checkpoints that others have signed for.
    #[serde(default)]
    pub anchors: Vec<Anchor>,
    /// `None` for a selection.
    pub run: Option<Run>,
}

/// A checkpoint that someone other than the operator has signed for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Anchor {
    /// With its cosignatures.
    pub checkpoint: String,
    /// Set if a Rekor has logged the checkpoint.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rekor: Option<Receipt>,
    /// Set if a timestamp authority has signed for it: the token, in base64.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rfc3161: Option<String>,
}

/// The claim that the records `first` to `last` hold everything recorded in a period.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Run {
    /// The index of the record that opens the run.
    pub first: u64,
    /// The index of the record that closes it.
    pub last: u64,
    /// The start of the period, if it has one.
    pub from: Option<Timestamp>,
    /// The first moment after the period, if it has an end.
    pub to: Option<Timestamp>,
    /// Whether a record that occurred outside the period may leave out its facts and its person.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub withholds_outside: bool,
}

/// Every line after the first.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Line {
    /// One leaf of the tree.
    Record(RecordLine),
    /// Stands for records that the bundle leaves out.
    Skip {
        /// How many they are: a power of two.
        skip: u64,
        /// The root of their subtree.
        hash: Hash,
    },
}

/// One record, with those of its parts that are disclosed.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct RecordLine {
    /// The exact text that was hashed and signed.
    pub header: String,
    /// Base64.
    pub signature: String,
    /// By name.
    pub parts: BTreeMap<String, Part>,
}

impl Head {
    /// Reads the line, and checks no signature.
    pub fn parse(text: &str) -> Result<Self, json::Error> {
        json::parse_object(text)
    }
}

impl Anchor {
    /// One that has no more than what its note holds.
    pub fn of(checkpoint: String) -> Self {
        Self { checkpoint, rekor: None, rfc3161: None }
    }
}

impl Run {
    /// The period that the run claims to be complete for.
    pub fn period(self) -> Period {
        Period { from: self.from, to: self.to }
    }
}

impl Line {
    /// Reads the line, and checks no signature.
    pub fn parse(text: &str) -> Result<Self, json::Error> {
        if let Ok(Object(usual)) = serde_json::from_str::<Object<UsualLine>>(text) {
            return Ok(Self::Record(usual.into()));
        }
        match json::parse_object(text)? {
            Members { skip: Some(skip), hash: Some(hash), header: None, .. } => Ok(Self::Skip { skip, hash }),
            Members { skip: None, header: Some(header), signature: Some(signature), parts, .. } => {
                let parts = parts.into_iter().map(|(name, Object(part))| (name, part)).collect();
                Ok(Self::Record(RecordLine { header, signature, parts }))
            }
            _ => Err(json::Error::custom("a line is a signed header or a skip with its hash, never both")),
        }
    }
}

#[derive(Deserialize)]
struct Members {
    #[serde(default, deserialize_with = "json::present")]
    header: Option<String>,
    signature: Option<String>,
    #[serde(default)]
    parts: BTreeMap<String, Object<Part>>,
    #[serde(default, deserialize_with = "json::present")]
    skip: Option<u64>,
    hash: Option<Hash>,
}

/// A record's line that has just the members that this release writes. Reading it as that refuses whatever
/// [`json::check`] would, so it needs no pass of its own for that.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct UsualLine {
    header: String,
    signature: String,
    parts: json::Members<Object<UsualPart>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct UsualPart {
    salt: String,
    data: String,
}

impl From<UsualLine> for RecordLine {
    fn from(UsualLine { header, signature, parts }: UsualLine) -> Self {
        let parts = parts.0.into_iter().map(|(name, Object(UsualPart { salt, data }))| (name, Part { salt, data }));
        Self { header, signature, parts: parts.collect() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_of_the_usual_members_is_checked_as_strictly_as_any_other() {
        let line = |parts: &str, more: &str| format!(r#"{{"header":"h","signature":"s","parts":{{{parts}}}{more}}}"#);
        let facts = r#""facts":{"salt":"a","data":"b"}"#;
        assert_eq!(Line::parse(&line(facts, "")).unwrap(), Line::parse(&line(facts, r#","later":1"#)).unwrap());
        for (text, problem) in [
            (line(facts, r#","h\u0065ader":"i""#), r#"the key "header" is repeated"#),
            (line(&format!("{facts},{facts}"), ""), r#"the key "facts" is repeated"#),
            (line(r#""facts":{"salt":"a","data":"b","data":"c"}"#, ""), r#"the key "data" is repeated"#),
            (line(&facts.replace("facts", json::RESERVED_KEYS), ""), "is reserved"),
            (line(r#""facts":["a","b"]"#, ""), "expected an object"),
            (r#"["h","s",{}]"#.into(), "expected an object"),
        ] {
            let error = Line::parse(&text).unwrap_err().to_string();
            assert!(error.contains(problem), "{text}: {error}");
        }
    }
}
