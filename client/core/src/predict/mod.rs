//! Predicts a player's own movement, so that a key press shows at once.
//!
//! The predicted clock runs a round trip ahead of the scenes that arrive. An edge is stamped with
//! that clock's next tick, gets to the server just before it, and waits for it there. So both ends
//! apply the edge on the same tick, and agree unless something else interferes.

mod simulate;

use labcade_shared::{
    Seat, Tick,
    message::{MAX_EARLY_TICKS, Timing},
    movement::KeyEdge,
    scene::{Entity, Phase, Scene},
    timeline::{Frame, Point, Seconds, Slew, Tween, in_ticks, is_cut, pan},
};
use simulate::{UnackedEdge, essentials, model_of, simulate, with_bystanders};

/// An edge aims to arrive this many ticks early, to allow for late timers.
const MARGIN: f64 = 0.5;
/// The most ticks to predict, which covers half a second of round trip and two heartbeats. After
/// that the prediction stands still.
const MAX_PREDICTED_TICKS: Tick = 60;
/// A correction fades to about a third in this time.
const CORRECTION_FADE: Seconds = 0.08;
/// Past this many pixels of error, sliding looks worse than a jump.
const MAX_SMOOTHED: f32 = 96.0;
/// The most edges that may await acknowledgement. This is far more than fingers make in a round
/// trip.
const MAX_UNACKED: usize = 256;

/// The measurements that set the predicted clock.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Latency {
    /// The value of [`Timeline::least_lag`](labcade_shared::timeline::Timeline::least_lag).
    pub least: f64,
    /// A round-trip time that few recent round trips have exceeded.
    pub round_trip: Seconds,
}

#[derive(Debug, Default)]
pub(crate) struct Predictor {
    prediction: Option<Prediction>,
    last_seq: u32,
    pub corrections: u32,
    pub last_correction: f32,
}

/// The state of one unbroken stretch of prediction.
#[derive(Debug)]
struct Prediction {
    /// The part of the newest scene that steered bodies depend on.
    base: Scene,
    unacked: Vec<UnackedEdge>,
    /// The local time in ticks, minus the predicted tick.
    offset: f64,
    slew: Slew,
    drawn_at: Seconds,
    /// For each local seat, how far from its predicted place the body is still drawn.
    errors: Vec<(Seat, Point)>,
    camera_error: Point,
}

impl Predictor {
    pub fn is_predicting(&self) -> bool {
        self.prediction.is_some()
    }

    pub fn stop(&mut self) {
        self.prediction = None;
    }

    /// Records an edge that is being sent now, and returns the timing to send with it.
    pub fn stamp(&mut self, seat: Seat, edge: &KeyEdge, now: Seconds) -> Timing {
        let Some(prediction) =
            self.prediction.as_mut().filter(|prediction| prediction.unacked.len() < MAX_UNACKED)
        else {
            return Timing::default();
        };
        let earliest = prediction.unacked.last().map_or(0, |last| last.tick);
        let tick = prediction.tick_at(now).0.max(earliest);
        self.last_seq = self.last_seq.wrapping_add(1);
        prediction.unacked.push(UnackedEdge { seat, seq: self.last_seq, tick, edge: edge.clone() });
        Timing { seq: Some(self.last_seq), tick: Some(tick) }
    }

    /// Replaces the bodies of `seats` in a frame with their prediction from the `newest` scene, if
    /// they can be predicted.
    pub fn apply(
        &mut self,
        frame: &mut Frame,
        newest: &Scene,
        seats: &[Seat],
        latency: Latency,
        now: Seconds,
    ) {
        if newest.phase != Phase::Playing || !seats.iter().any(|&seat| body(newest, seat).is_some())
        {
            return self.stop();
        }
        self.prediction.take_if(|prediction| {
            prediction.base.match_id != newest.match_id || prediction.base.tick > newest.tick
        });
        let base = essentials(newest);
        let prediction = self.prediction.get_or_insert_with(|| Prediction::new(&base, seats, now));
        let goal = latency.least - in_ticks(latency.round_trip) - MARGIN;
        prediction.offset = prediction.slew.towards(goal, in_ticks(now));
        prediction.fade(now);
        if prediction.base != base {
            for size in prediction.rebase(&base, now) {
                self.corrections = self.corrections.saturating_add(1);
                self.last_correction = size;
            }
        }
        // If the seat was resumed from another program, its acks carry that program's numbers, so
        // new numbers must start above them.
        let acks = seats.iter().filter_map(|&seat| newest.players.get(usize::from(seat))?.ack);
        self.last_seq = acks.map(|ack| ack.seq).fold(self.last_seq, u32::max);
        prediction.draw(frame, newest, now);
    }
}

impl Prediction {
    fn new(base: &Scene, seats: &[Seat], now: Seconds) -> Self {
        Self {
            base: base.clone(),
            unacked: Vec::new(),
            offset: 0.0,
            slew: Slew::default(),
            drawn_at: now,
            errors: seats.iter().map(|&seat| (seat, Point::default())).collect(),
            camera_error: Point::default(),
        }
    }

    /// Returns the tick that the predicted clock is approaching, and the fraction of the way there.
    fn tick_at(&self, now: Seconds) -> (Tick, f64) {
        let clock = (in_ticks(now) - self.offset).max(self.base.tick.into());
        ((clock as Tick).saturating_add(1), clock.fract())
    }

    fn fade(&mut self, now: Seconds) {
        let elapsed = now - std::mem::replace(&mut self.drawn_at, now);
        let left = (-elapsed.max(0.0) / CORRECTION_FADE).exp() as f32;
        let errors = self.errors.iter_mut().map(|(_, error)| error);
        for error in errors.chain([&mut self.camera_error]) {
            *error = Point::default().plus(*error, left);
        }
    }

    /// Moves on to a newer scene, and returns the size of each correction that this causes.
    fn rebase(&mut self, newest: &Scene, now: Seconds) -> Vec<f32> {
        let old_base = std::mem::replace(&mut self.base, newest.clone());
        let (tick, _) = self.tick_at(now);
        let comparable = !is_cut(&old_base, newest) && tick - old_base.tick <= MAX_PREDICTED_TICKS;
        let old = comparable.then(|| simulate(&old_base, &self.unacked, tick));
        self.unacked.retain(|sent| {
            let ack = newest.players.get(usize::from(sent.seat)).and_then(|player| player.ack);
            let expired = sent.tick.saturating_add(MAX_EARLY_TICKS) < newest.tick;
            ack.is_none_or(|ack| ack.seq < sent.seq) && !expired
        });
        let Some([_, old]) = old else {
            self.errors.iter_mut().for_each(|(_, error)| *error = Point::default());
            self.camera_error = Point::default();
            return Vec::new();
        };
        let [_, new] = simulate(newest, &self.unacked, tick);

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

    fn draw(&self, frame: &mut Frame, newest: &Scene, now: Seconds) {
        let (tick, fraction) = self.tick_at(now);
        let furthest = self.base.tick.saturating_add(MAX_PREDICTED_TICKS);
        let [before, after] = simulate(&self.base, &self.unacked, tick.min(furthest));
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
            let events = std::mem::take(&mut frame.events);
            *frame = Frame { events, ..with_bystanders(ahead, newest, fraction) };
        } else if !is_cut(&frame.scene, &ahead.scene) {
            // A platform must be drawn on the same tick as the body that stands on it, or the body
            // would seem to float.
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

/// Returns the entity that a seat steers, if it can be predicted.
fn body(scene: &Scene, seat: Seat) -> Option<&Entity> {
    scene.entities.iter().find(|entity| entity.seat == Some(seat) && model_of(entity).is_some())
}
