//! The lines that a game program exchanges, and the ways in which it can stop.

use std::time::Duration;

use labcade_game_api::{
    pack::PackFiles,
    play::{Request, Run, Setup},
};
use labcade_programs::{Built, Cause, GameProgram, Isolation, Stopped};

use crate::{build, folder, python};

/// Returns a game that runs a statement on tick 2 of a match with seed 0.
fn game(on_tick_two: &str) -> Built {
    let script = python(&format!(
        "print('a greeting')
print(json.dumps({{'type': 'game', 'title': 'Test'}}))
for line in sys.stdin:
    message = json.loads(line)
    if message['type'] == 'start': seed = message['seed']
    if message.get('tick') == 2 and seed == 0:
        print('about to fail', file=sys.stderr)
        {on_tick_two}
    print(json.dumps({{'type': 'frame', 'hud': {{'files': len(message.get('files', ''))}}}}))"
    ));
    build(folder(&[("main.py", script)]).path(), &[], &Isolation::Copied)
}

fn start(program: &GameProgram, seed: u64) -> Run {
    let pack = program.pack(PackFiles::single("level.txt", "#"));
    Run::start(&pack, &Setup::new(&pack, Request { seed, ..Request::default() }).unwrap()).unwrap()
}

fn failure(program: &GameProgram) -> Stopped {
    let mut run = start(program, 0);
    run.try_step(&[]).unwrap();
    let error = run.try_step(&[]).unwrap_err();
    let stopped = program.stopped().unwrap();
    assert_eq!(error.0, stopped.cause.to_string());
    stopped
}

#[test]
fn each_way_of_failing_is_named_with_the_end_of_the_log_and_the_next_match_plays() {
    let crash = r#"print('{"type":"error","message":"oops","file":"a.py","line":7}'); sys.exit(1)"#;
    for (statement, words) in [
        ("sys.exit(3)", "exited with status 3"),
        ("os.kill(os.getpid(), 9)", "signal 9"),
        (crash, "crashed at a.py:7: oops"),
        ("print('nonsense')", "not JSON"),
        (r#"print('{"type":"frame","entities":[{"kind":"a","x":"b","y":0}]}')"#, "entities[0].x"),
        ("print(json.dumps({'type': 'frame', 'padding': 'x' * 300_000}))", "256 KiB"),
        ("print('x' * 20_000_000)", "KiB long"),
    ] {
        let program = GameProgram::start(&game(statement)).unwrap();
        let stopped = failure(&program);
        assert!(stopped.cause.to_string().contains(words), "{stopped}");
        assert!(
            stopped.log.contains("a greeting") && stopped.log.contains("about to"),
            "{stopped}"
        );
        let mut run = start(&program, 1);
        assert_eq!(run.scene().hud.shared.number("files"), Some(1));
        (0..3).for_each(|_| run.try_step(&[]).unwrap());
    }
}

#[test]
fn a_program_that_hangs_is_ended_with_the_processes_that_it_started() {
    let patience = Duration::from_secs(3);
    let spawn = "print(__import__('subprocess').Popen(['sleep', '60']).pid, file=sys.stderr)";
    let built = game(&format!("{spawn}; time.sleep(60)")).with_patience(patience);
    let stopped = failure(&GameProgram::start(&built).unwrap());
    assert_eq!(stopped.cause, Cause::Hang(patience));
    let child: u32 = stopped.log.lines().last().unwrap().parse().unwrap();
    // Its log had ended, so it had closed its files. Until it is reaped, it has no command line.
    assert_eq!(std::fs::read(format!("/proc/{child}/cmdline")).unwrap_or_default(), b"");
}
