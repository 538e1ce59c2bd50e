//! Tests that names are looked up, and that equal names never hide each other.

use labcade_harness::{SHORT, Server, column, text};
use serde_json::{Value, json};

use crate::contests::{Contest, STATUE, wait_for_play, win};

/// Returns all that a visitor can read of the lists, and of these replays.
fn on_show(lab: &Server, replays: &[&str]) -> String {
    let lists = ["rooms", "replays", "leaderboard", "games", "contests", "contests/wall"];
    let lists = lists.map(|list| lab.get(&format!("/api/{list}")).to_string());
    let replays = replays.iter().map(|id| lab.replay_as("", id).ok().readable());
    lists.into_iter().chain(replays).collect()
}

#[test]
fn a_rename_reaches_lists_past_replays_and_a_finished_room() {
    let mut lab = Server::start_lab();
    let rude = lab.guest("Rude");
    lab.approve(&lab.upload(&rude, "demolition", "maze", SHORT));
    let mut socket = lab.join(json!({"player": rude, "pack": "maze"}));
    let room = socket.message("welcome")["room"].take();
    let id = win(&mut socket)["match"].take();
    let before = lab.replay_scenes(&id);
    assert!(on_show(&lab, &[text(&id)]).contains("Rude"));

    lab.manage("Rude", "PUT players/ID/name", r#"{"name": "Polite"}"#);
    for _ in 0..2 {
        assert!(!on_show(&lab, &[text(&id)]).contains("Rude"));
        assert_eq!(lab.get("/api/replays")[0]["players"], json!(["Polite"]));
        let late = lab.connect(json!({"type": "watch", "room": room})).read_through_result();
        assert!(!json!(late).to_string().contains("Rude"));
        // Nothing but the name has changed in any scene.
        let after = json!(lab.replay_scenes(&id)).to_string();
        assert_eq!(after, json!(before).to_string().replace("Rude", "Polite"));
        lab.terminate();
        lab.restart();
    }
}

#[test]
fn a_rename_during_a_match_reaches_its_earlier_scenes() {
    let lab = Server::start_lab();
    let mut socket = lab.join(json!({"name": "Rude", "options": {"clock": "lockstep"}}));
    socket.message("welcome");
    let id = socket.step(0, 400)["match"].take();
    lab.manage("Rude", "PUT players/ID/name", r#"{"name": "Polite"}"#);
    socket.step(400, 700);
    assert!(!on_show(&lab, &[text(&id)]).contains("Rude"), "in a rewind");
    socket.tap_times("right", 2);
    socket.step(700, 701);
    socket.message("result");
    assert!(!on_show(&lab, &[text(&id)]).contains("Rude"));
    assert_eq!(lab.replay_scenes(&id).len(), 702);
}

#[test]
fn a_bar_takes_a_name_from_students_screens_but_not_from_the_results() {
    let lab = Server::start_lab();
    let heat = Contest::create(&lab, json!({"kind": "heat"}));
    heat.post(&lab, "start");
    let rude = lab.guest("Rude");
    lab.approve(&lab.upload(&rude, "demolition", "maze", SHORT));
    let mut running = lab.join(json!({"player": rude}));
    let mut socket = heat.enter(&lab, &rude);
    wait_for_play(&mut socket);
    let id = win(&mut socket)["match"].take();
    assert!(lab.get("/api/contests/wall").to_string().contains("Rude"));

    lab.manage("Rude", "POST players/ID/bar", "");
    running.message("error");
    labcade_harness::eventually(|| lab.export("").len() == 2);
    assert!(!on_show(&lab, &[text(&id)]).contains("Rude"));
    assert!(lab.export("").iter().all(|row| row["player"] == "Rude"));
    assert!(lab.replay_as(&lab.token, text(&id)).readable().contains("Rude"));
    lab.manage("Rude", "POST players/ID/unbar", "");
    assert_eq!(column(&lab.get("/api/replays"), "players"), [&json!(["Rude"]); 2]);
}

#[test]
fn someone_who_left_a_seat_is_not_named_after_a_bar_nor_taken_for_its_next_player() {
    let lab = Server::start_lab();
    let options = json!({"mode": "coop"});
    let mut ada = lab.join(json!({"name": "Ada", "pack": null, "seats": 2, "options": options}));
    let room = ada.message("welcome")["room"].take();
    let mut id = Value::Null;
    for name in ["Rude", "Bo"] {
        let mut guest = lab.connect(json!({"type": "join", "room": room, "name": name}));
        let joined_at = guest.phase("playing")["tick"].as_u64();
        id = guest.scene(|scene| scene["tick"].as_u64() > joined_at)["match"].take();
        guest.send(json!({"type": "leave"}));
        guest.ping();
    }
    lab.close_every_room();
    ada.message("result");
    assert!(on_show(&lab, &[text(&id)]).contains("Rude"));
    lab.manage("Rude", "POST players/ID/bar", "");
    let replay = lab.replay_as("", text(&id)).readable();
    assert!(!replay.contains("Rude") && replay.contains("Player 2") && replay.contains("Bo"));
}

#[test]
fn every_name_on_show_leads_to_its_person() {
    let lab = Server::start_lab();
    let guest = lab.guest("First");
    lab.win(json!({"player": guest}));
    assert_eq!(lab.get("/api/leaderboard")[0]["rows"][0]["name"], "First");
    lab.join(json!({"player": guest, "name": "Second"})).message("welcome");
    let person = lab.person("Second");
    assert_eq!(lab.get("/api/leaderboard")[0]["rows"][0]["name"], "Second");
    assert_eq!(lab.get("/api/replays")[0]["players"], json!(["Second"]));

    // The export keeps the name that was played under, and that leads to the person too.
    assert_eq!(lab.export("")[0]["player"], "First");
    lab.teach_new_class("Autumn");
    lab.get_as(&guest, "/api/me");
    assert_eq!(lab.admin("GET players?class=default&q=first", "").json()[0]["id"], person["id"]);
}

#[test]
fn packs_of_one_name_can_both_be_chosen_each_with_its_author() {
    let lab = Server::start_lab();
    let [ada, bo] = lab.enrol(["Ada", "Bo"]);
    let adas = lab.upload(&ada, "demolition", "mine", SHORT);
    lab.approve(&adas);
    lab.upload(&bo, "demolition", "mine", "WWWWWW\nWP G W\nWWWWWW\n");
    let game = lab.get_as(&bo, "/api/games")[0].take();
    assert_eq!(game["packs"], json!(["campaign", "mine", "short", "mine (Ada)"]));
    assert_eq!(game["authors"], json!({"mine": "Bo", "mine (Ada)": "Ada"}));

    let top_row = |pack: &str| {
        lab.join(json!({"player": bo, "pack": pack})).message("scene")["grid"][0].take()
    };
    assert_eq!(
        ["mine", "mine (Ada)", &format!("@{adas}")].map(top_row),
        ["WWWWWW", "WWWWW", "WWWWW"]
    );
    lab.close_every_room();
    labcade_harness::eventually(|| lab.get("/api/rooms") == json!([]));
    lab.win(json!({"player": bo, "pack": "mine (Ada)"}));
    lab.win(json!({"player": bo, "pack": "mine"}));
    let replays = lab.get_as(&bo, "/api/replays");
    assert_eq!(column(&replays, "author")[..2], ["Bo", "Ada"]);
    assert_eq!(lab.get_as(&bo, "/api/leaderboard").as_array().unwrap().len(), 2);

    lab.teach_new_class("Autumn");
    let game = lab.get("/api/games")[0].take();
    assert!(game["packs"].to_string().contains("mine") && game["authors"] == json!({}));
}

#[test]
fn fighters_of_one_name_play_under_their_authors_present_names() {
    let lab = Server::start_lab();
    let codes = lab.enrol(["Ada", "Bo"]);
    let [adas, bos] = codes.each_ref().map(|code| lab.upload(code, "arena", "mine", STATUE));
    let contest = Contest::of_fighters(&lab, &[&adas, &bos]);
    let id = contest.details(&lab)["bouts"][0]["replay"].take();
    assert_eq!(lab.get("/api/replays")[0]["players"], json!(["mine (Ada)", "mine (Bo)"]));

    lab.manage("Ada", "PUT players/ID/name", r#"{"name": "Cy"}"#);
    assert_eq!(lab.get("/api/replays")[0]["players"], json!(["mine (Cy)", "mine (Bo)"]));
    assert_eq!(column(&contest.seen_by(&lab, "")["entrants"], "author"), ["Cy", "Bo"]);
    let shown = on_show(&lab, &[text(&id)]);
    assert!(shown.contains("mine (Cy)") && !shown.contains("Ada"));
    let rows = lab.export("");
    assert!(
        rows.iter()
            .map(|row| format!("{} {}", row["player"], row["author"]))
            .eq(["mine Cy", "mine Bo"])
    );
}

#[test]
fn an_open_room_follows_its_fighters_author_and_closes_when_they_are_erased() {
    let lab = Server::start_lab();
    let [ada, bo] = lab.enrol(["Ada", "Bo"]);
    let adas = lab.upload(&ada, "arena", "mine", STATUE);
    lab.approve(&adas);
    lab.upload(&bo, "arena", "mine", STATUE);
    let options = json!({"bot1": format!("@{adas}"), "clock": "lockstep"});
    let mut socket =
        lab.join(json!({"game": "arena", "pack": null, "player": bo, "options": options}));
    socket.scene(|scene| scene["players"][1]["name"] == "mine (Ada)");

    lab.manage("Ada", "PUT players/ID/name", r#"{"name": "Cy"}"#);
    socket.scene(|scene| scene["players"][1]["name"] == "mine (Cy)");
    assert_eq!(lab.get("/api/rooms")[0]["players"], json!(["Bo", "mine (Cy)"]));

    lab.manage("Cy", "DELETE players/ID", "");
    assert_eq!(socket.message("error")["code"], "kicked");
    labcade_harness::eventually(|| !lab.has_stored("mine (Ada)") && !lab.has_stored("mine (Cy)"));
}

#[test]
fn a_finished_room_forgets_a_name_when_someone_else_takes_that_seat() {
    let lab = Server::start_lab();
    let mut ada = lab.join(json!({"name": "Ada", "seats": 2, "options": {"mode": "coop"}}));
    let room = ada.message("welcome")["room"].take();
    let mut rude = lab.connect(json!({"type": "join", "room": room, "name": "Rude"}));
    rude.phase("playing");
    ada.tap_times("right", 2);
    rude.tap_times("right", 2);
    rude.message("result");
    rude.send(json!({"type": "leave"}));
    rude.ping();

    let seen =
        lab.connect(json!({"type": "join", "room": room, "name": "Bo"})).read_through_result();
    assert_eq!(seen.last().unwrap()["seats"][1]["name"], "Player 2");
    assert!(!json!(seen).to_string().to_lowercase().contains("rude"), "{seen:?}");
}

#[test]
fn two_classes_never_share_a_name() {
    let lab = Server::start_lab();
    let [_, second] = ["Autumn", "autumn"].map(|name| lab.teach_new_class(name));
    lab.admin("PUT classes/default", r#"{"name": "Autumn"}"#).ok();
    lab.admin(&format!("PUT classes/{second}"), r#"{"name": "Autumn (2)"}"#).ok();
    let classes = lab.admin("GET classes", "").json();
    assert_eq!(column(&classes, "name"), ["Autumn (3)", "Autumn", "Autumn (2)"]);
}
