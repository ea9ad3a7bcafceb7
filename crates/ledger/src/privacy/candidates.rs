//! The parts that only may be an erased person's. Someone reads each, on record, and then erases or keeps it.

use std::{
    collections::{BTreeMap, BTreeSet},
    ops::Range,
};

use sqlx::{Row, any::AnyRow};
use whosent_evidence::{Kind, PartName};

use super::{
    Erased,
    erasure::{Origin, Target, listed},
    mentions::text_of,
    opening::is_restricted,
    search::Doubt,
};
use crate::{
    Error, Head, Ledger, Purpose, Readable, Viewer,
    read::persons_of,
    store::{
        Sql,
        logs::lineage_of,
        records::{Fetch, Stored, index_of},
        sql,
    },
    writing::Writing,
};

const RECORDS_PER_READ: u64 = 100;
const ROWS_PER_INSERT: usize = 100;
/// On each side of the name: enough to tell who is meant, and no more of another person's text.
const CONTEXT_BYTES: usize = 100;

/// The candidates of one request in one log.
#[derive(Debug, PartialEq)]
pub struct WaitingCandidates {
    pub log: String,
    pub request: u64,
    pub records: u64,
}

pub struct Candidate {
    pub record: Readable,
    /// Whether a name matched. Otherwise the record names nobody, and is in a session of the person.
    pub is_by_name: bool,
    /// Each part that would go, with the words around the match. They are withheld if the record is restricted.
    pub excerpts: Vec<(PartName, Option<String>)>,
}

/// Each is a list of records that the viewer has read as candidates.
#[derive(Default)]
pub struct Decisions {
    pub erase: Vec<u64>,
    pub keep: Vec<u64>,
}

impl Ledger {
    pub async fn waiting_candidates(&self, by: &Viewer, system: &str) -> Result<Vec<WaitingCandidates>, Error> {
        let head = self.governed(by, system).await?;
        let select = sql!("SELECT name, request, COUNT(DISTINCT idx) AS count FROM erasure_candidates JOIN logs ON logs.id = log WHERE log IN ")
            .then(lineage_of(head.id))
            .then(sql!(" GROUP BY 1, 2 ORDER BY 1, 2"));
        let waiting = |row: &AnyRow| {
            Ok(WaitingCandidates {
                log: row.try_get("name")?,
                request: index_of(row, "request")?,
                records: index_of(row, "count")?,
            })
        };
        select.rows(&mut *self.0.database.read().await?).await?.iter().map(waiting).collect()
    }

    /// The first hundred that wait. The read is on record before this returns.
    pub async fn read_candidates(&self, by: &Viewer, log: &str, request: u64) -> Result<Vec<Candidate>, Error> {
        let head = self.governed(by, log).await?;
        let first = sql!("SELECT DISTINCT idx FROM erasure_candidates").then(of_request(&head, request));
        let rows = first
            .then(sql!(" ORDER BY idx LIMIT ?", RECORDS_PER_READ))
            .rows(&mut *self.0.database.read().await?)
            .await?;
        let indexes: Vec<u64> = rows.iter().map(|row| index_of(row, "idx")).collect::<Result<_, _>>()?;
        if indexes.is_empty() {
            return Err(Error::NotFound(format!("no candidates of request {request} are waiting")));
        }
        let records = self.reader(by, log).await?.several(indexes.clone()).await?;
        let mut writing = Writing::about(self, &head).await?;
        let mark =
            sql!("UPDATE erasure_candidates SET read_by = ?", by.account_number()).then(of_request(&head, request));
        let mut places = BTreeMap::<u64, BTreeMap<PartName, Option<Range<usize>>>>::new();
        for row in mark.then(among(&indexes)).then(sql!(" RETURNING *")).rows(&mut writing.transaction).await? {
            let byte = |column: &str| {
                row.try_get::<Option<i64>, _>(column).map(|byte| byte.and_then(|byte| usize::try_from(byte).ok()))
            };
            let place = byte("first_byte")?.zip(byte("end_byte")?).map(|(first, end)| first..end);
            let part = row.try_get::<&str, _>("part")?.parse().map_err(Error::internal)?;
            places.entry(index_of(&row, "idx")?).or_default().insert(part, place);
        }
        let deed = format!(
            "read excerpts of the records {}, as candidates of request {request} to erase",
            listed(&head, &indexes)
        );
        let read = writing.deed((Kind::Access, "candidates_read"), by, &deed, None)?;
        writing.note_lookup(by, read, Purpose::Text, &persons_of(&records)).await?;
        let rows = Stored::select(&mut writing.transaction, head.id, Fetch::AllParts, among(&indexes)).await?;
        writing.commit().await?;
        let candidate = |record: Readable| {
            let stored = rows.iter().find(|stored| stored.is_row_of(&record, &head, &self.0.keys))?;
            let (signed, places) = (stored.record()?, places.remove(&stored.index)?);
            let excerpt_of = |(&part, place): (&PartName, &Option<Range<usize>>)| {
                let text = text_of(stored, &signed, part, &self.0.keys).filter(|_| !is_restricted(&record));
                (part, text.map(|text| excerpt(&text, place.clone())))
            };
            Some(Candidate {
                is_by_name: places.values().any(Option::is_some),
                excerpts: places.iter().map(excerpt_of).collect(),
                record,
            })
        };
        Ok(records.into_iter().filter_map(candidate).collect())
    }

    /// Returns a receipt if anything was to be erased.
    pub async fn decide_candidates(
        &self,
        by: &Viewer,
        log: &str,
        request: u64,
        decisions: Decisions,
    ) -> Result<Option<Erased>, Error> {
        let head = self.governed(by, log).await?;
        let Decisions { erase, keep } = decisions;
        let all = BTreeSet::from_iter(erase.iter().chain(&keep).copied());
        if all.is_empty() || all.len() < erase.len() + keep.len() || all.len() as u64 > RECORDS_PER_READ {
            return Err(Error::Invalid(format!(
                "decide on 1 to {RECORDS_PER_READ} candidates, and on each of them once"
            )));
        }
        let select = sql!("SELECT idx, part FROM erasure_candidates")
            .then(of_request(&head, request))
            .then(sql!(" AND read_by = ?", by.account_number()));
        let mut parts = Vec::<(u64, String)>::new();
        for row in select.rows(&mut *self.0.database.read().await?).await? {
            parts.push((index_of(&row, "idx")?, row.try_get("part")?));
        }
        if let Some(unread) = all.iter().find(|index| parts.iter().all(|(read, _)| read != *index)) {
            return Err(Error::Conflict(format!(
                "record {unread} is not among the candidates that you have read; read them again"
            )));
        }
        self.refuse_own_records(by, &head, &erase).await?;
        parts.retain(|(index, _)| erase.contains(index));
        let mut erased = None;
        if !parts.is_empty() {
            let origin = Origin {
                reason: format!("They were confirmed as candidates of request {request}"),
                ..Origin::default()
            };
            let what = format!("parts of the records {}", listed(&head, &erase));
            erased = Some(self.request_erasure(by, &head, (Target::Parts(parts), &what), origin).await?);
        }
        let mut writing = Writing::about(self, &head).await?;
        let delete = sql!("DELETE FROM erasure_candidates").then(of_request(&head, request));
        delete.then(among(&Vec::from_iter(all))).run(&mut writing.transaction).await?;
        if !keep.is_empty() {
            let deed = format!(
                "found that the records {} are not about the person of request {request}",
                listed(&head, &keep)
            );
            writing.deed((Kind::Erasure, "candidates_kept"), by, &deed, None)?;
        }
        writing.commit().await.map(|()| erased)
    }

    pub(super) async fn list_candidates(&self, log: &Head, request: u64, doubts: &[Doubt]) -> Result<(), Error> {
        let row = |Doubt { index, part, place }: &Doubt| {
            let (first, end) = place.as_ref().map(|place| (place.start as u64, place.end as u64)).unzip();
            sql!("(?, ?, ?, ?, ?, ?, NULL)", log.id, request, *index, part.as_str(), first, end)
        };
        for chunk in doubts.chunks(ROWS_PER_INSERT) {
            let Some(rows) = Sql::join(chunk.iter().map(row), ", ") else { continue };
            let mut transaction = self.0.database.write().await?;
            sql!("INSERT INTO erasure_candidates VALUES ")
                .then(rows)
                .then(sql!(" ON CONFLICT DO NOTHING"))
                .run(&mut transaction)
                .await?;
            transaction.commit().await?;
        }
        Ok(())
    }

    pub(super) async fn count_candidates(&self, head: &Head, request: u64) -> Result<u64, Error> {
        let waiting = self.waiting_candidates(&Viewer::operator(), &head.name).await?;
        Ok(waiting.iter().filter(|waiting| waiting.request == request).map(|waiting| waiting.records).sum())
    }
}

fn of_request(log: &Head, request: u64) -> Sql {
    sql!(" WHERE log = ? AND request = ?", log.id, request)
}

fn among(indexes: &[u64]) -> Sql {
    sql!(" AND idx IN ").then(Sql::list(indexes.iter().copied()))
}

fn excerpt(text: &str, place: Option<Range<usize>>) -> String {
    let place = place.unwrap_or(0..CONTEXT_BYTES);
    let end = text.ceil_char_boundary(place.end.saturating_add(CONTEXT_BYTES));
    let start = text.floor_char_boundary(place.start.saturating_sub(CONTEXT_BYTES)).min(end);
    let ellipsis = |is_cut: bool| if is_cut { "…" } else { "" };
    format!("{}{}{}", ellipsis(start > 0), text[start..end].trim(), ellipsis(end < text.len()))
}
