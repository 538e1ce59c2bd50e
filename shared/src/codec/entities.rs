//! Encodes the list of entities as edits to the old list.
//!
//! Each edit starts with one number: the count of unchanged entities before it, times eight, plus
//! twice its kind, plus one if it is the last edit. An added entity then has its id (minus the
//! previous entity's id), its template's number (0 for none) and a patch on that template.

use std::cmp::Ordering;

use super::{
    DecodeError,
    fields::entity_item_count,
    patch::Patch,
    wire::{Reader, Writer},
};
use crate::scene::{Entity, MAX_ENTITIES};

const CHANGE: usize = 0;
const REMOVE: usize = 1;
const ADD: usize = 2;

enum Edit<'a> {
    Change { old: &'a Entity, new: &'a Entity },
    Remove,
    Add { new: &'a Entity, after_id: u32 },
}

/// Returns each edit, with the number of unchanged entities before it.
fn edits<'a>(
    mut old: &'a [Entity],
    mut new: &'a [Entity],
) -> impl Iterator<Item = (usize, Edit<'a>)> {
    let mut last_id = 0;
    std::iter::from_fn(move || {
        let kept = old.iter().zip(new).take_while(|(old, new)| old == new).count();
        last_id = new[..kept].last().map_or(last_id, |entity| entity.id);
        (old, new) = (&old[kept..], &new[kept..]);
        let order = match (old.first(), new.first()) {
            (Some(old), Some(new)) => old.id.cmp(&new.id),
            (Some(_), None) => Ordering::Less,
            (None, _) => Ordering::Greater,
        };
        if order == Ordering::Less {
            old.split_off_first();
            return Some((kept, Edit::Remove));
        }
        let entity = new.split_off_first()?;
        let after_id = std::mem::replace(&mut last_id, entity.id);
        let edit = match order {
            Ordering::Equal => Edit::Change { old: old.split_off_first()?, new: entity },
            _ => Edit::Add { new: entity, after_id },
        };
        Some((kept, edit))
    })
}

impl Patch for Vec<Entity> {
    fn write(&self, old: &Self, writer: &mut Writer<'_>) {
        let mut edits = edits(old, self).peekable();
        while let Some((kept, edit)) = edits.next() {
            let last = usize::from(edits.peek().is_none());
            let mut start = |kind: usize| writer.count(kept << 3 | kind << 1 | last);
            match edit {
                Edit::Change { old, new } => {
                    start(CHANGE);
                    new.write(old, writer);
                }
                Edit::Remove => start(REMOVE),
                Edit::Add { new, after_id } => {
                    start(ADD);
                    writer.unsigned(new.id.wrapping_sub(after_id).into());
                    let number = writer.dictionary.template_for(&new.kind);
                    writer.count(number.map_or(0, |number| number + 1));
                    let template = number.and_then(|number| writer.dictionary.template(number));
                    new.write(&template.cloned().unwrap_or_default(), writer);
                    writer.dictionary.update_template(new);
                }
            }
        }
    }

    fn read(&mut self, reader: &mut Reader<'_>) -> Result<(), DecodeError> {
        let mut old = std::mem::replace(self, Self::with_capacity(self.len())).into_iter();
        loop {
            let start: usize = reader.unsigned_as()?;
            self.extend(old.by_ref().take(start >> 3));
            match start >> 1 & 3 {
                CHANGE => {
                    let mut entity = old.next().ok_or(DecodeError::Malformed)?;
                    entity.read(reader)?;
                    self.push(entity);
                }
                REMOVE => drop(old.next().ok_or(DecodeError::Malformed)?),
                ADD => self.push(read_added(self.last().map_or(0, |last| last.id), reader)?),
                _ => return Err(DecodeError::Malformed),
            }
            let last = start & 1 == 1;
            if last {
                self.extend(old.by_ref());
            }
            if self.len() > MAX_ENTITIES {
                return Err(DecodeError::TooLarge);
            }
            if last {
                return Ok(());
            }
        }
    }
}

fn read_added(after_id: u32, reader: &mut Reader<'_>) -> Result<Entity, DecodeError> {
    let id = after_id.wrapping_add(reader.unsigned_as()?);
    let mut entity = match reader.unsigned_as::<usize>()?.checked_sub(1) {
        Some(number) => reader.dictionary.template(number).ok_or(DecodeError::Malformed)?.clone(),
        None => Entity::default(),
    };
    reader.count_added_items(entity_item_count(&entity))?;
    entity.id = id;
    entity.read(reader)?;
    reader.dictionary.update_template(&entity);
    Ok(entity)
}
