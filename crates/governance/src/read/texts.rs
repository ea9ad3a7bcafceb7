//! Opens a session's free text, in a system that shows it only on record. No pattern finds every name or diagnosis.

use std::collections::HashMap;

use chrono::TimeDelta;
use whosent_analysis::{Absence, Change, PartState};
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
    model::grant::{self, GrantsInForce},
    persons::lookups::{self, Purpose},
    wording::in_records,
};

const STAYS_OPEN: TimeDelta = TimeDelta::hours(1);

pub enum TextOf {
    Session(String),
    /// The record's whole session, if it has one.
    Record(u64),
}

/// What an opening depends on. It is gathered in steps, since a session can be of any length.
struct Survey {
    has_closed_text: bool,
    /// The viewer's grants that cover each record whose text is still closed.
    grants: GrantsInForce,
    persons: Selection,
}

impl Survey {
    fn add(&mut self, records: &[Readable]) {
        let is_closed =
            |record: &&Readable| record.part(PartName::Summary) == Some(PartState::Absent(Absence::Unopened));
        for record in records.iter().filter(is_closed) {
            self.has_closed_text = true;
            self.grants.narrow_to(record);
        }
        let Selection { identities, pseudonyms, .. } = persons_of(records);
        self.persons.identities.extend(identities);
        self.persons.pseudonyms.extend(pseudonyms);
    }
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
    let grants = grant::in_force(ledger, &mut ledger.connection().await?, &reader.head, by).await?;
    let mut survey = Survey { has_closed_text: false, grants, persons: Selection::default() };
    let named = match &session {
        Some(id) => {
            reader.each_step_of_session(id, |records| survey.add(records)).await?;
            format!("the session {id}")
        }
        None => {
            survey.add(&reader.records_of_group(group).await?);
            format!("record {group}")
        }
    };
    if !survey.has_closed_text {
        return Ok(());
    }
    let mut transaction = LogTransaction::about(ledger, &reader.head).await?;
    let grant = match reader.withheld.text_access {
        TextAccess::Grant => Some(still_in_force(&mut transaction, by, &survey.grants).await?),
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
    lookups::note(&mut transaction, by, index, Purpose::Text, &survey.persons).await?;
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
        // That no text has those words is something read from it too.
        if !indexes.is_empty() || filter.words.is_some() {
            let mut transaction = LogTransaction::about(&self.ledger, &self.head).await?;
            let searched = if filter.words.is_some() { "searched the closed text, and " } else { "" };
            let deed = match indexes.len() {
                0 => format!("{searched}found nothing"),
                count => format!("{searched}opened the text of {}: {}", in_records(count as u64), indexes.join(", ")),
            };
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

/// One of those grants, read again under the log's lock so that a revocation cannot slip between.
async fn still_in_force(transaction: &mut LogTransaction, by: &Viewer, covering: &GrantsInForce) -> Result<u64, Error> {
    let head = transaction.subject().clone();
    let in_force = grant::in_force(&transaction.ledger, &mut transaction.database, &head, by).await?;
    covering.first_among(&in_force).ok_or_else(|| {
        Error::Forbidden("this system's free text is read only under a grant that covers the whole session".into())
    })
}
