//! Playing a pack at random.

use labcade_games::{
    pack::Pack,
    play::{Action, Controller, Dice, Input, Request, Run, Setup},
};
use labcade_shared::{Seat, scene::Scene};
use rand::{Rng, seq::IndexedRandom};

/// Any mode, options, seats and bots that the game has. A `fighter` takes the first seat.
pub fn any_setup(pack: &Pack, fighter: Option<String>, dice: &mut Dice) -> Option<Setup> {
    let info = pack.game.info();
    let mode = info.modes.choose(dice)?;
    let mut request = Request { seed: dice.random(), ..Request::default() };
    for option in info.options {
        let value = match &option.numbers {
            _ if option.name == "mode" => mode.name.into(),
            _ if dice.random() => continue,
            Some(numbers) => (numbers.start() + dice.random_range(0..3)).to_string(),
            None => option.values.choose(dice)?.to_string(),
        };
        request.options.insert(option.name.into(), value);
    }
    let seats = dice.random_range(mode.seats.clone());
    request.seats = Some(seats.into());
    for seat in (1..seats).filter(|_| mode.bots) {
        if let Some(bot) = info.bots.choose(dice).filter(|_| dice.random()) {
            request.options.insert(format!("bot{seat}"), (*bot).into());
        }
    }
    let fighter = fighter.map(|source| (0, Controller::Fighter { name: "fuzz".into(), source }));
    request.fighters.extend(fighter);
    Setup::new(pack, request).ok()
}

/// The scenes of some ticks of random keys and clicks, with one of `lines` typed on each.
pub fn scenes(pack: &Pack, setup: &Setup, lines: &str, ticks: u32) -> Option<Vec<Scene>> {
    let mut run = Run::start(pack, setup).ok()?;
    let (mut dice, mut lines) = (setup.dice(), lines.lines());
    let controls = pack.game.controls();
    let mut scenes = vec![run.scene().clone()];
    while run.scene().tick < ticks && !run.is_over() {
        let mut inputs = Vec::new();
        let typed = lines.next().filter(|_| controls.typing);
        inputs
            .extend(typed.map(|it| Input { seat: 0, action: Action::Command { text: it.into() } }));
        for seat in 0..setup.seat_count() {
            if let Some(key) = pack.game.info().keys.choose(&mut dice) {
                inputs.push(Input::key(seat, key, dice.random()));
            }
            if controls.pointer && typed.is_none() {
                inputs.extend(point(run.scene(), seat, &mut dice));
            }
        }
        run.step(&inputs);
        scenes.push(run.scene().clone());
    }
    if !run.is_over() {
        run.call_time();
        scenes.push(run.scene().clone());
    }
    run.results(labcade_shared::message::Outcome::Abandoned);
    Some(scenes)
}

fn point(scene: &Scene, seat: Seat, dice: &mut Dice) -> Option<Input> {
    let place = scene.entities.choose(dice)?.rect();
    let (x, y) = (place.x.saturating_add(place.w / 2), place.y.saturating_add(place.h / 2));
    Some(Input { seat, action: Action::Pointer { x, y, down: dice.random() } })
}
