//! Chooses and draws the card over a match: its goal and keys, a tally, a pause or its end.

use labcade_client_core::{
    Hold, KeyHint, Seconds, Viewer, key_guide, presence_lines, wants_rematch,
};
use labcade_shared::scene::{Phase, Scene};
use macroquad::prelude::{Rect, vec2};

use super::Action;
use crate::{
    app::Context,
    gfx::{CAP_HEIGHT, Painter, cap_width, colour, width_of},
    render::{Anchor, Card, phase_card},
    ui::{self, Buttons},
};

/// The end screen waits this long after a death, so that its cause can be seen.
const LAST_DEATH_TIME: Seconds = 1.2;
const GAP: f32 = 6.0;
const KEY_ROW_HEIGHT: f32 = CAP_HEIGHT + 4.0;

/// What a card's layout depends on.
pub struct Layout {
    pub area: Rect,
    /// The edge that is further from the player, so that a card there hides nothing important.
    pub far_edge: Anchor,
    /// Where the first card goes. A level's goal is often at the far edge, and should show.
    pub start: Anchor,
    /// Whether the match has been over for so long that a tap is not meant for the game.
    pub may_restart: bool,
}

/// The caps of some keys, and what they do.
struct Chip(Vec<String>, String);

impl Chip {
    fn width(&self) -> f32 {
        let caps: f32 = self.0.iter().map(|cap| cap_width(cap) + 2.0).sum();
        caps + width_of(&self.1, 8.0) + 2.0 + 2.0 * GAP
    }
}

pub fn draw(
    painter: &Painter,
    layout: &Layout,
    viewer: &Viewer,
    buttons: &mut Buttons<Action>,
    cx: &Context,
) {
    let Some(scene) = viewer.frame().map(|frame| &frame.scene) else { return };
    let Some(mut card) = choose(viewer, scene, layout, cx) else { return };
    let width = Card::inner_width(layout.area);
    let shows_keys = is_before_play(scene) && !cx.is_touch;
    let keys = if shows_keys { key_rows(viewer, width, cx) } else { Vec::new() };
    let offers = offers(viewer, scene, cx);
    let keys_height = if keys.is_empty() { 0.0 } else { keys.len() as f32 * KEY_ROW_HEIGHT + GAP };
    let offers_height = if offers.is_empty() { 0.0 } else { ui::row_height(cx) + GAP };
    card.footer_height = keys_height + offers_height;
    let footer = card.draw(painter, layout.area);

    let notes = card.notes.into_iter().map(|(note, _)| note);
    let chips = keys.iter().flatten().map(|Chip(caps, does)| format!("{}: {does}", caps.join(" ")));
    let words = [card.title].into_iter().chain(card.lines).chain(notes).chain(chips);
    cx.description.borrow_mut().lines.extend(words);
    for (row, chips) in keys.iter().enumerate() {
        let width = chips.iter().map(Chip::width).sum::<f32>() - 2.0 * GAP;
        let top = footer.y + GAP + row as f32 * KEY_ROW_HEIGHT;
        let mut at = vec2(footer.center().x - width / 2.0, top).floor();
        for Chip(caps, action) in chips {
            for cap in caps {
                at.x += painter.key_cap(cap, at) + 2.0;
            }
            painter.shadowed(action, at + vec2(2.0, 3.0), 8.0, colour::SILVER);
            at.x += width_of(action, 8.0) + 2.0 + 2.0 * GAP;
        }
    }
    if layout.may_restart || !scene.phase.is_over() {
        let row = Rect { y: footer.y + keys_height + GAP, h: ui::row_height(cx), ..footer };
        draw_offers(painter, row, offers, buttons, cx);
    }
}

fn is_before_play(scene: &Scene) -> bool {
    matches!(scene.phase, Phase::Waiting | Phase::Countdown) || Hold::of(scene) == Some(Hold::Start)
}

fn choose(viewer: &Viewer, scene: &Scene, layout: &Layout, cx: &Context) -> Option<Card> {
    let far_edge = layout.far_edge;
    let goal = viewer.goal().map(String::from);
    let moments = viewer.moments();
    if Hold::of(scene) == Some(Hold::Start) {
        return Some(start_card(viewer, scene, layout.start, cx));
    }
    if scene.phase == Phase::Countdown {
        let title = viewer.program_title().or(goal.as_ref().map(|_| ""))?;
        let card = Card { lines: Vec::from_iter(goal), ..Card::new(title, colour::GOLD, far_edge) };
        return viewer.seat().map(|_| card);
    }
    let Some(mut card) = phase_card(viewer) else {
        let tally = moments.tally()?;
        let rows = tally.rows.iter().map(|(what, points)| format!("{what:<17}{points:>6}"));
        // A shared room plays on, so the tally keeps out of the way.
        let anchor = if scene.phase == Phase::Playing { far_edge } else { Anchor::Middle };
        return Some(Card {
            lines: rows.collect(),
            ..Card::new(&*tally.title, colour::GOLD, anchor)
        });
    };
    if scene.phase == Phase::Waiting {
        card.notes.extend(goal.map(|goal| (goal, colour::SILVER)));
    } else if scene.phase.is_over() {
        if moments.death().is_some_and(|(_, age)| age < LAST_DEATH_TIME) {
            return None;
        }
        let cause = moments.last_death().filter(|_| scene.phase == Phase::Lost);
        card.notes.extend(cause.map(|death| (death.cause.to_string(), colour::PINK)));
        card.notes.extend(viewer.attempts_left().map(|left| (left, colour::WHITE)));
        card.notes.extend(presence_lines(viewer).into_iter().map(|line| (line, colour::LIME)));
        card.notes.extend(viewer.ranking_lines().into_iter().map(|line| (line, colour::SKY)));
    }
    Some(card)
}

fn start_card(viewer: &Viewer, scene: &Scene, anchor: Anchor, cx: &Context) -> Card {
    let is_typed = viewer.controls().is_some_and(|controls| controls.typing);
    let has_keys = viewer.welcome().is_some_and(|welcome| !welcome.keys.is_empty());
    let prompt = match () {
        () if viewer.seat().is_none() => "Waiting for the first move",
        () if is_typed => "",
        () if !has_keys && cx.is_touch => "Tap the picture to start",
        () if !has_keys => "Click the picture to start",
        () if cx.is_touch || cx.uses_pad => "Press a button to start",
        () => "Press one of these keys to start",
    };
    let speed = scene.hud.shared.number("speed_percent").map(|it| format!("Speed {it}%"));
    let notes = speed.into_iter().chain((!prompt.is_empty()).then(|| prompt.into()));
    // A story opens with text at the bottom, and needs no more than a line above it.
    let title = viewer.program_title().unwrap_or(if is_typed { "" } else { "READY?" });
    let anchor = if is_typed { Anchor::Top } else { anchor };
    Card {
        lines: viewer.goal().into_iter().map(String::from).collect(),
        notes: notes.map(|note| (note, colour::LIME)).collect(),
        ..Card::new(title, colour::GOLD, anchor)
    }
}

/// Returns what is written on the button that presses a key.
pub fn cap(hint: &KeyHint, cx: &Context) -> String {
    ui::key_cap(hint.pad_button.filter(|_| cx.uses_pad).map_or(&hint.button, |it| it.name()))
}

/// Sets each local player's keys in rows of some width.
fn key_rows(viewer: &Viewer, width: f32, cx: &Context) -> Vec<Vec<Chip>> {
    let guides = key_guide(viewer);
    let mut rows: Vec<Vec<Chip>> = Vec::new();
    for (player, hints) in (1..).zip(&guides).filter(|(_, hints)| !hints.is_empty()) {
        let (moves, others): (Vec<_>, Vec<_>) = hints.iter().partition(|it| it.is_movement());
        let moves: Vec<_> = moves.into_iter().map(|hint| cap(hint, cx)).collect();
        let moves = (!moves.is_empty()).then(|| Chip(moves, "move".into()));
        let others = others.into_iter().map(|hint| {
            let cap = cap(hint, cx);
            let action = if cap.eq_ignore_ascii_case(&hint.action) { "" } else { &hint.action };
            Chip(vec![cap], action.into())
        });
        let whose = (guides.len() > 1).then(|| Chip(Vec::new(), format!("P{player}")));
        let mut row = Vec::new();
        for chip in whose.into_iter().chain(moves).chain(others) {
            if row.iter().chain([&chip]).map(Chip::width).sum::<f32>() > width + 2.0 * GAP {
                rows.push(std::mem::take(&mut row));
            }
            row.push(chip);
        }
        rows.push(row);
    }
    rows
}

/// Returns the card's buttons. The first is the one that Enter presses, if it has a key.
fn offers(viewer: &Viewer, scene: &Scene, cx: &Context) -> Vec<(String, Action)> {
    let Some(seat) = viewer.seat() else { return Vec::new() };
    let with_key = |text: &str, key: &str, pad: &str| match () {
        () if cx.is_touch => text.into(),
        () => format!("{}: {text}", if cx.uses_pad { pad } else { key }),
    };
    let mut offers = Vec::new();
    if scene.phase == Phase::Waiting {
        if viewer.match_with_bots().is_some() {
            offers.push((with_key("Play a bot", "Enter", "A"), Action::PlayBots));
        }
        offers.push(("Copy link".into(), Action::CopyLink));
    } else if scene.phase.is_over() {
        if viewer.may_play_again() && !wants_rematch(scene, seat) {
            offers.push((with_key("Play again", "Enter", "A"), Action::Restart));
        }
        offers.push(("Lobby".into(), Action::Leave));
    }
    offers
}

fn draw_offers(
    painter: &Painter,
    row: Rect,
    offers: Vec<(String, Action)>,
    buttons: &mut Buttons<Action>,
    cx: &Context,
) {
    let width = |text: &str| width_of(text, 8.0) + 16.0;
    let whole = offers.iter().map(|(text, _)| width(text) + GAP).sum::<f32>() - GAP;
    let mut x = (row.center().x - whole / 2.0).floor();
    for (text, action) in offers {
        let place = Rect { x, w: width(&text), ..row };
        x = place.right() + GAP;
        match action {
            Action::Restart | Action::PlayBots => {
                buttons.primary(painter, cx, place, &text, action)
            }
            _ => buttons.button(painter, cx, place, &text, colour::WHITE, action),
        }
    }
}
