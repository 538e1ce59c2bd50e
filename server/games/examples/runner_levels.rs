//! Generates random runner levels, solves each, and replays the solution with the real rules.
//!
//! `cargo run --release -p labcade-games --example runner_levels [LEVELS]`

use std::{error::Error, process::ExitCode, time::Instant};

use labcade_games::{
    find_game,
    pack::{Pack, shipped_files},
    play::{Request, Run, Setup},
};
use labcade_shared::scene::{Event, Phase};

const DEFAULT_LEVELS: u64 = 1_000;
const DIFFICULTIES: [&str; 3] = ["easy", "normal", "hard"];

fn main() -> Result<ExitCode, Box<dyn Error>> {
    let levels = std::env::args().nth(1).map_or(Ok(DEFAULT_LEVELS), |count| count.parse())?;
    let game = find_game("runner").ok_or("there is no runner")?;
    let source = shipped_files("runner", game.info().default_pack).ok_or("there is no pack")?;
    let pack = Pack::load(game, source).0.ok_or("the pack does not load")?;

    let (mut solved, mut won) = (0, 0);
    let mut seconds = [0.0; 3];
    for (seed, difficulty) in (0..levels).zip(DIFFICULTIES.into_iter().cycle()) {
        let options = [("mode", "random"), ("difficulty", difficulty)];
        let options = options.map(|(name, value)| (name.into(), value.into())).into();
        let setup = Setup::new(&pack, Request { seed, options, ..Request::default() })?;

        let mut run = timed(&mut seconds[0], || Run::start(&pack, &setup))?;
        let script = match timed(&mut seconds[1], || pack.levels.solve(&setup)) {
            Ok(script) => script,
            Err(why) => {
                eprintln!("seed {seed}: {why}");
                continue;
            }
        };
        solved += 1;
        let mut script = script.into_iter().peekable();
        let mut flawless = true;
        timed(&mut seconds[2], || {
            while !run.is_over() {
                let tick = run.scene().tick + 1;
                let due = std::iter::from_fn(|| script.next_if(|line| line.tick == tick));
                run.step(&due.map(|line| line.input).collect::<Vec<_>>());
                flawless &= run.scene().events.iter().all(|event| event.kind != Event::DEATH);
            }
        });
        if flawless && run.scene().phase == Phase::Won {
            won += 1;
        } else {
            eprintln!("seed {seed}: the solution loses a life on {difficulty}");
        }
    }
    let [generating, solving, replaying] = seconds;
    println!("generated      {levels:>6} in {generating:.2} s");
    println!("solved         {solved:>6} in {solving:.2} s");
    println!("won on replay  {won:>6} in {replaying:.2} s");
    Ok(if won == levels { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn timed<T>(total_seconds: &mut f64, work: impl FnOnce() -> T) -> T {
    let start = Instant::now();
    let result = work();
    *total_seconds += start.elapsed().as_secs_f64();
    result
}
