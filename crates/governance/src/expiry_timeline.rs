//! When the parts that a system has now will expire.

use std::collections::BTreeMap;

use chrono::NaiveDate;
use strum::VariantArray;
use whosent_evidence::PartName;
use whosent_identity::Viewer;
use whosent_log::{Error, Lane, Ledger, policy};
use whosent_store::records;

use crate::{permissions, retention::coverages};

#[derive(Debug, PartialEq)]
pub struct Expiring {
    pub part: PartName,
    /// How long it is kept, in words.
    pub term: String,
    /// How many go on each day of UTC. Those whose time is up stand under today.
    pub by_day: BTreeMap<NaiveDate, u64>,
    pub held: u64,
}

/// For each part, under the policy in force. A token can stay longer than it says, for a record that relies on it.
pub async fn timeline(ledger: &Ledger, by: &Viewer, system: &str) -> Result<Vec<Expiring>, Error> {
    let ledger = &ledger.in_lane(Lane::Bulk);
    let head = permissions::governed(ledger, by, system).await?;
    let mut connection = ledger.connection().await?;
    let policy = policy::in_force(ledger, &mut connection, head.id).await?;
    let holds = coverages(ledger, &mut connection, &head).await?;
    let empty =
        |&part: &PartName| Expiring { part, term: policy.term(part).to_string(), by_day: BTreeMap::new(), held: 0 };
    let mut timeline = Vec::from_iter(PartName::VARIANTS.iter().map(empty));
    for stock in records::expiry::stock(&mut connection, head.id, &holds).await? {
        for (expiring, (part, count)) in timeline.iter_mut().zip(stock.parts).filter(|(_, (_, count))| *count > 0) {
            let day = policy.term(part).end(stock.first).max(ledger.now()).utc().date_naive();
            *if stock.is_held { &mut expiring.held } else { expiring.by_day.entry(day).or_default() } += count;
        }
    }
    Ok(timeline)
}
