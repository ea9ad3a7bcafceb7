//! Plays months of sessions into a ledger whose clock is turned back.

use std::sync::{
    Arc,
    atomic::{AtomicI64, Ordering},
};

use anyhow::Result;
use chrono::{DateTime, Datelike, NaiveTime, TimeDelta, Utc};
use rand::{RngExt, SeedableRng, rngs::StdRng, seq::IndexedRandom};
use whosent_analysis::event::Event;
use whosent_evidence::Timestamp;
use whosent_governance::findings;
use whosent_identity::{HeldRole, Viewer, accounts, sources, systems};
use whosent_log::{Ledger, Options, Source, ingest};

use super::{
    biometric,
    company::{ENGINEERING, LENDING, Story, System},
    directed::{self, Support},
    fleet::{self, Fleet},
    privacy, register,
    script::Script,
};
use crate::commands::progress_bar;

const DAYS: i64 = 130;
/// Sessions that end this close together are sent in one request, which keeps a large demo quick.
const BATCH_SPAN: TimeDelta = TimeDelta::minutes(10);
const EVENTS_PER_BATCH: usize = 2000;
/// Each system's share of the records, in percent.
const SYSTEMS: [(System, u64); 2] = [(LENDING, 60), (ENGINEERING, 40)];

pub struct Clock(Arc<AtomicI64>);

impl Clock {
    pub fn set(&self, time: Timestamp) {
        self.0.store(time.micros(), Ordering::Relaxed);
    }
}

struct Writer {
    system: &'static System,
    source: Source,
    random: StdRng,
    /// In all, and so far.
    wanted: u64,
    written: u64,
}

pub async fn write(options: Options, records: u64, staff: &[(&str, HeldRole)]) -> Result<()> {
    let now = Utc::now();
    let first_day = now.date_naive().and_time(NaiveTime::MIN).and_utc() - TimeDelta::days(DAYS);
    let clock = Clock(AtomicI64::new(first_day.timestamp_micros()).into());
    let folder = options.data.clone();
    let micros = Arc::clone(&clock.0);
    let read_clock = Arc::new(move || Timestamp::from_micros(micros.load(Ordering::Relaxed)));
    let ledger = Ledger::open(Options { clock: read_clock, ..options }).await?;
    let mut writers = set_up(&ledger, records, staff).await?;
    let support = Support::set_up(&ledger, &clock).await?;
    for system in [LENDING.name, ENGINEERING.name, directed::SYSTEM] {
        register::declare(&ledger, &Viewer::operator(), system).await?;
    }
    let fleet = Fleet::set_up(&ledger).await?;
    let days: Vec<DateTime<Utc>> = (0..=DAYS).map(|day| first_day + TimeDelta::days(day)).collect();
    let mut random = StdRng::seed_from_u64(1);
    let loads: Vec<u64> =
        days.iter().zip(0..).map(|(day, age)| load(day, age) * random.random_range(70..130)).collect();
    let bar = progress_bar(days.len() as u64);
    let all = loads.iter().sum::<u64>();
    let mut due = 0;
    for (&day, load) in days.iter().zip(loads) {
        due += load;
        for writer in &mut writers {
            let mut events = writer.day(day, writer.wanted * due / all);
            events.retain(|event| event.time < Some(now.into()));
            for (sent, batch) in batches(events) {
                clock.set(sent);
                ingest::record(&ledger, &writer.source, batch).await?;
            }
        }
        support.routine(day, (now - day).num_days()).await?;
        fleet.play(&ledger, &clock, day, (now - day).num_days()).await?;
        let night = day + TimeDelta::hours(23);
        // Today's stories are still to be played, at their own times.
        if night + TimeDelta::days(1) < now {
            clock.set(night.into());
            findings::scan::run(&ledger).await?;
        }
        bar.inc(1);
    }
    bar.finish_and_clear();
    support.play(first_day + TimeDelta::days(DAYS), &folder).await?;
    biometric::play(&ledger, &clock, first_day + TimeDelta::days(DAYS)).await?;
    if let Some(lending) = writers.first() {
        privacy::play(&ledger, &clock, &lending.source, now).await?;
    }
    clock.set(now.into());
    findings::scan::run(&ledger).await?;
    fleet::handle_findings(&ledger, &privacy::staff(&ledger, "compliance").await?).await?;
    ledger.close().await;
    Ok(())
}

async fn set_up(ledger: &Ledger, records: u64, staff: &[(&str, HeldRole)]) -> Result<Vec<Writer>> {
    let operator = Viewer::operator();
    let mut writers = Vec::new();
    for (system, share) in &SYSTEMS {
        systems::add(ledger, &operator, system.name, Some(system.title)).await?;
        let key = sources::add(ledger, &operator, system.name, system.source, None).await?;
        let source = sources::for_key(ledger, key.expose()).await?;
        let random = StdRng::seed_from_u64(*share);
        writers.push(Writer { system, source, random, wanted: records * share / 100, written: 0 });
    }
    for (name, held) in staff {
        accounts::add_role(ledger, &operator, name, held).await?;
    }
    Ok(writers)
}

/// Use grows over the months, and all but stops at weekends.
fn load(day: &DateTime<Utc>, age: u64) -> u64 {
    (60 + age) * if day.weekday().num_days_from_monday() < 5 { 8 } else { 1 }
}

impl Writer {
    /// One day's events in order of time, until `due` have been written in all.
    fn day(&mut self, day: DateTime<Utc>, due: u64) -> Vec<Event> {
        let mut events = Vec::new();
        if self.written < due && self.random.random_ratio(2, 3) {
            events.extend(self.session(self.system.nightly, day + TimeDelta::hours(1), None));
        }
        while self.written < due {
            let start = day + TimeDelta::seconds(self.random.random_range(7 * 3600..17 * 3600));
            let person = self.system.people.choose(&mut self.random).copied();
            let request = self.system.requests.choose_weighted(&mut self.random, |(_, weight)| *weight);
            events.extend(self.session(request.map_or(self.system.nightly, |(story, _)| *story), start, person));
        }
        events.sort_by_key(|event| event.time);
        events
    }

    fn session(&mut self, story: Story, start: DateTime<Utc>, person: Option<&str>) -> Vec<Event> {
        let mut script = Script::new(self.random.random(), start.into(), person);
        story(&mut script);
        self.written += script.events.len() as u64;
        script.events
    }
}

/// Each batch with the time at which it is sent.
fn batches(events: Vec<Event>) -> Vec<(Timestamp, Vec<Event>)> {
    let together = |one: &Event, next: &Event| one.time.map(|time| time.plus(BATCH_SPAN)) > next.time;
    let batches = events.chunk_by(together).flat_map(|run| run.chunks(EVENTS_PER_BATCH));
    batches.filter_map(|batch| Some((batch.last()?.time?, batch.to_vec()))).collect()
}
