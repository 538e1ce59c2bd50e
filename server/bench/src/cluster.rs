//! Measures what a cluster costs: relaying a duel, a relay's delay, journals in NATS, and a
//! takeover.

use std::{
    collections::HashMap,
    fmt::Write as _,
    io::{Read, Write},
    net::TcpStream,
    process::Stdio,
    thread::sleep,
    time::{Duration, Instant},
};

use futures_util::{SinkExt, StreamExt, future::try_join_all};
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::{sync::OnceCell, time::timeout};
use tokio_tungstenite::tungstenite::Message;

use crate::{
    Bench, Result, Work,
    crowd::{Crowd, Socket, connect, connect_for},
    machine::{ServerProcess, description},
    traces::DUEL_PACK,
};

const BINARY_PROTOCOL: &str = "labcade.v1.bincode";
/// Each pair is a number of relays and of spectators on each. The first pair has no cluster.
const AUDIENCES: [(usize, u32); 6] = [(0, 1_000), (0, 0), (1, 1), (8, 1), (1, 1_000), (1, 5_000)];
const PLAYERS: u32 = 200;
const LONGEST_TAKEOVER: Duration = Duration::from_secs(60);

/// The servers of a cluster. The room's owner is first, and the NATS server is last.
struct Cluster {
    servers: Vec<ServerProcess>,
    folder: TempDir,
}

/// The trials of `--cluster`.
pub struct ClusterTrials<'a> {
    pub bench: &'a Bench,
}

impl ClusterTrials<'_> {
    /// Makes the tables of `docs/cluster.md`.
    pub fn run(&self) -> Result<String> {
        let mut text = format!("{}, `--seconds {}`.\n\n", description()?, self.bench.flags.seconds);
        text += "| A duel is watched by | Owner | Each relay | NATS |\n| --- | --- | --- | --- |\n";
        for (relays, each) in AUDIENCES {
            let each = each.div_ceil(self.bench.flags.shrink);
            let who = match (relays, each) {
                (0, 0) => "only its opener".into(),
                (0, _) => format!("{each} on a server that stands alone"),
                (1, _) => format!("{each} on another node"),
                _ => format!("{each} on each of {relays} other nodes"),
            };
            eprintln!("{who}");
            let cpu = self.relay_duel(relays, each)?;
            let cell = |cpu: &[f64]| match cpu {
                [] => String::new(),
                _ => format!("{:.1}", cpu.iter().sum::<f64>() / cpu.len() as f64),
            };
            let cells = [&cpu[..1], &cpu[1..=relays], &cpu[relays + 1..]].map(cell);
            writeln!(text, "| {who} | {} |", cells.join(" | "))?;
        }
        text += "\n| A relay adds, in ms | Median | 99th percentile | Ticks |\n| --- | --- | --- | --- |\n";
        for (who, mut delays) in
            ["for a player", "for a spectator"].iter().zip(self.relay_delays()?)
        {
            delays.sort_by(f64::total_cmp);
            let at =
                |percent: usize| delays.get(delays.len() * percent / 100).ok_or("no ticks came");
            writeln!(text, "| {who} | {:.1} | {:.1} | {} |", at(50)?, at(99)?, delays.len())?;
        }
        let alone = self.bench.measure_labcade(
            &self.bench.flags.server,
            Work::Demolition(PLAYERS),
            &[],
            self.bench.flags.seconds,
        )?;
        let (node, nats, takeover) = self.play_and_kill()?;
        writeln!(
            text,
            "\n{} playing Demolition Man cost a server that stands alone {:.1} % of a core, and a node \
             {node:.1} % and its NATS {nats:.1} %. When that node was killed, two others had all its \
             rooms after {:.1} s.",
            self.bench.users(Work::Demolition(PLAYERS)),
            alone.usage.cpu_percent,
            takeover.as_secs_f64(),
        )?;
        Ok(text)
    }

    fn cluster(&self, nodes: usize, flags: &[&str]) -> Result<Cluster> {
        let folder = TempDir::new_in(&self.bench.scratch)?;
        let mut nats = self.bench.cores.pinned("sh");
        let line =
            r#"exec nats-server --addr 127.0.0.1 --port -1 --jetstream --store_dir "$0" 2>&1"#;
        let nats = ServerProcess::start_saying(
            nats.args(["-c", line]).arg(folder.path()),
            "client connections on ",
        )?;
        let url = format!("--nats={}", nats.address);
        let node = |number| {
            self.bench.serve(
                &self.bench.flags.server,
                &folder.path().join(format!("{number}")),
                &[&[&*url], flags].concat(),
            )
        };
        let mut servers = (0..nodes).map(node).collect::<Result<Vec<_>>>()?;
        servers.push(nats);
        Ok(Cluster { servers, folder })
    }

    /// Returns the share of a core that each server takes.
    fn relay_duel(&self, relays: usize, each: u32) -> Result<Vec<f64>> {
        let Cluster { servers, folder: _folder } = if relays == 0 && each > 0 {
            let folder = TempDir::new_in(&self.bench.scratch)?;
            Cluster {
                servers: vec![self.bench.serve(&self.bench.flags.server, folder.path(), &[])?],
                folder,
            }
        } else {
            self.cluster(1 + relays, &[])?
        };
        let addresses: Vec<_> = servers.iter().map(|server| server.address.clone()).collect();
        let options = json!({"bot0": "hard", "bot1": "hard"});
        let duel = json!({"type": "join", "game": "arena", "pack": DUEL_PACK, "seed": 1, "options": options});
        let room = OnceCell::new();
        let arrive = async |_: &str, number: u32| {
            let Some(room) = room.get() else {
                let (socket, code) =
                    enter(connect_for(&addresses[0], "/ws", Some(BINARY_PROTOCOL)).await?, &duel)
                        .await?;
                return Ok(room.set(code).map(|()| socket)?);
            };
            let node = if relays == 0 { 0 } else { 1 + number as usize % relays };
            let socket = connect_for(&addresses[node], "/ws", Some(BINARY_PROTOCOL)).await?;
            Ok(enter(socket, &json!({"type": "watch", "room": room})).await?.0)
        };
        let users = 1 + each * relays.max(1) as u32;
        // The countdown ends first.
        let crowd = Crowd {
            users,
            press: None,
            warm_up: Duration::from_secs(4),
            seconds: self.bench.flags.seconds,
        };
        Ok(crowd.measure_all(servers, arrive)?.iter().map(|it| it.usage.cpu_percent).collect())
    }

    /// Measures how much later each tick reaches a player, and a spectator, through another node.
    fn relay_delays(&self) -> Result<[Vec<f64>; 2]> {
        let cluster = self.cluster(2, &["--spectator-batch=1"])?;
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let arrivals = runtime.block_on(async {
            let to = async |node: usize, first: Value| {
                enter(connect(&cluster.servers[node].address, "/ws").await?, &first).await
            };
            let race = json!({"type": "join", "game": "frogger", "seats": 2});
            let (opener, room) = to(0, race).await?;
            let mut sockets = vec![opener, to(1, json!({"type": "join", "room": room})).await?.0];
            for node in [0, 1] {
                sockets.push(to(node, json!({"type": "watch", "room": room})).await?.0);
            }
            let length = Duration::from_secs(3 + u64::from(self.bench.flags.seconds));
            try_join_all(sockets.into_iter().map(|socket| record_arrivals(socket, length))).await
        })?;
        Ok([0, 2].map(|direct| {
            let later = |(tick, at): (&u64, &f64)| Some(arrivals[direct + 1].get(tick)? - at);
            arrivals[direct].iter().filter_map(later).collect()
        }))
    }

    /// Measures the owner's and NATS's share of a core, and then how long a takeover takes.
    fn play_and_kill(&self) -> Result<(f64, f64, Duration)> {
        let mut cluster = self.cluster(3, &[])?;
        let (rooms, seconds) =
            (self.bench.users(Work::Demolition(PLAYERS)), self.bench.flags.seconds.max(7));
        let mut load = self.bench.labcade();
        load.args(["load", &format!("--rooms={rooms}"), "--spectators=0"]);
        load.arg(format!("--seconds={}", seconds + 1)).arg(&cluster.servers[0].address);
        let mut load = load.stdout(Stdio::null()).stderr(Stdio::piped()).spawn()?;
        load.stderr.as_mut().ok_or("no output")?.read_exact(&mut [0])?;
        let [owner, nats] = [&cluster.servers[0], &cluster.servers[3]];
        let snapshots = [owner.cpu_snapshot()?, nats.cpu_snapshot()?];
        sleep(Duration::from_secs(seconds.into()));
        let cpu = [owner.usage_since(&snapshots[0])?, nats.usage_since(&snapshots[1])?];
        drop(cluster.servers.remove(0));
        let killed = Instant::now();
        load.wait()?;
        while open_rooms(&cluster.servers[0])? + open_rooms(&cluster.servers[1])? < rooms {
            if killed.elapsed() > LONGEST_TAKEOVER {
                return Err("the rooms were not taken over".into());
            }
            sleep(Duration::from_millis(50));
        }
        Ok((cpu[0].cpu_percent, cpu[1].cpu_percent, killed.elapsed()))
    }
}

/// Sends a first message, and returns the room of the welcome.
async fn enter(mut socket: Socket, first: &Value) -> Result<(Socket, String)> {
    socket.send(Message::text(first.to_string())).await?;
    loop {
        if let Message::Text(text) = socket.next().await.ok_or("it hung up")?? {
            let answer: Value = text.parse()?;
            return Ok((socket, answer["room"].as_str().ok_or(text.as_str())?.into()));
        }
    }
}

/// Records when each played tick came, in milliseconds since 1970.
async fn record_arrivals(mut socket: Socket, length: Duration) -> Result<HashMap<u64, f64>> {
    let mut arrivals = Vec::new();
    let listen = async {
        while let Some(Ok(message)) = socket.next().await {
            arrivals.push((message, std::time::UNIX_EPOCH.elapsed().unwrap_or_default()));
        }
    };
    timeout(length, listen).await.err().ok_or("a connection was lost")?;
    let timed = |(message, at): (Message, Duration)| {
        let scene: Value = serde_json::from_slice(&message.into_data()).ok()?;
        Some((scene["tick"].as_u64().filter(|&tick| tick > 0)?, at.as_secs_f64() * 1e3))
    };
    Ok(arrivals.into_iter().rev().filter_map(timed).collect())
}

fn open_rooms(node: &ServerProcess) -> Result<u32> {
    let (mut http, mut metrics) = (TcpStream::connect(&node.address)?, String::new());
    write!(http, "GET /metrics HTTP/1.0\r\nHost: {}\r\n\r\n", node.address)?;
    http.read_to_string(&mut metrics)?;
    let rooms = metrics.lines().find_map(|line| line.strip_prefix("labcade_rooms "));
    Ok(rooms.ok_or("no metrics")?.parse()?)
}
