//! Words the text over the picture: the scene's own banner, or else one for its phase.

use labcade_client_core::{Viewer, program};
use labcade_shared::{
    program::is_program,
    scene::{Banner, Phase, Scene, WidgetStyle},
};
use macroquad::prelude::{Rect, vec2};

use super::{Anchor, Card};
use crate::gfx::{Painter, centred, colour, width_of};

/// Draws the countdown's digit, while there is one.
pub fn draw_countdown(painter: &Painter, field: Rect, scene: &Scene) {
    if scene.phase == Phase::Countdown {
        let digit = scene.countdown.to_string();
        let place = centred(field, vec2(width_of(&digit, 64.0), 64.0));
        painter.outlined(&digit, place.point().floor(), 64.0, colour::GOLD);
    }
}

/// Returns the card that everyone who sees this frame gets.
pub fn card(viewer: &Viewer) -> Option<Card> {
    let scene = &viewer.frame().filter(|it| it.scene.phase != Phase::Countdown)?.scene;
    let room = viewer.welcome().map(|welcome| welcome.room.as_str());
    let pause = viewer.pause_banner();
    let accent = match scene.phase {
        Phase::Lost => colour::RED,
        _ if program::has_stopped(scene) => colour::RED,
        Phase::Waiting => colour::SKY,
        _ if pause.is_some() => colour::SKY,
        _ => colour::GOLD,
    };
    let mut banner = pause.or_else(|| banner(scene, room))?;
    // A hosted room's code is too long to read out, and its game is new to everyone.
    if let Some(title) = viewer.program_title().filter(|_| scene.phase == Phase::Waiting) {
        banner.title = title.into();
    }
    // At the end of a text game, the card covers the unused command line so that the last picture
    // stays visible.
    let has_prompt = scene.stage.widgets.iter().any(|widget| widget.style == WidgetStyle::Prompt);
    let anchor = if has_prompt && scene.phase.is_over() { Anchor::Bottom } else { Anchor::Middle };
    let lines = banner.lines.iter().map(ToString::to_string).collect();
    Some(Card { lines, ..Card::new(banner.title, accent, anchor) })
}

fn banner(scene: &Scene, room: Option<&str>) -> Option<Banner> {
    let say = |title: &str, lines: Vec<String>| {
        Some(Banner { title: title.into(), lines: lines.into_iter().map(Into::into).collect() })
    };
    let has_table = is_program(scene) && scene.players.len() > 1;
    let table = || if has_table { program::score_rows(scene) } else { Vec::new() };
    let score = || {
        let own = || program::score(scene, 0).filter(|_| is_program(scene) && !has_table);
        let score = scene.hud.shared.number("score").or_else(own);
        score.map_or_else(table, |it| vec![format!("Score {it}")])
    };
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
        Phase::Ended if is_program(scene) && !has_table => say("THE END", score()),
        Phase::Ended => {
            let seat = scene.hud.shared.number("winner").and_then(|it| usize::try_from(it).ok());
            let winner = seat.and_then(|seat| scene.players.get(seat));
            say(&winner.map_or("DRAW".into(), |it| format!("{} WINS", it.name)), table())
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
