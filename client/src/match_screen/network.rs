//! Draws the network panel's figures and switches.

use labcade_client_core::{NetSwitches, Seconds, Viewer};
use labcade_shared::scene::Align;
use macroquad::prelude::Rect;

use super::Action;
use crate::{
    app::Context,
    gfx::{Painter, colour, inset},
    ui::{Buttons, LINE_HEIGHT},
};

const WIDTH: f32 = 216.0;
/// The choices of added delay and jitter, each way, in milliseconds.
const DELAYS: [f64; 7] = [0.0, 25.0, 50.0, 75.0, 100.0, 150.0, 250.0];
const JITTERS: [f64; 5] = [0.0, 10.0, 20.0, 50.0, 100.0];

#[derive(Clone, Copy, PartialEq)]
pub enum Switch {
    Delay,
    Jitter,
    Interpolation,
    Prediction,
    Outline,
}

const SWITCHES: [(Switch, &str, &str); 5] = [
    (Switch::Delay, "F6", "add delay"),
    (Switch::Jitter, "F7", "add jitter"),
    (Switch::Interpolation, "F8", "interpolation"),
    (Switch::Prediction, "F9", "prediction"),
    (Switch::Outline, "F10", "server's place"),
];

impl Switch {
    pub fn on_key(name: &str) -> Option<Self> {
        SWITCHES.iter().find(|(_, key, _)| *key == name).map(|(switch, ..)| *switch)
    }

    /// Moves the switch to its next setting.
    pub fn step(self, viewer: &mut Viewer) {
        let next = |now: Seconds, choices: &[f64]| {
            choices
                .iter()
                .find(|&&choice| choice > now * 1000.0 + 0.5)
                .map_or(0.0, |it| it / 1000.0)
        };
        let mut switches = viewer.net_switches();
        match self {
            Self::Delay => switches.added_delay = next(switches.added_delay, &DELAYS),
            Self::Jitter => switches.added_jitter = next(switches.added_jitter, &JITTERS),
            Self::Interpolation => switches.interpolation ^= true,
            Self::Prediction => switches.prediction ^= true,
            Self::Outline => switches.outline ^= true,
        }
        viewer.set_net_switches(switches);
    }

    fn setting(self, switches: NetSwitches) -> String {
        let word = |is_on| if is_on { "on" } else { "off" }.into();
        match self {
            Self::Delay => milliseconds(switches.added_delay),
            Self::Jitter => milliseconds(switches.added_jitter),
            Self::Interpolation => word(switches.interpolation),
            Self::Prediction => word(switches.prediction),
            Self::Outline => word(switches.outline),
        }
    }
}

fn milliseconds(time: Seconds) -> String {
    format!("{:.0} ms", time * 1000.0)
}

pub fn draw(painter: &Painter, viewer: &Viewer, buttons: &mut Buttons<Action>, cx: &Context) {
    let stats = viewer.net_stats();
    let when_predicting = |figure: String| if stats.predicting { figure } else { "-".into() };
    let figures = [
        ("round trip", stats.round_trip.map_or("-".into(), milliseconds)),
        ("jitter", milliseconds(stats.jitter)),
        ("buffer", milliseconds(stats.buffer)),
        ("bytes a second", stats.bytes_per_second.to_string()),
        ("corrections", when_predicting(stats.corrections.to_string())),
        ("the last one", when_predicting(format!("{:.1} px", stats.last_correction))),
    ];
    let height = (figures.len() + SWITCHES.len() + 1) as f32 * LINE_HEIGHT + 18.0;
    let panel = Rect::new(
        (painter.bounds().right() - WIDTH - 6.0).max(0.0),
        72.0_f32.min(painter.bounds().h - height),
        WIDTH,
        height,
    );
    painter.fill_rounded(panel, colour::INK.with_alpha(0.88));
    let mut line = Rect { h: LINE_HEIGHT, ..inset(panel, 8.0, 6.0) };
    buttons.area(painter, cx, line, Action::Network);
    painter.label("NETWORK", line, Align::Left, 8.0, colour::SKY);
    painter.label("F4 ×", line, Align::Right, 8.0, colour::STEEL);
    for (label, figure) in figures {
        line.y += LINE_HEIGHT;
        painter.label(label, line, Align::Left, 8.0, colour::SILVER);
        painter.label(&figure, line, Align::Right, 8.0, colour::WHITE);
    }
    line.y += 6.0;
    for (switch, key, label) in SWITCHES {
        line.y += LINE_HEIGHT;
        if buttons.area(painter, cx, line, Action::Switch(switch)) {
            painter.fill(inset(line, -4.0, 0.0), colour::SLATE);
        }
        painter.label(&format!("{key:<3} {label}"), line, Align::Left, 8.0, colour::SILVER);
        painter.label(
            &switch.setting(viewer.net_switches()),
            line,
            Align::Right,
            8.0,
            colour::GOLD,
        );
    }
}
