//! Handed-in bots play a round robin on a worker.

use std::time::Instant;

use labcade_harness::{HandIn, Server, Worker, column, text};
use serde_json::{Value, json};

use crate::contests::{Contest, enrol_many};

/// Returns a bot that presses a key of its own choosing every few ticks, and then does `last`.
fn bot(seed: usize, last: &str) -> String {
    format!(
        r#"import json, random, sys
choices, held = random.Random({seed}), None
for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "welcome":
        keys = message["keys"]
    if message["type"] != "scene":
        continue
    if message["tick"] % 6 == 0:
        if held:
            print(json.dumps({{"type": "key", "key": held, "down": False}}))
        held = choices.choice(keys)
        print(json.dumps({{"type": "key", "key": held, "down": True}}))
        print(json.dumps({{"type": "note", "text": "note of {seed}"}}))
    if message["tick"] == 20:
        {last}
    print(json.dumps({{"type": "step"}}), flush=True)
"#
    )
}

fn round_robin(lab: &Server, hand_in: &HandIn, seconds: u32, bots: Value) -> (Contest, Value) {
    let proposal = json!({
        "kind": "tournament", "game": "demolition", "hand_in": hand_in.0, "entrants": bots,
        "seed": 7, "time_limit": seconds, "points": 6,
    });
    let contest = Contest::create(lab, proposal);
    let bouts = contest.post(lab, "start")["bout_count"].as_u64().unwrap();
    for decided in 1..=bouts {
        contest.once(lab, "a bout is decided", |it| it["decided"].as_u64() >= Some(decided));
    }
    let ended = contest.ended(lab);
    (contest, ended)
}

fn row_of(ended: &Value, entrant: usize) -> &Value {
    ended["table"].as_array().unwrap().iter().find(|row| row["entrant"] == entrant).unwrap()
}

#[test]
fn a_bot_that_crashes_forfeits_and_only_its_author_sees_why() {
    let lab = &Server::start_lab();
    let codes = enrol_many(lab, 3);
    let (hand_in, _worker) = (HandIn::set(lab, json!({})), Worker::start(lab, &["--jobs", "1"]));
    for (seed, last) in ["pass", "pass", "raise ValueError('my own words')"].into_iter().enumerate()
    {
        hand_in.submit(lab, &codes[seed], "bot.py", bot(seed, last));
    }
    let (contest, ended) = round_robin(lab, &hand_in, 3, json!([{"bot": "rookie"}]));
    assert_eq!((&row_of(&ended, 2)["lost"], &row_of(&ended, 2)["rank"]), (&json!(3), &json!(4)));
    assert_eq!(
        round_robin(lab, &hand_in, 3, json!([{"bot": "rookie"}])).1["table"],
        ended["table"]
    );

    let [own, other] =
        [2, 0].map(|it| lab.get_as(&codes[it], "/api/coursework")["forfeits"].take());
    assert!(own[0]["tick"] == 20 && own[0].to_string().contains("my own words"), "{own}");
    assert_eq!(other, json!([]));
    let marks = lab.admin(&format!("GET contests/{}/marks", contest.0), "").ok().json();
    for entrant in 0..3 {
        let has_beaten =
            row_of(&ended, entrant)["rank"].as_u64() < row_of(&ended, 3)["rank"].as_u64();
        assert_eq!(marks[entrant]["mark"]["mark"], if has_beaten { 6 } else { 0 });
    }

    let mut bouts = ended["bouts"].as_array().unwrap().iter();
    let bout = bouts.find(|it| [json!([0, 1]), json!([1, 0])].contains(&it["entrants"])).unwrap();
    let replay = lab.replay_as(&codes[1], text(&bout["replay"])).ok().replay();
    assert!(
        !replay.notes().is_empty() && replay.notes().iter().all(|note| note.text == "note of 1")
    );
    let scenes = lab.replay_scenes(&bout["replay"]);
    assert_ne!(scenes[0]["entities"], scenes[scenes.len() - 1]["entities"]);
    assert!(column(&scenes[0]["players"], "name").contains(&&json!("bot (S2)")));
}

#[test]
#[ignore = "it takes many minutes; make test-large runs it"]
fn thirty_programs_play_a_round_robin_with_the_same_table_twice() {
    let lab = &Server::start_lab();
    let (hand_in, _worker) = (HandIn::set(lab, json!({})), Worker::start(lab, &["--jobs", "4"]));
    for (seed, code) in enrol_many(lab, 30).iter().enumerate() {
        let last =
            ["__import__('time').sleep(1e6)", "raise ValueError"].get(seed).unwrap_or(&"pass");
        hand_in.submit(lab, code, "bot.py", bot(seed, last));
    }
    let [first, second] = [(); 2].map(|()| {
        let began = Instant::now();
        let ended = round_robin(lab, &hand_in, 4, json!([])).1;
        eprintln!("435 bouts took {:?}", began.elapsed());
        ended
    });
    assert_eq!(first["table"], second["table"]);
    assert!([0, 1].iter().all(|&entrant| row_of(&first, entrant)["lost"].as_u64() >= Some(28)));
    assert!((2..30).any(|entrant| row_of(&first, entrant)["won"].as_u64() > Some(2)));
}
