//! What a record says is missing from it.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, IntoStaticStr, VariantArray};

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
    /// One agent addressed another in ciphertext.
    SealedDelegation,
    /// Earlier context was replaced by a summary that nobody can read.
    OpaqueCompaction,
    /// Earlier context is kept only at the model's provider.
    ProviderState,
    /// The source could not keep some events.
    EventsDropped,
    /// A message came without its text.
    TextNotRecorded,
    /// The provider ran a search, and did not return what it found.
    HostedSearch,
    /// A call has no result on record.
    ResultNotRecorded,
    /// A line of a transcript could not be read.
    DamagedLine,
    /// The model's reasoning is encrypted.
    SealedReasoning,
    /// One that a later release names.
    #[serde(other)]
    Other,
}

/// Who has what is missing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Holder {
    /// OpenAI.
    Openai,
    /// Anthropic.
    Anthropic,
    /// Google.
    Google,
    /// The agent that the message was addressed to.
    Recipient,
    /// The content is lost, as far as anyone knows.
    #[default]
    Nobody,
    /// Another provider of models.
    #[serde(other)]
    Provider,
}

/// A hole has no member for free text, so a source can put nothing personal in it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Hole {
    /// What is missing.
    pub gap: Gap,
    /// Who could supply it.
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

impl Hole {
    /// A hole of which nothing more is known.
    pub fn new(gap: Gap, holder: Holder) -> Self {
        Self { gap, holder, until: None, ciphertext: None, received: false, length: None }
    }

    /// The hole of a message that is only there as this ciphertext.
    pub fn sealed(ciphertext: &str, holder: Holder) -> Self {
        Self { ciphertext: Some(Hash::of(&[ciphertext.trim().as_bytes()])), ..Self::new(Gap::SealedDelegation, holder) }
    }
}
