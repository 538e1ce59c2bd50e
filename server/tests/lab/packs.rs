//! Tests the packs that students and the instructor upload.

use std::{
    io::{Cursor, Write},
    net::TcpStream,
};

use labcade_harness::{SHORT, Server, column, text, zipped};
use serde_json::{Value, json};

const LONGER_MAP: &str = "WWWWWW\nWP G W\nWWWWWW\n";

fn offers(lab: &Server, player: &str, pack: &str) -> bool {
    lab.get_as(player, "/api/games")[0]["packs"].as_array().unwrap().contains(&json!(pack))
}

fn grid(lab: &Server, player: &str, pack: &str) -> Value {
    lab.join(json!({"player": player, "pack": pack})).message("scene")["grid"][0].take()
}

fn send(lab: &Server, player: &str, body: impl AsRef<[u8]>) -> Value {
    lab.as_player(player, "POST /api/packs/demolition?name=maze", body).json()
}

#[test]
fn a_students_pack_and_its_matches_are_private_until_approved() {
    let lab = Server::start_lab();
    let [ada, bo] = lab.enrol(["Ada", "Bo"]);
    let id = text(&send(&lab, &ada, SHORT)["id"]).to_owned();
    let replay = lab.win(json!({"player": ada, "pack": "maze"}));
    let mut playing = lab.join(json!({"player": ada, "pack": "maze"}));
    let room = playing.message("welcome")["room"].take();
    let what_is_seen = |player: &str| {
        [
            column(&lab.get_as(player, "/api/rooms"), "room").contains(&&room),
            lab.connect(json!({"type": "watch", "room": room, "player": player})).answer_code()
                == "welcome",
            column(&lab.get_as(player, "/api/replays"), "id").contains(&&json!(replay)),
            lab.as_player(player, &format!("GET /api/replays/{replay}"), "").status == 200,
            column(&lab.get_as(player, "/api/leaderboard"), "pack").contains(&&json!("maze")),
        ]
    };
    assert_eq!(
        [&ada, &lab.token, &bo, ""].map(what_is_seen),
        [[true; 5], [true; 5], [false; 5], [false; 5]]
    );
    assert!(offers(&lab, &ada, "maze") && !offers(&lab, &bo, "maze"));
    let version = format!("@{}", text(&lab.get_as(&ada, "/api/packs")[0]["versions"][0]["id"]));
    for name in ["maze", &version] {
        assert_eq!(lab.join(json!({"player": bo, "pack": name})).answer_code(), "no-such-pack");
    }
    assert_eq!(grid(&lab, &lab.token, &version), "WWWWW");

    lab.admin(&format!("PUT uploads/{id}/approval"), "").ok();
    assert_eq!(what_is_seen(&bo), [true; 5]);
    assert!(offers(&lab, &bo, "maze"));
    for request in ["GET", "DELETE"].map(|method| format!("{method} /api/uploads/{id}")) {
        assert_eq!(lab.as_player(&bo, &request, "").status, 404);
    }
    lab.admin(&format!("DELETE uploads/{id}/approval"), "").ok();
    assert_eq!(what_is_seen(&bo), [false; 5]);
}

#[test]
fn a_new_version_needs_approving_again_and_a_namesake_gets_a_number() {
    let mut lab = Server::start_lab();
    let [ada, bo] = lab.enrol(["Ada", "Bo"]);
    let approve = |sent: Value| {
        lab.admin(&format!("PUT uploads/{}/approval", text(&sent["id"])), "").ok().json()
    };
    assert_eq!(approve(send(&lab, &ada, SHORT))["name"], "maze");
    assert_eq!(send(&lab, &ada, LONGER_MAP)["version"], 2);
    assert_eq!(send(&lab, &ada, LONGER_MAP)["version"], 2);
    assert_eq!(approve(send(&lab, &bo, LONGER_MAP))["name"], "maze-2");
    lab.restart();
    assert_eq!(
        [grid(&lab, "", "maze"), grid(&lab, &ada, "maze"), grid(&lab, "", "maze-2")],
        ["WWWWW", "WWWWWW", "WWWWWW"]
    );

    let paths = |query| {
        let zip = lab.admin(&format!("GET packs.zip{query}"), "").ok().body;
        zip::ZipArchive::new(Cursor::new(zip))
            .unwrap()
            .file_names()
            .map(|name| name.unwrap().into_owned())
            .collect::<Vec<_>>()
    };
    let latest = [
        "Instructor/demolition/short/short.txt",
        "Ada (001)/demolition/maze/maze.txt",
        "Bo (002)/demolition/maze/maze.txt",
    ];
    assert_eq!(paths(""), latest);
    assert!(paths("?versions=all").contains(&"Ada (001)/demolition/maze/v1/maze.txt".into()));
}

#[test]
fn a_refused_upload_says_why_and_changes_nothing() {
    let lab = Server::start_lab();
    let [ada] = lab.enrol(["Ada"]);
    send(&lab, &ada, SHORT);
    let before = lab.admin("GET packs", "").json();
    let refused = [
        (SHORT.replace('G', " ").into_bytes(), "no-goal"),
        (zipped(&[("one.txt", SHORT), ("../two.txt", SHORT)]), "bad-path"),
        (vec![b'W'; (1 << 20) + 1], "too-large"),
        (vec![b'W'; 34 << 20], "too-large"),
        (
            json!({"levels": [{"path": lab.data().join("admin-token"), "time": 9}], "lives": 1})
                .to_string()
                .into(),
            "missing-file",
        ),
    ];
    for (body, code) in refused {
        let answer = lab.admin("PUT packs/demolition/short", &body);
        assert_eq!(answer.status, 422);
        for verdict in [answer.json(), send(&lab, &ada, &body)] {
            assert_eq!(
                (&verdict["ok"], text(&verdict["errors"][0]["code"])),
                (&json!(false), code)
            );
        }
    }
    assert_eq!(lab.admin("GET packs", "").json(), before);
    assert_eq!(lab.as_player("", "POST /api/packs/demolition", SHORT).status, 401);
    assert_eq!(lab.as_player(&ada, "POST /api/packs/demolition?name=..%2Fx", SHORT).status, 422);
    assert_eq!(lab.admin("PUT packs/chess/x", SHORT).status, 404);
}

#[test]
fn an_upload_goes_to_the_game_that_its_content_is_for() {
    let lab = Server::start_lab();
    let [ada] = lab.enrol(["Ada"]);
    let world =
        zipped(&[("world.txt", "#Start\nHall\n#End\nHall"), ("pages/a.txt", "#PageName\nHall")]);
    for (body, game) in [(world, "adventure"), (b"S..S\n####\n".to_vec(), "arena")] {
        let sent = send(&lab, &ada, &body);
        assert_eq!(json!([sent["ok"], sent["game"]]), json!([true, game]));
        // This route's address says which pack on offer is replaced, so it only names the game.
        let errors = lab.admin("PUT packs/demolition/maze", &body).json()["errors"].take();
        assert_eq!(column(&errors, "code"), ["other-game"]);
        assert!(text(&errors[0]["message"]).contains(game));
    }
    let faulty = send(&lab, &ada, "WWWWW\nWPxGW\nWWWWW\n");
    assert_eq!(json!([faulty["ok"], faulty["game"]]), json!([false, "demolition"]));
}

#[test]
fn the_instructors_upload_is_on_offer_at_once_and_leaves_a_running_match_alone() {
    let lab = Server::start_lab();
    let mut running = lab.join(json!({}));
    running.message("welcome");
    let config = r#"{"levels": [{"path": "one.txt", "time": 60}], "lives": 2}"#;
    let zip = zipped(&[
        ("mine/config.json", config),
        ("mine/one.txt", LONGER_MAP),
        ("__MACOSX/mine/._one.txt", "\0"),
    ]);
    let verdict = lab.admin("PUT packs/demolition/short", zip).ok().json();
    assert_eq!((&verdict["game"], &verdict["summary"]["lives"]), (&json!("demolition"), &json!(2)));
    assert_eq!(grid(&lab, "", "short"), "WWWWWW");
    running.tap_times("right", 2);
    assert_eq!(running.phase("won")["grid"][0], "WWWWW");
}

#[test]
fn an_upload_that_never_ends_holds_up_neither_matches_nor_other_uploads() {
    let lab = Server::start_lab();
    let [ada, bo] = lab.enrol(["Ada", "Bo"]);
    let mut stalled = TcpStream::connect(&lab.address).unwrap();
    let headers = format!("Host: {}\r\nX-Lab-Code: {}\r\nX-Player: {ada}", lab.address, lab.code);
    write!(
        stalled,
        "POST /api/packs/demolition HTTP/1.1\r\n{headers}\r\nContent-Length: 9999\r\n\r\n{SHORT}"
    )
    .unwrap();
    assert_eq!(send(&lab, &bo, SHORT)["version"], 1);
    lab.win(json!({"player": bo, "pack": "maze"}));
    drop(stalled);
    assert_eq!(lab.get_as(&ada, "/api/packs"), json!([]));
}

#[test]
fn every_template_can_be_saved_from_the_editor_and_played() {
    let lab = Server::start_lab();
    let [ada] = lab.enrol(["Ada"]);
    for game in column(&lab.get("/api/games"), "id").into_iter().map(text) {
        let template = lab.get_as(&ada, &format!("/api/templates/{game}"));
        let files = template
            .as_array()
            .unwrap()
            .iter()
            .map(|file| (text(&file["path"]), file["text"].clone()));
        let draft = json!({"files": files.collect::<Value>(), "save": true}).to_string();
        lab.as_player(&ada, &format!("POST /api/packs/{game}/draft?name=mine"), draft).ok();
        assert_eq!(
            lab.join(json!({"player": ada, "game": game, "pack": "mine"})).answer_code(),
            "welcome",
            "{game}"
        );
    }
}

#[test]
fn a_fighter_plays_a_seat_for_its_author_alone() {
    let lab = Server::start_lab();
    let [ada, bo] = lab.enrol(["Ada", "Bo"]);
    let source = lab.get_as(&ada, "/api/templates/arena?fighter=true")[0]["text"].take();
    let sent = lab.as_player(&ada, "POST /api/packs/arena?name=Rocky", text(&source)).ok().json();
    assert_eq!(sent["fighter"], true);
    assert_eq!(
        lab.as_player(&ada, "POST /api/packs/arena?name=Rocky", "Player(A){ * (A) | ").status,
        422
    );
    let no_player = text(&source).replace("Player(", "Other(");
    assert_eq!(lab.as_player(&ada, "POST /api/packs/arena?name=Rocky", &no_player).status, 422);
    assert_eq!(lab.admin("PUT packs/arena/automata", &no_player).ok().json()["fighter"], false);
    let fighters = |player| {
        column(&lab.get_as(player, "/api/games"), "fighters")
            .into_iter()
            .find(|it| it.is_array())
            .cloned()
    };
    assert_eq!([fighters(&ada), fighters(&bo)], [Some(json!(["Rocky"])), Some(json!([]))]);

    let duel = |player| {
        lab.join(
            json!({"player": player, "game": "arena", "pack": null, "options": {"bot1": "rocky"}}),
        )
    };
    assert_eq!(duel(&bo).answer_code(), "bad-option");
    let mut adas = duel(&ada);
    adas.message("welcome");
    assert_eq!(lab.get_as(&ada, "/api/rooms")[0]["players"], json!(["Ada", "Rocky"]));
}
