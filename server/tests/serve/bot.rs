//! Tests the example bot, and lockstep rooms beside real-time ones.

use std::{
    path::Path,
    process::Command,
    sync::atomic::{AtomicU64, Ordering::Relaxed},
    thread,
};

use labcade_harness::{BINARY, Server, eventually, lockstep};
use serde_json::{Value, json};

/// Runs the bot, which must say that it won. The last scene of its replay must agree.
fn assert_wins(server: &Server, flags: &str, is_win: fn(&Value) -> bool) {
    let bot = Path::new(env!("CARGO_MANIFEST_DIR")).join("../docs/examples/bot.py");
    let mut python = Command::new("python3");
    let ran = python.arg(bot).arg(&server.address).args(flags.split(' ')).output().unwrap();
    assert!(ran.status.success(), "{ran:?}");
    eventually(|| {
        let id = &server.get("/api/replays")[0]["id"];
        id.is_string() && server.replay_scenes(id).last().is_some_and(is_win)
    });
}

fn write_pack(server: &Server, map: &str) {
    // The bot has lives and time to spare, in case the machine stalls while a bomb is lit.
    let config = json!({"levels": [{"path": "map.txt", "time": 80_000}], "lives": 20});
    server.folder.write("levels/demolition/test/config.json", config.to_string());
    server.folder.write("levels/demolition/test/map.txt", map);
}

#[test]
fn the_example_bot_wins_the_campaigns_first_level_in_lockstep() {
    let is_win = |end: &Value| end["level"] == 1 && end["hud"]["lives"] == 3;
    assert_wins(&Server::start(&[]), "--lockstep --seed 1", is_win);
}

#[test]
fn the_example_bot_bombs_its_way_to_a_goal_in_real_time() {
    let server = Server::start(&[]);
    write_pack(&server, "WWWWWW\nW PBGW\nW WWWW\nWWWWWW\n");
    assert_wins(&server, "--pack test", |end| end["phase"] == "won");
}

#[test]
fn a_lockstep_room_that_runs_flat_out_does_not_starve_one_in_real_time() {
    /// Two such batches are always on their way, so the server never runs out of steps.
    const BATCH: u64 = 200;
    let server = Server::start(&[]);
    write_pack(&server, "WWWWW\nWP GW\nWWWWW\n");
    let join = json!({"type": "join", "game": "demolition", "pack": "test", "options": lockstep()});
    let mut learner = server.enter(BINARY, &join);
    let learned = AtomicU64::new(0);
    thread::scope(|scope| {
        let person = scope.spawn(|| {
            eventually(|| learned.load(Relaxed) > 0);
            let mut ada = server.play("corridor", &json!({}));
            ada.scene(|scene| scene["tick"].as_u64() >= Some(30));
            ada.tap_times("right", 3);
            ada.scene(|scene| scene["phase"] == "won");
        });
        let mut queue_batch = |wait: bool| {
            (0..BATCH).for_each(|_| learner.send(json!({"type": "step"})));
            learner.send(json!({"type": "ping"}));
            wait.then(|| learner.message("pong")["tick"].as_u64().unwrap())
        };
        queue_batch(false);
        while !person.is_finished() {
            assert_eq!(queue_batch(true), Some(learned.fetch_add(BATCH, Relaxed) + BATCH));
        }
    });
}
