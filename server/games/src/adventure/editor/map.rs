//! Lays a world's pages out on a map, by the directions of their exits.

use std::collections::{BTreeSet, VecDeque};

use labcade_game_api::editor::{MapPlace, MapSlot};

use super::{EXITS, NEW_PAGE, offset};
use crate::adventure::world::{Direction, Effect, PageId, World};

/// A way from one page to another.
struct Link {
    to: PageId,
    /// A rule's `goto` has no direction.
    direction: Option<Direction>,
    is_open: bool,
}

/// Lists every page. Only the page that is being edited has slots for new ones.
pub fn places(world: &World, edited: PageId) -> Vec<MapPlace> {
    let links = links(world);
    let cells = lay_out(world.start, &links);
    let slot = |direction: Direction| {
        let ((col, row), (across, down)) = (cells[edited], offset(direction));
        let cell = (col + across, row + down);
        let is_free = !cells.contains(&cell)
            && links[edited].iter().all(|it| it.direction != Some(direction));
        let label = format!("Add a page to the {}", direction.name());
        is_free.then(|| MapSlot { label, cell, field: EXITS[direction as usize], value: NEW_PAGE })
    };
    let place = |id: PageId| MapPlace {
        file: world.pages[id].origin.file.to_string(),
        label: world.pages[id].name.to_string(),
        badge: [(world.start, "start"), (world.end, "end")]
            .iter()
            .find(|it| it.0 == id)
            .map_or("", |it| it.1),
        cell: cells[id],
        links: links[id].iter().map(|link| (link.to, link.is_open)).collect(),
        slots: Direction::ALL.into_iter().filter(|_| id == edited).filter_map(slot).collect(),
    };
    (0..world.pages.len()).map(place).collect()
}

/// Lists the ways out of each page. A shape's rule counts for the page that the shape starts on.
fn links(world: &World) -> Vec<Vec<Link>> {
    let mut links: Vec<Vec<Link>> = Vec::new();
    for page in &world.pages {
        let way = |direction: Direction| {
            let mut doors = page.doors.iter().map(|&id| &world.shapes[id]);
            let door = doors.find(|it| it.door.is_some_and(|(its, _)| its == direction));
            let to =
                door.and_then(|it| it.door).map(|(_, to)| to).or(page.exits[direction as usize])?;
            Some(Link {
                to,
                direction: Some(direction),
                is_open: door.is_none_or(|it| !it.starts_hidden),
            })
        };
        links.push(Direction::ALL.into_iter().filter_map(way).collect());
    }
    let of_pages = world.pages.iter().enumerate().map(|(id, page)| (id, &page.rules));
    let of_shapes = world.shapes.iter().filter_map(|shape| Some((shape.home?, &shape.rules)));
    for (from, rules) in of_pages.chain(of_shapes) {
        for effect in rules.iter().flat_map(|rule| &rule.effects) {
            if let Effect::Goto(to) = *effect
                && to != from
                && links[from].iter().all(|link| link.to != to)
            {
                links[from].push(Link { to, direction: None, is_open: false });
            }
        }
    }
    links
}

/// Gives each page a cell of its own. Pages that nothing leads to go below the rest.
fn lay_out(start: PageId, links: &[Vec<Link>]) -> Vec<(i32, i32)> {
    let (mut cells, mut taken) = (vec![None; links.len()], BTreeSet::new());
    let mut lowest = -1;
    for first in [start].into_iter().chain(0..links.len()) {
        let mut queue = VecDeque::from([(first, (0, lowest), (0, 1))]);
        while let Some((page, mut cell, (across, down))) = queue.pop_front() {
            if cells[page].is_some() {
                continue;
            }
            loop {
                cell = (cell.0 + across, cell.1 + down);
                if taken.insert(cell) {
                    break;
                }
            }
            (cells[page], lowest) = (Some(cell), lowest.max(cell.1));
            // A way with no direction goes off at a slant, where no exit can be.
            queue.extend(
                links[page].iter().map(|it| (it.to, cell, it.direction.map_or((1, -1), offset))),
            );
        }
    }
    cells.into_iter().flatten().collect()
}
