//! Lists the busiest scenes of the shipped packs, and of packs at the limits.

use labcade_client_core::NewMatch;
use labcade_games::pack::PackFiles;
use serde_json::{Value, json};

use crate::network::play;

pub struct Case {
    pub name: &'static str,
    pub game: NewMatch,
    /// The pack to play in place of the game's default.
    pub source: Option<PackFiles>,
    pub view: View,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum View {
    Player,
    Player3d,
    Spectator,
    /// A replay at eight times its speed.
    Replay,
}

pub fn all() -> Vec<Case> {
    use View::{Player, Player3d, Replay, Spectator};
    let case = |name, game, seats, options: &[_], view, source| Case {
        name,
        game: NewMatch { seats: Some(seats), ..play(game, options) },
        source,
        view,
    };
    let (bots, hard) = ([("mode", "versus"), ("bots", "3")], [("difficulty", "hard")]);
    let duel = [("bot1", "hard")];
    vec![
        case("Demolition Man, four seats", "demolition", 4, &bots, Player, None),
        case("Frogger, hard, four seats", "frogger", 4, &hard, Player, None),
        case("Frogger, hard, in 3-D", "frogger", 4, &hard, Player3d, None),
        case("runner, eight seats", "runner", 8, &hard, Player, None),
        case("arena", "arena", 2, &duel, Player, None),
        case("arena, watched", "arena", 2, &duel, Spectator, None),
        case("arena, replayed at 8×", "arena", 2, &duel, Replay, None),
        case("adventure", "adventure", 1, &[], Player, None),
        case("runner, eight seats, crowded", "runner", 8, &[], Player, Some(coin_shower())),
        case("Demolition Man, 64 × 64, full", "demolition", 1, &[], Player, Some(horde())),
        case("Frogger, 80 × 22, full", "frogger", 1, &[], Player, Some(gridlock())),
        case("Frogger, 80 × 22, full, watched", "frogger", 1, &[], Spectator, Some(gridlock())),
        case("Frogger, 80 × 22, full, in 3-D", "frogger", 1, &[], Player3d, Some(gridlock())),
    ]
}

/// Returns a runner's level with as many things in view as the rules allow.
fn coin_shower() -> PackFiles {
    let coin = |n: u32| json!({"kind": "coin", "x": 200 + n * 2, "lift": 8 + n % 13 * 24});
    let things: Vec<_> = (0..6_000).map(coin).collect();
    let level = json!({"blocks": [{"width": 13_000, "height": 64}], "things": things});
    PackFiles::single("level.json", level.to_string())
}

/// Returns the largest map, with a walled-in player and nearly 2,000 enemies.
fn horde() -> PackFiles {
    let cell = |x: u32, y: u32| match (x, y) {
        (1, 1) => 'P',
        (62, 62) => 'G',
        (0 | 63, _) | (_, 0 | 63) | (..=2, ..=2) => 'W',
        _ if (x + y).is_multiple_of(2) => 'R',
        _ => ' ',
    };
    let rows = (0..64).map(|y| (0..64).map(move |x| cell(x, y)).chain(['\n']));
    PackFiles::single("map.txt", rows.flatten().collect::<String>())
}

/// Returns the largest board, with nearly 2,000 things, all moving.
fn gridlock() -> PackFiles {
    let lane = |row: i32| {
        let (ground, kind) = if row > 10 { ("water", "log") } else { ("road", "vehicle") };
        let thing = |n: u32| json!({"type": kind, "position": f64::from(n) * 0.8, "length": 1});
        let things: Vec<_> = (0..99).map(thing).collect();
        json!({"type": ground, "speed": (row % 2 * 2 - 1) * 64, "objects": things})
    };
    let hedge = json!({"type": "hedge", "objects": [{"type": "exit", "position": 40}]});
    let lanes: Vec<Value> =
        [json!({"type": "grass"})].into_iter().chain((1..=20).map(lane)).chain([hedge]).collect();
    let board = json!({"size": [80, 22], "start": [40, 0], "lanes": lanes});
    PackFiles::single("board.json", board.to_string())
}
