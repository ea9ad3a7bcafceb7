//! The holes in a session's record: what is missing, who holds it, and what that does to the session.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, IntoStaticStr, VariantArray};

pub use crate::ciphertext::is_ciphertext;
use crate::{Hash, Timestamp};

/// What is missing, the gravest first.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    Display,
    EnumString,
    IntoStaticStr,
    VariantArray,
)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Gap {
    SealedDelegation,
    OpaqueCompaction,
    ProviderState,
    EventsDropped,
    TextNotRecorded,
    HostedSearch,
    ResultNotRecorded,
    DamagedLine,
    SealedReasoning,
    /// One that a later release names.
    #[serde(other)]
    Other,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Holder {
    Openai,
    Anthropic,
    Google,
    Recipient,
    #[default]
    Nobody,
    #[serde(other)]
    Provider,
}

/// It has no member for free text, so a source can put nothing personal in it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Hole {
    pub gap: Gap,
    #[serde(default)]
    pub holder: Holder,
    /// When the holder may delete it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub until: Option<Timestamp>,
    /// Of a sealed message. It is the same at the sender's and the recipient's end.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ciphertext: Option<Hash>,
    /// Whether the recipient's end has that ciphertext too.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub received: bool,
    /// How many characters a text had that was not recorded. By this it is matched with another source's report of it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub length: Option<u32>,
}

/// The five tests of a portable session, after Earendil's "The Session You Cannot Take With You".
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, Display, EnumString, VariantArray,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Test {
    Inspection,
    Export,
    Replay,
    Audit,
    Deletion,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Rating {
    Pass,
    Partial,
    Fail,
}

pub type Ratings = BTreeMap<Test, Rating>;

/// Says why a session is rated below what its holes allow.
pub const NO_PROMPT: &str = "There are actions here but no prompt, so what the agents were told cannot be seen.";

/// The gaps that a session is judged by. A missing prompt counts as a text that was not recorded.
pub fn session_gaps(of_holes: impl Iterator<Item = Gap>, lacks_prompt: bool) -> BTreeSet<Gap> {
    of_holes.chain(lacks_prompt.then_some(Gap::TextNotRecorded)).collect()
}

/// The worst that any of the session's gaps allows.
pub fn ratings(of_holes: impl Iterator<Item = Gap>, lacks_prompt: bool) -> Ratings {
    let gaps = session_gaps(of_holes, lacks_prompt);
    let rate = |test: Test| gaps.iter().map(|gap| gap.allows(test)).max().unwrap_or(Rating::Pass);
    Test::VARIANTS.iter().map(|&test| (test, rate(test))).collect()
}

impl Hole {
    pub fn new(gap: Gap, holder: Holder) -> Self {
        Self { gap, holder, until: None, ciphertext: None, received: false, length: None }
    }

    pub fn sealed(ciphertext: &str, holder: Holder) -> Self {
        Self { ciphertext: Some(Hash::of(&[ciphertext.trim().as_bytes()])), ..Self::new(Gap::SealedDelegation, holder) }
    }

    /// Who holds it, as a sentence.
    pub fn custody(&self) -> String {
        let holder = match self.holder {
            Holder::Nobody => return "Nobody is known to hold it.".into(),
            Holder::Recipient => "Whoever has the recipient's key",
            Holder::Openai => "OpenAI",
            Holder::Anthropic => "Anthropic",
            Holder::Google => "Google",
            Holder::Provider => "The model's provider",
        };
        let sooner = if self.holder == Holder::Google { ", or after one day on the free tier" } else { "" };
        match (self.gap, self.until) {
            (_, Some(until)) => {
                format!("{holder} holds it. It may expire there on {}{sooner}.", until.utc().date_naive())
            }
            (Gap::ProviderState, None) => format!("{holder} holds it, for a time that is not known."),
            _ => format!("{holder} can read it."),
        }
    }

    /// The setting that would avoid it next time, or that none is known.
    pub fn remedy(&self) -> &'static str {
        use Holder::{Anthropic, Google, Nobody, Openai, Recipient};
        match (self.gap, self.holder) {
            (Gap::SealedDelegation, Recipient) => "Have the sender record `text` beside `transport`.",
            (Gap::SealedDelegation, _) => "No setting is known: the provider's server decides what it seals.",
            (Gap::SealedReasoning, Openai) => {
                "No setting is known for all of it. `reasoning.summary` asks for a summary."
            }
            (Gap::SealedReasoning, Anthropic) => {
                "No setting is known for all of it. `thinking.display: \"summarized\"` asks for a summary."
            }
            (Gap::SealedReasoning, Google) => {
                "No setting is known for all of it. `includeThoughts` asks for a summary."
            }
            (Gap::OpaqueCompaction, _) => "No setting is known. Where you control the client, compact there.",
            (Gap::HostedSearch, Openai) => {
                "In the API, `include` the `web_search_call.results` or `file_search_call.results`. None is known for Codex."
            }
            (Gap::HostedSearch, _) => "No setting is known. A search tool that you run yourself records its passages.",
            (Gap::ProviderState, _) => {
                "Set `store: false` and send the whole history, or keep the earlier exchanges too."
            }
            (Gap::EventsDropped, _) => "Import the session's transcript. `whosent doctor` says why events wait.",
            (Gap::TextNotRecorded, Nobody) => {
                "Have the source send its text. In OpenTelemetry, switch on the capture of message content."
            }
            (Gap::ResultNotRecorded, Nobody) => {
                "Have the source send each call's result. In OpenTelemetry, switch on the capture of content."
            }
            _ => "No setting is known.",
        }
    }
}

impl Gap {
    pub fn missing(self) -> &'static str {
        match self {
            Self::SealedDelegation => "What one agent told another is ciphertext, with no readable copy.",
            Self::OpaqueCompaction => "The history was replaced by a summary that cannot be read.",
            Self::ProviderState => "Earlier context is not here: the request named it only by an id.",
            Self::EventsDropped => "Events are missing here, because the hook's spool was full.",
            Self::TextNotRecorded => "What an agent was told, or what it said, was not recorded.",
            Self::HostedSearch => "The provider searched for the model, and the passages that it read are not here.",
            Self::ResultNotRecorded => "What a call returned is not on record in a readable form.",
            Self::DamagedLine => "A line of the transcript is damaged, and some of it is lost.",
            Self::SealedReasoning => "The model's reasoning is sealed; at most a summary can be read.",
            Self::Other => "Something is missing that this release cannot name.",
        }
    }

    /// The best that a session with this gap can get.
    fn allows(self, test: Test) -> Rating {
        use Rating::{Fail, Partial, Pass};
        let by_test = match self {
            Self::SealedDelegation => [Fail, Partial, Fail, Fail, Pass],
            Self::OpaqueCompaction => [Fail, Partial, Fail, Partial, Pass],
            Self::ProviderState => [Partial, Fail, Fail, Partial, Fail],
            Self::EventsDropped => [Fail, Partial, Fail, Fail, Pass],
            Self::TextNotRecorded => [Fail, Partial, Fail, Partial, Pass],
            Self::HostedSearch => [Partial; 5],
            Self::ResultNotRecorded | Self::DamagedLine | Self::Other => [Partial, Partial, Partial, Partial, Pass],
            Self::SealedReasoning => [Pass, Partial, Partial, Pass, Pass],
        };
        by_test[test as usize]
    }
}

impl Test {
    pub fn question(self) -> &'static str {
        match self {
            Self::Inspection => "Can you see what the agents were told, called and said?",
            Self::Export => "Does the record stand alone?",
            Self::Replay => "Could other software rebuild the context?",
            Self::Audit => "Can someone account for each action later?",
            Self::Deletion => "Is it free of copies that only a provider can delete?",
        }
    }
}
