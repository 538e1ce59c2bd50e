//! `simulate` plays game programs and bots.

use labcade_harness::{CORRIDOR, Folder, Output, column};
use labcade_shared::replay::Replay;
use serde_json::{Value, json};

/// Each seat scores a point for each press. The HUD shows what `start` gave.
const COUNTER: &str = r#"
import json, sys
def say(**line): print(json.dumps(line), flush=True)
say(type="game", title="Counter", keys=["add"], seats=[1, 3])
for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "start":
        start, scores = message, [0] * message["seats"]
    for input in message.get("inputs", []):
        scores[input["seat"]] += input["down"]
    if str(message.get("tick")) == start["options"].get("crash"):
        1 / 0
    given = "%s %s" % (start["seed"], " ".join(sorted(start["files"])))
    say(type="frame", hud={"given": given}, scores=scores, phase="ended" if 5 in scores else "playing")
"#;

/// Returns a bot that runs a statement for each scene, and then steps.
fn bot(statement: &str) -> String {
    format!(
        r#"
import json, sys, time
def say(**line): print(json.dumps(line), flush=True)
def tap(key):
    for down in True, False: say(type="key", key=key, down=down)
for line in sys.stdin:
    message = json.loads(line)
    tick = message.get("tick")
    print(message["type"], message.get("clock", tick), file=sys.stderr)
    if message["type"] == "scene":
        {statement}
        say(type="step")
"#
    )
}

fn counter() -> Folder {
    let folder = Folder::new();
    folder.write("counter.py", COUNTER);
    folder.write("adder.py", bot("tap('add')"));
    folder
}

fn result(ran: &Output) -> Value {
    let [result] = &ran.lines()[..] else { panic!("{}{}", ran.out, ran.err) };
    assert_eq!(result["type"], "result");
    result.clone()
}

#[test]
fn a_game_program_gets_its_seed_files_and_inputs_however_it_is_named() {
    let folder = counter();
    folder.write("pack/words.txt", "of a game that Labcade does not know");
    folder.write("keys", r#"{"type":"key","key":"add","down":true,"tick":2}"#);
    for (arguments, given) in [
        ("counter.py", "7"),
        ("pack --program counter.py", "7 words.txt"),
        ("pack/words.txt -- python3 counter.py", "7 words.txt"),
        ("demolition/campaign --program counter.py", "7 1-first-fuse.txt"),
    ] {
        let ran = folder.run(&format!("simulate --ticks 3 --seed 7 --inputs keys {arguments}"));
        let scenes = json!(ran.lines());
        assert_eq!(column(&scenes, "tick"), [0, 1, 2, 3], "{}", ran.err);
        assert!(scenes[3]["hud"]["given"].as_str().unwrap().starts_with(given), "{}", scenes[3]);
        assert_eq!(scenes[2]["players"][0]["keys"], json!(["add"]));
    }
    folder.run("simulate --ticks 3").assert_fails(2, "PATH");
    folder.run("simulate --ticks 3 -- python3 -c pass").assert_fails(1, "\"game\" line");
    folder.run("simulate absent.py --ticks 3").assert_fails(1, "absent.py");
    folder.run("simulate --ticks 3 -- ./absent").assert_fails(1, "cannot be started");
}

#[test]
fn a_game_that_crashes_gives_its_scenes_so_far_the_tick_and_its_log() {
    let ran = counter().run("simulate counter.py --ticks 9 --option crash=3");
    ran.assert_fails(1, "failed on tick 3");
    ran.assert_fails(1, "ZeroDivisionError");
    assert_eq!(ran.lines().len(), 3);
}

#[test]
fn a_shipped_pack_is_named_by_its_game_and_a_result_says_if_the_ticks_ran_out() {
    let folder = Folder::new();
    let result = result(&folder.run("simulate Demolition/campaign --ticks 2 --result"));
    assert_eq!(json!([result["ticks"], result["seats"][0]["outcome"]]), json!([2, "abandoned"]));
    folder.run("simulate demolition/absent --ticks 2").assert_fails(1, "campaign");
    folder.write_endless_pack("campaign", CORRIDOR);
    std::fs::rename(folder.path("levels/demolition"), folder.path("demolition")).unwrap();
    assert_eq!(
        folder.run("simulate demolition/campaign --ticks 0").lines()[0]["grid"][1],
        "W   GW"
    );
}

#[test]
fn a_bot_sees_each_scene_once_and_its_notes_are_in_the_replay() {
    let folder = Folder::new();
    folder.write("map.txt", CORRIDOR);
    let note = "say(type='note', text='at %d' % tick, marks=[{'x': 1, 'y': 2}])";
    folder.write("walker/main.py", bot(&format!("{note}; tap('right')")));
    let ran = folder.run("simulate map.txt --ticks 600 --bot 0=walker --result --replay a.replay");
    let result = result(&ran);
    let seat = &result["seats"][0];
    assert_eq!(json!([ran.status, seat["name"], seat["outcome"]]), json!([0, "walker", "won"]));

    let ticks = result["ticks"].as_u64().unwrap();
    let scenes: String = (0..=ticks).map(|tick| format!("scene {tick}\n")).collect();
    assert_eq!(ran.err, format!("welcome lockstep\n{scenes}result None\n"));
    let replay = Replay::open(std::fs::read(folder.path("a.replay")).unwrap()).unwrap();
    let notes: Vec<_> =
        replay.notes().iter().map(|it| (it.tick, it.text.clone(), it.marks[0].y)).collect();
    assert_eq!(
        notes,
        Vec::from_iter((0..replay.ticks()).map(|tick| (tick, format!("at {tick}"), 2)))
    );
    let printed = folder.run("simulate map.txt --ticks 600 --bot 0=walker").lines();
    assert_eq!(folder.run("replay a.replay").lines(), printed);
}

#[test]
fn a_bot_that_fails_forfeits_with_the_reason() {
    let folder = counter();
    for (statement, reason) in [
        ("sys.exit(4)", "exited with status 4"),
        ("say(type='error', message='oops', file='a.py', line=3)", "crashed at a.py:3: oops"),
        ("tap('ad')", "no key \"ad\""),
        ("print('hello')", "hello"),
        ("[say(type='note') for _ in range(2000)]", "no \"step\""),
        ("time.sleep(60)", "time bank"),
    ] {
        folder.write("bad.py", bot(&format!("if tick == 2: {statement}")));
        let bank = if reason == "time bank" { 2 } else { 60 };
        let bots = format!("--bot 0=bad.py --bot 1=adder.py --time-bank {bank}+0.01");
        let ran = folder.run(&format!("simulate counter.py --ticks 9 {bots} --result"));
        ran.assert_fails(1, "the bot in seat 0 forfeits on tick 2");
        let result = result(&ran);
        assert_eq!(column(&result["seats"], "outcome"), ["lost", "won"]);
        assert!(result["seats"][0]["forfeit"].as_str().unwrap().contains(reason), "{result}");
    }
}

#[test]
fn two_seats_play_on_after_a_third_forfeits_and_each_seat_takes_one_bot() {
    let folder = counter();
    folder.write("bad.py", "");
    let ran = folder.run("simulate counter.py --ticks 9 --bot 0=bad.py --bot 2=adder.py --result");
    let seats = &result(&ran)["seats"];
    assert_eq!(column(seats, "score"), [0, 0, 5]);
    assert_eq!(column(seats, "outcome"), ["lost", "lost", "won"]);
    let run = |bots| folder.run(&format!("simulate counter.py --ticks 9 --bot 1=adder.py {bots}"));
    run("--seats 1").assert_fails(2, "no seat 1");
    run("--bot 1=bad.py").assert_fails(2, "two players");
}
