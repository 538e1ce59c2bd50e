//! Says who has gone, and who wants a rematch.

use labcade_shared::{
    Seat,
    scene::{Phase, Scene, Value},
};

use crate::Viewer;

/// Returns whether a seat has asked for a new match.
pub fn wants_rematch(scene: &Scene, seat: Seat) -> bool {
    scene.hud.for_seat(seat, "rematch") == Some(&Value::Flag(true))
}

/// Returns a sentence for each player of a live match who has gone or wants a rematch.
pub fn presence_lines(viewer: &Viewer) -> Vec<String> {
    let is_live = viewer.scrubber().is_none_or(|scrubber| scrubber.live);
    let scene = viewer.frame().map(|frame| &frame.scene).filter(|_| is_live);
    let Some(scene) = scene.filter(|it| it.players.len() > 1 && it.phase != Phase::Waiting) else {
        return Vec::new();
    };
    let own = viewer.local_seats();
    let others = scene.players.iter().zip(0..=Seat::MAX).filter(|(_, seat)| !own.contains(seat));
    let lines = others.filter_map(|(player, seat)| {
        Some(match (player.name.as_str(), player.present) {
            ("", _) => format!("Player {} has left", u16::from(seat) + 1),
            (name, false) if scene.phase.is_over() => format!("{name} has left"),
            (name, false) => format!("{name} is away"),
            (name, true) if wants_rematch(scene, seat) => format!("{name} wants a rematch"),
            _ => return None,
        })
    });
    let has_asked = own.iter().any(|&seat| wants_rematch(scene, seat));
    lines.chain(has_asked.then(|| "You asked for a rematch".into())).collect()
}
