//! The findings of all of a reader's systems.

use whosent_analysis::findings::Status;
use whosent_evidence::Kind;
use whosent_governance::{Finding, Reader, findings, read::access};
use whosent_identity::Viewer;
use whosent_log::{Error, Ledger, cases::Presence};

/// By system, and in each the newest first. With no `system`, they are those of every system's open log.
pub async fn list(
    ledger: &Ledger,
    by: &Viewer,
    system: Option<&str>,
    status: Option<Status>,
) -> Result<Vec<(Reader, u64, Finding)>, Error> {
    let readers = match system {
        Some(system) => vec![access::reader(ledger, by, system).await?],
        None => {
            let presence = Presence::load(ledger).await?;
            let mut all = access::readers(ledger, by).await?;
            all.retain(|reader| presence.has(reader.head(), Kind::Finding) && !reader.head().is_closed());
            all
        }
    };
    let mut all = Vec::new();
    for reader in readers {
        let wanted = findings::list(&reader)
            .await?
            .into_iter()
            .filter(|(_, one)| status.is_none_or(|status| one.status == status));
        all.extend(wanted.map(|(index, finding)| (reader.clone(), index, finding)));
    }
    Ok(all)
}
