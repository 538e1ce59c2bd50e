//! Times a student's joins while a classmate's script does its worst.

use std::{
    io::{Cursor, Write},
    sync::atomic::{AtomicU32, Ordering::Relaxed},
    thread::sleep,
    time::{Duration, Instant},
};

use rand::{RngCore, SeedableRng};
use rand_pcg::Pcg32;
use serde_json::json;
use zip::{CompressionMethod, ZipWriter, write::SimpleFileOptions};

use super::{Client, ONE_STEP, Row, Target, Term, history, with_users};
use crate::Result;

const MATCHES: u32 = 20_000;
const JOIN_PAUSE: Duration = Duration::from_millis(20);
const PACK_BYTES: usize = 30 << 20;
/// A student may upload 128 MiB, so the script moves on to another's code after this many packs.
const PACKS_EACH: u32 = 3;
const FIGHTER_BYTES: usize = 946_000;

/// What a script works with.
struct Script {
    client: Client,
    large_pack: Vec<u8>,
    turns: AtomicU32,
}

type Act = fn(&Script) -> Result<()>;

const ACTS: [(&str, Act); 7] = [
    ("nothing happens", Script::idle),
    ("a script drops room after room", Script::drop_room),
    ("a script drops rooms of two bots", Script::drop_duel),
    ("a script plays a 30 MiB pack again and again", Script::play_large_pack),
    ("a lockstep script finishes match after match", Script::finish_match),
    ("a script uploads and opens 30 MiB packs", Script::upload_large_pack),
    ("a script opens 30 rooms with a 946 KB fighter", Script::open_fighters),
];

pub fn measure(term: &Term<'_>) -> Result<Vec<Row>> {
    let (program, large_pack) = (&term.bench.flags.server, large_pack(0)?);
    let mut delays = ACTS.map(|_| Vec::new());
    for _ in 0..term.bench.flags.rounds {
        let folder = term.folder(program, MATCHES)?;
        for ((_, act), delays) in ACTS.iter().zip(&mut delays) {
            // No trial inherits the last one's rooms.
            let _ = std::fs::remove_dir_all(folder.path().join("data/journal"));
            let server = term.serve(program, &folder)?;
            let script = Script {
                client: Client::new(&server.address),
                large_pack: large_pack.clone(),
                turns: AtomicU32::new(0),
            };
            let student = Client::new(&server.address);
            delays.extend(with_users(
                1,
                |_, _| act(&script),
                || time_joins(&student, term.length()),
            )?);
        }
    }
    let slowest = delays.map(|mut delays| {
        delays.sort_by(f64::total_cmp);
        delays[delays.len() * 99 / 100]
    });
    let row = |(&(name, _), figure)| Row {
        what: format!("99 % of joins while {name}, beside a quiet server's"),
        unit: "ms",
        figure,
        beside: slowest[0],
        target: Target::Ratio(3.0),
    };
    Ok(ACTS.iter().zip(slowest).skip(1).map(row).collect())
}

/// Returns the milliseconds from connecting to the welcome, for each join. A refusal is an error.
fn time_joins(client: &Client, length: Duration) -> Result<Vec<f64>> {
    let (end, mut delays) = (Instant::now() + length, Vec::new());
    while Instant::now() < end {
        let began = Instant::now();
        let socket = client.join(json!({"game": "frogger", "player": history::code(599), "options": {"clock": "lockstep"}}))?;
        delays.push(began.elapsed().as_secs_f64() * 1e3);
        socket.leave()?;
        sleep(JOIN_PAUSE);
    }
    Ok(delays)
}

impl Script {
    fn idle(&self) -> Result<()> {
        sleep(JOIN_PAUSE);
        Ok(())
    }

    fn drop_room(&self) -> Result<()> {
        self.client.join(json!({"game": "demolition", "name": "Bot"})).map(drop)
    }

    fn drop_duel(&self) -> Result<()> {
        self.client.join(json!({"game": "arena", "name": "Bot", "options": {"bot0": "hard", "bot1": "hard"}})).map(drop)
    }

    fn play_large_pack(&self) -> Result<()> {
        let author = history::code(500);
        if self.turns.fetch_add(1, Relaxed) == 0 {
            self.client.upload(&author, "demolition", "photos", &self.large_pack)?;
        }
        self.client.win(json!({"pack": "photos", "player": author})).map(drop)
    }

    fn finish_match(&self) -> Result<()> {
        self.client
            .win(json!({"pack": history::PACK, "name": "Bot", "options": {"clock": "lockstep"}}))
            .map(drop)
    }

    fn upload_large_pack(&self) -> Result<()> {
        let turn = self.turns.fetch_add(1, Relaxed);
        let author = history::code(turn / PACKS_EACH);
        self.client.upload(&author, "demolition", "photos", &large_pack(turn + 1)?)?;
        self.client.win(json!({"pack": "photos", "player": author})).map(drop)
    }

    fn open_fighters(&self) -> Result<()> {
        let author = history::code(501);
        if self.turns.fetch_add(1, Relaxed) == 0 {
            let states = (0..).map(|it| format!("* (S{it}) | True ? Move :(S{})\n", it + 1));
            let mut fighter = "Player(S0) {\n".to_owned();
            let count = states
                .take_while(|state| {
                    (fighter.len() < FIGHTER_BYTES).then(|| fighter += state).is_some()
                })
                .count();
            self.client.upload(
                &author,
                "arena",
                "giant",
                format!("{fighter}* (S{count}) | True ? Move :(S0) }}").as_bytes(),
            )?;
        }
        let join = |_| {
            self.client
                .join(json!({"game": "arena", "player": author, "options": {"bot1": "giant"}}))
        };
        let rooms = (0..30).map(join).collect::<Result<Vec<_>>>()?;
        sleep(Duration::from_secs(1));
        rooms.into_iter().try_for_each(|room| room.leave())
    }
}

/// Zips a level with a file that does not compress.
fn large_pack(seed: u32) -> Result<Vec<u8>> {
    let mut noise = vec![0; PACK_BYTES];
    Pcg32::seed_from_u64(seed.into()).fill_bytes(&mut noise);
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in [("map.txt", ONE_STEP.as_bytes()), ("photos.bin", &noise)] {
        zip.start_file(
            name,
            SimpleFileOptions::default().compression_method(CompressionMethod::Stored),
        )?;
        zip.write_all(bytes)?;
    }
    Ok(zip.finish()?.into_inner())
}
