//! IP addresses that could be a person's.

use std::net::{Ipv4Addr, Ipv6Addr};

use super::numbers::Shape;
use crate::marker::IP;

pub(super) static SHAPES: [Shape; 2] = [
    Shape::new(IP, r"(?: \d{1,3}\. ){3} \d{1,3}", is_ipv4),
    Shape::new(IP, r"\b [[:xdigit:]]{4} (?: :{1,2}[[:xdigit:]]{1,4} ){1,7}", is_ipv6),
];

/// One that ends in 0 is a network, or a browser's version. Link-local addresses and the public resolvers are the
/// same for everyone, and a request to the first kind is evidence of an attack.
fn is_ipv4(text: &str) -> bool {
    text.parse::<Ipv4Addr>().is_ok_and(|address| {
        let is_resolver = matches!(address.octets(), [8, 8, 8, 8] | [8, 8, 4, 4] | [1, 1, 1, 1] | [9, 9, 9, 9]);
        let is_shared = address.is_loopback() || address.is_link_local() || address.is_multicast() || is_resolver;
        !is_shared && !matches!(address.octets(), [0 | 255, ..] | [.., 0])
    })
}

fn is_ipv6(text: &str) -> bool {
    text.parse::<Ipv6Addr>().is_ok_and(|address| matches!(address.segments()[0], 0x2000..=0x3fff | 0xfc00..=0xfe80))
}
