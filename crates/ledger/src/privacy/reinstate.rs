//! Holds and policies as the journal has them, and how a recovery puts them in force again.

use std::collections::{BTreeSet, HashSet};

use base64::{Engine, prelude::BASE64_STANDARD};
use serde::{Deserialize, Serialize};
use sqlx::{AnyConnection, Row};
use whosent_evidence::{Hash, Kind, Period, Timestamp};

use super::{Extent, Hold, Policy, PolicyVersion, holds::held_selection, name_of, repeat::pointed_at};
use crate::{
    Error, Head, Ledger, Viewer,
    journal::Pointer,
    persons::Selection,
    protection::Measure,
    store::{records::index_of, sql},
    writing::Writing,
};

const HOLD_REASON: &str = "It was placed after the backup that was restored, and its first reason is lost";
const WIDE_HOLD_REASON: &str = "A hold was placed after the backup that was restored, and what is left of the log does \
    not show all that it covered. Place it again, and then release this one";
const POLICY_REASON: &str = "It was set after the backup that was restored";

#[derive(Serialize, Deserialize)]
pub(crate) struct PlacedHold {
    pub id: Hash,
    system: String,
    extent: PointedExtent,
    placed: Timestamp,
    review: Timestamp,
    is_restriction: bool,
}

/// An [`Extent`] that names nobody.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum PointedExtent {
    /// The mark of each of their identities.
    Person(Vec<Hash>),
    /// Its first record in each log.
    Session(Vec<Pointer>),
    Period(Period),
}

impl Writing {
    pub(super) async fn protect_hold(&mut self, hold: &Hold) -> Result<(), Error> {
        let head = self.log.head().clone();
        let extent = match &hold.extent {
            Extent::Person(_) => {
                let person = hold.person.clone().unwrap_or_default();
                PointedExtent::Person(self.ledger.marks_of(&mut self.transaction, &person).await?)
            }
            Extent::Session(id) => PointedExtent::Session(first_records(&mut self.transaction, &head, id).await?),
            Extent::Period(period) => PointedExtent::Period(*period),
        };
        let placed = PlacedHold {
            id: hold.id(),
            system: head.name,
            extent,
            placed: hold.placed,
            review: hold.review,
            is_restriction: hold.is_restriction,
        };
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
        let found = self.extent_in(&head, placed).await?;
        let holds = self.cases::<Hold>(&mut *self.0.database.read().await?, head.id).await?;
        if let Some((index, hold)) = holds.into_iter().find(|(_, hold)| hold.id() == placed.id) {
            // The journal has a hold once more for each time that it was extended.
            let Some(((_, Some(more)), present)) = found.zip(hold.person) else { return Ok(None) };
            if more.identities.is_subset(&present.identities) {
                return Ok(None);
            }
            self.extend_hold(by, &head, index, more).await?;
            return Ok(Some(format!("in {}, extended hold {index} to its person's aliases again", head.name)));
        }
        let mut writing = Writing::begin(self, &head.name).await?;
        let is_restriction = placed.is_restriction && found.is_some();
        let ((extent, person), reason, review) = match found {
            Some(found) => (found, HOLD_REASON, placed.review),
            None => ((Extent::SYSTEM, None), WIDE_HOLD_REASON, writing.log.recorded()),
        };
        let hold = Hold {
            extent,
            reason: reason.into(),
            by: name_of(by),
            placed: placed.placed,
            review,
            released: None,
            id: Some(placed.id),
            person,
            is_restriction,
        };
        let index = writing.deed((Kind::Hold, "placed"), by, &hold.deed(), None)?;
        writing.save_hold(index, &hold).await?;
        writing.commit().await?;
        Ok(Some(format!("in {}, {}", head.name, hold.deed())))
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

    async fn extent_in(&self, head: &Head, placed: &PlacedHold) -> Result<Option<(Extent, Option<Selection>)>, Error> {
        let mut connection = self.0.database.read().await?;
        match &placed.extent {
            PointedExtent::Period(period) => Ok(Some((Extent::Period(*period), None))),
            PointedExtent::Session(pointers) => {
                let mut sessions = sessions_at(&mut connection, head, pointers).await?;
                Ok(sessions.pop_first().filter(|_| sessions.is_empty()).map(|id| (Extent::Session(id), None)))
            }
            PointedExtent::Person(marks) => {
                let person = self.person_marked(&mut connection, head, marks).await?;
                // A lost record may have been the only one of another of their subjects.
                let found = self.marks_of(&mut connection, &person.selection()).await?;
                let has_all = marks.iter().all(|mark| found.contains(mark));
                let is_enough = !person.is_nobody() && (has_all || placed.is_restriction);
                let selection = if placed.is_restriction { person.selection() } else { held_selection(&person) };
                Ok(is_enough.then(|| (Extent::Person(person.label()), Some(selection))))
            }
        }
    }
}

/// The session's first record in each log of the system.
async fn first_records(connection: &mut AnyConnection, head: &Head, session: &str) -> Result<Vec<Pointer>, Error> {
    let mut pointers = Vec::new();
    for log in head.lineage(connection).await? {
        // A session that another report gave it may not be in the restored database.
        let select = sql!(
            "SELECT idx FROM records WHERE log = ? AND session = ? AND own_session IS NULL ORDER BY idx + 0 LIMIT 1",
            log.id,
            session
        );
        let first = select.optional(connection).await?.map(|row| index_of(&row, "idx")).transpose()?;
        pointers.push(Pointer::to(&log, first.as_slice()));
    }
    Ok(pointers)
}

async fn sessions_at(
    connection: &mut AnyConnection,
    head: &Head,
    pointers: &[Pointer],
) -> Result<BTreeSet<String>, Error> {
    let mut sessions = BTreeSet::new();
    for log in head.lineage(connection).await? {
        for pointer in pointers.iter().filter(|pointer| pointer.origin == log.checkpoint.origin) {
            for row in
                sql!("SELECT COALESCE(own_session, session)").then(pointed_at(&log, pointer)).rows(connection).await?
            {
                sessions.extend(row.try_get::<Option<String>, _>(0)?);
            }
        }
    }
    Ok(sessions)
}

fn policy_place(system: &str) -> Hash {
    Hash::of(&[format!("journal/policy/{system}").as_bytes()])
}
