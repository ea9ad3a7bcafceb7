//! The holes in a session's record.

use serde::{Deserialize, Serialize};
use whosent_evidence::Hole;

/// The holes of one kind and one holder, with the first of them.
#[derive(Clone, Serialize, Deserialize)]
pub struct Finding {
    pub hole: Hole,
    pub first: u64,
    pub count: u64,
}
