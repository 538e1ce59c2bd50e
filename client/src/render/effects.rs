//! Plays the `fx` sprites of events, and shakes the view for them.

use std::collections::VecDeque;

use labcade_client_core::{Frame, Seconds};
use labcade_shared::{Name, program::built_in_name};
use macroquad::prelude::{Vec2, vec2};

use super::{Sheet, ticks};
use crate::gfx::Art;

/// Past this many, the oldest effect ends early.
const MAX_EFFECTS: usize = 128;
/// No effect lasts longer than this.
const MAX_TICKS: f64 = 600.0;
/// How long a shake takes to die down.
const SHAKE_TICKS: f64 = 18.0;
/// A jump of more ticks than this, either way, is a seek. The fastest replay stays under it.
const SEEK_TICKS: f64 = 60.0;

#[derive(Default)]
pub struct Effects {
    running: VecDeque<Effect>,
    last: (Seconds, f64),
}

struct Effect {
    sprite: Name,
    code: Name,
    at: Vec2,
    age: f64,
}

impl Effects {
    /// Starts the frame's effects and ages the others. They age by the clock times `speed`, rather
    /// than by ticks, so that they finish after a match's last tick.
    pub fn update(&mut self, frame: &Frame, speed: f64, now: Seconds) {
        let (then, shown) = std::mem::replace(&mut self.last, (now, frame.time));
        let stepped = (frame.time - shown).abs();
        let passed = if speed > 0.0 { ticks(now - then) * speed } else { stepped };
        self.running.retain_mut(|effect| {
            effect.age += passed;
            effect.age < MAX_TICKS && stepped < SEEK_TICKS
        });
        for event in &frame.events {
            let Some((x, y)) = event.at else { continue };
            if self.running.len() == MAX_EFFECTS {
                self.running.pop_front();
            }
            let sprite = match built_in_name(&event.kind) {
                Some((sheet, kind)) => format!("{sheet}/fx.{kind}"),
                None => format!("fx.{}", event.kind),
            };
            let (sprite, code) = (sprite.into(), event.code.clone());
            self.running.push_back(Effect { sprite, code, at: vec2(x as f32, y as f32), age: 0.0 });
        }
    }

    /// Returns each effect that shows now, with its centre and its age in ticks.
    pub fn showing<'a>(&'a self, sheet: Sheet<'a>) -> impl Iterator<Item = (&'a Art, Vec2, f64)> {
        self.running.iter().filter_map(move |effect| {
            let art = sheet.find(&effect.sprite, &effect.code, "")?;
            (effect.age < art.ticks()).then_some((art, effect.at, effect.age))
        })
    }

    /// Returns how far shaking moves the view, in world pixels.
    pub fn shake(&self, sheet: Sheet) -> Vec2 {
        let offsets = self.showing(sheet).map(|(art, _, age)| {
            let strength = f32::from(art.style.shake) * (1.0 - age / SHAKE_TICKS).max(0.0) as f32;
            Vec2::from_angle(age.floor() as f32 * 2.4) * strength
        });
        offsets.max_by(|a, b| a.length().total_cmp(&b.length())).unwrap_or_default().round()
    }
}
