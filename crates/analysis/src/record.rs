use std::collections::BTreeMap;

use serde::{Deserialize, Serialize, de::DeserializeOwned};
use whosent_evidence::{
    About, Facts, Gap, Hash, Header, HeaderError, Kind, PartName, Person, RemovalReason, Summary, bundle::RecordLine,
    is_import, merkle,
};

use crate::fold::Report;

/// A record read for display. It shows a part only if that matches the header; the signature is the verifier's job.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Record {
    pub header: Header,
    pub leaf_hash: Hash,
    pub facts: Option<Facts>,
    pub person: Option<Person>,
    /// The pseudonyms of the people whom it affects.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub about: Vec<String>,
    pub summary: Option<Summary>,
    /// Every part that the header commits to, and any that came with it uninvited.
    pub parts: BTreeMap<String, PartState>,
    /// Set by [`crate::fold`], if the record is one of several reports: all of them, the best-placed first.
    #[serde(default)]
    pub reports: Vec<Report>,
    /// Set by [`crate::fold`]: the agents that its token names, if the chain that is shown is another report's.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub token_agents: Vec<String>,
    /// Set by [`crate::fold`], the oldest first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub corrections: Vec<Correction>,
}

/// What a later record says is wrong with this one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Correction {
    pub index: u64,
    /// `None` if it is withheld or was removed.
    pub text: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PartState {
    Disclosed,
    /// The part's bytes are not the ones that the header commits to.
    Altered,
    Absent(Absence),
}

/// Why a committed part is not shown. This is the server's word: no proof covers it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Absence {
    Privileged,
    /// Free text, which a reader of this system opens on record.
    Unopened,
    /// The record's person asked for their data to be kept and not used.
    Restricted,
    RecipientOnly,
    TokenStillLive,
    OutsidePeriod,
    Expired,
    Erased,
    Lost,
    Unexplained,
}

/// A part that came with a header, and has not been compared with it.
pub struct GivenPart<'a> {
    pub name: &'a str,
    /// The hash of its salt and its data. `None` if the salt is malformed.
    pub commitment: Option<Hash>,
    pub data: &'a [u8],
}

impl Record {
    pub fn read(line: &RecordLine, absence: impl Fn(&str) -> Absence) -> Result<Self, HeaderError> {
        let parts = line.parts.iter();
        let given =
            parts.map(|(name, part)| GivenPart { name, commitment: part.commitment(), data: part.data.as_bytes() });
        let leaf_hash = merkle::leaf_hash(line.header.as_bytes());
        Ok(Self::of_parts(Header::parse(&line.header)?, leaf_hash, &Vec::from_iter(given), |_, name| absence(name)))
    }

    pub fn of_parts(
        header: Header,
        leaf_hash: Hash,
        given: &[GivenPart],
        absence: impl Fn(&Header, &str) -> Absence,
    ) -> Self {
        let is_sound = |part: &GivenPart| header.parts.get(part.name).is_some_and(|&due| part.commitment == Some(due));
        let mut parts = BTreeMap::new();
        for part in given {
            parts.insert(part.name.to_owned(), if is_sound(part) { PartState::Disclosed } else { PartState::Altered });
        }
        for name in header.parts.keys() {
            if !parts.contains_key(name) {
                parts.insert(name.clone(), PartState::Absent(absence(&header, name)));
            }
        }
        let data = |name: PartName| Some(given.iter().find(|part| part.name == name.as_str() && is_sound(part))?.data);
        Self {
            leaf_hash,
            facts: data(PartName::Facts).and_then(parse),
            person: data(PartName::Person).and_then(parse),
            about: data(PartName::About).and_then(parse::<About>).unwrap_or_default().pseudonyms,
            summary: data(PartName::Summary).and_then(parse),
            corrections: Vec::new(),
            reports: Vec::new(),
            token_agents: Vec::new(),
            parts,
            header,
        }
    }

    /// `None` when the record never had that part.
    pub fn part(&self, name: PartName) -> Option<PartState> {
        self.parts.get(name.as_str()).copied()
    }

    pub fn outcome(&self) -> Option<&str> {
        self.facts.as_ref()?.outcome.as_deref()
    }

    /// The first record that reports the same action or message, which may be this one.
    pub fn group(&self) -> u64 {
        // Logs from before `joins` have only the reference from a duplicate report or a result to its call.
        let follows_call = self.header.is(Kind::DuplicateReport) || self.header.is(Kind::ToolResult);
        let call = self.facts.as_ref().filter(|_| follows_call).and_then(|facts| facts.refs.first().copied());
        self.header.joins.or(call.filter(|&call| call < self.header.index)).unwrap_or(self.header.index)
    }

    /// The record's kind, or for a duplicate report the kind of what it reports.
    pub fn reported_kind(&self) -> Option<Kind> {
        match self.header.known_kind()? {
            Kind::DuplicateReport => {
                self.facts.as_ref()?.reports.as_deref().map_or(Some(Kind::ToolCall), |kind| kind.parse().ok())
            }
            kind => Some(kind),
        }
    }

    /// What is missing here, once it is folded. That a result is missing is not in any record's facts.
    pub fn gap(&self) -> Option<Gap> {
        let facts = self.facts.as_ref()?;
        let outcome = self.outcome().and_then(|outcome| outcome.parse().ok());
        let awaits_result = self.header.known_kind().is_some_and(|kind| kind.awaits_result(outcome));
        let lacks_result = awaits_result && !self.reports.iter().any(|report| report.is_result);
        facts.hole.map(|hole| hole.gap).or(lacks_result.then_some(Gap::ResultNotRecorded))
    }

    /// Whether it is known only from transcripts that were read afterwards.
    pub fn is_imported(&self) -> bool {
        let is_live = |report: &Report| !report.source.as_deref().is_some_and(is_import);
        self.facts.as_ref().is_some_and(Facts::is_imported) && !self.reports.iter().any(is_live)
    }

    /// Whether a part was changed or has gone, with nothing on record to account for it.
    pub fn is_damaged(&self) -> bool {
        self.parts.values().any(|state| matches!(state, PartState::Altered | PartState::Absent(Absence::Lost)))
    }

    /// Whether it is a message that exists only as ciphertext.
    pub fn is_sealed(&self) -> bool {
        self.part(PartName::Transport).is_some() && self.part(PartName::Summary).is_none() && self.summary.is_none()
    }
}

impl std::fmt::Display for Correction {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Corrected by record {}", self.index)?;
        self.text.iter().try_for_each(|text| write!(f, ": {text}"))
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
            Self::Absent(Absence::Unopened) => "Withheld: free text in this system is shown only once it is opened.",
            Self::Absent(Absence::Restricted) => "Withheld: its use is restricted, at a person's request.",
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

fn parse<T: DeserializeOwned>(data: &[u8]) -> Option<T> {
    serde_json::from_str(str::from_utf8(data).ok()?).ok()
}
