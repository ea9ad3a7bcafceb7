//! Tells whether something that was worked out from a log a while ago may still be shown.

use whosent_evidence::Kind;
use whosent_log::{Error, heads, system_of};
use whosent_store::{LogId, records};

use super::Reader;

/// Each can take content away from a reader. A succession stands for what is done to a closed log.
const WITHHOLDING: [Kind; 4] = [Kind::Removal, Kind::Hold, Kind::Policy, Kind::Succession];

/// How far the open log of a reader's system had grown.
#[derive(Clone, Copy)]
pub struct Mark {
    log: LogId,
    size: u64,
}

impl Reader {
    pub async fn mark(&self) -> Result<Mark, Error> {
        let open = match self.head.is_closed() {
            true => &heads::named(&self.ledger, system_of(&self.head.name)).await?,
            false => &self.head,
        };
        Ok(Mark { log: open.id, size: open.checkpoint.size })
    }

    /// Whether a part may have been removed or restricted since then.
    pub async fn has_withheld_since(&self, mark: Mark) -> Result<bool, Error> {
        let is_replaced = mark.log != self.head.open_log();
        Ok(is_replaced
            || records::has_kind(&mut self.ledger.connection().await?, mark.log, &WITHHOLDING, mark.size).await?)
    }
}
