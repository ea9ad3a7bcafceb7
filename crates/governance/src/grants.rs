//! Timed access to the guarded parts: asked for by a responder, and decided by someone else.

use whosent_analysis::Change;
use whosent_evidence::Kind;
use whosent_identity::{Role, Viewer};
use whosent_log::{Error, Ledger, LogTransaction, cases};
use whosent_store as store;

use crate::{
    model::grant::{AccessRequest, Grant, GrantStep},
    permissions::{self, name_of, needs},
    persons::KnownPerson,
    read::access,
    wording::stated,
};

/// Those asked for in the viewer's periods, or by them. Newest first.
pub async fn list(ledger: &Ledger, by: &Viewer, system: &str) -> Result<Vec<(u64, Grant)>, Error> {
    let head = permissions::system_for(ledger, by, system).await?;
    let mut grants = cases::load::<Grant>(ledger, head.id).await?;
    let scope = by.read_scope(system);
    grants.retain(|(_, grant)| scope.contains(grant.requested) || by.name() == Some(&grant.holder));
    Ok(grants)
}

/// Whether any other account could approve the viewer's request now.
pub async fn has_approver(ledger: &Ledger, by: &Viewer, system: &str) -> Result<bool, Error> {
    permissions::responding(ledger, by, system).await?;
    let log = permissions::system_for(ledger, by, system).await?.id;
    Ok(store::roles::has_other_approver(
        &mut ledger.connection().await?,
        log,
        by.name().unwrap_or_default(),
        ledger.now(),
    )
    .await?)
}

/// Returns the index of its record.
pub async fn request(ledger: &Ledger, by: &Viewer, system: &str, mut request: AccessRequest) -> Result<u64, Error> {
    permissions::responding(ledger, by, system).await?;
    request.check()?;
    let (extent, person) = access::counting_reader(ledger, by, system).await?.extent_on_record(&request.extent).await?;
    let person = person.as_ref().map(KnownPerson::selection);
    request.extent = extent;
    let mut transaction = LogTransaction::begin(ledger, system).await?;
    request.reason = stated(&transaction.redactor, "a reason", &request.reason)?;
    request.ticket = stated(&transaction.redactor, "a ticket", &request.ticket)?;
    let (change, did) = if request.breaks_glass {
        (Change::BreakGlass, "broke the glass, and took")
    } else {
        (Change::Requested, "asked for")
    };
    let AccessRequest { extent, reason, ticket, seconds, .. } = &request;
    let minutes = seconds.div_ceil(60);
    let deed = format!("{did} {minutes} min of access to {extent}, under ticket {ticket}. Reason: {reason}");
    let index = transaction.deed(Kind::Grant, change, by.actor(), &deed, None)?;
    let requested = transaction.log.recorded();
    let mut grant = Grant { request, holder: name_of(by), requested, until: None, steps: Vec::new(), person };
    grant.until = grant.request.breaks_glass.then(|| grant.end_from(requested));
    transaction.save(index, &grant).await?;
    transaction.commit().await.map(|()| index)
}

pub async fn take_step(
    ledger: &Ledger,
    by: &Viewer,
    system: &str,
    index: u64,
    step: GrantStep,
    note: Option<&str>,
) -> Result<(), Error> {
    permissions::system_for(ledger, by, system).await?;
    let mut transaction = LogTransaction::begin(ledger, system).await?;
    let mut grant = transaction.case::<Grant>(index).await?;
    let now = transaction.log.recorded();
    if !grant.next_steps(by, system, now).contains(&step) {
        return Err(match (by.name() == Some(&grant.holder), step) {
            (true, GrantStep::Released) => Error::Conflict("that access has ended already".into()),
            (true, _) => Error::Forbidden("nobody decides on or reviews their own request".into()),
            (false, _) if !by.governs(system) => needs(Role::Compliance),
            (false, _) => Error::Conflict(format!("that request is {}, and cannot be {step}", grant.state(now))),
        });
    }
    let note = note.or((step == GrantStep::Reviewed).then_some(""));
    let note = note.map(|note| stated(&transaction.redactor, "a note on what you found", note)).transpose()?;
    grant.until = grant.until.or((step == GrantStep::Approved).then(|| grant.end_from(now)));
    grant.steps.push((step, name_of(by), now));
    let until = grant.until.filter(|_| step == GrantStep::Approved).map(|until| format!(", until {}", until.brief()));
    let note = note.map(|note| format!(". Note: {note}"));
    let deed = format!("{step} the access of request {index}{}{}", until.unwrap_or_default(), note.unwrap_or_default());
    transaction.deed(Kind::Grant, step.into(), by.actor(), &deed, Some(index))?;
    transaction.save(index, &grant).await?;
    transaction.commit().await
}
