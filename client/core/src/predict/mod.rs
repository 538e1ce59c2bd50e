//! Shows a player's own move at once.
//!
//! The predicted clock runs a round trip ahead of the scenes that arrive. An edge is stamped with
//! that clock's next tick, gets to the server just before it, and waits for it there. So both ends
//! apply the edge on the same tick, and agree unless something else interferes.

mod guess;

use guess::{Sent, guess, model_of};
use labcade_shared::{
    Seat, Tick,
    message::{MAX_EARLY_TICKS, Timing},
    movement::KeyEdge,
    scene::{Entity, Phase, Scene},
    timeline::{Frame, Point, Seconds, Slew, Tween, in_ticks, is_cut, pan},
};

/// Ticks by which an edge aims to be early, for timers that are a little late.
const MARGIN: f64 = 0.5;
/// The most ticks to guess: half a second of round trip, and two heartbeats. Then it stands still.
const MAX_GUESS: Tick = 60;
/// The time in which a correction fades to about a third.
const FADING: Seconds = 0.08;
/// Pixels of error past which sliding looks worse than a jump.
const MAX_SMOOTHED: f32 = 96.0;
/// Edges that may await acknowledgement: far more than fingers make in a round trip.
const MAX_SENT: usize = 256;

/// What is known of the server's clock.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Lags {
    /// From [`Timeline::least_lag`](labcade_shared::timeline::Timeline::least_lag).
    pub least: f64,
    /// A round trip that few are longer than.
    pub round_trip: Seconds,
}

#[derive(Debug, Default)]
pub(crate) struct Predictor {
    run: Option<Run>,
    last_seq: u32,
    pub corrections: u32,
    pub last_correction: f32,
}

/// An unbroken stretch of prediction.
#[derive(Debug)]
struct Run {
    base: Scene,
    sent: Vec<Sent>,
    /// Our time in ticks, less the predicted tick.
    offset: f64,
    slew: Slew,
    drawn_at: Seconds,
    /// For each own seat, how far from its guess it is still drawn.
    errors: Vec<(Seat, Point)>,
    camera_error: Point,
}

impl Predictor {
    pub fn is_predicting(&self) -> bool {
        self.run.is_some()
    }

    pub fn stop(&mut self) {
        self.run = None;
    }

    /// Notes an edge that is being sent now, and says when it is to apply.
    pub fn stamp(&mut self, seat: Seat, edge: &KeyEdge, now: Seconds) -> Timing {
        let Some(run) = self.run.as_mut().filter(|run| run.sent.len() < MAX_SENT) else {
            return Timing::default();
        };
        let earliest = run.sent.last().map_or(0, |last| last.tick);
        let tick = run.tick_at(now).0.max(earliest);
        self.last_seq = self.last_seq.wrapping_add(1);
        run.sent.push(Sent { seat, seq: self.last_seq, tick, edge: edge.clone() });
        Timing { seq: Some(self.last_seq), tick: Some(tick) }
    }

    /// Replaces what `seats` steer in a frame by a guess from the `newest` scene, if they can be
    /// predicted.
    pub fn apply(
        &mut self,
        frame: &mut Frame,
        newest: &Scene,
        seats: &[Seat],
        lags: Lags,
        now: Seconds,
    ) {
        if newest.phase != Phase::Playing || !seats.iter().any(|&seat| body(newest, seat).is_some())
        {
            return self.stop();
        }
        self.run.take_if(|run| run.base.match_id != newest.match_id || run.base.tick > newest.tick);
        let run = self.run.get_or_insert_with(|| Run::new(newest, seats, now));
        let goal = lags.least - in_ticks(lags.round_trip) - MARGIN;
        run.offset = run.slew.towards(goal, in_ticks(now));
        run.fade(now);
        if run.base != *newest {
            for size in run.rebase(newest, now) {
                self.corrections = self.corrections.saturating_add(1);
                self.last_correction = size;
            }
        }
        // A seat that was resumed from another program has acknowledged that program's numbers.
        let acks = seats.iter().filter_map(|&seat| newest.players.get(usize::from(seat))?.ack);
        self.last_seq = acks.map(|ack| ack.seq).fold(self.last_seq, u32::max);
        run.draw(frame, now);
    }
}

impl Run {
    fn new(base: &Scene, seats: &[Seat], now: Seconds) -> Self {
        Self {
            base: base.clone(),
            sent: Vec::new(),
            offset: 0.0,
            slew: Slew::default(),
            drawn_at: now,
            errors: seats.iter().map(|&seat| (seat, Point::default())).collect(),
            camera_error: Point::default(),
        }
    }

    /// The tick that is being approached, and how far it has come.
    fn tick_at(&self, now: Seconds) -> (Tick, f64) {
        let clock = (in_ticks(now) - self.offset).max(self.base.tick.into());
        ((clock as Tick).saturating_add(1), clock.fract())
    }

    fn fade(&mut self, now: Seconds) {
        let elapsed = now - std::mem::replace(&mut self.drawn_at, now);
        let left = (-elapsed.max(0.0) / FADING).exp() as f32;
        let errors = self.errors.iter_mut().map(|(_, error)| error);
        for error in errors.chain([&mut self.camera_error]) {
            *error = Point::default().plus(*error, left);
        }
    }

    /// Moves on to a newer scene, and gives the size of each correction that this makes.
    fn rebase(&mut self, newest: &Scene, now: Seconds) -> Vec<f32> {
        let old_base = std::mem::replace(&mut self.base, newest.clone());
        let (tick, _) = self.tick_at(now);
        let comparable = !is_cut(&old_base, newest) && tick - old_base.tick <= MAX_GUESS;
        let old = comparable.then(|| guess(&old_base, &self.sent, tick));
        self.sent.retain(|sent| {
            let ack = newest.players.get(usize::from(sent.seat)).and_then(|player| player.ack);
            let forgotten = sent.tick.saturating_add(MAX_EARLY_TICKS) < newest.tick;
            ack.is_none_or(|ack| ack.seq < sent.seq) && !forgotten
        });
        let Some([_, old]) = old else {
            self.errors.iter_mut().for_each(|(_, error)| *error = Point::default());
            self.camera_error = Point::default();
            return Vec::new();
        };
        let [_, new] = guess(newest, &self.sent, tick);

        let mut sizes = Vec::new();
        for (seat, error) in &mut self.errors {
            let pair = body(&old, *seat).zip(body(&new, *seat));
            let pair = pair.filter(|(old, new)| old.warp == new.warp);
            let miss = pair.map(|(old, new)| Point::travel(new, old));
            sizes.extend(miss.map(Point::length).filter(|size| *size > 0.0));
            let total = miss.map(|miss| error.plus(miss, 1.0));
            *error = total.filter(|total| total.length() <= MAX_SMOOTHED).unwrap_or_default();
        }
        let viewed = self.errors.first().map_or(0, |(seat, _)| usize::from(*seat));
        if let Some((old, new)) = old.views.get(viewed).zip(new.views.get(viewed)) {
            self.camera_error = self.camera_error.plus(pan(new, old), 1.0);
        }
        sizes
    }

    fn draw(&self, frame: &mut Frame, now: Seconds) {
        let (tick, fraction) = self.tick_at(now);
        let furthest = self.base.tick.saturating_add(MAX_GUESS);
        let [before, after] = guess(&self.base, &self.sent, tick.min(furthest));
        let mut tween = Tween::default();
        tween.show(before, -1.0);
        tween.show(after, 0.0);
        let fraction = if tick > furthest { 1.0 } else { fraction };
        let Some(mut ahead) = tween.frame(fraction, frame.seat) else { return };

        let error = |entity: &Entity| {
            let own = self.errors.iter().find(|(seat, _)| entity.seat == Some(*seat));
            own.filter(|_| entity.body.is_some()).map(|(_, error)| *error)
        };
        for (entity, place) in ahead.scene.entities.iter().zip(&mut ahead.places) {
            *place = place.plus(error(entity).unwrap_or_default(), 1.0);
        }
        ahead.view.shift(self.camera_error, 1.0);

        if ahead.scene.stage.world_follows_prediction {
            *frame = Frame { events: std::mem::take(&mut frame.events), ..ahead };
        } else if !is_cut(&frame.scene, &ahead.scene) {
            // What a body stands on must be drawn on the body's tick, or it would seem to float.
            let lead = ahead.scene.tick.saturating_sub(frame.scene.tick);
            for (entity, place) in
                ahead.entities().filter(|(it, _)| it.solid || error(it).is_some())
            {
                if let Ok(index) = frame.scene.entities.binary_search_by_key(&entity.id, |it| it.id)
                {
                    let mut entity = entity.clone();
                    entity.animation.since = entity.animation.since.saturating_sub(lead);
                    frame.scene.entities[index] = entity;
                    frame.places[index] = place;
                }
            }
            frame.view = ahead.view;
        }
    }
}

/// The entity that a seat steers, if it can be predicted.
fn body(scene: &Scene, seat: Seat) -> Option<&Entity> {
    scene.entities.iter().find(|entity| entity.seat == Some(seat) && model_of(entity).is_some())
}
