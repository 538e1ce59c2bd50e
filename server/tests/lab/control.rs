//! Tests what the instructor does during a lab.

use labcade_harness::{Server, column, text};
use serde_json::json;

#[test]
fn rooms_are_paused_resumed_told_and_closed() {
    let lab = Server::start_lab();
    let mut player = lab.join(json!({"name": "Ada"}));
    let room = text(&player.message("welcome")["room"]).to_owned();
    for scope in [format!("rooms/{room}/"), String::new()] {
        lab.admin(&format!("POST {scope}pause"), "").ok();
        player.phase("paused");
        lab.admin(&format!("POST {scope}resume"), "").ok();
        player.phase("playing");
    }
    lab.admin("POST announce", r#"{"text": "Five\nminutes"}"#).ok();
    assert_eq!(player.message("notice")["text"], "Five minutes");
    assert_eq!(lab.get("/api/lab")["announcement"], "Five minutes");

    player.wait_for(|scene| scene["tick"].as_u64() > Some(0));
    lab.admin(&format!("POST rooms/{room}/close"), "").ok();
    player.tap("left");
    assert_eq!(player.message("result")["seats"][0]["outcome"], "abandoned");
    assert_eq!(player.message("error")["code"], "kicked");
    assert_eq!(lab.admin("POST rooms/NONE/pause", "").status, 404);
}

#[test]
fn a_player_is_renamed_removed_and_barred() {
    let mut lab = Server::start_lab();
    let mut guest = lab.join(json!({"name": "Rude"}));
    let secret = guest.message("welcome")["player"].take();
    let player = format!("players/{}", text(&lab.person("Rude")["id"]));
    lab.admin(&format!("PUT {player}/name"), r#"{"name": "Polite"}"#).ok();
    assert_eq!(lab.get("/api/rooms")[0]["players"], json!(["Polite"]));

    lab.admin(&format!("POST {player}/remove"), "").ok();
    assert_eq!(guest.message("error")["code"], "kicked");
    let again = json!({"player": secret, "name": "Rude"});
    lab.win(again.clone());
    assert!(lab.export("").iter().all(|row| row["player"] == "Polite"));

    let mut guest = lab.join(again.clone());
    let resume = json!({"type": "resume", "token": guest.message("welcome")["token"]});
    lab.admin(&format!("POST {player}/bar"), "").ok();
    assert_eq!(guest.message("error")["code"], "kicked");
    assert_eq!(lab.connect(resume).answer_code(), "bad-token");
    lab.restart();
    assert_eq!(lab.join(again.clone()).answer_code(), "kicked");
    lab.admin(&format!("POST {player}/unbar"), "").ok();
    assert_eq!(lab.join(again).answer_code(), "welcome");
}

#[test]
fn only_what_is_on_offer_is_listed_and_played() {
    let lab = Server::start_lab();
    let usual = lab.get("/api/games")[0]["packs"][0].take();
    for withheld in [
        json!({"game": "frogger", "offered": false}),
        json!({"game": "demolition", "pack": usual, "offered": false}),
    ] {
        lab.admin("PUT offers", withheld.to_string()).ok();
    }
    let games = lab.get("/api/games");
    assert!(!column(&games, "id").contains(&&json!("frogger")));
    assert!(!games[0]["packs"].as_array().unwrap().contains(&usual));
    assert_eq!(lab.join(json!({"game": "frogger", "pack": null})).answer_code(), "no-such-game");
    assert_eq!(
        lab.join(json!({"pack": text(&usual).to_uppercase()})).answer_code(),
        "no-such-pack"
    );
    assert_eq!(lab.join(json!({"pack": null})).message("welcome")["pack"], games[0]["packs"][0]);

    lab.admin("PUT offers", r#"{"game": "frogger", "offered": true}"#).ok();
    assert_eq!(lab.join(json!({"game": "frogger", "pack": null})).answer_code(), "welcome");
}

#[test]
fn a_paused_player_is_told_that_the_instructor_did_it() {
    let lab = Server::start_lab();
    let mut player = lab.join(json!({}));
    player.message("welcome");
    player.tap("pause");
    let is_told = |scene: &serde_json::Value| scene.to_string().contains("instructor has paused");
    assert!(!is_told(&player.phase("paused")));
    lab.admin("POST pause", "").ok();
    player.scene(is_told);
    lab.admin("POST resume", "").ok();
    assert_eq!(player.scene(|scene| !is_told(scene))["phase"], "paused");
}

#[test]
fn a_pause_of_every_room_outlasts_a_crash_with_its_button() {
    let mut lab = Server::start_lab();
    let welcome = lab.join(json!({})).message("welcome");
    lab.admin("POST pause", "").ok();
    labcade_harness::eventually(|| lab.has_stored("token_hash"));
    lab.restart();
    assert_eq!(lab.overview()["load"]["all_paused"], true);
    let mut players = [lab.resume(&welcome), lab.join(json!({}))];
    players.iter_mut().for_each(|player| drop(player.phase("paused")));
    lab.admin("POST resume", "").ok();
    players.iter_mut().for_each(|player| drop(player.phase("playing")));
    lab.restart();
    assert_eq!(lab.overview()["load"]["all_paused"], false);
}

#[test]
fn an_announcement_reaches_whoever_comes_until_it_is_withdrawn() {
    let lab = Server::start_lab();
    lab.admin("POST announce", r#"{"text": "Five minutes"}"#).ok();
    let mut player = lab.join(json!({}));
    let mut spectator = lab.watch(labcade_harness::BINARY, &player.message("welcome"));
    let notice = |text| json!({"type": "notice", "text": text, "announcement": true});
    assert_eq!(
        [player.message("notice"), spectator.message("notice")],
        [(); 2].map(|()| notice("Five minutes"))
    );
    lab.admin("DELETE announce", "").ok();
    assert_eq!(player.message("notice"), notice(""));
    let later = lab.join(json!({})).read_through(|it| it["tick"].as_u64() > Some(0));
    assert!(later.iter().all(|message| message["type"] != "notice"));
}
