//! An admin's changes that would let someone read. Each waits until a second person has approved it.

use chrono::TimeDelta;
use serde::{Deserialize, Serialize};
use whosent_analysis::{Change, figures::Identity};
use whosent_evidence::{Kind, Timestamp};
use whosent_log::{ADMIN_LOG, AdminTransaction, Case, Deed, Error, Ledger, Secret, cases};
use whosent_store as store;
use whosent_store::Connection;

use super::{
    add_role,
    approvers::{self, Stake, is_supervised},
    checked_role, give_role, invite_again,
    lookup::{find_account, name_of_another, standing_roles},
    proposal::{Proposal, details, target},
    refuse_senseless, reset,
};
use crate::{
    Upstream,
    roles::{HeldRole, Role},
    settings::{self, Administered, issuer::Issuer},
    viewer::Viewer,
};

const TIME_TO_DECIDE: TimeDelta = TimeDelta::days(7);
const MAX_WAITING: usize = 200;

/// What came of an admin's change.
#[derive(Default)]
pub struct Proposed {
    /// For an account that was made or reset at once.
    pub invitation: Option<Secret>,
    /// The accounts of which one must approve it. Empty if it is done.
    pub approvers: Vec<String>,
}

/// A request as its approver sees it. It holds no secret.
#[derive(Debug)]
pub struct AwaitedApproval {
    /// Of its record in `_admin`.
    pub index: u64,
    pub requester: String,
    pub expires: Timestamp,
    /// What would be done, as in "make ines auditor of shop".
    pub deed: String,
    /// What else the approver should know, a line each.
    pub details: Vec<String>,
    pub approvers: Vec<String>,
    pub may_decide: bool,
}

#[derive(Serialize, Deserialize)]
struct Request {
    proposal: Proposal,
    /// The account's name.
    requester: String,
    identity: Identity,
    expires: Timestamp,
}

impl Case for Request {
    const KIND: Kind = Kind::Account;
}

/// As [`Self::add_role`], but asks for approval where that is needed.
pub async fn propose_role(ledger: &Ledger, by: &Viewer, name: &str, held: &HeldRole) -> Result<Proposed, Error> {
    let name = checked_role(ledger, by, name, held).await?;
    if !approvers::role_needs_approval(&mut ledger.connection().await?, by, held).await? {
        return Ok(Proposed { invitation: add_role(ledger, by, &name, held).await?, approvers: Vec::new() });
    }
    let target = target(ledger, &mut ledger.connection().await?, &name).await?;
    if target.is_some_and(|target| target.roles.contains(held)) {
        return Err(Error::Conflict(format!("{name} already is {held}")));
    }
    ask(ledger, by, Proposal::Role { name, held: held.clone() }).await
}

/// As [`Self::reset_account`], but asks for approval where that is needed.
pub async fn propose_reset(ledger: &Ledger, by: &Viewer, name: &str) -> Result<Proposed, Error> {
    by.require_installation_admin()?;
    let name = name_of_another(by, name)?;
    if !approvers::reset_needs_approval(ledger, &mut ledger.connection().await?, by, &name).await? {
        return Ok(Proposed { invitation: Some(reset(ledger, by, &name).await?), approvers: Vec::new() });
    }
    ask(ledger, by, Proposal::Reset { name }).await
}

/// Adds or replaces an issuer, or asks for approval where that is needed.
pub async fn propose_issuer(ledger: &Ledger, by: &Viewer, issuer: Issuer) -> Result<Proposed, Error> {
    by.require_installation_admin()?;
    let old = checked_issuer(ledger, &mut ledger.connection().await?, by, &issuer).await?;
    if issuer.changes_sign_in(old.as_ref()) && is_supervised(&mut ledger.connection().await?, by).await? {
        return ask(ledger, by, Proposal::Issuer(issuer.into())).await;
    }
    settings::put(ledger, &by.cleared(), &issuer).await.map(|()| Proposed::default())
}

/// Adds or replaces an upstream, or asks for approval where that is needed.
pub async fn propose_upstream(ledger: &Ledger, by: &Viewer, upstream: &Upstream) -> Result<Proposed, Error> {
    let upstream = settings::checked_upstream(ledger, by, upstream).await?;
    if approvers::upstream_needs_approval(ledger, by, &upstream).await? {
        return ask(ledger, by, Proposal::Upstream(upstream.into())).await;
    }
    settings::put(ledger, by, &upstream).await.map(|()| Proposed::default())
}

/// Newest first: those that the viewer may decide, and those that they could have asked for as an admin.
pub async fn awaited(ledger: &Ledger, by: &Viewer) -> Result<Vec<AwaitedApproval>, Error> {
    require_staff(by)?;
    let connection = &mut ledger.connection().await?;
    let log = store::logs::named(connection, ADMIN_LOG).await?.id;
    let mut awaited = Vec::new();
    for (index, request) in cases::all::<Request>(ledger, connection, log).await? {
        let approvers = approvers_of(ledger, connection, &request).await?;
        let may_decide = is_among(by, &approvers);
        if ledger.now() < request.expires && (may_decide || by.administers(request.proposal.system())) {
            let details = details(ledger, connection, &request.proposal).await?;
            let Request { proposal, requester, expires, .. } = request;
            let deed = proposal.in_words();
            awaited.push(AwaitedApproval { index, requester, expires, deed, details, approvers, may_decide });
        }
    }
    Ok(awaited)
}

/// Carries the request out. An invitation that it makes goes to the approver, so that no admin ever holds it.
pub async fn approve(ledger: &Ledger, by: &Viewer, index: u64) -> Result<Option<Secret>, Error> {
    require_staff(by)?;
    let mut change = AdminTransaction::begin(ledger).await?;
    let request = take_request(ledger, &mut change, index).await?;
    require_approver(ledger, &mut change, by, &request).await?;
    let requester = find_account(&mut change, &request.requester).await?;
    let roles = standing_roles(ledger, &mut change, requester).await?;
    let is_wide_enough = |held: &HeldRole| held.system.is_none() || held.system.as_deref() == request.proposal.system();
    if !roles.iter().any(|held| held.role == Role::Admin && is_wide_enough(held)) {
        return Err(Error::Conflict(format!("{} is no longer an admin; deny the request", request.requester)));
    }
    let mut deeds = vec![request.deed(Change::Approved, index)];
    let invitation = match &request.proposal {
        Proposal::Role { name, held } => give_approved_role(ledger, &mut change, name, held, &mut deeds).await?,
        Proposal::Reset { name } => {
            let (invitation, deed) = invite_again(ledger, &mut change, name).await?;
            deeds.push(deed);
            Some(invitation)
        }
        Proposal::Issuer(issuer) => checked_issuer(ledger, &mut change, by, issuer).await.map(|_| None)?,
        Proposal::Upstream(_) => None,
    };
    change.commit(by.actor(), deeds).await?;
    match &request.proposal {
        Proposal::Issuer(issuer) => settings::put(ledger, &by.cleared(), &**issuer).await?,
        Proposal::Upstream(upstream) => settings::put_upstream(ledger, &by.cleared(), upstream).await?,
        Proposal::Role { .. } | Proposal::Reset { .. } => {}
    }
    Ok(invitation)
}

/// An approver denies the request, or an admin withdraws it.
pub async fn reject(ledger: &Ledger, by: &Viewer, index: u64) -> Result<(), Error> {
    require_staff(by)?;
    let mut change = AdminTransaction::begin(ledger).await?;
    let request = take_request(ledger, &mut change, index).await?;
    let word = match require_approver(ledger, &mut change, by, &request).await {
        Err(Error::Forbidden(_)) if by.administers(request.proposal.system()) => Change::Withdrew,
        other => other.map(|()| Change::Denied)?,
    };
    change.commit(by.actor(), vec![request.deed(word, index)]).await
}

async fn ask(ledger: &Ledger, by: &Viewer, proposal: Proposal) -> Result<Proposed, Error> {
    let (requester, person) = by.name().zip(by.person()).ok_or(Error::Unauthenticated)?;
    let expires = ledger.now().plus(TIME_TO_DECIDE);
    let request = Request { proposal, requester: requester.into(), identity: person.identity(), expires };
    let mut change = AdminTransaction::begin(ledger).await?;
    let approvers = approvers_of(ledger, &mut change, &request).await?;
    if approvers.is_empty() {
        return Err(Error::Forbidden(
            "this needs the approval of another person with the compliance role, and nobody is left to give it. \
             The operator can make the change at the command line"
                .into(),
        ));
    }
    let log = change.log_id();
    let mut waiting = 0;
    for (index, other) in cases::all::<Request>(ledger, &mut change, log).await? {
        if other.expires <= ledger.now() {
            delete_request(&mut change, index).await?;
        } else if other.proposal.is_same_setting(&request.proposal) {
            // A file that is applied again must get past what still waits.
            return Ok(Proposed { invitation: None, approvers: approvers_of(ledger, &mut change, &other).await? });
        } else if other.proposal.in_words() == request.proposal.in_words() {
            return Err(Error::Conflict(format!("request {index} already asks to {}", other.proposal.in_words())));
        } else {
            waiting += 1;
        }
    }
    if waiting >= MAX_WAITING {
        return Err(Error::Conflict(format!("{MAX_WAITING} requests are waiting for approval; withdraw some")));
    }
    let index = change.next_index();
    cases::save(ledger, &mut change, log, index, &request).await?;
    let deed = match &request.proposal {
        Proposal::Issuer(issuer) => format!("asked for approval to save the issuer {}", issuer.describe()),
        Proposal::Upstream(upstream) => format!("asked for approval to save the upstream {}", upstream.describe()),
        other => format!("asked for approval to {}", other.in_words()),
    };
    change.commit(by.actor(), vec![(request.proposal.kind(), Change::Requested, deed)]).await?;
    Ok(Proposed { invitation: None, approvers })
}

async fn give_approved_role(
    ledger: &Ledger,
    change: &mut AdminTransaction,
    name: &str,
    held: &HeldRole,
    deeds: &mut Vec<Deed>,
) -> Result<Option<Secret>, Error> {
    refuse_senseless(ledger, held)?;
    let must_invite = target(ledger, change, name).await?.is_some_and(|target| target.may_be_an_admins());
    let (invitation, given) = give_role(ledger, change, name, held).await?;
    deeds.extend(given);
    if !must_invite {
        return Ok(invitation);
    }
    let (invitation, deed) = invite_again(ledger, change, name).await?;
    deeds.push(deed);
    Ok(Some(invitation))
}

/// Returns the issuer that it would replace.
async fn checked_issuer(
    ledger: &Ledger,
    connection: &mut Connection,
    by: &Viewer,
    issuer: &Issuer,
) -> Result<Option<Issuer>, Error> {
    let all = settings::all_in::<Issuer>(ledger, connection).await?;
    let (mut replaced, others): (Vec<_>, Vec<_>) = all.into_iter().partition(|other| other.name == issuer.name);
    issuer.check(&by.cleared(), &others).map(|()| replaced.pop())
}

/// The request is gone once the change commits.
async fn take_request(ledger: &Ledger, change: &mut AdminTransaction, index: u64) -> Result<Request, Error> {
    let log = change.log_id();
    let found = cases::at::<Request>(ledger, change, log, index).await?;
    delete_request(change, index).await?;
    let request = found.filter(|request| ledger.now() < request.expires);
    request.ok_or_else(|| Error::NotFound(format!("request {index} has been decided or withdrawn, or has lapsed")))
}

async fn require_approver(
    ledger: &Ledger,
    change: &mut AdminTransaction,
    by: &Viewer,
    request: &Request,
) -> Result<(), Error> {
    if is_among(by, &approvers_of(ledger, change, request).await?) {
        return Ok(());
    }
    Err(Error::Forbidden("this needs someone with the compliance role who neither asked nor is concerned".into()))
}

async fn approvers_of(ledger: &Ledger, connection: &mut Connection, request: &Request) -> Result<Vec<String>, Error> {
    let (account, mut systems) = match &request.proposal {
        Proposal::Role { name, held } => (Some(name.clone()), vec![held.system.clone()]),
        Proposal::Reset { name } => (Some(name.clone()), Vec::new()),
        Proposal::Issuer(_) => (None, Vec::new()),
        Proposal::Upstream(upstream) => (None, vec![Some(upstream.system.clone())]),
    };
    // An approver who is handed an account's link could use all of its roles.
    if let Some(name) = &account
        && let Some(target) = target(ledger, connection, name).await?
        && (target.may_be_an_admins() || matches!(request.proposal, Proposal::Reset { .. }))
    {
        systems.extend(target.roles.into_iter().map(|held| held.system));
    }
    if systems.is_empty() {
        systems.push(None);
    }
    approvers::approvers(ledger, connection, &Stake { requester: request.identity.clone(), account, systems }).await
}

impl Request {
    fn deed(&self, word: Change, index: u64) -> Deed {
        let deed = format!("{word} request {index}, in which {} asked to {}", self.requester, self.proposal.in_words());
        (self.proposal.kind(), word, deed)
    }
}

fn is_among(by: &Viewer, approvers: &[String]) -> bool {
    by.holds(Role::Compliance) && approvers.iter().any(|name| by.name() == Some(name))
}

fn require_staff(by: &Viewer) -> Result<(), Error> {
    let is_staff = by.holds(Role::Admin) || by.holds(Role::Compliance);
    is_staff.then_some(()).ok_or_else(|| Error::Forbidden("this needs the admin or compliance role".into()))
}

async fn delete_request(change: &mut AdminTransaction, index: u64) -> Result<(), Error> {
    let log = change.log_id();
    Ok(store::cases::delete(change, log, Request::KIND, index).await.map(drop)?)
}
