//! From a pointer's edges to clicks and drags.

use labcade_shared::scene::Rect;

use super::view::{View, button_at};
use crate::adventure::{
    layout::{PAGE, POSSESSIONS, size, within_page},
    rules::Deed,
    state::State,
    world::{CLICK, DROP, Direction, Place, Point, ShapeId, TAKE, USE, World},
};

/// How far a pointer may stray from a shape's edge and still click it, in pixels.
const WOBBLE: u32 = 6;

/// What the pointer went down on.
#[derive(Clone, Copy)]
pub enum Grip {
    Button(Direction),
    Shape { id: ShapeId, rect: Rect, at: Point },
}

/// What a press and its release come to.
pub enum Gesture {
    Do(Deed),
    /// Drops a shape, with its top left corner at a point.
    Drop(Deed, ShapeId, Point),
    /// Slides a shape across the page.
    Slide(ShapeId, Point),
}

impl Grip {
    pub fn at(view: &View, at: Point) -> Option<Self> {
        let shape = view.shapes_at(at).next().map(|(id, rect)| Self::Shape { id, rect, at });
        shape.or(button_at(at).map(Self::Button))
    }

    pub fn release(self, to: Point, world: &World, state: &State, view: &View) -> Option<Gesture> {
        let (id, rect, at) = match self {
            Self::Button(way) => {
                return (button_at(to) == Some(way)).then_some(Gesture::Do(Deed::Go(way)));
            }
            // Another player may have walked off or used it up meanwhile.
            Self::Shape { id, rect, at } => state.is_at_hand(id).then_some((id, rect, at))?,
        };
        if at.0.abs_diff(to.0).max(at.1.abs_diff(to.1)) <= WOBBLE {
            return Some(Gesture::Do(Deed::on(CLICK, id)));
        }
        let held = state.status(id).place == Place::Held;
        let carried = held || world.shapes[id].takeable;
        let target = view.shapes_at(to).map(|(other, _)| other).find(|&other| other != id);
        let (w, h) = size(world, state, id);
        // The part that was gripped stays under the pointer.
        let grip = ((at.0 - rect.x) * w / rect.w.max(1), (at.1 - rect.y) * h / rect.h.max(1));
        let spot = within_page((to.0.saturating_sub(grip.0), to.1.saturating_sub(grip.1)), (w, h));
        let is_on_itself = view.shapes_at(to).next().is_some_and(|(front, _)| front == id);
        Some(match target {
            _ if is_on_itself => Gesture::Do(Deed::on(CLICK, id)),
            Some(other) if carried => Gesture::Do(Deed::Act(USE.into(), id, Some(other))),
            _ if !held && POSSESSIONS.contains(to.0, to.1) => Gesture::Do(Deed::on(TAKE, id)),
            _ if !carried || !PAGE.contains(to.0, to.1) => return None,
            _ if held => Gesture::Drop(Deed::on(DROP, id), id, spot),
            _ => Gesture::Slide(id, spot),
        })
    }
}
