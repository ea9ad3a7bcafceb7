//! The evidence format of `docs/specification/evidence-format.md`, and the one verifier that the server, the command
//! line and the browser share. Nothing here opens a file or reads a clock, so it builds for wasm32.

#![warn(missing_docs)]

pub mod bundle;
pub mod merkle;
pub mod rekor;
pub mod verify;
pub mod witness;

mod checkpoint;
mod content;
mod declaration;
mod header;
mod hole;
mod hours;
mod key;
mod kind;
mod part;

pub use checkpoint::{Checkpoint, CheckpointError, SignedCheckpoint, VerifiedCheckpoint};
pub use content::{
    About, Attribution, Author, Authorisation, Facts, GATEWAY_SOURCE, IMPORT_SOURCE, Issued, Outcome, Person, Removal,
    RemovalReason, Route, SampleDraw, Summary, TOKEN_SOURCE, is_import,
};
pub use declaration::{Circumstance, Declaration, Operator};
pub use header::{Header, HeaderError, signing_message};
pub use hole::{Gap, Holder, Hole};
pub use hours::Hours;
pub use key::{KeyError, VerifierKey};
pub use kind::Kind;
pub use part::{Part, PartName, SALT_BYTES};
pub use whosent_primitives::{Hash, Period, TimeError, Timestamp, json};
pub use whosent_timestamps as rfc3161;
