//! What the reply to a request says, and what is still to be done before it can be sent.

use whosent_evidence::Timestamp;
use whosent_identity::Viewer;
use whosent_log::{
    Error, Ledger,
    names::{is_address, is_bare_number},
};
use whosent_store::system_of;

use super::find;
use crate::{
    erasure::{self, candidates},
    inventory::{self, Inventory},
    model::request::{RequestKind, SubjectRequest},
    person_search::{self, FoundPerson},
    wording::in_records,
};

pub struct Reply {
    pub number: u64,
    pub request: SubjectRequest,
    pub made: Timestamp,
    /// Each log that has the person now, with what its system keeps.
    pub systems: Vec<(FoundPerson, Inventory)>,
    /// What staff have yet to do, as sentences. A reply with any is a draft.
    pub unsettled: Vec<String>,
}

pub async fn reply(ledger: &Ledger, by: &Viewer, number: u64) -> Result<Reply, Error> {
    let request = find(ledger, by, number).await?;
    let mut systems = Vec::new();
    for found in found_for(ledger, by, &request).await? {
        let inventory = inventory::of_system(ledger, by, &found.system).await?;
        systems.push((found, inventory));
    }
    Ok(Reply { number, made: ledger.now(), systems, unsettled: unsettled(ledger, by, &request).await?, request })
}

pub(super) async fn found_for(
    ledger: &Ledger,
    by: &Viewer,
    request: &SubjectRequest,
) -> Result<Vec<FoundPerson>, Error> {
    let Some(query) = &request.person else { return Ok(Vec::new()) };
    let mut found = person_search::find(ledger, by, query).await?;
    found.retain(|person| request.covers(&person.system));
    Ok(found)
}

pub(super) async fn unsettled(ledger: &Ledger, by: &Viewer, request: &SubjectRequest) -> Result<Vec<String>, Error> {
    if request.closed.is_some() {
        return Ok(Vec::new());
    }
    let found = found_for(ledger, by, request).await?;
    let mut open = Vec::new();
    open.extend(doubt_about(&found).map(Into::into));
    let has_outcome = request.events.iter().any(|event| event.is_outcome);
    match request.kind {
        RequestKind::Access if request.confirmed_by.is_none() => {
            open.push("Nobody has confirmed who made the request.".into())
        }
        RequestKind::Correction if !has_outcome && !found.is_empty() => {
            open.push("No record has been corrected yet.".into())
        }
        RequestKind::Restriction => {
            let unrestricted = found.iter().filter(|person| !person.is_restricted);
            open.extend(unrestricted.map(|person| format!("The person is yet to be restricted in {}.", person.system)));
        }
        RequestKind::Erasure => open.extend(unsettled_erasures(ledger, by, request, &found).await?),
        _ => {}
    }
    Ok(open)
}

async fn unsettled_erasures(
    ledger: &Ledger,
    by: &Viewer,
    request: &SubjectRequest,
    found: &[FoundPerson],
) -> Result<Vec<String>, Error> {
    let mut open = Vec::new();
    for person in found {
        let queue = erasure::queued(ledger, by, system_of(&person.system)).await?;
        if !queue.iter().any(|(_, queued)| queued.is_of(person)) {
            open.push(format!("The person is yet to be erased in {}.", person.system));
        }
    }
    for (system, erasure) in &request.erasures {
        let waiting =
            candidates::waiting(ledger, by, system).await?.into_iter().filter(|waiting| waiting.request == *erasure);
        open.extend(waiting.map(|waiting| {
            format!("The candidates in {} are yet to be reviewed: {}.", waiting.log, in_records(waiting.records))
        }));
    }
    Ok(open)
}

/// Why those may not all be one person, if there is a reason.
pub(super) fn doubt_about(found: &[FoundPerson]) -> Option<&'static str> {
    let pairs = || found.iter().enumerate().flat_map(|(at, one)| found[..at].iter().map(move |other| (one, other)));
    let may_differ = |(one, other): (&FoundPerson, &FoundPerson)| {
        let has_other_names = !one.names.is_empty() && !other.names.is_empty() && one.names.is_disjoint(&other.names);
        let shared = || one.identities.intersection(&other.identities);
        let is_certain = shared().any(|(subject, issuer)| issuer.is_some() || is_address(subject));
        system_of(&one.system) != system_of(&other.system)
            && !is_certain
            && (has_other_names || shared().all(is_bare_number))
    };
    if pairs().any(|(one, other)| one.system == other.system) {
        Some("Several people have this subject. Enter the request again with an issuer or a pseudonym.")
    } else {
        pairs()
            .any(may_differ)
            .then_some("This id may be another person's in each system. Enter the request again for one system.")
    }
}
