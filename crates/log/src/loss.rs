//! Notices that the database lacks records which the journal shows to have been signed.

use std::{collections::BTreeSet, fmt};

use serde::{Deserialize, Serialize};
use whosent_evidence::{Checkpoint, Kind, Timestamp, merkle};
use whosent_store as store;
use whosent_store::{Connection, Head, Transaction, records};

use crate::{
    Error, Ledger,
    append::{log_key, signed_tree},
    cases::{self, Case},
    delegation::lineage::{self, Dependency},
    protection,
};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Loss {
    pub origin: String,
    /// The last one known, as a signed note.
    pub checkpoint: String,
    /// How many records are known to have been signed.
    pub signed: u64,
    /// `None` if the database has nothing of the log.
    pub kept: Option<Kept>,
    pub noticed: Timestamp,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Kept {
    /// The name of the log, once it is closed.
    pub log: String,
    pub records: u64,
    pub until: Timestamp,
}

impl Case for Loss {
    const KIND: Kind = Kind::Succession;
}

impl Kept {
    fn of(head: &Head) -> Self {
        Self { log: head.closed_name(), records: head.checkpoint.size, until: head.last_recorded }
    }
}

impl Loss {
    pub fn system(&self) -> &str {
        self.origin.split('/').nth(1).unwrap_or_default()
    }
}

impl fmt::Display for Loss {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { origin, signed, .. } = self;
        let system = self.system();
        let noticed = to_the_second(self.noticed);
        let Some(Kept { log, records, until }) = &self.kept else {
            return write!(f, "The log {origin} was lost whole before {noticed}. Records lost: at least {signed}.");
        };
        match signed.checked_sub(*records).filter(|&lost| lost > 0) {
            Some(lost) => write!(
                f,
                "The log of {system} lost what was written between {} and {noticed}. Records lost: at least {lost}.",
                to_the_second(*until)
            ),
            None => write!(f, "On {noticed} the log of {system} was found to differ from a checkpoint signed for it."),
        }?;
        write!(f, " What is left is in the closed log {log}.")
    }
}

/// Those that are not on record yet.
pub async fn find(ledger: &Ledger) -> Result<Vec<Loss>, Error> {
    find_in(ledger, &mut ledger.connection().await?).await
}

pub async fn require_none(ledger: &Ledger) -> Result<(), Error> {
    let losses = find(ledger).await?;
    let systems = Vec::from_iter(losses.iter().map(Loss::system).collect::<BTreeSet<_>>());
    if !systems.is_empty() {
        return Err(Error::behind(&systems.join(", ")));
    }
    let problem = "the database lacks erasures, holds or withdrawals of access that were made during or since its \
        backup; run `whosent recover`";
    if protection::missing(ledger).await?.is_empty() { Ok(()) } else { Err(Error::Setup(problem.into())) }
}

pub async fn find_in(ledger: &Ledger, connection: &mut Connection) -> Result<Vec<Loss>, Error> {
    // In this order, since other processes write the database first.
    let destroyed = ledger.keys().destroyed_keys()?;
    let notes = ledger.journal().checkpoints()?;
    let heads = store::logs::all(connection).await?;
    let mut on_record = BTreeSet::new();
    let mut losses = Vec::new();
    for head in heads.values().flatten() {
        let cases = cases::all::<Loss>(ledger, connection, head.id).await?;
        on_record.extend(cases.into_iter().map(|(_, loss)| loss.checkpoint));
    }
    for (checkpoint, note) in notes.into_iter().filter(|(text, _)| !on_record.contains(text)) {
        let Checkpoint { origin, size: signed, .. } = note.claimed().clone();
        let head = heads.values().flatten().find(|head| head.checkpoint.origin == origin);
        if let Some(head) = head
            && extends(connection, head, note.claimed()).await?
        {
            continue;
        }
        if ledger.keys().public_key(|key| log_key(&origin, key).is_ok_and(|key| note.verify(&key).is_ok()))?.is_none() {
            return Err(Error::Setup(format!("no key in the key folder signed the journal's checkpoint of {origin}")));
        }
        let loss = Loss { origin, checkpoint, signed, kept: head.map(Kept::of), noticed: ledger.now() };
        // A head that cannot be read is damage, which `check` reports, and which must not shut the other logs.
        if loss.kept.is_some() || !heads.get(loss.system()).is_some_and(Result::is_err) {
            losses.push(loss);
        }
    }
    // Even with no journal, an open log whose key was destroyed must have lost the record of a rotation.
    for head in heads.values().flatten().filter(|head| !destroyed.is_empty() && !head.is_closed()) {
        let Checkpoint { origin, size, .. } = head.checkpoint.clone();
        let is_behind = signed_tree(ledger, head).is_ok_and(|(_, key)| destroyed.contains(&key));
        if is_behind && losses.iter().all(|loss| loss.origin != origin) {
            let kept = Some(Kept::of(head));
            losses.push(Loss { origin, checkpoint: head.note.clone(), signed: size + 1, kept, noticed: ledger.now() });
        }
    }
    losses.sort_by_key(|loss| (loss.kept.is_none(), loss.origin.clone()));
    Ok(losses)
}

async fn extends(connection: &mut Connection, head: &Head, earlier: &Checkpoint) -> Result<bool, Error> {
    if earlier.size >= head.checkpoint.size {
        return Ok(*earlier == head.checkpoint);
    }
    match records::subtree_hashes(connection, head.id, &Vec::from_iter(merkle::cover(0..earlier.size))).await {
        // That too is for `check`.
        Err(store::Error::Damaged(_)) => Ok(true),
        hashes => Ok(merkle::root_of(&hashes?) == earlier.root),
    }
}

fn to_the_second(time: Timestamp) -> String {
    time.utc().format("%Y-%m-%d %H:%M:%S UTC").to_string()
}

/// No record tells of a sign-out or of the use of a refresh token, so after a restore none of either may count.
pub async fn end_sessions(ledger: &Ledger, transaction: &mut Transaction) -> Result<(), Error> {
    store::credentials::delete_all_sessions(transaction).await?;
    // A provider would refuse a refresh token that was spent since, and its person would be taken to have left.
    store::confirmations::delete_all(transaction).await?;
    store::tickets::delete_all(transaction).await?;
    // Which of the agents' tokens had ended went with the tickets.
    lineage::end(ledger, transaction, &Dependency::Database).await
}
