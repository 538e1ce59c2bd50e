//! Performs the action `Seek`, which takes a player towards something by a way clear of spikes.

use labcade_shared::{
    Tick,
    movement::arena::{Avatar, BLOCK, CELL, Hull, Intent, Terrain},
};
use rand::Rng as _;

use crate::{
    arena::{
        gal::BoundArguments,
        map::Cell,
        routes::{Costs, MIN_TICKS, Manoeuvre, Routes, foothold},
    },
    play::Rng,
};

/// Up to this many ticks of chance are added to each manoeuvre's cost. Routes are measured from the
/// middles of cells, so without that a player who stands elsewhere could repeat a detour for ever.
const JITTER: u32 = 8;

/// What one `Seek` asks for.
#[derive(Clone, Copy)]
pub struct Errand {
    pub args: BoundArguments,
    /// The thing to go to. Without one, the player stays on the nearest foothold.
    pub target: Option<Hull>,
    pub jumps: bool,
}

/// The manoeuvre that a player is making.
#[derive(Clone, Copy)]
struct Plan {
    manoeuvre: Manoeuvre,
    since: Tick,
    until: Tick,
    /// The last tick on which it was followed.
    followed_at: Tick,
    args: BoundArguments,
    /// The ends of the speed effects that it was rehearsed with.
    speed_effects: (Tick, Tick),
}

#[derive(Default)]
pub struct Seeker {
    plan: Option<Plan>,
    costs: Option<Costs>,
}

impl Seeker {
    /// Returns this tick's movement.
    pub fn steer(
        &mut self,
        errand: Errand,
        avatar: Avatar,
        (terrain, routes): (Terrain<'_>, &Routes),
        tick: Tick,
        rng: &mut Rng,
    ) -> Intent {
        let speed_effects = (avatar.fast_until, avatar.slow_until);
        let is_valid = |plan: &Plan| {
            let is_unchanged = (plan.args, plan.speed_effects) == (errand.args, speed_effects);
            tick < plan.since + MIN_TICKS
                || (is_unchanged && tick < plan.until && tick <= plan.followed_at + 1)
        };
        let plan = self.plan.filter(is_valid).unwrap_or_else(|| {
            let (manoeuvre, ticks) = self.choose(errand, avatar, (terrain, routes), tick, rng);
            let (since, until, args) = (tick, tick + ticks, errand.args);
            Plan { manoeuvre, since, until, followed_at: tick, args, speed_effects }
        });
        self.plan = Some(Plan { followed_at: tick, ..plan });
        plan.manoeuvre.intent(tick - plan.since)
    }

    /// Returns the safe manoeuvre that leads soonest to the goal, and how long it lasts.
    fn choose(
        &mut self,
        errand: Errand,
        avatar: Avatar,
        (terrain, routes): (Terrain<'_>, &Routes),
        tick: Tick,
        rng: &mut Rng,
    ) -> (Manoeuvre, Tick) {
        let here = foothold(terrain, avatar.mass.hull);
        let goal = errand.target.map(|target| ground_under(terrain, target));
        let goal = goal.filter(|goal| Some(*goal) != here);
        let mut safe = Manoeuvre::all()
            .filter(|it| !errand.jumps || it.is_full_jump())
            .filter(|it| goal.is_none() || here.is_none() || *it != Manoeuvre::default())
            .filter_map(|it| Some((it, it.rehearse(avatar, terrain.grid, tick)?)));
        let best = match goal {
            None => safe.next(),
            Some(goal) => {
                self.costs.take_if(|costs| costs.goal != goal);
                let costs =
                    self.costs.get_or_insert_with(|| routes.costs_to(goal, terrain.grid.cols()));
                safe.min_by_key(|(it, landing)| {
                    it.cost(*landing) + costs.of(landing.cell) + rng.random_range(0..JITTER)
                })
            }
        };
        best.map_or_else(Default::default, |(manoeuvre, landing)| (manoeuvre, landing.ticks))
    }
}

/// Returns the foothold that a box would fall straight onto, or its own cell over a pit.
fn ground_under(terrain: Terrain<'_>, hull: Hull) -> Cell {
    let (x, y) = hull.centre();
    let (col, row) = (terrain.span().wrap(x) / CELL, y.div_euclid(CELL));
    let ground = (row..terrain.grid.rows()).find(|row| terrain.tile(col, row + 1) == BLOCK);
    foothold(terrain, hull).unwrap_or((col, ground.unwrap_or(row)))
}
