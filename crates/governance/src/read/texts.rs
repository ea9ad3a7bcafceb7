//! Opens a session's free text, in a system that shows it only on record. No pattern finds every name or diagnosis.

use std::collections::HashMap;

use chrono::TimeDelta;
use whosent_analysis::{Absence, Change, PartState, Record};
use whosent_evidence::{Hash, Kind, PartName};
use whosent_identity::Viewer;
use whosent_log::{Error, Keys, Ledger, LogTransaction, TextAccess};
use whosent_store as store;
use whosent_store::{
    Connection, Head,
    opened_texts::OpenedText,
    records,
    search::{Selection, searchable},
};

use super::{Readable, Reader, access, list::Page, withheld::Text};
use crate::{
    filter::{Cursor, Filter},
    model::grant,
    persons::lookups::{self, Purpose},
    wording::in_records,
};

const STAYS_OPEN: TimeDelta = TimeDelta::hours(1);

pub enum TextOf {
    Session(String),
    /// The record's whole session, if it has one.
    Record(u64),
}

/// For an hour, the viewer's readers then show it. The opening is on record before this returns.
pub async fn open_text(ledger: &Ledger, by: &Viewer, system: &str, what: TextOf) -> Result<(), Error> {
    let reader = access::reader(ledger, by, system).await?;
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
    let place = place_of(session.as_deref(), group, ledger.keys());
    let (records, named) = match &session {
        Some(id) => (reader.records_of_session(id).await?, format!("the session {id}")),
        None => (reader.records_of_group(group).await?, format!("record {group}")),
    };
    if !records.iter().any(|record| record.part(PartName::Summary) == Some(PartState::Absent(Absence::Unopened))) {
        return Ok(());
    }
    let mut transaction = LogTransaction::about(ledger, &reader.head).await?;
    let grant = match reader.withheld.text_access {
        TextAccess::Grant => Some(grant_for_all(&mut transaction, by, &records).await?),
        _ => None,
    };
    let under = grant.map(|grant| format!(", under request {grant}")).unwrap_or_default();
    let index = transaction.deed(
        Kind::Access,
        Change::TextOpened,
        by.actor(),
        &format!("opened the text of {named}{under}"),
        grant,
    )?;
    lookups::note(&mut transaction, by, index, Purpose::Text, &persons_of(&records)).await?;
    let log = reader.head.id;
    let now = transaction.log.recorded();
    store::opened_texts::delete_expired(&mut transaction.database, log, now).await?;
    let opened = OpenedText { place, grant, size: reader.head.checkpoint.size };
    store::opened_texts::save(&mut transaction.database, log, by.account_id(), opened, now.plus(STAYS_OPEN)).await?;
    transaction.commit().await
}

/// What was opened under a grant closes with that grant.
pub(super) async fn opened_texts(
    ledger: &Ledger,
    connection: &mut Connection,
    by: &Viewer,
    head: &Head,
    access: TextAccess,
) -> Result<HashMap<Hash, u64>, Error> {
    let mut rows = store::opened_texts::of_account(connection, head.id, by.account_id(), ledger.now()).await?;
    if access == TextAccess::Grant && !rows.is_empty() {
        let grants = grant::in_force(ledger, connection, head, by).await?;
        rows.retain(|opened| opened.grant.is_some_and(|request| grants.has(request)));
    }
    Ok(rows.iter().map(|opened| (opened.place, opened.size)).collect())
}

impl Reader {
    async fn records_of_group(&self, group: u64) -> Result<Vec<Readable>, Error> {
        let members =
            records::groups::members(&mut self.ledger.connection().await?, self.head.id, &[group].into()).await?;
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
            let mut transaction = LogTransaction::about(&self.ledger, &self.head).await?;
            let deed = format!("opened the text of {}: {}", in_records(indexes.len() as u64), indexes.join(", "));
            let index = transaction.deed(Kind::Access, Change::TextOpened, self.viewer.actor(), &deed, None)?;
            lookups::note(&mut transaction, &self.viewer, index, Purpose::Text, &persons_of(&page.records)).await?;
            transaction.commit().await?;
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

/// A grant of the viewer's that covers each of those records whose text is still closed.
async fn grant_for_all(transaction: &mut LogTransaction, by: &Viewer, records: &[Readable]) -> Result<u64, Error> {
    let head = transaction.subject().clone();
    let grants = grant::in_force(&transaction.ledger, &mut transaction.database, &head, by).await?;
    let is_closed = |record: &&Record| record.part(PartName::Summary) == Some(PartState::Absent(Absence::Unopened));
    let closed: Vec<&Record> = records.iter().map(|record| &**record).filter(is_closed).collect();
    grants.covering_all(&closed).ok_or_else(|| {
        Error::Forbidden("this system's free text is read only under a grant that covers the whole session".into())
    })
}
