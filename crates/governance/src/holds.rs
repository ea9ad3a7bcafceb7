//! Legal holds and restrictions. One outranks retention and erasure until it is released; its review date only flags it.

use whosent_analysis::Change;
use whosent_evidence::{Hash, Kind, Timestamp};
use whosent_identity::{Role, Viewer};
use whosent_log::{
    Error, Ledger, LogTransaction, Measure, PlacedHold, PointedExtent, Pointer, cases, heads, is_admin_log,
    keys::random, protection,
};
use whosent_store as store;
use whosent_store::{Connection, Head, records, search::Selection};

use crate::{
    model::{
        extent::Extent,
        hold::{Hold, person_at_start},
        request::{self, RequestKind},
    },
    permissions::{self, name_of, needs},
    persons::{self, KnownPerson, PersonQuery, marks},
    read::access,
    wording::stated,
};

/// Those placed in the viewer's periods, or by them. Newest first.
pub async fn list(ledger: &Ledger, by: &Viewer, system: &str) -> Result<Vec<(u64, Hold)>, Error> {
    let head = permissions::system_for(ledger, by, system).await?;
    let mut holds = cases::load::<Hold>(ledger, head.id).await?;
    let scope = by.read_scope(system);
    holds.retain(|(_, hold)| scope.contains(hold.placed) || by.name() == Some(&hold.by));
    Ok(holds)
}

/// Returns the index of its record.
pub async fn place(
    ledger: &Ledger,
    by: &Viewer,
    system: &str,
    extent: Extent,
    reason: &str,
    review: Timestamp,
) -> Result<u64, Error> {
    let head = permissions::system_for(ledger, by, system).await?;
    if !by.governs(system) && !by.responds_in(system) {
        return Err(needs(Role::Responder));
    }
    let (extent, person) = on_record_in_any_log(ledger, by, &head, &extent).await?;
    add_hold(ledger, by, system, (extent, person.as_ref().map(held_selection)), (reason, review), false).await
}

/// Keeps the person's records, and withholds all of them but the masked facts until it is released like a hold.
pub async fn restrict(
    ledger: &Ledger,
    by: &Viewer,
    system: &str,
    person: PersonQuery,
    reason: &str,
    review: Timestamp,
) -> Result<u64, Error> {
    let head = permissions::governed(ledger, by, system).await?;
    let (extent, person) = on_record_in_any_log(ledger, by, &head, &Extent::Person(person)).await?;
    let selection = person.as_ref().map(KnownPerson::selection).unwrap_or_default();
    if selection.overlaps(&persons::own_selection(ledger, by, &head).await?) {
        return Err(Error::Forbidden("nobody restricts their own records; ask a colleague".into()));
    }
    let index = add_hold(ledger, by, system, (extent, Some(selection.clone())), (reason, review), true).await?;
    let request = request::open_request_of(ledger, RequestKind::Restriction, &head, &selection).await?;
    let outcome = format!(
        "The use of your records in {} is restricted. They are kept, and their content is shown to nobody.",
        head.title
    );
    request::add_outcome(ledger, by, request, outcome).await.map(|()| index)
}

async fn on_record_in_any_log(
    ledger: &Ledger,
    by: &Viewer,
    head: &Head,
    extent: &Extent,
) -> Result<(Extent, Option<KnownPerson>), Error> {
    let lineage = heads::of_system(ledger, head).await?;
    let mut found = Err(Error::no_system(&head.name));
    for log in lineage {
        found = found.or(access::counting_reader(ledger, by, &log.name).await?.extent_on_record(extent).await);
    }
    found
}

async fn add_hold(
    ledger: &Ledger,
    by: &Viewer,
    system: &str,
    (extent, person): (Extent, Option<Selection>),
    (reason, review): (&str, Timestamp),
    is_restriction: bool,
) -> Result<u64, Error> {
    let mut transaction = LogTransaction::begin(ledger, system).await?;
    let placed = transaction.log.recorded();
    let hold = Hold {
        extent,
        reason: stated(&transaction.redactor, "a reason", reason)?,
        by: name_of(by),
        placed,
        review: future(review, placed)?,
        released: None,
        id: Some(Hash(random()?)),
        person,
        is_restriction,
    };
    let index = transaction.deed(Kind::Hold, Change::Placed, by.actor(), &hold.deed(), None)?;
    transaction.save(index, &hold).await?;
    protect_hold(&mut transaction, &hold).await?;
    transaction.commit().await.map(|()| index)
}

/// Has each hold on a person cover all that is now linked to them, on record.
pub(crate) async fn extend_to_aliases(ledger: &Ledger, by: &Viewer) -> Result<(), Error> {
    let heads = heads::all_open(ledger).await?;
    for head in heads.into_values().flatten().filter(|head| !is_admin_log(&head.name)) {
        let holds = cases::load::<Hold>(ledger, head.id).await?;
        for (index, hold) in holds.into_iter().filter(|(_, hold)| hold.released.is_none()) {
            let Some(mut person) = person_at_start(&mut ledger.connection().await?, &hold).await? else { continue };
            person.add(marks::person_with(ledger, &head, person.identities.clone()).await?.selection());
            if hold.person.as_ref() != Some(&person) {
                extend_hold(ledger, by, &head, index, person).await?;
            }
        }
    }
    Ok(())
}

pub(crate) async fn extend_hold(
    ledger: &Ledger,
    by: &Viewer,
    head: &Head,
    index: u64,
    more: Selection,
) -> Result<(), Error> {
    let mut transaction = LogTransaction::begin(ledger, &head.name).await?;
    let mut hold = transaction.case::<Hold>(index).await?;
    let person = hold.person.get_or_insert_with(|| more.clone());
    person.add(more);
    let count = person.identities.len();
    let deed = format!("extended {} {index} to the aliases of its person, who now has {count} identities", hold.noun());
    transaction.deed(Kind::Hold, Change::Extended, by.actor(), &deed, Some(index))?;
    transaction.save(index, &hold).await?;
    protect_hold(&mut transaction, &hold).await?;
    transaction.commit().await
}

/// Keeps it until `next_review`, or with none releases it.
pub async fn review(
    ledger: &Ledger,
    by: &Viewer,
    system: &str,
    index: u64,
    next_review: Option<Timestamp>,
) -> Result<(), Error> {
    permissions::governed(ledger, by, system).await?;
    let mut transaction = LogTransaction::begin(ledger, system).await?;
    let mut hold = transaction.case::<Hold>(index).await?;
    let now = transaction.log.recorded();
    let (change, deed) = match next_review {
        _ if hold.released.is_some() => return Err(Error::Conflict("that hold has been released".into())),
        Some(review) => (
            Change::Reviewed,
            format!("kept {} {index}, to be reviewed by {}", hold.noun(), future(review, now)?.brief()),
        ),
        None => (Change::Released, format!("released {} {index}", hold.noun())),
    };
    hold.review = next_review.unwrap_or(hold.review);
    hold.released = next_review.is_none().then_some(now);
    transaction.deed(Kind::Hold, change, by.actor(), &deed, Some(index))?;
    transaction.save(index, &hold).await?;
    if hold.released.is_some() {
        protection::protect(ledger, &mut transaction.database, Measure::Release(hold.id())).await?;
    }
    transaction.commit().await
}

/// Unless another person has the subject, a hold also keeps it at any issuer that is yet to come.
pub(crate) fn held_selection(person: &KnownPerson) -> Selection {
    let label = person.label();
    let is_subject = person.identities.iter().any(|(subject, _)| *subject == label.subject);
    Selection { subject: (is_subject && !person.is_ambiguous).then_some(label.subject), ..person.selection() }
}

fn future(review: Timestamp, now: Timestamp) -> Result<Timestamp, Error> {
    (now < review).then_some(review).ok_or_else(|| Error::Invalid("the review date must lie in the future".into()))
}

/// Has the journal keep the hold, so that no restore takes it back.
async fn protect_hold(transaction: &mut LogTransaction, hold: &Hold) -> Result<(), Error> {
    let head = transaction.log.head().clone();
    let extent = match &hold.extent {
        Extent::Person(_) => {
            let person = hold.person.clone().unwrap_or_default();
            PointedExtent::Person(marks::marks_of(&transaction.ledger, &mut transaction.database, &person).await?)
        }
        Extent::Session(id) => PointedExtent::Session(first_records(&mut transaction.database, &head, id).await?),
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
    protection::protect(&transaction.ledger, &mut transaction.database, Measure::Hold(placed)).await
}

/// The session's first record in each log of the system.
async fn first_records(connection: &mut Connection, head: &Head, session: &str) -> Result<Vec<Pointer>, Error> {
    let mut pointers = Vec::new();
    for log in store::logs::of_system(connection, head).await? {
        // A session that another report gave it may not be in the restored database.
        let first = records::first_of_session(connection, log.id, session).await?;
        pointers.push(Pointer::to(&log, first.as_slice()));
    }
    Ok(pointers)
}
