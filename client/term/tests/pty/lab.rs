//! Tests what a student is told during a lab.

use labcade_harness::{CORRIDOR, Server, eventually, text};
use serde_json::{Value, json};

use crate::{ESCAPE, RIGHT, UP, harness::Term, server_with_levels};

const PLAY: [&str; 4] = ["--game", "demolition", "--pack", "short"];

fn server() -> Server {
    server_with_levels(&[("demolition/short/map.txt", CORRIDOR)])
}

fn create_contest(server: &Server, contest: &Value) -> String {
    text(&server.admin("POST contests", contest.to_string()).ok().json()["id"]).into()
}

fn enter(server: &Server, contest: &str, player: &str) -> Term {
    let option = format!("contest={contest}");
    Term::start(server, &["--game", "demolition", "--option", &option, "--player", player])
}

#[test]
fn an_assignment_asks_before_each_attempt_and_offers_none_after_the_last() {
    let server = server();
    let [ada] = server.enrol(["Ada"]);
    let assignment = json!({"kind": "assignment", "title": "Week 1", "game": "demolition", "pack": "short", "attempts": 2});
    let id = create_contest(&server, &assignment);
    let begun = || server.get_as(&ada, &format!("/api/contests/{id}"))["you"]["attempts"].clone();

    let mut term = enter(&server, &id, &ada);
    term.find("one of your 2 remaining attempts");
    term.press("\r\r\rn");
    assert_eq!((term.finish(), begun()), (0, json!(0)));

    let mut term = enter(&server, &id, &ada);
    term.press_until("y", "Assignment - Attempt 1 of 2 - Week 1");
    term.press_until(RIGHT, "YOU WIN");
    term.find("1 attempt left");
    term.press(&"\r".repeat(30));
    term.find("your last attempt");
    term.press("use key");
    term.find("YOU WIN");
    assert_eq!(begun(), 1);
    term.press("\r");
    term.press_until("y", "Attempt 2 of 2");

    // The attempt outlives its terminal, and the next one returns to it unasked.
    term.signal("KILL");
    eventually(|| server.metric("connections") == 0);
    let mut term = enter(&server, &id, &ada);
    term.find("Attempt 2 of 2");
    term.press_until(RIGHT, "No attempts left");
    term.find("? help  q quit");
    assert_eq!((term.place("play again"), begun()), (None, json!(2)));
}

#[test]
fn the_lobby_lists_a_contest_and_enters_it() {
    let server = server();
    let [ada] = server.enrol(["Ada"]);
    let assignment = json!({"kind": "assignment", "title": "Week 1", "game": "demolition", "pack": "short", "attempts": 2});
    create_contest(&server, &assignment);
    let mut term = Term::start(&server, &["--player", &ada]);
    term.find("Contests (1)");
    term.press("\t\t\t");
    term.find("2 attempts left");
    term.press("\r");
    term.press_until("y", "Attempt 1 of 2 - Week 1");
}

#[test]
fn an_announcement_reaches_a_latecomer_and_can_be_hidden() {
    let server = server();
    let announce =
        |text: &str| server.admin("POST announce", json!({"text": text}).to_string()).ok();
    announce(&format!("{}the end", "word ".repeat(98)));
    let mut term = Term::start(&server, &PLAY);
    let (last_row, _) = term.find("Ctrl-X");
    term.find("the end");
    assert!(term.find("LIVES 3").0 > last_row);
    term.press("\x18");
    term.wait("it to go", |term| term.place("word").is_none());
    announce("Stop at four");
    term.find("Stop at four");
    server.admin("DELETE announce", "").ok();
    term.wait("it to go", |term| term.place("Stop at four").is_none());
}

#[test]
fn the_instructors_pause_is_named_and_is_not_the_players_to_end() {
    let server = server();
    let mut term = Term::start(&server, &PLAY);
    term.press_until(UP, "Esc pause");
    server.admin("POST pause", "").ok();
    term.find("The instructor has paused the game.");
    term.wait("the hint to go", |term| term.place("Esc pause").is_none());
    term.press(ESCAPE);
    term.find("LEGEND");
    term.press(" ");
    server.admin("POST resume", "").ok();
    term.press_until(RIGHT, "YOU WIN");
}

#[test]
fn a_refused_restart_says_why() {
    let server = server();
    let mut term = Term::start(&server, &PLAY);
    term.press_until(RIGHT, "YOU WIN");
    server.admin("PUT settings", r#"{"guests":false}"#).ok();
    term.press("\r");
    term.find("Guests cannot play");
}

#[test]
fn a_walkover_is_good_news() {
    let server = server();
    let [ada, _] = server.enrol(["Ada", "Bo"]);
    let entrants = ["Ada", "Bo"].map(|name| json!({"player": server.person(name)["id"]}));
    let tournament =
        json!({"kind": "tournament", "game": "demolition", "entrants": entrants, "wait": 900});
    let id = create_contest(&server, &tournament);
    server.admin(&format!("POST contests/{id}/start"), "").ok();
    let mut term = enter(&server, &id, &ada);
    term.find("Bo is not here yet");
    server.admin(&format!("POST contests/{id}/entrants/1/withdraw"), "").ok();
    term.find("YOU WIN");
    term.find("walkover");
}
