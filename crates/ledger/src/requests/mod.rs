//! The register of data subject requests. It is kept in `_admin`, whose records of it never say who asked.

mod copy;
mod correction;
mod reply;
mod steps;

use chrono::{Months, TimeDelta};
pub use copy::{CopiedRecord, PersonCopy};
pub use reply::Reply;
use serde::{Deserialize, Serialize};
pub use steps::RequestStep;
use strum::{Display, EnumString, VariantArray};
use whosent_evidence::{Kind, Timestamp};

use crate::{
    ADMIN_LOG, Error, Head, Ledger, PersonQuery, Role, Viewer,
    admin::checked_subject,
    persons::{Selection, Sought},
    privacy::{name_of, needs},
    writing::{Case, Writing},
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

    fn covers(&self, system: &str) -> bool {
        self.systems.as_ref().is_none_or(|systems| systems.iter().any(|own| own == crate::system_of(system)))
    }

    fn is_handled_by(&self, viewer: &Viewer) -> bool {
        self.systems
            .as_ref()
            .map_or(viewer.links_identities(), |systems| systems.iter().all(|system| viewer.governs(system)))
    }
}

impl Ledger {
    /// Those whose systems the viewer all governs. Newest first, each with its number.
    pub async fn subject_requests(&self, by: &Viewer) -> Result<Vec<(u64, SubjectRequest)>, Error> {
        if !by.is_operator() && !by.holds(Role::Compliance) {
            return Err(needs(Role::Compliance));
        }
        let mut all = self.all_requests().await?;
        all.retain(|(_, request)| request.is_handled_by(by));
        Ok(all)
    }

    pub async fn subject_request(&self, by: &Viewer, number: u64) -> Result<SubjectRequest, Error> {
        let found = self.subject_requests(by).await?.into_iter().find(|(own, _)| *own == number);
        found
            .map(|(_, request)| request)
            .ok_or_else(|| Error::NotFound(format!("there is no data subject request {number}")))
    }

    /// Returns its number, which is the index of its record. The person need not be on record.
    pub async fn register_request(&self, by: &Viewer, new: NewRequest) -> Result<u64, Error> {
        let open_logs = self.governed_logs(by).await?.into_iter().filter(|log| !log.is_closed());
        let systems = match &new.system {
            Some(system) => Some(vec![self.governed(by, crate::system_of(system)).await?.name]),
            None => (!by.links_identities()).then(|| open_logs.map(|log| log.name).collect::<Vec<_>>()),
        };
        if systems.as_ref().is_some_and(Vec::is_empty) {
            return Err(needs(Role::Compliance));
        }
        // The day can have begun already where the person is.
        if new.received > self.now().plus(TimeDelta::days(1)) {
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
            self.require_handler(&request, &request.owner).await?;
        }
        let mut writing = Writing::begin(self, ADMIN_LOG).await?;
        let deed = format!(
            "registered a data subject's request for {}, received on {}",
            request.kind,
            request.received.utc().date_naive()
        );
        let number = writing.deed((Kind::SubjectRequest, "registered"), by, &deed, None)?;
        writing.save(number, &request).await?;
        writing.commit().await.map(|()| number)
    }

    /// The oldest open request of that kind by one of those persons.
    pub(crate) async fn open_request_of(
        &self,
        kind: RequestKind,
        log: &Head,
        persons: &Selection,
    ) -> Result<Option<u64>, Error> {
        for (number, request) in self.all_requests().await?.into_iter().rev() {
            let is_relevant = request.kind == kind && request.closed.is_none() && request.covers(&log.name);
            let Some(query) = request.person.filter(|_| is_relevant) else { continue };
            let people = self.identify(&mut *self.0.database.read().await?, log, &query, Sought::Anyone).await?;
            if people.iter().any(|person| person.selection().overlaps(persons)) {
                return Ok(Some(number));
            }
        }
        Ok(None)
    }

    /// Those that go on naming their person after an erasure. A request to erase forgets them when it is closed.
    pub(crate) async fn other_requests_of(&self, is_them: impl Fn(&str) -> bool) -> Result<Vec<u64>, Error> {
        let names_them = |request: &SubjectRequest| {
            (request.kind != RequestKind::Erasure || request.refusal.is_some())
                && request.person.as_ref().is_some_and(|person| is_them(&person.subject))
        };
        Ok(self
            .all_requests()
            .await?
            .into_iter()
            .rev()
            .filter(|(_, request)| names_them(request))
            .map(|(number, _)| number)
            .collect())
    }

    /// Adds to the request, if there is one, a sentence for its reply.
    pub(crate) async fn add_outcome(&self, by: &Viewer, number: Option<u64>, text: String) -> Result<(), Error> {
        self.add_erasure(by, number, text, None).await
    }

    /// Likewise, and links the erasure that the sentence tells of.
    pub(crate) async fn add_erasure(
        &self,
        by: &Viewer,
        number: Option<u64>,
        text: String,
        erasure: Option<(String, u64)>,
    ) -> Result<(), Error> {
        let Some(number) = number else { return Ok(()) };
        let mut writing = Writing::begin(self, ADMIN_LOG).await?;
        // A loss in `_admin` can have taken the request.
        let Some((_, mut request)) =
            writing.cases::<SubjectRequest>().await?.into_iter().find(|(own, _)| *own == number)
        else {
            return Ok(());
        };
        let name = by.name().map_or_else(|| if by.is_operator() { name_of(by) } else { "Whosent".into() }, Into::into);
        request.events.push(RequestEvent { time: writing.log.recorded(), by: name, text, is_outcome: true });
        let erasure = erasure.filter(|erasure| !request.erasures.contains(erasure));
        request.erasures.extend(erasure);
        writing.deed(
            (Kind::SubjectRequest, "acted"),
            by,
            &format!("acted on data subject request {number}"),
            Some(number),
        )?;
        writing.save(number, &request).await?;
        writing.commit().await
    }

    async fn all_requests(&self) -> Result<Vec<(u64, SubjectRequest)>, Error> {
        let mut connection = self.0.database.read().await?;
        let admin = Head::named(&mut connection, ADMIN_LOG).await?;
        self.cases(&mut connection, admin.id).await
    }
}

fn end_of_term(months: Months, start: Timestamp) -> Timestamp {
    let last_day = start.utc().date_naive().checked_add_months(months);
    last_day.and_then(|day| day.and_hms_opt(23, 59, 59)).map_or(Timestamp::MAX, |end| end.and_utc().into())
}
