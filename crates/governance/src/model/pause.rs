//! A planned pause.

use serde::{Deserialize, Serialize};
use whosent_evidence::{Kind, Period};
use whosent_log::Case;

/// A pause's reason is only in its record, where an erasure can reach it.
#[derive(Serialize, Deserialize)]
pub(crate) struct PauseCase {
    pub period: Period,
    pub withdrawal: Option<u64>,
}

impl Case for PauseCase {
    const KIND: Kind = Kind::Pause;
}
