//! One student's script uses all that it can, and the rest of the class plays on.

use std::fs;

use labcade_harness::{
    CORRIDOR, JSON, Server, column, eventually, lockstep, raw::read_answer, text,
    zipped_uncompressed,
};
use rand::{RngCore, SeedableRng, rngs::StdRng};
use serde_json::{Value, json};

use crate::size;

/// Joins as a new guest, and closes the socket without leaving. Returns the answer.
fn join_and_drop(server: &Server, name: &str, mut join: Value) -> Value {
    (join["type"], join["name"]) = (json!("join"), json!(name));
    read_answer(&mut server.raw_socket(&join))
}

/// Makes a different name for each number, in letters alone.
fn random_name(number: usize) -> String {
    number.to_string().bytes().map(|digit| char::from(digit - b'0' + b'a')).collect()
}

#[track_caller]
fn assert_is_limited(server: &Server, who: &str, what: &str) {
    let limits = server.overview()["limits"].take();
    let is_it =
        |limit: &Value| text(&limit["who"]).starts_with(who) && text(&limit["what"]).contains(what);
    assert!(limits.as_array().unwrap().iter().any(is_it), "{limits}");
    assert!(
        server.log().lines().any(|line| line.contains(who) && line.contains(what)),
        "{}",
        server.log()
    );
}

/// Has Ada play a little and then lose her connection. Returns her welcome.
fn play_and_go_away(server: &Server, join: &Value) -> Value {
    let mut ada = server.enter(JSON, join);
    ada.tap("right");
    ada.scene(|scene| scene["tick"].as_u64() > Some(125));
    ada.welcome
}

#[test]
fn a_script_that_drops_its_rooms_locks_no_one_out_even_after_a_restart() {
    let rooms = size(60, 4_000);
    let mut server = Server::start(&["--max-rooms", &rooms.to_string()]);
    let join = json!({"type": "join", "game": "demolition", "pack": "corridor", "name": "Ada"});
    let away = play_and_go_away(&server, &join);

    let [bo] = server.enrol(["Bo"]);
    let proposal = json!({"kind": "assignment", "game": "demolition", "pack": "corridor"});
    let contest = server.admin("POST contests", proposal.to_string()).ok().json()["id"].take();
    let attempt = join_and_drop(
        &server,
        "Bo",
        json!({"game": "demolition", "player": bo, "options": {"contest": contest}}),
    );

    for number in 0..2 * rooms {
        let answer = join_and_drop(&server, &random_name(number), json!({"game": "frogger"}));
        assert_eq!(answer["type"], "welcome", "{answer}");
    }
    assert_is_limited(&server, "Guests under many names", "rooms closed");
    server.win_corridor("corridor");

    server.restart();
    (0..rooms / 2).for_each(|number| {
        drop(join_and_drop(&server, &random_name(number), json!({"game": "frogger"})))
    });
    server.win_corridor("corridor");
    server.resume(&away);
    server.resume(&attempt);
    assert_eq!(server.export("").iter().filter(|row| row["game"] == "frogger").count(), 0);
}

#[test]
fn a_script_that_enters_a_heat_as_guest_after_guest_keeps_no_student_out() {
    let server = Server::start(&["--max-rooms", "40"]);
    let [ada, bo] = server.enrol(["Ada", "Bo"]);
    let proposal = json!({"kind": "heat", "game": "demolition", "pack": "corridor"});
    let heat = server.admin("POST contests", proposal.to_string()).ok().json()["id"].take();
    let enter = |name: &str, player: &str| {
        join_and_drop(
            &server,
            name,
            json!({"game": "demolition", "player": player, "options": {"contest": heat}}),
        )
    };
    let early = enter("", &ada);
    (0..60).for_each(|number| drop(enter(&random_name(number), "")));
    assert_eq!(enter("", &bo)["type"], "welcome");
    server.resume(&early);
    assert_is_limited(&server, "Guests under many names", "rooms closed");
}

#[test]
fn a_script_that_drops_rooms_of_bots_is_slowed_and_its_rooms_stop_taking_time() {
    let server = Server::start(&[]);
    let duel = json!({"game": "arena", "options": {"bot0": "easy", "bot1": "easy"}});
    let mut watched = duel.clone();
    watched["type"] = json!("join");
    let mut spectator = server.enter(JSON, &watched);

    let mut opened = 0;
    eventually(|| {
        opened += 1;
        join_and_drop(&server, &format!("Bot {opened}"), duel.clone());
        server.log().contains("joins slowed") && server.log().contains("rooms closed")
    });
    assert_is_limited(&server, "Bot", "joins slowed");
    assert_is_limited(&server, "Bot", "rooms closed");
    assert!(opened < 100, "{opened}");
    server.win_corridor("corridor");
    spectator.ping();
}

#[test]
fn a_script_that_stays_in_every_room_gives_one_up_but_cannot_take_anyone_elses() {
    let server = Server::start(&["--max-rooms", "20"]);
    let join = json!({"type": "join", "game": "demolition", "pack": "corridor", "name": "Ada"});
    let away = play_and_go_away(&server, &join);
    let hog = json!({"type": "join", "game": "frogger", "player": server.guest("Hog"), "options": lockstep()});
    let _sockets = [(); 19].map(|()| server.enter(JSON, &hog));
    assert_eq!(server.connect(hog).answer_code(), "server-full");

    server.win_corridor("corridor");
    assert_is_limited(&server, "Hog", "rooms closed");
    server.resume(&away);
}

#[test]
fn a_large_pack_is_kept_once_and_its_author_loses_replays_before_anyone_else() {
    let mut server = Server::start(&["--replay-disk", "2"]);
    let [ada, cy] = server.enrol(["Ada", "Cy"]);
    let win = |server: &Server, player: &str, pack: &str| {
        let mut socket = server.join(json!({"player": player, "pack": pack}));
        socket.message("welcome");
        socket.tap_times("right", 3);
        socket.message("result")["replay"].take()
    };
    let classmates = [(); 3].map(|()| win(&server, &ada, "corridor"));
    let upload = |server: &Server, seed| {
        let mut noise = vec![0; 700_000];
        StdRng::seed_from_u64(seed).fill_bytes(&mut noise);
        server.upload(
            &cy,
            "demolition",
            "photos",
            zipped_uncompressed(&[("map.txt", CORRIDOR.as_bytes()), ("photos.bin", &noise)]),
        );
        noise
    };
    let packs_on_disk = |server: &Server| {
        let files = fs::read_dir(server.data().join("replays")).unwrap();
        files.filter(|file| file.as_ref().unwrap().path().extension().unwrap() == "pack").count()
    };

    let noise = upload(&server, 0);
    let visits = [(); 12].map(|()| win(&server, &cy, "photos"));
    server.restart_after(|folder| fs::remove_file(folder.path("data/replays.sqlite")).unwrap());
    assert_eq!((packs_on_disk(&server), &server.overview()["limits"]), (1, &json!([])));
    let replay = server.replay_as(&cy, text(&visits[0])).ok().replay();
    assert!(replay.files().any(|(_, bytes)| bytes == noise));

    for seed in 1..5 {
        upload(&server, seed);
        win(&server, &cy, "photos");
    }
    assert_eq!((packs_on_disk(&server), server.replay_as(&cy, text(&visits[11])).status), (2, 404));
    assert_is_limited(&server, "Cy", "replays deleted");
    classmates.iter().for_each(|id| drop(server.replay_as(&ada, text(id)).ok()));

    server.manage("Cy", "DELETE players/ID", "");
    assert_eq!(packs_on_disk(&server), 0);
}

#[test]
fn a_script_that_finishes_match_after_match_leaves_the_class_its_places_in_the_lobby() {
    let server = Server::start(&[]);
    let [ada] = server.enrol(["Zoë"]);
    let mut socket = server.join(json!({"player": ada, "pack": "corridor"}));
    socket.message("welcome");
    socket.tap_times("right", 3);
    let own = socket.message("result")["replay"].take();
    let boards = server.get("/api/leaderboard");

    let secret = server.guest("Bot");
    for number in 0..75 {
        let mut join =
            json!({"pack": "corridor", "name": format!("Bot {number}"), "options": lockstep()});
        match number % 3 {
            0 => join["player"] = json!(secret),
            1 => join["name"] = json!(random_name(number)),
            _ => {}
        }
        let mut bot = server.join(join);
        bot.message("welcome");
        bot.tap_times("right", 3);
        bot.send(json!({"type": "step"}));
        bot.message("result");
    }
    let ids = |query: &str| {
        Vec::from_iter(
            column(&server.get_as(&ada, &format!("/api/replays?{query}")), "id")
                .into_iter()
                .cloned(),
        )
    };
    let fair = ids("limit=20&fair=true");
    assert!(fair.len() == 20 && fair.contains(&own) && !ids("limit=20").contains(&own));
    assert_eq!(server.get("/api/leaderboard"), boards);

    for query in ["mine=true", "q=zoe", "q=DEMOLITION+Zo%C3%AB"] {
        assert_eq!(ids(query), std::slice::from_ref(&own), "{query}");
    }
    let mut paged = ids("limit=30");
    while let page @ [_, ..] = &ids(&format!("limit=30&before={}", text(paged.last().unwrap())))[..]
    {
        paged.extend_from_slice(page);
    }
    assert_eq!((paged.len(), &paged), (76, &ids("")));
}
