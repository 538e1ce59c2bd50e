//! Plays the built-in bots against each other on many seeds, and fails if they miss a target.
//!
//! `make bench-bots [ARGS="SEEDS [demolition|arena]"]`

use std::{error::Error, process::ExitCode};

use labcade_games::{
    find_game,
    pack::{Pack, shipped, shipped_files},
    play::{Request, Run, Setup},
};
use labcade_shared::{
    TICKS_PER_SECOND, Tick,
    scene::{Event, Scene},
};

type Fallible<T> = Result<T, Box<dyn Error>>;

const DEFAULT_SEEDS: u64 = 40;
const QUICK_ROUND_TICKS: Tick = 45 * TICKS_PER_SECOND;
/// A match that lasts this long is stopped, since sudden death has no limit of its own.
const MAX_TICKS: Tick = 20 * 60 * TICKS_PER_SECOND;
const CHARACTERS: [&str; 2] = ["engineer", "wrangler"];

fn main() -> Fallible<ExitCode> {
    let mut args = std::env::args().skip(1);
    let seeds = args.next().map_or(Ok(DEFAULT_SEEDS), |count| count.parse())?;
    let only = args.next();
    let wants = |game: &str| only.as_deref().is_none_or(|only| only == game);
    let mut is_met = true;
    if wants("demolition") {
        is_met &= demolition(seeds)?;
    }
    if wants("arena") {
        is_met &= arena(seeds)?;
    }
    println!("{}", if is_met { "Every target is met." } else { "A target is missed." });
    Ok(if is_met { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn load(game: &str, pack: &str) -> Fallible<Pack> {
    let files = shipped_files(game, pack).ok_or("there is no such pack")?;
    Ok(Pack::load(find_game(game).ok_or("there is no such game")?, files)
        .0
        .ok_or("it is faulty")?)
}

/// Plays a match without input, shows each scene to `watch`, and returns the winner.
fn play(
    pack: &Pack,
    seed: u64,
    options: &[(&str, &str)],
    mut watch: impl FnMut(&Scene),
) -> Fallible<Option<i64>> {
    let options = options.iter().map(|&(name, value)| (name.into(), value.into())).collect();
    let setup = Setup::new(pack, Request { seed, options, ..Request::default() })?;
    let mut run = Run::start(pack, &setup)?;
    while !run.is_over() && run.scene().tick < MAX_TICKS {
        run.step(&[]);
        watch(run.scene());
    }
    Ok(run.scene().hud.shared.number("winner"))
}

/// The target is that most of a battle's rounds end within 45 s.
fn demolition(seeds: u64) -> Fallible<bool> {
    let pack = load("demolition", "campaign")?;
    println!("| Mode | Bots | Rounds | Within 45 s | Median | Drawn | Matches won by seat 0 |");
    println!("| --- | --- | --- | --- | --- | --- | --- |");
    let mut is_met = true;
    for mode in ["battle", "versus"] {
        for bots in [&["hunter"; 2][..], &["hunter"; 4], &["hunter", "rookie"]] {
            let seats = ["bot0", "bot1", "bot2", "bot3"].into_iter().zip(bots.iter().copied());
            let options: Vec<_> = seats.chain([("mode", mode)]).collect();
            let (mut lengths, mut drawn, mut won) = (Vec::new(), 0, 0);
            for seed in 0..seeds {
                let (mut round, mut started) = (0, 0);
                let winner = play(&pack, seed, &options, |scene| {
                    if scene.level != round {
                        (round, started) = (scene.level, scene.tick);
                    }
                    if let Some(end) = scene.events.iter().find(|it| it.kind == Event::LEVEL) {
                        lengths.push(scene.tick - started);
                        drawn += u32::from(end.seat.is_none());
                    }
                })?;
                won += u32::from(winner == Some(0));
            }
            lengths.sort_unstable();
            let rounds = lengths.len();
            let quick =
                100 * lengths.partition_point(|it| *it <= QUICK_ROUND_TICKS) / rounds.max(1);
            let median = lengths.get(rounds / 2).map_or(0, |ticks| ticks / TICKS_PER_SECOND);
            let bots = bots.join(", ");
            println!(
                "| `{mode}` | {bots} | {rounds} | {quick} % | {median} s | {drawn} | {won} of {seeds} |"
            );
            is_met &= mode != "battle" || quick > 50;
        }
    }
    println!();
    Ok(is_met)
}

/// The targets are that `easy` always beats an idle player, that `hard` beats `easy` four times in
/// five, and that each character wins 40 to 60 % of the matches between `hard` bots.
fn arena(seeds: u64) -> Fallible<bool> {
    println!(
        "| Map | `easy` beats idle | `hard` beats `easy` | Engineer beats wrangler | Deaths on spikes |"
    );
    println!("| --- | --- | --- | --- | --- |");
    let mut is_met = true;
    for (map, _) in shipped("arena") {
        let pack = load("arena", map)?;
        let (mut wins, mut deaths, mut spiked) = ([0; 3], 0, 0);
        for seed in 0..seeds {
            // Each four seeds try both seats with both characters.
            let (seat, character) = ((seed % 2) as usize, (seed / 2 % 2) as usize);
            let pairings =
                [("easy", "", character), ("hard", "easy", character), ("hard", "hard", 0)];
            for (wins, (bot, rival, character)) in wins.iter_mut().zip(pairings) {
                let mut options = vec![
                    (["character0", "character1"][seat], CHARACTERS[character]),
                    (["character1", "character0"][seat], CHARACTERS[1 - character]),
                    (["bot0", "bot1"][seat], bot),
                    (["bot1", "bot0"][seat], rival),
                ];
                options.retain(|(_, value)| !value.is_empty());
                let winner = play(&pack, seed, &options, |scene| {
                    for death in scene.events.iter().filter(|it| it.kind == Event::DEATH) {
                        deaths += 1;
                        spiked += u32::from(death.code == "trap");
                    }
                })?;
                *wins += u64::from(winner == Some(seat as i64));
            }
        }
        let [easy, hard, engineer] = wins;
        println!(
            "| `{map}` | {easy} of {seeds} | {hard} of {seeds} | {engineer} of {seeds} | {spiked} of {deaths} |"
        );
        is_met &= easy == seeds
            && 5 * hard >= 4 * seeds
            && (2 * seeds..=3 * seeds).contains(&(5 * engineer));
    }
    println!();
    Ok(is_met)
}
