//! Counts what each source sent that was not understood, so that nothing is dropped in silence.

use std::collections::BTreeMap;

use whosent_store as store;
use whosent_store::unread::Unread;

use super::source::Source;
use crate::{Error, Ledger, masking};

/// Further labels of one source are counted together.
const MAX_LABELS: usize = 50;
const MAX_LABEL_CHARS: usize = 100;
const OTHER_LABELS: &str = "of other kinds";

/// Adds to the source's counts. A label names a kind of input, and is masked like any text from a source.
pub async fn count(ledger: &Ledger, source: &Source, counts: &BTreeMap<String, u64>) -> Result<(), Error> {
    if counts.is_empty() {
        return Ok(());
    }
    let redactor = masking::redactor(ledger, &source.system).await?;
    let mut transaction = ledger.transaction().await?;
    let log = store::logs::named(&mut transaction, &source.system).await?.id;
    let mut labels = store::unread::labels(&mut transaction, log, &source.name).await?;
    let mut sums = BTreeMap::<String, u64>::new();
    for (label, &count) in counts {
        let label: String = redactor.readable(label).chars().take(MAX_LABEL_CHARS).collect();
        if labels.len() < MAX_LABELS && !labels.contains(&label) {
            labels.push(label.clone());
        }
        let sum = sums.entry(if labels.contains(&label) { label } else { OTHER_LABELS.into() }).or_default();
        *sum = sum.saturating_add(count).min(u32::MAX.into());
    }
    for (what, count) in sums {
        let unread = Unread { source: source.name.clone(), what, count, last: ledger.now() };
        store::unread::add(&mut transaction, log, unread).await?;
    }
    Ok(transaction.commit().await?)
}
