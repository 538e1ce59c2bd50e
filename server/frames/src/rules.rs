//! Plays a program's match, by applying each of its frames to what the earlier ones left.

use std::{mem, sync::Arc};

use labcade_game_api::{
    game::Match,
    play::{Input, StepError},
};
use labcade_shared::{
    Seat, Tick,
    program::score_name,
    scene::{Banner, Camera, Event, Grid, Log, Phase, Scene, Stage, Value},
};

use crate::{
    Frame, FrameSource, GameLine,
    assets::AssetList,
    entities::EntityTracker,
    frame::{Changes, View},
    hud::HudTracker,
    layout::{Layout, World},
    motion::Track,
};

/// The side of a grid's cell, until the program gives one.
const DEFAULT_CELL: u16 = 16;

pub struct ProgramMatch {
    source: Box<dyn FrameSource>,
    game: Arc<GameLine>,
    seats: Seat,
    world: World,
    stage: Arc<Stage>,
    assets: AssetList,
    /// The cell's side that the program gave, or 0.
    cell: u16,
    grid: Grid,
    entities: EntityTracker,
    hud: HudTracker,
    /// Each camera's x and y, and its size.
    views: Vec<([Track; 2], [i32; 2])>,
    log: Log,
    /// Whether the log has ever had a line. Its box then stays, so that the picture does not jump.
    has_log: bool,
    /// Whether there has ever been an entity. Until then, a log may fill the stage.
    has_entities: bool,
    banner: Option<Banner>,
    level: u32,
    phase: Phase,
    scores: Vec<i64>,
    /// The events of the frame that answered `start`.
    first_events: Vec<Event>,
    is_at_rest: bool,
}

impl ProgramMatch {
    pub fn new(
        game: Arc<GameLine>,
        seats: Seat,
        frame: Frame,
        source: Box<dyn FrameSource>,
    ) -> Self {
        let mut started = Self {
            source,
            seats,
            world: game.world.clone(),
            game,
            stage: Arc::default(),
            assets: Arc::default(),
            cell: 0,
            grid: Grid::default(),
            entities: EntityTracker::default(),
            hud: HudTracker::default(),
            views: Vec::new(),
            log: Log::default(),
            has_log: false,
            has_entities: false,
            banner: None,
            level: 0,
            phase: Phase::Playing,
            scores: Vec::new(),
            first_events: Vec::new(),
            is_at_rest: false,
        };
        started.first_events = started.apply(*frame.0);
        started.lay_out();
        started
    }

    /// Applies a frame, and returns its events.
    fn apply(&mut self, frame: Changes) -> Vec<Event> {
        let was_still = self.entities.is_still()
            && self.hud.is_still()
            && self.views.iter().all(|(tracks, _)| tracks.iter().all(Track::is_still));
        let moves = frame.entities.is_some() || frame.hud.is_some() || frame.views.is_some();
        let showed_scores = self.shows_scores();

        let mut layout_changed = self.world.update(frame.world);
        layout_changed |= self.update_grid(frame.cell, frame.grid);
        layout_changed |= self.hud.update(frame.hud);
        layout_changed |= self.update_views(frame.views);
        match frame.entities {
            Some(listed) => self.entities.update(listed, self.cell),
            None => self.entities.hold(),
        }
        let changes = [
            replace(&mut self.log, frame.log),
            replace(&mut self.banner, frame.banner),
            replace(&mut self.level, frame.level),
            replace(&mut self.phase, frame.phase),
            replace(&mut self.scores, frame.scores),
            replace(&mut self.assets, frame.assets),
        ];
        let has_log = self.has_log || self.log.lines().len() > 0;
        layout_changed |= replace(&mut self.has_log, Some(has_log));
        let has_entities = self.has_entities || self.entities.entities().next().is_some();
        layout_changed |= replace(&mut self.has_entities, Some(has_entities));
        if layout_changed || showed_scores != self.shows_scores() {
            self.lay_out();
        }
        let has_changed = moves || layout_changed || changes.contains(&true);
        self.is_at_rest = was_still && !has_changed && frame.events.is_empty();
        frame.events
    }

    /// Returns true if the grid has changed.
    fn update_grid(&mut self, cell: Option<u16>, grid: Option<Grid>) -> bool {
        if !replace(&mut self.cell, cell) && grid.is_none() {
            return false;
        }
        let tiles = grid.as_ref().unwrap_or(&self.grid);
        let cell = if self.cell == 0 && tiles.cols() > 0 { DEFAULT_CELL } else { self.cell };
        let grid = Grid::new(cell, tiles.cols() as u16, tiles.tiles().to_vec());
        replace(&mut self.grid, Some(grid))
    }

    /// Moves the cameras on by a tick, and returns true if the first one's size has changed.
    fn update_views(&mut self, views: Option<Vec<View>>) -> bool {
        let Some(views) = views else {
            let tracks = self.views.iter_mut().flat_map(|(tracks, _)| tracks);
            tracks.for_each(|track| _ = track.update(track.at()));
            return false;
        };
        let old = mem::take(&mut self.views);
        for (index, View { x, y, w, h }) in views.into_iter().enumerate() {
            let follow = |(axis, at): (usize, i64)| {
                let Some(mut track) = old.get(index).map(|(tracks, _)| tracks[axis]) else {
                    return Track::new(at, 0);
                };
                track.update(at);
                track
            };
            self.views.push(([(0, x.0), (1, y.0)].map(follow), [w.pixels(), h.pixels()]));
        }
        old.first().map(|(_, size)| size) != self.views.first().map(|(_, size)| size)
    }

    fn shows_scores(&self) -> bool {
        !self.scores.is_empty() && self.hud.hud.for_seat(0, "score").is_none()
    }

    fn lay_out(&mut self) {
        let layout = Layout {
            world: &self.world,
            grid: &self.grid,
            view: self.views.first().map(|(_, size)| *size),
            hud: &self.hud.hud,
            shows_scores: self.shows_scores(),
            seats: self.seats,
            has_entities: self.has_entities,
            has_log: self.has_log || self.game.controls.typing,
            has_prompt: self.game.controls.typing,
            keys: &self.game.keys,
        };
        let stage = Arc::new(layout.stage());
        replace(&mut self.stage, Some(stage));
    }

    /// Returns the seat with the highest score, unless another has as much.
    fn leader(&self) -> Option<Seat> {
        let best = (0..self.seats).map(|seat| self.score(seat)).max()?;
        let mut leaders = (0..self.seats).filter(|&seat| self.score(seat) == best);
        leaders.next().filter(|_| leaders.next().is_none())
    }
}

/// Replaces a value if a different one is given, and returns true if it was.
fn replace<T: PartialEq>(value: &mut T, given: Option<T>) -> bool {
    given.filter(|given| given != value).map(|given| *value = given).is_some()
}

impl Match for ProgramMatch {
    fn step(&mut self, tick: Tick, inputs: &[Input], events: &mut Vec<Event>) {
        if self.try_step(tick, inputs, events).is_err() {
            self.call_time();
        }
    }

    fn try_step(
        &mut self,
        tick: Tick,
        inputs: &[Input],
        events: &mut Vec<Event>,
    ) -> Result<(), StepError> {
        let frame = self.source.tick(tick, inputs)?;
        events.extend(self.apply(*frame.0));
        Ok(())
    }

    fn draw(&self, scene: &mut Scene) {
        scene.stage = self.stage.clone();
        scene.replaced_sprites = self.assets.clone();
        scene.grid = self.grid.clone();
        scene.level = self.level;
        scene.entities.extend(self.entities.entities().cloned());
        scene.log = self.log.clone();
        scene.banner.clone_from(&self.banner);
        if scene.tick == 0 {
            scene.events.clone_from(&self.first_events);
        }

        scene.views.clear();
        scene.views.extend(self.views.iter().map(|&([x, y], [w, h])| Camera::Window {
            x: x.axis,
            y: y.axis,
            w,
            h,
        }));
        let bounds = self.world.bounds(&self.grid);
        if scene.views.is_empty() && bounds != self.grid.bounds() {
            scene.views.push(Camera::fixed(bounds));
        }

        scene.hud.clone_from(&self.hud.hud);
        if self.shows_scores() {
            let scores = self.scores.iter().enumerate();
            scene.hud.shared.0.extend(scores.map(|(seat, &it)| (score_name(seat), it.into())));
        }
        if self.phase == Phase::Ended && scene.hud.shared.get("winner").is_none() {
            scene.hud.shared.set("winner", Value::from(self.leader()));
        }
        if self.phase.is_over() {
            scene.phase = self.phase;
        }
    }

    fn is_at_rest(&self) -> bool {
        self.is_at_rest
    }

    fn score(&self, seat: Seat) -> i64 {
        let shown = || self.hud.hud.for_seat(seat, "score")?.number();
        self.scores.get(usize::from(seat)).copied().or_else(shown).unwrap_or(0)
    }

    fn call_time(&mut self) {
        self.phase = if self.seats > 1 { Phase::Ended } else { Phase::Lost };
    }
}
