//! Tests assignments, with their attempts, deadlines and hidden matches.

use labcade_harness::{Server, column, command, text, until};
use labcade_shared::replay::Replay;
use serde_json::{Value, json};

use super::{Contest, wait_for_play, win};

#[test]
fn attempts_run_out_through_a_crash_and_the_export_has_everyone() {
    let mut lab = Server::start_lab();
    let [ada, ..] = lab.enrol(["Ada", "=Bo"]);
    let contest = Contest::create(&lab, json!({"kind": "assignment", "attempts": 2, "seed": 7}));
    // The pack is edited so that it cannot be won in two steps, but the assignment has its own.
    lab.admin("PUT packs/demolition/short", "WWWWW\nWG PW\nWWWWW\n").ok();
    contest.refuses(&lab, "", "personal code");

    let mut first = contest.enter(&lab, &ada);
    let best = win(&mut first);
    // A restart is an attempt too, and so is one that is left.
    first.tap("restart");
    first.wait_for(|scene| scene["match"] != best["match"] && scene["tick"].as_u64() > Some(0));
    assert_eq!(lab.join(contest.join(&ada)).answer_code(), "room-full");
    first.send(json!({"type": "leave"}));
    until("both are stored", || (lab.export("").len() == 2).then_some(()));
    lab.restart();
    contest.refuses(&lab, &ada, "no attempts are left");
    assert_eq!(contest.seen_by(&lab, &ada)["you"]["attempts_left"], 0);
    assert!(lab.export("").iter().all(|row| row["seed"] == "7"));

    let (score, replay) = (&best["seats"][0]["score"], text(&best["replay"]));
    let columns = ["player", "student_id", "status", "score", "attempts", "protocol", "replay_url"];
    let link = format!("http://{}/replay/{replay}", lab.address);
    assert_eq!(
        contest.cells(&lab, &columns),
        [format!("Ada|001|done|{score}|2|json|{link}"), "'=Bo|002|absent||0||".into()]
    );
    contest.post(&lab, "players/001/rerun");
    win(&mut contest.enter(&lab, &ada));
    contest.refuses(&lab, &ada, "you have used 3");
}

#[test]
fn matches_are_hidden_from_other_students_until_released() {
    let lab = Server::start_lab();
    let [ada, bo] = lab.enrol(["Ada", "Bo"]);
    let contest = Contest::create(&lab, json!({"kind": "assignment"}));
    let mut socket = contest.enter(&lab, &ada);
    let room = lab.get_as(&ada, "/api/rooms")[0]["room"].take();
    let replay = format!("GET /api/replays/{}", text(&win(&mut socket)["replay"]));
    let seen = || {
        let lists =
            ["rooms", "replays", "leaderboard"].map(|it| lab.get_as(&bo, &format!("/api/{it}")));
        let rows = contest.seen_by(&lab, &bo)["rows"].take();
        let watch = lab.connect(json!({"type": "watch", "room": room, "player": bo}));
        let mut seen = Vec::from_iter(lists.into_iter().chain([rows]).map(|it| it != json!([])));
        seen.extend([
            lab.as_player(&bo, &replay, "").status == 200,
            watch.answer_code() == "welcome",
        ]);
        seen
    };
    assert_eq!(seen(), [false; 6]);
    assert_eq!(contest.seen_by(&lab, &ada)["seed"], json!(null));
    lab.as_player(&ada, &replay, "").ok();
    contest.amend(&lab, json!({"released": true}));
    assert_eq!(seen(), [true; 6]);
}

#[test]
fn the_deadline_ends_running_attempts_and_can_be_waived_for_one() {
    let lab = Server::start_lab();
    let [ada, bo] = lab.enrol(["Ada", "Bo"]);
    let proposal = json!({"kind": "assignment", "deadline": "2999-01-01T09:00:00+01:00"});
    let contest = Contest::create(&lab, proposal);
    let mut socket = contest.enter(&lab, &ada);
    contest.amend(&lab, json!({"deadline": 1}));
    assert_eq!(socket.message("result")["seats"][0]["outcome"], "lost");
    contest.refuses(&lab, &bo, "has closed");
    contest.post(&lab, "players/Bo/rerun");
    win(&mut contest.enter(&lab, &bo));
    contest.refuses(&lab, &ada, "has closed");
    assert_eq!(contest.cells(&lab, &["player", "outcome", "rank"]), ["Ada|lost|2", "Bo|won|1"]);

    lab.admin(&format!("DELETE players/{}", text(&lab.person("Bo")["id"])), "").ok();
    assert_eq!(contest.cells(&lab, &["player", "rank"]), ["Ada|1"]);
}

#[test]
fn the_disk_cap_spares_its_replays() {
    let lab = Server::start_lab_by(command(), &["--replay-disk", "0"]);
    let [ada] = lab.enrol(["Ada"]);
    let graded = lab.win(Contest::create(&lab, json!({"kind": "assignment"})).join(&ada));
    let [older, _] = [(); 2].map(|()| lab.win(json!({"player": ada})));
    let replays = lab.get_as(&ada, "/api/replays");
    let kept = column(&replays, "id");
    assert!(kept.contains(&&json!(graded)) && !kept.contains(&&json!(older)), "{kept:?}");
}

#[test]
fn a_replay_gives_students_the_seed_only_once_it_is_of_no_use() {
    let lab = Server::start_lab();
    let [ada] = lab.enrol(["Ada"]);
    for kind in ["assignment", "heat"] {
        let contest = Contest::create(&lab, json!({"kind": kind, "seed": 7}));
        contest.post(&lab, "start");
        let mut socket = contest.enter(&lab, &ada);
        wait_for_play(&mut socket);
        let route = format!("GET /api/replays/{}", text(&win(&mut socket)["replay"]));
        let seeds = || {
            [lab.as_player(&ada, &route, ""), lab.admin(&route, "")].map(|answer| {
                let replay = Replay::open(answer.ok().body).unwrap();
                assert!(replay.summary().is_some() && replay.ticks() > 0);
                replay.provenance::<Value>().and_then(|it| it["setup"]["seed"].as_u64())
            })
        };
        assert_eq!(seeds(), [None, Some(7)], "{kind}");
        contest.post(&lab, "end");
        if kind == "assignment" {
            assert_eq!(seeds(), [None, Some(7)]);
            contest.amend(&lab, json!({"released": true}));
        }
        contest.ended(&lab);
        assert_eq!(seeds(), [Some(7); 2], "{kind}");
    }
}

#[test]
fn an_erasure_takes_a_students_pack_and_fighter_out_of_contests() {
    let lab = Server::start_lab();
    let [ada, bo] = lab.enrol(["Ada", "Bo"]);
    let upload = |game: &str, file: &str| {
        let route = format!("POST /api/packs/{game}?name=mine");
        let id = lab.as_player(&ada, &route, file).ok().json()["id"].take();
        lab.admin(&format!("PUT uploads/{}/approval", text(&id)), "{}").ok();
    };
    upload("demolition", "WWWWW\nWP GW\nWWWWW\n");
    upload("arena", "Player(Secret){*(Secret) True ? Wait :(Secret)}");
    let [on_pack, on_fighter, other] = [
        json!({"kind": "assignment", "game": "demolition", "pack": "mine"}),
        json!({"kind": "assignment", "game": "arena", "options": {"bot1": "mine"}}),
        json!({"kind": "assignment"}),
    ]
    .map(|proposal| Contest::create(&lab, proposal));
    win(&mut on_pack.enter(&lab, &bo));

    lab.admin(&format!("DELETE players/{}", text(&lab.person("Ada")["id"])), "").ok();
    for contest in [&on_pack, &on_fighter] {
        assert!(!contest.ended(&lab).to_string().contains("mine"));
        assert_eq!(lab.admin(&format!("POST contests/{}/copy", contest.0), "").status, 404);
        contest.amend(&lab, json!({"deadline": null}));
        contest.refuses(&lab, &bo, "no longer loads");
    }
    assert_eq!(on_pack.cells(&lab, &["player", "outcome"]), ["Bo|won"]);
    win(&mut other.enter(&lab, &bo));
}

#[test]
fn an_adventure_gives_hints_in_practice_and_none_in_an_assignment() {
    let lab = Server::start_lab();
    let [ada] = lab.enrol(["Ada"]);
    let contest = Contest::create(&lab, json!({"kind": "assignment", "game": "adventure"}));
    let practice = json!({"player": ada, "game": "adventure", "pack": null});
    for (join, answer) in [(practice, "Try: "), (contest.join(&ada), "no hints")] {
        let mut socket = lab.join(join);
        socket.message("welcome");
        socket.send(json!({"type": "command", "text": "hint"}));
        let scene = socket.wait_for(|scene| scene["log"].to_string().contains("> hint"));
        assert!(scene["log"].to_string().contains(answer), "{}", scene["log"]);
    }
}
