//! Tests tournaments of people, bots and fighters.

use std::time::{Duration, Instant};

use labcade_harness::{Server, column, text, until};
use labcade_shared::replay::Replay;
use serde_json::{Value, json};

use super::{Contest, STATUE, enrol_many, wait_for_play};

const EASY: &str = include_str!("../../../../levels/arena/easy.gal");
const HARD: &str = include_str!("../../../../levels/arena/hard.gal");

/// Has a student send in each program, and returns them as entrants.
fn fighters(lab: &Server, sources: &[String]) -> Value {
    for ((code, source), number) in enrol_many(lab, sources.len()).iter().zip(sources).zip(1..) {
        lab.as_player(code, &format!("POST /api/packs/arena?name=f{number}"), source).ok();
    }
    let packs = lab.admin("GET packs", "").ok().json();
    let fighters = packs.as_array().unwrap().iter().filter(|pack| pack["fighter"] == true);
    fighters.map(|pack| json!({"fighter": pack["id"]})).collect()
}

/// Makes copies of the two sample fighters in turn, each with other ranges and odds.
fn variants(count: usize) -> Vec<String> {
    let variant = |number: usize| {
        let source = [EASY, HARD][number % 2].replace("70%", &format!("{}%", 40 + number));
        let range = format!("A, {})", 150 + 10 * number);
        source.replace("A, 350)", &range).replace("A, 400)", &range)
    };
    (0..count).map(variant).collect()
}

fn arena(lab: &Server, format: &str, seconds: u32, entrants: Value) -> Contest {
    let options = json!({"duration": seconds.to_string()});
    let proposal = json!({
        "kind": "tournament", "game": "arena", "format": format, "options": options,
        "entrants": entrants, "seed": 1,
    });
    Contest::create(lab, proposal)
}

fn copy(lab: &Server, contest: &Contest) -> Contest {
    Contest(text(&contest.post(lab, "copy")["id"]).into())
}

#[test]
fn a_round_robin_gives_the_same_table_again_even_through_a_crash() {
    let mut lab = Server::start_lab();
    let first = arena(&lab, "round-robin", 10, fighters(&lab, &variants(5)));
    first.post(&lab, "start");
    let expected = first.ended(&lab);
    assert_eq!(expected["decided"], 10);
    assert!(expected["table"][0]["points"].as_u64() > expected["table"][4]["points"].as_u64());
    assert_eq!(lab.export("").len(), 20, "each bout was played once");

    let second = copy(&lab, &first);
    second.post(&lab, "start");
    second.once(&lab, "it is under way", |it| it["decided"] != 0);
    lab.restart();
    let again = second.ended(&lab);
    assert_eq!(again["table"], expected["table"]);
    assert_eq!(column(&again["bouts"], "scores"), column(&expected["bouts"], "scores"));
}

#[test]
fn two_minutes_of_sudden_death_are_a_draw_and_replays_keep_sources_secret() {
    let lab = Server::start_lab();
    let contest = arena(&lab, "knockout", 1, fighters(&lab, &[STATUE.into(), STATUE.into()]));
    contest.post(&lab, "start");
    let bout = contest.ended(&lab)["bouts"][0].take();
    assert_eq!([&bout["how"], &bout["winner"]], [&json!("seeding"), &json!(0)]);
    let results = lab.export("");
    let results =
        results.iter().map(|row| format!("{} {} {}", row["player"], row["outcome"], row["ticks"]));
    assert!(results.eq(["f1", "f2", "f2", "f1"].map(|name| format!("{name} draw 7260"))));

    let file = lab.as_player("", &format!("GET /api/replays/{}", text(&bout["replay"])), "").ok();
    let provenance: Value = Replay::open(file.body).unwrap().provenance().unwrap();
    assert_eq!(provenance["setup"]["seats"][0]["fighter"], json!({"name": "f2", "source": ""}));
    lab.admin("PUT settings", r#"{"hide_names": true}"#).ok();
    let entrant = contest.seen_by(&lab, "")["entrants"][0].take();
    assert_eq!([&entrant["name"], &entrant["author"]], [&json!("Fighter 1"), &json!(null)]);
}

#[test]
fn people_and_bots_play_a_knockout_with_a_bye_a_withdrawal_and_a_crash() {
    let mut lab = Server::start_lab();
    let [ada, bo, cy] = lab.enrol(["Ada", "Bo", "Cy"]);
    let entrants = json!([
        {"player": "Ada"}, {"bot": "hunter"}, {"bot": "rookie"}, {"player": "Bo"}, {"player": "Cy"},
    ]);
    let proposal = json!({"kind": "tournament", "game": "demolition", "entrants": entrants});
    let contest = Contest::create(&lab, proposal);
    contest.refuses(&lab, &bo, "has not started");
    contest.post(&lab, "start");
    contest.refuses(&lab, "", "not in this tournament");
    contest.refuses(&lab, &ada, "not ready yet");
    contest.once(&lab, "the bots have played", |it| it["bouts"][5]["state"] == "decided");
    let _early = contest.enter(&lab, &bo);

    lab.restart();
    let you = until("Cy is called", || {
        Some(contest.seen_by(&lab, &cy)["you"].take()).filter(|you| you["may_enter"] == true)
    });
    assert_eq!(you["opponent"], "Bo");
    let [mut bos, mut cys] = [&bo, &cy].map(|code| contest.enter(&lab, code));
    wait_for_play(&mut bos);
    // Bo sits on a bomb, round after round.
    let mut scene = bos.message("scene");
    while scene["phase"] != "ended" {
        bos.tap("bomb");
        let later = scene["tick"].as_u64().map(|tick| tick + 20);
        scene = bos.wait_for(|scene| scene["phase"] == "ended" || scene["tick"].as_u64() > later);
    }
    assert_eq!(cys.message("result")["seats"][1]["outcome"], "won");
    contest.refuses(&lab, &bo, "no match left");

    contest.post(&lab, "entrants/0/withdraw");
    contest.once(&lab, "the final is called", |it| it["bouts"][6]["state"] == "called");
    lab.admin(&format!("POST contests/{}/bouts/6/award", contest.0), r#"{"winner": 4}"#).ok();
    let hows = ["bye", "played", "bye", "bye", "walkover", "played", "walkover"];
    assert_eq!(column(&contest.ended(&lab)["bouts"], "how"), hows);
    assert_eq!(contest.cells(&lab, &["rank", "entrant", "student_id", "won"])[0], "1|Cy|003|3");
}

#[test]
fn whoever_stays_away_loses_and_the_next_bout_is_called() {
    let lab = Server::start_lab();
    lab.enrol(["Ada", "Bo"]);
    let proposal = json!({
        "kind": "tournament", "game": "arena", "format": "round-robin", "wait": 1,
        "entrants": [{"player": "Ada"}, {"player": "Bo"}, {"bot": "easy"}],
    });
    let contest = Contest::create(&lab, proposal);
    contest.post(&lab, "start");
    assert_eq!(column(&contest.ended(&lab)["bouts"], "how"), ["walkover"; 3]);
    let table = contest.cells(&lab, &["rank", "entrant", "points", "lost"]);
    assert_eq!(table, ["1|easy bot|6|0", "2|Ada|0|2", "2|Bo|0|2"]);
}

#[test]
#[ignore = "a measurement: see docs/contests.md"]
fn a_round_robin_of_30_beside_a_live_match() {
    let lab = Server::start_lab();
    let first = arena(&lab, "round-robin", 210, fighters(&lab, &variants(30)));
    let mut player = lab.join(json!({
        "game": "arena", "pack": null, "options": {"bot1": "hard", "duration": "3600"},
    }));
    wait_for_play(&mut player);
    let tables = [copy(&lab, &first), first].map(|contest| {
        let clock = || {
            let overview = lab.overview();
            let count = |value: &Value| value.as_u64().unwrap();
            (count(&overview["rooms"][0]["tick"]), count(&overview["load"]["late_ticks"]))
        };
        let (began, (first_tick, late_before)) = (Instant::now(), clock());
        let mut shown = contest.post(&lab, "start");
        while shown["state"] != "ended" {
            let next_look = Instant::now() + Duration::from_secs(1);
            player.wait_for(|_| Instant::now() > next_look);
            shown = contest.seen_by(&lab, "");
        }
        let ((tick, late), seconds) = (clock(), began.elapsed().as_secs_f64());
        let (rate, late) = ((tick - first_tick) as f64 / seconds, late - late_before);
        println!("435 bouts in {seconds:.0} s; the live match: {rate:.2} Hz, {late} ticks late");
        assert_eq!(shown["decided"], 435);
        shown["table"].take()
    });
    assert_eq!(tables[0], tables[1]);
}
