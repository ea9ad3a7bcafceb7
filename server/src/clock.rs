//! The time that records bear and retention goes by. A wrong one cannot be taken back: a log's times never fall.

use std::{sync::Mutex, time::Duration};

use chrono::{TimeDelta, Utc};
use whosent_evidence::Timestamp;
use whosent_log::locked;

/// A correction is smaller than this.
const LARGEST_STEP: TimeDelta = TimeDelta::days(1);
/// An installation that has written nothing for longer is more likely on a machine with a wrong clock.
pub const LONGEST_PAUSE: TimeDelta = TimeDelta::days(366);

static CLOCK: Mutex<Steady> = Mutex::new(Steady::NEW);

struct Steady {
    /// The last reading of the machine's clock that was believed, and the time since boot at that moment.
    believed: Option<(Timestamp, Duration)>,
    /// An earlier reading is known to be wrong, so its correction is no jump.
    earliest: Timestamp,
}

/// The machine's clock, unless that has jumped since this process began.
pub fn now() -> Timestamp {
    locked(&CLOCK).read(Utc::now().into(), since_boot())
}

/// How far the machine's clock is ahead of [`now`], if it is being ignored.
pub fn ignored_jump() -> Option<TimeDelta> {
    Some(Utc::now() - now().utc()).filter(|jump| jump.abs() > LARGEST_STEP)
}

/// Says that the time is at least `newest`. A machine may boot in the past, and be set right later.
pub fn not_before(newest: Timestamp) {
    locked(&CLOCK).earliest = newest;
}

impl Steady {
    const NEW: Self = Self { believed: None, earliest: Timestamp::MIN };

    fn read(&mut self, machine: Timestamp, since_boot: Duration) -> Timestamp {
        let passed = |then| TimeDelta::from_std(since_boot.saturating_sub(then)).unwrap_or_default();
        let expected =
            self.believed.filter(|&(time, _)| time >= self.earliest).map(|(time, then)| time.plus(passed(then)));
        expected.filter(|expected| (machine.utc() - expected.utc()).abs() > LARGEST_STEP).unwrap_or_else(|| {
            self.believed = Some((machine, since_boot));
            machine
        })
    }
}

/// Unlike `Instant`, this goes on while the machine sleeps.
#[cfg(unix)]
fn since_boot() -> Duration {
    #[cfg(target_os = "linux")]
    let clock = rustix::time::ClockId::Boottime;
    #[cfg(not(target_os = "linux"))]
    let clock = rustix::time::ClockId::Monotonic;
    rustix::time::clock_gettime(clock).try_into().unwrap_or_default()
}

#[cfg(not(unix))]
fn since_boot() -> Duration {
    static START: std::sync::LazyLock<std::time::Instant> = std::sync::LazyLock::new(std::time::Instant::now);
    START.elapsed()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_jump_is_ignored_until_it_is_undone_and_a_correction_is_followed() {
        let mut clock = Steady::NEW;
        let year = 31_536_000;
        let readings = [
            (1000, 0),
            (950, 10),
            (960 + year, 20),
            (970 + year, 30),
            (980, 40),
            (980 + year, 40 + year),
            (990, 50 + year),
        ];
        let read = readings.map(|(machine, up)| clock.read(Timestamp::from_seconds(machine), Duration::from_secs(up)));
        assert_eq!(read, [1000, 950, 960, 970, 980, 980 + year, 990 + year].map(Timestamp::from_seconds));
    }

    #[test]
    fn a_clock_that_starts_before_the_newest_record_is_followed_when_it_is_set() {
        let year = 31_536_000;
        let mut clock = Steady { earliest: Timestamp::from_seconds(year), ..Steady::NEW };
        let read = [(5, 5), (year + 9, 6), (9 * year, 7)]
            .map(|(machine, up)| clock.read(Timestamp::from_seconds(machine), Duration::from_secs(up)));
        assert_eq!(read, [5, year + 9, year + 10].map(Timestamp::from_seconds));
    }
}
