//! Keeps a session under the id that it began with. What is masked can change while a session runs, and two spellings
//! would make two sessions.

use std::collections::{BTreeMap, HashMap, hash_map};

use sqlx::{AnyConnection, Row};

use super::prepare::Prepared;
use crate::{
    Error,
    entry::Entry,
    store::{Sql, columns::searchable, sql},
};

const TAGS_PER_QUERY: usize = 200;
const MEMBER: &str = "session";

/// A session's id as its source sent it.
#[derive(Clone)]
pub(super) struct SentSession {
    pub id: String,
    /// As [`super::session_tag`] makes it.
    pub tag: String,
}

/// The tag of each masked spelling that a group of requests uses.
pub(super) struct MaskedSessions(HashMap<String, String>);

impl MaskedSessions {
    /// Gives each event the spelling that its session has on record, or else that of its first event here.
    pub async fn settle(
        transaction: &mut AnyConnection,
        log: i64,
        requests: &mut [Vec<Prepared>],
    ) -> Result<Self, Error> {
        let mut proposed = BTreeMap::<String, (String, String)>::new();
        for event in requests.iter().flatten() {
            if let (Some(sent), Some(spelling)) = (&event.session, &event.entry.facts.session) {
                proposed.entry(sent.tag.clone()).or_insert_with(|| (sent.id.clone(), spelling.clone()));
            }
        }
        let mut settled = masked_on_record(transaction, log, Vec::from_iter(proposed.keys())).await?;
        for (tag, (id, spelling)) in proposed {
            if let hash_map::Entry::Vacant(place) = settled.entry(tag) {
                let began_unmasked = spelling != id && is_on_record(transaction, log, &id).await?;
                place.insert(if began_unmasked { id } else { spelling });
            }
        }
        let mut masked = HashMap::new();
        for event in requests.iter_mut().flatten() {
            let Some((sent, spelling)) = event.session.as_ref().and_then(|sent| Some((sent, settled.get(&sent.tag)?)))
            else {
                continue;
            };
            let facts = &mut event.entry.facts;
            if facts.session.as_ref() != Some(spelling) {
                facts.session = Some(spelling.clone());
                facts.masked.retain(|member| member != MEMBER);
                facts.masked.extend((*spelling != sent.id).then(|| MEMBER.into()));
            }
            if *spelling != sent.id {
                masked.insert(spelling.clone(), sent.tag.clone());
            }
        }
        Ok(Self(masked))
    }

    /// `first` is the index that the first of the entries will have.
    pub async fn remember(
        &self,
        transaction: &mut AnyConnection,
        log: i64,
        first: u64,
        entries: &[Entry],
    ) -> Result<(), Error> {
        let tags = entries.iter().map(|entry| self.0.get(entry.facts.session.as_ref()?));
        let newest: HashMap<&String, u64> = tags.zip(first..).filter_map(|(tag, index)| Some((tag?, index))).collect();
        for chunk in Vec::from_iter(newest).chunks(TAGS_PER_QUERY) {
            let rows = chunk.iter().map(|&(tag, index)| sql!("(?, ?, ?)", log, tag.as_str(), index));
            let Some(rows) = Sql::join(rows, ", ") else { continue };
            let upsert = sql!("INSERT INTO masked_sessions VALUES ").then(rows);
            upsert.then(sql!(" ON CONFLICT (log, tag) DO UPDATE SET idx = excluded.idx")).run(transaction).await?;
        }
        Ok(())
    }
}

/// By tag.
async fn masked_on_record(
    transaction: &mut AnyConnection,
    log: i64,
    tags: Vec<&String>,
) -> Result<HashMap<String, String>, Error> {
    let mut found = HashMap::new();
    for chunk in tags.chunks(TAGS_PER_QUERY) {
        let select = sql!(
            "SELECT tag, (SELECT COALESCE(own_session, session) FROM records
             WHERE records.log = masked_sessions.log AND records.idx = masked_sessions.idx) AS spelling
             FROM masked_sessions WHERE log = ? AND tag IN ",
            log
        );
        for row in select.then(Sql::list(chunk.iter().map(|tag| tag.as_str()))).rows(transaction).await? {
            let tag: String = row.try_get("tag")?;
            let spelling = row.try_get::<Option<String>, _>("spelling")?.filter(|spelling| spelling.ends_with(&tag));
            found.extend(spelling.map(|spelling| (tag, spelling)));
        }
    }
    Ok(found)
}

async fn is_on_record(transaction: &mut AnyConnection, log: i64, id: &str) -> Result<bool, Error> {
    let select = sql!("SELECT 1 FROM records WHERE log = ? AND session = ? LIMIT 1", log, searchable(id));
    Ok(select.optional(transaction).await?.is_some())
}
