//! Words a bot's note for the inspector.

use labcade_shared::{replay::BotNote, scene::Scene};

/// Returns a note's text, after its bot's name and its tick.
pub fn note_line(scene: &Scene, note: &BotNote) -> String {
    let named = scene.players.get(usize::from(note.seat)).filter(|it| !it.name.is_empty());
    let name = named
        .map_or_else(|| format!("Player {}", u16::from(note.seat) + 1), |it| it.name.to_string());
    format!("{name}, tick {}: {}", note.tick, note.text).trim_end_matches([' ', ':']).into()
}
