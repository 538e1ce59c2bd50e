//! Writes and restores saved games. A save refers to pages, shapes and states by name, so it still
//! works after its world is edited.

use std::collections::{BTreeMap, BTreeSet};

use labcade_shared::Name;
use serde::{Deserialize, Serialize};

use crate::adventure::{
    state::{Change, State, Status},
    words::normalize_name,
    world::{PageId, Place, Point, ShapeId, World},
};

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct SavedGame {
    version: u32,
    page: Name,
    visited: Vec<Name>,
    /// The shapes that play has changed.
    shapes: Vec<SavedShape>,
}

/// What play has changed about a shape. The rest comes from the world as it is when restoring.
#[derive(Serialize, Deserialize)]
struct SavedShape {
    name: Name,
    /// The page that lists the shape. This tells apart scenery that shares a name.
    #[serde(skip_serializing_if = "Option::is_none")]
    home: Option<Name>,
    #[serde(skip_serializing_if = "Option::is_none")]
    moved: Option<Moved>,
    #[serde(skip_serializing_if = "Option::is_none")]
    hidden: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    state: Option<Name>,
}

#[derive(Serialize, Deserialize)]
struct Moved {
    /// The page that the shape is on, or `None` for the possessions area.
    page: Option<Name>,
    spot: Option<Point>,
    arrival: u32,
}

/// Writes the state as text.
pub fn write(world: &World, state: &State) -> String {
    let page_name = |page: PageId| world.pages[page].name.clone();
    let shapes = world.shapes.iter().enumerate().filter_map(|(id, shape)| {
        let (now, initial) = (state.status(id), Status::initial(shape));
        let page = if let Place::Page(page) = now.place { Some(page) } else { None };
        (now != initial).then(|| SavedShape {
            name: shape.name.clone(),
            home: shape.home.map(page_name),
            moved: ((now.place, now.spot) != (initial.place, initial.spot)).then(|| Moved {
                page: page.map(page_name),
                spot: now.spot,
                arrival: now.arrival,
            }),
            hidden: (now.hidden != initial.hidden).then_some(now.hidden),
            state: (now.state != initial.state).then(|| shape.state_name(now.state)),
        })
    });
    let saved = SavedGame {
        version: VERSION,
        page: page_name(state.page()),
        visited: state.visited().iter().copied().map(page_name).collect(),
        shapes: shapes.collect(),
    };
    serde_json::to_string(&saved).unwrap_or_default()
}

/// Restores everything that the world still has, and returns descriptions of what it lacks.
///
/// # Errors
/// The message says why the text cannot be read. The state is then unchanged.
pub fn restore(
    world: &World,
    state: &mut State,
    text: &str,
) -> Result<BTreeSet<String>, &'static str> {
    #[derive(Deserialize)]
    struct Versioned {
        version: u32,
    }
    let damaged = |_| "it is damaged";
    if serde_json::from_str::<Versioned>(text).map_err(damaged)?.version != VERSION {
        return Err("it was made by another version of Labcade");
    }
    let saved: SavedGame = serde_json::from_str(text).map_err(damaged)?;

    let mut reader = Reader { world, missing: BTreeSet::new() };
    let changed: BTreeMap<_, _> = saved.shapes.iter().filter_map(|it| reader.shape(it)).collect();
    for (id, shape) in world.shapes.iter().enumerate() {
        let status = changed.get(&id).copied().unwrap_or_else(|| Status::initial(shape));
        state.change(Change::Shape(id, status));
    }
    let page = reader.page(&saved.page).unwrap_or(world.start);
    let visited = saved.visited.iter().filter_map(|name| reader.page(name));
    let visited: BTreeSet<_> = visited.chain([page]).collect();
    for id in 0..world.pages.len() {
        state.change(Change::Visited(id, visited.contains(&id)));
    }
    state.change(Change::Page(page));
    Ok(reader.missing)
}

/// Looks up a save's names, and collects those that the world lacks.
struct Reader<'a> {
    world: &'a World,
    missing: BTreeSet<String>,
}

impl Reader<'_> {
    fn or_missing<T>(&mut self, found: Option<T>, what: impl FnOnce() -> String) -> Option<T> {
        self.missing.extend(found.is_none().then(what));
        found
    }

    fn page(&mut self, name: &str) -> Option<PageId> {
        let page = self.world.page_by_name.get(&normalize_name(name)).copied();
        self.or_missing(page, || format!("the page {name}"))
    }

    fn shape(&mut self, saved: &SavedShape) -> Option<(ShapeId, Status)> {
        let id = self.or_missing(self.find(saved), || format!("the shape {}", saved.name))?;
        let shape = &self.world.shapes[id];
        let mut status = Status::initial(shape);
        status.hidden = saved.hidden.unwrap_or(status.hidden);
        if let Some(wanted) = &saved.state {
            let state = shape
                .states
                .iter()
                .position(|(name, _)| normalize_name(name) == normalize_name(wanted));
            let state = self.or_missing(state, || format!("the state {wanted} of {}", shape.name));
            status.state = state.unwrap_or(status.state);
        }
        if let Some(Moved { page, spot, arrival }) = &saved.moved
            && let Some(place) =
                page.as_ref().map_or(Some(Place::Held), |name| self.page(name).map(Place::Page))
        {
            status = Status { place, spot: *spot, arrival: *arrival, ..status };
        }
        Some((id, status))
    }

    fn find(&self, saved: &SavedShape) -> Option<ShapeId> {
        let world = self.world;
        let shapes_by_name =
            &world.shapes_by_name[*world.name_ids.get(&normalize_name(&saved.name))?];
        if let [only] = shapes_by_name[..] {
            return Some(only);
        }
        let home = world.page_by_name.get(&normalize_name(saved.home.as_ref()?)).copied();
        let index = shapes_by_name.binary_search_by_key(&home, |&id| world.shapes[id].home);
        Some(shapes_by_name[index.ok()?])
    }
}
