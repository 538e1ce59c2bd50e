//! A depth-first search for a route through one level. It uses the real rules, and never holds
//! `fast`.
//!
//! A route that it finds is a proof. To conclude in bounded time that there is none, it treats
//! nearly equal states as one, and it backtracks only a limited distance. The constants below say
//! by how much.

use std::collections::BTreeMap;

use labcade_shared::{
    Tick,
    movement::runner::{PLACE, POWER_TICKS, RunnerState, VIEW_WIDTH, WIDTH},
    scene::SUBPIXELS,
};

use super::{
    level::{Difficulty, Level},
    thing::Kind,
};

/// Releasing `jump` is tried once in this many ticks of a rise, which gives arcs about 8 pixels
/// apart in height.
const RELEASE_EVERY: u8 = 4;
/// How many pixels before a dead end other choices are tried. That is the length of five jumps or
/// more.
const BACKTRACK_PIXELS: i32 = 2 * VIEW_WIDTH;
/// A pose is tried again if it is reached this many sub-pixels nearer to the runner's usual place
/// on the screen.
const LAG_STEP: i32 = 16 * SUBPIXELS;
/// A pose is also tried again if it is reached with this many more ticks of a power-up left.
const POWER_STEP: u16 = 30;
/// There are too many second jumps from every point of every first, so those whose heights are
/// within this many sub-pixels count as one.
const AIR_JUMP_STEP: i32 = 8 * SUBPIXELS;
/// The most states spent on finding just where a level is blocked, once it is known to be blocked
/// somewhere.
const LOCATING_STATES: u32 = 300_000;
const POWER_UPS: [Kind; 2] = [Kind::DoubleJump, Kind::Invincible];

/// What a search lets the runner use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SearchMode {
    /// The runner uses no power-up and is never pushed by a wall. This is quicker to search and
    /// better to watch.
    Clean,
    /// The runner may do all that the rules allow.
    Any,
    /// The runner has each power-up wherever it could possibly last, which is more than the rules
    /// allow. There are far fewer states, since it does not matter which were taken or when. Only a
    /// dead end proves anything.
    Relaxed,
}

/// What is done with `jump` on one tick.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Move {
    Wait,
    /// A new press, after a release if the key is held.
    Press,
    Release,
    /// A press that is released within the tick.
    Tap,
}

impl Move {
    const ALL: [Self; 4] = [Self::Wait, Self::Press, Self::Release, Self::Tap];

    /// Returns the move's key edges, where true is down.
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
    /// The level can be finished with these moves, one for each tick.
    Finished(Vec<Move>),
    /// No route leads past this x.
    Stuck(i32),
    /// The budget ran out when the search had got to this x.
    Unknown(i32),
}

/// Searches for a clean route first, and then for any. Each state that is tried is charged to
/// `budget`.
pub fn find_route(level: &Level, difficulty: Difficulty, budget: &mut u32) -> Verdict {
    match search(level, difficulty, SearchMode::Clean, budget) {
        Verdict::Stuck(_) => {}
        verdict => return verdict,
    }
    if level.things.iter().any(|thing| thing.kind.is_power_up())
        && let Verdict::Stuck(bound) = search(level, difficulty, SearchMode::Relaxed, budget)
    {
        let mut left = LOCATING_STATES.min(*budget);
        *budget -= left;
        let verdict = search(level, difficulty, SearchMode::Any, &mut left);
        *budget += left;
        return if let Verdict::Unknown(_) = verdict { Verdict::Stuck(bound) } else { verdict };
    }
    search(level, difficulty, SearchMode::Any, budget)
}

pub fn search(
    level: &Level,
    difficulty: Difficulty,
    mode: SearchMode,
    budget: &mut u32,
) -> Verdict {
    let start = State { mover: level.start(difficulty), ..State::default() };
    let mut path = vec![Node::at(start)];
    let mut seen = Seen::default();
    let power_up_ranges = PowerUpRanges::new(level, difficulty);
    let mut furthest = start.mover.rect().x;
    loop {
        let tick = path.len() as Tick;
        let Some(Node { state, tried }) = path.last_mut() else { return Verdict::Stuck(furthest) };
        let Some(&choice) = Move::ALL.get(usize::from(*tried)) else {
            if !may_matter(state.mover.rect().x, furthest, level, difficulty, mode) {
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
        let Some(next) = state.after(choice, tick, level, mode, &power_up_ranges) else { continue };
        furthest = furthest.max(next.mover.rect().x);
        if level.is_finished_by(&next.mover) {
            return Verdict::Finished(path.iter().map(Node::chosen).collect());
        }
        if seen.insert_if_new(tick, &next) {
            path.push(Node::at(next));
        }
    }
}

/// Returns true if a choice at `x` is near a dead end, or near a power-up that would last until
/// there.
fn may_matter(
    x: i32,
    dead_end: i32,
    level: &Level,
    difficulty: Difficulty,
    mode: SearchMode,
) -> bool {
    let lasts = POWER_TICKS.cast_signed() * difficulty.speed;
    let leads_to_power_up = || {
        let mut things = level.things_near(dead_end - lasts..x + BACKTRACK_PIXELS);
        things.any(|(_, thing)| thing.kind.is_power_up())
    };
    x + BACKTRACK_PIXELS > dead_end || (mode == SearchMode::Any && leads_to_power_up())
}

/// Where each of [`POWER_UPS`] could be in effect.
struct PowerUpRanges {
    /// The left edges of the power-ups of each kind, in order.
    places: [Vec<i32>; 2],
    /// How many pixels past its left edge a power-up must have worn off, even for a runner who was
    /// catching up with the scroll.
    reach: i32,
}

impl PowerUpRanges {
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

/// A state on the current route.
struct Node {
    state: State,
    /// How many moves have been tried from the state.
    tried: u8,
}

impl Node {
    fn at(state: State) -> Self {
        Self { state, tried: 0 }
    }

    fn chosen(&self) -> Move {
        Move::ALL[usize::from(self.tried.saturating_sub(1))]
    }
}

#[derive(Clone, Copy, Default)]
struct State {
    mover: RunnerState,
    invincible_until: Tick,
    /// For the double jump and for invincibility, the index of the first thing that can still grant
    /// it.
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

    /// Returns the next state, unless the move costs a life or is not allowed in this search.
    fn after(
        mut self,
        choice: Move,
        tick: Tick,
        level: &Level,
        mode: SearchMode,
        power_up_ranges: &PowerUpRanges,
    ) -> Option<Self> {
        for &down in choice.edges(self.mover.jump_held) {
            self.mover.key(tick, "jump", down);
        }
        let jumped = level.step(&mut self.mover, tick).is_some();
        self.ticks_lifted = if jumped { 1 } else { self.ticks_lifted.saturating_add(1) };
        match mode {
            SearchMode::Clean if self.mover.lag() > 0 => return None,
            SearchMode::Clean => {}
            SearchMode::Any => self.take_power_ups(tick, level),
            SearchMode::Relaxed => {
                let until = |has| if has { tick + POWER_TICKS } else { 0 };
                [self.mover.double_until, self.invincible_until] =
                    power_up_ranges.at(self.mover.rect().x).map(until);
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

/// What decides where a runner can go next: x, y, dy, the ticks left to jump after a ledge, and
/// three flags.
type Pose = (i32, i32, i32, u8, [bool; 3]);

/// The poses reached, each with its best margins. The margins are the nearness to the runner's
/// usual place and the time left of each power-up, and more is better.
#[derive(Default)]
struct Seen(BTreeMap<Pose, [i16; 3]>);

impl Seen {
    /// Records a state and returns true, unless its pose was already reached with margins at least
    /// as good.
    fn insert_if_new(&mut self, tick: Tick, state: &State) -> bool {
        let RunnerState { x, mut y, mut dy, grounded, lifting, air_jump_spent, .. } = state.mover;
        if air_jump_spent {
            (y, dy) = (y / AIR_JUMP_STEP, dy / SUBPIXELS);
        }
        let left = |until: Tick| until.saturating_sub(tick) as i16;
        let ledge = if grounded { 0 } else { left(state.mover.ledge_until) as u8 };
        let pose = (x, y, dy, ledge, [grounded, lifting, air_jump_spent]);
        let nearness = -(state.mover.lag() / LAG_STEP) as i16;
        let power = |until| left(until).unsigned_abs().div_ceil(POWER_STEP).cast_signed();
        let margins = [nearness, power(state.mover.double_until), power(state.invincible_until)];
        let best = self.0.entry(pose).or_insert([i16::MIN; 3]);
        let is_new = margins.iter().zip(&*best).any(|(new, known)| new > known);
        if is_new {
            *best = margins;
        }
        is_new
    }
}
