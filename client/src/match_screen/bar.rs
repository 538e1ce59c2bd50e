//! Draws the spectator's bar: the scrubber, and each player with the keys that they press.

use labcade_client_core::{Control, Frame, MarkKind, Scrubber, Seconds, Viewer, duration};
use labcade_shared::{Name, Seat, Tick, scene::Align};
use macroquad::prelude::{Rect, Vec2, vec2};

use super::Action;
use crate::{
    app::Context,
    gfx::{Painter, centred, colour, inset, width_of},
    input::Input,
    ui::{self, Buttons},
};

/// A bar that is narrower than this has its buttons in more rows.
const NARROW: f32 = 360.0;
const CHIP_HEIGHT: f32 = 27.0;
/// A player's chip is never narrower than this. If they do not all fit, one shows at a time.
const LEAST_CHIP_WIDTH: f32 = 28.0;
/// A tap lasts one tick, so its key shows a little longer.
const KEY_LINGER: Seconds = 0.25;

/// Returns the bar's height in a window of some width.
pub fn height(width: f32, cx: &Context) -> f32 {
    let rows = if width < NARROW { 3.0 } else { 1.0 };
    rows * (button_side(cx) + 4.0) + CHIP_HEIGHT + 9.0
}

fn button_side(cx: &Context) -> f32 {
    if cx.is_touch { ui::TOUCH_TARGET } else { 20.0 }
}

#[derive(Default)]
pub struct Bar {
    /// Each key that was recently down, and when it last was.
    keys: Vec<(Seat, Name, Seconds)>,
    /// The scrubber as last drawn, in device pixels, and the tick at its right end.
    track: (Rect, Tick),
    is_dragging: bool,
}

impl Bar {
    pub fn update(&mut self, viewer: &Viewer, now: Seconds) {
        self.keys.retain(|(.., when)| now - when < KEY_LINGER);
        let Some(frame) = viewer.frame() else { return };
        for (seat, _) in (0..=Seat::MAX).zip(&frame.scene.players) {
            for key in frame.scene.keys_down(seat) {
                match self.keys.iter_mut().find(|(whose, known, _)| (*whose, known) == (seat, key))
                {
                    Some((.., when)) => *when = now,
                    None => self.keys.push((seat, key.clone(), now)),
                }
            }
        }
    }

    /// Returns the tick that an input drags the scrubber to.
    pub fn scrub(&mut self, input: &Input, cx: &Context) -> Option<Tick> {
        let (track, ticks) = self.track;
        match input {
            Input::Button(button) if button.name == "MouseLeft" => {
                self.is_dragging = button.down && track.contains(cx.pointer);
            }
            Input::FocusLost => self.is_dragging = false,
            Input::Pointer(_) => {}
            _ => return None,
        }
        let share = ((cx.pointer.x - track.x) / track.w.max(1.0)).clamp(0.0, 1.0);
        self.is_dragging.then_some((share * ticks as f32) as Tick)
    }

    pub fn draw(
        &mut self,
        painter: &Painter,
        place: Rect,
        viewer: &Viewer,
        buttons: &mut Buttons<Action>,
        cx: &Context,
    ) {
        let (Some(frame), Some(scrubber)) = (viewer.frame(), viewer.scrubber()) else { return };
        painter.fill(place, colour::NIGHT);
        painter.fill(Rect { h: 2.0, ..place }, colour::SLATE);
        let (side, is_narrow) = (button_side(cx), place.w < NARROW);
        let first = Rect::new(place.x + 6.0, place.y + 6.0, place.w - 12.0, side);
        let mut rows = [0.0, 1.0, 2.0, 3.0].map(|row| first.offset(vec2(0.0, row * (side + 4.0))));
        // These are the rows for the time and the speed, for the other buttons, and for the players.
        let [pace, links, players] = if is_narrow { [1, 2, 3] } else { [0, 1, 1] };
        rows[players].h = CHIP_HEIGHT;
        let mut button = |place: Rect, text: &str, label: &str, foreground, action| {
            buttons.blank(painter, cx, place, label, action);
            painter.label(text, place.offset(Vec2::Y), Align::Centre, 8.0, foreground);
        };
        let control = Action::Control;

        let play = take_left(&mut rows[0], side);
        let (icon, label) =
            if scrubber.paused { ("button.play", "Play") } else { ("button.pause", "Pause") };
        button(play, "", label, colour::WHITE, control(Control::TogglePause));
        painter.icon("", icon, centred(play, Vec2::splat(10.0)), 0.0);
        if scrubber.running {
            let (text, foreground) =
                if scrubber.live { ("•LIVE", colour::RED) } else { ("LIVE▶", colour::SILVER) };
            let row = &mut rows[if is_narrow { links } else { pace }];
            button(take_right(row, 52.0), text, "Live", foreground, control(Control::Live));
        }
        let row = &mut rows[pace];
        button(take_right(row, side), "+", "Faster", colour::WHITE, control(Control::Faster));
        painter.label(
            &speed(scrubber.speed),
            take_right(row, 16.0),
            Align::Centre,
            8.0,
            colour::GOLD,
        );
        button(take_right(row, side), "-", "Slower", colour::WHITE, control(Control::Slower));
        let times = if scrubber.paused {
            format!("{} #{}", duration(scrubber.tick), scrubber.tick)
        } else {
            format!("{}/{}", duration(scrubber.tick), duration(scrubber.ticks))
        };
        let width = width_of(&times, 8.0).max(88.0);
        painter.label(&times, take_left(row, width), Align::Centre, 8.0, colour::SILVER);
        self.draw_track(painter, inset(rows[0], 4.0, 0.0), &scrubber);

        let row = &mut rows[links];
        button(take_right(row, side), "?", "How to watch", colour::GOLD, Action::OpenHelp);
        button(take_right(row, 40.0), "menu", "Options", colour::SILVER, Action::OpenMenu);
        if viewer.welcome().is_some() {
            let (next, previous) = (control(Control::NextMatch), control(Control::PreviousMatch));
            button(take_right(row, side), "▶", "Next match", colour::SILVER, next);
            button(take_right(row, side), "◀", "Previous match", colour::SILVER, previous);
        }
        let (row, count) = (&mut rows[players], frame.scene.players.len());
        let width = ((row.w + 4.0) / count.max(1) as f32).floor() - 4.0;
        let all_fit = width >= LEAST_CHIP_WIDTH;
        for seat in (0..=Seat::MAX).take(count).filter(|seat| all_fit || *seat == frame.seat) {
            let chip = if all_fit { take_left(row, width) } else { *row };
            let camera = if all_fit { Control::Camera(seat) } else { Control::NextCamera };
            buttons.blank(
                painter,
                cx,
                chip,
                &frame.scene.players[seat as usize].name,
                control(camera),
            );
            self.draw_player(&painter.clipped(chip), chip, frame, seat, viewer.following());
        }
    }

    fn draw_track(&mut self, painter: &Painter, place: Rect, scrubber: &Scrubber) {
        self.track = (painter.screen_rect(place), scrubber.ticks);
        let x_of =
            |tick: Tick| place.x + place.w * (tick as f32 / scrubber.ticks.max(1) as f32).min(1.0);
        let place = inset(place, 0.0, ((place.h - 18.0) / 2.0).floor());
        let rail = inset(place, 0.0, 7.0);
        let here = if scrubber.live { place.right() } else { x_of(scrubber.tick) };
        painter.fill(rail, colour::IRON);
        painter.fill(Rect { w: here - place.x, ..rail }, colour::SKY);
        for mark in &scrubber.marks {
            // Levels stand above the rail and deaths hang below it, so that colour is not the only
            // difference.
            let (top, colour) = match mark.kind {
                MarkKind::Level => (place.y, colour::GOLD),
                MarkKind::Death => (rail.y, colour::RED),
            };
            painter.fill(Rect::new(x_of(mark.tick) - 1.0, top, 2.0, 11.0), colour);
        }
        painter.fill_rounded(Rect::new(here - 4.0, place.y + 2.0, 8.0, 14.0), colour::WHITE);
    }

    fn draw_player(
        &self,
        painter: &Painter,
        chip: Rect,
        frame: &Frame,
        seat: Seat,
        following: Option<&str>,
    ) {
        let player = &frame.scene.players[usize::from(seat)];
        painter.fill_rounded(chip, colour::INK);
        if seat == frame.seat && frame.scene.players.len() > 1 {
            painter.fill(
                Rect { w: 2.0, ..inset(chip, 0.0, 2.0) },
                colour::of_seat(&frame.scene.stage, seat),
            );
        }
        let name = match &*player.name {
            "" => "free seat".into(),
            name if following == Some(name) => format!("★{name}"),
            name if !player.present && !frame.scene.phase.is_over() => format!("{name} (away)"),
            name => name.into(),
        };
        let foreground =
            if player.present { colour::of_seat(&frame.scene.stage, seat) } else { colour::STEEL };
        painter.label(
            &name,
            Rect { h: 12.0, ..inset(chip, 5.0, 1.0) },
            Align::Left,
            8.0,
            foreground,
        );

        let mut row = Rect { y: chip.y + 14.0, h: 11.0, ..inset(chip, 5.0, 0.0) };
        let caps: Vec<_> =
            frame.scene.stage.keys.iter().map(|key| (key, ui::key_cap(key))).collect();
        let all_fit = caps.iter().map(|(_, cap)| width_of(cap, 8.0) + 8.0).sum::<f32>() <= row.w;
        for (key, cap) in caps {
            let is_down = self.keys.iter().any(|(whose, known, _)| (*whose, known) == (seat, key));
            if is_down || all_fit {
                let place = take_left(&mut row, width_of(&cap, 8.0) + 4.0);
                let (background, foreground) = if is_down {
                    (colour::GOLD, colour::INK)
                } else {
                    (colour::NIGHT, colour::IRON)
                };
                painter.fill(place, background);
                painter.text(&cap, place.point() + vec2(2.0, 2.0), 8.0, foreground);
            }
        }
    }
}

fn speed(factor: f32) -> String {
    match factor {
        ..0.3 => "¼×".into(),
        ..0.6 => "½×".into(),
        _ => format!("{factor}×"),
    }
}

fn take_left(row: &mut Rect, width: f32) -> Rect {
    let taken = Rect { w: width, ..*row };
    (row.x, row.w) = (row.x + width + 4.0, row.w - width - 4.0);
    taken
}

fn take_right(row: &mut Rect, width: f32) -> Rect {
    let taken = Rect { x: row.right() - width, w: width, ..*row };
    row.w -= width + 4.0;
    taken
}
