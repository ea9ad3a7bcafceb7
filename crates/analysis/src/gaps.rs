//! The holes in a session's record: what is missing, who holds it, and what that does to the session.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantArray};
use whosent_evidence::{Gap, Holder, Hole};

pub use crate::ciphertext::is_ciphertext;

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
    let rate = |test: Test| gaps.iter().map(|gap| best_rating(*gap, test)).max().unwrap_or(Rating::Pass);
    Test::VARIANTS.iter().map(|&test| (test, rate(test))).collect()
}

/// Who holds it, as a sentence.
pub fn custody(hole: Hole) -> String {
    let holder = match hole.holder {
        Holder::Nobody => return "Nobody is known to hold it.".into(),
        Holder::Recipient => "Whoever has the recipient's key",
        Holder::Openai => "OpenAI",
        Holder::Anthropic => "Anthropic",
        Holder::Google => "Google",
        Holder::Provider => "The model's provider",
    };
    let sooner = if hole.holder == Holder::Google { ", or after one day on the free tier" } else { "" };
    match (hole.gap, hole.until) {
        (_, Some(until)) => {
            format!("{holder} holds it. It may expire there on {}{sooner}.", until.utc().date_naive())
        }
        (Gap::ProviderState, None) => format!("{holder} holds it, for a time that is not known."),
        _ => format!("{holder} can read it."),
    }
}

/// The setting that would avoid it next time, or that none is known.
pub fn remedy(hole: Hole) -> &'static str {
    use Holder::{Anthropic, Google, Nobody, Openai, Recipient};
    match (hole.gap, hole.holder) {
        (Gap::SealedDelegation, Recipient) => "Have the sender record `text` beside `transport`.",
        (Gap::SealedDelegation, _) => "No setting is known: the provider's server decides what it seals.",
        (Gap::SealedReasoning, Openai) => "No setting is known for all of it. `reasoning.summary` asks for a summary.",
        (Gap::SealedReasoning, Anthropic) => {
            "No setting is known for all of it. `thinking.display: \"summarized\"` asks for a summary."
        }
        (Gap::SealedReasoning, Google) => "No setting is known for all of it. `includeThoughts` asks for a summary.",
        (Gap::OpaqueCompaction, _) => "No setting is known. Where you control the client, compact there.",
        (Gap::HostedSearch, Openai) => {
            "In the API, `include` the `web_search_call.results` or `file_search_call.results`. None is known for Codex."
        }
        (Gap::HostedSearch, _) => "No setting is known. A search tool that you run yourself records its passages.",
        (Gap::ProviderState, _) => "Set `store: false` and send the whole history, or keep the earlier exchanges too.",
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

/// What is missing, as a sentence.
pub fn description(gap: Gap) -> &'static str {
    match gap {
        Gap::SealedDelegation => "What one agent told another is ciphertext, with no readable copy.",
        Gap::OpaqueCompaction => "The history was replaced by a summary that cannot be read.",
        Gap::ProviderState => "Earlier context is not here: the request named it only by an id.",
        Gap::EventsDropped => "Events are missing here, because the hook's spool was full.",
        Gap::TextNotRecorded => "What an agent was told, or what it said, was not recorded.",
        Gap::HostedSearch => "The provider searched for the model, and the passages that it read are not here.",
        Gap::ResultNotRecorded => "What a call returned is not on record in a readable form.",
        Gap::DamagedLine => "A line of the transcript is damaged, and some of it is lost.",
        Gap::SealedReasoning => "The model's reasoning is sealed; at most a summary can be read.",
        Gap::Other => "Something is missing that this release cannot name.",
    }
}

/// The best that a session with this gap can get.
fn best_rating(gap: Gap, test: Test) -> Rating {
    use Rating::{Fail, Partial, Pass};
    let by_test = match gap {
        Gap::SealedDelegation => [Fail, Partial, Fail, Fail, Pass],
        Gap::OpaqueCompaction => [Fail, Partial, Fail, Partial, Pass],
        Gap::ProviderState => [Partial, Fail, Fail, Partial, Fail],
        Gap::EventsDropped => [Fail, Partial, Fail, Fail, Pass],
        Gap::TextNotRecorded => [Fail, Partial, Fail, Partial, Pass],
        Gap::HostedSearch => [Partial; 5],
        Gap::ResultNotRecorded | Gap::DamagedLine | Gap::Other => [Partial, Partial, Partial, Partial, Pass],
        Gap::SealedReasoning => [Pass, Partial, Partial, Pass, Pass],
    };
    by_test[test as usize]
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
