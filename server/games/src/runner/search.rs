//! A depth-first search for a way through one level, by the rules' own steps and without `fast`.
//!
//! A way that it finds is a proof. To say that there is none in bounded time, it treats nearly
//! equal states as one and does not back up for ever; the constants below say by how much.

use std::collections::BTreeMap;

use labcade_shared::{
    Tick,
    movement::runner::{Mover, PLACE, POWER_TICKS, VIEW_WIDTH, WIDTH},
    scene::SUBPIXELS,
};

use super::{
    level::{Difficulty, Level},
    thing::Kind,
};

/// Letting go is tried on every so many ticks of a rise: arcs about 8 px apart in height.
const RELEASE_EVERY: u8 = 4;
/// Pixels before a dead end within which other choices are tried: five jumps' length or more.
const HINDSIGHT: i32 = 2 * VIEW_WIDTH;
/// A pose is tried again if reached this many sub-pixels nearer to the runner's place.
const LAG_GRAIN: i32 = 16 * SUBPIXELS;
/// It is also tried again with this many more ticks of a power-up left.
const POWER_GRAIN: u16 = 30;
/// Second jumps from every point of every first are too many, so those whose heights are within
/// this many sub-pixels count as one.
const AIR_JUMP_GRAIN: i32 = 8 * SUBPIXELS;
/// States spent on finding just where a level stops, once it is known to stop somewhere.
const PLACING_STATES: u32 = 300_000;
const POWER_UPS: [Kind; 2] = [Kind::DoubleJump, Kind::Invincible];

/// What the runner may resort to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    /// No power-up, and no push from a wall. It is quicker to search and better to watch.
    Clean,
    /// All that the rules allow.
    Any,
    /// More than they allow: each power-up is his wherever it could last. Which ones he took and
    /// when no longer matters, so there are far fewer states, and only a dead end proves anything.
    Gifted,
}

/// What is done with `jump` on one tick.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Move {
    Wait,
    /// A new press, after letting go if need be.
    Press,
    Release,
    /// A press that is let go within the tick.
    Tap,
}

impl Move {
    const ALL: [Self; 4] = [Self::Wait, Self::Press, Self::Release, Self::Tap];

    /// Its key edges: true for down.
    pub fn edges(self, held: bool) -> &'static [bool] {
        let edges: &[bool] = match self {
            Self::Wait => return &[],
            Self::Press => &[false, true],
            Self::Release => &[false],
            Self::Tap => &[false, true, false],
        };
        if held { edges } else { &edges[1..] }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// A move for each tick up to the finish.
    Finished(Vec<Move>),
    /// No way leads past this x.
    Stuck(i32),
    /// The budget ran out, having got to this x.
    Unknown(i32),
}

/// Tries the clean way first, then any. Each state tried is taken from `budget`.
pub fn find_way(level: &Level, difficulty: Difficulty, budget: &mut u32) -> Verdict {
    match search(level, difficulty, Style::Clean, budget) {
        Verdict::Stuck(_) => {}
        verdict => return verdict,
    }
    if level.things.iter().any(|thing| thing.kind.is_power_up())
        && let Verdict::Stuck(bound) = search(level, difficulty, Style::Gifted, budget)
    {
        let mut left = PLACING_STATES.min(*budget);
        *budget -= left;
        let verdict = search(level, difficulty, Style::Any, &mut left);
        *budget += left;
        return if let Verdict::Unknown(_) = verdict { Verdict::Stuck(bound) } else { verdict };
    }
    search(level, difficulty, Style::Any, budget)
}

pub fn search(level: &Level, difficulty: Difficulty, style: Style, budget: &mut u32) -> Verdict {
    let start = State { mover: level.start(difficulty), ..State::default() };
    let mut path = vec![Fork::at(start)];
    let mut seen = Seen::default();
    let gifts = Gifts::new(level, difficulty);
    let mut furthest = start.mover.rect().x;
    loop {
        let tick = path.len() as Tick;
        let Some(Fork { state, tried }) = path.last_mut() else { return Verdict::Stuck(furthest) };
        let Some(&choice) = Move::ALL.get(usize::from(*tried)) else {
            if !may_matter(state.mover.rect().x, furthest, level, difficulty, style) {
                return Verdict::Stuck(furthest);
            }
            path.pop();
            continue;
        };
        *tried += 1;
        if !state.allows(choice, tick) {
            continue;
        }
        let Some(left) = budget.checked_sub(1) else { return Verdict::Unknown(furthest) };
        *budget = left;
        let Some(next) = state.after(choice, tick, level, style, &gifts) else { continue };
        furthest = furthest.max(next.mover.rect().x);
        if level.is_finished_by(&next.mover) {
            return Verdict::Finished(path.iter().map(Fork::chosen).collect());
        }
        if seen.is_new(tick, &next) {
            path.push(Fork::at(next));
        }
    }
}

/// Whether a choice at `x` is near a dead end, or near a power-up that would last until there.
fn may_matter(x: i32, dead_end: i32, level: &Level, difficulty: Difficulty, style: Style) -> bool {
    let lasts = POWER_TICKS.cast_signed() * difficulty.speed;
    let leads_to_power_up = || {
        let mut things = level.things_near(dead_end - lasts..x + HINDSIGHT);
        things.any(|(_, thing)| thing.kind.is_power_up())
    };
    x + HINDSIGHT > dead_end || (style == Style::Any && leads_to_power_up())
}

/// Where each of [`POWER_UPS`] could be in force.
struct Gifts {
    /// Their left edges, in order.
    places: [Vec<i32>; 2],
    /// Pixels past its left edge at which one must have worn off, even if he regained his place.
    reach: i32,
}

impl Gifts {
    fn new(level: &Level, difficulty: Difficulty) -> Self {
        let places = POWER_UPS.map(|kind| {
            level.things.iter().filter(|it| it.kind == kind).map(|it| it.home.x).collect()
        });
        let lasts = POWER_TICKS.cast_signed() * difficulty.speed;
        Self { places, reach: Kind::DoubleJump.size().0 + lasts + PLACE + WIDTH }
    }

    fn at(&self, x: i32) -> [bool; 2] {
        self.places.each_ref().map(|places| {
            let met = &places[..places.partition_point(|&place| place < x + WIDTH)];
            met.last().is_some_and(|place| x < place + self.reach)
        })
    }
}

/// A state on the way so far.
struct Fork {
    state: State,
    /// How many of its moves have been tried.
    tried: u8,
}

impl Fork {
    fn at(state: State) -> Self {
        Self { state, tried: 0 }
    }

    fn chosen(&self) -> Move {
        Move::ALL[usize::from(self.tried.saturating_sub(1))]
    }
}

#[derive(Clone, Copy, Default)]
struct State {
    mover: Mover,
    invincible_until: Tick,
    /// Things before these indices no longer grant a double jump, and invincibility.
    spent: [usize; 2],
    ticks_lifted: u8,
}

impl State {
    fn allows(&self, choice: Move, tick: Tick) -> bool {
        match choice {
            Move::Wait => true,
            Move::Press | Move::Tap => self.mover.can_jump(tick),
            Move::Release => self.mover.lifting && self.ticks_lifted.is_multiple_of(RELEASE_EVERY),
        }
    }

    /// The next state, unless the move costs a life or breaks the style.
    fn after(
        mut self,
        choice: Move,
        tick: Tick,
        level: &Level,
        style: Style,
        gifts: &Gifts,
    ) -> Option<Self> {
        for &down in choice.edges(self.mover.jump_held) {
            self.mover.key(tick, "jump", down);
        }
        let jumped = level.step(&mut self.mover, tick).is_some();
        self.ticks_lifted = if jumped { 1 } else { self.ticks_lifted.saturating_add(1) };
        match style {
            Style::Clean if self.mover.lag() > 0 => return None,
            Style::Clean => {}
            Style::Any => self.take_power_ups(tick, level),
            Style::Gifted => {
                let until = |has| if has { tick + POWER_TICKS } else { 0 };
                [self.mover.double_until, self.invincible_until] =
                    gifts.at(self.mover.rect().x).map(until);
            }
        }
        level.death(&self.mover, tick < self.invincible_until).is_none().then_some(self)
    }

    fn take_power_ups(&mut self, tick: Tick, level: &Level) {
        let mover = self.mover;
        for (index, kind) in level.touched(&mover) {
            let (spent, until) = match kind {
                Kind::DoubleJump => (&mut self.spent[0], &mut self.mover.double_until),
                Kind::Invincible => (&mut self.spent[1], &mut self.invincible_until),
                _ => continue,
            };
            if index >= *spent {
                (*spent, *until) = (index + 1, tick + POWER_TICKS);
            }
        }
    }
}

/// What decides where a runner can go next: x, y, dy, ticks of ledge left, and three flags.
type Pose = (i32, i32, i32, u8, [bool; 3]);

/// The poses reached, each with its margins, of which more is better: nearness to the runner's
/// place, and the time left of each power-up.
#[derive(Default)]
struct Seen(BTreeMap<Pose, [i16; 3]>);

impl Seen {
    /// Notes a state, unless its pose was already reached with margins at least as good.
    fn is_new(&mut self, tick: Tick, state: &State) -> bool {
        let Mover { x, mut y, mut dy, grounded, lifting, air_jump_spent, .. } = state.mover;
        if air_jump_spent {
            (y, dy) = (y / AIR_JUMP_GRAIN, dy / SUBPIXELS);
        }
        let left = |until: Tick| until.saturating_sub(tick) as i16;
        let ledge = if grounded { 0 } else { left(state.mover.ledge_until) as u8 };
        let pose = (x, y, dy, ledge, [grounded, lifting, air_jump_spent]);
        let nearness = -(state.mover.lag() / LAG_GRAIN) as i16;
        let power = |until| left(until).unsigned_abs().div_ceil(POWER_GRAIN).cast_signed();
        let margins = [nearness, power(state.mover.double_until), power(state.invincible_until)];
        let best = self.0.entry(pose).or_insert([i16::MIN; 3]);
        let is_new = margins.iter().zip(&*best).any(|(new, known)| new > known);
        if is_new {
            *best = margins;
        }
        is_new
    }
}
