//! Notices that the database lacks records which the journal shows to have been signed.

use std::{collections::BTreeSet, fmt};

use serde::{Deserialize, Serialize};
use sqlx::AnyConnection;
use whosent_evidence::{Checkpoint, Kind, Period, Timestamp, merkle};

use crate::{
    Error, Head, Ledger, Reader,
    append::{log_key, signed_tree},
    store::records::Stored,
    writing::Case,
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
        let (system, noticed) = (self.system(), to_the_second(self.noticed));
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

impl Ledger {
    /// Those that are not on record yet.
    pub async fn losses(&self) -> Result<Vec<Loss>, Error> {
        self.losses_in(&mut *self.0.database.read().await?).await
    }

    pub async fn require_no_loss(&self) -> Result<(), Error> {
        let losses = self.losses().await?;
        let systems = Vec::from_iter(losses.iter().map(Loss::system).collect::<BTreeSet<_>>());
        if !systems.is_empty() {
            return Err(Error::behind(&systems.join(", ")));
        }
        let problem = "the database lacks erasures, holds or withdrawals of access that were made during or since its \
            backup; run `whosent recover`";
        if self.missing_protections().await?.is_empty() { Ok(()) } else { Err(Error::Setup(problem.into())) }
    }

    pub(crate) async fn losses_in(&self, connection: &mut AnyConnection) -> Result<Vec<Loss>, Error> {
        // In this order, since other processes write the database first.
        let destroyed = self.0.keys.destroyed_keys()?;
        let (notes, heads) = (self.0.journal.checkpoints()?, Head::all(connection).await?);
        let (mut on_record, mut losses) = (BTreeSet::new(), Vec::new());
        for head in heads.values().flatten() {
            let cases = self.cases::<Loss>(connection, head.id).await?;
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
            if self.0.keys.public_key(|key| log_key(&origin, key).is_ok_and(|key| note.verify(&key).is_ok()))?.is_none()
            {
                return Err(Error::Setup(format!(
                    "no key in the key folder signed the journal's checkpoint of {origin}"
                )));
            }
            let loss = Loss { origin, checkpoint, signed, kept: head.map(Kept::of), noticed: self.now() };
            // A head that cannot be read is damage, which `check` reports, and which must not shut the other logs.
            if loss.kept.is_some() || !heads.get(loss.system()).is_some_and(Result::is_err) {
                losses.push(loss);
            }
        }
        // Even with no journal, an open log whose key was destroyed must have lost the record of a rotation.
        for head in heads.values().flatten().filter(|head| !destroyed.is_empty() && !head.is_closed()) {
            let Checkpoint { origin, size, .. } = head.checkpoint.clone();
            let is_behind = signed_tree(self, head).is_ok_and(|(_, key)| destroyed.contains(&key));
            if is_behind && losses.iter().all(|loss| loss.origin != origin) {
                let kept = Some(Kept::of(head));
                losses.push(Loss {
                    origin,
                    checkpoint: head.note.clone(),
                    signed: size + 1,
                    kept,
                    noticed: self.now(),
                });
            }
        }
        losses.sort_by_key(|loss| (loss.kept.is_none(), loss.origin.clone()));
        Ok(losses)
    }
}

impl Reader {
    /// Why this log is not all that its system recorded in a period. Each comes with the log and index of its record.
    pub async fn losses_bearing_on(&self, period: Period) -> Result<Vec<(String, u64, Loss)>, Error> {
        let (ledger, own, mut all) = (self.ledger(), self.head(), Vec::new());
        let mut connection = ledger.0.database.read().await?;
        for head in own.lineage(&mut connection).await? {
            for (index, loss) in ledger.cases::<Loss>(&mut connection, head.id).await? {
                let bears = loss.origin == own.checkpoint.origin || period.from.is_none_or(|from| from < loss.noticed);
                all.extend(bears.then(|| (head.name.clone(), index, loss)));
            }
        }
        Ok(all)
    }
}

async fn extends(connection: &mut AnyConnection, head: &Head, earlier: &Checkpoint) -> Result<bool, Error> {
    if earlier.size >= head.checkpoint.size {
        return Ok(*earlier == head.checkpoint);
    }
    match Stored::subtree_hashes(connection, head.id, &Vec::from_iter(merkle::cover(0..earlier.size))).await {
        // That too is for `check`.
        Err(Error::Damaged(_)) => Ok(true),
        hashes => Ok(merkle::root_of(&hashes?) == earlier.root),
    }
}

fn to_the_second(time: Timestamp) -> String {
    time.utc().format("%Y-%m-%d %H:%M:%S UTC").to_string()
}
