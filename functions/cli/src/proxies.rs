//! Finds a request's client. Anyone can send `X-Forwarded-For`, so only what a trusted proxy added to it is believed.

use std::net::{IpAddr, SocketAddr};

use axum::http::HeaderMap;
use esteira_core::{Error, Result};
use ipnet::IpNet;

pub struct TrustedProxies(Vec<IpNet>);

impl TrustedProxies {
    /// Addresses or ranges, separated by commas.
    pub fn parse(list: &str) -> Result<Self> {
        let range = |text: &str| {
            let read = text.parse().or_else(|_| text.parse::<IpAddr>().map(IpNet::from));
            read.map_err(|_| {
                Error::internal(format_args!("ESTEIRA_TRUSTED_PROXIES: {text} is not an address or a range"))
            })
        };
        list.split(',').map(str::trim).filter(|text| !text.is_empty()).map(range).collect::<Result<_>>().map(Self)
    }

    /// Each proxy appends its own peer, so the client is the last address that is not a proxy's.
    pub fn client(&self, peer: IpAddr, headers: &HeaderMap) -> IpAddr {
        let lines = headers.get_all("x-forwarded-for").into_iter().rev();
        let mut hops = lines.flat_map(|line| line.as_bytes().rsplit(|byte| *byte == b',')).map(address);
        let mut client = peer.to_canonical();
        while self.0.iter().any(|range| range.contains(&client))
            && let Some(Some(hop)) = hops.next()
        {
            client = hop.to_canonical();
        }
        client
    }
}

/// Some proxies add the port.
fn address(hop: &[u8]) -> Option<IpAddr> {
    let hop = str::from_utf8(hop).ok()?.trim();
    hop.parse().or_else(|_| hop.parse().map(|address: SocketAddr| address.ip())).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_hops_that_trusted_proxies_added_are_believed() {
        let proxies = TrustedProxies::parse("127.0.0.1, 10.0.0.0/8").unwrap();
        let cases: [(&str, &[&str], &str); 6] = [
            ("192.0.2.1", &["192.0.2.9"], "192.0.2.1"),
            ("127.0.0.1", &[], "127.0.0.1"),
            ("::ffff:127.0.0.1", &["192.0.2.9, 192.0.2.1:443"], "192.0.2.1"),
            ("127.0.0.1", &["192.0.2.9", "192.0.2.1, 10.1.1.1"], "192.0.2.1"),
            ("127.0.0.1", &["10.1.1.1, 2001:db8::1"], "2001:db8::1"),
            ("127.0.0.1", &["192.0.2.9, unknown"], "127.0.0.1"),
        ];
        for (peer, lines, client) in cases {
            let header = |line: &&str| ("x-forwarded-for".parse().unwrap(), line.parse().unwrap());
            assert_eq!(proxies.client(peer.parse().unwrap(), &lines.iter().map(header).collect()).to_string(), client);
        }
    }
}
