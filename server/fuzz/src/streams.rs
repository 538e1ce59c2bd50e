//! Fuzzes scenes on their way to a client, live or in a replay.

use labcade_client_core::{Control, SocketEvent};
use labcade_games::{
    GAMES,
    pack::{Pack, shipped_files},
    play::Rng,
};
use labcade_shared::{
    codec::Encoder,
    message::{ServerMessage, Welcome},
    replay::Replay,
    scene::Scene,
};
use miniz_oxide::deflate::compress_to_vec;
use rand::SeedableRng;
use serde_json::json;

use crate::{Target, bundle, client::FuzzedClient, play};

const FIRST_REPLAY: &[u8] = include_bytes!("../../../shared/tests/fixtures/replay-v1.lcr");
const REPLAY_START: &[u8] = b"LCREPLAY\x02\x00";
const MAGIC: &[u8] = b"LCREPLAY";
const TICKS: u8 = 24;
const TEXT: &[u8] = b"text";

/// What a server sends. Each part is a frame: text, or else records and a key to press.
pub struct Deltas;

impl Target for Deltas {
    fn seeds(&self) -> Vec<Vec<u8>> {
        let seed = |scenes: Vec<Scene>| {
            let welcome = Welcome { seat: Some(0), token: Some("t".into()), ..Welcome::default() };
            let welcome = serde_json::to_vec(&ServerMessage::Welcome(welcome.into()));
            let mut parts = vec![(TEXT, welcome.unwrap_or_default())];
            let keys = scenes[0].stage.keys.iter().map(|key| key.as_bytes()).chain([&b""[..]]);
            parts.extend(keys.cycle().zip(records(&scenes)));
            parts.push((TEXT, br#"{"type":"notice","text":"Five minutes"}"#.to_vec()));
            bundle::join(b"", parts)
        };
        matches().map(seed).collect()
    }

    fn run(&self, input: &[u8]) -> bool {
        let mut client = FuzzedClient::new(labcade_client_core::Target::Watch { room: "A".into() });
        let mut shown = false;
        for ((name, content), number) in bundle::split(input).1.into_iter().zip(0..) {
            client.receive(match name {
                TEXT => SocketEvent::Text(String::from_utf8_lossy(content).into()),
                _ => SocketEvent::Binary(content.into()),
            });
            client.viewer.key(&String::from_utf8_lossy(name), number % 3 > 0, client.now);
            shown |= client.frame();
        }
        client.viewer.frame().map(|frame| frame.scene.to_json());
        shown
    }
}

/// A replay file as it is, or beneath its checksums and compression: each part is then a chunk,
/// named by its kind and label.
pub struct Replays;

impl Target for Replays {
    fn seeds(&self) -> Vec<Vec<u8>> {
        let seed = |scenes: Vec<Scene>| {
            let half = scenes.len() / 2;
            let [middle, last] = [half, scenes.len() - 1].map(|index| scenes[index].tick as u8);
            let header = json!({"id": "m1", "game": scenes[0].game, "controls": {"help": ["Go"]}});
            let seats = json!([{"name": "Ada", "score": 1, "outcome": "won"}]);
            let chunks: [(&[u8], Vec<u8>); 8] = [
                (b"H", header.to_string().into()),
                (&[b'S', 0, middle, 1, 3, 0, 1, 0], records(&scenes[..=half]).concat()),
                (b"P\x02ab", b"sprite a\nframe\nk".into()),
                (&[b'S', middle, last, 0], records(&scenes[half..]).concat()),
                (b"F\x05a.txt", b"W".into()),
                (b"I", b"{}".into()),
                (b"N", br#"[{"tick":1,"seat":0,"text":"a","marks":[{"x":1,"y":2}]}]"#.into()),
                (b"E", json!({"ticks": last, "seats": seats}).to_string().into()),
            ];
            bundle::join(b"", chunks)
        };
        matches().map(seed).chain([FIRST_REPLAY.to_vec()]).collect()
    }

    fn run(&self, input: &[u8]) -> bool {
        let file = if input.starts_with(MAGIC) { with_checksums(input) } else { packed(input) };
        let _ = labcade_shared::replay::without_provenance(&file);
        let Ok(replay) = Replay::open(file.clone()) else { return false };
        let mut last: Option<Scene> = None;
        let read = replay.for_each_tick(|scene| {
            assert!(last.as_ref().is_none_or(|last| last.tick < scene.tick));
            last = Some(scene.clone());
        });
        last.map(|scene| scene.to_json());
        let _ = (replay.files().count(), replay.picture("ab"));
        replay.provenance::<serde_json::Value>();

        let mut client = FuzzedClient::new(labcade_client_core::Target::ReplayFile(file));
        use Control::{Faster, NextCamera, NextMark, PreviousMark, Seek, Skip, Step, TogglePause};
        let controls = [
            Faster,
            NextMark,
            NextCamera,
            Seek(u32::MAX),
            Step(-1),
            PreviousMark,
            TogglePause,
            Skip(9),
        ];
        for control in controls {
            client.frame();
            client.viewer.control(control, client.now);
        }
        client.frame() && read.is_ok()
    }
}

/// Plays short matches of each game, in different modes.
fn matches() -> impl Iterator<Item = Vec<Scene>> {
    let packs = GAMES.iter().filter_map(|&game| {
        Pack::load(game, shipped_files(game.info().id, game.info().default_pack)?).0
    });
    packs.flat_map(|pack| {
        (0..3).filter_map(move |seed| {
            let setup = play::any_setup(&pack, None, &mut Rng::seed_from_u64(seed))?;
            play::scenes(&pack, &setup, "look", TICKS.into())
        })
    })
}

/// Encodes a keyframe, and then what each later scene adds.
pub fn records(scenes: &[Scene]) -> Vec<Vec<u8>> {
    let mut encoder = Encoder::new(&scenes[0]);
    let mut frames = vec![encoder.keyframe()];
    for scene in &scenes[1..] {
        let mut frame = Vec::new();
        if !encoder.encode(scene, &mut frame) {
            encoder.heartbeat(&mut frame);
        }
        frames.push(frame);
    }
    frames
}

/// Packs these chunks as a file, and cuts off as many bytes as the preamble has.
fn packed(input: &[u8]) -> Vec<u8> {
    let (preamble, chunks) = bundle::split(input);
    let mut file = REPLAY_START.to_vec();
    for (name, content) in chunks {
        let Some((kind, label)) = name.split_first() else { continue };
        let body = [label, &compress_to_vec(content, 0)].concat();
        file.extend([&[*kind][..], &(body.len() as u32).to_le_bytes(), &[0; 4], &body].concat());
    }
    let mut file = with_checksums(&file);
    file.truncate(file.len().saturating_sub(preamble.len()));
    file
}

/// Gives each whole chunk of a file its checksum.
fn with_checksums(file: &[u8]) -> Vec<u8> {
    let mut file = file.to_vec();
    let mut rest = file.get_mut(REPLAY_START.len()..).unwrap_or_default();
    while let Some(([kind, l0, l1, l2, l3, checksum @ ..], after)) =
        rest.split_first_chunk_mut::<9>()
    {
        let length = u32::from_le_bytes([*l0, *l1, *l2, *l3]) as usize;
        let Some((body, after)) = after.split_at_mut_checked(length) else { break };
        *checksum = crc32fast::hash(&[&[*kind][..], body].concat()).to_le_bytes();
        rest = after;
    }
    file
}
