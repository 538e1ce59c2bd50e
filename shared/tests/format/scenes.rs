//! Builds a made-up match that changes every part of a scene, from a list of numbers.

use std::sync::Arc;

use labcade_shared::{Name, scene::*};

pub fn opening() -> Scene {
    let mut scene = Scene {
        match_id: "m1".into(),
        game: "sample".into(),
        grid: Grid::from_rows(32, &["WWWWW", "W  GW", "WWWWW"]),
        entities: vec![Entity::new(1, "player", Rect::new(32, 32, 32, 32))],
        views: vec![Camera::fixed(Rect::new(0, 0, 160, 96))],
        players: vec![Player { name: "Ada".into(), present: true, ..Player::default() }],
        ..Scene::default()
    };
    scene.hud.shared.set("lives", 3).set("time", Counter::seconds_left(10_800));
    scene
}

/// Returns the opening scene, then one scene for each number.
pub fn play(changes: impl IntoIterator<Item = u32>) -> Vec<Scene> {
    let mut scenes = vec![opening()];
    for change in changes {
        let mut scene = scenes.last().unwrap().clone();
        scene.advance();
        apply(&mut scene, change % 40, change / 40);
        scenes.push(scene);
    }
    scenes
}

/// Returns numbers that are the same on every machine and in every release, so that fixtures can be
/// compared.
pub fn scrambled(count: u32) -> impl Iterator<Item = u32> {
    (1..=count).map(|n| n.wrapping_mul(2_654_435_761).rotate_left(13).wrapping_mul(40_503))
}

fn word(n: u32) -> Name {
    format!("wörd{}", n % 700).repeat(1 + usize::from(n.is_multiple_of(13)) * 30).into()
}

fn apply(scene: &mut Scene, what: u32, n: u32) {
    let signed = n.wrapping_mul(97) as i32 >> (n % 32);
    let size = scene.entities.len();
    match what {
        0..=2 if scene.entity(n % 90).is_none() => {
            let kind = format!("kind{}", n % 60);
            scene.entities.push(Entity::new(n % 90, kind, Rect::new(signed, 5, 8, 8)));
            scene.entities.sort_by_key(|entity| entity.id);
        }
        3 => scene.entities.retain(|entity| entity.id % 7 != n % 7),
        4..=11 if size > 0 => {
            change_entity(&mut scene.entities[n as usize % size], what, n, signed)
        }
        12 => scene.grid.set(n as i32 % 5, n as i32 % 3, b'B'),
        13 => scene.grid = Grid::new(16, n as u16 % 9, word(n).as_bytes().to_vec()),
        14 => (0..n % 70).for_each(|line| scene.log.push(word(line % 3))),
        15 if n.is_multiple_of(4) => scene.log = Log::default(),
        16 => scene.events = vec![Event::new(Event::DEATH).to(0).at(signed, 3).coded(word(n))],
        17 => scene.events = vec![Event { text: word(n), ..Event::new(Event::LEVEL) }],
        18 => {
            let list = Value::List((0..n % 150).map(word).collect());
            let number = Value::Number(i64::from(signed) << 32);
            let values = [
                Value::Null,
                true.into(),
                number,
                Counter::seconds_left(n % 9).into(),
                word(n).into(),
                list,
            ];
            scene.hud.shared.set("any", values[n as usize % 6].clone());
        }
        19 => scene.hud.seats = vec![scene.hud.shared.clone(); n as usize % 3],
        20 => {
            scene.views = vec![Camera::Between { targets: [1, n % 90], margin: 9, min_width: 99 }]
        }
        21 => {
            let (x, y) = (Axis::moving(0, signed), Axis::default());
            scene.views = vec![Camera::Window { x, y, w: 160, h: 96 }];
        }
        22 => {
            scene.players[0].keys = n as u16;
            scene.players[0].ack = n.is_multiple_of(2).then_some(Ack { seq: n, tick: scene.tick });
        }
        23 => {
            (scene.level, scene.cut) = (n, n as u8);
            scene.banner =
                n.is_multiple_of(2).then(|| Banner { title: word(n), lines: vec![word(1)] });
        }
        24 => {
            let widgets = vec![Widget::new(WidgetStyle::Bar { max: n }, "any", Rect::default())];
            let keys = vec!["up".into()];
            scene.stage =
                Arc::new(Stage { widgets, keys, tiles: vec![('W', word(n))], ..Stage::default() });
            scene.replaced_sprites = Arc::new(vec![("player".into(), word(n))]);
        }
        _ => {}
    }
}

fn change_entity(entity: &mut Entity, what: u32, n: u32, signed: i32) {
    match what {
        4 => {
            entity.x =
                Axis { wrap: Some(Span { start: -9, length: signed }), ..Axis::moving(7, signed) }
        }
        5 => entity.y.acceleration = signed,
        6 => (entity.state, entity.facing, entity.seat) = (word(n), Facing::Left, Some(n as u8)),
        7 => entity.animation = Animation::looping(n, n as u8, n as u16 % 5),
        8 => entity.debug = (0..n % 4).map(|line| word(n + line)).collect(),
        9 => {
            let state = vec![signed; n as usize % 80];
            entity.body = (!n.is_multiple_of(3)).then(|| Body { model: "m".into(), state });
        }
        10 => {
            let audience = Audience::Owner;
            entity.look =
                Look { sprite: word(n), layer: n as i8, glide: 4, audience, blinking: true };
        }
        _ => {
            (entity.name, entity.text, entity.warp) = (word(n), word(n + 1), n as u8);
            (entity.draggable, entity.solid) = (true, n.is_multiple_of(2));
        }
    }
}
