//! The register of data subject requests. It is kept in `_admin`, whose records of it never say who asked.

pub(crate) mod copy;
mod correction;
pub(crate) mod reply;
pub(crate) mod steps;

use chrono::TimeDelta;
pub use copy::copy;
pub use correction::correct;
pub use reply::reply;
use steps::require_handler;
pub use steps::{handlers_of, may_confirm_identity, take_step};
use whosent_analysis::Change;
use whosent_evidence::{Kind, Timestamp};
use whosent_identity::{Role, Viewer};
use whosent_log::{ADMIN_LOG, Error, Ledger, LogTransaction, names::checked_subject};
use whosent_store::system_of;

use crate::{
    model::request::{self, RequestKind, SubjectRequest},
    permissions::{self, name_of, needs},
    persons::PersonQuery,
};

pub struct NewRequest {
    pub kind: RequestKind,
    pub person: PersonQuery,
    /// With `None`, it covers every system that whoever enters it governs.
    pub system: Option<String>,
    /// A time on the day that it arrived, in UTC.
    pub received: Timestamp,
    /// An account's name. With `None`, it is whoever enters the request.
    pub owner: Option<String>,
}

/// Those whose systems the viewer all governs. Newest first, each with its number.
pub async fn list(ledger: &Ledger, by: &Viewer) -> Result<Vec<(u64, SubjectRequest)>, Error> {
    if !by.is_operator() && !by.holds(Role::Compliance) {
        return Err(needs(Role::Compliance));
    }
    let mut all = request::all(ledger).await?;
    all.retain(|(_, request)| request.is_handled_by(by));
    Ok(all)
}

pub async fn find(ledger: &Ledger, by: &Viewer, number: u64) -> Result<SubjectRequest, Error> {
    let found = list(ledger, by).await?.into_iter().find(|(own, _)| *own == number);
    found
        .map(|(_, request)| request)
        .ok_or_else(|| Error::NotFound(format!("there is no data subject request {number}")))
}

/// Returns its number, which is the index of its record. The person need not be on record.
pub async fn register(ledger: &Ledger, by: &Viewer, new: NewRequest) -> Result<u64, Error> {
    let open_logs = permissions::governed_logs(ledger, by).await?.into_iter().filter(|log| !log.is_closed());
    let systems = match &new.system {
        Some(system) => Some(vec![permissions::governed(ledger, by, system_of(system)).await?.name]),
        None => (!by.links_identities()).then(|| open_logs.map(|log| log.name).collect::<Vec<_>>()),
    };
    if systems.as_ref().is_some_and(Vec::is_empty) {
        return Err(needs(Role::Compliance));
    }
    // The day can have begun already where the person is.
    if new.received > ledger.now().plus(TimeDelta::days(1)) {
        return Err(Error::Invalid("the date of receipt lies in the future".into()));
    }
    let request = SubjectRequest {
        kind: new.kind,
        person: Some(PersonQuery { subject: checked_subject(&new.person.subject)?.into(), ..new.person }),
        systems,
        received: new.received,
        entered_by: name_of(by),
        owner: new.owner.unwrap_or_else(|| name_of(by)),
        extension: None,
        confirmed_by: None,
        refusal: None,
        closed: None,
        events: Vec::new(),
        erasures: Vec::new(),
    };
    if request.owner != request.entered_by {
        require_handler(ledger, &request, &request.owner).await?;
    }
    let mut transaction = LogTransaction::begin(ledger, ADMIN_LOG).await?;
    let deed = format!(
        "registered a data subject's request for {}, received on {}",
        request.kind,
        request.received.utc().date_naive()
    );
    let number = transaction.deed(Kind::SubjectRequest, Change::Registered, by.actor(), &deed, None)?;
    transaction.save(number, &request).await?;
    transaction.commit().await.map(|()| number)
}
