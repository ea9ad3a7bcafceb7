//! A session's steps in order, a page at a time.

use serde::{Deserialize, Serialize};
use whosent_analysis::session::Step;

#[derive(Clone, Serialize, Deserialize)]
pub struct Timeline {
    pub entries: Vec<Entry>,
    pub page: usize,
    pub pages: usize,
    /// The record to mark.
    pub at: Option<u64>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Entry {
    pub step: Step,
    /// The start of its instruction, if that is in the session.
    pub instruction: Option<String>,
}
