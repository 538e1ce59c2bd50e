//! Several servers as one, sharing nothing but NATS JetStream. `docs/cluster.md` is the manual.
//!
//! A [`Node`] plugs into the rest of the server through three traits: the engine's `Peers` and
//! `Extension`, and the store's `Log`.
//!
//! | Module | Job |
//! | --- | --- |
//! | `membership`, `heartbeat` | know which nodes are alive |
//! | `lease` | pauses this node's rooms when others may take it for dead |
//! | `rooms` | keeps journals in JetStream, and takes over a dead node's rooms |
//! | `relay` | lets clients play in and watch another node's room |
//! | `host_tunnel` | lets a program go on hosting another node's room |
//! | `store` | gives every node's database the same records, and shares replays |
//! | `requests`, `room_list`, `settings` | run commands and gather lists across nodes |
//! | `claims` | guards what only one node may do at a time |

mod claims;
mod extension;
mod fragments;
mod heartbeat;
mod host_tunnel;
mod lease;
mod membership;
mod nats;
mod node;
mod objects;
mod pictures;
mod relay;
mod requests;
mod retry;
mod room_list;
mod rooms;
mod servers;
mod settings;
mod single_flight;
mod store;

pub use node::{Node, NodeConfig};
pub use servers::Servers;

type Result<T, E = async_nats::Error> = std::result::Result<T, E>;

const NATS_UNREACHABLE: &str = "NATS cannot be reached";
