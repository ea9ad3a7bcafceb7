//! How many requests one person may send through the gateway. Each server counts for itself.

use std::{num::NonZeroU32, time::Instant};

use serde_json::Value;
use whosent_log::GatewayRules;
use whosent_service::rate_limit::RateLimiter;

#[derive(Default)]
pub struct Rates(RateLimiter);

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
        if self.0.take(key("requests"), rules.rate(), now).is_ok() {
            Pace::Within
        } else if self.0.take(key("refusals"), NonZeroU32::MIN, now).is_ok() {
            Pace::FirstBeyond
        } else {
            Pace::Beyond
        }
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::{Pace::*, *};

    #[test]
    fn each_caller_has_a_minutes_worth_which_comes_back_evenly() {
        let rules = GatewayRules { requests_per_minute: NonZeroU32::new(2), ..GatewayRules::default() };
        let rates = Rates::default();
        let start = Instant::now();
        let count = |caller: &str, second| rates.count(&rules, caller.into(), start + Duration::from_secs(second));
        assert_eq!([0, 0, 0, 29].map(|second| count("ada", second)), [Within, Within, FirstBeyond, Beyond]);
        assert!((0..100).all(|other| count(&other.to_string(), 29) == Within));
        assert_eq!([30, 30, 60, 60].map(|second| count("ada", second)), [Within, Beyond, Within, FirstBeyond]);
    }
}
