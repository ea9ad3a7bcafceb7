//! A report that Whosent prepares for each month or quarter, for people to conclude and sign.

use chrono::{Datelike, Months, TimeDelta};
use chrono_tz::Tz;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString};
use whosent_analysis::Change;
use whosent_evidence::{Kind, Period, Timestamp};
use whosent_identity::Viewer;
use whosent_log::{Case, Error, Ledger, LogTransaction, cases, heads};
use whosent_store::Head;

use crate::{
    permissions,
    read::{Reader, access},
    time::{parse_zone, start_of_day},
};

/// So that the period's last records have arrived.
const GRACE: TimeDelta = TimeDelta::hours(1);

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, Display, EnumString)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
pub enum Cadence {
    Month,
    Quarter,
    Never,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Schedule {
    pub cadence: Cadence,
    pub zone: String,
    pub language: String,
    /// That of the next report. `None` if there is to be none.
    pub next: Option<Period>,
}

pub struct DueReport {
    pub reader: Reader,
    pub period: Period,
    pub schedule: Schedule,
}

impl Case for Schedule {
    const KIND: Kind = Kind::ReportSchedule;
}

impl Cadence {
    fn period_around(self, time: Timestamp, zone: Tz) -> Option<Period> {
        let months = match self {
            Self::Month => 1,
            Self::Quarter => 3,
            Self::Never => return None,
        };
        let day = time.utc().with_timezone(&zone).date_naive();
        let first = day.with_day(1)?.with_month0(day.month0() / months * months)?;
        let [from, to] = [first, first.checked_add_months(Months::new(months))?].map(|day| start_of_day(day, zone));
        Some(Period { from, to })
    }
}

/// The first report is of the month or quarter that is running.
pub async fn set_schedule(
    ledger: &Ledger,
    by: &Viewer,
    system: &str,
    cadence: Cadence,
    zone: Tz,
    language: &str,
) -> Result<(), Error> {
    permissions::governed(ledger, by, system).await?;
    let mut transaction = LogTransaction::begin(ledger, system).await?;
    let next = cadence.period_around(transaction.log.recorded(), zone);
    let deed = match cadence {
        Cadence::Never => "ended the schedule of reports".into(),
        _ => format!("scheduled a report for each {cadence}, in the zone {zone} and the language {language}"),
    };
    let index = transaction.deed(Kind::ReportSchedule, Change::Set, by.actor(), &deed, None)?;
    transaction.save(index, &Schedule { cadence, zone: zone.to_string(), language: language.into(), next }).await?;
    transaction.commit().await
}

/// One for each system that has one due. A system that cannot be read is an error of its own.
pub async fn due(ledger: &Ledger) -> Result<Vec<Result<DueReport, Error>>, Error> {
    let heads = heads::all_open(ledger).await?;
    let mut due = Vec::new();
    for head in heads.into_values().flatten() {
        due.extend(due_report(ledger, head).await.transpose());
    }
    Ok(due)
}

async fn due_report(ledger: &Ledger, head: Head) -> Result<Option<DueReport>, Error> {
    let Some(schedule) = schedule_of(ledger, &head).await? else { return Ok(None) };
    let Some(period) = schedule.next.filter(|period| period.has_ended_at(ledger.now().plus(-GRACE))) else {
        return Ok(None);
    };
    Ok(Some(DueReport { reader: access::scheduled_reader(ledger, head).await?, period, schedule }))
}

async fn schedule_of(ledger: &Ledger, head: &Head) -> Result<Option<Schedule>, Error> {
    let all = cases::load::<Schedule>(ledger, head.id).await?;
    Ok(all.into_iter().next().map(|(_, schedule)| schedule))
}

pub async fn current_schedule(reader: &Reader) -> Result<Option<Schedule>, Error> {
    schedule_of(reader.ledger(), reader.head()).await
}

/// Of several servers, only the first prepares a period's report.
pub(super) async fn advance_schedule(transaction: &mut LogTransaction, done: Period) -> Result<(), Error> {
    let newest = transaction.cases::<Schedule>().await?.into_iter().next();
    let Some(((index, mut schedule), end)) = newest.filter(|(_, schedule)| schedule.next == Some(done)).zip(done.to)
    else {
        return Err(Error::Conflict("that report is no longer due".into()));
    };
    schedule.next = schedule.cadence.period_around(end, parse_zone(&schedule.zone)?);
    transaction.save(index, &schedule).await
}
