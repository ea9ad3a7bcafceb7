//! Limits what strangers may send to the OAuth routes. A token exchange that succeeds is never counted.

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
use ipnet::Ipv6Net;
use serde_json::json;

use crate::rate_limit::RateLimiter;

/// Well below the address's limit, so that one broken agent does not lock out the others behind its proxy or NAT.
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
    /// Call this before anything is read from the store or written to it.
    pub fn check(&self, address: IpAddr, sender: Sender) -> Result<(), Throttled> {
        let network = network_of(address);
        let now = Instant::now();
        let for_sender = self.0.wait((network, Some(sender)), PER_CLIENT_PER_MINUTE, now);
        let for_address = self.0.wait((network, None::<Sender>), PER_ADDRESS_PER_MINUTE, now);
        for_sender.max(for_address).map_or(Ok(()), |retry_after| Err(Throttled { retry_after }))
    }

    /// Counts a request that failed, or that anyone can make succeed.
    pub fn count(&self, address: IpAddr, sender: Sender) {
        let network = network_of(address);
        let now = Instant::now();
        if self.0.take((network, Some(sender)), PER_CLIENT_PER_MINUTE, now) {
            self.0.take((network, None::<Sender>), PER_ADDRESS_PER_MINUTE, now);
        }
    }
}

/// One IPv6 subscriber has a whole /64 to choose addresses from.
fn network_of(address: IpAddr) -> IpAddr {
    match address {
        IpAddr::V4(_) => address,
        IpAddr::V6(v6) => Ipv6Net::new(v6, 64).map_or(address, |network| network.network().into()),
    }
}

impl IntoResponse for Throttled {
    fn into_response(self) -> Response {
        let seconds = self.retry_after.as_secs() + 1;
        let description = "too many failed or unauthenticated requests have come from this address";
        let error = json!({"error": "temporarily_unavailable", "error_description": description});
        (StatusCode::TOO_MANY_REQUESTS, [(RETRY_AFTER, seconds.to_string())], Json(error)).into_response()
    }
}
