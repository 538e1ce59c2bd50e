//! Generates levels from a seed.
//!
//! No search runs here, since this is called between two ticks. A level can always be finished,
//! because each obstacle is well within one jump and comes after a run-up long enough to land on.
//! Widths are measured in ticks of running, so this holds at every speed.

use labcade_shared::Name;
use rand::Rng as _;

use super::{
    level::{Block, Difficulty, Level, USUAL_HEIGHT},
    thing::{Kind, Placement, REACH_LEFT},
};
use crate::play::Rng;

const OBSTACLES: u32 = 20;
/// The pixels of clear ground at the start, which keep the first obstacle out of view. The end has
/// half as many.
const CLEAR_GROUND: i32 = 704;
/// Widths and heights are multiples of this many pixels, which suits the art.
const GRID: i32 = 16;
/// The ground's greatest height, which keeps a jump under the HUD.
const HIGHEST: i32 = 160;
const LOWEST: i32 = 48;
/// The ticks of run-up before an obstacle: the most, used at first, and the least, which is longer
/// than a jump.
const RUN_UP: (i32, i32) = (76, 46);
/// The height of the runner's middle at a quarter and at half of the way through a held jump.
const ARC: (i32, i32) = (84, 108);

/// Generates a level. `stretch` counts the levels before this one, and later levels leave less time
/// between obstacles.
pub fn level(
    rng: &mut Rng,
    difficulty: Difficulty,
    name: Name,
    theme: &'static str,
    stretch: u32,
) -> Level {
    let mut builder = Builder {
        rng,
        speed: difficulty.speed,
        run_up: (RUN_UP.0 - 6 * stretch.min(10).cast_signed()).max(RUN_UP.1),
        blocks: Vec::new(),
        things: Vec::new(),
        x: 0,
        height: USUAL_HEIGHT,
    };
    builder.ground(CLEAR_GROUND);
    for coin in 1..=3 {
        builder.put(Kind::Coin, CLEAR_GROUND - 40 * coin - 120, 8);
    }
    for count in 1..=OBSTACLES {
        builder.obstacle();
        builder.add_run_up(count % 7 == 0);
    }
    // Every level ends at the usual height, so that the stretches of an endless run join up.
    while builder.height != USUAL_HEIGHT {
        builder.height = USUAL_HEIGHT.max(builder.height - 48);
        builder.ground(builder.pixels_in(RUN_UP.1));
    }
    builder.ground(CLEAR_GROUND / 2);
    Level::new(name, theme, &builder.blocks, &builder.things)
}

struct Builder<'a> {
    rng: &'a mut Rng,
    speed: i32,
    run_up: i32,
    blocks: Vec<Block>,
    things: Vec<Placement>,
    /// The x at which the blocks so far end.
    x: i32,
    height: i32,
}

impl Builder<'_> {
    fn obstacle(&mut self) {
        match self.rng.random_range(0..12_u32) {
            0 | 1 => self.pit(),
            2 => self.islands(),
            3 | 4 => self.step(),
            5 => self.wall(),
            6 | 7 => self.spikes(),
            8 => self.enemy(Kind::Walker),
            9 | 10 => self.enemy(Kind::Hopper),
            _ => {
                self.ground(REACH_LEFT);
                self.enemy(Kind::Chaser);
            }
        }
    }

    fn add_run_up(&mut self, with_power_up: bool) {
        let ticks = self.run_up + self.rng.random_range(0..20);
        let width = self.pixels_in(ticks);
        if with_power_up {
            let kind = if self.rng.random() { Kind::DoubleJump } else { Kind::Invincible };
            self.put(kind, self.x + width / 2, 48);
        }
        self.ground(width);
    }

    fn pit(&mut self) {
        let ticks = self.rng.random_range(22..=32);
        let width = self.pixels_in(ticks);
        self.treasure(self.x + width / 2);
        self.add(Block { width, height: 0 });
    }

    fn islands(&mut self) {
        for _ in 0..self.rng.random_range(1..=2) {
            self.add(Block { width: self.pixels_in(24), height: 0 });
            let width = self.pixels_in(40);
            self.put(Kind::Coin, self.x + width / 2 - 12, 8);
            self.ground(width);
        }
        self.pit();
    }

    fn step(&mut self) {
        let rise = GRID * self.rng.random_range(2..=4);
        if self.height + rise <= HIGHEST {
            self.height += rise;
            self.put(Kind::Coin, self.x + 24, 16);
        } else {
            self.height = LOWEST.max(self.height - rise - 32);
            // Falling to the lower ground takes time, so the run-up is longer.
            self.ground(self.pixels_in(16));
        }
    }

    fn wall(&mut self) {
        self.put(Kind::Gem, self.x + 20, 40);
        self.add(Block { width: 64, height: self.height + 48 });
        self.ground(self.pixels_in(16));
    }

    fn spikes(&mut self) {
        let count = self.rng.random_range(1..=self.speed / 2);
        self.treasure(self.x + 16 * count);
        for _ in 0..count {
            self.put(Kind::Spikes, self.x + 2, 0);
            self.ground(32);
        }
    }

    fn enemy(&mut self, kind: Kind) {
        let airborne = kind == Kind::Hopper && self.rng.random();
        self.things.push(Placement { kind, x: self.x, lift: 0, airborne });
        match kind {
            // The treasure shows the way past.
            Kind::Hopper if airborne => self.put(Kind::Coin, self.x - 48, 8),
            Kind::Chaser => {}
            _ => self.treasure(self.x + 12),
        }
        self.ground(32);
    }

    /// Places treasure along a held jump whose top is at `middle`. Call this before the ground
    /// there is added.
    fn treasure(&mut self, middle: i32) {
        let top = if self.rng.random_range(0..6) == 0 { Kind::Gem } else { Kind::Coin };
        let apart = 10 * self.speed;
        for (kind, dx, rise) in
            [(Kind::Coin, -apart, ARC.0), (top, 0, ARC.1), (Kind::Coin, apart, ARC.0)]
        {
            self.put(kind, middle + dx - 12, rise);
        }
    }

    /// Returns how many pixels are run in this many ticks.
    fn pixels_in(&self, ticks: i32) -> i32 {
        ticks * self.speed / GRID * GRID
    }

    fn put(&mut self, kind: Kind, x: i32, lift: i32) {
        self.things.push(Placement { kind, x, lift, airborne: false });
    }

    fn ground(&mut self, width: i32) {
        self.add(Block { width, height: self.height });
    }

    fn add(&mut self, block: Block) {
        if block.height == 0 {
            // Over a pit, a thing's lift counts from the bottom of the view.
            let pit = self.x..self.x + block.width;
            let above = self.things.iter_mut().filter(|thing| pit.contains(&thing.x));
            above.for_each(|thing| thing.lift += self.height);
        }
        self.x += block.width;
        match self.blocks.last_mut() {
            Some(last) if last.height == block.height => last.width += block.width,
            _ => self.blocks.push(block),
        }
    }
}
