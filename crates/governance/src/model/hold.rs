//! A legal hold or a restriction, and the records that it covers.

use serde::{Deserialize, Serialize};
use whosent_evidence::{Hash, Kind, Timestamp};
use whosent_log::{Case, Error, Ledger, cases, ingest::facts::session_tag};
use whosent_store as store;
use whosent_store::{Connection, Head, records::expiry::Coverage, search::Selection};

use super::extent::Extent;
use crate::persons;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Hold {
    pub extent: Extent,
    pub reason: String,
    pub by: String,
    pub placed: Timestamp,
    pub review: Timestamp,
    pub released: Option<Timestamp>,
    /// `None` if the first release placed it.
    #[serde(default)]
    pub(crate) id: Option<Hash>,
    /// Whom it covers, if it is on a person. It grows when an alias is linked, and never shrinks.
    #[serde(default)]
    pub(crate) person: Option<Selection>,
    /// Whether it also blocks the use of the records, as Article 18 of the GDPR has it.
    #[serde(default)]
    pub is_restriction: bool,
}

impl Case for Hold {
    const KIND: Kind = Kind::Hold;
}

impl Hold {
    pub fn is_overdue(&self, now: Timestamp) -> bool {
        self.released.is_none() && self.review <= now
    }

    pub(crate) fn noun(&self) -> &'static str {
        if self.is_restriction { "restriction" } else { "hold" }
    }

    pub(crate) fn deed(&self) -> String {
        let Self { extent, review, reason, .. } = self;
        format!("placed a {} on {extent}, to be reviewed by {}. Reason: {reason}", self.noun(), review.brief())
    }

    /// The id stays the same when a successor log takes the hold over.
    pub(crate) fn id(&self) -> Hash {
        self.id.unwrap_or_else(|| Hash::of(&[&self.placed.micros().to_be_bytes()]))
    }
}

/// Each hold in force, with its record and what it covers.
pub(crate) async fn in_force(
    ledger: &Ledger,
    connection: &mut Connection,
    head: &Head,
) -> Result<Vec<(u64, Coverage)>, Error> {
    let open = store::logs::open_log_of(connection, head.id).await?;
    let mut coverages = Vec::new();
    for (index, hold) in cases::all::<Hold>(ledger, connection, open).await? {
        if hold.released.is_none() {
            coverages.push((index, coverage_of(ledger, connection, head, &hold).await?));
        }
    }
    Ok(coverages)
}

/// Whom it covers today. It is nobody unless the hold is on a person.
pub(crate) async fn person_held(
    ledger: &Ledger,
    connection: &mut Connection,
    head: &Head,
    hold: &Hold,
) -> Result<Selection, Error> {
    let person = person_at_start(connection, hold).await?.unwrap_or_default();
    persons::brought_up_to_date(ledger, connection, head, person).await
}

/// Those of that log's system.
pub(crate) async fn restrictions_in_force(
    ledger: &Ledger,
    connection: &mut Connection,
    head: &Head,
) -> Result<Vec<Hold>, Error> {
    let open = store::logs::open_log_of(connection, head.id).await?;
    let holds = cases::all::<Hold>(ledger, connection, open).await?.into_iter().map(|(_, hold)| hold);
    Ok(holds.filter(|hold| hold.is_restriction && hold.released.is_none()).collect())
}

async fn coverage_of(
    ledger: &Ledger,
    connection: &mut Connection,
    head: &Head,
    hold: &Hold,
) -> Result<Coverage, Error> {
    Ok(match &hold.extent {
        Extent::Person(_) => Coverage::Person(person_held(ledger, connection, head, hold).await?),
        Extent::Period(period) => Coverage::Period(*period),
        Extent::Session(id) => Coverage::Session { id: id.clone(), tag: session_tag(id, ledger.keys()) },
    })
}

/// Whom it was placed on, and extended to since.
pub(crate) async fn person_at_start(connection: &mut Connection, hold: &Hold) -> Result<Option<Selection>, Error> {
    let (Extent::Person(query), None) = (&hold.extent, &hold.person) else { return Ok(hold.person.clone()) };
    // The first release stored a subject alone.
    let identities = store::aliases::of_subjects(connection, &[&query.subject]).await?.into_iter().flatten().collect();
    Ok(Some(Selection { subject: Some(query.subject.clone()), identities, ..Selection::default() }))
}
