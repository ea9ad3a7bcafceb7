//! What follows from records: one view of each action, sessions and their gaps, a report's figures, evidence packs,
//! and the law that applies. Nothing here opens a file or reads a clock, so the crate builds for wasm32.

pub mod event;
pub mod figures;
pub mod findings;
pub mod fold;
pub mod gaps;
pub mod law;
pub mod original;
pub mod pack;
pub mod session;
pub mod spreadsheet;

mod change;
mod ciphertext;
mod record;
mod topic;
pub mod verdict_words;

pub use change::Change;
pub use record::{Absence, Correction, GivenPart, PartState, Record};
pub use topic::Topic;
