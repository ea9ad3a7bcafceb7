//! A system's last days in a few figures, from the tallies.

use chrono::{NaiveTime, TimeDelta};
use strum::VariantArray;
use whosent_evidence::{Attribution, Period, Timestamp};
use whosent_log::Error;
use whosent_store::tallies::{Facet, Tallied, quarters_in};

use super::Reader;
use crate::{DAYS_OF_TREND, filter::Filter};

pub struct Activity {
    /// The actions of each of the last days, in UTC and the oldest first.
    pub by_day: Vec<u64>,
    /// How many of those name a person.
    pub traced: u64,
    /// When the newest action of all occurred, to a quarter of an hour.
    pub last_action: Option<Timestamp>,
}

impl Reader {
    pub async fn activity(&self) -> Result<Activity, Error> {
        let values = Attribution::VARIANTS.iter().map(ToString::to_string).collect();
        let actions = Tallied { facet: Facet::Attribution, values, only_actions: true };
        let today = Timestamp::from(self.ledger.now().utc().date_naive().and_time(NaiveTime::MIN).and_utc());
        let start = |days_ago: i64| Some(today.plus(TimeDelta::days(-days_ago)));
        let day = |ago: i64| quarters_in(Period { from: start(ago), to: start(ago - 1) });
        let days = Vec::from_iter((0..DAYS_OF_TREND as i64).rev().map(day));
        let mut counter = self.counter(&Filter::default()).await?;
        let counts = counter.counts_in(&actions, &days).await?;
        let traced = counts.iter().flatten().filter(|(grade, _)| *grade != <&str>::from(Attribution::None));
        Ok(Activity {
            traced: traced.map(|(_, count)| count).sum(),
            by_day: counts.iter().map(|day| day.values().sum()).collect(),
            last_action: counter.span(&actions).await?.map(|(_, last)| last),
        })
    }
}
