//! The tick loop, with the connections and rooms that it owns.
//!
//! One thread runs a [`TickLoop`]. It owns the [`Engine`], and so every room and every WebSocket.
//! A tick therefore waits for no other thread and wakes no task: it steps each match, encodes the scene once,
//! and writes the same bytes to sockets that never block.
//!
//! Work that may wait happens on other threads. Admission decides joins, and the [`Outbox`] stores
//! results and saves; both ask the [`Authority`]. Other threads send [`Command`]s through an
//! [`EngineHandle`].
//!
//! The engine runs alone unless it is given an [`Extension`] and [`Peers`], through which rooms on
//! other servers can be reached.

mod admission;
mod all_rooms;
mod authority;
mod broadcast;
pub mod clock;
mod command;
mod compat;
mod connection;
mod engine;
mod extension;
mod handle;
mod hosting;
mod load_shedder;
mod outbox;
mod parse;
mod room;
mod shares;
#[cfg(test)]
mod tests;
mod tick_loop;

pub use admission::Admission;
pub use all_rooms::{AllRooms, GlobalSetting, Peers};
pub use authority::{Admitted, Authority, Credentials, Placement, Viewer};
pub use broadcast::Broadcast;
pub use command::{Command, ConnectionInfo, Load, QuickRoom, Reply, RoomInfo};
pub use connection::{
    CloseCode, Connection, ConnectionId, Connections, Protocol, Socket, UpgradedSocket,
};
pub use engine::{Engine, EngineConfig, NO_SEAT, SeatAction, Services, no_such_room};
pub use extension::{Extension, ExtensionEvent, Subscriber};
pub use handle::{CommandReceiver, EngineHandle, channel};
pub use hosting::HostChannel;
pub use outbox::Outbox;
pub use parse::{no_such_key, parse_message};
pub use room::{Room, RoomDescription, RoomId, Rooms};
pub use tick_loop::TickLoop;
