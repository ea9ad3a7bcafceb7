use std::collections::BTreeMap;

use serde::{Deserialize, Serialize, de::DeserializeOwned};

use crate::{Facts, Hash, Header, HeaderError, PartName, Person, RemovalReason, Summary, bundle::RecordLine, merkle};

/// A record read for display. It shows a part only if that matches the header; the signature is the verifier's job.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Record {
    pub header: Header,
    pub leaf_hash: Hash,
    pub facts: Option<Facts>,
    pub person: Option<Person>,
    pub summary: Option<Summary>,
    /// Every part that the header commits to, and any that came with it uninvited.
    pub parts: BTreeMap<String, PartState>,
    /// Of an action whose source reported the outcome in a later record. This is the server's word.
    #[serde(default)]
    pub later_outcome: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PartState {
    Disclosed,
    /// Its bytes are not the ones that the header commits to.
    Altered,
    Absent(Absence),
}

/// Why a committed part is not shown. This is the server's word: no proof covers it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Absence {
    Privileged,
    RecipientOnly,
    TokenStillLive,
    OutsidePeriod,
    Expired,
    Erased,
    Lost,
    Unexplained,
}

impl Record {
    pub fn read(line: &RecordLine, absence: impl Fn(&str) -> Absence) -> Result<Self, HeaderError> {
        Ok(Self::with_header(Header::parse(&line.header)?, line, absence))
    }

    /// For a caller who has already parsed the line's header.
    pub fn with_header(header: Header, line: &RecordLine, absence: impl Fn(&str) -> Absence) -> Self {
        let state = |name: &String| match (line.parts.get(name), header.parts.get(name)) {
            (Some(part), Some(&commitment)) if part.matches(commitment) => PartState::Disclosed,
            (Some(_), _) => PartState::Altered,
            (None, _) => PartState::Absent(absence(name)),
        };
        let absent = header.parts.keys().filter(|name| !line.parts.contains_key(*name));
        let parts = line.parts.keys().chain(absent).map(|name| (name.clone(), state(name))).collect();
        Self {
            leaf_hash: merkle::leaf_hash(line.header.as_bytes()),
            facts: open(line, &parts, PartName::Facts),
            person: open(line, &parts, PartName::Person),
            summary: open(line, &parts, PartName::Summary),
            later_outcome: None,
            parts,
            header,
        }
    }

    /// `None` when the record never had that part.
    pub fn part(&self, name: PartName) -> Option<PartState> {
        self.parts.get(name.as_str()).copied()
    }

    pub fn outcome(&self) -> Option<&str> {
        self.facts.as_ref()?.outcome.as_deref().or(self.later_outcome.as_deref())
    }

    /// Whether a part was changed or has gone, with nothing on record to account for it.
    pub fn is_damaged(&self) -> bool {
        self.parts.values().any(|state| matches!(state, PartState::Altered | PartState::Absent(Absence::Lost)))
    }

    /// Whether it is a message that exists only as ciphertext.
    pub fn is_sealed(&self) -> bool {
        self.part(PartName::Transport).is_some() && self.part(PartName::Summary).is_none()
    }
}

impl From<RemovalReason> for Absence {
    fn from(reason: RemovalReason) -> Self {
        match reason {
            RemovalReason::Retention => Self::Expired,
            RemovalReason::Erasure => Self::Erased,
        }
    }
}

impl PartState {
    /// `expired` or `erased`, if a removal accounts for it.
    pub fn removed(self) -> Option<&'static str> {
        match self {
            Self::Absent(Absence::Expired) => Some("expired"),
            Self::Absent(Absence::Erased) => Some("erased"),
            _ => None,
        }
    }

    pub fn explanation(self) -> &'static str {
        match self {
            Self::Disclosed => "Shown.",
            Self::Altered => "Altered: it does not match what the signed header commits to.",
            Self::Absent(Absence::Privileged) => "Withheld: it is stored encrypted, and read only under a grant.",
            Self::Absent(Absence::RecipientOnly) => "Withheld: it is ciphertext meant for the receiving agent.",
            Self::Absent(Absence::TokenStillLive) => {
                "Withheld until its tokens have expired, so that none can be used."
            }
            Self::Absent(Absence::OutsidePeriod) => "Withheld: this record lies outside the period of your role.",
            Self::Absent(Absence::Expired) => "Expired: it was deleted when its period ran out.",
            Self::Absent(Absence::Erased) => "Erased: it was deleted on request.",
            Self::Absent(Absence::Lost) => "Missing: it is gone from the store, and no removal accounts for it.",
            Self::Absent(Absence::Unexplained) => "Withheld, with no reason given.",
        }
    }
}

fn open<T: DeserializeOwned>(line: &RecordLine, states: &BTreeMap<String, PartState>, name: PartName) -> Option<T> {
    let part = line.parts.get(name.as_str()).filter(|_| states.get(name.as_str()) == Some(&PartState::Disclosed))?;
    serde_json::from_str(&part.data).ok()
}
