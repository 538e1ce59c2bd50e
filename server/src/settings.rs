//! The flags of the command `serve`.

use std::{
    net::{Ipv4Addr, SocketAddr, ToSocketAddrs},
    path::PathBuf,
};

use clap::{builder::FalseyValueParser, value_parser};

use crate::cluster::Servers;

pub(crate) const PORT: u16 = 7878;
const MAX_CONNECTIONS: usize = 16_000;
const MAX_ROOMS: usize = 4_000;
/// This holds about forty thousand three-minute matches.
const REPLAY_DISK_MIB: u64 = 2_048;
/// Six ticks are 100 ms.
const SPECTATOR_BATCH_TICKS: u32 = 6;

/// The settings of a server.
#[derive(Clone, clap::Args)]
pub struct Settings {
    /// Where to listen; port 0 picks a free one [default: 127.0.0.1:7878]
    #[arg(long, env = "LABCADE_BIND", value_name = "ADDR", value_parser = parse_address)]
    pub bind: Option<SocketAddr>,
    /// Listen on all interfaces, and make up a lab code
    #[arg(long, env = "LABCADE_LAB", value_parser = FalseyValueParser::new())]
    pub lab: bool,
    /// A code that is needed to play, watch or list
    #[arg(long, env = "LABCADE_LAB_CODE", value_name = "CODE", hide_env_values = true)]
    pub lab_code: Option<String>,
    /// The folder for all that is stored [default: the user's data folder]
    #[arg(long, env = "LABCADE_DATA", value_name = "DIR")]
    pub data: Option<PathBuf>,
    /// More packs, as DIR/GAME/PACK/
    #[arg(long, env = "LABCADE_LEVELS", value_name = "DIR")]
    pub levels: Option<PathBuf>,
    /// The instructor's secret [default: made up once, and kept in the data folder]
    #[arg(long, env = "LABCADE_ADMIN_TOKEN", value_name = "T", hide_env_values = true)]
    pub admin_token: Option<String>,
    /// The address that users see, behind a proxy
    #[arg(long, env = "LABCADE_PUBLIC_URL", value_name = "URL", value_parser = parse_url)]
    pub public_url: Option<String>,
    /// Join the cluster on these NATS servers, with commas between
    #[arg(long, env = "LABCADE_NATS", value_name = "URL", hide_env_values = true, value_parser = NatsParser)]
    pub nats: Option<Servers>,
    /// This node's name in the cluster [default: this machine's name]
    #[arg(long, env = "LABCADE_NODE", value_name = "NAME", requires = "nats", value_parser = parse_node)]
    pub node: Option<String>,
    /// How many NATS servers keep each thing, if this node founds the cluster
    #[arg(
        long,
        env = "LABCADE_NATS_REPLICAS",
        value_name = "N",
        default_value_t = 1,
        value_parser = value_parser!(u8).range(1..=5)
    )]
    pub nats_replicas: u8,
    /// Open the window client too, where there is a display
    #[arg(long, env = "LABCADE_OPEN", value_parser = FalseyValueParser::new())]
    pub open: bool,
    /// The most WebSocket connections
    #[arg(long, env = "LABCADE_MAX_CONNECTIONS", value_name = "N", default_value_t = MAX_CONNECTIONS)]
    pub max_connections: usize,
    /// The most rooms
    #[arg(long, env = "LABCADE_MAX_ROOMS", value_name = "N", default_value_t = MAX_ROOMS)]
    pub max_rooms: usize,
    /// The disk that replays may use, in MiB; past it the oldest go
    #[arg(long, env = "LABCADE_REPLAY_DISK", value_name = "MIB", default_value_t = REPLAY_DISK_MIB)]
    pub replay_disk: u64,
    /// How many ticks a binary spectator gets in one write
    #[arg(
        long,
        env = "LABCADE_SPECTATOR_BATCH",
        value_name = "TICKS",
        default_value_t = SPECTATOR_BATCH_TICKS,
        value_parser = value_parser!(u32).range(1..=15)
    )]
    pub spectator_batch: u32,
}

impl Settings {
    /// Returns the defaults, on a free loopback port with this data folder.
    pub fn local(data: impl Into<PathBuf>) -> Self {
        Self {
            bind: Some((Ipv4Addr::LOCALHOST, 0).into()),
            lab: false,
            lab_code: None,
            data: Some(data.into()),
            levels: None,
            admin_token: None,
            public_url: None,
            nats: None,
            node: None,
            nats_replicas: 1,
            open: false,
            max_connections: MAX_CONNECTIONS,
            max_rooms: MAX_ROOMS,
            replay_disk: REPLAY_DISK_MIB,
            spectator_batch: SPECTATOR_BATCH_TICKS,
        }
    }

    /// Returns the address to listen on.
    pub fn address(&self) -> SocketAddr {
        let host = if self.lab { Ipv4Addr::UNSPECIFIED } else { Ipv4Addr::LOCALHOST };
        self.bind.unwrap_or((host, PORT).into())
    }

    /// Returns this node's name in a cluster.
    pub fn node_name(&self) -> String {
        self.node.clone().unwrap_or_else(|| gethostname::gethostname().to_string_lossy().into())
    }

    /// Returns the folder for all that is stored.
    pub fn data_folder(&self) -> PathBuf {
        let usual = || dirs::data_dir().unwrap_or_default().join("labcade");
        self.data.clone().unwrap_or_else(usual)
    }
}

fn parse_address(text: &str) -> Result<SocketAddr, &'static str> {
    let mut addresses: Vec<_> = text.trim().to_socket_addrs().into_iter().flatten().collect();
    addresses.sort_by_key(SocketAddr::is_ipv6);
    addresses.first().copied().ok_or("write it as HOST:PORT, such as 0.0.0.0:7878")
}

/// Unlike clap's own parser, this does not repeat a wrong value, which may hold a password.
#[derive(Clone)]
struct NatsParser;

impl clap::builder::TypedValueParser for NatsParser {
    type Value = Servers;

    fn parse_ref(
        &self,
        command: &clap::Command,
        _: Option<&clap::Arg>,
        value: &std::ffi::OsStr,
    ) -> Result<Servers, clap::Error> {
        value.to_string_lossy().parse().map_err(|cause| {
            let message = format!("invalid value for '--nats <URL>': {cause}");
            command.clone().error(clap::error::ErrorKind::ValueValidation, message)
        })
    }
}

fn parse_node(text: &str) -> Result<String, &'static str> {
    let name = text.trim();
    let is_plain = (1..=64).contains(&name.chars().count()) && !name.contains(char::is_control);
    is_plain.then(|| name.into()).ok_or("a name has 1 to 64 characters, on one line")
}

fn parse_url(text: &str) -> Result<String, &'static str> {
    let url = labcade_shared::address::public_url(text).map(String::from);
    url.ok_or("write it in full, such as https://example.edu/arcade")
}
