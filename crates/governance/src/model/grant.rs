//! A grant of timed access to the guarded parts, and what the grants in force open.

use chrono::TimeDelta;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString};
use whosent_analysis::{Absence, Change, PartState, Record};
use whosent_evidence::{Kind, Timestamp};
use whosent_identity::{Scope, Viewer};
use whosent_log::{Case, Error, Ledger, affected::is_pseudonym, cases};
use whosent_store::{Connection, Head, search::Selection};

use super::extent::Extent;

const MAX_SECONDS: u32 = 24 * 60 * 60;
const MAX_BREAK_GLASS_SECONDS: u32 = 60 * 60;
/// A request that nobody has decided by then is about an incident long past.
const TIME_TO_DECIDE: TimeDelta = TimeDelta::days(7);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct AccessRequest {
    pub extent: Extent,
    pub reason: String,
    pub ticket: String,
    /// From the approval on.
    pub seconds: u32,
    /// Access is granted at once, and reviewed afterwards.
    pub breaks_glass: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Grant {
    pub request: AccessRequest,
    /// The account's name.
    pub holder: String,
    pub requested: Timestamp,
    /// `None` unless it was approved.
    pub until: Option<Timestamp>,
    /// What has been done about it since, by whom and when.
    pub steps: Vec<(GrantStep, String, Timestamp)>,
    /// Whom it opens, if it is for a person. An alias that is linked after the request is not among them.
    #[serde(default)]
    pub(crate) person: Option<Selection>,
}

#[derive(Clone, Copy, Debug, PartialEq, Display, EnumString, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum GrantStep {
    Approved,
    Denied,
    /// By its holder, who can also take back a request.
    Released,
    Revoked,
    Reviewed,
}

#[derive(Clone, Copy, Debug, PartialEq, Display)]
#[strum(serialize_all = "snake_case")]
pub enum GrantState {
    Pending,
    Active,
    Denied,
    Released,
    Revoked,
    Expired,
    /// Nobody decided in time.
    Lapsed,
}

impl Case for Grant {
    const KIND: Kind = Kind::Grant;
}

impl Grant {
    pub fn state(&self, now: Timestamp) -> GrantState {
        match self.until {
            _ if self.has(GrantStep::Denied) => GrantState::Denied,
            _ if self.has(GrantStep::Released) => GrantState::Released,
            _ if self.has(GrantStep::Revoked) => GrantState::Revoked,
            Some(until) if now < until => GrantState::Active,
            Some(_) => GrantState::Expired,
            None if now < self.requested.plus(TIME_TO_DECIDE) => GrantState::Pending,
            None => GrantState::Lapsed,
        }
    }

    /// The subjects that it opens beside the one that was asked for, so that an approver sees its whole reach.
    pub fn aliases(&self) -> Vec<String> {
        let Extent::Person(asked) = &self.request.extent else { return Vec::new() };
        let subjects = self.person.iter().flat_map(|person| &person.identities).map(|(subject, _)| subject.clone());
        // A pseudonym stands in the request so that auditors do not learn the subject.
        subjects.filter(|subject| *subject != asked.subject && !is_pseudonym(&asked.subject)).collect()
    }

    pub fn awaits_review(&self) -> bool {
        self.request.breaks_glass && !self.has(GrantStep::Reviewed)
    }

    /// What the viewer may do about it now. Nobody decides on or reviews their own.
    pub fn next_steps(&self, by: &Viewer, system: &str, now: Timestamp) -> Vec<GrantStep> {
        let is_own = by.name() == Some(&self.holder);
        let state = self.state(now);
        let decides = by.governs(system) && !is_own;
        let steps = [
            (GrantStep::Approved, decides && state == GrantState::Pending),
            (GrantStep::Denied, decides && state == GrantState::Pending),
            (GrantStep::Revoked, decides && state == GrantState::Active),
            (GrantStep::Reviewed, decides && self.awaits_review()),
            (GrantStep::Released, is_own && [GrantState::Pending, GrantState::Active].contains(&state)),
        ];
        steps.into_iter().filter_map(|(step, is_open)| is_open.then_some(step)).collect()
    }

    fn has(&self, step: GrantStep) -> bool {
        self.steps.iter().any(|(taken, ..)| *taken == step)
    }

    pub(crate) fn end_from(&self, start: Timestamp) -> Timestamp {
        start.plus(TimeDelta::seconds(self.request.seconds.into()))
    }
}

impl AccessRequest {
    pub(crate) fn check(&self) -> Result<(), Error> {
        let most = if self.breaks_glass { MAX_BREAK_GLASS_SECONDS } else { MAX_SECONDS };
        match self.extent {
            _ if !(1..=most).contains(&self.seconds) => {
                Err(Error::Invalid("access lasts at most a day, and an hour without approval".into()))
            }
            Extent::Period(period) if period.from.is_none() || period.to.is_none() => {
                Err(Error::Invalid("name a session, a person, or a time window with both its ends".into()))
            }
            _ => Ok(()),
        }
    }
}

/// One viewer's, each with its record.
pub(crate) struct GrantsInForce {
    scope: Scope,
    grants: Vec<(u64, Grant)>,
}

impl GrantsInForce {
    /// A grant counts only while its holder is a responder for the record's time, and opens nothing that is restricted.
    pub fn covering(&self, record: &Record) -> Option<(u64, Timestamp)> {
        let covers = |grant: &Grant| grant.request.extent.covers(record, grant.person.as_ref());
        let (index, grant) = self.grants.iter().find(|(_, grant)| covers(grant))?;
        let applies = self.scope.contains(record.header.occurred) && !is_restricted(record);
        grant.until.filter(|_| applies).map(|until| (*index, until))
    }

    /// Keeps the grants that cover that record.
    pub fn narrow_to(&mut self, record: &Record) {
        let is_in_scope = self.scope.contains(record.header.occurred);
        self.grants.retain(|(_, grant)| is_in_scope && grant.request.extent.covers(record, grant.person.as_ref()));
    }

    /// The first of these that is among those too.
    pub fn first_among(&self, those: &Self) -> Option<u64> {
        self.grants.iter().map(|(index, _)| *index).find(|index| those.has(*index))
    }

    pub fn has(&self, request: u64) -> bool {
        self.grants.iter().any(|(index, _)| *index == request)
    }
}

pub(crate) fn is_restricted(record: &Record) -> bool {
    record.parts.values().any(|state| *state == PartState::Absent(Absence::Restricted))
}

pub(crate) async fn in_force(
    ledger: &Ledger,
    connection: &mut Connection,
    head: &Head,
    by: &Viewer,
) -> Result<GrantsInForce, Error> {
    let system = &head.name;
    let mut found = GrantsInForce { scope: by.respond_scope(system), grants: Vec::new() };
    if by.responds_in(system) {
        for (index, grant) in cases::all::<Grant>(ledger, connection, head.id).await? {
            if by.name() == Some(&grant.holder) && grant.state(ledger.now()) == GrantState::Active {
                found.grants.push((index, grant));
            }
        }
    }
    Ok(found)
}

impl From<GrantStep> for Change {
    fn from(step: GrantStep) -> Self {
        match step {
            GrantStep::Approved => Self::Approved,
            GrantStep::Denied => Self::Denied,
            GrantStep::Released => Self::Released,
            GrantStep::Revoked => Self::Revoked,
            GrantStep::Reviewed => Self::Reviewed,
        }
    }
}
