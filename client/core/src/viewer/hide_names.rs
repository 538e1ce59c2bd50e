//! Takes the players' names out of a scene.

use labcade_shared::{
    Name,
    scene::{Log, Scene},
};

/// Replaces each player's name with `Player N`, in the seats, the banner, the log and the text on
/// entities.
pub(super) fn hide(scene: &mut Scene) {
    let named = scene.players.iter_mut().zip(1..).filter(|(player, _)| !player.name.is_empty());
    let aliases = named.map(|(player, number): (_, u32)| {
        let alias = Name::from(format!("Player {number}"));
        (std::mem::replace(&mut player.name, alias.clone()), alias)
    });
    let aliases: Vec<_> = aliases.collect();
    let banner = scene.banner.iter_mut().flat_map(|it| it.lines.iter_mut().chain([&mut it.title]));
    let labels = scene.entities.iter_mut().flat_map(|it| [&mut it.text, &mut it.name]);
    for text in banner.chain(labels).filter(|text| !text.is_empty()) {
        *text = replace(text, &aliases);
    }
    let mut log = Log::default();
    scene.log.lines().for_each(|line| log.push(replace(line, &aliases)));
    scene.log = log;
}

/// Replaces whole words only, in any letter case, so that a player called Al leaves `wall` alone.
fn replace(mut text: &str, aliases: &[(Name, Name)]) -> Name {
    let mut out = String::new();
    while let Some(first) = text.chars().next() {
        let at_word = !out.ends_with(char::is_alphanumeric);
        let here = aliases.iter().filter(|_| at_word).filter_map(|(name, alias)| {
            let (start, rest) = text.split_at_checked(name.len())?;
            let whole = !rest.starts_with(char::is_alphanumeric);
            (whole && start.to_lowercase() == name.to_lowercase()).then_some((alias, rest))
        });
        if let Some((alias, rest)) = here.min_by_key(|(_, rest)| rest.len()) {
            out.push_str(alias);
            text = rest;
        } else {
            out.push(first);
            text = &text[first.len_utf8()..];
        }
    }
    out.into()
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
