//! An admin's changes that would let someone read. Each waits until a second person has approved it.

use chrono::TimeDelta;
use serde::{Deserialize, Serialize};
use sqlx::{AnyConnection, Row};
use whosent_analysis::figures::Identity;
use whosent_evidence::{Kind, Timestamp};

use super::{
    AccountId, Change, Deed,
    accounts::{find_account, name_of_another},
    approvers::{Stake, is_supervised},
};
use crate::{
    ADMIN_LOG, Error, Head, HeldRole, Issuer, Ledger, Role, Secret, Setting, Viewer, store::sql, writing::Case,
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

#[derive(Serialize, Deserialize)]
enum Proposal {
    Role { name: String, held: HeldRole },
    Reset { name: String },
    Issuer(Box<Issuer>),
}

/// The account that a proposal is about, as it is now.
struct Target {
    issuer: Option<String>,
    subject: Option<String>,
    roles: Vec<HeldRole>,
}

impl Case for Request {
    const KIND: Kind = Kind::Account;
}

impl Ledger {
    /// As [`Self::add_role`], but asks for approval where that is needed.
    pub async fn propose_role(&self, by: &Viewer, name: &str, held: &HeldRole) -> Result<Proposed, Error> {
        let name = self.checked_role(by, name, held).await?;
        if !self.role_needs_approval(&mut *self.0.database.read().await?, by, held).await? {
            return Ok(Proposed { invitation: self.add_role(by, &name, held).await?, approvers: Vec::new() });
        }
        let target = self.target(&mut *self.0.database.read().await?, &name).await?;
        if target.is_some_and(|target| target.roles.contains(held)) {
            return Err(Error::Conflict(format!("{name} already is {held}")));
        }
        self.ask(by, Proposal::Role { name, held: held.clone() }).await
    }

    /// As [`Self::reset_account`], but asks for approval where that is needed.
    pub async fn propose_reset(&self, by: &Viewer, name: &str) -> Result<Proposed, Error> {
        by.require_installation_admin()?;
        let name = name_of_another(by, name)?;
        if !self.reset_needs_approval(&mut *self.0.database.read().await?, by, &name).await? {
            return Ok(Proposed { invitation: Some(self.reset_account(by, &name).await?), approvers: Vec::new() });
        }
        self.ask(by, Proposal::Reset { name }).await
    }

    /// Adds or replaces an issuer, or asks for approval where that is needed.
    pub async fn propose_issuer(&self, by: &Viewer, issuer: Issuer) -> Result<Proposed, Error> {
        by.require_installation_admin()?;
        let old = self.checked_issuer(&mut *self.0.database.read().await?, by, &issuer).await?;
        if issuer.changes_sign_in(old.as_ref()) && is_supervised(&mut *self.0.database.read().await?, by).await? {
            return self.ask(by, Proposal::Issuer(issuer.into())).await;
        }
        self.put_setting(&by.cleared(), &issuer).await.map(|()| Proposed::default())
    }

    /// Newest first: all of them for an admin of every system, and for anyone else those that they may decide.
    pub async fn awaited_approvals(&self, by: &Viewer) -> Result<Vec<AwaitedApproval>, Error> {
        require_staff(by)?;
        let connection = &mut *self.0.database.read().await?;
        let log = Head::named(connection, ADMIN_LOG).await?.id;
        let mut awaited = Vec::new();
        for (index, request) in self.cases::<Request>(connection, log).await? {
            let approvers = self.approvers_of(connection, &request).await?;
            let may_decide = is_among(by, &approvers);
            if self.now() < request.expires && (may_decide || by.administers(None)) {
                let details = self.details(connection, &request.proposal).await?;
                let Request { proposal, requester, expires, .. } = request;
                let deed = proposal.in_words();
                awaited.push(AwaitedApproval { index, requester, expires, deed, details, approvers, may_decide });
            }
        }
        Ok(awaited)
    }

    /// Carries the request out. An invitation that it makes goes to the approver, so that no admin ever holds it.
    pub async fn approve(&self, by: &Viewer, index: u64) -> Result<Option<Secret>, Error> {
        require_staff(by)?;
        let mut change = Change::begin(self).await?;
        let request = self.take_request(&mut change, index).await?;
        self.require_approver(&mut change, by, &request).await?;
        let requester = find_account(&mut change, &request.requester).await?;
        let roles = self.standing_roles(&mut change, requester).await?;
        if !roles.iter().any(|held| held.role == Role::Admin && held.system.is_none()) {
            return Err(Error::Conflict(format!("{} is no longer an admin; deny the request", request.requester)));
        }
        let mut deeds = vec![request.deed("approved", index)];
        let invitation = match &request.proposal {
            Proposal::Role { name, held } => self.give_approved_role(&mut change, name, held, &mut deeds).await?,
            Proposal::Reset { name } => {
                let (invitation, deed) = self.invite_again(&mut change, name).await?;
                deeds.push(deed);
                Some(invitation)
            }
            Proposal::Issuer(issuer) => self.checked_issuer(&mut change, by, issuer).await.map(|_| None)?,
        };
        change.commit(by, deeds).await?;
        if let Proposal::Issuer(issuer) = &request.proposal {
            self.put_setting(&by.cleared(), &**issuer).await?;
        }
        Ok(invitation)
    }

    /// An approver denies the request, or an admin withdraws it.
    pub async fn reject(&self, by: &Viewer, index: u64) -> Result<(), Error> {
        require_staff(by)?;
        let mut change = Change::begin(self).await?;
        let request = self.take_request(&mut change, index).await?;
        let word = match self.require_approver(&mut change, by, &request).await {
            Err(Error::Forbidden(_)) if by.administers(None) => "withdrew",
            other => other.map(|()| "denied")?,
        };
        change.commit(by, vec![request.deed(word, index)]).await
    }

    async fn ask(&self, by: &Viewer, proposal: Proposal) -> Result<Proposed, Error> {
        let (requester, person) = by.name().zip(by.person()).ok_or(Error::Unauthenticated)?;
        let expires = self.now().plus(TIME_TO_DECIDE);
        let request = Request { proposal, requester: requester.into(), identity: person.identity(), expires };
        let mut change = Change::begin(self).await?;
        let approvers = self.approvers_of(&mut change, &request).await?;
        if approvers.is_empty() {
            return Err(Error::Forbidden(
                "this needs the approval of another person with the compliance role, and nobody is left to give it. \
                 The operator can make the change at the command line"
                    .into(),
            ));
        }
        let log = change.log.head().id;
        let mut waiting = 0;
        for (index, other) in self.cases::<Request>(&mut change, log).await? {
            if other.expires <= self.now() {
                delete_request(&mut change, index).await?;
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
        self.save_case(&mut change, (log, index), &request).await?;
        let deed = match &request.proposal {
            Proposal::Issuer(issuer) => format!("asked for approval to save the issuer {}", issuer.describe()),
            other => format!("asked for approval to {}", other.in_words()),
        };
        change.commit(by, vec![(request.proposal.kind(), "requested", deed)]).await?;
        Ok(Proposed { invitation: None, approvers })
    }

    async fn give_approved_role(
        &self,
        change: &mut Change,
        name: &str,
        held: &HeldRole,
        deeds: &mut Vec<Deed>,
    ) -> Result<Option<Secret>, Error> {
        self.refuse_senseless(held)?;
        let must_invite = self.target(change, name).await?.is_some_and(|target| target.may_be_an_admins());
        let (invitation, given) = self.give_role(change, name, held).await?;
        deeds.extend(given);
        if !must_invite {
            return Ok(invitation);
        }
        let (invitation, deed) = self.invite_again(change, name).await?;
        deeds.push(deed);
        Ok(Some(invitation))
    }

    /// Returns the issuer that it would replace.
    async fn checked_issuer(
        &self,
        connection: &mut AnyConnection,
        by: &Viewer,
        issuer: &Issuer,
    ) -> Result<Option<Issuer>, Error> {
        let all = self.settings_in::<Issuer>(connection).await?;
        let (mut replaced, others): (Vec<_>, Vec<_>) = all.into_iter().partition(|other| other.name == issuer.name);
        issuer.check(&by.cleared(), &others).map(|()| replaced.pop())
    }

    /// The request is gone once the change commits.
    async fn take_request(&self, change: &mut Change, index: u64) -> Result<Request, Error> {
        let log = change.log.head().id;
        let found = self.cases_where::<Request>(change, log, sql!(" AND idx = ?", index)).await?.pop();
        delete_request(change, index).await?;
        let request = found.map(|(_, request)| request).filter(|request| self.now() < request.expires);
        request.ok_or_else(|| Error::NotFound(format!("request {index} has been decided or withdrawn, or has lapsed")))
    }

    async fn require_approver(&self, change: &mut Change, by: &Viewer, request: &Request) -> Result<(), Error> {
        if is_among(by, &self.approvers_of(change, request).await?) {
            return Ok(());
        }
        Err(Error::Forbidden("this needs someone with the compliance role who neither asked nor is concerned".into()))
    }

    async fn approvers_of(&self, connection: &mut AnyConnection, request: &Request) -> Result<Vec<String>, Error> {
        let (account, mut systems) = match &request.proposal {
            Proposal::Role { name, held } => (Some(name.clone()), vec![held.system.clone()]),
            Proposal::Reset { name } => (Some(name.clone()), Vec::new()),
            Proposal::Issuer(_) => (None, Vec::new()),
        };
        // An approver who is handed an account's link could use all of its roles.
        if let Some(name) = &account
            && let Some(target) = self.target(connection, name).await?
            && (target.may_be_an_admins() || matches!(request.proposal, Proposal::Reset { .. }))
        {
            systems.extend(target.roles.into_iter().map(|held| held.system));
        }
        if systems.is_empty() {
            systems.push(None);
        }
        self.approvers(connection, &Stake { requester: request.identity.clone(), account, systems }).await
    }

    async fn details(&self, connection: &mut AnyConnection, proposal: &Proposal) -> Result<Vec<String>, Error> {
        let name = match proposal {
            Proposal::Role { name, .. } | Proposal::Reset { name } => name,
            Proposal::Issuer(new) => {
                let old = self.settings_in::<Issuer>(connection).await?.into_iter().find(|old| old.name == new.name);
                return Ok(differences(old.as_ref(), new));
            }
        };
        let Some(target) = self.target(connection, name).await? else {
            return Ok(vec!["the account is new, and the approver gets its invitation link".into()]);
        };
        let is_invited = target.may_be_an_admins() || matches!(proposal, Proposal::Reset { .. });
        let way_in = match target.issuer.zip(target.subject) {
            Some((issuer, subject)) => format!("the account signs in at {issuer} as {subject}"),
            None if is_invited => "its password and tokens end, and the approver gets a new invitation link".into(),
            None => "the account is local, and keeps its password".into(),
        };
        Ok([way_in].into_iter().chain(target.roles.iter().map(|held| format!("it is now {held}"))).collect())
    }

    async fn target(&self, connection: &mut AnyConnection, name: &str) -> Result<Option<Target>, Error> {
        let select = sql!("SELECT * FROM accounts WHERE name = ?", name);
        let Some(row) = select.optional(connection).await? else { return Ok(None) };
        let roles = self.standing_roles(connection, AccountId(row.try_get("id")?)).await?;
        Ok(Some(Target { issuer: row.try_get("issuer")?, subject: row.try_get("subject")?, roles }))
    }
}

impl Request {
    fn deed(&self, word: &'static str, index: u64) -> Deed {
        let deed = format!("{word} request {index}, in which {} asked to {}", self.requester, self.proposal.in_words());
        (self.proposal.kind(), word, deed)
    }
}

impl Proposal {
    fn in_words(&self) -> String {
        match self {
            Self::Role { name, held } => format!("make {name} {held}"),
            Self::Reset { name } => format!("reset the account {name}"),
            Self::Issuer(issuer) => format!("save the issuer {}", issuer.name),
        }
    }

    fn kind(&self) -> Kind {
        match self {
            Self::Role { .. } => Kind::Role,
            Self::Reset { .. } => Kind::Account,
            Self::Issuer(_) => Kind::Setting,
        }
    }
}

impl Target {
    /// An admin can invite or reset a local account that reads nothing, and so may know its password.
    fn may_be_an_admins(&self) -> bool {
        self.issuer.is_none() && !self.roles.iter().any(|held| held.role.reads())
    }
}

/// Each term of either, with whether it is new, stays or ends.
fn differences(old: Option<&Issuer>, new: &Issuer) -> Vec<String> {
    let terms = |issuer: &Issuer| [vec![format!("is at {}", issuer.url)], issuer.terms()].concat();
    let (before, after) = (old.map(terms).unwrap_or_default(), terms(new));
    let ended = before.iter().filter(|term| !after.contains(term)).map(|term| format!("no longer: {term}"));
    let mark = |term: &String| format!("{}: {term}", if before.contains(term) { "as before" } else { "new" });
    after.iter().map(mark).chain(ended).collect()
}

fn is_among(by: &Viewer, approvers: &[String]) -> bool {
    by.holds(Role::Compliance) && approvers.iter().any(|name| by.name() == Some(name))
}

fn require_staff(by: &Viewer) -> Result<(), Error> {
    let is_staff = by.holds(Role::Admin) || by.holds(Role::Compliance);
    is_staff.then_some(()).ok_or_else(|| Error::Forbidden("this needs the admin or compliance role".into()))
}

async fn delete_request(change: &mut Change, index: u64) -> Result<(), Error> {
    let log = change.log.head().id;
    let delete = sql!("DELETE FROM cases WHERE log = ? AND kind = ? AND idx = ?", log, Request::KIND.as_str(), index);
    delete.run(change).await.map(drop)
}
