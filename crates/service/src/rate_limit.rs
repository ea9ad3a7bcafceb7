//! Counts requests per caller, in bounded memory. Each server counts for itself.

use std::{
    collections::HashMap,
    hash::{BuildHasher, Hash, RandomState},
    num::NonZeroU32,
    sync::Mutex,
    time::{Duration, Instant},
};

use whosent_log::locked;

const MINUTE: Duration = Duration::from_secs(60);
/// About 3 MiB.
const MAX_KEYS: usize = 100_000;

/// Each key has a minute's worth of requests, which comes back evenly.
#[derive(Default)]
pub struct RateLimiter {
    hasher: RandomState,
    /// For the hash of each key, the time at which its whole allowance is back.
    restored_at: Mutex<HashMap<u64, Instant>>,
}

impl RateLimiter {
    /// Counts a request if it is within the limit. The error is how long `key` must wait until its next one is.
    pub fn take(&self, key: impl Hash, per_minute: NonZeroU32, now: Instant) -> Result<(), Duration> {
        let mut all = locked(&self.restored_at);
        if all.len() >= all.capacity().min(MAX_KEYS) {
            make_room(&mut all, now);
        }
        let restored_at = all.entry(self.hasher.hash_one(key)).or_insert(now);
        let later = now.max(*restored_at) + MINUTE / per_minute.get();
        if later > now + MINUTE {
            return Err(later - (now + MINUTE));
        }
        *restored_at = later;
        Ok(())
    }
}

/// Forgets the keys whose allowance is back, and in a flood of keys also those that have used the least. At least half
/// of the map is free afterwards, so that the cost is spread over many requests.
fn make_room(all: &mut HashMap<u64, Instant>, now: Instant) {
    let mut horizon = now;
    if all.len() > MAX_KEYS / 2 {
        let mut times: Vec<Instant> = all.values().copied().collect();
        horizon = now.max(*times.select_nth_unstable(all.len() - MAX_KEYS / 2).1);
    }
    all.retain(|_, restored_at| horizon < *restored_at);
    all.reserve(all.len());
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flood_of_keys_neither_grows_the_map_nor_frees_a_throttled_caller() {
        let limiter = RateLimiter::default();
        let limit = NonZeroU32::new(2).unwrap();
        let now = Instant::now();
        assert_eq!([(); 3].map(|()| limiter.take("ada", limit, now)), [Ok(()), Ok(()), Err(MINUTE / 2)]);
        assert!((0..2 * MAX_KEYS).all(|other| limiter.take(other, limit, now).is_ok()));
        assert!(limiter.restored_at.lock().unwrap().len() <= MAX_KEYS);
        assert_eq!(limiter.take("ada", limit, now), Err(MINUTE / 2));
        assert_eq!(limiter.take("ada", limit, now + MINUTE / 2), Ok(()));
    }
}
