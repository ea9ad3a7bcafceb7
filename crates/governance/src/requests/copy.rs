//! The copy that answers an access request: the person's own records, with other people masked.

use futures::Stream;
use serde_json::Value;
use whosent_analysis::{Change, Record};
use whosent_evidence::{Kind, PartName};
use whosent_identity::Viewer;
use whosent_log::{Error, Ledger, LogTransaction, OwnNames, Redactor, affected, masking};
use whosent_redact::Names;
use whosent_store::{
    Head,
    records::{self, Fetch, Stored},
    search::Selection,
    system_of,
};

use super::{
    find,
    reply::{doubt_about, found_for},
};
use crate::{
    model::request::{self, RequestKind},
    permissions, person_search,
    persons::{
        self, KnownPerson,
        identify::Sought,
        lookups::{self, Purpose},
        only_one,
    },
    read::{Readable, Reader, access},
    wording::in_records,
};

/// Few, since each can have a large detail.
const RECORDS_PER_BATCH: usize = 100;

/// Leave to copy one person's records in one log. It is given only once the copy is on record.
pub struct PersonCopy {
    reader: Reader,
    person: Selection,
    indexes: Vec<u64>,
    /// The person's own names and addresses, which stay readable.
    spared: Names,
    redactor: Redactor,
}

pub struct CopiedRecord {
    /// The copy names no other person.
    pub record: Record,
    /// Whether it was made in the person's name. Otherwise it is about them.
    pub is_sender: bool,
    /// As JSON.
    pub detail: Option<String>,
    /// Whether its text and detail are left out, since it is about other people.
    pub is_about_others: bool,
}

/// One for each log that has the person.
pub async fn copy(ledger: &Ledger, by: &Viewer, number: u64) -> Result<Vec<PersonCopy>, Error> {
    let request = find(ledger, by, number).await?;
    let is_open_access = request.kind == RequestKind::Access && request.closed.is_none();
    let query = request.person.as_ref().filter(|_| is_open_access);
    let query = query.ok_or_else(|| Error::Conflict("only an open request for access gives a copy".into()))?;
    if request.confirmed_by.is_none() {
        return Err(Error::Conflict(
            "the copy has the person's detail, so their identity must be confirmed first".into(),
        ));
    }
    if let Some(doubt) = doubt_about(&found_for(ledger, by, &request).await?) {
        return Err(Error::Conflict(doubt.into()));
    }
    let mut found = Vec::new();
    for log in permissions::governed_logs(ledger, by).await?.into_iter().filter(|log| request.covers(&log.name)) {
        let people = persons::identify(ledger, &mut ledger.connection().await?, &log, query, Sought::Anyone).await?;
        found.extend(only_one(people)?.map(|person| (log, person)));
    }
    let mut copies = Vec::new();
    for (log, person) in found {
        copies.extend(copy_in(ledger, by, number, &log, &person).await?);
    }
    let total = in_records(copies.iter().map(|copy| copy.indexes.len() as u64).sum());
    let outcome = format!("A copy of your data was made, with {total}.");
    if request.events.iter().all(|event| event.text != outcome) {
        request::add_outcome(ledger, by, Some(number), outcome).await?;
    }
    Ok(copies)
}

async fn copy_in(
    ledger: &Ledger,
    by: &Viewer,
    number: u64,
    log: &Head,
    person: &KnownPerson,
) -> Result<Option<PersonCopy>, Error> {
    let Some(found) = person_search::describe(ledger, log, person).await? else { return Ok(None) };
    let selection = person.selection();
    let mut connection = ledger.connection().await?;
    let indexes = records::persons::records_to_copy(&mut connection, log.id, &selection).await?;
    let mut spared: Names =
        found.names.iter().chain(found.identities.iter().map(|(subject, _)| subject)).map(String::as_str).collect();
    for own in affected::with_pseudonyms(&mut connection, ledger.keys(), &person.pseudonyms).await? {
        spared.extend(own.names());
    }
    drop(connection);
    let mut transaction = LogTransaction::about(ledger, log).await?;
    let records = in_records(indexes.len() as u64);
    let deed = format!(
        "exported {records} of the person {}, with their detail, for data subject request {number}",
        person.label()
    );
    let export = transaction.deed(Kind::Export, Change::AccessCopy, by.actor(), &deed, None)?;
    lookups::note(&mut transaction, by, export, Purpose::Export, &selection).await?;
    transaction.commit().await?;
    let reader = access::reader(ledger, by, &log.name).await?.withholding_nothing();
    Ok(Some(PersonCopy {
        reader,
        person: selection,
        indexes,
        spared,
        redactor: masking::redactor(ledger, system_of(&log.name)).await?,
    }))
}

impl PersonCopy {
    pub fn log(&self) -> &str {
        &self.reader.head().name
    }

    /// In the log's order, a batch at a time.
    pub fn records(self) -> impl Stream<Item = Result<Vec<CopiedRecord>, Error>> + Send {
        async_stream::try_stream! {
            for batch in self.indexes.chunks(RECORDS_PER_BATCH) {
                let records = self.reader.several(batch.into()).await?;
                let mut connection = self.reader.ledger().connection().await?;
                let rows = records::at(&mut connection, self.reader.head().id, batch.to_vec(), Fetch::AllParts).await?;
                drop(connection);
                // The signed content decides whose a record is, and the search columns only found it.
                let theirs = records.into_iter().filter(|record| self.person.covers(record));
                yield theirs.map(|record| self.copied(record, &rows)).collect();
            }
        }
    }

    fn copied(&self, readable: Readable, rows: &[Stored]) -> CopiedRecord {
        let keys = self.reader.ledger().keys();
        let is_sender =
            readable.person.as_ref().is_some_and(|sender| self.person.identities.contains(&sender.identity()));
        let is_about_others = readable.about.iter().any(|pseudonym| !self.person.pseudonyms.contains(pseudonym));
        let others = OwnNames::of(readable.person.as_ref().filter(|_| !is_sender), &[]);
        let stored =
            rows.iter().find(|stored| !is_about_others && readable.is_stored_in(stored, self.reader.head(), keys));
        let detail = stored.and_then(|stored| keys.decrypt_part(stored, PartName::Detail, &readable.header));
        let detail = detail
            .and_then(|part| serde_json::from_str(&part.data).ok())
            .map(|detail| self.masked(detail, "", &others).to_string());
        let mut record = readable.into_record();
        record.about.clear();
        record.person = record.person.filter(|_| is_sender);
        if is_about_others {
            record.summary = None;
            record.corrections.iter_mut().for_each(|correction| correction.text = None);
        }
        CopiedRecord { record, is_sender, detail, is_about_others }
    }

    /// A value is masked together with the name of its member, since that can tell what it holds.
    fn masked(&self, value: Value, member: &str, others: &OwnNames) -> Value {
        let mask = |text: &str| self.redactor.masked_for(text, &self.spared, others);
        match value {
            Value::Array(items) => items.into_iter().map(|item| self.masked(item, member, others)).collect(),
            Value::Object(members) => Value::Object(
                members.into_iter().map(|(name, value)| (mask(&name), self.masked(value, &name, others))).collect(),
            ),
            Value::String(_) | Value::Number(_) => {
                let text = value.as_str().map_or_else(|| value.to_string(), Into::into);
                let label = format!("{member}: ");
                let masked = mask(&format!("{label}{text}"));
                let masked = masked.strip_prefix(&label).map_or_else(|| mask(&text), Into::into);
                if masked == text { value } else { masked.into() }
            }
            other => other,
        }
    }
}
