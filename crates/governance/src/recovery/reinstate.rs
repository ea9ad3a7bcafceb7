//! Holds and policies as the journal has them, and how a recovery puts them in force again.

use std::collections::{BTreeSet, HashSet};

use base64::{Engine, prelude::BASE64_STANDARD};
use whosent_analysis::Change;
use whosent_evidence::{Hash, Kind, Timestamp};
use whosent_identity::Viewer;
use whosent_log::{
    Error, Ledger, LogTransaction, PlacedHold, PointedExtent, Pointer, Policy, PolicyVersion, cases, heads,
};
use whosent_store as store;
use whosent_store::{Connection, Head, records, search::Selection};

use crate::{
    holds::{self, held_selection},
    model::{extent::Extent, hold::Hold},
    permissions::name_of,
    persons::marks,
    policies,
};

const HOLD_REASON: &str = "It was placed after the backup that was restored, and its first reason is lost";
const WIDE_HOLD_REASON: &str = "A hold was placed after the backup that was restored, and what is left of the log does \
    not show all that it covered. Place it again, and then release this one";
const POLICY_REASON: &str = "It was set after the backup that was restored";

/// Where the database cannot tell what the hold covered, it holds everything until someone reviews it.
pub(super) async fn place_hold_again(
    ledger: &Ledger,
    by: &Viewer,
    placed: &PlacedHold,
) -> Result<Option<String>, Error> {
    let Some(head) = heads::of_open_log(ledger, &placed.system).await? else { return Ok(None) };
    let found = extent_in(ledger, &head, placed).await?;
    let holds = cases::load::<Hold>(ledger, head.id).await?;
    if let Some((index, hold)) = holds.into_iter().find(|(_, hold)| hold.id() == placed.id) {
        // The journal has a hold once more for each time that it was extended.
        let Some(((_, Some(more)), present)) = found.zip(hold.person) else { return Ok(None) };
        if more.identities.is_subset(&present.identities) {
            return Ok(None);
        }
        holds::extend_hold(ledger, by, &head, index, more).await?;
        return Ok(Some(format!("in {}, extended hold {index} to its person's aliases again", head.name)));
    }
    let mut transaction = LogTransaction::begin(ledger, &head.name).await?;
    let is_restriction = placed.is_restriction && found.is_some();
    let ((extent, person), reason, review) = match found {
        Some(found) => (found, HOLD_REASON, placed.review),
        None => ((Extent::SYSTEM, None), WIDE_HOLD_REASON, transaction.log.recorded()),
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
    let index = transaction.deed(Kind::Hold, Change::Placed, by.actor(), &hold.deed(), None)?;
    transaction.save(index, &hold).await?;
    transaction.commit().await?;
    Ok(Some(format!("in {}, {}", head.name, hold.deed())))
}

pub(super) async fn release_holds_again(
    ledger: &Ledger,
    by: &Viewer,
    released: &HashSet<Hash>,
) -> Result<Vec<String>, Error> {
    let mut done = Vec::new();
    let heads = heads::all_open(ledger).await?;
    for head in heads.into_values().flatten() {
        let holds = cases::load::<Hold>(ledger, head.id).await?;
        for (index, hold) in holds {
            if hold.released.is_none() && released.contains(&hold.id()) {
                holds::review(ledger, by, &head.name, index, None).await?;
                done.push(format!("in {}, released hold {index} again", head.name));
            }
        }
    }
    Ok(done)
}

/// A policy that was set later stays.
pub(super) async fn set_policy_again(
    ledger: &Ledger,
    by: &Viewer,
    system: &str,
    sealed: &str,
    made: Timestamp,
) -> Result<Option<String>, Error> {
    let Some(head) = heads::of_open_log(ledger, system).await? else { return Ok(None) };
    let policy = BASE64_STANDARD.decode(sealed).ok();
    let policy = policy.and_then(|sealed| ledger.keys().unseal::<Policy>(&sealed, policies::journal_place(system)));
    let policy = policy.ok_or_else(|| Error::Damaged(format!("the journal's policy of {system} was altered")))?;
    let mut transaction = LogTransaction::begin(ledger, &head.name).await?;
    let versions = transaction.cases::<PolicyVersion>().await?;
    if versions.first().is_some_and(|(_, newest)| newest.time > made || newest.policy == policy) {
        return Ok(None);
    }
    let version = PolicyVersion { policy, by: name_of(by), time: made, reason: Some(POLICY_REASON.into()) };
    policies::add_policy(&mut transaction, by, version).await?;
    transaction.commit().await?;
    Ok(Some(format!("in {system}, set the policy of {} again", made.brief())))
}

async fn extent_in(
    ledger: &Ledger,
    head: &Head,
    placed: &PlacedHold,
) -> Result<Option<(Extent, Option<Selection>)>, Error> {
    let mut connection = ledger.connection().await?;
    match &placed.extent {
        PointedExtent::Period(period) => Ok(Some((Extent::Period(*period), None))),
        PointedExtent::Session(pointers) => {
            let mut sessions = sessions_at(&mut connection, head, pointers).await?;
            Ok(sessions.pop_first().filter(|_| sessions.is_empty()).map(|id| (Extent::Session(id), None)))
        }
        PointedExtent::Person(marks) => {
            let person = marks::person_marked(ledger, &mut connection, head, marks).await?;
            // A lost record may have been the only one of another of their subjects.
            let found = marks::marks_of(ledger, &mut connection, &person.selection()).await?;
            let has_all = marks.iter().all(|mark| found.contains(mark));
            let is_enough = !person.is_nobody() && (has_all || placed.is_restriction);
            let selection = if placed.is_restriction { person.selection() } else { held_selection(&person) };
            Ok(is_enough.then(|| (Extent::Person(person.label()), Some(selection))))
        }
    }
}

async fn sessions_at(
    connection: &mut Connection,
    head: &Head,
    pointers: &[Pointer],
) -> Result<BTreeSet<String>, Error> {
    let mut sessions = BTreeSet::new();
    for log in store::logs::of_system(connection, head).await? {
        for pointer in pointers.iter().filter(|pointer| pointer.origin == log.checkpoint.origin) {
            sessions.extend(records::removal::sessions_of(connection, pointer.within(&log)).await?);
        }
    }
    Ok(sessions)
}
