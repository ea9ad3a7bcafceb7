//! How far others have signed for a log. These figures are the server's word; a bundle carries the signatures.

use chrono::TimeDelta;
use whosent_evidence::{Header, Timestamp, VerifierKey};
use whosent_identity::settings;
use whosent_log::{AnchorKind, AnchorService, Error, anchoring::waiting_since};
use whosent_store as store;
use whosent_store::records;

use super::Reader;

pub struct Integrity {
    pub anchors: Vec<AnchorHealth>,
    /// Between a record and the first anchor that covered it.
    pub longest_wait: Option<TimeDelta>,
    /// When the oldest record that no anchor covers was written.
    pub waiting_since: Option<Timestamp>,
    /// The header of each `key_rotation`.
    pub rotations: Vec<Header>,
}

pub struct AnchorHealth {
    pub name: String,
    /// `None` for a Rekor or a timestamp authority.
    pub witness: Option<VerifierKey>,
    /// How many records it has signed for, and when.
    pub reach: Option<(u64, Timestamp)>,
    /// Why the last attempt failed, if it did.
    pub problem: Option<String>,
    /// Whether it has seen another history of this log.
    pub is_conflict: bool,
    /// The witness has not been told of a rotation, so it would cosign what a thief of the old key signs.
    pub takes_retired_key: bool,
}

impl Reader {
    pub async fn integrity(&self) -> Result<Integrity, Error> {
        let services = settings::all::<AnchorService>(&self.ledger).await?;
        let mut connection = self.ledger.connection().await?;
        let all = store::anchors::progress(&mut connection, self.head.id).await?;
        let health = |service: AnchorService| {
            let progress = all.get(&service.identity()).cloned().unwrap_or_default();
            AnchorHealth {
                name: service.name,
                witness: if let AnchorKind::Witness(key) = service.vouching { Some(*key) } else { None },
                reach: progress.time.map(|time| (progress.size, time)),
                problem: progress.problem,
                is_conflict: progress.is_conflict,
                takes_retired_key: progress.takes_retired_key,
            }
        };
        let rotations = records::rotations(&mut connection, &self.head).await?;
        Ok(Integrity {
            anchors: services.into_iter().map(health).collect(),
            longest_wait: all.values().filter_map(|progress| progress.longest_wait).max().map(TimeDelta::microseconds),
            waiting_since: waiting_since(&mut connection, &self.head, &all).await?,
            rotations: rotations.iter().flat_map(|stored| stored.header.parse()).collect(),
        })
    }
}
