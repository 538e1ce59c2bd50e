//! Implements the runner's running and jumping. Lengths are in sub-pixels and times are in ticks.

use super::{KeyEdge, Model};
#[allow(deprecated)]
pub use crate::compat::Mover;
use crate::{
    Name, TICKS_PER_SECOND, Tick,
    scene::{Axis, Body, Camera, Entity, Rect, SUBPIXELS, Scene},
};

/// The view's width in pixels.
pub const VIEW_WIDTH: i32 = 640;
/// The view's height in pixels, and the world y of its bottom edge.
pub const VIEW_HEIGHT: i32 = 360;
/// The pixels from the view's left edge to the runner's usual position, 30 % of the way across.
pub const PLACE: i32 = 192;
/// The runner's width in pixels.
pub const WIDTH: i32 = 24;
/// The runner's height in pixels.
pub const HEIGHT: i32 = 36;
/// How long a power-up lasts.
pub const POWER_TICKS: Tick = 8 * TICKS_PER_SECOND;
/// The kind of entity that grants a jump in the air.
pub const DOUBLE_JUMP: &str = "double-jump";

const NAME: &str = "runner";
/// A jump's starting speed. With [`GRAVITY`], a tap rises 66 px, which just clears a 64 px step.
const JUMP_SPEED: i32 = 2400;
const GRAVITY: i32 = 168;
/// The gravity while a held jump still rises, which takes the jump to 106 px.
const HELD_GRAVITY: i32 = 108;
/// A press still counts this long before a landing or after a ledge: a tenth of a second.
const GRACE_TICKS: Tick = 6;
/// The extra speed of a runner who has fallen behind the usual position. It applies only on the
/// ground, so every jump is equally long.
const CATCH_UP_SPEED: i32 = 2 * SUBPIXELS;
/// Values read from a scene are clamped to these bounds, which are past any real value and short of
/// any overflow.
const MAX_POSITION: i32 = 1 << 29;
const MAX_SPEED: i32 = 1 << 16;

/// A column of ground, solid all the way down.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Column {
    /// The left edge.
    pub left: i32,
    /// The x just past the right edge.
    pub right: i32,
    /// The y of the surface.
    pub top: i32,
}

/// Where a jump began.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Jump {
    /// The jump began on the ground, or just off a ledge.
    Ground,
    /// The jump began in the air, using the power-up.
    Air,
}

/// The state that decides the movement of a runner and of the runner's view.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RunnerState {
    /// The runner's left edge.
    pub x: i32,
    /// The runner's top edge.
    pub y: i32,
    /// How far the runner moved right on the last tick.
    pub dx: i32,
    /// The runner's downward speed.
    pub dy: i32,
    /// The world x of the view's left edge.
    pub scroll: i32,
    /// The scrolling speed while `fast` is up.
    pub speed: i32,
    /// The x at which the runner and the scrolling stop.
    pub finish: i32,
    /// Whether `fast` is down.
    pub fast_held: bool,
    /// Whether `jump` is down.
    pub jump_held: bool,
    /// Whether the runner stands on something.
    pub grounded: bool,
    /// Whether the runner is rising with `jump` held since the launch.
    pub lifting: bool,
    /// Whether the runner has jumped in the air since last standing.
    pub air_jump_spent: bool,
    /// Before this tick, the runner can still jump after leaving a ledge.
    pub ledge_until: Tick,
    /// Before this tick, a press of `jump` is waiting for the ground.
    pub press_until: Tick,
    /// Before this tick, the runner has the double jump.
    pub double_until: Tick,
}

impl RunnerState {
    /// Applies a key edge of `tick`, before that tick's [`RunnerState::step`].
    pub fn key(&mut self, tick: Tick, key: &str, down: bool) {
        match key {
            "fast" => self.fast_held = down,
            "jump" => {
                if down && !self.jump_held {
                    self.press_until = tick.saturating_add(GRACE_TICKS);
                }
                self.jump_held = down;
                self.lifting &= down;
            }
            _ => {}
        }
    }

    /// Plays `tick` against the nearby columns. Returns the jump that began on that tick, if any.
    pub fn step(
        &mut self,
        tick: Tick,
        ground: impl Iterator<Item = Column> + Clone,
    ) -> Option<Jump> {
        let jump = self.jump_due(tick);
        if let Some(jump) = jump {
            self.dy = -JUMP_SPEED;
            self.grounded = false;
            self.lifting = self.jump_held;
            self.air_jump_spent = jump == Jump::Air;
            (self.press_until, self.ledge_until) = (0, 0);
        }
        self.run(ground.clone());
        self.fall(tick, ground);
        jump
    }

    /// Returns how far the view scrolls on the next tick.
    pub fn pace(&self) -> i32 {
        match (self.x < self.finish, self.fast_held) {
            (false, _) => 0,
            (true, false) => self.speed,
            (true, true) => self.speed * 3 / 2,
        }
    }

    /// Returns how far a wall has pushed the runner behind the usual position.
    pub fn lag(&self) -> i32 {
        self.scroll + PLACE * SUBPIXELS - self.x
    }

    /// Returns whether a new press on `tick` would jump at once.
    pub fn can_jump(&self, tick: Tick) -> bool {
        self.has_footing(tick) || (tick < self.double_until && !self.air_jump_spent)
    }

    /// Returns the runner's box in whole pixels.
    pub fn rect(&self) -> Rect {
        Rect::new(self.x.div_euclid(SUBPIXELS), self.y.div_euclid(SUBPIXELS), WIDTH, HEIGHT)
    }

    /// Returns whether the runner's box overlaps another.
    pub fn touches(&self, other: Rect) -> bool {
        let me = self.rect();
        me.x < other.x.saturating_add(other.w)
            && other.x < me.x + me.w
            && me.y < other.y.saturating_add(other.h)
            && other.y < me.y + me.h
    }

    /// Returns the camera that follows this runner.
    pub fn camera(&self) -> Camera {
        let x = Axis::moving(self.scroll, self.pace());
        Camera::Window { x, y: Axis::default(), w: VIEW_WIDTH, h: VIEW_HEIGHT }
    }

    /// Writes into the runner's entity all the state that [`RunnerState::camera`] does not hold.
    pub fn write(&self, entity: &mut Entity) {
        entity.x = Axis::moving(self.x, self.dx);
        let acceleration = if self.grounded { 0 } else { self.gravity() };
        entity.y = Axis { acceleration, ..Axis::moving(self.y, self.dy) };
        entity.state = Name::new_static(match self.grounded {
            true if self.pace() == 0 => "cheer",
            true if self.dx == 0 => "push",
            true => "run",
            false if self.dy < 0 => "jump",
            false => "fall",
        });
        let flags =
            [self.fast_held, self.jump_held, self.grounded, self.lifting, self.air_jump_spent];
        let flags = flags.iter().rev().fold(0, |bits, &flag| bits << 1 | i32::from(flag));
        let [ledge, press, double] =
            [self.ledge_until, self.press_until, self.double_until].map(Tick::cast_signed);
        let state = vec![flags, ledge, press, double, self.speed, self.finish];
        entity.body = Some(Body { model: Name::new_static(NAME), state });
    }

    fn read(entity: &Entity, camera: &Camera) -> Option<Self> {
        let Camera::Window { x: scroll, .. } = camera else { return None };
        let &[flags, ledge, press, double, speed, finish] = &entity.body.as_ref()?.state[..] else {
            return None;
        };
        let flag = |bit: u8| flags >> bit & 1 == 1;
        let position = |axis: &Axis| axis.at.clamp(-MAX_POSITION, MAX_POSITION);
        Some(Self {
            x: position(&entity.x),
            y: position(&entity.y),
            dx: entity.x.velocity,
            dy: entity.y.velocity.clamp(-MAX_SPEED, MAX_SPEED),
            scroll: position(scroll),
            speed: speed.clamp(0, MAX_SPEED),
            finish,
            fast_held: flag(0),
            jump_held: flag(1),
            grounded: flag(2),
            lifting: flag(3),
            air_jump_spent: flag(4),
            ledge_until: ledge.cast_unsigned(),
            press_until: press.cast_unsigned(),
            double_until: double.cast_unsigned(),
        })
    }

    fn has_footing(&self, tick: Tick) -> bool {
        self.grounded || tick < self.ledge_until
    }

    fn jump_due(&self, tick: Tick) -> Option<Jump> {
        if tick < self.press_until && self.has_footing(tick) {
            return Some(Jump::Ground);
        }
        let just_pressed = self.press_until == tick.saturating_add(GRACE_TICKS);
        (just_pressed && self.can_jump(tick)).then_some(Jump::Air)
    }

    fn gravity(&self) -> i32 {
        if self.lifting { HELD_GRAVITY } else { GRAVITY }
    }

    fn run(&mut self, ground: impl Iterator<Item = Column>) {
        let pace = self.pace();
        let catch_up =
            if self.grounded && pace > 0 { self.lag().clamp(0, CATCH_UP_SPEED) } else { 0 };
        let (front, feet) = (self.x + WIDTH * SUBPIXELS, self.y + HEIGHT * SUBPIXELS);
        let walls = ground.filter(|column| column.top < feet && column.left >= front);
        self.dx = walls.map(|wall| wall.left).fold(front + pace + catch_up, i32::min) - front;
        self.x += self.dx;
        self.scroll += pace;
    }

    fn fall(&mut self, tick: Tick, ground: impl Iterator<Item = Column>) {
        let (front, feet) = (self.x + WIDTH * SUBPIXELS, self.y + HEIGHT * SUBPIXELS);
        let below = ground.filter(|it| it.left < front && it.right > self.x && it.top >= feet);
        let floor = below.map(|column| column.top).min().unwrap_or(i32::MAX);
        // The runner's feet stay within the view, so a block higher than the view is always a wall.
        self.dy = (self.dy + self.gravity()).max(-feet.max(0));
        let lands = feet + self.dy >= floor;
        if lands {
            self.y += floor - feet;
            self.dy = 0;
            self.air_jump_spent = false;
        } else {
            self.y += self.dy;
            if self.grounded {
                self.ledge_until = tick.saturating_add(GRACE_TICKS);
            }
        }
        self.grounded = lands;
        self.lifting &= self.dy < 0;
    }
}

/// Predicts a [`RunnerState`] from a scene.
pub(super) struct RunnerModel;

impl Model for RunnerModel {
    fn name(&self) -> &'static str {
        NAME
    }

    fn predict(&self, me: &mut Entity, camera: &mut Camera, world: &Scene, edges: &[KeyEdge]) {
        let Some(mut runner) = RunnerState::read(me, camera) else { return };
        for edge in edges {
            runner.key(world.tick, &edge.key, edge.down);
        }
        let ground = world.entities.iter().filter(|entity| entity.solid).map(|block| Column {
            left: block.x.at,
            right: block.x.at.saturating_add(block.w.saturating_mul(SUBPIXELS)),
            top: block.y.at,
        });
        runner.step(world.tick, ground);
        // The player may use the power-up before the scene that shows it taken has arrived.
        let mut on_offer =
            world.all(DOUBLE_JUMP).filter(|it| it.seat.is_none() || it.seat == me.seat);
        if on_offer.any(|power_up| runner.touches(power_up.rect())) {
            runner.double_until = world.tick.saturating_add(POWER_TICKS);
        }
        runner.write(me);
        *camera = runner.camera();
    }

    fn reads(&self, entity: &Entity) -> bool {
        entity.solid || entity.kind == DOUBLE_JUMP
    }
}
