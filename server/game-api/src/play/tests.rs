//! Tests setups and runs with a small game whose packs each state their own keys.

use std::sync::Arc;

use labcade_shared::{
    Seat, Tick,
    message::{Controls, Outcome},
    scene::{Event, Scene},
};

use super::*;
use crate::{
    game::{Game, Info, Likeness, LoadedPack, Match, Mode, bindings},
    pack::{Pack, PackFiles, PackInfo, PackMode, PackOption, Report},
};

/// A game that scores a point for each key press, and fails on the key `crash`.
struct Counter;

impl Game for Counter {
    fn info(&self) -> &'static Info {
        &Info {
            id: "counter",
            title: "Counter",
            blurb: "",
            default_pack: "",
            keys: &["tap", "crash"],
            options: &[],
            modes: &[Mode { name: "", seats: 1..=1, bots: false }],
            bots: &[],
        }
    }

    fn controls(&self) -> Controls {
        Controls { bindings: bindings(&[("tap", &["Space"])]), ..Controls::default() }
    }

    fn recognises(&self, _: &PackFiles) -> Likeness {
        Likeness::None
    }

    fn load(&self, files: &PackFiles, _: &mut Report) -> Option<Arc<dyn LoadedPack>> {
        let keys = files.text("keys.txt").ok()?;
        Some(if keys.is_empty() { Arc::new(OrdinaryPack) } else { Arc::new(CustomPack(keys)) })
    }

    fn template(&self) -> &'static [(&'static str, &'static str)] {
        &[]
    }
}

struct OrdinaryPack;

impl LoadedPack for OrdinaryPack {
    fn start(&self, _: &Setup) -> Result<Box<dyn Match>, SetupError> {
        Ok(Box::new(Presses(0)))
    }
}

/// A pack whose keys are the words of its file.
struct CustomPack(String);

impl LoadedPack for CustomPack {
    fn info(&self, _: &dyn Game) -> PackInfo {
        let values = vec!["slow".into(), "fast".into()];
        PackInfo {
            title: "Snake".into(),
            keys: self.0.split_whitespace().map(Into::into).collect(),
            options: vec![PackOption { name: "speed".into(), values, numbers: None }],
            modes: vec![PackMode { name: "".into(), seats: 2..=4, bots: true }],
            bots: vec!["greedy".into()],
        }
    }

    fn controls(&self, _: &dyn Game) -> Controls {
        Controls { typing: true, ..Controls::default() }
    }

    fn start(&self, setup: &Setup) -> Result<Box<dyn Match>, SetupError> {
        OrdinaryPack.start(setup)
    }
}

struct Presses(i64);

impl Match for Presses {
    fn step(&mut self, _: Tick, inputs: &[Input], events: &mut Vec<Event>) {
        for input in inputs {
            if let Action::Key { key, down: true } = &input.action {
                self.0 += 1;
                events.push(Event::new(key.as_str()));
            }
        }
    }

    fn try_step(
        &mut self,
        tick: Tick,
        inputs: &[Input],
        events: &mut Vec<Event>,
    ) -> Result<(), StepError> {
        if inputs.contains(&Input::key(0, "crash", true)) {
            events.push(Event::new("half-done"));
            return Err(StepError(format!("crashed on tick {tick}")));
        }
        self.step(tick, inputs, events);
        Ok(())
    }

    fn draw(&self, _: &mut Scene) {}

    fn score(&self, _: Seat) -> i64 {
        self.0
    }

    fn call_time(&mut self) {
        self.0 = -1;
    }
}

fn pack(keys: &str) -> Pack {
    Pack::load(&Counter, PackFiles::single("keys.txt", keys)).0.unwrap()
}

fn setup(pack: &Pack, seats: Option<u32>, options: &[(&str, &str)]) -> Result<Setup, String> {
    let options = options.iter().map(|&(name, value)| (name.into(), value.into())).collect();
    Setup::new(pack, Request { seats, options, ..Request::default() }).map_err(|error| error.0)
}

fn start(pack: &Pack) -> Result<Run, SetupError> {
    Run::start(pack, &setup(pack, None, &[]).unwrap())
}

#[test]
fn a_pack_has_its_games_title_and_controls_unless_it_states_its_own() {
    let (ordinary, custom) = (pack(""), pack("left right"));
    assert_eq!([ordinary.info().title, custom.info().title], ["Counter", "Snake"]);
    assert_eq!(ordinary.controls(), Counter.controls());
    assert!(custom.controls().typing);
}

#[test]
fn a_setup_is_checked_against_the_packs_own_seats_options_and_bots() {
    let (ordinary, custom) = (pack(""), pack("left right"));
    assert_eq!(setup(&ordinary, None, &[]).unwrap().seats, [Controller::Person]);
    let refusal = |pack, seats, options| setup(pack, seats, options).unwrap_err();
    assert_eq!(refusal(&ordinary, Some(2), &[]), "seats for counter: 1, not 2");
    let fast = [("speed", "fast")];
    assert_eq!(refusal(&ordinary, None, &fast), "counter has no option \"speed\"; it has none");

    let with_bot = setup(&custom, None, &[("bots", "1")]).unwrap();
    assert_eq!(with_bot.seats, [Controller::Person, Controller::Bot("greedy".into())]);
    assert_eq!(with_bot.option("speed"), "slow");
    assert_eq!(setup(&custom, Some(4), &fast).unwrap().option("speed"), "fast");
    assert_eq!(refusal(&custom, Some(1), &[]), "seats for counter: 2 to 4, not 1");
}

#[test]
fn a_run_takes_only_the_packs_own_keys() {
    let inputs = [Input::key(0, "tap", true), Input::key(0, "right", true)];
    for (keys, accepted, bits) in [("", "tap", 0b01), ("left right", "right", 0b10)] {
        let mut run = start(&pack(keys)).unwrap();
        run.step(&inputs);
        assert_eq!(run.scene().events, [Event::new(accepted)]);
        assert_eq!(run.scene().players[0].keys, bits);
        assert_eq!(run.releases(0), [Input::key(0, accepted, false)]);
    }
}

#[test]
fn a_pack_has_at_most_sixteen_keys() {
    let with_keys = |count| start(&pack(&(0..count).map(|n| format!("{n} ")).collect::<String>()));
    let mut run = with_keys(16).unwrap();
    run.step(&[Input::key(0, "15", true)]);
    assert_eq!(run.scene().players[0].keys, 1 << 15);
    assert_eq!(with_keys(17).err().unwrap().0, "the pack is over the limit of 16 keys");
}

#[test]
fn a_scene_shows_a_tap_for_one_tick_and_a_held_key_until_its_release() {
    let mut run = start(&pack("")).unwrap();
    let [down, up] = Input::tap(0, "tap");
    let ticks: [&[Input]; 5] = [&Input::tap(0, "tap"), &[], &[down], &[], &[up]];
    let shown = ticks.map(|inputs| {
        run.step(inputs);
        run.scene().players[0].keys
    });
    assert_eq!(shown, [1, 0, 1, 1, 0]);
}

#[test]
fn a_failed_run_stays_failed_and_keeps_its_last_scene() {
    let mut run = start(&pack("")).unwrap();
    assert_eq!(run.try_step(&Input::tap(0, "tap")), Ok(()));
    let last_scene = run.scene().clone();

    let failure = StepError("crashed on tick 2".into());
    assert_eq!(run.try_step(&Input::tap(0, "crash")), Err(failure.clone()));
    assert_eq!(run.try_step(&Input::tap(0, "tap")), Err(failure.clone()));
    run.step(&Input::tap(0, "tap"));
    run.call_time();

    assert_eq!((run.failure(), run.is_over()), (Some(&failure), true));
    assert_eq!(*run.scene(), last_scene);
    let result = &run.results(Outcome::Interrupted)[0];
    assert_eq!((result.score, result.outcome), (1, Outcome::Interrupted));
}
