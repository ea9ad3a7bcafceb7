//! Counts of actions. Each is the length of a list that the same filter gives.

use std::collections::BTreeMap;

use chrono_tz::Tz;
use sqlx::{Row, any::AnyRow};
use whosent_evidence::{Attribution, Authorisation, Kind, Outcome, Period, Timestamp, opacity::Gap};

use super::{
    Reader,
    series::{self, Bucket, Step, Tally},
};
use crate::{
    Error, Filter,
    store::{
        Sql,
        records::{GAP, OUTCOME, agents_of, index_of},
        sql,
    },
};

/// Every zone's hours start on a quarter of an hour, so counts by quarter can be summed for any of them.
const QUARTER_HOUR_MICROS: i64 = 15 * 60 * 1_000_000;
const TOOLS_LISTED: u64 = 8;

#[derive(Debug, Default)]
pub struct Overview {
    pub actions: u64,
    pub by_attribution: BTreeMap<Attribution, u64>,
    pub by_authorisation: BTreeMap<Authorisation, u64>,
    /// By outcome, for those that are not a success.
    pub unsuccessful: BTreeMap<String, u64>,
    /// The most used, with their counts.
    pub tools: Vec<(String, u64)>,
    /// Of all records, not only of actions.
    pub gaps: BTreeMap<Gap, u64>,
    pub step: Step,
    pub series: Vec<Bucket>,
}

impl Reader {
    pub async fn overview(&self, period: Period, zone: Tz) -> Result<Overview, Error> {
        self.overview_of(&Filter { period, ..Filter::default() }, zone).await
    }

    pub async fn overview_of(&self, filter: &Filter, zone: Tz) -> Result<Overview, Error> {
        let (actions, period) = (Filter { kinds: Kind::ACTIONS.into(), ..filter.clone() }, filter.period);
        // Division rounds towards zero, so the quarters are counted from the earliest time that there can be.
        let select = sql!(
            "SELECT (occurred - ?) / ? AS quarter, attribution, authorisation, ",
            Timestamp::MIN,
            QUARTER_HOUR_MICROS
        );
        let select = select.then(sql!(OUTCOME)).then(sql!(" AS ending"));
        let mut overview = Overview::default();
        let mut tallies = Vec::new();
        for row in self.grouped(select, &actions, sql!(" GROUP BY 1, 2, 3, 4")).await? {
            let count = index_of(&row, "count")?;
            let word = |column: &str| row.try_get::<Option<String>, _>(column).map(Option::unwrap_or_default);
            overview.actions += count;
            // An action whose facts are gone has no grade, least of all that of having no person.
            let Ok(attribution) = word("attribution")?.parse::<Attribution>() else { continue };
            let outcome = word("ending")?;
            *overview.by_attribution.entry(attribution).or_default() += count;
            *overview
                .by_authorisation
                .entry(word("authorisation")?.parse().unwrap_or(Authorisation::Unknown))
                .or_default() += count;
            if Outcome::is_unsuccessful(&outcome) {
                *overview.unsuccessful.entry(outcome).or_default() += count;
            }
            let since_earliest = row.try_get::<i64, _>("quarter")?.saturating_mul(QUARTER_HOUR_MICROS);
            let time = Timestamp::from_micros(since_earliest.saturating_add(Timestamp::MIN.micros()));
            tallies.push(Tally { time, attribution, count });
        }
        (overview.step, overview.series) = series::buckets(tallies, period, zone);
        let most_used = sql!(" AND tool IS NOT NULL GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT ?", TOOLS_LISTED);
        for row in self.grouped(sql!("SELECT tool"), &actions, most_used).await? {
            overview.tools.push((row.try_get("tool")?, index_of(&row, "count")?));
        }
        for row in self.grouped(sql!("SELECT ").then(sql!(GAP)), filter, sql!(" GROUP BY 1")).await? {
            let gap = row.try_get::<Option<&str>, _>(0)?.and_then(|word| word.parse().ok());
            overview.gaps.extend(gap.zip(Some(index_of(&row, "count")?)));
        }
        Ok(overview)
    }

    /// The counts of actions by the person's subject, and by the agent that acted.
    pub async fn parties(&self, filter: &Filter) -> Result<[BTreeMap<String, u64>; 2], Error> {
        let actions = Filter { kinds: Kind::ACTIONS.into(), ..filter.clone() };
        let mut counts = <[BTreeMap<String, u64>; 2]>::default();
        for row in self.grouped(sql!("SELECT subject, agents"), &actions, sql!(" GROUP BY 1, 2")).await? {
            let agent = row.try_get::<Option<&str>, _>("agents")?.and_then(|chain| agents_of(chain).last());
            for (counts, name) in counts.iter_mut().zip([row.try_get("subject")?, agent]) {
                if let Some(name) = name {
                    *counts.entry(name.into()).or_default() += index_of(&row, "count")?;
                }
            }
        }
        Ok(counts)
    }

    pub async fn count(&self, filter: &Filter) -> Result<u64, Error> {
        let rows = self.grouped(sql!("SELECT 1"), filter, sql!("")).await?;
        rows.first().map_or(Ok(0), |row| index_of(row, "count"))
    }

    async fn grouped(&self, select: Sql, filter: &Filter, rest: Sql) -> Result<Vec<AnyRow>, Error> {
        let counted = select.then(sql!(", COUNT(*) AS count FROM records WHERE log = ? ", self.head.id));
        counted.then(self.matching(filter).await?).then(rest).rows(&mut *self.ledger.0.database.read().await?).await
    }
}
