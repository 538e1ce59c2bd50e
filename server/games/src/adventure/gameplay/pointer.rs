//! Turns a pointer's presses and releases into clicks and drags.

use labcade_shared::scene::Rect;

use super::view::{View, button_at};
use crate::adventure::{
    layout::{PAGE, POSSESSIONS, size, within_page},
    rules::PlayerAction,
    state::State,
    world::{CLICK, DROP, Direction, Place, Point, ShapeId, TAKE, USE, World},
};

/// How many pixels a pointer may move between press and release, and still count as a click.
const CLICK_TOLERANCE: u32 = 6;

/// What the pointer went down on.
#[derive(Clone, Copy)]
pub enum PressTarget {
    Button(Direction),
    Shape { id: ShapeId, rect: Rect, at: Point },
}

/// What a press and its release mean together.
pub enum Gesture {
    Do(PlayerAction),
    /// Drops a shape, with its top left corner at a point.
    Drop(PlayerAction, ShapeId, Point),
    /// Slides a shape across the page.
    Slide(ShapeId, Point),
}

impl PressTarget {
    pub fn at(view: &View, at: Point) -> Option<Self> {
        let shape = view.shapes_at(at).next().map(|(id, rect)| Self::Shape { id, rect, at });
        shape.or(button_at(at).map(Self::Button))
    }

    pub fn release(self, to: Point, world: &World, state: &State, view: &View) -> Option<Gesture> {
        let (id, rect, at) = match self {
            Self::Button(direction) => {
                return (button_at(to) == Some(direction))
                    .then_some(Gesture::Do(PlayerAction::Go(direction)));
            }
            // Since the press, another player may have left the page or used the shape up.
            Self::Shape { id, rect, at } => state.is_at_hand(id).then_some((id, rect, at))?,
        };
        if at.0.abs_diff(to.0).max(at.1.abs_diff(to.1)) <= CLICK_TOLERANCE {
            return Some(Gesture::Do(PlayerAction::on(CLICK, id)));
        }
        let held = state.status(id).place == Place::Held;
        let carried = held || world.shapes[id].takeable;
        let target = view.shapes_at(to).map(|(other, _)| other).find(|&other| other != id);
        let (w, h) = size(world, state, id);
        // The point of the shape that was pressed stays under the pointer.
        let offset = ((at.0 - rect.x) * w / rect.w.max(1), (at.1 - rect.y) * h / rect.h.max(1));
        let spot =
            within_page((to.0.saturating_sub(offset.0), to.1.saturating_sub(offset.1)), (w, h));
        let is_on_itself = view.shapes_at(to).next().is_some_and(|(front, _)| front == id);
        Some(match target {
            _ if is_on_itself => Gesture::Do(PlayerAction::on(CLICK, id)),
            Some(other) if carried => Gesture::Do(PlayerAction::Act(USE.into(), id, Some(other))),
            _ if !held && POSSESSIONS.contains(to.0, to.1) => {
                Gesture::Do(PlayerAction::on(TAKE, id))
            }
            _ if !carried || !PAGE.contains(to.0, to.1) => return None,
            _ if held => Gesture::Drop(PlayerAction::on(DROP, id), id, spot),
            _ => Gesture::Slide(id, spot),
        })
    }
}
