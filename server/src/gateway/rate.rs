//! How many requests one person may send through the gateway. Each server counts for itself.

use std::{
    collections::HashMap,
    num::NonZeroU32,
    sync::Mutex,
    time::{Duration, Instant},
};

use serde_json::Value;
use whosent_ledger::GatewayRules;

use super::locked;

const MINUTE: Duration = Duration::from_secs(60);

/// Each request uses up its share of a minute. This has, for each caller, the time at which all of it is back.
#[derive(Default)]
pub struct Rates(Mutex<HashMap<String, Instant>>);

#[derive(Debug, PartialEq)]
pub enum Pace {
    Within,
    /// The first in a minute that is too many. Only that one is recorded, or a flood would fill the log.
    FirstBeyond,
    Beyond,
}

impl Rates {
    pub fn count(&self, rules: &GatewayRules, caller: Value, now: Instant) -> Pace {
        let key = |purpose: &str| format!("{purpose} {} {caller}", rules.system);
        if self.take(key("requests"), rules.rate(), now) {
            Pace::Within
        } else if self.take(key("refusals"), NonZeroU32::MIN, now) {
            Pace::FirstBeyond
        } else {
            Pace::Beyond
        }
    }

    fn take(&self, key: String, per_minute: NonZeroU32, now: Instant) -> bool {
        let mut all = locked(&self.0);
        // Only when it would have to grow, so that the cost is spread over its callers.
        if all.len() == all.capacity() {
            all.retain(|_, restored| now < *restored);
            let callers = all.len();
            all.reserve(callers);
        }
        let restored = all.entry(key).or_insert(now);
        let later = now.max(*restored) + MINUTE / per_minute.get();
        let is_within = later <= now + MINUTE;
        if is_within {
            *restored = later;
        }
        is_within
    }
}

#[cfg(test)]
mod tests {
    use super::{Pace::*, *};

    #[test]
    fn each_caller_has_a_minutes_worth_which_comes_back_evenly() {
        let rules = GatewayRules { requests_per_minute: NonZeroU32::new(2), ..GatewayRules::default() };
        let (rates, start) = (Rates::default(), Instant::now());
        let count = |caller: &str, second| rates.count(&rules, caller.into(), start + Duration::from_secs(second));
        assert_eq!([0, 0, 0, 29].map(|second| count("ada", second)), [Within, Within, FirstBeyond, Beyond]);
        assert!((0..100).all(|other| count(&other.to_string(), 29) == Within));
        assert_eq!([30, 30, 60, 60].map(|second| count("ada", second)), [Within, Beyond, Within, FirstBeyond]);
    }
}
