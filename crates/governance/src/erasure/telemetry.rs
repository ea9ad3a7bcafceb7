//! Telemetry is acknowledged some minutes before it is recorded. An erasure waits for it, and takes it too.

use whosent_log::{Error, Head, Ledger, ingest::pending_spans};

use super::{
    mentions::Finder,
    postponing::Postponed,
    queue::{QueuedErasure, Target},
};
use crate::persons;

/// Whether something that came before the request, and names the person, has yet to be recorded and let go.
pub(super) async fn is_waiting(ledger: &Ledger, system: &str, queued: &QueuedErasure) -> Result<bool, Error> {
    let Target::Person(traces) = &queued.target else { return Ok(false) };
    let finder = Finder::new(traces);
    pending_spans::has_any(ledger, system, queued.requested, |sender, spans| {
        sender.is_some_and(|sender| traces.identities.contains(&sender.identity())) || finder.is_in_name(spans)
    })
    .await
}

/// Has a request that waited for telemetry reach all that was recorded meanwhile.
pub(super) async fn catch_up(ledger: &Ledger, head: &Head, queued: &mut QueuedErasure) -> Result<(), Error> {
    if queued.postponed.contains(&Postponed::Telemetry)
        && let Target::Person(traces) = &mut queued.target
    {
        // What has come about them since the request has a new pseudonym.
        let person =
            persons::brought_up_to_date(ledger, &mut ledger.connection().await?, head, traces.selection()).await?;
        traces.pseudonyms = person.pseudonyms;
        queued.end = (head.id, head.checkpoint.size);
    }
    Ok(())
}
