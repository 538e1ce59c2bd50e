//! What steps and expressions mean, on a built-in game.

use super::*;
use crate::{
    play::Player,
    script::{Interpreter, Measurements, Role, Stop},
};

/// Plays steps on a small map, as the model or against its measurements.
fn play(map: &str, steps: &str, model: Option<&Measurements>) -> (String, Measurements) {
    let text = format!(
        "model = 'demolition'\nkinds = ['player', 'yellow', 'bomb']\nfiles.'a.txt' = '''\n{map}'''\n\
        define.me = 'player.cell'\nroutines.again = 'do again'\n\
        [[check]]\nid = 'a'\nsteps = '''\n{steps}\n'''"
    );
    let checklist = Checklist::parse("a.toml", &text).unwrap();
    let case = &checklist.checks[0].cases[0];
    let mut player = Player::BuiltIn(labcade_games::find_game("demolition").unwrap());
    let mut playing = player.start(case, case.files.clone()).unwrap();
    let role = model.map_or(Role::Model, Role::Submission);
    let mut run = Interpreter::new(&checklist.library, &mut playing, role);
    let said = match run.run(&case.steps) {
        Ok(()) | Err(Stop::Passed) => "passed".into(),
        Err(Stop::Failed { message, .. }) => message,
        Err(Stop::Untestable(message)) => format!("untestable: {message}"),
        Err(Stop::Broken(message) | Stop::Fault(message)) => format!("stopped: {message}"),
    };
    (said, run.into_measurements())
}

const MAP: &str = "WWWWWW\nWP  BW\nWWWWGW\nW YWWW\nW  WWW\nWWWWWW\n";

#[test]
fn expressions_have_the_values_that_the_manual_gives() {
    let cases = [
        ("1 + 2 * 3 - -4 / 2", "9"),
        (
            "[1 / 0, hud.nothing_like_it, bomb.cell, item([1], 2)]",
            "nothing, nothing, nothing, nothing",
        ),
        ("[not 1 > 2 and 2 in [1, 2], 'B' not in 'WB', nothing < 1]", "true, false, false"),
        (
            "[me, player.x, player.facing, player.tile, tile(me + (1, 0))]",
            "(3, 1), 96, right, \" \", B",
        ),
        ("tiles('BG') + [(0, 0)] - [(4, 1)]", "(4, 2), (0, 0)"),
        ("entities[kind != 'player' and row > 2]", "yellow at (1, 3)"),
        ("[tick, hud.time, phase, level, score]", "184, 177, playing, 0, 0"),
        ("[when(me == (2, 1)), changes(me), durations(me)]", "1, 2, 2"),
        ("path(me)", "(1, 1), (2, 1), (3, 1)"),
        ("[at(0, me), ago(182, me), at(999, me)]", "(1, 1), (2, 1), nothing"),
        ("seen(player.facing)", "down, right"),
        ("each(moves(yellow.cell), way)", "down, left, up"),
        ("each(moves(yellow.cell), [turn, ticks]).last", "right, 60"),
        (
            "each(moves(yellow.cell), [tick, heading, ahead, on_left, on_right]).last",
            "180, left, W, W, \" \"",
        ),
        ("[distance(me, yellow), direction((0, -3)), towards('left')]", "4, up, (-1, 0)"),
        ("shift([(1, 1)], me) + [abs(-2), min([3, 1]), max([3, 1])]", "(4, 2), 2, 1, 3"),
        ("distinct([2, 1, 2])", "1, 2"),
    ];
    for (expr, value) in cases {
        let steps = format!("press right right\nwait 180\nexpect false else \"{{{expr}}}\"");
        assert_eq!(play(MAP, &steps, None).0, value, "{expr}");
    }
}

#[test]
fn steps_do_what_the_manual_says() {
    let cases = [
        ("repeat 9: press right\nexpect me == (1, 1)", "me is (3, 1), not (1, 1)"),
        (
            "repeat up to 9 until player.col == 2: press right\nexpect tick < 2",
            "tick is 2, but should be less than 2",
        ),
        ("hold right\nwait 9\nrelease right\nwait 1\nexpect me == (2, 1)", "passed"),
        ("let a = me\ndefine b = me\npress right\nexpect a == b", "a is (1, 1), not (2, 1)"),
        ("press right left\nexpect always player.col == 1", "on tick 1, player.col is 2, not 1"),
        ("press right left\nbegin\nwait 5\nexpect always player.col == 1", "passed"),
        ("if tick == 0: pass\nexpect false", "passed"),
        ("need bomb.count > 0 else 'no bomb'\nexpect false", "untestable: no bomb"),
        ("assume bomb.count > 0 else 'no bomb'\nexpect true", "passed"),
        ("assume bomb.count > 0 else 'no bomb'\nexpect false", "untestable: no bomb"),
        (
            "press jump\nexpect true",
            "stopped: the game has no key `jump`; its keys are: up, down, left, right, bomb",
        ),
        ("seat 1\npress up\nexpect true", "stopped: there is no seat 1; the run has 1, from 0"),
        ("do again", "stopped: the routine `again` calls itself"),
        ("define a = a + 1\nexpect a > 0", "stopped: the definition of `a` depends on itself"),
        (
            "repeat 9999: repeat 9999: begin\nexpect true",
            "stopped: the check is over the limit of 1000000 steps",
        ),
    ];
    for (steps, said) in cases {
        assert_eq!(play(MAP, steps, None).0, said, "{steps}");
    }
}

#[test]
fn a_comparison_allows_its_tolerance_and_no_more() {
    let shifted = MAP.replace("WP  B", "W  PB");
    let cases = [
        (MAP, "compare me", "passed"),
        (&shifted, "compare me within 2", "passed"),
        (&shifted, "compare me within 1", "me is (3, 1), not (1, 1)"),
        (&shifted, "compare player.x within 63 else '{got - want} too far'", "64 too far"),
    ];
    for (map, steps, said) in cases {
        assert_eq!(play(map, steps, Some(&play(MAP, steps, None).1)).0, said, "{steps}");
    }

    let late = |ticks, slack| {
        let steps = |wait| {
            format!(
                "wait {wait}\npress bomb\nwait 20\ncompare always bomb.count within {slack} ticks"
            )
        };
        play(MAP, &steps(5 + ticks), Some(&play(MAP, &steps(5), None).1)).0
    };
    assert_eq!(late(3, 3), "passed");
    assert!(late(3, 2).ends_with("bomb.count is 0, not 1"));
}

#[test]
fn a_program_gets_its_cases_setup_and_every_kind_of_input() {
    let echo = r#"
import json, sys
print(json.dumps({"type": "game", "title": "Echo", "keys": ["A"], "seats": [1, 2]}), flush=True)
said = []
for line in sys.stdin:
    message = json.loads(line)
    parts = message.get("inputs", [message])
    said += [" ".join(str(part[name]) for name in sorted(part)) for part in parts]
    print(json.dumps({"type": "frame", "log": said, "scores": [3, 4]}), flush=True)
"#;
    let checklist = r#"
[[check]]
id = "echo"
level = "levels\\one"
seed = 7
seats = 2
options.speed = 3
steps = '''
seat 1
press a
type "hello"
click (5, 6)
expect false else "{log}; {scores}"
'''
"#;
    let assignment = folder(&[("a.toml", checklist), ("levels/one/map.txt", "\u{feff}#\r\n")]);
    let marked = mark_python(&open(&assignment.path().join("a.toml")), echo);
    assert_eq!(
        check(&marked, "echo").message,
        "{'map.txt': '#\\n'} {'speed': '3'} 2 7 start, True A 1 key, False A 1 key, 1 hello command, \
        True 1 pointer 5 6, False 1 pointer 5 6; 3, 4"
    );
}
