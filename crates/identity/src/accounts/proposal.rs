//! What an admin asks to have approved, and how it is put to the approver.

use serde::{Deserialize, Serialize};
use whosent_evidence::Kind;
use whosent_log::{Error, Ledger, Setting};
use whosent_store::{self as store, Connection};

use super::lookup::standing_roles;
use crate::{HeldRole, Issuer, Upstream, settings};

#[derive(Serialize, Deserialize)]
pub(super) enum Proposal {
    Role { name: String, held: HeldRole },
    Reset { name: String },
    Issuer(Box<Issuer>),
    Upstream(Box<Upstream>),
}

/// The account that a proposal is about, as it is now.
pub(super) struct Target {
    issuer: Option<String>,
    subject: Option<String>,
    pub roles: Vec<HeldRole>,
}

impl Proposal {
    pub fn is_same_setting(&self, other: &Self) -> bool {
        let [own, others] = [self, other].map(|proposal| serde_json::to_value(proposal).ok());
        matches!(self, Self::Issuer(_) | Self::Upstream(_)) && own.is_some() && own == others
    }

    pub fn in_words(&self) -> String {
        match self {
            Self::Role { name, held } => format!("make {name} {held}"),
            Self::Reset { name } => format!("reset the account {name}"),
            Self::Issuer(issuer) => format!("save the issuer {}", issuer.name),
            Self::Upstream(upstream) => format!("save the upstream {} of {}", upstream.name, upstream.system),
        }
    }

    /// The system whose admins may ask for it. `None` if only an admin of every system may.
    pub fn system(&self) -> Option<&str> {
        if let Self::Upstream(upstream) = self { Some(&upstream.system) } else { None }
    }

    pub fn kind(&self) -> Kind {
        match self {
            Self::Role { .. } => Kind::Role,
            Self::Reset { .. } => Kind::Account,
            Self::Issuer(_) | Self::Upstream(_) => Kind::Setting,
        }
    }
}

impl Target {
    /// An admin can invite or reset a local account that reads nothing, and so may know its password.
    pub fn may_be_an_admins(&self) -> bool {
        self.issuer.is_none() && !self.roles.iter().any(|held| held.role.reads())
    }
}

pub(super) async fn details(
    ledger: &Ledger,
    connection: &mut Connection,
    proposal: &Proposal,
) -> Result<Vec<String>, Error> {
    let name = match proposal {
        Proposal::Role { name, .. } | Proposal::Reset { name } => name,
        Proposal::Issuer(new) => {
            let old =
                settings::all_in::<Issuer>(ledger, connection).await?.into_iter().find(|old| old.name == new.name);
            let terms = |issuer: &Issuer| [vec![format!("is at {}", issuer.url)], issuer.terms()].concat();
            return Ok(differences(&old.as_ref().map(terms).unwrap_or_default(), &terms(new)));
        }
        Proposal::Upstream(new) => {
            let old = settings::find_in::<Upstream>(ledger, connection, &new.key()).await?;
            let mut lines = vec!["whoever runs its server reads every call that it is sent".to_owned()];
            lines.extend(differences(&old.map(|old| old.terms()).unwrap_or_default(), &new.terms()));
            return Ok(lines);
        }
    };
    let Some(target) = target(ledger, connection, name).await? else {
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

pub(super) async fn target(ledger: &Ledger, connection: &mut Connection, name: &str) -> Result<Option<Target>, Error> {
    let Some(row) = store::accounts::named(connection, name).await? else { return Ok(None) };
    let roles = standing_roles(ledger, connection, row.id).await?;
    Ok(Some(Target { issuer: row.issuer, subject: row.subject, roles }))
}

/// Each term of either, with whether it is new, stays or ends.
fn differences(before: &[String], after: &[String]) -> Vec<String> {
    let ended = before.iter().filter(|term| !after.contains(term)).map(|term| format!("no longer: {term}"));
    let mark = |term: &String| format!("{}: {term}", if before.contains(term) { "as before" } else { "new" });
    after.iter().map(mark).chain(ended).collect()
}
