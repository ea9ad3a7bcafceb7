//! Which parts go when someone erases chosen records.

use std::collections::BTreeSet;

use whosent_evidence::{Kind, PartName};
use whosent_identity::Viewer;
use whosent_log::{Error, Ledger};
use whosent_store::{
    Head,
    records::{self, Fetch},
};

use super::{
    queue::Target,
    search::{Doomed, add},
};
use crate::{persons, removal::RECORDS_PER_REMOVAL};

const MAX_CHOSEN: usize = 1000;
/// A chosen record's own person stays, since it is someone else who is mentioned.
const OF_A_CHOSEN_RECORD: [PartName; 6] =
    [PartName::Facts, PartName::About, PartName::Summary, PartName::Digest, PartName::Detail, PartName::Transport];

/// With the other reports of each, which hold the same content, and their corrections.
pub(super) async fn records_to_erase(
    ledger: &Ledger,
    by: &Viewer,
    head: &Head,
    indexes: Vec<u64>,
) -> Result<Vec<u64>, Error> {
    let asked = BTreeSet::from_iter(indexes);
    if !(1..=MAX_CHOSEN).contains(&asked.len()) {
        return Err(Error::Invalid(format!("choose 1 to {MAX_CHOSEN} records")));
    }
    let with_content = async |indexes: Vec<u64>| -> Result<BTreeSet<u64>, Error> {
        Ok(still_stored(ledger, head, &Target::Records(indexes)).await?.into_values().flatten().collect())
    };
    if let Some(index) = asked.difference(&with_content(Vec::from_iter(asked.clone())).await?).next() {
        return Err(Error::NotFound(format!("record {index} is no source's record, or has no content left")));
    }
    let alike = records::groups::alike(&mut ledger.connection().await?, head.id, &asked).await?;
    let all = Vec::from_iter(with_content(alike).await?);
    refuse_own_records(ledger, by, head, &all).await.map(|()| all)
}

pub(super) async fn refuse_own_records(
    ledger: &Ledger,
    by: &Viewer,
    head: &Head,
    indexes: &[u64],
) -> Result<(), Error> {
    let own = persons::own_selection(ledger, by, head).await?;
    let has_own = records::persons::shares_a_group(&mut ledger.connection().await?, head.id, &own, indexes).await?;
    if has_own { Err(own_records()) } else { Ok(()) }
}

/// What chosen records or parts have yet to lose.
pub(super) async fn still_stored(ledger: &Ledger, head: &Head, target: &Target) -> Result<Doomed, Error> {
    let indexes = match target {
        Target::Records(indexes) => indexes.clone(),
        Target::Parts(parts) => parts.iter().map(|(index, _)| *index).collect(),
        _ => Vec::new(),
    };
    let mut doomed = Doomed::new();
    for chunk in Vec::from_iter(BTreeSet::from_iter(indexes)).chunks(RECORDS_PER_REMOVAL) {
        let rows = records::at(&mut ledger.connection().await?, head.id, chunk.to_vec(), Fetch::AllParts).await?;
        for stored in rows {
            let has_content = stored.kind.parse().is_ok_and(|kind: Kind| kind.is_sourced() || kind == Kind::Correction);
            let is_chosen = |part: &PartName| match target {
                Target::Parts(parts) => parts.contains(&(stored.index, part.to_string())),
                _ => has_content && OF_A_CHOSEN_RECORD.contains(part),
            };
            add(&mut doomed, stored.parts.keys().copied().filter(is_chosen).collect(), stored.index);
        }
    }
    Ok(doomed)
}

pub(super) fn own_records() -> Error {
    Error::Forbidden("nobody erases their own records; ask a colleague".into())
}
