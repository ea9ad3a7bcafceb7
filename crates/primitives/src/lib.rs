//! The hash, the timestamp and the strict JSON that `whosent-tokens` and `whosent-evidence` both build on.
//!
//! Other crates take these from `whosent-evidence`, as part of the record format.

pub mod json;

mod hash;
mod time;

pub use hash::Hash;
pub use time::{Period, TimeError, Timestamp};
