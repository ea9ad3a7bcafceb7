//! Finds a person across systems and aliases, and restricts or erases them.

use leptos::server;
use serde::{Deserialize, Serialize};
use whosent_analysis::figures::Identity;
use whosent_evidence::{Period, Timestamp};
#[cfg(feature = "ssr")]
use whosent_governance::holds;
#[cfg(feature = "ssr")]
use whosent_governance::person_search;

use crate::Problem;
#[cfg(feature = "ssr")]
use crate::{
    server::{filled, respond},
    words::counted,
};

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Search {
    pub found: Vec<PersonMatch>,
    /// Other subjects that may be meant.
    pub similar: Vec<String>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct PersonMatch {
    pub system: String,
    /// What finds this person alone.
    pub chosen: Identity,
    pub names: Vec<String>,
    pub identities: Vec<Identity>,
    pub pseudonyms: Vec<String>,
    pub records: u64,
    pub period: Period,
    pub is_restricted: bool,
    /// Newest first, each with its record and in words.
    pub looks: Vec<(Timestamp, u64, String)>,
}

#[server(endpoint = "find-person")]
pub async fn find_person(subject: Option<String>, issuer: Option<String>) -> Result<Search, Problem> {
    respond(|request| async move {
        let ledger = request.ledger();
        let by = request.viewer().await?;
        let query =
            whosent_governance::PersonQuery { subject: filled(subject).unwrap_or_default(), issuer: filled(issuer) };
        let found = person_search::find(ledger, &by, &query).await?.into_iter().map(PersonMatch::of).collect();
        Ok(Search { found, similar: Vec::from_iter(person_search::similar_to(ledger, &by, &query.subject).await?) })
    })
    .await
}

#[server(endpoint = "restrict")]
pub async fn restrict(
    system: String,
    subject: String,
    issuer: Option<String>,
    reason: Option<String>,
    review: Option<String>,
) -> Result<(), Problem> {
    respond(|request| async move {
        let by = request.viewer().await?;
        let person = whosent_governance::PersonQuery { subject, issuer: filled(issuer) };
        let review = whosent_governance::parse_time(&review.unwrap_or_default(), request.zone())?;
        let system = whosent_log::system_of(&system);
        Ok(holds::restrict(request.ledger(), &by, system, person, &reason.unwrap_or_default(), review)
            .await
            .map(drop)?)
    })
    .await
}

#[cfg(feature = "ssr")]
impl PersonMatch {
    fn of(person: whosent_governance::FoundPerson) -> Self {
        let lookups =
            person.lookups.iter().map(|lookup| (lookup.time, lookup.index, format!("{}.", lookup.purpose.meaning())));
        let openings = person.openings.iter().map(|read| {
            let reason = crate::words::sentence(&read.reason);
            (read.time, read.request, format!("The detail of {} was read. {reason}", counted(read.records, "record")))
        });
        let mut looks: Vec<_> = lookups.chain(openings).collect();
        looks.sort_by(|one, other| other.cmp(one));
        Self {
            system: person.system,
            chosen: (person.query.subject, person.query.issuer),
            names: Vec::from_iter(person.names),
            identities: Vec::from_iter(person.identities),
            pseudonyms: Vec::from_iter(person.pseudonyms),
            records: person.records,
            period: person.period,
            is_restricted: person.is_restricted,
            looks,
        }
    }
}
