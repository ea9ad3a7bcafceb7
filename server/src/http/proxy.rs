//! Who the client is, behind a proxy.

use std::net::{IpAddr, SocketAddr};

use http::HeaderMap;
use ipnet::IpNet;

pub fn network(text: &str) -> Result<IpNet, &'static str> {
    let network = text.trim().parse().or_else(|_| text.trim().parse::<IpAddr>().map(IpNet::from));
    network.map_err(|_| "it must be an address or a network, such as 127.0.0.1 or 10.0.0.0/8")
}

/// Each proxy appends its own peer. So the client is the last that is no trusted proxy, and all before it is its word.
pub fn client(peer: IpAddr, headers: &HeaderMap, trusted: &[IpNet]) -> IpAddr {
    let lines = headers.get_all("x-forwarded-for").iter();
    let mut hops = lines.flat_map(|line| line.as_bytes().split(|&byte| byte == b',')).rev();
    let mut client = peer.to_canonical();
    while trusted.iter().any(|network| network.contains(&client))
        && let Some(earlier) = hops.next().and_then(address)
    {
        client = earlier.to_canonical();
    }
    client
}

/// Some proxies add the port.
fn address(hop: &[u8]) -> Option<IpAddr> {
    let hop = str::from_utf8(hop).ok()?.trim();
    hop.parse().or_else(|_| hop.parse::<SocketAddr>().map(|socket| socket.ip())).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_trusted_proxy_names_the_client() {
        let trusted = [network("10.0.0.0/8").unwrap(), network("::1").unwrap()];
        for (peer, forwarded, expected) in [
            ("192.0.2.1", "198.51.100.1", "192.0.2.1"),
            ("10.0.0.1", "198.51.100.1", "198.51.100.1"),
            ("::ffff:10.0.0.1", "203.0.113.9, 198.51.100.1:443, 10.0.0.2", "198.51.100.1"),
            ("::1", "198.51.100.1, unknown", "::1"),
        ] {
            let headers = HeaderMap::from_iter([("x-forwarded-for".parse().unwrap(), forwarded.parse().unwrap())]);
            assert_eq!(client(peer.parse().unwrap(), &headers, &trusted).to_string(), expected, "{peer}: {forwarded}");
        }
    }
}
