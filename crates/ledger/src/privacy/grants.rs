//! Timed access to the guarded parts: asked for by a responder, and decided by someone else.

use chrono::TimeDelta;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString};
use whosent_evidence::{Kind, Timestamp};

use super::{Extent, name_of, needs, stated};
use crate::{
    Error, KnownPerson, Ledger, Role, Viewer,
    persons::{Selection, affected::is_pseudonym},
    store::sql,
    writing::{Case, Writing},
};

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
    /// It is granted at once, and reviewed afterwards.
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
    pub(super) person: Option<Selection>,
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
        let (state, decides) = (self.state(now), by.governs(system) && !is_own);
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

    fn end_from(&self, start: Timestamp) -> Timestamp {
        start.plus(TimeDelta::seconds(self.request.seconds.into()))
    }
}

impl Ledger {
    /// Those asked for in the viewer's periods, or by them. Newest first.
    pub async fn grants(&self, by: &Viewer, system: &str) -> Result<Vec<(u64, Grant)>, Error> {
        let head = self.system_for(by, system).await?;
        let mut grants = self.cases::<Grant>(&mut *self.0.database.read().await?, head.id).await?;
        let scope = by.read_scope(system);
        grants.retain(|(_, grant)| scope.contains(grant.requested) || by.name() == Some(&grant.holder));
        Ok(grants)
    }

    /// Whether any other account could approve the viewer's request now.
    pub async fn has_approver(&self, by: &Viewer, system: &str) -> Result<bool, Error> {
        self.responding(by, system).await?;
        let select = sql!(
            "SELECT account FROM roles JOIN accounts ON accounts.id = account WHERE role = 'compliance' AND name <> ?
             AND (log IS NULL OR log = ?) AND records_from IS NULL AND records_to IS NULL
             AND (password_hash IS NOT NULL OR issuer IS NOT NULL) AND (held_until IS NULL OR held_until > ?) LIMIT 1",
            by.name().unwrap_or_default(),
            self.system_for(by, system).await?.id,
            self.now()
        );
        Ok(select.optional(&mut *self.0.database.read().await?).await?.is_some())
    }

    /// Returns the index of its record.
    pub async fn request_access(&self, by: &Viewer, system: &str, mut request: AccessRequest) -> Result<u64, Error> {
        self.responding(by, system).await?;
        request.check()?;
        let (extent, person) = request.extent.on_record(&self.counting_reader(by, system).await?).await?;
        let person = person.as_ref().map(KnownPerson::selection);
        request.extent = extent;
        let mut writing = Writing::begin(self, system).await?;
        request.reason = stated(&writing.redactor, "a reason", &request.reason)?;
        request.ticket = stated(&writing.redactor, "a ticket", &request.ticket)?;
        let (change, did) = if request.breaks_glass {
            ("break_glass", "broke the glass, and took")
        } else {
            ("requested", "asked for")
        };
        let AccessRequest { extent, reason, ticket, seconds, .. } = &request;
        let minutes = seconds.div_ceil(60);
        let deed = format!("{did} {minutes} min of access to {extent}, under ticket {ticket}. Reason: {reason}");
        let (index, requested) = (writing.deed((Kind::Grant, change), by, &deed, None)?, writing.log.recorded());
        let mut grant = Grant { request, holder: name_of(by), requested, until: None, steps: Vec::new(), person };
        grant.until = grant.request.breaks_glass.then(|| grant.end_from(requested));
        writing.save(index, &grant).await?;
        writing.commit().await.map(|()| index)
    }

    pub async fn take_grant_step(
        &self,
        by: &Viewer,
        system: &str,
        index: u64,
        step: GrantStep,
        note: Option<&str>,
    ) -> Result<(), Error> {
        self.system_for(by, system).await?;
        let mut writing = Writing::begin(self, system).await?;
        let (mut grant, now) = (writing.case::<Grant>(index).await?, writing.log.recorded());
        if !grant.next_steps(by, system, now).contains(&step) {
            return Err(match (by.name() == Some(&grant.holder), step) {
                (true, GrantStep::Released) => Error::Conflict("that access has ended already".into()),
                (true, _) => Error::Forbidden("nobody decides on or reviews their own request".into()),
                (false, _) if !by.governs(system) => needs(Role::Compliance),
                (false, _) => Error::Conflict(format!("that request is {}, and cannot be {step}", grant.state(now))),
            });
        }
        let note = note.or((step == GrantStep::Reviewed).then_some(""));
        let note = note.map(|note| stated(&writing.redactor, "a note on what you found", note)).transpose()?;
        grant.until = grant.until.or((step == GrantStep::Approved).then(|| grant.end_from(now)));
        grant.steps.push((step, name_of(by), now));
        let until =
            grant.until.filter(|_| step == GrantStep::Approved).map(|until| format!(", until {}", until.brief()));
        let note = note.map(|note| format!(". Note: {note}"));
        let deed =
            format!("{step} the access of request {index}{}{}", until.unwrap_or_default(), note.unwrap_or_default());
        writing.deed((Kind::Grant, &step.to_string()), by, &deed, Some(index))?;
        writing.save(index, &grant).await?;
        writing.commit().await
    }

    pub(super) async fn responding(&self, by: &Viewer, system: &str) -> Result<(), Error> {
        self.system_for(by, system).await?;
        by.responds_in(system).then_some(()).ok_or_else(|| needs(Role::Responder))
    }
}

impl AccessRequest {
    fn check(&self) -> Result<(), Error> {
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
