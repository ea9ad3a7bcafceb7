//! What led to a record, and what came of it.

use super::{Need, Readable, Reader};
use crate::{Error, Filter, store::sql};

/// Agents that keep answering each other can make a trail of any length.
const MAX_CAUSES: usize = 64;
const MAX_EFFECTS: u64 = 50;

pub struct Trail {
    pub record: Readable,
    /// What it refers to, what that refers to, and so on.
    pub causes: Vec<Readable>,
}

impl Reader {
    pub async fn trail(&self, index: u64) -> Result<Trail, Error> {
        let record = self.record(index).await?;
        let mut causes: Vec<Readable> = Vec::new();
        while causes.len() < MAX_CAUSES {
            let latest = causes.last().unwrap_or(&record);
            let cause = latest.facts.as_ref().and_then(|facts| facts.refs.first().copied());
            let Some(cause) = cause.filter(|&cause| cause < latest.header.index) else { break };
            causes.push(self.disclose(&self.stored(cause).await?, Need::ReliedOn));
        }
        Ok(Trail { record, causes })
    }

    /// The first records in scope that refer to this one, and whether there are more.
    pub async fn effects(&self, index: u64) -> Result<(Vec<Readable>, bool), Error> {
        let rest = sql!(" AND cause = ? ORDER BY idx + 0 LIMIT ?", index, MAX_EFFECTS + 1);
        let rows = self.select(self.matching(&Filter::default()).then(rest)).await?;
        let shown = rows.iter().take(MAX_EFFECTS as usize).map(|stored| self.disclose(stored, Need::Asked));
        Ok((shown.collect(), rows.len() as u64 > MAX_EFFECTS))
    }
}
