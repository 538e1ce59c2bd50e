//! Turns the HUD's widgets into lines of text.

use std::collections::BTreeMap;

use labcade_client_core::{Frame, clock, program::number_text};
use labcade_shared::{
    Seat,
    scene::{Value, Whose, Widget, WidgetStyle},
};
use ratatui::{
    style::Stylize,
    text::{Line, Span},
};

use super::Sprites;
use crate::colour::{STEEL, legible};

/// The number of characters inside a bar.
const BAR: i64 = 5;

/// How much of each widget is shown. Each level is tried in turn until the HUD fits.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Detail {
    Full,
    /// Bars and gaps are one character, and names are short.
    Brief,
    /// Labels are one letter too.
    Terse,
}

/// Returns at most `rows` lines. The match's own widgets come first, then each seat's, on a line of
/// its own if there is room.
pub fn lines<'a>(
    match_frame: &Frame,
    widgets: impl Iterator<Item = &'a Widget> + Clone,
    sprites: &Sprites,
    width: u16,
    rows: u16,
) -> Vec<Line<'static>> {
    let mut lines = Vec::new();
    for detail in [Detail::Full, Detail::Brief, Detail::Terse] {
        let mut groups = BTreeMap::<Option<Seat>, Vec<Span<'_>>>::new();
        for widget in widgets.clone() {
            let whose = if let Whose::Seat(seat) = widget.whose { Some(seat) } else { None };
            let spans =
                describe(match_frame, widget, whose.unwrap_or(match_frame.seat), sprites, detail);
            groups.entry(whose).or_default().extend(spans.into_iter().flatten());
        }
        let apart = groups.len() <= rows.into();
        lines = Vec::<Line<'_>>::new();
        for group in groups.into_values().map(Line::from) {
            let full = lines.len() >= rows.into();
            let fits = |last: &Line<'_>| last.width() + group.width() <= width.into();
            match lines.last_mut() {
                Some(last) if full || (!apart && fits(last)) => last.spans.extend(group),
                _ => lines.push(group),
            }
        }
        // Each line ends with a gap, which need not fit.
        lines.iter_mut().for_each(|line| drop(line.spans.pop()));
        if lines.iter().all(|line| line.width() <= width.into()) {
            break;
        }
    }
    lines
}

/// Returns a widget's label, its value and the gap after it, unless the widget is hidden or has no
/// text.
fn describe(
    match_frame: &Frame,
    widget: &Widget,
    seat: Seat,
    sprites: &Sprites,
    detail: Detail,
) -> Option<[Span<'static>; 3]> {
    let scene = &match_frame.scene;
    let value = || scene.hud.for_seat(seat, &widget.value);
    let number = || value()?.number();
    let mut label = widget.label.to_string();
    let text = match widget.style {
        WidgetStyle::Plain => match value()? {
            Value::Null | Value::Flag(false) => return None,
            Value::Flag(true) => std::mem::take(&mut label),
            Value::Text(text) => text.to_string(),
            Value::List(names) => names.join(", "),
            Value::Number(_) | Value::Counter(_) => {
                if label.is_empty() {
                    label = widget.value.replace('_', " ");
                }
                number_text(scene, value()?)?
            }
        },
        WidgetStyle::Clock => clock(number()?),
        WidgetStyle::Tenths => format!("{}.{}", number()? / 10, (number()? % 10).abs()),
        WidgetStyle::Percent => format!("{}%", number()?),
        WidgetStyle::Pips => number()?.to_string(),
        WidgetStyle::Bar { max } => bar(number()?, max, detail),
        WidgetStyle::Icons => {
            let Value::List(names) = value()? else { return None };
            let glyphs = names.iter().map(|name| {
                let sprite = sprites.get(&scene.game, &format!("{}.{name}", widget.icon));
                sprite.and_then(|it| it.style.glyph.as_ref()).map_or(&**name, |glyph| &glyph.text)
            });
            glyphs.collect::<Vec<_>>().join(" ")
        }
        WidgetStyle::PlayerName => {
            let letters = [16, 8, 4][detail as usize];
            scene.players.get(usize::from(seat))?.name.chars().take(letters).collect()
        }
        WidgetStyle::Panel { .. }
        | WidgetStyle::Log
        | WidgetStyle::Prompt
        | WidgetStyle::Inset { .. } => return None,
    };
    let label = match label.chars().next() {
        None => label,
        Some(initial) if detail == Detail::Terse => format!("{}:", initial.to_uppercase()),
        Some(_) if detail == Detail::Brief => format!("{}:", label.to_uppercase()),
        Some(_) => format!("{} ", label.to_uppercase()),
    };
    let gap = if detail == Detail::Full { "  " } else { " " };
    let shown = !text.is_empty();
    shown.then(|| [label.fg(STEEL), text.fg(legible(widget.colour)).bold(), gap.into()])
}

fn bar(value: i64, max: u32, detail: Detail) -> String {
    let max = i64::from(max.max(1));
    let part = |steps: i64| (value.clamp(0, max) * steps / max) as usize;
    if detail == Detail::Full {
        format!("[{:.<width$}]", "#".repeat(part(BAR)), width = BAR as usize)
    } else {
        [".", "-", "=", "#"][part(3)].into()
    }
}
