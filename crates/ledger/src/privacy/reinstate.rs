//! Holds and policies as the journal has them, and how a recovery puts them in force again.

use std::collections::{BTreeSet, HashSet};

use base64::{Engine, prelude::BASE64_STANDARD};
use serde::{Deserialize, Serialize};
use sqlx::{AnyConnection, Row};
use whosent_evidence::{Hash, Kind, Period, Timestamp};

use super::{Extent, Hold, Policy, PolicyVersion, name_of, repeat::pointed_at};
use crate::{
    Error, Head, Ledger, Viewer,
    journal::Pointer,
    protection::Measure,
    store::{records::index_of, sql},
    writing::Writing,
};

const HOLD_REASON: &str = "It was placed after the backup that was restored, and its first reason is lost";
const WIDE_HOLD_REASON: &str = "A hold was placed after the backup that was restored, and what is left of the log does \
    not show all that it covered. Place it again, and then release this one";
const POLICY_REASON: &str = "It was set after the backup that was restored";
const OWN_SESSION: &str = "COALESCE(own_session, session)";

#[derive(Serialize, Deserialize)]
pub(crate) struct PlacedHold {
    pub id: Hash,
    system: String,
    extent: PointedExtent,
    placed: Timestamp,
    review: Timestamp,
}

/// An [`Extent`] that names nobody.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum PointedExtent {
    /// The first record of each of their subjects, in each log.
    Person(Vec<Pointer>),
    /// Its first record in each log.
    Session(Vec<Pointer>),
    Period(Period),
}

impl Writing {
    pub(super) async fn protect_hold(&mut self, hold: &Hold) -> Result<(), Error> {
        let head = self.log.head().clone();
        let extent = match &hold.extent {
            Extent::Person(_) => {
                PointedExtent::Person(first_records(&mut self.transaction, &head, &hold.extent, "subject").await?)
            }
            Extent::Session(_) => {
                PointedExtent::Session(first_records(&mut self.transaction, &head, &hold.extent, "session").await?)
            }
            Extent::Period(period) => PointedExtent::Period(*period),
        };
        let placed = PlacedHold { id: hold.id(), system: head.name, extent, placed: hold.placed, review: hold.review };
        self.ledger.protect(&mut self.transaction, Measure::Hold(placed)).await
    }

    pub(super) async fn protect_policy(&mut self, policy: &Policy) -> Result<(), Error> {
        let system = self.log.head().name.clone();
        let sealed = BASE64_STANDARD.encode(self.ledger.0.keys.seal(policy, policy_place(&system))?);
        self.ledger.protect(&mut self.transaction, Measure::Policy { system, sealed }).await
    }
}

impl Ledger {
    /// Where the database cannot tell what the hold covered, it holds everything until someone reviews it.
    pub(crate) async fn place_hold_again(&self, by: &Viewer, placed: &PlacedHold) -> Result<Option<String>, Error> {
        let Some(head) = self.open_log_named(&placed.system).await? else { return Ok(None) };
        let found = self.extent_in(&head, &placed.extent).await?;
        let mut writing = Writing::begin(self, &head.name).await?;
        if writing.cases::<Hold>().await?.iter().any(|(_, hold)| hold.id() == placed.id) {
            return Ok(None);
        }
        let (extent, reason, review) = match found {
            Some(extent) => (extent, HOLD_REASON, placed.review),
            None => (Extent::SYSTEM, WIDE_HOLD_REASON, writing.log.recorded()),
        };
        let deed = format!("placed a hold on {extent}, to be reviewed by {}. Reason: {reason}", review.brief());
        let index = writing.deed((Kind::Hold, "placed"), by, &deed, None)?;
        let hold = Hold {
            extent,
            reason: reason.into(),
            by: name_of(by),
            placed: placed.placed,
            review,
            released: None,
            id: Some(placed.id),
        };
        writing.save(index, &hold).await?;
        writing.commit().await?;
        Ok(Some(format!("in {}, {deed}", head.name)))
    }

    pub(crate) async fn release_holds_again(
        &self,
        by: &Viewer,
        released: &HashSet<Hash>,
    ) -> Result<Vec<String>, Error> {
        let mut done = Vec::new();
        let heads = Head::open_ones(&mut *self.0.database.read().await?).await?;
        for head in heads.into_values().flatten() {
            let holds = self.cases::<Hold>(&mut *self.0.database.read().await?, head.id).await?;
            for (index, hold) in holds {
                if hold.released.is_none() && released.contains(&hold.id()) {
                    self.review_hold(by, &head.name, index, None).await?;
                    done.push(format!("in {}, released hold {index} again", head.name));
                }
            }
        }
        Ok(done)
    }

    /// A policy that was set later stays.
    pub(crate) async fn set_policy_again(
        &self,
        by: &Viewer,
        system: &str,
        sealed: &str,
        made: Timestamp,
    ) -> Result<Option<String>, Error> {
        let Some(head) = self.open_log_named(system).await? else { return Ok(None) };
        let policy = BASE64_STANDARD.decode(sealed).ok();
        let policy = policy.and_then(|sealed| self.0.keys.unseal::<Policy>(&sealed, policy_place(system)));
        let policy = policy.ok_or_else(|| Error::Damaged(format!("the journal's policy of {system} was altered")))?;
        let mut writing = Writing::begin(self, &head.name).await?;
        let versions = writing.cases::<PolicyVersion>().await?;
        if versions.first().is_some_and(|(_, newest)| newest.time > made || newest.policy == policy) {
            return Ok(None);
        }
        let version = PolicyVersion { policy, by: name_of(by), time: made, reason: Some(POLICY_REASON.into()) };
        writing.add_policy(by, version).await?;
        writing.commit().await?;
        Ok(Some(format!("in {system}, set the policy of {} again", made.brief())))
    }

    pub(super) async fn open_log_named(&self, system: &str) -> Result<Option<Head>, Error> {
        Head::open_ones(&mut *self.0.database.read().await?).await?.remove(system).transpose()
    }

    async fn extent_in(&self, head: &Head, pointed: &PointedExtent) -> Result<Option<Extent>, Error> {
        let mut connection = self.0.database.read().await?;
        match pointed {
            PointedExtent::Period(period) => Ok(Some(Extent::Period(*period))),
            PointedExtent::Session(pointers) => {
                let mut sessions = values_at(&mut connection, head, pointers, OWN_SESSION).await?;
                Ok(sessions.pop_first().filter(|_| sessions.is_empty()).map(Extent::Session))
            }
            PointedExtent::Person(pointers) => {
                let mut subjects = values_at(&mut connection, head, pointers, "subject").await?;
                // A lost record may have been the only one of another of their subjects.
                if !are_all_there(&mut connection, head, pointers).await? {
                    return Ok(None);
                }
                let Some(extent) = subjects.pop_first().map(Extent::Person) else { return Ok(None) };
                // The links between these subjects may be among what was lost.
                let aliases = extent.aliases(&mut connection).await?;
                let covers_all = subjects.iter().all(|subject| aliases.iter().any(|(alias, _)| alias == subject));
                Ok(covers_all.then_some(extent))
            }
        }
    }
}

/// In each log of the system, the first record of the extent that has each value of that column.
async fn first_records(
    connection: &mut AnyConnection,
    head: &Head,
    extent: &Extent,
    column: &'static str,
) -> Result<Vec<Pointer>, Error> {
    let mut in_extent = extent.filter().conditions(&extent.aliases(connection).await?);
    if matches!(extent, Extent::Session(_)) {
        // A session that another report gave it may not be in the restored database.
        in_extent = in_extent.then(sql!(" AND own_session IS NULL"));
    }
    let mut pointers = Vec::new();
    for log in head.lineage(connection).await? {
        let select = sql!("SELECT MIN(idx + 0) AS first FROM records WHERE log = ?", log.id).then(in_extent.clone());
        let rows =
            select.then(sql!(" GROUP BY ")).then(sql!(column)).then(sql!(" ORDER BY 1")).rows(connection).await?;
        let indexes: Vec<u64> = rows.iter().map(|row| index_of(row, "first")).collect::<Result<_, _>>()?;
        pointers.push(Pointer::to(&log, &indexes));
    }
    Ok(pointers)
}

async fn values_at(
    connection: &mut AnyConnection,
    head: &Head,
    pointers: &[Pointer],
    column: &'static str,
) -> Result<BTreeSet<String>, Error> {
    let mut values = BTreeSet::new();
    for log in head.lineage(connection).await? {
        for pointer in pointers.iter().filter(|pointer| pointer.origin == log.checkpoint.origin) {
            for row in sql!("SELECT ").then(sql!(column)).then(pointed_at(&log, pointer)).rows(connection).await? {
                values.extend(row.try_get::<Option<String>, _>(0)?);
            }
        }
    }
    Ok(values)
}

async fn are_all_there(connection: &mut AnyConnection, head: &Head, pointers: &[Pointer]) -> Result<bool, Error> {
    let lineage = head.lineage(connection).await?;
    for pointer in pointers.iter().filter(|pointer| !pointer.ranges.is_empty()) {
        let Some(log) = lineage.iter().find(|log| log.checkpoint.origin == pointer.origin) else { return Ok(false) };
        let wanted: u64 = pointer.ranges.iter().map(|&(first, last)| last.saturating_sub(first) + 1).sum();
        let found = sql!("SELECT COUNT(subject) AS found").then(pointed_at(log, pointer)).one(connection).await?;
        if index_of(&found, "found")? < wanted {
            return Ok(false);
        }
    }
    Ok(true)
}

fn policy_place(system: &str) -> Hash {
    Hash::of(&[format!("journal/policy/{system}").as_bytes()])
}
