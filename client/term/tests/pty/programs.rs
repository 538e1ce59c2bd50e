//! Tests games that a program rules, and bots' notes.

use labcade_harness::{Folder, Host, JSON, Server, eventually, lockstep, text};
use serde_json::{Value, json};

use crate::{RIGHT, harness::Term, server};

/// A text sprite of two red pixels, in Base64.
const RED_SPRITE: &str = "c3ByaXRlIGRvdApmcmFtZQpSUgo=";
/// The terminal's numbers for pure blue, and for the colour that is nearest to the palette's red.
const BLUE: u8 = 21;
const RED: u8 = 167;
const SETS_TITLE: &str = "\u{1b}]0;taken\u{7}";

/// Hosts a game, and answers its `start` with a frame.
fn host(server: &Server, game: Value, frame: Value) -> (Host, String) {
    let mut host = Host::start(server, json!({}));
    restart(&mut host, game, frame);
    let room = text(&host.hosting["room"]).into();
    (host, room)
}

fn restart(host: &mut Host, game: Value, frame: Value) {
    host.socket.send(game);
    host.socket.send(json!({"type": "asset", "name": "dot.sprite", "data": RED_SPRITE}));
    let start = host.socket.message("start");
    host.reply(&start, frame);
}

/// Answers a tick with a frame that changes nothing.
fn next_tick(host: &mut Host) -> Value {
    let request = host.request();
    host.socket.send(json!({"type": "frame"}));
    request
}

/// Answers more ticks than can have been in flight, so that no countdown or pause drops a key.
fn get_playing(host: &mut Host) {
    (0..10).for_each(|_| drop(next_tick(host)));
}

/// Answers ticks until one has an input of this type.
fn next_input(host: &mut Host, kind: &str) -> Value {
    let ticks = std::iter::repeat_with(|| next_tick(host)).take(3_600);
    let mut inputs = ticks.flat_map(|tick| tick["inputs"].as_array().cloned().unwrap_or_default());
    inputs.find(|input| input["type"] == kind && input["down"] == true).expect("the input comes")
}

#[test]
fn a_programs_game_is_drawn_played_stopped_and_restarted() {
    let server = server();
    let game = json!({"type": "game", "title": format!("Paint{SETS_TITLE}"), "keys": ["right"],
        "pointer": true, "size": [400, 200], "help": "Paint it all."});
    let entities = json!([
        {"kind": "sea", "x": 0, "y": 0, "w": 100, "h": 40, "colour": "#00f"},
        {"kind": "dot", "x": 300, "y": 0, "w": 100, "h": 40},
        {"kind": "crate", "x": 0, "y": 170, "w": 100, "h": 30},
        {"kind": "sign", "x": 200, "y": 180, "text": format!("Hi{SETS_TITLE}")},
    ]);
    let (mut host, room) = host(&server, game, json!({"entities": entities, "hud": {"fuel": 2.5}}));
    let mut player = Term::start(&server, &["--name", "Ada", "--room", &room.to_lowercase()]);
    for text in ["FUEL 2.50", "CRATE", "Hi ]0;taken", "Paint"] {
        player.find(text);
    }
    player.wait("the picture", |term| term.place_of_colour(RED).is_some());
    let (top, left) = player.place_of_colour(BLUE).unwrap();
    assert_eq!(player.place_of_colour(RED), Some((top, left + 60)));
    assert_eq!(player.title(), "");

    get_playing(&mut host);
    player.press(RIGHT);
    assert_eq!(next_input(&mut host, "key")["key"], "right");
    player.wait("the mouse", Term::reports_mouse);
    player.press(&format!("\x1b[<0;{};{}M", left + 41, top + 1));
    let click = next_input(&mut host, "pointer");
    assert_eq!((&click["x"], &click["y"]), (&json!(202), &json!(5)));

    host.socket.send(json!({"type": "error", "message": "for the author"}));
    player.find("THE GAME STOPPED");
    assert!(!player.text().contains("play again") && !player.text().contains("for the author"));
    restart(&mut host, Host::game("Mended", &["fire"]), json!({}));
    player.find("Mended");
    get_playing(&mut host);
    player.press(" ");
    assert_eq!(next_input(&mut host, "key")["key"], "fire");
    player.press("q");
    assert_eq!(player.finish(), 0);
}

#[test]
fn a_bots_note_and_mark_show_at_their_tick_to_its_author() {
    let server = server();
    let join = json!({"type": "join", "game": "frogger", "pack": "lane", "name": "Bot", "options": lockstep()});
    let (mut bot, welcome) = server.enter(JSON, &join).with_welcome();
    bot.step(0, 3);
    let marks = json!([{"x": 0, "y": 0, "w": 64, "h": 64, "colour": "#00f"}]);
    bot.send(json!({"type": "note", "text": format!("fleeing{SETS_TITLE}"), "marks": marks}));
    let id = text(&bot.step(3, 4)["match"]).to_owned();
    bot.send(json!({"type": "leave"}));
    eventually(|| server.get("/api/replays")[0]["id"] == id);

    let folder = Folder::new();
    folder.write("bot.replay", server.replay_as(text(&welcome["player"]), &id).ok().body);
    let mut author =
        Term::start(&server, &["--replay", folder.path("bot.replay").to_str().unwrap()]);
    author.find("i notes");
    author.press("i");
    author.find("tick 3: fleeing ]0;taken");
    assert!(author.place_of_colour(BLUE).is_some());
    author.press_until(",", "No note at this tick");
    author.wait("the mark to go", |term| term.place_of_colour(BLUE).is_none());
    assert_eq!(author.title(), "");
}
