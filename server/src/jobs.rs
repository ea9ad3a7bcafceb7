//! What a server does unasked. Several servers may all run these on one database.

use std::time::{Duration, Instant};

use chrono::TimeDelta;
use futures::future::join_all;
use tokio::{task::JoinSet, time::sleep};
use whosent_governance::{erasure, findings, retention};
use whosent_identity::{Authority, Rechecked};
use whosent_log::{Lane, Ledger, WorkFolder, ingest, jobs, outbox, search, summaries};
use whosent_service::{AppState, hand_in::prepare_due_reports, messages};

use crate::{anchoring, clock, delivery, siem, telemetry::record_due_traces};

pub const RETENTION: &str = "retention";
const UNFINISHED_ERASURES: &str = "erasures";
const FINDINGS: &str = "findings";
const REMINDERS: &str = "reminders";
const SCHEDULED_REPORTS: &str = "reports";
const BETWEEN_CHECKS: Duration = Duration::from_secs(60);
/// Each run writes a record for each part that it removes, so running more often would fill the log with those.
const BETWEEN_RETENTIONS: TimeDelta = TimeDelta::hours(6);
const BETWEEN_TRACES: Duration = Duration::from_secs(30);
const BETWEEN_ANCHORINGS: Duration = Duration::from_secs(1);
const BETWEEN_CATCHING_UP: Duration = Duration::from_secs(2);
const BETWEEN_SWEEPS: Duration = Duration::from_secs(3600);
const BETWEEN_NOTICES: Duration = Duration::from_secs(1);
/// How soon a recheck that is due begins, such as the one after a logout.
const BETWEEN_RECHECK_POLLS: Duration = Duration::from_secs(2);
const PARALLEL_RECHECKS: usize = 4;
const BEFORE_REMINDERS: Duration = Duration::from_secs(2);
const BETWEEN_REMINDERS: Duration = Duration::from_secs(300);

/// Never ends.
pub async fn run(state: AppState) {
    // A server that was killed during an upload left its files there.
    WorkFolder::clear_abandoned(&std::env::temp_dir());
    let rechecks = join_all((0..PARALLEL_RECHECKS).map(|_| recheck(&state.authority)));
    tokio::join!(
        retain(&state.ledger),
        prepare_reports(&state),
        scan_for_findings(&state.ledger),
        address_notices(&state.ledger),
        remind(&state.ledger),
        send_messages(&state),
        end_traces(&state.ledger),
        catch_up(
            &state.ledger,
            "a word filter",
            |ledger| async move { erasure::word_filters::build_some(&ledger).await }
        ),
        catch_up(&state.ledger, "the search index", |ledger| async move { search::index::build_some(&ledger).await }),
        catch_up(&state.ledger, "an encrypted summary", |ledger| async move { summaries::encrypt_some(&ledger).await }),
        prepare_purges(&state.ledger),
        anchor(&state),
        siem::keep_forwarding(&state.ledger),
        rechecks
    );
}

/// Asks providers whether their people are still there.
async fn recheck(authority: &Authority) {
    loop {
        match authority.recheck_next().await {
            Ok(Some(Rechecked::Failed(error))) => tracing::warn!("a person could not be checked again: {error}"),
            Ok(Some(_)) => {}
            Ok(None) => sleep(BETWEEN_RECHECK_POLLS).await,
            Err(error) => {
                tracing::error!("{error}");
                sleep(BETWEEN_CHECKS).await;
            }
        }
    }
}

/// Each attempt is a task of its own, so that a slow service holds up no other.
async fn anchor(state: &AppState) {
    let mut attempts = JoinSet::new();
    loop {
        for due in whosent_log::anchoring::take_due(&state.ledger, false)
            .await
            .inspect_err(|error| tracing::error!("{error}"))
            .unwrap_or_default()
        {
            let authority = state.authority.clone();
            attempts.spawn(async move { anchoring::attempt(authority.http()?, &due).await });
        }
        sleep(BETWEEN_ANCHORINGS).await;
        let ended = std::iter::from_fn(|| attempts.try_join_next()).flatten();
        ended.filter_map(Result::err).for_each(|error| tracing::warn!("{error:#}"));
    }
}

async fn end_traces(ledger: &Ledger) {
    loop {
        if record_due_traces(ledger).await.inspect_err(|error| tracing::error!("{error}")).unwrap_or_default() == 0 {
            sleep(BETWEEN_TRACES).await;
        }
    }
}

/// Repeats `step`, which returns how much it did. While events are coming in, it takes only a tenth of the time. It would
/// otherwise follow each with a commit of its own, for which the next event waits.
async fn catch_up<Step>(ledger: &Ledger, what: &str, step: fn(Ledger) -> Step)
where
    Step: Future<Output = Result<usize, whosent_log::Error>> + Send + 'static,
{
    loop {
        let began = Instant::now();
        let requests = ingest::requests_so_far(ledger);
        // In a task of its own, since the other jobs share this one's thread.
        let built = tokio::spawn(step(ledger.clone())).await;
        let is_busy = ingest::requests_so_far(ledger) > requests || ingest::queued_bytes(ledger) > 0;
        let built = built.map_err(whosent_log::Error::internal).flatten();
        match built.inspect_err(|error| tracing::error!("{what} could not be built: {error}")) {
            Err(_) => sleep(BETWEEN_CHECKS).await,
            Ok(0) => sleep(BETWEEN_CATCHING_UP).await,
            Ok(_) if is_busy => sleep(began.elapsed() * 9).await,
            Ok(_) => {}
        }
    }
}

/// So that no erasure has to read the whole database.
async fn prepare_purges(ledger: &Ledger) {
    loop {
        if let Err(error) = ledger.database().prepare_purge().await {
            tracing::error!("the database could not be swept: {error}");
        }
        sleep(BETWEEN_SWEEPS).await;
    }
}

async fn retain(ledger: &Ledger) {
    loop {
        sleep(BETWEEN_CHECKS).await;
        if let Some(jump) = clock::ignored_jump() {
            tracing::error!(
                "the machine's clock jumped by {} hours, and is ignored; restart if it is now right",
                jump.num_hours()
            );
            continue;
        }
        if let Err(error) = jobs::run(ledger, UNFINISHED_ERASURES, TimeDelta::zero(), erasure::finish(ledger)).await {
            tracing::error!("an erasure could not be finished: {error}");
        }
        // A log that fails holds up no other, and fails the job, which is then tried again soon.
        let run = async { retention::run(ledger, false).await?.into_iter().try_for_each(|run| run.map(drop)) };
        if let Err(error) = jobs::run(ledger, RETENTION, BETWEEN_RETENTIONS, run).await {
            tracing::error!("retention failed: {error}");
        }
    }
}

async fn scan_for_findings(ledger: &Ledger) {
    loop {
        sleep(BETWEEN_CHECKS).await;
        let ledger = ledger.clone();
        // In a task of its own, since the other jobs share this one's thread.
        let scan =
            tokio::spawn(
                async move { jobs::run(&ledger, FINDINGS, TimeDelta::zero(), findings::scan::run(&ledger)).await },
            );
        if let Err(error) = scan.await.map_err(whosent_log::Error::internal).flatten() {
            tracing::error!("the scan for findings failed: {error}");
        }
    }
}

async fn prepare_reports(state: &AppState) {
    let ledger = &state.ledger;
    loop {
        sleep(BETWEEN_CHECKS).await;
        state.figures.forget_old();
        let run = async { prepare_due_reports(ledger).await.map(drop) };
        if let Err(error) = jobs::run(ledger, SCHEDULED_REPORTS, TimeDelta::zero(), run).await {
            tracing::error!("a scheduled report could not be prepared: {error}");
        }
    }
}

async fn address_notices(ledger: &Ledger) {
    loop {
        match messages::events::address(ledger).await.inspect_err(|error| tracing::error!("{error}")) {
            Err(_) => sleep(BETWEEN_CHECKS).await,
            Ok(0) => sleep(BETWEEN_NOTICES).await,
            Ok(_) => {}
        }
    }
}

async fn remind(ledger: &Ledger) {
    loop {
        sleep(BEFORE_REMINDERS).await;
        let ledger = &ledger.in_lane(Lane::Bulk);
        let run = async {
            let outcome = messages::reminders::post(ledger).await.and(messages::digest::post(ledger).await);
            // A failed job would stay taken for longer than the next turn takes to come.
            outcome.inspect_err(|error| tracing::error!("a reminder could not be made: {error}")).or(Ok(()))
        };
        let _ =
            jobs::run(ledger, REMINDERS, TimeDelta::zero(), run).await.inspect_err(|error| tracing::error!("{error}"));
        sleep(BETWEEN_REMINDERS).await;
    }
}

async fn send_messages(state: &AppState) {
    loop {
        let due =
            outbox::take_due(&state.ledger).await.inspect_err(|error| tracing::error!("{error}")).unwrap_or_default();
        join_all(due.iter().map(|attempt| delivery::deliver(state, attempt))).await;
        if due.is_empty() {
            sleep(BETWEEN_NOTICES).await;
        }
    }
}
