use std::sync::Arc;

use labcade_shared::scene::Phase;
use rand::SeedableRng;

use super::*;
use crate::{
    game::Match,
    play::{Rng, Setup},
    runner::{
        generate,
        level::Difficulty,
        race::{Course, Race},
        search::{SearchMode, Verdict, search},
        solve,
    },
    testing::play,
};

fn assert_solved(pack: &Pack, setup: &Setup) {
    let mut run = Run::start(pack, setup).unwrap();
    play(&mut run, &pack.levels.solve(setup).unwrap(), 2_000);
    let ending = (run.scene().phase, run.scene().hud.shared.number("lives"));
    assert_eq!(ending, (Phase::Won, Some(3)), "{setup:?}");
}

/// Returns the x that a message ends with.
fn place(message: &str) -> i32 {
    message.rsplit_once("x = ").unwrap().1.parse().unwrap()
}

#[test]
fn every_shipped_level_and_a_random_one_is_won_at_every_difficulty() {
    let (trail, expedition) = (trail(), shipped_pack("runner", "expedition"));
    for (difficulty, _) in DIFFICULTIES {
        assert_solved(&expedition, &setup(&expedition, 0, None, &[("difficulty", difficulty)]));
        for mode in ["campaign", "random"] {
            assert_solved(
                &trail,
                &setup(&trail, 7, None, &[("difficulty", difficulty), ("mode", mode)]),
            );
        }
    }
}

#[test]
fn generated_levels_have_treasure_and_need_no_power_up_however_late_the_stretch() {
    for (seed, difficulty) in (0..36).zip(Difficulty::ALL.into_iter().cycle()) {
        let mut rng = Rng::seed_from_u64(seed.into());
        let level = generate::level(&mut rng, difficulty, "".into(), "day", seed / 3);
        assert!(level.things.iter().any(|thing| thing.kind.worth() > 0));
        let verdict = search(&level, difficulty, SearchMode::Clean, &mut 1_000_000);
        assert!(matches!(verdict, Verdict::Finished(_)), "seed {seed}: {verdict:?}");
    }
}

#[test]
fn a_random_level_follows_from_its_seed() {
    let trail = trail();
    let script = |seed| trail.levels.solve(&setup(&trail, seed, None, &[("mode", "random")]));
    assert_eq!(script(1), script(1));
    assert_ne!(script(1), script(2));
}

#[test]
fn an_endless_run_goes_from_stretch_to_stretch_until_the_lives_run_out() {
    let difficulty = Difficulty::named("hard");
    let mut race = Race::new(Course::Endless(Rng::seed_from_u64(3)), difficulty, 1).unwrap();
    let mut ticks = 1..;
    for (stretch, theme) in (0..).zip(["day", "night", "winter", "day"]) {
        assert_eq!((race.level_index, race.level.theme), (stretch, theme));
        assert_eq!(race.racers[0].mover.scroll, 0);
        let Verdict::Finished(moves) =
            search(&race.level, difficulty, SearchMode::Clean, &mut 1_000_000)
        else {
            panic!("stretch {stretch} has no way through");
        };
        for (choice, tick) in moves.into_iter().zip(&mut ticks) {
            let edges = choice.edges(race.racers[0].mover.jump_held).iter();
            let inputs: Vec<_> = edges.map(|&down| Input::key(0, "jump", down)).collect();
            race.step(tick, &inputs, &mut Vec::new());
        }
    }
    let score = race.score(0);
    ticks.take(1_500).for_each(|tick| {
        if !race.phase.is_over() {
            race.step(tick, &[], &mut Vec::new())
        }
    });
    assert_eq!((race.phase, race.level_index), (Phase::Lost, 4));
    assert!(race.score(0) > score);
    let trail = trail();
    assert!(trail.levels.solve(&setup(&trail, 0, None, &[("mode", "endless")])).is_err());
}

#[test]
fn an_impossible_level_is_refused_with_the_place_named() {
    // The long run before the obstacle must not use up the search's budget.
    let way = [(400, 64), (96, 0), (400, 64), (104, 128)].repeat(20);
    for (obstacle, near) in [((640, 0), 20_400..20_800), ((64, 300), 20_376..20_377)] {
        let text = file(&[&way[..], &[(400, 64), obstacle, (400, 64)]].concat(), &[]);
        let report = check(&text);
        assert_eq!((report.errors[0].code, report.warnings.len()), ("impossible", 0));
        assert!(near.contains(&place(&report.errors[0].message)), "{report:?}");
        let course = pack("runner", PackFiles::single("level.json", text));
        assert!(
            near.contains(&place(&course.levels.solve(&setup(&course, 0, None, &[])).unwrap_err()))
        );
    }
    assert_eq!(check(&file(&[(900, 0)], &[])).errors[0].code, "impossible");
}

#[test]
fn an_impossible_level_is_refused_however_many_power_ups_it_has() {
    let blocks = [&[(600, 64), (200, 128)].repeat(5)[..], &[(400, 64), (500, 350)]].concat();
    let kinds = ["double-jump", "invincible"].into_iter().cycle();
    let things: Vec<_> = kinds.zip(1..13).map(|(kind, n)| (kind, 300 * n, 53 * n % 150)).collect();
    let report = check(&file(&blocks, &things));
    assert_eq!((report.errors.len(), report.warnings.len()), (1, 0), "{report:?}");
    assert_eq!((report.errors[0].code, place(&report.errors[0].message)), ("impossible", 4_376));
}

#[test]
fn a_power_up_that_is_out_of_reach_does_not_help() {
    let blocks = [(600, 64), (600, 240), (2_000, 0), (300, 64)];
    let report = check(&file(&blocks, &[("double-jump", 300, 900)]));
    assert_eq!((report.errors[0].code, place(&report.errors[0].message)), ("impossible", 576));
}

#[test]
fn a_level_that_only_some_difficulties_can_finish_gets_warnings() {
    let report = check(&file(&[(600, 64), (260, 0), (400, 64)], &[]));
    let named = |warning: usize, difficulty| report.warnings[warning].message.contains(difficulty);
    assert!(report.is_ok() && report.warnings.len() == 2 && named(0, "easy") && named(1, "normal"));
}

#[test]
fn the_search_uses_power_ups_and_walls_where_it_must() {
    let spikes = (0..12).map(|count| ("spikes", 1200 + 28 * count, 0));
    let things: Vec<_> = spikes.chain([("invincible", 400, 90)]).collect();
    for course in [
        level(&[(1800, 64)], &things),
        level(&[(1200, 64), (300, 240)], &[("double-jump", 400, 90)]),
        level(&[(600, 64), (30, 160), (300, 256)], &[]),
    ] {
        assert_solved(&course, &setup(&course, 0, None, &[]));
    }
    let too_wide = file(&[(600, 64), (640, 0), (300, 64)], &[("double-jump", 400, 0)]);
    assert_eq!(check(&too_wide).errors[0].code, "impossible");
}

#[test]
fn running_out_of_states_is_a_warning_and_no_verdict() {
    let level =
        generate::level(&mut Rng::seed_from_u64(0), Difficulty::ALL[0], "".into(), "day", 0);
    let mut report = Report::default();
    solve::examine(&[Arc::new(level)], 100, &mut report);
    assert!(report.is_ok());
    assert_eq!(report.warnings.iter().map(|it| it.code).collect::<Vec<_>>(), ["search-limit"; 3]);
}
