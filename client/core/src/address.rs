//! Where a server is, from any of the ways that people write it.

use std::{fmt, net::Ipv6Addr};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

/// The port of a server that is named with neither scheme nor port.
const DEFAULT_PORT: u16 = 7878;

/// A server's root. It displays as an `http` or `https` address with no final slash.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Address {
    secure: bool,
    /// The host, any port and any sub-path.
    root: String,
}

/// Why some text is not a server's address.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{text:?} {problem}; write it as host:port, http://host:port or https://host/path")]
pub struct AddressError {
    text: String,
    problem: &'static str,
}

impl Address {
    /// Reads `host`, `host:port`, `http(s)://…` or `ws(s)://…`. A final `/ws`, a query and a
    /// fragment are dropped; any other path is the sub-path that a proxy serves it under.
    ///
    /// # Errors
    /// If the scheme, host, port or path cannot be right.
    pub fn parse(text: &str) -> Result<Self, AddressError> {
        let fail = |problem| AddressError { text: text.into(), problem };
        let bare = text.trim().split(['?', '#']).next().unwrap_or_default();
        let (scheme, rest) = bare.split_once("://").unwrap_or(("", bare));
        let secure = match scheme.to_ascii_lowercase().as_str() {
            "" | "http" | "ws" => false,
            "https" | "wss" => true,
            _ => return Err(fail("has an unknown scheme")),
        };
        let (authority, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
        let (host, port) = match authority.rsplit_once(':') {
            Some((host, port)) if !authority.ends_with(']') => {
                (host, Some(port.parse::<u16>().map_err(|_| fail("has no valid port"))?))
            }
            _ => (authority, scheme.is_empty().then_some(DEFAULT_PORT)),
        };
        if !is_host(host) {
            return Err(fail("has no valid host"));
        }
        if !path.bytes().all(|byte| byte.is_ascii_graphic()) {
            return Err(fail("has no valid path"));
        }
        let path = path.trim_end_matches('/');
        let path = path.strip_suffix("/ws").unwrap_or(path);
        let port = port.filter(|&port| port != if secure { 443 } else { 80 });
        let port = port.map(|port| format!(":{port}")).unwrap_or_default();
        Ok(Self { secure, root: format!("{}{port}{path}", host.to_ascii_lowercase()) })
    }

    /// The address of a route, which is given without its first slash.
    pub fn http(&self, route: &str) -> String {
        format!("{self}/{route}")
    }

    /// The address of the WebSocket.
    pub fn socket(&self) -> String {
        format!("{}://{}/ws", if self.secure { "wss" } else { "ws" }, self.root)
    }
}

impl fmt::Display for Address {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}://{}", if self.secure { "https" } else { "http" }, self.root)
    }
}

fn is_host(host: &str) -> bool {
    match host.strip_prefix('[').and_then(|host| host.strip_suffix(']')) {
        Some(inside) => inside.parse::<Ipv6Addr>().is_ok(),
        None => {
            !host.is_empty()
                && host.bytes().all(|c| c.is_ascii_alphanumeric() || b"-._".contains(&c))
        }
    }
}

/// Makes text safe as one step of a path or one value of a query.
pub(crate) fn escape(text: &str) -> String {
    const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_');
    utf8_percent_encode(text, ESCAPED).to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_way_to_write_an_address_finds_the_socket() {
        for (text, socket) in [
            ("lab-pc", "ws://lab-pc:7878/ws"),
            (" Lab-PC:9000 ", "ws://lab-pc:9000/ws"),
            ("[::1]", "ws://[::1]:7878/ws"),
            ("[::1]:9000/", "ws://[::1]:9000/ws"),
            ("HTTP://lab-pc:80", "ws://lab-pc/ws"),
            ("http://lab-pc:7878/#code=1", "ws://lab-pc:7878/ws"),
            ("ws://lab-pc:7878/ws", "ws://lab-pc:7878/ws"),
            ("https://school.test/Arcade/?x", "wss://school.test/Arcade/ws"),
            ("wss://school.test:8443/arcade/ws", "wss://school.test:8443/arcade/ws"),
        ] {
            assert_eq!(Address::parse(text).unwrap().socket(), socket);
        }
        let proxied = Address::parse("wss://school.test/arcade/ws").unwrap();
        assert_eq!(proxied.http("api/games"), "https://school.test/arcade/api/games");
    }

    #[test]
    fn a_bad_address_says_which_part_is_wrong() {
        for (text, part) in [
            ("", "host"),
            ("me@pc:1", "host"),
            ("pc:99999", "port"),
            ("ftp://pc", "scheme"),
            ("pc/a b", "path"),
        ] {
            assert!(Address::parse(text).unwrap_err().problem.ends_with(part), "{text}");
        }
    }

    #[test]
    fn escaped_text_cannot_leave_its_place_in_an_address() {
        assert_eq!(escape("../é &x"), "%2E%2E%2F%C3%A9%20%26x");
    }
}
