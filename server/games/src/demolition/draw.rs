//! Lays out the stage, and draws the part of the scene that every mode shares.

use std::sync::{Arc, LazyLock};

use labcade_shared::{
    Name, Seat, Tick,
    scene::{
        Align, Animation, Entity, EntityId, Facing, Grid, Look, Rect, Rgb, Scene, Stage, Whose,
        Widget, WidgetStyle,
    },
};

use super::{
    INFO,
    board::{Board, FIRE_TICKS, FUSE_TICKS, Flame},
    map::{CELL_PIXELS, Cell},
};

const VIEW_PIXELS: u16 = 480;
const BAND_PIXELS: i32 = 64;
const ORANGE: Rgb = [0xf5, 0x8a, 0x24];
pub const INK: Rgb = [0x14, 0x12, 0x1f];

const WALK_FRAMES: u8 = 4;
const WALK_FRAME_TICKS: u16 = 12;
const BOMB_FRAMES: u8 = 8;
const FIRE_FRAMES: u8 = 5;
/// A player's glide is short, so that quick taps never leave the picture behind the rules.
const PLAYER_GLIDE_TICKS: u8 = 4;
const ENEMY_GLIDE_TICKS: u8 = 8;

/// Each seat's sprite.
pub const PLAYER_SPRITES: [&str; 4] = ["player", "player2", "player3", "player4"];
/// The colours of those sprites: azure, pink, aqua and silver.
const PLAYER_COLOURS: [Rgb; 4] =
    [[0x3f, 0x8f, 0xe8], [0xff, 0xa8, 0xc8], [0x2b, 0xb5, 0xad], [0xbc, 0xc4, 0xd4]];

pub fn campaign_stage() -> &'static Arc<Stage> {
    static STAGE: LazyLock<Arc<Stage>> = LazyLock::new(|| {
        stage(vec![
            Widget::goal_note("Bomb a way to the goal before time runs out."),
            text("lives", Rect::new(16, 20, 112, 24)).marked("icon.lives", "Lives"),
            text("time", Rect::new(144, 20, 144, 24)).marked("icon.clock", "Time"),
            Widget {
                align: Align::Right,
                ..text("stage", Rect::new(304, 16, 160, 8)).marked("", "LEVEL")
            },
            Widget {
                align: Align::Right,
                ..text("score", Rect::new(304, 30, 160, 16)).marked("icon.star", "Score")
            },
        ])
    });
    &STAGE
}

pub fn versus_stage(seats: Seat) -> Arc<Stage> {
    let mut widgets = round_widgets(seats, 9);
    widgets.push(Widget::goal_note("Be the last one standing. Three rounds win."));
    stage(widgets)
}

/// Returns the place of a seat's card in the top band.
pub fn card(seat: Seat, seats: Seat) -> Rect {
    let x = if seat.is_multiple_of(2) { 6 } else { 298 };
    let y = if seats <= 2 { 19 } else { 4 + 30 * i32::from(seat / 2) };
    Rect::new(x, y, 176, 26)
}

/// Lays out a match of rounds: the clock in the middle of the top band, and a card for each seat
/// with its rounds won, and its name this far down.
pub fn round_widgets(seats: Seat, name_top: i32) -> Vec<Widget> {
    let clock = text("time", Rect::new(192, 12, 96, 24)).marked("icon.clock", "Time");
    let round = text("round", Rect::new(192, 44, 96, 8)).marked("", "ROUND");
    let mut widgets: Vec<_> = [clock, round].map(|it| Widget { align: Align::Centre, ..it }).into();
    for (seat, (sprite, colour)) in (0..seats).zip(PLAYER_SPRITES.into_iter().zip(PLAYER_COLOURS)) {
        let place @ Rect { x, y, .. } = card(seat, seats);
        let own = |style, value, place| Widget {
            whose: Whose::Seat(seat),
            colour,
            ..Widget::new(style, value, place)
        };
        let card = own(WidgetStyle::Panel { opacity: 255 }, "", place);
        widgets.extend([
            Widget { colour: INK, ..card },
            own(WidgetStyle::Plain, "score", Rect::new(x + 6, y + 5, 48, 16))
                .marked(&format!("icon.{sprite}"), "Wins"),
            own(WidgetStyle::PlayerName, "", Rect::new(x + 58, y + name_top, 112, 8)),
        ]);
    }
    widgets
}

fn text(value: &str, place: Rect) -> Widget {
    Widget { colour: INK, ..Widget::new(WidgetStyle::Plain, value, place) }
}

pub fn stage(widgets: Vec<Widget>) -> Arc<Stage> {
    let tiles = [(' ', "floor"), ('W', "wall"), ('B', "broken"), ('G', "goal")];
    let side = i32::from(VIEW_PIXELS);
    Arc::new(Stage {
        width: VIEW_PIXELS,
        height: VIEW_PIXELS,
        background: ORANGE,
        field: Rect::new(0, BAND_PIXELS, side, side - BAND_PIXELS),
        tiles: tiles.map(|(tile, sprite)| (tile, sprite.into())).into(),
        widgets,
        keys: INFO.keys.iter().map(|&key| key.into()).collect(),
        ..Stage::default()
    })
}

/// Draws the stage and the tiles.
pub fn ground(grid: &Grid, stage: &Arc<Stage>, scene: &mut Scene) {
    if !Arc::ptr_eq(&scene.stage, stage) {
        scene.stage = stage.clone();
    }
    scene.grid.clone_from(grid);
}

/// Draws the stage, the tiles and everything on them.
pub fn board(board: &Board, stage: &Arc<Stage>, scene: &mut Scene) {
    ground(&board.grid, stage, scene);
    let started: Tick = scene.tick.saturating_sub(board.age);
    let walker = |id, kind, cell, facing, look| Entity {
        facing,
        state: Name::new_static("walk"),
        animation: Animation::looping(started, WALK_FRAMES, WALK_FRAME_TICKS),
        look,
        ..on_cell(id, kind, cell)
    };
    scene.entities.extend(board.players.iter().map(|player| {
        let own = PLAYER_SPRITES.get(usize::from(player.seat)).filter(|_| player.seat > 0);
        let sprite = Name::new_static(own.copied().unwrap_or_default());
        let look = Look { sprite, layer: 1, glide: PLAYER_GLIDE_TICKS, ..Look::default() };
        let id = EntityId::from(player.seat) + 1;
        Entity { seat: Some(player.seat), ..walker(id, "player", player.cell, player.facing, look) }
    }));
    scene.entities.extend(board.enemies.iter().map(|enemy| {
        let look = Look { layer: 1, glide: ENEMY_GLIDE_TICKS, ..Look::default() };
        walker(enemy.id, enemy.kind.name(), enemy.cell, enemy.facing, look)
    }));
    scene.entities.extend(board.bombs.iter().map(|bomb| Entity {
        seat: Some(bomb.owner),
        animation: fuse(started + bomb.lit_at),
        look: bomb_look(board.players.iter().any(|player| player.cell == bomb.cell)),
        ..on_cell(bomb.id, "bomb", bomb.cell)
    }));
    scene.entities.extend(board.flames.iter().map(|it| flame(it, started)));
}

fn spread_over(ticks: Tick, frames: u8, since: Tick) -> Animation {
    Animation::once(since, frames, (ticks / Tick::from(frames)) as u16)
}

/// Returns the animation of a bomb that was lit on this tick.
pub fn fuse(since: Tick) -> Animation {
    spread_over(FUSE_TICKS, BOMB_FRAMES, since)
}

/// Draws one cell of fire, on a level that started on this tick.
pub fn flame(flame: &Flame, started: Tick) -> Entity {
    Entity {
        state: Name::new_static(match flame.direction {
            None => "centre",
            Some(Facing::Left | Facing::Right) => "horizontal",
            Some(Facing::Up | Facing::Down) => "vertical",
        }),
        animation: spread_over(FIRE_TICKS, FIRE_FRAMES, started + flame.exploded_at),
        ..on_cell(flame.id, "fire", flame.cell)
    }
}

/// A bomb is drawn in front of whoever stands on it, or it could not be seen.
pub fn bomb_look(is_stood_on: bool) -> Look {
    Look { layer: if is_stood_on { 2 } else { 0 }, ..Look::default() }
}

pub fn on_cell(id: EntityId, kind: &'static str, cell: Cell) -> Entity {
    let side = i32::from(CELL_PIXELS);
    Entity::new(id, Name::new_static(kind), Rect::new(cell.col * side, cell.row * side, side, side))
}
