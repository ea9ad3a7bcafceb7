//! Limits the registrations and the failed requests that reach the OAuth routes.
//!
//! A valid request is never refused here. A stranger who shares an address with honest agents could otherwise stop
//! their tokens, their revocations and a provider's logouts.

use std::{
    net::IpAddr,
    num::NonZeroU32,
    time::{Duration, Instant},
};

use axum::{
    Json,
    response::{IntoResponse, Response},
};
use http::{StatusCode, header::RETRY_AFTER};
use serde_json::json;
use whosent_identity::network_of;
use whosent_service::rate_limit::RateLimiter;

/// Well below the address's limit, so that one broken agent does not use up the allowance of those behind its proxy.
const PER_CLIENT_PER_MINUTE: NonZeroU32 = NonZeroU32::new(300).unwrap();
const PER_ADDRESS_PER_MINUTE: NonZeroU32 = NonZeroU32::new(1200).unwrap();

#[derive(Default)]
pub struct Throttle(RateLimiter);

/// Who a request says that it is from. Nothing has verified it.
#[derive(Clone, Copy, Hash)]
pub enum Sender<'a> {
    Client(&'a str),
    Provider(&'a str),
    Unregistered,
}

pub struct Throttled {
    pub retry_after: Duration,
}

impl Throttle {
    /// Counts a failure or a registration. The error says that the sender is past a limit.
    pub fn count(&self, address: IpAddr, sender: Sender) -> Result<(), Throttled> {
        let network = network_of(address);
        let now = Instant::now();
        let throttled = |retry_after| Throttled { retry_after };
        self.0.take((network, Some(sender)), PER_CLIENT_PER_MINUTE, now).map_err(throttled)?;
        self.0.take((network, None::<Sender>), PER_ADDRESS_PER_MINUTE, now).map_err(throttled)
    }
}

impl IntoResponse for Throttled {
    fn into_response(self) -> Response {
        let seconds = self.retry_after.as_secs() + 1;
        let description = "too many registrations or failed requests have come from this address";
        let error = json!({"error": "temporarily_unavailable", "error_description": description});
        (StatusCode::TOO_MANY_REQUESTS, [(RETRY_AFTER, seconds.to_string())], Json(error)).into_response()
    }
}
