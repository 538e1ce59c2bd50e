//! Holds everything that play changes, with a log so that any change can be undone.
//!
//! No operation here looks at the whole world, so a turn costs the same in a world of any size.

use std::collections::BTreeSet;

use super::world::{
    Condition, Direction, NameId, PageId, Place, Point, Shape, ShapeId, Test, TextLine, World,
};

/// What can change about a shape.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Status {
    pub place: Place,
    pub hidden: bool,
    pub state: usize,
    /// The shape's top left corner, if the author or a player chose one.
    pub spot: Option<Point>,
    /// The order in which the shape came to its place, or 0 if it has never moved.
    pub arrival: u32,
}

impl Status {
    pub fn initial(shape: &Shape) -> Self {
        let place = shape.home.map_or(Place::Nowhere, Place::Page);
        Self { place, hidden: shape.starts_hidden, state: 0, spot: shape.spot, arrival: 0 }
    }
}

/// A new value for one part of the state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    Page(PageId),
    Visited(PageId, bool),
    Shape(ShapeId, Status),
}

/// A change that was made, with the change that undoes it.
#[derive(Clone, Copy, Debug)]
pub struct UndoEntry {
    pub undo: Change,
    pub redo: Change,
}

#[derive(Clone, Debug)]
pub struct State {
    page: PageId,
    visited: BTreeSet<PageId>,
    shapes: Vec<Status>,
    /// Every visible shape, by place and then in order of arrival.
    visible_shapes: BTreeSet<(Place, u32, ShapeId)>,
    undo_log: Vec<UndoEntry>,
}

impl State {
    /// Makes the state of a world before its first page's `enter` rule has run.
    pub fn new(world: &World) -> Self {
        let shapes: Vec<_> = world.shapes.iter().map(Status::initial).collect();
        let visible = shapes.iter().enumerate().filter(|(_, status)| !status.hidden);
        let visible_shapes = visible.map(|(id, status)| (status.place, 0, id)).collect();
        let page = world.start;
        Self { page, visited: [page].into(), shapes, visible_shapes, undo_log: Vec::new() }
    }

    pub fn page(&self) -> PageId {
        self.page
    }

    pub fn visited(&self) -> &BTreeSet<PageId> {
        &self.visited
    }

    pub fn status(&self, shape: ShapeId) -> Status {
        self.shapes[shape]
    }

    /// Lists the visible shapes in a place, in order of arrival.
    pub fn visible(&self, place: Place) -> impl DoubleEndedIterator<Item = ShapeId> {
        self.visible_shapes
            .range((place, 0, 0)..=(place, u32::MAX, usize::MAX))
            .map(|entry| entry.2)
    }

    /// Lists the shapes that a player can name: the visible ones that are on the page or held.
    pub fn at_hand(&self) -> impl Iterator<Item = ShapeId> {
        self.visible(Place::Page(self.page)).chain(self.visible(Place::Held))
    }

    pub fn is_at_hand(&self, shape: ShapeId) -> bool {
        let Status { place, hidden, .. } = self.shapes[shape];
        !hidden && (place == Place::Held || place == Place::Page(self.page))
    }

    /// Makes a change and adds it to the undo log, unless it changes nothing.
    pub fn change(&mut self, redo: Change) {
        let undo = self.apply(redo);
        if undo != redo {
            self.undo_log.push(UndoEntry { undo, redo });
        }
    }

    /// Makes a change without logging it, and returns the change that undoes it.
    pub fn apply(&mut self, change: Change) -> Change {
        match change {
            Change::Page(page) => Change::Page(std::mem::replace(&mut self.page, page)),
            Change::Visited(page, true) => Change::Visited(page, !self.visited.insert(page)),
            Change::Visited(page, false) => Change::Visited(page, self.visited.remove(&page)),
            Change::Shape(shape, new) => {
                let old = std::mem::replace(&mut self.shapes[shape], new);
                self.visible_shapes.remove(&(old.place, old.arrival, shape));
                if !new.hidden {
                    self.visible_shapes.insert((new.place, new.arrival, shape));
                }
                Change::Shape(shape, old)
            }
        }
    }

    /// Returns the changes made since the last call.
    pub fn take_undo_log(&mut self) -> Vec<UndoEntry> {
        std::mem::take(&mut self.undo_log)
    }

    pub fn undo(&mut self, entries: &[UndoEntry]) {
        for entry in entries.iter().rev() {
            self.apply(entry.undo);
        }
    }

    pub fn edit(&mut self, shape: ShapeId, edit: impl FnOnce(&mut Status)) {
        let mut status = self.shapes[shape];
        edit(&mut status);
        self.change(Change::Shape(shape, status));
    }

    /// Moves a shape. One that returns to its home page goes back to its original spot.
    pub fn put(&mut self, world: &World, shape: ShapeId, place: Place) {
        if self.shapes[shape].place == place {
            return;
        }
        let home = Status::initial(&world.shapes[shape]);
        let last = self.visible(place).next_back().map_or(0, |last| self.shapes[last].arrival);
        let (spot, arrival) =
            if place == home.place { (home.spot, 0) } else { (None, last.saturating_add(1)) };
        self.edit(shape, |status| *status = Status { place, spot, arrival, ..*status });
    }

    /// Finds the shape that a rule means by a name. If several share the name, it is the one on
    /// this page.
    pub fn resolve(&self, world: &World, name: NameId) -> Option<ShapeId> {
        let shapes_by_name = &world.shapes_by_name[name];
        if let [only] = shapes_by_name[..] {
            return Some(only);
        }
        let listed =
            shapes_by_name.binary_search_by_key(&Some(self.page), |&id| world.shapes[id].home);
        let listed = listed.ok().map(|index| shapes_by_name[index]);
        let stayed = listed.filter(|&id| self.shapes[id].place == Place::Page(self.page));
        stayed.or_else(|| self.at_hand().find(|&id| world.shapes[id].name_id == name)).or(listed)
    }

    pub fn all_hold(&self, world: &World, conditions: &[Condition]) -> bool {
        conditions.iter().all(|condition| {
            let status = self.resolve(world, condition.name).map(|shape| self.shapes[shape]);
            let passes = status.is_some_and(|status| match condition.test {
                Test::Has => !status.hidden && status.place == Place::Held,
                Test::Here => !status.hidden && status.place == Place::Page(self.page),
                Test::Shown => !status.hidden,
                Test::State(state) => status.state == state,
            });
            passes != condition.negated
        })
    }

    /// Lists the lines of a text whose conditions hold.
    pub fn shown<'a>(
        &'a self,
        world: &'a World,
        text: &'a [TextLine],
    ) -> impl Iterator<Item = String> {
        let shown = text.iter().filter(|line| self.all_hold(world, &line.conditions));
        shown.map(|line| line.text.clone())
    }

    /// Returns the page that an exit leads to, if the exit is open.
    pub fn exit(&self, world: &World, page: PageId, direction: Direction) -> Option<PageId> {
        let page = &world.pages[page];
        let doors = page.doors.iter().filter_map(|&id| Some((id, world.shapes[id].door?)));
        let mut doors = doors.filter(|(_, (faces, _))| *faces == direction).peekable();
        if doors.peek().is_none() {
            return page.exits[direction as usize];
        }
        doors.find(|(id, _)| !self.shapes[*id].hidden).map(|(_, (_, to))| to)
    }

    pub fn open_exits(&self, world: &World) -> Vec<Direction> {
        let is_open = |direction: &Direction| self.exit(world, self.page, *direction).is_some();
        Direction::ALL.into_iter().filter(is_open).collect()
    }
}
