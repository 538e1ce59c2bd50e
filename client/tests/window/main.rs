//! Drives the real window under Xvfb with real key events, against the real server.
#![cfg(target_os = "linux")]
#![allow(clippy::unwrap_used, reason = "the helpers are test code too")]

mod desktop;

use std::{io::Write, process::Command};

use desktop::{CLIENT, Desktop, Watcher, start_server};
use labcade_harness::{Host, text, until};
use labcade_shared::{
    TICKS_PER_SECOND,
    scene::{Phase, Scene},
};
use serde_json::json;

const PLAY: &str = "--game demolition --pack yard --name Ada";
const CELL: usize = 32;
/// The height of the band above the map.
const BAND: usize = 64;

/// Returns the player's column and row in the server's scene.
fn cell(scene: &Scene) -> (usize, usize) {
    let place = scene.avatar(0).unwrap().rect();
    (place.x as usize / CELL, place.y as usize / CELL)
}

/// Waits until the expected cell is the only one in its row that looks different from the rest.
fn wait_until_drawn(desktop: &Desktop, (column, row): (usize, usize)) {
    until(&format!("the player is drawn at {column}, {row}"), || {
        let screen = desktop.screenshot();
        let look = |column: usize| -> Vec<_> {
            (8..24).map(|at| screen.pixel(column * CELL + at, BAND + row * CELL + at)).collect()
        };
        (2..12).filter(|&other| look(other) != look(12)).eq([column]).then_some(())
    });
}

#[test]
fn each_tap_moves_one_cell_and_a_spectator_sees_the_same() {
    let server = start_server();
    let (mut player, mut spectator) = (Desktop::new(), Desktop::new());
    player.open(&server, PLAY);
    let mut watcher = Watcher::new(&server);
    spectator.open(&server, &format!("--watch {}", watcher.room));
    wait_until_drawn(&player, (2, 3));
    wait_until_drawn(&spectator, (2, 3));
    assert!(player.xdotool("getwindowfocus getwindowgeometry").contains("480x480"));

    // The server applies keys in order, so once Down has moved the player, the column is final.
    player.within_one_frame("key Right Right Right Down");
    assert_eq!(cell(&watcher.until("the taps", |scene| cell(scene).1 == 4)), (5, 4));

    player.xdotool("keydown Right");
    let pressed = watcher.until("the press", |scene| cell(scene).0 > 5).tick;
    watcher.until("auto-repeat", |scene| scene.tick > pressed + 3 * TICKS_PER_SECOND / 2);
    player.xdotool("keyup Right key Down");
    assert_eq!(cell(&watcher.until("the release", |scene| cell(scene).1 == 5)), (6, 5));
    wait_until_drawn(&player, (6, 5));
    wait_until_drawn(&spectator, (6, 5));

    spectator.xdotool("key space Home");
    wait_until_drawn(&spectator, (2, 3));
    spectator.xdotool("key l");
    wait_until_drawn(&spectator, (6, 5));

    player.xdotool("key q");
    let output = player.output();
    let complaints = ["panic", "ALSA", "Audio"];
    assert!(!complaints.iter().any(|word| output.contains(word)), "{output}");
}

#[test]
fn losing_focus_releases_keys_and_a_changed_key_is_remembered() {
    let (server, mut desktop) = (start_server(), Desktop::new());
    desktop.open(&server, PLAY);
    let mut watcher = Watcher::new(&server);
    wait_until_drawn(&desktop, (2, 3));
    let window = desktop.xdotool("getwindowfocus");
    desktop.xdotool("keydown Down");
    watcher.until("the key", |scene| scene.keys_down(0).count() == 1);
    desktop.xdotool("windowfocus 0");
    watcher.until("its release", |scene| scene.keys_down(0).count() == 0);
    desktop.xdotool(&format!("keyup Down windowfocus --sync {window} key Escape"));
    watcher.until("a pause", |scene| scene.phase == Phase::Paused);

    // The menu's third row changes keys, and the game's first key is `up`.
    desktop.xdotool("key Down Down Return Return i Escape Escape");
    watcher.until("play to go on", |scene| scene.phase == Phase::Playing);
    desktop.xdotool("key q");
    desktop.output();

    let server = start_server();
    desktop.open(&server, PLAY);
    wait_until_drawn(&desktop, (2, 3));
    desktop.xdotool("key i");
    Watcher::new(&server).until("a step up", |scene| cell(scene) == (2, 2));
}

#[test]
fn a_gamepad_plays_and_unplugging_it_releases_its_keys() {
    let (server, mut desktop) = (start_server(), Desktop::new());
    let mut pad = desktop.plug_in_gamepad();
    desktop.open(&server, PLAY);
    let mut watcher = Watcher::new(&server);
    wait_until_drawn(&desktop, (2, 3));
    let [low, high] = i16::MAX.to_ne_bytes();
    pad.write_all(&[0, 0, 0, 0, low, high, 2, 0]).unwrap();
    watcher.until("a step right", |scene| cell(scene) == (3, 3) && scene.keys_down(0).count() == 1);
    drop(pad);
    watcher.until("its release", |scene| scene.keys_down(0).count() == 0);
}

#[test]
fn the_lobby_starts_a_match_under_a_typed_name() {
    const START_BUTTON: [u8; 3] = [0xff, 0xc2, 0x33];
    let (server, mut desktop) = (start_server(), Desktop::new());
    desktop.open(&server, "");
    until("the lobby is drawn", || {
        (desktop.screenshot().pixel(160, 420) == START_BUTTON).then_some(())
    });
    desktop.xdotool("key Up ctrl+u B o mousemove 160 420 click 1");
    let scene = Watcher::new(&server).until("a scene", |_| true);
    assert_eq!((&*scene.game, &*scene.players[0].name), ("demolition", "Bo"));
}

#[test]
fn an_assignment_begins_on_a_yes_and_an_announcement_stays_until_it_is_hidden() {
    const GOLD: [u8; 3] = [0xff, 0xc2, 0x33];
    let (server, mut desktop) = (start_server(), Desktop::new());
    let [ada] = server.enrol(["Ada"]);
    let assignment = r#"{"kind":"assignment","game":"demolition","pack":"yard"}"#;
    let id = server.admin("POST contests", assignment).ok().json()["id"].take();
    let flags = format!("--game demolition --option contest={} --player {ada}", text(&id));
    let begun =
        || server.get_as(&ada, &format!("/api/contests/{}", text(&id)))["you"]["attempts"].take();
    let wait_for_question = |desktop: &Desktop| {
        const BUTTON: [u8; 3] = [0x3d, 0x3b, 0x54];
        until("the question", || (desktop.screenshot().pixel(410, 280) == BUTTON).then_some(()));
    };

    desktop.open(&server, &flags);
    wait_for_question(&desktop);
    desktop.xdotool("key --delay 100 --repeat 10 Return key Escape");
    desktop.output();
    assert_eq!(begun(), 0);

    desktop.open(&server, &flags);
    until("the attempt begins", || {
        desktop.xdotool("key y");
        (begun() == 1).then_some(())
    });
    server.admin("POST announce", r#"{"text":"Stop at four"}"#).ok();
    until("the announcement", || (desktop.screenshot().pixel(2, 2) == GOLD).then_some(()));
    desktop.xdotool("key Delete");
    until("it is hidden", || (desktop.screenshot().pixel(2, 2) != GOLD).then_some(()));
}

#[test]
fn with_no_display_it_names_the_terminal_client() {
    let home = tempfile::TempDir::new().unwrap();
    let output = Command::new(CLIENT).env_clear().env("HOME", home.path()).output().unwrap();
    let message = String::from_utf8_lossy(&output.stderr);
    assert_eq!(output.status.code(), Some(1));
    assert!(message.contains("no display") && message.contains("labcade-term"), "{message}");
}

#[test]
fn a_programs_shapes_and_pictures_are_drawn_and_its_keys_reach_it() {
    let (server, mut desktop) = (start_server(), Desktop::new());
    let mut host = Host::start(&server, json!({}));
    // A text sprite of two pixels in the palette's red.
    host.socket
        .send(json!({"type": "asset", "name": "red", "data": "c3ByaXRlIGRvdApmcmFtZQpSUgo="}));
    desktop.open(&server, &format!("--room {}", text(&host.hosting["room"])));
    let entities = json!([
        {"kind": "disc", "x": 0, "y": 0, "w": 100, "h": 100, "shape": "ellipse", "colour": "#00f"},
        {"kind": "red", "x": 100, "y": 0, "w": 100, "h": 100},
    ]);
    let frame = json!({"size": [640, 480], "background": "#0f0", "entities": entities});
    let mut has_key = false;
    until("the frame is drawn and a key arrives", || {
        desktop.xdotool("key Right");
        for _ in 0..30 {
            has_key |= host.answer(frame.clone())["inputs"][0]["key"] == "right";
        }
        let screen = desktop.screenshot();
        let colours = [(3, 3), (50, 50), (150, 50)].map(|(x, y)| screen.pixel(x, y));
        (has_key && colours == [[0, 255, 0], [0, 0, 255], [0xe8, 0x48, 0x3f]]).then_some(())
    });
}
