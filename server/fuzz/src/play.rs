//! Plays a pack at random.

use labcade_games::{
    pack::Pack,
    play::{Action, Controller, Input, Request, Rng, Run, Setup},
};
use labcade_shared::{Seat, scene::Scene};
use rand::{Rng as _, seq::IndexedRandom};

/// Picks any mode, options, seats and bots that the game has. A `fighter` takes the first seat.
pub fn any_setup(pack: &Pack, fighter: Option<String>, rng: &mut Rng) -> Option<Setup> {
    let info = pack.game.info();
    let mode = info.modes.choose(rng)?;
    let mut request = Request { seed: rng.random(), ..Request::default() };
    for option in info.options {
        let value = match &option.numbers {
            _ if option.name == "mode" => mode.name.into(),
            _ if rng.random() => continue,
            Some(numbers) => (numbers.start() + rng.random_range(0..3)).to_string(),
            None => option.values.choose(rng)?.to_string(),
        };
        request.options.insert(option.name.into(), value);
    }
    let seats = rng.random_range(mode.seats.clone());
    request.seats = Some(seats.into());
    for seat in (1..seats).filter(|_| mode.bots) {
        if let Some(bot) = info.bots.choose(rng).filter(|_| rng.random()) {
            request.options.insert(format!("bot{seat}"), (*bot).into());
        }
    }
    let fighter = fighter.map(|source| (0, Controller::Fighter { name: "fuzz".into(), source }));
    request.fighters.extend(fighter);
    Setup::new(pack, request).ok()
}

/// Plays random keys and clicks, types one of `lines` on each tick, and returns the scenes.
pub fn scenes(pack: &Pack, setup: &Setup, lines: &str, ticks: u32) -> Option<Vec<Scene>> {
    let mut run = Run::start(pack, setup).ok()?;
    let (mut rng, mut lines) = (setup.rng(), lines.lines());
    let controls = pack.game.controls();
    let mut scenes = vec![run.scene().clone()];
    while run.scene().tick < ticks && !run.is_over() {
        let mut inputs = Vec::new();
        let typed = lines.next().filter(|_| controls.typing);
        inputs
            .extend(typed.map(|it| Input { seat: 0, action: Action::Command { text: it.into() } }));
        for seat in 0..setup.seat_count() {
            if let Some(key) = pack.game.info().keys.choose(&mut rng) {
                inputs.push(Input::key(seat, key, rng.random()));
            }
            if controls.pointer && typed.is_none() {
                inputs.extend(point(run.scene(), seat, &mut rng));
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

fn point(scene: &Scene, seat: Seat, rng: &mut Rng) -> Option<Input> {
    let place = scene.entities.choose(rng)?.rect();
    let (x, y) = (place.x.saturating_add(place.w / 2), place.y.saturating_add(place.h / 2));
    Some(Input { seat, action: Action::Pointer { x, y, down: rng.random() } })
}
