//! The evidence format of `docs/evidence-format.md`, and the one verifier that the server, the command line and the
//! browser share. Nothing here opens a file or reads a clock, so it builds for wasm32.

pub mod bundle;
pub mod directive;
pub mod event;
pub mod figures;
pub mod fold;
pub mod json;
pub mod law;
pub mod merkle;
pub mod opacity;
pub mod pack;
pub mod proof;
pub mod rekor;
pub mod session;
pub mod spreadsheet;
pub mod token;
pub mod verify;
pub mod witness;

mod checkpoint;
mod ciphertext;
mod content;
mod hash;
mod header;
mod key;
mod kind;
mod part;
mod pattern;
mod record;
mod time;

pub use checkpoint::{Checkpoint, CheckpointError, SignedCheckpoint, VerifiedCheckpoint};
pub use content::{
    About, Attribution, Author, Authorisation, Facts, Outcome, Person, Removal, RemovalReason, Route, Summary,
};
pub use hash::Hash;
pub use header::{Header, HeaderError, signing_message};
pub use key::{KeyError, VerifierKey};
pub use kind::Kind;
pub use part::{Part, PartName, SALT_BYTES};
pub use record::{Absence, Correction, PartState, Record};
pub use time::{Period, TimeError, Timestamp};
