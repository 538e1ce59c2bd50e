//! Writes a value as its difference from an older value.

use std::sync::Arc;

use super::{
    DecodeError,
    wire::{Reader, Writer},
};
use crate::Name;

/// The number of list items that one mask covers. The first mask's spare bit says that a new length
/// follows.
const ITEMS_PER_MASK: usize = 63;

pub(super) trait Patch: PartialEq {
    /// Writes what turns `old` into `self`.
    fn write(&self, old: &Self, writer: &mut Writer<'_>);

    /// Applies what `write` wrote.
    fn read(&mut self, reader: &mut Reader<'_>) -> Result<(), DecodeError>;
}

/// Implements `Patch` for a struct, as a mask of its changed fields and then their patches. The
/// fields are matched exhaustively, so adding one to a scene without listing it fails the build.
macro_rules! patch_fields {
    ($type:ident { $($field:ident),+ } $(except $skipped:ident)?) => {
        impl Patch for $type {
            fn write(&self, old: &Self, writer: &mut Writer<'_>) {
                let Self { $($field,)+ $($skipped: _)? } = self;
                let changed = [$(*$field != old.$field),+];
                writer.unsigned(changed.iter().rfold(0, |mask, &bit| mask << 1 | u64::from(bit)));
                let mut changed = changed.into_iter();
                $(if changed.next() == Some(true) {
                    $field.write(&old.$field, writer);
                })+
            }

            fn read(&mut self, reader: &mut Reader<'_>) -> Result<(), DecodeError> {
                let mut mask = reader.unsigned()?;
                $(if mask & 1 == 1 {
                    self.$field.read(reader)?;
                }
                mask >>= 1;)+
                if mask == 0 { Ok(()) } else { Err(DecodeError::Malformed) }
            }
        }
    };
}

/// Implements `Patch` for a small or rarely changed value, which is sent whole.
macro_rules! patch_whole {
    ($($type:ty),+) => {$(
        impl Patch for $type {
            fn write(&self, _: &Self, writer: &mut Writer<'_>) {
                writer.value(self);
            }

            fn read(&mut self, reader: &mut Reader<'_>) -> Result<(), DecodeError> {
                *self = reader.value()?;
                Ok(())
            }
        }
    )+};
}

/// Implements `Patch` for a number, which is sent as the amount by which it changed.
macro_rules! patch_difference {
    ($($type:ty as $signed:ty),+) => {$(
        impl Patch for $type {
            fn write(&self, old: &Self, writer: &mut Writer<'_>) {
                writer.signed((self.wrapping_sub(*old) as $signed).into());
            }

            fn read(&mut self, reader: &mut Reader<'_>) -> Result<(), DecodeError> {
                *self = self.wrapping_add(reader.signed()? as $type);
                Ok(())
            }
        }
    )+};
}

pub(super) use {patch_fields, patch_whole};

patch_whole!(bool, u8, i8);
patch_difference!(u16 as i16, u32 as i32, i32 as i32, i64 as i64);

impl Patch for Name {
    fn write(&self, _: &Self, writer: &mut Writer<'_>) {
        writer.name(self);
    }

    fn read(&mut self, reader: &mut Reader<'_>) -> Result<(), DecodeError> {
        *self = reader.name()?;
        Ok(())
    }
}

impl<T: Patch + Default> Patch for Option<T> {
    fn write(&self, old: &Self, writer: &mut Writer<'_>) {
        writer.value(&self.is_some());
        if let Some(value) = self {
            value.write(old.as_ref().unwrap_or(&T::default()), writer);
        }
    }

    fn read(&mut self, reader: &mut Reader<'_>) -> Result<(), DecodeError> {
        if reader.value()? {
            return self.get_or_insert_default().read(reader);
        }
        *self = None;
        Ok(())
    }
}

impl<T: Patch + Clone> Patch for Arc<T> {
    fn write(&self, old: &Self, writer: &mut Writer<'_>) {
        T::write(self, old, writer);
    }

    fn read(&mut self, reader: &mut Reader<'_>) -> Result<(), DecodeError> {
        Arc::make_mut(self).read(reader)
    }
}

/// Marks a type whose lists are patched item by item, by position.
pub(super) trait Item: Patch + Default {}

impl<T: Item> Patch for Vec<T> {
    fn write(&self, old: &Self, writer: &mut Writer<'_>) {
        let blank = T::default();
        let before = |index: usize| old.get(index).unwrap_or(&blank);
        let resized = self.len() != old.len();
        for start in (0..self.len().max(1)).step_by(ITEMS_PER_MASK) {
            let indices = start..self.len().min(start + ITEMS_PER_MASK);
            let changed = indices.filter(|&index| self[index] != *before(index));
            let mask = changed.clone().fold(0, |mask, index| mask | 2 << (index - start));
            writer.unsigned(mask | u64::from(resized && start == 0));
            if resized && start == 0 {
                writer.count(self.len());
            }
            changed.for_each(|index| self[index].write(before(index), writer));
        }
    }

    fn read(&mut self, reader: &mut Reader<'_>) -> Result<(), DecodeError> {
        let mut mask = reader.unsigned()?;
        if mask & 1 == 1 {
            let length: usize = reader.unsigned_as()?;
            reader.count_added_items(length.saturating_sub(self.len()))?;
            self.resize_with(length, T::default);
        }
        for (index, item) in self.iter_mut().enumerate() {
            let place = index % ITEMS_PER_MASK;
            if place == 0 && index > 0 {
                mask = reader.unsigned()?;
            }
            if mask & 2 << place != 0 {
                item.read(reader)?;
            }
        }
        Ok(())
    }
}
