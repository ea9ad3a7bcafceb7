//! The machines whose hooks record: connecting one, and when each was last heard from.

use chrono::{NaiveDate, TimeDelta};
use serde::{Deserialize, Serialize};
use whosent_analysis::Change;
use whosent_evidence::{Hash, Kind, Timestamp};
use whosent_log::{ADMIN_LOG, AdminTransaction, Error, Ledger, Source, Ticket, heads, tickets};
use whosent_store as store;
use whosent_store::Head;

use crate::{systems, viewer::Viewer};

const MAX_MACHINES: u64 = 50;
/// Longer than most holidays.
pub const SILENT_AFTER: TimeDelta = TimeDelta::days(21);
const MAX_CLIENT_BYTES: usize = 200;
const KEYS_PER_QUERY: usize = 500;

/// It keeps only the day, so that an admin learns nothing of anyone's working hours.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Contact {
    pub day: NaiveDate,
    /// What the machine says of itself, such as `whosent/0.1.0 (linux) codex/0.177.3`.
    pub client: String,
}

impl Ticket for Contact {
    const KIND: &str = "contact";
}

/// A key in force that a member connected, or that a hook has used.
pub struct Machine {
    pub system: String,
    pub source: String,
    pub person: Option<String>,
    pub connected: Timestamp,
    pub contact: Option<Contact>,
    pub is_silent: bool,
}

/// For a request of a hook. It writes once a day, and when a version changes.
pub async fn note_contact(ledger: &Ledger, source: &Source, client: &str) -> Result<(), Error> {
    let client = client[..client.floor_char_boundary(MAX_CLIENT_BYTES)].into();
    let contact = Contact { day: ledger.now().utc().date_naive(), client };
    let key = key_of(source.system(), source.name());
    if tickets::find::<Contact>(ledger, &key).await?.as_ref() != Some(&contact) {
        tickets::keep(ledger, &key, &contact, Timestamp::MAX).await?;
    }
    Ok(())
}

/// Of the systems that the viewer manages. The silent ones come first.
pub async fn list(ledger: &Ledger, by: &Viewer) -> Result<Vec<Machine>, Error> {
    if !by.holds(crate::Role::Admin) {
        return Err(Error::Forbidden("this needs the admin role".into()));
    }
    let mut all = Vec::new();
    for head in systems::administered(ledger, by).await? {
        all.extend(of_system(ledger, &head).await?);
    }
    all.sort_by_key(|machine| !machine.is_silent);
    Ok(all)
}

/// For the server's own use.
pub async fn of_system(ledger: &Ledger, head: &Head) -> Result<Vec<Machine>, Error> {
    let mut sources = store::sources::all(&mut ledger.connection().await?, head.id).await?;
    sources.retain(|source| !source.revoked);
    let mut contacts = Vec::new();
    for some in sources.chunks(KEYS_PER_QUERY) {
        let keys = Vec::from_iter(some.iter().map(|source| key_of(&head.name, &source.name)));
        contacts.extend(tickets::find_all::<Contact>(ledger, &keys).await?);
    }
    let silent_before = ledger.now().plus(-SILENT_AFTER).utc().date_naive();
    let machines = sources.into_iter().zip(contacts).filter(|(source, contact)| source.is_machine || contact.is_some());
    let machine = |(source, contact): (store::sources::SourceInfo, Option<Contact>)| Machine {
        is_silent: source.created.utc().date_naive() < silent_before
            && contact.as_ref().is_none_or(|last| last.day < silent_before),
        system: head.name.clone(),
        source: source.name,
        person: source.subject,
        connected: source.created,
        contact,
    };
    Ok(machines.map(machine).collect())
}

fn key_of(system: &str, source: &str) -> String {
    format!("{system}/{source}")
}

/// The systems that the viewer may connect a machine to.
pub async fn connectable(ledger: &Ledger, by: &Viewer) -> Result<Vec<Head>, Error> {
    let mut heads = heads::all_open(ledger).await?;
    heads.retain(|name, _| name != ADMIN_LOG && by.is_member_of(name));
    heads.into_values().collect()
}

/// The machine has made its key, and hands in only the hash. The key then writes to that system in the viewer's name alone.
pub async fn connect(ledger: &Ledger, by: &Viewer, system: &str, key_hash: Hash) -> Result<(), Error> {
    by.require_role_in(system)?;
    let head = connectable(ledger, by).await?.into_iter().find(|head| head.name == system);
    let ((head, account), person) =
        head.zip(by.account()).zip(by.person()).ok_or_else(|| Error::Forbidden("this needs the member role".into()))?;
    // Every reader sees a source's name, so it says nothing of the person or their machine.
    let name = format!("machine-{:.12}", key_hash.to_string());
    let mut change = AdminTransaction::begin(ledger).await?;
    if store::sources::count_machines(&mut change, account).await? >= MAX_MACHINES {
        return Err(Error::Conflict(format!(
            "you have {MAX_MACHINES} machines connected; ask an admin to revoke some"
        )));
    }
    let key = crate::sources::new_key(ledger, &head, &name, key_hash, Some(person.clone()));
    if !store::sources::connect_machine(&mut change, key, account, &person).await? {
        return Err(Error::Conflict("that link has been used; run `whosent connect` again".into()));
    }
    change
        .commit(
            by.actor(),
            vec![(
                Kind::Source,
                Change::Issued,
                format!("connected a machine of theirs to {system}, as the source {name}"),
            )],
        )
        .await
}
