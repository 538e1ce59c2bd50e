//! The addresses of the NATS servers.

use std::str::FromStr;

use async_nats::{ConnectOptions, ServerAddr};

/// The value of `--nats`: one server or several, with commas between.
#[derive(Clone)]
pub struct Servers(pub(crate) Vec<ServerAddr>);

impl FromStr for Servers {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let is_usable =
            |it: &ServerAddr| !it.host().is_empty() && matches!(it.scheme(), "nats" | "tls");
        let servers = text.split(',').map(|url| url.trim().parse().ok().filter(is_usable));
        servers.collect::<Option<_>>().map(Self).ok_or("write it as nats://HOST:4222")
    }
}

impl Servers {
    /// Lists the servers' hosts and ports, without any password.
    pub fn names(&self) -> String {
        let names = self.0.iter().map(|server| format!("{}:{}", server.host(), server.port()));
        names.collect::<Vec<_>>().join(", ")
    }

    /// Takes the user and password, or the token, from the first address that has them.
    pub(crate) fn credentials(&self) -> ConnectOptions {
        let decode = |text| percent_encoding::percent_decode_str(text).decode_utf8_lossy().into();
        match self.0.iter().find_map(|server| Some((server.username()?, server.password()))) {
            Some((user, Some(password))) => {
                ConnectOptions::with_user_and_password(decode(user), decode(password))
            }
            Some((token, None)) => ConnectOptions::with_token(decode(token)),
            None => ConnectOptions::new(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Servers;

    #[test]
    fn servers_are_named_without_their_secrets() {
        let servers: Servers = "nats://ada:s%40cret@one:4223, two ,tls://three".parse().unwrap();
        assert_eq!(servers.names(), "one:4223, two:4222, three:4222");
        for wrong in ["", "one,", "http://one", "nats://one:port"] {
            assert!(wrong.parse::<Servers>().is_err(), "{wrong}");
        }
    }
}
