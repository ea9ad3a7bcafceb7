//! Finds the records that have some words. The index proposes them, and each is judged by what its reader may read.

use std::{cmp::Reverse, collections::BTreeMap, ops::Range};

use tokio::sync::Mutex;
use whosent_evidence::{Kind, Period, Timestamp};
use whosent_log::{
    Error,
    search::{Passages, Words, index},
};
use whosent_store::{
    records::{
        self,
        lists::{Order, Position, Slice},
    },
    search::{Among, Query, Selection},
};

use super::{Need, Readable, Reader, withheld::Text};
use crate::{
    filter::Filter,
    persons::lookups::{self, Purpose},
};

/// What needs all matches at once, such as an export, takes no more than this many.
const MAX_SELECTED: usize = 20_000;
/// Each round of candidates is larger than the one before, up to this many.
const MAX_ROUND: usize = 8192;
const RECORDS_PER_QUERY: usize = 256;

/// An export asks for the same records again with each page.
#[derive(Default)]
pub(super) struct LastFound(Mutex<Option<(Asked, Among)>>);

type Asked = (Filter, Vec<Period>, Text);

/// A record's place in a list over several logs, in which the greatest comes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Rank<'a> {
    pub occurred: Timestamp,
    pub log: &'a str,
    pub index: u64,
}

/// Goes through the matches in several logs, newest first.
pub(super) struct Scan<'a> {
    words: Option<&'a Words>,
    /// Those that may have more, by their names.
    logs: BTreeMap<&'a str, (&'a Reader, Query)>,
    after: Option<Rank<'a>>,
    /// What is left of the last round, the next one last.
    candidates: Vec<Rank<'a>>,
    round: usize,
}

impl<'a> Scan<'a> {
    pub async fn new(readers: &'a [Reader], filter: &'a Filter, after: Option<Rank<'a>>) -> Result<Self, Error> {
        let mut logs = BTreeMap::new();
        for reader in readers {
            let mut query = reader.query_but_words(filter).await?;
            if let Some(words) = &filter.words {
                query.among =
                    Some(index::candidates(&reader.ledger, &reader.head, words, reader.has_open_text()).await?);
            }
            logs.insert(reader.head.name.as_str(), (reader, query));
        }
        Ok(Self { words: filter.words.as_ref(), logs, after, candidates: Vec::new(), round: 64 })
    }

    /// Up to `limit` of the next matches, each as it was signed. There are none only at the end.
    pub async fn next(&mut self, limit: usize) -> Result<Vec<(Rank<'a>, Readable)>, Error> {
        loop {
            if self.candidates.is_empty() {
                self.propose().await?;
            }
            let step = self.candidates.split_off(self.candidates.len().saturating_sub(RECORDS_PER_QUERY));
            if step.is_empty() {
                return Ok(Vec::new());
            }
            let mut matches = self.judge(&step).await?;
            if let Some(&(first_left, _)) = matches.get(limit) {
                self.candidates.extend(step.into_iter().filter(|&rank| rank <= first_left));
                matches.truncate(limit);
            }
            if !matches.is_empty() {
                return Ok(matches);
            }
        }
    }

    /// As [`Self::next`], until there are `limit` or no more.
    pub async fn take(&mut self, limit: usize) -> Result<Vec<(Rank<'a>, Readable)>, Error> {
        let mut matches = Vec::new();
        while matches.len() < limit {
            let more = self.next(limit - matches.len()).await?;
            if more.is_empty() {
                break;
            }
            matches.extend(more);
        }
        Ok(matches)
    }

    /// The first of all logs are among the first of each.
    async fn propose(&mut self) -> Result<(), Error> {
        let mut ended = Vec::new();
        for (&log, (reader, query)) in &self.logs {
            let after = self.after.map(|after| after.seen_from(log));
            let slice = Slice { order: Order::NewestFirst, after, limit: self.round as u64 };
            let positions = records::lists::positions(&mut reader.ledger.connection().await?, query, slice).await?;
            ended.extend(positions.is_empty().then_some(log));
            self.candidates.extend(positions.into_iter().map(|Position { occurred, index }| Rank {
                occurred,
                log,
                index,
            }));
            self.candidates.sort();
            self.candidates.drain(..self.candidates.len().saturating_sub(self.round));
        }
        self.logs.retain(|log, _| !ended.contains(log));
        self.after = self.candidates.first().copied().or(self.after);
        self.round = (self.round * 4).min(MAX_ROUND);
        Ok(())
    }

    /// Newest first.
    async fn judge(&self, candidates: &[Rank<'a>]) -> Result<Vec<(Rank<'a>, Readable)>, Error> {
        let mut matches = Vec::new();
        for (&log, (reader, _)) in &self.logs {
            let indexes = Vec::from_iter(candidates.iter().filter(|rank| rank.log == log).map(|rank| rank.index));
            if indexes.is_empty() {
                continue;
            }
            for row in reader.rows_at(indexes).await? {
                let record = reader.disclose(&row, Need::Asked);
                if self.words.is_none_or(|words| words.are_in(&Passages::of(&record))) {
                    matches.push((Rank { occurred: row.occurred, log, index: row.index }, record));
                }
            }
        }
        matches.sort_by_key(|&(rank, _)| Reverse(rank));
        Ok(matches)
    }
}

impl Rank<'_> {
    /// Where that log's records go on after this one.
    fn seen_from(self, log: &str) -> Position {
        let index = match log.cmp(self.log) {
            std::cmp::Ordering::Less => u64::MAX,
            std::cmp::Ordering::Equal => self.index,
            std::cmp::Ordering::Greater => 0,
        };
        Position { occurred: self.occurred, index }
    }
}

impl Reader {
    /// Every match of a filter that has words.
    pub(super) async fn all_with_words(&self, filter: &Filter, purpose: Purpose) -> Result<Option<Among>, Error> {
        if filter.words.is_none() {
            return Ok(None);
        }
        let asked = (filter.clone(), self.scope.within(filter.period).periods().into(), self.withheld.text.clone());
        let mut last = self.found.0.lock().await;
        if let Some((_, among)) = last.as_ref().filter(|(earlier, _)| *earlier == asked) {
            return Ok(Some(among.clone()));
        }
        let mut scan = Scan::new(std::slice::from_ref(self), filter, None).await?;
        let mut indexes = Vec::new();
        let mut named = Selection::default();
        while let matches @ [_, ..] = scan.next(RECORDS_PER_QUERY).await?.as_slice() {
            indexes.extend(matches.iter().map(|(rank, _)| rank.index));
            named.add(persons_named(filter, matches.iter().map(|(_, record)| record)));
            if indexes.len() > MAX_SELECTED {
                let problem =
                    format!("q: over {MAX_SELECTED} records have these words; add a word, or shorten the period");
                return Err(Error::Invalid(problem));
            }
        }
        lookups::record_matches(&self.ledger, &self.viewer, &self.head, purpose, &named).await?;
        let among = Among::these(self.ledger.database().engine(), indexes);
        *last = Some((asked, among.clone()));
        Ok(Some(among))
    }

    /// Matches as a list shows them. To find someone by their name is a look at them, and on record when this returns.
    pub(super) async fn shown_matches(&self, filter: &Filter, matches: Vec<Readable>) -> Result<Vec<Readable>, Error> {
        let named = persons_named(filter, &matches);
        lookups::record_matches(&self.ledger, &self.viewer, &self.head, Purpose::Search, &named).await?;
        self.folded(matches).await
    }

    /// What sources sent among those records and a rule's filter matches, with when it occurred. No person's name counts.
    pub(crate) async fn matching_rule(
        &self,
        filter: &Filter,
        among: Range<u64>,
    ) -> Result<Vec<(u64, Timestamp)>, Error> {
        let query = Query { size: among.end, ..self.query_but_words(filter).await? };
        let mut indexes = self.indexes_from(&query, among.start).await?;
        if !filter.outcomes.is_empty() {
            let ended = Among::these(self.ledger.database().engine(), self.calls_that_ended(filter, among).await?);
            indexes.splice(..0, self.indexes_from(&Query { among: Some(ended), ..query }, 0).await?);
        }
        let is_match = |record: &Readable| {
            record.header.known_kind().is_some_and(Kind::is_open_to_sources)
                && filter.words.as_ref().is_none_or(|words| words.are_in(&Passages::of(record).without_persons()))
        };
        let mut matches = Vec::new();
        for step in indexes.chunks(RECORDS_PER_QUERY) {
            let rows = self.rows_at(step.into()).await?;
            let found = rows.iter().filter(|row| is_match(&self.disclose(row, Need::Asked)));
            matches.extend(found.map(|row| (row.index, row.occurred)));
        }
        Ok(matches)
    }

    /// The earlier calls that have their outcome from a result among those records. A rule saw them without it.
    async fn calls_that_ended(&self, filter: &Filter, among: Range<u64>) -> Result<Vec<u64>, Error> {
        let results = Filter { kinds: vec![Kind::ToolResult], outcomes: filter.outcomes.clone(), ..Filter::default() };
        let query = Query { size: among.end, ..self.query_but_words(&results).await? };
        let mut calls = Vec::new();
        for step in self.indexes_from(&query, among.start).await?.chunks(RECORDS_PER_QUERY) {
            let groups =
                self.rows_at(step.into()).await?.into_iter().map(|row| row.group).filter(|&call| call < among.start);
            let rows = self.rows_at(groups.collect()).await?;
            for (row, call) in rows.iter().zip(self.listed(&rows).await?) {
                let had_outcome = row.record_without_summary().and_then(|own| own.facts?.outcome).is_some();
                let had_result = call.reports.iter().any(|report| report.is_result && report.index < among.start);
                calls.extend((!had_outcome && !had_result).then_some(row.index));
            }
        }
        Ok(calls)
    }

    /// In order.
    async fn indexes_from(&self, query: &Query, start: u64) -> Result<Vec<u64>, Error> {
        let mut indexes = Vec::new();
        records::lists::each_index(&mut self.ledger.connection().await?, query, start, |index| indexes.push(index))
            .await?;
        indexes.sort_unstable();
        Ok(indexes)
    }

    fn has_open_text(&self) -> bool {
        !matches!(&self.withheld.text, Text::Opened(places) if places.is_empty())
    }
}

/// Those whom the filter's words name in these records.
fn persons_named<'a>(filter: &Filter, records: impl IntoIterator<Item = &'a Readable>) -> Selection {
    let mut named = Selection::default();
    let Some(words) = &filter.words else { return named };
    for record in records {
        let passages = Passages::of(record);
        let sender = record.person.as_ref().filter(|_| words.name_sender(&passages));
        named.identities.extend(sender.map(|person| person.identity()));
        named.pseudonyms.extend(record.about.iter().filter(|_| words.name_affected(&passages)).cloned());
    }
    named
}
