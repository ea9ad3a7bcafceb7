//! Starts a log, and a successor for one that lost records.

use whosent_analysis::Change;
use whosent_evidence::{Checkpoint, Kind, merkle::Frontier};
use whosent_store as store;
use whosent_store::{Head, Transaction};

use crate::{
    Error, Ledger,
    actor::Actor,
    append::{LockedLog, log_key},
    entry::Entry,
    heads::{self, ADMIN_LOG},
    keys::random,
};

pub(crate) async fn start_admin_log(ledger: &Ledger) -> Result<(), Error> {
    // A damaged head must not keep the ledger shut, or nobody could check it.
    if heads::all(ledger).await?.contains_key(ADMIN_LOG) {
        return Ok(());
    }
    let mut transaction = ledger.transaction().await?;
    let deed = format!("set up the installation {}", ledger.installation());
    create_log(ledger, &mut transaction, &Actor::Operator, ADMIN_LOG, "Administration log", &deed).await?;
    Ok(transaction.commit().await?)
}

/// `None` if the name is taken.
pub async fn create_log(
    ledger: &Ledger,
    transaction: &mut Transaction,
    by: &Actor,
    name: &str,
    title: &str,
    deed: &str,
) -> Result<Option<Head>, Error> {
    if !add_empty_log(ledger, transaction, name, title, 0).await? {
        return Ok(None);
    }
    let first = Entry::own(Kind::System, Change::Created, by, deed, ledger.keys())?;
    let log = LockedLog::lock(ledger, transaction, name).await?;
    Ok(Some(log.append(transaction, vec![first]).await?.0))
}

/// Returns false if the name is taken.
pub async fn add_empty_log(
    ledger: &Ledger,
    transaction: &mut Transaction,
    name: &str,
    title: &str,
    predecessors: u64,
) -> Result<bool, Error> {
    // The random piece keeps a log that is made again under an old name from passing as the old one.
    let origin = format!("{}/{name}/{}", ledger.installation(), hex::encode(random::<8>()?));
    let signing = ledger.keys().signing_keys()?.pop().ok_or_else(|| Error::internal("there is no signing key"))?;
    let key = log_key(&origin, &signing)?;
    let empty = Checkpoint { origin, size: 0, root: Frontier::default().root() };
    let note = empty.sign(&signing).map_err(Error::internal)?;
    Ok(store::logs::insert(transaction, store::logs::NewLog { name, title, key: key.to_string(), note, predecessors })
        .await?)
}

/// Closes a log, and gives its name, ingest keys and roles to an empty one.
pub async fn replace_log(ledger: &Ledger, transaction: &mut Transaction, old: &Head) -> Result<(), Error> {
    let title = format!("{} (closed log {})", old.title, old.predecessors + 1);
    store::logs::rename(transaction, old.id, &old.closed_name(), &title).await?;
    add_empty_log(ledger, transaction, &old.name, &old.title, old.predecessors + 1).await?;
    let successor = store::logs::named(transaction, &old.name).await?.id;
    store::logs::close(transaction, old.id, successor).await?;
    // A revocation may be among what was lost, and no proof can reach from one log into another.
    store::directives::revoke_all(transaction, old.id, ledger.now()).await?;
    if old.name == ADMIN_LOG {
        store::aliases::renumber(transaction, old.checkpoint.size).await?;
    }
    Ok(())
}
