//! A data subject request, and how other work notes what it did for one.

use chrono::Months;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantArray};
use whosent_analysis::Change;
use whosent_evidence::{Kind, Timestamp};
use whosent_identity::Viewer;
use whosent_log::{ADMIN_LOG, Case, Error, Ledger, LogTransaction, cases};
use whosent_store as store;
use whosent_store::{Head, search::Selection, system_of};

use crate::{
    permissions::name_of,
    persons::{self, PersonQuery, identify::Sought},
};

/// Article 12(3) of the GDPR gives one month, and two more if the person is told within the first.
const TIME_TO_ANSWER: Months = Months::new(1);
const EXTENDED_TIME: Months = Months::new(3);

#[derive(Clone, Copy, Debug, PartialEq, Display, EnumString, VariantArray, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum RequestKind {
    Access,
    Erasure,
    Correction,
    Restriction,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SubjectRequest {
    pub kind: RequestKind,
    /// `None` once a request to erase is closed.
    pub person: Option<PersonQuery>,
    /// Those that it covers. `None` stands for every system.
    pub systems: Option<Vec<String>>,
    pub received: Timestamp,
    pub entered_by: String,
    pub owner: String,
    /// Why the time to answer was extended.
    pub extension: Option<String>,
    /// Who confirmed that the request comes from that person.
    pub confirmed_by: Option<String>,
    pub refusal: Option<String>,
    pub closed: Option<Timestamp>,
    /// The oldest first.
    pub events: Vec<RequestEvent>,
    /// The erasures that answer it, each as a system and the record of its request there.
    pub erasures: Vec<(String, u64)>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RequestEvent {
    pub time: Timestamp,
    pub by: String,
    pub text: String,
    /// Whether it tells what was done for the person, and so stands in the reply.
    pub is_outcome: bool,
}

impl Case for SubjectRequest {
    const KIND: Kind = Kind::SubjectRequest;
}

impl RequestKind {
    /// Of the GDPR.
    pub fn article(self) -> u8 {
        match self {
            Self::Access => 15,
            Self::Correction => 16,
            Self::Erasure => 17,
            Self::Restriction => 18,
        }
    }
}

impl SubjectRequest {
    /// The last moment to answer: the end of the same day of a later month, or of that month's last day.
    pub fn due(&self) -> Timestamp {
        end_of_term(if self.extension.is_some() { EXTENDED_TIME } else { TIME_TO_ANSWER }, self.received)
    }

    pub fn is_overdue(&self, now: Timestamp) -> bool {
        self.closed.is_none() && self.due() < now
    }

    pub(crate) fn covers(&self, system: &str) -> bool {
        self.systems.as_ref().is_none_or(|systems| systems.iter().any(|own| own == system_of(system)))
    }

    pub(crate) fn is_handled_by(&self, viewer: &Viewer) -> bool {
        self.systems
            .as_ref()
            .map_or(viewer.links_identities(), |systems| systems.iter().all(|system| viewer.governs(system)))
    }
}

/// The oldest open request of that kind by one of those persons.
pub(crate) async fn open_request_of(
    ledger: &Ledger,
    kind: RequestKind,
    log: &Head,
    persons: &Selection,
) -> Result<Option<u64>, Error> {
    for (number, request) in all(ledger).await?.into_iter().rev() {
        let is_relevant = request.kind == kind && request.closed.is_none() && request.covers(&log.name);
        let Some(query) = request.person.filter(|_| is_relevant) else { continue };
        let people = persons::identify(ledger, &mut ledger.connection().await?, log, &query, Sought::Anyone).await?;
        if people.iter().any(|person| person.selection().overlaps(persons)) {
            return Ok(Some(number));
        }
    }
    Ok(None)
}

/// Those that go on naming their person after an erasure. A request to erase forgets them when it is closed.
pub(crate) async fn other_requests_of(ledger: &Ledger, is_them: impl Fn(&str) -> bool) -> Result<Vec<u64>, Error> {
    let names_them = |request: &SubjectRequest| {
        (request.kind != RequestKind::Erasure || request.refusal.is_some())
            && request.person.as_ref().is_some_and(|person| is_them(&person.subject))
    };
    Ok(all(ledger)
        .await?
        .into_iter()
        .rev()
        .filter(|(_, request)| names_them(request))
        .map(|(number, _)| number)
        .collect())
}

/// Adds to the request, if there is one, a sentence for its reply.
pub(crate) async fn add_outcome(ledger: &Ledger, by: &Viewer, number: Option<u64>, text: String) -> Result<(), Error> {
    add_erasure(ledger, by, number, text, None).await
}

/// Likewise, and links the erasure that the sentence tells of.
pub(crate) async fn add_erasure(
    ledger: &Ledger,
    by: &Viewer,
    number: Option<u64>,
    text: String,
    erasure: Option<(String, u64)>,
) -> Result<(), Error> {
    let Some(number) = number else { return Ok(()) };
    let mut transaction = LogTransaction::begin(ledger, ADMIN_LOG).await?;
    // A loss in `_admin` can have taken the request.
    let Some((_, mut request)) =
        transaction.cases::<SubjectRequest>().await?.into_iter().find(|(own, _)| *own == number)
    else {
        return Ok(());
    };
    let name = by.name().map_or_else(|| if by.is_operator() { name_of(by) } else { "Whosent".into() }, Into::into);
    request.events.push(RequestEvent { time: transaction.log.recorded(), by: name, text, is_outcome: true });
    let erasure = erasure.filter(|erasure| !request.erasures.contains(erasure));
    request.erasures.extend(erasure);
    transaction.deed(
        Kind::SubjectRequest,
        Change::Acted,
        by.actor(),
        &format!("acted on data subject request {number}"),
        Some(number),
    )?;
    transaction.save(number, &request).await?;
    transaction.commit().await
}

pub(crate) async fn all(ledger: &Ledger) -> Result<Vec<(u64, SubjectRequest)>, Error> {
    let mut connection = ledger.connection().await?;
    let admin = store::logs::named(&mut connection, ADMIN_LOG).await?;
    cases::all(ledger, &mut connection, admin.id).await
}

fn end_of_term(months: Months, start: Timestamp) -> Timestamp {
    let last_day = start.utc().date_naive().checked_add_months(months);
    last_day.and_then(|day| day.and_hms_opt(23, 59, 59)).map_or(Timestamp::MAX, |end| end.and_utc().into())
}
