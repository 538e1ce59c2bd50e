//! Measures the real server, which records as usual, under the `load` command.

use std::{
    fs,
    io::{BufRead, BufReader},
    path::Path,
    process::{Command, Stdio},
    thread::sleep,
    time::{Duration, Instant},
};

use serde_json::{Value, json};
use tempfile::TempDir;
use tokio_tungstenite::tungstenite::{self, Message};

use crate::{
    Bench, Result, Sample, Work,
    machine::ServerProcess,
    traces::{DUEL, DUEL_PACK},
};

/// The measurement ends this long before the load does, so that it holds no one's leaving.
const MARGIN: Duration = Duration::from_millis(50);

/// A match that was played in lockstep, one step at a time, and then read back.
pub struct LockstepMatch {
    pub ticks: u64,
    pub playing: Duration,
    pub reading: Duration,
}

impl Bench {
    pub fn serve(&self, program: &Path, folder: &Path, flags: &[&str]) -> Result<ServerProcess> {
        fs::create_dir_all(folder.join("levels"))?;
        let mut server = self.cores.pinned(program);
        server.arg("--bind=127.0.0.1:0").args(flags).stderr(Stdio::null());
        server.arg("--data").arg(folder.join("data")).arg("--levels").arg(folder.join("levels"));
        ServerProcess::start(&mut server)
    }

    /// The load always comes from our own program, so that a baseline meets the same users.
    pub fn measure_labcade(
        &self,
        program: &Path,
        work: Work,
        flags: &[&str],
        seconds: u32,
    ) -> Result<Sample> {
        let (folder, users) = (TempDir::new_in(&self.scratch)?, self.users(work));
        let mut load = self.labcade();
        load.args(["load", "--json", &format!("--seconds={seconds}")]);
        if let Work::Duel(_) = work {
            load.args(["--game=arena", "--pack", DUEL_PACK, "--rooms=1"]).args(DUEL);
            load.arg(format!("--spectators={users}"));
        } else {
            load.args([&format!("--rooms={users}"), "--spectators=0"]);
        }
        if let Work::Map(times) = work {
            let pack = folder.path().join("levels/demolition/tiled");
            fs::create_dir_all(&pack)?;
            fs::write(pack.join("map.txt"), map(times))?;
            load.arg("--pack=tiled");
        }
        let server = self.serve(program, folder.path(), flags)?;
        let mut load =
            load.arg(&server.address).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
        let mut said = String::new();
        BufReader::new(load.stderr.as_mut().ok_or("no output")?).read_line(&mut said)?;
        if !said.starts_with("measuring") {
            load.wait()?;
            return Err(said.into());
        }
        let start = server.cpu_snapshot()?;
        sleep(Duration::from_secs(seconds.into()) - MARGIN);
        let usage = server.usage_since(&start)?;
        let report: Value = serde_json::from_slice(&load.wait_with_output()?.stdout)?;
        let number = |name: &str| report[name].as_f64().ok_or(format!("load gave no {name}"));
        let bytes = number("spectator_bytes_per_second")? + number("player_bytes_per_second")?;
        Ok(Sample { usage, bytes, frames: number("spectator_frames_per_second")?, report })
    }

    /// Plays an idle player against a hard bot, on the JSON protocol.
    pub fn play_lockstep(&self, program: &Path, seconds: u32) -> Result<LockstepMatch> {
        let folder = TempDir::new_in(&self.scratch)?;
        let server = self.serve(program, folder.path(), &[])?;
        let (mut socket, _) = tungstenite::connect(format!("ws://{}/ws", server.address))?;
        let options = json!({"clock": "lockstep", "bot1": "hard", "duration": seconds.to_string()});
        let join = json!({"type": "join", "game": "arena", "seed": 1, "options": options});
        socket.send(Message::text(join.to_string()))?;
        let (mut ticks, mut began, mut playing) = (None, None, Duration::ZERO);
        let replay = loop {
            let Message::Text(text) = socket.read()? else { continue };
            let message: Value = text.parse()?;
            match message["type"].as_str() {
                Some("error") => return Err(text.as_str().into()),
                Some("result") => break message["replay"].as_str().ok_or("no replay")?.to_owned(),
                _ if message["phase"] == "playing" && message["tick"].as_u64() > ticks => {
                    ticks = message["tick"].as_u64();
                    playing = began.get_or_insert_with(Instant::now).elapsed();
                    socket.send(Message::text(r#"{"type":"step"}"#))?;
                }
                _ => {}
            }
        };
        let mut print = Command::new(program);
        print.arg("replay").arg(folder.path().join(format!("data/replays/{replay}.replay")));
        let mut reading = Duration::MAX;
        for _ in 0..self.flags.rounds {
            let began = Instant::now();
            print.stdout(Stdio::null()).status()?.success().then_some(()).ok_or("a bad replay")?;
            reading = reading.min(began.elapsed());
        }
        Ok(LockstepMatch { ticks: ticks.unwrap_or(0), playing, reading })
    }
}

/// Makes a maze of about this many times 15 × 13 cells, with enemies in proportion.
fn map(times: u32) -> String {
    let side = |usual: f64| (usual * f64::from(times).sqrt()) as u32 | 1;
    let (columns, rows) = (side(15.0), side(13.0));
    let tile = |x: u32, y: u32| match (x, y) {
        _ if x == columns => '\n',
        _ if x == 0 || y == 0 || x == columns - 1 || y == rows - 1 => 'W',
        _ if x % 2 + y % 2 == 0 => 'W',
        (1, 1) => 'P',
        _ if (x, y) == (columns - 2, rows - 2) => 'G',
        _ if (x % 8, y % 6) == (5, 3) => 'Y',
        _ if (x + 2 * y) % 5 == 2 => 'B',
        _ => ' ',
    };
    (0..rows).flat_map(|y| (0..=columns).map(move |x| tile(x, y))).collect()
}
