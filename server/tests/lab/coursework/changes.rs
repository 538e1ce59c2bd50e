//! A later change of terms, teams or versions leaves no one with a wrong mark.

use labcade_harness::{HandIn, Server, now, text};
use serde_json::{Value, json};

use super::DAY;

fn with_penalty(lab: &Server, deadline: u64) -> HandIn {
    let late = json!({"percent-per-day": 10});
    HandIn::set(lab, json!({"points": 10, "deadline": deadline, "late": late, "team_size": 2}))
}

fn give(lab: &Server, hand_in: &HandIn, name: &str, update: Value) -> Value {
    hand_in.admin(lab, &format!("PUT /players/{name}/mark"), update)["work"]["mark"].take()
}

#[test]
fn an_extension_that_the_classes_deadline_overtakes_is_no_penalty() {
    let lab = &Server::start_lab();
    let [ada] = lab.enrol(["Ada"]);
    let hand_in = with_penalty(lab, now() - 3 * DAY);
    let own = now() - DAY / 2;
    hand_in.admin(lab, "PUT /players/Ada/deadline", json!({"deadline": own}));
    hand_in.submit(lab, &ada, "a.py", "1");
    assert_eq!(give(lab, &hand_in, "Ada", json!({"mark": 10}))["mark"], 9);
    for (usual, mark) in [(json!(now() + DAY), 10), (Value::Null, 10), (json!(own - DAY), 9)] {
        hand_in.admin(lab, "PUT", json!({"deadline": usual}));
        assert_eq!(hand_in.rows(lab)[0]["mark"]["mark"], mark, "{usual}");
    }
}

#[test]
fn a_team_keeps_the_extension_of_a_member_who_is_erased() {
    let lab = &Server::start_lab();
    let [ada, _] = lab.enrol(["Ada", "Bo"]);
    let hand_in = with_penalty(lab, now() - 3 * DAY);
    hand_in.admin(lab, "PUT /players/Ada/team", json!({"with": "Bo"}));
    hand_in.admin(lab, "PUT /players/Ada/deadline", json!({"deadline": now() + DAY}));
    hand_in.submit(lab, &ada, "a.py", "1");
    give(lab, &hand_in, "Bo", json!({"mark": 10}));
    lab.manage("Ada", "DELETE players/ID", "");
    assert_eq!(hand_in.rows(lab)[0]["mark"]["mark"], 10);
}

#[test]
fn a_typed_mark_stays_with_its_version_and_its_author() {
    let lab = &Server::start_lab();
    let [ada] = lab.enrol(["Ada"]);
    let hand_in = with_penalty(lab, now() + DAY);
    hand_in.submit(lab, &ada, "a.py", "1");
    let received = hand_in.work(lab, &ada)["versions"][0]["received_at"].as_u64().unwrap();
    hand_in.admin(lab, "PUT", json!({"deadline": received}));
    give(lab, &hand_in, "Ada", json!({"mark": 9}));
    labcade_harness::eventually(|| now() > received);
    let late = hand_in.submit(lab, &ada, "a.py", "2");

    let [_, token] = lab.add_staff("Tam", "assistant");
    let route = format!("PUT contests/{}/players/Ada/mark", hand_in.0);
    let mark = lab.as_staff(&token, &route, "{}").ok().json()["work"]["mark"].take();
    assert_eq!(json!([mark["mark"], mark["outdated"], mark["by"]]), json!([9, true, "Instructor"]));
    assert_eq!(give(lab, &hand_in, "Ada", json!({"version": late}))["outdated"], true);
    let mark = give(lab, &hand_in, "Ada", json!({"mark": 9}));
    assert_eq!(json!([mark["mark"], mark["outdated"]]), json!([8, false]));
    assert!(lab.admin(&route, r#"{"mark":"7,5"}"#).text().contains("such as 7.5"));
}

#[test]
fn teams_end_when_work_is_done_alone_and_a_move_is_in_the_ledger() {
    let lab = &Server::start_lab();
    let [ada, bo] = lab.enrol(["Ada", "Bo"]);
    let hand_in = with_penalty(lab, now() + DAY);
    let pair = || hand_in.admin(lab, "PUT /players/Ada/team", json!({"with": "Bo"}));
    pair();
    let ledger = lab.admin("GET ledger", "").ok().json();
    assert_eq!(text(&ledger[0]["text"]), "Put Ada in another team for Hand-in.");
    hand_in.admin(lab, "PUT", json!({"team_size": 1}));
    hand_in.submit(lab, &ada, "a.py", "1");
    assert_eq!(hand_in.work(lab, &bo)["version_count"], 0);

    hand_in.admin(lab, "PUT", json!({"team_size": 2}));
    pair();
    assert_eq!(lab.admin(&format!("PUT contests/{}", hand_in.0), r#"{"team_size":1}"#).status, 409);
}
