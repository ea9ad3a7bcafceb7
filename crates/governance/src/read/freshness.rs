//! Tells whether something that was worked out from a log a while ago may still be shown.

use whosent_evidence::Kind;
use whosent_identity::HeldRole;
use whosent_log::{Error, heads, system_of};
use whosent_store::{LogId, records};

use super::{Reader, withheld::Text};

/// Each can take content away from a reader. A succession stands for what is done to a closed log.
const WITHHOLDING: [Kind; 4] = [Kind::Removal, Kind::Hold, Kind::Policy, Kind::Succession];

/// How far the open log of a reader's system had grown, and what the reader could see then.
#[derive(Clone)]
pub struct Mark {
    log: LogId,
    size: u64,
    /// An opening, a grant and a role can each run out without a record.
    text: Text,
    roles: Vec<HeldRole>,
}

impl Reader {
    pub async fn mark(&self) -> Result<Mark, Error> {
        let open = match self.head.is_closed() {
            true => &heads::named(&self.ledger, system_of(&self.head.name)).await?,
            false => &self.head,
        };
        Ok(Mark {
            log: open.id,
            size: open.checkpoint.size,
            text: self.withheld.text.clone(),
            roles: self.viewer.roles().into(),
        })
    }

    /// Whether a part may have been removed, restricted or closed to this reader since then.
    pub async fn has_withheld_since(&self, mark: &Mark) -> Result<bool, Error> {
        let is_replaced = mark.log != self.head.open_log();
        let has_other_access = mark.text != self.withheld.text || mark.roles != self.viewer.roles();
        Ok(is_replaced
            || has_other_access
            || records::has_kind(&mut self.ledger.connection().await?, mark.log, &WITHHOLDING, mark.size).await?)
    }
}
