//! What staff do to a request. Each step is a record, and what they type stays in the encrypted register.

use whosent_analysis::Change;
use whosent_evidence::{Kind, Timestamp};
use whosent_identity::Viewer;
use whosent_log::{ADMIN_LOG, Error, Ledger, LogTransaction};
use whosent_redact::without_secrets;
use whosent_store as store;

use super::{find, reply::unsettled};
use crate::{
    model::request::{RequestEvent, RequestKind, SubjectRequest},
    permissions::name_of,
};

const MAX_TEXT_BYTES: usize = 2000;
const MAX_EVENTS: usize = 500;

pub enum RequestStep {
    /// To the account of that name.
    Assign(String),
    /// With how it was checked that the request comes from that person.
    ConfirmIdentity(String),
    /// By two months, with the reason.
    Extend(String),
    Note(String),
    /// Closes it, with the ground.
    Refuse(String),
    Close,
    Reopen,
}

pub async fn take_step(ledger: &Ledger, by: &Viewer, number: u64, step: RequestStep) -> Result<(), Error> {
    let request = find(ledger, by, number).await?;
    match &step {
        RequestStep::Assign(owner) => require_handler(ledger, &request, owner).await?,
        RequestStep::ConfirmIdentity(_) if !may_confirm_identity(ledger, by, &request).await? => {
            return Err(Error::Forbidden(
                "a colleague must confirm the identity, since you entered the request".into(),
            ));
        }
        RequestStep::Close if request.kind == RequestKind::Erasure => {
            require_erasure_settled(ledger, by, &request).await?
        }
        _ => {}
    }
    let mut transaction = LogTransaction::begin(ledger, ADMIN_LOG).await?;
    let mut request = transaction.case::<SubjectRequest>(number).await?;
    let (change, deed) = request.take(step, by, transaction.log.recorded())?;
    transaction.deed(
        Kind::SubjectRequest,
        change,
        by.actor(),
        &format!("{deed} data subject request {number}"),
        Some(number),
    )?;
    transaction.save(number, &request).await?;
    transaction.commit().await?;
    if request.person.is_none() {
        ledger.purge().await?;
    }
    Ok(())
}

/// An access request opens a person's detail, so it takes two people wherever there are two.
pub async fn may_confirm_identity(ledger: &Ledger, by: &Viewer, request: &SubjectRequest) -> Result<bool, Error> {
    Ok(by.name() != Some(&request.entered_by)
        || handlers_of(ledger, request).await?.iter().all(|name| *name == request.entered_by))
}

/// The accounts that govern all of its systems.
pub async fn handlers_of(ledger: &Ledger, request: &SubjectRequest) -> Result<Vec<String>, Error> {
    let roles = store::roles::unlimited_compliance(&mut ledger.connection().await?, ledger.now()).await?;
    let handles = |held: &&[(String, Option<String>)]| {
        let governs = |system: Option<&String>| held.iter().any(|(_, own)| own.is_none() || own.as_ref() == system);
        request.systems.as_ref().map_or(governs(None), |systems| systems.iter().map(Some).all(governs))
    };
    Ok(roles
        .chunk_by(|one, next| one.0 == next.0)
        .filter(handles)
        .filter_map(|held| Some(held.first()?.0.clone()))
        .collect())
}

pub(super) async fn require_handler(ledger: &Ledger, request: &SubjectRequest, account: &str) -> Result<(), Error> {
    let is_handler = handlers_of(ledger, request).await?.iter().any(|name| name == account);
    is_handler
        .then_some(())
        .ok_or_else(|| Error::Invalid("the owner needs the compliance role for all the request's systems".into()))
}

/// A request is not answered while a system still has the person and no erasure is queued, or candidates wait.
async fn require_erasure_settled(ledger: &Ledger, by: &Viewer, request: &SubjectRequest) -> Result<(), Error> {
    match unsettled(ledger, by, request).await?.into_iter().next() {
        Some(open) => Err(Error::Conflict(format!("{open} Do that first, or refuse the request with a ground"))),
        None => Ok(()),
    }
}

impl SubjectRequest {
    /// Returns the record's `change`, and the words before the request in its sentence.
    fn take(&mut self, step: RequestStep, by: &Viewer, now: Timestamp) -> Result<(Change, &'static str), Error> {
        if self.closed.is_some() != matches!(step, RequestStep::Reopen) {
            return Err(Error::Conflict(format!(
                "the request is {}",
                if self.closed.is_some() { "closed" } else { "open" }
            )));
        }
        let (change, deed, text) = match step {
            RequestStep::Assign(owner) => {
                self.owner = owner;
                (Change::Assigned, "changed the owner of", format!("Assigned to {}.", self.owner))
            }
            RequestStep::ConfirmIdentity(how) => {
                self.confirmed_by = Some(name_of(by));
                (
                    Change::Confirmed,
                    "confirmed who made",
                    format!("Identity confirmed: {}.", typed("how you checked it", &how)?),
                )
            }
            RequestStep::Extend(_) if self.extension.is_some() || self.due() < now => {
                return Err(Error::Conflict("the time can be extended once, and only within the first month".into()));
            }
            RequestStep::Extend(reason) => {
                let reason = self.extension.insert(typed("a reason", &reason)?);
                (
                    Change::Extended,
                    "extended by two months the time to answer",
                    format!("Extended by two months: {reason}."),
                )
            }
            RequestStep::Note(_) if self.events.len() >= MAX_EVENTS => {
                return Err(Error::Conflict(format!("the request has its {MAX_EVENTS} entries")));
            }
            RequestStep::Note(note) => (Change::Noted, "added a note to", format!("{}.", typed("a note", &note)?)),
            RequestStep::Refuse(ground) => {
                let ground = typed("a ground", &ground)?;
                self.refusal = Some(ground.clone());
                self.closed = Some(now);
                (Change::Refused, "refused", format!("Refused: {ground}."))
            }
            RequestStep::Close => {
                self.close(now);
                (Change::Closed, "closed", "Closed as answered.".into())
            }
            RequestStep::Reopen if self.person.is_none() => {
                return Err(Error::Conflict("the register no longer says who asked; enter a new request".into()));
            }
            RequestStep::Reopen => {
                self.refusal = None;
                self.closed = None;
                (Change::Reopened, "reopened", "Opened again.".into())
            }
        };
        self.events.push(RequestEvent { time: now, by: name_of(by), text, is_outcome: false });
        Ok((change, deed))
    }

    fn close(&mut self, now: Timestamp) {
        self.closed = Some(now);
        if self.kind == RequestKind::Erasure {
            // What staff typed can name the person too.
            self.person = None;
            self.events.retain(|event| event.is_outcome);
            self.extension.iter_mut().for_each(|reason| *reason = "The reason was erased with the person".into());
        }
    }
}

fn typed(what: &str, text: &str) -> Result<String, Error> {
    let text = text.trim().trim_end_matches('.');
    let fits = (1..=MAX_TEXT_BYTES).contains(&text.len());
    fits.then(|| without_secrets(text).into())
        .ok_or_else(|| Error::Invalid(format!("give {what}, in up to {MAX_TEXT_BYTES} bytes")))
}
