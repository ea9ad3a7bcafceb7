//! Compares what a source says that it sent with what the log holds from it.

pub(crate) mod claim;

use std::collections::{BTreeMap, BTreeSet, HashMap};

use chrono::NaiveDate;
use chrono_tz::Tz;
use claim::Claim;
use roaring::RoaringTreemap;
use whosent_evidence::{Hash, Period};
use whosent_log::Error;
use whosent_store as store;
use whosent_store::records::{self, lists::SentEvent};

use super::{Need, Reader, bundle::LINES_PER_QUERY, reporting::Reporting};
use crate::{filter::Filter, time::start_of_day, wording::in_records};

#[derive(Debug, Default, PartialEq)]
pub struct Reconciled {
    /// How many records the log holds from the source in the period.
    pub records: u64,
    /// The ids that only the source has.
    pub not_recorded: Vec<String>,
    /// The records whose ids the source lacks, each with its id.
    pub not_at_source: Vec<(u64, String)>,
    /// How many records came with no id to compare.
    pub without_id: u64,
    /// How many of the ids belong to records of another time, or to records whose facts are gone.
    pub elsewhere: u64,
    pub days: Vec<DayDifference>,
}

#[derive(Debug, PartialEq)]
pub struct DayDifference {
    pub day: NaiveDate,
    pub at_source: u64,
    pub recorded: u64,
}

impl Reconciled {
    pub fn agrees(&self) -> bool {
        self.not_recorded.is_empty() && self.not_at_source.is_empty() && self.days.is_empty()
    }

    /// A sentence for each count.
    pub fn in_words(&self) -> Vec<String> {
        let counts = [
            (self.not_recorded.len() as u64, "Ids that are missing in the log"),
            (self.not_at_source.len() as u64, "Records that are missing in the list"),
            (self.days.len() as u64, "Days whose counts differ"),
            (self.elsewhere, "Ids that the log has at another time, or whose facts are gone"),
            (self.without_id, "Records that came with no id to compare"),
        ];
        let others =
            counts.into_iter().filter(|&(count, _)| count > 0).map(|(count, what)| format!("{what}: {count}."));
        [format!("The log has {} from this source in the period.", in_records(self.records))]
            .into_iter()
            .chain(others)
            .collect()
    }
}

impl Reader {
    /// With daily counts, an open end of the period is the first or the last day that they give.
    pub async fn reconcile(&self, source: &str, period: Period, zone: Tz, claim: &Claim) -> Result<Reconciled, Error> {
        self.require_source(source).await?;
        let reporting = |period| self.reporting(Filter { period, ..Filter::default() });
        match claim {
            Claim::Ids(ids) => reporting(period)?.compare_ids(source, ids).await,
            Claim::DailyCounts(counts) => {
                let midnight = |day: NaiveDate| start_of_day(day, zone);
                let from = period.from.or_else(|| midnight(*counts.first_key_value()?.0));
                let to = period.to.or_else(|| midnight(counts.last_key_value()?.0.succ_opt()?));
                reporting(Period { from, to })?.compare_counts(source, zone, counts).await
            }
        }
    }

    /// A mistyped name must not pass for a source that sent nothing.
    pub(crate) async fn require_source(&self, source: &str) -> Result<(), Error> {
        let mut connection = self.ledger.connection().await?;
        let log = store::logs::open_log_of(&mut connection, self.head.id).await?;
        let has_key = store::sources::exists(&mut connection, log, source).await?;
        if !has_key && !records::has_source(&mut connection, self.head.id, source).await? {
            return Err(Error::NotFound(format!("{} has no source named \"{source:.80}\"", self.head.name)));
        }
        Ok(())
    }
}

impl Reporting {
    async fn compare_ids(&self, source: &str, ids: &BTreeSet<String>) -> Result<Reconciled, Error> {
        let Reader { ledger, head, .. } = &self.reader;
        // The key outlasts the facts, and is of the id as it was before any masking.
        let key_of = |id: &str| ledger.keys().identify(&["event", source, id]);
        let by_key: HashMap<Hash, &str> = ids.iter().map(|id| (key_of(id), id.as_str())).collect();
        let mut unseen: BTreeSet<&str> = ids.iter().map(String::as_str).collect();
        let mut found = Reconciled::default();
        let mut unmatched = RoaringTreemap::new();
        let tick_off = |sent: SentEvent| {
            found.records += 1;
            match sent.key.and_then(|key| by_key.get(&key)) {
                Some(id) => _ = unseen.remove(id),
                None => _ = unmatched.insert(sent.index),
            }
        };
        self.each_from(source, tick_off).await?;
        for batch in Vec::from_iter(unmatched).chunks(LINES_PER_QUERY) {
            for record in self.reader.disclose_all(&batch.iter().copied().collect(), Need::Asked).await? {
                let own: Vec<&String> =
                    record.facts.iter().flat_map(|facts| facts.id.iter().chain(&facts.call_id)).collect();
                match (own.iter().find(|id| ids.contains(**id)), own.first()) {
                    (Some(id), _) => _ = unseen.remove(id.as_str()),
                    (None, Some(id)) => found.not_at_source.push((record.header.index, (*id).clone())),
                    (None, None) => found.without_id += 1,
                }
            }
        }
        let keys: Vec<Hash> = unseen.iter().map(|id| key_of(id)).collect();
        for stored in store::event_index::find(&mut ledger.connection().await?, head.id, &keys).await? {
            // Whether an id exists outside the viewer's periods is not theirs to know.
            let may_know = self.reader.viewer.read_scope(&head.name).contains(stored.signed.occurred);
            let id = stored.keys.event.filter(|_| may_know).and_then(|key| by_key.get(&key));
            found.elsewhere += u64::from(id.is_some_and(|id| unseen.remove(id)));
        }
        Ok(Reconciled { not_recorded: unseen.into_iter().map(Into::into).collect(), ..found })
    }

    async fn compare_counts(
        &self,
        source: &str,
        zone: Tz,
        counts: &BTreeMap<NaiveDate, u64>,
    ) -> Result<Reconciled, Error> {
        let is_in_period = |day: NaiveDate| {
            let midnight = |day: Option<NaiveDate>| start_of_day(day?, zone);
            !self.filter.period.intersect(Period { from: midnight(Some(day)), to: midnight(day.succ_opt()) }).is_empty()
        };
        let claimed = counts.iter().filter(|&(&day, _)| is_in_period(day));
        let mut days: BTreeMap<NaiveDate, (u64, u64)> = claimed.map(|(&day, &count)| (day, (count, 0))).collect();
        let count =
            |sent: SentEvent| days.entry(sent.occurred.utc().with_timezone(&zone).date_naive()).or_default().1 += 1;
        self.each_from(source, count).await?;
        let records = days.values().map(|&(_, recorded)| recorded).sum();
        let days = days.into_iter().map(|(day, (at_source, recorded))| DayDifference { day, at_source, recorded });
        Ok(Reconciled {
            records,
            days: days.filter(|day| day.at_source != day.recorded).collect(),
            ..Reconciled::default()
        })
    }

    async fn each_from(&self, source: &str, take: impl FnMut(SentEvent)) -> Result<(), Error> {
        let query = self.reader.query(&self.filter).await?;
        Ok(records::lists::each_from_source(&mut self.reader.ledger.connection().await?, &query, source, take).await?)
    }
}
