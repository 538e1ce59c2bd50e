//! What motion costs a spectator.

use labcade_shared::{
    codec::stream_bytes,
    scene::{Axis, Entity, SUBPIXELS, Scene},
};
use serde_json::{Value, json};

use super::play;

const TICKS: usize = 1_200;

/// Returns the frame with one entity at each place.
fn frame(places: impl IntoIterator<Item = [f64; 2]>) -> Value {
    let entity = |[x, y]: [f64; 2]| json!({"kind": "ball", "x": x, "y": y, "colour": "red"});
    json!({"entities": places.into_iter().map(entity).collect::<Value>()})
}

/// Bounces twenty balls about a box. Returns the bytes of a program that rounds their places to
/// this many parts of a pixel, and those of a built-in game, which states its velocities.
fn bouncing(speed: impl Fn(usize) -> f64, parts: f64) -> [usize; 2] {
    let mut balls: Vec<_> = (0..40).map(|index| (index as f64 * 11.0, speed(index))).collect();
    let subpixels = |pixels: f64| (pixels * f64::from(SUBPIXELS)).round() as i32;
    let mut axes: Vec<_> =
        balls.iter().map(|it| Axis::moving(subpixels(it.0), subpixels(it.1))).collect();
    let (mut places, mut built_in) = (Vec::new(), Vec::new());
    for tick in 0..TICKS as u32 {
        for ((at, speed), axis) in balls.iter_mut().zip(&mut axes) {
            if !(0.0..480.0).contains(&(*at + *speed)) {
                (*speed, axis.velocity) = (-*speed, -axis.velocity);
            }
            *at += *speed;
            axis.advance();
        }
        let pairs =
            balls.chunks(2).map(|it| [it[0].0, it[1].0].map(|at| (at * parts).round() / parts));
        places.push(pairs.collect::<Vec<_>>());
        let entity =
            |(it, id): (&[Axis], _)| Entity { id, x: it[0], y: it[1], ..Entity::default() };
        let entities = axes.chunks(2).zip(1..).map(entity).collect();
        built_in.push(Scene { tick, entities, ..Scene::default() });
    }
    let scenes = play(places.iter().cloned().map(frame));
    for (entity, [x, y]) in scenes.iter().flat_map(|it| &it.entities).zip(places.concat()) {
        let error = (entity.x.at - subpixels(x)).abs().max((entity.y.at - subpixels(y)).abs());
        assert!(error < SUBPIXELS && (error == 0 || parts > 4.0), "{error}");
    }
    [stream_bytes(&scenes), stream_bytes(&built_in)]
}

#[test]
fn steady_motion_costs_at_most_half_as_much_again_as_in_a_built_in_game() {
    let odd = |index: usize| 1.0 + (index as f64 * 0.618_034).fract() * 3.0;
    let costs = [
        bouncing(|index| (1 + index % 4) as f64, 1.0),
        bouncing(|index| (3 + index % 9) as f64 / 4.0, 4.0),
        bouncing(odd, 1e9),
        bouncing(odd, 100.0),
    ];
    println!("{costs:?}");
    assert!(costs.iter().all(|[program, built_in]| 2 * program <= 3 * built_in), "{costs:?}");
}

#[test]
fn falling_and_counting_cost_hardly_more_than_standing_still() {
    let cost =
        |frame: &dyn Fn(f64) -> Value| stream_bytes(play((0..300).map(|it| frame(it.into()))));
    let still = cost(&|_| frame([[5.0, 5.0]]));
    let falling = cost(&|tick| frame([[tick * 2.0, tick * tick / 40.0]]));
    let counting =
        cost(&|tick| json!({"hud": {"up": tick as i32 * 3, "time": 60.0 - tick / 60.0}}));
    assert!(falling.max(counting) < still + 40, "{still} {falling} {counting}");
}

#[test]
fn a_hop_is_not_taken_for_a_speed_and_a_jump_is_a_warp() {
    let places = [0.0, 16.0, 16.0, 18.0, 20.0, 400.0, 402.0];
    let scenes = play(places.map(|x| frame([[x, 0.0]])));
    let motion =
        scenes.iter().map(|it| (it.entities[0].x.velocity / SUBPIXELS, it.entities[0].warp));
    let expected = [(0, 0), (0, 0), (0, 0), (0, 0), (2, 0), (2, 1), (2, 1)];
    assert_eq!(motion.collect::<Vec<_>>(), expected);
}
