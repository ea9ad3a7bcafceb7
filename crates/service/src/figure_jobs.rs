//! Works out the figures of a long report in the background, for as long as its reader keeps asking.

use std::{
    collections::HashMap,
    sync::{
        Arc, Mutex,
        atomic::{AtomicU64, Ordering},
    },
    time::Duration,
};

use chrono_tz::Tz;
use tokio::{
    sync::{Semaphore, watch},
    time::{Instant, sleep_until, timeout},
};
use whosent_analysis::figures::Figures;
use whosent_evidence::Period;
use whosent_governance::{Mark, Reader, Reporting};
use whosent_identity::Viewer;
use whosent_log::{Error, locked};
use whosent_report::Occasion;

/// A period with no more records is worked out while its page waits, and is not kept.
const WORKED_OUT_IN_PLACE: u64 = 10_000;
/// How long a reader's question waits for a job that was running already.
const WAIT: Duration = Duration::from_secs(1);
const ABANDONED_AFTER: Duration = Duration::from_secs(10);
const KEPT_FOR: Duration = Duration::from_secs(600);
const MAX_JOBS: usize = 64;

/// Each takes a core.
static WORKERS: Semaphore = Semaphore::const_new(2);

#[derive(Clone, Default)]
pub struct FigureJobs(Arc<Mutex<HashMap<Key, Arc<Job>>>>);

/// How many records a job has read, and how many there are.
pub struct Running {
    pub done: u64,
    pub all: u64,
}

/// Which figures will do.
#[derive(Clone, Copy)]
pub enum Wanted {
    /// Those of any checkpoint with at least so many records.
    Recent(u64),
    /// Those of the prepared report of that record.
    Prepared(u64),
}

/// Figures are never shared between accounts, since each has its own access.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Key {
    account: Option<String>,
    log: String,
    period: [Option<i64>; 2],
    zone: Tz,
    prepared: Option<u64>,
}

struct Job {
    occasion: Occasion,
    began: Instant,
    done: AtomicU64,
    last_asked: Mutex<Instant>,
    /// Up to here, nothing was withheld that the figures could show.
    vetted: Mutex<Mark>,
    /// It closes without a value if the job is abandoned.
    outcome: watch::Receiver<Option<Result<Figures, Error>>>,
}

impl FigureJobs {
    /// `reader` is at the newest checkpoint. The figures come with the occasion that they were worked out for.
    pub async fn figures(
        &self,
        by: &Viewer,
        reader: &Reader,
        reporting: &Reporting,
        occasion: Occasion,
        wanted: Wanted,
    ) -> Result<Result<(Occasion, Figures), Running>, Error> {
        let all = reader.count(reporting.filter()).await?;
        if all <= WORKED_OUT_IN_PLACE {
            let figures = reporting.figures(occasion.issued, occasion.zone, drop).await?;
            return Ok(Ok((occasion, figures)));
        }
        let key = Key::of(by, reporting.filter().period, &occasion, wanted);
        let mark = reader.mark().await?;
        let Some(job) = self.usable(&key, reader, wanted).await? else {
            self.start(key, reporting.clone(), occasion, mark)?;
            return Ok(Err(Running { done: 0, all }));
        };
        *locked(&job.vetted) = mark;
        *locked(&job.last_asked) = Instant::now();
        let mut outcome = job.outcome.clone();
        let _ = timeout(WAIT, outcome.wait_for(Option::is_some)).await;
        let outcome = outcome.borrow().clone();
        match outcome {
            None => Ok(Err(Running { done: job.done.load(Ordering::Relaxed).min(all), all })),
            Some(Ok(figures)) => Ok(Ok((job.occasion.clone(), figures))),
            Some(Err(error)) => {
                locked(&self.0).remove(&key);
                Err(error)
            }
        }
    }

    /// Drops the figures that have been kept long enough, since they can name people.
    pub fn forget_old(&self) {
        locked(&self.0).retain(|_, job| {
            job.is_running() || (job.has_ended() && job.began.elapsed() < KEPT_FOR) || job.is_awaited()
        });
    }

    async fn usable(&self, key: &Key, reader: &Reader, wanted: Wanted) -> Result<Option<Arc<Job>>, Error> {
        self.forget_old();
        let is_new_enough =
            |job: &Arc<Job>| !matches!(wanted, Wanted::Recent(size) if job.occasion.checkpoint.size < size);
        let found = locked(&self.0).get(key).cloned();
        let Some(job) = found.filter(|job| (job.is_running() || job.has_ended()) && is_new_enough(job)) else {
            return Ok(None);
        };
        let vetted = locked(&job.vetted).clone();
        Ok((!reader.has_withheld_since(&vetted).await?).then_some(job))
    }

    fn start(&self, key: Key, reporting: Reporting, occasion: Occasion, mark: Mark) -> Result<(), Error> {
        let (answer, outcome) = watch::channel(None);
        let began = Instant::now();
        let job =
            Arc::new(Job { occasion, began, done: 0.into(), last_asked: began.into(), vetted: mark.into(), outcome });
        let mut jobs = locked(&self.0);
        if jobs.len() >= MAX_JOBS {
            jobs.retain(|_, job| job.is_running());
        }
        if jobs.len() >= MAX_JOBS {
            return Err(Error::Conflict("too many reports are being worked out; try again in a minute".into()));
        }
        jobs.insert(key, Arc::clone(&job));
        tokio::spawn(async move {
            tokio::select! {
                figures = job.work_out(&reporting) => drop(answer.send(Some(figures))),
                () = job.abandoned() => {}
            }
        });
        Ok(())
    }
}

impl Key {
    fn of(by: &Viewer, period: Period, occasion: &Occasion, wanted: Wanted) -> Self {
        Self {
            account: by.name().map(Into::into),
            log: occasion.checkpoint.origin.clone(),
            period: [period.from, period.to].map(|end| end.map(|time| time.micros())),
            zone: occasion.zone,
            prepared: if let Wanted::Prepared(index) = wanted { Some(index) } else { None },
        }
    }
}

impl Job {
    async fn work_out(&self, reporting: &Reporting) -> Result<Figures, Error> {
        let _turn = WORKERS.acquire().await.map_err(Error::internal)?;
        let advance = |records| _ = self.done.fetch_add(records, Ordering::Relaxed);
        reporting.figures(self.occasion.issued, self.occasion.zone, advance).await
    }

    async fn abandoned(&self) {
        while self.is_awaited() {
            let last_asked = *locked(&self.last_asked);
            sleep_until(last_asked + ABANDONED_AFTER).await;
        }
    }

    fn is_awaited(&self) -> bool {
        locked(&self.last_asked).elapsed() < ABANDONED_AFTER
    }

    fn has_ended(&self) -> bool {
        self.outcome.borrow().is_some()
    }

    fn is_running(&self) -> bool {
        !self.has_ended() && self.outcome.has_changed().is_ok()
    }
}
