//! What describes a log as a whole: its declarations, its losses, and how its sources' input arrives.

use whosent_analysis::figures::Declared;
use whosent_evidence::{Declaration, Period};
use whosent_log::{Error, Loss, cases};
use whosent_store as store;
use whosent_store::{
    records::{self, counts::Arrivals},
    unread::Unread,
};

use super::Reader;
use crate::filter::Filter;

impl Reader {
    /// Newest first. They describe the system, so no period limits them.
    pub async fn declarations(&self) -> Result<Vec<Declared>, Error> {
        let ledger = self.ledger();
        let head = self.head();
        let mut all = Vec::new();
        let cases = cases::load::<Declaration>(ledger, head.id).await?;
        for (index, _) in cases.into_iter().filter(|&(index, _)| index < head.checkpoint.size) {
            all.extend(Declared::of(&*self.background(index).await?));
        }
        Ok(all)
    }
}

impl Reader {
    /// Why this log is not all that its system recorded in a period. Each comes with the log and index of its record.
    pub async fn losses_bearing_on(&self, period: Period) -> Result<Vec<(String, u64, Loss)>, Error> {
        let ledger = self.ledger();
        let own = self.head();
        let mut all = Vec::new();
        let mut connection = ledger.connection().await?;
        for head in store::logs::of_system(&mut connection, own).await? {
            for (index, loss) in cases::all::<Loss>(ledger, &mut connection, head.id).await? {
                let bears = loss.origin == own.checkpoint.origin || period.from.is_none_or(|from| from < loss.noticed);
                all.extend(bears.then(|| (head.name.clone(), index, loss)));
            }
        }
        Ok(all)
    }
}

impl Reader {
    /// By source, and the most frequent first.
    pub async fn unread(&self) -> Result<Vec<Unread>, Error> {
        Ok(store::unread::all(&mut self.ledger.connection().await?, self.head.id).await?)
    }

    /// Of the live sources, the latest first.
    pub async fn arrivals(&self) -> Result<Vec<Arrivals>, Error> {
        let query = self.query(&Filter::default()).await?;
        Ok(records::counts::arrivals(&mut self.ledger.connection().await?, &query).await?)
    }
}
