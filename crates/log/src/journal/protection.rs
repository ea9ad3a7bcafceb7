//! The protections that the journal keeps. They point at records and persons, and name nobody.

use serde::{Deserialize, Serialize};
use whosent_evidence::{Hash, Period, Timestamp};

use super::Pointer;
use crate::settings::{anchor::AnchorService, gateway_rules::GatewayRules};

/// A line of the journal.
#[derive(Serialize, Deserialize)]
pub struct Protection {
    pub id: Hash,
    pub made: Timestamp,
    /// Orders those that were made at the same time.
    pub number: u64,
    pub measure: Measure,
}

/// None of these holds a name, a reason or a secret.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Measure {
    /// The keyed hash of a key, token, password, role, alias or setting that was removed or replaced.
    Withdrawal(Hash),
    Anchor(AnchorService),
    Rules(GatewayRules),
    /// They are encrypted, since they can name an account.
    SignInRules(String),
    Hold(PlacedHold),
    /// The id of a hold that was released.
    Release(Hash),
    Erasure(ErasureRequest),
    /// Only in a backup: an erasure that is queued in it was completed during the copy.
    ErasureCompleted,
    /// The policy is encrypted, since a rule of redaction can spell out what it masks.
    Policy {
        system: String,
        sealed: String,
    },
}

#[derive(Serialize, Deserialize)]
pub struct PlacedHold {
    pub id: Hash,
    pub system: String,
    pub extent: PointedExtent,
    pub placed: Timestamp,
    pub review: Timestamp,
    pub is_restriction: bool,
}

/// What a hold covers.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PointedExtent {
    /// The mark of each of their identities.
    Person(Vec<Hash>),
    /// The session's first record in each log.
    Session(Vec<Pointer>),
    Period(Period),
}

/// A request to erase, as the journal has it. It may have been completed since, or may still be queued.
#[derive(Serialize, Deserialize)]
pub struct ErasureRequest {
    pub system: String,
    /// The newest log that it reaches, and the index at which it ends there.
    pub origin: String,
    pub end: u64,
    pub target: PointedTarget,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PointedTarget {
    /// Whoever has one of these marks.
    Person(Vec<Hash>),
    Records(Pointer),
    /// Each record with the name of a part. The pointer has them all.
    Parts(Pointer, Vec<(u64, String)>),
}
