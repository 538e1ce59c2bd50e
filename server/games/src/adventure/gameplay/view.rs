//! Builds what players see. A view is built when the state changes, and only copied on other ticks.

use std::sync::Arc;

use labcade_shared::{
    Name,
    scene::{Align, Entity, EntityId, Look, Rect, Rgb, Stage, Values, Widget, WidgetStyle},
};

use super::reply::{COMMANDS, Narrator};
use crate::adventure::{
    layout::{PAGE, POSSESSIONS, arrange},
    state::State,
    world::{Direction, Place, Point, ShapeId, World},
};

const INK: Rgb = [0x14, 0x12, 0x1f];
const NIGHT: Rgb = [0x26, 0x23, 0x3a];
const SLATE: Rgb = [0x3d, 0x3b, 0x54];
const GOLD: Rgb = [0xff, 0xc2, 0x33];
const PAPER: Rgb = [0xf6, 0xf7, 0xfb];
const WOOD: Rgb = [0xa3, 0x66, 0x3a];
const LEATHER: Rgb = [0x3f, 0x26, 0x20];

// These areas lie below the page's picture, from top to bottom, in the stage's pixels.
const CAPTION: Rect = Rect::new(0, PAGE.h, PAGE.w, 24);
const LOG: Rect = Rect::new(8, CAPTION.y + CAPTION.h + 4, PAGE.w - 16, 144);
const PROMPT: Rect = Rect::new(8, LOG.y + LOG.h + 4, PAGE.w - 16, 16);
const POSSESSIONS_PANEL: Rect = Rect::new(0, PROMPT.y + PROMPT.h + 8, POSSESSIONS.w, POSSESSIONS.h);

/// The exits' buttons, from left to right in the caption.
const BUTTONS: [Direction; 4] =
    [Direction::West, Direction::North, Direction::South, Direction::East];
const BUTTON_WIDTH: i32 = 56;
/// The buttons' top edge in world pixels, well clear of the page and the possessions area.
const BUTTONS_TOP: i32 = 2_000;
/// The most verbs, and the most shapes, that are offered for completing a typed word.
const MAX_WORDS: usize = 100;

pub struct View {
    pub stage: Arc<Stage>,
    pub entities: Vec<Entity>,
    pub hud: Values,
    /// Each shape's box, from back to front.
    boxes: Vec<(ShapeId, Rect)>,
}

impl View {
    pub fn new(world: &World, state: &State) -> Self {
        let boxes = arrange(world, state);
        let layers = (i8::MIN..i8::MAX).chain(std::iter::repeat(i8::MAX));
        let entities = boxes.iter().zip(layers).map(|(&(id, rect), layer)| {
            let (shape, status) = (&world.shapes[id], state.status(id));
            let sprite = shape.image_in(status.state).map(|image| image.sprite.clone());
            Entity {
                name: shape.name.clone(),
                text: if sprite.is_none() { shape.name.clone() } else { Name::default() },
                state: shape.state_name(status.state),
                draggable: shape.takeable || status.place == Place::Held,
                look: Look { sprite: sprite.unwrap_or_default(), layer, ..Look::default() },
                // A shape jumps between the page and the possessions area, so clients must not
                // slide it there.
                warp: (status.place == Place::Held).into(),
                ..Entity::new(id as EntityId + 1, "shape", rect)
            }
        });
        let entities = entities.collect();
        Self { stage: Arc::new(stage(world, state)), entities, hud: hud(world, state), boxes }
    }

    /// Lists the shapes under a point, from front to back.
    pub fn shapes_at(&self, (x, y): Point) -> impl Iterator<Item = (ShapeId, Rect)> {
        self.boxes.iter().rev().copied().filter(move |(_, rect)| rect.contains(x, y))
    }
}

/// Finds the exit whose button is at a point, in world pixels.
pub fn button_at((x, y): Point) -> Option<Direction> {
    BUTTONS
        .into_iter()
        .zip(0..)
        .find(|(_, n)| button(*n, BUTTONS_TOP).contains(x, y))
        .map(|it| it.0)
}

fn button(n: i32, top: i32) -> Rect {
    let left = PAGE.w - (BUTTONS.len() as i32 - n) * (BUTTON_WIDTH + 4);
    Rect::new(left, top + 3, BUTTON_WIDTH, CAPTION.h - 6)
}

fn stage(world: &World, state: &State) -> Stage {
    let widget =
        |style, value, place, colour| Widget { colour, ..Widget::new(style, value, place) };
    let panel = |place, colour| widget(WidgetStyle::Panel { opacity: 255 }, "", place, colour);
    let text_top = CAPTION.y + 8;
    let mut widgets = vec![
        Widget::goal_note("Click things, or type commands, to find the story's end."),
        panel(CAPTION, NIGHT),
        widget(WidgetStyle::Plain, "page", Rect::new(8, text_top, 384, 8), GOLD),
        widget(WidgetStyle::Log, "", LOG, PAPER),
        widget(WidgetStyle::Prompt, "words", PROMPT, GOLD),
        panel(POSSESSIONS_PANEL, LEATHER),
        widget(WidgetStyle::Inset { world: POSSESSIONS }, "", POSSESSIONS_PANEL, PAPER),
    ];
    if state.visible(Place::Held).next().is_none() {
        let place = Rect::new(
            POSSESSIONS_PANEL.x,
            POSSESSIONS_PANEL.y + POSSESSIONS_PANEL.h / 2 - 4,
            POSSESSIONS_PANEL.w,
            8,
        );
        let hint = widget(WidgetStyle::Plain, "labels", place, WOOD).marked("", "Your possessions");
        widgets.push(Widget { align: Align::Centre, ..hint });
    }
    let open = state.open_exits(world);
    for (direction, n) in
        BUTTONS.into_iter().zip(0..).filter(|(direction, _)| open.contains(direction))
    {
        let place = button(n, CAPTION.y);
        let label = Rect::new(place.x, text_top, place.w, 8);
        let label = widget(WidgetStyle::Plain, "labels", label, PAPER).marked("", direction.name());
        widgets.extend([
            widget(WidgetStyle::Inset { world: button(n, BUTTONS_TOP) }, "", place, PAPER),
            panel(place, SLATE),
            Widget { align: Align::Centre, ..label },
        ]);
    }
    let picture = world.pages[state.page()].image.as_ref().map(|image| image.sprite.clone());
    Stage {
        width: PAGE.w as u16,
        height: (POSSESSIONS_PANEL.y + POSSESSIONS_PANEL.h) as u16,
        background: INK,
        field: PAGE,
        backdrops: vec![(picture.unwrap_or("page".into()), 0)],
        widgets,
        ..Stage::default()
    }
}

fn hud(world: &World, state: &State) -> Values {
    let name = |shape: ShapeId| world.shapes[shape].name.clone();
    let exits: Vec<Name> =
        state.open_exits(world).iter().map(|direction| direction.name().into()).collect();
    let narrator = Narrator { world, state };
    let words = (COMMANDS.into_iter().map(Name::new_static))
        .chain(exits.iter().cloned())
        .chain(narrator.verbs_at_hand().into_iter().take(MAX_WORDS).cloned())
        .chain(state.at_hand().take(MAX_WORDS).map(name));
    let words: Vec<_> = words.collect();
    let mut hud = Values::default();
    hud.set("page", world.pages[state.page()].name.clone())
        .set("exits", exits)
        .set("possessions", state.visible(Place::Held).map(name).collect::<Vec<_>>())
        .set("words", words)
        // A widget shows only its label if its value is a boolean, so fixed labels use this value.
        .set("labels", true);
    hud
}
