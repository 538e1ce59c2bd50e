//! Tries each limit on files and packs from both sides, and many large packs at once.

use std::thread;

use labcade_harness::{
    BINARY, CORRIDOR, Folder, JSON, Response, Server, eventually, lockstep,
    raw::{self, request_head},
    text, zipped, zipped_uncompressed,
};
use rand::{RngCore, SeedableRng, rngs::StdRng};
use serde_json::{Value, json};

use crate::{control::ServerWithControl, seed, size};

const MIB: usize = 1 << 20;

/// Zips the corridor with noise, to make a pack of this many files and bytes.
pub fn filled_pack(files: usize, bytes: usize) -> Vec<u8> {
    let mut noise = vec![0; bytes - CORRIDOR.len()];
    StdRng::seed_from_u64(seed()).fill_bytes(&mut noise);
    let names: Vec<_> = (1..files).map(|number| format!("more/{number}.bin")).collect();
    let mut pieces = noise.chunks(noise.len().div_ceil(names.len()));
    let filler = names.iter().map(|name| (name.as_str(), pieces.next().unwrap_or_default()));
    let files: Vec<_> = filler.chain([("map.txt", CORRIDOR.as_bytes())]).collect();
    zipped_uncompressed(&files)
}

/// Makes a Demolition Man map with this many enemies, none of which can reach the player.
pub fn swarm(enemies: usize) -> String {
    let field = format!("{:3720}", "R".repeat(enemies)).into_bytes();
    let rows = field.chunks(62).map(|row| format!("W{}W\n", String::from_utf8_lossy(row)));
    let wall = "W".repeat(64) + "\n";
    format!("{wall}{:W<64}\n{wall}{}{wall}", "WP  G", rows.collect::<String>())
}

/// Makes a Frogger board whose cars all move on every tick, out of the frog's reach.
pub fn traffic(cars: usize) -> String {
    let car = |number| json!({"type": "car1", "position": number % 70});
    let lanes = json!([
        {"type": "grass"},
        {"type": "hedge", "objects": [{"type": "exit", "position": 5}]},
        {"type": "road", "speed": 64, "objects": Value::from_iter((0..cars).map(car))},
    ]);
    json!({"size": [80, 3], "start": [5, 0], "lanes": lanes}).to_string()
}

/// Uploads a pack as the instructor. The server may refuse it before the body has been sent, which
/// an ordinary HTTP client would take for a broken connection.
pub fn put_pack(server: &Server, place: &str, body: &[u8]) -> Response {
    let request = format!("PUT /api/admin/packs/{place}");
    raw::request(server.raw_stream(""), &request, &server.authorization_line(), body).unwrap()
}

/// Asserts that an upload passes at a limit, and is refused just past it. `place` is a game and a
/// pack's name, and `make` builds an upload that is so far past the limit.
#[track_caller]
fn assert_limit(server: &Server, place: &str, words: &str, make: impl Fn(usize) -> Vec<u8>) {
    put_pack(server, place, &make(0)).ok();
    assert_refuses(server, place, words, &make(1));
}

#[track_caller]
fn assert_refuses(server: &Server, place: &str, words: &str, body: &[u8]) {
    let refusal = put_pack(server, place, body);
    assert!(refusal.status == 422 && refusal.text().contains(words), "{:.500}", refusal.text());
}

#[test]
fn on_disk_a_file_is_at_most_1_mib_and_a_pack_32_mib_in_2000_files() {
    let folder = Folder::new();
    let refusal = |path: &str| {
        let verdict = folder.run(&format!("check --json {path}")).lines().remove(0);
        verdict["errors"][0]["message"].as_str().unwrap_or_default().to_owned()
    };
    for (extra, words) in [(0, ""), (1, "the file is over the limit of 1 MiB")] {
        folder.write(
            "map.txt",
            CORRIDOR.to_owned() + &"\n".repeat((1 << 20) - CORRIDOR.len() + extra),
        );
        assert_eq!(refusal("map.txt"), words);
    }
    folder.write("pack/map.txt", CORRIDOR);
    let too_large =
        "the pack is over the limit of 32 MiB; its largest files include filler.bin (31 MiB)";
    for (extra, words) in [(1, too_large), (0, "")] {
        folder.write("pack/filler.bin", vec![0; (32 << 20) - CORRIDOR.len() + extra]);
        assert_eq!(refusal("pack"), words);
    }
    (2..2_000).for_each(|number| folder.write(&format!("pack/more/{number}"), ""));
    assert_eq!(refusal("pack"), "");
    folder.write("pack/more/2000", "");
    assert_eq!(refusal("pack"), "the pack is over the limit of 2,000 files");
}

#[test]
fn in_an_upload_a_file_is_at_most_1_mib_and_a_pack_32_mib_in_2000_files() {
    let server = ServerWithControl::start(&[]);
    let map = |over| (CORRIDOR.to_owned() + &"\n".repeat(MIB - CORRIDOR.len() + over)).into_bytes();
    assert_limit(&server, "demolition/a", "limit of 1 MiB", map);
    assert_limit(&server, "demolition/b", "limit of 1 MiB", |it| zipped(&[("map.txt", map(it))]));
    assert_refuses(&server, "demolition/c", "limit of 2,000 files", &filled_pack(2_001, MIB));
    assert_limit(&server, "demolition/c", "limit of 32 MiB", |it| {
        filled_pack(2_000, 32 * MIB + it)
    });
    assert_refuses(&server, "demolition/d", "limit of 32 MiB", &vec![b'W'; 40 * MIB]);
    let zeros = vec![0; size(33, 2_048) * MIB];
    assert_refuses(&server, "demolition/d", "limit of 32 MiB", &zipped(&[("zeros.bin", &zeros)]));
    for pack in ["a", "b", "c"] {
        server.win_corridor(pack);
    }
    server.assert_control_match_survives();
}

#[test]
fn nesting_is_at_most_64_in_every_kind_of_file() {
    let server = ServerWithControl::start(&[]);
    let nest = |open: &str, close: &str, depth| open.repeat(depth) + &close.repeat(depth);
    let deep_json = |text: &str, depth: usize| {
        text.replacen('{', &format!(r#"{{"extra": {},"#, nest("[", "]", depth - 1)), 1)
    };
    let with_map = |(name, map): (&str, &str), config: (&str, String)| {
        let files = [(name, map.as_bytes()), (config.0, config.1.as_bytes())];
        zipped_uncompressed(&files)
    };
    let tiled = include_str!("../../../levels/arena/orbit/map.tmx");
    let config = r#"{"levels": [{"path": "map.txt", "time": 180}], "lives": 3}"#;
    type Make<'a> = &'a dyn Fn(usize) -> Vec<u8>;
    let kinds: [(&str, Make); 6] = [
        ("demolition/config", &|depth| {
            with_map(("map.txt", CORRIDOR), ("config.json", deep_json(config, depth)))
        }),
        ("frogger/board", &|depth| {
            deep_json(include_str!("../../../levels/frogger/classic/normal.json"), depth).into()
        }),
        ("runner/level", &|depth| {
            deep_json(include_str!("../../../levels/runner/trail/1-meadow.json"), depth).into()
        }),
        ("arena/config", &|depth| {
            with_map(("map.tmx", tiled), ("arena.json", deep_json(r#"{"map": "map.tmx"}"#, depth)))
        }),
        ("arena/tiled", &|depth| {
            tiled.replace("</map>", &(nest("<extra>", "</extra>", depth - 1) + "</map>")).into()
        }),
        ("arena/fighter.gal", &|depth| {
            let condition = "(".repeat(depth) + "True" + &")".repeat(depth);
            format!("Player(A) {{ * (A) | {condition} ? Move :(A) }}").into()
        }),
    ];
    for (place, make) in kinds {
        assert_limit(&server, place, "limit of 64", |over| make(64 + over));
        assert_refuses(&server, place, "limit of 64", &make(60_000));
    }
    assert_limit(&server, "demolition/folders", "64 folders", |over| {
        let path = "a/".repeat(63 + over) + "map.txt";
        zipped_uncompressed(&[(&path, CORRIDOR.as_bytes())])
    });
    server.assert_control_match_survives();
}

#[test]
fn a_room_has_at_most_2000_entities() {
    let server = ServerWithControl::start(&[]);
    assert_limit(&server, "demolition/swarm", "limit of 2,000", |over| swarm(1_999 + over).into());
    let mut player = server.play("swarm", &lockstep());
    let mut spectator = server.watch(BINARY, &player.welcome);
    player.tap("bomb");
    let scene = player.step(0, 3);
    assert_eq!(scene["entities"].as_array().unwrap().len(), 2_000);
    player.step(3, 16);
    assert_eq!(spectator.scene(|it| it["tick"] == 3), scene);

    assert_limit(&server, "frogger/swarm", "limit of 2,000", |over| traffic(1_995 + over).into());
    let join = json!({"type": "join", "game": "frogger", "pack": "swarm", "seats": 4});
    let scene = server.enter(JSON, &join).message("scene");
    assert_eq!(scene["entities"].as_array().unwrap().len(), 2_000);
    server.assert_control_match_survives();
}

#[test]
fn many_full_packs_are_sent_played_and_fetched_at_once_under_the_memory_cap() {
    let server = ServerWithControl::start(&[]);
    let pack = filled_pack(2_000, 32 * MIB);
    let send = |number| put_pack(&server, &format!("demolition/full-{number}"), &pack);
    let answers: Vec<_> = thread::scope(|scope| {
        let senders = Vec::from_iter((0..size(3, 40)).map(|it| scope.spawn(move || send(it))));
        senders.into_iter().map(|sender| sender.join().unwrap()).collect()
    });
    let (kept, refused): (Vec<_>, Vec<_>) = answers.iter().partition(|it| it.status == 200);
    assert!(refused.iter().all(|it| it.status == 503 && it.text().contains("limit of 256")));
    println!("{} were kept, and {} told to try again", kept.len(), refused.len());

    // Two such packs do not fit in the cache of loaded packs together.
    let packs = [kept[0].json(), kept[1].json()];
    let names = packs.each_ref().map(|pack| pack["name"].as_str().unwrap());
    for name in names.iter().cycle().take(40) {
        server.play(name, &lockstep());
    }
    let (id, replay) = (packs[0]["id"].as_str().unwrap(), server.win_corridor(names[0]));
    let replay = text(&replay);
    for path in [format!("/api/replays/{replay}"), format!("/api/uploads/{id}/zip")] {
        let request = request_head(&format!("GET {path}"), &server.authorization_line());
        let unread = Vec::from_iter((0..60).map(|_| server.raw_stream(&request)));
        eventually(|| unread.iter().any(has_bytes));
        server.assert_ticks_on(size(60, 600));
    }
    assert!(server.admin(&format!("GET /api/replays/{replay}"), "").body.len() > 32 * MIB);
    server.assert_control_match_survives();
}

fn has_bytes(socket: &std::net::TcpStream) -> bool {
    socket.set_nonblocking(true).unwrap();
    socket.peek(&mut [0]).is_ok()
}
