use labcade_shared::{
    codec::{self, Decoder, Encoder},
    movement::{
        KeyEdge,
        arena::{Hull, Terrain},
        model,
    },
    scene::{Camera, SUBPIXELS},
};
use rand::{SeedableRng, seq::IndexedRandom};

use super::*;
use crate::{
    arena::{Arena, roles::DEFAULT_GAL},
    pack::shipped,
    play::Action,
};

/// Plays with random keys, and returns the scene of each tick from 0 with the inputs that led to
/// it.
fn play_randomly(
    mut duel: TestDuel,
    seed: u64,
    ticks: u32,
    one_in: u32,
) -> Vec<(Scene, Vec<Input>)> {
    let mut rng = Rng::seed_from_u64(seed);
    let first = (duel.scene().clone(), Vec::new());
    let rest = (0..ticks).map(|_| {
        let inputs = random_edges(&mut rng, one_in);
        duel.run.step(&inputs);
        (duel.scene().clone(), inputs)
    });
    [first].into_iter().chain(rest).collect()
}

/// Makes rows of scattered blocks and platforms, with two spawn points in different rows.
fn random_rows(seed: u64, symbols: &[u8]) -> Vec<Vec<u8>> {
    let mut rng = Rng::seed_from_u64(seed);
    let cols = rng.random_range(2..30_u32) as usize;
    let mut row = || (0..cols).map(|_| *symbols.choose(&mut rng).unwrap()).collect::<Vec<_>>();
    let mut rows: Vec<_> = (0..10).map(|_| row()).collect();
    (rows[2][0], rows[5][cols / 2]) = (b'S', b'S');
    rows
}

fn text(rows: &[Vec<u8>]) -> String {
    String::from_utf8(rows.join(&b'\n')).unwrap()
}

#[test]
fn no_body_or_shot_is_ever_inside_a_block() {
    for seed in 0..40 {
        let map = text(&random_rows(seed, b"..........###-|?"));
        for (scene, _) in play_randomly(TestDuel::on(&map), seed, 600, 3) {
            let terrain = Terrain { grid: &scene.grid, decks: &[] };
            for it in &scene.entities {
                let hull =
                    Hull { x: it.x.at, y: it.y.at, w: it.w * SUBPIXELS, h: it.h * SUBPIXELS };
                assert!(!terrain.blocks(hull), "{} on tick {} of\n{map}", it.kind, scene.tick);
            }
        }
    }
}

#[test]
fn play_is_the_same_where_the_map_wraps_as_in_the_middle() {
    for seed in 0..20 {
        let mut rows = random_rows(seed, b"..........###^");
        rows[7][1] = if seed % 2 == 0 { b'-' } else { b'|' };
        let cols = rows[0].len();
        let play = |rows: &[Vec<u8>], shift: usize| -> Vec<_> {
            let place = |it: &Entity| {
                let x = (it.x.at - shift as i32 * 32 * SUBPIXELS)
                    .rem_euclid(cols as i32 * 32 * SUBPIXELS);
                (it.id, x, it.y.at, it.state.clone())
            };
            let scenes = play_randomly(TestDuel::on(&text(rows)), seed, 600, 4).into_iter();
            scenes
                .map(|(it, _)| (it.entities.iter().map(place).collect::<Vec<_>>(), it.hud))
                .collect()
        };
        let original = play(&rows, 0);
        rows.iter_mut().for_each(|row| row.rotate_right(cols / 2));
        assert!(original == play(&rows, cols / 2), "seed {seed}");
    }
}

#[test]
fn no_shot_at_any_speed_passes_through_a_wall_or_a_moving_player() {
    let mut rng = Rng::seed_from_u64(5);
    for _ in 0..200 {
        let speed =
            [8, 14, 31, 100, 256, 99_999].choose(&mut rng).unwrap() + rng.random_range(0..9);
        let gal = DEFAULT_GAL.replace("Move :(Flying)", &format!("Move({speed}) :(Flying)"));
        let walled = rng.random_ratio(1, 4);
        // The opponent dashes and runs in a pen of nine cells, which may lie across the place where
        // the map wraps.
        let mut row = format!("S..{}.....S...#{}", if walled { '#' } else { '.' }, ".".repeat(46))
            .into_bytes();
        let shift = rng.random_range(0..60_u32) as usize;
        row.rotate_right(shift);
        let shooter = Seat::from(shift > 50);
        let pack = custom(&floor(&text(&[row])), &gal, r#""behaviour":{"bullet":"Bullet"}"#);
        let mut duel = TestDuel::of(&pack, 0, &[]);
        let keys = ["left", "right", "left dash", "right dash"].choose(&mut rng).unwrap();
        duel.hold(1 - shooter, keys).wait(rng.random_range(0..12)).tap(shooter, "shoot").wait(80);
        let health = duel.hud(1 - shooter, "health");
        assert_eq!(health, if walled { 100 } else { 90 }, "{speed} px, {keys}, shifted {shift}");
    }
}

fn over_the_wire(scenes: &[(Scene, Vec<Input>)]) -> Vec<Scene> {
    let mut encoder = Encoder::new(&scenes[0].0);
    let mut bytes = encoder.keyframe().to_vec();
    for (scene, _) in &scenes[1..] {
        encoder.encode(scene, &mut bytes);
    }
    encoder.heartbeat(&mut bytes);
    let mut decoded = Vec::new();
    Decoder::default().decode(&bytes, |scene| decoded.push(scene.clone())).unwrap();
    decoded
}

#[test]
fn a_client_predicts_twelve_ticks_ahead_exactly() {
    let (mut checked, mut carried) = (0, 0);
    let maps = (0..12).map(|seed| text(&random_rows(seed, b"..........##--||")));
    let packs = maps.map(|map| testing::pack("arena", PackFiles::single("map.txt", map)));
    for (pack, seed) in packs.chain([testing::shipped_pack("arena", "foundry")]).zip(0..) {
        let played = play_randomly(TestDuel::of(&pack, seed, &[]), seed, 900, 5);
        for (start, mut world) in
            over_the_wire(&played).into_iter().step_by(3).map(|it| (it.tick as usize, it))
        {
            let mut me = world.avatar(0).unwrap().clone();
            let Some(model) = me.body.as_ref().and_then(|body| model(&body.model)) else {
                continue;
            };
            for (truth, inputs) in played.iter().skip(start + 1).take(12) {
                // Only the server knows of a death or of what a pickup does.
                if truth.events.iter().any(|event| ["death", "pickup"].contains(&&*event.kind)) {
                    break;
                }
                let edges = inputs.iter().filter_map(|input| match &input.action {
                    Action::Key { key, down } if input.seat == 0 => {
                        Some(KeyEdge { key: key.clone(), down: *down })
                    }
                    _ => None,
                });
                world.advance();
                model.predict(&mut me, &mut Camera::default(), &world, &edges.collect::<Vec<_>>());
                let real = truth.avatar(0).unwrap();
                (me.look, me.debug) = (real.look.clone(), real.debug.clone());
                assert_eq!(&me, real, "seed {seed}, from tick {start} to {}", truth.tick);
                checked += 1;
                carried += u32::from(me.state == "idle" && me.y.velocity != 0);
            }
        }
    }
    assert!(checked > 20_000 && carried > 200, "{checked}, {carried}");
}

#[test]
fn the_model_survives_a_damaged_scene() {
    let (duel, mut rng) = (TestDuel::on(&floor("S - S")), Rng::seed_from_u64(2));
    for _ in 0..2_000 {
        let mut world = duel.scene().clone();
        let mut wild = || *[i32::MIN, -1, 0, 7, i32::MAX, rng.random()].choose(&mut rng).unwrap();
        world.tick = wild().cast_unsigned();
        for it in &mut world.entities {
            let axes =
                [&mut it.x.at, &mut it.y.at, &mut it.x.velocity, &mut it.y.velocity, &mut it.w];
            axes.into_iter()
                .chain(&mut it.body.as_mut().unwrap().state)
                .for_each(|value| *value = wild());
        }
        let mut me = world.entities[0].clone();
        model("arena").unwrap().predict(&mut me, &mut Camera::default(), &world, &[]);
        assert!((0..60 * 32).contains(&me.x.pixel()));
    }
}

#[test]
fn a_seed_and_inputs_decide_every_scene_and_scenes_survive_the_codec() {
    let pack = testing::shipped_pack("arena", "canopy");
    let play = |seed| play_randomly(TestDuel::of(&pack, seed, &[("bot1", "hard")]), 1, 1_500, 6);
    let played = play(1);
    assert!(played == play(1) && played != play(2));
    codec::assert_round_trip(played.into_iter().map(|(scene, _)| scene));
}

#[test]
fn a_spectator_of_a_busy_duel_gets_under_a_thousand_bytes_a_second() {
    const SECONDS: u32 = 60;
    for (name, _) in shipped("arena") {
        let pack = testing::shipped_pack("arena", name);
        for (who, options) in
            [("fighters", &[("bot0", "hard"), ("bot1", "hard")][..]), ("people", &[])]
        {
            // Half of these edges repeat the last, which leaves each person six a second.
            let one_in = if options.is_empty() { 6 } else { u32::MAX };
            let scenes = play_randomly(TestDuel::of(&pack, 1, options), 1, SECONDS * 60, one_in);
            let scenes: Vec<_> = scenes.into_iter().map(|(scene, _)| scene).collect();
            let rate = crate::tapping::spectator_rate(&scenes);
            println!("{name}, {who}: {rate} bytes a second");
            assert!(rate < 1_000, "{name}, {who}: {rate}");
        }
    }
}

#[test]
fn damaged_files_never_panic() {
    let mut rng = Rng::seed_from_u64(3);
    for (_, pack) in shipped("arena") {
        for (name, bytes) in pack.files().flat_map(|file| [file; 60]) {
            let mut damaged = bytes.to_vec();
            for _ in 0..rng.random_range(1..4) {
                let at = rng.random_range(0..damaged.len() as u32) as usize;
                damaged[at] =
                    *[*bytes.choose(&mut rng).unwrap(), rng.random()].choose(&mut rng).unwrap();
            }
            let mut source = pack.clone();
            source.insert(name, damaged);
            match Pack::load(&Arena, source) {
                (Some(pack), _) => drop(play_randomly(TestDuel::of(&pack, 0, &[]), 0, 20, 2)),
                (None, report) => assert!(!report.is_ok()),
            }
        }
    }
}

#[test]
fn everything_in_a_scene_has_a_sprite() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../../assets/sprites/arena");
    let sheet = labcade_art::read_sheet(folder.as_ref()).unwrap();
    let drawn: std::collections::BTreeSet<_> = sheet.iter().map(|it| it.name.to_string()).collect();
    for (character, (name, _)) in ["engineer", "wrangler"].into_iter().cycle().zip(shipped("arena"))
    {
        let options = [("character0", character), ("character1", character)];
        let played = play_randomly(
            TestDuel::of(&testing::shipped_pack("arena", name), 0, &options),
            0,
            1_500,
            4,
        );
        for it in played.iter().flat_map(|(scene, _)| &scene.entities) {
            let names = [format!("{}.{}", it.sprite(), it.state), it.sprite().to_string()];
            assert!(names.iter().any(|name| drawn.contains(name)), "{names:?}");
        }
        let stage = &played[0].0.stage;
        let tiles = stage.tiles.iter().map(|(_, name)| name);
        let icons = stage.widgets.iter().map(|it| &it.icon).filter(|it| it.starts_with("icon"));
        let legend = crate::game::Game::controls(&Arena).legend;
        for name in tiles
            .chain(icons)
            .chain(stage.backdrops.iter().map(|it| &it.0))
            .chain(legend.iter().map(|it| &it.0))
        {
            assert!(drawn.contains(name.as_str()), "{name}");
        }
    }
}
