//! Encrypts the summaries that the first release stored as plain text.

use std::time::Instant;

use whosent_evidence::PartName;
use whosent_store::{
    self as store,
    records::{self, Signed, split_part, summaries},
    system_of,
};

use crate::{Error, Keys, Ledger};

const RECORDS_PER_COMMIT: u64 = 256;

/// Returns how many records it looked at, which is 0 once all are done.
pub async fn encrypt_some(ledger: &Ledger) -> Result<usize, Error> {
    let Some((log, name, end)) = summaries::log_with_plain(&mut ledger.connection().await?).await? else {
        return Ok(0);
    };
    let indexes = end.saturating_sub(RECORDS_PER_COMMIT)..end;
    let mut transaction = ledger.transaction().await?;
    // A removal takes this lock too, so no summary that has gone is written back.
    store::logs::lock(&mut transaction, system_of(&name)).await?;
    let began = Instant::now();
    let rows = records::signed_at(&mut transaction, log, indexes.clone()).await?;
    let encrypted = rows.iter().filter_map(|row| encrypt_if_plain(ledger.keys(), row)).collect::<Result<_, _>>()?;
    summaries::replace(&mut transaction, log, indexes.clone(), encrypted).await?;
    transaction.commit().await?;
    store::make_way(began).await;
    Ok(indexes.count())
}

fn encrypt_if_plain(keys: &Keys, row: &Signed) -> Option<Result<(u64, Vec<u8>), Error>> {
    let commitment = *row.header.parse().ok()?.parts.get(PartName::Summary.as_str())?;
    let plain = row.parts.get(&PartName::Summary).filter(|bytes| split_part(bytes).matches(commitment))?;
    Some(keys.store_part(PartName::Summary, plain.clone(), commitment).map(|bytes| (row.index, bytes)))
}
