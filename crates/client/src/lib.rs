//! What agents and tool servers link.
//!
//! An agent records its events with a [`Recorder`], which also seals messages to other agents. A tool server puts
//! [`RequireToken`] around its routes.

mod guard;
mod recorder;
mod sealing;

pub use guard::{Caller, Guarded, RequireToken};
pub use recorder::{Delivery, MessageKind, Receipt, Recorder};
pub use sealing::{PublicKey, SecretKey};
pub use whosent_analysis::event::Event;
pub use whosent_evidence::{Authorisation, Person};
pub use whosent_tokens::jwt::KeySet;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("Whosent cannot be reached: {0}")]
    Unreachable(#[from] reqwest::Error),
    #[error("Whosent answered {status}: {detail}")]
    Refused { status: u16, detail: String },
    #[error("that is no X25519 key in base64url")]
    BadKey,
    #[error("the message was not sealed to this key, or was changed")]
    NotSealedToThisKey,
    #[error("none of those senders sealed the message to this key, or it was changed")]
    NotFromAKnownSender,
}
