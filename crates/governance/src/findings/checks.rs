//! Hands the outcome of `whosent check` to the server's scan. The check itself signs nothing, since it may be run on a
//! copy, where a new record would fork the log.

use serde::{Deserialize, Serialize};
use whosent_evidence::Timestamp;
use whosent_log::{
    Error, Ledger, LogCheck,
    tickets::{self, Ticket},
};

#[derive(Serialize, Deserialize)]
pub(super) struct FailedCheck {
    /// The first record that it found fault with.
    pub index: Option<u64>,
}

impl Ticket for FailedCheck {
    const KIND: &str = "check";
}

/// A failure stands until a later check passes.
pub async fn note(ledger: &Ledger, checks: &[LogCheck]) -> Result<(), Error> {
    for LogCheck { name, faults, records } in checks {
        let index = faults.iter().find_map(|fault| fault.index).filter(|index| index < records);
        match faults.is_empty() {
            true => _ = tickets::redeem::<FailedCheck>(ledger, name).await?,
            false => tickets::keep(ledger, name, &FailedCheck { index }, Timestamp::MAX).await?,
        }
    }
    Ok(())
}
