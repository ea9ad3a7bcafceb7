//! A request to erase, as it is stored until it is complete.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use whosent_evidence::{Hash, Kind, Timestamp};
use whosent_log::{Case, ErasureRequest, Error, LogTransaction, Measure, PointedTarget, Pointer, affected, protection};
use whosent_store::{Head, LogId, system_of};

use super::{postponing::Postponed, traces::Traces};
use crate::{person_search::FoundPerson, persons::marks};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct QueuedErasure {
    pub requested: Timestamp,
    pub postponed: Vec<Postponed>,
    pub(super) target: Target,
    /// The id of the newest log that it reaches, and the index at which it ends there.
    pub(super) end: (LogId, u64),
    #[serde(default)]
    pub(super) origin: Origin,
    #[serde(default)]
    pub(super) has_listed_candidates: bool,
    /// Whether bytes that it deleted can still be in the files.
    #[serde(default)]
    pub(super) owes_purge: bool,
}

/// How a request came about.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Origin {
    pub reason: String,
    pub subject_request: Option<u64>,
    /// A keyed hash of the subject that was typed, by which a second try finds the first.
    pub typed: Option<Hash>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) enum Target {
    Person(Box<Traces>),
    Records(Vec<u64>),
    /// Confirmed candidates: each record with the name of a part.
    Parts(Vec<(u64, String)>),
    /// All is deleted, and the bytes are yet to leave the files. It holds what the receipt says remains.
    Bytes(Vec<String>),
}

impl Case for QueuedErasure {
    const KIND: Kind = Kind::Erasure;
}

impl QueuedErasure {
    pub(crate) fn is_of(&self, person: &FoundPerson) -> bool {
        let Target::Person(traces) = &self.target else { return false };
        traces.identities.iter().any(|identity| person.identities.contains(identity))
            || !traces.pseudonyms.is_disjoint(&person.pseudonyms)
    }
}

pub(super) async fn queue_erasure(
    transaction: &mut LogTransaction,
    request: u64,
    target: Target,
    end: (LogId, u64),
    origin: Origin,
) -> Result<QueuedErasure, Error> {
    if let Target::Person(traces) = &target
        && traces.until.is_none()
    {
        let keys = transaction.ledger.keys();
        let head = transaction.log.head();
        let mut persons = affected::with_pseudonyms(&mut transaction.database, keys, &traces.pseudonyms).await?;
        persons.iter_mut().for_each(|person| person.is_retired = true);
        affected::save(&mut transaction.database, keys, head, persons).await?;
    }
    let requested = transaction.log.recorded();
    let queued = QueuedErasure {
        requested,
        postponed: Vec::new(),
        target,
        end,
        origin,
        has_listed_candidates: false,
        owes_purge: true,
    };
    transaction.save(request, &queued).await.map(|()| queued)
}

/// Has the journal keep the request, so that no restore takes it back.
pub(super) async fn protect_erasure(
    transaction: &mut LogTransaction,
    reached: &Head,
    end: u64,
    target: &Target,
) -> Result<(), Error> {
    let target = match target {
        Target::Person(traces) => PointedTarget::Person(
            marks::marks_of(&transaction.ledger, &mut transaction.database, &traces.selection()).await?,
        ),
        Target::Records(indexes) => PointedTarget::Records(Pointer::to(reached, indexes)),
        Target::Parts(parts) => {
            let indexes: BTreeSet<u64> = parts.iter().map(|(index, _)| *index).collect();
            PointedTarget::Parts(Pointer::to(reached, &Vec::from_iter(indexes)), parts.clone())
        }
        Target::Bytes(_) => return Ok(()),
    };
    let request = ErasureRequest {
        system: system_of(&reached.name).into(),
        origin: reached.checkpoint.origin.clone(),
        end,
        target,
    };
    protection::protect(&transaction.ledger, &mut transaction.database, Measure::Erasure(request)).await
}
