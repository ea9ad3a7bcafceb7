//! Opens a session's free text, in a system that shows it only on record. No pattern finds every name or diagnosis.

use std::collections::HashMap;

use chrono::TimeDelta;
use sqlx::{AnyConnection, Row};
use whosent_analysis::{Absence, PartState};
use whosent_evidence::{Hash, Kind, PartName};

use super::{Page, Readable, Reader, withheld::Text};
use crate::{
    Cursor, Error, Filter, Head, Ledger, Purpose, TextAccess, Viewer,
    keys::Keys,
    persons::Selection,
    privacy::in_records,
    store::{columns::searchable, groups, records::index_of, sql},
    writing::Writing,
};

const STAYS_OPEN: TimeDelta = TimeDelta::hours(1);

pub enum TextOf {
    Session(String),
    /// Its whole session, if it has one.
    Record(u64),
}

impl Ledger {
    /// For an hour, the viewer's readers then show it. The opening is on record before this returns.
    pub async fn open_text(&self, by: &Viewer, system: &str, what: TextOf) -> Result<(), Error> {
        let reader = self.reader(by, system).await?;
        let (session, group) = match what {
            TextOf::Session(id) => (Some(searchable(&id)), 0),
            TextOf::Record(index) if reader.covers(&*reader.record(index).await?) => {
                let stored = reader.stored(index).await?;
                (stored.session, stored.group)
            }
            TextOf::Record(_) => {
                return Err(Error::Forbidden("that record lies outside the period of your role".into()));
            }
        };
        let place = place_of(session.as_deref(), group, &self.0.keys);
        let (records, named) = match &session {
            Some(id) => (reader.records_of_session(id).await?, format!("the session {id}")),
            None => (reader.records_of_group(group).await?, format!("record {group}")),
        };
        if !records.iter().any(|record| record.part(PartName::Summary) == Some(PartState::Absent(Absence::Unopened))) {
            return Ok(());
        }
        let mut writing = Writing::about(self, &reader.head).await?;
        let grant = match reader.withheld.text_access {
            TextAccess::Grant => Some(writing.grant_for_all(by, &records).await?),
            _ => None,
        };
        let under = grant.map(|grant| format!(", under request {grant}")).unwrap_or_default();
        let index =
            writing.deed((Kind::Access, "text_opened"), by, &format!("opened the text of {named}{under}"), grant)?;
        writing.note_lookup(by, index, Purpose::Text, &persons_of(&records)).await?;
        let (log, now) = (reader.head.id, writing.log.recorded());
        sql!("DELETE FROM opened_texts WHERE log = ? AND expires <= ?", log, now).run(&mut writing.transaction).await?;
        let upsert = sql!(
            "INSERT INTO opened_texts VALUES (?, ?, ?, ?, ?, ?)
             ON CONFLICT (log, account, place) DO UPDATE SET expires = excluded.expires, request = excluded.request,
             size = excluded.size",
            log,
            by.account_number(),
            place,
            now.plus(STAYS_OPEN),
            grant,
            reader.head.checkpoint.size
        );
        upsert.run(&mut writing.transaction).await?;
        writing.commit().await
    }

    /// What was opened under a grant closes with that grant.
    pub(super) async fn opened_texts(
        &self,
        connection: &mut AnyConnection,
        by: &Viewer,
        head: &Head,
        access: TextAccess,
    ) -> Result<HashMap<Hash, u64>, Error> {
        let select = sql!(
            "SELECT place, request, size FROM opened_texts WHERE log = ? AND account = ? AND expires > ?",
            head.id,
            by.account_number(),
            self.now()
        );
        let mut rows = select.rows(connection).await?;
        if access == TextAccess::Grant && !rows.is_empty() {
            let grants = self.grants_in_force(connection, (head.id, &head.name), by).await?;
            rows.retain(|row| {
                row.try_get::<i64, _>("request").is_ok_and(|request| grants.has(request.cast_unsigned()))
            });
        }
        Ok(rows
            .iter()
            .filter_map(|row| Hash::from_slice(row.try_get("place").ok()?).zip(index_of(row, "size").ok()))
            .collect())
    }
}

impl Reader {
    async fn records_of_group(&self, group: u64) -> Result<Vec<Readable>, Error> {
        let members =
            groups::members(&mut *self.ledger.0.database.read().await?, self.head.id, &[group].into()).await?;
        self.several(Vec::from_iter(members)).await
    }

    /// How this system's free text is read.
    pub fn text_access(&self) -> TextAccess {
        self.withheld.text_access
    }

    /// As [`Self::list`], with the free text. Where that is read only on record, so is this before it returns.
    pub async fn list_with_text(&self, filter: &Filter, after: Option<Cursor>, limit: u64) -> Result<Page, Error> {
        if matches!(self.withheld.text, Text::Shown) {
            return self.list(filter, after, limit).await;
        }
        if self.text_access() == TextAccess::Grant {
            return Err(Error::Forbidden(
                "this system's free text is read only under a grant, one session at a time".into(),
            ));
        }
        let page = self.clone().with_all_text().list(filter, after, limit).await?;
        let indexes: Vec<String> = page.records.iter().map(|record| record.header.index.to_string()).collect();
        if !indexes.is_empty() {
            let mut writing = Writing::about(&self.ledger, &self.head).await?;
            let deed = format!("opened the text of {}: {}", in_records(indexes.len() as u64), indexes.join(", "));
            let index = writing.deed((Kind::Access, "text_opened"), &self.viewer, &deed, None)?;
            writing.note_lookup(&self.viewer, index, Purpose::Text, &persons_of(&page.records)).await?;
            writing.commit().await?;
        }
        Ok(page)
    }

    /// For a caller that puts the read on record itself.
    pub(crate) fn with_all_text(mut self) -> Self {
        self.withheld.text = Text::Shown;
        self
    }
}

pub(crate) fn persons_of(records: &[Readable]) -> Selection {
    Selection {
        subject: None,
        identities: records.iter().filter_map(|record| Some(record.person.as_ref()?.identity())).collect(),
        pseudonyms: records.iter().flat_map(|record| record.about.clone()).collect(),
    }
}

/// A keyed hash, since a session's id can be personal.
pub(super) fn place_of(session: Option<&str>, group: u64, keys: &Keys) -> Hash {
    match session {
        Some(id) => keys.identify(&["text of session", id]),
        None => keys.identify(&["text of group", &group.to_string()]),
    }
}
