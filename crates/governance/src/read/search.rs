//! One search over all of a viewer's systems.

use std::{collections::BTreeMap, fmt, str::FromStr};

use whosent_identity::Viewer;
use whosent_log::{Error, Ledger, TextAccess};
use whosent_store::records::lists::Position;

use super::{
    Readable, Reader, access,
    list::require_page_size,
    withheld::Text,
    words::{Rank, Scan},
};
use crate::filter::{Cursor, Filter};

pub struct Search<'a> {
    /// `None` for every log that the viewer may read.
    pub system: Option<&'a str>,
    pub filter: &'a Filter,
    /// Whether closed free text is searched and shown too, which goes on record.
    pub with_text: bool,
    pub after: Option<SearchCursor>,
    pub limit: u64,
}

pub struct Found {
    /// Newest first, each with the name of its log.
    pub records: Vec<(String, Readable)>,
    /// `None` on the last page.
    pub next: Option<SearchCursor>,
    /// The logs whose free text was searched only as far as the viewer has opened it.
    pub closed: Vec<(String, TextAccess)>,
}

/// The place after which the next page starts.
pub struct SearchCursor {
    log: String,
    within: Cursor,
}

impl Search<'_> {
    pub async fn run(self, ledger: &Ledger, by: &Viewer) -> Result<Found, Error> {
        require_page_size(self.limit)?;
        match self.system {
            Some(system) => self.in_one(access::reader(ledger, by, system).await?).await,
            None => {
                self.require_fit_for_all()?;
                let mut readers = Vec::new();
                for reader in access::readers(ledger, by).await? {
                    readers.push(access::disclosing(reader).await?);
                }
                self.in_all(&readers).await
            }
        }
    }

    /// A look at a person or at closed text would go on record in every system, and a token's number is one log's.
    fn require_fit_for_all(&self) -> Result<(), Error> {
        let Filter { person, about, token, .. } = self.filter;
        let given = [
            ("person", person.is_some()),
            ("about", about.is_some()),
            ("token", token.is_some()),
            ("text", self.with_text),
        ];
        match given.into_iter().find(|&(_, is_given)| is_given) {
            Some((name, _)) => Err(Error::Invalid(format!("{name}: it needs one system to be chosen"))),
            None => Ok(()),
        }
    }

    async fn in_one(self, reader: Reader) -> Result<Found, Error> {
        let after = self.after.map(|after| after.within);
        let page = match self.with_text {
            true => reader.list_with_text(self.filter, after, self.limit).await?,
            false => reader.list(self.filter, after, self.limit).await?,
        };
        let log = &reader.head.name;
        Ok(Found {
            records: page.records.into_iter().map(|record| (log.clone(), record)).collect(),
            next: page.next.map(|within| SearchCursor { log: log.clone(), within }),
            closed: closed_text_of(&reader).filter(|_| !self.with_text).into_iter().collect(),
        })
    }

    async fn in_all(self, readers: &[Reader]) -> Result<Found, Error> {
        let after = self.after.as_ref().map(|after| after.within.rank_in(&after.log));
        let (matches, last) = page(readers, self.filter, after, self.limit).await?;
        Ok(Found {
            records: matches,
            next: last.map(|rank| SearchCursor { log: rank.log.into(), within: rank.into() }),
            closed: readers.iter().filter_map(closed_text_of).collect(),
        })
    }
}

/// Newest first, each with the name of its log. Also returns the place of the last, if more follow.
pub(super) async fn page<'a>(
    readers: &'a [Reader],
    filter: &'a Filter,
    after: Option<Rank<'a>>,
    limit: u64,
) -> Result<(Vec<(String, Readable)>, Option<Rank<'a>>), Error> {
    let limit = limit as usize;
    let mut matches = Scan::new(readers, filter, after).await?.take(limit + 1).await?;
    let has_more = matches.len() > limit;
    matches.truncate(limit);
    let last = matches.last().filter(|_| has_more).map(|&(rank, _)| rank);
    let mut shown = BTreeMap::new();
    for reader in readers {
        let (ranks, own): (Vec<Rank>, Vec<Readable>) =
            matches.extract_if(.., |(rank, _)| rank.log == reader.head.name).unzip();
        if !own.is_empty() {
            shown.extend(ranks.into_iter().zip(reader.shown_matches(filter, own).await?));
        }
    }
    Ok((shown.into_iter().rev().map(|(rank, record)| (rank.log.into(), record)).collect(), last))
}

fn closed_text_of(reader: &Reader) -> Option<(String, TextAccess)> {
    (reader.withheld.text != Text::Shown).then(|| (reader.head.name.clone(), reader.text_access()))
}

impl Cursor {
    pub(super) fn rank_in(self, log: &str) -> Rank<'_> {
        Rank { occurred: self.0.occurred, log, index: self.0.index }
    }
}

impl From<Rank<'_>> for Cursor {
    fn from(Rank { occurred, index, .. }: Rank<'_>) -> Self {
        Self(Position { occurred, index })
    }
}

impl fmt::Display for SearchCursor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.log, self.within)
    }
}

impl FromStr for SearchCursor {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let (log, within) = text.split_once('/').unwrap_or_default();
        Ok(Self { log: log.into(), within: within.parse()? })
    }
}
