//! Counts of actions. Each is the length of a list that the same filter gives.

use std::{cmp::Reverse, collections::BTreeMap, str::FromStr};

use chrono_tz::Tz;
use strum::VariantArray;
use whosent_evidence::{Attribution, Authorisation, Gap, Kind, Outcome, Period};
use whosent_log::Error;
use whosent_store::{
    records::{self, counts::Party},
    tallies::{Counter, Counts, Facet, Tallied, quarters_in},
};

use super::{
    Reader,
    series::{Bucket, Step},
};
use crate::{filter::Filter, read::series};

const TOOLS_LISTED: usize = 8;

#[derive(Debug, Default)]
pub struct Overview {
    pub records: u64,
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
        let mut counter = self.counter(filter).await?;
        let of_actions = |facet| Tallied { facet, values: Vec::new(), only_actions: true };
        let of_records = |facet| Tallied { only_actions: false, ..of_actions(facet) };
        // An action whose facts are gone has no grade, least of all that of having no person.
        let graded = Tallied {
            values: Attribution::VARIANTS.iter().map(ToString::to_string).collect(),
            ..of_actions(Facet::Attribution)
        };
        let (step, mut series) =
            counter.span(&graded).await?.map(|(first, last)| series::buckets(first, last, zone)).unwrap_or_default();
        let runs: Vec<_> =
            series.iter().map(|bucket| quarters_in(Period { from: Some(bucket.from), to: Some(bucket.to) })).collect();
        for (bucket, counts) in series.iter_mut().zip(counter.counts_in(&graded, &runs).await?) {
            bucket.by_attribution = parsed(counts);
            bucket.cut_to(filter.period);
        }
        let only =
            |words: &[&str], all: Tallied| Tallied { values: words.iter().map(|&word| word.into()).collect(), ..all };

        let unauthorised = counter
            .counts_in(&only(&[Authorisation::Unauthorised.into()], of_actions(Facet::Authorisation)), &runs)
            .await?;
        let denied = counter.counts_in(&only(&[Outcome::Denied.into()], of_actions(Facet::Outcome)), &runs).await?;
        let overrides = counter
            .counts_in(&only(&[Kind::Override.as_str(), Kind::Stop.as_str()], of_records(Facet::Kind)), &runs)
            .await?;
        for (bucket, ((unauthorised, denied), overrides)) in
            series.iter_mut().zip(unauthorised.into_iter().zip(denied).zip(overrides))
        {
            (bucket.unauthorised, bucket.denied, bucket.overrides) =
                (unauthorised.values().sum(), denied.values().sum(), overrides.values().sum());
        }
        let mut tools = Vec::from_iter(counter.counts(&of_actions(Facet::Tool)).await?);
        tools.sort_by_key(|&(_, count)| Reverse(count));
        tools.truncate(TOOLS_LISTED);
        let mut unsuccessful = counter.counts(&of_actions(Facet::Outcome)).await?;
        unsuccessful.retain(|outcome, _| Outcome::is_unsuccessful(outcome));
        let kinds = counter.counts(&of_records(Facet::Kind)).await?;
        Ok(Overview {
            records: kinds.values().sum(),
            actions: Kind::ACTIONS.iter().filter_map(|kind| kinds.get(kind.as_str())).sum(),
            by_attribution: parsed(counter.counts(&graded).await?),
            by_authorisation: parsed(counter.counts(&of_actions(Facet::Authorisation)).await?),
            gaps: parsed(counter.counts(&of_records(Facet::Gap)).await?),
            unsuccessful,
            tools,
            step,
            series,
        })
    }

    /// The counts of actions by the person's subject, and by the agent that acted.
    pub async fn parties(&self, filter: &Filter) -> Result<[BTreeMap<String, u64>; 2], Error> {
        let actions = Filter { kinds: Kind::ACTIONS.into(), ..filter.clone() };
        let query = self.query(&actions).await?;
        let parties = records::counts::parties(&mut self.ledger.connection().await?, &query).await?;
        let mut by_subject = BTreeMap::<String, u64>::new();
        let mut by_agent = BTreeMap::<String, u64>::new();
        for Party { subject, agent, count } in parties {
            if let Some(subject) = subject.filter(|subject| !self.withheld.hides_subject(subject)) {
                *by_subject.entry(subject).or_default() += count;
            }
            if let Some(agent) = agent {
                *by_agent.entry(agent).or_default() += count;
            }
        }
        Ok([by_subject, by_agent])
    }

    /// `None` if it would take reading more than `most` records.
    pub async fn count_within(&self, filter: &Filter, most: u64) -> Result<Option<u64>, Error> {
        let is_scan = filter.tallied_alone(false).is_none() && !filter.is_narrow();
        // Words are counted by reading each match.
        if filter.words.is_some() {
            return Ok(None);
        }
        if is_scan && self.count(&Filter { period: filter.period, ..Filter::default() }).await? > most {
            return Ok(None);
        }
        self.count(filter).await.map(Some)
    }

    pub async fn count(&self, filter: &Filter) -> Result<u64, Error> {
        if let Some(what) = filter.tallied_alone(self.follows_aliases(filter).await?) {
            let mut counter = self.counter(&Filter { period: filter.period, ..Filter::default() }).await?;
            return Ok(counter.counts(&what).await?.values().sum());
        }
        let query = self.query(filter).await?;
        Ok(records::counts::total(&mut self.ledger.connection().await?, &query).await?)
    }

    pub(crate) async fn counter(&self, filter: &Filter) -> Result<Counter, Error> {
        Ok(Counter::open(self.ledger.database(), &self.query(filter).await?).await?)
    }
}

fn parsed<T: FromStr + Ord>(counts: Counts) -> BTreeMap<T, u64> {
    counts.into_iter().filter_map(|(word, count)| Some((word.parse().ok()?, count))).collect()
}
