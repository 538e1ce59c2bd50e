//! Everything that the dashboard shows live, in one answer.

use axum::extract::State;
use labcade_engine::{Command, ConnectionInfo, Load, RoomInfo};
use labcade_lab::{LabInfo, classes::ClassSummary, hosting::HostedRoom, players::PlayerSummary};
use labcade_match::Standing;
use labcade_shared::{Tick, message::RoomListing};
use labcade_storage::store::now;
use labcade_support::Limit;
use serde::Serialize;

use super::{Answer, LabState, answer};

/// The answer of `/api/admin/overview`.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Overview {
    /// The server's time, in seconds since 1970.
    now: u64,
    /// The lab's code, link and settings.
    lab: LabInfo,
    /// The addresses at which users can reach the server, the likeliest first.
    addresses: Vec<String>,
    /// Whether the server listens only on loopback, so that no other machine can connect.
    loopback_only: bool,
    /// Whether the instructor can change the lab code.
    code_can_change: bool,
    /// Whether other machines are known to reach the server.
    remote_seen: bool,
    /// The load of the server, or of the whole cluster.
    load: Load,
    /// Who has lately had to give way to others.
    limits: Vec<Limit>,
    /// Each node's load. The list is empty outside a cluster.
    nodes: Vec<NodeLoad>,
    /// Every class, oldest first.
    classes: Vec<ClassSummary>,
    /// The current class's students and latest guests, and anyone else who is connected.
    people: Vec<PlayerSummary>,
    /// Every open WebSocket.
    connections: Vec<ConnectionInfo>,
    /// Every open room.
    rooms: Vec<RoomOverview>,
    /// How many of the current class's uploads have a version that is waiting for approval.
    unapproved: usize,
}

/// The load of one node of a cluster.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct NodeLoad {
    /// The node's name.
    name: String,
    /// The node's load.
    load: Load,
}

/// A room as the dashboard shows it.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct RoomOverview {
    /// The room's row of `/api/rooms`.
    #[serde(flatten)]
    listing: RoomListing,
    /// The match's tick.
    tick: Tick,
    /// Whether the instructor has paused the room.
    frozen: bool,
    /// Each seat's score so far.
    standings: Vec<Standing>,
    /// Who hosts the room, if a student's program rules it.
    hosted: Option<HostedRoom>,
}

pub async fn overview(State(lab): LabState) -> Answer<Overview> {
    let (connections, limits, rooms, (mut load, nodes)) = tokio::join!(
        lab.rooms.run(Command::Connections),
        lab.rooms.run(Command::Limits),
        lab.rooms.list(),
        lab.rooms.load()
    );
    let connections = connections.connections();
    answer(&lab, move |lab| {
        let connected = connections.iter().filter_map(|connection| connection.player.as_ref());
        // The dashboard must still show, and say what is wrong, when the database cannot be read.
        let people = lab.players.list(connected.map(|player| player.id.as_str()).collect());
        let people = people.unwrap_or_else(|error| {
            let error = error.to_string();
            if !load.faults.iter().any(|fault| error.ends_with(fault)) {
                load.faults.push(error);
            }
            Vec::new()
        });
        let hosted = lab.hosting.describe(&rooms);
        let rooms = rooms.into_iter().zip(hosted).map(|(room, hosted)| {
            let RoomInfo { listing, tick, frozen, standings, .. } = room;
            RoomOverview { listing, tick, frozen, standings, hosted }
        });
        Ok(Overview {
            now: now(),
            lab: lab.info(),
            addresses: lab.links.addresses(),
            loopback_only: lab.links.is_loopback_only(),
            code_can_change: lab.accounts.can_change_lab_code(),
            remote_seen: load.remote_seen || lab.links.is_known_reachable(),
            load,
            limits: [limits.limits(), lab.replays.limits().list()].concat(),
            nodes: nodes.into_iter().map(|(name, load)| NodeLoad { name, load }).collect(),
            classes: lab.classes.list(),
            people,
            connections,
            rooms: rooms.collect(),
            unapproved: lab.uploads.count_unapproved(),
        })
    })
    .await
}
