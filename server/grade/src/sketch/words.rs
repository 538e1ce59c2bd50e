//! Reads the HUD and the end screens from a sketch's texts.

use labcade_shared::scene::{Entity, Phase, Rect, Values};

use super::{centre, picture::Picture};

const LIVES: &str = "lives";
const TIME: &str = "time";
/// The values that are read.
pub const NAMES: [&str; 2] = [LIVES, TIME];

/// Reads the texts above the map, in drawing order. A number is told by its label, or else by the
/// icon beside it. With neither, lives are on the left and time on the right, as in the handout.
pub fn hud(texts: &[&Entity], icons: &[(Picture, Rect)]) -> Values {
    let mut labels: Vec<_> = icons
        .iter()
        .filter_map(|&(picture, place)| match picture {
            Picture::ClockIcon => Some((Some(TIME), place)),
            Picture::LivesIcon | Picture::Walker(..) => Some((Some(LIVES), place)),
            _ => None,
        })
        .collect();
    let is_word = |text: &&&Entity| !text.text.contains(|c: char| c.is_ascii_digit());
    labels
        .extend(texts.iter().filter(is_word).filter_map(|it| Some((label(&it.text)?, it.rect()))));
    let mut values = Values::default();
    for text in texts {
        let Some(number) = number(&text.text) else { continue };
        let (x, y) = centre(text.rect());
        // A label stands before its number, so one that comes after seems further off.
        let distance = |place: &Rect| {
            let across = text.rect().x - centre(*place).0;
            across.max(-3 * across) + (y - centre(*place).1).abs()
        };
        let nearest = labels.iter().min_by_key(|(_, place)| distance(place));
        let is_beside = |(_, place): &&(_, Rect)| distance(place) <= 96;
        let by_side = Some(if x < 240 { LIVES } else { TIME });
        let name = label(&text.text).or(nearest.filter(is_beside).map(|&(name, _)| name));
        let is_labelled = |name| labels.iter().any(|(known, _)| *known == Some(name));
        if let Some(name) = name.unwrap_or(by_side.filter(|&name| !is_labelled(name))) {
            values.set(name, number);
        }
    }
    values
}

/// Returns `Some(None)` for the label of a value that is not read, such as a score.
fn label(text: &str) -> Option<Option<&'static str>> {
    let text = text.to_lowercase();
    let has = |words: &[&str]| words.iter().any(|word| text.contains(word));
    if has(&["live", "life", "hp"]) {
        Some(Some(LIVES))
    } else if has(&["time", "sec"]) {
        Some(Some(TIME))
    } else {
        has(&["score", "level", "lv", "stage", "point", "fps"]).then_some(None)
    }
}

/// Reads the first number, which may be negative, or minutes and seconds. A fraction rounds up, as
/// the game's clock does.
fn number(text: &str) -> Option<i64> {
    let start = text.find(|c: char| c.is_ascii_digit())?;
    let mut parts = text[start..].split(|c: char| !c.is_ascii_digit());
    let digits = parts.next()?;
    let whole = i64::from(digits.parse::<i32>().ok()?);
    let rest = parts.next().and_then(|rest| rest.parse::<i32>().ok());
    let value = match (text[start + digits.len()..].chars().next(), rest) {
        (Some(':'), Some(seconds)) => whole * 60 + i64::from(seconds),
        (Some('.'), Some(fraction)) => whole + i64::from(fraction > 0),
        _ => whole,
    };
    Some(if text[..start].ends_with('-') { -value } else { value })
}

/// Returns the end that these texts announce, if their words tell.
pub fn outcome(texts: &[&str]) -> Option<Phase> {
    let text = texts.join(" ").to_lowercase();
    let has = |stems: &[&str]| {
        let mut words = text.split(|c: char| !c.is_alphabetic());
        words.any(|word| stems.iter().any(|stem| word.starts_with(stem)))
    };
    // "Game over" may head either screen.
    if has(&["win", "won", "youwin", "victor", "congrat"]) {
        Some(Phase::Won)
    } else {
        has(&["over", "gameover", "lose", "lost", "defeat"]).then_some(Phase::Lost)
    }
}
