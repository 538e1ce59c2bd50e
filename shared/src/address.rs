//! Parses a server's address, in any of the ways that people write it.
//!
//! Clients use [`Address::parse`]. A command that also needs the lab code from a pasted link uses
//! [`Link::parse`], and the server checks its own public address with [`public_url`].

use std::{borrow::Cow, fmt, net::Ipv6Addr};

use http::uri::{Authority, Uri};

/// The port of a server that is named with neither a scheme nor a port.
pub const DEFAULT_PORT: u16 = 7878;

/// A server's root. It displays as an `http` or `https` URL with no final slash.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Address {
    secure: bool,
    host: String,
    port: u16,
    path: String,
}

/// Why some text is not a server's address.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{text:?} {problem}; write it as host:port, http://host:port or https://host/path")]
pub struct AddressError {
    text: String,
    problem: Problem,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
enum Problem {
    #[error("has an unknown scheme")]
    Scheme,
    #[error("has no valid host")]
    Host,
    #[error("has no valid port")]
    Port,
    #[error("has no valid path")]
    Path,
}

impl Address {
    /// Parses `host`, `host:port`, `http(s)://…` or `ws(s)://…`. A final `/ws`, a query and a
    /// fragment are dropped. Any other path is the sub-path under which a proxy serves Labcade.
    ///
    /// # Errors
    /// Fails if the scheme, host, port or path is not valid, or if there is a user name.
    pub fn parse(text: &str) -> Result<Self, AddressError> {
        let fail = |problem| AddressError { text: text.into(), problem };
        let root = text.trim().split(['?', '#']).next().unwrap_or_default();
        let (address, authority) = parse_root(root).map_err(fail)?;
        if authority.as_str().contains('@') || !is_plain_host(&address.host) {
            return Err(fail(Problem::Host));
        }
        if !address.path.is_ascii() {
            return Err(fail(Problem::Path));
        }
        Ok(address)
    }

    /// Returns whether the server is reached over TLS.
    pub fn is_secure(&self) -> bool {
        self.secure
    }

    /// Returns `HOST:PORT`, for opening a TCP connection. The port is always included.
    pub fn host_and_port(&self) -> String {
        format!("{}:{}", self.host, self.port)
    }

    /// Returns the proxy's sub-path with no final slash. It is empty if there is no sub-path.
    pub fn path(&self) -> &str {
        &self.path
    }

    /// Returns the URL of a route, which is given without its first slash.
    pub fn http(&self, route: &str) -> String {
        format!("{self}/{route}")
    }

    /// Returns the URL of the WebSocket.
    pub fn socket(&self) -> String {
        format!("{}://{}/ws", if self.secure { "wss" } else { "ws" }, self.without_scheme())
    }

    fn without_scheme(&self) -> String {
        let is_implied = self.port == if self.secure { 443 } else { 80 };
        let authority = if is_implied { self.host.clone() } else { self.host_and_port() };
        authority + &self.path
    }
}

impl fmt::Display for Address {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}://{}", if self.secure { "https" } else { "http" }, self.without_scheme())
    }
}

/// A server's address with the parameters after it, such as `http://lab:7878/#code=KXQT7M`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Link {
    address: Address,
    /// The text from the first `?`, `#` or `&` onwards.
    parameters: String,
}

impl Link {
    /// Parses the same forms as [`Address::parse`], and keeps the parameters. It allows any host
    /// and path that a URL may have, and ignores a user name.
    ///
    /// # Errors
    /// Fails if the scheme, host, port or path is not valid.
    pub fn parse(text: &str) -> Result<Self, AddressError> {
        let link = text.trim();
        let (root, parameters) = link.split_at(link.find(['?', '#', '&']).unwrap_or(link.len()));
        let (address, _) =
            parse_root(root).map_err(|problem| AddressError { text: text.into(), problem })?;
        Ok(Self { address, parameters: parameters.into() })
    }

    /// Returns the server's address.
    pub fn address(&self) -> &Address {
        &self.address
    }

    /// Returns the first `code` parameter of the query or the fragment. A `+` in it stays a `+`.
    pub fn lab_code(&self) -> Option<String> {
        let parameters = self.parameters.replace(['?', '#'], "&").replace('+', "%2B");
        let mut pairs = form_urlencoded::parse(parameters.as_bytes());
        pairs.find(|(name, _)| name == "code").map(|(_, code)| code.into())
    }

    /// Returns the decoded `NAME=VALUE` pairs of the fragment.
    pub fn fragment_pairs(&self) -> impl Iterator<Item = (Cow<'_, str>, Cow<'_, str>)> {
        let (_, fragment) = self.parameters.split_once('#').unwrap_or_default();
        form_urlencoded::parse(fragment.as_bytes())
    }
}

/// Returns a full `http` or `https` URL as it was written, without final slashes. Returns `None`
/// for any other text, because browsers are sent to this URL and cannot use the short forms.
pub fn public_url(text: &str) -> Option<&str> {
    let text = text.trim().trim_end_matches('/');
    let url: Uri = text.parse().ok()?;
    (url.host().is_some() && matches!(url.scheme_str(), Some("http" | "https"))).then_some(text)
}

/// Parses an address that has no query or fragment. The scheme and the path are split off first,
/// because [`Uri`] allows no path without a scheme, and does not say which part it refused.
fn parse_root(root: &str) -> Result<(Address, Authority), Problem> {
    let (scheme, rest) = root.split_once("://").unwrap_or(("", root));
    let (secure, default_port) = match scheme.to_ascii_lowercase().as_str() {
        "" => (false, DEFAULT_PORT),
        "http" | "ws" => (false, 80),
        "https" | "wss" => (true, 443),
        _ => return Err(Problem::Scheme),
    };
    let (authority, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
    let authority: Authority = authority.parse().map_err(|_| Problem::Host)?;
    let has_no_port = authority.as_str().rsplit('@').next() == Some(authority.host());
    let port =
        if has_no_port { default_port } else { authority.port_u16().ok_or(Problem::Port)? };
    if authority.host().is_empty() {
        return Err(Problem::Host);
    }
    if path.contains(|c: char| c == ' ' || c.is_ascii_control()) {
        return Err(Problem::Path);
    }
    let path = path.trim_end_matches('/');
    let path = path.strip_suffix("/ws").unwrap_or(path).into();
    Ok((Address { secure, host: authority.host().to_ascii_lowercase(), port, path }, authority))
}

/// Returns whether a host is an IP address or a DNS name. A URL allows more punctuation than that.
fn is_plain_host(host: &str) -> bool {
    match host.strip_prefix('[').and_then(|host| host.strip_suffix(']')) {
        Some(inside) => inside.parse::<Ipv6Addr>().is_ok(),
        None => host.bytes().all(|c| c.is_ascii_alphanumeric() || b"-._".contains(&c)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_way_to_write_an_address_finds_the_socket() {
        for (text, socket) in [
            ("lab-pc", "ws://lab-pc:7878/ws"),
            (" Lab-PC:9000 ", "ws://lab-pc:9000/ws"),
            ("lab_pc:80/arcade", "ws://lab_pc/arcade/ws"),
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
    fn hosts_and_paths_are_not_rewritten_because_saved_secrets_are_keyed_by_them() {
        for url in ["http://127.1:7878", "http://[0:0:0:0:0:0:0:1]", "https://pc/a/../{b}&<c>"] {
            assert_eq!(Address::parse(url).unwrap().to_string(), url);
        }
    }

    #[test]
    fn a_bad_address_says_which_part_is_wrong() {
        for (text, problem) in [
            ("", Problem::Host),
            (":80", Problem::Host),
            ("me@pc:1", Problem::Host),
            ("me@pc", Problem::Host),
            ("pc!", Problem::Host),
            ("[pc]", Problem::Host),
            ("pc:99999", Problem::Port),
            ("pc:", Problem::Port),
            ("ftp://pc", Problem::Scheme),
            ("pc/a b", Problem::Path),
            ("pc/é", Problem::Path),
        ] {
            assert_eq!(Address::parse(text).unwrap_err().problem, problem, "{text}");
        }
    }

    #[test]
    fn a_link_gives_its_server_and_its_lab_code() {
        for text in ["lab/a/#code=K%58+", "lab/a?x=1&code=KX+#code=Z", "me@lab:7878/a&code=KX+"] {
            let link = Link::parse(text).unwrap();
            assert_eq!(link.address().host_and_port() + link.address().path(), "lab:7878/a");
            assert_eq!(link.lab_code().as_deref(), Some("KX+"), "{text}");
        }
        let link = Link::parse("http://lab?x=1#player=A+B").unwrap();
        assert_eq!((link.address().host_and_port(), link.lab_code()), ("lab:80".into(), None));
        assert!(link.fragment_pairs().eq([("player".into(), "A B".into())]));
    }

    #[test]
    fn a_public_url_is_written_in_full() {
        assert_eq!(public_url(" https://School.test/a/ "), Some("https://School.test/a"));
        assert_eq!(["school.test", "wss://school.test"].map(public_url), [None; 2]);
    }
}
