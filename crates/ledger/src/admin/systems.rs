use sqlx::AnyConnection;
use whosent_evidence::{Checkpoint, Kind, merkle::Frontier};

use super::{Change, checked_name, checked_subject};
use crate::{
    ADMIN_LOG, Error, Head, Ledger, Viewer,
    append::{LockedLog, log_key},
    entry::Entry,
    keys::random,
};

/// The `change` of the record that a log starts with, and of the one in `_admin` that names it.
pub(crate) const CREATED: &str = "created";

impl Ledger {
    /// Creates a system and its log, whose first record says so.
    pub async fn add_system(&self, by: &Viewer, name: &str, title: Option<&str>) -> Result<Head, Error> {
        by.require_installation_admin()?;
        let name = checked_name("system", name)?;
        let title = checked_subject(title.filter(|title| !title.trim().is_empty()).unwrap_or(name))?;
        let deed = format!("created the system {name}, titled \"{title}\"");
        let mut change = Change::begin(self).await?;
        let head = self.create_log(&mut change, by, (name, title), &deed).await?;
        let head = head.ok_or_else(|| Error::Conflict(format!("there already is a system named \"{name}\"")))?;
        change.commit(by, vec![(Kind::System, CREATED, format!("{deed}, with the key {}", head.key))]).await?;
        self.0.journal.keep_checkpoint(&head).map(|()| head)
    }

    /// The systems whose ingest keys the viewer manages.
    pub async fn administered_systems(&self, by: &Viewer) -> Result<Vec<Head>, Error> {
        let mut heads = Head::open_ones(&mut *self.0.database.read().await?).await?;
        heads.retain(|name, _| name != ADMIN_LOG && by.administers(Some(name)));
        heads.into_values().collect()
    }

    pub(crate) async fn administered_system(&self, by: &Viewer, name: &str) -> Result<Head, Error> {
        by.require_role_in(name)?;
        let head = Head::named(&mut *self.0.database.read().await?, name).await?;
        if !by.administers(Some(name)) {
            return Err(Error::Forbidden("this needs the admin role".into()));
        }
        if name == ADMIN_LOG {
            return Err(Error::Invalid(format!("{ADMIN_LOG} is Whosent's own log, not a system")));
        }
        if head.is_closed() {
            return Err(head.closed());
        }
        Ok(head)
    }

    pub(crate) async fn start_admin_log(&self) -> Result<(), Error> {
        // A damaged head must not keep the ledger shut, or nobody could check it.
        if Head::all(&mut *self.0.database.read().await?).await?.contains_key(ADMIN_LOG) {
            return Ok(());
        }
        let mut transaction = self.0.database.write().await?;
        let deed = format!("set up the installation {}", self.0.installation);
        self.create_log(&mut transaction, &Viewer::operator(), (ADMIN_LOG, "Administration log"), &deed).await?;
        Ok(transaction.commit().await?)
    }

    /// `None` if the name is taken.
    async fn create_log(
        &self,
        transaction: &mut AnyConnection,
        by: &Viewer,
        (name, title): (&str, &str),
        deed: &str,
    ) -> Result<Option<Head>, Error> {
        if !self.add_empty_log(transaction, (name, title), 0).await? {
            return Ok(None);
        }
        let first = Entry::own(Kind::System, CREATED, by, deed, &self.0.keys)?;
        let log = LockedLog::lock(self, transaction, name).await?;
        Ok(Some(log.append(transaction, vec![first]).await?.0))
    }

    /// Returns false if the name is taken.
    pub(crate) async fn add_empty_log(
        &self,
        transaction: &mut AnyConnection,
        (name, title): (&str, &str),
        predecessors: u64,
    ) -> Result<bool, Error> {
        // The random piece keeps a log that is made again under an old name from passing as the old one.
        let origin = format!("{}/{name}/{}", self.0.installation, hex::encode(random::<8>()?));
        let signing = self.0.keys.signing_keys()?.pop().ok_or_else(|| Error::internal("there is no signing key"))?;
        let key = log_key(&origin, &signing)?;
        let empty = Checkpoint { origin, size: 0, root: Frontier::default().root() };
        let note = empty.sign(&signing).map_err(Error::internal)?;
        Head::insert(transaction, (name, title), key.to_string(), note, predecessors).await
    }
}
