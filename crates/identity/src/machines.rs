//! A team member's own ingest key. Their machine makes it, and they hand in only its hash.

use whosent_analysis::Change;
use whosent_evidence::{Hash, Kind};
use whosent_log::{ADMIN_LOG, AdminTransaction, Error, Ledger, heads};
use whosent_store as store;
use whosent_store::Head;

use crate::viewer::Viewer;

const MAX_MACHINES: u64 = 50;

/// The systems that the viewer may connect a machine to.
pub async fn connectable(ledger: &Ledger, by: &Viewer) -> Result<Vec<Head>, Error> {
    let mut heads = heads::all_open(ledger).await?;
    heads.retain(|name, _| name != ADMIN_LOG && by.is_member_of(name));
    heads.into_values().collect()
}

/// The key then writes to that system in the viewer's name alone.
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
