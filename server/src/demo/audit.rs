//! The demo's auditor has sampled the last month of lending, and begun a report on it.

use anyhow::Result;
use chrono::{DateTime, NaiveTime, TimeDelta, Utc};
use whosent_evidence::Period;
use whosent_governance::{ReportStep, read::access, reports, reviews};
use whosent_log::Ledger;
use whosent_service::hand_in::prepare_report;

use super::{company::LENDING, privacy::staff};

const SAMPLE: usize = 3;
const SCOPE: &str = "The loan system's log of the last thirty days. The credit bureau's own logs were not examined.";

pub async fn play(ledger: &Ledger, now: DateTime<Utc>) -> Result<()> {
    let auditor = staff(ledger, "auditor").await?;
    let today = now.date_naive().and_time(NaiveTime::MIN).and_utc();
    let period = Period { from: Some((today - TimeDelta::days(30)).into()), to: Some(now.into()) };
    let reader = access::reader(ledger, &auditor, LENDING.name).await?;
    let draw = reader.record_sample(period, SAMPLE, reader.head().checkpoint.size, "heron").await?;
    for &index in draw.actions.iter().take(SAMPLE - 1) {
        reviews::add(ledger, &auditor, LENDING.name, index, "It agrees with the loan platform's own file").await?;
    }
    let reader = access::reader(ledger, &auditor, LENDING.name).await?;
    let report = prepare_report(&reader, period, chrono_tz::UTC, Default::default()).await?;
    Ok(reports::change(&reader, report, ReportStep::Scope(SCOPE.into())).await?)
}
