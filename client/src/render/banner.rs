//! Draws the text over the picture: the scene's own banner, or else one for its phase.

use labcade_client_core::{Frame, Seconds, Viewer};
use labcade_shared::scene::{Align, Banner, Phase, Scene, WidgetStyle};
use macroquad::prelude::{Rect, vec2};

use crate::gfx::{Painter, centred, colour, columns, inset, width_of, wrap};

const MARGIN: f32 = 16.0;

pub fn draw(painter: &Painter, field: Rect, frame: &Frame, viewer: &Viewer, now: Seconds) {
    let scene = &frame.scene;
    if scene.phase == Phase::Countdown {
        let digit = scene.countdown.to_string();
        let place = centred(field, vec2(width_of(&digit, 64.0), 64.0));

        return painter.outlined(&digit, place.point().floor(), 64.0, colour::GOLD);
    }
    let room = viewer.welcome().map(|welcome| welcome.room.as_str());
    let Some(mut banner) = viewer.pause_banner().or_else(|| banner(scene, room)) else { return };
    banner.lines.extend(viewer.attempts_left().map(Into::into));
    let hint = match viewer.seat() {
        Some(_) if viewer.may_play_again() => "Enter: play again   Esc: menu",
        Some(_) if scene.phase.is_over() => "Esc: menu",
        Some(_) if scene.phase == Phase::Waiting => "Esc: menu, and a link to share",
        _ => "",
    };
    let accent = match scene.phase {
        Phase::Lost => colour::RED,
        Phase::Waiting | Phase::Paused => colour::SKY,
        _ => colour::GOLD,
    };

    // At the end of a text game, the banner covers the unused command line so that the last picture
    // stays visible.
    let prompt = scene.stage.widgets.iter().find(|widget| widget.style == WidgetStyle::Prompt);
    let spare_top = prompt.filter(|_| scene.phase.is_over()).map(|it| it.place.y as f32 - 2.0);

    let room = field.w - 2.0 * MARGIN;
    let fitting = |text: &str, sizes: &[f32]| {
        sizes.iter().copied().find(|&size| width_of(text, size) <= room).unwrap_or(8.0)
    };
    let largest = if spare_top.is_some() { 2 } else { usize::from(scene.phase == Phase::Playing) };
    let title_size = fitting(&banner.title, &[32.0, 24.0, 16.0][largest..]);
    let is_short = spare_top.is_none() && banner.lines.len() as f32 * 24.0 < field.h / 2.0;
    // A pause's lines are sentences, which wrap well. A game's may be the rows of a table.
    let unbroken = banner.lines.iter().filter(|_| scene.phase != Phase::Paused);
    let sizes = unbroken.map(|line| fitting(line, &[16.0]));
    let size = sizes.fold(if is_short { 16.0 } else { 8.0 }, f32::min);
    let lines = banner.lines.iter().flat_map(|line| wrap(line, columns(room, size)));
    let mut rows = vec![(banner.title.as_str(), title_size, title_size + MARGIN, accent)];
    rows.extend(lines.map(|line| (line, size, size + 8.0, colour::WHITE)));
    if !hint.is_empty() {
        let glow = 0.8 + 0.2 * (now * 4.0).sin() as f32;
        rows.push((hint, 8.0, 28.0, colour::SILVER.with_alpha(glow)));
    }

    let height = rows.iter().map(|row| row.2).sum::<f32>() + MARGIN;
    let mut band = centred(field, vec2(field.w, height));
    if let Some(top) = spare_top {
        let bottom = f32::from(scene.stage.height) - 2.0;
        band.y = top.min(bottom - height);
        band.h = bottom - band.y;
    } else if scene.phase != Phase::Playing {
        painter.fill(field, colour::INK.with_alpha(0.4));
    }
    painter.fill(band, colour::INK.with_alpha(if spare_top.is_some() { 1.0 } else { 0.88 }));
    for y in [band.y - 2.0, band.bottom()] {
        painter.fill(Rect { y, h: 2.0, ..band }, accent);
    }
    let mut y = band.y + (band.h - height + MARGIN) / 2.0;
    for (text, size, h, colour) in rows {
        painter.label(text, Rect { y, h, ..inset(band, MARGIN, 0.0) }, Align::Centre, size, colour);
        y += h;
    }
}

fn banner(scene: &Scene, room: Option<&str>) -> Option<Banner> {
    let say = |title: &str, lines: Vec<String>| {
        Some(Banner { title: title.into(), lines: lines.into_iter().map(Into::into).collect() })
    };
    let score =
        || scene.hud.shared.number("score").map(|it| format!("Score {it}")).into_iter().collect();
    match scene.phase {
        Phase::Waiting => {
            let free = scene.players.iter().filter(|player| player.name.is_empty()).count();
            let wanted = match free {
                0 => "Waiting for the start".into(),
                1 => "Waiting for 1 player".into(),
                _ => format!("Waiting for {free} players"),
            };
            say(&room.map_or("WAITING".into(), |room| format!("ROOM {room}")), vec![wanted])
        }
        _ if scene.banner.is_some() => scene.banner.clone(),
        Phase::Won => say("YOU WIN", score()),
        Phase::Lost => say("GAME OVER", score()),
        Phase::Ended => {
            let seat = scene.hud.shared.number("winner").and_then(|it| usize::try_from(it).ok());
            let winner = seat.and_then(|seat| scene.players.get(seat));
            say(&winner.map_or("DRAW".into(), |it| format!("{} WINS", it.name)), Vec::new())
        }
        Phase::Playing | Phase::Countdown | Phase::Paused => None,
    }
}

#[cfg(test)]
mod tests {
    use labcade_shared::scene::Player;

    use super::*;

    fn title(phase: Phase, change: impl FnOnce(&mut Scene)) -> Option<String> {
        let players = vec![Player { name: "Ada".into(), ..Player::default() }, Player::default()];
        let mut scene = Scene { phase, players, ..Scene::default() };
        change(&mut scene);
        banner(&scene, Some("KXQT")).map(|banner| banner.title.into())
    }

    #[test]
    fn each_phase_has_words_unless_the_game_gives_its_own() {
        assert_eq!(title(Phase::Playing, |_| ()), None);
        assert_eq!(title(Phase::Waiting, |_| ()).unwrap(), "ROOM KXQT");
        assert_eq!(title(Phase::Lost, |_| ()).unwrap(), "GAME OVER");
        assert_eq!(title(Phase::Ended, |_| ()).unwrap(), "DRAW");
        let won = |scene: &mut Scene| _ = scene.hud.shared.set("winner", 0);
        assert_eq!(title(Phase::Ended, won).unwrap(), "Ada WINS");
        let own = Banner { title: "FINISH".into(), lines: Vec::new() };
        assert_eq!(title(Phase::Won, |scene| scene.banner = Some(own)).unwrap(), "FINISH");
    }
}
