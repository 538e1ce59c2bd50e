//! Takes the players' names out of a scene.

use labcade_shared::scene::Scene;

/// Replaces each player's name with `Player N`, in the seats, the banner, the log and the text on
/// entities.
pub(super) fn hide(scene: &mut Scene) {
    scene.rename_players(|seat, _| Some(format!("Player {}", seat + 1).into()));
}

#[cfg(test)]
mod tests {
    use labcade_shared::scene::{Banner, Player};

    use super::*;

    #[test]
    fn names_go_from_seats_banner_and_log_but_other_words_stay() {
        let players = ["Al", "Al Bo", ""].map(|it| Player { name: it.into(), ..Player::default() });
        let banner = Banner { title: "AL BO WINS".into(), lines: Vec::new() };
        let mut scene = Scene { players: players.into(), banner: Some(banner), ..Scene::default() };
        scene.log.push("Al: look at the wall");
        hide(&mut scene);
        let names: Vec<_> = scene.players.iter().map(|player| player.name.as_str()).collect();
        assert_eq!(names, ["Player 1", "Player 2", ""]);
        assert_eq!(scene.banner.unwrap().title, "Player 2 WINS");
        assert_eq!(scene.log.lines().next().unwrap(), "Player 1: look at the wall");
    }
}
