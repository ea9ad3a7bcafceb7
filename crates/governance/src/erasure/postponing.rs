//! What keeps a record from being erased for now: a hold, or a duty to keep it that binds today.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use whosent_evidence::Timestamp;
use whosent_log::{Error, Ledger, OtherDuty, Term, policy};
use whosent_store::{
    Connection, Head,
    records::{self, expiry::Keeper},
};

use crate::{declarations, model::hold};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Postponed {
    /// With the hold's record.
    Hold(u64),
    /// The six months of a high-risk system, which end then for the newest of the records.
    Duty(Timestamp),
    /// Likewise, with the ground that the policy names.
    OtherDuty(String, Timestamp),
    /// Spans or log records that name the person still wait for the rest of their trace.
    Telemetry,
}

impl std::fmt::Display for Postponed {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Hold(index) => write!(f, "the legal hold of record {index}, until it is released"),
            Self::Telemetry => {
                f.write_str("telemetry that still waits for the rest of its trace, usually for ten minutes")
            }
            Self::OtherDuty(ground, end) => {
                write!(f, "the duty under {ground}, until {} (UTC)", end.utc().date_naive())
            }
            Self::Duty(end) => {
                write!(
                    f,
                    "the duty to keep a high-risk system's logs for six months, until {} (UTC)",
                    end.utc().date_naive()
                )
            }
        }
    }
}

enum Ground {
    Hold(u64),
    Duty,
    Other(OtherDuty),
}

impl Ground {
    fn of(&self, recorded: Timestamp) -> Postponed {
        match self {
            Self::Hold(index) => Postponed::Hold(*index),
            Self::Duty => Postponed::Duty(Term::DUTY.end(recorded)),
            Self::Other(duty) => Postponed::OtherDuty(duty.ground.clone(), duty.term.end(recorded)),
        }
    }
}

/// Adds to `grounds` what protects the others. `earlier` are the grounds that this request has waited for so far.
pub(super) async fn unprotected(
    ledger: &Ledger,
    connection: &mut Connection,
    head: &Head,
    batch: &[u64],
    earlier: &[Postponed],
    grounds: &mut Vec<Postponed>,
) -> Result<Vec<u64>, Error> {
    let log = head.id;
    let holds = hold::in_force(ledger, connection, head).await?;
    let mut keepers: Vec<_> =
        holds.iter().map(|(hold, coverage)| (Ground::Hold(*hold), Keeper::Hold(coverage))).collect();
    let younger_than = |term: Term| Keeper::Duty(term.cutoff(ledger.now()));
    // The person was told a date, and staff may count on it. So no later change of the rules brings it forward.
    let was_promised = earlier.iter().any(|ground| matches!(ground, Postponed::Duty(_)));
    if was_promised || declarations::must_keep_logs(ledger, connection, log, ledger.now().utc().date_naive()).await? {
        keepers.push((Ground::Duty, younger_than(Term::DUTY)));
    }
    if let Some(duty) = policy::in_force(ledger, connection, log).await?.other_duty {
        let keeper = younger_than(duty.term);
        keepers.push((Ground::Other(duty), keeper));
    }
    let mut free = BTreeSet::from_iter(batch.iter().copied());
    for (ground, keeper) in keepers {
        for kept in records::expiry::kept(connection, log, batch, keeper).await? {
            free.remove(&kept.index);
            add_ground(grounds, ground.of(kept.recorded));
        }
    }
    Ok(free.into_iter().collect())
}

/// What follows "kept by".
pub(super) fn grounds_in_words(grounds: &[Postponed]) -> String {
    grounds.iter().map(ToString::to_string).collect::<Vec<_>>().join("; and by ")
}

/// Of a duty, only the latest end is kept.
fn add_ground(grounds: &mut Vec<Postponed>, new: Postponed) {
    for known in grounds.iter_mut() {
        match (known, &new) {
            (Postponed::Duty(end), Postponed::Duty(other))
            | (Postponed::OtherDuty(_, end), Postponed::OtherDuty(_, other)) => return *end = (*end).max(*other),
            (known, new) if known == new => return,
            _ => {}
        }
    }
    grounds.push(new);
}
