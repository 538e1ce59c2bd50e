//! Draws a battle as a scene.

use std::sync::Arc;

use labcade_shared::{
    Name, Seat, Tick,
    scene::{
        Align, Animation, Axis, Entity, EntityId, Look, Rect, Scene, Stage, Whose, Widget,
        WidgetStyle,
    },
};

use super::{
    Battle, READY_TICKS, ROUND_TICKS,
    bomber::Bomber,
    field::{Field, LOB_TICKS},
};
use crate::demolition::draw::{self, INK, bomb_look, on_cell};

const RIDER_SPRITES: [&str; 4] = ["rider", "rider2", "rider3", "rider4"];
/// Each seat has an id for its player, one for its rider and one for its rider's aim.
const FIRST_IDS: [EntityId; 3] = [1, 5, 9];

pub fn stage(seats: Seat) -> Arc<Stage> {
    let mut widgets = draw::round_widgets(seats, 3);
    for seat in 0..seats {
        let card = draw::card(seat, seats);
        let powers = [("bombs", "bomb"), ("range", "range"), ("speed", "speed")];
        widgets.extend(powers.into_iter().zip(0..).map(|((value, icon), index)| {
            let place = Rect::new(card.x + 58 + 38 * index, card.y + 15, 36, 8);
            let widget = Widget::new(WidgetStyle::Plain, value, place);
            Widget { whose: Whose::Seat(seat), ..widget.marked(&format!("icon.{icon}"), value) }
        }));
    }
    let panel =
        Widget::new(WidgetStyle::Panel { opacity: 220 }, "ready", Rect::new(144, 252, 192, 40));
    let ready = Widget::new(WidgetStyle::Plain, "ready", Rect::new(144, 264, 192, 16));
    widgets.extend([
        Widget { colour: INK, ..panel },
        Widget { align: Align::Centre, ..ready.marked("", "GET READY") },
        Widget::goal_note("Bomb bricks for items, and be the last one standing. Three rounds win."),
    ]);
    draw::stage(widgets)
}

pub fn battle(battle: &Battle, scene: &mut Scene) {
    let Battle { field, bombers, .. } = battle;
    draw::ground(&field.grid, &battle.stage, scene);
    for (bomber, bot) in bombers.iter().zip(&battle.bots) {
        let body = bot.is_none().then(|| bomber.walker.body());
        scene.entities.push(Entity { body, ..walker(bomber, scene.tick) });
        let is_aiming = !bomber.is_alive()
            && battle.rounds.decided.is_none()
            && bomber.has_bomb(field, scene.tick);
        if let Some(cell) = is_aiming.then(|| field.landing(bomber.cell())).flatten() {
            let aim = on_cell(FIRST_IDS[2] + EntityId::from(bomber.seat), "aim", cell);
            scene.entities.push(Entity { seat: Some(bomber.seat), ..aim });
        }
    }
    things(field, bombers, scene);
    battle.closing.draw(field.age, scene);
    battle.rounds.draw(field.age, ROUND_TICKS, |it| bombers[usize::from(it)].is_alive(), scene);
    // Before the first tick, the room's own countdown has the middle of the screen.
    scene.hud.shared.set("ready", scene.tick > 0 && field.age < READY_TICKS);
    for (hud, bomber) in scene.hud.seats.iter_mut().zip(bombers) {
        hud.set("bombs", bomber.bombs).set("range", bomber.range);
        hud.set("speed", bomber.walker.boosts() + 1);
    }
}

fn walker(bomber: &Bomber, tick: Tick) -> Entity {
    let seat = usize::from(bomber.seat);
    let (first_id, kind, sprite) = match bomber.is_alive() {
        true => (FIRST_IDS[0], "player", draw::PLAYER_SPRITES[seat]),
        false => (FIRST_IDS[1], "rider", RIDER_SPRITES[seat]),
    };
    let blinking = bomber.is_alive() && tick < bomber.shielded_until;
    let mut entity = Entity {
        seat: Some(bomber.seat),
        look: Look { sprite: Name::new_static(sprite), layer: 1, blinking, ..Look::default() },
        ..on_cell(first_id + EntityId::from(bomber.seat), kind, bomber.cell())
    };
    bomber.walker.draw(&mut entity);
    entity
}

fn things(field: &Field, bombers: &[Bomber], scene: &mut Scene) {
    let started = scene.tick.saturating_sub(field.age);
    let shown = field.items.iter().filter(|item| item.shown_at <= field.age);
    scene.entities.extend(shown.map(|item| Entity {
        state: Name::new_static(item.power.name()),
        animation: Animation::looping(0, 2, 20),
        look: Look { layer: -1, ..Look::default() },
        ..on_cell(item.id, "item", item.cell)
    }));
    scene.entities.extend(field.bombs.iter().map(|bomb| Entity {
        seat: Some(bomb.owner),
        solid: true,
        animation: draw::fuse(started + bomb.lit_at),
        look: bomb_look(bombers.iter().any(|bomber| bomber.cell() == bomb.cell)),
        ..on_cell(bomb.id, "bomb", bomb.cell)
    }));
    scene.entities.extend(field.lobs.iter().map(|lob| {
        let (from, to) = (on_cell(lob.id, "lob", lob.from), on_cell(lob.id, "lob", lob.to));
        let flight = |from: Axis, to: Axis| {
            let velocity = (to.at - from.at) / LOB_TICKS as i32;
            Axis::moving(from.at + velocity * (field.age - lob.thrown_at) as i32, velocity)
        };
        Entity {
            seat: Some(lob.owner),
            x: flight(from.x, to.x),
            y: flight(from.y, to.y),
            animation: Animation::once(started + lob.thrown_at, 8, (LOB_TICKS / 8) as u16),
            look: Look { layer: 3, ..Look::default() },
            ..from
        }
    }));
    scene.entities.extend(field.flames.iter().map(|flame| draw::flame(flame, started)));
}
