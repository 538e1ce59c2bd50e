//! Sets the order of a scene's fields on the wire. Fields that change most come first, because the
//! first seven fit in one byte of mask. Add new fields at the end.

use super::{
    DecodeError,
    patch::{Item, Patch, patch_fields, patch_whole},
    wire::{Reader, Writer},
};
use crate::{
    Name,
    scene::{
        Ack, Animation, Audience, Banner, Body, Camera, Counter, Entity, Event, Facing, Grid, Hud,
        Log, Look, Phase, Player, Scene, Span, Stage, Value, Values,
    },
};

/// The most tiles in a grid, which is eight times the largest arena.
const MAX_TILES: usize = 1 << 18;

/// The field mask of a scene in which only `players` changed.
pub(super) const ONLY_PLAYERS: u64 = 1 << 3;

patch_fields!(Scene {
    entities, events, hud, players, views, grid, log, phase, countdown, level, cut, banner, stage,
    replaced_sprites, match_id, game
} except tick);
patch_fields!(Entity {
    x, y, body, debug, state, animation, facing, look, warp, seat, w, h, kind, name, text,
    draggable, solid
} except id);
patch_fields!(Animation { since, ticks_per_frame, frames, looped });
patch_fields!(Look { sprite, layer, glide, audience, blinking });
patch_fields!(Body { state, model });
patch_fields!(Event { kind, seat, at, code, text });
patch_fields!(Hud { shared, seats });
patch_fields!(Counter { units, per_tick, divisor, round_up });
patch_fields!(Player { keys, ack, present, name });
patch_whole!(Phase, Facing, Audience, Stage, Banner, Option<Span>, Vec<(Name, Name)>);

impl Item for i32 {}
impl Item for Name {}
impl Item for Event {}
impl Item for Player {}
impl Item for Camera {}
impl Item for Values {}
impl Item for (Name, Value) {}

/// Returns how many list items a scene holds.
pub(super) fn item_count(scene: &Scene) -> usize {
    let groups = std::iter::once(&scene.hud.shared).chain(&scene.hud.seats);
    let hud = groups.flat_map(|values| &values.0).map(|(_, value)| match value {
        Value::List(names) => 1 + names.len(),
        _ => 1,
    });
    scene.entities.iter().map(entity_item_count).chain(hud).sum()
}

pub(super) fn entity_item_count(entity: &Entity) -> usize {
    1 + entity.debug.len() + entity.body.as_ref().map_or(0, |body| body.state.len())
}

/// Implements `Patch` for two numbers that nearly always change together, and so need no mask.
macro_rules! patch_pair {
    ($type:ty, $first:tt, $second:tt) => {
        impl Patch for $type {
            fn write(&self, old: &Self, writer: &mut Writer<'_>) {
                self.$first.write(&old.$first, writer);
                self.$second.write(&old.$second, writer);
            }

            fn read(&mut self, reader: &mut Reader<'_>) -> Result<(), DecodeError> {
                self.$first.read(reader)?;
                self.$second.read(reader)
            }
        }
    };
}

patch_pair!((i32, i32), 0, 1);
patch_pair!(Ack, seq, tick);

impl Patch for Values {
    fn write(&self, old: &Self, writer: &mut Writer<'_>) {
        self.0.write(&old.0, writer);
    }

    fn read(&mut self, reader: &mut Reader<'_>) -> Result<(), DecodeError> {
        self.0.read(reader)
    }
}

/// A HUD entry is written as a tag (the kind of value times two, plus one if the name changed),
/// then the name if it changed, then a patch on the old value if that was of the same kind.
impl Patch for (Name, Value) {
    fn write(&self, (old_name, old): &Self, writer: &mut Writer<'_>) {
        let (name, value) = self;
        let kind = value_kind(value);
        writer.unsigned(kind << 1 | u64::from(name != old_name));
        if name != old_name {
            writer.name(name);
        }
        let blank = blank_value(kind).unwrap_or_default();
        match (value, if value_kind(old) == kind { old } else { &blank }) {
            (Value::Flag(new), Value::Flag(old)) => new.write(old, writer),
            (Value::Number(new), Value::Number(old)) => new.write(old, writer),
            (Value::Counter(new), Value::Counter(old)) => new.write(old, writer),
            (Value::Text(new), Value::Text(old)) => new.write(old, writer),
            (Value::List(new), Value::List(old)) => new.write(old, writer),
            _ => {}
        }
    }

    fn read(&mut self, reader: &mut Reader<'_>) -> Result<(), DecodeError> {
        let (name, value) = self;
        let tag = reader.unsigned()?;
        if tag & 1 == 1 {
            *name = reader.name()?;
        }
        if value_kind(value) != tag >> 1 {
            *value = blank_value(tag >> 1).ok_or(DecodeError::Malformed)?;
        }
        match value {
            Value::Null => Ok(()),
            Value::Flag(flag) => flag.read(reader),
            Value::Number(number) => number.read(reader),
            Value::Counter(counter) => counter.read(reader),
            Value::Text(text) => text.read(reader),
            Value::List(names) => names.read(reader),
        }
    }
}

fn value_kind(value: &Value) -> u64 {
    match value {
        Value::Null => 0,
        Value::Flag(_) => 1,
        Value::Number(_) => 2,
        Value::Counter(_) => 3,
        Value::Text(_) => 4,
        Value::List(_) => 5,
    }
}

fn blank_value(kind: u64) -> Option<Value> {
    Some(match kind {
        0 => Value::Null,
        1 => Value::Flag(false),
        2 => Value::Number(0),
        3 => Value::Counter(Counter::default()),
        4 => Value::Text(Name::default()),
        5 => Value::List(Vec::new()),
        _ => return None,
    })
}

/// A window whose only change is its horizontal scrolling is written as a patch of that axis. Any
/// other camera is written whole.
impl Patch for Camera {
    fn write(&self, old: &Self, writer: &mut Writer<'_>) {
        if let (Self::Window { x, .. }, &Self::Window { x: old_x, y, w, h }) = (self, old)
            && *self == (Self::Window { x: *x, y, w, h })
        {
            writer.value(&false);
            return x.write(&old_x, writer);
        }
        writer.value(&(true, self));
    }

    fn read(&mut self, reader: &mut Reader<'_>) -> Result<(), DecodeError> {
        match (reader.value()?, self) {
            (true, camera) => reader.value().map(|whole| *camera = whole),
            (false, Self::Window { x, .. }) => x.read(reader),
            (false, _) => Err(DecodeError::Malformed),
        }
    }
}

/// A grid is written as its size, then runs of changed tiles as (length, tiles skipped before the
/// run, tile), ended by a length of 0. A grid of a new size starts as spaces.
impl Patch for Grid {
    fn write(&self, old: &Self, writer: &mut Writer<'_>) {
        let size = |grid: &Self| [grid.cell(), grid.cols(), grid.rows()];
        size(self).into_iter().for_each(|side| writer.count(side as usize));
        let before = if size(self) == size(old) { old.tiles() } else { &[] };
        let (mut start, mut written_to) = (0, 0);
        for run in self.tiles().chunk_by(|a, b| a == b) {
            let differs = |&index: &usize| *before.get(index).unwrap_or(&b' ') != run[0];
            let mut changed = (start..start + run.len()).filter(differs);
            if let Some(first) = changed.next() {
                let end = changed.next_back().unwrap_or(first) + 1;
                writer.count(end - first);
                writer.count(first - written_to);
                writer.value(&run[0]);
                written_to = end;
            }
            start += run.len();
        }
        writer.count(0);
    }

    fn read(&mut self, reader: &mut Reader<'_>) -> Result<(), DecodeError> {
        let size: [u16; 3] = [reader.unsigned_as()?, reader.unsigned_as()?, reader.unsigned_as()?];
        let [cell, cols, rows] = size;
        let count = usize::from(cols) * usize::from(rows);
        if count > MAX_TILES {
            return Err(DecodeError::TooLarge);
        }
        let same_size = [self.cell(), self.cols(), self.rows()] == size.map(i32::from);
        let mut tiles = if same_size { self.tiles().to_vec() } else { vec![b' '; count] };
        let mut rest = tiles.as_mut_slice();
        while let length @ 1.. = reader.unsigned_as::<usize>()? {
            rest.split_off_mut(..reader.unsigned_as::<usize>()?).ok_or(DecodeError::Malformed)?;
            rest.split_off_mut(..length).ok_or(DecodeError::Malformed)?.fill(reader.value()?);
        }
        *self = Self::new(cell, cols, tiles);
        Ok(())
    }
}

/// A log is written as a flag that clears the old lines, then the new lines.
impl Patch for Log {
    fn write(&self, old: &Self, writer: &mut Writer<'_>) {
        let length = self.lines().len();
        let continues_with = |&added: &usize| {
            let kept = length - added;
            let forgotten = (old.lines().len() + added).saturating_sub(Self::CAPACITY);
            old.lines().skip(forgotten).eq(self.lines().take(kept))
        };
        let added = (0..=length).find(continues_with);
        writer.value(&added.is_none());
        let added = added.unwrap_or(length);
        writer.count(added);
        self.lines().skip(length - added).for_each(|line| writer.value(line.as_str()));
    }

    fn read(&mut self, reader: &mut Reader<'_>) -> Result<(), DecodeError> {
        if reader.value()? {
            *self = Self::default();
        }
        for _ in 0..reader.unsigned()? {
            self.push(reader.value::<Name>()?);
        }
        Ok(())
    }
}
