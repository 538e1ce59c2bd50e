//! The built-in player of a battle. It taps the keys that a person has, once for each cell.

use labcade_shared::{
    Seat, Tick,
    movement::demolition::{CELL, is_walkable},
    scene::Facing,
};
use rand::{Rng as _, SeedableRng};

use super::{bomber::Bomber, field::Field};
use crate::{
    demolition::{
        board::{FIRE_TICKS, blast_within},
        bot::{DistanceMap, RETREAT_TICKS, bomb_roll, own_seed},
        closing::Closing,
        forecast::Forecast,
        map::{BROKEN, Cell, DIRECTIONS, SOLID},
    },
    play::{Input, Rng},
};

/// A bot keeps this many ticks clear of fire, since its steps are not all equally long.
const MARGIN_TICKS: Tick = 3;
/// A bot overlooks one percent more bombs each time this many ticks of a round pass, or two good
/// bots would dodge each other until the walls closed.
const TICKS_PER_EXTRA_OVERSIGHT: Tick = 90;

#[derive(Clone, Copy)]
struct Skill {
    /// The percentage of rivals' bombs that the bot notices too late, at the start of a round.
    overlook_percent: u32,
    /// The percentage of its chances to light a bomb that the bot takes.
    bomb_percent: u32,
    /// The bot goes for items that are within this many steps.
    item_steps: u32,
}

const HUNTER: Skill = Skill { overlook_percent: 0, bomb_percent: 100, item_steps: 7 };
const ROOKIE: Skill = Skill { overlook_percent: 35, bomb_percent: 40, item_steps: 3 };

pub struct Bot {
    seat: Seat,
    skill: Skill,
    seed: u64,
    /// A bot has its own generator, so that it never changes which items drop.
    rng: Rng,
    /// The tick until which the bot has chosen to stand still.
    waits_until: Tick,
}

/// What a bot knows when it chooses a move.
struct Outlook<'a> {
    me: &'a Bomber,
    /// The field without the bombs that the bot has overlooked.
    field: Field,
    closing: &'a Closing,
    /// The ticks that one cell takes.
    pace: Tick,
    rivals: Vec<Cell>,
}

impl Bot {
    pub fn new(seat: Seat, name: &str, seed: u64) -> Self {
        let (skill, seed) = (if name == "rookie" { ROOKIE } else { HUNTER }, own_seed(seed, seat));
        Self { seat, skill, seed, rng: Rng::seed_from_u64(seed), waits_until: 0 }
    }

    /// Returns this tick's key edges.
    pub fn play(
        &mut self,
        field: &Field,
        bombers: &[Bomber],
        closing: &Closing,
        tick: Tick,
    ) -> Vec<Input> {
        let me = &bombers[usize::from(self.seat)];
        let rivals = bombers.iter().filter(|it| it.is_alive() && it.seat != self.seat);
        if tick < self.waits_until.max(me.armed_at) || me.walker.is_finishing_tap() {
            return Vec::new();
        }
        let pace = (CELL as Tick).div_ceil(me.walker.speed(tick).unsigned_abs());
        let mut outlook = Outlook {
            me,
            field: field.clone(),
            closing,
            pace,
            rivals: rivals.map(Bomber::cell).collect(),
        };
        let overlook = self.skill.overlook_percent + field.age / TICKS_PER_EXTRA_OVERSIGHT;
        outlook.field.bombs.retain(|bomb| {
            bomb.owner == self.seat
                || bomb.cell.steps_to(me.cell()) == 0
                || bomb_roll(self.seed, bomb.id, bomb.lit_at) >= overlook
        });
        let is_armed =
            me.has_bomb(field, tick) && self.rng.random_ratio(self.skill.bomb_percent, 100);
        let (bombs, step) = match me.is_alive() {
            true => self.fight(outlook, field, is_armed),
            false => self.ride(&outlook, is_armed),
        };
        if step.is_none() {
            self.waits_until = tick + pace;
        }
        let keys = bombs.then_some("bomb").into_iter().chain(step.map(Facing::name));
        keys.flat_map(|key| Input::tap(self.seat, key)).collect()
    }

    /// Chooses whether to light a bomb, and a step that can be survived.
    fn fight(
        &mut self,
        mut outlook: Outlook<'_>,
        real: &Field,
        is_armed: bool,
    ) -> (bool, Option<Facing>) {
        let here = outlook.me.cell();
        let goals = self.goals(&outlook);
        let neighbours = DIRECTIONS.map(|way| here.towards(way));
        let moves: Vec<_> =
            neighbours.into_iter().filter(|it| real.is_open(*it)).chain([here]).collect();

        let mut safe = Vec::new();
        if is_armed
            && outlook.wants_bomb(&goals)
            && outlook.field.light(self.seat, here, outlook.me.range)
        {
            safe = outlook.forecast(outlook.pace / 2).survivable(&moves);
            if safe.is_empty() {
                outlook.field.bombs.pop();
            }
        }
        let bombs = !safe.is_empty();
        for margin in [outlook.pace / 2, MARGIN_TICKS, 0] {
            if safe.is_empty() {
                safe = outlook.forecast(margin).survivable(&moves);
            }
        }
        let shelter = outlook.shelter();
        let best = safe
            .into_iter()
            .min_by_key(|it| (shelter.cost(*it), goals.cost(*it), self.rng.random::<u8>()));
        (bombs, DIRECTIONS.into_iter().find(|way| Some(here.towards(*way)) == best))
    }

    /// Returns the distances to the middle once the walls close in, or else to an item nearby, or
    /// else to the rivals.
    fn goals(&self, Outlook { me, field, closing, rivals, .. }: &Outlook<'_>) -> DistanceMap {
        if let Some(refuge) = closing.refuge(field.age + RETREAT_TICKS) {
            return DistanceMap::to(&field.grid, &refuge);
        }
        let items: Vec<_> = field.items.iter().map(|item| item.cell).collect();
        Some(DistanceMap::to(&field.grid, &items))
            .filter(|items| items.cost(me.cell()) <= self.skill.item_steps)
            .unwrap_or_else(|| DistanceMap::to(&field.grid, rivals))
    }

    /// Moves a rider's aim towards a rival, and throws when it is near one.
    fn ride(
        &mut self,
        Outlook { me, field, rivals, .. }: &Outlook<'_>,
        is_armed: bool,
    ) -> (bool, Option<Facing>) {
        let nearest = |cell: Cell| rivals.iter().map(|rival| rival.steps_to(cell)).min();
        let miss = field.landing(me.cell()).and_then(nearest);
        let ways = DIRECTIONS.into_iter().map(|way| (Some(way), me.cell().towards(way)));
        let ways = ways.filter(|(_, cell)| is_walkable(&field.grid, (*cell).into(), true));
        let best = ways
            .chain([(None, me.cell())])
            .min_by_key(|(_, cell)| (nearest(*cell), self.rng.random::<u8>()));
        (is_armed && miss.is_some_and(|miss| miss <= 3), best.and_then(|(way, _)| way))
    }
}

impl Outlook<'_> {
    /// Returns true if a bomb here would threaten a rival or open the way, and burn no item.
    fn wants_bomb(&self, goals: &DistanceMap) -> bool {
        let (here, field) = (self.me.cell(), &self.field);
        let blast = blast_within(&field.grid, here, self.me.range.into());
        let reaches = |cell: Cell| blast.iter().any(|(burnt, _)| *burnt == cell);
        if self.rivals.iter().any(|rival| reaches(*rival) || rival.steps_to(here) <= 2) {
            return true;
        }
        let is_brick = |cell: Cell| field.grid.get(cell.col, cell.row) == Some(BROKEN);
        let next =
            DIRECTIONS.map(|way| here.towards(way)).into_iter().min_by_key(|it| goals.cost(*it));
        let bricks = blast.iter().filter(|(cell, _)| is_brick(*cell)).count();
        (next.is_some_and(is_brick) || bricks >= 2)
            && !field.items.iter().any(|it| reaches(it.cell))
    }

    /// Forecasts the cells that are safe, with fire taken to start `margin` ticks early.
    fn forecast(&self, margin: Tick) -> Forecast {
        let field = &self.field;
        // A step reaches its cell when it is half done.
        let mut forecast = Forecast::calm(&field.grid, field.age + self.pace / 2, self.pace);
        let after = FIRE_TICKS + margin.min(MARGIN_TICKS);
        for flame in &field.flames {
            forecast.forbid(flame.cell, 0, flame.exploded_at + after);
        }
        for (age, blast) in field.coming_blasts() {
            for (cell, direction) in blast {
                // No one can walk through the bomb itself.
                let from = direction.map_or(0, |_| age.saturating_sub(margin));
                forecast.forbid(cell, from, age + after);
            }
        }
        forecast.forbid_walls(&self.closing.walls, margin);
        forecast
    }

    /// Returns the distances to the floor that no lit bomb will reach.
    fn shelter(&self) -> DistanceMap {
        let field = &self.field;
        let mut grid = field.grid.clone();
        let cells = (0..grid.rows())
            .flat_map(|row| (0..field.grid.cols()).map(move |col| Cell { row, col }));
        let (mut calm, closed): (Vec<_>, Vec<_>) = cells.partition(|cell| field.is_open(*cell));
        closed.iter().for_each(|cell| grid.set(cell.col, cell.row, SOLID));
        for (_, blast) in field.coming_blasts() {
            calm.retain(|cell| blast.iter().all(|(burnt, _)| burnt != cell));
        }
        DistanceMap::to(&grid, &calm)
    }
}
