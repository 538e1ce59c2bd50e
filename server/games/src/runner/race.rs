//! Plays a match, in which one to eight racers take each level together.

use std::{cmp::Reverse, sync::Arc};

use labcade_shared::{
    Seat, TICKS_PER_SECOND, Tick,
    movement::runner::PLACE,
    scene::{Event, Phase, Scene, Stage},
};
use rand::Rng as _;

use super::{
    draw, generate, hud,
    level::{Difficulty, Level, THEMES},
    racer::{Racer, Status},
};
use crate::{
    game::Match,
    play::{Action, Input, Rng},
};

/// How long a level's score shows before the next level.
const BETWEEN_LEVELS_TICKS: Tick = 5 * TICKS_PER_SECOND / 2;
/// An endless run's last, unfinished stretch earns one point for this many pixels.
const PIXELS_PER_POINT: i32 = 8;

/// Where the levels come from.
pub enum Course {
    Campaign(Arc<[Arc<Level>]>),
    Random(Rng),
    Endless(Rng),
}

impl Course {
    fn has_level(&self, index: u32) -> bool {
        match self {
            Self::Campaign(levels) => (index as usize) < levels.len(),
            Self::Random(_) => index == 0,
            Self::Endless(_) => true,
        }
    }

    /// Returns the level with this index. Each stretch of an endless run starts again from x = 0,
    /// so no position ever overflows.
    fn level(&mut self, index: u32, difficulty: Difficulty) -> Option<Arc<Level>> {
        let (rng, name, theme) = match self {
            Self::Campaign(levels) => return levels.get(index as usize).cloned(),
            Self::Random(rng) => {
                let theme = rng.random_range(0..THEMES.len() as u32);
                (rng, "Uncharted".into(), theme)
            }
            Self::Endless(rng) => (rng, format!("Stretch {}", index + 1).into(), index),
        };
        let theme = THEMES[theme as usize % THEMES.len()];
        Some(Arc::new(generate::level(rng, difficulty, name, theme, index)))
    }
}

pub struct Race {
    course: Course,
    pub difficulty: Difficulty,
    pub level: Arc<Level>,
    pub level_index: u32,
    pub stage: Arc<Stage>,
    pub racers: Vec<Racer>,
    pub phase: Phase,
    /// Between levels, the tick on which the next one starts.
    pub next_level_at: Option<Tick>,
}

impl Race {
    pub fn new(mut course: Course, difficulty: Difficulty, seats: Seat) -> Option<Self> {
        let level = course.level(0, difficulty)?;
        let is_endless = matches!(course, Course::Endless(_));
        let mut race = Self {
            course,
            difficulty,
            stage: Arc::new(hud::stage(&level, seats, is_endless)),
            racers: (0..seats).map(|seat| Racer::new(seat, level.start(difficulty))).collect(),
            level,
            level_index: 0,
            phase: Phase::Playing,
            next_level_at: None,
        };
        race.remove_finish_if_nonstop();
        Some(race)
    }

    pub fn is_endless(&self) -> bool {
        matches!(self.course, Course::Endless(_))
    }

    /// Returns the only racer, if there is just one.
    pub fn solo(&self) -> Option<&Racer> {
        if let [racer] = &self.racers[..] { Some(racer) } else { None }
    }

    /// Lists the racers, best first.
    pub fn ranking(&self) -> Vec<&Racer> {
        let mut racers: Vec<_> = self.racers.iter().collect();
        racers.sort_by_key(|racer| Reverse(standing(racer)));
        racers
    }

    /// Returns the seat that is ahead of all others, unless there is a tie.
    pub fn leader(&self) -> Option<Seat> {
        let ranking = self.ranking();
        let first = ranking.first()?;
        let tied = ranking.get(1).is_some_and(|second| standing(second) == standing(first));
        (!tied).then_some(first.seat)
    }

    /// Returns true for one racer in an endless run, who has nobody to wait for between stretches.
    fn is_nonstop(&self) -> bool {
        self.is_endless() && self.solo().is_some()
    }

    fn remove_finish_if_nonstop(&mut self) {
        if self.is_nonstop() {
            self.racers.iter_mut().for_each(|racer| racer.mover.finish = i32::MAX);
        }
    }

    fn next_level(&mut self) {
        self.next_level_at = None;
        let Some(level) = self.course.level(self.level_index + 1, self.difficulty) else { return };
        let start = (!self.is_nonstop()).then(|| level.start(self.difficulty));
        for racer in self.racers.iter_mut().filter(|racer| racer.status != Status::Out) {
            racer.start_next_level(start);
        }
        self.level_index += 1;
        self.stage = Arc::new(hud::stage(&level, self.racers.len() as Seat, self.is_endless()));
        self.level = level;
    }

    fn end(&mut self, solo_phase: Phase) {
        if self.is_endless() {
            for racer in &mut self.racers {
                racer.award(((racer.furthest - PLACE).max(0) / PIXELS_PER_POINT).into());
            }
        }
        self.phase = if self.solo().is_some() { solo_phase } else { Phase::Ended };
    }
}

/// Returns a key that is greater for a better racer: one who got further, then one who was quicker,
/// then one with a higher score.
fn standing(racer: &Racer) -> impl Ord + use<> {
    (racer.levels_finished, racer.furthest, Reverse(racer.race_ticks), racer.score())
}

impl Match for Race {
    fn step(&mut self, tick: Tick, inputs: &[Input], events: &mut Vec<Event>) {
        for input in inputs {
            if let Action::Key { key, down } = &input.action
                && let Some(racer) = self.racers.get_mut(usize::from(input.seat))
            {
                racer.mover.key(tick, key, *down);
            }
        }
        for racer in &mut self.racers {
            racer.step(&self.level, self.difficulty, tick, events);
        }
        if self.racers.iter().all(|racer| racer.status == Status::Out) {
            self.end(Phase::Lost);
        } else if self.racers.iter().all(|racer| racer.status != Status::Running) {
            if !self.course.has_level(self.level_index + 1) {
                self.end(Phase::Won);
            } else if self.is_nonstop()
                || tick >= *self.next_level_at.get_or_insert(tick + BETWEEN_LEVELS_TICKS)
            {
                self.next_level();
            }
        }
        self.remove_finish_if_nonstop();
    }

    fn draw(&self, scene: &mut Scene) {
        draw::world(self, scene);
        hud::values(self, scene);
    }

    fn score(&self, seat: Seat) -> i64 {
        self.racers.get(usize::from(seat)).map_or(0, Racer::score)
    }

    fn call_time(&mut self) {
        self.end(Phase::Lost);
    }
}
