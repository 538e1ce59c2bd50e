//! What the games' level editors share.

pub mod character_map;
pub mod json_text;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use labcade_game_api::editor::{Solution, Trial, replaced_sprites};
use labcade_shared::{
    TICKS_PER_SECOND, Tick,
    scene::{Entity, Grid, MAX_ENTITIES, Rect, Scene, Stage},
};

use crate::{
    game::Game,
    pack::{MAX_FILE_BYTES, Pack, PackFiles},
    play::{Run, Setup, TimedInput},
};

/// A solver's inputs are followed for two hours of play at most.
const MAX_TICKS: Tick = 7_200 * TICKS_PER_SECOND;

/// Returns a file's text just as it was typed, which an edit must keep.
pub fn typed<'a>(files: &'a PackFiles, path: &str) -> Option<&'a str> {
    str::from_utf8(files.bytes(path).filter(|bytes| bytes.len() <= MAX_FILE_BYTES)?).ok()
}

/// Makes the scene of a whole level. The backdrops cover `bounds`.
pub fn scene(
    game: &dyn Game,
    files: &PackFiles,
    stage: &Stage,
    bounds: Rect,
    grid: Grid,
    mut entities: Vec<Entity>,
) -> Scene {
    entities.truncate(MAX_ENTITIES);
    for (entity, id) in entities.iter_mut().zip(1..) {
        entity.id = id;
    }
    Scene {
        game: game.info().id.into(),
        stage: Arc::new(Stage { field: bounds, widgets: Vec::new(), ..stage.clone() }),
        grid,
        entities,
        replaced_sprites: Arc::new(replaced_sprites(files)),
        ..Scene::default()
    }
}

pub fn overlaps(a: Rect, b: Rect) -> bool {
    a.x < b.x + b.w && b.x < a.x + a.w && a.y < b.y + b.h && b.y < a.y + a.h
}

/// Rounds to the nearest multiple of `step`.
pub fn snap(number: i32, step: i32) -> i32 {
    (number + step / 2).div_euclid(step) * step
}

/// Turns a solver's or a loader's phrase into a sentence.
pub fn sentence(phrase: &str) -> String {
    let mut characters = phrase.chars();
    let first = characters.next().into_iter().flat_map(char::to_uppercase);
    first.chain(characters).chain(['.']).collect()
}

/// Loads a trial for a solver. The error is the answer to give instead.
pub fn load(game: &'static dyn Game, trial: Trial) -> Result<(Pack, Setup), Box<Solution>> {
    let refuse = |message: &str| Box::new(Solution::unknown(message));
    let request = trial.request();
    let pack = Pack::load(game, trial.files).0;
    let pack = pack.ok_or_else(|| refuse("The solver needs a level with no errors."))?;
    let setup = Setup::new(&pack, request).map_err(|error| refuse(&sentence(&error.0)))?;
    Ok((pack, setup))
}

/// Plays a solver's inputs in a real match, and records where they take seat 0.
pub fn follow(pack: &Pack, setup: &Setup, mut inputs: &[TimedInput]) -> Solution {
    let mut run = match Run::start(pack, setup) {
        Ok(run) => run,
        Err(error) => return Solution::unknown(sentence(&error.0)),
    };
    let (mut trails, mut warp) = (Vec::<Vec<(i32, i32)>>::new(), None);
    loop {
        if let Some(avatar) = run.scene().avatar(0) {
            if warp.replace(avatar.warp) != Some(avatar.warp) {
                // The step that ends a trail, as into a home, shows only in that tick's events.
                let arrival = run.scene().events.iter().rev().find_map(|event| event.at);
                if let Some((trail, point)) = trails.last_mut().zip(arrival) {
                    extend_trail(trail, point);
                }
                trails.push(Vec::new());
            }
            let Rect { x, y, w, h } = avatar.rect();
            if let Some(trail) = trails.last_mut() {
                extend_trail(trail, (x + w / 2, y + h / 2));
            }
        }
        let tick = run.scene().tick;
        if run.is_over() || tick >= MAX_TICKS {
            break;
        }
        let (due, later) = inputs.split_at(inputs.partition_point(|it| it.tick <= tick + 1));
        run.step(&due.iter().map(|timed| timed.input.clone()).collect::<Vec<_>>());
        inputs = later;
    }
    trails.retain(|trail| trail.len() > 1);
    let seconds = run.scene().tick.div_ceil(TICKS_PER_SECOND);
    let message = format!("The solver wins in {seconds} s.");
    Solution { wins: true, message, trails, ..Solution::default() }
}

/// Adds a point. A level stretch is kept as its two ends.
fn extend_trail(trail: &mut Vec<(i32, i32)>, point: (i32, i32)) {
    match trail[..] {
        [.., last] if last == point => return,
        [.., before, last]
            if before.1 == last.1
                && last.1 == point.1
                && (before.0 < last.0) == (last.0 < point.0) =>
        {
            trail.pop();
        }
        _ => {}
    }
    trail.push(point);
}
