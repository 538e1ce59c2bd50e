//! The codec's smallest parts, and the only module that uses bincode.

use serde::{Serialize, de::DeserializeOwned};

use super::{DecodeError, memory::Memory};
use crate::Name;

/// The most bytes that one plain value may claim. A line of text is at most a file's 1 MiB.
const MAX_VALUE_BYTES: usize = 2 << 20;
/// The most items in all of a scene's lists: many times any game's need, and a few megabytes.
pub(super) const MAX_ITEMS: usize = 100_000;

/// Before a name: it is spelled out, and not remembered.
const SPELLED: u64 = 0;
/// Before a name: it is spelled out, and takes the next number.
const REMEMBERED: u64 = 1;
/// The number of the first remembered name.
const FIRST_NAME: u64 = 2;

/// Appends a value in bincode's standard form.
pub(crate) fn put(out: &mut Vec<u8>, value: &(impl Serialize + ?Sized)) {
    // Writing to memory fails only for serde shapes that no scene uses.
    let written = bincode::serde::encode_into_std_write(value, out, bincode::config::standard());
    debug_assert!(written.is_ok());
}

/// Takes a value in bincode's standard form off the front.
pub(crate) fn take<T: DeserializeOwned>(bytes: &mut &[u8]) -> Result<T, DecodeError> {
    use bincode::error::DecodeError::{LimitExceeded, UnexpectedEnd};
    let config = bincode::config::standard().with_limit::<MAX_VALUE_BYTES>();
    let (value, used) =
        bincode::serde::decode_from_slice(bytes, config).map_err(|error| match error {
            UnexpectedEnd { .. } => DecodeError::CutShort,
            LimitExceeded => DecodeError::TooLarge,
            _ => DecodeError::Malformed,
        })?;
    *bytes = &bytes[used..];
    Ok(value)
}

/// Appends a record whose body `write` makes.
pub(super) fn record(
    out: &mut Vec<u8>,
    kind: u8,
    memory: &mut Memory,
    write: impl FnOnce(&mut Writer<'_>),
) {
    let start = out.len();
    out.push(kind);
    write(&mut Writer::new(out, memory));
    let length = out.len() - start;
    put(out, &(length as u32));
    let prefix = out.len() - start - length;
    out[start..].rotate_right(prefix);
}

/// Takes a record's kind and body off the front.
pub(super) fn split_record<'a>(bytes: &mut &'a [u8]) -> Result<(u8, &'a [u8]), DecodeError> {
    let length: u32 = take(bytes)?;
    let record = bytes.split_off(..length as usize).ok_or(DecodeError::CutShort)?;
    let (&kind, body) = record.split_first().ok_or(DecodeError::Malformed)?;
    Ok((kind, body))
}

pub(super) struct Writer<'a> {
    out: &'a mut Vec<u8>,
    pub memory: &'a mut Memory,
}

impl<'a> Writer<'a> {
    pub fn new(out: &'a mut Vec<u8>, memory: &'a mut Memory) -> Self {
        Self { out, memory }
    }

    pub fn plain(&mut self, value: &(impl Serialize + ?Sized)) {
        put(self.out, value);
    }

    /// Seven bits a byte, low bits first. Most changes of velocity take two bytes so, and would
    /// take three as bincode's own integers.
    pub fn unsigned(&mut self, mut number: u64) {
        while number >= 0x80 {
            self.out.push(number as u8 | 0x80);
            number >>= 7;
        }
        self.out.push(number as u8);
    }

    pub fn signed(&mut self, number: i64) {
        self.unsigned((number << 1 ^ number >> 63).cast_unsigned());
    }

    pub fn count(&mut self, count: usize) {
        self.unsigned(count as u64);
    }

    pub fn name(&mut self, name: &Name) {
        if let Some(number) = self.memory.number_of(name) {
            return self.unsigned(FIRST_NAME + number as u64);
        }
        let tag = if self.memory.remember_name(name) { REMEMBERED } else { SPELLED };
        self.unsigned(tag);
        self.plain(name.as_str());
    }
}

pub(super) struct Reader<'a> {
    bytes: &'a [u8],
    pub memory: &'a mut Memory,
    items_added: usize,
}

impl<'a> Reader<'a> {
    pub fn new(bytes: &'a [u8], memory: &'a mut Memory) -> Self {
        Self { bytes, memory, items_added: 0 }
    }

    pub fn plain<T: DeserializeOwned>(&mut self) -> Result<T, DecodeError> {
        take(&mut self.bytes)
    }

    pub fn unsigned(&mut self) -> Result<u64, DecodeError> {
        let mut number = 0;
        for shift in (0..u64::BITS).step_by(7) {
            let byte = *self.bytes.split_off_first().ok_or(DecodeError::CutShort)?;
            number |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Ok(number);
            }
        }
        Err(DecodeError::Malformed)
    }

    /// An unsigned number that must fit a smaller type.
    pub fn narrow<T: TryFrom<u64>>(&mut self) -> Result<T, DecodeError> {
        T::try_from(self.unsigned()?).map_err(|_| DecodeError::Malformed)
    }

    pub fn signed(&mut self) -> Result<i64, DecodeError> {
        let number = self.unsigned()?;
        Ok((number >> 1).cast_signed() ^ -(number & 1).cast_signed())
    }

    pub fn name(&mut self) -> Result<Name, DecodeError> {
        match self.unsigned()? {
            SPELLED => self.plain(),
            REMEMBERED => {
                let name = self.plain()?;
                self.memory.remember_name(&name).then_some(name).ok_or(DecodeError::Malformed)
            }
            number => {
                let number = usize::try_from(number - FIRST_NAME).ok();
                number.and_then(|number| self.memory.name(number)).ok_or(DecodeError::Malformed)
            }
        }
    }

    /// Call before making a list longer, so that a few bytes cannot ask for much memory.
    pub fn grow(&mut self, items: usize) -> Result<(), DecodeError> {
        self.items_added = self.items_added.saturating_add(items);
        if self.items_added > MAX_ITEMS { Err(DecodeError::TooLarge) } else { Ok(()) }
    }

    pub fn has_grown(&self) -> bool {
        self.items_added > 0
    }
}

/// Takes one record off the front, with its length.
pub(crate) fn whole_record<'a>(bytes: &mut &'a [u8]) -> Result<&'a [u8], DecodeError> {
    let all = *bytes;
    split_record(bytes)?;
    Ok(&all[..all.len() - bytes.len()])
}
